"""An audit's results for programs: summary.json and the rows of outcomes.csv."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from piiaudit import __version__
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.studies.names.plan import AS_WRITTEN
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.scoring.outcomes import OUTCOME_NAMES, Outcomes

FORMAT = 1
_ROWS_A_PAGE = 200_000


def summary(review: Review) -> dict[str, Any]:
    audit = review.audit
    return {
        "format": FORMAT,
        "piiaudit": __version__,
        "created": audit.header.created.isoformat(),
        "complete": review.complete,
        "seed": audit.setup.selection.seed,
        "sha256": audit.plan.hashes,
        "settings": review.settings.model_dump(mode="json"),
        "level": review.level,
        "notes": list(audit.status.notes),
        "maskers": [_masker(review, masker) for masker in review.maskers],
        "results": [_result(review, masker, by) for masker in review.maskers for by in review.groupings],
    }


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _masker(review: Review, masker: int) -> dict[str, Any]:
    record, outcomes, verdict = review.audit.maskers[masker], review.outcomes(masker), review.verdict(masker)
    return {
        "masker": record.spec,
        "title": record.title,
        "identity": asdict(record.identity) if record.identity else None,
        "rule": "any" if review.audit.detections(masker).redacts else review.settings.rule,
        "verdict": verdict.decision if verdict else None,
        "outcomes": {name: int((outcomes.outcome == code).sum()) for code, name in enumerate(OUTCOME_NAMES)},
    }


def _result(review: Review, masker: int, by: str) -> dict[str, Any]:
    rates, by_template, by_name = (
        review.rates(masker, by),
        review.template_test(masker, by),
        review.name_test(masker, by),
    )
    return {
        "masker": review.audit.maskers[masker].spec,
        "by": "all" if by == NO_GROUPING else by,
        "fnr": _number(rates.fnr),
        "fned": _number(rates.fned),
        "gap": _number(rates.gap),
        "over_masking": _number(review.outcomes(masker).over_masking),
        "groups": {
            row.group: {
                "names": row.names,
                "fnr": _number(row.fnr),
                "ci": [row.low, row.high] if row.names else None,
                "scored": row.scored,
                "missed": row.missed,
                "unscored": row.unscored,
                "small": row.small,
            }
            for row in rates.table.itertuples()
        },
        "template_test": by_template
        and {"name": by_template.name, "statistic": by_template.statistic, "p": by_template.p},
        "name_test": by_name
        and {"statistic": by_name.statistic, "p": by_name.p, "pairs": by_name.pairs.to_dict("records")},
    }


def outcome_rows(review: Review) -> Iterator[pd.DataFrame]:
    """A row for each masker and sentence, in pages so that a large audit is never in memory twice."""
    audit = review.audit
    step = max(1, _ROWS_A_PAGE // audit.plan.width)
    for masker in review.maskers:
        for variant in (AS_WRITTEN, *dict.fromkeys(audit.setup.variants)):
            outcomes = audit.outcomes(masker, review.settings, variant)
            positions = np.arange(len(outcomes.people))
            for start in range(0, max(1, len(positions)), step):
                yield _rows(review, masker, variant, outcomes.only((positions >= start) & (positions < start + step)))


def _rows(review: Review, masker: int, variant: str, outcomes: Outcomes) -> pd.DataFrame:
    audit = review.audit
    names, width = outcomes.outcome.shape
    people = outcomes.people.iloc[np.repeat(np.arange(names), width)]
    rows = people[["name", *audit.names.attributes]].reset_index(drop=True)
    rows.insert(0, "masker", audit.maskers[masker].spec)
    rows.insert(2, "template", np.tile(np.arange(width) + 1, names))
    rows.insert(3, "outcome", np.array(OUTCOME_NAMES)[outcomes.outcome.ravel()])
    rows.insert(4, "missed", pd.arrays.IntegerArray(outcomes.missed.ravel().astype(np.int8), ~outcomes.scored.ravel()))
    if audit.setup.variants:
        rows["variant"] = variant
        rows["variant_text"] = audit.plan.forms["text"].to_numpy()[outcomes.cases.ravel() // width]
    return rows
