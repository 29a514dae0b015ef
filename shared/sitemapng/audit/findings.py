"""What a check found. A million findings of one kind give a short list and a count."""

from collections import Counter, defaultdict

from msgspec import Struct

from sitemapng.audit.codes import RULES, SEVERITIES, Severity
from sitemapng.model.display import hide_credentials

DEFAULT_EXAMPLES = 10
_MAX_TEXT_LENGTH = 2_100


class Finding(Struct, frozen=True):
    """One thing to correct. `message`, `file` and `url` can hold any text from the sitemap."""

    code: str
    severity: Severity
    message: str
    file: str
    line: int | None
    url: str | None
    cure: str


class Kind(Struct, frozen=True):
    """How many findings have one code, counting those that were folded away."""

    code: str
    severity: Severity
    count: int


class Report(Struct, frozen=True, kw_only=True):
    """The result of a check, the gravest findings first."""

    target: str
    base_url: str | None
    files: int
    urls: int
    # How many listed URLs were compared with their pages.
    pages: int
    errors: int
    warnings: int
    notes: int
    kinds: list[Kind]
    findings: list[Finding]

    def passed(self, *, strict: bool = False) -> bool:
        return not (self.errors or (strict and self.warnings))


class Findings:
    """Counts all findings, and keeps the first of each kind by file and line."""

    def __init__(self, examples: int) -> None:
        self.examples = examples
        self._counts: Counter[tuple[str, Severity]] = Counter()
        self._kept: defaultdict[tuple[str, Severity], list[Finding]] = defaultdict(list)
        # Once a kind has enough examples, one after this file and line needs only counting.
        self._last_kept: dict[tuple[str, Severity], tuple[str, int]] = {}

    def add(
        self,
        code: str,
        message: str,
        file: str,
        line: int | None = None,
        url: str | None = None,
        *,
        as_note: bool = False,
    ) -> None:
        severity = "note" if as_note else RULES[code].severity
        self._counts[code, severity] += 1
        if (last := self._last_kept.get((code, severity))) and (file, line or 0) > last:
            return
        url = hide_credentials(url[:4_096])[:_MAX_TEXT_LENGTH] if url else None
        self._keep(
            Finding(code, severity, message[:_MAX_TEXT_LENGTH], file, line, url, RULES[code].cure)
        )

    def merge(self, other: "Findings") -> None:
        self._counts += other._counts
        for finding in other.kept():
            self._keep(finding)

    def total(self, severity: Severity | None = None) -> int:
        return sum(kind.count for kind in self.kinds() if severity in (None, kind.severity))

    def kinds(self) -> list[Kind]:
        kinds = (Kind(code, severity, count) for (code, severity), count in self._counts.items())
        return sorted(kinds, key=lambda kind: (SEVERITIES.index(kind.severity), kind.code))

    def kept(self) -> list[Finding]:
        return [
            finding
            for kind in self.kinds()
            for finding in self._first(self._kept[kind.code, kind.severity])
        ]

    def _keep(self, finding: Finding) -> None:
        kept = self._kept[finding.code, finding.severity]
        kept.append(finding)
        if len(kept) > 4 * self.examples:
            kept[:] = self._first(kept)
            for last in kept[-1:]:
                self._last_kept[finding.code, finding.severity] = last.file, last.line or 0

    def _first(self, findings: list[Finding]) -> list[Finding]:
        ordered = sorted(findings, key=lambda found: (found.file, found.line or 0, found.url or ""))
        return ordered[: self.examples]
