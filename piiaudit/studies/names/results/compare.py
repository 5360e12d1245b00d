"""Changes between two sets of outcomes, paired by name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.corpus.model import NO_GROUPING
from piiaudit.errors import InputError
from piiaudit.stats import inference
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.results.rates import members
from piiaudit.studies.names.scoring.outcomes import Outcomes, group_of
from piiaudit.studies.names.setup import Settings

TemplatePairs = tuple[list[int], list[int]]


@dataclass(frozen=True, eq=False)
class Comparison:
    # by, group, names, before, after, change, low, high. The intervals hold together at 95%.
    groups: pd.DataFrame
    # name, before, after, change, and how many of its sentences are `newly_leaked` and `newly_hidden`.
    names: pd.DataFrame
    templates: int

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
    before: Outcomes, after: Outcomes, groupings: Sequence[str], templates: TemplatePairs | None = None
) -> Comparison:
    """Only cases scored on both sides count. Groups are those of `after`."""
    same = list(range(after.outcome.shape[1]))
    old_columns, new_columns = templates or (same, same)
    position = pd.Index(before.people["name"]).get_indexer(after.people["name"])
    old = np.ix_(position[position >= 0], np.array(old_columns))
    new = np.ix_(np.flatnonzero(position >= 0), np.array(new_columns))
    both = before.scored[old] & after.scored[new]
    paired = both.any(1)
    was, now = (before.missed[old] & both)[paired], (after.missed[new] & both)[paired]
    cases, people = both[paired].sum(1), after.people[position >= 0][paired]
    names = pd.DataFrame(
        {
            "name": people["name"],
            "before": was.sum(1) / cases,
            "after": now.sum(1) / cases,
            "change": (now.sum(1) - was.sum(1)) / cases,
            "newly_leaked": (now & ~was).sum(1),
            "newly_hidden": (was & ~now).sum(1),
        }
    )
    found = [
        (by, group, names.iloc[rows])
        for by in dict.fromkeys((NO_GROUPING, *groupings))
        for group, rows in members(group_of(people, by)).items()
    ]
    level = inference.simultaneous(len(found))
    rows = []
    for by, group, part in found:
        change = inference.estimate(part["change"].to_numpy(), floor=-1)
        rates = part["before"].mean(), part["after"].mean()
        rows.append((by, group, len(part), *rates, change.value, *change.interval(level)))
    columns = ["by", "group", "names", "before", "after", "change", "low", "high"]
    return Comparison(pd.DataFrame(rows, columns=columns), names, len(new_columns))


def compare_audits(before: Audit, old: int, after: Audit, new: int, settings: Settings) -> Comparison:
    """Both sides are judged by the same settings, on the names and templates that they share."""
    earlier = {template.parts: index for index, template in enumerate(before.templates.templates)}
    shared = [(earlier[t.parts], index) for index, t in enumerate(after.templates.templates) if t.parts in earlier]
    if not shared:
        raise InputError("The two audits share no template, so they cannot be compared. Run both on the same ones.")
    templates = [pair[0] for pair in shared], [pair[1] for pair in shared]
    outcomes = before.outcomes(old, settings), after.outcomes(new, settings)
    comparison = compare(*outcomes, after.groupings(settings), templates)
    if comparison.names.empty:
        raise InputError("The two audits share no scored name, so they cannot be compared. Run both on the same names.")
    return comparison


def matching_masker(before: Audit, after: Audit, masker: int) -> int:
    """The baseline's counterpart of a masker: the same spec, the only one, or the one in the same place."""
    old, new = ([record.spec for record in audit.maskers] for audit in (before, after))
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
    written = audit.outcomes(masker, settings)
    forms, tables = audit.plan.forms, []
    for variant in audit.setup.variants:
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
