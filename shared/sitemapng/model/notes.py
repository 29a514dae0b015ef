"""What one step records about an entry for itself. The other steps only carry it along."""

from typing import Any, ClassVar, Self

from msgspec import Struct, convert, to_builtins

from sitemapng.model.entry import Entry


class Notes(Struct, omit_defaults=True, gc=False):
    """Each step has a subclass. In storage, it becomes a dict under its `key`."""

    key: ClassVar[str]

    @classmethod
    def of(cls, entry: Entry) -> Self:
        """For reading. Most rows have none, and get blank ones that they do not keep."""
        return cls.on(entry) if entry.notes and cls.key in entry.notes else cls()

    @classmethod
    def on(cls, entry: Entry) -> Self:
        """For changing."""
        notes = entry.notes and entry.notes.get(cls.key)
        if not isinstance(notes, cls):
            notes = convert(notes or {}, cls)
            # Several entries can share one dict.
            entry.notes = (entry.notes or {}) | {cls.key: notes}
        return notes

    @classmethod
    def remove_from(cls, entry: Entry) -> None:
        if entry.notes:
            entry.notes = {key: each for key, each in entry.notes.items() if key != cls.key} or None


def merged_notes(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The notes of two entries for one page. Where both have a value, the first counts."""
    merged: dict[str, Any] = to_builtins(second)
    return merged | {key: merged.get(key, {}) | each for key, each in to_builtins(first).items()}
