"""This module defines what an audit of real messages keeps of how its messages and people were matched."""

from typing import Literal

from piiaudit.records import Record


class MatchCounts(Record):
    """How many of a file's messages and of a list's people are in an audit, and why the rest are not."""

    # Where the audited people come from: a list, a column of names in the messages' file, or annotations.
    source: Literal["list", "column", "annotations"]
    # The headings of the columns that tie people to messages.
    person_columns: tuple[str, ...] = ()

    # All the messages that were read, and those among them that are over the limit on length.
    messages: int
    too_long: int = 0
    # Those among all that could not be read, such as damaged mails, or that name more people than the limit.
    unread: int = 0
    # The texts in an export's other columns or paths, which are not among the messages.
    unread_texts: int = 0
    # The rows or files of the redacted output that belong to none of the messages, and so were not checked.
    unjoined_outputs: int = 0
    # The messages that a column ties to a listed person, and those for which it gives somebody unlisted.
    tied_messages: int = 0
    unknown_person_messages: int = 0
    # The messages that name a listed person, and those that name only other people.
    matched_messages: int
    only_others_messages: int = 0

    # Everyone on the list, and those who are named in a message. The rest are in no rate.
    people: int
    matched_people: int
    # The rows that repeat an earlier one with its id, and are not among `people`.
    repeated_rows: int = 0
    # The people whose name is listed as one word, beside any initials. It is looked for only where a column ties them.
    one_word_people: int = 0
    # The people who are named beside the listed ones, each counted once for each message.
    other_people: int = 0
    # Those among them who bear a name that listed people of different groups share, and whom nothing tells apart.
    namesakes: int = 0

    @property
    def unchecked(self) -> int:
        """How many messages were left out, and so could name anybody."""
        return self.too_long + self.unread
