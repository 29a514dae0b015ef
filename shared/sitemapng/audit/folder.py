"""Compare the listed URLs with the pages of a built folder."""

import os
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sitemapng.audit.copies import is_copy, without_language
from sitemapng.audit.findings import Findings
from sitemapng.audit.listed_urls import Listed, ListedUrls
from sitemapng.audit.page_findings import PageFindings, fault_for, other_spelling
from sitemapng.audit.scope import outside
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import plural
from sitemapng.model.reasons import Objection, Reason
from sitemapng.model.spellings import path_of_file
from sitemapng.model.urls import BaseUrl
from sitemapng.pages import site_files
from sitemapng.pages.facts import PageFacts, inspect
from sitemapng.pages.non_pages import is_html, why_no_page
from sitemapng.services.folder_rules import FolderRules
from sitemapng.sitemaps.own_files import is_marked

# How the pages and files of a folder are listed: `a/` or `a.html`, but not `a` or `a/?b`.
_SPELT_AS_BUILT = re.compile(r"([^?]*(/|\.\w+))?")


class FolderPages:
    """With `insist`, a URL without a file is reported even if something else may serve it."""

    def __init__(
        self,
        folder: Path,
        base: BaseUrl,
        findings: Findings,
        listings: ListedUrls,
        *,
        ignore: Patterns,
        insist: bool,
    ) -> None:
        self._listings = listings
        self._files = files = listings.files
        self.page_findings = PageFindings(findings, files)
        self._folder = folder
        self._base = base
        self._findings = findings
        self._ignore = ignore
        self._insist = insist
        self._drafts = Patterns(site_files.DRAFTS)
        self._rules = FolderRules(folder, base)
        self._pages = frozenset(filter(is_html, site_files.walk(folder)))
        self._unlisted = set(self._pages)
        self._has_pages = any(not is_marked(folder / file, file) for file in self._unlisted)
        self._elsewhere = 0
        # A text file cannot hold our mark, so it may be ours unless another tool's XML is here.
        all_ours = all(file.ours or file.name.endswith((".txt", ".txt.gz")) for file in files)
        self._may_be_provided = [(all_ours or file.ours) and not file.built_only for file in files]
        # By sitemap file: its missing pages, until it proves to list this folder at all.
        self._doubts: defaultdict[int, Findings] = defaultdict(lambda: Findings(findings.examples))
        self._lists_folder: set[int] = set()

    def add(self, mentions: list[Listed]) -> None:
        """Compare some URLs, among which are all spellings of each page."""
        if not (self._has_pages or self._insist or self._ignore):
            urls = [listed.url for listed in mentions]
            self._elsewhere += len(urls) - len(outside(self._base, urls))
            return
        firsts: dict[tuple[object, ...], Listed] = {}
        for listed in mentions:
            file = self._add(listed)
            # A query can make many pages of one file.
            if file and "?" not in listed.url:
                first = firsts.setdefault((file, *self._listings.set_of(listed)), listed)
                if first is not listed:
                    self._listings.add_duplicate(listed, first)

    def _add(self, listed: Listed) -> str | None:
        """Return the file that it was compared with."""
        path = self._base.below(listed.url)
        if path is None or self._ignore.match(path):
            return None
        # Our built pages always had a file, but a provider's URLs may never have had one.
        may_be_provided = self._may_be_provided[listed.file] and not self._insist
        if not (self._has_pages or self._insist) or (may_be_provided and "?" in path):
            self._elsewhere += 1
        elif file := self._rules.file_for(listed.url):
            self._lists_folder.add(listed.file)
            self._compare(listed, file)
            return file
        elif reason := self._rules.service.objection(listed.url):
            self.page_findings.add(listed, fault_for(reason))
        elif self._rules.service.rewrites(listed.url):
            self.page_findings.add(listed, None)
        elif may_be_provided:
            self._doubt(listed, path)
        else:
            self.page_findings.add(listed, ("page-missing", "the folder has no file for it"))
        return None

    def finish(self, *, complete: bool) -> None:
        """Without all the sitemaps, nobody can say what is not listed."""
        for number, doubts in self._doubts.items():
            if number in self._lists_folder:
                self._findings.merge(doubts)
                self.page_findings.count += doubts.total()
            else:
                self._elsewhere += doubts.total()
        if self._elsewhere:
            cause = "no matching file" if self._has_pages else "no HTML"
            message = (
                f"{plural(self._elsewhere, 'URL')} could not be compared with a page, because the "
                f"folder holds {cause}"
            )
            self._findings.add("pages-elsewhere", message, str(self._folder))
        for where, message in self._rules.service.skipped.items():
            self._findings.add("rule-skipped", message, where)
        self.page_findings.finish()
        for file in sorted(self._unlisted) if complete else ():
            self._check_unlisted(file)

    def _compare(self, listed: Listed, file: str) -> None:
        self._unlisted.discard(file)
        if self._rules.service.lowers_case and is_html(file) and _has_capitals(listed.url):
            message = "Netlify redirects it to its spelling in lower case"
            name = self._files[listed.file].name
            self._findings.add("url-mixed-case", message, name, listed.line, listed.url)
        facts = self._inspect(file, listed.url)
        objection = fault_for(self._reason_against(facts))
        if objection is None and is_html(file):
            match why_no_page(file, facts.html):
                case Reason.ERROR_PAGE, _:
                    objection = "page-error", "its name suggests that it is an error page"
                case _, kind:
                    objection = "page-none", f"it is {kind}"
        self.page_findings.add(listed, objection or other_spelling(facts), facts.html)

    def _reason_against(self, facts: PageFacts) -> Objection | None:
        """The same rules as in a dump, under a sub-path too."""
        return facts.objection() or self._rules.objection(facts.url)

    def _inspect(self, file: str, url: str) -> PageFacts:
        html = site_files.read_html(self._folder / file, "--ignore") if is_html(file) else b""
        return inspect(html, url)

    def _doubt(self, listed: Listed, path: str) -> None:
        """The page may have been lost after the build, or have come from a provider."""
        top, _, rest = path.partition("/")
        has_folder = os.path.isdir(f"{self._folder}/{unquote(top)}")
        if not _SPELT_AS_BUILT.fullmatch(path) or (rest and not has_folder):
            self._elsewhere += 1
            return
        objection = "page-absent", "the folder has no file for it"
        if has_folder:
            self.page_findings.add(listed, objection)
        else:
            name = self._files[listed.file].name
            self._doubts[listed.file].add(*objection, name, listed.line, listed.url)

    def _check_unlisted(self, file: str) -> None:
        path = path_of_file(file)
        url = self._base.url + path
        if self._drafts.match(path) or self._ignore.match(path):
            return
        facts = self._inspect(file, url)
        reason = why_no_page(file, facts.html) or self._reason_against(facts)
        # A dump asks the rules about the spelling that it would list.
        reason = reason or self._rules.objection(url, file)
        if reason is None and not self._is_untranslated_copy(file, facts):
            message = "the page is indexable but not listed"
            self._findings.add("page-unlisted", message, str(self._folder / file), url=url)

    def _is_untranslated_copy(self, file: str, facts: PageFacts) -> bool:
        """Our plugins leave those out on purpose."""
        originals = self._listed_versions.get(without_language(file), ())
        return any(is_copy(facts, self._inspect(original, facts.url)) for original in originals)

    @cached_property
    def _listed_versions(self) -> dict[str, list[str]]:
        versions = defaultdict(list)
        if any(sitemap.ours for sitemap in self._files):
            for file in self._pages - self._unlisted:
                versions[without_language(file)].append(file)
        return versions


def _has_capitals(url: str) -> bool:
    path = unquote(urlsplit(url).path)
    return path != path.lower()
