"""These are the records that a saved run holds beside its texts and results, and the keys that they go by."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, TypeAdapter

from piiaudit import name_labels
from piiaudit.engine import database
from piiaudit.engine.costs import Costs
from piiaudit.maskers.base import Identity
from piiaudit.records import Record

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class StoreKey(Generic[T]):
    """A key names one record of a run, and gives its type. Without a `default`, a run that lacks it is damaged."""

    name: str
    value_type: Any
    default: Any = ...

    @cached_property
    def adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.value_type)


class StoredPlan(BaseModel):
    """A plan says what a study will ask, and is fixed before any masker runs. Each study has one subclass."""

    KIND: ClassVar[str]
    FORMAT: ClassVar[int] = 1

    def to_json(self) -> dict[str, Any]:
        return {"format": self.FORMAT, **self.model_dump(mode="json")}

    def not_kept(self) -> tuple[str, ...]:
        """Return the sources that the plan names and never reads again. An upload among them may expire."""
        return ()

    @classmethod
    def from_json(cls, value: dict[str, Any], what: str) -> Self:
        """Read a stored plan of this format or an older one. `what` names it in an error."""
        version = value.get("format", 1)
        if version > cls.FORMAT:
            raise database.newer_version_error(what)
        if version < cls.FORMAT:
            value = cls.upgrade(value, version)
        return cls.model_validate(value)

    @classmethod
    def upgrade(cls, value: dict[str, Any], version: int) -> dict[str, Any]:
        """Convert a plan of an older format to the current one."""
        raise ValueError(f"there is no format {version}")


class RunHeader(Record):
    """The header has the facts about a run that never change. `size` is the number of its texts."""

    kind: str
    title: str
    owner: str
    created: datetime
    size: int
    use_cache: bool


class RunOptions(Record):
    """The options keep what the user asked for beyond the plan, so that resuming does the same."""

    # Take earlier answers also from maskers that may have changed since.
    reuse: bool = False
    out: Path | None = None
    with_names: bool = True
    # For real messages: put their text into the results folder, and look for names that no list gives.
    with_text: bool = False
    possibly_visible: bool = False
    # The run's own inputs that lie in `out`, which writing the results must spare.
    inputs_in_out: tuple[Path, ...] = ()


@dataclass(frozen=True)
class ReusedAnswers:
    """This counts the answers that came from before this run, with their dates. A cache of format 1 has no dates."""

    count: int = 0
    first: date | None = None
    last: date | None = None
    undated: bool = False

    def plus(self, days: list[date | None]) -> "ReusedAnswers":
        """Return the count with one more answer for each of these days."""
        known = [day for day in (*days, self.first, self.last) if day]
        return ReusedAnswers(
            count=self.count + len(days),
            first=min(known, default=None),
            last=max(known, default=None),
            undated=self.undated or None in days,
        )


@dataclass(frozen=True)
class MaskerRecord:
    """A masker record is what a run knows of one of its maskers, apart from the results."""

    spec: str
    title: str
    person_labels: tuple[str, ...]
    identity: Identity | None = None
    reused: ReusedAnswers = ReusedAnswers()
    costs: Costs = field(default_factory=Costs)
    prompt: str = ""
    # For each text that is asked twice, the second result as encoded. None until it has come.
    second_answers: dict[int, str | None] = field(default_factory=dict)


State = Literal["new", "starting", "running", "stopped", "interrupted", "failed", "done"]


@dataclass(frozen=True)
class Status:
    """The status says how far a run has come, for any process that watches it."""

    state: State = "new"
    message: str = ""
    fraction: float | None = None
    # Counted over maskers × texts. `done` includes `failed`.
    done: int = 0
    total: int = 0
    failed: int = 0
    seconds_left: float | None = None
    notes: tuple[str, ...] = ()
    heartbeat: float = 0.0
    # Why the latest request failed, or why failed ones could not be sent again.
    trouble: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


def _from_format_1(value: Any) -> Any:
    """Upgrade a masker record of format 1, which is told by its lack of `reused`."""
    if isinstance(value, dict) and "reused" not in value:
        return value | {"person_labels": name_labels.from_format_1(str(value["spec"]), tuple(value["person_labels"]))}
    return value


StoredMasker = Annotated[MaskerRecord, BeforeValidator(_from_format_1)]

RUN_HEADER = StoreKey[RunHeader]("head", RunHeader)
PLAN = StoreKey[dict[str, Any]]("plan", dict)
RUN_OPTIONS = StoreKey[RunOptions]("request", RunOptions, RunOptions())
# The id of the audit whose real messages this run has a copy of. It is deleted with that audit.
TEXT_FROM = StoreKey[str]("text_from", str, "")
MASKERS = StoreKey[list[MaskerRecord]]("maskers", list[StoredMasker])
STATUS = StoreKey[Status]("status", Status)
# The title that the user has given the run.
NAME = StoreKey[str]("name", str, "")
# The names that the user has given its maskers, by their positions.
MASKER_NAMES = StoreKey[dict[int, str]]("masker_names", dict[int, str], {})
STOP = StoreKey[bool]("stop", bool, False)
IMPORTED = StoreKey[bool]("imported", bool, False)
WORKING_FOLDER = StoreKey[Path]("folder", Path)
