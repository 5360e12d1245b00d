"""What a reader must know, beside a verdict, about how a masker's cases were scored."""

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.deny_list import deny_list_rates
from piiaudit.audit.results.repeats import repeats
from piiaudit.audit.views import template_notes, validation
from piiaudit.audit.views.replies import repeats_sentence
from piiaudit.corpus.variants import VARIANTS
from piiaudit.name_labels import EVERY
from piiaudit.presentation.costs import served_models, usage_note
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, listed, percent, percent_range


def caveats(masker: MaskerResults) -> list[str]:
    """Each could change what a reader makes of the verdict."""
    notes = (_unscored, _changing, _several_models, _uncounted, _discarded, _rules, _wide_masks, _weak_variants)
    said = [found for note in notes if (found := note(masker))]
    said += [_deny_list(masker)] if masker.audit.header.listed.get(masker.position) else []
    return said + template_notes.caveats(masker) + validation.caveats(masker.results)


def details(masker: MaskerResults) -> list[str]:
    """What the verdict's figures leave out, where that is no cause for a warning."""
    said: list[str | None] = []
    if masker.outcomes().scored.any():
        said += [] if _wide_masks(masker) else [_over_masking(masker)]
        said += [] if _weak_variants(masker) else [_variants(masker)]
        said += template_notes.details(masker)
    if masker.results.complete and (found := repeats(masker)) and not found.changed:
        said.append(repeats_sentence(found, masker.title))
    said += [_deny_list(masker)] if masker.audit.header.listed.get(masker.position) == [] else []
    said += validation.details(masker.results)
    said.append(usage_note(masker.record))
    return list(filter(None, said))


def mixed_rules(results: AuditResults) -> str | None:
    """For wherever maskers stand side by side."""
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    if results.settings.rule == "any" or len({masker.detections.redacts for masker in scored}) < 2:
        return None
    return (
        "These maskers are scored by different rules, so their rates cannot be compared: redacted text may hide a "
        "name in any way, while the others must mark it as a person. To compare them, count names under any label, "
        "as the table for choosing between them does."
    )


def _quoted(labels: list[str] | tuple[str, ...]) -> str:
    return listed(f"“{label}”" for label in labels)


def _unscored(masker: MaskerResults) -> str | None:
    outcomes = masker.outcomes()
    if not (unscored := int((~outcomes.scored).sum())):
        return None
    commonest = pd.Series(list(masker.detections.unscored.values()), dtype=str).mode()
    # A reason can quote the text.
    reason = f" The commonest reason: {commonest[0]}" if masker.results.with_names and len(commonest) else ""
    return (
        f"{masker.title}: {count(unscored, 'sentence')} ({percent(unscored / outcomes.scored.size)}) could "
        f"not be scored, and count as neither hidden nor missed.{_unscored_groups(masker)}{reason}"
    )


def _unscored_groups(masker: MaskerResults) -> str:
    """Left-out sentences can hide a gap, if they are one group's."""
    by = masker.results.groupings[0]
    table = masker.rates(by).table
    if len(table) < 2 or not table["scored"].any():
        return ""
    table = table.assign(share=table["unscored"] / (table["unscored"] + table["scored"]))
    rows = table.sort_values("share", ascending=False, kind="stable").itertuples()
    counts = [f"{group_label(row.group, by)} {row.unscored:,} ({percent(row.share)})" for row in rows]
    return f" By group: {listed(counts)}."


def _changing(masker: MaskerResults) -> str | None:
    found = repeats(masker) if masker.results.complete else None
    return repeats_sentence(found, masker.title) if found and found.changed else None


def _several_models(masker: MaskerResults) -> str | None:
    if len(models := served_models(masker.record)) < 2:
        return None
    return f"The server of {masker.title} answered with {_quoted(models)}, so its results mix those models."


def _uncounted(masker: MaskerResults) -> str | None:
    if not (found := masker.uncounted()):
        return None
    several = len(found.labels) > 1
    return (
        f"In {percent(found.share)} of its misses, {masker.title} covered the name with the "
        f"label{'s' * several} {_quoted(found.labels)}, which this audit does not count as a person's. If your system "
        f"hides what is labelled so, count {'them' if several else 'it'}: that needs no new run."
    )


def _deny_list(masker: MaskerResults) -> str:
    found, total = deny_list_rates(masker), len(masker.audit.names.table)
    assert found
    held = "all" if found.names == total else f"{found.names:,} of" if found.names else "none of"
    said = f"{masker.title} has a deny list, which holds {held} the {count(total, masker.unit)} audited"
    if not found.names:
        return f"{said}."
    said += ", whole or in part. A list that holds the test's names proves nothing about strangers."
    if not found.off.names:
        return f"{said} No name off the list was scored, so this verdict does not speak for them."
    said += (
        f" It misses {percent(found.on.fnr)} on the list, and {percent(found.off.fnr)} off it "
        f"({percent_range(found.off.low, found.off.high)})."
    )
    if found.off.low > masker.settings.policy.max_fnr:
        return f"{said} For strangers it is over the limit."
    return f"{said} If the list was made from misses among these names, both figures flatter it."


def _discarded(masker: MaskerResults) -> str | None:
    if (highest := masker.highest_discarded()) is None:
        return None
    return (
        f"The score threshold of {masker.settings.threshold:g} discards every name that {masker.title} "
        f"found: its highest score is {highest:.4g}. Lower the threshold: that needs no new run."
    )


def _rules(masker: MaskerResults) -> str | None:
    title = masker.title
    if masker.detections.redacts:
        return f"{title} returns redacted text without labels or scores, so a name hidden in any way counts."
    lenient = [other.title for other in masker.results.maskers if other.detections.redacts]
    if not lenient or masker.settings.rule == "any" or not masker.outcomes().scored.any():
        return None
    return (
        f"{title} is scored by a stricter rule than {listed(lenient)}, so their rates cannot be compared: it must "
        f"mark a name as a person. Under any label, it misses {percent(masker.under_any_label().fnr)}."
    )


def _over_masking(masker: MaskerResults) -> str:
    counted, others = masker.labels()
    hides_all = EVERY in masker.record.person_labels
    if masker.detections.redacts or masker.settings.rule == "any" or hides_all:
        return ""
    figure, everything = masker.outcomes().over_masking, masker.under_any_label().over_masking
    which = f"the label{'s' * (len(counted) > 1)} {_quoted(counted)}" if counted else "a person's labels"
    said = f"The other text hidden ({percent(figure)}) counts only {which}."
    if not everything > figure:
        return f"{said} No other label covers any of it."
    return f"{said} With {_quoted(others)} too, {masker.title} covers {percent(everything)} of the other text."


def _wide_masks(masker: MaskerResults) -> str | None:
    limit = masker.settings.policy.max_over_masking
    if not masker.under_any_label().over_masking > limit >= masker.outcomes().over_masking:
        return None
    return f"{_over_masking(masker)} That is over the limit of {limit * 100:g}%, if your system hides all that."


def _variants(masker: MaskerResults) -> str:
    rows = [
        f"{VARIANTS.get(row.variant, row.variant).lower()}, {percent(row.after)} (against {percent(row.before)} for "
        "the same names as written)"
        if row.names
        else f"{VARIANTS.get(row.variant, row.variant).lower()}, no scored name that it changes"
        for row in masker.variants().itertuples()
    ]
    if not rows or not masker.results.complete:
        return ""
    return f"The verdict is for names as written. Of the variants, {masker.title} misses: {'; '.join(rows)}."


def _weak_variants(masker: MaskerResults) -> str | None:
    table = masker.variants()
    weak = (table["after"] > masker.settings.policy.max_fnr) & (table["change"] > 0) | (table["low"] > 0)
    return _variants(masker) if weak.any() else None
