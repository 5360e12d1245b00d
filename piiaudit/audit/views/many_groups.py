"""Chooses which groups and pairs to show where there are too many for a chart, a table or a file."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.verdict import Check, Verdict, most_severe


class Room(NamedTuple):
    """How many groups a kind of chart holds, and how many of the worst it shows where there are more."""

    groups: int
    worst: int


ROWS = Room(groups=12, worst=6)
# Where groups are told apart by colour. Three more fit, for those that the user looks up.
COLOURS = Room(groups=8, worst=4)
HEATMAP = Room(groups=12, worst=4)
# Pairs grow with the square of the groups. With more groups than this, a file lists only some pairs for each.
MOST_WITH_EVERY_PAIR = 20


def worst_first(rates: pd.DataFrame, figure: str = "fnr") -> pd.DataFrame:
    """Sort a table of groups by falling figure. Small groups come last, since their figures say little."""
    return rates.sort_values(["small", figure], ascending=[True, False], kind="stable")


def groups_to_show(rates: pd.DataFrame, room: Room, found: Collection[str] = (), figure: str = "fnr") -> list[str]:
    """Return all groups if they fit, and otherwise the worst, those that were `found`, and the best, in that order.

    `rates` has the columns `group`, `small` and `figure`.
    """
    ordered = worst_first(rates, figure)
    groups = list(ordered["group"])
    if len(groups) <= room.groups:
        return groups
    measured = ordered.dropna(subset=figure)
    large = measured[~measured["small"]]
    best = (large if len(large) > 1 else measured)["group"].tail(1)
    shown = {*groups[: room.worst], *found, *best}
    return [group for group in groups if group in shown]


def note(total: int, room: Room) -> str:
    """Say which groups a chart shows, or return "" if it shows all."""
    if total <= room.groups:
        return ""
    return f"Of {total:,} groups, this shows the {room.worst} that fare worst and the one that fares best."


def pairs_to_list(pairs: pd.DataFrame, masker: MaskerResults, by: str) -> pd.DataFrame:
    """Return all of a test's pairs or, with many groups, each group's clearest pair and its pair with the best one."""
    ranked = masker.rates(by).ranked
    if len(ranked) <= MOST_WITH_EVERY_PAIR:
        return pairs
    best = ranked["group"].iloc[-1]
    is_listed = (pairs["a"] == best) | (pairs["b"] == best)
    by_group = pairs[["a", "b", "p"]].melt("p", value_name="group", ignore_index=False)
    is_listed[by_group.groupby("group")["p"].idxmin()] = True
    return pairs[is_listed]


def checks_to_list(verdict: Verdict) -> list[Check]:
    """Return all of a verdict's checks or, with many groups, only each group's most severe gap among its gaps."""
    gaps: dict[str, dict[str, list[Check]]] = {}
    for check in verdict.checks:
        if check.criterion == "gap":
            gaps.setdefault(check.by, {}).setdefault(check.groups[0], []).append(check)
    # The best group is never the first of a pair.
    crowded = {by for by, of_group in gaps.items() if len(of_group) + 1 > MOST_WITH_EVERY_PAIR}
    kept = {most_severe(checks) for by in crowded for checks in gaps[by].values()}
    return [
        check for check in verdict.all_checks if check.criterion != "gap" or check.by not in crowded or check in kept
    ]
