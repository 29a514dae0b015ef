"""Sphinx's documents and files, as entries.

All comes from the environment, which holds the same after an incremental or a parallel build as
after a clean one. The output folder does not: it keeps the files of deleted documents.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.builders.html import StandaloneHTMLBuilder

from sitemapng import Entry
from sitemapng.hosts import Build, BuiltFolder, Reason
from sitemapng.sphinx.doctrees import as_html, summarised_objects

# People add documents of these names only to have them in a toctree.
_SEARCH_AND_INDEXES = ("search", "genindex", "modindex", "py-modindex")
# Like `:orphan:`, these are often written without a value.
_FLAGS = ("private", "draft", "noindex")
_STRAIGHT_QUOTES = dict.fromkeys(map(ord, "\u201c\u201d\u201e\u00ab\u00bb"), '"')


class SphinxSite:
    def __init__(self, builder: StandaloneHTMLBuilder, build: Build) -> None:
        self._builder, self._build = builder, build
        self._articles: dict[str, str] = {}
        self._just_read: dict[str, Any] = {}

    def note_doctree(self, name: str, doctree: Any) -> None:
        """To load a saved one is slow. Another process, or an earlier build, leaves no choice."""
        self._just_read[name] = doctree

    def _doctree(self, name: str) -> Any:
        return self._just_read.get(name) or self._builder.env.get_doctree(name)

    def file_of(self, name: str) -> str:
        path = Path(self._builder.get_outfilename(name))
        return path.relative_to(self._builder.outdir).as_posix()

    def source_of(self, name: str) -> str:
        return Path(self._builder.env.doc2path(name, False)).as_posix()

    def note_sources(self) -> None:
        env = self._builder.env
        # A page has their addresses, and not their contents.
        linked = {Path(env.srcdir, path) for path in (*env.images, *env.dlfiles)}
        for name in env.found_docs:
            read = [env.dependencies.get(each, ()) for each in (name, *self._summarised(name))]
            paths = {Path(env.srcdir, path) for each in read for path in each} - linked
            # A translation is compiled from the file that git has.
            sources = (path.with_suffix(".po") if path.suffix == ".mo" else path for path in paths)
            self._build.add_page(name, env.doc2path(name), sources)
        self._build.finish_pages()
        # Sphinx is about to change them for writing.
        self._articles |= {name: as_html(doctree) for name, doctree in self._just_read.items()}
        self._just_read.clear()

    def _summarised(self, name: str) -> set[str]:
        """The documents of the objects in its autosummary tables. Only they note the modules."""
        env = self._builder.env
        if "sphinx.ext.autosummary" not in self._builder.config.extensions:
            return set()
        objects = env.domaindata["py"]["objects"]
        targets = summarised_objects(self._doctree(name))
        return {objects[target].docname for target in targets if target in objects}

    def entries(self, folder: BuiltFolder) -> Iterator[Entry]:
        config, documents = self._builder.config, self._builder.env.found_docs
        for name in sorted(documents - config.html_additional_pages.keys()):
            yield self._document(name, folder)
        for name, template in config.html_additional_pages.items():
            paths = (Path(self._confdir, each, template) for each in config.templates_path)
            entry = self._page(name, folder, next(filter(Path.is_file, paths), None))
            folder.read(entry)
            yield entry
        yield from folder.files(dict(self._copied_files()))

    @property
    def _confdir(self) -> str:
        return os.fspath(self._builder.confdir)

    def _page(self, name: str, folder: BuiltFolder, source: Path | None) -> Entry:
        file = self.file_of(name)
        entry = folder.page(
            file,
            folder.path_to(file, [self._builder.get_target_uri(name)]),
            source=source and os.path.relpath(source, self._builder.srcdir),
            source_path=source,
            includes=self._build.includes.get(name, ()),
            commonmark=True,
        )
        if name in _SEARCH_AND_INDEXES:
            entry.leave_out(Reason.NO_PAGE, "a search page or an index")
        return entry

    def _document(self, name: str, folder: BuiltFolder) -> Entry:
        env = self._builder.env
        entry = self._page(name, folder, source := Path(env.doc2path(name)))
        entry.title = env.titles[name].astext() if name in env.titles else None
        folder.read(entry, lambda: self._article(name))
        metadata = {
            # Sphinx has made the quotes of a JSON table typographic.
            key: str(value).translate(_STRAIGHT_QUOTES) or (key.lower() in _FLAGS or None)
            for key, value in env.metadata.get(name, {}).items()
        }
        text = source.read_text(self._builder.config.source_encoding, "replace")
        folder.apply_front_matter(entry, metadata, text)
        return entry

    def _article(self, name: str) -> str:
        if name not in self._articles:
            self._articles[name] = as_html(self._doctree(name))
        return self._articles[name]

    def _copied_files(self) -> Iterator[tuple[str, Path]]:
        config, env = self._builder.config, self._builder.env
        for source, (_, name) in env.dlfiles.items():
            yield f"_downloads/{Path(name).as_posix()}", Path(env.srcdir, source)
        for prefix, paths in (("_static/", config.html_static_path), ("", config.html_extra_path)):
            for path in (Path(self._confdir, each) for each in paths):
                top = path if path.is_dir() else path.parent
                for file in filter(Path.is_file, path.rglob("*") if path == top else [path]):
                    yield prefix + file.relative_to(top).as_posix(), file
