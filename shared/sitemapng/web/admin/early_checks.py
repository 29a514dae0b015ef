"""What a form can find wrong now, that would otherwise fail a later run or export."""

import os
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sitemapng.contracts import Instance
from sitemapng.model.options import OptionError
from sitemapng.model.problems import SitemapError
from sitemapng.plugins import build_instance
from sitemapng.providers.database import DatabaseSettings
from sitemapng.web.admin.configfile import TomlTable


def require_source(provider: Instance[Any, Any], changes: TomlTable, folder: Path) -> None:
    """What one of our providers reads. Another's path may be one to create."""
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


def rival_writer(writers: TomlTable, name: str, table: TomlTable, folder: Path) -> str | None:
    """Another of the `writers` that would write the same file. `table` has the main output."""

    def file_of(name: str) -> tuple[str, str] | None:
        try:
            writer = build_instance("writers", name, writers[name], folder)
        except SitemapError:  # A broken writer has its own form.
            return None
        output = writer.common.output or os.path.expanduser(str(table.get("output", "")))
        filename = getattr(writer.plugin, "filename", None)
        return (os.path.realpath(folder / output), str(filename).lower()) if filename else None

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
