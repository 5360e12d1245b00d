"""Changes between two sets of outcomes, paired by name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import members, samples
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import NO_GROUPING, Unit, group_of
from piiaudit.errors import InputError
from piiaudit.presentation.sanitising import filed_maskers
from piiaudit.stats import inference

# A comparison speaks for an audit only if it pairs at least this share of the cases.
LEAST_PAIRED = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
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

    @property
    def partial(self) -> bool:
        return self.paired < max(self.sizes)

    @property
    def overall(self) -> pd.Series | None:
        return self.groups.iloc[0] if len(self.groups) else None

    @property
    def regressions(self) -> pd.DataFrame:
        return self.groups[self.groups["low"] > 0].sort_values("change", ascending=False)

    @property
    def improvements(self) -> pd.DataFrame:
        return self.groups[self.groups["high"] < 0].sort_values("change")


def compare(
    before: Outcomes, after: Outcomes, groupings: Sequence[str], templates: np.ndarray | None = None
) -> Comparison:
    """Only cases scored on both sides count. Groups are those of `after`.

    `templates` has, for each template of `after`, its number in `before`, or -1.
    """
    old = _counterparts(before, after, templates)
    both = (old >= 0) & after.scored & np.append(before.scored, False)[old]
    was, now = np.append(before.missed, False)[old] & both, after.missed & both
    overlap = pd.DataFrame({"shared": after.by_name(old >= 0), "paired": after.by_name(both)}, after.people.index)
    paired = overlap["paired"].to_numpy() > 0
    cases, people = overlap["paired"].to_numpy()[paired], after.people[paired]
    missed_before, missed_now = after.by_name(was)[paired], after.by_name(now)[paired]
    names = pd.DataFrame(
        {
            "name": people["name"],
            "before": missed_before / cases,
            "after": missed_now / cases,
            "change": (missed_now - missed_before) / cases,
            "newly_leaked": after.by_name(now & ~was)[paired],
            "newly_hidden": after.by_name(was & ~now)[paired],
        }
    )
    found = []
    for by in dict.fromkeys((NO_GROUPING, *groupings)):
        groups = members(after.groups(by))
        earlier, later = (samples(after, groups, missed, both) for missed in (was, now))
        changes = samples(after, groups, now.astype(np.int8) - was, both, floor=-1)
        found += [(by, group, earlier[group], later[group], changes[group]) for group in changes]
    level = inference.simultaneous(len(found))
    rows = []
    for by, group, *sides, sample in found:
        change = sample.evidence.estimate()
        rates = (np.average(side.rates, weights=side.weights) for side in sides)
        rows.append((by, group, len(sample), *rates, change.value, *change.interval(level)))
    columns = ["by", "group", "names", "before", "after", "change", "low", "high"]
    used, sizes = len(np.unique(after.template[both])), (len(before.person), len(after.person))
    return Comparison(
        pd.DataFrame(rows, columns=columns), names, int(used), int(both.sum()), sizes, overlap, unit=after.unit
    )


def _counterparts(before: Outcomes, after: Outcomes, templates: np.ndarray | None) -> np.ndarray:
    """For each case of `after`, a case of `before` with the same name in the same template, or -1."""
    codes = pd.factorize(pd.concat([before.people["name"], after.people["name"]]))[0] * len(before.outside)
    template = after.template if templates is None else templates[after.template]
    wanted = np.where(template >= 0, codes[len(before.people) :][after.person] + template, -1)
    keys, first = np.unique(codes[before.person] + before.template, return_index=True)
    return np.asarray(np.append(first, -1)[pd.Index(keys).get_indexer(wanted)])


def compare_audits(
    before: Audit, old: int, after: Audit, new: int, settings: Settings, people: pd.DataFrame | None = None
) -> Comparison:
    """Both sides are judged by the same settings, on the names and templates that they share.

    `people` stands in for the name table of `after`, to show its groups under other labels.
    """
    if before.names.unit != after.names.unit:
        raise InputError(
            "One audit counts names and the other counts people, so they answer different questions and cannot be "
            "compared. Run both with the same unit."
        )
    earlier = {(one.parts, one.forms): index for index, one in enumerate(before.templates.templates)}
    templates = np.array([earlier.get((one.parts, one.forms), -1) for one in after.templates.templates])
    if (templates < 0).all():
        raise InputError("The two audits share no template, so they cannot be compared. Run both on the same ones.")
    if not after.names.table["name"].isin(before.names.table["name"]).any():
        raise InputError("The two audits share no name, so they cannot be compared. Run both on the same names.")
    rule_changed = settings.rule != "any" and before.detections(old).redacts != after.detections(new).redacts
    if rule_changed:
        settings = settings.model_copy(update={"rule": "any"})
    was, now = before.outcomes(old, settings), after.outcomes(new, settings)
    if people is not None:
        now = replace(now, people=people.loc[now.people.index])
    return replace(compare(was, now, after.groupings(settings), templates), rule_changed=rule_changed)


def thin_groups(
    comparison: Comparison, people: pd.DataFrame, groupings: Sequence[str], min_group: int
) -> list[tuple[str, str]]:
    """Each (grouping, group) for which "no regression" would rest on too little. `people` are the later side's."""
    thin = []
    for by in dict.fromkeys((NO_GROUPING, *groupings)):
        for group, rows in members(group_of(people, by)).items():
            overlap = comparison.overlap.reindex(people.index[rows], fill_value=0)
            # Over all names, against the smaller audit; in a group, against the cases that both audits have.
            cases = overlap["shared"].sum() if by else min(comparison.sizes)
            enough = (overlap["paired"] > 0).sum() >= min_group and overlap["paired"].sum() >= LEAST_PAIRED * cases
            if not enough and (len(rows) >= min_group or not by):
                thin.append((by, group))
    return thin


def matching_masker(before: Audit, after: Audit, masker: int) -> int:
    """The baseline's counterpart of a masker: the same spec, the only one, or the one in the same place."""
    old, new = ([record.spec for record in filed_maskers(audit.maskers)] for audit in (before, after))
    if new[masker] in old:
        return old.index(new[masker])
    if len(old) == 1:
        return 0
    dropped, added = [spec for spec in old if spec not in new], [spec for spec in new if spec not in old]
    if len(dropped) == len(added):
        return old.index(dropped[added.index(new[masker])])
    raise InputError(
        f"The baseline has no masker that clearly matches {new[masker]}. Give both runs the same maskers, or one each."
    )


def variant_costs(audit: Audit, masker: int, settings: Settings, by: str) -> pd.DataFrame:
    """A `Comparison.groups` row for each variant and group, and how many names the variant leaves `unchanged`."""
    if not audit.setup.variants:
        return pd.DataFrame(
            columns=["group", "unchanged", "names", "before", "after", "change", "low", "high", "variant"]
        )
    written = audit.outcomes(masker, settings)
    forms, tables = audit.plan.forms, []
    for variant in dict.fromkeys(audit.setup.variants):
        changes = compare(written, audit.outcomes(masker, settings, variant), [by]).groups
        same = ~audit.names.table.index.isin(forms.loc[forms["variant"] == variant, "name"])
        everyone = members(group_of(audit.names.table, by))
        table = pd.DataFrame({"group": list(everyone), "unchanged": [int(same[r].sum()) for r in everyone.values()]})
        table = table.merge(changes[changes["by"] == by].drop(columns="by"), how="left", on="group")
        tables.append(
            table.assign(variant=variant, names=table["names"].astype(float).replace(math.nan, 0).astype(int))
        )
    return pd.concat(tables, ignore_index=True).astype(
        dict.fromkeys(("before", "after", "change", "low", "high"), float)
    )
