"""This module has the tests of "Behind the Mask", which take each template as one observation of every group."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from piiaudit.audit.results.rates import name_weights
from piiaudit.audit.results.samples import message_sums, rows_by_group
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats import studentized

# scikit-posthocs integrates each pair by itself, which takes minutes for hundreds of groups.
_MOST_FOR_LIBRARY = 20


@dataclass(frozen=True, eq=False)
class TemplateTest:
    """The result of testing whether some groups are missed more than others from template to template."""

    # "wilcoxon" for two groups, and "friedman" for more.
    name: str
    statistic: float
    p: float
    # Templates × groups, each cell the group's FNR in that template.
    table: pd.DataFrame

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Return the p-value of each pair of groups, in the columns `a`, `b` and `p`.

        It comes from Nemenyi's test or, with only two groups, from the Wilcoxon test itself.
        """
        first, second = np.triu_indices(self.table.shape[1], 1)
        pairs = pd.DataFrame({"a": self.table.columns[first], "b": self.table.columns[second]})
        if self.name == "wilcoxon":
            return pairs.assign(p=self.p)
        if self.table.shape[1] > _MOST_FOR_LIBRARY:
            return pairs.assign(p=_nemenyi(self.table, first, second))
        # Slow to import, as it brings matplotlib, seaborn and statsmodels with it.
        from scikit_posthocs import posthoc_nemenyi_friedman

        p_values = posthoc_nemenyi_friedman(self.table.to_numpy()).to_numpy()
        return pairs.assign(p=p_values[first, second])


def _nemenyi(table: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the p-values that scikit-posthocs gives for these pairs of columns, but all at once."""
    templates, groups = table.shape
    mean_ranks = table.rank(axis=1).mean().to_numpy()
    standard_error = np.sqrt(groups * (groups + 1) / (12 * templates))
    return studentized.normal_range_tail(np.abs(mean_ranks[first] - mean_ranks[second]) / standard_error, groups)


def template_table(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> pd.DataFrame:
    """Return each group's miss rate in each template, with the templates as rows that are numbered from 1.

    Templates from one message share a row. Small groups, and rows with an empty cell, are dropped.
    """
    has_scored_case = outcomes.counts["scored"].to_numpy() > 0
    groups = {
        group: rows
        for group, rows in rows_by_group(outcomes.groups(by)).items()
        if has_scored_case[rows].sum() >= min_group
    }
    weights = name_weights(outcomes, weighted)
    sums = message_sums(outcomes, groups, outcomes.missed, outcomes.scored, weights)
    if not sums:
        return pd.DataFrame()
    met_by_all = reduce(np.intersect1d, (group.messages for group in sums.values()))
    rates = np.column_stack(
        [(group.part / group.whole)[group.messages.searchsorted(met_by_all)] for group in sums.values()]
    )
    if outcomes.unit == "person":  # the noise of adding up weights would break ties between equal rates
        rates = np.round(rates, 12)
    return pd.DataFrame(rates, index=met_by_all + 1, columns=list(groups))


def template_test(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> TemplateTest | None:
    """Test whether the groups differ across templates, by Wilcoxon's test for two groups and Friedman's for more.

    Returns None with fewer than two groups of the minimum size, or fewer than two templates. Real messages get
    None too: a message is no block, since it names few of the groups. Blocks of messages would hold unequal numbers of
    each group, and a small group's skewed rates then rank low without any real difference.
    """
    from scipy import stats

    if outcomes.as_written:
        return None
    table = template_table(outcomes, by, min_group, weighted)
    if min(table.shape) < 2:
        return None
    cells = table.to_numpy()
    name = "wilcoxon" if cells.shape[1] == 2 else "friedman"
    groups_always_tie = (cells == cells[:, :1]).all()
    if groups_always_tie:
        return TemplateTest(name, statistic=0.0, p=1.0, table=table)
    if name == "wilcoxon":
        # Rounded, or floating-point noise would break ties between equal differences.
        result = stats.wilcoxon(np.round(cells[:, 0] - cells[:, 1], 12))
    else:
        result = stats.friedmanchisquare(*cells.T)
    return TemplateTest(name, float(result.statistic), float(result.pvalue), table)
