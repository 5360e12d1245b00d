"""Builds the passage study's tables, its summary.json and its HTML report."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from pydantic import BaseModel

from piiaudit import paths
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.local_paths import file_name, without_folders
from piiaudit.presentation import wording
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.spreadsheet import write_csv
from piiaudit.studies.passages import wording as words
from piiaudit.studies.passages.charts import score_dots
from piiaudit.studies.passages.comparisons import Pair, by_name
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.results import MaskerScores, PassageResults
from piiaudit.studies.passages.scoring import Matching, Scores

FORMAT = 1
_AXES = {"recall": "Recall: names found", "precision": "Precision: finds that are names", "f1": "F1"}


def chart(study: PassageResults, matching: Matching, metric: str = "recall") -> alt.LayerChart:
    """Draw one metric for every set and masker. Only recall has intervals."""
    scores = pd.concat(
        result.sets.assign(series=plain_masker_names(result.masker.title)) for result in study.under(matching)
    )
    if metric != "recall":
        scores = scores.assign(low=np.nan, high=np.nan)
    return score_dots(scores.assign(value=scores[metric]), _AXES[metric])


def set_table(study: PassageResults, result: MaskerScores) -> pd.DataFrame:
    """Return one masker's scores by name set, formatted for reading."""
    sets = result.sets
    return pd.DataFrame(
        {
            "Name set": sets["group"],
            "Holds": [record.supplies for record in study.plan.sets],
            "Names": sets["names"],
            "Recall": sets["recall"].map(wording.percent),
            "95% interval": list(map(wording.percent_range, sets["low"], sets["high"])),
            "Precision": sets["precision"].map(wording.percent),
            "F1": sets["f1"].map(wording.percent),
            "Passages": sets["passages"],
            "Unscored": sets["unscored"],
        }
    )


def pair_table(result: MaskerScores, pairs: Sequence[Pair]) -> pd.DataFrame:
    """Return both tests for each pair and metric, formatted for reading. The name-level test is on recall only."""
    return pd.DataFrame(
        {
            "First set": row.a,
            "Second set": row.b,
            "Score": words.METRICS[row.metric],
            "First less second": wording.points(row.difference, signed=True),
            "Subset test": _p_value(row.p),
            "Name-level test": _p_value(row.name_p) if row.metric == "recall" else "",
            "95% interval": wording.points_range(row.name_low, row.name_high) if row.metric == "recall" else "",
        }
        for row in result.compare(pairs).itertuples()
    )


def _p_value(p: float) -> str:
    return "not tested" if pd.isna(p) else wording.p_value(p)


def missed_examples(cases: Sequence[FilledPassage], scores: Scores, group: str, most: int = 200) -> pd.DataFrame:
    """Return one passage for each missed name of a set, the most often missed first."""
    entities = scores.entities
    missed = entities[(entities["group"] == group) & ~entities["found"]].drop_duplicates("name")
    rows = missed.merge(by_name(scores), on=["group", "name"]).sort_values("recall", kind="stable").head(most)
    return pd.DataFrame(
        {
            "Name": rows["name"],
            "Found": rows["recall"].map(wording.percent),
            "Missed as": [cases[row.case].text[row.start : row.end] for row in rows.itertuples()],
            "In the passage": [_excerpt(cases[row.case].text, row.start, row.end) for row in rows.itertuples()],
        }
    )


def _excerpt(text: str, start: int, end: int, reach: int = 35) -> str:
    excerpt = text[max(0, start - reach) : end + reach]
    if start > reach:
        excerpt = f"…{excerpt}"
    if end + reach < len(text):
        excerpt = f"{excerpt}…"
    return excerpt


def render_report(study: PassageResults, pairs: Sequence[Pair]) -> str:
    """Return the study as one HTML file, with a part for each matching."""
    sections: list[Section] = []
    for matching in words.MATCHINGS:
        sections.append(_findings_section(study, matching, is_first=not sections))
        if pairs:
            sections += [_pairs_section(result, pairs) for result in study.under(matching)]
    method = [words.RARITY, *words.method(study), words.TWO_TESTS, *words.TERMS.values()]
    sections.append(Section("How this was measured", method))
    return render_document("Finding names in passages", f"{study.title} · {study.id}", sections)


def _findings_section(study: PassageResults, matching: Matching, *, is_first: bool) -> Section:
    paragraphs = []
    tables = {}
    for result in study.under(matching):
        paragraphs.append(f"{words.finding(result)} {words.evidence(result)}")
        paragraphs += words.cautions(result)
        tables[plain_masker_names(result.masker.title)] = set_table(study, result)
    if is_first:
        paragraphs += [*words.study_cautions(study), *study.run_notes]
    title = f"Found when {words.MATCHINGS[matching].lower()}"
    return Section(title, paragraphs, [chart(study, matching)], tables, new_page=not is_first)


def _pairs_section(result: MaskerScores, pairs: Sequence[Pair]) -> Section:
    return Section(
        f"Pairs of sets: {plain_masker_names(result.masker.title)}",
        [words.pair_sentence(result, *pair) for pair in pairs],
        tables={"Both tests": pair_table(result, pairs)},
        subsection=True,
    )


def summary(study: PassageResults, pairs: Sequence[Pair]) -> dict[str, Any]:
    """Return the content of summary.json."""
    setup = sanitised_setup(study.plan.setup) | {"threshold": study.threshold}
    setup["maskers"] = [result.masker.spec for result in study.under("coverage")]
    notes = [*words.study_cautions(study), *study.run_notes, *words.source_notes(study)]
    return {
        "format": FORMAT,
        "kind": "passages",
        "id": study.id,
        "setup": setup,
        "notes": list(dict.fromkeys(notes)),
        "results": [_masker_summary(study, result, pairs) for result in study.results],
    }


def _masker_summary(study: PassageResults, result: MaskerScores, pairs: Sequence[Pair]) -> dict[str, Any]:
    sets = {}
    for record, row in zip(study.plan.sets, json_rows(result.sets), strict=True):
        figures = {key: value for key, value in row.items() if key not in ("group", "low", "high")}
        sets[row["group"]] = figures | {
            "spec": without_folders(record.spec),
            "left_out": record.left_out,
            "recall_ci": [row["low"], row["high"]],
        }
    return describe_masker(result.masker) | {
        "matching": result.matching,
        "redacted": result.scores.redacted,
        "unscored": result.scores.unscored,
        "notes": words.cautions(result),
        "sets": sets,
        "name_test": {"p": result.name_p},
        "pairs": json_rows(result.compare(pairs)),
    }


def sanitised_setup(setup: BaseModel) -> dict[str, Any]:
    """Return a set-up's fields for summary.json, without local paths."""
    fields = setup.model_dump()
    return fields | {"passages": file_name(fields["passages"]), "sets": list(map(without_folders, fields["sets"]))}


def describe_masker(masker: MaskerRecord) -> dict[str, Any]:
    """Return the fields of summary.json that say which masker gave a result."""
    identity = asdict(masker.identity) if masker.identity else None
    return {"masker": masker.spec, "title": masker.title, "identity": identity, "reused": masker.reused.count}


def json_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows for JSON, which has null and no NaN."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def write_documents(out: Path, summary: dict[str, Any], report: str) -> None:
    """Write summary.json and report.html into the folder."""
    documents = {
        "summary.json": json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False),
        "report.html": report,
    }
    for name, text in documents.items():
        with paths.replacing(out / name) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")


def write_folder(study: PassageResults, pairs: Sequence[Pair], out: Path) -> None:
    """Write all the study's tables and documents into the folder."""

    def write(name: str, tables: list[pd.DataFrame]) -> None:
        pages = (
            table.assign(masker=result.masker.spec, matching=result.matching)[["masker", "matching", *table.columns]]
            for result, table in zip(study.results, tables, strict=True)
        )
        write_csv(out / name, (page.rename(columns={"group": "set"}) for page in pages))

    write("sets.csv", [result.sets for result in study.results])
    write("pairs.csv", [result.compare(pairs) for result in study.results])
    write("subsets.csv", [result.subsets for result in study.results])
    write("names.csv", [by_name(result.scores) for result in study.results])
    write_documents(out, summary(study, pairs), render_report(study, pairs))
