"""What a form can find wrong now, that would otherwise fail a later run or export."""

import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sitemapng.config import Config, WriterOptions
from sitemapng.contracts import Instance
from sitemapng.model.entry import DEFAULT_SECTION
from sitemapng.model.options import OptionError
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import clean_section
from sitemapng.plugins import build_instance, configured
from sitemapng.providers.database import DatabaseSettings
from sitemapng.sites import refuse_if_public
from sitemapng.transforms.rules import RulesTransform
from sitemapng.web.admin.configfile import TomlTable
from sitemapng.web.admin.entry_table import overview


def require_source(provider: Instance[Any, Any], changes: TomlTable, folder: Path) -> None:
    """What one of our providers reads. Another's path may be one to create."""
    if isinstance(provider.plugin, DatabaseSettings) and "password_env" in changes:
        provider.plugin.check_password_env()
    match provider.type, changes:
        case _, {"url": str()} if isinstance(provider.plugin, DatabaseSettings):
            provider.plugin.check_url(folder)
        case "list" | "filesystem", {"path": str(path)} if "://" not in path:
            is_folder = provider.type == "filesystem"
            require_path("path", folder / os.path.expanduser(path), is_folder=is_folder)
        case "sitemap", {"source": str(path)} if "://" not in path:
            require_path("source", folder / os.path.expanduser(path), is_folder=None)
        case "python", {"callable": str(reference)}:
            _require_module("callable", reference, folder)
        case "routes", {"app": str(reference)}:
            _require_module("app", reference, folder)


def require_path(option: str, path: Path | None, *, is_folder: bool | None) -> None:
    if path is not None and not os.path.exists(path):
        raise OptionError(option, f"points to {path}, which does not exist")
    if path is not None and is_folder not in (None, path.is_dir()):
        kind = "folder" if is_folder else "file"
        raise OptionError(option, f"points to {path}, which is not a {kind}")


def require_private(option: str, folder: Path | None, config: Config) -> None:
    """A folder whose files get published must hold none of those that name private pages."""
    private = {
        "stored entries": config.state_path,
        "ledger": config.ledger,
        "report": config.report,
    }
    for what, path in private.items():
        try:
            refuse_if_public(option, path, [folder])
        except OptionError:
            raise OptionError(
                option,
                f"would publish the {what}, at {path}. Choose a folder of its own, such as public.",
            ) from None


def require_sections(names: Iterable[str], config: Config) -> None:
    """A provider's rows can name further sections, which only a run shows."""
    known = {DEFAULT_SECTION, *config.sections}
    with suppress(SitemapError):
        known.update(overview(config)["sections"])
    with suppress(SitemapError):
        known.update(each.common.section for each in configured(config, "providers"))
        for each in configured(config, "transforms"):
            if isinstance(each.plugin, RulesTransform):
                known.update(rule.section or DEFAULT_SECTION for rule in each.plugin.rules)
    known = set(map(clean_section, filter(None, known)))
    for name in names:
        if clean_section(name) not in known:
            raise OptionError(
                "sections",
                f"names '{name}', which is not a section. {suggest(name, known)} If the rows of "
                "a provider name it, run the providers first.",
            )


def is_other_site(base_url: str | None, config: Config) -> bool:
    return len({BaseUrl(url).url for url in (base_url, config.base_url) if url}) > 1


def require_own_output(writer: WriterOptions, config: Config) -> None:
    if is_other_site(writer.base_url, config) and not writer.output:
        raise OptionError(
            "output",
            "is required with another base URL, or this site's files would go into the main "
            "site's folder",
        )


def rival_writer(writers: TomlTable, name: str, config: Config) -> str | None:
    """Another of the `writers` that would write the same file. `config` has the main output."""

    def file_of(name: str) -> tuple[str, str] | None:
        try:
            writer = build_instance("writers", name, writers[name], config.folder)
        except SitemapError:  # A broken writer has its own form.
            return None
        output = writer.common.output or config.output or config.folder
        filename = getattr(writer.plugin, "filename", None)
        return (os.path.realpath(output), str(filename).lower()) if filename else None

    file = file_of(name)
    return next(
        (other for other in writers if file and other != name and file_of(other) == file), None
    )


def _require_module(option: str, reference: str, folder: Path) -> None:
    """It is only looked for: the user's code runs in a task, which can be cancelled."""
    module = reference.partition(":")[0]
    first, *rest = module.split(".")
    invalidate_caches()
    specs = [PathFinder.find_spec(first, [str(folder)])]
    if first != "__main__":
        specs.append(find_spec(first))
    for name in rest:
        packages = (spec.submodule_search_locations for spec in specs if spec)
        specs = [PathFinder.find_spec(name, list(folders)) for folders in packages if folders]
    if not any(specs):
        raise OptionError(
            option, f"names the module '{module}', which is neither in {folder} nor installed"
        )
