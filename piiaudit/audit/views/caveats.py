"""Words the notes under a verdict, and ranks them.

Whatever could make a pass wrong is a check, and not a note. A note says how to read the figures.
"""

from collections import Counter
from typing import NamedTuple

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.deny_list import deny_list_rates
from piiaudit.audit.results.diagnostics import discarded_by_threshold
from piiaudit.audit.results.repeats import compare_repeated_answers
from piiaudit.audit.views import template_notes, validation
from piiaudit.audit.views.replies import repeats_sentence
from piiaudit.corpus.variants import VARIANTS
from piiaudit.maskers.redacted import is_release
from piiaudit.name_labels import EVERY
from piiaudit.presentation.costs import served_models, usage_note
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, listed_in_quotes, percent
from piiaudit.scoring.diagnostics import unscored_cases

# The most notes that a verdict shows. The rest are folded away.
MOST_NOTES = 3


class Notes(NamedTuple):
    """The notes under one verdict: the warnings and further details that are shown, and those that are folded away."""

    warnings: list[str]
    details: list[str]
    folded: list[str]


def notes_under(masker: MaskerResults) -> Notes:
    """Return the notes under a masker's verdict, of which the most important few are shown."""
    warnings = caveats(masker)
    ranked = warnings + details(masker)
    return Notes(warnings[:MOST_NOTES], ranked[len(warnings) : MOST_NOTES], ranked[MOST_NOTES:])


def caveats(masker: MaskerResults) -> list[str]:
    """Return the warnings that could change what a reader makes of a masker's verdict, the most important first."""
    notes = [
        # The figures rest on fewer sentences, or on settings that do not suit the masker.
        _unscored(masker),
        _uncounted(masker),
        _discarded(masker),
        # The test was kinder than it looks, or was not the one intended.
        *validation.caveats(masker.results),
        _deny_list(masker) if _audited_names_on_deny_list(masker) else None,
        *template_notes.caveats(masker),
        # The figures are right, but easy to misread.
        _several_models(masker),
        _changing_answers(masker),
        _weak_variants(masker),
        _different_rule(masker),
    ]
    return [note for note in notes if note]


def details(masker: MaskerResults) -> list[str]:
    """Return what the verdict's figures leave out, where that is no cause for a warning, the most important first."""
    notes: list[str | None] = [*validation.details(masker.results)]
    if masker.outcomes().scored.any():
        notes.append(_over_masking(masker))
        if not _weak_variants(masker):
            notes.append(_variants(masker))
        notes += template_notes.details(masker)
    notes.append(_steady_answers(masker))
    if _has_deny_list(masker) and not _audited_names_on_deny_list(masker):
        notes.append(_deny_list(masker))
    notes.append(usage_note(masker.record))
    return [note for note in notes if note]


def mixed_rules_warning(results: AuditResults) -> str | None:
    """Warn, wherever maskers stand side by side, if they are scored by different rules."""
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    if results.settings.rule == "any" or len({masker.detections.redacts for masker in scored}) < 2:
        return None
    return (
        "These maskers' rates cannot be compared directly. In redacted text a name may be hidden in any way, while the "
        "other maskers must mark it as a person. The table for choosing between them puts them on equal terms."
    )


def _unscored(masker: MaskerResults) -> str | None:
    outcomes = masker.outcomes()
    reasons = Counter(masker.detections.unscored.values())
    diagnostic = unscored_cases(int((~outcomes.scored).sum()), outcomes.scored.size, reasons)
    if not diagnostic:
        return None
    return diagnostic.describe(masker.title, masker.results.case_noun, breakdown=_unscored_groups(masker))


def _unscored_groups(masker: MaskerResults) -> str:
    """Give each group's unscored sentences, which can hide a gap if they are one group's."""
    by = masker.results.groupings[0]
    table = masker.rates(by).table
    if len(table) < 2 or not table["scored"].any():
        return ""
    table = table.assign(share=table["unscored"] / (table["unscored"] + table["scored"]))
    rows = table.sort_values("share", ascending=False, kind="stable").itertuples()
    counts = [f"{group_label(row.group, by)} {row.unscored:,} ({percent(row.share)})" for row in rows]
    return f"By group: {listed(counts)}."


def _changing_answers(masker: MaskerResults) -> str | None:
    repeated = compare_repeated_answers(masker) if masker.results.complete else None
    return repeats_sentence(repeated, masker) if repeated and repeated.changed else None


def _steady_answers(masker: MaskerResults) -> str | None:
    repeated = compare_repeated_answers(masker) if masker.results.complete else None
    return repeats_sentence(repeated, masker) if repeated and not repeated.changed else None


def _several_models(masker: MaskerResults) -> str | None:
    models = served_models(masker.record)
    if len(models) < 2:
        return None
    return f"The server of {masker.title} answered with {listed_in_quotes(models)}, so its results mix those models."


def _uncounted(masker: MaskerResults) -> str | None:
    diagnostic = masker.uncounted()
    if not diagnostic:
        return None
    pronoun = "them" if len(diagnostic.labels) > 1 else "it"
    remedy = f"you can count {pronoun} without a new run"
    return diagnostic.describe(masker.title, "name", among="its misses", remedy=remedy)


def _discarded(masker: MaskerResults) -> str | None:
    if masker.highest_discarded() is None:  # which is cached
        return None
    diagnostic = discarded_by_threshold(masker.audit, masker.position, masker.settings)
    return diagnostic.describe(masker.title, "name") if diagnostic else None


def _has_deny_list(masker: MaskerResults) -> bool:
    return masker.position in masker.audit.header.listed


def _audited_names_on_deny_list(masker: MaskerResults) -> bool:
    return bool(masker.audit.header.listed.get(masker.position))


def _deny_list(masker: MaskerResults) -> str:
    """Say how many audited names are on the masker's deny list, and how it does on and off the list."""
    rates = deny_list_rates(masker)
    assert rates
    total = len(masker.audit.names.table)
    audited = f"the {count(total, masker.unit)} audited"
    if not rates.names:
        return f"{masker.title} has a deny list, which holds none of {audited}."
    how_many = "all" if rates.names == total else f"{rates.names:,} of"
    text = f"{masker.title} has a deny list, which holds {how_many} {audited}, whole or in part."
    if masker.settings.closed_list:
        text += " With a closed list, it counts in full."
    if not rates.off.names:
        return f"{text} No other name was scored, so nothing is known about people who are not on that list."
    return (
        f"{text} It misses {percent(rates.on.fnr)} of those on the deny list, and {percent(rates.off.fnr)} of the "
        "others. If that list was made from earlier misses among these names, both figures are too low. In that case, "
        "audit fresh names."
    )


def _different_rule(masker: MaskerResults) -> str | None:
    title = masker.title
    if is_release(masker.record.spec):
        return None  # nobody expects labels of a finished release, and the other maskers' notes compare the rules
    if masker.detections.redacts:
        return f"{title} returns redacted text without labels or scores, so a name hidden in any way counts."
    lenient = [other.title for other in masker.results.maskers if other.detections.redacts]
    if not lenient or masker.settings.rule == "any" or not masker.outcomes().scored.any():
        return None
    return (
        f"{title} is scored by a stricter rule than {listed(lenient)}, since it must mark a name as a person. If any "
        f"label counted for it too, it would miss {percent(masker.under_any_label().fnr)}."
    )


def _over_masking(masker: MaskerResults) -> str:
    """Say which labels the over-masking figure counts, and what it would be with all. Empty if it counts all."""
    hides_all = EVERY in masker.record.person_labels
    if masker.detections.redacts or masker.settings.rule == "any" or hides_all:
        return ""
    counted, others = masker.labels()
    figure = masker.outcomes().over_masking
    with_all_labels = masker.under_any_label().over_masking
    text = f"With {_counted_labels(counted)}, it also hides {percent(figure)} of the other text."
    if with_all_labels > figure:
        other_labels = listed_in_quotes(others)
        return f"{text} If your system hides {other_labels} too, that is {percent(with_all_labels)}."
    return f"{text} Its other labels add nothing to that."


def _counted_labels(labels: list[str]) -> str:
    if not labels:
        return "a person's labels"
    noun = "label" if len(labels) == 1 else "labels"
    return f"the {noun} {listed_in_quotes(labels)}"


def _variants(masker: MaskerResults) -> str:
    """Give the miss rate of each name variant. Empty if none was run, or the run has not finished."""
    rates = []
    for row in masker.variants().itertuples():
        variant = VARIANTS.get(row.variant, row.variant).lower()
        if row.names:
            rates.append(f"“{variant}” takes the miss rate from {percent(row.before)} to {percent(row.after)}")
        else:
            rates.append(f"“{variant}” changes no scored name")
    if not rates or not masker.results.complete:
        return ""
    return f"{masker.title} was also tried with other spellings of the names: {'; '.join(rates)}."


def _weak_variants(masker: MaskerResults) -> str | None:
    """Warn if a variant is missed clearly more often than the names as written."""
    return _variants(masker) if (masker.variants()["low"] > 0).any() else None
