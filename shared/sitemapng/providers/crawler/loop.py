"""An event loop for a crawl, which its caller drives step by step."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def own_loop() -> Iterator[Callable[[Coroutine[Any, Any, Any]], Any]]:
    """A function that runs a coroutine to its end."""
    loop = asyncio.new_event_loop()
    if not _is_inside_loop():
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            yield runner.run
        return
    # A thread runs one loop at a time, and in a notebook or an async view it has one already.
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _is_inside_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
