"""Make hreflang sets reciprocal: every version lists the same set, of listed pages only."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, compress, repeat
from typing import Any

from msgspec import Raw, msgpack

from sitemapng.model.batch import Batch
from sitemapng.model.display import for_display
from sitemapng.model.languages import X_DEFAULT, hreflang_set
from sitemapng.model.problems import Problems
from sitemapng.model.spellings import identities
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import batched
from sitemapng.storage.partitions import keys_of, page_keys, partitions_of
from sitemapng.storage.run import Run
from sitemapng.storage.spool import Spool, encode

# A family, a URL and a code: the URL is that version of the family, or with no code just a member.
# While the claim waits for its page, the URL comes first.
_Claim = tuple[str, str, str]
_decode_versions = msgpack.Decoder(dict[str, str]).decode


class Translations:
    """Links pages that share an id, or that name each other, even if only one of two does."""

    def __init__(
        self,
        default_language: str | None,
        bases: Sequence[BaseUrl],
        problems: Problems,
        allows: Callable[[str], bool],
    ) -> None:
        """`allows` tells whether the user's rules let a URL be named that has no entry."""
        self._allows = allows
        self._default_language = default_language
        self._bases = bases
        self._problems = problems
        # A union-find. Pages that state one set have one family, so it holds only the others.
        self._parents: dict[str, str] = {}

    def link_named(self, run: Run) -> None:
        """Settle `alternates` and text keys. They wait on disk between the steps."""
        if not run.has(lambda category: category.names_translations and category.reason is None):
            return
        with closing(_spooled(_claims(run), _Claim, run.base)) as claims:
            standing = _spooled(self._standing(claims, run), _Claim)
        with closing(_spooled(self._sets(standing), tuple[str, bytes], run.base)) as sets:

            def give(partitions: list[int], batch: Batch) -> Batch:
                urls, own = set(batch["url"]), chain.from_iterable(map(sets.load, partitions))
                # The sets are stored next, so they stay encoded.
                found = {url: Raw(versions) for url, versions in own if url in urls}
                batch.columns["alternates"] = batch.mapped("url", found.get)
                return batch

            run.rework_batches(give, without="alternates")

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

    def _standing(self, spool: Spool[int, _Claim], run: Run) -> Iterator[_Claim]:
        """The claims on listed pages, as they are spelled. Families that share a page join."""
        for partitions, batch in run.batches(lambda _: True, spool.counts, without="alternates"):
            claims, listed = spool.load(*partitions), identities(batch["url"])
            pages = identities([url for url, _, _ in claims])
            urls = dict(zip(listed, batch["url"], strict=True))
            langs = dict(compress(zip(listed, batch["lang"], strict=True), batch["lang"]))
            families: dict[str, str] = {}
            believed = []
            choosers = self._choosers(run, partitions, pages, claims, urls)
            for page, (url, family, code) in zip(pages, claims, strict=True):
                if families.setdefault(page, family) != family:
                    self._join(families[page], family)
                if page not in urls:
                    # Another site's page cannot be checked, so its author is believed.
                    if page in choosers or all(base.below(url) is None for base in self._bases):
                        believed.append((family, url, code, page))
                elif code:
                    yield family, urls[page], code
                    if code != X_DEFAULT:
                        langs.pop(page, None)
            for family, url, code, page in sorted(believed):
                url = urls.setdefault(page, url)
                if code:
                    yield family, url, code
            # A page that nobody gave a language has its own.
            for page in langs.keys() & families.keys():
                yield families[page], urls[page], langs[page]

    def _choosers(
        self,
        run: Run,
        partitions: list[int],
        pages: Sequence[str],
        claims: Sequence[_Claim],
        listed: Collection[str],
    ) -> set[str]:
        """The addresses that are only an `x-default`, and have no entry.

        Such an address sends each visitor on to their language, so it is never listed itself.
        """
        choosers: dict[str, str] = {}
        versions = set()
        for page, (url, _, code) in zip(pages, claims, strict=True):
            if page not in listed:
                if code == X_DEFAULT:
                    choosers[page] = url
                else:
                    versions.add(page)
        if not choosers.keys() - versions:
            return set()
        # What is left out in one spelling may be private in all.
        left_out = set(page_keys(identities(run.left_out_urls(partitions))))
        return {
            page
            for page, key in zip(choosers, page_keys(list(choosers)), strict=True)
            if page not in versions and key not in left_out and self._allows(choosers[page])
        }

    def _sets(self, standing: Spool[int, _Claim]) -> Iterator[tuple[str, bytes]]:
        # Only the claims of a family that has joined another must move to its partition.
        joined = self._parents
        claims = (claim for at in set(partitions_of(joined)) for claim in standing.load(at))
        moving = (
            (self._root(family), url, code) for family, url, code in claims if family in joined
        )
        with closing(standing), closing(_spooled(moving, _Claim)) as moved:
            for partition in sorted({*standing.counts, *moved.counts}):
                families = defaultdict(set)
                for family, url, code in standing.load(partition) + moved.load(partition):
                    families[family].add((code, url))
                for family in sorted(f for f in families if f not in joined):
                    _, is_key, key = family.rpartition("\n")
                    name = f"the id '{for_display(key)}'" if is_key else "one page"
                    if alternates := self._set_of(families[family], name, self._problems):
                        yield from zip(set(alternates.values()), repeat(encode(alternates)))

    def _set_of(
        self, versions: Collection[tuple[str, str]], name: str, problems: Problems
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


def _claims(run: Run) -> Iterator[_Claim]:
    """What the pages state. Most state the same as their translations, which is read once."""
    with closing(_spooled(_statements(run), tuple[str, bytes])) as stated:
        for partition in stated.counts:
            claims: set[_Claim] = set()
            for family, statement in set(stated.load(partition)):
                versions = _decode_versions(statement)
                claims.update(zip(versions.values(), repeat(family), versions, strict=False))
            yield from claims


def _statements(run: Run) -> Iterator[tuple[str, bytes]]:
    """Each page's family, and the versions that it names. It is a member, even if not named."""
    for _, batch in run.batches(lambda category: category.names_translations):
        names = ("url", "alternates", "provider", "group", "family")
        for url, versions, provider, group, id in zip(*map(batch.__getitem__, names), strict=True):
            if not versions:
                yield f"{provider}\n{group}\n{id}", encode({"": url})
            else:
                urls = versions.values()
                yield min(url, *urls), encode(versions if url in urls else versions | {"": url})


def _spooled(items: Iterable[Any], kind: Any, base: BaseUrl | None = None) -> Spool[int, Any]:
    """By each tuple's first value: a family, or with a `base`, a URL in the run's partitions."""
    spool: Spool[int, Any] = Spool(kind)
    for batch in batched(items):
        keys = [item[0] for item in batch]
        spool.scatter(partitions_of(keys_of(keys, base) if base else keys), batch)
    spool.flush()
    return spool
