"""Which part of a file a page includes, where the page's own text says so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitemapng.model.paths import with_slashes

# Those of pymdownx.snippets, of include-markdown and of reST and MyST.
_DIRECTIVE = re.compile(
    r"""-8<-+[ \t]+["'](?P<snippet>[^"'\n:]+)(?P<choice>:[^"'\n]*)?["']
    | \{[%!]\s*include(?:-markdown)?\s+["'](?P<included>[^"'\n]+)["'](?P<arguments>.*?)[%!]\}
    | (?:\.\.[ ]|\{)(?:literal)?include(?:::|\})[ ]+(?P<rest>\S+)
      (?P<options>(?:\n[ \t]*:[^\n]*)*)""",
    re.X | re.S,
)
_ARGUMENT = re.compile(r"""(start|end)=(["'])(.*?)\2""")
_OPTION = re.compile(r":([\w-]+): *(.*)")
_MARKER_LINE = re.compile(r"^.*-8<-+[ \t]+\[[ \t]*(start|end)[ \t]*:[ \t]*([\w-]+).*\n?", re.M)


class Cut(NamedTuple):
    """Some lines, a section, or what lies between two texts. With none, it is the whole file."""

    lines: slice = slice(None)
    section: str = ""
    start: str = ""
    end: str = ""

    def of(self, text: str) -> str:
        markers = {(found[1], found[2]): found.end() for found in _MARKER_LINE.finditer(text)}
        if self.section:
            text = text[markers.get(("start", self.section)) : markers.get(("end", self.section))]
        text = _MARKER_LINE.sub("", "".join(text.splitlines(True)[self.lines]))
        # Both tools can take several passages.
        passages = text.split(self.start)[1:] if self.start and self.start in text else [text]
        return "".join(each.partition(self.end or "\0")[0] for each in passages)


def cuts_of(path: str, page_source: str) -> list[Cut]:
    """Empty if the page names the file in no known way."""
    cuts: list[Cut] = []
    for found in _DIRECTIVE.finditer(page_source):
        name = (found["snippet"] or found["included"] or found["rest"]).rpartition("./")[2]
        if with_slashes(path).endswith("/" + name.lstrip("/")):
            try:
                cuts += _cuts_in(found)
            except ValueError:
                return []
    return cuts


def _cuts_in(directive: re.Match[str]) -> Iterator[Cut]:
    choice = (directive["choice"] or ":")[1:]
    options = dict(_OPTION.findall(directive["options"] or ""))
    if choice[:1].isalpha():
        yield Cut(section=choice)
    elif not options.keys().isdisjoint(("pyobject", "start-at", "end-at", "diff")):
        raise ValueError
    elif "lines" in options:
        # After a marker, the lines count from there.
        if "start-after" in options:
            raise ValueError
        for first, dash, last in (
            each.strip().partition("-") for each in options["lines"].split(",")
        ):
            yield Cut(
                slice(int(first or 1) - 1, int(last) if last else None if dash else int(first))
            )
    elif options:
        lines = slice(int(options.get("start-line", 0)), int(options.get("end-line", 0)) or None)
        yield Cut(lines, "", options.get("start-after", ""), options.get("end-before", ""))
    else:
        texts = {key: text for key, _, text in _ARGUMENT.findall(directive["arguments"] or "")}
        for first, _, last in (each.partition(":") for each in choice.split(",")):
            # Lines count from 1 or, if negative, from the end. The last one is included.
            start, stop = int(first or 1), int(last or -1)
            lines = slice(start - (start > 0) or None, stop + (stop < 0) or None)
            yield Cut(lines, "", texts.get("start", ""), texts.get("end", ""))
