"""Find a page's sources among a repository's files: by their path, and by their text."""

import filecmp
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple, TypeVar

from sitemapng.dates.edits.documents import DOCUMENT_SUFFIXES, shown_words
from sitemapng.dates.edits.words import PageText, Run, common_length, runs_of, words_of
from sitemapng.dates.history.git import GitError
from sitemapng.dates.history.repository import Repository, name_in
from sitemapng.model.paths import with_slashes

_Page = TypeVar("_Page")

MAX_FILE_BYTES = 2_000_000
MAX_SEARCHED_BYTES = 20_000_000
MAX_SEARCHED_FILES = 10_000
# A passage is told by its runs of this many words, and counts if it has this many runs.
PASSAGE_RUN = 5
FEWEST_RUNS = 5
# A listing or a "next" link shows the title of another page, which does not make that a source.
_FEWEST_RUNS_OF_A_PAGE = 20
_MAX_NAMESAKES = 50
_WORDS_OF_A_STUB = 8
_TEMPLATE_SUFFIXES = (".html", ".njk", ".liquid", ".astro", ".vue", ".svelte", ".jsx", ".tsx")
_NOT_WRITTEN = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|ico|svg|pdf|woff2?|[ot]tf|mp[34]|webm|zip|gz|whl|lock|map|snap)$"
    r"|\.min\.\w+$|-lock\.\w+$|(^|/)node_modules/",
    re.I,
)
_TESTS = re.compile(r"(^|[/_.-])(tests?|testdata|fixtures?|snapshots?|vendor|benchmarks?)[/_.-]")
_CHANGELOG = re.compile(r"(^|/)(change(log|s)|history|news|release.?notes)[^/]*$", re.I)
# Generators drop a file's date or number from its URL.
_ORDER = re.compile(r"^(\d{4}-\d\d-\d\d|\d{1,3})[-_. ]+(?=\D)")
_LANGUAGE = re.compile(r"(?:^|[/._])([a-z]{2})(?:[-_][A-Za-z]{2,4})?(?=[/.])")
_SLUG = re.compile(r"""^[ :"]*(?:slug|url|permalink|title)"? *[:=](.+)""", re.I | re.M)
_MAX_METADATA_LENGTH = 2_000
_INDEXES = ("index", "readme", "page")


class Wanted(NamedTuple):
    """The passages of a page that have no source yet, and what helps to choose one."""

    runs: set[Run]
    own_path: str | None
    language: str | None
    # Its generator's plugin has seen what it includes.
    was_watched: bool


def read_text(path: str) -> str | None:
    """None if the file is missing, too large or not text."""
    with suppress(OSError), open(path, "rb", buffering=0) as stream:
        if os.fstat(stream.fileno()).st_size <= MAX_FILE_BYTES:
            return as_text(stream.readall())
    return None


def as_text(content: bytes) -> str | None:
    if b"\0" in content or len(content) > MAX_FILE_BYTES:
        return None
    # Unlike "replace", this keeps two letters of another encoding apart.
    return content.replace(b"\r", b"").decode("utf-8-sig", "backslashreplace")


class TextSearch:
    """The tracked files of a repository, apart from those in the `built` folders."""

    def __init__(
        self,
        repository: Repository,
        project: str,
        built: Collection[str],
        words: Callable[[str], list[bytes]],
    ) -> None:
        self._repository, self._words = repository, words
        self._project, *self._built = (
            name_in(repository.root, os.path.join(os.path.realpath(folder), ""))
            for folder in (project, *built)
        )

    def file_of(self, built_file: str, page: PageText) -> str | None:
        """The file whose path ends like that of the page, and that the page shows best."""
        steps = _steps(built_file)
        for names, is_exact in self._candidates(steps):
            scores = {}
            for path in (self._path(name) for name in names[:_MAX_NAMESAKES]):
                words = self._words(path)
                shared = len(page.borrowed.intersection(distinct := set(words)))
                if 4 * shared <= len(distinct):
                    # Most of a short file can be metadata or markup.
                    distinct = set(shown_words(read_text(path) or ""))
                    shared = len(distinct & page.borrowed)
                # Directives and code take a part of any source, and all of one that only includes.
                is_stub = is_exact and len(distinct) <= _WORDS_OF_A_STUB
                if 4 * shared > len(distinct) or is_stub:
                    shown = len(page.runs.intersection(runs_of(words))) if names[1:] else 0
                    scores[path] = shown, shared, -len(distinct), _fit(path, page.language)
            if scores:
                return max(scores, key=scores.__getitem__)
        return None

    def _candidates(self, steps: tuple[str, ...]) -> Iterator[tuple[list[str], bool]]:
        """The closest paths first, each with whether it is the page's whole path."""
        for start in range(len(steps) or 1):
            yield self._by_steps.get(steps[start:], []), bool(steps) and not start
        yield self._by_slug.get(steps[-1:], []), False

    def original_of(self, copy: str) -> str | None:
        """The tracked file that the build has copied. The most similar paths are tried first."""
        steps = Path(copy).parts[::-1]
        names = self._by_name.get(steps[0], [])
        names = sorted(names, key=lambda name: -common_length(steps, name.split("/")[::-1]))
        for path in map(self._path, names[:_MAX_NAMESAKES]):
            with suppress(OSError):
                if filecmp.cmp(path, copy, shallow=False):
                    return path
        return None

    def sources_of(self, pages: Mapping[_Page, Wanted]) -> Iterator[tuple[_Page, str]]:
        """For each page, few files that hold as many of its runs as possible."""
        pages_by_run = defaultdict(list)
        for page, wanted in pages.items():
            for run in wanted.runs:
                pages_by_run[run].append(page)
        held: defaultdict[_Page, dict[str, set[Run]]] = defaultdict(lambda: defaultdict(set))
        for name, words in self._texts():
            # Each passage that counts holds one of the runs that do not overlap.
            spaced = zip(*[iter(words)] * PASSAGE_RUN, strict=False)
            if not pages_by_run.keys().isdisjoint(spaced):
                for run in pages_by_run.keys() & runs_of(words, PASSAGE_RUN):
                    for page in pages_by_run[run]:
                        held[page][name].add(run)
        for page, files in held.items():
            wanted = pages[page]
            while files := {n: runs for n, runs in files.items() if self._counts(n, runs, wanted)}:
                best = max(files, key=partial(self._rank, files, wanted))
                yield page, self._path(best)
                files = {name: runs - files[best] for name, runs in files.items()}

    def _rank(self, files: dict[str, set[Run]], wanted: Wanted, name: str) -> tuple[int, ...]:
        """Of two files with the same passage, the one in the page's language or with less else."""
        length = len(self._words(self._path(name)))
        return not _TESTS.search(name), len(files[name]), _fit(name, wanted.language), -length

    def _path(self, name: str) -> str:
        """Spelled as the system does, since it is compared with a page's known sources."""
        return os.path.normpath(os.path.join(self._repository.root, name))

    def _counts(self, name: str, runs: set[Run], wanted: Wanted) -> bool:
        if len(runs) < FEWEST_RUNS:
            return False
        if name in self._repository.pages:
            is_translation = _steps(name)[-1:] == _steps(with_slashes(wanted.own_path or "-"))[-1:]
            if is_translation or len(runs) < _FEWEST_RUNS_OF_A_PAGE:
                return False
        # These quote a project's texts. A page that includes one has been seen to read it.
        if wanted.was_watched and (_TESTS.search(name) or _CHANGELOG.search(name)):
            return name.rpartition("/")[2] in (read_text(wanted.own_path or "") or "")
        return True

    def _texts(self) -> Iterator[tuple[str, list[bytes]]]:
        left = MAX_SEARCHED_BYTES
        for name in self._names[:MAX_SEARCHED_FILES]:
            if text := read_text(self._path(name)):
                yield name, words_of(text)
                if (left := left - len(text)) < 0:
                    return

    @cached_property
    def _tracked(self) -> list[str]:
        built = tuple(self._built)
        with suppress(GitError):
            return [n for n in self._repository.checkout.files() if not n.startswith(built)]
        return []

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._tracked:
            found[name.rpartition("/")[2]].append(name)
        return found

    @cached_property
    def _names(self) -> list[str]:
        """The likeliest first: those of the site's own project, and of the smaller folders."""
        names = list(filterfalse(_NOT_WRITTEN.search, self._tracked))
        sizes = Counter(name.partition("/")[0] for name in names)
        return sorted(
            names,
            key=lambda name: (
                bool(_TESTS.search(name)),
                not name.startswith(self._project),
                sizes[name.partition("/")[0]],
            ),
        )

    @cached_property
    def _by_slug(self) -> dict[tuple[str, ...], list[str]]:
        """Many generators name a post's page after its metadata, and not after its file."""
        found = defaultdict(list)
        for name in self._names[:MAX_SEARCHED_FILES]:
            if name.lower().endswith(DOCUMENT_SUFFIXES):
                for slug in _SLUG.findall(
                    read_text(self._path(name)) or "", 0, _MAX_METADATA_LENGTH
                ):
                    found[_steps(slug.strip(" \"'/,"))[-1:]].append(name)
        return found

    @cached_property
    def _by_steps(self) -> dict[tuple[str, ...], list[str]]:
        """The files that can be pages, under each way in which their path ends."""
        found = defaultdict(list)
        for name in sorted(self._names, key=lambda name: name.count("/")):
            if name.lower().endswith((*DOCUMENT_SUFFIXES, *_TEMPLATE_SUFFIXES)):
                steps = _steps(name)
                is_index = len(steps) == name.count("/")
                for start in range(len(steps) + is_index):
                    found[steps[start:]].append(name)
        return found


def _fit(path: str, language: str | None) -> int:
    """1 if a path names the language, -1 if it may name another, and else 0."""
    codes = [code.lower() for code in _LANGUAGE.findall(with_slashes(path))]
    return 1 if (language or "en")[:2].lower() in codes else -bool(codes)


def _steps(path: str) -> tuple[str, ...]:
    """A path's folders and name, as far as a page and its source have them in common."""
    *folders, name = path.split("/")
    # A name can have a language before its suffix, and a version can have dots.
    name = re.sub(r"(\.[a-z]{2}(-\w+)?)?\.\w+$", "", name)
    steps = [b"".join(words_of(_ORDER.sub("", step))).decode() for step in (*folders, name)]
    return tuple(steps[:-1] if steps[-1] in _INDEXES else steps)
