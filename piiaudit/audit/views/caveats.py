"""What a reader must know, beside a verdict, about how a masker's cases were scored."""

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.deny_list import deny_list_rates
from piiaudit.audit.results.repeats import repeats
from piiaudit.audit.views import template_notes, validation
from piiaudit.audit.views.replies import repeats_sentence
from piiaudit.corpus.variants import VARIANTS
from piiaudit.name_labels import EVERY
from piiaudit.presentation.costs import served_models, usage_note
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, percent, percent_range


def caveats(results: AuditResults, masker: int) -> list[str]:
    """Each could change what a reader makes of the verdict."""
    notes = (_unscored, _changing, _several_models, _uncounted, _discarded, _rules, _wide_masks, _weak_variants)
    said = [found for note in notes if (found := note(results, masker))]
    said += [_deny_list(results, masker)] if results.audit.header.listed.get(masker) else []
    return said + template_notes.caveats(results, masker) + validation.caveats(results)


def details(results: AuditResults, masker: int) -> list[str]:
    """What the verdict's figures leave out, where that is no cause for a warning."""
    said: list[str | None] = []
    if results.outcomes(masker).scored.any():
        said += [] if _wide_masks(results, masker) else [_over_masking(results, masker)]
        said += [] if _weak_variants(results, masker) else [_variants(results, masker)]
        said += template_notes.details(results, masker)
    if results.complete and (found := repeats(results, masker)) and not found.changed:
        said.append(repeats_sentence(found, results.titles[masker]))
    said += [_deny_list(results, masker)] if results.audit.header.listed.get(masker) == [] else []
    said += validation.details(results)
    said.append(usage_note(results.records[masker]))
    return list(filter(None, said))


def mixed_rules(results: AuditResults) -> str | None:
    """For wherever maskers stand side by side."""
    scored = [masker for masker in results.maskers if results.outcomes(masker).scored.any()]
    if results.settings.rule == "any" or len({results.audit.detections(masker).redacts for masker in scored}) < 2:
        return None
    return (
        "These maskers are scored by different rules, so their rates cannot be compared: redacted text may hide a "
        "name in any way, while the others must mark it as a person. To compare them, count names under any label, "
        "as the table for choosing between them does."
    )


def _quoted(labels: list[str] | tuple[str, ...]) -> str:
    return listed(f"“{label}”" for label in labels)


def _unscored(results: AuditResults, masker: int) -> str | None:
    outcomes = results.outcomes(masker)
    if not (unscored := int((~outcomes.scored).sum())):
        return None
    commonest = pd.Series(list(results.audit.detections(masker).unscored.values()), dtype=str).mode()
    # A reason can quote the text.
    reason = f" The commonest reason: {commonest[0]}" if results.with_names and len(commonest) else ""
    return (
        f"{results.titles[masker]}: {count(unscored, 'sentence')} ({percent(unscored / outcomes.scored.size)}) could "
        f"not be scored, and count as neither hidden nor missed.{_unscored_groups(results, masker)}{reason}"
    )


def _unscored_groups(results: AuditResults, masker: int) -> str:
    """Left-out sentences can hide a gap, if they are one group's."""
    by = results.groupings[0]
    table = results.rates(masker, by).table
    if len(table) < 2 or not table["scored"].any():
        return ""
    table = table.assign(share=table["unscored"] / (table["unscored"] + table["scored"]))
    rows = table.sort_values("share", ascending=False, kind="stable").itertuples()
    counts = [f"{group_label(row.group, by)} {row.unscored:,} ({percent(row.share)})" for row in rows]
    return f" By group: {listed(counts)}."


def _changing(results: AuditResults, masker: int) -> str | None:
    found = repeats(results, masker) if results.complete else None
    return repeats_sentence(found, results.titles[masker]) if found and found.changed else None


def _several_models(results: AuditResults, masker: int) -> str | None:
    if len(models := served_models(results.records[masker])) < 2:
        return None
    return f"The server of {results.titles[masker]} answered with {_quoted(models)}, so its results mix those models."


def _uncounted(results: AuditResults, masker: int) -> str | None:
    if not (found := results.uncounted(masker)):
        return None
    several = len(found.labels) > 1
    return (
        f"In {percent(found.share)} of its misses, {results.titles[masker]} covered the name with the "
        f"label{'s' * several} {_quoted(found.labels)}, which this audit does not count as a person's. If your system "
        f"hides what is labelled so, count {'them' if several else 'it'}: that needs no new run."
    )


def _deny_list(results: AuditResults, masker: int) -> str:
    found, total = deny_list_rates(results, masker), len(results.audit.names.table)
    assert found
    held = "all" if found.names == total else f"{found.names:,} of" if found.names else "none of"
    said = f"{results.titles[masker]} has a deny list, which holds {held} the {count(total, results.unit)} audited"
    if not found.names:
        return f"{said}."
    said += ", whole or in part. A list that holds the test's names proves nothing about strangers."
    if not found.off.names:
        return f"{said} No name off the list was scored, so this verdict does not speak for them."
    said += (
        f" It misses {percent(found.on.fnr)} on the list, and {percent(found.off.fnr)} off it "
        f"({percent_range(found.off.low, found.off.high)})."
    )
    if found.off.low > results.settings.policy.max_fnr:
        return f"{said} For strangers it is over the limit."
    return f"{said} If the list was made from misses among these names, both figures flatter it."


def _discarded(results: AuditResults, masker: int) -> str | None:
    if (highest := results.highest_discarded(masker)) is None:
        return None
    return (
        f"The score threshold of {results.settings.threshold:g} discards every name that {results.titles[masker]} "
        f"found: its highest score is {highest:.4g}. Lower the threshold: that needs no new run."
    )


def _rules(results: AuditResults, masker: int) -> str | None:
    audit, title = results.audit, results.titles[masker]
    if audit.detections(masker).redacts:
        return f"{title} returns redacted text without labels or scores, so a name hidden in any way counts."
    lenient = [results.titles[other] for other in results.maskers if audit.detections(other).redacts]
    if not lenient or results.settings.rule == "any" or not results.outcomes(masker).scored.any():
        return None
    return (
        f"{title} is scored by a stricter rule than {listed(lenient)}, so their rates cannot be compared: it must "
        f"mark a name as a person. Under any label, it misses {percent(results.under_any_label(masker).fnr)}."
    )


def _over_masking(results: AuditResults, masker: int) -> str:
    counted, others = results.labels(masker)
    hides_all = EVERY in results.records[masker].person_labels
    if results.audit.detections(masker).redacts or results.settings.rule == "any" or hides_all:
        return ""
    figure, everything = results.outcomes(masker).over_masking, results.under_any_label(masker).over_masking
    which = f"the label{'s' * (len(counted) > 1)} {_quoted(counted)}" if counted else "a person's labels"
    said = f"The other text hidden ({percent(figure)}) counts only {which}."
    if not everything > figure:
        return f"{said} No other label covers any of it."
    return (
        f"{said} With {_quoted(others)} too, {results.titles[masker]} covers {percent(everything)} of the other text."
    )


def _wide_masks(results: AuditResults, masker: int) -> str | None:
    limit = results.settings.policy.max_over_masking
    if not results.under_any_label(masker).over_masking > limit >= results.outcomes(masker).over_masking:
        return None
    return (
        f"{_over_masking(results, masker)} That is over the limit of {limit * 100:g}%, if your system hides all that."
    )


def _variants(results: AuditResults, masker: int) -> str:
    rows = [
        f"{VARIANTS.get(row.variant, row.variant).lower()}, {percent(row.after)} (against {percent(row.before)} for "
        "the same names as written)"
        if row.names
        else f"{VARIANTS.get(row.variant, row.variant).lower()}, no scored name that it changes"
        for row in results.variants(masker).itertuples()
    ]
    if not rows or not results.complete:
        return ""
    return f"The verdict is for names as written. Of the variants, {results.titles[masker]} misses: {'; '.join(rows)}."


def _weak_variants(results: AuditResults, masker: int) -> str | None:
    table = results.variants(masker)
    weak = (table["after"] > results.settings.policy.max_fnr) & (table["change"] > 0) | (table["low"] > 0)
    return _variants(results, masker) if weak.any() else None
