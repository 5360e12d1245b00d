"""Measure how many unreviewed templates keep a real name, on text whose labels are hidden from `piiaudit templates`.

    python -m benchmarks.slots FOLDER [--held-out] [--masker SPEC …]

FOLDER has the public data sets, laid out as for PIIAUDIT_DATA. The finders get the bare texts, and no list of people.
A template holds a name if any letter of a labelled person survives in it, be it an initial, a title that the label
takes in, or the "the" of "Ivan the Terrible". Only a possessive s may stay. A second column sets aside titles and the
stop words in lower case, which point at nobody. `--held-out` takes text whose errors were not looked at while the rules
were chosen.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.estimate import Corpus, GoldText, read_corpus
from piiaudit import limits
from piiaudit.alignment.char_ranges import covered_characters
from piiaudit.corpus.matcher.vocabulary import titles
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.reading import Reading
from piiaudit.messages import duplicates
from piiaudit.messages.draft import Draft
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.sample import SampleOptions, sample_messages
from piiaudit.messages.words import Word, is_stop_word, words_of

# Every text is scored, near-duplicates too.
duplicates.ALIKE = 2

Range = tuple[int, int]


class Split(NamedTuple):
    """A corpus, or its first or second half."""

    corpus: Corpus
    half: int | None = None

    def read(self, folder: Path) -> list[GoldText]:
        """Read the split's passages."""
        texts = read_corpus(folder, self.corpus)
        if self.half is None:
            return texts
        middle = len(texts) // 2
        return texts[:middle] if self.half == 1 else texts[middle:]


_WIKIGOLD = ("wikigold/wikigold.conll.txt",)
_GERMEVAL = ("germeval/NER-de-dev.tsv",)
_EWT = ("universal-ner/en_ewt-ud-dev.iob2",)
TUNED_ON = (
    Split(Corpus("WNUT-17, dev", ("wnut17/emerging.dev.conll",))),
    Split(Corpus("WikiGold, first half", _WIKIGOLD), half=1),
    Split(Corpus("Universal NER, EWT mail", _EWT, documents="email")),
    Split(Corpus("GermEval, first half", _GERMEVAL), half=1),
)
HELD_OUT = (
    Split(Corpus("WNUT-17, test", ("wnut17/emerging.test.annotated",))),
    Split(Corpus("WNUT-17, train", ("wnut17/wnut17train.conll",))),
    Split(Corpus("WikiGold, second half", _WIKIGOLD), half=2),
    Split(Corpus("Universal NER, PUD", ("universal-ner/en_pud-ud-test.iob2",))),
    Split(Corpus("Universal NER, EWT but mail", _EWT, documents="(?!email)")),
    Split(Corpus("GermEval, second half", _GERMEVAL), half=2),
)


def drafts_with_people(gold: Sequence[GoldText], maskers: list[str] | None) -> list[tuple[Draft, list[Range]]]:
    """Make a draft of each text, and return it with the ranges of its labelled people."""
    bare = Messages([passage.text for passage in gold], Reading())
    options = SampleOptions(maskers=maskers, size=limits.TEMPLATES)
    sample = sample_messages(bare, MessageMetadata(bare.other_columns, None), options)
    assert len(sample.drafts) == len(gold)
    return [(draft, _people_in(draft, gold[draft.number - 1])) for draft in sample.drafts]


def _people_in(draft: Draft, passage: GoldText) -> list[Range]:
    """Return where the labelled people are after the text was tidied and decoded."""
    ranges = []
    for start, end in passage.mentions:
        moved = start
        if draft.original != passage.text:
            moved = draft.original.index(passage.text[start:end], max(0, start - 10))
        ranges.append(draft.decoded.decoded_range(moved, moved + end - start))
    return ranges


def surviving(
    draft: Draft, people: list[Range], *, with_fail_safe: bool = True, titles_aside: bool = False
) -> list[Range]:
    """Return the labelled people of whom a letter is not replaced."""
    replaced = [(mention.start, mention.end) for person in draft.people for mention in person.mentions]
    replaced += [(identifier.start, identifier.end) for identifier in draft.found.identifiers]
    if with_fail_safe:
        replaced += [(word.start, word.end) for word in draft.replaced_words]
    replaced += [(word.start, word.end) for word in draft.scan.words if _is_ending(draft, word)]
    if titles_aside:
        replaced += [(word.start, word.end) for word in draft.scan.words if _is_title_or_grammar(draft, word)]
    is_gone = covered_characters(draft.text, replaced)
    stays = [character.isalpha() and not gone for character, gone in zip(draft.text, is_gone, strict=True)]
    return [(start, end) for start, end in people if any(stays[start:end])]


def _is_ending(draft: Draft, word: Word) -> bool:
    """Recognise the s of "Ada's" and "Adas", which some labels take in."""
    after_apostrophe = draft.text[: word.start].rstrip().endswith(("'", "’"))
    return word.text == "s" and (after_apostrophe or word.start in draft.scan.affixes)


def _is_title_or_grammar(draft: Draft, word: Word) -> bool:
    return word.text.lower() in titles() or (word.text.islower() and is_stop_word(word, draft.language))


def _overlaps(start: int, end: int, ranges: list[Range]) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end in ranges)


def _count_template(draft: Draft, people: list[Range]) -> dict[str, int]:
    assert draft.audited
    taken_out = [(word.start, word.end) for word in (*draft.name_words, *draft.replaced_words)]
    others = [word for word in words_of(draft.text) if not _overlaps(word.start, word.end, people)]
    return {
        "templates": 1,
        "right slots": any(_overlaps(mention.start, mention.end, people) for mention in draft.audited.mentions),
        "unsafe": bool(surviving(draft, people)),
        "unsafe, titles aside": bool(surviving(draft, people, titles_aside=True)),
        "unsafe by finders": bool(surviving(draft, people, with_fail_safe=False)),
        "other words": len(others),
        "others replaced": sum(_overlaps(word.start, word.end, taken_out) for word in others),
    }


def measure(title: str, drafts: list[tuple[Draft, list[Range]]]) -> dict[str, object]:
    """Return one row of the table. Its last two columns cover all texts, and the others those that gave a template."""
    counts: Counter[str] = Counter()
    for draft, people in drafts:
        if draft.audited:
            counts.update(_count_template(draft, people))
        counts.update(people=len(people), left=len(surviving(draft, people)))
    templates = counts["templates"]
    return {
        "Text": title,
        "Templates": templates,
        "With a name": f"{counts['unsafe']} ({counts['unsafe'] / templates:.1%})",
        "Titles aside": f"{counts['unsafe, titles aside'] / templates:.1%}",
        "Without the fail-safe": f"{counts['unsafe by finders'] / templates:.1%}",
        "Other words replaced": f"{counts['others replaced'] / counts['other words']:.1%}",
        "Slot is a person": f"{counts['right slots'] / templates:.0%}",
        "Names": counts["people"],
        "Wholly replaced": f"{1 - counts['left'] / counts['people']:.1%}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--masker", action="append")
    options = parser.parse_args()
    rows = [
        measure(split.corpus.title, drafts_with_people(split.read(options.folder), options.masker))
        for split in (HELD_OUT if options.held_out else TUNED_ON)
    ]
    print(pd.DataFrame(rows).to_string(index=False))
