"""Measure how often each design goes wrong, in audits drawn from populations whose truth is known.

python -m benchmarks.designs [--audits 2000] [--templates 40] [WORLD ...]

Each audit goes through the product's own draw of people, assignment of templates, intervals, test and checks.
"""

import argparse
import itertools
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.recorded import CHAT_AUDIT
from piiaudit.audit.cases import all_combinations, assign_templates
from piiaudit.audit.results.samples import miss_samples
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Verdict, make_checks
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, Outcomes
from piiaudit.audit.setup import PolicyLimits, Scope
from piiaudit.corpus import seeded
from piiaudit.corpus.model import NO_GROUPING, NameSet, Unit
from piiaudit.corpus.people import draw_rows
from piiaudit.stats.evidence import compare_samples

GROUPS = "ABCD"
# Of the people. An overall rate that is not weighted back is far off with these.
SIZES = (5, 12, 20, 63)
RECORDED = {"lg": 1, "trf": 2}
WORLDS = ("skewed", *RECORDED)
# "counts" draws from a table of counts. In "list" a second grouping is sampled too, so a group's weights differ.
UNITS = ("name", "counts", "list")
_MARGIN = 0.001


@cache
def world(name: str) -> np.ndarray:
    """Return whether each name is missed in each template, as an array [group, name, template]."""
    if name in RECORDED:
        outcomes = Audit.open(CHAT_AUDIT).outcomes(RECORDED[name])
        cells = outcomes.missed.reshape(len(outcomes.people), -1)
        return np.stack([cells[rows] for rows in outcomes.people.groupby("race").indices.values()])
    # Most names and templates are nearly always hidden, and a few nearly never.
    rng = np.random.default_rng(0)
    by_name = rng.exponential(1.5, (4, 1000, 1))
    by_template = rng.exponential(1, (1, 1, 400))
    by_group = np.linspace(0, 0.9, 4)[:, None, None] + rng.normal(0, 0.3, (4, 1, 400))
    return np.asarray(by_name + by_template + by_group + rng.normal(0, 1, (4, 1000, 400)) > 5.5)


def without_differences(cells: np.ndarray) -> np.ndarray:
    """Give every group the first one's names, and so its rate, with a quarter of the templates shuffled."""
    rng = np.random.default_rng(1)
    fair = np.stack([cells[0]] * len(cells))
    for group in fair:
        moved = rng.choice(cells.shape[2], cells.shape[2] // 4, replace=False)
        group[:, moved] = group[:, rng.permutation(moved)]
    return fair


@dataclass(frozen=True)
class Design:
    """A design says what an audit samples, what it speaks for, and how large it is."""

    unit: str
    scope: Scope
    # How many templates each name is put into. None puts it into all.
    per_name: int | None
    per_group: int = 150
    templates: int = 40


class Simulation:
    """A simulation draws audits of one design from a population whose true miss rates it knows."""

    def __init__(self, cells: np.ndarray, design: Design, *, fair: bool = False) -> None:
        cells = cells[:, :, : design.templates] if design.scope == "these" else cells
        self.cells = without_differences(cells) if fair else cells
        self.design = design
        groups, names, _ = cells.shape
        rates = self.cells.mean(2)
        bearers = np.ones(names) if design.unit == "name" else 1 / (5 + np.random.default_rng(2).permutation(names))
        self.truth = dict(zip(GROUPS, rates @ bearers / bearers.sum(), strict=True))
        self.overall = np.average(list(self.truth.values()), weights=None if design.unit == "name" else SIZES)
        rows = pd.DataFrame({"name": np.tile(np.arange(names), groups), "group": np.repeat(list(GROUPS), names)})
        rows["count"] = 1e6 * np.outer(SIZES, bearers / bearers.sum()).ravel()
        # The hardest names gather in a small region, which is sampled more densely.
        rows["region"] = np.where((rates > np.quantile(rates, 0.9, axis=1)[:, None]).ravel(), "small", "large")
        self.groupings = ["group", "region"] if design.unit == "list" else ["group"]
        self.rows = rows

    def audit(self, seed: int) -> Outcomes:
        """Return the outcomes of one audit."""
        design = self.design
        rng = np.random.default_rng(seed)
        groups, names, pool = self.cells.shape
        if design.unit == "name":
            drawn = rng.integers(names, size=(design.per_group, groups)) + np.arange(groups) * names
            table = self.rows.iloc[drawn.ravel()]
        else:
            drawn, weights = draw_rows(self.rows, self.groupings, design.per_group, seeded.generator(seed, "people"))
            table = self.rows.iloc[drawn].assign(weight=weights)
        table = table.reset_index(drop=True)
        used = np.arange(pool) if design.scope == "these" else rng.integers(pool, size=design.templates)
        person, template = all_combinations(len(table), len(used))
        if design.per_name:
            assigned = assign_templates(
                NameSet("", table, tuple(self.groupings)), len(used), design.per_name, seed
            ).sort_values(["name", "template"])
            person, template = assigned["name"].to_numpy(), assigned["template"].to_numpy()
        group = np.searchsorted(list(GROUPS), table["group"].to_numpy(str))
        missed = self.cells[group[person], table["name"].to_numpy(int)[person], used[template]]
        cases = person, template, np.arange(len(person)), np.where(missed, LEAKED, HIDDEN), missed
        unit: Unit = "name" if design.unit == "name" else "person"
        return Outcomes(table, *cases, np.zeros_like(person), np.ones(len(used), int), unit, design.scope)


def measure(cells: np.ndarray, design: Design, audits: int) -> dict[str, float]:
    """Return the shares of audits with intervals that cover the truth, with a wrong pass, and with a false alarm.

    The coverage of a rate or a gap is that of the group or the pair that is covered least.
    """
    unfair = Simulation(cells, design)
    fair = Simulation(cells, design, fair=True)
    truth = unfair.truth
    lax = PolicyLimits(max_gap=1, max_fnr=1)
    worst = max(truth.values())
    best = min(truth.values())
    just_under = {"max_fnr": worst - _MARGIN, "max_gap": worst - best - _MARGIN}
    counts: Counter[tuple[str, str]] = Counter()
    for seed in range(audits):
        outcomes = unfair.audit(seed)
        samples = miss_samples(outcomes, outcomes.groups("group"))
        (everyone,) = miss_samples(outcomes, outcomes.groups(NO_GROUPING)).values()
        estimates = {("rate", group): (samples[group].evidence, truth[group]) for group in GROUPS}
        estimates["overall", ""] = everyone.evidence, unfair.overall
        for a, b in itertools.combinations(GROUPS, 2):
            estimates["gap", a + b] = samples[a].gap_to(samples[b]), truth[a] - truth[b]
        for key, (evidence, true) in estimates.items():
            low, high = evidence.estimate().interval()
            counts[key] += low <= true <= high
        for limit, value in just_under.items():
            checks = make_checks({"group": samples}, None, lax.model_copy(update={limit: value}), 15)
            counts[limit, ""] += Verdict(checks, (), (), (), False).decision == "pass"
        outcomes = fair.audit(seed)
        test = compare_samples(miss_samples(outcomes, outcomes.groups("group")), seed)
        counts["false alarms", ""] += test is not None and test.p < 0.05
    figures = dict.fromkeys(figure for figure, _ in counts)
    return {figure: min(n for (key, _), n in counts.items() if key == figure) / audits for figure in figures}


def main() -> None:
    """Print a row for each population and design."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("worlds", nargs="*", metavar="WORLD", help=f"{', '.join(WORLDS)}; default: all")
    parser.add_argument("--audits", type=int, default=2000)
    parser.add_argument("--templates", type=int, default=40)
    arguments = parser.parse_args()
    print("| Masker | Unit | Scope | Templates each | Rate covered | Overall | Gap | Passes over the ceiling ", end="")
    print("| Over the gap limit | False alarms |\n|---|---|---|---|--:|--:|--:|--:|--:|--:|")
    scopes: tuple[Scope, ...] = ("these", "similar")
    for name, unit, scope, is_sampled in itertools.product(arguments.worlds or WORLDS, UNITS, scopes, (False, True)):
        per_name = None
        if is_sampled:
            per_name = 4 if unit == "name" else 1
        design = Design(unit, scope, per_name, templates=arguments.templates)
        shares = " | ".join(f"{share:.1%}" for share in measure(world(name), design, arguments.audits).values())
        print(f"| {name} | {unit} | {scope} | {design.per_name or 'all'} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
