"""Run MkDocs or Pelican, and write down how much of its CPU time was ours.

Two whole builds differ by more than we cost, so the cost is timed inside one.
"""

import json
import resource
import sys
import time
from functools import wraps
from importlib import import_module
from pathlib import Path

spent = []
noted_files = 0


def timed(function):
    @wraps(function)
    def wrapper(*arguments, **options):
        start = time.thread_time()
        try:
            return function(*arguments, **options)
        finally:
            spent.append(time.thread_time() - start)

    return wrapper


def seconds_for_an_open():
    start = time.thread_time()
    for _ in range(2_000):
        open(__file__, "rb", buffering=0).close()
    return (time.thread_time() - start) / 2_000


def counted(note):
    def wrapper(*arguments):
        global noted_files
        noted_files += 1
        note(*arguments)

    return wrapper


if sys.argv.pop(1) == "mkdocs":
    import mkdocs.commands.build
    import mkdocs.config.defaults  # noqa: F401 - MkDocs loads these before any plugin.
    from mkdocs.__main__ import cli as main

    owner = timed(import_module)("mkdocs_sitemapng").SitemapPlugin
    hooks = [name for name in vars(owner) if name.startswith("on_") or name == "load_config"]
    hooks.remove("on_page_markdown")
    owner.on_page_markdown.methods = tuple(map(timed, owner.on_page_markdown.methods))
else:
    from pelican import main

    owner = timed(import_module)("pelican_sitemapng.plugin")
    hooks = ["_open", "_start_reading", "_finish_reading", "_finish_generators", "_note", "_close"]
for hook in hooks:
    setattr(owner, hook, timed(getattr(owner, hook)))

# The thread that reads git's log.
memory = import_module("sitemapng.dates.memory").DateMemory
memory._read = timed(memory._read)
# What the watcher does for each file that is opened is too brief to time, so it is counted.
reading = import_module("sitemapng.dates.sources.reading")
unwatched = seconds_for_an_open()
reading.start_reading()
for_a_file = seconds_for_an_open() - unwatched
reading.stop_reading()
reading._note = counted(reading._note)
calibration = 2_000 * (2 * unwatched + for_a_file)
try:
    main()
finally:
    ours = sum(spent) + noted_files * for_a_file
    git = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    host = time.process_time() - ours - calibration
    Path("spent").write_text(json.dumps({"ours": ours, "git": git, "host": host}))
