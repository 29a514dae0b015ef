"""The one options schema, for `mkdocs.yml`, Pelican's settings and `sitemapng.toml`."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from sitemapng.model.dates import DateOrder
from sitemapng.model.languages import clean_language
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.model.urls import BaseUrl, for_display
from sitemapng.model.values import clean_section

CONFIG_NAME = "sitemapng.toml"
_T = TypeVar("_T")
_BACKSLASH_ADVICE = "Put text that holds a backslash in single quotes."
_TYPE_WORDS = {
    "str": "text", "bool": "true or false", "int": "a whole number", "float": "a number",
    "array": "a list", "object": "a table", "null": "nothing",
}  # fmt: skip

PatternList = list[str] | str
Instances = dict[str, dict[str, Any]]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base class of the options and of every plugin: each field is one option."""


class Options(Settings, frozen=True, kw_only=True):
    """sitemapng's options."""

    base_url: Annotated[str | None, Meta(description="The URL that all pages lie below.")] = None
    output: Annotated[Path | None, Meta(description="The folder to publish into.")] = None
    exclude: Annotated[
        PatternList, Meta(description="Patterns of URL paths to leave out, as in .gitignore.")
    ] = []
    files: Annotated[
        PatternList, Meta(description="Patterns of other built files to list, such as *.pdf.")
    ] = []
    sections: Annotated[
        dict[str, PatternList], Meta(description="The patterns of each section, by its name.")
    ] = {}
    gzip: Annotated[bool, Meta(description="Compress the section files.")] = False
    images: Annotated[bool, Meta(description="List the images in each page's content.")] = False
    robots: Annotated[bool, Meta(description="Create robots.txt where there is none.")] = False
    ledger: Annotated[
        Path | None, Meta(description="The file that remembers each page's hash and dates.")
    ] = None
    publish_ledger: Annotated[
        bool, Meta(description="Keep the ledger on the deployed site instead.")
    ] = False
    report: Annotated[
        Path | None, Meta(description="A page, outside the output, on why each URL is in or out.")
    ] = None
    default_language: Annotated[
        str | None, Meta(description="The language that x-default points at.")
    ] = None
    sitemap_base_url: Annotated[
        str | None, Meta(description="Where the sitemap files are served, if not at base_url.")
    ] = None
    indexnow_key: Annotated[
        str | None, Meta(description="The IndexNow key. The build writes its key file.")
    ] = None
    indexnow_endpoint: Annotated[
        str, Meta(description="Where `sitemapng submit` sends its URLs.")
    ] = "https://api.indexnow.org/indexnow"
    state_dir: Annotated[
        Path | None, Meta(description="Where run, serve and ui keep state. Default: .sitemapng")
    ] = None
    cache_max_age: Annotated[
        int, Meta(ge=0, description="Seconds for which a served sitemap is cached.")
    ] = 3600
    allowed_hosts: Annotated[
        list[str], Meta(description="The hosts that served sitemaps answer for.")
    ] = []
    providers: Annotated[Instances, Meta(description="Sources of entries, by name.")] = {}
    transforms: Annotated[Instances, Meta(description="Changes to entries, by name.")] = {}
    writers: Annotated[Instances, Meta(description="Outputs, by name. Default: one xml.")] = {}

    def __post_init__(self) -> None:
        check("base_url", BaseUrl, self.base_url)
        check("sitemap_base_url", BaseUrl, self.sitemap_base_url)
        check("default_language", clean_language, self.default_language)
        check("exclude", Patterns, self.exclude)
        check("files", Patterns, self.files)
        for name, patterns in self.sections.items():
            check("sections", clean_section, name)
            check(f"sections.{name}", Patterns, patterns)
        if self.ledger and self.publish_ledger:
            raise ValueError("set 'ledger' or 'publish_ledger', not both")
        if self.indexnow_key is not None and not re.fullmatch(
            r"[A-Za-z0-9-]{8,128}", self.indexnow_key
        ):
            raise ValueError("option 'indexnow_key' must be 8 to 128 of A-Z, a-z, 0-9 and -")


class Config(Options, frozen=True, kw_only=True):
    """Checked options, and the folder that their paths were relative to."""

    folder: Path

    def replace(self, **changes: Any) -> "Config":
        try:
            changed = msgspec.structs.replace(self, **changes)
            changed.__post_init__()
        except ValueError as error:
            raise SitemapError(str(error)) from None
        return changed

    @property
    def has_ledger(self) -> bool:
        return self.ledger is not None or self.publish_ledger

    @property
    def x_default(self) -> str | None:
        return self.default_language and clean_language(self.default_language)

    @property
    def state_path(self) -> Path:
        return self.state_dir or self.folder / ".sitemapng"


class ProviderOptions(Settings, frozen=True, kw_only=True):
    """What every provider takes beside its own options."""

    section: Annotated[str | None, Meta(description="The section of entries that name none.")] = (
        None
    )
    date_order: Annotated[
        DateOrder | None, Meta(description="How to read 01/02/2024: day first or month first.")
    ] = None

    def __post_init__(self) -> None:
        check("section", clean_section, self.section)


class WriterOptions(Settings, frozen=True, kw_only=True):
    """What every writer takes beside its own options."""

    sections: Annotated[
        list[str] | None, Meta(description="The sections to write. Default: all.")
    ] = None
    base_url: Annotated[
        str | None, Meta(description="Write only the URLs below this one, as a site of its own.")
    ] = None
    output: Annotated[Path | None, Meta(description="The folder for this writer's files.")] = None

    def __post_init__(self) -> None:
        check("base_url", BaseUrl, self.base_url)
        for name in self.sections or ():
            check("sections", clean_section, name)


def check(option: str, reader: Callable[[Any], object], value: object) -> None:
    """For `__post_init__`: say which option holds a value that `reader` refuses."""
    try:
        if value is not None:
            reader(value)
    except (ValueError, re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"option '{option}' cannot be '{for_display(value)}': {error}") from None


def parse_config(options: object, folder: str | Path = ".") -> Config:
    """Check a table of options. Paths in it are relative to `folder`."""
    folder = Path(folder).absolute()
    checked = convert_options(options, Options, folder)
    return Config(**msgspec.structs.asdict(checked), folder=folder)


def load_config(path: str | Path = CONFIG_NAME) -> Config:
    """Read a TOML file of options."""
    import tomllib

    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        return parse_config(tomllib.loads(text), Path(path).parent)
    except OSError as error:
        raise SitemapError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SitemapError(f"{path}: it is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SitemapError(f"{path}: {error}{_toml_advice(text, str(error))}") from None
    except (ValueError, RecursionError, SitemapError) as error:
        raise SitemapError(f"{path}: {error}") from None


def _toml_advice(text: str, message: str) -> str:
    """The causes that are hard to see. The line itself is not shown: it can hold a password."""
    if "hex value" in message or "Unescaped" in message:
        return f". {_BACKSLASH_ADVICE}"
    if place := re.search(r"line (\d+), column (\d+)", message):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f". The character there is a {unicodedata.name(found, 'control code').lower()}."
    return ""


def convert_options(
    options: object, kind: type[_T], folder: Path, where: str = "", also: tuple[str, ...] = ()
) -> _T:
    """Build `kind` from a table. `where` prefixes names in errors; `also` are further hints."""
    if not isinstance(options, Mapping):
        raise SitemapError(f"{where or 'the options'} must be a table of names and values")

    def to_path(wanted: type, value: object) -> Path:
        if wanted is not Path or not isinstance(value, str | Path):
            raise TypeError("Expected a path")
        # In double quotes, "data\new.csv" holds a line break.
        if re.search(r"[\x00-\x1f]", str(value)):
            raise ValueError(f"the path holds a control character. {_BACKSLASH_ADVICE}")
        return folder / os.path.expanduser(value)

    # In YAML a key with nothing after it is None, and means the default.
    given = {key: value for key, value in options.items() if value is not None}
    try:
        return msgspec.convert(given, kind, strict=False, dec_hook=to_path)
    except msgspec.ValidationError as error:
        raise SitemapError(_explain(str(error), kind, where, also)) from None


def _explain(message: str, kind: type, where: str, also: tuple[str, ...]) -> str:
    text, _, path = message.partition(" - at `")
    path = re.sub(r"^.*\$\.?|`$", "", path).replace("[...]", "")

    def name(*last: str) -> str:
        return ".".join(filter(None, (where, path, *last)))

    if match := re.match(r"Object contains unknown field `(.*)`", text, re.S):
        known = _option_names(kind, path) + ([] if path else list(also))
        advice = suggest(match[1], known)
        # In TOML, a line that is added at the end belongs to the last table.
        if where and match[1] in Options.__struct_fields__:
            advice = f"If you mean the general '{match[1]}', move it to the top. {advice}"
        return f"unknown option '{name(match[1])}'. {advice}"
    if match := re.match(r"Object missing required field `(.*)`", text):
        return f"option '{name(match[1])}' is required"
    if match := re.match(r"Invalid enum value (.*)", text):
        choices = getattr(_type_at(kind, path), "values", ())
        return f"option '{name()}' cannot be {match[1]}. {suggest(match[1], map(str, choices))}"
    if text.startswith("Expected"):
        words = re.sub(r"`([^`]*)`", lambda match: _in_words(match[1]), text)
        return f"option '{name()}': e{words[1:]}"
    return f"{name()}: {text}" if name() else text


def _in_words(types: str) -> str:
    names = [name for name in types.split(" | ") if name != "null"] or ["null"]
    return " or ".join(_TYPE_WORDS.get(name, name) for name in names)


def _option_names(kind: type, path: str) -> list[str]:
    return [field.encode_name for field in getattr(_type_at(kind, path), "fields", ())]


def _type_at(kind: type, path: str) -> object:
    """msgspec's description of the option at a path such as `rules[0].match`."""
    from msgspec.inspect import type_info

    def inner(info: Any) -> Any:
        for wrapped in ("type", "item_type", "value_type"):
            if hasattr(info, wrapped):
                return inner(getattr(info, wrapped))
        return inner(info.types[0]) if hasattr(info, "types") else info

    info = inner(type_info(kind))
    for step in re.findall(r"[A-Za-z_]\w*", path):
        fields = {field.encode_name: field.type for field in getattr(info, "fields", ())}
        info = inner(fields.get(step))
    return info
