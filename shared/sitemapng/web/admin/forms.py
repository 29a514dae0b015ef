"""Turn a submitted form into the config's next table, or into errors for its fields."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from sitemapng.config import Config, parse_config
from sitemapng.contracts import Instance, scanned_folders
from sitemapng.model.options import OptionError
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.plugins import COMMON_OPTIONS, PluginKind, build_instance
from sitemapng.publish.option_paths import check_folder, check_paths
from sitemapng.sites import refuse_if_public
from sitemapng.transforms.rules import SWITCHES
from sitemapng.web.admin.catalog import declared_secret, schema_of, settings_schema
from sitemapng.web.admin.configfile import Snapshot, TomlTable
from sitemapng.web.admin.early_checks import (
    is_other_site,
    require_own_output,
    require_path,
    require_private,
    require_sections,
    require_source,
    rival_writer,
)
from sitemapng.web.admin.edited import EditedTable, from_form
from sitemapng.web.admin.passwords import Passwords, count_marks
from sitemapng.web.admin.refusals import Conflict, FieldErrors
from sitemapng.web.admin.switches import with_movable_switches

# The form's field for an instance's name. No option can be called this.
_NAME_FIELD = "$name"
_NAME = re.compile(r"[\w-]{1,64}")
_DEFAULT_WRITER = {"type": "xml"}


def with_settings(old: Snapshot, changes: TomlTable, passwords: Passwords) -> TomlTable:
    """`changes` holds the fields that the user touched. None takes an option out."""
    if changes.keys() & COMMON_OPTIONS.keys():
        raise SitemapError("providers, transforms and writers cannot be changed as settings")
    table = _changed(old.table, changes, passwords, ())

    providers, writers = (_usable(kind, table, old) for kind in ("providers", "writers"))
    outputs = [writer.common.output for writer in writers]

    def check(settings: TomlTable) -> None:
        config = parse_config(settings, old.path.parent)
        for name in ("ledger", "report", "state_dir"):
            refuse_if_public(
                name, getattr(config, name), [config.output, *outputs, *scanned_folders(providers)]
            )
        check_paths(config)
        if "ignore_revs" in changes:
            require_path("ignore_revs", config.ignore_revs, is_folder=False)
        for writer in writers if "output" in changes else ():
            if rival := rival_writer(table["writers"], writer.name, config):
                raise OptionError(
                    "output", f"would give the writers '{writer.name}' and '{rival}' one file"
                )
        require_private("output", config.output, config)

    settings = {name: value for name, value in table.items() if name not in COMMON_OPTIONS}
    if errors := _errors(check, settings, settings_schema(), ""):
        raise FieldErrors(errors)
    if "base_url" in changes:
        with suppress(UrlError):
            table = with_movable_switches(table, BaseUrl(str(old.table.get("base_url"))))
    return table


def with_instance(
    old: Snapshot,
    kind: PluginKind,
    name: str,
    changes: TomlTable,
    passwords: Passwords,
    *,
    create: bool,
) -> TomlTable:
    """A new name for the instance comes among the `changes`, as `_NAME_FIELD`."""
    changes = dict(changes)
    new_name = str(changes.pop(_NAME_FIELD, name) or "")
    instances: TomlTable = dict(old.table.get(kind, {}))
    is_first_writer = kind == "writers" and not instances
    if is_first_writer and not create:
        instances = {"xml": _DEFAULT_WRITER}
    if not create and name not in instances:
        raise Conflict(f"There is no '{name}' among the {kind} any more.")
    before = {} if create else instances[name]
    schema = schema_of(kind, before | changes)
    options = _changed(before, changes, passwords, declared_secret(schema))
    config = _config_around(old)

    def check(given: TomlTable) -> None:
        instance = build_instance(kind, "this", given, old.path.parent)
        if kind == "providers":
            require_source(instance, changes, old.path.parent)
            for folder in scanned_folders([instance]):
                require_private("path", folder, config)
        elif kind == "writers":
            check_folder("output", instance.common.output)
            require_private("output", instance.common.output, config)
            if changes.keys() & {"base_url", "output"}:
                require_own_output(instance.common, config)
            if "sections" in changes:
                require_sections(instance.common.sections or (), config)

    errors = _errors(check, options, schema, f"{kind}.this")
    if (create or new_name != name) and (fault := _fault_of_name(kind, new_name, instances)):
        errors[_NAME_FIELD] = fault
    elif kind == "transforms" and name == SWITCHES != new_name:
        errors[_NAME_FIELD] = (
            "This name cannot be changed, because your changes to single entries are saved "
            "under it."
        )
    instances[name] = options
    if is_first_writer and create and not errors:
        both = {"sitemap" if name == "xml" else "xml": _DEFAULT_WRITER} | instances
        # Only a writer of all URLs can take the default's place.
        is_partial = options.get("sections") or is_other_site(options.get("base_url"), config)
        if is_partial or not rival_writer(both, name, config):
            instances = both
    if (
        kind == "writers"
        and "output" not in errors
        and (rival := rival_writer(instances, name, config))
    ):
        errors["output" if "base_url" in options else "filename"] = (
            f"The writer '{rival}' writes this file already. Choose another filename or output."
        )
    if errors:
        raise FieldErrors(errors)
    instances = {new_name if key == name else key: own for key, own in instances.items()}
    instances = EditedTable(instances, {name: new_name})
    return old.table | {kind: _switches_last(kind, instances) if create else instances}


def with_moved(table: TomlTable, kind: PluginKind, name: str, step: int) -> TomlTable:
    """The config with an instance one place earlier or later."""
    names = list(table.get(kind, {}))
    if name not in names:
        raise Conflict(f"There is no '{name}' among the {kind} any more.")
    at = names.index(name)
    names.insert(max(0, at + step), names.pop(at))
    return table | {kind: _switches_last(kind, {key: table[kind][key] for key in names})}


def _usable(kind: PluginKind, table: TomlTable, old: Snapshot) -> list[Instance[Any, Any]]:
    """A broken instance has its own form."""
    instances = []
    for name, options in table.get(kind, {}).items():
        with suppress(SitemapError):
            instances.append(build_instance(kind, name, options, old.path.parent))
    return instances


def _config_around(old: Snapshot) -> Config:
    """Broken settings have their own form."""
    with suppress(SitemapError):
        return old.config()
    return parse_config({}, old.path.parent)


def _switches_last(kind: PluginKind, instances: TomlTable) -> TomlTable:
    """They name URLs as the table shows them, which is after every other transform."""
    if kind == "transforms" and SWITCHES in instances:
        instances[SWITCHES] = instances.pop(SWITCHES)
    return instances


def _changed(
    old: TomlTable, changes: TomlTable, passwords: Passwords, declared: Collection[str]
) -> TomlTable:
    new, errors = dict(old), {}
    for name, value in changes.items():
        if value is None:
            new.pop(name, None)
            continue
        try:
            new[name] = from_form(value, name, passwords.restore)
        except ValueError as error:
            errors[name] = str(error)
            continue
        marks = count_marks(from_form(value, name))
        if count_marks(passwords.hide({name: new[name]}, declared)) < marks:
            errors[name] = "This change would reveal the hidden password. Check the text around it."
    if errors:
        raise FieldErrors(errors)
    return new


def _errors(
    check: Callable[[TomlTable], object], options: TomlTable, schema: TomlTable, where: str
) -> dict[str, str]:
    """The engine stops at the first bad option, so it is asked again without that one."""
    missing = (name for name in schema["required"] if name not in options)
    errors = {name: field_message(name, "is required") for name in missing}
    remaining = dict(options)
    while True:
        try:
            check(remaining)
        except SitemapError as error:
            field, message = _place(error, where)
            option = re.split(r"[.\[]", field)[0]
            if isinstance(remaining.get(field), EditedTable):
                field = _place_of_name(check, remaining, option, str(error))
            if not any(re.split(r"[.\[]", known)[0] == option for known in errors):
                errors[field] = message
            if remaining.pop(option, None) is not None:
                continue
        return errors


def _place_of_name(
    check: Callable[[TomlTable], object], options: TomlTable, option: str, message: str
) -> str:
    """The name of the row that gives the same error by itself, or else the whole table."""
    for at, (name, value) in enumerate(options[option].items()):
        try:
            check(options | {option: {name: value}})
        except OptionError as error:
            if str(error) == message and (error.value == name or f"'{name}'" in error.problem):
                return f"{option}.{_NAME_FIELD}{at}"
        except SitemapError:
            continue
    return option


def _place(error: SitemapError, where: str) -> tuple[str, str]:
    """The field that an error is about, and the message for there."""
    if not isinstance(error, OptionError):
        return "", _sentence(str(error))
    field = error.path.removeprefix(where).lstrip(".")
    return field, field_message(field, error.problem)


def field_message(field: str, problem: object) -> str:
    """A sentence about a field such as rules[0].priority, to be shown beside it."""
    name = "sections" if field.startswith("sections.") else field.rpartition(".")[2]
    subject = "this item" if not name or name.endswith("]") else name.replace("_", " ")
    return _sentence(f"{subject} {problem}")


def _sentence(message: str) -> str:
    return message[:1].upper() + message[1:] + "." * (not message.endswith((".", "?")))


def _fault_of_name(kind: PluginKind, name: str, instances: TomlTable) -> str | None:
    if not _NAME.fullmatch(name):
        return "Name must be 1 to 64 letters, digits, hyphens and underscores."
    if name in instances:
        return f"One of the {kind} has this name already."
    if kind == "transforms" and name == SWITCHES:
        return "This name is reserved for your changes to single entries."
    return None
