import shutil
import tempfile

import pytest

from remotes import AUTHORIZATION, TOKEN, clone, git_server, log_in_as_actions_checkout_does
from sitemapng import SitemapError, parse_config
from sitemapng.dates.memory import DateMemory
from support import commit, dates, git, page_entry, pipeline, snapshot, write_files

JANUARY, FEBRUARY, MARCH, APRIL = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 5))
TRUE_DATES = [JANUARY, FEBRUARY]
NO_DATES = [None, None]


@pytest.fixture(autouse=True)
def in_ci(monkeypatch, tmp_path):
    monkeypatch.setenv("CI", "true")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))


@pytest.fixture
def origin(tmp_path):
    commit(tmp_path / "origin", JANUARY, {"docs/a.md": "A", "docs/b.md": "B"})
    commit(tmp_path / "origin", FEBRUARY, {"docs/b.md": "B2"})
    commit(tmp_path / "origin", MARCH, {"README.md": "No page", "docs/a.md": "*A*"})
    return tmp_path / "origin"


def publish(checkout, names=("docs/a.md", "docs/b.md"), **options):
    """The dates and the messages. Neither the checkout nor the temporary folder may change."""
    before, out = snapshot(checkout), checkout.parent / "out"
    rows = [page_entry(f"/{name}", source_path=str(checkout / name)) for name in names]
    made = pipeline(checkout, rows, output=str(out), **options)
    made.dump()
    assert snapshot(checkout) == before
    assert not list((checkout.parent / "tmp").iterdir())
    found = dates(out / "sitemap.xml")
    return [found[url] for url in sorted(found)], [str(problem) for problem in made.problems]


@pytest.mark.parametrize(
    "flags",
    [
        ["--depth=1"],
        ["--depth=2"],
        ["--depth=1", "--origin=upstream"],
        ["--filter=tree:0"],
        ["--filter=tree:0", "--depth=2"],
        ["--filter=blob:none"],
        ["--filter=blob:none", "--depth=1"],
    ],
    ids=" ".join,
)
def test_a_partial_clone_gets_the_dates_of_a_full_one(tmp_path, origin, flags):
    assert publish(clone(origin, tmp_path / "clone", *flags)) == (TRUE_DATES, [])


@pytest.mark.parametrize(
    ("variable", "value", "option", "fetches"),
    [
        ("READTHEDOCS", "True", "ci", True),
        ("TF_BUILD", "True", "ci", True),
        ("CI", "1", "ci", True),
        ("CI", "false", "ci", False),
        ("OTHER", "true", "ci", False),
        ("OTHER", "true", True, True),
        ("CI", "true", False, False),
    ],
)
def test_the_option_says_when(tmp_path, origin, monkeypatch, variable, value, option, fetches):
    monkeypatch.delenv("CI")
    monkeypatch.setenv(variable, value)
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        found, messages = publish(checkout, fetch_history=option)
    assert (found, bool(server.requests)) == (TRUE_DATES if fetches else NO_DATES, fetches)
    assert ["fetch_history set to true" in text for text in messages] == ([] if fetches else [True])


@pytest.mark.parametrize("kind", ["full", "with another shallow branch"])
def test_a_clone_with_all_history_makes_no_request(tmp_path, origin, kind):
    checkout = clone(origin, tmp_path / "clone", "--single-branch")
    if kind == "with another shallow branch":
        git(origin, "switch", "-q", "--orphan", "gh-pages")
        commit(origin, MARCH, {"index.html": "One"})
        commit(origin, APRIL, {"index.html": "Two"})
        git(checkout, "fetch", "-q", "--depth=1", "origin", "gh-pages")
    with git_server(tmp_path) as server:
        git(checkout, "remote", "set-url", "origin", server.url + "origin")
        assert publish(checkout) == (TRUE_DATES, [])
    assert server.requests == []


def test_files_that_git_does_not_track_need_no_request(tmp_path, origin):
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        assert publish(write_files(checkout, {"built.html": "B"}), ["built.html"]) == ([None], [])
    assert server.requests == []


def test_a_treeless_clone_makes_no_request_without_leave(tmp_path, origin):
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", "--filter=tree:0", url=server.url + "origin")
        found, (message,) = publish(checkout, fetch_history=False)
    assert (found, server.requests) == (NO_DATES, [])
    assert "is treeless" in message


@pytest.mark.parametrize("place", ["included file", "global file", "URL", "helper", "insteadOf"])
def test_the_clones_own_credentials_are_used(tmp_path, origin, monkeypatch, place):
    with git_server(tmp_path, private=True) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        with_token = server.url.replace("//", f"//x-access-token:{TOKEN}@")
        if place == "included file":
            log_in_as_actions_checkout_does(checkout, server)
        elif place == "global file":
            text = f"[http]\nextraheader = Authorization: {AUTHORIZATION}\n"
            monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write_files(tmp_path, {"g": text}) / "g"))
        elif place == "URL":
            git(checkout, "remote", "set-url", "origin", with_token + "origin")
        elif place == "helper":
            helper = f"!f() {{ echo 'username=x-access-token'; echo password={TOKEN}; }}; f"
            git(checkout, "config", "credential.helper", helper)
        else:
            git(checkout, "config", f"url.{with_token}.insteadOf", server.url)
        assert publish(checkout) == (TRUE_DATES, [])


@pytest.mark.parametrize("user", ["", f"someone:{TOKEN}@", f"{TOKEN}@"])
def test_it_neither_prompts_nor_prints_a_credential(tmp_path, origin, monkeypatch, capfd, user):
    prompt = write_files(tmp_path, {"ask": f"#!/bin/sh\ntouch {tmp_path}/asked\n"}) / "ask"
    prompt.chmod(0o755)
    monkeypatch.delenv("CI")
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(prompt))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    with git_server(tmp_path, private=True) as server:
        url = server.url.replace("//", f"//{user}") + "origin"
        checkout = clone(origin, tmp_path / "clone", url=url)
        git(checkout, "config", "core.askPass", prompt)
        found, (message,) = publish(checkout, fetch_history=True)
    assert found == NO_DATES
    assert "the remote 'origin' requires credentials" in message
    assert not (tmp_path / "asked").exists()
    assert capfd.readouterr() == ("", f"::warning title=sitemapng::{message}\n")
    assert TOKEN not in message


def test_in_ci_a_token_can_come_from_a_program(tmp_path, origin, monkeypatch):
    script = f'#!/bin/sh\ncase "$1" in User*) echo x-access-token;; *) echo {TOKEN};; esac\n'
    (write_files(tmp_path, {"ask": script}) / "ask").chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(tmp_path / "ask"))
    with git_server(tmp_path, private=True) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        assert publish(checkout) == (TRUE_DATES, [])


@pytest.mark.parametrize(
    ("variable", "refused", "gone"),
    [
        ("GITHUB_ACTIONS", "persist-credentials", "fetch-depth: 0"),
        ("TF_BUILD", "persistCredentials: true", "fetchDepth: 0"),
        ("JENKINS_URL", "gitUsernamePassword", "shallow clone"),
        ("GITLAB_CI", "GIT_DEPTH", "GIT_DEPTH"),
    ],
)
def test_the_advice_fits_the_service(tmp_path, origin, monkeypatch, variable, refused, gone):
    monkeypatch.setenv(variable, "true")
    with git_server(tmp_path, private=True) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        assert refused in publish(checkout)[1][0]
    assert gone in publish(checkout)[1][0]


@pytest.mark.parametrize("own_hash", ["sha1", "sha256"])
def test_the_default_hash_is_not_the_clones(tmp_path, monkeypatch, own_hash):
    git(tmp_path, "init", "-q", "-b", "main", f"--object-format={own_hash}", "origin")
    commit(tmp_path / "origin", JANUARY, {"docs/a.md": "A", "docs/b.md": "B"})
    commit(tmp_path / "origin", FEBRUARY, {"docs/a.md": "*A*", "docs/b.md": "B2"})
    checkout = clone(tmp_path / "origin", tmp_path / "clone")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if own_hash == "sha1" else "sha1")
    assert publish(checkout) == (TRUE_DATES, [])


@pytest.mark.parametrize("fetches", [True, False])
def test_without_old_files_the_last_commit_counts(tmp_path, origin, fetches):
    checkout = clone(origin, tmp_path / "clone", "--filter=blob:none")
    shutil.rmtree(origin)
    found, (message,) = publish(checkout, fetch_history=fetches)
    assert found == [MARCH, FEBRUARY]
    assert "the last commit dates 2 pages, even if no reader could see it" in message
    with pytest.raises(SitemapError, match="require_dates is set, and the last commit dates 2"):
        publish(checkout, fetch_history=fetches, require_dates=True)


def test_old_files_come_in_few_requests(tmp_path, origin):
    names = [f"docs/{number}.md" for number in range(30)]
    commit(origin, MARCH, {name: name for name in names})
    for spaces in range(1, 19):
        commit(origin, APRIL, {name: name + " " * spaces for name in names})
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        assert publish(checkout, names) == ([MARCH] * len(names), [])
    assert sum("info/refs" in path for path in server.requests) == 4


def test_a_pull_requests_merge_is_dated_though_no_branch_holds_it(tmp_path, origin):
    git(origin, "switch", "-q", "--detach", "HEAD~")
    commit(origin, APRIL, {"docs/c.md": "C"})
    git(origin, "update-ref", "refs/pull/1/head", "HEAD")
    git(origin, "switch", "-q", "--detach", "main")
    git(origin, "merge", "-q", "--no-ff", "-m", "Merge", "refs/pull/1/head", date=APRIL)
    git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
    git(origin, "switch", "-q", "main")
    git(tmp_path, "init", "-q", "clone")
    checkout = tmp_path / "clone"
    git(checkout, "remote", "add", "origin", "../origin")
    git(checkout, "fetch", "-q", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1")
    git(checkout, "checkout", "-q", "refs/remotes/pull/1")
    assert publish(checkout, ["docs/a.md", "docs/b.md", "docs/c.md"]) == ([*TRUE_DATES, APRIL], [])


def test_a_submodule_fetches_from_its_own_remote(tmp_path, origin):
    commit(tmp_path / "part", FEBRUARY, {"c.md": "C"})
    commit(tmp_path / "part", MARCH, {"d.md": "D"})
    allowed = ("-c", "protocol.file.allow=always", "submodule")
    git(origin, *allowed, "add", "-q", (tmp_path / "part").as_uri(), "docs/part")
    commit(origin, APRIL)
    checkout = clone(origin, tmp_path / "clone")
    git(checkout, *allowed, "update", "-q", "--init", "--depth=1")
    assert publish(checkout, ["docs/a.md", "docs/part/c.md"]) == ([JANUARY, FEBRUARY], [])


@pytest.mark.parametrize("protocol", [True, False], ids=["version 2", "version 0"])
def test_a_server_without_filters_gives_the_dates_too(tmp_path, origin, protocol):
    with git_server(tmp_path, protocol=protocol) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        git(origin, "config", "uploadpack.allowFilter", "false")
        assert publish(checkout) == (TRUE_DATES, [])


def test_a_treeless_clone_may_have_a_commit_that_its_remote_lacks(tmp_path, origin):
    checkout = clone(origin, tmp_path / "clone", "--filter=tree:0")
    commit(checkout, APRIL, {"docs/b.md": "B3"})
    assert publish(checkout) == ([JANUARY, APRIL], [])


def test_the_history_comes_without_the_contents_of_files(tmp_path, origin):
    checkout = clone(origin, tmp_path / "clone")
    memory = DateMemory(parse_config({}, checkout), checkout)
    memory.expect([str(checkout / "docs/a.md")])
    memory.history()
    (fetched,) = (tmp_path / "tmp").iterdir()
    kinds = git(fetched, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    memory.close()
    assert set(kinds.split()) == {"commit", "tree"}


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("gone", "the remote 'origin' is gone or cannot be reached"),
        ("hangs", "it took longer than 1 second (fetch_timeout)"),
        ("no remote", "the clone has no remote"),
        ("rewritten", "the remote 'origin' does not have it"),
    ],
)
def test_a_failed_fetch_gives_no_date_and_one_line(tmp_path, origin, trouble, cause):
    with git_server(tmp_path, hangs=trouble == "hangs") as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        if trouble == "no remote":
            git(checkout, "remote", "remove", "origin")
        elif trouble != "hangs":
            shutil.rmtree(origin)
        if trouble == "rewritten":
            commit(origin, APRIL, {"other.md": "Other"})
        options = {"fetch_timeout": 1} if trouble == "hangs" else {}
        found, (message,) = publish(checkout, **options)
        assert found == NO_DATES
        assert all(
            part in message for part in ("2 pages", "is shallow", cause, "clone all history")
        )
        with pytest.raises(SitemapError, match=r"require_dates .*clone is shallow"):
            publish(checkout, require_dates=True, **options)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [("command", "the git command was not found"), ("repository", "not in a git repository")],
)
def test_require_dates_names_the_missing_git(origin, monkeypatch, trouble, cause):
    if trouble == "command":
        monkeypatch.setenv("PATH", "")
    else:
        shutil.rmtree(origin / ".git")
    found, (message,) = publish(origin)
    assert found == NO_DATES
    assert cause in message
    with pytest.raises(SitemapError, match=cause):
        publish(origin, require_dates=True)


def test_require_dates_allows_an_untracked_page_and_a_page_that_is_left_out(tmp_path, origin):
    commit(origin, APRIL, {"docs/b.md": "B3"})
    checkout = write_files(clone(origin, tmp_path / "clone", "--depth=2"), {"docs/new.md": "New"})
    options = {"require_dates": True, "fetch_history": False, "exclude": "a.md"}
    names = ["docs/a.md", "docs/b.md", "docs/new.md"]
    assert publish(checkout, names, **options) == ([APRIL, None], [])


def test_the_clones_ssh_command_is_used(tmp_path, origin):
    # It runs its last argument here, as ssh would on the server.
    script = '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n'
    ssh = write_files(tmp_path, {"ssh": script}) / "ssh"
    ssh.chmod(0o755)
    checkout = clone(origin, tmp_path / "clone", url=f"git@127.0.0.1:{origin}")
    git(checkout, "config", "core.sshCommand", f"'{ssh}' -i deploy-key")
    assert publish(checkout) == (TRUE_DATES, [])


def test_a_bad_value_of_the_option_names_the_good_ones():
    with pytest.raises(SitemapError, match=r"cannot be 'always'\. Choose from: ci, false, true"):
        parse_config({"fetch_history": "always"})


@pytest.mark.parametrize("password", [TOKEN, "expired"])
@pytest.mark.parametrize("scope", ["all", "URL"])
@pytest.mark.parametrize("kind", ["name", "path", "shell"])
def test_a_credential_helper_is_only_asked_to_get(tmp_path, origin, kind, scope, password):
    store, calls = tmp_path / "the store", tmp_path / "calls"
    script = f'#!/bin/sh\necho "$@" >> {calls}\nexec git credential-store --file "{store}" "$@"\n'
    program = write_files(tmp_path, {"helper": script}) / "helper"
    program.chmod(0o755)
    helper = {"name": f"store --file '{store}'", "path": program, "shell": f"!sh {program}"}[kind]
    with git_server(tmp_path, private=True) as server:
        # To store this login again would move it to the top.
        login = server.url.replace("//", f"//x-access-token:{password}@").rstrip("/")
        store.write_text(before := f"https://someone:else@example.org\n{login}\n")
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        name = f"credential.{server.url}.helper" if scope == "URL" else "credential.helper"
        # An empty value takes back the helpers before it.
        for value in (f"!echo dropped >> {calls}", "", f"store --file {tmp_path}/other", helper):
            git(checkout, "config", "--add", name, value)
        found, _ = publish(checkout)
    assert found == (TRUE_DATES if password == TOKEN else NO_DATES)
    assert store.read_text() == before
    assert not (tmp_path / "other").exists()
    assert kind == "name" or set(calls.read_text().split()) == {"get"}


def test_a_file_of_cookies_is_only_read(tmp_path, origin):
    cookies = write_files(tmp_path, {"cookies": "# Mine\n"}) / "cookies"
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        git(checkout, "config", "http.cookieFile", cookies)
        git(checkout, "config", f"http.{server.url}.saveCookies", "true")
        assert publish(checkout) == (TRUE_DATES, [])
    assert cookies.read_text() == "# Mine\n"
