"""The `plugins` and `schema` commands."""

import json
from pathlib import Path
from typing import Any

import click

from sitemapng.cli.flags import config_option, read_config
from sitemapng.cli.mkdocs_schema import mkdocs_schema
from sitemapng.plugins import COMMON_OPTIONS, check_instances, options_schema, plugin_types


@click.command()
@config_option
def plugins(config_path: Path | None) -> None:
    """List the providers, transforms and writers.

    It shows each available type with its options, and what the config sets up.
    """
    config = read_config(config_path)
    for kind in COMMON_OPTIONS:
        click.secho(kind.capitalize(), bold=True)
        for found in plugin_types(kind):
            name = click.style(found.name, bold=True)
            click.echo(f"  {name} ({found.package} {found.version}): {found.description}")
            for option, schema in found.schema["properties"].items():
                line = _describe(schema, required=option in found.schema["required"])
                click.echo(f"      {option:<16} {line}")
        click.echo()
    check_instances(config)
    click.secho("Configured", bold=True)
    # Only names and types: an option can hold a password.
    for kind in COMMON_OPTIONS:
        for name, options in getattr(config, kind).items():
            click.echo(f"  {kind}.{name}: {options['type']}")
    if not config.writers:
        click.echo("  writers.xml: xml (the default)")


@click.command()
@click.option("--mkdocs", is_flag=True, help="Describe mkdocs.yml instead of sitemapng.toml.")
def schema(mkdocs: bool) -> None:
    """Print the JSON Schema of the options."""
    click.echo(json.dumps(mkdocs_schema() if mkdocs else options_schema(), indent=2))


def _describe(option: dict[str, Any], *, required: bool) -> str:
    text: str = option.get("description", "")
    if required:
        return f"{text} Required."
    default = option.get("default")
    return text if default in (None, [], {}) else f"{text} Default: {json.dumps(default)}."
