"""Chooses the columns of an export that are read as messages. Where that is not plain, it asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from piiaudit.errors import InputError, PossibleAnswer, Question
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.messages import keys
from piiaudit.inputs.messages.text_columns import SENTENCE_WORDS, ExportColumn, by_level
from piiaudit.inputs.nested.paths import last_key
from piiaudit.inputs.questions import answer
from piiaudit.inputs.tables import heading_key

# Two columns that share this much of their words are two versions of one text, and not a message and its reply.
ALIKE = 0.4


@dataclass(frozen=True)
class TextChoice:
    """The columns to read, and those that hold no messages of their own."""

    read: Sequence[ExportColumn]
    # Each column that has another's texts in a different form, with that other column.
    copies: dict[ExportColumn, ExportColumn] = field(default_factory=dict)


def choose_texts(texts: Sequence[ExportColumn], label: str) -> TextChoice:
    """Choose among the columns that hold text: the plainly conversational ones, or else the one with most words."""
    varying = [column for column in texts if not column.is_constant]
    if not any(column.mean_words >= SENTENCE_WORDS or column.is_conversational for column in varying):
        varying = list(texts)
    copies = _copies(varying)
    candidates = [column for column in varying if column not in copies]
    read = _plainly_conversational(candidates, label) or [_wordiest(candidates, label)]
    # Some records may have a message only in its other form.
    read += [copy for copy, first in copies.items() if first in read and _has_more(copy, first)]
    return TextChoice(_in_order(read, texts), copies)


def named_texts(names: Sequence[str], columns: Sequence[ExportColumn], wrapper: str, label: str) -> TextChoice:
    """Find the columns that the user has named. A name may be a whole path, its end, or the path of a list."""
    read = []
    for name in names:
        found = _named(name, columns) or _named(name.removeprefix(f"{wrapper}."), columns)
        if not found:
            listed = [column for column in columns if column.holds_text] if len(columns) > 12 else columns
            shown = abridged_list([quoted(column.path) for column in listed], 12)
            kind = "columns" if listed is columns else "columns of text"
            raise InputError(f"{label} has no column {quoted(name)}. Its {kind} are {shown}.")
        read += found
    read = _in_order(read, columns)
    others = [column for column in columns if column not in read and column.is_conversational and column.count]
    copies = {other: column for other in others for column in read if _only_repeats(other, column)}
    return TextChoice(read, copies | _copies(read))


def _only_repeats(column: ExportColumn, original: ExportColumn) -> bool:
    return column.is_copy_of(original) and not _has_more(column, original)


def _has_more(copy: ExportColumn, original: ExportColumn) -> bool:
    return bool((copy.is_filled & ~original.is_filled).any())


def _named(name: str, columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    tests: list[Callable[[str], bool]] = [
        lambda path: name in (path, keys.unrepeated(path)),
        lambda path: heading_key(name) in (heading_key(path), heading_key(keys.unrepeated(path))),
        lambda path: path.endswith(f".{name}"),
    ]
    for test in tests:
        if found := [column for column in columns if test(column.path) and heading_key(name)]:
            # An empty list, such as a ticket's `comments`, must not hide the texts in the other tickets' lists.
            if any(column.count for column in found):
                return found
            break
    within = [
        column for column in columns if (column.path.startswith(f"{name}.") or column.level.path == name) and name
    ]
    within = [column for column in within if column.holds_text]
    return [column for column in within if column.is_conversational] or within or found


def _in_order(chosen: Sequence[ExportColumn], columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    return [column for column in columns if column in chosen]


def _copies(columns: Sequence[ExportColumn]) -> dict[ExportColumn, ExportColumn]:
    """Map each column that repeats a conversational one to it. Of several forms, the first plain one counts."""
    copies = {}
    for level_columns in by_level(columns):
        firsts: list[ExportColumn] = []
        for column in sorted(level_columns, key=lambda column: (not column.is_conversational, column.has_markup)):
            others = (first for first in firsts if not are_repeated(first, column))
            if original := next((first for first in others if column.is_copy_of(first)), None):
                copies[column] = original
            elif column.is_conversational:
                firsts.append(column)
    return copies


def are_repeated(first: ExportColumn, second: ExportColumn) -> bool:
    """Say whether two columns are a list laid out side by side, as `Comment 1` and `Comment 2` are."""
    return keys.plain_words(first.path) == keys.plain_words(second.path)


def _plainly_conversational(columns: Sequence[ExportColumn], label: str) -> list[ExportColumn]:
    """Return the messages of every level, with their replies. Asks if other text could as well be the messages."""
    plain: list[ExportColumn] = []
    doubtful: list[ExportColumn] = []
    unclaimed: list[ExportColumn] = []
    for level_columns in by_level(column for column in columns if not column.is_aside):
        replies = _replies(level_columns)
        others = [column for column in level_columns if column not in replies]
        rivals = _rivals(others)
        plain += replies + (rivals if len(rivals) == 1 else [])
        doubtful += rivals if len(rivals) > 1 else []
        unclaimed += [] if rivals else [column for column in others if not keys.is_title(column.path)]
    if plain:
        words_read = sum(column.total_words for column in plain)
        doubtful += [column for column in unclaimed if column.total_words > words_read / 2]
        doubtful = doubtful or _outweighing(plain, columns)
    if doubtful:
        raise _question(plain, _each_once(doubtful), label)
    return plain


def _each_once(columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    """Leave out each column that only repeats an earlier one, so that no question offers the same text twice."""
    return [
        column
        for place, column in enumerate(columns)
        if not any(earlier.level is column.level and _only_repeats(column, earlier) for earlier in columns[:place])
    ]


def _outweighing(plain: Sequence[ExportColumn], columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    """Return the other columns of sentences if together they have by far the most words, as a ticket's notes may."""
    others = [
        column
        for column in columns
        if column.mean_words >= SENTENCE_WORDS
        and not (column.is_aside or keys.is_title(column.path))
        and all(column is not read and column.likeness_to(read) < ALIKE for read in plain)
    ]
    is_most = sum(column.total_words for column in others) > 2 * sum(column.total_words for column in plain)
    return others if is_most else []


def _replies(columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    """Return the columns of one level that continue a conversation: messages that go together, and answers."""
    messages = [column for column in columns if column.is_conversational]
    replies = [one for one in messages if any(_go_together(one, two) for two in messages if two is not one)]
    if messages:
        replies += [column for column in columns if keys.is_reply(column.path) and column not in replies]
    # A "response" may be a masker's, and a second "text" the redaction of the first.
    first_ones = messages[:2]
    if any(_seem_redacted(first, reply) for reply in replies[:2] for first in first_ones if first is not reply):
        return []
    return replies


def _go_together(first: ExportColumn, second: ExportColumn) -> bool:
    """Say whether two columns are repeated, or are the same field of different kinds of record."""
    is_same_field = last_key(first.path) == last_key(second.path)
    return are_repeated(first, second) or (is_same_field and not (first.is_filled & second.is_filled).any())


def _seem_redacted(first: ExportColumn, second: ExportColumn) -> bool:
    return first.likeness_to(second) >= ALIKE and (first.is_redaction_of(second) or second.is_redaction_of(first))


def _rivals(columns: Sequence[ExportColumn]) -> list[ExportColumn]:
    """Return the columns of one level that could be its messages. There are none unless a path says so."""
    most = max((column.total_words for column in columns), default=0)
    known = [column for column in columns if column.is_conversational and column.total_words > most / 5]
    if not known:
        return []
    wordy = [column for column in columns if column.total_words > most / 2]
    return [column for column in known if column in wordy] or known + wordy


def _wordiest(columns: Sequence[ExportColumn], label: str) -> ExportColumn:
    """Return the column with by far the most words, where no path says which has the messages."""
    sentences = [column for column in columns if column.mean_words >= SENTENCE_WORDS]
    if not sentences:
        raise InputError(f"{label} has no column of sentences. Name the one with the messages, in --text-column.")
    most = max(column.total_words for column in sentences)
    rivals = [column for column in sentences if column.total_words > most / 2]
    if len(rivals) > 1:
        raise _question([], rivals, label)
    return rivals[0]


def _question(plain: Sequence[ExportColumn], doubtful: Sequence[ExportColumn], label: str) -> Question:
    """Ask which of the doubtful columns are to be read, beside the plain ones."""

    def reading(title: str, columns: Sequence[ExportColumn]) -> PossibleAnswer:
        paths = tuple(column.path for column in (*plain, *columns))
        return answer(title, "text_column", paths if len(paths) > 1 else paths[0])

    answers = [
        reading(
            f"{quoted(column.path)}, with {counted(column.count, 'text')} such as {quoted(column.example)}", [column]
        )
        for column in doubtful
    ]
    if len(doubtful) > 1 and not any(one.likeness_to(two) >= ALIKE for one, two in combinations(doubtful, 2)):
        answers.append(reading("All of these", doubtful))
    if not plain:
        return Question(label, "Several columns hold text. Which has the messages?", answers)
    answers.append(reading("None of these", []))
    paths = abridged_list([quoted(column.path) for column in plain])
    return Question(label, f"There are messages in {paths}. Which other text should be read too?", answers)
