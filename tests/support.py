"""What the tests share: reading sitemaps back, the command line, git and loopback servers."""

import gzip
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import dedent

from lxml import etree

from sitemapng import Entry, Pipeline, parse_config
from sitemapng.contracts import provider_instance
from sitemapng.dates.entry_notes import DateNotes
from sitemapng.planning import plan_for
from sitemapng.plugins import configured

ROOT = Path(__file__).parent.parent
BASE = "https://example.org/"
# The official schemas are other people's files, so they lie outside the repository.
SCHEMAS = Path(os.environ.get("SITEMAPNG_XSD", ROOT.parent / "shared" / "xsd"))
QUIET = {"COLUMNS": "1000", "NO_COLOR": "1", "NO_MKDOCS_2_WARNING": "1"}
# In CI these make a shallow clone fetch, and ours must not contact its remote. A test sets its own.
for name in ("CI", "READTHEDOCS", "TF_BUILD", "GITHUB_ACTIONS"):
    os.environ.pop(name, None)
# These would make a build follow the rules of a hosting service.
for name in ("CF_PAGES", "WORKERS_CI", "NETLIFY", "VERCEL"):
    os.environ.pop(name, None)
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(ROOT / "tests/startup"), os.environ.get("PYTHONPATH")])
)
NS = {
    "s": "http://www.sitemaps.org/schemas/sitemap/0.9",
    "x": "http://www.w3.org/1999/xhtml",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
}


def write_files(folder, files):
    """Write {path: text or bytes}. Text is dedented."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
    return folder


def snapshot(folder):
    """Every file below a folder, with its bytes."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@cache
def schema(name):
    path = SCHEMAS / name
    return etree.XMLSchema(file=str(path)) if path.exists() else None


def parse_xml(path):
    """A sitemap file's root, validated where the official schemas are present."""
    data = path.read_bytes()
    root = etree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
    is_index = root.tag.endswith("sitemapindex")
    if validator := schema("all-siteindex.xsd" if is_index else "all-sitemap.xsd"):
        validator.assertValid(root)
    return root


def validate_all(folder):
    for path in folder.rglob("sitemap*"):
        if path.name.endswith((".xml", ".xml.gz")):
            parse_xml(path)


def parts(path):
    """The file names in an index."""
    return [loc.text.rpartition("/")[2] for loc in parse_xml(path).findall("s:sitemap/s:loc", NS)]


def url_elements(path):
    """{URL: its element}, through an index. No URL may stand twice, except as news."""
    found = {}
    root = parse_xml(path)
    names = [name for name in parts(path) if "-news" not in name]
    for urlset in [parse_xml(path.parent / name) for name in names] or [root]:
        for element in urlset.findall("s:url", NS):
            url = element.findtext("s:loc", namespaces=NS)
            assert url not in found, f"{url} is listed twice"
            found[url] = element
    return found


def dates(path):
    """{URL: lastmod or None}, through an index."""
    return {url: e.findtext("s:lastmod", namespaces=NS) for url, e in url_elements(path).items()}


def urls(path):
    return sorted(url_elements(path))


def alternates(path):
    """{URL: {hreflang: URL}} for the URLs that have any."""
    links = {url: element.findall("x:link", NS) for url, element in url_elements(path).items()}
    return {
        url: {link.get("hreflang"): link.get("href") for link in found}
        for url, found in links.items()
        if found
    }


class Rows:
    """A provider of the given rows."""

    def __init__(self, rows):
        self.rows = rows

    def entries(self, context):
        return self.rows


def page_entry(url, lastmod=None, **notes):
    """An entry with what a host or a scan records for dating it."""
    return Entry(url, lastmod, notes={DateNotes.key: DateNotes(**notes)})


def pipeline(folder, rows=None, now=None, **options):
    """A pipeline that publishes into `folder/out`, with `rows` as its first provider."""
    config = parse_config({"base_url": BASE, "output": "out"} | options, folder)
    own = [] if rows is None else [provider_instance("rows", Rows(rows))]
    return Pipeline(
        plan_for(config, [*own, *configured(config, "providers")] if own else None), now=now
    )


def dump(folder, rows=None, now=None, **options):
    """Publish into `folder/out`, and return the warnings as text."""
    made = pipeline(folder, rows, now, **options)
    made.dump()
    return [str(problem) for problem in made.problems if problem.level == "warning"]


def run(*command, cwd, env=None, input=None, expect=0):
    """Run a program of this environment. No failure may show a traceback."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=os.environ | {"PATH": path} | QUIET | (env or {}),
        input=input,
        capture_output=True,
        text=True,
        timeout=600,
    )
    result.log = result.stdout + result.stderr
    assert expect is None or result.returncode == expect, result.log
    assert "Traceback" not in result.log, result.log
    return result


def sitemapng(*arguments, **options):
    return run("sitemapng", *arguments, **options)


def git(folder, *arguments, date=None):
    env = {"GIT_CONFIG_GLOBAL": os.devnull}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
        env |= {f"GIT_{role}_DATE": date} if date else {}
    return run("git", *arguments, cwd=folder, env=env).stdout


def commit(folder, date, files=None):
    """Write files and commit everything at `date`, such as 2024-01-01T10:00:00Z."""
    write_files(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", date, date=date)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


@contextmanager
def http_server(folder_or_handler):
    """A loopback server with `.url` and `.requests`, for a folder or a handler class."""
    handler = folder_or_handler
    if isinstance(handler, Path):
        handler = partial(QuietHandler, directory=handler)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
