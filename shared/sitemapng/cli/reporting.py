"""Progress and problems on stderr: bars on a terminal, plain lines elsewhere."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from sitemapng.contracts import Progress
from sitemapng.model.problems import Problems

if TYPE_CHECKING:
    import rich.progress

_STAGES = {
    "collect": "Collecting",
    "settle": "Settling",
    "write": "Writing",
    "publish": "Publishing",
    "wait": "Waiting for another dump",
}
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 5.0
_SECONDS_BETWEEN_FRAMES = 0.1


def say(message: str) -> None:
    click.echo(message, err=True)


class _Display:
    """Silent while the work is short."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty() and not os.environ.get("CI")
        wait = _QUIET_SECONDS if self._on_terminal else _SECONDS_BETWEEN_LINES
        self._due = time.monotonic() + wait
        self._collected = 0
        self._bars: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def update(self, stage: str, done: int) -> None:
        if stage == "collect":
            self._collected = max(done, self._collected)
        if time.monotonic() < self._due:
            return
        label = _STAGES.get(stage, stage)
        if self._on_terminal:
            self._draw(label, done, self._collected if stage == "settle" else None)
        else:
            say(f"{label}: {done:,}" if done else label)
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def _draw(self, label: str, done: int, total: int | None) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        if self._bars is None:
            columns = ("{task.description:10}", BarColumn(), "{task.fields[done]}")
            # No thread redraws the bars, since a process with threads starts no workers.
            self._bars = Progress(
                *columns,
                TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
            )
            self._bars.start()
        if label not in self._tasks:
            for task in self._tasks.values():
                self._bars.update(task, total=1, completed=1)
            self._tasks[label] = self._bars.add_task(label, total=total, done="")
        self._bars.update(self._tasks[label], completed=done, done=f"{done:,}" if done else "")
        self._bars.refresh()
        self._due = time.monotonic() + _SECONDS_BETWEEN_FRAMES

    def close(self) -> None:
        if self._bars is not None:
            self._bars.stop()


@contextmanager
def reporting() -> Iterator[tuple[Problems, Progress]]:
    """Show progress during the block, and its problems afterwards, even if it fails."""
    problems, display = Problems(), _Display()
    try:
        yield problems, display.update
    finally:
        display.close()
        for problem in problems:
            warning = problem.level == "warning"
            prefix = click.style("Warning:", fg="yellow") if warning else "Note:"
            say(f"{prefix} {problem}")
