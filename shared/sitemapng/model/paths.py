"""Inside the engine, a file's name has `/` between its folders on every system."""

from os import PathLike, fspath, sep


def with_slashes(path: str | PathLike[str]) -> str:
    """For a path as it enters. Outside Windows, a backslash is part of a name, and stays."""
    return fspath(path).replace(sep, "/")
