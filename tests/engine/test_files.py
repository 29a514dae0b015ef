"""Nothing of the user's, or of another config's, is lost when a sitemap is published."""

import os
import random
import shutil
import stat
import threading
from itertools import permutations
from pathlib import Path

import pytest
from msgspec.structs import replace

from sitemapng import BucketWriter, Pipeline, SitemapError, StagedFileSet, parse_config
from sitemapng.contracts import Instance, provider_instance
from sitemapng.planning import Plan
from sitemapng.plugins import configured
from sitemapng.sites import Target
from support import BASE, Rows, dump, parts, sitemapng, snapshot, urls, write_files

RELEASED = Path(__file__).with_name("published-by-0.1.0")
FORMATS = ("xml", "text", "jsonl", "html")
SECTIONS = [{"url": "/a", "section": "a"}, {"url": "/b", "section": "b"}]


def writers(*types, **filenames):
    named = {type: {"type": type, "filename": name} for type, name in filenames.items()}
    return {type: {"type": type} for type in types} | named


def numbered(count):
    return [f"/{number}" for number in range(count)]


def names(folder):
    return set(os.listdir(folder / "out"))


def refused(folder, message, *arguments, **options):
    before = snapshot(folder)
    with pytest.raises(SitemapError, match=message):
        dump(folder, *arguments, **options)
    assert snapshot(folder) == before


@pytest.mark.parametrize("type", FORMATS)
@pytest.mark.parametrize(("gzip", "most"), [(False, 50_000), (True, 30)])
def test_a_sitemap_does_not_shrink_by_more_than_half(tmp_path, type, gzip, most):
    options = {"writers": writers(type), "gzip": gzip, "max_urls": most}
    dump(tmp_path, numbered(200), **options)
    refused(tmp_path, "from 200 URLs to 99, .* 50%", numbered(99), **options)
    refused(tmp_path, "from 200 URLs to 179, .* 10%", numbered(179), max_removed=10, **options)
    for count in (100, 99, 1):
        dump(tmp_path, numbered(count), **options)


def test_the_flag_lets_dump_and_export_shrink_a_sitemap(tmp_path):
    write_files(tmp_path, {"all.txt": "\n".join(numbered(120_000)), "cut.txt": "/1\n/2\n/3"})
    sitemapng("dump", "out", "--base-url", BASE, "--from", "all.txt", cwd=tmp_path)
    shutil.copytree(tmp_path / "out", tmp_path / "copy")
    cut = ("--base-url", BASE, "--from", "cut.txt")
    sitemapng("run", *cut, cwd=tmp_path)
    for command in (("dump", "out", *cut), ("export", "copy")):
        assert "120,000 URLs to 3" in sitemapng(*command, cwd=tmp_path, expect=1).stderr
        sitemapng(*command, "--max-removed", "100%", cwd=tmp_path)
        assert list(snapshot(tmp_path / command[1])) == ["sitemap.xml"]


def hand_written(count, encoding="utf-8"):
    rows = "".join(f"<url>\n <loc>{BASE}{number}</loc>\n</url>" for number in range(count))
    return f"<urlset>{rows}</urlset>".encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("options", [{}, {"gzip": True}])
def test_a_hand_written_sitemap_does_not_shrink_either(tmp_path, encoding, options):
    write_files(tmp_path / "out", {"sitemap.xml": hand_written(500, encoding)})
    refused(tmp_path, "sitemap.xml would shrink from 500 URLs to 1,", ["/a"], **options)
    dump(tmp_path, ["/a"], max_removed="100%", **options)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


def test_only_a_scan_of_that_very_folder_may_shrink_a_generators_sitemap(tmp_path):
    for folder in ("out", "other"):
        write_files(tmp_path / folder, {"index.html": "<meta name=generator content=Hugo>Home"})
    write_files(tmp_path / "out", {"sitemap.xml": hand_written(500)})
    refused(tmp_path, "would shrink", providers={"site": SCAN["site"] | {"path": "other"}})
    dump(tmp_path, providers=SCAN)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE]


def test_a_generators_build_may_shrink_any_sitemap(tmp_path):
    write_files(tmp_path / "out", {"sitemap.xml": hand_written(500)})
    dump(tmp_path, numbered(250))
    config = parse_config({"base_url": BASE, "output": "out"}, tmp_path)
    sources = [provider_instance("host", Rows(["/a"]))]
    Pipeline(replace(Plan.of(config, sources), target=Target(root=tmp_path / "out"))).dump()
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


@pytest.mark.parametrize("kept", FORMATS)
def test_the_files_of_dropped_writers_go(tmp_path, kept):
    dump(tmp_path, ["/a", "/b", "/secret"], robots=True, writers=writers(*FORMATS))
    for folder in (tmp_path, tmp_path / "clean"):
        dump(folder, ["/a", "/b"], robots=True, writers=writers(kept))
    left, clean = snapshot(tmp_path / "out"), snapshot(tmp_path / "clean/out")
    assert left == {"robots.txt": b"User-agent: *\nDisallow:\n\n"} | clean


def test_files_of_release_0_1_that_no_record_names_stay_with_a_warning(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "out")
    warnings = dump(tmp_path, ["/a", "/b"])
    left = ["sitemap.html", "sitemap.jsonl", "sitemap.txt"]
    assert names(tmp_path) == {"robots.txt", "sitemap.xml", *left}
    assert [Path(warning.partition(":")[0]).name for warning in warnings] == left


def test_all_files_of_the_last_release_are_replaced(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "out")
    dump(tmp_path, ["/new"], writers=writers(*FORMATS))
    assert names(tmp_path) == {
        "robots.txt",
        *(f"sitemap.{s}" for s in ("xml", "txt", "jsonl", "html")),
    }
    assert b"secret" not in b"".join(snapshot(tmp_path / "out").values())


def test_dropped_writers_with_names_of_their_own_go_in_a_fresh_checkout(tmp_path):
    own = writers("xml", text="urls.txt", jsonl="rows.data", html="map.htm")
    dump(tmp_path / "first", ["/a", "/secret"], writers=own)
    shutil.copytree(tmp_path / "first/out", tmp_path / "out", copy_function=shutil.copyfile)
    write_files(tmp_path / "out", {"rows.data": "mine now"})
    dump(tmp_path, ["/a"])
    assert names(tmp_path) == {"sitemap.xml", "rows.data"}


@pytest.mark.parametrize("edited", [False, True])
def test_a_plugins_file_goes_with_its_writer_unless_it_was_edited(tmp_path, monkeypatch, edited):
    class Links:
        def write(self, listing, files):
            files.write("my--links .md", b"- secret")

    def with_links(config, kind):
        found = configured(config, kind)
        return (
            (*found, Instance("l", Links(), found[0].common, "l")) if kind == "writers" else found
        )

    with monkeypatch.context() as patch:
        patch.setattr("sitemapng.planning.configured", with_links)
        dump(tmp_path, ["/a"])
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]
    if edited:
        write_files(tmp_path / "out", {"my--links .md": "mine"})
    dump(tmp_path, ["/a"])
    assert ("my--links .md" in names(tmp_path)) == edited


@pytest.mark.parametrize("options", [{}, {"url_style": "bare"}, {"max_urls": 20, "gzip": True}])
def test_text_and_jsonl_are_recognised_whatever_they_list(tmp_path, options):
    def rows(seed):
        chance = random.Random(seed)
        for number in chance.sample(range(1, 100_000), 60):
            url = "".join(chance.choices("aZé &'-", k=4)) + chance.choice(["/", ".html", "?q=1"])
            own = {"id": number} if number % 2 else {}
            yield {"url": f"/x{url}", "section": chance.choice("ab"), "title": url} | own

    for seed in range(3):
        dump(tmp_path, list(rows(seed)), writers=writers("text", "jsonl", "html"), **options)
    dump(tmp_path, ["/a"], writers=writers("html"))
    assert names(tmp_path) == {"sitemap.html"}


def test_a_users_text_sitemap_stays_even_with_the_same_urls(tmp_path):
    write_files(tmp_path / "out", {"sitemap.txt": f"{BASE}a\n"})
    for _ in range(3):
        dump(tmp_path, ["/a"])
    assert names(tmp_path) == {"sitemap.xml", "sitemap.txt"}


@pytest.mark.parametrize(("one", "other"), list(permutations(FORMATS, 2)))
def test_two_configs_with_the_same_urls_keep_each_others_files(tmp_path, one, other):
    for type in (one, other, one, other):
        assert dump(tmp_path, ["/a", "/secret"], writers=writers(type)) == []
    assert len(names(tmp_path)) == 2


@pytest.mark.parametrize(("old", "new"), list(permutations(FORMATS, 2)))
@pytest.mark.parametrize("options", [{}, {"max_urls": 1}])
def test_a_file_that_may_be_stale_stays_and_is_named_each_time(tmp_path, old, new, options):
    rows = ["/a", "/secret"]
    dump(tmp_path, rows, writers=writers(old), **options)
    before = snapshot(tmp_path / "out")
    for _ in range(2):
        (warning,) = dump(tmp_path, rows, writers=writers(new), exclude="/secret")
        assert Path(warning.partition(":")[0]).name in before and "may be stale" in warning
    assert snapshot(tmp_path / "out").items() > before.items()


def test_a_users_sorted_list_stays_whatever_it_lists(tmp_path):
    write_files(tmp_path / "out", {"sitemap.txt": f"{BASE}a\n{BASE}secret\n"})
    for options in ({}, {"exclude": "/secret"}, {"writers": writers("text"), "max_urls": 1}):
        dump(tmp_path, ["/a", "/secret"], **options)
        assert (tmp_path / "out/sitemap.txt").read_text() == f"{BASE}a\n{BASE}secret\n"


def test_a_sitemap_that_the_index_includes_is_not_called_stale(tmp_path):
    write_files(tmp_path / "out", {"sitemap.txt": f"{BASE}shop\n"})
    assert dump(tmp_path, ["/a"], include_sitemaps="/sitemap.txt") == []


def test_a_users_text_sitemap_with_pages_of_its_own_stays_beside_an_exclusion(tmp_path):
    write_files(tmp_path / "out", {"sitemap.txt": f"{BASE}a\n{BASE}own\n{BASE}secret\n"})
    dump(tmp_path, ["/a", "/secret"], exclude="/secret")
    assert names(tmp_path) == {"sitemap.xml", "sitemap.txt"}


def test_a_sorted_list_of_other_sites_is_the_users(tmp_path):
    write_files(tmp_path / "out", {"links.txt": "https://a.example/\nhttps://b.example/\n"})
    refused(tmp_path, "not written by sitemapng", ["/a"], writers=writers(text="links.txt"))


def test_the_parts_of_an_index_that_a_generator_wrote_over_are_named(tmp_path):
    dump(tmp_path, SECTIONS)
    write_files(tmp_path / "out", {"sitemap.xml": "<urlset/>"})
    first, second = dump(tmp_path, ["/c"])
    assert "sitemap.a.xml: " in first and "sitemap.b.xml: " in second
    assert len(names(tmp_path)) == 3


@pytest.mark.parametrize(
    ("type", "name", "content"),
    [
        ("text", "notes.txt", "Buy rye"),
        ("text", "sitemap.txt", f"{BASE}b\n{BASE}a\n"),
        ("jsonl", "index.html", "<p>Home"),
        ("jsonl", "sitemap.jsonl", '{"url": "/a"}\n'),
        ("html", "index.html", "<p>Home"),
        ("xml", "feed.xml", "<rss/>"),
    ],
)
def test_a_writer_does_not_take_the_name_of_a_users_file(tmp_path, type, name, content):
    write_files(tmp_path / "out", {name: content})
    refused(tmp_path, f"{name} was not written by", ["/a"], writers=writers(**{type: name}))


@pytest.mark.parametrize(
    ("type", "provider"),
    [
        ("text", {"type": "list", "path": "out/sitemap.txt"}),
        ("jsonl", {"type": "list", "path": "out/../out/sitemap.jsonl"}),
        ("xml", {"type": "sitemap", "source": "out/sitemap.xml"}),
    ],
)
def test_the_input_is_neither_overwritten_nor_pruned(tmp_path, type, provider):
    dump(tmp_path, ["/a", "/b"], writers=writers(type, "html"))
    options = {"providers": {"own": provider}, "exclude": "/b"}
    refused(tmp_path, "is read by this run", writers=writers(type), **options)
    dump(tmp_path, writers=writers("html"), **options)
    assert len(names(tmp_path)) == 2


def test_export_knows_the_input_and_the_folder_that_run_was_given(tmp_path):
    config = f'base_url = "{BASE}"\nwriters.t = {{type = "text"}}\n'
    files = {"sitemapng.toml": config, "out/sitemap.txt": f"{BASE}a\n", "site/index.html": "Hi"}
    write_files(tmp_path, files)
    sitemapng("run", "--from", "out/sitemap.txt", "--from", "site", cwd=tmp_path)
    assert "is read by this run" in sitemapng("export", "out", cwd=tmp_path, expect=1).stderr
    write_files(tmp_path, {"sitemapng.toml": config + 'report = "site/report.html"'})
    assert "would be published" in sitemapng("export", "new", cwd=tmp_path, expect=1).stderr


def index_of(*sitemaps):
    items = "".join(f"<sitemap><loc>\n{url}\n</loc></sitemap>" for url in sitemaps)
    return f"<!-- {'mine ' * 500} -->\n<sitemapindex>{items}</sitemapindex>"


SCAN = {"site": {"type": "filesystem", "path": "out", "dates": "stated"}}
GENERATED = {
    "en/index.html": "Hello",
    "en/sitemap.xml": f"<urlset><url><loc>{BASE}en/</loc></url></urlset>",
    "shop.xml": f"<urlset><url><loc>{BASE}shop/1</loc></url></urlset>",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("scan", [{}, SCAN])
@pytest.mark.parametrize("other", ["blog/sitemap.xml?a&b", "shop.xml"])
def test_a_hand_written_index_is_not_replaced(tmp_path, encoding, scan, other):
    index = index_of(BASE + "en/sitemap.xml", BASE + other).encode(encoding)
    write_files(tmp_path / "out", GENERATED | {"sitemap.xml": index})
    refused(tmp_path, f"drop these sitemaps: .*{BASE}{other[:8]}", ["/a"], providers=scan)
    dump(tmp_path, ["/a"], providers=scan, writers=writers(xml="ours.xml"))
    assert (tmp_path / "out/sitemap.xml").read_bytes() == index


def test_an_index_is_replaced_once_its_sitemaps_are_included(tmp_path):
    write_files(tmp_path / "out", {"sitemap.xml": index_of(BASE + "blog/sitemap.xml")})
    dump(tmp_path, ["/a"], include_sitemaps="/blog/sitemap.xml")
    index = (tmp_path / "out/sitemap.xml").read_text()
    assert "sitemap.pages.xml" in index and f"{BASE}blog/sitemap.xml" in index


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        (BASE + "über uns.xml", "/über uns.xml"),
        (BASE + "%c3%bc.xml", "/ü.xml"),
        ("https://EXAMPLE.org:443/a.xml", "/a.xml"),
        ("/a.xml?b=&apos;&#38;copy=1", "/a.xml?b='&copy=1"),
    ],
)
def test_an_included_sitemap_is_recognised_in_any_spelling(tmp_path, written, typed):
    write_files(tmp_path / "out", {"sitemap.xml": index_of(written)})
    dump(tmp_path, ["/a"], include_sitemaps=[typed])
    assert len(parts(tmp_path / "out/sitemap.xml")) == 2


def test_a_folder_need_not_hold_the_included_sitemaps_to_pass_check_and_diff(tmp_path):
    dump(tmp_path, ["/a"], include_sitemaps=["/forum.xml?a&b", "/shop/sitemap.xml"])
    sitemapng("check", "out", "--strict", cwd=tmp_path)
    sitemapng("diff", "out", "out", cwd=tmp_path)
    (tmp_path / "out/sitemap.pages.xml").unlink()
    assert "file-missing (1)" in sitemapng("check", "out", cwd=tmp_path, expect=1).log


def test_an_index_stays_if_no_writer_includes_its_sitemaps(tmp_path):
    write_files(tmp_path / "out", {"sitemap.xml": index_of(BASE + "blog.xml")})
    shop = {"shop": {"type": "xml", "base_url": BASE + "shop/", "output": "out"}}
    refused(tmp_path, "drop these", ["/shop/a"], include_sitemaps="/blog.xml", writers=shop)
    (warning,) = dump(tmp_path, ["/a"], include_sitemaps="/blog.xml", writers=writers("text"))
    assert "'include_sitemaps' has no effect" in warning


@pytest.mark.parametrize("most", [40, 50_000])
def test_included_sitemaps_do_not_count_for_max_removed_and_are_not_pruned(tmp_path, most):
    theirs = f"<urlset>{f'<url><loc>{BASE}x</loc></url>' * 500}</urlset>"
    write_files(tmp_path / "out", {"sitemap.blog.xml": theirs})
    options = {"include_sitemaps": "/sitemap.blog.xml", "max_urls": most}
    dump(tmp_path, numbered(200), **options)
    refused(tmp_path, "from 200 URLs to 99,", numbered(99), **options)
    dump(tmp_path, numbered(100), **options)
    dump(tmp_path, numbered(100))
    assert names(tmp_path) == {"sitemap.xml", "sitemap.blog.xml"}


def test_a_generators_index_is_replaced_when_its_output_is_scanned(tmp_path):
    write_files(tmp_path / "out", GENERATED | {"sitemap.xml": index_of(BASE + "en/sitemap.xml")})
    refused(tmp_path, "drop these sitemaps", ["/a"])
    dump(tmp_path, providers=SCAN)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "en/"]


@pytest.mark.parametrize(
    "other",
    [
        writers(xml="shop.xml"),
        writers(xml="sitemap-shop.xml", text="shop.txt"),
        writers(xml="sitemap.shop.xml"),
        writers(xml="sitemap-index.xml"),
        writers("text"),
        writers("html", "jsonl"),
    ],
)
@pytest.mark.parametrize("shop", [["/shop"], [{"url": "/shop", "id": 1}]])
def test_two_configs_in_one_folder_prune_only_their_own(tmp_path, other, shop):
    write_files(tmp_path / "out", {"robots.txt": ""})
    dump(tmp_path, shop, writers=other)
    theirs = names(tmp_path)
    for rows in (SECTIONS, ["/a"]):
        dump(tmp_path, rows)
        both = snapshot(tmp_path / "out")
        assert both.keys() > theirs
        dump(tmp_path, shop, writers=other)
        assert names(tmp_path) == both.keys()
        assert (tmp_path / "out/robots.txt").read_bytes() == both["robots.txt"]
    assert names(tmp_path) == {*theirs, "sitemap.xml"}


def test_a_section_does_not_take_the_file_of_another_config(tmp_path):
    dump(tmp_path, ["/shop"], writers=writers(xml="sitemap.a.xml"))
    refused(tmp_path, r"sitemap\.a\.xml belongs to another config", SECTIONS)


@pytest.mark.parametrize("prefix", ["products", "sitemap", "sitemap.products"])
def test_a_dump_leaves_the_files_of_a_bucket_writer(tmp_path, prefix):
    with StagedFileSet(tmp_path / "out", BucketWriter.stale_pattern(prefix)) as files:
        writer = BucketWriter(files, prefix)
        writer.add(1, BASE + "p")
        writer.finish()
        files.commit()
    for rows in (SECTIONS, ["/a"]):
        dump(tmp_path, rows)
    assert names(tmp_path) == {f"{prefix}-0.xml", "sitemap.xml"}


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_robots_txt_that_is_a_link_stays_one(tmp_path, link):
    write_files(tmp_path, {"shared.txt": "# Ours\n", "out/index.html": ""})
    link(tmp_path / "shared.txt", tmp_path / "out/robots.txt")
    dump(tmp_path, ["/a"])
    assert (tmp_path / "out/robots.txt").samefile(tmp_path / "shared.txt")
    assert (tmp_path / "shared.txt").read_text() == f"# Ours\nSitemap: {BASE}sitemap.xml\n"


def test_files_keep_their_mode_and_owner_and_new_parts_take_those_of_the_index(tmp_path):
    out = write_files(tmp_path / "out", {"robots.txt": "", "sitemap.xml": "<urlset/>"})
    owner = (1, 1) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in out.iterdir():
        path.chmod(0o644)
        os.chown(path, *owner)
    umask = os.umask(0o077)
    try:
        dump(tmp_path, SECTIONS)
    finally:
        os.umask(umask)
    found = [path.stat() for path in out.iterdir()]
    assert [(stat.S_IMODE(s.st_mode), s.st_uid, s.st_gid) for s in found] == [(0o644, *owner)] * 4
    assert b"Sitemap:" in (out / "robots.txt").read_bytes()


@pytest.mark.parametrize("obstacle", ["UTF-16", "read-only", "link"])
def test_a_robots_txt_that_we_cannot_edit_is_left_with_a_warning(tmp_path, obstacle):
    content = "User-agent: *\n".encode("utf-16" if obstacle == "UTF-16" else "ascii")
    robots = write_files(tmp_path / "out", {"robots.txt": content}) / "robots.txt"
    if obstacle == "read-only":
        robots.chmod(0o444)
    if obstacle == "link":
        robots.unlink()
        robots.symlink_to("gone")
    warnings = dump(tmp_path, ["/a"], robots=True)
    assert any("could not be updated" in warning and obstacle in warning for warning in warnings)
    assert robots.is_symlink() or robots.read_bytes() == content
    assert names(tmp_path) == {"robots.txt", "sitemap.xml"}


@pytest.mark.parametrize("option", ["report", "ledger", "state_dir"])
@pytest.mark.parametrize("command", ["dump out", "run"])
def test_private_files_cannot_lie_in_a_scanned_folder(tmp_path, option, command):
    write_files(tmp_path, {"sitemapng.toml": f'{option} = "link/x"', "site/index.html": "Hi"})
    (tmp_path / "link").symlink_to("site")
    arguments = (*command.split(), "--base-url", BASE, "--from", "site")
    assert f"'{option}' cannot be" in sitemapng(*arguments, cwd=tmp_path, expect=1).stderr
    assert os.listdir(tmp_path / "site") == ["index.html"]


@pytest.mark.parametrize("option", ["report", "state_dir"])
def test_private_files_cannot_lie_in_the_folder_given_to_export(tmp_path, option):
    write_files(tmp_path, {"sitemapng.toml": f'{option} = "out/x"', "urls.txt": "/a"})
    sitemapng("run", "--base-url", BASE, "--from", "urls.txt", cwd=tmp_path)
    assert f"'{option}' cannot be" in sitemapng("export", "out", cwd=tmp_path, expect=1).stderr


def test_a_dump_waits_for_an_earlier_one_and_only_then_reads_the_ledger(tmp_path):
    started, waiting = threading.Event(), threading.Event()

    def slow():
        started.set()
        waiting.wait()
        yield from ({"url": url, "content_hash": "1"} for url in ("/old", "/both"))

    def quick():
        yield {"url": "/both", "content_hash": "2"}

    def progress(stage, done):
        if stage == "wait":
            waiting.set()

    config = parse_config({"base_url": BASE, "output": "out", "ledger": "l/ledger"}, tmp_path)
    first = threading.Thread(
        target=Pipeline(Plan.of(config, [provider_instance("s", Rows(slow()))])).dump
    )
    first.start()
    started.wait()
    try:
        Pipeline(Plan.of(config, [provider_instance("s", Rows(quick()))]), progress=progress).dump()
    finally:
        waiting.set()
        first.join()
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "both"]
    # It knows of a change only from the first dump's ledger.
    assert '"changed"' in (tmp_path / "l/ledger").read_text()


def test_a_failed_dump_leaves_no_folder(tmp_path):
    with pytest.raises(SitemapError, match="out is not a folder"):
        dump(tmp_path, providers=SCAN, ledger="a/b/ledger")
    assert os.listdir(tmp_path) == []
