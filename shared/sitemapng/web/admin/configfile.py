"""`sitemapng.toml` on disk: read anew for every request, and replaced in one step."""

import os
from codecs import BOM_UTF8
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct

from sitemapng.config import Config, parse_config, parse_toml
from sitemapng.model.busy_files import replacing
from sitemapng.model.problems import SitemapError
from sitemapng.planning import with_project
from sitemapng.plugins import COMMON_OPTIONS, PluginKind
from sitemapng.web.admin.refusals import Conflict
from sitemapng.web.admin.toml_editing import rewritten, same_config
from sitemapng.zensical.implied import implied_project, with_site_of

MAX_BYTES = 2 << 20
TomlTable = dict[str, Any]


class Snapshot(Struct, frozen=True):
    """The file at one moment. One that does not exist is empty."""

    path: Path
    content: bytes
    table: dict[str, Any]
    # Why the file cannot be edited here. `table` is empty then.
    damage: str | None = None

    @property
    def version(self) -> str:
        return sha256(self.content).hexdigest()

    def given(self) -> Config:
        """What a pipeline starts from."""
        if self.damage:
            raise SitemapError(f"{self.path.name}: {self.damage}")
        config = parse_config(self.table, self.path.parent)
        with suppress(SitemapError):
            return with_site_of(config, implied_project(config))
        return config

    def config(self) -> Config:
        """As a task sees it. A task reports a broken project, and the page must work meanwhile."""
        config = self.given()
        with suppress(SitemapError):
            return with_project(config)[0]
        return config


def read_snapshot(path: Path) -> Snapshot:
    try:
        with path.open("rb") as stream:
            return _parsed(path, stream.read(MAX_BYTES + 1))
    except FileNotFoundError:
        return Snapshot(path, b"", {})
    except OSError as error:
        return Snapshot(path, b"", {}, f"it cannot be read: {error.strerror}")


def read_for_edit(path: Path, version: str) -> Snapshot:
    """The file, if it is still as the page saw it."""
    snapshot = read_snapshot(path)
    if snapshot.damage:
        raise Conflict(f"{path.name} was left as it is, because {snapshot.damage}")
    if snapshot.version != version:
        raise Conflict(f"{path.name} was changed elsewhere, so nothing was saved.")
    return snapshot


def save(old: Snapshot, table: TomlTable) -> Snapshot:
    """Make the file hold `table`. It is written only once the new text is seen to do so."""
    if same_config(old.table, table):
        return old
    bom = BOM_UTF8 if old.content.startswith(BOM_UTF8) else b""
    try:
        content = bom + rewritten(old.content.decode("utf-8-sig"), table).encode()
    except ValueError as error:
        raise SitemapError(f"this change cannot be saved to {old.path.name}: {error}") from None
    new = _parsed(old.path, content)
    if new.damage or not same_config(new.table, table):
        cause = new.damage or "of the file's layout. Make the change in your editor"
        raise SitemapError(f"this change cannot be saved to {old.path.name}, because {cause}")
    try:
        _replace(old, content)
    except OSError as error:
        raise SitemapError(f"{old.path.name} cannot be written: {error.strerror}") from None
    return new


def without_instance(table: TomlTable, kind: PluginKind, name: str) -> TomlTable:
    rest = {other: options for other, options in table.get(kind, {}).items() if other != name}
    return table | {kind: rest} if rest else {k: v for k, v in table.items() if k != kind}


# The page asks every moment whether the file has changed.
@lru_cache(maxsize=2)
def _parsed(path: Path, content: bytes) -> Snapshot:
    def damaged(cause: str) -> Snapshot:
        return Snapshot(path, content, {}, cause)

    if len(content) > MAX_BYTES:
        return damaged(
            f"it is over {MAX_BYTES >> 20} MiB, which is too large to edit on this page."
        )
    try:
        table = parse_toml(content)
    except SitemapError as error:
        return damaged(str(error))
    for kind in COMMON_OPTIONS:
        named = table.get(kind, {})
        if not isinstance(named, dict) or not all(isinstance(v, dict) for v in named.values()):
            return damaged(f"'{kind}' must hold named tables, such as [{kind}.main].")
    return Snapshot(path, content, table)


def _replace(old: Snapshot, content: bytes) -> None:
    target = old.path.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise SitemapError(f"{old.path.name} is read-only, so nothing was saved.")
    with replacing(target, content) as temporary, temporary.open("r+b") as stream:
        os.fsync(stream.fileno())
        read_for_edit(old.path, old.version)
