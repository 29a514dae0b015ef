"""Make text from a sitemap fit to show."""

import re

_CREDENTIALS = re.compile(r"(?<=//)[^/?#]*@")


def printable(text: str) -> str:
    """One line, with escapes for what a terminal or a CI runner would act on."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return re.sub(r"^(\s*:)(?=:)|(##)(?=\[)", r"\g<0>\\", text)


def without_credentials(text: str) -> str:
    """A report ends up in logs and pull requests."""
    return _CREDENTIALS.sub("***@", text)
