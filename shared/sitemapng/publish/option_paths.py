"""Refuse, before any work, an option whose path cannot take what would be written there."""

from collections.abc import Collection
from pathlib import Path

from sitemapng.config import Config
from sitemapng.model.options import OptionError
from sitemapng.publish.report import is_report

_CONFIG_SUFFIXES = (".toml", ".yml", ".yaml", ".py")


def check_paths(config: Config, inputs: Collection[Path] = ()) -> None:
    for option in ("output", "state_dir"):
        check_folder(option, getattr(config, option))
    for option in ("ledger", "report"):
        if (path := getattr(config, option)) is not None:
            if path.is_dir():
                raise OptionError(option, f"cannot be {path}: that is a folder. Name a file.")
            check_folder(option, path.parent)
    if (report := config.report) and _has_content(report) and not is_report(report):
        raise _taken("report", report)
    # Any other file may be a damaged ledger, which has a message of its own.
    ledger = config.ledger
    if (
        ledger
        and _has_content(ledger)
        and (ledger.resolve() in inputs or ledger.suffix in _CONFIG_SUFFIXES)
    ):
        raise _taken("ledger", ledger)


def check_folder(option: str, folder: Path | None) -> None:
    if folder is not None and (file := next(filter(Path.is_file, (folder, *folder.parents)), None)):
        raise OptionError(option, f"needs a folder at {file}, but that is a file")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _taken(option: str, path: Path) -> OptionError:
    return OptionError(
        option,
        f"cannot be {path}: that file exists and is not a {option}, so it would be overwritten. "
        "Choose another path.",
    )
