"""Reads a system's redacted output, and finds the original of each part of it.

The output is a column of the messages' file, a second file or a second folder. Whether an output really is a redaction
of its original is checked later, by aligning the two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError, Question
from piiaudit.inputs import files, tables
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.messages import mailboxes
from piiaudit.inputs.messages.reader import read_messages
from piiaudit.inputs.messages.record import THREAD, Messages, Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.texts import question
from piiaudit.records import Record

BY_ROW = "rows"
# A column this much shorter than the longest is no rival for holding the output.
_SHORTEST_RIVAL = 0.4
_AFFIX_BREAK = re.compile(r"[._ -]")

# For each message, the position of its output, or None if it has none.
_Join = list[int | None]


class ReleaseChoices(Record):
    """How the user wants a second file of redacted output to be read. What is left at None is found out, or asked."""

    # The heading of the column that holds the output.
    column: str | None = None
    # The heading of the ids by which the output is joined to the messages, or `BY_ROW`.
    join: str | None = None


@dataclass(frozen=True, eq=False)
class Release:
    """A system's redacted output for each of the messages, with how it was found."""

    # The name of its column, file or folder.
    name: str
    # In the order of the messages. None where a message has no output.
    texts: Sequence[str | None]
    sentence: str
    # How many of its rows or files could be joined to no message, and so cannot be checked.
    unjoined: int = 0
    # Its heading, if it is a column of the messages' own file.
    column: str | None = None


@dataclass(frozen=True, eq=False)
class ReleaseFiles:
    """The file, or the files of the folder, that hold redacted output."""

    name: str
    uploads: Sequence[Upload]


def release_source(given: str, messages: Messages) -> str | ReleaseFiles:
    """Take what the user gave for a column of the messages if there is one so headed, and otherwise for a path."""
    headings = [*map(str, messages.other_columns.columns), *filter(None, [messages.text_column])]
    if given in headings:
        return given
    path = Path(given).expanduser()
    if given and path.exists():
        return ReleaseFiles(path.resolve().name, _uploads_at(path))
    if heading := _find_heading(headings, given):
        return heading
    columns = abridged_list([quoted(heading, 30) for heading in headings], 12)
    advice = f"The columns are {columns}." if headings else "Check the path."
    raise InputError(f"--redacted {quoted(given, 200)} is no column of the messages, and no file or folder. {advice}")


def _find_heading(headings: Sequence[str], given: str) -> str | None:
    alike = (heading for heading in headings if tables.heading_key(heading) == tables.heading_key(given) != "")
    return given if given in headings else next(alike, None)


def _uploads_at(path: Path) -> list[Upload]:
    """Read a file, or every file in a folder, since a redacted file may have any suffix."""
    if not path.is_dir():
        return [Upload(path.name, files.read_bytes(path, limits.MESSAGE_BYTES))]
    found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    names = sorted(name for name in found if not any(part.startswith(".") for part in name.split("/")))
    if not names:
        raise InputError(f"{path} is an empty folder. Give --redacted the folder with the redacted files.")
    if sum(found[name].stat().st_size for name in names) > limits.MESSAGE_BYTES:
        raise InputError(f"{path} is over the limit of {limits.MESSAGE_BYTES // 2**20} MB. Use a part of it.")
    return [Upload(name, files.read_bytes(found[name], limits.MESSAGE_BYTES), in_folder=True) for name in names]


def read_release(source: str | ReleaseFiles, messages: Messages, choices: ReleaseChoices) -> Release:
    """Return the output for each message, from a column of their file or from other files."""
    if isinstance(source, str):
        return _from_column(source, messages)
    if len(source.uploads) > 1 or source.uploads[0].in_folder:
        return _from_folder(source, messages)
    return _from_file(source.uploads[0], messages, choices)


def _from_column(heading: str, messages: Messages) -> Release:
    if heading == messages.text_column:
        raise InputError(
            f"Column {quoted(heading)} cannot be both the messages and their redacted output. "
            "Name the originals in --text-column, and the output in --redacted."
        )
    sentence = f"The redacted output is column {quoted(heading)}."
    return Release(heading, messages.other_columns[heading].tolist(), sentence, column=heading)


def _from_folder(source: ReleaseFiles, messages: Messages) -> Release:
    """Join files by their names, which may all have gained the same affix, such as `.redacted`."""
    labels = set(messages.labels)
    by_affix: dict[str, dict[str, Upload]] = defaultdict(dict)
    stems = _by_unique_stem(messages.labels)
    for upload in source.uploads:
        for affix, name in _possible_originals(upload.name):
            original = name if name in labels else stems.get(name)
            if original is not None:
                by_affix[affix][original] = upload
    if not by_affix:
        raise InputError(
            f"No file in {source.name} is named like a message. It has {quoted(source.uploads[0].name)}, and the "
            f"messages have {quoted(messages.labels[0])}. Give each redacted file the name of its original."
        )
    # Beside as many files with an affix, those without are copies of the originals.
    affix = max(by_affix, key=lambda affix: (len(by_affix[affix]), affix != ""))
    matched = by_affix[affix]
    texts = [_document(matched[label]) if label in matched else None for label in messages.labels]
    sentence = f"The redacted output is {counted(len(matched), 'file')} in {source.name}, joined by name."
    joined = {upload.name for upload in (*matched.values(), *by_affix[""].values())}
    return Release(source.name, texts, sentence, unjoined=len(source.uploads) - len(joined))


def _by_unique_stem(names: Sequence[str]) -> dict[str, str]:
    """Map each file's name without its suffix to the whole name, unless two files share it."""
    stems = [name.rpartition(".")[0] or name for name in names]
    counts = Counter(stems)
    return {stem: name for stem, name in zip(stems, names, strict=True) if counts[stem] == 1}


def _possible_originals(path: str) -> Iterator[tuple[str, str]]:
    """Yield each affix that a redacted file's name may have gained, with the name that is left without it."""
    yield "", path
    folder, slash, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    for found in _AFFIX_BREAK.finditer(name):
        before, after = name[: found.start()], name[found.end() :]
        yield f"{name[: found.end()]}*", folder + slash + after
        yield f"*{name[found.start() :]}", folder + slash + before
        if found.start() < len(stem):
            yield f"*{stem[found.start() :]}.*", folder + slash + before + dot + suffix


def _document(upload: Upload) -> str:
    """Return the text of one redacted file. One that cannot be read has none, so its message is unscored."""
    try:
        if mailboxes.is_mail(upload):
            return read_messages([upload], ReadingOptions(), as_written=True).texts[0]
        return files.decode(upload.content, upload.name)[0]
    except InputError:
        return ""


def _from_file(upload: Upload, messages: Messages, choices: ReleaseChoices) -> Release:
    output = _read_second_file(upload, messages, choices.column)
    texts = output.texts
    others = output.other_columns
    where = upload.name
    if output.text_column:
        table = others.assign(**{output.text_column: list(texts)})
        column = output.text_column if choices.column else _output_column(table, messages, upload.name)
        texts, others = table[column].tolist(), table.drop(columns=column)
        where = f"column {quoted(column)} of {upload.name}"

    joiner = _Joiner(messages, texts, others, upload.name)
    how, join = joiner.chosen(choices.join) if choices.join else joiner.best()
    joined = [None if position is None else texts[position] for position in join]
    used = set(join)
    unjoined = sum(position not in used and bool(text.strip()) for position, text in enumerate(texts))
    sentence = f"The redacted output is {where}, joined by {'row' if how == BY_ROW else quoted(how)}."
    return Release(upload.name, joined, sentence, unjoined)


def _read_second_file(upload: Upload, messages: Messages, column: str | None) -> Messages:
    """Read the file as messages are read. Plain text is parted as the originals were."""
    breaks = [control.selected for control in messages.reading.controls if control.field == "message_break"]
    is_plain = upload.name.lower().endswith((".txt", ".text", ".md", ".redacted")) and not column
    choices = ReadingOptions(text_column=column, message_break=breaks[0] if breaks and is_plain else None)
    try:
        return read_messages([upload], choices, as_written=True, keep_empty=True)
    except Question as asked:
        if column or "text_column" not in asked.choices[0].columns:
            raise
        # Any will do for reading the table, since its column of output is picked afterwards.
        return _read_second_file(upload, messages, asked.choices[0].columns["text_column"])
    except InputError as error:
        raise InputError(str(error).replace("--text-column", "--redacted-column")) from None


def _output_column(table: pd.DataFrame, messages: Messages, file: str) -> str:
    """Pick the column of output in a file that may hold the originals too, and the messages' other columns."""
    columns = [column for column in table if column not in messages.other_columns] or list(table)
    lengths = {column: table[column].str.len().mean() for column in columns}
    rivals = [column for column in columns if lengths[column] >= _SHORTEST_RIVAL * max(lengths.values())]
    if len(rivals) > 1:
        originals = {text.strip() for text in messages.texts} | {""}
        changed = [column for column in rivals if not originals.issuperset(map(str.strip, table[column].tolist()))]
        rivals = changed or rivals
    if len(rivals) > 1:
        answers = {column: quoted(column) for column in rivals}
        text = "Several columns hold text. Which has the redacted output?"
        raise question(file, text, "column", answers, "--redacted-column")
    return str(rivals[0])


class _Joiner:
    """Finds each message's row in a second file."""

    def __init__(self, messages: Messages, texts: Sequence[str], columns: pd.DataFrame, file: str) -> None:
        self._messages = messages
        self._texts = texts
        self._file = file
        self._own = _keys_by_heading(messages.other_columns)
        self._theirs = _keys_by_heading(columns)

    def chosen(self, how: str) -> tuple[str, _Join]:
        """Join as the user asked: by row, or by the second file's column with this heading."""
        heading = _find_heading(list(self._theirs), how)
        if heading is None and how == BY_ROW:
            by_row = self._by_row()
            if by_row is None:
                raise self._unequal_counts()
            return BY_ROW, by_row
        if heading is None:
            raise InputError(f"{self._file} has no column {quoted(how)}. Give --redacted-join a heading, or {BY_ROW}.")
        keys = self._theirs[heading]
        partner = _find_heading(list(self._own), heading)
        partner = partner or max(self._own, key=lambda own: len(set(self._own[own]) & set(keys)), default=None)
        if partner is None:
            raise InputError(f"The messages have no ids to match {quoted(heading)}. Use --redacted-join {BY_ROW}.")
        return heading, self._by_keys(self._own[partner], keys)

    def best(self) -> tuple[str, _Join]:
        """Join by an id that both files have, or else by row. Asks if the files leave room for doubt."""
        joins = self._joins_by_id()
        if joins:
            heading = max(joins, key=lambda heading: sum(position is not None for position in joins[heading]))
            if any(_disagree(joins[heading], other) for other in joins.values()):
                raise self._question("Its ids join it to the messages in different ways.", list(joins))
            return heading, joins[heading]
        by_row = self._by_row()
        shared = [heading for heading in self._theirs if self._has_same_values(heading)]
        if by_row is None and not shared:
            raise self._unequal_counts()
        if by_row is None or not all(self._agrees(heading, by_row) for heading in shared):
            raise self._question("It has no id for each message, and its rows are not those of the messages.", shared)
        if self._messages.id_column in self._theirs:
            raise self._question(f"Its {quoted(str(self._messages.id_column))} has other ids than the messages.", [])
        return BY_ROW, by_row

    def _joins_by_id(self) -> dict[str, _Join]:
        """Return a join for each column of the second file that holds the ids of the messages."""
        ids = {heading: set(keys) for heading, keys in self._own.items()}
        ids = {heading: keys for heading, keys in ids.items() if len(keys) == len(self._messages.texts)}
        namesakes: dict[str, _Join] = {}
        others: dict[str, _Join] = {}
        for heading, keys in self._theirs.items():
            distinct = set(keys) - {""}
            for own, own_keys in ids.items():
                if 2 * len(distinct & own_keys) > min(len(keys), len(own_keys)):
                    joins = namesakes if tables.heading_key(own) == tables.heading_key(heading) else others
                    joins[heading] = self._by_keys(self._own[own], keys)
        return namesakes or others

    def _by_keys(self, own_keys: Sequence[str], their_keys: Sequence[str]) -> _Join:
        """Join rows with equal keys. Those that share a key go in their order, if both files have equally many."""
        rows: dict[str, list[int]] = defaultdict(list)
        for position, key in enumerate(their_keys):
            rows[key].append(position)
        wanted = Counter(own_keys)
        in_order = {}
        for key, count in wanted.items():
            positions = rows.get(key, [])
            if len(positions) != count:  # messages without text were left out
                positions = [position for position in positions if self._texts[position].strip()]
            if key and len(positions) == count:
                in_order[key] = iter(positions)
        return [next(in_order[key]) if key in in_order else None for key in own_keys]

    def _by_row(self) -> _Join | None:
        """Join by position, or return None if the counts differ. The output may lack the rows without a message."""
        messages = self._messages
        if len(self._texts) == len(messages.texts) + len(messages.empty_positions):
            return list(messages.positions)
        if len(self._texts) == len(messages.texts):
            return list(range(len(self._texts)))
        return None

    def _has_same_values(self, heading: str) -> bool:
        """Tell whether both files have this column, and it was not redacted."""
        if heading not in self._own:
            return False
        own, theirs = set(self._own[heading]), set(self._theirs[heading])
        return len(own) > 1 and (own <= theirs or (len(theirs) > 1 and theirs <= own))

    def _agrees(self, heading: str, join: _Join) -> bool:
        theirs = self._theirs[heading]
        return self._own[heading] == [theirs[position] for position in join if position is not None]

    def _question(self, problem: str, headings: Sequence[str]) -> Question:
        answers = {heading: f"By {quoted(heading)}" for heading in headings}
        if self._by_row() is not None:
            answers[BY_ROW] = "By row"
        return question(self._file, f"{problem} How should it be joined?", "join", answers, "--redacted-join")

    def _unequal_counts(self) -> InputError:
        return InputError(
            f"{self._file} has {counted(len(self._texts), 'output')} for "
            f"{counted(len(self._messages.texts), 'message')}, and no id that they share, so they cannot be joined. "
            "Add each message's id to both files."
        )


def _keys_by_heading(columns: pd.DataFrame) -> dict[str, list[str]]:
    """Return the cells of each column as they are compared. The threads that a reader has numbered are no ids."""
    return {
        str(heading): [str(cell).strip() for cell in columns[heading].tolist()]
        for heading in columns
        if heading != THREAD
    }


def _disagree(first: _Join, second: _Join) -> bool:
    return any(None not in (one, other) and one != other for one, other in zip(first, second, strict=True))
