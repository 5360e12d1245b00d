"""The paper's tests, which take each template as one observation of every group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.studies.names.results.rates import members, name_weights
from piiaudit.studies.names.scoring.outcomes import Outcomes

_PAGE = 100_000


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
        import scikit_posthocs

        return pairs.assign(p=scikit_posthocs.posthoc_nemenyi_friedman(self.table.to_numpy()).to_numpy()[first, second])


def template_table(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> pd.DataFrame:
    """Indexed from template 1. Templates with an empty cell are dropped."""
    seen = outcomes.counts["scored"].to_numpy() > 0
    groups = {group: rows for group, rows in members(outcomes.groups(by)).items() if seen[rows].sum() >= min_group}
    # Names outside these groups go into a spare last column.
    column, shape = np.full(len(seen), len(groups)), (len(outcomes.outside), len(groups) + 1)
    for number, rows in enumerate(groups.values()):
        column[rows] = number
    weights, (missed, scored) = name_weights(outcomes, weighted), np.zeros((2, *shape))
    for start in range(0, len(outcomes.person), _PAGE):  # in pages, to save memory
        page = slice(start, start + _PAGE)
        person = outcomes.person[page]
        cell = outcomes.template[page] * shape[1] + column[person]
        for total, flags in ((missed, outcomes.missed), (scored, outcomes.scored)):
            total += np.bincount(cell, weights[person] * flags[page], total.size).reshape(shape)
    missed, scored = missed[:, :-1], scored[:, :-1]
    return pd.DataFrame(missed / np.where(scored > 0, scored, np.nan), np.arange(shape[0]) + 1, list(groups)).dropna()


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
