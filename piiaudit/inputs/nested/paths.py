"""Gives each value within nested objects its dotted path, such as `requester.name`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from piiaudit.inputs.nested.parsing import as_cell, container_in


def leaves(
    record: dict[str, Any], prefix: str = "", stays_whole: Callable[[str, Any], bool] | None = None
) -> Iterator[tuple[str, Any]]:
    """Yield each value within an object that is no object itself, with its path. A list counts as one value.

    An inner object is not entered if `stays_whole` is true of its key and itself.
    """
    for key, value in record.items():
        if isinstance(value, dict) and not (stays_whole and stays_whole(key, value)):
            yield from leaves(value, f"{prefix}{key}.", stays_whole)
        else:
            yield prefix + key, value


def dotted_columns(keys: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """Replace the cells that hold an object by a column for each value in it. Returns the new keys and rows."""
    records = [dict(leaves(dict(zip(keys, map(_opened, cells), strict=False)))) for cells in rows]
    paths = list(dict.fromkeys(path for record in records for path in record))
    return list(map(as_cell, paths)), [[_spelt(record.get(path)) for path in paths] for record in records]


def last_key(path: str) -> str:
    """Return the key at the end of a path."""
    return path.rpartition(".")[2]


def holder_of(path: str) -> str:
    """Return the path of the object that holds a value. It is empty for a value at the top."""
    return path.rpartition(".")[0]


def _opened(cell: str) -> Any:
    container = container_in(cell) if cell.startswith('{"') else None
    return cell if container is None else container


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_cell(value)
