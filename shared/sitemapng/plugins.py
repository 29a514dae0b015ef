"""Find plugin types by entry point, and build the named instances of a config."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from sitemapng.config import Config, Options, ProviderOptions, WriterOptions
from sitemapng.contracts import Instance
from sitemapng.model.options import OptionError, Settings, read_settings
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.writers.xml import XmlWriter

PluginKind = Literal["providers", "transforms", "writers"]
# The options that the pipeline itself reads from each instance of a kind.
COMMON_OPTIONS: dict[PluginKind, type[Settings]] = {
    "providers": ProviderOptions,
    "transforms": Settings,
    "writers": WriterOptions,
}
_METHODS = {"providers": "entries", "transforms": "apply", "writers": "write"}


class PluginType(Struct, frozen=True):
    """An installed type, as the command line and the admin page show it."""

    kind: PluginKind
    name: str
    description: str
    package: str
    version: str
    # The JSON Schema of its options, the common ones included.
    schema: dict[str, Any]


def configured(config: Config, kind: PluginKind) -> tuple[Instance[Any, Any], ...]:
    """The config's instances of one kind, in its order. No other module reads their options."""
    instances: Mapping[str, Mapping[str, Any]] = getattr(config, kind)
    if kind == "writers" and not instances:
        # The default writer needs no search through the installed packages.
        return (Instance("xml", XmlWriter(), WriterOptions(), "writer 'xml'", "xml"),)
    return tuple(build_instance(kind, *named, config.folder) for named in instances.items())


def check_instances(config: Config) -> None:
    """Check every instance's options, before any of them runs."""
    for kind in COMMON_OPTIONS:
        configured(config, kind)


def build_instance(
    kind: PluginKind, name: str, options: Mapping[str, Any], folder: Path
) -> Instance[Any, Any]:
    path = f"{kind}.{name}"
    own = {key: value for key, value in options.items() if key != "type"}
    chosen = type_name(options)
    installed = _entry_points(kind)
    if chosen not in installed:
        problem = f"cannot be '{chosen}'" if chosen else "is required"
        raise OptionError(f"{path}.type", f"{problem}. {suggest(chosen or name, installed)}")
    common_names = COMMON_OPTIONS[kind].__struct_fields__
    common = {key: own.pop(key) for key in common_names if key in own}
    general = Options.__struct_fields__
    return Instance(
        name,
        read_settings(own, _load(kind, chosen), folder, path, beside=common_names, general=general),
        read_settings(common, COMMON_OPTIONS[kind], folder, path),
        f"{kind.removesuffix('s')} '{name}'",
        chosen,
    )


def plugin_types(kind: PluginKind) -> list[PluginType]:
    """Every installed type of a kind. One that cannot be loaded says so in its description."""
    found = []
    for name, point in sorted(_entry_points(kind).items()):
        try:
            plugin = _load(kind, name)
            description = (plugin.__doc__ or "").strip().partition("\n")[0]
            schema = _schema_of(plugin)
        except (SitemapError, TypeError) as error:
            description, schema = str(error), _schema_of(Settings)
        schema["properties"] |= _schema_of(COMMON_OPTIONS[kind])["properties"]
        package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
        found.append(PluginType(kind, name, description, package, version, schema))
    return found


def options_schema() -> dict[str, Any]:
    """The JSON Schema of all options, with those of every installed plugin."""
    schema = _schema_of(Options)
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
    for kind in COMMON_OPTIONS:
        schema["properties"][kind]["additionalProperties"] = {
            "oneOf": [
                found.schema
                | {
                    "properties": {"type": {"const": found.name}} | found.schema["properties"],
                    "required": ["type", *found.schema["required"]],
                }
                for found in plugin_types(kind)
            ]
        }
    return schema


def type_name(options: Mapping[str, Any]) -> str:
    return str(options.get("type", "")).strip().lower()


@cache
def _entry_points(kind: PluginKind) -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=f"sitemapng.{kind}")}


def _load(kind: PluginKind, name: str) -> Any:
    try:
        plugin = _entry_points(kind)[name].load()
    except Exception as error:
        raise SitemapError(f"the type '{name}' of {kind} cannot be loaded: {error}") from error
    if not (isinstance(plugin, type) and issubclass(plugin, Settings)):
        raise SitemapError(f"the type '{name}' of {kind} is not a subclass of sitemapng.Settings")
    if not hasattr(plugin, _METHODS[kind]):
        raise SitemapError(f"the type '{name}' of {kind} has no method '{_METHODS[kind]}'")
    return plugin


def _schema_of(options: type) -> dict[str, Any]:
    """A schema that stands alone: references are replaced by what they refer to."""
    (root,), definitions = msgspec.json.schema_components(
        [options], schema_hook=lambda _: {"type": "string", "format": "path"}
    )

    def inline(node: Any, open_names: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [inline(item, open_names) for item in node]
        if not isinstance(node, dict):
            return node
        node = dict(node)
        if name := node.pop("$ref", "").rpartition("/")[2]:
            node = node if name in open_names else definitions[name] | node
            open_names = (*open_names, name)
        return {key: inline(value, open_names) for key, value in node.items()}

    schema: dict[str, Any] = inline(root, ())
    return schema
