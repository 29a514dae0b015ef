import os
import random
from unicodedata import normalize

import pytest

from sitemapng import SitemapError, parse_config
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.dates.memory import DateMemory
from support import BASE, commit, dates, dump, git, page_entry, pipeline, write_files


def day(number):
    return f"2024-01-{number:02}T10:00:00Z"


def date_in(history, path):
    stamp = history.last_change([path]).commit
    return stamp and stamp.date


def git_dates(folder, *names):
    history, paths = GitHistory(parse_config({}, folder)), [str(folder / name) for name in names]
    history.look_up(paths)
    return [date_in(history, path) for path in paths]


def test_odd_names_untracked_files_and_links(tmp_path):
    names = ["docs/größe.md", 'docs/"q".md', "docs/new\nline.md", "docs/*.md", ":top.md", "-x.md"]
    commit(tmp_path, day(1), {name: name for name in names})
    commit(tmp_path, day(2), {"README.md": "Read me"})
    (tmp_path / "docs/index.md").symlink_to("../README.md")
    commit(tmp_path, day(3))
    write_files(tmp_path, {"docs/untracked.md": "New", names[0]: "Edited, not committed"})
    found = git_dates(tmp_path, *names, "docs/index.md", "docs/untracked.md")
    assert found == [day(1)] * len(names) + [day(2), None]


def test_a_pure_rename_is_no_change_even_from_another_folder(tmp_path):
    commit(tmp_path, day(1), {"old/a.md": "A", "old/b.md": "B\n" * 50})
    commit(tmp_path, day(2), {"old/a.md": "A2"})
    git(tmp_path, "mv", "old", "doc")
    commit(tmp_path, day(3))
    git(tmp_path, "mv", "doc", "docs")
    commit(tmp_path, day(4), {"docs/b.md": "B\n" * 51})
    assert git_dates(tmp_path, "docs/a.md", "docs/b.md") == [day(2), day(4)]


def test_an_edit_made_in_a_merge_counts_and_one_that_it_threw_away_does_not(tmp_path):
    commit(tmp_path, day(1), {"a.md": "A", "b.md": "B", "c.md": "C"})
    git(tmp_path, "switch", "-qc", "side")
    commit(tmp_path, day(2), {"b.md": "Thrown away", "c.md": "Kept"})
    git(tmp_path, "switch", "-q", "main")
    git(tmp_path, "merge", "--no-ff", "--no-commit", "side")
    commit(tmp_path, day(3), {"a.md": "Edited in the merge", "b.md": "B"})
    assert git_dates(tmp_path, "a.md", "b.md", "c.md") == [day(3), day(1), day(3)]


def merge(folder, date, *arguments):
    git(folder, "switch", "-q", "main")
    git(folder, "merge", "-q", "--no-ff", "-m", "Merge", *arguments, date=date)


def test_a_folder_that_moved_in_a_merge_keeps_its_dates(tmp_path):
    commit(tmp_path, day(1), {"old/a.md": "A", "old/x/index.md": "X", "old/y/index.md": "Y"})
    git(tmp_path, "switch", "-qc", "side")
    commit(tmp_path, day(2), {"other.md": "Other"})
    merge(tmp_path, day(3), "--no-commit", "side")
    git(tmp_path, "mv", "old", "docs")
    commit(tmp_path, day(3), {"docs/x/index.md": "X\n", "docs/y/index.md": "Y2"})
    rows = [
        page_entry(f"/{n}", source_path=f"{tmp_path}/docs/{n}.md")
        for n in ("a", "x/index", "y/index")
    ]
    dump(tmp_path, rows)
    assert [date for _, date in sorted(dates(tmp_path / "out/sitemap.xml").items())] == [
        day(1),
        day(1),
        day(3),
    ]


def test_a_subtree_is_of_the_day_on_which_it_came_in(tmp_path):
    commit(tmp_path / "part", day(1), {"a.md": "A"})
    commit(site := tmp_path / "site", day(2), {"index.md": "Home"})
    git(site, "fetch", "-q", tmp_path / "part")
    merge(site, day(3), "--no-commit", "-s", "ours", "--allow-unrelated-histories", "FETCH_HEAD")
    git(site, "read-tree", "--prefix=docs/part/", "-u", "FETCH_HEAD")
    commit(site, day(3))
    assert git_dates(site, "docs/part/a.md") == [day(3)]


def test_an_ignored_commit_inside_a_merge_is_ignored(tmp_path):
    commit(tmp_path, day(1), {"a.md": "A", "b.md": "B"})
    git(tmp_path, "switch", "-qc", "side")
    commit(tmp_path, day(2), {"a.md": "A2", "b.md": "B2"})
    commit(tmp_path, day(3), {".git-blame-ignore-revs": head(tmp_path), "b.md": "B3"})
    merge(tmp_path, day(4), "side")
    assert git_dates(tmp_path, "a.md", "b.md") == [day(1), day(4)]


@pytest.mark.parametrize("seed", range(2))
def test_a_random_history_agrees_with_git_log_file_by_file(tmp_path, seed):
    chance = random.Random(seed)
    names = [f"docs/{number}.md" for number in range(12)]
    commit(tmp_path, day(1), {name: name for name in names})
    git(tmp_path, "branch", "side")
    for number in range(2, 26):
        branch, other = chance.sample(["main", "side"], 2)
        git(tmp_path, "switch", "-q", branch)
        if chance.random() < 0.3:
            git(
                tmp_path,
                "merge",
                "-q",
                "--no-ff",
                "-X",
                "ours",
                "-m",
                "merge",
                other,
                date=day(number),
            )
        else:
            commit(
                tmp_path,
                day(number),
                {name: f"{name} {number}" for name in chance.sample(names, 2)},
            )
    log = ("log", "-1", "--first-parent", "--format=%cI", "--")
    expected = [git(tmp_path, *log, name)[:19] + "Z" for name in names]
    assert git_dates(tmp_path, *names) == expected


def test_a_head_start_that_guessed_only_some_files_gives_the_same_dates(tmp_path):
    commit(tmp_path, day(1), {"docs/a.md": "A", "docs/unused.md": "U"})
    commit(tmp_path, day(2), {"part/b.md": "B"})
    a, unused, b = (str(tmp_path / name) for name in ("docs/a.md", "docs/unused.md", "part/b.md"))
    memory = DateMemory(parse_config({}, tmp_path), tmp_path)
    memory.expect([a, unused])
    history = memory.history()
    history.look_up([a, b])
    assert [date_in(history, path) for path in (a, b)] == [day(1), day(2)]


def test_a_nested_repository_has_its_own_history(tmp_path):
    commit(tmp_path, day(1), {"docs/a.md": "A"})
    commit(tmp_path / "docs/part", day(2), {"b.md": "B"})
    assert git_dates(tmp_path, "docs/a.md", "docs/part/b.md") == [day(1), day(2)]


def test_a_shallow_clone_that_holds_the_whole_history_knows_its_dates(tmp_path):
    commit(tmp_path / "origin", day(1), {"a.md": "A"})
    git(tmp_path, "clone", "-q", "--depth", "1", (tmp_path / "origin").as_uri(), "clone")
    assert git_dates(tmp_path / "clone", "a.md") == [day(1)]


@pytest.mark.parametrize(
    "setting",
    [
        *("log.showRoot=false", "color.ui=always", "color.diff=always", "log.follow=true"),
        *("i18n.logOutputEncoding=UTF-16", "diff.orderFile=missing", "log.diffMerges=combined"),
        *("diff.renames=copies", "format.pretty=oneline", "core.abbrev=7", "diff.external=false"),
        *("GIT_DIR=/nowhere", "GIT_ICASE_PATHSPECS=1", "GIT_GLOB_PATHSPECS=1", "GIT_CONFIG=none"),
    ],
)
def test_the_users_git_settings_change_nothing(tmp_path, monkeypatch, setting):
    commit(tmp_path, day(1), {"docs/a.md": "A", "docs/b.md": "B", "HEAD": "A file of this name"})
    git(tmp_path, "switch", "-qc", "side")
    commit(tmp_path, day(2), {"docs/a.md": "A2", "docs/b.md": "*B*"})
    merge(tmp_path, day(3), "side")
    name, value = setting.split("=")
    if name.isupper():
        monkeypatch.setenv(name, value)
    else:
        git(tmp_path, "config", name, value)
    dump(tmp_path, [page_entry(f"/{n}", source_path=f"{tmp_path}/docs/{n}.md") for n in "ab"])
    assert dates(tmp_path / "out/sitemap.xml") == {BASE + "a": day(3), BASE + "b": day(1)}


@pytest.mark.parametrize(("workspace", "date"), [(".", day(1)), ("other", None), (None, None)])
def test_only_the_workspace_of_ci_is_trusted(tmp_path, monkeypatch, workspace, date):
    commit(tmp_path / "clone", day(1), {"a.md": "A"})
    # git's own switch for its tests, since only root could give the folder to another user.
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / (workspace or ".")))
    monkeypatch.setenv("GITHUB_ACTIONS", "true" if workspace else "")
    assert git_dates(tmp_path / "clone", "a.md") == [date]


@pytest.mark.parametrize(
    ("trouble", "fix"), [("no git command", "Install git."), ("no commit", "Commit your pages")]
)
def test_without_git_there_is_no_date_and_no_warning(tmp_path, monkeypatch, trouble, fix):
    git(write_files(tmp_path, {"a.md": "A"}), "init", "-q")
    if trouble == "no git command":
        commit(tmp_path, day(1))
        monkeypatch.setenv("PATH", "")
    made = pipeline(tmp_path, [page_entry("/a", source_path=str(tmp_path / "a.md"))])
    made.dump()
    assert dates(tmp_path / "out/sitemap.xml") == {BASE + "a": None}
    assert [(problem.code, problem.level) for problem in made.problems] == [("no-history", "info")]
    assert all(fix in problem.message for problem in made.problems)


@pytest.mark.parametrize(("in_git", "on_disk"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_name_in_another_unicode_form_gets_its_date(tmp_path, in_git, on_disk):
    names = ["docs/café/été.md", "naïve.md", "größe/a.md"]
    commit(tmp_path, day(1), {normalize(in_git, name): name for name in names})
    commit(tmp_path, day(2), {"README.md": "Read me"})
    for name in names:
        os.renames(tmp_path / normalize(in_git, name), tmp_path / normalize(on_disk, name))
    assert git_dates(tmp_path, *(normalize(on_disk, name) for name in names)) == [day(1)] * 3


def head(folder):
    return git(folder, "rev-parse", "HEAD").strip()


@pytest.mark.parametrize("spelling", ["{}\n", "\ufeff# Why\r\n\r\n  {} # wrap\r\n", "{:.8}"])
def test_an_ignored_commit_dates_only_the_files_that_it_added(tmp_path, spelling):
    commit(tmp_path, day(1), {"docs/a.md": "A", "docs/b.md": "B", "old/c.md": "C"})
    commit(tmp_path, day(2), {"docs/a.md": "A2"})
    (tmp_path / "old/c.md").unlink()
    commit(tmp_path, day(3), {f"docs/{name}.md": f"{name}, wrapped" for name in "abcd"})
    listed = spelling.format(head(tmp_path).upper()).encode()
    commit(tmp_path, day(4), {".git-blame-ignore-revs": listed, "docs/b.md": "B2"})
    found = git_dates(tmp_path, *(f"docs/{name}.md" for name in "abcd"))
    assert found == [day(2), day(4), day(1), day(3)]


def test_the_option_names_another_list_of_ignored_commits(tmp_path):
    commit(tmp_path, day(1), {"a.md": "A", "b.md": "B"})
    commit(tmp_path, day(2), {"a.md": "A2"})
    write_files(tmp_path, {".git-blame-ignore-revs": head(tmp_path)})
    commit(tmp_path, day(3), {"b.md": "B2"})
    write_files(tmp_path, {"skip.txt": f"{head(tmp_path)}\nmain~2\n"})
    rows = [page_entry(f"/{name}", source_path=str(tmp_path / f"{name}.md")) for name in "ab"]
    (warning,) = dump(tmp_path, rows, ignore_revs="skip.txt")
    assert "skip.txt, line 2: this line is skipped, because it is not a commit hash" in warning
    assert dates(tmp_path / "out/sitemap.xml") == {BASE + "a": day(2), BASE + "b": day(1)}
    with pytest.raises(SitemapError, match=r"option 'ignore_revs' points to .*typo\.txt"):
        dump(tmp_path, rows, ignore_revs="typo.txt")


def test_a_change_of_mode_is_no_change(tmp_path):
    commit(tmp_path, day(1), {"a.md": "A"})
    (tmp_path / "a.md").chmod(0o755)
    commit(tmp_path, day(2))
    assert git_dates(tmp_path, "a.md") == [day(1)]


def test_a_file_that_moved_away_and_back_keeps_its_date(tmp_path):
    commit(tmp_path, day(1), {"docs/a.md": "A", "docs/\x01odd.md": "Odd"})
    for number, (old, new) in enumerate([("docs", "old"), ("old", "docs")], 2):
        git(tmp_path, "mv", old, new)
        commit(tmp_path, day(number))
    assert git_dates(tmp_path, "docs/a.md", "docs/\x01odd.md") == [day(1), day(1)]


def test_a_post_keeps_an_edit_that_came_in_a_large_merge_or_before_a_rename(tmp_path):
    others = [f"{number}.md" for number in range(12)]
    commit(tmp_path, day(2), {name: name for name in ("a.md", "b.md", *others)})
    commit(tmp_path, day(3), {"b.md": "Edited"})
    (tmp_path / "b.md").unlink()
    commit(tmp_path, day(4), {"c.md": "Slug: c\n\nEdited"})
    git(tmp_path, "switch", "-qc", "dev")
    commit(tmp_path, day(5), dict.fromkeys(others, "Migrated"))
    commit(tmp_path, day(6), {"a.md": "Edited too"})
    merge(tmp_path, day(7), "dev")
    posts = [
        page_entry(f"/{n}", day(1), stated=day(1), source_path=f"{tmp_path}/{n}.md") for n in "0ac"
    ]
    dump(tmp_path, posts)
    found = dates(tmp_path / "out/sitemap.xml")
    assert found == {BASE + "0": day(7), BASE + "a": day(7), BASE + "c": day(3)}


def test_a_post_keeps_its_edits_when_it_moves_into_a_folder_or_another_format(tmp_path):
    commit(tmp_path, day(2), {"a.md": "One", "b.md": "Two", "c.rst": "Three"})
    commit(tmp_path, day(3), {"a.md": "One, edited"})
    for name in ("a.md", "b.md", "c.rst"):
        (tmp_path / name).unlink()
    moved = {"a/index.md": "One, edited\n", "b/index.md": "Rewritten", "c.md": "Three"}
    commit(tmp_path, day(4), moved)
    posts = [
        page_entry(f"/{n}", day(1), stated=day(1), source_path=str(tmp_path / n)) for n in moved
    ]
    dump(tmp_path, posts)
    assert list(dates(tmp_path / "out/sitemap.xml").values()) == [day(3), day(4), day(1)]
