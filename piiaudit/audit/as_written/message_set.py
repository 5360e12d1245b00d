"""Turns matched messages into the templates of a plan, each with its people, its other PII and its kinds."""

from collections.abc import Collection, Sequence

from piiaudit.alignment.char_ranges import Range
from piiaudit.audit.as_written.matching import MatchedMessages
from piiaudit.audit.as_written.mentions import NamedPerson
from piiaudit.audit.as_written.message_plan import message_digest
from piiaudit.corpus.model import PartRange, Template
from piiaudit.inputs.messages.record import PERSON_LABEL
from piiaudit.messages.identifiers import find_all_identifiers
from piiaudit.progress import Progress

_PAGE = 10_000


def message_templates(
    matched: MatchedMessages, rows: Sequence[int], unsampled: Collection[int], progress: Progress
) -> list[Template]:
    """Make a template of each of these messages.

    The people whose rows are `unsampled` are not scored, and hiding their names is no over-masking.
    """
    messages = matched.messages
    threads = matched.metadata.thread_numbers(len(messages.texts))
    kinds = matched.metadata.all_kinds(len(messages.texts))
    templates = []
    for start in range(0, len(rows), _PAGE):
        progress(f"Looking for addresses, numbers and codes: {start:,} of {len(rows):,}", start / len(rows))
        page = rows[start : start + _PAGE]
        for row, identifiers in zip(page, find_all_identifiers([messages.texts[row] for row in page]), strict=True):
            text = messages.texts[row]
            people = [person for person in matched.people[row] if person.row not in unsampled]
            other_pii = [(start, end) for start, end, _ in identifiers] + _marked_pii(matched, row, unsampled)
            template = Template(
                (text,),
                (tuple(sorted(other_pii)),),
                language=matched.languages[row],
                message=threads[row],
                kinds=kinds[row],
                people=tuple(map(_ranges, people)),
                names=tuple(person.name for person in people),
                label=messages.labels[row],
                digest=message_digest(text),
            )
            templates.append(template)
    return templates


def _ranges(person: NamedPerson) -> tuple[PartRange, ...]:
    return tuple(PartRange(0, start, end) for start, end in person.mentions)


def _marked_pii(matched: MatchedMessages, row: int, unsampled: Collection[int]) -> list[Range]:
    """Return a message's annotated spans that are no person's, and the names of the people who were not drawn."""
    spans = matched.messages.spans[row] if matched.messages.spans else ()
    marked = [(start, end) for start, end, label in spans if label != PERSON_LABEL]
    return marked + [
        mention for person in matched.people[row] if person.row in unsampled for mention in person.mentions
    ]
