"""One task at a time, in a process of its own: it can be ended, and imports the code anew."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import DecodeError, Struct, json

from sitemapng.model.problems import SitemapError
from sitemapng.storage.unfinished_run import UnfinishedRun
from sitemapng.stored_runs import note_unfinished
from sitemapng.web.admin.configfile import Snapshot
from sitemapng.web.admin.passwords import Passwords
from sitemapng.web.admin.refusals import Conflict

TaskName = Literal["run", "preview", "export"]
# How long a cancelled task may take to remove its temporary files.
_GRACE_SECONDS = 2.0


class Order(Struct, frozen=True):
    """What the worker is to do. It gets the config's text, so a later edit cannot reach it."""

    task: TaskName
    folder: str
    config: bytes
    # For an export, the result of the preview that the user agreed to.
    preview: dict[str, Any]


class JobStatus(Struct, kw_only=True):
    """How far a task is, and how it ended."""

    number: int
    task: TaskName
    version: str
    started: datetime
    status: Literal["working", "cancelling", "done", "failed", "cancelled"] = "working"
    stage: str = "start"
    done: int = 0
    collected: int = 0
    seconds: float = 0
    error: str | None = None
    problems: list[dict[str, str]] = []
    # By level. `problems` has only the first of each kind.
    counts: dict[str, int] = {}
    result: dict[str, Any] | None = None


class Job:
    def __init__(self, number: int, order: Order, config: Snapshot, passwords: Passwords) -> None:
        now, version = datetime.now(UTC), config.version
        self._config = config
        self._report = JobStatus(number=number, task=order.task, version=version, started=now)
        self._passwords = passwords
        self._started = time.monotonic()
        self._lock = threading.Lock()
        # Not while it puts files in place: nobody could tell what was published.
        self._may_end = threading.Event()
        self._may_end.set()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._listener = threading.Thread(target=self._listen, args=(order,), daemon=True)
        self._listener.start()

    @property
    def is_working(self) -> bool:
        return self._report.status in ("working", "cancelling")

    def report(self) -> JobStatus:
        with self._lock:
            if self.is_working:
                self._report.seconds = time.monotonic() - self._started
            return copy(self._report)

    def cancel(self) -> None:
        """Returns once the process has ended."""
        with self._lock:
            if not self.is_working:
                return
            self._report.status = "cancelling"
        for gently in (True, False):
            self._may_end.wait()
            if self._listener.is_alive():
                self._end(gently=gently)
                self._listener.join(_GRACE_SECONDS)

    def _end(self, *, gently: bool) -> None:
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGTERM if gently else signal.SIGKILL)

    def _listen(self, order: Order) -> None:
        orders, news = self._process.stdin, self._process.stdout
        assert orders is not None and news is not None
        outcome: dict[str, Any] = {}
        # The worker's input stays open: its end tells the worker that the server is gone.
        with suppress(OSError, DecodeError), self._process:
            orders.write(json.encode(order) + b"\n")
            orders.flush()
            for line in news:
                message = json.decode(line)
                outcome = message.get("outcome", outcome)
                if "stage" not in message:
                    break
                self._note_progress(message["stage"], message["done"])
        self._may_end.set()
        self._finish(outcome)

    def _note_progress(self, stage: str, done: int) -> None:
        if stage == "publish":
            self._may_end.clear()
        else:
            self._may_end.set()
        with self._lock:
            self._report.stage, self._report.done = stage, done
            if stage == "collect":
                self._report.collected = max(done, self._report.collected)

    def _finish(self, outcome: dict[str, Any]) -> None:
        scrub, report = self._passwords.scrub, self._report
        with self._lock:
            report.seconds = time.monotonic() - self._started
            report.problems = [
                {"level": level, "text": scrub(text)} for level, text in outcome.get("problems", ())
            ]
            report.counts = outcome.get("counts", {})
            if "result" in outcome:
                report.result, report.status = outcome["result"], "done"
            elif report.status == "cancelling":
                report.status = "cancelled"
            else:
                crash = (
                    "the process stopped unexpectedly, with exit code "
                    f"{self._process.returncode}. Look in the terminal for details."
                )
                report.error, report.status = scrub(outcome.get("error", crash)), "failed"
            if report.task == "run" and report.status != "done":
                with suppress(SitemapError):
                    note_unfinished(
                        self._config.given(), UnfinishedRun(report.started, report.error)
                    )


class Jobs:
    """The last run, and the last preview or export since."""

    def __init__(self) -> None:
        self._count = 0
        self._jobs: dict[str, Job] = {}

    def start(
        self, task: TaskName, config: Snapshot, passwords: Passwords, preview: dict[str, Any]
    ) -> None:
        self.require_idle()
        self._count += 1
        order = Order(task, str(config.path.parent), config.content, preview)
        job = Job(self._count, order, config, passwords)
        self._jobs = {"run": job} if task == "run" else self._jobs | {"export": job}

    def require_idle(self) -> None:
        if any(job.is_working for job in self._jobs.values()):
            raise Conflict("A run or an export is under way. Wait for it, or cancel it.")

    def cancel(self) -> None:
        for job in self._jobs.values():
            job.cancel()

    def reports(self) -> dict[str, JobStatus]:
        return {slot: job.report() for slot, job in self._jobs.items()}
