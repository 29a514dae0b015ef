"""Make hreflang sets reciprocal: every version lists the same set, of listed pages only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from msgspec import Struct

from sitemapng.model.batch import Batch
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.languages import X_DEFAULT, hreflang_set
from sitemapng.model.problems import Problems
from sitemapng.model.spellings import identity
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import batched
from sitemapng.storage.partitions import keys_of, partitions_of
from sitemapng.storage.run import Run
from sitemapng.storage.spool import Spool

_Item = TypeVar("_Item", "_Claim", "_Set")


class _Claim(Struct, array_like=True, frozen=True, order=True, gc=False):
    """A claim that `url` is a family's `code` translation. With no code, it is just a member."""

    family: str
    url: str
    code: str


class _Set(Struct, array_like=True, gc=False):
    """The versions that one page names, or that it gets."""

    family: str
    url: str
    versions: dict[str, str]


class Translations:
    """Links pages that share an id, or that name each other, even if only one of two does."""

    def __init__(
        self, default_language: str | None, bases: Sequence[BaseUrl], problems: Problems
    ) -> None:
        self._default_language = default_language
        self._bases = bases
        self._problems = problems
        # A union-find. Pages that state one set have one family, so it holds only the others.
        self._parents: dict[str, str] = {}

    def link_named(self, run: Run) -> None:
        """Settle `alternates` and text keys. They wait on disk between the steps."""
        entries = run.view(lambda category: category.names_translations and category.reason is None)
        if not entries:
            return
        with closing(_spooled(self._claims(entries), _Claim, run.base)) as claims:
            standing = _spooled(self._standing(claims, run), _Claim)
        with closing(_spooled(self._sets(standing), _Set, run.base)) as sets:

            def give(partition: int, entries: list[Entry]) -> list[Entry]:
                found = {each.url: each.versions for each in sets.load(partition)}
                for entry in entries:
                    entry.alternates = found.get(entry.url)
                return entries

            run.rework(give)

    def link_ids(self, run: Run) -> None:
        """Rows of one id in several languages are alternates, if one provider gave them."""

        def link(batch: Batch, problems: Problems) -> None:
            families = defaultdict(list)
            langs, urls, sets = batch["lang"], batch["url"], batch.writable("alternates")
            for row, key in enumerate(
                zip(batch["id"], batch["provider"], batch["group"], strict=True)
            ):
                if sets[row] is None:
                    families[key].append(row)
            for (id, _, _), rows in families.items():
                if len(rows) > 1:
                    versions = [(langs[row], urls[row]) for row in rows]
                    alternates = self._set_of(versions, f"the id {id}", problems)
                    for row in rows:
                        sets[row] = alternates

        run.rework_ids(lambda category: category.has_lang, link, self._problems)

    def _claims(self, entries: Iterable[Entry]) -> Iterator[_Claim]:
        """What the pages state. Most state the same as their translations, which counts once."""
        with closing(_spooled(map(_stated_by, entries), _Set)) as stated:
            for partition in stated.counts:
                sets = stated.load(partition)
                claims = {(s.family, s.url, "") for s in sets if s.url not in s.versions.values()}
                claims.update(
                    (own.family, url, code) for own in sets for code, url in own.versions.items()
                )
                yield from (_Claim(*claim) for claim in claims)

    def _standing(self, claims: Spool[int, _Claim], run: Run) -> Iterator[_Claim]:
        """The claims on listed pages, as they are spelled. Families that share a page join."""
        for partition, entries in run.partitions(also=claims.counts):
            listed = {identity(entry.url): entry for entry in entries if entry.reason is None}
            by_page = defaultdict(list)
            for claim in claims.load(partition):
                by_page[identity(claim.url)].append(claim)
            for page, own in by_page.items():
                family, codes = own[0].family, {claim.code for claim in own} - {""}
                for claim in own[1:]:
                    self._join(family, claim.family)
                if entry := listed.get(page):
                    if entry.lang and codes <= {X_DEFAULT}:
                        codes.add(entry.lang)
                    yield from (_Claim(family, entry.url, code) for code in codes)
                # Another site's page cannot be checked, so its author is believed.
                elif all(base.below(own[0].url) is None for base in self._bases):
                    yield from (_Claim(family, min(own).url, code) for code in codes)

    def _sets(self, standing: Spool[int, _Claim]) -> Iterator[_Set]:
        # Only the claims of a family that has joined another must move to its partition.
        joined = self._parents
        claims = (c for at in set(partitions_of(joined)) for c in standing.load(at))
        moving = (_Claim(self._root(c.family), c.url, c.code) for c in claims if c.family in joined)
        with closing(standing), closing(_spooled(moving, _Claim)) as moved:
            for partition in sorted({*standing.counts, *moved.counts}):
                families = defaultdict(list)
                for claim in standing.load(partition) + moved.load(partition):
                    if claim.family not in joined:
                        families[claim.family].append((claim.code, claim.url))
                for family, versions in sorted(families.items()):
                    _, is_key, key = family.rpartition("\n")
                    name = f"the id '{for_display(key)}'" if is_key else "one page"
                    if alternates := self._set_of(versions, name, self._problems):
                        yield from (_Set("", url, alternates) for url in set(alternates.values()))

    def _set_of(
        self, versions: list[tuple[str, str]], name: str, problems: Problems
    ) -> dict[str, str] | None:
        urls = dict(versions)
        if len(urls) < len(versions):
            codes = [code for code, _ in versions]
            for code in sorted(code for code in urls if codes.count(code) > 1):
                # Where the versions disagree on the default, the rule decides.
                if code == X_DEFAULT:
                    del urls[code]
                    continue
                one, other, *_ = sorted(url for own, url in versions if own == code)
                problems.warn(
                    "alternates-conflict",
                    f"{one} and {other} both claim to be the '{code}' version of {name}, so that "
                    "page is listed without hreflang links",
                )
                return None
        return hreflang_set(urls, self._default_language)

    def _join(self, one: str, other: str) -> None:
        if one != other and (roots := sorted((self._root(one), self._root(other))))[0] != roots[1]:
            self._parents[roots[1]] = roots[0]

    def _root(self, family: str) -> str:
        parents = self._parents
        while family in parents:
            parents[family] = family = parents.get(parents[family], parents[family])
        return family


def _stated_by(entry: Entry) -> _Set:
    if entry.alternates:
        return _Set(min(entry.url, *entry.alternates.values()), entry.url, entry.alternates)
    return _Set(f"{entry.provider}\n{entry.group}\n{entry.family}", entry.url, {})


def _spooled(
    items: Iterable[_Item], kind: type[_Item], base: BaseUrl | None = None
) -> Spool[int, _Item]:
    """Each family in one partition. With a `base`, each item in the run's partition for its URL."""
    spool: Spool[int, _Item] = Spool(kind)
    for batch in batched(items):
        keys = keys_of([i.url for i in batch], base) if base else [i.family for i in batch]
        spool.scatter(partitions_of(keys), batch)
    spool.flush()
    return spool
