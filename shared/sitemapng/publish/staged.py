"""Publish a set of files so that the folder holds a whole sitemap at every moment."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Self

from msgspec import Struct

from sitemapng.model import limits
from sitemapng.model.busy_files import remove_file, replace_file
from sitemapng.model.problems import SitemapError
from sitemapng.model.system_errors import OutputFile, writing_to
from sitemapng.publish.lock import sync_folder, turn
from sitemapng.sitemaps.own_files import (
    files_note,
    format_of,
    is_index,
    is_marked,
    parts_of_index,
)
from sitemapng.storage.fileset import FileSet

_TEMPORARY = re.compile(r"\.sitemapng-[0-9a-f]{12}\.tmp")
STAND_IN = re.compile(r"sitemapng-[0-9a-f]{12}\.(.+)")
# The journal lists the files that no index may name while a commit is under way.
JOURNAL = re.compile(r"\.sitemapng-[0-9a-f]{12}\.journal")


class Published(Struct):
    """What a commit does to a folder, by file name."""

    folder: Path
    written: list[str]
    unchanged: list[str]
    removed: list[str]


class StagedFileSet(FileSet):
    """Files that wait under temporary names until `commit`.

    Use it in a `with` block, which holds the folder's lock and aborts unless you committed.
    A commit removes the files that match `stale`, that we wrote, and that the set lacks.
    """

    def __init__(self, folder: str | Path, stale: re.Pattern[str] | None = None) -> None:
        super().__init__()
        self.folder = Path(folder)
        # The names that other tools write too, and that we are there to replace.
        self.replaceable = {"sitemap.xml", "sitemap.xml.gz"}
        self._stale = stale
        self._staged: dict[str, Path] = {}
        self._streams: dict[str, BinaryIO] = {}
        self._scrap: list[Path] = []
        self._renames: list[list[tuple[Path, str]]] = []
        self._plan: Published | None = None
        self._pruned: set[str] = set()
        self._keeps_journal = False
        self._turn: ExitStack | None = ExitStack()
        self._turn.enter_context(turn([self.folder]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.abort()

    def staged(self, name: str) -> Path | None:
        """Where a file of this set waits, once all that was written to it is there."""
        if name in self._streams:
            self._streams[name].close()
        return self._staged.get(name)

    def add_note(self, name: str, note: bytes) -> None:
        """End a file of this set with a comment, if it has room for one."""
        if (path := self.staged(name)) and path.stat().st_size + len(note) <= limits.MAX_BYTES:
            with writing_to(path), path.open("ab") as stream:
                stream.write(note)

    def prune(self, names: Iterable[str]) -> None:
        """Have the commit remove these files too, unless the set has them by then."""
        self._pruned.update(names)
        self._keeps_journal = True

    def stale_names(self) -> list[str]:
        """The files of an earlier dump that this set lacks, indexes first."""
        ours = set(self._pruned)
        if self._stale is not None:
            named = filter(self._stale.fullmatch, os.listdir(self.folder))
            ours.update(name for name in named if is_marked(self.folder / name, name))
        return sorted(
            ours - self._staged.keys(),
            key=lambda name: (not is_index(self.folder / name, name), name),
        )

    def prepare(self) -> Published:
        """Do all that needs room on the disk, and say what `commit` will change."""
        if self._plan is None:
            changed = [name for name in self.names if self._differs(name)]
            for name in changed:
                self._refuse_foreign(name)
                _sync(self._staged[name])
            unchanged = sorted(set(self.names) - set(changed))
            stale = [name for name in self.stale_names() if not JOURNAL.fullmatch(name)]
            plan = Published(self.folder, changed, unchanged, stale)
            self._order_renames(plan)
            self._keep_modes()
            self._plan = plan
        return self._plan

    def commit(self) -> Published:
        """Rename every changed file into place, each index after its parts, then prune."""
        plan = self.prepare()
        assert self._turn is not None, "the file set is closed"
        # After the first rename an index may name the temporary parts, so keep them on failure.
        stand_ins = [path for path in self._scrap if STAND_IN.fullmatch(path.name)]
        self._scrap = [path for path in self._scrap if path not in stand_ins]
        for step in filter(None, self._renames):
            for temporary, name in step:
                replace_file(temporary, self.folder / name)
            sync_folder(self.folder)
        for path in (*(self.folder / name for name in plan.removed), *stand_ins):
            remove_file(path)
        journals = self._pruned.union(name for step in self._renames[:1] for _, name in step)
        for name in os.listdir(self.folder):
            if _TEMPORARY.fullmatch(name) or (JOURNAL.fullmatch(name) and name in journals):
                remove_file(self.folder / name)
        self.abort()
        return plan

    def abort(self) -> None:
        """Remove the temporary files and free the folder."""
        for stream in self._streams.values():
            with suppress(OSError):
                stream.close()
        while self._scrap:
            with suppress(OSError):
                self._scrap.pop().unlink(missing_ok=True)
        if self._turn is not None:
            self._turn.close()
            self._turn = None

    def _read(self, name: str) -> bytes:
        return self._staged[name].read_bytes()

    def _open(self, name: str) -> BinaryIO:
        if Path(name).name != name or name in ("", ".."):
            raise SitemapError(f"'{name}' is not a plain file name")
        self._staged[name] = self._new_temporary()
        self._streams[name] = OutputFile(self._staged[name], "xb")
        return self._streams[name]

    def _remove(self, name: str) -> None:
        self._streams.pop(name).close()
        self._staged.pop(name).unlink()

    def _new_temporary(self, pattern: str = ".sitemapng-{}.tmp") -> Path:
        self._scrap.append(self.folder / pattern.format(os.urandom(6).hex()))
        return self._scrap[-1]

    def _stage(self, content: bytes) -> Path:
        path = self._new_temporary()
        with writing_to(path):
            path.write_bytes(content)
        _sync(path)
        return path

    def _differs(self, name: str) -> bool:
        staged, target = self.staged(name), self.folder / name
        return not (staged and target.is_file() and filecmp.cmp(staged, target, shallow=False))

    def _refuse_foreign(self, name: str) -> None:
        target = self.folder / name
        if target.is_dir():
            raise SitemapError(f"{target} cannot be written, because a folder has that name")
        if (
            name not in self.replaceable
            and target.exists()
            and target.stat().st_size
            and format_of(self._staged[name], name) not in (None, format_of(target, name))
        ):
            raise SitemapError(
                f"{target} was not written by sitemapng and would be overwritten. Remove it, or "
                "choose another name for the section or the writer's file."
            )

    def _keep_modes(self) -> None:
        """A file keeps its mode and owner, and a new one takes those of the existing files."""
        if not hasattr(os, "chown"):
            return  # The only mode on Windows is read-only, which would bar us from the file.
        older = (self.folder / name for name in self.names if name != "robots.txt")
        usual = next(filter(Path.is_file, older), None)
        stand_ins = [(path, "") for path in self._scrap if STAND_IN.fullmatch(path.name)]
        for temporary, name in chain(stand_ins, *self._renames):
            if model := next(filter(Path.is_file, [self.folder / name]), usual):
                found = model.stat()
                # Not every file system has modes, and few users may change a file's owner.
                with suppress(OSError):
                    temporary.chmod(found.st_mode & 0o777)
                for owner in (-1, found.st_uid):
                    with suppress(OSError):
                        os.chown(temporary, owner, found.st_gid)

    def _order_renames(self, plan: Published) -> None:
        parts = {name: parts_of_index(path, name) for name, path in self._staged.items()}
        named = {part for found in parts.values() for part in found}
        changed_parts = [name for name in plan.written if name in named]
        fresh = [name for name in changed_parts if not (self.folder / name).exists()]
        replaced = [name for name in changed_parts if name not in fresh]
        rest = [name for name in plan.written if name not in named and name != "robots.txt"]
        rest.sort(key=lambda name: (is_index(self._staged[name], name), not name.endswith(".gz")))
        journal = []
        if self._keeps_journal and (fresh or plan.removed):
            note = files_note([*self.names, *plan.removed])
            journal.append((self._stage(note), f".sitemapng-{os.urandom(6).hex()}.journal"))
        bridges = [
            (bridge, index)
            for index, found in parts.items()
            if (bridge := self._bridge(index, found, set(replaced)))
        ]
        # An index that a temporary one replaces must be restored, even if it is unchanged.
        rest += [index for _, index in bridges if index not in rest]
        # robots.txt names the index, so it alone comes later.
        robots = [name for name in plan.written if name == "robots.txt"]

        def moves(names: list[str]) -> list[tuple[Path, str]]:
            return [(self._staged[name], name) for name in names]

        self._renames = [journal, moves(fresh), bridges, moves(replaced), moves(rest + robots)]

    def _bridge(self, index: str, parts: list[str], replaced: set[str]) -> Path | None:
        """A temporary index of copies of the new parts, to serve while the old ones are replaced.

        A URL can move from one part to another, and two renames are not atomic.
        """
        old_parts = set(parts_of_index(self.folder / index, index))
        at_risk = replaced & old_parts
        if not parts or not at_risk or (len(at_risk) == 1 and old_parts == set(parts)):
            return None
        content = self.read(index)
        for name in sorted(replaced.intersection(parts)):
            stand_in = self._new_temporary(f"sitemapng-{{}}.{name}")
            try:
                os.link(self._staged[name], stand_in)
            except OSError:  # Not every file system has hard links.
                shutil.copyfile(self._staged[name], stand_in)
                _sync(stand_in)
            content = content.replace(f"/{name}<".encode(), f"/{stand_in.name}<".encode())
        _sync(self._staged[index])
        return self._stage(content)


def _sync(path: Path) -> None:
    with writing_to(path), path.open("r+b") as stream:
        os.fsync(stream.fileno())
