"""Crawling a site on a loopback nginx, against Scrapy's CrawlSpider."""

import json
import random
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import common
from benchmarks.common import BIN, Cost

PAGES, CONCURRENCY = 2_000, 16
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off; log_not_found off; default_type text/html; keepalive_requests 100000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root html; }}
}}
"""
CONFIG = """
base_url = "{url}"
output = "out"
providers.site = {{ type = "crawler", url = "{url}", concurrency = {concurrency}, delay = 0 }}
"""


def write_site(folder: Path) -> list[str]:
    """Pages of about 10 kB, with a menu of 50 links and 10 further links in the text."""
    chance = random.Random(1)
    paths = ["", *(f"part-{n % 40}/page-{n}.html" for n in range(1, PAGES))]
    menu = "".join(f'<li><a href="/{path}">Menu item</a></li>' for path in paths[:50])
    for number, path in enumerate(paths):
        links = [paths[(number + 1) % PAGES], *chance.sample(paths, 9)]
        text = "".join(f'<p>{"Some words. " * 60}<a href="/{link}">More</a></p>' for link in links)
        file = folder / (path or "index.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f"<!doctype html><html><head><title>Page {number}</title></head>"
            f"<body><nav><ul>{menu}</ul></nav><main>{text}</main></body></html>"
        )
    return paths


def main() -> None:
    print(f"Crawl: {PAGES:,} pages on loopback nginx, {CONCURRENCY} at a time")
    common.need("nginx")
    python = common.python_peer("scrapy")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/"
    with TemporaryDirectory() as name:
        folder = Path(name)
        expected = {url + path for path in write_site(folder / "html")}
        (folder / "nginx.conf").write_text(NGINX.format(port=port))
        (folder / "sitemapng.toml").write_text(CONFIG.format(url=url, concurrency=CONCURRENCY))

        def ours() -> Cost:
            cost = common.measure([BIN / "sitemapng", "dump"], folder)
            if set(common.listed_urls(folder / "out")) != expected:
                sys.exit("sitemapng missed pages")
            return cost

        def scrapy() -> Cost:
            spider = common.SCRIPTS / "scrapy_spider.py"
            cost = common.measure([python, spider, url, "pages.jsonl", CONCURRENCY], folder)
            lines = (folder / "pages.jsonl").read_text().splitlines()
            if {json.loads(line)["url"] for line in lines} != expected:
                sys.exit("Scrapy missed pages")
            return cost

        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                while not (folder / "nginx.pid").exists() and nginx.poll() is None:
                    time.sleep(0.05)
                common.print_speedups(common.race({"sitemapng": ours, "Scrapy": scrapy}))
            finally:
                nginx.terminate()
