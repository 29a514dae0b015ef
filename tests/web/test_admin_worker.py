import sys

from support import run, write_files

# The provider is stopped, and the second signal comes while the worker is already on its way out.
SCRIPT = """
    import atexit, os, runpy, signal
    from sitemapng.web.admin import tasks
    from sitemapng.web.admin.jobs import Order
    from msgspec import json

    def stop(*_):
        os.kill(os.getpid(), signal.SIGTERM)

    tasks.run = stop
    atexit.register(lambda: (stop(), os.write(2, b"ended")))
    source, sink = os.pipe()
    os.write(sink, json.encode(Order(task="run", config=b"", folder=".", preview={})) + b"\\n")
    os.dup2(source, 0)
    runpy.run_module("sitemapng.web.admin.worker", run_name="__main__")
"""


def test_a_worker_that_is_told_twice_to_stop_ends_quietly(tmp_path):
    write_files(tmp_path, {"worker.py": SCRIPT})
    assert run(sys.executable, "worker.py", cwd=tmp_path).stderr == "ended"
