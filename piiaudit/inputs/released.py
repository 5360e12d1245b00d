"""Reads a system's redacted output, and finds the original of each part of it.

The output is a column of the messages' file, a second file or a second folder. Whether an output really is a redaction
of its original is checked later, by aligning the two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from piiaudit.errors import InputError, Question
from piiaudit.inputs import files
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.messages import mailboxes
from piiaudit.inputs.messages.output_paths import pair_outputs
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import Messages, Upload
from piiaudit.inputs.messages.text_columns import words_in
from piiaudit.inputs.nested import parsing
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import CHOSEN, Reading, attaching
from piiaudit.inputs.release_join import BY_ROW, Joiner, find_heading
from piiaudit.records import Record

# A column this much shorter than the longest is no rival for holding the output.
_SHORTEST_RIVAL = 0.4
_AFFIX_BREAK = re.compile(r"[._ -]")


class ReleaseChoices(Record):
    """How the user wants a second file of redacted output to be read. What is left at None is found out, or asked."""

    # The heading of the column that holds the output.
    column: str | None = None
    # The heading of the ids by which the output is joined to the messages, or `BY_ROW`.
    join: str | None = None
    # As in `ReadingOptions`.
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    where: tuple[str, ...] = ()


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
    # Its heading, if it is a column of the messages' own file. Of several such columns, this is the first.
    column: str | None = None
    # What was understood of a second file, or of a folder of JSON files.
    reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True, eq=False)
class ReleaseFiles:
    """The file, or the files of the folder, that hold redacted output."""

    name: str
    uploads: Sequence[Upload]


def release_source(given: str, messages: Messages) -> str | ReleaseFiles:
    """Take what the user gave for a column of the messages if there is one so headed, and otherwise for a path."""
    paths = [source.path for source in messages.sources]
    headings = [*map(str, messages.other_columns.columns), *paths]
    if given in headings:
        return given
    path = Path(given).expanduser()
    if given and path.exists():
        # A redacted file may have gained any suffix.
        return ReleaseFiles(path.resolve().name, uploads_at(path, any_kind=True))
    if heading := find_heading(headings, given):
        return heading
    if pair_outputs(paths, headings, given):
        return given
    columns = abridged_list([quoted(heading, 30) for heading in headings], 12)
    advice = f"The columns are {columns}." if headings else "Check the path."
    raise InputError(f"--redacted {quoted(given, 200)} is no column of the messages, and no file or folder. {advice}")


def read_release(source: str | ReleaseFiles, messages: Messages, choices: ReleaseChoices) -> Release:
    """Return the output for each message, from a column of their file or from other files."""
    if isinstance(source, str):
        return _from_columns(source, messages)
    in_json = [upload for upload in source.uploads if upload.name.lower().endswith(parsing.SUFFIXES)]
    with attaching(Reading(kind="redacted output")):
        if messages.sources and in_json:
            return _from_export(ReleaseFiles(source.name, in_json), messages, choices)
        if len(source.uploads) > 1 or source.uploads[0].in_folder:
            return _from_folder(source, messages)
        return _from_export(ReleaseFiles(source.uploads[0].name, source.uploads), messages, choices)


def _from_columns(given: str, messages: Messages) -> Release:
    """Take each message's output from the column that is named after the message's own."""
    paths = [source.path for source in messages.sources]
    if given in paths:
        raise InputError(
            f"Column {quoted(given)} cannot be both the messages and their redacted output. "
            "Name the originals in --text-column, and the output in --redacted."
        )
    columns = messages.other_columns
    if len(paths) < 2 and given in columns:
        return Release(given, columns[given].tolist(), f"The redacted output is column {quoted(given)}.", column=given)
    pairs = pair_outputs(paths, list(map(str, columns)), given)
    if lacking := [quoted(path) for path in paths if path not in pairs]:
        raise InputError(
            f"The messages are from several columns, and no column like {quoted(given)} has the output of "
            f"{abridged_list(lacking)}. Name only those that have output in --text-column."
        )
    texts: list[str | None] = [None] * len(messages.texts)
    for source in messages.sources:
        cells = columns[pairs[source.path]].tolist()
        for row in source.rows:
            texts[row] = cells[row]
    sentence = f"The redacted output is in {abridged_list(list(map(quoted, pairs.values())))}."
    return Release(given, texts, sentence, column=pairs[paths[0]])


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


def _from_export(source: ReleaseFiles, messages: Messages, choices: ReleaseChoices) -> Release:
    """Read a second file, or a folder of JSON files. If it has several columns of output, each is joined by itself."""
    output = _read_output(source, messages, choices, choices.column if len(messages.sources) < 2 else None)
    is_simple = len(messages.sources) < 2 and len(output.sources) < 2
    pairs = {} if is_simple else _paths_in_output(messages, output, choices.column)
    if pairs:
        output = _read_output(source, messages, choices, tuple(pairs.values()))
    with attaching(output.reading):
        if pairs:
            release = _joined_by_path(source.name, messages, output, pairs, choices.join)
        else:
            release = _joined_whole(source.name, messages, output, choices)
        _refuse_unredacted_repeats(messages, output, release)
    return replace(release, reading=output.reading)


def _read_output(
    source: ReleaseFiles, messages: Messages, choices: ReleaseChoices, columns: str | tuple[str, ...] | None
) -> Messages:
    """Read the output as messages are read. Plain text is parted as the originals were."""
    breaks = [control.selected for control in messages.reading.controls if control.field == "message_break"]
    is_plain = source.name.lower().endswith((".txt", ".text", ".md", ".redacted")) and not columns
    options = ReadingOptions(
        text_column=columns,
        message_break=str(breaks[0]) if breaks and is_plain else None,
        **choices.model_dump(exclude={"column", "join"}),
    )
    try:
        return read_messages(source.uploads, options, as_written=True, keep_empty=True)
    except Question as asked:
        if columns or "text_column" not in asked.choices[0].columns:
            raise
        # Any will do for reading the table, since its column of output is picked afterwards.
        return _read_output(source, messages, choices, asked.choices[0].columns["text_column"])
    except InputError as error:
        error.args = (str(error).replace("--text-column", "--redacted-column"),)
        raise


def _paths_in_output(messages: Messages, output: Messages, given: str | None) -> dict[str, str]:
    """Map the paths of the messages to those of their output: the same ones, or new ones that are named after them."""
    paths = [source.path for source in messages.sources]
    theirs = [each.path for each in output.reading.text_paths]
    known = {each.path for each in messages.reading.text_paths}
    same = {path: path for path in paths if path in theirs and given in (None, path)}
    for name in [given] if given else [path for path in theirs if path not in known]:
        pairs = pair_outputs(paths, theirs, name)
        if len(pairs) >= max(1, len(same)):
            return pairs
    return same


def _joined_by_path(name: str, messages: Messages, output: Messages, pairs: dict[str, str], how: str | None) -> Release:
    """Join the messages of each path to the output of its partner. Those of a path without one have no output."""
    partners = {source.path: source for source in output.sources}
    texts: list[str | None] = [None] * len(messages.texts)
    ways = []
    unjoined = 0
    for source in messages.sources:
        if source.path in pairs:
            part = output.from_source(partners[pairs[source.path]])
            way, joined, left_over = _join(name, messages.from_source(source), part.texts, part.other_columns, how)
            for row, text in zip(source.rows, joined, strict=True):
                texts[row] = text
            ways.append(way)
            unjoined += left_over
    where = f"{abridged_list(list(map(quoted, pairs.values())))} of {name}"
    return Release(
        name, texts, f"The redacted output is in {where}, joined by {' and '.join(dict.fromkeys(ways))}.", unjoined
    )


def _joined_whole(name: str, messages: Messages, output: Messages, choices: ReleaseChoices) -> Release:
    texts, others, where = output.texts, output.other_columns, name
    if output.text_column:
        table = others.assign(**{output.text_column: list(texts)})
        column = output.text_column if choices.column else _output_column(table, messages, name)
        texts, others = table[column].tolist(), table.drop(columns=column)
        where = f"column {quoted(column)} of {name}"
    way, joined, unjoined = _join(name, messages, texts, others, choices.join)
    return Release(name, joined, f"The redacted output is {where}, joined by {way}.", unjoined)


def _join(
    name: str, messages: Messages, texts: Sequence[str], others: pd.DataFrame, how: str | None
) -> tuple[str, list[str | None], int]:
    """Return what the texts were joined by, the one for each message, and how many have no original."""
    joiner = Joiner(messages, texts, others, name)
    how, join = joiner.chosen(how) if how else joiner.best()
    used = set(join)
    left_over = sum(position not in used and bool(text.strip()) for position, text in enumerate(texts))
    unjoined = max(0, left_over - sum(source.passed_over for source in messages.sources))
    joined = [None if position is None else texts[position] for position in join]
    return "row" if how == BY_ROW else quoted(how), joined, unjoined


def _refuse_unredacted_repeats(messages: Messages, output: Messages, release: Release) -> None:
    """Refuse an export that was redacted in place, but still has an original where it repeats a message.

    Repeats are not audited, so such a release would pass. A user who has named the columns has made that choice.
    """
    paths = {each.path: each for each in messages.reading.text_paths}
    repeats = [path for path, each in paths.items() if each.is_repeat]
    is_in_place = all(each.path in paths for each in output.reading.text_paths)
    if not repeats or not is_in_place or any(column.reason == CHOSEN for column in messages.reading.columns):
        return
    pairs = zip(messages.texts, release.texts, strict=True)
    originals = {words_in(text) for text, redacted in pairs if redacted and redacted != text}
    originals -= {words_in(redacted) for redacted in release.texts if redacted}
    for path in repeats:
        if kept := sum(words_in(cell) in originals for cell in _cells_at(output, path)):
            raise InputError(
                f"In {release.name}, {quoted(path)} repeats other messages, and has the original text of "
                f"{counted(kept, 'message')} that was redacted elsewhere. Redact or remove it too. To audit only some "
                "columns, name them in --text-column."
            )


def _cells_at(output: Messages, path: str) -> Sequence[str]:
    """Return the cells of one column, whether it was read as the text or not."""
    for source in output.sources:
        if source.path == path:
            return [output.texts[row] for row in source.rows]
    return list(output.other_columns[path].unique()) if path in output.other_columns else []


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
        raise question(file, text, "column", answers, flag="--redacted-column")
    return str(rivals[0])
