"""Users' files: cases as a table or as annotated text, and changes to the label maps."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from piiaudit import limits
from piiaudit.downloads import public_files
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import persons
from piiaudit.inputs.annotated.reader import read_annotated
from piiaudit.inputs.annotated.record import Annotations
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.tables import Table, read_table
from piiaudit.inputs.texts import TextChoices, TextReading, offering, open_source
from piiaudit.progress import Progress, silent
from piiaudit.studies.pii_types import columns as case_columns
from piiaudit.studies.pii_types.labels import LabelOverride
from piiaudit.studies.pii_types.model import NO_DIMENSION, CaseSet, PiiCase, Range, fold

PRESIDIO_RESEARCH = "presidio-research"
_PRESIDIO_RESEARCH_FILE = "presidio-research/synth_dataset_v2.json"

_CLAIMS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": None, "unknown": None}


def load_cases(source: str, progress: Progress = silent, choices: TextChoices | None = None) -> CaseSet:
    """`source` is a file, or the name of presidio-research's public one."""
    if source != PRESIDIO_RESEARCH:
        return read_cases(Path(source), choices)
    if choices:
        choices.check_built_in(source)
    found = read_cases(public_files.fetch(_PRESIDIO_RESEARCH_FILE, progress), choices)
    file = public_files.FILES[_PRESIDIO_RESEARCH_FILE]
    return replace(found, title=file.title, notes=(file.citation, *found.notes))


def read_cases(path: Path, choices: TextChoices | None = None) -> CaseSet:
    choices = choices or TextChoices()
    source = open_source(path, choices.encoding)
    is_table = choices.seed_column or case_columns.has_header(source)
    if found := None if is_table else read_annotated(source, choices, lambda _: True):
        cases, notes = _from_spans(found, path.name)
        place, offered = f"{path.name}, read as {found.layout}", found.controls
    else:
        table, roles, offered = case_columns.find_columns(source, choices)
        with offering(offered):
            cases, notes = _from_table(table, roles)
        notes = [*source.notes, *notes]
        place = f"{table.source.label}: " + ", ".join(f"the {role} in {quoted(each)}" for role, each in roles.items())
    cases = _one_spelling(cases)
    if repeats := len(cases) - len(set(cases)):
        notes.append(f"{counted(repeats, 'case')} repeated an earlier one exactly. Every repeat is counted.")
    for column in ("type", "dimension"):
        if (number := len({getattr(case, column) for case in cases})) > limits.GROUPS:
            raise InputError(
                f"{path.name} has {number:,} different values of {column}, and the limit is {limits.GROUPS}. "
                "Check that the columns are in the right place."
            )
    added = choices.person_labels
    others = persons.other_labels((case.type for case in cases), added, path.name)
    sentence = f"{counted(len(cases), 'case')} of {counted(len({case.type for case in cases}), 'type')}, from {place}."
    return CaseSet(
        path.name,
        tuple(cases),
        (*notes, *persons.label_notes(others, added)),
        understood=TextReading(sentence, offered, others),
        reading=choices,
    )


def _from_table(table: Table, roles: dict[str, str]) -> tuple[list[PiiCase], list[str]]:
    template = table.find("template")
    columns = [*map(roles.get, ("text", "seed", "type", "dimension")), None if template in roles.values() else template]
    cells = [table.frame[column].tolist() if column else [""] * len(table.frame) for column in columns]
    cases, problems, twice = [], [], []
    for row, text, seed, pii_type, dimension, template in zip(table.frame.index, *cells, strict=True):
        seed, pii_type = _as_in(text, seed.strip()), pii_type.strip()
        if problem := _problem(text, seed, pii_type):
            problems.append((row, problem))
            continue
        places = _places(text, seed)
        if len(places) > 1:
            twice.append(str(row))
        cases.append(PiiCase(text, seed, pii_type, dimension.strip() or NO_DIMENSION, places, template.strip()))
    if problems:
        (row, problem), others = problems[0], [str(row) for row, _ in problems[1:]]
        raise table.error(row, problem + (f" Also check these rows: {some(others, 10)}." if others else ""))
    notes = list(table.notes)
    if twice:
        notes.append(
            f"In {counted(len(twice), 'row')} ({some(twice)}) the seed occurs more than once, and finding it in one "
            "place is enough. To test each place, give span JSON."
        )
    return cases, notes


def _as_in(text: str, seed: str) -> str:
    """The seed as the text spells it. Accents have two encodings, and spreadsheets guard +44… with an apostrophe."""
    bare = seed.removeprefix("'")
    spellings = (seed, bare, unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare))
    return next((spelling for spelling in spellings if spelling in text), seed)


def _problem(text: str, seed: str, pii_type: str) -> str | None:
    for name, value in (("text", text.strip()), ("seed", seed), ("type", pii_type)):
        if not value:
            return f"the {name} is empty. Fill it in, or delete the row."
    if seed in text:
        return None
    hint = "Its capitals differ. " if seed.casefold() in text.casefold() else ""
    return f"the seed {quoted(seed)} is not in the text. {hint}Copy it from the text exactly."


def _places(text: str, seed: str) -> tuple[Range, ...]:
    """Where the seed stands by itself; "Ann" inside "Annual" counts only if it stands nowhere else."""
    places = [match.span() for match in re.finditer(re.escape(seed), text)]
    alone = [(start, end) for start, end in places if not (text[:start][-1:].isalnum() or text[end:][:1].isalnum())]
    return tuple(alone or places)


def _from_spans(found: Annotations, file: str) -> tuple[list[PiiCase], list[str]]:
    records = found.records
    shared = Counter(record.document for record in records)
    cases = []
    for text, spans, document in records:
        for start, end, label in spans:
            seed = text[start:end].strip()
            if not seed:
                raise InputError(f"{file}: a span in the text {quoted(text)} is blank. Mend or delete it.")
            start = text.index(seed, start)
            template = str(document + 1) if shared[document] > 1 else ""
            cases.append(PiiCase(text, seed, label, NO_DIMENSION, ((start, start + len(seed)),), template))
    if not cases:
        raise InputError(f"{file} marks no PII. Give each piece of PII a span with a start, an end and a label.")
    bare = sum(not record.spans for record in records)
    notes = [f"Left out {counted(bare, 'text')} without a span."] if bare else []
    return cases, ["Each span is one case. Annotated text has no dimensions.", *found.notes, *notes]


def _one_spelling(cases: list[PiiCase]) -> list[PiiCase]:
    """`Email` and `EMAIL` are one type, under the spelling that came first. So are dimensions."""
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
    return tuple(dict.fromkeys(label for part in re.split("[,;]", cell) if (label := part.strip())))


def read_changes(path: Path) -> list[LabelOverride]:
    """Columns `type, labels[, masker, claimed]`. Rows for the same masker and type add up."""
    table = read_table(path, expect=("type", "labels", "label", "masker", "claimed"))
    columns = [table.find("masker"), table.require("type"), table.require("labels", "label"), table.find("claimed")]
    cells = [table.frame[column].tolist() if column else [""] * len(table.frame) for column in columns]
    changes: dict[tuple[str, str], LabelOverride] = {}
    for row, masker, pii_type, labels, claim in zip(table.frame.index, *cells, strict=True):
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
