"""This module gives the change from before to after an interval.

A change is uncertain because of the training seed, the test documents and the test names. Each source gets its own
variance (across seeds; by resampling documents; by resampling names within each set) and its own t quantile, and the
half-widths add in squares (Banerjee's interval). That errs on the wide side.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.studies.passages.scoring import COUNTS, Scores

RESAMPLES = 1000
LEVEL = 0.95

# From totals [..., set, COUNTS] to named figures [...].
Measures = Callable[[np.ndarray], dict[str, np.ndarray]]


class _Bootstrap(NamedTuple):
    # Each measure as [resample, model], where the models are each seed's before, and then each seed's after.
    measures: dict[str, np.ndarray]
    degrees_of_freedom: int


def changes(
    before: Sequence[Scores], after: Sequence[Scores], groups: Sequence[str], measures: Measures, *, by_name: bool
) -> pd.DataFrame:
    """Return a row for each measure, with the columns measure, before, after, change, low and high.

    The scores are one a seed, in the same order on both sides. With `by_name` names are resampled as well as documents;
    names carry no false positives, so that suits recall only.
    """
    models = [*before, *after]
    documents = np.stack([_counts_by_document(scores, groups) for scores in models])
    generator = np.random.default_rng(0)
    bootstraps = [_Bootstrap(measures(_resample_documents(documents, generator)), documents.shape[1] - 1)]
    if by_name:
        resampled, fewest_names = _resample_names(models, groups, generator)
        bootstraps.append(_Bootstrap(measures(resampled), fewest_names - 1))

    seeds = len(before)
    rows = []
    for measure, values in measures(documents.sum(axis=1)).items():
        by_seed = values[seeds:] - values[:seeds]
        variances = [(by_seed.var(ddof=1) / seeds, seeds - 1)]
        for bootstrap in bootstraps:
            variances.append((_variance_of_change(bootstrap, measure, seeds), bootstrap.degrees_of_freedom))
        change = by_seed.mean()
        half = _half_width(variances)
        rows.append((measure, values[:seeds].mean(), values[seeds:].mean(), change, change - half, change + half))
    return pd.DataFrame(rows, columns=["measure", "before", "after", "change", "low", "high"])


def _variance_of_change(bootstrap: _Bootstrap, measure: str, seeds: int) -> float:
    values = bootstrap.measures[measure]
    draws = (values[:, seeds:] - values[:, :seeds]).mean(axis=1)
    draws = draws[np.isfinite(draws)]
    freedom = bootstrap.degrees_of_freedom
    if len(draws) == 0 or freedom == 0:
        return np.nan
    # Resampling n units understates the variance by (n - 1) / n.
    return draws.var() * (freedom + 1) / freedom


def totals(scores: Scores, groups: Sequence[str]) -> np.ndarray:
    """Return the counts over all documents, as an array [set, COUNTS]."""
    return np.asarray(_counts_by_document(scores, groups).sum(axis=0))


def _half_width(variances: Sequence[tuple[float, int]]) -> float:
    """Return half the interval's width from pairs of a variance and its degrees of freedom."""
    from scipy.special import stdtrit

    squared = sum(stdtrit(freedom, (1 + LEVEL) / 2) ** 2 * variance for variance, freedom in variances)
    # Nothing varied at all, which says nothing about how much it could.
    return float(np.sqrt(squared)) if squared > 1e-18 else np.nan


def _bootstrap_weights(generator: np.random.Generator, units: int) -> np.ndarray:
    return generator.multinomial(units, np.full(units, 1 / units), RESAMPLES).astype(float)


def _counts_by_document(scores: Scores, groups: Sequence[str]) -> np.ndarray:
    """Return the counts as an array [document, set, COUNTS]."""
    texts = scores.texts[scores.texts["group"].isin(groups)]
    cells = pd.MultiIndex.from_product([texts["document"].unique(), groups])
    table = texts.groupby(["document", "group"])[COUNTS].sum().reindex(cells, fill_value=0)
    return np.asarray(table.to_numpy(dtype=float).reshape(-1, len(groups), len(COUNTS)))


def _resample_documents(documents: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Return totals [resample, model, set, COUNTS] from counts [model, document, set, COUNTS]."""
    return np.einsum("bu,sugc->bsgc", _bootstrap_weights(generator, documents.shape[1]), documents, optimize=True)


def _resample_names(
    models: Sequence[Scores], groups: Sequence[str], generator: np.random.Generator
) -> tuple[np.ndarray, int]:
    """Return totals [resample, model, set, COUNTS], and the number of names in the smallest set."""
    tables = [
        scores.entities.groupby(["group", "name"])["found"].agg(["size", "sum"]).assign(false=0) for scores in models
    ]
    by_set = []
    sizes = []
    for group in groups:
        counts = np.stack([table.loc[group].to_numpy(dtype=float) for table in tables])
        sizes.append(counts.shape[1])
        by_set.append(np.einsum("bu,suc->bsc", _bootstrap_weights(generator, sizes[-1]), counts, optimize=True))
    return np.stack(by_set, axis=2), min(sizes)
