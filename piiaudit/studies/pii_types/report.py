"""The PII-types study as one HTML file."""

import pandas as pd

from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.registry import without_paths
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count
from piiaudit.studies.pii_types import charts
from piiaudit.studies.pii_types import wording as words
from piiaudit.studies.pii_types.exports import label_table
from piiaudit.studies.pii_types.rates import MATCHINGS
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import CORRECT, NON_IDENTIFIED

_EXAMPLES = 2


def render_report(study: TypesResults) -> str:
    maskers = [masker.title for masker in study.maskers]
    findings = Section(
        "Findings",
        [
            *(words.finding(study, masker, "strict") for masker in maskers),
            *(caution for masker in maskers for caution in words.cautions(study, masker)),
            *study.run_notes,
            *study.cases.notes,
        ],
        tables={f"{each.capitalize()} matching": words.overview(study, [], each) for each in MATCHINGS},
    )
    method = Section(
        "How to read this",
        [
            "A case is a text with one known item of personal data. Other detections in the text are ignored.",
            *(words.FIGURES_HELP, words.MATCHING_HELP, words.INTERVAL_HELP, words.UNCLAIMED),
            *([f"Detections that scored under {study.threshold:g} were ignored."] if study.threshold else []),
        ],
    )
    sections = [findings, method]
    if len(maskers) > 1:
        grids = [charts.cells(study, rows, "masker", CORRECT, "strict") for rows in _groupings(study)]
        compared = [charts.heatmap(grid, CORRECT) for grid in grids]
        sections.append(Section("The maskers side by side", ["The share correct, under strict matching."], compared))
    for masker in study.maskers:
        sections += _masker_sections(study, masker)
    tables = {
        f"By {key}, {matching} matching": words.overview(study, [key], matching)
        for key in _groupings(study)
        for matching in MATCHINGS
    }
    sections.append(Section("All figures", tables=tables | {"Label maps": label_table(study)}, new_page=True))
    subtitle = f"{study.cases.title}: {count(len(study.cases.cases), 'case')}"
    return render_document("Masking across PII types", subtitle, sections)


def _groupings(study: TypesResults) -> list[str]:
    return ["type", "dimension"] if study.outcomes["dimension"].nunique() > 1 else ["type"]


def _masker_sections(study: TypesResults, masker: MaskerRecord) -> list[Section]:
    title, columns = masker.title, "dimension" if "dimension" in _groupings(study) else "masker"
    version = f" Version: {masker.identity.version}." if masker.identity else ""
    sections = [
        Section(
            plain(title),
            [*words.remarks(study, title, "strict"), f"Spec: {without_paths(masker.spec)}.{version}"],
            new_page=True,
        )
    ]
    for heading, figure, matching in (
        ("Correct, under strict matching", CORRECT, MATCHINGS[0]),
        ("Left at least partly readable: not found, under tolerant matching", NON_IDENTIFIED, MATCHINGS[1]),
    ):
        grid = charts.cells(study, "type", columns, figure, matching, title)
        notes = [words.UNCLAIMED] if grid["unclaimed"].any() else []
        sections.append(Section(heading, notes, [charts.heatmap(grid, figure)], subsection=True))
    if title not in study.unlabelled and len(labels := charts.confusion_table(study, title, "strict")):
        matrix = charts.confusion_matrix(labels)
        sections.append(Section("Labels given to each type, under strict matching", charts=[matrix], subsection=True))
    if len(examples := _examples(study, title)):
        caption = f"The first {_EXAMPLES} failures of each type"
        sections.append(Section("Failing texts", tables={caption: examples}, subsection=True))
    return sections


def _examples(study: TypesResults, masker: str) -> pd.DataFrame:
    failed = charts.failing(study, {"masker": masker, "type": "", "dimension": ""}, CORRECT, "strict")
    first = failed.groupby("type").head(_EXAMPLES).sort_values("type", kind="stable")
    return words.sentences(study, first, "strict")[["Type", "Text", "What the masker did", "Outcome"]]
