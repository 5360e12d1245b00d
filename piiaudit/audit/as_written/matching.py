"""Matches people to messages, whether they come from a list, from a column of names or from annotations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from piiaudit import limits
from piiaudit.audit.as_written.annotated_people import annotated_people, with_listed_rows
from piiaudit.audit.as_written.column_list import list_from_column
from piiaudit.audit.as_written.mentions import NamedPerson, find_mentions, with_staff_as_other_people
from piiaudit.audit.as_written.message_plan import OTHER_PERSON
from piiaudit.audit.as_written.people_index import PeopleIndex
from piiaudit.audit.as_written.person_columns import PersonColumn, columns_of, find_person_columns
from piiaudit.audit.as_written.ties import MessageTies, Ties
from piiaudit.audit.match_counts import MatchCounts
from piiaudit.audit.setup import NO_COLUMN, MessageSource
from piiaudit.corpus import languages
from piiaudit.corpus.matcher import NameMatcher
from piiaudit.corpus.model import NameSet
from piiaudit.corpus.people import draw, from_rows
from piiaudit.corpus.people_list import PeopleList
from piiaudit.errors import InputError
from piiaudit.inputs.files import encoding_title, is_legacy, quoted
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.messages.unread import skipping
from piiaudit.messages.metadata import MessageMetadata, role_of
from piiaudit.presentation.wording import count, listed_in_quotes
from piiaudit.progress import Progress, silent

# Hardly any are matched where fewer than this share of the messages and of the people are, and few in number.
_HARDLY_ANY = 0.05
_ENOUGH_PEOPLE = 100

_Source = Literal["list", "column", "annotations"]


@dataclass(frozen=True, eq=False)
class MatchedMessages:
    """Real messages, with the people who were found in each."""

    messages: Messages
    metadata: MessageMetadata
    languages: Sequence[str]
    # Only those who are named in some message.
    names: NameSet
    # For each message. A `row` is one of the table of `names`. A message that is too long has nobody.
    people: Sequence[Sequence[NamedPerson]]
    counts: MatchCounts
    # With these, the same people can be looked for in each message's redacted output. Annotated text has neither.
    matcher: NameMatcher | None
    ties: Sequence[MessageTies]


@dataclass(frozen=True, eq=False)
class _Search:
    """What a search of the messages found. A person's `row` is one of the whole list."""

    source: _Source
    listed: PeopleList | list[str]
    people: Sequence[Sequence[NamedPerson]]
    columns: Sequence[PersonColumn] = ()
    ties: Sequence[MessageTies] = ()
    repeated_rows: int = 0
    one_word_people: int = 0
    matcher: NameMatcher | None = None


def is_too_long(text: str) -> bool:
    """Say whether a message is left out for its length. It is never cut, since production would see all of it."""
    return len(text) > limits.TEMPLATE_CHARACTERS


def match_people(
    messages: Messages,
    title: str,
    people: PeopleList | None,
    source: MessageSource,
    groupings: Sequence[str] | None = None,
    progress: Progress = silent,
) -> MatchedMessages:
    """Find the people in the messages. Without a list, they are those whom annotations or a column name.

    `title` is the name of the messages' file. Raises InputError, with the likely cause, if hardly anyone is found.
    """
    metadata = MessageMetadata(messages.other_columns, None)
    progress("Telling the messages' languages", None)
    codes = languages.identify(messages.texts, metadata.languages)
    if messages.spans is not None:
        search = _by_annotations(messages, people, source)
    else:
        progress("Tying the people to the messages", None)
        index, columns = _index_and_columns(messages, title, people, source, groupings)
        ties = Ties(columns, index, len(messages.texts))
        texts = ["" if is_too_long(text) else text for text in messages.texts]
        found = find_mentions(texts, codes, index, ties, progress)
        if role_of(source.person_column or "") != "staff":
            found = with_staff_as_other_people(found, ties.of_message)
        kind: _Source = "column" if people is None else "list"
        one_word = sum(map(index.matcher.needs_a_column, range(len(index.people))))
        search = _Search(
            kind, index.people, found, columns, ties.of_message, index.repeated_rows, one_word, index.matcher
        )
    messages = _without_crowded(messages, search.people)
    kept = [found if _is_checked(messages, row) else () for row, found in enumerate(search.people)]
    search = replace(search, people=kept)

    rows = sorted({person.row for found in kept for person in found} - {OTHER_PERSON})
    counts = _counts(search, messages, len(rows))
    _check_enough(counts, search, messages)
    place = {row: place for place, row in enumerate(rows)} | {OTHER_PERSON: OTHER_PERSON}
    renumbered = [[person._replace(row=place[person.row]) for person in found] for found in kept]
    names = _name_set(search.listed, rows, title)
    return MatchedMessages(messages, metadata, codes, names, renumbered, counts, search.matcher, search.ties)


def _without_crowded(messages: Messages, people: Sequence[Sequence[NamedPerson]]) -> Messages:
    """Skip the messages that name more people than the limit."""
    rows = [row for row, found in enumerate(people) if len(found) > limits.MESSAGE_PEOPLE]
    reason = f"names more people than the limit of {limits.MESSAGE_PEOPLE:,}"
    return skipping(messages, rows, reason, "Split such messages into shorter ones.")


def _is_checked(messages: Messages, row: int) -> bool:
    return row not in messages.unread and not is_too_long(messages.texts[row])


def _by_annotations(messages: Messages, people: PeopleList | None, source: MessageSource) -> _Search:
    if source.person_column not in (None, NO_COLUMN):
        raise InputError("In annotated text, the marked names say who is in each message. Leave out --person-column.")
    names, found = annotated_people(messages)
    if people is None:
        return _Search("annotations", names, found)
    index = PeopleIndex(people)
    return _Search("list", people, [with_listed_rows(in_message, index) for in_message in found])


def _index_and_columns(
    messages: Messages, title: str, people: PeopleList | None, source: MessageSource, groupings: Sequence[str] | None
) -> tuple[PeopleIndex, list[PersonColumn]]:
    if people is not None:
        index = PeopleIndex(people)
        return index, find_person_columns(messages, index, source)
    people, own = list_from_column(messages, title, source.person_column, groupings)
    index = PeopleIndex(people)
    others = find_person_columns(messages, index, source.model_copy(update={"person_column": NO_COLUMN}))
    used = {own.heading, *own.heading.split("+")}
    return index, [own, *(column for column in others if column.heading not in used)]


def _name_set(listed: PeopleList | list[str], rows: list[int], title: str) -> NameSet:
    if isinstance(listed, PeopleList):
        return listed.name_set(rows)
    table = pd.DataFrame({"name": [listed[row] for row in rows]})
    everyone = from_rows(f"The people marked in {title}", table, (), f"The user's file {title}.", ())
    return draw(everyone, groupings=(), per_group=None, seed=0)


def _counts(search: _Search, messages: Messages, matched_people: int) -> MatchCounts:
    matched = sum(any(person.row != OTHER_PERSON for person in found) for found in search.people)
    others = [person for found in search.people for person in found if person.row == OTHER_PERSON]
    headings = list(dict.fromkeys(column.heading for column in search.columns))
    return MatchCounts(
        source=search.source,
        person_columns=tuple(headings),
        messages=len(messages.texts),
        too_long=sum(map(is_too_long, messages.texts)),
        unread=len(messages.unread),
        unread_texts=messages.unread_texts,
        tied_messages=sum(min(ties.people, default=len(search.listed)) < len(search.listed) for ties in search.ties),
        unknown_person_messages=sum(ties.has_unknown_person for ties in search.ties) if _has_own_column(search) else 0,
        matched_messages=matched,
        only_others_messages=sum(map(bool, search.people)) - matched,
        people=len(search.listed) - search.repeated_rows,
        repeated_rows=search.repeated_rows,
        one_word_people=search.one_word_people,
        matched_people=matched_people,
        other_people=len(others),
        namesakes=sum(person.is_namesake for person in others),
    )


def _has_own_column(search: _Search) -> bool:
    return any(column.holds == "ids" or role_of(column.heading) == "own" for column in search.columns[:1])


def _check_enough(counts: MatchCounts, search: _Search, messages: Messages) -> None:
    """Refuse an audit that would rest on a few chance matches."""
    if counts.matched_people and (
        counts.matched_people >= min(_ENOUGH_PEOPLE, _HARDLY_ANY * counts.people)
        or counts.matched_messages >= _HARDLY_ANY * counts.messages
    ):
        return
    raise InputError(
        f"Hardly anyone was found, so nothing was run: {counts.matched_people:,} of {count(counts.people, 'person')}, "
        f"in {counts.matched_messages:,} of {count(counts.messages, 'message')}. "
        f"{_likely_cause(counts, search, messages)}{_encoding_advice(messages)}"
    )


def _encoding_advice(messages: Messages) -> str:
    """Return a further sentence if the text was read in an encoding from before Unicode, which may be the wrong one."""
    used = next((str(control.selected) for control in messages.reading.controls if control.field == "encoding"), "")
    if not used or not is_legacy(used):
        return ""
    title = encoding_title(used)
    return f" The text was read as {title}. If its letters look wrong, choose another in --message-encoding."


def _likely_cause(counts: MatchCounts, search: _Search, messages: Messages) -> str:
    if 2 * counts.too_long > counts.messages:
        return (
            f"Most messages are over the limit of {limits.TEMPLATE_CHARACTERS:,} characters. Split them, or say in "
            "--message-break how plain text is parted."
        )
    if not isinstance(search.listed, PeopleList):
        return "No label of the file marks a person. Name the one that does in --person-label."
    if counts.namesakes > counts.matched_messages:
        return "People of different groups share the names that were found. Name a column of ids in --person-column."
    if 2 * counts.tied_messages > counts.messages:
        where = f"Column {quoted(messages.text_column)}" if messages.text_column else "The text"
        return (
            f"The messages are tied to their people, but do not name them. {where} may be redacted already, or may not "
            "be the message. Name the column of the originals in --text-column."
        )
    if 2 * sum(bool(name.given and name.family) for name in search.listed.names) < counts.people:
        return (
            "The list has no full names, and a first name alone is looked for only in its person's own messages. Join "
            "two columns of the list with --name-column A+B, or say in --person-column whose each message is."
        )
    if unused := [str(column) for column in columns_of(messages) if role_of(str(column)) == "own"]:
        return (
            f"The messages seldom have a listed name in full, and hardly anyone in {listed_in_quotes(unused)} is on "
            "the list. Add the same ids or addresses to the list, and name their column in --person-column."
        )
    return (
        "The messages seldom have a listed name in full, and no column ties them to the list. Check that --names is "
        "the list for these messages, or add a column that says whose each is, and name it in --person-column."
    )
