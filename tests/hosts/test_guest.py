"""Inside a generator's process, we leave its state alone and nothing of ours outlives it."""

import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from remotes import IN_CI, clone
from sites import article, eventually, mkdocs_site, pelican_site
from support import BASE, commit, http_server, run, urls

BUILDS = {"mkdocs": (["build"], "site"), "pelican": ([], "output")}
WATCHES_THE_COLLECTOR = """
import gc, runpy, sys

def watch(frame, event, function):
    if event == "c_call" and function.__module__ == "gc":
        print("gc." + function.__name__, frame.f_globals["__name__"])

sys.setprofile(watch)
gc.isenabled()
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def program(host):
    return Path(sys.executable).with_name(host)


def site_of(host, folder):
    if host == "mkdocs":
        return mkdocs_site(folder, {"index.md": "Home"})
    return pelican_site(folder, {"rye.md": article("Rye")})


@pytest.mark.parametrize("host", BUILDS)
def test_the_garbage_collector_is_left_alone(tmp_path, host):
    arguments, output = BUILDS[host]
    python = program(host).resolve().with_name("python")
    site = site_of(host, tmp_path)
    lines = run(python, "-c", WATCHES_THE_COLLECTOR, host, *arguments, cwd=site).stdout.splitlines()
    assert "gc.isenabled __main__" in lines
    assert [line for line in lines if line.startswith("gc.") and "sitemapng" in line] == []
    assert BASE in urls(site / output / "sitemap.xml")


@pytest.mark.parametrize("whom", [os.kill, os.killpg], ids=["process", "group"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["TERM", "KILL"])
@pytest.mark.parametrize("host", BUILDS)
def test_a_build_that_is_killed_takes_its_fetch_along(tmp_path, host, number, whom):
    asked, hung_up = threading.Event(), threading.Event()

    class NeverAnswers(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.set()
            self.rfile.read()
            hung_up.set()

    origin, temporary = site_of(host, tmp_path / "origin"), tmp_path / "the temp's folder"
    temporary.mkdir()
    commit(origin, "2024-01-01T10:00:00Z")
    commit(origin, "2024-02-01T10:00:00Z")
    with http_server(NeverAnswers) as server:
        build = subprocess.Popen(
            [program(host), *BUILDS[host][0]],
            cwd=clone(origin, tmp_path / "clone", url=server.url),
            env=os.environ | IN_CI | {"TMPDIR": str(temporary)},
            start_new_session=True,
        )
        eventually(asked.is_set)
        assert list(temporary.glob("sitemapng-history-*"))
        whom(build.pid, number)
        assert build.wait() == -number
        eventually(hung_up.is_set)
        eventually(lambda: not list(temporary.glob("sitemapng-*")))
