"""Presents a validation audit, which tries a fix's recipe on held-out names, beside the audit that led to it.

Where a function takes `before`, that is another masker of the first audit to compare with than the recorded one.
"""

from collections.abc import Collection

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.exposure import exposed_people
from piiaudit.audit.setup import Settings
from piiaudit.audit.validation_record import Attempt, OriginalResult, ValidationRecord
from piiaudit.audit.views import many_groups, tables, verdicts
from piiaudit.audit.views.trained_model import real_text_sentence
from piiaudit.audit.views.unit_and_scope import basis_sentence, group_or_everyone, size_phrase
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, percent, percent_with_range, plural

BEFORE = "Before"
AFTER = "After"
_OUTCOMES = {
    "pass": "The fix passes its validation, on {}.",
    "fail": "The fix fails its validation, on {}.",
    "not enough evidence": "The fix has not passed its validation. On {}, there is not enough evidence either way.",
}


def _record(results: AuditResults) -> ValidationRecord:
    assert results.audit.header.validation
    return results.audit.header.validation


def _recipe(results: AuditResults) -> MaskerResults:
    """Return the results of the recipe, which is a validation audit's only masker."""
    return results.maskers[0]


def holds_deny_list(results: AuditResults) -> bool:
    """Say whether the recipe that is handed over has a deny list, which is personal data."""
    return _record(results).has_deny_list or bool(results.audit.header.listed)


def headline(results: AuditResults, before: OriginalResult | None = None) -> str:
    """Say whether the fix passes its validation, and how its miss rate compares with the original masker's."""
    plan = results.audit.plan
    holdout = count(len(plan.names.table), results.unit)
    if plan.as_written:
        holdout += f" in {count(plan.template_count, 'message')}"
    holdout += " that played no part in choosing it"
    verdict = _recipe(results).verdict()
    if verdict is None:
        if results.complete:
            return f"The fix was run on {holdout}, but nothing could be scored."
        if results.audit.status.active:
            return f"The fix is being validated on {holdout}."
        return f"There is no verdict, because the fix has not been run on all of the {holdout}."
    misses = f"It misses {percent(_recipe(results).outcomes().fnr)} of them"
    original = before or _record(results).before
    overall_rates = [rate.fnr for rate in original.rates if rate.by == NO_GROUPING]
    if overall_rates:
        misses += f", where {plain_masker_names(original.masker)} missed {percent(overall_rates[0])}"
    outcome = _OUTCOMES[verdict.decision].format(holdout)
    check = _record(results).module_check
    if verdict.decision != "fail" and check and check.blocks_a_pass:
        outcome = (
            f"The fix has not passed its validation. {module_sentence(results)} The recipe itself was run on {holdout}."
        )
    if verdict.decision == "pass" and verdict.closed_list:
        outcome += f" That holds {verdicts.FOR_CLOSED_LIST}."
    if plan.as_written:
        misses += f". {_exposed_sentence(results)}"
    return f"{outcome} {misses}."


def module_sentence(results: AuditResults) -> str:
    """Say whether the code for the engineers does what was validated, or return "" if there is nothing to say."""
    check = _record(results).module_check
    if check is None:
        return ""
    noun = results.text_noun
    findings = {
        "not run": "has not been tested yet",
        "same": f"was run by itself on every {noun}, with the same outcomes",
        "differs": f"gives another outcome than the recipe in {count(check.differing_texts, noun)}",
        "failed": "fails to run",
        "not possible": "could not be tested here, as it needs their own call of a masker or their own environment",
    }
    return f"The code for the engineers {findings[check.outcome]}."


def trained_model_sentence(results: AuditResults) -> str:
    """Say how the recipe's trained model does on real text, or return "" if it has none."""
    model = _record(results).trained_model
    return real_text_sentence(model.real_text) if model else ""


def may_remember_messages(results: AuditResults) -> bool:
    """Say whether the recipe has a model that was trained on real messages."""
    model = _record(results).trained_model
    return model is not None and model.from_messages


def _exposed_sentence(results: AuditResults) -> str:
    exposed, _ = exposed_people(_recipe(results).outcomes())
    if not exposed.any():
        return "None of them is still named"
    return f"{exposed.sum():,} of them {'is' if exposed.sum() == 1 else 'are'} still named"


def _policy_changes(results: AuditResults, later: Settings) -> str:
    """Say how these settings differ from the first audit's, or return "" if they do not.

    What a recipe hides is its own affair, so thresholds and labels are no change of the policy.
    """
    recipes_own = later.model_dump(include={"threshold", "count_labels", "rule"})
    earlier = _record(results).before.settings.model_copy(update=recipes_own)
    return verdicts.describe_changed_settings(results, earlier, later)


def attempts(results: AuditResults) -> str:
    """Say which attempt at a fix this is, and how any earlier ones ended."""
    record = _record(results)
    if not record.earlier:
        return f"This was the first attempt. Of {record.recipes_tried:,} possible recipes, one was chosen and tested."
    earlier = [_attempt_sentence(results, number, attempt) for number, attempt in enumerate(record.earlier, start=1)]
    return (
        f"This was attempt {len(earlier) + 1}. {' '.join(earlier)} Each had other {plural(results.unit)}, and each was "
        "a further chance of passing by luck."
    )


def _attempt_sentence(results: AuditResults, number: int, attempt: Attempt) -> str:
    outcome = attempt.verdict or "no verdict is known"
    changes = _policy_changes(results, attempt.settings)
    if changes:
        outcome += f", with the {changes}"
    return f"Attempt {number}, on {attempt.created:%d %B %Y}: {outcome}."


def changed_limits(results: AuditResults) -> str:
    """Say which limits were changed since the first audit was set up, or return "" if none was."""
    changes = _policy_changes(results, results.settings)
    if not changes:
        return ""
    return f"Changed since the first audit was set up: {changes}."


def caveats(results: AuditResults) -> list[str]:
    """Return what to read beside a validation's verdict, such as earlier attempts. Other audits have nothing."""
    record = results.audit.header.validation
    if record is None:
        return []
    notes = []
    if record.earlier:
        notes.append(attempts(results))
    changed = changed_limits(results)
    if changed:
        notes.append(changed)
    if record.trained_model:
        notes.append(trained_model_sentence(results))
    return notes


def details(results: AuditResults) -> list[str]:
    """Return the further facts of a validation, such as where its names came from. Other audits have none."""
    record = results.audit.header.validation
    if record is None:
        return []
    first_attempt = "" if record.earlier else attempts(results)  # later ones are among the caveats
    return list(filter(None, [first_attempt, *record.notes, module_sentence(results)]))


def findings(results: AuditResults) -> list[str]:
    """Return all that a reader must know who sees only the validation audit."""
    record = _record(results)
    return [
        headline(results),
        f"The recipe: {plain_masker_names(record.recipe)}",
        *filter(None, [trained_model_sentence(results)]),
        f"The policy: {verdicts.policy_sentence(results)}",
        f"It was run on {size_phrase(results.audit.plan)}. {basis_sentence(results)}",
        attempts(results),
        changed_limits(results) or "No limit was changed since the first audit was set up.",
        *record.notes,
        *filter(None, [module_sentence(results)]),
    ]


def small_print(results: AuditResults, before: OriginalResult | None = None) -> str:
    """Say what "Before" and "After" stand for."""
    original = before or _record(results).before
    masker = f"{plain_masker_names(original.masker)} in the first audit"
    if original.audit:
        masker += f", whose id is {original.audit}"
    sample = "the people who were held back" if results.audit.plan.as_written else f"other {plural(results.unit)}"
    return f"“Before” is {masker}. “After” is the fix, on {sample}."


def _original_rates(results: AuditResults, original: OriginalResult, by: str) -> pd.DataFrame:
    """Return the first audit's rates for the groups that this one has too."""
    groups = set(group_of(results.audit.names.table, by).unique())
    rows = [
        (rate.group, rate.names, rate.fnr, rate.low, rate.high, rate.names < results.settings.min_group)
        for rate in original.rates
        if rate.by == by and rate.group in groups
    ]
    return pd.DataFrame(rows, columns=["group", "names", "fnr", "low", "high", "small"])


def chart_rates(
    results: AuditResults, by: str, before: OriginalResult | None = None, found: Collection[str] = ()
) -> pd.DataFrame:
    """Return each group's rate before and after the fix, in the form that `charts.rate_bars` takes.

    Of many groups, it has those that fare worst and best after the fix, and those that the user has `found`.
    """
    groups = many_groups.groups_to_show(_recipe(results).rates(by).table, many_groups.COLOURS, found)
    original = before or _record(results).before
    sides = {BEFORE: _original_rates(results, original, by), AFTER: _recipe(results).rates(by).table}
    parts = [table.assign(masker=side) for side, table in sides.items() if not table.empty]
    rates = tables.of_groups(pd.concat(parts, ignore_index=True), groups)
    return tables.with_group_labels(rates, by, results.unit).rename(columns={"fnr": "rate"})


def before_and_after(results: AuditResults, before: OriginalResult | None = None) -> pd.DataFrame:
    """Lay out each group's miss rate, and over-masking, before and after the fix."""
    original = before or _record(results).before
    recipe = _recipe(results)
    rows = []
    for by in dict.fromkeys((*results.groupings, NO_GROUPING)):
        original_rates = _original_rates(results, original, by)
        after = recipe.rates(by).table
        for group in after["group"]:
            measure = f"Missed: {group_or_everyone(results.unit, group, by)}"
            rows.append((measure, _rate_cell(original_rates, group), _rate_cell(after, group)))
    rows += _rows_of_people(results, original)
    hidden_before = original.over_masking
    before_cell = "no data" if hidden_before is None else percent(hidden_before)
    rows.append(("Other text hidden", before_cell, percent(recipe.outcomes().over_masking)))
    return pd.DataFrame(rows, columns=["Measure", BEFORE, AFTER])


def _rows_of_people(results: AuditResults, original: OriginalResult) -> list[tuple[str, str, str]]:
    """Return the rows for the other people and, in real messages, for the people who are exposed."""
    recipe = _recipe(results)
    rows = []
    others = recipe.other_people()
    if others is not None and others.scored.any():
        before = "no data" if original.other_people_fnr is None else percent(original.other_people_fnr)
        rows.append(("Missed: other people named in the text", before, percent(others.fnr)))
    if original.exposure is not None:
        exposed, _ = exposed_people(recipe.outcomes())
        before = f"{original.exposure.exposed:,} of {original.exposure.people:,}"
        rows.append(("People still named", before, f"{exposed.sum():,} of {len(exposed):,}"))
    return rows


def _rate_cell(rates: pd.DataFrame, group: str) -> str:
    scored = rates[(rates["group"] == group) & (rates["names"] > 0)]
    if scored.empty:
        return "no data"
    rate = scored.iloc[0]
    return percent_with_range(rate["fnr"], rate["low"], rate["high"])
