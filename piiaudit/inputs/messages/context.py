"""Gives each message of an export its context: the fields round it, its conversation and its label."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.messages import keys
from piiaudit.inputs.messages.selection import Selection
from piiaudit.inputs.nested.levels import Level, Tree
from piiaudit.inputs.nested.paths import last_key
from piiaudit.inputs.tables import heading_key

# The heading under which a folder's messages have the file that they are from.
FILE = "export file"
_LONGEST_ID = 100
_NO_PARENT = frozenset({"", "0", "-1", "none", "null", "nan"})
_OWN_IDS = ("id", "messageid", "commentid", "postid", "tweetid", "issueid", "idstr", "ts", "key", "uuid")
_NAME_KEYS = ("realname", "fullname", "displayname", "name")


def other_columns(tree: Tree, selections: Sequence[Selection], label: str) -> pd.DataFrame:
    """Return, for the messages of each selection in turn, the other fields of their records and of those above."""
    read = {selection.column.path for selection in selections}
    width = sum(len(level.frame.columns) for level in {each for s in selections for each, _ in _lineage(s)}) - len(read)
    if width * sum(len(selection.rows) for selection in selections) > 3 * limits.CELLS:
        raise InputError(f"{label} has too many messages with {width:,} fields each. Use a part of it.")
    pieces = [_fields_round(tree, selection, read) for selection in selections]
    frame = pieces[0] if len(pieces) == 1 else pd.concat(pieces, ignore_index=True).fillna("")
    if len(tree.levels) > 1 or tree.files:
        frame = frame[[column for column in frame if (frame[column] != "").any()]]
    return _with_names_for_ids(frame, _directory(tree))


def _lineage(selection: Selection) -> list[tuple[Level, np.ndarray]]:
    """Return the levels from the top down to a selection's own, each with the row there of each of its messages."""
    return list(selection.column.level.lineage(selection.rows))[::-1]


def _fields_round(tree: Tree, selection: Selection, read: Collection[str]) -> pd.DataFrame:
    columns = {}
    for level, rows in _lineage(selection):
        for path, cells in (*level.frame.items(), *_listed_people(tree, level)):
            # A type that all of a list's records have would look like a way to split the messages.
            is_record_type = level.parent and last_key(str(path)) == "type" and cells.nunique() == 1
            if path not in read and not is_record_type:
                columns[path] = cells.array.take(rows)
        if tree.files and level.parent is None:
            columns[FILE] = pd.array(tree.files, dtype=str).take(rows)
    return pd.DataFrame(columns, index=range(len(selection.rows)))


def _listed_people(tree: Tree, level: Level) -> Iterator[tuple[str, pd.Series]]:
    """Yield the fields of a record's lists of people, such as its recipients, each joined into one cell."""
    if tree.has_whole_files and level.parent is None:
        return  # a file's own list has everybody
    for inner in tree.levels:
        if inner.parent is level and keys.is_list_of_people(inner.path):
            for path, cells in inner.frame.items():
                joined = cells.groupby(inner.parent_rows).agg(lambda values: "; ".join(filter(None, values)))
                yield str(path), joined.reindex(level.frame.index, fill_value="").astype(str)


def _directory(tree: Tree) -> dict[str, str]:
    """Return the names by id from an export's own list of people, which may be a file of its own."""
    names: dict[str, str] = {}
    for level in tree.levels:
        frame = level.frame
        if level.parent is None and tree.files:
            lists = {file for file in set(tree.files) if keys.is_list_of_people(PurePosixPath(file).stem)}
            frame = frame[[file in lists for file in tree.files]]
        elif not keys.is_list_of_people(level.path):
            continue
        ids = _column_keyed(frame, ("id",))
        for key in reversed(_NAME_KEYS):
            if ids and (column := _column_keyed(frame, (key,))):
                pairs = zip(frame[ids].tolist(), frame[column].tolist(), strict=True)
                names |= {id_: name for id_, name in pairs if id_ and name}
    return names


def _column_keyed(frame: pd.DataFrame, wanted: Sequence[str]) -> str | None:
    """Find the column, among those nearest to the record, whose last key is the earliest of these."""
    depth = min((str(path).count(".") for path in frame), default=0)
    by_key = {heading_key(last_key(str(path))): str(path) for path in frame if str(path).count(".") == depth}
    return next((by_key[key] for key in wanted if key in by_key), None)


def _with_names_for_ids(frame: pd.DataFrame, directory: dict[str, str]) -> pd.DataFrame:
    """Add `author.name` beside `author_id`, and so on, where the export lists its people."""
    added = {}
    for path in filter(keys.is_person, map(str, frame) if directory else ()):
        names = frame[path].map(directory).fillna("").astype(str)
        heading = re.sub("([._ ]id|Id|ID)$", "", path) + ".name"
        if heading not in frame and (names != "").any():
            added[heading] = names
    return frame.assign(**added)


def conversations(tree: Tree, selections: Sequence[Selection], fields: pd.DataFrame) -> list[str] | None:
    """Return an id for each message's conversation, or None if the export does not say which belong together.

    The export's own ids of threads come first, then the record that holds the messages, and then its ids of parents.
    `fields` is what `other_columns` gave.
    """
    by_depth = sorted(map(str, fields), key=lambda path: path.count("."))
    thread = next((path for path in by_depth if keys.is_thread(path) and _is_like_ids(fields[path])), None)
    outermost = [_outermost(tree, selection, selections) for selection in selections]
    is_nested = len(selections) > 1 or outermost[0][0] is not selections[0].column.level
    if thread or is_nested:
        own_ids = [cell for level, rows in outermost for cell in _own_ids(level).iloc[rows].tolist()]
        given = fields[thread].str.strip().tolist() if thread else own_ids
        return [first or own for first, own in zip(given, own_ids, strict=True)]
    level, rows = outermost[0]
    parent = next((str(path) for path in level.frame if keys.is_parent(str(path))), None)
    return np.array(_roots(level, parent), object)[rows].tolist() if parent else None


def _is_like_ids(cells: pd.Series) -> bool:
    return bool(0 < cells.str.len().max() <= 10 * _LONGEST_ID)


def _outermost(tree: Tree, selection: Selection, selections: Sequence[Selection]) -> tuple[Level, np.ndarray]:
    """Return the level and rows of the outermost records round some messages, short of a file that only lists them."""
    top, *below = _lineage(selection)
    if not below or not tree.has_whole_files:
        return top
    has_deeper_messages = any(len(_lineage(each)) > 2 for each in selections)
    has_own_text = any(each.column.level.parent is None for each in selections)
    is_chat = bool(tree.files) and keys.is_message(below[0][0].path)
    has_own_id = not {"id", "top.id", "key"}.isdisjoint(top[0].frame)
    return top if (has_own_text or is_chat or has_own_id) and not has_deeper_messages else below[0]


def _own_ids(level: Level) -> pd.Series:
    """Return each record's own id, or one made of its place in the file if it has none."""
    places = pd.Series(level.order, dtype=str).radd("#")
    column = _column_keyed(level.frame, _OWN_IDS)
    if column is None:
        return places
    ids = level.frame[column].str.strip()
    return ids.where((ids != "") & ~ids.duplicated(keep=False), places)


def _roots(level: Level, column: str) -> list[str]:
    """Return for each record the id of the first in its thread, by following the ids of their parents."""
    ids = _own_ids(level).tolist()
    no_parent = _NO_PARENT.difference(ids)
    given = [cell.strip() for cell in level.frame[column].tolist()]
    parents = {own: parent for own, parent in zip(ids, given, strict=True) if parent.lower() not in no_parent}
    if len(parents) == len(ids):  # the parents are tickets of another table, whose numbers may be these records' too
        return given
    roots: dict[str, str] = {}
    for own in ids:
        chain = set()
        current = own
        while current in parents and current not in roots and current not in chain:
            chain.add(current)
            current = parents[current]
        roots |= dict.fromkeys(chain, roots.get(current, current))
    return [roots.get(own, own) for own in ids]


def id_column(fields: pd.DataFrame, level: Level) -> str | None:
    """Find the column that is headed as the id of a message or thread, and that tells every message from the rest."""
    # In nested JSON, `comments.id` is a message's id, and `requester.id` a person's.
    for column in map(str, fields):
        is_headed_so = keys.is_id(column) or column == f"{level.path}.id"
        if is_headed_so and column != FILE and _tells_apart(fields[column]):
            return column
    return None


def _tells_apart(cells: pd.Series) -> bool:
    ids = cells.str.strip()
    return bool(ids.is_unique and (ids != "").all() and ids.str.len().max() <= _LONGEST_ID)


def labels(tree: Tree, selections: Sequence[Selection], row_numbers: np.ndarray) -> list[str]:
    """Label each message by where it is, as in `T7/comments.body/2`.

    `row_numbers` has the number under which the user finds each record at the top.
    """
    found = []
    for selection in selections:
        lineage = _lineage(selection)
        if tree.has_whole_files and not tree.files and len(lineage) > 1:
            lineage = lineage[1:]
        level, rows = lineage[0]
        names = _record_names(tree, level, row_numbers)[rows].tolist()
        if len(lineage) > 1:
            outer_rows = dict(selection.column.level.lineage(np.arange(len(selection.column.cells))))[level]
            ranks = _ranks(outer_rows)[selection.rows].tolist()
            names = [f"{name}/{selection.column.path}/{rank}" for name, rank in zip(names, ranks, strict=True)]
        elif len(selections) > 1:
            names = [f"{name}/{selection.column.path}" for name in names]
        found += names
    return found


def _record_names(tree: Tree, level: Level, row_numbers: np.ndarray) -> np.ndarray:
    """Return what each outermost record is called: its id, its file or its number."""
    if tree.files and tree.has_whole_files:
        return np.array(tree.files, object)
    if tree.files:
        ranks = _ranks(np.array(tree.files, object)).tolist()
        return np.array([f"{file}#{rank}" for file, rank in zip(tree.files, ranks, strict=True)], object)
    if column := id_column(level.frame, level):
        return np.array(level.frame[column].str.strip().tolist(), object)
    numbers = row_numbers if level.parent is None else np.arange(1, len(level.frame) + 1)
    return np.array(list(map(str, numbers.tolist())), object)


def _ranks(groups: np.ndarray) -> np.ndarray:
    """Number the members of each group from 1."""
    return np.asarray(pd.Series(groups).groupby(groups).cumcount() + 1)
