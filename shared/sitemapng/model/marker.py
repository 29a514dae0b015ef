"""The decorator with which a view opts in."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

_View = TypeVar("_View", bound=Callable[..., Any])
_ATTRIBUTE = "__sitemapng__"
# The key of a value that was given without a name.
UNNAMED = ""


@overload
def sitemap(view: _View, /, **fields: Any) -> _View: ...
@overload
def sitemap(**fields: Any) -> Callable[[_View], _View]: ...
def sitemap(view: Any = None, /, **fields: Any) -> Any:
    """List a view's routes: `@sitemap`, or with entry fields, `@sitemap(priority=0.8)`.

    The fields are checked when the sitemap is built, so that a typo cannot stop the app.
    """
    if not callable(view):
        return partial(sitemap, **fields if view is None else {UNNAMED: view})
    setattr(getattr(view, "__func__", view), _ATTRIBUTE, fields)
    return view


def marker_of(view: Any) -> dict[str, Any] | None:
    """A view's own marker. None is inherited: a private view may extend a public one."""
    while view is not None:
        owner = getattr(view, "view_class", view)
        own_get = vars(owner).get("get") if isinstance(owner, type) else None
        for holder in (view, owner, own_get):
            marker: dict[str, Any] | None = getattr(holder, "__dict__", {}).get(_ATTRIBUTE)
            if marker is not None:
                return marker
        view = view.func if isinstance(view, partial) else None
    return None
