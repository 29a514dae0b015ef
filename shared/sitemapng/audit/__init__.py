"""Check any tool's sitemaps, compare two sets of them, and tell IndexNow the difference."""

from sitemapng.audit.checking import check
from sitemapng.audit.comparing import Diff, diff
from sitemapng.audit.findings import Finding, Kind, Report

__all__ = ["Diff", "Finding", "Kind", "Report", "check", "diff"]
