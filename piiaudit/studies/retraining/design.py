"""Setting up a retraining: the split, the texts that the masker reads, and the material for training."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from piiaudit.engine.store import LOCAL, Run
from piiaudit.engine.stored import StoredPlan, StoreKey
from piiaudit.engine.study import RETRAINING
from piiaudit.errors import InputError
from piiaudit.inputs.texts import TextChoices
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import Progress, silent
from piiaudit.studies.passages import saved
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
    model_config = ConfigDict(frozen=True, extra="forbid")

    passages: str = "policy"
    reading: TextChoices = TextChoices()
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
    """The training side of the split."""

    annotated: bool
    passages: list[Passage]
    rosters: list[Roster]
    companions: Roster
    seed: int

    def originals(self) -> list[FilledPassage]:
        return _originals(self.passages, self.annotated, self.companions, TRAINING_FILLS, f"{self.seed}/train")

    def synthetic(self, titles: Sequence[str]) -> list[FilledPassage]:
        """For each original text, one copy for each of these sets."""
        rosters = [roster for roster in self.rosters if roster.title in titles]
        fills = 1 if self.annotated else TRAINING_FILLS
        return fill(self.passages, rosters, self.companions, fills=fills, seed=f"{self.seed}/synthetic")


MATERIAL = StoreKey[TrainingMaterial]("material", TrainingMaterial)


@dataclass(frozen=True)
class RetrainDesign:
    plan: RetrainPlan
    cases: list[FilledPassage]
    material: TrainingMaterial


def design(setup: RetrainSetup, progress: Progress = silent) -> RetrainDesign:
    if setup.worst >= len(set(setup.sets)):
        raise InputError(
            f"To train on the {setup.worst} worst-served name sets and compare them with the rest, at least "
            f"{setup.worst + 1} sets are needed, and there are {len(set(setup.sets))}. Add sets, or train on fewer."
        )
    saved.check_size(len(setup.sets) * setup.mentions)
    source = load_passages(setup.passages, progress, setup.reading)
    rosters = load_rosters(setup.sets, setup.seed, progress)
    parts = split(source, list(rosters.by_spec.values()), rosters.companions, setup.seed)
    train, test = parts.train, parts.test
    choosing = _synthetic(train, setup.mentions, f"{setup.seed}/choose")
    cases = [
        *choosing,
        *_synthetic(test, setup.mentions, f"{setup.seed}/test"),
        *_originals(test.passages, source.annotated, test.companions, TEST_FILLS, f"{setup.seed}/test"),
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
        notes=[source.understood.sentence, *source.notes, *rosters.notes],
    )
    material = TrainingMaterial(
        annotated=source.annotated,
        passages=train.passages,
        rosters=train.rosters,
        companions=train.companions,
        seed=setup.seed,
    )
    return RetrainDesign(plan, cases, material)


def create_retraining(made: RetrainDesign, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
    title = f"Retraining on {made.plan.passages_title}"
    maskers = [made.plan.setup.masker]
    with saved.saving(made.plan, title, made.cases, maskers, owner=owner, use_cache=use_cache) as (draft, run):
        draft.put(MATERIAL, made.material)
    return run


def _originals(
    passages: Sequence[Passage], annotated: bool, common: Roster, fills: int, seed: str
) -> list[FilledPassage]:
    if annotated:
        return [as_written(passage, ORIGINAL) for passage in passages]
    return fill(passages, [Roster(ORIGINAL, common.people)], common, fills=fills, seed=seed)


def _synthetic(side: Side, mentions: int, seed: str) -> list[FilledPassage]:
    """Every set in the same passages, repeated or sampled to hold about `mentions` names a set."""
    named = [passage for passage in side.passages if passage.mentions]
    wanted = mentions / sum(len(passage.mentions) for passage in named)
    if wanted < 1:
        named = random.Random(seed).sample(named, min(len(named), max(5, round(len(named) * wanted))))
    return fill(named, side.rosters, side.companions, fills=max(1, round(wanted)), seed=seed)
