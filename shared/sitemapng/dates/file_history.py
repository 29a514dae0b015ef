"""Follow files back through one pass over a repository's log, to the commits that date them."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct

from sitemapng.dates.git import Commit, FileChange, Git, GitError
from sitemapng.dates.ignored import IgnoredCommits

# A commit to more pages than this is a migration, and rarely a change that readers care about.
MAX_PAGES_OF_AN_EDIT = 10
_PAGE_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".rst", ".adoc", ".asciidoc", ".ipynb")


class DatedCommit(NamedTuple):
    """A date, and the file and commit behind it."""

    date: str
    file: str
    commit: str

    @property
    def words(self) -> str:
        return f"commit {self.commit[:8]} changed {os.fsencode(self.file).decode(errors='replace')}"


class FileHistory(Struct, gc=False):
    """What the log says of one tracked file."""

    # Its path in the repository, as git spells it.
    name: str
    # Only a post needs `edit` and `added`, which can lie much further back.
    of_post: bool
    # The newest commit to change its content.
    last: DatedCommit | None = None
    # The newest that edited it and few other pages. The one that added it is no edit.
    edit: DatedCommit | None = None
    # When it was added. The file history is followed that far only if there is no edit.
    added: str | None = None
    # An ignored commit has changed it since `last`.
    reformatted: bool = False
    # The clone's history ends here: whatever is still unknown is no later than this.
    cut_at: str | None = None


# A path in history and the content that it must have there, to the files that it became.
WantedBlobs = dict[str, dict[str | None, list[FileHistory]]]


def want(wanted: WantedBlobs, path: str, blob: str | None, file_history: FileHistory) -> None:
    wanted.setdefault(path, {}).setdefault(blob, []).append(file_history)


def find_tracked(git: Git, names: set[str]) -> Iterator[tuple[str, str, str]]:
    """Each of the files that HEAD has, with its path there and its blob."""
    # macOS can store an accent as two characters where git has one, in a folder's name too.
    folders = {_ascii_part(folder) for folder in _covering_folders(names)}
    blobs = {}
    try:
        tree = git.run("ls-tree", "-r", "-z", "HEAD", "--", *folders)
    except GitError:
        if git.run("rev-list", "-1", "--all"):
            raise
        raise GitError(f"{git.root} has no commits yet. Commit your pages to date them.") from None
    for line in tree.split("\0"):
        description, _, path = line.partition("\t")
        blobs[path] = description.rpartition(" ")[2]
    spellings = {normalize("NFC", path): path for path in blobs}
    for name in names:
        if found := name if name in blobs else spellings.get(normalize("NFC", name)):
            yield name, found, blobs[found]


def follow(git: Git, wanted: WantedBlobs, ignored: IgnoredCommits) -> None:
    """Fill in the file histories. Each leaves `wanted` when it is complete."""
    folders: list[str] = []
    # Only a file that was moved in from another folder needs a further pass.
    while paths := {path for path in wanted if not _is_within(path, folders)}:
        folders += _covering_folders(paths)
        # -c shows edits made in a merge, and --full-diff the far end of a rename.
        with closing(git.log("-c", "-M100%", "--full-diff", "HEAD", "--", *folders)) as commits:
            for commit in commits:
                if commit.touches(wanted.keys()):
                    _step_back(git, commit, wanted, commit.sha in ignored)
                    if not any(_is_within(path, folders) for path in wanted):
                        break


def _step_back(git: Git, commit: Commit, wanted: WantedBlobs, is_ignored: bool) -> None:
    is_boundary = not commit.has_parents and git.hidden_parents(commit.sha)
    date = commit.date
    for path in wanted.keys() & commit.paths:
        change = commit.change_to(path)
        # Another content is a change that a merge threw away.
        file_histories = wanted[path].pop(change.blob, [])
        if not wanted[path]:
            del wanted[path]
        before = change if change.old_blob else _moved_from(path, commit)
        for file_history in file_histories:
            dated = DatedCommit(date, file_history.name, commit.sha)
            if is_boundary:
                file_history.cut_at = date
                continue
            if before is None:
                file_history.last, file_history.added = file_history.last or dated, date
                continue
            if before.old_blob == change.blob:
                pass  # Only its name or its mode changed.
            elif is_ignored:
                file_history.reformatted |= file_history.last is None
            else:
                file_history.last = file_history.last or dated
                if not file_history.of_post:
                    continue
                if before is change and _touches_few_pages(commit, path):
                    file_history.edit = dated
                    continue
            want(wanted, before.old_path, before.old_blob, file_history)


def _moved_from(path: str, commit: Commit) -> FileChange | None:
    """Fetched history has no contents to compare, so a moved and edited file is known by name."""
    namesakes = commit.removed.get(posixpath.basename(path), ())
    return commit.change_to(namesakes[0]) if len(namesakes) == 1 else None


def _touches_few_pages(commit: Commit, path: str) -> bool:
    """Pages are documents, and files of the same type as the one at `path`."""
    suffixes = (*_PAGE_SUFFIXES, posixpath.splitext(path)[1] or path)
    pages = (each for each in commit.paths if each.endswith(suffixes))
    return next(islice(pages, MAX_PAGES_OF_AN_EDIT, None), None) is None


def _covering_folders(paths: Iterable[str]) -> list[str]:
    """Few paths that cover all of `paths`: git tests every change against each."""
    groups = defaultdict(set)
    for path in paths:
        folder = path.rpartition("/")[0] or path
        groups[path.partition("/")[0]].add(folder)
    return sorted(posixpath.commonpath(group) for group in groups.values())


def _ascii_part(folder: str) -> str:
    while not folder.isascii():
        folder = posixpath.dirname(folder)
    return folder or "."


def _is_within(path: str, folders: list[str]) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in folders)
