"""Keep passwords from the browser: it gets a mark for each, and may send the mark back."""

import hmac
import re
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import unquote

_SECRET_WORD = (
    r"pass(?:word|wd|phrase|code)?s?|pwd?|pin|secrets?|tokens?|credentials?|"
    r"auth(?:orization)?|bearer|cookies?|sig(?:nature)?|salt|keys?"
)
_SECRET_NAME = re.compile(
    rf"(?<![a-z])({_SECRET_WORD})(?![a-z])|password|passwd|secret|token|(api|access|private)key"
)
_SETTING = r"(?:password|passwd|(?<![a-z])pwd|secret|token|apikey)"
_VALUE = r"""(\{[^}]*\}|'[^']*'|"[^"]*"|[^\s&;]+)"""
# In each, the group that matches is the password.
_INSIDE_TEXT = [
    re.compile(pattern, re.I)
    for pattern in (
        # Up to the last @, since people do not encode their passwords. A web port is none.
        r"(?:https?://[^\s/:]*:(?!\d+/)|(?<!http)(?<!https)://[^\s/:]*:)([^\n]+)@",
        r"https?://([^\s/:@?#]+)@",
        # A setting in a query or a connection string, which may be encoded as a whole.
        rf"(?:{_SETTING}\s*=\s*|(?<![a-z])(?:pass|key|sig|signature|auth)=){_VALUE}",
        rf"(?:{_SETTING}|%3BPWD)%3D((?:(?!%3B)[^\s&])+)",
        r"(?:\bBearer|\b(?:Authorization|Cookie|[\w-]{1,40}-(?:Key|Token)):) ([^\n]+)",
    )
]
_MARK = re.compile(r"\[hidden-[0-9a-f]{10}\]")


def looks_secret(name: str) -> bool:
    if name.endswith(("_env", "_file", "_path")):
        return False
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))


class Passwords:
    """The passwords of one config. A mark says nothing about its password without `key`."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._by_mark: dict[str, Any] = {}

    def hide(self, options: dict[str, Any], declared: Collection[str] = ()) -> dict[str, Any]:
        """The options with marks. `declared` are those that their plugin calls secret."""
        return {
            name: self._hidden(value, name in declared or looks_secret(name))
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
            raise ValueError("Leave the mark of a hidden password whole, or type a new password.")
        if value in self._by_mark:
            return self._by_mark[value]
        return _MARK.sub(lambda mark: str(self._by_mark[mark[0]]), value)

    def scrub(self, message: str) -> str:
        """A message may quote an option, or a password on its own."""
        known = {form for v in self._by_mark.values() for form in (str(v), unquote(str(v)))}
        known |= {repr(form)[1:-1] for form in known}
        # A driver that misreads an unencoded password quotes a piece of it as the host.
        known |= {piece for form in known for piece in re.findall(r"[^@/:;\s'\"{}]{4,}", form)}
        for password in sorted(known, key=len, reverse=True):
            # A very short one would otherwise be found inside ordinary words.
            edges = ("", "") if len(password) > 5 else (r"(?<!\w)", r"(?!\w)")
            message = re.sub(re.escape(password).join(edges), "***", message)
        return _replace_inside(message, lambda _: "***")

    def _hidden(self, value: Any, secret: bool) -> Any:
        if isinstance(value, dict):
            return self.hide(value, value if secret else ())
        if isinstance(value, list):
            return [self._hidden(item, secret) for item in value]
        if secret and value not in ("", None) and not isinstance(value, bool):
            return self._mark(value)
        return _replace_inside(value, self._mark) if isinstance(value, str) else value

    def _mark(self, password: Any) -> str:
        if isinstance(password, str) and _MARK.search(password):
            password = self.restore(password)
        digest = hmac.new(self._key, repr(password).encode(), "sha256").hexdigest()
        self._by_mark[mark := f"[hidden-{digest[:10]}]"] = password
        return mark


def count_marks(value: object) -> int:
    return len(_MARK.findall(repr(value)))


def _replace_inside(text: str, replacement: Callable[[str], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        return text[match.start() : start] + replacement(text[start:end]) + text[end : match.end()]

    for pattern in _INSIDE_TEXT:
        text = pattern.sub(replace, text)
    return text
