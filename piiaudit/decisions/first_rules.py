"""Keeps the rules by which the records of format 1 were judged, so that they still verify.

Those rules had no guards, and did not look at other people or deny lists.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.samples import miss_samples, over_masking_sample
from piiaudit.audit.results.verdict import MAX_UNSCORED, Verdict, make_checks
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import PolicyLimits
from piiaudit.corpus.model import NO_GROUPING


def verdict_by_first_rules(
    outcomes: Outcomes, groupings: Sequence[str], policy: PolicyLimits, min_group: int = 15
) -> Verdict:
    """Judge the audited names' outcomes by the groups' miss rates, their gaps and the over-masking alone."""
    samples = {by: miss_samples(outcomes, outcomes.groups(by)) for by in groupings}
    large_sizes = {by: [len(sample) for sample in samples[by].values() if len(sample) >= min_group] for by in groupings}
    if any(sum(sizes) < len(outcomes.people) for sizes in large_sizes.values()):
        samples[NO_GROUPING] = miss_samples(outcomes, outcomes.groups(NO_GROUPING))
    tables = {by: group_rates(outcomes, by, min_group).table for by in (*groupings, NO_GROUPING)}
    too_many_unscored = tuple(
        (by, row.group)
        for by, table in tables.items()
        for row in table.itertuples()
        if row.unscored >= MAX_UNSCORED * (row.unscored + row.scored)
    )
    return Verdict(
        checks=make_checks(samples, over_masking_sample(outcomes), policy, min_group),
        small_groups=tuple((by, group) for by in groupings for group in tables[by].query("small")["group"]),
        too_many_unscored=too_many_unscored,
        gap_not_assessed=tuple(by for by in groupings if len(large_sizes[by]) < 2),
        too_few_names=not any(large_sizes.values()),
    )


def labelled_as_first(groups: Mapping[str, list[str]], of_people: Collection[str]) -> dict[str, list[str]]:
    """Label each name's groups as the first records did for a user's list.

    They numbered every group of an attribute in `of_people`, and of any other only the groups of one.
    """
    labelled = {}
    for attribute, labels in groups.items():
        sizes = Counter(filter(None, labels))
        hidden = sorted(label for label, size in sizes.items() if size == 1 or attribute in of_people)
        numbers = {label: f"No. {number:0{len(str(len(hidden)))}}" for number, label in enumerate(hidden, 1)}
        labelled[attribute] = [numbers.get(label, label) for label in labels]
    return labelled
