import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect


@pytest.fixture
def admin(page, tmp_path):
    """The page. No script may fail, break the CSP, open an alert or ask another origin."""
    command = [sys.executable, "-m", "sitemapng", "ui", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = re.search(r"http://\S+", server.stderr.readline())[0]
            origin = link.partition("?")[0]
            faults = []
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
            page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
            expect.set_options(timeout=60_000)
            page.start = lambda: page.goto(link)
            yield page
            assert faults == []
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
