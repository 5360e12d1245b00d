"""Measures how often the whole of `fix` ends in a pass when every recipe is just over a limit.

A second table says how often a good recipe is confirmed on a closed list of 790 people.

python -m benchmarks.fixing [--runs 300]
"""

import argparse
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.audit.as_written.message_plan import make_message_plan, message_digest
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import PolicyLimits, Settings, Setup
from piiaudit.corpus import people, seeded
from piiaudit.corpus.model import TESTED_SHARE, NameSet, PartRange, Selection, Template, TemplateSet
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord
from piiaudit.fix import validation
from piiaudit.fix.available_maskers import maskers_of
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.holdout_messages import hold_back_messages
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.fix.holdout_templates import make_holdout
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
    # Whether each person has a real message, in place of the template.
    as_written: bool = False
    closed_list: bool = False


SCENARIOS = {
    "miss rate 10.1%, limit 10": Scenario((0.101, 0.101), 1, PolicyLimits(max_gap=1)),
    "one group at 10.1%": Scenario((0.101, 0.02), 1, PolicyLimits(max_gap=1)),
    "one group at 10.1%, split": Scenario((0.101, 0.02), 1, PolicyLimits(max_gap=1), split=True),
    "one group at 10.2%, closed list": Scenario(
        (0.101, 0.02), 1, PolicyLimits(max_gap=1), split=True, closed_list=True
    ),
    "one group at 10.1%, real messages": Scenario(
        (0.101, 0.02), 1, PolicyLimits(max_gap=1), split=True, as_written=True
    ),
    "one group at 10.2%, real messages of a closed list": Scenario(
        (0.101, 0.02), 1, PolicyLimits(max_gap=1), split=True, as_written=True, closed_list=True
    ),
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
        if scenario.closed_list:  # the truth is then the rate on the list itself, which must be over the limit
            for group, rate in enumerate(scenario.missed):
                misses = np.arange(3 * AUDITED) < math.ceil(rate * 3 * AUDITED)
                self._misses[:, group : 6 * AUDITED : 2] = [random.permutation(misses) for _ in range(MASKERS)]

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
    pool = NameSet("Names", table[: 6 * AUDITED] if scenario.split else table, ("team",))
    settings = Settings(policy=scenario.policy, closed_list=scenario.closed_list)
    setup = Setup(names="names.csv", settings=settings, selection=Selection(seed=seed))
    if scenario.as_written:
        plan = _plan_of_messages(setup, pool, [TEMPLATE])
    else:
        audited = pool.table.assign(**{TESTED_SHARE: 1.0}) if scenario.split else table[: 2 * AUDITED]
        plan = make_plan(setup, replace(pool, table=audited), TemplateSet("One", (TEMPLATE,)))
    audit = maskers.audit(plan, [[masker] for masker in range(MASKERS)])

    holdout = _holdout(plan, pool)
    search = RecipeSearch(audit, maskers_of(audit, [None] * MASKERS), holdout)
    best = search.best[0]

    validation_plan = validation.design(search, best)
    combination = [search.maskers.index(step.masker) for step in best.recipe.masker_steps]
    return _result(best, maskers.audit(validation_plan, [combination]))


def _plan_of_messages(setup: Setup, names: NameSet, templates: Sequence[Template]) -> Plan:
    """Plan an audit of real messages, in which each person has one message like each template."""
    everyone = people.from_rows(names.title, names.table, names.attributes, "", ())
    listed = people.draw(everyone, names.attributes, None, 0)
    messages = []
    rows = []
    for row, name in enumerate(listed.table["name"]):
        for template in templates:
            text = template.fill(name)
            mentions = tuple(PartRange(0, *place) for place in template.name_ranges(name))
            messages.append(Template((text,), ((),), people=(mentions,), digest=message_digest(text)))
            rows.append([row])
    return make_message_plan(setup, listed, TemplateSet("Messages", tuple(messages)), rows)[0]


def _holdout(plan: Plan, pool: NameSet) -> Holdout:
    setup = plan.setup
    if plan.as_written:
        return hold_back_messages(plan, setup.settings)
    return make_holdout(plan, setup.settings, HoldoutSource(plan, ("team",), setup.names, pool, setup.selection))


def closed_list_attempt(missed: float, as_written: bool, seed: int) -> AttemptResult:
    """Fix an audit of 790 people in 11 groups, with a masker that misses this share of the texts at random.

    Each person is in 4 of 40 templates, or in 3 real messages.
    """
    table = pd.DataFrame({"name": [f"N{n}" for n in range(790)], "team": [f"T{n % 11}" for n in range(790)]})
    names = NameSet("Customers", table, ("team",))
    templates = tuple(parse_template(f"{{name}} wrote note {number}") for number in range(40))
    setup = Setup(
        names="names.csv",
        per_name=4,
        settings=Settings(closed_list=True, scope="these"),
        selection=Selection(seed=seed),
    )
    if as_written:
        plan = _plan_of_messages(setup, names, templates[:3])
    else:
        plan = make_plan(
            setup, replace(names, table=table.assign(**{TESTED_SHARE: 1.0})), TemplateSet("Notes", templates)
        )

    def detect(text: str) -> list[Span]:
        return [] if seeded.uniform(seed, text) < missed else [Span(0, text.index(" "), "PERSON", 1)]

    def run(plan: Plan) -> Audit:
        header = AuditHeader(plan, [MaskerRecord("python:m:m", "m", (USUAL,))], datetime.now(UTC), plan.setup.settings)
        return Audit.in_memory(AuditFile(header, [[codec.encode(detect(text)) for text in plan.texts()]]))

    audit = run(plan)
    search = RecipeSearch(audit, maskers_of(audit, [None]), _holdout(plan, names))
    return _result(search.best[0], run(validation.design(search, search.best[0])))


def _result(best: Candidate, validation_audit: Audit) -> AttemptResult:
    validated = AuditResults(validation_audit).maskers[0]
    verdict = validated.verdict()
    return AttemptResult(
        looked_fine=best.outlook != "over a limit",
        passed=verdict is not None and verdict.decision == "pass",
        validated_fnr=validated.outcomes().fnr,
    )


def main() -> None:
    """Print the two tables as Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    print("| Every masker has | The best recipe looks within the limits | The proof passes |\n|---|--:|--:|")
    for name in SCENARIOS:
        looked_fine, passed, _ = np.mean([attempt(name, seed) for seed in range(runs)], axis=0)
        print(f"| {name} | {looked_fine:.0%} | {passed:.1%} |", flush=True)
    print("\n| On a closed list of 790, it misses | It looks within the limits | The proof passes |\n|---|--:|--:|")
    for as_written, text in ((False, "templates"), (True, "real messages")):
        for missed in (0, 0.005, 0.01, 0.02):
            results = [closed_list_attempt(missed, as_written, seed) for seed in range(runs)]
            looked_fine, passed, _ = np.mean(results, axis=0)
            print(f"| {missed:.1%} in {text} | {looked_fine:.0%} | {passed:.0%} |", flush=True)


if __name__ == "__main__":
    main()
