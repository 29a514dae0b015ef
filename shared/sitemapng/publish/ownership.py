"""Which files in a folder belong to one config. Only what our own files record counts.

A config is known by its main files, which its writers' `filename` options name. With one come the
parts of its index, the marked files named after it, and the main files that its last line names.
"""

import os
import re
from collections.abc import Iterable
from hashlib import file_digest
from pathlib import Path

from sitemapng.model.problems import Problems
from sitemapng.publish.staged import JOURNAL, STAND_IN, StagedFileSet
from sitemapng.sitemaps.own_files import (
    files_note,
    files_noted_in,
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
# What a writer of any type could have added to the stem of a main file.
_ANY_ENDING = r"(\.[\w-]+(\.[01]+)?|-news(-\d+)?|-index|-text)?\.(xml|txt|jsonl|html)(\.gz)?"
# A main file with such a name could be taken for a file of another main file.
_LIKE_A_PART = re.compile(r".*(\..*|-index|-text|-news(-\d+)?)\.xml")


def family(main_file: str) -> list[str]:
    """A main file and the files that can be named after it."""
    stem, suffix = os.path.splitext(main_file)
    return [main_file, *(stem + end for end in _NAMED_AFTER.get(suffix, ()))]


class OwnFiles:
    """What earlier runs of one config, and of others, have published in a folder."""

    def __init__(self, files: StagedFileSet, main_files: Iterable[str]) -> None:
        self._files, self._folder = files, files.folder
        self._present = set(os.listdir(files.folder))
        self._main_files = set(main_files)
        self._families = {name for main_file in self._main_files for name in family(main_file)}
        self.others: set[str] = set()
        self.own = self._files_of(self._main_files)
        for name in self._present:
            if JOURNAL.fullmatch(name) or (
                (name.endswith(".xml") or name in self._main_files) and self._is_marked(name)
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
        stems = "|".join(
            re.escape(os.path.splitext(main_file)[0]) for main_file in self._main_files
        )
        free = self._present - self.own - self.others - known - set(self._files.names)
        named_alike = filter(re.compile(f"({stems}){_ANY_ENDING}").fullmatch, free)
        found = {name for name in named_alike if format_of(self._folder / name, name)}
        listed = {hash(entry.url) for entry in run.entries()} if found else set()
        parts = {name: self._files_of([name]) - {name} for name in found}
        for name in sorted(found.difference(*parts.values())):
            paths = (self._folder / each for each in (name, *parts[name]))
            is_current = {hash(url) for path in paths for url in urls_in(path)} == listed
            (problems.info if is_current else problems.warn)(
                "other-sitemap",
                "this config does not write this file, so it may be stale. If nothing else "
                "writes it, delete it, the files that it names and its line in robots.txt.",
                str(self._folder / name),
            )

    def write_notes(self) -> None:
        """Have the main files name each other, where their names alone would mislead."""
        files = self._files
        if len(self._main_files) > 1 or any(map(_LIKE_A_PART.fullmatch, self._main_files)):
            note = files_note(_note_for(name, files.staged(name)) for name in self._main_files)
            for name in self._families:
                path = files.staged(name)
                if path and name.endswith((".xml", ".html")) and is_marked(path, name):
                    files.add_note(name, note)

    def _read_note(self, name: str) -> None:
        if (named := files_noted_in(self._folder / name)) is not None:
            names = {noted_name.partition("/")[0] for noted_name in named}
            # A journal names files, and a note names main files.
            is_ours = names & (self._families if JOURNAL.fullmatch(name) else self._main_files)
            files = self.own if is_ours else self.others
            files |= {name, *filter(self._is_as_noted, names)}
            files |= self._files_of(names) | self._unedited(named)

    def _files_of(self, main_files: Iterable[str]) -> set[str]:
        """The files that carry our mark, and the parts that those name."""
        named = self._present.intersection(
            name for main_file in main_files for name in family(main_file)
        )
        parts = {part for name in named for part in parts_of_index(self._folder / name, name)}
        return {*filter(self._is_marked, named), *filter(self._is_as_noted, parts)}

    def _unedited(self, noted: Iterable[str]) -> set[str]:
        """The files of a plugin's writer that still have the hash in the note."""
        names = {
            noted_name: noted_name.partition("/")[0] for noted_name in noted if "/" in noted_name
        }
        return {
            name
            for noted_name, name in names.items()
            if name in self._present and _note_for(name, self._folder / name) == noted_name
        }

    def _is_marked(self, name: str) -> bool:
        return is_marked(self._folder / name, name)

    def _is_as_noted(self, name: str) -> bool:
        """A file that the user has put in the place of a recorded one is not ours."""
        return name in self._present and bool(
            STAND_IN.fullmatch(name) or format_of(self._folder / name, name)
        )


def _note_for(name: str, path: Path | None) -> str:
    """A file in a format that we cannot recognise, as a plugin writes, is named with its hash."""
    if path is None or not path.is_file() or format_of(path, name):
        return name
    with path.open("rb") as stream:
        return f"{name}/{file_digest(stream, 'sha256').hexdigest()[:16]}"
