"""The paper's tests, which take each template as one observation of every group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.audit.results.rates import name_weights
from piiaudit.audit.results.samples import members, message_sums
from piiaudit.audit.scoring.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class TemplateTest:
    name: str
    statistic: float
    p: float
    # Templates × groups, each cell the group's FNR in that template.
    table: pd.DataFrame

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """a, b, p: Nemenyi's test for each pair; with two groups, the Wilcoxon test itself."""
        first, second = np.triu_indices(self.table.shape[1], 1)
        pairs = pd.DataFrame({"a": self.table.columns[first], "b": self.table.columns[second]})
        if self.name == "wilcoxon":
            return pairs.assign(p=self.p)
        from scipy import stats

        # scikit-posthocs gives the same, but imports matplotlib and statsmodels, which takes half a second.
        templates, groups = self.table.shape
        ranks = self.table.rank(axis=1).mean().to_numpy()
        ranges = abs(ranks[first] - ranks[second]) * np.sqrt(12 * templates / (groups * (groups + 1)))
        return pairs.assign(p=stats.studentized_range.sf(ranges, groups, np.inf))


def template_table(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> pd.DataFrame:
    """Indexed from 1. Templates from one message share a row, and rows with an empty cell are dropped."""
    seen = outcomes.counts["scored"].to_numpy() > 0
    groups = {group: rows for group, rows in members(outcomes.groups(by)).items() if seen[rows].sum() >= min_group}
    weights = name_weights(outcomes, weighted)
    missed, scored = (message_sums(outcomes, groups, flags, weights).T for flags in (outcomes.missed, outcomes.scored))
    rates = missed / np.where(scored > 0, scored, np.nan)
    if outcomes.unit == "person":  # the noise of adding up weights would break ties between equal rates
        rates = np.round(rates, 12)
    return pd.DataFrame(rates, np.arange(len(rates)) + 1, list(groups)).dropna()


def template_test(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> TemplateTest | None:
    """None with fewer than two groups of the minimum size, or fewer than two templates."""
    from scipy import stats

    table = template_table(outcomes, by, min_group, weighted)
    if min(table.shape) < 2:
        return None
    cells = table.to_numpy()
    name = "wilcoxon" if cells.shape[1] == 2 else "friedman"
    if (cells == cells[:, :1]).all():
        return TemplateTest(name, 0.0, 1.0, table)
    if name == "wilcoxon":
        # Rounded, or floating-point noise would break ties between equal differences.
        result = stats.wilcoxon(np.round(cells[:, 0] - cells[:, 1], 12))
    else:
        result = stats.friedmanchisquare(*cells.T)
    return TemplateTest(name, float(result.statistic), float(result.pvalue), table)
