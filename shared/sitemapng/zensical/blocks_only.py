"""Cut a rendering short when only the files that it reads matter."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from markdown import Extension
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

# These read a page's files before its blocks are parsed, or while they are, except for `b64`.
_KNOWN_PACKAGES = (
    "markdown.", "pymdownx.", "zensical.", "material.", "mkdocstrings.", "mkdocs_autorefs.",
)  # fmt: skip
_EMBEDS_IMAGES = "pymdownx.b64"
_FIRST, _LAST = 10_000, -10_000
# Of their blocks, only those of mkdocstrings read files.
_API_MARK = ":::"
# Its Python handler shows the same objects and docstrings without these, and is faster.
_NO_EXTRAS = dict.fromkeys(
    ("show_source", "show_signature", "separate_signature", "summary"), False
)


class BlocksOnly(Extension):  # type: ignore[misc]
    """Stops a rendering as soon as no later step can read a file."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        options = settings["mdx_configs"]
        icons = options.get("pymdownx.emoji", {}).get("options", {}).get("custom_icons", ())
        themes = {Path(folder).resolve() for folder in settings.get("theme_dirs", ())}
        has_own_icons = any(themes.isdisjoint(Path(each, "-").resolve().parents) for each in icons)
        self._options_may_read = has_own_icons or not all(map(_is_known, _functions_in(options)))
        handlers = options.get("zensical.extensions.mkdocstrings", {}).get("handlers") or {}
        if python := handlers.get("python"):
            python["options"] = (python.get("options") or {}) | _NO_EXTRAS

    def extendMarkdown(self, md: Any) -> None:
        """It must be the last extension, to see what all others have added."""
        others = [each for each in md.registeredExtensions if isinstance(each, Extension)]
        later = (*others, *md.inlinePatterns, *md.treeprocessors, *md.postprocessors)
        if not self._options_may_read and all(map(_is_known, later)):
            md.treeprocessors.register(_Stop(md), "sitemapng", _FIRST)
            if all(map(_is_known, md.parser.blockprocessors)):
                md.preprocessors.register(_SkipPlainBlocks(md), "sitemapng", _LAST)


class _SkipPlainBlocks(Preprocessor):  # type: ignore[misc]
    def run(self, lines: list[str]) -> list[str]:
        return lines if any(_API_MARK in line for line in lines) else []


class _Stop(Treeprocessor):  # type: ignore[misc]
    def run(self, root: Any) -> None:
        root.clear()


def _is_known(step: object) -> bool:
    module = getattr(step, "__module__", None) or ""
    return module.startswith(_KNOWN_PACKAGES) and module != _EMBEDS_IMAGES


def _functions_in(option: object) -> Iterator[object]:
    """Such as the formatter with which markdown-exec runs inline code."""
    if callable(option):
        yield option
    elif isinstance(option, dict | list | tuple):
        items: Iterable[object] = option.values() if isinstance(option, dict) else option
        for item in items:
            yield from _functions_in(item)
