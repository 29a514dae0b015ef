"""A Zensical project: finding its config file, and what that says."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from sitemapng.config import parse_toml
from sitemapng.model.problems import SitemapError

# In Zensical's order. It reads the last only on request, but projects do use that name.
_CONFIG_NAMES = ("zensical.toml", "mkdocs.yml", "mkdocs.yaml", "zensical.yml")
_GENERATOR = re.compile(rb"<meta [^>]*content=[\"']?zensical-\d")
_MAX_INHERITED = 20


class Project:
    """Reads the config as plain data. Zensical's own reader drops the options of plugins."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.folder = self.path.parent
        self.settings = _read_settings(self.path)
        self.docs = self.folder / str(self.settings.get("docs_dir") or "docs")
        self.site = self.folder / str(self.settings.get("site_dir") or "site")
        self.url = str(self.settings.get("site_url") or "") or None

    @property
    def language(self) -> object:
        theme = self.settings.get("theme")
        return (theme.get("language") if isinstance(theme, dict) else None) or "en"

    @property
    def has_directory_urls(self) -> bool:
        return self.settings.get("use_directory_urls") is not False and not self.plugins("offline")

    @cached_property
    def nav_titles(self) -> dict[str, str]:
        """The titles that `nav` gives to Markdown files."""
        return dict(_titled(self.settings.get("nav")))

    def plugins(self, name: str, *, even_disabled: bool = False) -> list[Any]:
        """The options of each enabled instance of a plugin."""
        plugins = self.settings.get("plugins") or []
        tables = (
            item if isinstance(item, dict) else {str(item): None}
            for item in (plugins if isinstance(plugins, list) else [plugins])
        )
        return [
            options or {}
            for table in tables
            for key, options in table.items()
            if str(key).removeprefix("material/") == name
            and (
                even_disabled
                or not isinstance(options, dict)
                or options.get("enabled") is not False
            )
        ]


def is_config(path: Path | None) -> bool:
    return path is not None and (path.suffix in (".yml", ".yaml") or path.name == "zensical.toml")


def project_in(folder: Path) -> Project | None:
    path = next((folder / name for name in _CONFIG_NAMES if (folder / name).is_file()), None)
    return Project(path) if path else None


def project_of(site: Path) -> Project | None:
    """The project that Zensical built a folder from. It lies above, as Zensical demands."""
    if is_built(site):
        for folder in (site := site.resolve()).parents:
            for path in filter(Path.is_file, (folder / name for name in _CONFIG_NAMES)):
                if (project := Project(path)).site.resolve() == site:
                    return project
    return None


def is_built(site: Path) -> bool:
    """Whether it was Zensical that built the folder. A site's first page can be its own HTML."""
    pages = (site / "404.html", site / "index.html", *islice(site.glob("*/index.html"), 5))
    return any(page.is_file() and _GENERATOR.search(page.read_bytes()) for page in pages)


def read_yaml(text: str | bytes, origin: object) -> dict[str, Any]:
    """A table, without running the Python code that its tags can name."""
    import yaml

    try:
        table = yaml.load(text, _loader())
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The error's own text quotes the line, which can hold a password.
        mark = getattr(error, "problem_mark", None)
        place = f" near line {mark.line + 1}" if mark else ""
        raise SitemapError(f"{origin}: it is not valid YAML{place}") from None
    return table if isinstance(table, dict) else {}


def merged(parent: Mapping[str, Any], child: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge, and for any other value the child's counts."""
    result = dict(parent)
    for key, value in child.items():
        both_tables = isinstance(value, dict) and isinstance(parent.get(key), dict)
        result[key] = merged(parent[key], value) if both_tables else value
    return result


def _titled(nav: object) -> Iterator[tuple[str, str]]:
    for item in nav if isinstance(nav, list) else ():
        for title, target in item.items() if isinstance(item, dict) else ():
            yield from [(target, str(title))] if isinstance(target, str) else _titled(target)


def _read_settings(path: Path, depth: int = 0) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise SitemapError(f"{path}: {error.strerror}") from None
    if path.suffix == ".toml":
        try:
            settings = parse_toml(content)
        except SitemapError as error:
            raise SitemapError(f"{path}: {error}") from None
        return settings["project"] if isinstance(settings.get("project"), dict) else settings
    settings = read_yaml(content, path)
    if "INHERIT" not in settings:
        return settings
    if depth == _MAX_INHERITED:
        raise SitemapError(f"{path}: INHERIT leads through more than {_MAX_INHERITED} files")
    return merged(_read_settings(path.parent / str(settings.pop("INHERIT")), depth + 1), settings)


@cache
def _loader() -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    def environment(loader: Loader, node: Any) -> object:
        """`!ENV NAME`, or `!ENV [NAME, ..., default]`."""
        nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
        for name in nodes[:-1] or nodes:
            if (text := os.environ.get(str(name.value))) is not None:
                tag = loader.resolve(yaml.ScalarNode, text, (True, False))
                return loader.construct_object(yaml.ScalarNode(tag, text))
        return loader.construct_object(nodes[-1]) if len(nodes) > 1 else None

    Loader.add_constructor("!ENV", environment)
    Loader.add_multi_constructor("", lambda *_: None)
    # As text, a date that does not exist gets the same warning as anywhere else.
    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return Loader
