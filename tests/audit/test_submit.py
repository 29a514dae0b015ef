"""IndexNow, against a loopback stand-in. Every test names its endpoint."""

import json

import pytest

from audit.samples import listing, page, redirect
from sitemapng import SitemapError
from sitemapng.audit import Diff
from sitemapng.audit.indexnow import IndexNow, Submission
from support import sitemapng, write_files

KEY = "abcd-1234"


@pytest.fixture
def service(other_site):
    other_site.pauses = []
    return other_site


@pytest.fixture
def send(site, service):
    site.answers[f"{KEY}.txt"] = f"{KEY}\n"

    def send(count=1, wait=0, sleep=service.pauses.append):
        changes = Diff(added=[f"{site.url}{n}" for n in range(count)], removed=[], changed=[])
        told = []
        IndexNow(service.url, told.append, sleep).send(Submission(changes, KEY, None), wait)
        return told

    return send


def submit(service, *arguments, **options):
    return sitemapng("submit", *arguments, "--endpoint", service.url, **options)


def bodies(service):
    return [json.loads(body) for _, body in service.posts]


def test_urls_go_in_batches_of_ten_thousand(site, service, send):
    service.replies = [200, 202]
    assert "202" in send(10_001)[1]
    first, second = bodies(service)
    assert (len(first.pop("urlList")), len(second["urlList"])) == (10_000, 1)
    assert first == {"host": site.host, "key": KEY, "keyLocation": f"{site.url}{KEY}.txt"}
    assert service.posts[0][0] == "application/json; charset=utf-8"


@pytest.mark.parametrize("answer", [404, page(), "another-key", "elsewhere"])
def test_nothing_is_sent_until_the_key_is_live(site, service, send, answer):
    service.answers["key"] = KEY
    site.answers[f"{KEY}.txt"] = redirect(f"{service.url}key") if answer == "elsewhere" else answer
    with pytest.raises(SitemapError, match="the key is not live"):
        send(wait=10)
    assert (service.posts, service.requests, service.pauses) == ([], [], [2, 4, 4])


def test_a_slow_deployment_is_waited_for(site, service, send):
    site.answers.clear()
    send(wait=60, sleep=lambda _: site.answers.update({f"{KEY}.txt": KEY}))
    assert len(service.posts) == 1


def test_it_backs_off_and_honours_retry_after(service, send):
    past = {"Retry-After": "Mon, 01 Jan 2024 00:00:00 GMT"}
    service.replies = [500, None, (429, {"Retry-After": 30}, ""), (503, past, ""), 200]
    assert "accepted" in send()[-1]
    assert service.pauses == [2, 4, 30, 16]


@pytest.mark.parametrize(
    ("reply", "words", "attempts"),
    [
        (400, "could not read", 1),
        (403, "could not verify the key", 1),
        (422, "not on the key's host", 1),
        (redirect("/"), "answered 301", 1),
        (429, "too many requests", 5),
        (502, "service is failing", 5),
        (None, "did not answer", 5),
        ((429, {"Retry-After": 3_600}, ""), "3,600 seconds", 1),
    ],
)
def test_each_final_status_is_explained(service, send, reply, words, attempts):
    service.replies = [200, reply]
    with pytest.raises(SitemapError, match=f"{words}.*10,000 of 20,001 URLs had been sent"):
        send(20_001)
    assert len(service.posts) == 1 + attempts


def test_the_key_covers_only_its_folder(site):
    urls = [f"{site.url}docs/a", f"{site.url}shop/b", "https://b.invalid/"]
    changes = Diff(added=urls[:1], removed=urls[1:], changed=[])
    submission = Submission(changes, KEY, f"{site.url}docs")
    (batch,) = submission.batches
    assert (batch.url_list, batch.key_location) == (urls[:1], f"{site.url}docs/{KEY}.txt")
    assert submission.outside == urls[1:]
    with pytest.raises(SitemapError, match="--base-url"):
        Submission(changes, KEY, None)
    with pytest.raises(SitemapError, match="none of the URLs"):
        Submission(changes, KEY, f"{site.url}blog")


def test_a_dry_run_and_an_empty_diff_make_no_request(tmp_path, site, service):
    write_files(tmp_path, {f"{name}.xml": listing(name, base=site.url) for name in "ab"})
    result = submit(service, "a.xml", "b.xml", "--key", KEY, "--dry-run", cwd=tmp_path)
    assert json.loads(result.stdout)[0]["urlList"] == [f"{site.url}a", f"{site.url}b"]
    assert "nothing was sent" in submit(service, "a.xml", "a.xml", "--key", KEY, cwd=tmp_path).log
    assert site.requests == service.posts == []


def test_the_key_comes_from_the_environment_and_the_diff_from_stdin(tmp_path, site, service):
    site.answers[f"{KEY}.txt"] = KEY
    saved = json.dumps({"added": [], "removed": [], "changed": [f"{site.url}a"]})
    submit(service, "-", cwd=tmp_path, input=saved, env={"SITEMAPNG_INDEXNOW_KEY": KEY})
    assert bodies(service)[0]["urlList"] == [f"{site.url}a"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["report.json"], "there is no key"),
        (["report.json", "--key", "short"], "8 to 128"),
        (["report.json", "--key", KEY], "report.json is not a saved diff"),
        (["none.json", "--key", KEY], "none.json: No such file"),
        (["relative.json", "--key", KEY], "'/a' cannot be submitted"),
    ],
)
def test_bad_input_is_named(tmp_path, service, arguments, words):
    relative = '{"added": ["/a"], "removed": [], "changed": []}'
    write_files(tmp_path, {"report.json": '{"findings": []}', "relative.json": relative})
    assert words in submit(service, *arguments, cwd=tmp_path, expect=1).stderr


def test_a_whole_site_is_sent_only_on_request(tmp_path, site, service):
    sitemap = listing("a", "b", base=site.url)
    site.answers |= {f"{KEY}.txt": KEY, "sitemap.xml": sitemap}
    write_files(tmp_path, {"public/sitemap.xml": sitemap, "empty/sitemap.xml": listing()})
    for source in ("public", site.url):
        assert "--all SITE" in submit(service, source, "--key", KEY, cwd=tmp_path, expect=2).log
        submit(service, "--all", source, "--key", KEY, cwd=tmp_path)
    submit(service, "--all", "public", "public", "--key", KEY, cwd=tmp_path, expect=2)
    for source, words in (("empty", "list no full URL"), ("none", "no such file or folder")):
        assert words in submit(service, "--all", source, "--key", KEY, cwd=tmp_path, expect=1).log
    assert [body["urlList"] for body in bodies(service)] == [[f"{site.url}a", f"{site.url}b"]] * 2
