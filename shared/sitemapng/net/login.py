"""Basic authentication, which goes to the site that it was given for and to no other."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from sitemapng.model.urls import clean_url

_USER_INFO = re.compile(r"(\s*https?://)([^/?#]*)@(.*)", re.I | re.S)


class Login(Struct, frozen=True):
    """A user name and password for the host and port of one URL."""

    url: str
    user: str
    password: str

    def __repr__(self) -> str:
        return f"Login({self.url!r})"

    def covers(self, url: str) -> bool:
        ours, theirs = urlsplit(self.url), urlsplit(url)
        return ours.netloc == theirs.netloc and theirs.scheme in (ours.scheme, "https")


def split_login(text: str) -> tuple[str, Login | None]:
    """A clean URL, and the `user:password@` that it was written with."""
    if not (match := _USER_INFO.fullmatch(text)):
        return clean_url(text), None
    url, (user, _, password) = clean_url(match[1] + match[3]), match[2].partition(":")
    return url, Login(url, unquote(user), unquote(password))


def authorization(url: str, login: Login | None) -> dict[str, str]:
    """The header for a request, from `login` or else from the user's .netrc."""
    if (login := login if login and login.covers(url) else _from_netrc(url)) is None:
        return {}
    token = b64encode(f"{login.user}:{login.password}".encode(errors="replace")).decode()
    return {"Authorization": f"Basic {token}"}


def _from_netrc(url: str) -> Login | None:
    from netrc import NetrcParseError, netrc

    with suppress(OSError, NetrcParseError, UnicodeError, KeyError):
        # Not its `default` entry, which would go to every host that a sitemap names.
        hosts = netrc(os.environ.get("NETRC") or os.path.expanduser("~/.netrc")).hosts
        user, _, password = hosts[urlsplit(url).hostname or ""]
        return Login(url, user, password or "")
    return None
