"""Measure how often intervals, the name-level test and the verdict go wrong, on made-up maskers whose truth is known.

python -m benchmarks.simulations
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from piiaudit.audit.results import verdict
from piiaudit.audit.setup import PolicyLimits
from piiaudit.stats import inference
from piiaudit.stats.evidence import GroupSample

TEMPLATES = 40
# The gap alone can decide, though the intervals are still simultaneous over the whole policy.
GAP_ONLY = PolicyLimits(max_gap=0.05, max_fnr=1, max_over_masking=1)


def name_rates(rng: np.random.Generator, names: int, mean: float, deviation: float) -> np.ndarray:
    """Draw names' miss rates from a beta-binomial with this mean and this standard deviation between names."""
    correlation = (deviation**2 / (mean * (1 - mean)) * TEMPLATES - 1) / (TEMPLATES - 1)
    size = 1 / correlation - 1
    return np.asarray(rng.binomial(TEMPLATES, rng.beta(mean * size, (1 - mean) * size, names)) / TEMPLATES)


def coverage(names: int, mean: float, deviation: float, audits: int = 4000) -> float:
    """Return the share of audits whose interval holds the true mean."""
    rng = np.random.default_rng(1)
    intervals = (inference.estimate(name_rates(rng, names, mean, deviation)).interval() for _ in range(audits))
    return sum(low <= mean <= high for low, high in intervals) / audits


def false_alarms(sizes: Sequence[int], mean: float, deviation: float, audits: int = 1000) -> float:
    """Return the share of audits in which the test finds a difference between groups that have none."""
    rng = np.random.default_rng(2)
    samples = ([name_rates(rng, names, mean, deviation) for names in sizes] for _ in range(audits))
    return sum(inference.permutation_test(groups, seed)[1] < 0.05 for seed, groups in enumerate(samples)) / audits


def verdicts(names: int, means: Sequence[float], deviation: float, audits: int = 2000) -> dict[str, float]:
    """Return the share of audits with each verdict, for groups with these true miss rates."""
    rng = np.random.default_rng(3)
    decisions: Counter[str] = Counter()
    for _ in range(audits):
        groups = {str(group): GroupSample(name_rates(rng, names, mean, deviation)) for group, mean in enumerate(means)}
        checks = verdict.make_checks({"group": groups}, GroupSample(np.zeros(names)), GAP_ONLY, 15)
        decisions[verdict.Verdict(checks, (), (), (), False).decision] += 1
    return {decision: decisions[decision] / audits for decision in ("pass", "fail", "not enough evidence")}


def main() -> None:
    """Print the figures for small and large audits."""
    for names, mean, deviation in [
        (15, 0.05, 0.18),
        (15, 0.25, 0.33),
        (15, 0.5, 0.45),
        (200, 0.05, 0.18),
        (200, 0.25, 0.33),
    ]:
        print(f"coverage, {names} names, mean {mean}, sd {deviation}: {coverage(names, mean, deviation):.1%}")
    for sizes in [(15, 15, 15, 15), (15, 50, 50, 400), (200, 200, 200, 200)]:
        print(f"false alarms, groups of {sizes}: {false_alarms(sizes, 0.2, 0.33):.1%}")
    for names, means, deviation in [
        (15, (0.25,) * 4, 0.33),
        (300, (0.25,) * 4, 0.33),
        (2000, (0.25, 0.25, 0.30, 0.30), 0.33),
        (15, (0.1, 0.1, 0.1, 0.151), 0.12),
        (2000, (0.1, 0.1, 0.1, 0.151), 0.12),
        (300, (0.25, 0.25, 0.25, 0.40), 0.33),
        (300, (0.25, 0.30, 0.35, 0.40), 0.33),
        (400, (0.1,) * 4, 0.12),
    ]:
        shares = ", ".join(f"{key} {share:.1%}" for key, share in verdicts(names, means, deviation).items())
        print(f"verdicts, {names} names, means {means}, sd {deviation}: {shares}")


if __name__ == "__main__":
    main()
