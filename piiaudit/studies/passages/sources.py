"""Loads passages from the built-in set, from WikiGold, or from the user's file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from piiaudit import limits
from piiaudit.corpus.slots import has_slot
from piiaudit.downloads import public_files
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import persons
from piiaudit.inputs.annotated.reader import is_json, read_annotated_passages
from piiaudit.inputs.annotated.record import Annotations
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.flags import ANNOTATION_OPTIONS
from piiaudit.inputs.kinds import InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.slotted import WHOLE_LINES, SlottedTexts, is_csv, read_slotted, slotted_kind
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.paths import BUILT_IN
from piiaudit.progress import Progress, silent
from piiaudit.studies.passages.annotated import to_passages
from piiaudit.studies.passages.model import Passage, PassageSet
from piiaudit.studies.passages.slots import SLOT, has_only_numbered_slots, parse_passage, parse_slots

PASSAGE_SETS = {"policy": "Policy passages (model-written)", "wikigold": "WikiGold (real text from Wikipedia)"}
_WITH_NUMBERED_SLOTS = slotted_kind("passages", SLOT.search, ANNOTATION_OPTIONS)
_WITH_ANY_SLOTS = slotted_kind("passages", has_slot, ANNOTATION_OPTIONS)


class _FilePassages(NamedTuple):
    """The passages of a file as they were read, before empty ones and repeats are left out."""

    passages: list[Passage]
    # Where they are, to follow "from".
    place: str
    notes: tuple[str, ...]
    reading: Reading
    annotated: bool = False


def load_passages(source: str, progress: Progress = silent, choices: ReadingOptions | None = None) -> PassageSet:
    """Load the passages of `source`, which is a key of `PASSAGE_SETS` or a path."""
    choices = choices or ReadingOptions()
    if source in PASSAGE_SETS:
        choices.check_built_in(source)
    if source == "policy":
        return read_passages(BUILT_IN / "passages" / "policy.txt", PASSAGE_SETS[source], choices)
    if source == "wikigold":
        key = "wikigold/wikigold.conll.txt"
        credit = f"WikiGold: {public_files.FILES[key].citation}"
        return read_passages(public_files.fetch(key, progress), PASSAGE_SETS[source], choices, (credit,))
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"'{source}' is not a file, nor one of the passage sets: {', '.join(PASSAGE_SETS)}.")
    return read_passages(path, path.name, choices)


def read_passages(path: Path, title: str, choices: ReadingOptions, notes: tuple[str, ...] = ()) -> PassageSet:
    """Read a file of annotated text, or of passages with slots."""
    with attaching(Reading(kind=_WITH_ANY_SLOTS.name)):
        _WITH_ANY_SLOTS.check(choices)
        source = open_source(path, choices.encoding)
        with attaching(source.reading):
            contents = _read_file(source, choices)
    with attaching(contents.reading):
        _check_lengths(contents.passages, path.name)
    passages, left_out = _distinct(contents.passages)
    names = counted(sum(len(passage.mentions) for passage in passages), "name" if contents.annotated else "slot")
    sentence = f"{counted(len(passages), 'passage')} with {names}, from {contents.place}."
    return PassageSet(
        title=title,
        passages=passages,
        annotated=contents.annotated,
        how_read=contents.reading.updated(summary=sentence, rows=len(passages)),
        notes=(*notes, *contents.notes, *left_out),
    )


def _read_file(source: DecodedFile, choices: ReadingOptions) -> _FilePassages:
    texts = [source.text, *(cell for sheet in source.workbook for _, row in sheet.rows for cell in row)]
    has_numbered_slots = any(map(SLOT.search, texts))
    # Annotated text may hold a [NAME] that an earlier masking left, so only numbered slots rule it out.
    if is_json(source) or not has_numbered_slots:
        annotations = read_annotated_passages(
            source, choices, lambda label: bool(persons.person_extent(label, choices.person_labels))
        )
        if annotations:
            reading = source.reading.updated(more_controls=annotations.controls)
            with attaching(reading):
                return _from_annotations(annotations, source.file, reading, choices)
    if has_numbered_slots:
        return _from_slots(source, choices, _WITH_NUMBERED_SLOTS)
    if any(map(has_slot, texts)):
        return _from_slots(source, choices, _WITH_ANY_SLOTS)
    raise InputError(
        f"{source.file} marks no names. Give passages with slots such as {{first1}} {{last1}}, a token a line with "
        'a tag such as O or B-PER, or JSON such as {"text": "Ask Ada.", "spans": [[4, 7, "PERSON"]]}.'
    )


def _check_lengths(passages: Sequence[Passage], file: str) -> None:
    for passage in passages:
        if len(passage.text) > limits.TEXT_CHARACTERS:
            raise InputError(
                f"{file}: the passage that starts '{passage.text[:40]}' has {len(passage.text):,} characters. "
                f"Split it into passages of at most {limits.TEXT_CHARACTERS:,}."
            )


def _distinct(passages: Sequence[Passage]) -> tuple[tuple[Passage, ...], list[str]]:
    """Return the passages that are neither empty nor repeats, and notes on how many were."""
    with_text = [passage for passage in passages if passage.text.strip()]
    by_text: dict[str, Passage] = {}
    for passage in with_text:
        by_text.setdefault(passage.text, passage)
    notes = []
    if empty := len(passages) - len(with_text):
        notes.append(f"Passages left out because they are empty: {empty:,}.")
    if repeats := len(with_text) - len(by_text):
        notes.append(f"Passages left out because they repeat an earlier one: {repeats:,}.")
    return tuple(by_text.values()), notes


def _from_annotations(annotations: Annotations, file: str, reading: Reading, choices: ReadingOptions) -> _FilePassages:
    added = choices.person_labels
    labels = (label for record in annotations.records for _, _, label in record.spans)
    others = persons.other_labels(labels, added, file)
    passages = to_passages(annotations.records, added)
    if not others and not any(passage.mentions for passage in passages):
        raise InputError(f"{file} marks no person, nor anything else. Label the names PER, PERSON or NAME.")
    if not any(passage.mentions for passage in passages):
        raise question(
            file,
            "No label is known to mark a person. Which does?",
            "person_labels",
            {label: f"{label} ({count:,})" for label, count in others[:30]},
        )
    return _FilePassages(
        passages=passages,
        place=f"{file}, read as {annotations.layout}",
        notes=(*annotations.notes, *persons.label_notes(others, added)),
        reading=reading.updated(other_labels=others),
        annotated=True,
    )


def _from_slots(source: DecodedFile, choices: ReadingOptions, kind: InputKind) -> _FilePassages:
    # Under a title such as “Passages”, paragraphs are no table.
    is_prose = re.match(r'\s*[^\t;,|\n]*\n(?!")', source.text) and "\n\n" in source.text.strip()
    if is_prose and not (is_csv(source) or is_json(source) or choices.text_column or choices.is_about_a_table):
        choices = choices.model_copy(update={"text_column": WHOLE_LINES})
    slotted = read_slotted(source, kind, choices)
    with attaching(slotted.reading):
        return _parse_slotted(slotted, source)


def _parse_slotted(slotted: SlottedTexts, source: DecodedFile) -> _FilePassages:
    if not slotted.texts:
        raise InputError(f"{source.file} has no passage with a slot such as {{first1}} {{last1}}. Put one on each row.")
    if slotted.column is None and not is_csv(source):
        offered = [
            control._replace(options={**control.options, WHOLE_LINES: "Whole paragraphs"})
            for control in slotted.reading.controls
            if control.field == "text_column"
        ]
        reading = slotted.reading.updated(more_controls=offered)
        return _FilePassages(
            parse_slots(source.text, source.file), f"the paragraphs of {source.file}", source.notes, reading
        )
    numbered_only = has_only_numbered_slots(text for _, text in slotted.texts)
    passages = [
        parse_passage(text.strip(), document, f"{slotted.label}, row {row}", numbered_only=numbered_only)
        for document, (row, text) in enumerate(slotted.texts)
    ]
    place = f"column {quoted(slotted.column)}" if slotted.column else "the rows"
    return _FilePassages(passages, f"{place} of {slotted.label}", (*source.notes, *slotted.notes), slotted.reading)
