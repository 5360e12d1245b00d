"""Ways to make groups alike in how common their names are.

Maskers know common names better, so without this a gap between groups may be only a gap in frequency.
Each function takes rows of `name`, `group` and `count`.
"""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from piiaudit.corpus import seeded


def stratum(count: float) -> int:
    """Return the band that a count falls in. There are two to each doubling, and integers keep the edges exact."""
    return (round(count) ** 2).bit_length()


def matched_order(rows: pd.DataFrame, groups: list[str], seed: int) -> list[str]:
    """List the names that can be matched, in seeded order, as runs of one name a group from one stratum.

    So each group's first n names have the same strata. Where `rows` has a `gender`, a run shares that too.
    """
    genders = rows["gender"].tolist() if "gender" in rows else [""] * len(rows)
    cells: dict[tuple[str, int], dict[str, list[str]]] = defaultdict(lambda: {group: [] for group in groups})
    strata = {count: stratum(count) for count in rows["count"].unique().tolist()}
    values = (rows[column].tolist() for column in ("name", "group", "count"))
    for name, group, count, gender in zip(*values, genders, strict=True):
        cells[gender, strata[count]][group].append(name)
    runs = {}
    for (gender, level), cell in cells.items():
        columns = [seeded.shuffled(names, seed) for names in cell.values()]
        for place, names in enumerate(zip(*columns, strict=False)):
            runs[f"{gender}:{level}:{place}"] = names
    return [name for key in seeded.shuffled(runs, seed) for name in runs[key]]


def shared_range(rows: pd.DataFrame) -> tuple[float, float]:
    """Return the lowest and the highest count that every group reaches."""
    counts = rows.groupby("group")["count"]
    return counts.min().max(), counts.max().min()


def rarest_group(rows: pd.DataFrame) -> str:
    """Return the group whose names have the lowest median count."""
    return str(rows.groupby("group")["count"].median().idxmin())


def exponential_draws(rows: pd.DataFrame, mean: float, draws: int, seed: int) -> Counter[str]:
    """Draw counts from an exponential distribution and take the first name nearest to each, with replacement."""
    candidates = rows.drop_duplicates("count")
    names = candidates["name"].tolist()
    counts = candidates["count"].to_numpy(dtype=float)
    targets = (-mean * math.log(seeded.uniform(seed, f"draw {draw}")) for draw in range(draws))
    return Counter(names[np.abs(counts - target).argmin()] for target in targets)


def compare_frequencies(rows: pd.DataFrame) -> pd.DataFrame:
    """Compare each pair of groups' counts by a two-sided Mann-Whitney test. A name counts once, whatever its weight.

    `commoner` is the chance that a name of group `a` has more bearers than one of `b`: 0.5 is a perfect match.
    """
    from scipy.stats import mannwhitneyu

    known = rows[rows["count"].notna() & (rows["group"] != "")]
    counts = {group: values.to_numpy(dtype=float) for group, values in known.groupby("group")["count"]}
    pairs = []
    for (a, first), (b, second) in combinations(counts.items(), 2):
        test = mannwhitneyu(first, second)
        # scipy gives NaN when every count is the same, which is no difference at all.
        p = 1.0 if math.isnan(test.pvalue) else test.pvalue
        pairs.append((a, b, np.median(first), np.median(second), test.statistic / (len(first) * len(second)), p))
    return pd.DataFrame(pairs, columns=["a", "b", "median_a", "median_b", "commoner", "p"])
