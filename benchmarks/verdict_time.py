"""Time an early Fail and the final verdict, against a loop that calls Presidio once for each sentence.

    python -m benchmarks.verdict_time [sm] [trf] [--templates mixed] [--stop-early]

piiaudit is the whole `piiaudit run` command from an empty cache, to the line that announces a Fail and to the report:
on `sm` the median of five. On `mixed` it has the default names, in four templates each. On `chat` it has the fewest
sentences whose intervals are as narrow as those of the recorded example, which has every name in every template.

The loop is timed with its model loaded, on a sample that is spread evenly over the sentences' lengths, and scaled up
in two ways. "Same" is the loop over the very sentences of piiaudit's audit. "Crossed" is the loop over every name in
every template: on `mixed` the audit's own names, and on `chat` the recorded example's 32,000 sentences.
"""

import argparse
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.recorded import CHAT_AUDIT
from benchmarks.throughput import presidio_ways
from piiaudit import paths
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.sizing import USUAL_PER_NAME
from piiaudit.audit.views import early_fail
from piiaudit.engine.store import Run
from piiaudit.maskers.spec import Spec

TEMPLATE_SETS = ("mixed", "chat")
# How many sentences the loop is timed on.
SAMPLES = {"sm": 5_000, "trf": 300}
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


class Timing(NamedTuple):
    """What one `piiaudit run` took. A time is NaN if no Fail was announced, or if the run was stopped."""

    early_fail: float
    verdict: float
    announcement: str
    audit: Audit


def time_run(folder: Path, options: list[object], stop_early: bool) -> Timing:
    """Run an audit with its home in `folder`, and note when its piped output announces a Fail."""
    command = [sys.executable, "-m", "piiaudit", "run", *map(str, options), "--out", str(folder / "out")]
    environment = os.environ | {"PIIAUDIT_HOME": str(folder / "home"), "PIIAUDIT_MODELS": str(paths.models())}
    announced = math.nan
    announcement = ""
    log = []
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=environment, cwd=paths.APP_ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        assert process.stdout is not None
        for line in process.stdout:
            log.append(line)
            if line.startswith(early_fail.LABEL.upper()):
                announced = time.perf_counter() - started
                announcement = line.strip()
                if stop_early:
                    process.send_signal(signal.SIGINT)
    finished = time.perf_counter() - started
    if stop_early and announcement:
        finished = math.nan
    elif process.returncode:
        sys.exit("".join(log))
    (saved,) = (folder / "home").glob("audits/*/*")
    return Timing(announced, finished, announcement, Audit.of(Run(saved)))


def even_sample(plan: Plan, size: int) -> list[str]:
    """Take about this many of a plan's sentences, at equal steps from the shortest to the longest."""
    texts = sorted(plan.texts(), key=len)
    step = max(1.0, len(texts) / size)
    return [texts[int(position)] for position in np.arange(step / 2, len(texts), step)]


def _cell(value: float, pattern: str) -> str:
    return "–" if math.isnan(value) else pattern.format(value)


def measure(model: str, templates: str, recorded: AuditResults, arguments: argparse.Namespace) -> list[str]:
    """Print the row of one model on one template set, and return the notes that go under the table."""
    spec = f"presidio:en_core_web_{model}"
    recorded_masker = next(masker for masker in recorded.maskers if masker.record.spec == spec)
    options: list[object] = ["--masker", spec, "--templates", templates]
    if templates == "chat":
        names, per_name = smallest_design(recorded_masker)
        options += ["--per-group", names, "--per-name", per_name]
    else:
        options += ["--per-name", USUAL_PER_NAME]
    loop = presidio_ways(Spec.parse(spec))["analyze, a call a sentence"]
    loop(["Ada Okafor called."] * 8)

    turns = arguments.turns or TURNS[model]
    timings = []
    loop_seconds = 0.0
    for turn in range(turns):  # in turns, since a machine's speed drifts
        with tempfile.TemporaryDirectory() as folder:
            timings.append(time_run(Path(folder), options, arguments.stop_early))
        plan = timings[-1].audit.plan
        sample = even_sample(plan, arguments.sample or SAMPLES[model])
        started = time.perf_counter()
        loop(sample[turn::turns])
        loop_seconds += time.perf_counter() - started

    crossed_size = recorded.audit.plan.size if templates == "chat" else len(plan.names.table) * plan.template_count
    same, crossed = (loop_seconds / len(sample) * size for size in (plan.size, crossed_size))
    cells = [model, templates, f"{plan.size:,} of {crossed_size:,}", f"{same:,.0f}", f"{crossed:,.0f}"]
    for times in ([timing.early_fail for timing in timings], [timing.verdict for timing in timings]):
        seconds = float(np.median(times))
        cells += [_cell(seconds, "{:.1f}"), _cell(same / seconds, "{:.1f}×"), _cell(crossed / seconds, "{:,.0f}×")]
    print(f"| {' | '.join(cells)} |", flush=True)

    last = timings[-1]
    notes = [last.announcement or "No Fail was announced early."]
    if templates == "chat" and last.audit.complete:
        dealt_width = gap_width(AuditResults(last.audit).maskers[0])
        notes.append(
            f"Gaps: ±{dealt_width * 100:.1f} points, and ±{gap_width(recorded_masker) * 100:.1f} when crossed."
        )
    return [f"{model} on {templates}: {note}" for note in notes]


def main() -> None:
    """Measure the chosen models on the chosen template sets."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"{', '.join(SAMPLES)}; default: both")
    parser.add_argument("--templates", action="append", choices=TEMPLATE_SETS, help="default: both")
    parser.add_argument("--stop-early", action="store_true", help="stop a run once it has announced a Fail")
    parser.add_argument("--sample", type=int, help="how many sentences the loop is timed on")
    parser.add_argument("--turns", type=int, help="how many times piiaudit is run")
    arguments = parser.parse_args()
    recorded = AuditResults(Audit.open(CHAT_AUDIT))
    print(
        "| Model | Templates | Sentences: same of crossed | Same loop, s | Crossed loop, s "
        "| Early Fail, s | Against same | Against crossed | Verdict, s | Against same | Against crossed |"
    )
    print(f"|---|---|{'--:|' * 9}")
    notes = []
    for model in arguments.models or SAMPLES:
        for templates in arguments.templates or TEMPLATE_SETS:
            notes += measure(model, templates, recorded, arguments)
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
