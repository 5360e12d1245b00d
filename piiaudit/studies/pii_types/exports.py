"""Builds a PII-types study's results for programs: the content of summary.json, and flat tables."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from piiaudit.engine.stored import MaskerRecord
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.studies.pii_types.rates import FIGURES, MATCHINGS, confusion, shares
from piiaudit.studies.pii_types.results import TypesResults
from piiaudit.studies.pii_types.scoring import UNSCORED
from piiaudit.studies.pii_types.wording import cautions

SUMMARY_FORMAT = 1
CLAIM_WORDS = {True: "yes", False: "no", None: "unknown"}


def summary(study: TypesResults) -> dict[str, Any]:
    """Return the content of summary.json."""
    maskers = zip(study.maskers, sanitised_maskers(study.maskers), strict=True)
    results = [_masker_summary(study, masker.title, sanitised) for masker, sanitised in maskers]
    return {
        "format": SUMMARY_FORMAT,
        "study": "types",
        "source": study.cases.title,
        "notes": [*study.run_notes, *study.cases.notes],
        "threshold": study.threshold,
        "results": results,
    }


def _masker_summary(study: TypesResults, title: str, record: MaskerRecord) -> dict[str, Any]:
    outcomes = study.outcomes_of(title)
    label_map = study.label_maps[title]
    claimed = outcomes[outcomes["claimed"].fillna(False)]
    return {
        "masker": record.spec,
        "title": title,
        "identity": asdict(record.identity) if record.identity else None,
        "notes": cautions(study, title),
        "reused": record.reused.count,
        "labelled": title not in study.unlabelled,
        **_figures(outcomes, "masker")[title],
        "claimed_types": _figures(claimed, "masker")[title] if len(claimed) else None,
        "by_type": {name: label_map[name]._asdict() | row for name, row in _figures(outcomes, "type").items()},
        "by_dimension": _figures(outcomes, "dimension"),
    }


def _figures(outcomes: pd.DataFrame, by: str) -> dict[str, dict[str, Any]]:
    """Return each group's strict figures, with the tolerant ones inside. JSON has no NaN, so no data is null."""

    def rates(row: dict[Any, Any]) -> dict[str, Any]:
        if math.isnan(row["correct"]):
            return dict.fromkeys((*FIGURES, "ci"))
        intervals = {figure: [row[f"{figure}_low"], row[f"{figure}_high"]] for figure in FIGURES}
        return {figure: row[figure] for figure in FIGURES} | {"ci": intervals}

    strict, tolerant = (shares(outcomes, [by], matching).to_dict("records") for matching in MATCHINGS)
    return {
        row[by]: {"cases": row["cases"], "unscored": row["unscored"], **rates(row), "tolerant": rates(other)}
        for row, other in zip(strict, tolerant, strict=True)
    }


def rate_table(study: TypesResults, by: Sequence[str]) -> pd.DataFrame:
    """Return the figures and their intervals for each masker, group and matching."""
    keys = ["masker", *by]
    table = pd.concat([shares(study.outcomes, keys, matching).assign(matching=matching) for matching in MATCHINGS])
    if "type" in by:
        pairs = zip(table["masker"], table["type"], strict=True)
        table["claimed"] = [CLAIM_WORDS[study.label_maps[masker][name].claimed] for masker, name in pairs]
    first = [*keys, "matching"]
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)


def label_table(study: TypesResults) -> pd.DataFrame:
    """Return the label maps in use, in the form that `read_changes` takes back."""
    rows = [
        (masker, pii_type, ", ".join(row.labels), CLAIM_WORDS[row.claimed])
        for masker, label_map in study.label_maps.items()
        for pii_type, row in label_map.items()
    ]
    return pd.DataFrame(rows, columns=["masker", "type", "labels", "claimed"])


def case_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return the outcomes as outcomes.csv has them."""
    empty = outcomes["empty"].astype("Int64").mask(outcomes["strict"] == UNSCORED)
    internal = ["cluster", "claimed", "discarded", "highest_score"]
    return outcomes.drop(columns=internal).assign(empty=empty, tied=outcomes["tied"].astype(int))


def tables(study: TypesResults) -> dict[str, pd.DataFrame]:
    """Return the tables of a results folder by file name, without its ending."""
    return {
        "outcomes": case_table(study.outcomes),
        "by_type": rate_table(study, ["type"]),
        "by_dimension": rate_table(study, ["dimension"]),
        "by_type_and_dimension": rate_table(study, ["type", "dimension"]),
        "confusion": pd.concat(
            [confusion(study.outcomes, matching).assign(matching=matching) for matching in MATCHINGS]
        ),
        "labels": label_table(study),
    }
