"""This module turns outcomes into the samples that the statistics take.

Samples are by group, weighted for the audit's unit, and by template if its scope is similar text.
"""

import numpy as np
import pandas as pd

from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats.evidence import GroupSample

_PAGE = 100_000


def rows_by_group(groups: pd.Series) -> dict[str, np.ndarray]:
    """Return the positions of each group's names, leaving out the names that have no group."""
    positions = groups.groupby(groups, observed=True).indices
    return {str(group): np.asarray(rows) for group, rows in positions.items() if group != ""}


def template_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Add up `values`, one a case, times each name's weight, into an array of groups × templates."""
    # Names outside these groups go into a spare last row.
    group_number = np.full(len(weights), len(groups))
    for number, rows in enumerate(groups.values()):
        group_number[rows] = number
    templates = len(outcomes.outside)
    total = np.zeros((len(groups) + 1) * templates)
    for start in range(0, len(outcomes.person), _PAGE):  # in pages, to save memory
        page = slice(start, start + _PAGE)
        person = outcomes.person[page]
        cell = group_number[person] * templates + outcomes.template[page]
        total += np.bincount(cell, weights=weights[person] * values[page], minlength=len(total))
    return total.reshape(-1, templates)[:-1]


def message_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Add up `values` as `template_sums` does, but into an array of groups × messages.

    Templates from one message are alike, so they are one piece of evidence about text.
    """
    sums = template_sums(outcomes, groups, values, weights)
    clusters = outcomes.clusters
    if clusters is None or clusters.max() + 1 == len(clusters):
        return sums
    return np.array([np.bincount(clusters, weights=row) for row in sums]).reshape(len(sums), clusters.max() + 1)


def ratio_samples(
    outcomes: Outcomes,
    groups: dict[str, np.ndarray],
    part: np.ndarray,
    whole: np.ndarray,
    *,
    by_size: bool = False,
    floor: float = 0.0,
) -> dict[str, GroupSample]:
    """Return each group's sample of the ratio of `part` to `whole`, which both have a value a case.

    A name with no whole is left out, and so is a group of only such names. With `by_size`, a name weighs as much as
    its whole. `floor` is -1 where the ratio is a difference.
    """
    parts = outcomes.sum_by_name(part)
    wholes = outcomes.sum_by_name(whole)
    weights = outcomes.weights
    groups = {group: rows[wholes[rows] > 0] for group, rows in groups.items()}
    groups = {group: rows for group, rows in groups.items() if len(rows)}

    by_template: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    if outcomes.scope == "similar":
        case_weights = weights if by_size else outcomes.case_weights
        part_sums = message_sums(outcomes, groups, part, case_weights)
        whole_sums = message_sums(outcomes, groups, whole, case_weights)
        by_template = {group: (part_sums[number], whole_sums[number]) for number, group in enumerate(groups)}
    messages = len(outcomes.outside) if outcomes.clusters is None else int(outcomes.clusters.max()) + 1
    template_share = min(1.0, len(outcomes.person) / max(1, len(weights) * messages))
    return {
        group: GroupSample(
            rates=parts[rows] / wholes[rows],
            weights=weights[rows] * wholes[rows] if by_size else weights[rows],
            by_template=by_template.get(group),
            template_share=template_share,
            floor=floor,
        )
        for group, rows in groups.items()
    }


def miss_samples(outcomes: Outcomes, groups: pd.Series, min_group: int = 1) -> dict[str, GroupSample]:
    """Return the sample of miss rates of each group that has at least `min_group` scored names."""
    by_group = ratio_samples(outcomes, rows_by_group(groups), outcomes.missed, outcomes.scored)
    return {group: sample for group, sample in by_group.items() if len(sample) >= min_group}


def over_masking_sample(outcomes: Outcomes) -> GroupSample | None:
    """Return the sample of how much other text is hidden, or None if no scored case has other text."""
    everyone = {"": np.arange(len(outcomes.people))}
    hidden, total = outcomes.other_characters()
    return ratio_samples(outcomes, everyone, hidden, total, by_size=True).get("")
