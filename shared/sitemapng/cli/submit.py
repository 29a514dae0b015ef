"""The `submit` command."""

import os
import sys
from pathlib import Path

import click
import msgspec

from sitemapng import audit
from sitemapng.audit.comparing import all_added
from sitemapng.audit.indexnow import IndexNow, Submission
from sitemapng.cli.check import allow_host_option, echo_json
from sitemapng.cli.diff import tell_warnings
from sitemapng.cli.flags import base_url_option, config_option, read_config
from sitemapng.cli.reporting import say
from sitemapng.config import CONFIG_NAME
from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError, plural
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.sitemaps.discovery import is_url


@click.command()
@click.argument("sources", metavar="DIFF.json | OLD NEW | --all SITE", nargs=-1)
@click.option("--all", "whole_site", is_flag=True, help="Send every URL in SITE's sitemaps.")
@config_option
@base_url_option
@click.option(
    "--key",
    metavar="KEY",
    envvar="SITEMAPNG_INDEXNOW_KEY",
    show_envvar=True,
    help="The IndexNow key.  [default: indexnow_key in the config]",
)
@click.option(
    "--endpoint",
    metavar="URL",
    help="The IndexNow endpoint to send the URLs to.  [default: indexnow_endpoint in the config]",
)
@click.option(
    "--wait",
    type=click.IntRange(min=0),
    metavar="SECONDS",
    default=0,
    help="How long to wait for the key file to go live.",
)
@allow_host_option
@click.option("--dry-run", is_flag=True, help="Print the requests as JSON, and send nothing.")
def submit(
    sources: tuple[str, ...],
    whole_site: bool,
    config_path: Path | None,
    base_url: str | None,
    key: str | None,
    endpoint: str | None,
    wait: int,
    allow_hosts: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Tell IndexNow what a deployment changed.

    Give a file that `diff --json` wrote before the deployment (- is stdin), or OLD and NEW.
    To send a whole site once, give --all and its folder, sitemap or URL.
    """
    is_diff = len(sources) == 2 or (len(sources) == 1 and not _is_site(sources[0]))
    if not (len(sources) == 1 if whole_site else is_diff):
        raise click.UsageError("Give a file that `diff --json` wrote, OLD and NEW, or --all SITE.")
    config = read_config(
        config_path, base_url=base_url, indexnow_key=key, indexnow_endpoint=endpoint
    )
    if config.indexnow_key is None:
        raise SitemapError(f"there is no key: pass --key, or set indexnow_key in {CONFIG_NAME}")
    service = IndexNow(config.indexnow_endpoint, say)
    if whole_site:
        changes = all_added(sources[0], config.base_url, allow_hosts)
        tell_warnings(changes)
    elif len(sources) == 1:
        changes = _saved_diff(sources[0])
    else:
        old, new = sources
        changes = audit.diff(
            old, new, base_url=config.base_url, allow_hosts=allow_hosts, moves=False
        )
        tell_warnings(changes)
    submission = Submission(changes, config.indexnow_key, config.base_url)
    if outside := submission.outside:
        say(
            f"{click.style('Warning:', fg='yellow')} {plural(len(outside), 'URL')} left out, "
            f"as the key covers only {config.base_url}. The first is {outside[0]}"
        )
    what = f"{plural(submission.count, 'URL')} in {plural(len(submission.batches), 'request')}"
    if dry_run:
        echo_json(submission.batches)
        say(f"Would send {what} to {service.endpoint}")
    elif submission.batches:
        service.send(submission, wait)
        say(f"Sent {what} to {service.endpoint}")
    else:
        say("Nothing has changed, so nothing was sent.")


def _is_site(source: str) -> bool:
    return is_url(source) or os.path.isdir(source)


def _saved_diff(name: str) -> audit.Diff:
    with system_errors_explained():
        content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=audit.Diff)
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text"
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error)
    raise SitemapError(
        f"{for_display(name)} is not a saved diff ({cause}). "
        "Write one with: sitemapng diff OLD NEW --save FILE"
    )
