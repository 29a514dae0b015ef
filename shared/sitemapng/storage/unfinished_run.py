"""The record of a run that stored nothing, which outlasts its process."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import DecodeError, Struct, json

from sitemapng.config import Config


class UnfinishedRun(Struct, frozen=True):
    """A run that failed with `error`, or was cancelled."""

    started: datetime
    error: str | None = None


def write_unfinished(config: Config, run: UnfinishedRun) -> None:
    config.state_path.mkdir(parents=True, exist_ok=True)
    _path(config).write_bytes(json.encode(run))


def read_unfinished(config: Config) -> UnfinishedRun | None:
    with suppress(OSError, DecodeError):
        return json.decode(_path(config).read_bytes(), type=UnfinishedRun)
    return None


def _path(config: Config) -> Path:
    return config.state_path / "unfinished-run.json"
