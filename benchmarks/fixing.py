"""How often the whole of `fix` ends in a pass when every recipe is just over a limit.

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
from piiaudit.corpus.templates import parse_template
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord
from piiaudit.fix import available_maskers, validation
from piiaudit.fix.holdout import make_holdout
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.base import Span
from piiaudit.name_labels import USUAL

MASKERS, POOL, AUDITED = 6, 3000, 150
# Each masker has a word of its own to hide needlessly, a sixth of the other text. Two together break that limit.
TEMPLATE = parse_template("{name} " + " ".join(f"word{number}" for number in range(MASKERS)))


class Scenario(NamedTuple):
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


class Result(NamedTuple):
    looked_fine: bool
    passed: bool
    proved: float


def attempt(name: str, seed: int) -> Result:
    """The first recipe is proved even where the search advises against it, which can only add passes."""
    scenario, random = SCENARIOS[name], np.random.default_rng(seed)
    table = pd.DataFrame({"name": [f"N{number}" for number in range(2 * POOL)], "team": ["A", "B"] * POOL})
    missed = random.random((MASKERS, 2 * POOL)) < np.tile(scenario.missed, POOL)
    needless = random.random((MASKERS, 2 * POOL)) < scenario.needless

    def spans(masker: int, text: str) -> list[Span]:
        number, start = int(re.findall(r"\d+", text)[0]), text.index(f"word{masker}")
        found = [Span(0, text.index(" "), "PERSON", 1)] * int(not missed[masker, number])
        return found + [Span(start, start + 5, "PERSON", 1)] * int(needless[masker, number])

    def audited(plan: Plan, teams: Sequence[Sequence[int]]) -> Audit:
        records = [MaskerRecord(f"python:m:m{at}", f"m{at}", (USUAL,)) for at in range(len(teams))]
        results: list[list[str | None]] = [
            [codec.encode([span for masker in team for span in spans(masker, text)]) for text in plan.texts()]
            for team in teams
        ]
        return Audit.in_memory(AuditFile(AuditHeader(plan, records, datetime.now(UTC), plan.setup.settings), results))

    everyone = NameSet("Names", table[: 6 * AUDITED] if scenario.split else table, ("team",))
    first = everyone if scenario.split else NameSet("Names", table[: 2 * AUDITED], ("team",))
    setup = Setup(names="names.csv", settings=Settings(policy=scenario.policy), selection=Selection(seed=seed))
    audit = audited(make_plan(setup, first, TemplateSet("One", (TEMPLATE,))), [[at] for at in range(MASKERS)])
    kept = make_holdout(
        audit.plan, audit.settings, HoldoutSource(audit.plan, ("team",), setup.names, everyone, setup.selection)
    )
    search = RecipeSearch(audit, available_maskers.sources_of(audit, [None] * MASKERS), kept)
    chosen = search.best[0]
    plan = validation.validation_plan(search, *validation.design(search, chosen), setup.maskers)
    proof = AuditResults(audited(plan, [[search.sources.index(way.source) for way in chosen.ways]]))
    verdict = proof.maskers[0].verdict()
    return Result(
        chosen.outlook != "over a limit", bool(verdict and verdict.decision == "pass"), proof.maskers[0].outcomes().fnr
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    print("| Every masker has | The best recipe looks within the limits | The proof passes |\n|---|--:|--:|")
    for name in SCENARIOS:
        looked_fine, passed, _ = np.mean([attempt(name, seed) for seed in range(runs)], axis=0)
        print(f"| {name} | {looked_fine:.0%} | {passed:.1%} |", flush=True)


if __name__ == "__main__":
    main()
