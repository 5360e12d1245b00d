"""Renders the PII-types study as one HTML report."""

import pandas as pd

from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.registry import without_paths
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count
from piiaudit.studies.pii_types import charts
from piiaudit.studies.pii_types import wording as words
from piiaudit.studies.pii_types.exports import label_table
from piiaudit.studies.pii_types.rates import MATCHINGS
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import CORRECT, NON_IDENTIFIED

_EXAMPLES = 2


def render_report(study: TypesResults) -> str:
    """Return the study as one HTML file: findings, method, each masker's charts, and then all figures."""
    sections = [_findings_section(study), _method_section(study)]
    if len(study.maskers) > 1:
        sections.append(_comparison_section(study))
    for masker in study.maskers:
        sections += _masker_sections(study, masker)
    sections.append(_figures_section(study))
    subtitle = f"{study.cases.title}: {count(len(study.cases.cases), 'case')}"
    return render_document("Masking across PII types", subtitle, sections)


def _findings_section(study: TypesResults) -> Section:
    paragraphs = [words.finding(study, masker.title, "strict") for masker in study.maskers]
    for masker in study.maskers:
        paragraphs += words.cautions(study, masker.title)
    paragraphs += [*study.run_notes, *study.cases.notes]
    tables = {f"{matching.capitalize()} matching": words.overview(study, [], matching) for matching in MATCHINGS}
    return Section("Findings", paragraphs, tables=tables)


def _method_section(study: TypesResults) -> Section:
    paragraphs = [
        "A case is a text with one known item of personal data. Other detections in the text are ignored.",
        words.FIGURES_HELP,
        words.MATCHING_HELP,
        words.INTERVAL_HELP,
        words.UNCLAIMED,
    ]
    if study.threshold:
        paragraphs.append(f"Detections that scored under {study.threshold:g} were ignored.")
    return Section("How to read this", paragraphs)


def _comparison_section(study: TypesResults) -> Section:
    grids = [charts.heatmap_cells(study, rows, "masker", CORRECT, "strict") for rows in _groupings(study)]
    heatmaps = [charts.heatmap(grid, CORRECT) for grid in grids]
    return Section("The maskers side by side", ["The share correct, under strict matching."], heatmaps)


def _figures_section(study: TypesResults) -> Section:
    tables = {
        f"By {key}, {matching} matching": words.overview(study, [key], matching)
        for key in _groupings(study)
        for matching in MATCHINGS
    }
    return Section("All figures", tables=tables | {"Label maps": label_table(study)}, new_page=True)


def _groupings(study: TypesResults) -> list[str]:
    return ["type", "dimension"] if study.outcomes["dimension"].nunique() > 1 else ["type"]


def _masker_sections(study: TypesResults, masker: MaskerRecord) -> list[Section]:
    title = masker.title
    columns = "dimension" if "dimension" in _groupings(study) else "masker"
    version = f" Version: {masker.identity.version}." if masker.identity else ""
    sections = [
        Section(
            plain_masker_names(title),
            [*words.remarks(study, title, "strict"), f"Spec: {without_paths(masker.spec)}.{version}"],
            new_page=True,
        )
    ]
    for heading, figure, matching in (
        ("Correct, under strict matching", CORRECT, MATCHINGS[0]),
        ("Left at least partly readable: not found, under tolerant matching", NON_IDENTIFIED, MATCHINGS[1]),
    ):
        grid = charts.heatmap_cells(study, "type", columns, figure, matching, title)
        notes = [words.UNCLAIMED] if grid["unclaimed"].any() else []
        sections.append(Section(heading, notes, [charts.heatmap(grid, figure)], subsection=True))
    labels = charts.confusion_table(study, title, "strict")
    if len(labels) and title not in study.unlabelled:
        matrix = charts.confusion_matrix(labels)
        sections.append(Section("Labels given to each type, under strict matching", charts=[matrix], subsection=True))
    examples = _examples(study, title)
    if len(examples):
        caption = f"The first {_EXAMPLES} failures of each type"
        sections.append(Section("Failing texts", tables={caption: examples}, subsection=True))
    return sections


def _examples(study: TypesResults, masker: str) -> pd.DataFrame:
    failed = charts.failing_cases(study, {"masker": masker, "type": "", "dimension": ""}, CORRECT, "strict")
    first = failed.groupby("type").head(_EXAMPLES).sort_values("type", kind="stable")
    return words.case_details(study, first, "strict")[["Type", "Text", "What the masker did", "Outcome"]]
