"""Simulate how often the intervals hold the truth for a closed list, and for real messages that stand for others.

    python -m benchmarks.populations [--audits 1000]

"Held" is the share of 95% intervals that hold the true figure. "Width" is their mean width over that of the interval
that the true standard error would give, so 1 is as narrow as can be.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from piiaudit.audit.results.samples import miss_samples
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, Outcomes
from piiaudit.audit.setup import Scope

TEMPLATES = 40


class Trial(NamedTuple):
    """One simulated audit of the groups A and B, with their true miss rates."""

    outcomes: Outcomes
    truth: tuple[float, float]


class Coverage(NamedTuple):
    """How well the intervals of one figure did."""

    held: float
    width: float


def outcomes_of(
    people: pd.DataFrame,
    person: np.ndarray,
    template: np.ndarray,
    missed: np.ndarray,
    templates: int,
    **options: Any,
) -> Outcomes:
    """Make the outcomes of an audit of people from its cases, which are in the order of the people."""
    outcome = np.where(missed, LEAKED, HIDDEN)
    cases = (person, template, np.arange(len(person)), outcome, missed, np.zeros(len(person), int))
    return Outcomes(people, *cases, outside=np.full(templates, 10), unit="person", **options)


def chances(effects: np.ndarray, variance: float, rate: float) -> np.ndarray:
    """Turn normal effects of this variance into chances of a miss whose mean is `rate`."""
    return special.ndtr(effects + special.ndtri(rate) * np.sqrt(1 + variance))


def closed_list(
    rng: np.random.Generator, listed: int, tested: int, per_name: int, rate: float, scope: Scope = "these"
) -> Trial:
    """Audit `tested` of each group's `listed` people, each in `per_name` of the templates."""
    by_person = rng.normal(0, 1.5, (2, listed, 1))
    by_template = rng.normal(0, 0.7, TEMPLATES)
    variance = 1.5**2 + 0.7**2
    cells = rng.random((2, listed, TEMPLATES)) < chances(by_person + by_template, variance, rate)
    truth = cells.mean((1, 2))
    if scope == "similar":  # these people, over all the templates that there could be
        threshold = special.ndtri(rate) * np.sqrt(1 + variance)
        truth = special.ndtr((by_person + threshold) / np.sqrt(1 + 0.7**2)).mean((1, 2))
    person = np.repeat(np.arange(2 * tested), per_name)
    template = np.concatenate([np.resize(rng.permutation(TEMPLATES), tested * per_name) for _ in "AB"])
    missed = cells[:, :tested].reshape(-1, TEMPLATES)[person, template]
    people = pd.DataFrame({"group": np.repeat(["A", "B"], tested), "weight": listed / tested})
    outcomes = outcomes_of(people, person, template, missed, TEMPLATES, closed_list=True, scope=scope)
    return Trial(outcomes, (truth[0], truth[1]))


def real_messages(
    rng: np.random.Generator, people: int, mean_messages: float, per_message: int, rate: float, closed: bool = False
) -> Trial:
    """Audit people with unequal numbers of messages, each of which names about `per_message` of them."""
    person = np.repeat(np.arange(2 * people), rng.geometric(1 / mean_messages, 2 * people))
    message = rng.permutation(len(person)) // per_message
    by_person = rng.normal(0, 1, 2 * people)
    by_message = rng.normal(0, 1, message.max() + 1)
    missed = rng.random(len(person)) < chances(by_person[person] + by_message[message], 2, rate)
    truth = np.full(2, rate)
    if closed:
        truth = special.ndtr((by_person + special.ndtri(rate) * np.sqrt(3)) / np.sqrt(2)).reshape(2, -1).mean(1)
    table = pd.DataFrame({"group": np.repeat(["A", "B"], people), "weight": 1.0})
    options = {"scope": "similar", "as_written": True, "closed_list": closed}
    return Trial(outcomes_of(table, person, message, missed, len(by_message), **options), (truth[0], truth[1]))


def coverage(trials: Iterable[Trial]) -> tuple[Coverage, Coverage]:
    """Measure the intervals of one group's rate, and those of the gap between the two."""
    rates = []
    gaps = []
    for outcomes, (first, second) in trials:
        samples = miss_samples(outcomes, outcomes.groups("group"))
        rate = samples["A"].evidence.estimate()
        gap = samples["A"].gap_to(samples["B"]).estimate()
        rates.append(np.array([rate.value, *rate.interval()]) - first)
        gaps.append(np.array([gap.value, *gap.interval()]) - (first - second))
    return _summary(np.array(rates)), _summary(np.array(gaps))


def _summary(distances: np.ndarray) -> Coverage:
    """Sum up how far each estimate and the ends of its interval lay from the truth."""
    error, low, high = distances.T
    held = np.mean((low <= 1e-9) & (high >= -1e-9))
    return Coverage(float(held), float(np.mean(high - low) / (2 * 1.96 * np.sqrt(np.mean(error**2)))))


DESIGNS: dict[str, Callable[..., Trial]] = {
    "Closed, 50 of 100 people, all templates": partial(closed_list, listed=100, tested=50, per_name=TEMPLATES),
    "Closed, 90 of 100 people, all templates": partial(closed_list, listed=100, tested=90, per_name=TEMPLATES),
    "Closed, 200 of 400 people, 4 templates each": partial(closed_list, listed=400, tested=200, per_name=4),
    "Closed, all 70 people, 4 templates each": partial(closed_list, listed=70, tested=70, per_name=4),
    "Closed, all 70 people, 1 template each": partial(closed_list, listed=70, tested=70, per_name=1),
    "Closed, all 70 people, 4 each, similar text": partial(
        closed_list, listed=70, tested=70, per_name=4, scope="similar"
    ),
    "Real, 200 people, a message each": partial(real_messages, people=200, mean_messages=1, per_message=1),
    "Real, 200 people, 3 messages on average": partial(real_messages, people=200, mean_messages=3, per_message=1),
    "Real, 200 people, 3 people a message": partial(real_messages, people=200, mean_messages=1.5, per_message=3),
    "Real, 200 people, 20 people a message": partial(real_messages, people=200, mean_messages=1.5, per_message=20),
    "Real, closed, 3 messages on average": partial(
        real_messages, people=200, mean_messages=3, per_message=2, closed=True
    ),
}


def measure(design: str, rate: float, audits: int) -> tuple[Coverage, Coverage]:
    """Simulate audits of one of `DESIGNS`, for a masker with this miss rate."""
    rng = np.random.default_rng(0)
    return coverage(DESIGNS[design](rng, rate=rate) for _ in range(audits))


def main() -> None:
    """Print the coverage of every design, for a good masker and a poor one."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--audits", type=int, default=1000, help="simulated audits for each row")
    audits = parser.parse_args().audits
    print("| Design, for each of two groups | Missed | Rate: held | Width | Gap: held | Width |")
    print("|---|--:|--:|--:|--:|--:|")
    for design in DESIGNS:
        for rate in (0.03, 0.3):
            cells = (f"{found.held:.1%} | {found.width:.2f}" for found in measure(design, rate, audits))
            print(f"| {design} | {rate:.0%} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
