"""The process of one task: it reads an order from stdin, and writes status lines to stdout."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from typing import IO, Any

from msgspec import json

from sitemapng.config import parse_config, parse_toml
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.web.admin import tasks
from sitemapng.web.admin.jobs import Order

_SECONDS_TO_CLEAN_UP = 2.0


def main() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    # Python takes cached bytecode for current after an edit within the same second.
    sys.dont_write_bytecode = True
    orders, news = _take_standard_streams()
    order = json.decode(orders.readline(), type=Order)
    threading.Thread(target=_end_with_server, args=(orders,), daemon=True).start()

    def send(**message: Any) -> None:
        news.write(json.encode(message, enc_hook=str) + b"\n")
        news.flush()

    def progress(stage: str, done: int) -> None:
        if stage == "publish":
            _stop_listening()
        send(stage=stage, done=done)

    def on_published(result: tasks.Result) -> None:
        """This is the outcome if the task gets no further."""
        send(stage="publish", done=0, outcome=_report_of(problems) | {"result": result})
        signal.signal(signal.SIGTERM, _interrupt)
        progress("check", 0)

    problems = Problems()
    outcome: dict[str, Any] = {}
    try:
        config = parse_config(parse_toml(order.config), order.folder)
        by_name: dict[str, tasks.Task] = {
            "run": tasks.run,
            "preview": tasks.preview,
            "export": partial(tasks.export, agreed=order.preview, on_published=on_published),
        }
        with system_errors_explained():
            outcome["result"] = by_name[order.task](config, problems, progress)
    except SitemapError as error:
        outcome["error"] = _encodable(error)
    _stop_listening()
    send(outcome=_report_of(problems) | outcome)


def _report_of(problems: Problems) -> dict[str, Any]:
    return {
        "problems": [(problem.level, _encodable(problem)) for problem in problems],
        "counts": problems.counts,
    }


def _interrupt(*_: object) -> None:
    """Only once: a server that ends sends the signal, and its closed pipe causes another."""
    _stop_listening()
    raise KeyboardInterrupt


def _stop_listening() -> None:
    # Under SIG_IGN, Python would complain of a signal that has already arrived.
    signal.signal(signal.SIGTERM, lambda *_: None)


def _encodable(message: object) -> str:
    return str(message).encode(errors="replace").decode()


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """The user's code finds no input, and what it prints goes to the terminal."""
    orders, news = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return orders, news


def _end_with_server(orders: IO[bytes]) -> None:
    os.read(orders.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_CLEAN_UP)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            main()
        finally:
            _stop_listening()
