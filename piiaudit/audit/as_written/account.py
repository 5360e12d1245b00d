"""Tells the user, before an audit of real messages runs, how its people were matched."""

from collections.abc import Iterator

from piiaudit import limits
from piiaudit.audit.match_counts import MatchCounts
from piiaudit.audit.plan import Plan
from piiaudit.inputs.files import quoted
from piiaudit.presentation.wording import count, listed_in_quotes

_EXAMPLES = 5
_CONTEXT = 35


def match_sentences(counts: MatchCounts) -> list[str]:
    """Say how many messages and people were matched, and what became of the rest. No person or text is quoted."""
    in_messages = f"{counts.matched_messages:,} of {count(counts.messages, 'message')}"
    if counts.source == "annotations":
        sentences = [f"Found the marked names of {count(counts.matched_people, 'person')} in {in_messages}."]
    else:
        sentences = [f"Found {counts.matched_people:,} of {count(counts.people, 'person')} in {in_messages}."]
    if counts.person_columns:
        sentences.append(
            f"Who is in each message was read from {listed_in_quotes(counts.person_columns)}. That links "
            f"{count(counts.tied_messages, 'message')} to somebody on the list."
        )
    return [*sentences, *_of_the_rest(counts), *search_limits(counts)]


def _of_the_rest(counts: MatchCounts) -> Iterator[str]:
    if counts.repeated_rows:
        yield f"The list has {count(counts.repeated_rows, 'repeated row')}, and each person counts once."
    if unnamed := counts.people - counts.matched_people:
        yield f"The rates leave out {count(unnamed, 'person')} whom no message names."
    if counts.unknown_person_messages:
        yield f"In {count(counts.unknown_person_messages, 'message')}, the person is not on the list."
    if counts.other_people:
        yield (
            f"Other people, such as staff, are named {count(counts.other_people, 'time')}, and have a miss rate of "
            "their own."
        )
    if counts.namesakes:
        yield (
            f"In {counts.namesakes:,} of those cases, the name belongs to listed people of different groups. A column "
            "of ids would tell them apart."
        )
    if counts.too_long:
        yield (
            f"The audit did not check {count(counts.too_long, 'message')} of over {limits.TEMPLATE_CHARACTERS:,} "
            "characters."
        )
    if counts.unread:
        yield f"The audit did not check {count(counts.unread, 'message')} that could not be read."
    if counts.unjoined_outputs:
        yield f"The audit did not check {count(counts.unjoined_outputs, 'redacted text')} without an original."


def search_limits(counts: MatchCounts) -> list[str]:
    """Say which names were not looked for, since that bounds what a pass means."""
    if counts.source == "annotations":
        return ["Only the marked names were checked. A name that is not marked may still be visible."]
    sentences = []
    untied = counts.messages - counts.unchecked - counts.tied_messages
    if not counts.tied_messages:
        sentences.append("No column says whose each message is, so people were found only by their full name.")
    elif untied > 0:
        sentences.append(
            f"No column links {count(untied, 'message')} to a listed person, so people were found there only by their "
            "full name."
        )
    if counts.one_word_people:
        sentences.append(
            f"The list has {count(counts.one_word_people, 'person')} without a full name. They were found only where a "
            "column links them to a message."
        )
    sentences.append(
        "A first name or a surname alone was checked only where the message is known to be about that person. "
        "Nicknames, misspellings and other scripts were not checked. Nor were people whom neither the list nor a "
        "column gives. All of those may still be visible."
    )
    if counts.unread_texts:
        sentences.append(
            f"Other columns or fields of the export hold {count(counts.unread_texts, 'text')} that the audit did not "
            "read. Names may still be visible there."
        )
    sentences.append("Only the messages' text was checked, and no other column, mail header, file name or attachment.")
    return sentences


def match_examples(plan: Plan) -> list[str]:
    """Show some of the audited people where they were found, with their mentions in brackets."""
    cases = plan.cases
    assert cases.position is not None
    examples = []
    for case in range(0, len(cases), max(1, len(cases) // _EXAMPLES))[:_EXAMPLES]:
        message = plan.templates.templates[cases.template[case]]
        mentions = message.mentions("")[cases.position[case]]
        name = plan.form_texts[cases.form[case]]
        examples.append(
            f"{quoted(name)} in {quoted(message.label)}: {quoted(_passage(message.parts[0], mentions), 200)}"
        )
    return examples


def _passage(text: str, mentions: list[tuple[int, int]]) -> str:
    """Return the text round the first mention."""
    start = max(0, mentions[0][0] - _CONTEXT)
    pieces = ["…" if start else ""]
    for mention_start, mention_end in mentions:
        if mention_start > mentions[0][1] + _CONTEXT:
            break
        pieces += [text[start:mention_start], f"[{text[mention_start:mention_end]}]"]
        start = mention_end
    pieces += [text[start : start + _CONTEXT], "…" if start + _CONTEXT < len(text) else ""]
    return "".join(pieces)
