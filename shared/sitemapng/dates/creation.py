"""The commit with which each page's file first reached the branch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES
from sitemapng.dates.edits.words import words_of
from sitemapng.dates.history.checkouts import Evidence, evidence_of
from sitemapng.dates.history.git import Commit, GitError
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.history.versions import Change
from sitemapng.dates.sources.page import Page, Source

# Like git, take an added file for a removed one if they share half of their contents.
_SHARE_OF_A_MOVED_FILE = 0.5
# If a commit removes more, a file is compared only with the one that has its name.
_MOST_CANDIDATES = 100


def find_creations(pages: Iterable[Page]) -> dict[Page, Evidence]:
    sources: defaultdict[Repository, dict[Page, Source]] = defaultdict(dict)
    for page in pages:
        for source in page.sources:
            if source.is_own and not source.is_build:
                sources[source.repository][page] = source
    found: dict[Page, Evidence] = {}
    for repository, some in sources.items():
        try:
            found.update(_in_repository(repository, some))
        except GitError as failure:
            found |= dict.fromkeys(some, Evidence(obstacle=str(failure)))
    return found


def _in_repository(
    repository: Repository, sources: dict[Page, Source]
) -> Iterator[tuple[Page, Evidence]]:
    """Only contents tell a file that was renamed and edited at once. Each round passes one."""
    additions = {page: _addition(source.file) for page, source in sources.items()}
    removed_by = cache(_removed_by)
    while additions:
        candidates = {
            p: _candidates(each, removed_by(each.commit)) for p, each in additions.items()
        }
        blobs = set().union(*candidates.values())
        blobs.update(str(additions[page].new) for page in candidates if candidates[page])
        contents = repository.contents(blobs & repository.obtain(blobs)) if blobs else {}
        words = {
            b: Counter(words_of(text.decode(errors="replace"))) for b, text in contents.items()
        }
        for page, old_blobs in candidates.items():
            change = additions.pop(page)
            if old_blobs and not {change.new, *old_blobs} <= words.keys():
                yield page, Evidence(obstacle=repository.why_no_contents)
                continue
            shares = {blob: _share(words[str(change.new)], words[blob]) for blob in old_blobs}
            if max(shares.values(), default=0) < _SHARE_OF_A_MOVED_FILE:
                yield page, evidence_of(repository, sources[page].file, change)
            else:
                path = removed_by(change.commit)[max(shares, key=shares.__getitem__)]
                additions[page] = _addition(repository.changes_before(change.commit, path))


def _addition(changes: Iterable[Change]) -> Change:
    return next(c for c in changes if c.is_cut or not c.commit.change_to(c.path).old_blob)


def _removed_by(commit: Commit) -> dict[str, str]:
    """The paths of the documents that it removed, by their last contents."""
    paths = (path for path in commit.removed if path.endswith(DOCUMENT_SUFFIXES))
    return {str(commit.change_to(path).old_blob): path for path in paths}


def _candidates(addition: Change, removed: dict[str, str]) -> list[str]:
    if addition.is_cut:
        return []
    if len(removed) > _MOST_CANDIDATES:
        return [addition.old] if addition.old in removed else []
    return list(removed)


def _share(new: Counter[bytes], old: Counter[bytes]) -> float:
    return (new & old).total() / max(new.total(), old.total(), 1)
