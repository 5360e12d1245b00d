"""Reads users' files: cases as a table or as annotated text, and changes to the label maps."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from piiaudit import limits
from piiaudit.alignment.char_ranges import Range
from piiaudit.downloads import public_files
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import persons
from piiaudit.inputs.annotated.reader import read_annotated_passages
from piiaudit.inputs.annotated.record import Annotations
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.inputs.table_reader import read_table
from piiaudit.inputs.tables import Table
from piiaudit.progress import Progress, silent
from piiaudit.scoring.spans import trimmed
from piiaudit.studies.pii_types.columns import CASE_FILES, LABEL_MAP_FILES, has_header
from piiaudit.studies.pii_types.labels import LabelOverride
from piiaudit.studies.pii_types.model import NO_DIMENSION, CaseSet, PiiCase, fold

PRESIDIO_RESEARCH = "presidio-research"
_PRESIDIO_RESEARCH_FILE = "presidio-research/synth_dataset_v2.json"

_CLAIMS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": None, "unknown": None}


def load_cases(source: str, progress: Progress = silent, choices: ReadingOptions | None = None) -> CaseSet:
    """Load the cases of `source`, which is a file or the name of presidio-research's public one."""
    if source != PRESIDIO_RESEARCH:
        return read_cases(Path(source), choices)
    if choices:
        choices.check_built_in(source)
    case_set = read_cases(public_files.fetch(_PRESIDIO_RESEARCH_FILE, progress), choices)
    file = public_files.FILES[_PRESIDIO_RESEARCH_FILE]
    return replace(case_set, title=file.title, notes=(file.citation, *case_set.notes))


def read_cases(path: Path, choices: ReadingOptions | None = None) -> CaseSet:
    """Read a table of text, seed and type, or annotated text in which each span is a case."""
    choices = choices or ReadingOptions()
    with attaching(Reading(kind=CASE_FILES.name)):
        CASE_FILES.check(choices)
        contents = _read_file(open_source(path, choices.encoding), choices)
    cases = _one_spelling(contents.cases)
    with attaching(contents.reading):
        _check_group_counts(cases, path.name)
    notes = list(contents.notes)
    if repeats := len(cases) - len(set(cases)):
        notes.append(f"{counted(repeats, 'case')} repeated an earlier one exactly. Every repeat is counted.")
    others = persons.other_labels((case.type for case in cases), choices.person_labels, path.name)
    notes += persons.label_notes(others, choices.person_labels)
    types = {case.type for case in cases}
    sentence = f"{counted(len(cases), 'case')} of {counted(len(types), 'type')}, from {contents.place}."
    understood = contents.reading.updated(summary=sentence, rows=len(cases), other_labels=others)
    return CaseSet(path.name, tuple(cases), tuple(notes), how_read=understood, reading=choices)


class _FileCases(NamedTuple):
    """The cases of a file as they were read."""

    cases: list[PiiCase]
    notes: list[str]
    # Where they are, to follow "from".
    place: str
    reading: Reading


def _read_file(source: DecodedFile, choices: ReadingOptions) -> _FileCases:
    is_table = choices.seed_column or choices.type_column or choices.dimension_column or has_header(source)
    annotations = None if is_table else read_annotated_passages(source, choices, lambda _: True)
    if annotations:
        reading = source.reading.updated(more_controls=annotations.controls)
        with attaching(reading):
            cases, notes = _from_spans(annotations, source.file)
        return _FileCases(cases, notes, f"{source.file}, read as {annotations.layout}", reading)
    table = read_table(source, CASE_FILES, choices)
    with attaching(table.reading):
        cases, notes = _from_table(table)
    chosen = [role.name for role in CASE_FILES.roles if role.option and role.name in table.roles]
    columns = ", ".join(f"the {role} in {quoted(table.roles[role])}" for role in chosen)
    return _FileCases(cases, [*source.notes, *notes], f"{table.source.label}: {columns}", table.reading)


def _check_group_counts(cases: list[PiiCase], file: str) -> None:
    for column in ("type", "dimension"):
        number = len({getattr(case, column) for case in cases})
        if number > limits.GROUPS:
            raise InputError(
                f"{file} has {number:,} different values of {column}, and the limit is {limits.GROUPS}. "
                "Check that the columns are in the right place."
            )


def _rows(table: Table, *roles: str) -> Iterator[tuple[Any, ...]]:
    """Yield each row's number, followed by its cell for each role. A role that has no column has empty cells."""
    columns = table.roles
    cells = [table.frame[columns[role]].tolist() if role in columns else [""] * len(table.frame) for role in roles]
    return zip(table.frame.index, *cells, strict=True)


def _from_table(table: Table) -> tuple[list[PiiCase], list[str]]:
    rows = _rows(table, "text", "seed", "type", "dimension", "template")
    cases = []
    problems: list[tuple[int, str]] = []
    ambiguous_rows = []
    for row, text, seed_cell, type_cell, dimension, template in rows:
        seed = _as_spelt_in(text, seed_cell.strip())
        pii_type = type_cell.strip()
        if problem := _problem(text, seed, pii_type):
            problems.append((row, problem))
            continue
        places = _places(text, seed)
        if len(places) > 1:
            ambiguous_rows.append(str(row))
        cases.append(PiiCase(text, seed, pii_type, dimension.strip() or NO_DIMENSION, places, template.strip()))
    if problems:
        _refuse_rows(table, problems)
    notes = list(table.notes)
    if ambiguous_rows:
        notes.append(
            f"In {counted(len(ambiguous_rows), 'row')} ({abridged_list(ambiguous_rows)}) the seed occurs more than "
            "once, and finding it in one place is enough. To test each place, give span JSON."
        )
    return cases, notes


def _refuse_rows(table: Table, problems: list[tuple[int, str]]) -> NoReturn:
    """Raise the first row's problem, and list the other rows that have one."""
    first_row, message = problems[0]
    if other_rows := [str(row) for row, _ in problems[1:]]:
        message += f" Also check these rows: {abridged_list(other_rows, 10)}."
    raise table.error(first_row, message)


def _as_spelt_in(text: str, seed: str) -> str:
    """Return the seed as the text spells it.

    Accents have two encodings, and spreadsheets guard +44… with an apostrophe.
    """
    bare = seed.removeprefix("'")
    spellings = (seed, bare, unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare))
    return next((spelling for spelling in spellings if spelling in text), seed)


def _problem(text: str, seed: str, pii_type: str) -> str | None:
    """Say what is wrong with a row, if anything is."""
    for name, value in (("text", text.strip()), ("seed", seed), ("type", pii_type)):
        if not value:
            return f"the {name} is empty. Fill it in, or delete the row."
    if seed in text:
        return None
    hint = "Its capitals differ. " if seed.casefold() in text.casefold() else ""
    return f"the seed {quoted(seed)} is not in the text. {hint}Copy it from the text exactly."


def _places(text: str, seed: str) -> tuple[Range, ...]:
    """Return where the seed stands by itself. "Ann" inside "Annual" counts only if it stands nowhere else."""
    places = [match.span() for match in re.finditer(re.escape(seed), text)]
    alone = [(start, end) for start, end in places if not (text[:start][-1:].isalnum() or text[end:][:1].isalnum())]
    return tuple(alone or places)


def _from_spans(annotations: Annotations, file: str) -> tuple[list[PiiCase], list[str]]:
    records = annotations.records
    texts_by_document = Counter(record.document for record in records)
    cases = []
    for text, spans, document in records:
        for start, end, label in spans:
            place = trimmed(text, (start, end))
            if place is None:
                raise InputError(f"{file}: a span in the text {quoted(text)} is blank. Mend or delete it.")
            seed = text[place[0] : place[1]]
            template = str(document + 1) if texts_by_document[document] > 1 else ""
            cases.append(PiiCase(text, seed, label, NO_DIMENSION, (place,), template))
    if not cases:
        raise InputError(f"{file} marks no PII. Give each piece of PII a span with a start, an end and a label.")
    notes = ["Each span is one case. Annotated text has no dimensions.", *annotations.notes]
    if without_spans := sum(not record.spans for record in records):
        notes.append(f"Left out {counted(without_spans, 'text')} without a span.")
    return cases, notes


def _one_spelling(cases: list[PiiCase]) -> list[PiiCase]:
    """Make `Email` and `EMAIL` one type, under the spelling that came first, and likewise for dimensions."""
    types: dict[str, str] = {}
    dimensions: dict[str, str] = {}
    return [
        case._replace(
            type=types.setdefault(fold(case.type), case.type),
            dimension=dimensions.setdefault(fold(case.dimension), case.dimension),
        )
        for case in cases
    ]


def split_labels(cell: str) -> tuple[str, ...]:
    """Return the distinct labels in a cell, where commas or semicolons separate them."""
    labels = (part.strip() for part in re.split("[,;]", cell))
    return tuple(dict.fromkeys(label for label in labels if label))


def read_changes(path: Path, choices: ReadingOptions | None = None) -> list[LabelOverride]:
    """Read changes to the label maps from a table of `type, labels[, masker, claimed]`."""
    return changes_in(read_table(path, LABEL_MAP_FILES, choices))


def changes_in(table: Table) -> list[LabelOverride]:
    """Return the changes in a table of label maps. Rows for the same masker and type add up."""
    changes: dict[tuple[str, str], LabelOverride] = {}
    for row, masker, pii_type, labels, claim in _rows(table, "masker", "type", "labels", "claimed"):
        if not pii_type:
            raise table.error(row, "the type is empty. Fill it in, or delete the row.")
        if claim.casefold() not in _CLAIMS:
            raise table.error(row, f"claimed is {quoted(claim)}. Write yes or no, or leave it empty.")
        claimed = _CLAIMS[claim.casefold()]
        earlier = changes.get((masker, fold(pii_type)), LabelOverride(masker, pii_type, (), None))
        changes[masker, fold(pii_type)] = earlier._replace(
            labels=(*earlier.labels, *split_labels(labels)), claimed=earlier.claimed if claimed is None else claimed
        )
    # A row for one masker outranks a row for all.
    return sorted(changes.values(), key=lambda change: bool(change.masker))
