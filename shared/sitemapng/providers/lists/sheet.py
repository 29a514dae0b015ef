"""The cells of a sheet as its user sees them, with the links, merged cells and formulas."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_HYPERLINK = re.compile(r'\bHYPERLINK\(\s*(?:"([^"]*)"\s*[,;)])?', re.I)


class Sheet:
    """openpyxl streams only values, and loading a sheet whole takes far more time and memory.

    So one quick pass over the sheet's XML finds the rest.
    """

    def __init__(self, sheet: Any, archive: ZipFile) -> None:
        self.title: str = sheet.title
        # By the row's number and the cell's position.
        self.links: dict[tuple[int, int], str] = {}
        self._sheet = sheet
        # By the row's number: the formulas with no saved value, and where merged cells end.
        self._unsaved: defaultdict[int, list[int]] = defaultdict(list)
        self._merged: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._scan(archive, sheet._worksheet_path)
        # No option of openpyxl skips empty cells. One in the last column makes 16,384 of them.
        sheet._get_row = _texts

    def rows(self) -> Iterator[list[str]]:
        # Some programs state a wrong size, and rows past it would be lost.
        self._sheet.reset_dimensions()
        # For each column with a merged cell: its first and last row, and its text.
        spans: dict[int, tuple[int, int, str]] = {}
        for number, cells in enumerate(map(list, self._sheet.iter_rows(values_only=True)), 1):
            for at in self._unsaved.get(number, ()):
                _put(cells, at, "#N/A")
            for at, last in self._merged.get(number, {}).items():
                spans[at] = number, last, "".join(cells[at : at + 1])
            for at, (first, last, text) in spans.items():
                # A row that holds nothing else only gives the one above it more room.
                if number <= last and any(cells):
                    _put(cells, at, text)
                    if link := self.links.get((first, at)):
                        self.links[number, at] = link
            yield cells

    def _scan(self, archive: ZipFile, path: str) -> None:
        from lxml import etree
        from openpyxl.utils import range_boundaries

        targets = {}
        folder, _, file = path.rpartition("/")
        if (relations := f"{folder}/_rels/{file}.rels") in archive.namelist():
            found = etree.iterparse(archive.open(relations), resolve_entities=False)
            targets = {each.get("Id"): each.get("Target") for _, each in found}
        number, shared = 0, dict[str | None, str]()
        tags = ["{*}row", "{*}mergeCell", "{*}hyperlink"]
        for _, element in etree.iterparse(archive.open(path), tag=tags, resolve_entities=False):
            kind = str(element.tag).rpartition("}")[2]
            if kind == "row":
                number = int(float(element.get("r", number + 1)))
                for formula in element.iter("{*}f"):
                    self._note_formula(formula, number, shared)
            else:
                column, first, _, last = range_boundaries(element.get("ref", ""))
                if column and first and last and kind == "mergeCell":
                    self._merged[first][column - 1] = last
                elif column and first and last and (link := targets.get(element.get(_RELATION))):
                    anchor = f"#{element.get('location', '')}".removesuffix("#")
                    for row in range(first, min(last, number) + 1):
                        self.links[row, column - 1] = link + anchor
            element.clear()

    def _note_formula(self, formula: Any, number: int, shared: dict[str | None, str]) -> None:
        from openpyxl.utils import coordinate_to_tuple

        cell = formula.getparent()
        name = cell.get("r")
        at = coordinate_to_tuple(name)[1] - 1 if name else cell.getparent().index(cell)
        # Of a formula that was filled down, only the first cell has the text.
        text = shared[formula.get("si")] = formula.text or shared.get(formula.get("si"), "")
        if link := _HYPERLINK.search(text):
            # A computed link is not saved. Its formula is no URL, so the row gets a warning.
            self.links[number, at] = (link.start() == 0 and link[1]) or f"={text}"
        # Only a result of the type "str" can be empty.
        if not cell.findtext("{*}v") and cell.get("t") not in ("str", "inlineStr"):
            self._unsaved[number].append(at)


def _texts(cells: list[dict[str, Any]], *_: object) -> list[str]:
    """A row, with one empty cell for all that are formatted after its last value."""
    texts: list[str] = []
    for cell in cells:
        if cell["value"] is not None:
            _put(texts, cell["column"] - 1, _text(cell["value"]))
    return [*texts, ""] if cells and cells[-1]["column"] > len(texts) else texts


def _put(cells: list[str], at: int, text: str) -> None:
    cells += [""] * (at + 1 - len(cells))
    cells[at] = text


def _text(value: object) -> str:
    # A workbook stores a bare day as its midnight.
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value)
