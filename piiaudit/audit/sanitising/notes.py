"""Finds an audit's people in what somebody has typed, such as the notes of a meeting.

Other names stay, since the notes may say who took part.
"""

from piiaudit.audit.audit_file import AuditHeader
from piiaudit.audit.plan import Plan
from piiaudit.corpus.matcher import NameMatcher
from piiaudit.corpus.name_parts import PersonName, split_name
from piiaudit.inputs import known_words
from piiaudit.inputs.harmless import words_of
from piiaudit.inputs.known_words import WordKind
from piiaudit.presentation.numbering import Numbering

BLANK = "[name]"


def names_in(text: str, header: AuditHeader, numbering: Numbering) -> list[tuple[int, int]]:
    """Return where the text names an audited person, another person in the audit's text, or a numbered value's."""
    if not text.strip():
        return []
    plan = header.plan
    of_related_audits = map(split_name, header.names_in_notes)
    people = [*plan.form_names, *_other_people(plan), *_names_in_values(numbering), *of_related_audits]
    people = list(dict.fromkeys(people))
    # Everyone is tied to the text, so that a first name or a surname counts by itself.
    matches = NameMatcher(people).find(text, tied=range(len(people)))
    return [(match.start, match.end) for match in matches]


def notes_without_names(text: str, header: AuditHeader, numbering: Numbering) -> str:
    """Return the text with `BLANK` for each of those names, and with its number for each numbered value."""
    text = numbering.with_numbers(text)
    for start, end in reversed(names_in(text, header, numbering)):
        text = f"{text[:start]}{BLANK}{text[end:]}"
    return text


def _other_people(plan: Plan) -> list[PersonName]:
    names: set[str] = set()
    for template in plan.templates.templates:
        names.update(template.names)
        if not plan.templates.text_withheld:
            names.update(template.parts[part][start:end] for person in template.people for part, start, end in person)
    return [split_name(name) for name in sorted(names.difference(plan.form_texts, [""]))]


def _names_in_values(numbering: Numbering) -> list[PersonName]:
    """Return the capitalised words of the numbered values that could be names, such as that of "Team Haugland"."""
    words = (word for entry in numbering.key for word in words_of(entry.value, known_words.listed("software")))
    names = {word.text for word in words if word.kind > WordKind.ORDINARY and not word.text.islower()}
    return [PersonName(name, name, "") for name in sorted(names)]
