"""The `sitemapng` command. Data goes to stdout, and all else to stderr."""

import gc
import io
import signal
import sys
from importlib import import_module
from typing import Any

import click

from sitemapng.model.problems import SitemapError

# Each command's module. Only the one that runs is imported.
_COMMANDS = {
    "dump": "dump",
    "run": "dump",
    "export": "dump",
    "mike": "mike",
    "check": "check",
    "diff": "diff",
    "submit": "submit",
    "serve": "serve",
    "ui": "ui",
    "plugins": "describe",
    "schema": "describe",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SitemapError as error:
            if ctx.params["traceback"]:
                raise
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--traceback", is_flag=True, help="Show the Python traceback of an error.")
@click.version_option(package_name="sitemapng")
@click.pass_context
def commands(ctx: click.Context, traceback: bool) -> None:
    """Build, check, compare, submit and serve the sitemaps of any site."""
    # A server must not fork, so only the commands that build once and end may.
    if _COMMANDS[ctx.invoked_subcommand or ""] == "dump":
        from sitemapng.storage import workers

        workers.may_fork = True


def main() -> None:
    # Leave as on Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A batch makes thousands of lists, and by default every 700 start a garbage collection.
    gc.set_threshold(50_000)
    # A URL can hold characters that the output's encoding lacks. stderr escapes them already.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    commands(sys.argv[1:], prog_name="sitemapng")
