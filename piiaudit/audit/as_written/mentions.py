"""Finds who is named in each message, and where."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range
from piiaudit.audit.as_written.message_plan import OTHER_PERSON
from piiaudit.audit.as_written.people_index import PeopleIndex
from piiaudit.audit.as_written.ties import MessageTies, Ties
from piiaudit.corpus.matcher import NameMatch
from piiaudit.progress import Progress

REPORT_EVERY = 1_000


class NamedPerson(NamedTuple):
    """One person in one message."""

    # Their row in the list, or `OTHER_PERSON`.
    row: int
    # As the list or a column gives it, or "" if neither does.
    name: str
    mentions: Sequence[Range]
    # Whether they are an other person only because listed people of different groups share their name.
    is_namesake: bool = False


def find_mentions(
    texts: Sequence[str], languages: Sequence[str], index: PeopleIndex, ties: Ties, progress: Progress
) -> list[list[NamedPerson]]:
    """Return, for each message, the people whom it names in full or who are tied to it and named in any way.

    The index's matcher learns the people who are not on the list, so it must not be asked about cells afterwards.
    """
    matcher = index.matcher
    matcher.add(ties.unlisted)
    written = [name.written for name in (*index.people.names, *ties.unlisted)]
    found = []
    for row, (text, language, tied) in enumerate(zip(texts, languages, ties.of_message, strict=True)):
        if row % REPORT_EVERY == 0:
            progress(f"Looking for the people in the messages: {row:,} of {len(texts):,}", row / len(texts))
        matches_by_person: dict[int, list[NameMatch]] = defaultdict(list)
        for match in matcher.find(text, tied.people, language):
            matches_by_person[tied.aliases.get(match.person, match.person)].append(match)
        people = matches_by_person.items()
        found.append([_named_person(person, written[person], matches, tied, index) for person, matches in people])
    return found


def with_staff_as_other_people(found: list[list[NamedPerson]], ties: Sequence[MessageTies]) -> list[list[NamedPerson]]:
    """Make listed people into other people in the messages that they only handle, unless the list is of staff.

    A listed person counts once, so an agent who is left visible in every message would hardly move the rate.
    """
    listed = {person.row for people in found for person in people} - {OTHER_PERSON}
    staff = listed.intersection(person for tied in ties for person in tied.staff)
    if not staff or 2 * len(staff) > len(listed):
        return found
    return [
        [person._replace(row=OTHER_PERSON) if person.row in tied.staff else person for person in people]
        for people, tied in zip(found, ties, strict=True)
    ]


def _named_person(
    person: int, name: str, matches: list[NameMatch], tied: MessageTies, index: PeopleIndex
) -> NamedPerson:
    mentions = [(match.start, match.end) for match in matches]
    if person >= len(index.people):
        return NamedPerson(OTHER_PERSON, name, mentions)
    has_namesake = person in tied.people or any(match.ambiguous for match in matches)
    if person not in tied.certain and index.is_in_doubt(person, has_namesake):
        return NamedPerson(OTHER_PERSON, name, mentions, is_namesake=True)
    return NamedPerson(person, name, mentions)
