"""Cut a rendering short when only the files that it reads matter."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from markdown import Extension
from markdown.treeprocessors import Treeprocessor

# These read a page's files before its blocks are parsed, or while they are, except for `b64`.
_KNOWN_PACKAGES = (
    "markdown.", "pymdownx.", "zensical.", "material.", "mkdocstrings.", "mkdocs_autorefs.",
)  # fmt: skip
_EMBEDS_IMAGES = "pymdownx.b64"
_FIRST = 10_000


class BlocksOnly(Extension):  # type: ignore[misc]
    """Stops a rendering once the blocks are parsed, unless a later step may read a file."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        options = settings["mdx_configs"]
        icons = options.get("pymdownx.emoji", {}).get("options", {}).get("custom_icons", ())
        themes = {Path(folder).resolve() for folder in settings.get("theme_dirs", ())}
        has_own_icons = any(themes.isdisjoint(Path(each, "-").resolve().parents) for each in icons)
        self._options_may_read = has_own_icons or not all(map(_is_known, _functions_in(options)))

    def extendMarkdown(self, md: Any) -> None:
        """It must be the last extension, to see what all others have added."""
        others = [each for each in md.registeredExtensions if isinstance(each, Extension)]
        later = (*others, *md.inlinePatterns, *md.treeprocessors, *md.postprocessors)
        if not self._options_may_read and all(map(_is_known, later)):
            md.treeprocessors.register(_Stop(md), "sitemapng", _FIRST)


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
