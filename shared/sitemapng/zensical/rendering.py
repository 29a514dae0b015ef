"""Render each page's Markdown again, as Zensical did, to see which files it includes.

It runs the project's code from the project's folder, so it has a process of its own. The caller
can be a web app with many threads.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Hashable, Mapping
from contextlib import closing
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sitemapng.config import Config, parse_config
from sitemapng.hosts import Build
from sitemapng.model.problems import Problems
from sitemapng.zensical.markdown_files import MarkdownFile
from sitemapng.zensical.project import Project

_LOSS = "so changes to included files do not affect a page's date"
_COLOURS = "pymdownx.highlight"
_START = f"""
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import main
main()
"""


class Rendering:
    """Each page's HTML before the theme, and its other sources, by its built file."""

    def __init__(self) -> None:
        self.articles: dict[str, str] = {}
        self.includes: Mapping[Hashable, tuple[str, ...]] = {}


def render(
    project: Project, pages: Mapping[str, MarkdownFile], config: Config, problems: Problems
) -> Rendering:
    if find_spec("zensical") is None:
        message = (
            f"Zensical is not installed in the same environment as sitemapng, {_LOSS}. Install "
            "both together."
        )
        problems.warn("no-zensical", message)
        return Rendering()
    # Our modules first, and then the project's, which `python -m zensical` would find.
    paths = [*map(os.path.abspath, sys.path), str(project.folder)]
    try:
        answer = subprocess.run(
            [sys.executable, "-P", "-c", _START],
            input=pickle.dumps(paths) + pickle.dumps((project.path, pages, config)),
            stdout=subprocess.PIPE,
            cwd=project.folder,
            check=True,
        )
        result: tuple[Rendering, Problems] = pickle.loads(answer.stdout)
    except (OSError, subprocess.CalledProcessError, EOFError, pickle.UnpicklingError) as error:
        problems.warn("no-rendering", f"the pages cannot be rendered, {_LOSS}: {error}")
        return Rendering()
    problems.absorb(result[1])
    return result[0]


def main() -> None:
    # Ctrl-C reaches this process too, and only the caller should report it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What the project's code prints is not part of the answer.
        path, pages, config = pickle.load(sys.stdin.buffer)
        problems = Problems()
        pickle.dump((_render(path, pages, config, problems), problems), answer)


def _render(
    path: Path, pages: Mapping[str, MarkdownFile], config: Config, problems: Problems
) -> Rendering:
    result = Rendering()
    # The project's extensions and macros can raise anything, and cost a page only its includes.
    try:
        settings = _load(path, config)
        render_page = import_module("zensical.markdown.render").render
    except Exception as error:
        problems.warn("no-rendering", f"Zensical cannot load {path}, {_LOSS}: {error}")
        return result
    # The caller fetches the history and publishes. This build only watches.
    build = Build(
        parse_config({}, config.folder), path.parent, settings.get("theme_dirs", ()), preview=True
    )
    for file, source in pages.items():
        build.start_page()
        try:
            url, metadata = file.removesuffix("index.html"), json.dumps(source.metadata)
            rendered = render_page(source.markdown, source.name, url, metadata)
        except Exception as error:
            problems.warn("no-rendering", f"it cannot be rendered, {_LOSS}: {error}", source.name)
        else:
            if config.has_ledger or config.images:  # Otherwise the rendering was cut short.
                result.articles[file] = str(rendered["content"])
            build.finish_page(file, source.path, is_empty=not source.markdown.strip())
    with closing(build):
        build.finish_pages()
    result.includes = build.includes
    problems.absorb(build.problems)
    return result


def _load(path: Path, config: Config) -> dict[str, Any]:
    settings: dict[str, Any] = import_module("zensical.config").parse_config(str(path))
    extensions = settings["mdx_configs"]
    if mkdocstrings := extensions.get("zensical.extensions.mkdocstrings"):
        import_module("mkdocstrings")  # The watcher looks for it.
        # Other sites' inventories would be downloaded, only to make links.
        for handler in (mkdocstrings.get("handlers") or {}).values():
            for key in ("inventories", "import"):
                handler.pop(key, None)
    names = settings["markdown_extensions"]
    # Colouring code is slow. It adds line numbers to the text, which an old ledger compares.
    if not config.has_ledger and (_COLOURS in names or "pymdownx.superfences" in names):
        extensions.setdefault(_COLOURS, {})["use_pygments"] = False
        if _COLOURS not in names:
            names.append(_COLOURS)
    if not (config.has_ledger or config.images):
        from sitemapng.zensical.blocks_only import BlocksOnly

        names.append(BlocksOnly(settings))
    return settings
