"""An audit's results for programs: summary.json and the rows of outcomes.csv."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from piiaudit.audit.plan import AS_WRITTEN
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.deny_list import deny_list_rates
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES, Outcomes
from piiaudit.audit.views.caveats import caveats
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.version import __version__

FORMAT = 1
_ROWS_A_PAGE = 20_000


def summary(results: AuditResults) -> dict[str, Any]:
    audit, proof = results.audit, results.audit.header.validation
    return {
        "format": FORMAT,
        "piiaudit": __version__,
        "id": audit.header.id,
        "created": audit.header.created.isoformat(),
        "complete": results.complete,
        "unit": results.unit,
        "scope": results.settings.scope,
        "per_name": audit.plan.per_name,
        "templates": {
            "count": audit.plan.template_count,
            "messages": audit.plan.message_count,
            "unreviewed": audit.templates.unreviewed,
            "languages": audit.templates.languages,
        },
        "seed": audit.setup.selection.seed,
        "sha256": audit.plan.hashes,
        "settings": results.settings.model_dump(mode="json"),
        "level": results.level,
        "notes": results.notes,
        "with_names": results.with_names,
        "fix": proof
        and {
            "audit": proof.before.audit,
            "attempt": len(proof.earlier) + 1,
            "recipe": proof.recipe,
            "notes": list(proof.notes),
        },
        "maskers": [_masker(masker) for masker in results.maskers],
        "results": [_result(masker, by) for masker in results.maskers for by in results.groupings],
    }


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _masker(masker: MaskerResults) -> dict[str, Any]:
    record, outcomes, verdict = masker.record, masker.outcomes(), masker.verdict()
    return {
        "masker": record.spec,
        "title": record.title,
        "identity": asdict(record.identity) if record.identity else None,
        "rule": "any" if masker.detections.redacts else masker.settings.rule,
        "verdict": verdict.decision if verdict else None,
        "reused": record.reused.count,
        "reused_from": [day and day.isoformat() for day in (record.reused.first, record.reused.last)]
        if record.reused.count
        else None,
        "counted_labels": masker.labels()[0],
        "uncounted_labels": list(uncounted.labels) if (uncounted := masker.uncounted()) else [],
        "over_masking_any_label": _number(masker.under_any_label().over_masking),
        "variants": {
            row.variant: {
                "names": row.names,
                "fnr": _number(row.after),
                "fnr_as_written": _number(row.before),
                "change_ci": [row.low, row.high] if row.names else None,
            }
            for row in masker.variants().itertuples()
        },
        "own_slots": _own_slots(masker),
        "deny_list": _deny_list(masker),
        "notes": caveats(masker),
        "outcomes": {name: int((outcomes.outcome == code).sum()) for code, name in enumerate(OUTCOME_NAMES)},
    }


def _own_slots(masker: MaskerResults) -> dict[str, Any] | None:
    if not masker.audit.templates.from_messages:
        return None
    own, rest = masker.own_slots()
    return {"templates": own, "fnr_elsewhere": _number(rest.fnr), "ci": [rest.low, rest.high] if rest.names else None}


def _deny_list(masker: MaskerResults) -> dict[str, Any] | None:
    found = deny_list_rates(masker)
    return found and {"names_on": found.names, "fnr_on": _number(found.on.fnr), "fnr_off": _number(found.off.fnr)}


def _splits(masker: MaskerResults, by: str) -> dict[str, Any]:
    def rate(row: Any) -> dict[str, Any]:
        return {"names": row.names, "fnr": row.fnr, "ci": [row.low, row.high]}

    def groups(split: str, kind: str) -> dict[str, Any]:
        return {row.group: rate(row) for row in masker.by_kind(split, by).itertuples() if row.kind == kind}

    return {
        split: {
            row.kind: {"templates": row.templates, **rate(row), "groups": groups(split, row.kind)}
            for row in masker.by_kind(split, NO_GROUPING).itertuples()
        }
        for split in masker.results.splits
    }


def _result(masker: MaskerResults, by: str) -> dict[str, Any]:
    rates, by_template, by_name = (
        masker.rates(by),
        masker.template_test(by),
        masker.name_test(by),
    )
    people = masker.results.population(by)
    return {
        "masker": masker.record.spec,
        "by": "all" if by == NO_GROUPING else by,
        "fnr": _number(rates.fnr),
        "fned": _number(rates.fned),
        "gap": _number(rates.gap),
        "over_masking": _number(masker.outcomes().over_masking),
        "groups": {
            row.group: {
                "names": row.names,
                **({"people": people[row.group]} if people else {}),
                "fnr": _number(row.fnr),
                "ci": [row.low, row.high] if row.names else None,
                "scored": row.scored,
                "missed": row.missed,
                "unscored": row.unscored,
                "small": row.small,
            }
            for row in rates.table.itertuples()
        },
        "splits": _splits(masker, by),
        "template_test": by_template
        and {"name": by_template.name, "statistic": by_template.statistic, "p": by_template.p},
        "name_test": by_name
        and {"statistic": by_name.statistic, "p": by_name.p, "pairs": by_name.pairs.to_dict("records")},
    }


def outcome_rows(results: AuditResults) -> Iterator[pd.DataFrame]:
    """A row for each masker and case, in pages so that a large audit is never in memory twice."""
    audit = results.audit
    for masker in results.maskers:
        for variant in (AS_WRITTEN, *dict.fromkeys(audit.setup.variants)):
            outcomes = audit.outcomes(masker.position, results.settings, variant) if variant else masker.outcomes()
            for start in range(0, max(1, len(outcomes.person)), _ROWS_A_PAGE):
                yield _rows(masker, variant, outcomes, slice(start, start + _ROWS_A_PAGE))


def _rows(masker: MaskerResults, variant: str, outcomes: Outcomes, page: slice) -> pd.DataFrame:
    audit = masker.audit
    columns = ["name", *audit.names.attributes, *["weight"] * (masker.unit == "person")]
    rows = audit.names.table[columns].take(outcomes.people.index[outcomes.person[page]])
    rows = rows.reset_index(drop=True)
    rows.insert(0, "masker", masker.record.spec)
    rows.insert(2, "template", outcomes.template[page].astype(int) + 1)
    rows.insert(3, "outcome", pd.Series(OUTCOME_NAMES).take(outcomes.outcome[page]).array)
    rows.insert(4, "missed", pd.arrays.IntegerArray(outcomes.missed[page].astype(np.int8), ~outcomes.scored[page]))
    if audit.setup.variants:
        rows["variant"] = variant
        rows["variant_text"] = audit.plan.forms["text"].to_numpy()[audit.plan.sentences[0][outcomes.sentence[page]]]
    return rows
