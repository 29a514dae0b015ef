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
audit_events = 0


def timed(function):
    @wraps(function)
    def wrapper(*arguments, **options):
        start = time.thread_time()
        try:
            return function(*arguments, **options)
        finally:
            spent.append(time.thread_time() - start)

    return wrapper


def seconds_for_an_audit_event():
    start = time.thread_time()
    for _ in range(20_000):
        id(start)
    return (time.thread_time() - start) / 20_000


def count_audit_event(event, arguments):
    global audit_events
    audit_events += 1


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

# The thread that reads git's log, and what the watcher does for each file that is opened.
memory = import_module("sitemapng.dates.memory").DateMemory
memory._read = timed(memory._read)
watching = import_module("sitemapng.dates.sources.watching")
watching._note = timed(watching._note)
# Its hook is called for every other event too. That is too brief to time, so it is counted.
unwatched = seconds_for_an_audit_event()
watching._watch_open()
for_an_event = seconds_for_an_audit_event() - unwatched
sys.addaudithook(count_audit_event)
try:
    main()
finally:
    ours = sum(spent) + audit_events * for_an_event
    git = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    host = time.process_time() - ours - audit_events * for_an_event
    Path("spent").write_text(json.dumps({"ours": ours, "git": git, "host": host}))
