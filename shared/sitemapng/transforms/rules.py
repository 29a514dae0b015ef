"""Change entries by the pattern of their URL."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar

from msgspec import Meta

from sitemapng.config import PatternList
from sitemapng.contracts import Batches, Context
from sitemapng.model.batch import Batch
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.options import OptionError, Settings, check
from sitemapng.model.patterns import Paths, Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import UrlError
from sitemapng.model.values import clean_changefreq, clean_priority, clean_section
from sitemapng.storage.batches import batched

# The name of the transform that holds what was set on single entries in the admin page.
SWITCHES = "switches"
_RANKS_OF_A_TRANSFORM = 1_000_000


class Rule(Settings, frozen=True, kw_only=True):
    """What to set on the entries that match."""

    match: Annotated[
        PatternList, Meta(description="Patterns of the URL paths that this rule applies to.")
    ] = []
    url: Annotated[str | None, Meta(description="The URL of one page, instead of patterns.")] = None
    enabled: Annotated[bool | None, Meta(description="Whether the matching pages are listed.")] = (
        None
    )
    section: Annotated[
        str | None, Meta(description="The section to put the matching pages in.")
    ] = None
    priority: Annotated[
        float | None, Meta(description="The priority of the matching pages, between 0 and 1.")
    ] = None
    changefreq: Annotated[str | None, Meta(description="How often the matching pages change.")] = (
        None
    )

    def __post_init__(self) -> None:
        if bool(self.match) == bool(self.url):
            raise OptionError("", "needs either 'match' or 'url'")
        check("match", Patterns, self.match)
        check("section", clean_section, self.section)
        check("priority", clean_priority, self.priority)
        check("changefreq", clean_changefreq, self.changefreq)

    def apply_to(self, batch: Batch, rows: Iterable[int], rank: int, transform: str) -> None:
        """Set clean values. A row with no usable URL is no page, so no rule is about it."""
        reasons = batch["reason"]
        if not (rows := [row for row in rows if reasons[row] != Reason.INVALID]):
            return
        if self.enabled is not None:
            enabled, details = batch.writable("enabled"), batch.writable("detail")
            for row in rows:
                enabled[row] = self.enabled
                if reasons[row] is None:
                    details[row] = None if self.enabled else rule_of(transform)
        for field, value, clean in (
            ("group", self.section, clean_section),
            ("priority", self.priority, clean_priority),
            ("changefreq", self.changefreq, clean_changefreq),
        ):
            if value is not None:
                column, ruled, own = batch.writable(field), batch.writable("ruled"), clean(value)
                for row in rows:
                    column[row], ruled[row] = own, (ruled[row] or {}) | {field: rank}


class RulesTransform(Settings, frozen=True, kw_only=True):
    """Enable or disable entries, or set their section, priority or changefreq, by pattern."""

    reads_content: ClassVar[bool] = False
    is_harmless: ClassVar[bool] = True

    rules: Annotated[
        list[Rule],
        Meta(
            description=(
                "Later rules override earlier ones. A rule for an exact URL overrides all patterns."
            )
        ),
    ]

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        for batch in self.apply_to_batches(map(Batch.of, batched(entries)), context):
            yield from batch.entries()

    def apply_to_batches(self, batches: Batches, context: Context) -> Iterator[Batch]:
        """Clean entries stay clean, so the pipeline need not clean them again."""
        first_rank = list(context.config.transforms).index(context.name) * _RANKS_OF_A_TRANSFORM
        ranked = list(enumerate(sorted(self.rules, key=lambda rule: bool(rule.url)), first_rank))
        patterns = [(rank, rule, Patterns(rule.match)) for rank, rule in ranked if rule.match]
        exact = _ExactRules([(rank, rule) for rank, rule in ranked if rule.url], context)
        for batch in batches:
            if patterns:
                paths = Paths(
                    context.base.paths_of(batch["url"]), batch.columns.get("filename", ())
                )
                for rank, rule, pattern in patterns:
                    rule.apply_to(batch, pattern.select(paths), rank, context.name)
            if exact:
                exact.apply_to(batch)
            yield batch
        exact.report_unmatched()


def rule_of(transform: str) -> str:
    """The detail of an entry that a rule leaves out."""
    return f"a rule of '{transform}'"


class _ExactRules:
    """The rules that name one URL. Each holds for every spelling of its page."""

    def __init__(self, rules: list[tuple[int, Rule]], context: Context) -> None:
        self._context = context
        self._by_page: dict[str, list[tuple[int, Rule]]] = {}
        self._unmatched: dict[str, tuple[str, str | None]] = {}
        # Release 0.1.0 stored switches as whole URLs, without the base URL that they were for.
        self._old_switches: dict[str, str] = {}
        for rank, rule in rules:
            try:
                url = context.base.resolve(rule.url or "")
            except UrlError as error:
                message = f"'{for_display(rule.url)}' matches no URL: {error}"
                context.problems.warn("bad-rule", message)
                continue
            self._by_page.setdefault(page := page_of(url), []).append((rank, rule))
            self._unmatched[page] = url, rule.url
            if context.name == SWITCHES and rule.enabled is False and "://" in (rule.url or ""):
                self._old_switches[page] = url
        # The pages that an old switch would name if its base URL had a longer path than ours.
        self._may_mean = {
            context.base.identity + page.split("/", depth)[-1]: page
            for page in self._old_switches
            for depth in range(3, page.count("/") + 1)
        }
        self._ambiguous: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._by_page)

    def apply_to(self, batch: Batch) -> None:
        for row, page in enumerate(map(page_of, batch["url"])):
            for rank, rule in self._by_page.get(page, ()):
                self._unmatched.pop(page, None)
                rule.apply_to(batch, [row], rank, self._context.name)
            if page in self._may_mean:
                self._ambiguous.add(self._may_mean[page])

    def report_unmatched(self) -> None:
        """A page can come and go, but one outside every site of the config never comes."""
        base, sites = self._context.base, self._context.sites.all
        for page, (url, given) in self._unmatched.items():
            is_outside = all(site.base.below(url) is None for site in sites)
            if page in self._old_switches and (is_outside or page in self._ambiguous):
                raise SitemapError(
                    f"{url} was switched off, but matches no page below {base.url}. If the site "
                    "has moved, that page would now be listed. Change the rule's 'url' to the "
                    "page's path below the base URL, as in './private/', or remove the rule."
                )
            if is_outside:
                message = f"'{given}' matches no URL: {url} is not below {base.url}"
                self._context.problems.warn("bad-rule", message)
