"""Lists and tables that say what each item was before an edit, so that it keeps its comments."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct, ValidationError, convert

from sitemapng.web.admin.refusals import FieldErrors


class EditedList(list[Any]):
    """`was` has each item's earlier value, or None. Positions can shift while a form is open."""

    def __init__(self, items: Iterable[Any], was: Iterable[Any]) -> None:
        super().__init__(items)
        self.was = list(was)


class EditedTable(dict[str, Any]):
    """`renamed` has the new key for an earlier one."""

    def __init__(self, items: dict[str, Any], renamed: dict[str, str]) -> None:
        super().__init__(items)
        self.renamed = renamed


class _Row(Struct):
    """`was` is the value that the form got, or in a table the name."""

    value: Any
    was: Any = None
    name: str = ""


def earlier_values(items: list[Any]) -> list[Any]:
    return items.was if isinstance(items, EditedList) else items


def new_keys(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """The key in `new` for each key of `old` that lives on."""
    renamed = new.renamed if isinstance(new, EditedTable) else {}
    # A name and its value that were typed again in another row have only moved.
    retyped = {key for key in old if key in new and new[key] in (old[key], [old[key]])}
    renamed = {was: key for was, key in renamed.items() if not retyped & {was, key}}
    taken = {renamed[key] for key in old if key in renamed}
    return {
        key: renamed.get(key, key)
        for key in old
        if key in renamed or (key in new and key not in taken)
    }


def from_form(value: Any, field: str, restore: Callable[[Any], Any] = lambda value: value) -> Any:
    """A form sends the rows of a list under "$list", and those of a table under "$table".

    `restore` puts passwords back, but never into a name, where the browser would see them.
    """
    if not isinstance(value, dict):
        return restore(value)
    if list(value) not in (["$list"], ["$table"]):
        return {key: from_form(item, f"{field}.{key}", restore) for key, item in value.items()}
    try:
        rows = convert(next(iter(value.values())), list[_Row])
    except ValidationError as error:
        raise FieldErrors({field: f"The rows cannot be read: {error}"}) from None
    if "$list" in value:
        items = (from_form(row.value, f"{field}[{at}]", restore) for at, row in enumerate(rows))
        return EditedList(items, (restore(row.was) for row in rows))
    names = [row.name for row in rows]
    for at, row in reversed(list(enumerate(rows))):
        if row.name != row.was and names.count(row.name) > 1:
            raise FieldErrors({f"{field}.$name{at}": "Another row has this name already."})
    table = {row.name: from_form(row.value, f"{field}.{row.name}", restore) for row in rows}
    return EditedTable(table, {row.was: row.name for row in rows if isinstance(row.was, str)})
