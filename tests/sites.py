"""Real builds of small MkDocs and Pelican sites."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import yaml

from support import BASE, run, validate_all, write_files

MATERIAL = {"name": "material", "font": False}


def mkdocs_site(folder, pages, options=None, plugins=(), **config):
    """Write a site. `pages` go below docs/, and `plugins` come before ours."""
    ours = {"sitemapng": options} if options else "sitemapng"
    config = {"site_name": "Test", "site_url": BASE, "plugins": [*plugins, ours]} | config
    write_files(folder / "docs", pages)
    settings = {key: value for key, value in config.items() if value is not None}
    (folder / "mkdocs.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
    return folder


def mkdocs(folder, *arguments, program="mkdocs", **options):
    """Build, strictly unless other arguments are given, and validate all XML."""
    result = run(program, *(arguments or ("build", "--strict")), cwd=folder, **options)
    validate_all(folder / "site")
    return result


def front_matter(body="Text.", **metadata):
    return f"---\n{yaml.safe_dump(metadata)}---\n\n{body}\n"


def pelican_site(folder, content, **settings):
    defaults = {
        "SITEURL": BASE[:-1],
        "PATH": "content",
        "THEME": "simple",
        "TIMEZONE": "UTC",
        "PLUGINS": ["pelican_sitemapng"],
        "DIRECT_TEMPLATES": ["index"],
        "CATEGORY_SAVE_AS": "",
        "DEFAULT_METADATA": {"category": "misc"},
        "AUTHOR_SAVE_AS": "",
        "FEED_ALL_ATOM": None,
        "CATEGORY_FEED_ATOM": None,
        "TRANSLATION_FEED_ATOM": None,
        "AUTHOR_FEED_ATOM": None,
        "AUTHOR_FEED_RSS": None,
    }
    write_files(folder / "content", content)
    lines = [f"{name} = {value!r}\n" for name, value in (defaults | settings).items()]
    (folder / "pelicanconf.py").write_text("".join(lines))
    return folder


def pelican(folder, *arguments, **options):
    """Build, with warnings fatal unless other arguments are given, and validate all XML."""
    arguments = arguments or ("--fatal", "warnings")
    result = run("pelican", "--log-handler", "plain", *arguments, cwd=folder, **options)
    validate_all(folder / "output")
    return result


def article(title, date="2024-01-01", body="Text.", **metadata):
    given = {"Title": title, "Date": date} | metadata
    return (
        "".join(f"{key}: {value}\n" for key, value in given.items() if value is not None)
        + f"\n{body}\n"
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def watching(folder, program, *arguments):
    """A development server, with a function that returns its log so far."""
    log = folder.parent / f"{folder.name}.log"
    with log.open("w") as stream:
        process = subprocess.Popen(
            [Path(sys.executable).with_name(program), *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "COLUMNS": "1000"},
            stdout=stream,
            stderr=stream,
        )
        try:
            yield log.read_text
        finally:
            process.terminate()
            process.wait()


def eventually(condition, poke=None):
    """Wait for a development server. `poke` repeats an edit that its watcher may have missed."""
    for attempt in range(600):
        if poke and attempt % 40 == 0:
            poke()
        if result := condition():
            return result
        time.sleep(0.2)
    raise AssertionError("the server never got there")
