"""Keep passwords from the browser: it gets a placeholder for each, and may send that back."""

import hmac
import os
import re
from collections.abc import Collection
from typing import Any

from sitemapng.model.display import hide_credentials

_SECRET_WORD = (
    r"pass(?:word|wd|phrase|code)?s?|pwd?|pin|secrets?|tokens?|credentials?|"
    r"auth(?:orization)?|bearer|cookies?|sig(?:nature)?|salt|keys?"
)
_SECRET_NAME = re.compile(
    rf"(?<![a-z])({_SECRET_WORD})(?![a-z])|password|passwd|secret|token|(api|access|private)key"
)
_MARK = re.compile(r"\[hidden-[0-9a-f]{10}\]")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


def looks_secret(name: str, value: object) -> bool:
    # What names no variable may be the password itself, put there by mistake.
    names_variable = str(value) in os.environ or _VARIABLE.fullmatch(str(value))
    if name.endswith(("_file", "_path")) or (name.endswith("_env") and names_variable):
        return False
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))


class Passwords:
    """The passwords of one config. A placeholder reveals nothing without `key`."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._by_mark: dict[str, Any] = {}

    def hide(self, options: dict[str, Any], declared: Collection[str] = ()) -> dict[str, Any]:
        """The options with placeholders. `declared` are those that their plugin calls secret."""
        return {
            name: self._hidden(value, name in declared or looks_secret(name, value))
            for name, value in options.items()
        }

    def restore(self, value: Any) -> Any:
        """Put back what `hide` took out."""
        if isinstance(value, dict):
            return {key: self.restore(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if not isinstance(value, str):
            return value
        if "[hidden-" in _MARK.sub("", value) or set(_MARK.findall(value)) - self._by_mark.keys():
            raise ValueError(
                "Leave the placeholder of the hidden password as it is, or replace all of it with "
                "a new password."
            )
        if value in self._by_mark:
            return self._by_mark[value]
        return _MARK.sub(lambda mark: str(self._by_mark[mark[0]]), value)

    def scrub(self, message: str) -> str:
        """A message may quote an option, or a password on its own."""
        return hide_credentials(message, map(str, self._by_mark.values()))

    def _hidden(self, value: Any, secret: bool) -> Any:
        if isinstance(value, dict):
            return self.hide(value, value if secret else ())
        if isinstance(value, list):
            return [self._hidden(item, secret) for item in value]
        if secret and value not in ("", None) and not isinstance(value, bool):
            return self._mark(value)
        return hide_credentials(value, mask=self._mark) if isinstance(value, str) else value

    def _mark(self, password: Any) -> str:
        if isinstance(password, str) and _MARK.search(password):
            password = self.restore(password)
        digest = hmac.new(self._key, repr(password).encode(), "sha256").hexdigest()
        self._by_mark[mark := f"[hidden-{digest[:10]}]"] = password
        return mark


def count_marks(value: object) -> int:
    return len(_MARK.findall(repr(value)))
