"""This module compares two sets of outcomes case by case: two maskers, two audits or two ways to write a name."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import ratio_samples, rows_by_group
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import NO_GROUPING, TemplateSet, Unit, group_of
from piiaudit.errors import InputError
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.stats import inference

# A comparison speaks for an audit only if it pairs at least this share of the cases.
MIN_PAIRED_SHARE = 0.5
# The settings that say what a masker hides.
_SCORING = {"threshold", "rule", "count_labels"}


class ExposureChange(NamedTuple):
    """How many people are exposed on only one side of a comparison, in the messages that both sides scored."""

    newly: int
    no_longer: int


@dataclass(frozen=True, eq=False)
class Comparison:
    """How the miss rates changed from an earlier set of outcomes to a later one, on the cases that both scored."""

    # by, group, names, before, after, change, low, high. The intervals hold together at 95%.
    groups: pd.DataFrame
    # name, before, after, change, and how many of its sentences are `newly_leaked` and `newly_hidden`.
    names: pd.DataFrame
    templates: int
    # How many cases both sides scored, and how many each side has.
    paired: int
    sizes: tuple[int, int]
    # For each name of the later side: its cases that the earlier side has too, and those that both `paired`.
    overlap: pd.DataFrame
    # One side gave redacted text, so both were scored under any label.
    rule_changed: bool = False
    unit: Unit = "name"
    # Only for real messages: how many people are exposed on the later side alone, and on the earlier side alone.
    exposure: ExposureChange | None = None
    # The cases that only one side missed: the name's `row`, and the case's number `before` and `after`.
    changed_cases: pd.DataFrame | None = None
    # Only between audits: the settings by which the earlier and the later side were scored.
    settings: tuple[Settings, Settings] | None = None

    @property
    def partial(self) -> bool:
        """Return whether either side has cases that were not compared."""
        return self.paired < max(self.sizes)

    @property
    def shared_text(self) -> str:
        """Return what `templates` counts: "message" or "template"."""
        return "template" if self.exposure is None else "message"

    @property
    def overall(self) -> pd.Series | None:
        """Return the row of `groups` that is over all names, or None if no case was compared."""
        return self.groups.iloc[0] if len(self.groups) else None

    @property
    def regressions(self) -> pd.DataFrame:
        """Return the groups whose miss rate rose beyond luck, largest rise first."""
        return self.groups[self.groups["low"] > 0].sort_values("change", ascending=False)

    @property
    def improvements(self) -> pd.DataFrame:
        """Return the groups whose miss rate fell beyond luck, largest fall first."""
        return self.groups[self.groups["high"] < 0].sort_values("change")


def compare(
    before: Outcomes, after: Outcomes, groupings: Sequence[str], templates: np.ndarray | None = None
) -> Comparison:
    """Compare two sets of outcomes on the cases that both scored, in the groups that `after` gives its names.

    `templates` has, for each template of `after`, its number in `before`, or -1. Without it the numbers are the same.
    """
    counterparts = _counterparts(before, after, templates)
    shared = counterparts >= 0
    # A case without a counterpart has -1, which picks the appended False.
    paired = shared & after.scored & np.append(before.scored, False)[counterparts]
    missed_before = np.append(before.missed, False)[counterparts] & paired
    missed_after = after.missed & paired
    changed = missed_before != missed_after
    return Comparison(
        groups=_changes_by_group(after, groupings, paired, missed_before, missed_after),
        names=_changes_by_name(after, paired, missed_before, missed_after),
        templates=len(np.unique(after.template[paired])),
        paired=int(paired.sum()),
        sizes=(len(before.person), len(after.person)),
        overlap=pd.DataFrame(
            {"shared": after.sum_by_name(shared), "paired": after.sum_by_name(paired)}, after.people.index
        ),
        unit=after.unit,
        exposure=_exposure_change(before, after, counterparts, paired) if after.as_written else None,
        changed_cases=pd.DataFrame(
            {
                "row": after.people.index[after.person[changed]],
                "before": counterparts[changed],
                "after": np.flatnonzero(changed),
            }
        ),
    )


def _exposure_change(before: Outcomes, after: Outcomes, counterparts: np.ndarray, paired: np.ndarray) -> ExposureChange:
    was_exposed = after.sum_by_name(np.append(before.exposed, False)[counterparts] & paired) > 0
    is_exposed = after.sum_by_name(after.exposed & paired) > 0
    return ExposureChange(int((is_exposed & ~was_exposed).sum()), int((was_exposed & ~is_exposed).sum()))


def _changes_by_name(
    outcomes: Outcomes, paired: np.ndarray, missed_before: np.ndarray, missed_after: np.ndarray
) -> pd.DataFrame:
    """Return the table of `Comparison.names`. Each array has a flag for every case of `outcomes`."""
    paired_cases = outcomes.sum_by_name(paired)
    compared = paired_cases > 0
    cases = paired_cases[compared]
    misses_before = outcomes.sum_by_name(missed_before)[compared]
    misses_after = outcomes.sum_by_name(missed_after)[compared]
    return pd.DataFrame(
        {
            "name": outcomes.people["name"][compared],
            "before": misses_before / cases,
            "after": misses_after / cases,
            "change": (misses_after - misses_before) / cases,
            "newly_leaked": outcomes.sum_by_name(missed_after & ~missed_before)[compared],
            "newly_hidden": outcomes.sum_by_name(missed_before & ~missed_after)[compared],
        }
    )


def _changes_by_group(
    outcomes: Outcomes,
    groupings: Sequence[str],
    paired: np.ndarray,
    missed_before: np.ndarray,
    missed_after: np.ndarray,
) -> pd.DataFrame:
    """Return the table of `Comparison.groups`, whose first row is over all names."""
    group_samples = []
    for by in dict.fromkeys((NO_GROUPING, *groupings)):
        groups = rows_by_group(outcomes.groups(by))
        earlier = ratio_samples(outcomes, groups, missed_before, paired)
        later = ratio_samples(outcomes, groups, missed_after, paired)
        changes = ratio_samples(outcomes, groups, missed_after.astype(np.int8) - missed_before, paired, floor=-1)
        group_samples += [(by, group, earlier[group], later[group], changes[group]) for group in changes]

    level = inference.simultaneous(len(group_samples))
    rows = []
    for by, group, earlier_sample, later_sample, change_sample in group_samples:
        rate_before = np.average(earlier_sample.rates, weights=earlier_sample.weights)
        rate_after = np.average(later_sample.rates, weights=later_sample.weights)
        change = change_sample.evidence.estimate()
        low, high = change.interval(level)
        rows.append((by, group, len(change_sample), rate_before, rate_after, change.value, low, high))
    return pd.DataFrame(rows, columns=["by", "group", "names", "before", "after", "change", "low", "high"])


def _counterparts(before: Outcomes, after: Outcomes, templates: np.ndarray | None) -> np.ndarray:
    """Return, for each case of `after`, a case of `before` with the same name in the same template, or -1."""
    if after.as_written:
        return _counterparts_in_messages(before, after, templates)
    # A case's key is one number that stands for its name and its template.
    name_codes = pd.factorize(pd.concat([before.people["name"], after.people["name"]]))[0]
    name_keys = name_codes * len(before.outside)
    before_keys = name_keys[before.person] + before.template
    template = after.template if templates is None else templates[after.template]
    after_keys = np.where(template >= 0, name_keys[len(before.people) :][after.person] + template, -1)
    distinct_keys, first_cases = np.unique(before_keys, return_index=True)
    return np.asarray(np.append(first_cases, -1)[pd.Index(distinct_keys).get_indexer(after_keys)])


def _counterparts_in_messages(before: Outcomes, after: Outcomes, messages: np.ndarray | None) -> np.ndarray:
    """Pair people in real messages by message and name. Namesakes in one message are paired in their order there."""

    def keys(outcomes: Outcomes, message: np.ndarray) -> pd.MultiIndex:
        names = outcomes.people["name"].to_numpy()[outcomes.person]
        cases = pd.DataFrame({"message": message, "name": names, "target": outcomes.targets})
        namesake = cases.groupby(["message", "name"], sort=False)["target"].rank().astype(int)
        return pd.MultiIndex.from_arrays([message, names, namesake])

    message_before = after.template if messages is None else messages[after.template]
    return np.asarray(keys(before, before.template).get_indexer(keys(after, message_before)))


def _numbers_in_before(before: TemplateSet, after: TemplateSet) -> np.ndarray:
    """Return, for each template or message of `after`, its number in `before`, or -1."""
    if not after.as_written:
        by_key = {template.pairing_key: number for number, template in enumerate(before.templates)}
        return np.array([by_key.get(template.pairing_key, -1) for template in after.templates])
    # Messages with the same text may have been redacted differently, so each is paired once: by its label if possible.
    numbers = np.full(len(after.templates), -1)
    for key in (attrgetter("digest", "label"), attrgetter("digest")):
        taken = set(numbers.tolist())
        unpaired: dict[object, deque[int]] = defaultdict(deque)
        for number, message in enumerate(before.templates):
            if number not in taken:
                unpaired[key(message)].append(number)
        for number in np.flatnonzero(numbers < 0).tolist():
            if candidates := unpaired.get(key(after.templates[number])):
                numbers[number] = candidates.popleft()
    return numbers


def _check_comparable(before: Audit, after: Audit) -> None:
    if before.plan.as_written != after.plan.as_written:
        raise InputError(
            "One audit is of real messages as they were written, and the other puts names into templates, so they "
            "have no case in common and cannot be compared. Run both on the same messages, or on the same templates."
        )
    if before.names.unit != after.names.unit:
        raise InputError(
            "One audit counts names and the other counts people, so they answer different questions and cannot be "
            "compared. Run both with the same unit."
        )


def compare_audits(
    before: Audit, old: int, after: Audit, new: int, settings: Settings, before_settings: Settings | None = None
) -> Comparison:
    """Compare a masker of one audit with a masker of another, on the names and templates that they share.

    `old` and `new` are the maskers' positions. `settings` are the later audit's, and give the groups and the scope.
    The earlier audit is scored by `before_settings`, or else by its own, since a changed threshold is a change too.
    """
    _check_comparable(before, after)
    templates = _numbers_in_before(before.templates, after.templates)
    if (templates < 0).all():
        text = "original message" if after.plan.as_written else "template"
        raise InputError(f"The two audits share no {text}, so they cannot be compared. Run both on the same ones.")
    if not after.names.table["name"].isin(before.names.table["name"]).any():
        raise InputError("The two audits share no name, so they cannot be compared. Run both on the same names.")
    before_settings = settings.model_copy(update=(before_settings or before.settings).model_dump(include=_SCORING))
    has_one_with_labels = before.detections(old).redacts != after.detections(new).redacts
    rule_changed = has_one_with_labels and "person" in (before_settings.rule, settings.rule)
    if rule_changed:
        before_settings = before_settings.model_copy(update={"rule": "any"})
        settings = settings.model_copy(update={"rule": "any"})
    earlier = before.outcomes(old, before_settings)
    later = after.outcomes(new, settings)
    comparison = compare(earlier, later, after.groupings(settings), templates)
    return replace(comparison, rule_changed=rule_changed, settings=(before_settings, settings))


def groups_with_too_few_pairs(
    comparison: Comparison, people: pd.DataFrame, groupings: Sequence[str], min_group: int
) -> list[tuple[str, str]]:
    """Return each (grouping, group) in which too little was compared to say that there is no regression.

    `people` is the later side's name table.
    """
    thin = []
    for by in dict.fromkeys((NO_GROUPING, *groupings)):
        for group, rows in rows_by_group(group_of(people, by)).items():
            overlap = comparison.overlap.reindex(people.index[rows], fill_value=0)
            # Over all names, against the smaller audit; in a group, against the cases that both audits have.
            cases = overlap["shared"].sum() if by else min(comparison.sizes)
            enough = (overlap["paired"] > 0).sum() >= min_group and overlap["paired"].sum() >= MIN_PAIRED_SHARE * cases
            if not enough and (len(rows) >= min_group or not by):
                thin.append((by, group))
    return thin


def matching_masker(before: Audit, after: Audit, masker: int) -> int:
    """Return the position in the baseline of the counterpart of the masker at this position.

    That is the masker with the same spec, or else the baseline's only one, or else the one that it replaced.
    """
    old_specs = [record.spec for record in sanitised_maskers(before.maskers)]
    new_specs = [record.spec for record in sanitised_maskers(after.maskers)]
    wanted = new_specs[masker]
    if wanted in old_specs:
        return old_specs.index(wanted)
    if len(old_specs) == 1:
        return 0
    dropped = [spec for spec in old_specs if spec not in new_specs]
    added = [spec for spec in new_specs if spec not in old_specs]
    if len(dropped) == len(added):
        return old_specs.index(dropped[added.index(wanted)])
    raise InputError(
        f"The baseline has no masker that clearly matches {wanted}. Give both runs the same maskers, or one each."
    )


def variant_costs(audit: Audit, masker: int, settings: Settings, by: str) -> pd.DataFrame:
    """Return how each variant of the names, such as lower case, changes each group's miss rate.

    A row is as in `Comparison.groups`, with the `variant` and how many names it leaves `unchanged`.
    """
    rate_columns = ["before", "after", "change", "low", "high"]
    if not audit.setup.variants:
        return pd.DataFrame(columns=["group", "unchanged", "names", *rate_columns, "variant"])
    as_written = audit.outcomes(masker, settings)
    groups = rows_by_group(group_of(audit.names.table, by))
    forms = audit.plan.forms
    tables = []
    for variant in dict.fromkeys(audit.setup.variants):
        changes = compare(as_written, audit.outcomes(masker, settings, variant), [by]).groups
        is_unchanged = ~audit.names.table.index.isin(forms.loc[forms["variant"] == variant, "name"])
        unchanged = [int(is_unchanged[rows].sum()) for rows in groups.values()]
        table = pd.DataFrame({"group": list(groups), "unchanged": unchanged})
        table = table.merge(changes[changes["by"] == by].drop(columns="by"), how="left", on="group")
        compared_names = table["names"].astype(float).replace(math.nan, 0).astype(int)
        tables.append(table.assign(variant=variant, names=compared_names))
    return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(rate_columns, float))
