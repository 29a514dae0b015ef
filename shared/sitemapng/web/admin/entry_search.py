"""The table's search: in URLs, titles, reasons, sources and where dates came from."""

from urllib.parse import quote

from sitemapng.web.admin.entry_rows import EntryRows

_SOURCE_FIELDS = ("source", "provider", "dated_by")


def search_condition(rows: EntryRows, text: str) -> tuple[str, dict[str, str]]:
    """SQL for the table `entries`, and its values."""
    values = {"text": _containing(text), "encoded": _containing(_as_in_urls(text))}
    title = r"title like :text escape '\'"
    if not text.isascii():
        # LIKE knows the case of ASCII letters only.
        values["text"], title = _containing_in_any_case(text), "title glob :text"
    condition = rf"url like :encoded escape '\' or {title}"
    if found := _by_source_or_reason(rows, text.casefold()):
        rows.database.create_function("is_found", 1, found.__contains__)
        condition += " or is_found(rowid)"
    return f"({condition})", values


def _by_source_or_reason(rows: EntryRows, text: str) -> set[int]:
    """These are only in the batches, where a column repeats a few values."""
    found: set[int] = set()
    for first, batch in rows.batches():
        for column in map(batch.__getitem__, _SOURCE_FIELDS):
            if hits := {value for value in set(column) if value and text in value.casefold()}:
                found.update(row for row, value in enumerate(column, first) if value in hits)
        for row, entry in rows.left_out_in(first, batch):
            if text in rows.why(entry).casefold():
                found.add(row)
    return found


def _as_in_urls(text: str) -> str:
    return quote(text, safe="/!$&'()*+,;=:@%?")


def _containing(text: str) -> str:
    return "%" + text.translate({ord(mark): "\\" + mark for mark in "\\%_"}) + "%"


def _containing_in_any_case(text: str) -> str:
    def either(letter: str) -> str:
        cases = {form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either, text))}*"
