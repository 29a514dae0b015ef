"""Run one function on many chunks, on several cores once there is enough work."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from io import BufferedReader, BufferedWriter
from itertools import chain
from typing import Any, NoReturn, TypeVar

from sitemapng.model.problems import SitemapError
from sitemapng.storage.spool import scratch_descriptors

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Fewer entries are done sooner than processes are started.
MIN_ENTRIES = 15_000
_ENTRIES_LIKE_A_PAGE = 30
_PAGES_OF_A_TASK = 100
# One process reads for all of them, and cannot keep more busy.
_MAX_WORKERS = 4
_STDERR = 2
# Only the command line sets this. A library must not fork its caller's process.
may_fork = False


def in_parallel(
    work: Callable[[_Task], _Result], tasks: Iterable[_Task], entries: Callable[[], int]
) -> Generator[_Result, None, None]:
    """`map(work, tasks)`. `entries` says how many entries the job is known to have so far.

    `work` may run in a copy of this process, so all that it changes must be in its result.
    """
    remaining = iter(tasks)
    for task in remaining:
        if entries() >= MIN_ENTRIES and (count := _usable_cores()) > 1:
            yield from _in_workers(work, chain([task], remaining), count)
            return
        yield work(task)


def map_pages(read: Callable[[_Task], _Result], pages: Sequence[_Task]) -> Iterator[_Result]:
    """`in_parallel` for pages, each of which is as much work as many entries of a list."""

    def work(start: int) -> list[_Result]:
        return list(map(read, pages[start : start + _PAGES_OF_A_TASK]))

    starts = range(0, len(pages), _PAGES_OF_A_TASK)
    with closing(in_parallel(work, starts, lambda: len(pages) * _ENTRIES_LIKE_A_PAGE)) as results:
        yield from chain.from_iterable(results)


def worker_for(work: Callable[[Any], object], entries: int) -> "_Worker | None":
    """A single worker, which keeps its state between tasks, if the job is worth one. Close it."""
    return _started(work) if entries >= MIN_ENTRIES and _usable_cores() > 1 else None


def _usable_cores() -> int:
    # A fork needs no pickling of `work` and no import, but is safe only here, with one thread.
    if not may_fork or sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MAX_WORKERS)


def _in_workers(
    work: Callable[[_Task], _Result], tasks: Iterable[_Task], count: int
) -> Generator[_Result, None, None]:
    busy: deque[_Worker] = deque()
    with ExitStack() as stack:
        # Making a task can take long, so it is done before waiting for a worker.
        for task in map(pickle.dumps, tasks):
            if len(busy) < count and (worker := _started(work)):
                busy.append(stack.enter_context(closing(worker)))
                results = []
            elif count := len(busy):
                busy.rotate(-1)
                results = [busy[-1].receive()]
            else:
                yield work(pickle.loads(task))
                continue
            # The worker goes on while the caller uses its last result.
            busy[-1].send(task)
            while results:
                yield results.pop()
        for worker in busy:
            yield worker.receive()


def _started(work: Callable[[Any], object]) -> "_Worker | None":
    """Shared hosting limits processes and open files. Fewer workers, or none, then do the work."""
    try:
        return _Worker(work)
    except OSError:
        return None


class _Worker:
    """A forked process that has one task at a time, so that neither side can block the other."""

    def __init__(self, work: Callable[[Any], object]) -> None:
        with ExitStack() as theirs, ExitStack() as on_failure:
            tasks, self._tasks = _pipe(theirs, on_failure)
            self._results, results = _pipe(on_failure, theirs)
            needed = {_STDERR, tasks.fileno(), results.fileno(), *scratch_descriptors()}
            null = theirs.enter_context(open(os.devnull, "r+b", buffering=0)).fileno()
            unneeded = set(map(int, os.listdir("/proc/self/fd"))) - needed
            self._process = os.fork()
            if not self._process:
                _serve(work, tasks, results, unneeded, null)
            on_failure.pop_all()

    def send(self, task: bytes) -> None:
        # A worker that has died is noticed when its result is due.
        with suppress(BrokenPipeError):
            self._tasks.write(task)
            self._tasks.flush()

    def receive(self) -> Any:
        try:
            result = pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):
            raise SitemapError("a worker process was killed, perhaps for lack of memory") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
        self._results.close()
        with suppress(OSError):
            self._tasks.close()


def _pipe(reading: ExitStack, writing: ExitStack) -> tuple[BufferedReader, BufferedWriter]:
    """Each end closes with its stack."""
    source, sink = os.pipe()
    return reading.enter_context(open(source, "rb")), writing.enter_context(open(sink, "wb"))


def _serve(
    work: Callable[[Any], object],
    tasks: BufferedReader,
    results: BufferedWriter,
    unneeded: Iterable[int],
    null: int,
) -> NoReturn:
    try:
        # The parent's objects, such as a database connection, are not ours to finalise.
        gc.freeze()
        # A pipe, socket or lock must end when the parent closes it, or dies. The numbers stay
        # taken, since the parent's objects still refer to them.
        for descriptor in unneeded:
            os.dup2(null, descriptor)
        while tasks.peek(1):
            pickle.dump(_outcome(work, pickle.load(tasks)), results, pickle.HIGHEST_PROTOCOL)
            results.flush()
    finally:
        os._exit(0)


def _outcome(work: Callable[[Any], object], task: object) -> object:
    try:
        return work(task)
    except Exception as error:
        return error
