"""One route, whatever its framework."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

HAS_PARAMETERS = "it has parameters"
NO_GET = "it does not answer GET"
_MAX_DECORATORS = 100


class Route(Struct, frozen=True):
    """A path from the app's root, not encoded, and the view behind it."""

    path: str
    view: Any
    # Why it is not the address of a page.
    obstacle: str | None = None
    redirects: bool = False
    # Whether something outside the view asks for a login.
    needs_login: bool = False
    # The one host that it answers for.
    host: str | None = None
    # Where it has a path for each language: its own language, and all those paths.
    language: str | None = None
    translations: dict[str, str] = {}

    def __str__(self) -> str:
        owner = getattr(self.view, "view_class", self.view)
        return f"route {self.path} ({getattr(owner, '__name__', type(owner).__name__)})"


def wrappers_of(view: Any) -> Iterator[Any]:
    """A view, and what lies inside each of its decorators."""
    for _ in range(_MAX_DECORATORS):
        if view is None:
            return
        yield view
        # Django's `admin_view` makes `__wrapped__` pass over its own wrapper.
        view = closure_of(view).get("view_func") or getattr(view, "__wrapped__", None)


def closure_of(wrapper: Any) -> dict[str, Any]:
    """A decorator keeps its arguments nowhere else."""
    found = {}
    for at, cell in enumerate(getattr(wrapper, "__closure__", None) or ()):
        with suppress(ValueError):  # A variable that was never set.
            found[wrapper.__code__.co_freevars[at]] = cell.cell_contents
    return found
