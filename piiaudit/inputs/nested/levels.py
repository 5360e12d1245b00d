"""Walks nested JSON into a table for each list, with a column for each dotted path.

Tickets with comments give two levels. The first has a row for each ticket, and columns such as `requester.name`. The
second has a row for each comment, columns such as `comments.body`, and the row of each comment's ticket.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.nested import rich_text
from piiaudit.inputs.nested.parsing import as_cell, container_in, storable
from piiaudit.inputs.nested.paths import last_key, leaves

# A list within a list, such as ["agent", "Hello"], is one record if it is no longer than this.
_LONGEST_TUPLE = 8
# An object with so many values of one kind is a list in all but form, whatever its keys are.
_MANY_KEYS = 12
_EMPTY_CELLS = ("", "[]", "{}")
_SAMPLE = 300


@dataclass(frozen=True, eq=False)
class Level:
    """The records at the top of a file, or those of all the lists at one path."""

    # The path of the lists. It is empty at the top.
    path: str
    # A row for each record, with text in every cell.
    frame: pd.DataFrame
    parent: "Level | None"
    # For each record, the row of the record that holds it, and its place among all the records of the file.
    parent_rows: np.ndarray
    order: np.ndarray

    def lineage(self, rows: np.ndarray) -> Iterator[tuple["Level", np.ndarray]]:
        """Yield this level and each one above it, with the rows there that these rows belong to."""
        yield self, rows
        if self.parent is not None:
            yield from self.parent.lineage(self.parent_rows[rows])


@dataclass(frozen=True, eq=False)
class Tree:
    """All the levels of a file, or of the files of a folder. The top level comes first."""

    levels: Sequence[Level]
    # Whether each record at the top is a whole file, and not an item of a list or a row of a table.
    has_whole_files: bool = False
    # The key of the main list in such files, as in {"tickets": […]}. Paths leave it out.
    wrapper: str = ""
    # The file of each record at the top, where there are several files.
    files: Sequence[str] = ()


def walk_files(values: Mapping[str, Any], label: str) -> Tree:
    """Walk the parsed value of each file, by the file's name. Equal paths of different files make one column."""
    has_whole_files = all(isinstance(value, dict) and not _is_keyed_list(value) for value in values.values())
    wrapper = _main_list(values.values()) if has_whole_files else ""
    walker = _Walker(wrapper)
    files = []
    for file, value in values.items():
        items = _items_of(value) if _is_list(value) else [value]
        for item in items:
            walker.add_record(walker.top, 0, _without_clashes(item, wrapper) if wrapper else item)
        files += [file] * len(items)
    levels = _finished(walker.top, walker.top.frame(label), None, label)
    return Tree(list(levels), has_whole_files, wrapper, files if len(values) > 1 else ())


def flat_table(frame: pd.DataFrame) -> Tree:
    """Make a table the only level, with every cell as it is."""
    return Tree([Level("", frame.reset_index(drop=True), None, np.zeros(len(frame), int), np.arange(len(frame)))])


def walk_table(frame: pd.DataFrame, label: str) -> Tree:
    """Make a table the top level, and walk the JSON in its cells."""
    shares = {str(column): _share_of_json(frame[column]) for column in frame}
    walked = [column for column, share in shares.items() if share]
    if not walked:
        return flat_table(frame)
    walker = _Walker()
    for cells in zip(*(frame[column].tolist() for column in walked), strict=True):
        # Among ordinary messages, one that is JSON is a message like the rest.
        values = [_parsed(cell) if shares[column] > 0.9 else cell for column, cell in zip(walked, cells, strict=True)]
        walker.add_record(walker.top, 0, dict(zip(walked, values, strict=True)))
    kept = frame.drop(columns=walked).reset_index(drop=True)
    opened = walker.top.frame(label).drop(columns=list(kept), errors="ignore")
    return Tree(list(_finished(walker.top, pd.concat([kept, opened], axis=1), None, label)))


def _share_of_json(cells: pd.Series) -> float:
    sample = [cell for cell in cells.iloc[:: max(1, len(cells) // _SAMPLE)].tolist() if cell not in _EMPTY_CELLS]
    return sum(container_in(cell) is not None for cell in sample) / max(1, len(sample))


def _parsed(cell: str) -> Any:
    return None if cell in _EMPTY_CELLS else container_in(cell) or cell


@dataclass(eq=False)
class _GrowingLevel:
    """A level while it is being walked."""

    path: str = ""
    # What its columns' paths start with, and the path of its list from the record that holds it.
    prefix: str = ""
    step: str = ""
    cells: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    parent_rows: list[int] = field(default_factory=list)
    order: list[int] = field(default_factory=list)
    children: dict[str, "_GrowingLevel"] = field(default_factory=dict)

    @property
    def keys(self) -> set[str]:
        return {path.removeprefix(self.prefix) for path in self.cells}

    def frame(self, label: str) -> pd.DataFrame:
        rows = range(len(self.order))
        if len(rows) * len(self.cells) > limits.CELLS:
            raise InputError(f"{label} is over the limit of {limits.CELLS:,} cells. Use a part of it.")
        columns = {as_cell(path): [storable(cells.get(row, "")) for row in rows] for path, cells in self.cells.items()}
        return pd.DataFrame(columns, index=rows, dtype=str)


class _Walker:
    """Puts each value of each record into its level and column."""

    def __init__(self, wrapper: str = "") -> None:
        self.top = _GrowingLevel()
        self._wrapper = wrapper
        self._places = count()

    def add_record(self, level: _GrowingLevel, parent_row: int, item: Any) -> None:
        row = len(level.order)
        level.order.append(next(self._places))
        level.parent_rows.append(parent_row)
        for path, value in _fields_of(item, level):
            if isinstance(value, str) and not value.startswith(("[", "{")):
                level.cells[path][row] = value
            elif value is not None:
                self._add_value(level, row, path, _opened(last_key(path), value))

    def _add_value(self, level: _GrowingLevel, row: int, path: str, value: Any) -> None:
        if not isinstance(value, dict | list):
            level.cells[path][row] = str(value)
            return
        is_wrapper = level is self.top and path == self._wrapper
        if rich_text.is_one_text(last_key(path), value) and not is_wrapper:
            level.cells[path][row] = rich_text.text_of(last_key(path), value)
            return
        items = _items_of(value)
        if all(isinstance(item, str) and item.isascii() and " " not in item for item in items):  # tags, ids and such
            level.cells[path][row] = "; ".join(items)
            return
        step = path.removeprefix(level.prefix)
        if step == level.step and level.prefix:  # replies to replies are replies too
            inner, row = level, level.parent_rows[row]
        else:
            inner = level.children.setdefault(path, _GrowingLevel(path, "" if is_wrapper else f"{path}.", step))
        for item in items:
            self.add_record(inner, row, item)


def _fields_of(item: Any, level: _GrowingLevel) -> Iterable[tuple[str, Any]]:
    """List the paths and values of one item of a list, whether it is an object, a list or a single value."""
    if isinstance(item, dict):
        return leaves(item, level.prefix, _stays_whole)
    if not isinstance(item, list):
        return [(f"{level.path}[]", item)]
    if len(item) <= _LONGEST_TUPLE and not any(isinstance(value, dict | list) for value in item):
        return [(f"{level.prefix}{place}", value) for place, value in enumerate(item)]
    return [(f"{level.prefix}items", item)]


def _stays_whole(key: str, value: dict[str, Any]) -> bool:
    return rich_text.is_one_text(key, value) or _is_keyed_list(value)


def _opened(key: str, value: Any) -> Any:
    """Parse a string that spells a conversation or rich text. Other JSON, such as a tool's reply, is the message."""
    container = container_in(value) if isinstance(value, str) else None
    if container is not None and (rich_text.are_turns(container) or rich_text.is_rich_text(key, container)):
        return container
    return value


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and _is_keyed_list(value))


def _is_keyed_list(value: dict[str, Any]) -> bool:
    """Say whether an object holds records under their ids, which must not become a path each."""
    if {type(item) for item in value.values()} not in ({dict}, {list}):
        return False
    ids = sum(any(map(str.isdigit, key)) for key in value)
    return len(value) >= _MANY_KEYS or 2 * ids > len(value)


def _items_of(value: list[Any] | dict[str, Any]) -> list[Any]:
    if isinstance(value, list):
        return value
    return [{"key": key} | (item if isinstance(item, dict) else {"items": item}) for key, item in value.items()]


def _main_list(documents: Iterable[dict[str, Any]]) -> str:
    """Return the key of the list of objects that has the most in it, or "" if an object beside it has more."""
    sizes: Counter[str] = Counter()
    for document in documents:
        for key, value in document.items():
            if isinstance(value, dict):
                sizes[""] += len(as_cell(value))
            elif isinstance(value, list) and value and isinstance(value[0], dict):
                sample = value[:: max(1, len(value) // 20)]
                sizes[key] += len(as_cell(sample)) * len(value) // len(sample)
    return max(sizes, key=lambda key: sizes[key], default="")


def _without_clashes(document: dict[str, Any], wrapper: str) -> dict[str, Any]:
    """Put "top." before each key of a file that the items of its main list have too, since their paths are bare."""
    items = document.get(wrapper)
    taken = {key for item in items if isinstance(item, dict) for key in item} if isinstance(items, list) else set()
    return {f"top.{key}" if key in taken and key != wrapper else key: value for key, value in document.items()}


def _finished(growing: _GrowingLevel, frame: pd.DataFrame, parent: Level | None, label: str) -> Iterator[Level]:
    """Yield a level and all those below it."""
    level = Level(
        as_cell(growing.path), frame, parent, np.array(growing.parent_rows, int), np.array(growing.order, int)
    )
    yield level
    for first, *twins in _twins(growing.children.values()):
        for twin in twins:
            first.cells |= twin.cells
            first.children |= twin.children
        yield from _finished(first, first.frame(label), level, label)


def _twins(levels: Iterable[_GrowingLevel]) -> Iterable[list[_GrowingLevel]]:
    """Group the lists that have the same keys and always the same length, as a list and its redacted copy have."""
    groups = defaultdict(list)
    for level in levels:
        groups[frozenset(level.keys), tuple(level.parent_rows)].append(level)
    return groups.values()
