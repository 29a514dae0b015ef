"""One route, whatever its framework."""

from typing import Any

from msgspec import Struct

HAS_PARAMETERS = "it has parameters"
NO_GET = "it does not answer GET"


class Route(Struct, frozen=True):
    """A path from the app's root, not encoded, and the view behind it."""

    path: str
    view: Any
    # Why it is not the address of a page.
    obstacle: str | None = None
    redirects: bool = False
    # The one host that it answers for.
    host: str | None = None
    # Where it has a path for each language: its own language, and all those paths.
    language: str | None = None
    translations: dict[str, str] = {}

    def __str__(self) -> str:
        owner = getattr(self.view, "view_class", self.view)
        return f"route {self.path} ({getattr(owner, '__name__', type(owner).__name__)})"
