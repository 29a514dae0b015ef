"""A Zensical project: finding its config file, and what that says."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sitemapng.config import Config, parse_config, parse_toml
from sitemapng.model.problems import SitemapError
from sitemapng.plugins import check_instances

# In Zensical's order. It reads the last only on request, but projects do use that name.
_CONFIG_NAMES = ("zensical.toml", "mkdocs.yml", "mkdocs.yaml", "zensical.yml")
_GENERATOR = re.compile(rb"<meta [^>]*content=[\"']?zensical-\d")
_THEME_VARIANTS = ("classic", "modern")
_MAX_INHERITED = 20


class Project:
    """Reads the config as plain data. Zensical's own reader drops the options of plugins."""

    def __init__(self, path: Path, site: Path | None = None) -> None:
        self.path = path.absolute()
        self.folder = self.path.parent
        self.settings = _read_settings(self.path)
        self.docs = self.folder / str(self.settings.get("docs_dir") or "docs")
        self.site = site or self.folder / str(self.settings.get("site_dir") or "site")
        self.url = str(self.settings.get("site_url") or "") or None

    @cached_property
    def options(self) -> Config:
        """Those under `plugins.sitemapng`."""
        table: object = next(iter(self.plugins("sitemapng", even_disabled=True)), {})
        if isinstance(table, dict):
            table = {name: value for name, value in table.items() if name != "enabled"}
        try:
            check_instances(config := parse_config(table, self.folder))
        except SitemapError as error:
            raise SitemapError(f"{self.path}: plugin 'sitemapng': {error}") from None
        return config

    @property
    def language(self) -> object:
        theme = self.settings.get("theme")
        return (theme.get("language") if isinstance(theme, dict) else None) or "en"

    @property
    def theme_folders(self) -> list[Path]:
        theme = self.settings.get("theme")
        name = theme.get("custom_dir") if isinstance(theme, dict) else None
        return [self.folder / str(name)] if name else []

    @property
    def has_directory_urls(self) -> bool:
        return self.settings.get("use_directory_urls") is not False and not self.plugins("offline")

    def is_notebook(self, path: Path) -> bool:
        """Whether Zensical's mkdocs-jupyter makes a page of this file."""
        return path.suffix in (".ipynb", ".py") and any(
            any(map(path.match, options.get("include", ["*"])))
            and not any(map(path.match, options.get("ignore", ())))
            for options in self.plugins("mkdocs-jupyter")
        )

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
    """Whether it is Zensical's config rather than ours, which has no `site_name`."""
    if path is None:
        return False
    with suppress(SitemapError):
        if path.suffix == ".toml" and "site_name" in _read_settings(path):
            return True
    return path.suffix in (".yml", ".yaml") or path.name == "zensical.toml"


def config_in(folder: Path) -> Path | None:
    return next(_configs_in(folder), None)


def project_above(site: Path) -> Project | None:
    """The project with this `site_dir`. Zensical demands that its config lie above that folder."""
    real = site.resolve()
    # The site's folder can be a link that leads out of the project.
    for folder in dict.fromkeys([*real.parents, *site.parents]):
        for project in map(Project, _configs_in(folder)):
            if project.site.resolve() == real:
                return project
        # If several configs build into one folder, nothing tells which did so last.
        if len(found := [p for p in _other_projects_in(folder) if p.site.resolve() == real]) == 1:
            return found[0]
    return None


def is_built(site: Path) -> bool:
    """Whether it was Zensical that built the folder. An override can drop the generator tag."""
    for page in (site / "404.html", site / "index.html"):
        # The scan reports a page that cannot be read, unless it is excluded.
        with suppress(OSError):
            if page.is_file() and names_zensical(page.read_bytes()):
                return True
    return all(os.path.isdir(site / "assets/stylesheets" / name) for name in _THEME_VARIANTS)


def names_zensical(html: bytes) -> bool:
    return bool(_GENERATOR.search(html))


def _configs_in(folder: Path) -> Iterator[Path]:
    return filter(os.path.isfile, (folder / name for name in _CONFIG_NAMES))


def _other_projects_in(folder: Path) -> Iterator[Project]:
    """Those with a config of any name, such as `zensical.de.toml`. Other files may be broken."""
    for path in (*folder.glob("*.toml"), *folder.glob("*.yml"), *folder.glob("*.yaml")):
        with suppress(OSError, SitemapError):
            is_likely = path.is_file() and b"site_dir" in path.read_bytes()
            if is_likely and {"site_name", "site_dir"} <= (found := Project(path)).settings.keys():
                yield found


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
