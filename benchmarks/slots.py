"""Measure how well `piiaudit templates` finds the people in real text, with the labels hidden from it.

    python -m benchmarks.slots FILE [FILE …] [--masker SPEC …]

Each file is annotated text, such as WNUT-17, WikiGold or GermEval. The finders get its bare texts.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd

from benchmarks.estimate import Corpus, read_corpus
from piiaudit import limits
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.texts import TextReading
from piiaudit.messages import draft as drafts
from piiaudit.messages import duplicates
from piiaudit.messages.certainty import Certainty
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.sample import SampleOptions, sample_messages
from piiaudit.messages.words import words_of

# Every text is scored, near-duplicates too.
duplicates.ALIKE = 2


Range = tuple[int, int]


def measure(file: Path, maskers: list[str] | None) -> dict[str, object]:
    """Return one file's row of the table."""
    gold = read_corpus(file.parent, Corpus(file.name, (file.name,)))
    bare = Messages([passage.text for passage in gold], TextReading("", ()))
    options = SampleOptions(maskers=maskers, size=limits.TEMPLATES)
    sample = sample_messages(bare, MessageMetadata(bare.other_columns, None), options)
    assert len(sample.drafts) == len(gold)
    counts: Counter[str] = Counter()
    for draft in sample.drafts:
        passage = gold[draft.number - 1]
        people = _moved_to(draft.text, passage.mentions, passage.text)
        counts.update(_count_proposals(draft, people))
        counts.update(_count_misses(draft, people))
    return {
        "File": file.name,
        "Persons": counts["people"],
        "Recall": f"{counts['replaced'] / counts['people']:.0%}",
        "Precision": f"{counts['right mentions'] / counts['mentions']:.0%}",
        "Templates": len(GeneratedTemplates(sample, sample.drafts).templates),
        "Slot is a person": f"{counts['right slots'] / counts['slots']:.0%}",
        "Others who are people": f"{counts['right others'] / max(counts['others'], 1):.0%}",
        "Names that remain": counts["remaining"],
        "In templates": f"{counts['unsafe templates']} ({counts['unsafe templates'] / counts['slots']:.0%})",
        "Listed as doubtful": counts["suspected"],
    }


def _moved_to(tidied: str, ranges: list[Range], original: str) -> list[Range]:
    """Return where these ranges of the original text are after tidying."""
    if tidied == original:
        return ranges
    moved = []
    for start, end in ranges:
        new_start = tidied.find(original[start:end], max(0, start - 10))
        moved.append((new_start, new_start + end - start))
    return moved


def _overlaps(start: int, end: int, ranges: list[Range]) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end in ranges)


def _count_proposals(draft: drafts.Draft, people: list[Range]) -> dict[str, int]:
    """Count the proposed mentions, slot and other people, and those that are really people."""
    mentions = [mention for person in draft.people for mention in person.mentions]
    right = [mention for mention in mentions if _overlaps(mention.start, mention.end, people)]
    counts = {"mentions": len(mentions), "right mentions": len(right)}
    if draft.audited:
        counts["slots"] = 1
        counts["right slots"] = int(any(mention in right for mention in draft.audited.mentions))
        others = [person for person in draft.people if person is not draft.audited]
        scored = [person for person in others if draft.certainty(person) is Certainty.CERTAIN]
        counts["others"] = len(scored)
        counts["right others"] = sum(any(mention in right for mention in person.mentions) for person in scored)
    return counts


def _count_misses(draft: drafts.Draft, people: list[Range]) -> dict[str, int]:
    """Count the real people who are wholly replaced, and those of whom a word remains in a template."""
    replaced = [(mention.start, mention.end) for person in draft.people for mention in person.mentions]
    replaced += [(identifier.start, identifier.end) for identifier in draft.identifiers]
    left = [word for word in words_of(draft.text) if not _overlaps(word.start, word.end, replaced)]
    missed = []
    for start, end in people:
        if words := {word.text for word in left if start <= word.start < end}:
            missed.append(words)
    counts = {"people": len(people), "replaced": len(people) - len(missed)}
    if draft.audited and missed:
        counts["remaining"] = len(missed)
        counts["suspected"] = sum(not words.isdisjoint(draft.suspects) for words in missed)
        counts["unsafe templates"] = 1
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--masker", action="append")
    options = parser.parse_args()
    print(pd.DataFrame([measure(file, options.masker) for file in options.files]).to_string(index=False))
