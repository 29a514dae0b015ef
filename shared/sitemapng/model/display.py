"""Make users' text fit for a log, a terminal or a pull request."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

_MAX_READ = 4_096
_MAX_SHOWN = 200
_SETTING = r"(?:password|passwd|(?<![a-z])pwd|secret|token|apikey)"
_VALUE = r"""(\{[^}]*\}|'[^']*'|"[^"]*"|[^\s&;]+)"""
_ASSIGNMENT = rf"(?:{_SETTING}\s*=\s*|(?<![a-z])(?:pass|key|sig|signature|auth)=){_VALUE}"
_SQL = re.compile(r"\bselect\s.{1,4096}?\sfrom\b|\bwhere\s", re.I | re.S)
# In each, the group that matches is the credential.
_CREDENTIALS = (
    # Up to the last @, since people do not encode their passwords. A web port is no password.
    r"(?:https?://[^\s/:]*:(?!\d+/)|(?:(?<!http:)(?<!https:)/|\w:)/[^\s/:]*:)([^\n]+)@",
    r"https?://([^\s/:@?#]+)@",
    # A database URL without its slashes, or without its scheme. The user's name may be a part.
    r"^\s*(?!mailto:)[\w+.-]+:(?!/|\d+[/:])(\S+)@",
    # A setting in a query or a connection string, which may be encoded as a whole.
    _ASSIGNMENT,
    rf"(?:{_SETTING}|%3BPWD)%3D((?:(?!%3B)[^\s&])+)",
    r"(?:\bBearer|\b(?:Authorization|Cookie|[\w-]{1,40}-(?:Key|Token)):) ([^\n]+)",
)
# Each of them needs one of these.
_SEPARATOR = re.compile("[@=% ]")


def hide_credentials(
    text: str, known: Iterable[str] = (), mask: Callable[[str], str] = lambda _: "***"
) -> str:
    """Mask what looks like a credential, and the `known` ones wherever they stand."""
    forms = {form for secret in known if secret for form in (secret, unquote(secret))}
    forms |= {repr(form)[1:-1] for form in forms}
    # A driver that misreads an unencoded password quotes a piece of it as the host name.
    forms |= {piece for form in forms for piece in re.findall(r"[^@/:;\s'\"{}]{4,}", form)}
    for form in sorted(forms, key=len, reverse=True):
        # Masking a short password inside an ordinary word would reveal it.
        edges = ("", "") if len(form) > 5 else (r"(?<!\w)", r"(?!\w)")
        text = re.sub(re.escape(form).join(edges), lambda match: mask(match[0]), text)

    def masked(match: re.Match[str]) -> str:
        if sql and _is_sql_condition(match, sql.start()):
            return match[0]
        start, end = (at - match.start() for at in match.span(match.lastindex or 0))
        return match[0][:start] + mask(match[0][start:end]) + match[0][end:]

    for pattern in _CREDENTIALS if _SEPARATOR.search(text) else ():
        sql = _SQL.search(text) if pattern == _ASSIGNMENT else None
        text = re.sub(pattern, masked, text, flags=re.I)
    return text


def _is_sql_condition(match: re.Match[str], sql_start: int) -> bool:
    """`is_secret = 0` and `like '%token=%'` are. A connection string or a URL's query is not."""
    before = re.sub(r"'[^']*'|--.*", "", match.string[sql_start : match.start()])
    if "'" in before:
        return match[1][0] in "%'"
    return bool(before) and not re.search(r"[?&;][\w-]*$", before[-64:])


def printable(text: str) -> str:
    """One line, with escapes for what a terminal or a CI runner would act on."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return re.sub(r"^(\s*:)(?=:)|(##)(?=\[)", r"\g<0>\\", text)


def for_display(value: object) -> str:
    """A value as a message quotes it: short, on one line, and without credentials."""
    shown = printable(hide_credentials(str(value)[:_MAX_READ]))
    return shown if len(shown) <= _MAX_SHOWN else shown[:_MAX_SHOWN] + "..."
