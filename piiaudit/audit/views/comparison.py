"""Words how a masker's miss rates have changed against another masker's, or against those of an earlier audit."""

from collections.abc import Sequence

import pandas as pd

from piiaudit.audit.results.compare import Comparison
from piiaudit.audit.setup import Settings
from piiaudit.audit.views.unit_and_scope import everyone, group_phrase
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, Unit
from piiaudit.presentation.wording import RULES, capitalise_first, count, is_exact, listed, percent, plural


def headline(comparison: Comparison, before: str, after: str, thin: Sequence[tuple[str, str]] = ()) -> str:
    """Say how the masker called `after` compares with the one called `before`, overall and for its groups.

    `thin` has each (grouping, group) in which too little was compared to rule out a regression.
    """
    overall = comparison.overall
    if overall is None:
        return "The two have no scored name in common."
    rates = (
        f"{before} misses {percent(overall['before'])} of the {plural(comparison.unit)}, "
        f"and {after} misses {percent(overall['after'])}."
    )
    if comparison.partial:
        rates = f"On the {shared_phrase(comparison)} that both scored, {rates}"
    sentences = [capitalise_first(rates) if before.startswith("the ") else rates, _change_for_groups(comparison, thin)]
    if change := comparison.exposure:
        sentences.append(
            f"Only the second leaves {count(change.newly, 'person')} named, and only the first leaves "
            f"{change.no_longer:,}."
        )
    return " ".join(sentences)


def shared_phrase(comparison: Comparison) -> str:
    """Say how much was compared, as in "800 names and 40 templates"."""
    return f"{count(len(comparison.names), comparison.unit)} and {count(comparison.templates, comparison.shared_text)}"


def _change_for_groups(comparison: Comparison, thin_groups: Sequence[tuple[str, str]]) -> str:
    unit = comparison.unit
    if not comparison.regressions.empty:
        return f"The second is clearly worse for {_describe_changes(comparison.regressions, unit)}."
    if (NO_GROUPING, EVERYONE) in thin_groups:
        return "The two have too little in common to show that the second is no worse."
    if thin_groups:
        groups = listed(group_phrase(unit, group, by) for by, group in thin_groups)
        return f"The two have too little in common to show that the second is no worse for {groups}."
    if not comparison.improvements.empty:
        improvements = _describe_changes(comparison.improvements, unit)
        return f"The second is clearly better for {improvements}. No group fares clearly worse."
    if all(is_exact(row.low, row.high) for row in comparison.groups.itertuples()):
        return "No group's miss rate has changed."
    return "No group's change is larger than luck could explain."


def _describe_changes(changes: pd.DataFrame, unit: Unit) -> str:
    """Say how many groups have these changes, and describe the first, which is the largest."""
    of_groups = changes[changes["by"] != NO_GROUPING]
    if of_groups.empty:
        return f"{everyone(unit)} together"
    row = of_groups.iloc[0]
    rates = f"from {percent(row['before'])} to {percent(row['after'])}"
    largest = f"{group_phrase(unit, row['group'], row['by'])}, whose miss rate goes {rates}"
    return largest if len(of_groups) == 1 else f"{len(of_groups)} groups, most of all for {largest}"


def scoring_notes(comparison: Comparison) -> list[str]:
    """Say where the two sides were not scored alike, or not as they were run."""
    notes = []
    if comparison.rule_changed:
        notes.append("One of the two returns redacted text, so for both a name counts as hidden under any label.")
    if comparison.settings:
        before, after = map(_scoring, comparison.settings)
        changes = [
            f"the {name} is {before[name]} for the first and {after[name]} for the second"
            for name in before
            if before[name] != after[name]
        ]
        if changes:
            notes.append(f"Each is scored with its own settings: {'; '.join(changes)}.")
    return notes


def _scoring(settings: Settings) -> dict[str, str]:
    return {
        "score threshold": f"{settings.threshold:g}",
        "rule for hiding": f"“{RULES[settings.rule].lower()}”",
        "list of further labels": ", ".join(settings.count_labels) or "empty",
    }
