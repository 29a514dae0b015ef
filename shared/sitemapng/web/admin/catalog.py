"""The schemas from which the page builds its forms."""

from functools import cache
from typing import Any

from sitemapng.plugins import (
    COMMON_OPTIONS,
    PluginKind,
    PluginType,
    options_schema,
    plugin_types,
    type_name,
)
from sitemapng.web.admin.passwords import Passwords

Schema = dict[str, Any]
# The keys of these tables are sections and URL patterns, so `/auth/` marks no secret.
_PATTERN_TABLES = ("sections", "sources")


@cache
def settings_schema() -> Schema:
    schema = options_schema()
    own = {name: s for name, s in schema["properties"].items() if name not in COMMON_OPTIONS}
    return {"type": "object", "properties": own, "required": []}


@cache
def types_of(kind: PluginKind) -> dict[str, PluginType]:
    return {found.name: found for found in plugin_types(kind)}


def schema_of(kind: PluginKind, options: dict[str, Any]) -> Schema:
    found = types_of(kind).get(type_name(options))
    return found.schema if found else {"properties": {}, "required": []}


def declared_secret(schema: Schema) -> list[str]:
    """The options that are, or hold, what JSON Schema calls a password."""

    def declares(node: object) -> bool:
        if isinstance(node, dict):
            said = node.get("format") == "password" or node.get("writeOnly") is True
            return said or any(map(declares, node.values()))
        return isinstance(node, list) and any(map(declares, node))

    return [name for name, option in schema["properties"].items() if declares(option)]


def without_passwords(table: dict[str, Any], passwords: Passwords) -> dict[str, Any]:
    """A config as the browser may see it. Instances are lists, whose order JavaScript keeps."""
    settings = {name: value for name, value in table.items() if name not in COMMON_OPTIONS}
    tables = {
        name: settings.pop(name) for name in _PATTERN_TABLES if isinstance(settings.get(name), dict)
    }
    shown: dict[str, Any] = {"settings": passwords.hide(settings)}
    for option, named in tables.items():
        # As rows, since JavaScript would put the key 2024 first.
        rows = [{"name": name, "value": value} for name, value in named.items()]
        shown["settings"][option] = {"$table": rows}
    for kind in COMMON_OPTIONS:
        shown[kind] = [
            {
                "name": name,
                "type": type_name(options),
                "options": passwords.hide(options, declared_secret(schema_of(kind, options))),
            }
            for name, options in table.get(kind, {}).items()
        ]
    return shown


def catalog() -> dict[str, Any]:
    described: dict[str, Any] = {"settings": _for_browser(settings_schema())}
    for kind in COMMON_OPTIONS:
        described[kind] = [
            {
                "name": found.name,
                "description": found.description,
                "package": found.package,
                "version": found.version,
                "schema": _for_browser(found.schema),
                "common": COMMON_OPTIONS[kind].__struct_fields__,
            }
            for found in types_of(kind).values()
        ]
    return described


def _for_browser(schema: Schema) -> Schema:
    """Says which options are secret. A default can be a password from the environment."""
    hide, declared = Passwords(b"").hide, declared_secret(schema)
    properties = {}
    for name, option in schema["properties"].items():
        probe, default = {name: "TEXT"}, {name: option.get("default")}
        properties[name] = option | {
            "secret": hide(probe, declared) != probe,
            "default": default[name] if hide(default, declared) == default else None,
        }
    return schema | {"properties": properties}
