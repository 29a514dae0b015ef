"""A provider that hangs and readers that stall leave the server answering."""

import os
import re
import socket
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from werkzeug.test import Client

from sitemapng import parse_config
from sitemapng.web import Sitemaps
from sitemapng.web.served import build_lock
from support import write_files


@pytest.mark.parametrize("max_age", [0, 3600])
@pytest.mark.parametrize("isolated", [False, True])
def test_a_hung_provider_takes_one_thread(tmp_path, monkeypatch, max_age, isolated):
    started, may_finish = threading.Event(), threading.Event()

    def shop():
        started.set()
        may_finish.wait()
        return ["/p/1"]

    monkeypatch.setattr(build_lock, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "rows", types.SimpleNamespace(shop=shop, pages=lambda: ["/"]))
    providers = {
        "pages": {"type": "python", "callable": "rows:pages"},
        "shop": {
            "type": "python",
            "callable": "rows:shop",
            "section": "shop",
            "isolated": isolated,
        },
    }
    app = Sitemaps(parse_config({"providers": providers, "cache_max_age": max_age}, tmp_path))

    def status(path="/sitemap.xml", host="example.org"):
        return Client(app).get(path, headers={"Host": host}).status_code

    with ThreadPoolExecutor(2) as threads:
        try:
            first = threads.submit(status)
            started.wait()
            hosts = ["example.org", "a.example", "b.example"] * 3
            assert list(threads.map(lambda host: status(host=host), hosts)) == [503] * 9
            assert status("/sitemap.pages.xml") == (200 if isolated else 503)
        finally:
            may_finish.set()
    assert first.result() == status("/sitemap.shop.xml") == 200


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_stalled_readers_take_no_disk_no_thread_and_no_copy(tmp_path):
    rows = "def urls(): return (f'/{number}/' + 'a' * 400 for number in range(20_000))"
    config = 'base_url = "https://example.org/"\nproviders.a = {type="python", callable="a:urls"}'
    write_files(tmp_path, {"a.py": rows, "sitemapng.toml": config})
    command = [sys.executable, "-m", "sitemapng", "serve", "--port", "0"]
    with ExitStack() as stack:
        server = stack.enter_context(
            subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(server.terminate)
        port = int(re.search(r"1:(\d+)", server.stderr.readline())[1])

        def fetch():
            url = f"http://127.0.0.1:{port}/sitemap.pages.xml"
            with build_opener(ProxyHandler({})).open(url) as response:
                return response.read()

        def held():
            process = Path(f"/proc/{server.pid}")
            files = [path.stat().st_size for path in process.glob("fd/*") if path.is_file()]
            return sum(files) + int((process / "statm").read_text().split()[1]) * os.sysconf(
                "SC_PAGE_SIZE"
            )

        whole, before = fetch(), held()
        for _ in range(30):
            reader = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            reader.sendall(b"GET /sitemap.pages.xml HTTP/1.1\r\nHost: example.org\r\n\r\n" * 5)
            assert reader.recv(12) == b"HTTP/1.1 200"
        assert fetch() == whole and whole.count(b"<url>") == 20_000
        assert held() - before < len(whole)
