"""The `check` command."""

import json

import click
import msgspec

from sitemapng import audit
from sitemapng.audit import render
from sitemapng.audit.findings import DEFAULT_EXAMPLES
from sitemapng.audit.live import DEFAULT_MAX_PAGES
from sitemapng.cli.flags import base_url_option
from sitemapng.cli.reporting import reporting, say

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}

allow_host_option = click.option(
    "--allow-host",
    "allow_hosts",
    metavar="HOST",
    multiple=True,
    help="Also fetch from this host, if an index or a redirect leads to it. Can be repeated.",
)


def echo_json(value: object) -> None:
    # In ASCII, so that no character of a sitemap can act on a terminal.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2).replace("##[", "##\\u005b"))


@click.command()
@click.argument("target")
@base_url_option
@click.option(
    "--pages/--no-pages",
    default=None,
    help="Compare the URLs with their pages.  [default: for a folder only]",
)
@click.option(
    "--ignore",
    metavar="PATTERN",
    multiple=True,
    help=(
        "Do not compare URLs that match this .gitignore-style pattern with their pages. Can be "
        "repeated."
    ),
)
@click.option(
    "--max-pages",
    type=click.IntRange(min=1),
    metavar="N",
    default=DEFAULT_MAX_PAGES,
    show_default=True,
    help="The maximum number of pages to fetch from a live site.",
)
@allow_host_option
@click.option("--strict", is_flag=True, help="Exit with status 1 on warnings too.")
@click.option(
    "--examples",
    type=click.IntRange(min=1),
    metavar="N",
    default=DEFAULT_EXAMPLES,
    show_default=True,
    help="How many findings of each kind to show.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--github", is_flag=True, help="Print annotations for GitHub Actions.")
def check(
    target: str,
    base_url: str | None,
    pages: bool | None,
    ignore: tuple[str, ...],
    max_pages: int,
    allow_hosts: tuple[str, ...],
    strict: bool,
    examples: int,
    as_json: bool,
    github: bool,
) -> None:
    """Check sitemaps for errors. TARGET is a built site's folder, a file or a URL."""
    if as_json and github:
        raise click.UsageError("Choose --json or --github, not both.")
    with reporting() as (_, progress):
        report = audit.check(
            target,
            base_url,
            pages=pages,
            ignore=ignore,
            allow_hosts=allow_hosts,
            max_pages=max_pages,
            examples=examples,
            progress=progress,
        )
    if as_json:
        echo_json(report)
    else:
        for line in render.annotations(report) if github else render.report_lines(report, _style):
            click.echo(line)
    say(render.summary(report))
    if not report.passed(strict=strict):
        raise click.exceptions.Exit(1)


def _style(text: str, severity: str) -> str:
    return click.style(text, fg=_COLOURS[severity], bold=True)
