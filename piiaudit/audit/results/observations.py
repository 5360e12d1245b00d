"""This module defines all that a verdict is worked out from, as one plain value with no sentence in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from piiaudit.audit.scoring.outcomes import Outcomes

# What a check measures. The policy's own checks are of a "group" or of the "other people", and the rest are guards.
Part = Literal[
    "group",
    "other people",
    "small group",
    "no group",
    "intersection",
    "language",
    "kind of text",
    "slots found by others",
    "variant",
    "second answers",
]
Cause = Literal[
    "unscored",
    "too few off the deny list",
    "wide masks",
    "several models",
    "misplaced results",
    "scores over 1",
    "own slots only",
    "unchecked messages",
    "unjoined output",
    "module not run",
    "module failed",
    "module differs",
]


class Blocker(NamedTuple):
    """A check without an interval that was not met. It never fails a masker, but it rules out a pass."""

    cause: Cause
    # The share, count or score that was found.
    value: float
    # Where it was found, as in a `Check`. A cause that concerns the whole run leaves these as they are.
    part: Part = "group"
    by: str = ""
    group: str = ""


@dataclass(frozen=True, eq=False)
class Observations:
    """What was seen of one masker in an audit. Only `audited` is needed, since not every audit has the rest."""

    # The audited names as they are written.
    audited: Outcomes
    other_people: Outcomes | None = None
    # By the id of each variant that was run.
    variants: Mapping[str, Outcomes] = field(default_factory=dict)
    # The audited cases that were asked about twice, judged by the second answer.
    second_answers: Outcomes | None = None
    # For each heading under which the templates differ, such as language, each template's kind.
    kinds: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The templates whose slot the masker's own model had proposed.
    self_found: Sequence[int] = ()
    # The rows of the name table that are on the masker's deny list.
    deny_listed: Sequence[int] = ()
    # The source counts its attributes apart, so a row has only one of them and none can be crossed.
    counted_apart: bool = False
    # What was wrong with the run itself.
    blockers: tuple[Blocker, ...] = ()

    @property
    def on_deny_list(self) -> np.ndarray:
        """A flag for each of the audited names: the verdict must hold without it, because a deny list has it.

        A closed list has no newcomers, so its deny list counts in full and no name is flagged.
        """
        if self.audited.closed_list:
            return np.zeros(len(self.audited.people), bool)
        return np.asarray(self.audited.people.index.isin(self.deny_listed))

    def of_names(self, rows: Sequence[int] | np.ndarray) -> "Observations":
        """Keep what was seen of these rows of the name table, and of the other people in their sentences.

        Some of a closed list are no longer everybody, so they are judged as a sample.
        """

        def kept(outcomes: Outcomes) -> Outcomes:
            return outcomes.of_people(outcomes.people.index.isin(rows))

        audited = kept(self.audited)
        others = self.other_people
        if others is not None and audited.as_written:  # their rows are conversations, and not names
            others = others.in_cases(np.isin(others.sentence, audited.sentence))
        elif others is not None:
            others = kept(others)
        return replace(
            self,
            audited=audited,
            other_people=others,
            variants={variant: kept(outcomes) for variant, outcomes in self.variants.items()},
            second_answers=None if self.second_answers is None else kept(self.second_answers),
        )
