"""The passage study's tables, summary and report."""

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
from piiaudit.presentation import wording
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import file_name, without_folders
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
    scores = pd.concat(outcome.sets.assign(series=plain(outcome.masker.title)) for outcome in study.under(matching))
    if metric != "recall":
        scores = scores.assign(low=np.nan, high=np.nan)
    return score_dots(scores.assign(value=scores[metric]), _AXES[metric])


def set_table(study: PassageResults, outcome: MaskerScores) -> pd.DataFrame:
    sets = outcome.sets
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


def pair_table(outcome: MaskerScores, pairs: Sequence[Pair]) -> pd.DataFrame:
    """A row a pair and metric. The name-level test is on recall only."""
    return pd.DataFrame(
        {
            "First set": row.a,
            "Second set": row.b,
            "Score": words.METRICS[row.metric],
            "First less second": wording.points(row.difference, signed=True),
            "Subset test": _p(row.p),
            "Name-level test": _p(row.name_p) if row.metric == "recall" else "",
            "95% interval": wording.points_range(row.name_low, row.name_high) if row.metric == "recall" else "",
        }
        for row in outcome.compare(pairs).itertuples()
    )


def _p(p: float) -> str:
    return "not tested" if pd.isna(p) else wording.p_value(p)


def missed_examples(cases: Sequence[FilledPassage], scores: Scores, group: str, most: int = 200) -> pd.DataFrame:
    """One passage for each missed name, the most often missed first."""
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
    return "…" * (start > reach) + text[max(0, start - reach) : end + reach] + "…" * (end + reach < len(text))


def report(study: PassageResults, pairs: Sequence[Pair]) -> str:
    sections: list[Section] = []
    for matching, rule in words.MATCHINGS.items():
        outcomes = study.under(matching)
        paragraphs = [
            line
            for outcome in outcomes
            for line in (f"{words.finding(outcome)} {words.evidence(outcome)}", *words.cautions(outcome))
        ]
        paragraphs += [] if sections else [*words.study_cautions(study), *study.run_notes]
        tables = {plain(outcome.masker.title): set_table(study, outcome) for outcome in outcomes}
        title = f"Found when {rule.lower()}"
        sections.append(Section(title, paragraphs, [chart(study, matching)], tables, new_page=bool(sections)))
        sections += [
            Section(
                f"Pairs of sets: {plain(outcome.masker.title)}",
                [words.pair_sentence(outcome, *pair) for pair in pairs],
                tables={"Both tests": pair_table(outcome, pairs)},
                subsection=True,
            )
            for outcome in outcomes
            if pairs
        ]
    method = [words.RARITY, *words.method(study), words.TWO_TESTS, *words.TERMS.values()]
    sections.append(Section("How this was measured", method))
    return render_document("Finding names in passages", f"{study.title} · {study.id}", sections)


def summary(study: PassageResults, pairs: Sequence[Pair]) -> dict[str, Any]:
    results = []
    for outcome in study.outcomes:
        sets = {
            row["group"]: {key: value for key, value in row.items() if key not in ("group", "low", "high")}
            | {
                "spec": without_folders(record.spec),
                "left_out": record.left_out,
                "recall_ci": [row["low"], row["high"]],
            }
            for record, row in zip(study.plan.sets, records(outcome.sets), strict=True)
        }
        results.append(
            describe_masker(outcome.masker)
            | {
                "matching": outcome.matching,
                "redacted": outcome.scores.redacted,
                "unscored": outcome.scores.unscored,
                "notes": words.cautions(outcome),
                "sets": sets,
                "name_test": {"p": outcome.name_p},
                "pairs": records(outcome.compare(pairs)),
            }
        )
    setup = filed_setup(study.plan.setup) | {"threshold": study.threshold}
    setup["maskers"] = [outcome.masker.spec for outcome in study.under("coverage")]
    notes = [*words.study_cautions(study), *study.run_notes, *words.source_notes(study)]
    head = {"format": FORMAT, "kind": "passages", "id": study.id}
    return head | {"setup": setup, "notes": list(dict.fromkeys(notes)), "results": results}


def filed_setup(setup: BaseModel) -> dict[str, Any]:
    fields = setup.model_dump()
    return fields | {"passages": file_name(fields["passages"]), "sets": list(map(without_folders, fields["sets"]))}


def describe_masker(masker: MaskerRecord) -> dict[str, Any]:
    identity = asdict(masker.identity) if masker.identity else None
    return {"masker": masker.spec, "title": masker.title, "identity": identity, "reused": masker.reused.count}


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows for JSON, which has null and no NaN."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def write_documents(out: Path, summary: dict[str, Any], report: str) -> None:
    documents = {
        "summary.json": json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False),
        "report.html": report,
    }
    for name, text in documents.items():
        with paths.replacing(out / name) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")


def write_folder(study: PassageResults, pairs: Sequence[Pair], out: Path) -> None:
    def write(name: str, tables: list[pd.DataFrame]) -> None:
        pages = (
            table.assign(masker=outcome.masker.spec, matching=outcome.matching)[["masker", "matching", *table.columns]]
            for outcome, table in zip(study.outcomes, tables, strict=True)
        )
        write_csv(out / name, (page.rename(columns={"group": "set"}) for page in pages))

    write("sets.csv", [outcome.sets for outcome in study.outcomes])
    write("pairs.csv", [outcome.compare(pairs) for outcome in study.outcomes])
    write("subsets.csv", [outcome.subsets for outcome in study.outcomes])
    write("names.csv", [by_name(outcome.scores) for outcome in study.outcomes])
    write_documents(out, summary(study, pairs), report(study, pairs))
