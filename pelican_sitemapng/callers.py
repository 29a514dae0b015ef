"""Read from the call stack what no Pelican signal provides."""

import traceback
from argparse import Namespace

from pelican import Pelican


def active_pelicans() -> list[Pelican]:
    """Each Pelican object that is being set up or running now, the innermost first."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
    return [owner for owner in owners if isinstance(owner, Pelican)]


def command_arguments() -> Namespace | None:
    """The arguments of the `pelican` command, unless a script has started the build."""
    for frame, _ in traceback.walk_stack(None):
        if frame.f_globals.get("__name__") == "pelican":
            for value in list(frame.f_locals.values()):
                if isinstance(value, Namespace):
                    return value
    return None
