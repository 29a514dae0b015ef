"""Entries from the user's own code."""

import sys
from collections.abc import Iterable, Mapping
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sitemapng.contracts import Context, Row
from sitemapng.model.options import OptionError, Settings
from sitemapng.model.problems import SitemapError


class PythonProvider(Settings, frozen=True, kw_only=True):
    """A function of yours that yields entries, dicts or URLs."""

    callable: Annotated[
        str,
        Meta(
            description=(
                "The function to call, as module:function. The module can be in the same folder "
                "as the config file."
            )
        ),
    ]

    def __post_init__(self) -> None:
        check_reference("callable", self.callable)

    def entries(self, context: Context) -> Iterable[Row]:
        function = import_object(self.callable, context.config.folder)
        if not callable(function):
            raise SitemapError(f"{self.callable} is a {type(function).__name__}, not a function")
        rows: Iterable[Row] = function()
        if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
            raise SitemapError(
                f"{self.callable} returned {type(rows).__name__}. It must yield entries, "
                "or return a list of them."
            )
        return rows


def check_reference(option: str, reference: str) -> None:
    module, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
        raise OptionError(option, f"must look like module:name, not '{reference}'")


def import_object(reference: str, folder: Path) -> Any:
    """The object that `module:name` names. The module is also looked for in `folder`."""
    module_name, _, name = reference.partition(":")
    # It stays on the path, since the module may import its siblings later.
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise SitemapError(f"{reference}: {error}, in {folder} or the installed packages") from None
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise SitemapError(f"{module.__file__} has no '{name}'") from None
