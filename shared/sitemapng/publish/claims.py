"""Which files in a folder belong to one config. Only what our own files record counts.

A config is known by its writers' file names, here called leads. With a lead come the parts of its
index, the marked files named after it, and the other leads that its last line names.
"""

import os
import re
from collections.abc import Iterable
from hashlib import file_digest
from pathlib import Path

from sitemapng.model import limits
from sitemapng.model.failures import writing_to
from sitemapng.model.problems import Problems
from sitemapng.publish.staged import JOURNAL, STAND_IN, StagedFileSet
from sitemapng.sitemaps.ownership import (
    companions_note,
    companions_of,
    format_of,
    is_marked,
    parts_of_index,
    urls_in,
)
from sitemapng.storage.run import Run

# Release 0.1.0 also wrote an XSL stylesheet.
_NAMED_AFTER = {
    ".xml": (".xml.gz", "-index.xml", "-style.css", "-style.xsl"),
    ".txt": ("-text.xml",),
}
# What a writer of any type could have added to the stem of a lead.
_ANY_ENDING = r"(\.[\w-]+(\.[01]+)?|-news(-\d+)?|-index|-text)?\.(xml|txt|jsonl|html)(\.gz)?"
# A lead with such a name could be taken for a file of another lead.
_LIKE_A_FOLLOWER = re.compile(r".*(\..*|-index|-text|-news(-\d+)?)\.xml")


def family(lead: str) -> list[str]:
    """A lead and the files that can be named after it."""
    stem, suffix = os.path.splitext(lead)
    return [lead, *(stem + end for end in _NAMED_AFTER.get(suffix, ()))]


class Claims:
    """What earlier runs of one config, and of others, have published in a folder."""

    def __init__(self, files: StagedFileSet, leads: Iterable[str]) -> None:
        self._files, self._folder = files, files.folder
        self._present = set(os.listdir(files.folder))
        self._leads = set(leads)
        self._families = {name for lead in self._leads for name in family(lead)}
        self.others: set[str] = set()
        self.own = self._files_of(self._leads)
        for name in self._present:
            if JOURNAL.fullmatch(name) or (
                (name.endswith(".xml") or name in self._leads) and self._is_marked(name)
            ):
                self._read_note(name)
        self.own |= {found[1] for name in self.own if (found := STAND_IN.fullmatch(name))}
        self.own -= self.others
        self.own |= {
            name
            for name in self._present
            if (found := STAND_IN.fullmatch(name)) and found[1] in self.own
        }

    def stale(self) -> set[str]:
        return (self.own & self._present) - set(self._files.names)

    def report_unclaimed(self, run: Run, known: set[str], problems: Problems) -> None:
        """Name each file that looks like an earlier one of this config, and that no record names.

        `known` are the files that the config says are another program's.
        """
        stems = "|".join(re.escape(os.path.splitext(lead)[0]) for lead in self._leads)
        free = self._present - self.own - self.others - known - set(self._files.names)
        named_alike = filter(re.compile(f"({stems}){_ANY_ENDING}").fullmatch, free)
        found = {name for name in named_alike if format_of(self._folder / name, name)}
        listed = {hash(entry.url) for entry in run.entries()} if found else set()
        followers = {name: self._files_of([name]) - {name} for name in found}
        for name in sorted(found.difference(*followers.values())):
            paths = (self._folder / each for each in (name, *followers[name]))
            is_current = {hash(url) for path in paths for url in urls_in(path)} == listed
            (problems.info if is_current else problems.warn)(
                "other-sitemap",
                "this config does not write this file, so it may be stale. If nothing else "
                "writes it, delete it, the files that it names and its line in robots.txt.",
                str(self._folder / name),
            )

    def write_notes(self) -> None:
        """Have the leads name each other, where their names alone would mislead the next run."""
        files = self._files
        if len(self._leads) > 1 or any(map(_LIKE_A_FOLLOWER.fullmatch, self._leads)):
            note = companions_note(_vouched(name, files.staged(name)) for name in self._leads)
            for name in self._families:
                path = files.staged(name)
                if (
                    path
                    and name.endswith((".xml", ".html"))
                    and is_marked(path, name)
                    and path.stat().st_size + len(note) <= limits.MAX_BYTES
                ):
                    with writing_to(path), path.open("ab") as stream:
                        stream.write(note)

    def _read_note(self, name: str) -> None:
        if (named := companions_of(self._folder / name)) is not None:
            names = {vouched.partition("/")[0] for vouched in named}
            # A journal names files, and a note names leads.
            is_ours = names & (self._families if JOURNAL.fullmatch(name) else self._leads)
            files = self.own if is_ours else self.others
            files |= {name, *filter(self._is_as_noted, names)}
            files |= self._files_of(names) | self._unedited(named)

    def _files_of(self, leads: Iterable[str]) -> set[str]:
        """The files that carry our mark, and the parts that those name."""
        named = self._present.intersection(name for lead in leads for name in family(lead))
        parts = {part for name in named for part in parts_of_index(self._folder / name, name)}
        return {*filter(self._is_marked, named), *filter(self._is_as_noted, parts)}

    def _unedited(self, noted: Iterable[str]) -> set[str]:
        """The files of a plugin's writer that still have the hash in the note."""
        names = {vouched: vouched.partition("/")[0] for vouched in noted if "/" in vouched}
        return {
            name
            for vouched, name in names.items()
            if name in self._present and _vouched(name, self._folder / name) == vouched
        }

    def _is_marked(self, name: str) -> bool:
        return is_marked(self._folder / name, name)

    def _is_as_noted(self, name: str) -> bool:
        """A file that the user has put in the place of a recorded one is not ours."""
        return name in self._present and bool(
            STAND_IN.fullmatch(name) or format_of(self._folder / name, name)
        )


def _vouched(name: str, path: Path | None) -> str:
    """A file in a format that we cannot recognise, as a plugin writes, is named with its hash."""
    if path is None or not path.is_file() or format_of(path, name):
        return name
    with path.open("rb") as stream:
        return f"{name}/{file_digest(stream, 'sha256').hexdigest()[:16]}"
