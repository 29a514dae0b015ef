"""Whether a view turns away a visitor who has not logged in, as far as its framework shows."""

import sys
from collections.abc import Iterator
from typing import Any

from sitemapng.providers.routes.route import closure_of, wrappers_of

# Django's, and those of Flask-Login, Flask-HTTPAuth, Flask-Security and Flask-JWT-Extended.
_DECORATORS = {
    "user_passes_test",
    "admin_view",
    "login_required",
    "fresh_login_required",
    "auth_required",
    "roles_required",
    "roles_accepted",
    "permissions_required",
    "permissions_accepted",
    "jwt_required",
}
_MIXINS = {"LoginRequiredMixin", "PermissionRequiredMixin", "UserPassesTestMixin"}


def is_guarded(view: Any) -> bool:
    """By a decorator or a mixin."""
    owner = getattr(view, "view_class", view)
    classes = owner.__mro__ if isinstance(owner, type) else ()
    # An overriding `dispatch` calls the inherited one, but a `get` need not.
    methods = [vars(each).get(n) for each in classes for n in ("dispatch", "dispatch_request")]
    functions = (view, getattr(owner, "get", None), *methods)
    return any(each.__name__ in _MIXINS for each in classes) or any(
        _is_guard(wrapper) for function in functions for wrapper in wrappers_of(function)
    )


def needs_credentials(dependant: Any) -> bool:
    """Whether a FastAPI route depends on a security scheme that refuses a request without any."""
    scheme = getattr(sys.modules.get("fastapi.security.base"), "SecurityBase", ())
    return any(
        isinstance(each.call, scheme) and getattr(each.call, "auto_error", False)
        for each in dependants_of(dependant)
    )


def dependants_of(dependant: Any) -> Iterator[Any]:
    if dependant is not None:
        yield dependant
        for inner in dependant.dependencies:
            yield from dependants_of(inner)


def _is_guard(wrapper: Any) -> bool:
    # Django sets this, and it shows through `method_decorator`.
    if hasattr(wrapper, "login_url"):
        return True
    code = getattr(wrapper, "__code__", None)
    if code is None or ".<locals>" not in code.co_qualname:
        return False
    # A wrapper takes the view's name, but its code keeps that of the decorator.
    decorator = code.co_qualname.partition(".<locals>")[0].rpartition(".")[2]
    is_starlettes = wrapper.__globals__.get("__name__") == "starlette.authentication"
    return is_starlettes or (decorator in _DECORATORS and not closure_of(wrapper).get("optional"))
