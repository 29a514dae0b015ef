"""The `diff` command."""

from pathlib import Path

import click
import msgspec

from sitemapng import audit
from sitemapng.audit import render
from sitemapng.cli.check import allow_host_option, echo_json
from sitemapng.cli.flags import base_url_option, check_percent
from sitemapng.cli.reporting import say
from sitemapng.model.display import printable
from sitemapng.model.options import percent
from sitemapng.model.problems import SitemapError
from sitemapng.model.system_errors import system_errors_explained, writing_to


def tell_warnings(result: audit.Diff) -> None:
    for warning in result.warnings:
        say(f"{click.style('Warning:', fg='yellow')} {printable(warning)}")


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--max-removed",
    metavar="PERCENT",
    callback=check_percent,
    help=(
        "Exit with status 1 if more than this share of OLD's URLs, such as 10%, was removed "
        "without a redirect."
    ),
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the JSON to this file, for `submit`.",
)
@click.option(
    "--allow-broken-old", is_flag=True, help="Continue even if some files of OLD cannot be read."
)
@base_url_option
@allow_host_option
def diff(
    old: str,
    new: str,
    max_removed: str | None,
    as_json: bool,
    markdown: bool,
    save: Path | None,
    allow_broken_old: bool,
    base_url: str | None,
    allow_hosts: tuple[str, ...],
) -> None:
    """Show the URLs that were added, removed and changed.

    OLD and NEW are each a folder, a file or a URL.
    """
    if as_json and markdown:
        raise click.UsageError("Choose --json or --markdown. --save FILE writes the JSON as well.")
    result = audit.diff(
        old, new, base_url=base_url, allow_hosts=allow_hosts, allow_broken_old=allow_broken_old
    )
    if save:
        with system_errors_explained(), writing_to(save):
            save.write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    if as_json:
        echo_json(result)
    elif text := "\n".join(render.diff_markdown(result) if markdown else render.diff_lines(result)):
        click.echo(text)
    tell_warnings(result)
    say(render.diff_summary(result))
    if max_removed is not None and result.removed_percent > percent(max_removed):
        raise SitemapError(
            f"{len(result.gone):,} of {result.old_count:,} URLs are gone, more than the "
            f"{percent(max_removed):g}% that --max-removed allows"
        )
