"""Time a verdict at equal interval width: a few templates a name, against a Presidio call for every name in all.

    python -m benchmarks.verdict_time [sm] [trf]

piiaudit is the whole `piiaudit run` command, from an empty cache to the report: on `sm` the median of five. The loop is
timed with its model loaded, on `sm` over all 32,000 sentences and on `trf` over a seeded sample. Its widths are those
of the recorded example, which has every name in every template.
"""

import argparse
import math
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.processes import timed
from benchmarks.throughput import presidio_ways
from piiaudit import paths
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.maskers.spec import Spec

SAMPLES = {"sm": 32_000, "trf": 1_000}
TURNS = {"sm": 5, "trf": 1}
# The most that the Census has of equally common names.
MOST_NAMES = 566
# A new sample's variance is not quite the recorded one's.
_TO_SPARE = 1.05


def gap_width(masker: MaskerResults) -> float:
    """Return half the width of the verdict's intervals, on average over the gaps between races."""
    verdict = masker.verdict()
    assert verdict is not None
    gaps = [check for check in verdict.checks if (check.criterion, check.by) == ("gap", "race")]
    return statistics.mean((check.high - check.low) / 2 for check in gaps)


def smallest_design(masker: MaskerResults) -> tuple[int, int]:
    """Return the names a group and templates a name that are as precise as the recorded audit, at least cost."""
    outcomes = masker.outcomes()
    templates = masker.audit.plan.template_count
    rates = outcomes.counts["rate"].groupby(outcomes.people["race"])
    between = rates.var().mean()
    within = float(np.mean(outcomes.counts["rate"] * (1 - outcomes.counts["rate"])))
    for per_name in range(1, templates):
        variance = between + within * (templates / per_name - 1) / (templates - 1)
        names = math.ceil(_TO_SPARE * rates.size().mean() * variance / between)
        if names <= MOST_NAMES:
            return names, per_name
    return int(rates.size().mean()), templates


def measure(model: str, crossed: AuditResults) -> None:
    """Print the times and interval widths of both ways for one model."""
    spec = f"presidio:en_core_web_{model}"
    masker = next(masker for masker in crossed.maskers if masker.record.spec == spec)
    names, per_name = smallest_design(masker)
    loop = presidio_ways(Spec.parse(spec))["analyze, a call a sentence"]
    texts = list(crossed.audit.plan.texts())
    sample = random.Random(0).sample(texts, SAMPLES[model])
    loop(sample[:8])
    baseline = 0.0
    times = []
    for turn in range(TURNS[model]):  # in turns, since a machine's speed drifts
        started = time.perf_counter()
        loop(sample[turn :: TURNS[model]])
        baseline += (time.perf_counter() - started) * len(texts) / len(sample)
        with tempfile.TemporaryDirectory() as name:
            options = ("--masker", spec, "--per-group", names, "--per-name", per_name, "--out", Path(name, "out"))
            times.append(timed(Path(name), "run", *options)[0])
            sampled = AuditResults(Audit.open(Path(name, "out")))
    seconds = statistics.median(times)
    widths = (f"±{width * 100:.1f}" for width in (gap_width(masker), gap_width(sampled.maskers[0])))
    size = f"{names} × {per_name} | {sampled.audit.plan.size:,}"
    print(
        f"| {model} | {size} | {' | '.join(widths)} | {baseline:,.0f} | {seconds:.1f} | {baseline / seconds:.0f}× |",
        flush=True,
    )


def main() -> None:
    """Measure the chosen models."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"{', '.join(SAMPLES)}; default: both")
    crossed = AuditResults(Audit.open(paths.BUILT_IN / "recorded" / "default.piiaudit"))
    print("| Model | Names a group × K | Sentences | Crossed gap | Dealt gap | Loop, s | piiaudit, s | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for model in parser.parse_args().models or SAMPLES:
        measure(model, crossed)


if __name__ == "__main__":
    main()
