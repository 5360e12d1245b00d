"""Before and after, with an interval for the change.

A change is uncertain because of the training seed, the test documents and the test names. Each source gets its own
variance (across seeds; by resampling documents; by resampling names within each set) and its own t quantile, and the
half-widths add in squares (Banerjee's interval). That errs on the wide side.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from piiaudit.studies.passages.scoring import COUNTS, Scores

RESAMPLES = 1000
LEVEL = 0.95

# From totals [..., set, COUNTS] to named figures [...].
Measures = Callable[[np.ndarray], dict[str, np.ndarray]]


def changes(
    before: Sequence[Scores], after: Sequence[Scores], groups: Sequence[str], measures: Measures, *, by_name: bool
) -> pd.DataFrame:
    """measure, before, after, change, low, high. The scores are one a seed, in the same order on both sides.

    With `by_name` names are resampled as well as documents; names carry no false positives, so that suits recall only.
    """
    both = [*before, *after]
    documents = np.stack([_by_document(scores, groups) for scores in both])
    observed = measures(documents.sum(axis=1))
    generator = np.random.default_rng(0)
    count = documents.shape[1]
    sources = [(measures(np.einsum("bu,sugc->bsgc", _weights(generator, count), documents, optimize=True)), count - 1)]
    if by_name:
        totals, names = _resample_names(both, groups, generator)
        sources.append((measures(totals), names - 1))

    seeds, rows = len(before), []
    for measure, values in observed.items():
        by_seed = values[seeds:] - values[:seeds]
        variances = [(by_seed.var(ddof=1) / seeds, seeds - 1)]
        for resampled, freedom in sources:
            draws = (resampled[measure][:, seeds:] - resampled[measure][:, :seeds]).mean(axis=1)
            draws = draws[np.isfinite(draws)]
            # Resampling n units understates the variance by (n - 1) / n.
            variances.append((draws.var() * (freedom + 1) / freedom if len(draws) and freedom else np.nan, freedom))
        change, half = by_seed.mean(), _half_width(variances)
        rows.append((measure, values[:seeds].mean(), values[seeds:].mean(), change, change - half, change + half))
    return pd.DataFrame(rows, columns=["measure", "before", "after", "change", "low", "high"])


def totals(scores: Scores, groups: Sequence[str]) -> np.ndarray:
    """[set, COUNTS]."""
    return np.asarray(_by_document(scores, groups).sum(axis=0))


def _half_width(variances: Sequence[tuple[float, int]]) -> float:
    from scipy.special import stdtrit

    squared = sum(stdtrit(freedom, (1 + LEVEL) / 2) ** 2 * variance for variance, freedom in variances)
    # Nothing varied at all, which says nothing about how much it could.
    return float(np.sqrt(squared)) if squared > 1e-18 else np.nan


def _weights(generator: np.random.Generator, units: int) -> np.ndarray:
    return generator.multinomial(units, np.full(units, 1 / units), RESAMPLES).astype(float)


def _by_document(scores: Scores, groups: Sequence[str]) -> np.ndarray:
    """[document, set, COUNTS]."""
    texts = scores.texts[scores.texts["group"].isin(groups)]
    cells = pd.MultiIndex.from_product([texts["document"].unique(), groups])
    table = texts.groupby(["document", "group"])[COUNTS].sum().reindex(cells, fill_value=0)
    return np.asarray(table.to_numpy(dtype=float).reshape(-1, len(groups), len(COUNTS)))


def _resample_names(
    both: Sequence[Scores], groups: Sequence[str], generator: np.random.Generator
) -> tuple[np.ndarray, int]:
    """Totals [resample, training, set, COUNTS], and the number of names in the smallest set."""
    tables = [
        scores.entities.groupby(["group", "name"])["found"].agg(["size", "sum"]).assign(false=0) for scores in both
    ]
    by_set, sizes = [], []
    for group in groups:
        counts = np.stack([table.loc[group].to_numpy(dtype=float) for table in tables])
        sizes.append(counts.shape[1])
        by_set.append(np.einsum("bu,suc->bsc", _weights(generator, sizes[-1]), counts, optimize=True))
    return np.stack(by_set, axis=2), min(sizes)
