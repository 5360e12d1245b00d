"""The design of a retraining has its split, the texts that the masker reads, and the material for training."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from piiaudit.engine.store import LOCAL, Run
from piiaudit.engine.stored import StoredPlan, StoreKey
from piiaudit.engine.study import RETRAINING
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import Progress, silent
from piiaudit.studies.passages import stored_cases
from piiaudit.studies.passages.design import SetRecord
from piiaudit.studies.passages.filling import Roster, as_written, fill
from piiaudit.studies.passages.model import FilledPassage, Passage
from piiaudit.studies.passages.name_sets import DEFAULT_SETS, load_rosters
from piiaudit.studies.passages.sources import load_passages
from piiaudit.studies.retraining.split import Side, split
from piiaudit.studies.retraining.training import choose_base

# The group of the texts that hold no name from a name set.
ORIGINAL = "As written"
# Passages written with slots have no names of their own, so each is filled this often with common US names.
TRAINING_FILLS = 4
TEST_FILLS = 10


class RetrainSetup(BaseModel):
    """The set-up is what a user chooses for a retraining."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    passages: str = "policy"
    reading: ReadingOptions = ReadingOptions()
    sets: tuple[str, ...] = DEFAULT_SETS
    masker: str = DEFAULT_MASKER
    # None: the masker's own spaCy pipeline, or else a blank one.
    base: str | None = None
    worst: int = Field(default=4, ge=1)
    seeds: int = Field(default=3, ge=2, le=50)
    steps: int = Field(default=200, ge=1)
    # About how many names each set has in the choosing texts, and again in the test texts.
    mentions: int = Field(default=600, ge=10)
    seed: int = Field(default=0, ge=0)


class RetrainPlan(StoredPlan):
    """The plan is what a saved retraining records of its set-up and of how the passages were divided."""

    KIND: ClassVar[str] = RETRAINING

    setup: RetrainSetup
    passages_title: str
    annotated: bool
    base: str
    sets: list[SetRecord]
    training_passages: int
    test_passages: int
    dropped_passages: int
    # The run's cases: first those that choose the worst-served sets, then the test.
    choosing_cases: int
    notes: list[str]

    def not_kept(self) -> tuple[str, ...]:
        return self.setup.sets


class TrainingMaterial(BaseModel):
    """The material is the training side of the split. It becomes texts once the worst-served sets are known."""

    annotated: bool
    passages: list[Passage]
    rosters: list[Roster]
    companions: Roster
    seed: int

    def originals(self) -> list[FilledPassage]:
        """Return the training texts with their own names, or with common US names if they have none."""
        return _originals(
            self.passages, self.companions, annotated=self.annotated, fills=TRAINING_FILLS, seed=f"{self.seed}/train"
        )

    def synthetic(self, titles: Sequence[str]) -> list[FilledPassage]:
        """Return one copy of each original text for each of the name sets with these titles."""
        rosters = [roster for roster in self.rosters if roster.title in titles]
        fills = 1 if self.annotated else TRAINING_FILLS
        return fill(self.passages, rosters, self.companions, fills=fills, seed=f"{self.seed}/synthetic")


MATERIAL = StoreKey[TrainingMaterial]("material", TrainingMaterial)


@dataclass(frozen=True)
class RetrainDesign:
    """A design is a retraining that is ready to be saved. Its `cases` are the texts that the masker reads."""

    plan: RetrainPlan
    cases: list[FilledPassage]
    material: TrainingMaterial


def design(setup: RetrainSetup, progress: Progress = silent) -> RetrainDesign:
    """Load and split the passages and names, and make the texts for choosing the sets and for the test."""
    if setup.worst >= len(set(setup.sets)):
        raise InputError(
            f"To train on the {setup.worst} worst-served name sets and compare them with the rest, at least "
            f"{setup.worst + 1} sets are needed, and there are {len(set(setup.sets))}. Add sets, or train on fewer."
        )
    stored_cases.check_size(len(setup.sets) * setup.mentions)
    source = load_passages(setup.passages, progress, setup.reading)
    rosters = load_rosters(setup.sets, setup.seed, progress)
    parts = split(source, list(rosters.by_spec.values()), rosters.companions, setup.seed)
    train = parts.train
    test = parts.test
    choosing = _fill_with_every_set(train, setup.mentions, f"{setup.seed}/choose")
    test_seed = f"{setup.seed}/test"
    cases = [
        *choosing,
        *_fill_with_every_set(test, setup.mentions, test_seed),
        *_originals(test.passages, test.companions, annotated=source.annotated, fills=TEST_FILLS, seed=test_seed),
    ]
    plan = RetrainPlan(
        setup=setup,
        passages_title=source.title,
        annotated=source.annotated,
        base=choose_base(setup.base, setup.masker, progress),
        sets=[SetRecord.of(spec, rosters) for spec in rosters.by_spec],
        training_passages=len(train.passages),
        test_passages=len(test.passages),
        dropped_passages=parts.dropped,
        choosing_cases=len(choosing),
        notes=[source.how_read.summary, *source.notes, *rosters.notes],
    )
    material = TrainingMaterial(
        annotated=source.annotated,
        passages=train.passages,
        rosters=train.rosters,
        companions=train.companions,
        seed=setup.seed,
    )
    return RetrainDesign(plan, cases, material)


def create_retraining(planned: RetrainDesign, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
    """Save a design as a new run, without starting it."""
    title = f"Retraining on {planned.plan.passages_title}"
    maskers = [planned.plan.setup.masker]
    with stored_cases.saving(planned.plan, title, planned.cases, maskers, owner=owner, use_cache=use_cache) as (
        draft,
        run,
    ):
        draft.put(MATERIAL, planned.material)
    return run


def _originals(
    passages: Sequence[Passage], common_names: Roster, *, annotated: bool, fills: int, seed: str
) -> list[FilledPassage]:
    if annotated:
        return [as_written(passage, ORIGINAL) for passage in passages]
    return fill(passages, [Roster(ORIGINAL, common_names.people)], common_names, fills=fills, seed=seed)


def _fill_with_every_set(side: Side, mentions: int, seed: str) -> list[FilledPassage]:
    """Put every set into the same passages, repeated or sampled to hold about `mentions` names a set."""
    named = [passage for passage in side.passages if passage.mentions]
    fills_needed = mentions / sum(len(passage.mentions) for passage in named)
    if fills_needed < 1:
        named = random.Random(seed).sample(named, min(len(named), max(5, round(len(named) * fills_needed))))
    return fill(named, side.rosters, side.companions, fills=max(1, round(fills_needed)), seed=seed)
