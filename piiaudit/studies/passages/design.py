"""Sets up a passage study: from the user's choices to its plan, its filled passages and a saved run."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from piiaudit.engine.store import LOCAL, Run
from piiaudit.engine.stored import StoredPlan
from piiaudit.engine.study import PASSAGES
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.presentation.wording import count
from piiaudit.progress import Progress, silent
from piiaudit.studies.passages import stored_cases
from piiaudit.studies.passages.filling import fill
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.name_sets import DEFAULT_SETS, Rosters, load_rosters
from piiaudit.studies.passages.sources import load_passages


class PassageSetup(BaseModel):
    """What the user chooses for a passage study."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    passages: str = "policy"
    reading: ReadingOptions = ReadingOptions()
    sets: tuple[str, ...] = DEFAULT_SETS
    maskers: tuple[str, ...] = (DEFAULT_MASKER,)
    fills: int = Field(default=50, ge=1)
    seed: int = Field(default=0, ge=0)


class SetRecord(BaseModel):
    """What a saved study keeps about one of its name sets."""

    spec: str
    title: str
    supplies: str
    # 0 where it was not recorded.
    people: int = 0
    # As `Roster.worth`.
    worth: float = 1.0
    # How many of the set's names are not among its people, by reason.
    left_out: dict[str, int] = Field(default_factory=dict)

    @classmethod
    def of(cls, spec: str, rosters: Rosters) -> "SetRecord":
        """Describe the set that the spec names."""
        roster = rosters.by_spec[spec]
        return cls(
            spec=spec,
            title=roster.title,
            supplies=roster.supplies,
            people=len(roster.people),
            worth=roster.worth,
            left_out=rosters.left_out.get(spec, {}),
        )


class PassagePlan(StoredPlan):
    """The stored description of a passage study, without its texts."""

    KIND: ClassVar[str] = PASSAGES

    setup: PassageSetup
    passages_title: str
    passages: int
    sets: list[SetRecord]
    notes: list[str]
    threshold: float = 0.0
    # The titles of the sets to test against each other. Empty: the usual pairs.
    pairs: list[tuple[str, str]] = Field(default_factory=list)

    def not_kept(self) -> tuple[str, ...]:
        return self.setup.sets


@dataclass(frozen=True)
class PassageDesign:
    """A passage study that is ready to be saved: its plan, and the texts for the maskers."""

    plan: PassagePlan
    cases: list[FilledPassage]


def design(setup: PassageSetup, progress: Progress = silent) -> PassageDesign:
    """Read the passages and name sets, and fill every passage with names from every set."""
    if not setup.sets:
        raise InputError("No name set is chosen. Pick at least one.")
    source = load_passages(setup.passages, progress, setup.reading)
    rosters = load_rosters(setup.sets, setup.seed, progress)
    passages = [passage for passage in source.passages if passage.mentions]
    stored_cases.check_size(len(passages) * len(rosters.by_spec) * setup.fills)
    notes = [source.how_read.summary, *source.notes, *rosters.notes]
    if nameless := len(source.passages) - len(passages):
        notes.append(f"Passages left out because they name nobody: {nameless:,}.")
    plan = PassagePlan(
        setup=setup,
        passages_title=source.title,
        passages=len(passages),
        sets=[SetRecord.of(spec, rosters) for spec in rosters.by_spec],
        notes=notes,
    )
    cases = fill(passages, list(rosters.by_spec.values()), rosters.companions, fills=setup.fills, seed=str(setup.seed))
    return PassageDesign(plan, cases)


def create_study(study: PassageDesign, *, owner: str = LOCAL, use_cache: bool = True) -> Run:
    """Save a designed study as a run that has not started."""
    plan = study.plan
    title = f"{count(len(plan.sets), 'name set')} in {plan.passages_title}"
    with stored_cases.saving(plan, title, study.cases, plan.setup.maskers, owner=owner, use_cache=use_cache) as (
        _,
        run,
    ):
        return run
