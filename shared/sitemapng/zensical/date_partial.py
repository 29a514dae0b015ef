"""Render the theme's partial for dates, so that its icons, its words and an override all hold."""

from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, NoReturn

from sitemapng.model.problems import Problems
from sitemapng.zensical.project import Project

PARTIAL = "partials/source-file.html"


class _Page(dict[str, object]):
    def __missing__(self, name: str) -> NoReturn:
        raise ValueError(f"it uses page.{name}")


class DatePartial:
    def __init__(self, project: Project, problems: Problems) -> None:
        self._project, self._problems = project, problems
        self.has_failed = False

    def render(self, values: Mapping[str, str]) -> str:
        if self.has_failed:
            return ""
        config = self._project.settings | {"theme": {"language": self._project.language}}
        # The project's templates can raise anything.
        try:
            return str(self._template.render(config=config, page=_Page(meta=values))).strip()
        except Exception as error:
            self.give_up(str(error).rstrip("."))
            return ""

    @cached_property
    def undated(self) -> str:
        """What Zensical has written in its place."""
        return self.render({})

    def give_up(self, cause: str) -> None:
        self.has_failed = True
        is_overridden = any((each / PARTIAL).is_file() for each in self._project.theme_folders)
        advice = "Install Zensical beside sitemapng, and upgrade both."
        if is_overridden:
            advice = "Let your override use only the dates and lang.t, or remove it."
        message = f"no dates are shown, because {PARTIAL} cannot be repeated: {cause}. {advice}"
        self._problems.warn("neighbour-changed", message)

    @cached_property
    def _template(self) -> Any:
        jinja, zensical = import_module("jinja2"), import_module("zensical.config")
        folders = [*self._project.theme_folders, zensical.get_builtin_theme_dir()]
        loader = jinja.FileSystemLoader(folders)
        # As Zensical's own engine does, it lets a template ask for what is not there.
        environment = jinja.Environment(loader=loader, undefined=jinja.ChainableUndefined)
        if PARTIAL not in loader.get_source(environment, "partials/content.html")[0]:
            return environment.from_string("")
        return environment.from_string(
            f'{{% import "partials/language.html" as lang with context %}}'
            f'{{% include "{PARTIAL}" %}}'
        )
