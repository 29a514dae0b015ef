"""The checks that need only one file."""

from functools import partial
from itertools import repeat
from typing import cast
from xml.etree.ElementTree import Element

from sitemapng.audit import extension_rules, grammar
from sitemapng.audit.findings import Findings
from sitemapng.audit.lastmods import DateSpan, check_dates
from sitemapng.audit.listed_urls import Listed, ListedUrls, SitemapFile
from sitemapng.audit.scope import SitemapScope
from sitemapng.audit.structure import Structure, unknown_element
from sitemapng.audit.value_rules import read_locs
from sitemapng.fields.elements import value_of
from sitemapng.fields.table import NAMESPACE
from sitemapng.model import limits
from sitemapng.model.dates import Clock
from sitemapng.model.paths import with_slashes
from sitemapng.sitemaps.nodes import NodeBatch, texts_of
from sitemapng.sitemaps.own_files import BUILT_ONLY, mark
from sitemapng.sitemaps.walk import Visit

# Expected in our own files: dates need evidence, languages stay as given, and news ages.
_NOTES_IN_OUR_FILES = ("dates-alike", "news-old", "hreflang-unknown")


class FileCheck:
    """Checks one file as it is read, and hands its URLs to the listings."""

    def __init__(
        self,
        visit: Visit,
        scope: SitemapScope,
        clock: Clock,
        findings: Findings,
        listings: ListedUrls,
        spans: dict[str, DateSpan],
    ) -> None:
        self._visit = visit
        self._scope = scope
        self._clock = clock
        self._findings = findings
        self._listings = listings
        self._structure = Structure(self._complain)
        name = with_slashes(visit.file).rpartition("/")[2]
        built_only = visit.document.first_comment == mark(name) + BUILT_ONLY
        ours = built_only or visit.document.first_comment == mark(name)
        is_urlset = visit.document.kind == "urlset"
        self._file = SitemapFile(visit.file, str(visit.root.place), ours, built_only, is_urlset)
        self._number = len(listings.files)
        listings.files.append(self._file)
        self._dates = spans.setdefault(self._file.root, DateSpan(self._file))
        self._batch = NodeBatch([], {})
        # The entry of each element of the batch, once a finding needs it.
        self._owners: dict[Element, Element] = {}
        self._articles = 0
        self._parts: set[str] = set()

    def run(self) -> None:
        document = self._visit.document
        wanted = "sitemap" if document.kind == "sitemapindex" else "url"
        count = 0
        for batch in self._visit.batches:
            entries = [entry for entry in batch.entries if entry.tag == wanted]
            for node in batch.nodes() if len(entries) < len(batch.entries) else ():
                if node.name != wanted:
                    message = unknown_element(node.name, document.kind, [wanted])
                    self._add("element-unknown", message, node.line)
            if entries:
                count += len(entries)
                self._batch, self._owners = batch, {}
                self._check_entries(entries, wanted)
        self._check_start()
        if not count and not self._visit.fault:
            self._add("empty", f"it has no <{wanted}>")
        if count > limits.MAX_URLS:
            self._add("too-many-urls", f"it has {count:,} entries, which is too many")
        if self._articles > limits.MAX_NEWS_URLS:
            self._add("news-count", f"it has {self._articles:,} articles, which is too many")
        if document.size > limits.MAX_BYTES and not self._visit.fault:
            self._add(
                "too-large", f"it has {document.size:,} bytes when uncompressed, which is too large"
            )

    def _check_start(self) -> None:
        document, mention = self._visit.document, self._visit.mention
        for flaw in document.flaws:
            self._add(flaw.code, flaw.message, flaw.line)
        if (root := document.root) is None or document.kind == "feed":
            return
        structure = Structure(lambda code, message, _: self._add(code, message, root.line))
        structure.check([root.element], grammar.ROOT)
        if document.namespace != NAMESPACE:
            found = f"the namespace {document.namespace}" if document.namespace else "no namespace"
            self._add("namespace", f"<{document.kind}> has {found}", root.line)
        if mention and document.kind == "sitemapindex":
            message = "an index names another index"
            self._findings.add("index-nested", message, mention.file, mention.line, mention.url)

    def _check_entries(self, entries: list[Element], name: str) -> None:
        children = self._structure.check(entries, grammar.ENTRIES[name])
        dates = check_dates(children.get("lastmod", []), self._clock, self._structure)
        locs = children.get("loc", [])
        urls, faults = read_locs(texts_of(locs))
        for at, fault in faults.items():
            self._structure.judge(locs[at], fault)
        # As a rule, each entry has one usable <loc>.
        firsts = list(map(Element.find, entries, repeat("loc")))
        if firsts != locs or not all(urls):
            usable = {loc: url for loc, url in zip(locs, urls, strict=True) if url}
            entries = [entry for entry, loc in zip(entries, firsts, strict=True) if loc in usable]
            locs = [loc for loc in firsts if loc in usable]
            urls = [usable[loc] for loc in locs]
        clean = cast(list[str], urls)
        if name == "url":
            self._dates.add(dates)
            self._file.has_dates |= "lastmod" in children
            self._list(entries, locs, clean, children)
            return
        for loc, url in zip(locs, clean, strict=True):
            if url in self._parts:
                self._complain("duplicate", "the index names this file twice", loc)
            self._parts.add(url)

    def _list(
        self,
        entries: list[Element],
        locs: list[Element],
        urls: list[str],
        children: dict[str, list[Element]],
    ) -> None:
        for at, objection in self._scope.objections(urls):
            self._complain("out-of-scope", objection, locs[at])
        lines = map(self._batch.lines.__getitem__, locs)
        listed = list(map(Listed, urls, repeat(self._number), lines))
        mentions = partial(zip, entries, listed, strict=True)
        if links := children.get("xhtml:link"):
            extension_rules.check_links(links, mentions(), self._complain)
        if "image:image" in children:
            extension_rules.check_images(mentions(), self._complain)
        if "video:video" in children:
            extension_rules.check_videos(mentions(), self._clock, self._complain)
        if "news:news" in children:
            extension_rules.check_news(mentions(), self._clock, self._complain)
            self._articles += sum(mention.news for mention in listed)
        self._listings.add(listed)

    def _complain(self, code: str, message: str, element: Element) -> None:
        if not self._owners:
            self._owners = {part: entry for entry in self._batch.entries for part in entry.iter()}
        self._add(code, message, self._batch.lines[element], value_of(self._owners[element], "loc"))

    def _add(
        self, code: str, message: str, line: int | None = None, url: str | None = None
    ) -> None:
        as_note = self._file.ours and code in _NOTES_IN_OUR_FILES
        self._findings.add(code, message, self._file.name, line, url, as_note=as_note)
