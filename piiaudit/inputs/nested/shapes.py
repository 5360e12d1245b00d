"""Finds the table in a JSON value of any usual shape, and refuses a shape that could be read in several ways."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.nested.parsing import as_cell

_IsHeading = Callable[[str], bool]
_USE_RECORDS = 'Give a list of records, as in [{"name": …, "group": …}, …], or save the table as CSV.'


class JsonTable(NamedTuple):
    """The records of a JSON value, each with a value for each key. Plain rows have no keys."""

    keys: list[str] | None
    records: Iterable[Iterable[Any]]
    notes: tuple[str, ...] = ()


def find_table(value: Any, file: str, is_heading: _IsHeading) -> JsonTable:
    """Find the table in the value of a file. `is_heading` tells an object of columns from one of groups or names."""
    if isinstance(value, list):
        return _of_list(value)
    if not isinstance(value, dict):
        return JsonTable(None, [[value]])
    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    if {"columns", "data"} <= lists.keys():
        return JsonTable(lists["columns"], _of_list(lists["data"]).records)
    if any(map(_is_list_of_records, lists.values())):
        return _of_longest_list(lists)
    if lists:
        return _of_plain_lists(value, lists, file, is_heading)
    if value and all(isinstance(item, dict) for item in value.values()):
        return _of_objects(value, file, is_heading)
    if any(map(is_heading, value)):
        return JsonTable(list(value), [value.values()])
    return JsonTable(None, value.items())


def is_plain_table(value: Any) -> bool:
    """Say whether a value is only rows or columns of single values, with no records that could be walked."""
    if isinstance(value, list):
        return not any(isinstance(item, dict) or _holds_containers(item) for item in value)
    if not isinstance(value, dict) or (isinstance(value.get("columns"), list) and "data" in value):
        return True
    return all(map(_is_column, value.values()))


def _is_column(value: Any) -> bool:
    """Recognise a list of single values, or an object of them by row number, as pandas writes it."""
    is_numbered = isinstance(value, dict) and all(map(str.isdigit, value))
    return (is_numbered or isinstance(value, list)) and not _holds_containers(value)


def _of_list(items: list[Any]) -> JsonTable:
    """Read a list of records, of rows, or of single values."""
    if not any(isinstance(item, dict) for item in items):
        return JsonTable(None, (item if isinstance(item, list) else [item] for item in items))
    keys = list(dict.fromkeys(key for item in items if isinstance(item, dict) for key in item))
    return JsonTable(keys, ([item.get(key) for key in keys] if isinstance(item, dict) else [item] for item in items))


def _is_list_of_records(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict | list)


def _of_longest_list(lists: dict[str, list[Any]]) -> JsonTable:
    """Read the longest of an object's lists of records, and name the others."""
    longest, *others = sorted(
        (key for key in lists if _is_list_of_records(lists[key])), key=lambda key: -len(lists[key])
    )
    notes = (f"Only the list {_named([longest])} was read, not {_named(others)}.",) if others else ()
    return _of_list(lists[longest])._replace(notes=notes)


def _of_plain_lists(value: dict[str, Any], lists: dict[str, list[Any]], file: str, is_heading: _IsHeading) -> JsonTable:
    """Read an object whose lists of single values are columns, or else groups of names."""
    if len(lists) > 1 and (deeper := [key for key, item in value.items() if _holds_containers(item)]):
        raise InputError(
            f"{file} has the lists {_named(lists)} beside nested data under {_named(deeper)}, so it is not clear "
            f"what its rows are. {_USE_RECORDS}"
        )
    if any(map(is_heading, lists)):
        columns = {key: items for key, items in lists.items() if items}
        _check_columns(columns, file, is_heading)
        return JsonTable(list(columns), zip(*columns.values(), strict=True))
    if len(lists) == 1:
        return _of_list(next(iter(lists.values())))
    return JsonTable(["name", ""], ([item, key] for key, items in lists.items() for item in items))


def _holds_containers(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list) and any(isinstance(item, dict | list) for item in items)


def _check_columns(columns: dict[str, list[Any]], file: str, is_heading: _IsHeading) -> None:
    """Refuse lists whose items may have nothing to do with each other, such as first names by sex beside surnames."""
    if len({len(items) for items in columns.values()}) > 1:
        raise InputError(
            f"{file} has the lists {_named(columns)}, which differ in length, so they are not the columns of one "
            f"table. {_USE_RECORDS}"
        )
    groups = [key for key, items in columns.items() if not is_heading(key) and _are_distinct_names(items)]
    if len(groups) > 1:
        raise InputError(
            f"In {file}, the lists {_named(groups)} may be groups of names, or columns of one table. {_USE_RECORDS}"
        )


def _are_distinct_names(items: list[Any]) -> bool:
    names = {item for item in items if isinstance(item, str) and item.isalpha() and item[0].isupper()}
    return len(names) > max(2, 0.8 * len(items))


def _of_objects(objects: dict[str, dict[str, Any]], file: str, is_heading: _IsHeading) -> JsonTable:
    """Read an object of objects: a wrapper round the table, columns as pandas writes them, or records by name."""
    are_lists = [isinstance(item, list) for inner in objects.values() for item in inner.values()]
    if len(objects) == 1 and any(are_lists):
        return find_table(next(iter(objects.values())), file, is_heading)
    if any(map(is_heading, objects)):
        index = dict.fromkeys(key for column in objects.values() for key in column)
        return JsonTable(list(objects), ([column.get(key) for column in objects.values()] for key in index))
    if are_lists and all(are_lists):
        raise InputError(
            f"In {file}, {_named(objects)} hold only lists, so they may be names or groups of names. {_USE_RECORDS}"
        )
    return _of_list([{"name": key, **record} for key, record in objects.items()])


def _named(keys: Iterable[str]) -> str:
    return abridged_list([quoted(as_cell(key)) for key in keys])
