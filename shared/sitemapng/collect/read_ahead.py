"""Read and clean a large file in a worker, while this process passes its entries on."""

import pickle
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from sitemapng.model.batch import Batch
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.system_errors import blamed_on
from sitemapng.storage.packed import PackedBatch
from sitemapng.storage.workers import worker_for

# The task of the worker: how many steps to take before it answers.
_NEXT_STEPS = pickle.dumps(10)
# The problems since the last step, and then a batch, the failure, or None at the end.
_Step = tuple[Problems, PackedBatch | SitemapError | None]


def read_ahead(
    batches: Iterator[Batch], problems: Problems, label: str, expected_rows: int
) -> Iterator[Batch]:
    """The batches of a generator that has not started, and that changes nothing but `problems`.

    One worker runs all of it, since a header or the order of dates holds for the later rows.
    """
    steps = _steps(batches, problems, label)
    worker = worker_for(lambda count: list(islice(steps, count)), expected_rows)
    if worker is None:
        yield from batches
        return
    with closing(worker):
        worker.send(_NEXT_STEPS)
        while done := worker.receive():
            # The worker goes on while the caller uses these.
            worker.send(_NEXT_STEPS)
            for found, outcome in done:
                problems.absorb(found)
                if isinstance(outcome, SitemapError):
                    raise outcome
                if outcome is not None:
                    yield outcome


def _steps(batches: Iterator[Batch], problems: Problems, label: str) -> Iterator[_Step]:
    sent = Problems()
    sent.absorb(problems)

    def new_problems() -> Problems:
        sent.absorb(found := problems.since(sent))
        return found

    try:
        # This leaves only a message, and not every exception could be sent.
        with blamed_on(label):
            for batch in batches:
                yield new_problems(), PackedBatch(batch)
    except SitemapError as error:
        yield new_problems(), error
    else:
        yield new_problems(), None
