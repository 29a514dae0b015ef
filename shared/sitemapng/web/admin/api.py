"""What the page can ask for and do."""

import gzip
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from sitemapng.config import Config
from sitemapng.model.problems import SitemapError
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import clean_priority
from sitemapng.pipeline import Pipeline
from sitemapng.plugins import PluginKind, check_instances
from sitemapng.publish.report import is_report
from sitemapng.storage.store import store_path
from sitemapng.stored_runs import (
    can_replay,
    collected_at,
    is_current,
    page_as_switched,
    stored_base,
    stored_problems,
    unfinished_run,
)
from sitemapng.web.admin import entry_table, forms
from sitemapng.web.admin.catalog import catalog, without_passwords
from sitemapng.web.admin.configfile import (
    Snapshot,
    read_for_edit,
    read_snapshot,
    save,
    without_instance,
)
from sitemapng.web.admin.jobs import Jobs, TaskName
from sitemapng.web.admin.passwords import Passwords
from sitemapng.web.admin.project import keeping_project, setup_of
from sitemapng.web.admin.refusals import Conflict, FieldErrors
from sitemapng.web.admin.switches import switch_name, with_movable_switches, with_switch

_SHOWN_BYTES = 100_000


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    """`version` is that of the config which the page shows."""

    version: str


class SettingsForm(Edit, frozen=True):
    changes: dict[str, Any]


class InstanceName(Edit, frozen=True):
    kind: PluginKind
    name: str


class InstanceForm(InstanceName, frozen=True):
    changes: dict[str, Any]
    create: bool = False


class Move(InstanceName, frozen=True):
    step: Literal[-1, 1]


class Start(Edit, frozen=True):
    task: TaskName
    # Export although more URLs would go than `max_removed` allows.
    anyway: bool = False


class Switch(Edit, frozen=True):
    row: int
    url: str
    option: Literal["enabled", "priority"]
    value: bool | str


class FileName(Struct, frozen=True):
    folder: str
    name: str


class Api:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._key = os.urandom(32)
        self._jobs = Jobs()
        self._changing = threading.Lock()

    def state(self) -> dict[str, Any]:
        """What the page polls for."""
        # The jobs come first: what a finished one has stored must be in the same answer.
        jobs = self._jobs.reports()
        snapshot = read_snapshot(self._path)
        entries = unfinished = None
        with suppress(SitemapError):
            config, scrub = snapshot.config(), self._passwords(snapshot).scrub
            if run := unfinished_run(config):
                unfinished = {"error": run.error and scrub(run.error)}
            if store_path(config).exists():
                entries = _stored_entries(config, scrub)
        return {
            "version": snapshot.version,
            "jobs": jobs,
            "setup": setup_of(snapshot),
            "entries": entries,
            "unfinished": unfinished,
        }

    def catalog(self) -> dict[str, Any]:
        return catalog()

    def config(self) -> dict[str, Any]:
        snapshot = read_snapshot(self._path)
        passwords = Passwords(self._key)
        shown = without_passwords(snapshot.table, passwords)
        fault = None
        try:
            check_instances(snapshot.config())
        except SitemapError as error:
            fault = passwords.scrub(str(error))
        return shown | {
            "version": snapshot.version,
            "file": self._path.name,
            "folder": self._path.parent.name,
            "editable": snapshot.damage is None,
            "fault": fault,
        }

    def save_settings(self, form: SettingsForm) -> None:
        with self._changing:
            old = read_for_edit(self._path, form.version)
            new = forms.with_settings(old, form.changes, self._passwords(old))
            save(old, keeping_project(old, new))

    def save_instance(self, form: InstanceForm) -> None:
        with self._changing:
            old = read_for_edit(self._path, form.version)
            new = forms.with_instance(
                old, form.kind, form.name, form.changes, self._passwords(old), create=form.create
            )
            save(old, keeping_project(old, new))

    def move_instance(self, move: Move) -> None:
        with self._changing:
            old = read_for_edit(self._path, move.version)
            save(old, forms.with_moved(old.table, move.kind, move.name, move.step))

    def delete_instance(self, named: InstanceName) -> None:
        with self._changing:
            old = read_for_edit(self._path, named.version)
            save(old, keeping_project(old, without_instance(old.table, named.kind, named.name)))

    def start(self, start: Start) -> None:
        with self._changing:
            snapshot = read_for_edit(self._path, start.version)
            preview = self._preview(snapshot) if start.task == "export" else {}
            if preview.get("newer"):
                raise Conflict("The published files are newer than the entries. Run again first.")
            if preview.get("exceeds") and not start.anyway:
                raise Conflict("Too many URLs would go. If you mean that, choose Export anyway.")
            self._jobs.start(start.task, snapshot, self._passwords(snapshot), preview)

    def cancel(self) -> None:
        self._jobs.cancel()

    def entries(self, query: entry_table.Query) -> dict[str, Any]:
        return entry_table.find(read_snapshot(self._path).config(), query)

    def switch(self, switch: Switch) -> dict[str, Any]:
        value = _rule_value(switch)
        with self._changing:
            self._jobs.require_idle()
            old = read_for_edit(self._path, switch.version)
            before = old.config()
            row = entry_table.find_row(before, switch.row, switch.url)
            if not row["switchable"]:
                raise SitemapError(f"This entry is left out for another reason: {row['why']}.")
            base = BaseUrl(stored_base(before))
            new = with_movable_switches(old.table, base)
            new = with_switch(new, switch_name(switch.url, base), switch.option, value)
            given = Snapshot(self._path, b"", new).given().replace(base_url=base.url)
            entries = page_as_switched(Pipeline(given), page_of(switch.url))
            after = save(old, new).config()
            spellings = entry_table.show_switch(before, after, page_of(switch.url), entries)
            return entry_table.find_row(after, switch.row, switch.url) | {"spellings": spellings}

    def exported_file(self, file: FileName) -> dict[str, Any]:
        """The start of a file that the last export published."""
        report = self._jobs.reports().get("export")
        result = report.result if report and report.task == "export" else None
        if not any(
            folder["folder"] == file.folder and file.name in folder["written"] + folder["unchanged"]
            for folder in (result or {}).get("folders", ())
        ):
            raise SitemapError("The last export has no such file.")
        path = self._path.parent / file.folder / file.name
        try:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
                start = stream.read(_SHOWN_BYTES + 1)
        except (OSError, EOFError) as error:
            raise SitemapError(f"{file.name} cannot be read: {error}") from None
        text = start[:_SHOWN_BYTES].decode(errors="replace")
        return {"text": text, "whole": len(start) <= _SHOWN_BYTES}

    def report_file(self) -> Path | None:
        """The report that the config names, if it is there and we wrote it."""
        path = read_snapshot(self._path).config().report
        return path if path and is_report(path) else None

    def scrub(self, message: str) -> str:
        return self._passwords(read_snapshot(self._path)).scrub(message)

    def _passwords(self, snapshot: Snapshot) -> Passwords:
        passwords = Passwords(self._key)
        without_passwords(snapshot.table, passwords)
        return passwords

    def _preview(self, snapshot: Snapshot) -> dict[str, Any]:
        report = self._jobs.reports().get("export")
        if not (
            report
            and report.task == "preview"
            and report.result
            and report.version == snapshot.version
            and report.result["stored"] == entry_table.overview(snapshot.config())["stored"]
        ):
            raise Conflict("The config or the entries changed since the preview. Preview again.")
        return report.result


def _stored_entries(config: Config, scrub: Callable[[str], str]) -> dict[str, Any]:
    try:
        problems = stored_problems(config)
        return entry_table.overview(config) | {
            "enough_to_export": is_current(config) or can_replay(config),
            "collected": collected_at(config),
            "counts": problems.counts,
            "problems": [{"level": each.level, "text": scrub(str(each))} for each in problems],
        }
    except SitemapError as error:
        return {"error": str(error)}


def _rule_value(switch: Switch) -> bool | float | None:
    """Enabling removes the rule, since `enabled = true` would overrule the provider for ever."""
    if switch.option == "enabled":
        return None if switch.value is True else False
    try:
        return clean_priority(switch.value) if str(switch.value).strip() else None
    except ValueError as error:
        raise FieldErrors({"priority": forms.field_message("priority", error)}) from None
