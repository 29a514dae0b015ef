"""Lists in JSON: one object on each line, or one array of URLs or objects."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sitemapng.fields.cells import is_comment
from sitemapng.fields.rows import RowReader
from sitemapng.model.batch import Columns
from sitemapng.model.problems import SitemapError
from sitemapng.storage.batches import batched

# An array is read whole, unlike every other list.
MAX_ARRAY_CHARACTERS = 500_000_000
_decode_objects = msgspec.json.Decoder(dict[str, Any]).decode_lines


def read_json_lines(blocks: Iterable[str], rows: RowReader) -> Iterator[Columns]:
    start = 1
    for block in blocks:
        count = block.count("\n", 0, -1) + 1
        try:
            objects = _decode_objects(block)
        except (ValueError, RecursionError):
            objects = []
        # Line by line, to number the rows around empty lines and comments, or to find a fault.
        if len(objects) != count:
            lines = enumerate(block.split("\n")[:count], start)
            objects = [_object(line, rows.source, at) for at, line in lines]
        yield _columns(objects, start, rows)
        start += count


def read_json_array(blocks: Iterable[str], rows: RowReader) -> Iterator[Columns]:
    content = bytearray()
    for block in blocks:
        content += block.encode()
        if len(content) > MAX_ARRAY_CHARACTERS:
            raise SitemapError(
                f"{rows.source} is a JSON array of over {MAX_ARRAY_CHARACTERS >> 20:,} MiB. "
                "Write it as JSON Lines, with one object on each line."
            )
    try:
        # Each item stays text until its turn, which takes a tenth of the memory.
        items: Iterable[Any] = map(
            msgspec.json.decode, msgspec.json.decode(content, type=list[msgspec.Raw])
        )
    except (ValueError, RecursionError):
        items = _decoded(content.decode(), f"{rows.source} is not a valid JSON array")
    start = 1
    for batch in batched(items):
        objects = [{"url": item} if type(item) is str else item or {} for item in batch]
        if odd := [at for at, item in enumerate(objects, start) if type(item) is not dict]:
            raise SitemapError(f"{rows.source}, row {odd[0]}: each item must be a URL or an object")
        yield _columns(objects, start, rows)
        start += len(batch)


def _columns(objects: list[dict[str, Any]], start: int, rows: RowReader) -> Columns:
    if all(objects):
        return rows.of_dicts(objects, range(start, start + len(objects)))
    return rows.of_dicts(
        list(filter(None, objects)), [at for at, row in enumerate(objects, start) if row]
    )


def _object(line: str, name: str, number: int) -> dict[str, Any]:
    if is_comment(line):
        return {}
    failure = f"{name}, row {number}: each line must be one JSON object"
    if not isinstance(row := _decoded(line, failure), dict):
        raise SitemapError(f"{failure}: this one does not start with {{")
    return row


def _decoded(text: str, failure: str) -> Any:
    try:
        # Unlike the fast decoder, this one reads the NaN that Python writes for a gap.
        return json.loads(text, parse_constant=lambda word: None if word == "NaN" else word)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in text)
        raise SitemapError(f"{failure}: {error.msg} ({line}column {error.colno})") from None
    except (ValueError, RecursionError):
        raise SitemapError(f"{failure}: it is nested too deeply, or a number is too long") from None
