"""The files of a built site: finding them, and reading one as HTML."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.spellings import encode_path, files_for

# Where Pelican builds its drafts. Nothing in their HTML tells.
DRAFTS = "/drafts/"
# As a tree, a page takes up to 30 times its size.
MAX_PAGE_BYTES = 50_000_000
_OUR_FILE = re.compile(r"robots\.txt|sitemap([.-].*|ng-.*)?\.(xml|txt|jsonl|xsl|css)(\.gz)?")


def is_wanted(file: str, patterns: Patterns, indexnow_key: str | None) -> bool:
    """Whether `files` selects it. `*.xml` is not meant to list the sitemap or its helpers."""
    ours = _OUR_FILE.fullmatch(file.rpartition("/")[2]) or file == f"{indexnow_key}.txt"
    return not ours and bool(patterns.match(encode_path(file)))


def file_for(folder: Path, url_path: str) -> str | None:
    """The file with which a hosting service answers an encoded path below the base."""
    path = unquote(url_path.partition("?")[0], errors="surrogateescape")
    if ".." in re.split(r"[/\\]", path):
        return None
    return next((file for file in files_for(path) if os.path.isfile(f"{folder}/{file}")), None)


def read_html(path: str | Path, option: str) -> bytes:
    """A file of HTML that anything may have written. `option` is what leaves it out."""
    with open(path, "rb", buffering=0) as stream:
        if (size := os.fstat(stream.fileno()).st_size) > MAX_PAGE_BYTES:
            raise SitemapError(
                f"{path} has {size:,} bytes, and the limit for a page is {MAX_PAGE_BYTES:,}. "
                f"Split the page, or leave it out with {option}."
            )
        return stream.readall()


def walk(folder: Path) -> Iterator[str]:
    """The files below a folder, without dotfiles, `node_modules` and links that lead out of it."""
    root = folder.resolve()

    def visit(directory: Path, prefix: str, ancestors: tuple[Path, ...]) -> Iterator[str]:
        for item in sorted(os.scandir(directory), key=lambda item: item.name):
            real = directory / item.name
            if item.is_symlink():
                real = Path(os.path.realpath(real))
                inside = real.is_relative_to(root) and real.exists()
                if not inside or any(part[0] == "." for part in real.relative_to(root).parts):
                    continue
            if item.name.startswith(".") or item.name == "node_modules" or real in ancestors:
                continue
            if item.is_dir():
                yield from visit(real, f"{prefix}{item.name}/", (*ancestors, real))
            elif item.is_file():
                yield prefix + item.name

    return visit(root, "", (root,))
