"""Measures how often the whole of `fix` ends in a pass when every recipe is just over a limit.

python -m benchmarks.fixing [--runs 300]
"""

import argparse
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import PolicyLimits, Settings, Setup
from piiaudit.corpus.model import NameSet, Selection, TemplateSet
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord
from piiaudit.fix import validation
from piiaudit.fix.available_maskers import maskers_of
from piiaudit.fix.holdout import make_holdout
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.base import Span
from piiaudit.name_labels import USUAL

MASKERS = 6
# Names in each of the two groups: all that there are, and those in the first audit.
POOL = 3000
AUDITED = 150
# Each masker has a word of its own to hide needlessly, a sixth of the other text. Two together break that limit.
TEMPLATE = parse_template("{name} " + " ".join(f"word{number}" for number in range(MASKERS)))


class Scenario(NamedTuple):
    """Maskers that are all just over one limit of a policy."""

    # Each masker's true miss rate in the two groups.
    missed: tuple[float, float]
    # The share of the sentences in which it hides its word.
    needless: float
    policy: PolicyLimits
    # Whether the audit has used all the names that there are.
    split: bool = False


SCENARIOS = {
    "miss rate 10.1%, limit 10": Scenario((0.101, 0.101), 1, PolicyLimits(max_gap=1)),
    "one group at 10.1%": Scenario((0.101, 0.02), 1, PolicyLimits(max_gap=1)),
    "one group at 10.1%, split": Scenario((0.101, 0.02), 1, PolicyLimits(max_gap=1), split=True),
    "gap 5.1 points, limit 5": Scenario((0.061, 0.01), 1, PolicyLimits()),
    "over-masking 8.3%, limit 8.2": Scenario((0, 0), 0.5, PolicyLimits(max_over_masking=0.082)),
}


class AttemptResult(NamedTuple):
    """How one simulated fix ended."""

    looked_fine: bool
    passed: bool
    validated_fnr: float


class SimulatedMaskers:
    """Maskers that miss names, and hide their own word needlessly, at random at a scenario's rates."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        random = np.random.default_rng(seed)
        # Both are indexed by masker and name.
        self._misses = random.random((MASKERS, 2 * POOL)) < np.tile(scenario.missed, POOL)
        self._hides_word = random.random((MASKERS, 2 * POOL)) < scenario.needless

    def audit(self, plan: Plan, combinations: Sequence[Sequence[int]]) -> Audit:
        """Run an audit in memory, in which each masker joins the detections of one combination of these."""
        records = []
        results: list[list[str | None]] = []
        for position, combination in enumerate(combinations):
            records.append(MaskerRecord(f"python:m:m{position}", f"m{position}", (USUAL,)))
            results.append([codec.encode(self._detect(combination, text)) for text in plan.texts()])
        return Audit.in_memory(AuditFile(AuditHeader(plan, records, datetime.now(UTC), plan.setup.settings), results))

    def _detect(self, maskers: Sequence[int], text: str) -> list[Span]:
        name_number = int(re.findall(r"\d+", text)[0])
        spans = []
        for masker in maskers:
            if not self._misses[masker, name_number]:
                spans.append(Span(0, text.index(" "), "PERSON", 1))
            if self._hides_word[masker, name_number]:
                word = f"word{masker}"
                spans.append(Span(text.index(word), text.index(word) + len(word), "PERSON", 1))
        return spans


def attempt(scenario_name: str, seed: int) -> AttemptResult:
    """Search for a recipe and validate the best, even against the search's advice, which can only add passes."""
    scenario = SCENARIOS[scenario_name]
    maskers = SimulatedMaskers(scenario, seed)
    table = pd.DataFrame({"name": [f"N{number}" for number in range(2 * POOL)], "team": ["A", "B"] * POOL})
    if scenario.split:
        pool = audited_names = NameSet("Names", table[: 6 * AUDITED], ("team",))
    else:
        pool = NameSet("Names", table, ("team",))
        audited_names = NameSet("Names", table[: 2 * AUDITED], ("team",))
    setup = Setup(names="names.csv", settings=Settings(policy=scenario.policy), selection=Selection(seed=seed))
    plan = make_plan(setup, audited_names, TemplateSet("One", (TEMPLATE,)))
    audit = maskers.audit(plan, [[masker] for masker in range(MASKERS)])

    holdout = make_holdout(plan, audit.settings, HoldoutSource(plan, ("team",), setup.names, pool, setup.selection))
    search = RecipeSearch(audit, maskers_of(audit, [None] * MASKERS), holdout)
    best = search.best[0]

    names, per_name = validation.choose_sample(search, best)
    validation_plan = validation.validation_plan(search, names, per_name, setup.maskers)
    combination = [search.maskers.index(step.masker) for step in best.recipe.masker_steps]
    validated = AuditResults(maskers.audit(validation_plan, [combination])).maskers[0]
    verdict = validated.verdict()
    return AttemptResult(
        looked_fine=best.outlook != "over a limit",
        passed=verdict is not None and verdict.decision == "pass",
        validated_fnr=validated.outcomes().fnr,
    )


def main() -> None:
    """Print a Markdown table with a row for each scenario."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    print("| Every masker has | The best recipe looks within the limits | The proof passes |\n|---|--:|--:|")
    for name in SCENARIOS:
        looked_fine, passed, _ = np.mean([attempt(name, seed) for seed in range(runs)], axis=0)
        print(f"| {name} | {looked_fine:.0%} | {passed:.1%} |", flush=True)


if __name__ == "__main__":
    main()
