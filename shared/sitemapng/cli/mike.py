"""The `mike` command."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from sitemapng.cli.flags import base_url_option, config_option, exclude_option, read_config
from sitemapng.cli.reporting import reporting, say
from sitemapng.mike.branch import Branch
from sitemapng.mike.deployment import Deployment
from sitemapng.mike.sitemaps import Sitemaps
from sitemapng.model.display import for_display, printable
from sitemapng.model.problems import SitemapError
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.zensical.project import Project, config_in, is_config


@click.command()
@click.argument("version", required=False)
@click.option("-p", "--push", is_flag=True, help="Push the branch, with mike's commits.")
@click.option(
    "-F",
    "--config-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The config of MkDocs or Zensical.  [default: the one in the current folder]",
)
@click.option("-b", "--branch", metavar="NAME", help="[default: remote_branch, or gh-pages]")
@click.option("-r", "--remote", metavar="NAME", help="[default: remote_name, or origin]")
@click.option("--deploy-prefix", metavar="PATH", help="[default: mike's deploy_prefix]")
@click.option(
    "--ignore-remote-status", is_flag=True, help="Do not compare the branch with the remote's."
)
@config_option
@base_url_option
@exclude_option
def mike(
    version: str | None,
    push: bool,
    config_file: Path | None,
    branch: str | None,
    remote: str | None,
    deploy_prefix: str | None,
    ignore_remote_status: bool,
    config_path: Path | None,
    base_url: str | None,
    exclude: tuple[str, ...],
) -> None:
    """Commit the sitemaps of the versions that mike deployed.

    Run it after `mike deploy`, with that VERSION. Without one, only the root's sitemap is written.
    """
    if is_config(config_path):
        config_file, config_path = config_path, None
    project = Project(config_file or _default_config())
    config = read_config(config_path, base_url=base_url)
    remote = remote or str(project.settings.get("remote_name") or "origin")
    branch = branch or str(project.settings.get("remote_branch") or "gh-pages")
    deployed = Branch(branch, remote, ignore_remote=ignore_remote_status)
    with (
        reporting() as (problems, progress),
        system_errors_explained(),
        TemporaryDirectory(prefix="sitemapng-") as temporary,
    ):
        deployed.extract(files := Path(temporary).resolve())
        deployment = Deployment(files, project, deploy_prefix, config.base_url)
        sitemaps = Sitemaps(deployed, deployment, config, problems, progress)
        own = None if version is None else sitemaps.write_version(deployment.find(version))
        root = sitemaps.write_root(exclude)
        changed = deployed.commit(files)
    if own:
        say(f"Version {version}: {own.summary}.")
    say(f"Root: {root.summary}.")
    for url in root.sitemaps:
        say(f"Sitemap: {url}")
    if changed:
        say(printable(f"Committed to {branch}: {', '.join(changed)}"))
    else:
        say("No sitemap has changed, so nothing was committed.")
    if push:
        deployed.push()
        say(f"Pushed {branch} to {for_display(remote)}.")


def _default_config() -> Path:
    # mike builds with ProperDocs where that is installed.
    if path := next(Path().glob("properdocs.y*ml"), None) or config_in(Path.cwd()):
        return path
    raise SitemapError(
        "there is no mkdocs.yml or zensical.toml here. Run this where you run mike, or pass "
        "--config-file."
    )
