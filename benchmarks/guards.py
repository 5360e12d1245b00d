"""Measure what the guards cost, on made-up maskers whose true miss rates are known.

It gives the share of wrong Fails for a masker that is just at the limit, early looks included, and the share of
passes for one that misses 3% everywhere, by the rules without guards and with them. It starts with the CPU
time of one verdict on a large audit.

python -m benchmarks.guards [AUDITS]
"""

import sys
import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from piiaudit.audit.results.early_fail import LEVEL, SHARES
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.verdict import verdict
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, Outcomes
from piiaudit.audit.setup import PolicyLimits, Scope
from piiaudit.decisions.first_rules import verdict_by_first_rules

POLICY = PolicyLimits()
LIMIT = POLICY.max_fnr
LOW_RATE = 0.03
GROUPINGS = ("race", "gender")
# The correlation between two cases of one name, on the normal scale. About a third of the variance is then the names'.
NAME_CORRELATION = 0.7
# The standard deviation of the logarithm of a template's miss rate. The hardest of 60 has about 6 times the mean.
TEMPLATE_SPREAD = 0.9
PARTS = (
    "group",
    "other people",
    "language",
    "kind of text",
    "intersection",
    "small group",
    "no group",
    "variant",
    "second answers",
    "off a deny list",
    "all parts",
    "all parts, with a useless deny list",
)


@dataclass(frozen=True)
class Design:
    """The size and make-up of a simulated audit."""

    per_group: int = 200
    small_groups: int = 1
    templates: int = 60
    per_name: int = 4
    kinds: int = 6
    scope: Scope = "these"
    # Each case is a message of its own, and people have unequal numbers of them.
    as_written: bool = False
    # Whether every language and kind of text has exactly its rate. If not, only all the text together has.
    even_kinds: bool = True
    # The share of the templates that name another person.
    with_others: float = 1 / 3


def _people(rng: np.random.Generator, design: Design) -> pd.DataFrame:
    """Return four large groups, some small ones of 10 and 30 names with no group, in a random order."""
    small = [f"small {number}" for number in range(design.small_groups)]
    race = np.concatenate([np.repeat(list("ABCD"), design.per_group), np.repeat(small, 10), np.repeat("", 30)])
    gender = np.resize(["F", "M"], len(race))
    order = rng.permutation(len(race))
    return pd.DataFrame({"race": race[order], "gender": gender[order], "weight": 1.0})


def _cases(rng: np.random.Generator, design: Design, people: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the person and the template of each case."""
    if design.as_written:
        person = np.repeat(np.arange(people), rng.geometric(1 / design.per_name, people))
        return person, np.arange(len(person))
    dealt = np.sort(rng.random((people, design.templates)).argsort(axis=1)[:, : design.per_name], axis=1)
    return np.repeat(np.arange(people), design.per_name), dealt.ravel()


def _hardness(rng: np.random.Generator, design: Design, strata: np.ndarray) -> np.ndarray:
    """Return each template's miss rate as a multiple of the mean. `strata` numbers its language and kind."""
    hardness = rng.lognormal(-(TEMPLATE_SPREAD**2) / 2, TEMPLATE_SPREAD, len(strata))
    if design.scope == "similar":  # the mean is then that of all such text, and not of these templates
        return hardness
    if not design.even_kinds:
        strata = np.zeros_like(strata)
    return np.asarray(hardness / (np.bincount(strata, hardness) / np.maximum(np.bincount(strata), 1))[strata])


def simulate(rng: np.random.Generator, design: Design, at_limit: str = "") -> Observations:
    """Audit a masker that misses `LOW_RATE`, but is just at the limit in the part that `at_limit` names."""
    people = _people(rng, design)
    person, template = _cases(rng, design, len(people))
    numbers = np.arange(len(person) if design.as_written else design.templates)
    kind = numbers % design.kinds
    is_german = numbers < len(numbers) // 10
    hardness = _hardness(rng, design, 2 * kind + is_german)[template]
    name_luck = rng.normal(size=len(people))
    race = people["race"].to_numpy()[person]
    is_listed = rng.random(len(people)) < 0.5

    def outcomes(rates: np.ndarray | float, luck: np.ndarray = name_luck) -> Outcomes:
        latent = NAME_CORRELATION**0.5 * luck[person] + (1 - NAME_CORRELATION) ** 0.5 * rng.normal(size=len(person))
        missed = special.ndtr(latent) < rates * hardness
        return Outcomes(
            people,
            person,
            template,
            sentence=np.arange(len(person)),
            outcome=np.where(missed, LEAKED, HIDDEN),
            missed=missed,
            over_masked=np.zeros(len(person), int),
            outside=np.full(len(numbers), 100),
            unit="person" if design.as_written else "name",
            scope=design.scope,
            as_written=design.as_written,
        )

    elsewhere = LIMIT if at_limit.startswith("all parts") else LOW_RATE
    rates = {
        # The gap to the other groups is then just at its limit too.
        "group": np.where(race == "A", LIMIT, LIMIT - POLICY.max_gap),
        "language": np.where(is_german[template], LIMIT, elsewhere),
        "kind of text": np.where(kind[template] == 0, LIMIT, elsewhere),
        "intersection": np.where((race == "A") & (people["gender"].to_numpy()[person] == "F"), LIMIT, elsewhere),
        "small group": np.where(race == "small 0", LIMIT, elsewhere),
        "no group": np.where(race == "", LIMIT, elsewhere),
        "off a deny list": np.where(is_listed[person], 0, LIMIT),
    }.get(at_limit, elsewhere)

    def rates_for(part: str) -> np.ndarray | float:
        return LIMIT if at_limit == part else rates

    # Whole kinds of text name other people, so that their rate there is the one intended.
    others = outcomes(LIMIT if at_limit == "other people" else elsewhere, rng.normal(size=len(people)))
    others = others.in_cases(kind[template] < design.with_others * design.kinds)
    if design.as_written:
        others = replace(others, as_written=False, scope="these")
    second_answers = outcomes(rates_for("second answers")).in_cases(rng.random(len(person)) < 100 / len(person))
    return Observations(
        audited=outcomes(rates),
        other_people=others if design.with_others else None,
        variants={"lower": outcomes(rates_for("variant"))},
        second_answers=second_answers,
        kinds={"language": np.where(is_german, "German", "English").tolist(), "kind": kind.astype(str).tolist()},
        deny_listed=np.flatnonzero(is_listed).tolist() if "deny list" in at_limit else (),
    )


def ever_fails(seen: Observations) -> bool:
    """Return whether the final verdict or any early look is a Fail."""
    names = len(seen.audited.people)
    looks = (seen.of_names(np.arange(int(share * names))) for share in SHARES)
    if verdict(seen, GROUPINGS, POLICY).failed:
        return True
    return any(verdict(look, GROUPINGS, POLICY, level=LEVEL).failed for look in looks)


def wrong_fails(design: Design, at_limit: str, audits: int) -> float:
    """Return the share of audits that fail a masker which is just at the limit in this part."""
    rng = np.random.default_rng(1)
    return sum(ever_fails(simulate(rng, design, at_limit)) for _ in range(audits)) / audits


def passes(design: Design, audits: int) -> tuple[float, float]:
    """Return the share of audits that pass a masker which misses `LOW_RATE`: without guards, and with them."""
    rng = np.random.default_rng(2)
    without = with_guards = 0
    for _ in range(audits):
        seen = simulate(rng, design)
        without += verdict_by_first_rules(seen.audited, GROUPINGS, POLICY).decision == "pass"
        with_guards += verdict(seen, GROUPINGS, POLICY).decision == "pass"
    return without / audits, with_guards / audits


def verdict_seconds(design: Design) -> tuple[float, float]:
    """Return the CPU seconds that one verdict takes: without guards, and with them."""
    seen = simulate(np.random.default_rng(3), design)
    start = time.process_time()
    verdict_by_first_rules(seen.audited, GROUPINGS, POLICY)
    halfway = time.process_time()
    verdict(seen, GROUPINGS, POLICY)
    return halfway - start, time.process_time() - halfway


def print_speed() -> None:
    """Print how long a verdict takes with many groups, and with many real messages."""
    messages = Design(per_group=6_250, kinds=50, as_written=True, scope="similar")
    designs = {
        "300 groups": Design(small_groups=296),
        "100,000 messages of 50 kinds": messages,
        "those in 300 groups": replace(messages, small_groups=296),
    }
    for title, design in designs.items():
        without, with_guards = verdict_seconds(design)
        print(f"one verdict, {title}: {without:.2f} s without guards, {with_guards:.2f} s with them")


def main(audits: int) -> None:
    """Print both kinds of figure, each from this many audits."""
    print_speed()
    large = Design(per_group=600)
    similar = replace(large, templates=300, scope="similar")
    real = replace(large, as_written=True, scope="similar")
    designs = {
        "200 names a group": Design(),
        "400 names a group": Design(per_group=400),
        "600 names a group": large,
        "kinds of text that differ by chance": replace(large, even_kinds=False),
        "20 kinds of 3 templates that differ by chance": replace(large, kinds=20, even_kinds=False),
        "50 small groups": replace(large, small_groups=50),
        "text like 300 templates": similar,
        "other people in a tenth of those": replace(similar, kinds=10, with_others=0.1),
        "real messages": real,
    }
    for title, design in designs.items():
        without, with_guards = passes(design, audits)
        print(f"passes at {LOW_RATE:.0%}, {title}: {without:.1%} without guards, {with_guards:.1%} with them")
    for part in PARTS:
        print(f"wrong Fails, at the limit in {part}: {wrong_fails(Design(), part, audits):.1%}")
    for title in ("50 small groups", "text like 300 templates", "real messages"):
        print(
            f"wrong Fails, at the limit in all parts, {title}: {wrong_fails(designs[title], 'all parts', audits):.1%}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
