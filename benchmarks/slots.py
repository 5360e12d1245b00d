"""How well `piiaudit templates` finds the people in real text, with the labels hidden from it.

    python -m benchmarks.slots FILE [FILE …] [--masker SPEC …]

Each file is annotated text, such as WNUT-17, WikiGold or GermEval. The finders get its bare texts.
"""

import argparse
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import MessageChoices, Messages
from piiaudit.messages import draft as drafts
from piiaudit.messages import duplicates
from piiaudit.messages.generated_templates import GeneratedTemplates
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.sample import SampleOptions, sample_messages
from piiaudit.messages.words import words_of

# Every text is scored whole, at its own offsets.
drafts.LONGEST, duplicates.ALIKE = 10**9, 2


def measure(file: Path, maskers: list[str] | None) -> dict[str, object]:
    gold = read_messages(uploads_at(file), MessageChoices())
    assert gold.spans
    bare = Messages(gold.texts, gold.understood)
    sample = sample_messages(
        bare, MessageMetadata(bare.beside, None), SampleOptions(maskers=maskers, size=limits.TEMPLATES)
    )
    assert len(sample.drafts) == len(gold.texts)
    persons = found = proposed = right = slots = right_slots = remain = doubted = unsafe = 0
    for draft in sample.drafts:
        text = gold.texts[draft.number - 1]
        spans = [(start, end) for start, end, label in gold.spans[draft.number - 1] if label == "PERSON"]
        if text != draft.text:  # tidying has moved the offsets
            spans = [
                (at := draft.text.find(text[start:end], max(0, start - 10)), at + end - start) for start, end in spans
            ]
        mentions = [mention for person in draft.people for mention in person.mentions]

        def is_person(start: int, end: int, spans: list[tuple[int, int]] = spans) -> bool:
            return any(start < last and first < end for first, last in spans)

        proposed += len(mentions)
        right += sum(is_person(mention.start, mention.end) for mention in mentions)
        if draft.audited:
            slots += 1
            right_slots += any(is_person(mention.start, mention.end) for mention in draft.audited.mentions)
        replaced = [(each.start, each.end) for each in mentions] + [each[:2] for each in draft.identifiers]
        left = []
        for start, end in spans:
            words = [word for word in words_of(draft.text) if start <= word.start < end]
            missed = [word for word in words if not is_person(word.start, word.end, replaced)]
            persons += 1
            found += not missed
            left += [missed] * bool(missed and draft.audited)
        remain += len(left)
        doubted += sum(any(word.text in draft.suspects for word in missed) for missed in left)
        unsafe += bool(left)
    return {
        "File": file.name,
        "Persons": persons,
        "Recall": f"{found / persons:.0%}",
        "Precision": f"{right / proposed:.0%}",
        "Templates": len(GeneratedTemplates(sample, sample.drafts).templates),
        "Slot is a person": f"{right_slots / slots:.0%}",
        "Names that remain": remain,
        "In templates": f"{unsafe} ({unsafe / slots:.0%})",
        "Listed as doubtful": doubted,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--masker", action="append")
    options = parser.parse_args()
    print(pd.DataFrame([measure(file, options.masker) for file in options.files]).to_string(index=False))
