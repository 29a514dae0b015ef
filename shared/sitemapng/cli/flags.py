"""The options that several commands share."""

from pathlib import Path

import click

from sitemapng.config import CONFIG_NAME, Config, load_config, parse_config
from sitemapng.model.options import percent
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.model.values import states_rule


def check_base_url(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    try:
        return value if value is None else BaseUrl(value).url
    except UrlError as error:
        raise click.BadParameter(
            f"{error}. Give a full URL, such as https://example.org/"
        ) from None


def check_percent(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    try:
        return value if value is None else f"{percent(value):f}%"
    except ValueError as error:
        raise click.BadParameter(f"it {error}" if states_rule(error) else str(error)) from None


config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The config file.  [default: {CONFIG_NAME}, if it exists]",
)
base_url_option = click.option(
    "--base-url",
    metavar="URL",
    callback=check_base_url,
    help="The site's public URL. Every listed URL starts with it.",
)
exclude_option = click.option(
    "--exclude",
    metavar="PATTERN",
    multiple=True,
    help="Also leave out the URL paths that match, as in .gitignore. Can be repeated.",
)


def read_config(path: Path | None, **overrides: object) -> Config:
    """The config file's options, under those that the command line gave."""
    if path is None and not Path(CONFIG_NAME).exists():
        config = parse_config({})
    else:
        config = load_config(path or CONFIG_NAME)
    return config.replace(**{key: value for key, value in overrides.items() if value is not None})
