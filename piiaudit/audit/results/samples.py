"""Outcomes as the statistics take them: by group, weighted for the audit's unit, and by template for its scope."""

import numpy as np
import pandas as pd

from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats.evidence import GroupSample

_PAGE = 100_000


def members(groups: pd.Series) -> dict[str, np.ndarray]:
    """The positions of each group's names."""
    positions = groups.groupby(groups, observed=True).indices
    return {str(group): np.asarray(rows) for group, rows in positions.items() if group != ""}


def template_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[group, template]: `values`, one a case, times each name's weight."""
    # Names outside these groups go into a spare last row.
    row, templates = np.full(len(weights), len(groups)), len(outcomes.outside)
    for number, rows in enumerate(groups.values()):
        row[rows] = number
    total = np.zeros((len(groups) + 1) * templates)
    for start in range(0, len(outcomes.person), _PAGE):  # in pages, to save memory
        page = slice(start, start + _PAGE)
        person = outcomes.person[page]
        total += np.bincount(
            row[person] * templates + outcomes.template[page], weights[person] * values[page], len(total)
        )
    return total.reshape(-1, templates)[:-1]


def message_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[group, message]. Templates from one message are alike, so they are one piece of evidence about text."""
    sums, clusters = template_sums(outcomes, groups, values, weights), outcomes.clusters
    if clusters is None or clusters.max() + 1 == len(clusters):
        return sums
    return np.array([np.bincount(clusters, row) for row in sums]).reshape(len(sums), clusters.max() + 1)


def samples(
    outcomes: Outcomes,
    groups: dict[str, np.ndarray],
    part: np.ndarray,
    whole: np.ndarray,
    *,
    by_size: bool = False,
    floor: float = 0.0,
) -> dict[str, GroupSample]:
    """Of the ratio of `part` to `whole`, each with a value a case. A group with no whole has no sample.

    With `by_size`, a name weighs as much as its whole.
    """
    parts, wholes, weights = outcomes.by_name(part), outcomes.by_name(whole), outcomes.weights
    groups = {group: seen for group, rows in groups.items() if len(seen := rows[wholes[rows] > 0])}
    tables = [
        message_sums(outcomes, groups, values, weights) for values in (part, whole) if outcomes.scope == "similar"
    ]
    messages = len(outcomes.outside) if outcomes.clusters is None else int(outcomes.clusters.max()) + 1
    met = min(1.0, len(outcomes.person) / max(1, len(weights) * messages))
    return {
        group: GroupSample(
            parts[rows] / wholes[rows],
            weights[rows] * wholes[rows] if by_size else weights[rows],
            (tables[0][number], tables[1][number]) if tables else None,
            met,
            floor,
        )
        for number, (group, rows) in enumerate(groups.items())
    }


def miss_samples(outcomes: Outcomes, groups: pd.Series, min_group: int = 1) -> dict[str, GroupSample]:
    """For the groups with at least `min_group` scored names."""
    found = samples(outcomes, members(groups), outcomes.missed, outcomes.scored)
    return {group: sample for group, sample in found.items() if len(sample) >= min_group}


def over_masking_sample(outcomes: Outcomes) -> GroupSample | None:
    everyone = {"": np.arange(len(outcomes.people))}
    return samples(outcomes, everyone, *outcomes.other_characters(), by_size=True).get("")
