"""Gives an audit's results to programs: the content of summary.json and the rows of outcomes.csv."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from piiaudit.audit.plan import AS_WRITTEN
from piiaudit.audit.results import exposure
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.deny_list import deny_list_rates
from piiaudit.audit.results.verdict import Guard
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES, Outcomes
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.check_entries import blocker_entries, check_entry
from piiaudit.audit.views.many_groups import pairs_to_list
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.stored import ReusedAnswers
from piiaudit.version import __version__

FORMAT = 1
_ROWS_PER_PAGE = 20_000


def summary(results: AuditResults) -> dict[str, Any]:
    """Return the content of summary.json, in which a figure that is not known is None."""
    audit = results.audit
    return {
        "format": FORMAT,
        "piiaudit": __version__,
        "id": audit.header.id,
        "created": audit.header.created.isoformat(),
        "complete": results.complete,
        "unit": results.unit,
        "scope": results.settings.scope,
        "closed_list": results.settings.closed_list,
        "per_name": audit.plan.per_name,
        "templates": {
            "count": audit.plan.template_count,
            "messages": audit.plan.message_count,
            "unreviewed": audit.templates.unreviewed,
            "languages": audit.templates.languages,
        },
        "matches": audit.plan.matches.model_dump(mode="json") if audit.plan.matches else None,
        "seed": audit.setup.selection.seed,
        "sha256": audit.plan.hashes,
        "settings": results.settings.model_dump(mode="json"),
        "level": results.level,
        "notes": results.notes,
        "with_names": results.with_names,
        "fix": _fix_entry(audit.header.validation),
        "maskers": [_masker_entry(masker) for masker in results.maskers],
        "results": [_grouping_entry(masker, by) for masker in results.maskers for by in results.groupings],
    }


def _number_or_none(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _interval_or_none(rate: Any) -> list[float] | None:
    """Return the interval of a rate that has `names`, `low` and `high`, or None if no name was scored."""
    return [rate.low, rate.high] if rate.names else None


def _fix_entry(validation: ValidationRecord | None) -> dict[str, Any] | None:
    if validation is None:
        return None
    return {
        "audit": validation.before.audit,
        "attempt": len(validation.earlier) + 1,
        "recipe": validation.recipe,
        "notes": list(validation.notes),
    }


def _masker_entry(masker: MaskerResults) -> dict[str, Any]:
    record = masker.record
    verdict = masker.verdict()
    counted_labels, _ = masker.labels()
    uncounted = masker.uncounted()
    outcome_codes = masker.outcomes().outcome
    return {
        "masker": record.spec,
        "title": record.title,
        "identity": asdict(record.identity) if record.identity else None,
        "rule": "any" if masker.detections.redacts else masker.settings.rule,
        "verdict": verdict.decision if verdict else None,
        "checks": _check_entries(masker),
        "blockers": blocker_entries(verdict) if verdict else [],
        "reused": record.reused.count,
        "reused_from": _first_and_last_day(record.reused),
        "counted_labels": counted_labels,
        "uncounted_labels": list(uncounted.labels) if uncounted else [],
        "over_masking_any_label": _number_or_none(masker.under_any_label().over_masking),
        "variants": {row.variant: _variant_entry(row) for row in masker.variants().itertuples()},
        "own_slots": _own_slots_entry(masker),
        "deny_list": _deny_list_entry(masker),
        "notes": caveats(masker),
        "outcomes": {name: int((outcome_codes == code).sum()) for code, name in enumerate(OUTCOME_NAMES)},
        "exposure": _exposure_entry(masker) if masker.results.as_written else None,
        "other_people": _other_people_entry(masker),
    }


def _exposure_entry(masker: MaskerResults) -> dict[str, int]:
    exposed, unknown = exposure.exposed_people(masker.outcomes())
    return {"people": len(exposed), "exposed": int(exposed.sum()), "exposure_unknown": int(unknown.sum())}


def _other_people_entry(masker: MaskerResults) -> dict[str, int] | None:
    """Count the cases of the people who are named beside the audited ones."""
    others = masker.other_people()
    if others is None:
        return None
    flags = {"scored": others.scored, "missed": others.missed, "exposed": others.exposed, "unscored": ~others.scored}
    return {key: int(cases.sum()) for key, cases in flags.items()}


def _check_entries(masker: MaskerResults) -> list[dict[str, Any]]:
    """Return the policy's deciding checks, since its pairs of groups can run to many thousands, and every guard."""
    verdict = masker.verdict()
    if verdict is None:
        return []
    deciding = [check for check in verdict.deciding(masker.results.groupings) if not isinstance(check, Guard)]
    return [check_entry(check) for check in (*deciding, *verdict.guards)]


def _first_and_last_day(reused: ReusedAnswers) -> list[str | None] | None:
    if not reused.count:
        return None
    return [None if day is None else day.isoformat() for day in (reused.first, reused.last)]


def _variant_entry(row: Any) -> dict[str, Any]:
    return {
        "names": row.names,
        "fnr": _number_or_none(row.after),
        "fnr_as_written": _number_or_none(row.before),
        "change_ci": _interval_or_none(row),
    }


def _own_slots_entry(masker: MaskerResults) -> dict[str, Any] | None:
    if not masker.audit.templates.from_messages:
        return None
    own_templates, rate_elsewhere = masker.own_slots()
    return {
        "templates": own_templates,
        "fnr_elsewhere": _number_or_none(rate_elsewhere.fnr),
        "ci": _interval_or_none(rate_elsewhere),
    }


def _deny_list_entry(masker: MaskerResults) -> dict[str, Any] | None:
    rates = deny_list_rates(masker)
    if rates is None:
        return None
    return {"names_on": rates.names, "fnr_on": _number_or_none(rates.on.fnr), "fnr_off": _number_or_none(rates.off.fnr)}


def _grouping_entry(masker: MaskerResults, by: str) -> dict[str, Any]:
    rates = masker.rates(by)
    population = masker.results.population(by)
    groups = {row.group: _group_entry(row, population) for row in rates.table.itertuples()}
    if masker.audit.plan.as_written:
        exposed = exposure.exposed_by_group(masker, by)
        for group, entry in groups.items():
            entry["exposed"] = int(exposed.at[group, "exposed"])
            entry["exposure_unknown"] = int(exposed.at[group, "unknown"])
    return {
        "masker": masker.record.spec,
        "by": "all" if by == NO_GROUPING else by,
        "fnr": _number_or_none(rates.fnr),
        "fned": _number_or_none(rates.fned),
        "gap": _number_or_none(rates.gap),
        "over_masking": _number_or_none(masker.outcomes().over_masking),
        "groups": groups,
        "splits": {split: _split_entry(masker, split, by) for split in masker.results.splits},
        "template_test": _template_test_entry(masker, by),
        "name_test": _name_test_entry(masker, by),
    }


def _group_entry(row: Any, population: dict[str, int]) -> dict[str, Any]:
    sizes = {"names": row.names}
    if population:
        sizes["people"] = population[row.group]
    return {
        **sizes,
        "fnr": _number_or_none(row.fnr),
        "ci": _interval_or_none(row),
        "scored": row.scored,
        "missed": row.missed,
        "unscored": row.unscored,
        "small": row.small,
    }


def _split_entry(masker: MaskerResults, split: str, by: str) -> dict[str, Any]:
    """Return the miss rate in each kind of text, over all names and for each group."""

    def rate(row: Any) -> dict[str, Any]:
        return {"names": row.names, "fnr": row.fnr, "ci": [row.low, row.high]}

    kinds = {}
    for overall in masker.by_kind(split, NO_GROUPING).itertuples():
        groups = {row.group: rate(row) for row in masker.by_kind(split, by).itertuples() if row.kind == overall.kind}
        kinds[overall.kind] = {"templates": overall.templates, **rate(overall), "groups": groups}
    return kinds


def _template_test_entry(masker: MaskerResults, by: str) -> dict[str, Any] | None:
    test = masker.template_test(by)
    if test is None:
        return None
    return {"name": test.name, "statistic": test.statistic, "p": test.p}


def _name_test_entry(masker: MaskerResults, by: str) -> dict[str, Any] | None:
    test = masker.name_test(by)
    if test is None:
        return None
    return {"statistic": test.statistic, "p": test.p, "pairs": pairs_to_list(test.pairs, masker, by).to_dict("records")}


def outcome_rows(results: AuditResults) -> Iterator[pd.DataFrame]:
    """Yield a row for each masker and case, in pages so that a large audit is never in memory twice."""
    audit = results.audit
    for masker in results.maskers:
        for variant in (AS_WRITTEN, *dict.fromkeys(audit.setup.variants)):
            if variant == AS_WRITTEN:
                outcomes = masker.outcomes()
            else:
                outcomes = audit.outcomes(masker.position, results.settings, variant)
            # An empty page still gives the file its headings.
            for start in range(0, max(1, len(outcomes.person)), _ROWS_PER_PAGE):
                yield _page_of_outcomes(masker, variant, outcomes, slice(start, start + _ROWS_PER_PAGE))


def _page_of_outcomes(masker: MaskerResults, variant: str, outcomes: Outcomes, page: slice) -> pd.DataFrame:
    audit = masker.audit
    columns = ["name", *audit.names.attributes]
    if masker.unit == "person":
        columns.append("weight")
    name_rows = outcomes.people.index[outcomes.person[page]]
    rows = audit.names.table[columns].take(name_rows).reset_index(drop=True)
    rows.insert(0, "masker", masker.record.spec)
    rows.insert(2, "template", outcomes.template[page].astype(int) + 1)
    rows.insert(3, "outcome", pd.Series(OUTCOME_NAMES).take(outcomes.outcome[page]).array)
    rows.insert(4, "missed", pd.arrays.IntegerArray(outcomes.missed[page].astype(np.int8), mask=~outcomes.scored[page]))
    if audit.plan.as_written:
        rows["message"] = [audit.templates.templates[number].label for number in outcomes.template[page]]
    if audit.setup.variants:
        form_of_sentence = audit.plan.sentences[0]
        rows["variant"] = variant
        rows["variant_text"] = audit.plan.forms["text"].to_numpy()[form_of_sentence[outcomes.sentence[page]]]
    return rows
