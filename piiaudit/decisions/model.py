"""Defines a decision as it is stored. It never changes: a later one is a new entry."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from piiaudit.audit.results.observations import Part
from piiaudit.audit.results.verdict import Criterion, Verdict
from piiaudit.audit.results.verdict import Decision as Outcome
from piiaudit.audit.setup import Settings
from piiaudit.errors import InputError
from piiaudit.records import Record

FORMAT = 2
# Characters of a reason or of conditions, so that the summary stays on one page.
MAX_TEXT_LENGTH = 800
USUAL_DAYS_TO_REVIEW = 365

Choice = Literal["accept", "accept with conditions", "reject"]


class RecordedCheck(Record):
    """One of the figures that decided a verdict, with its interval."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    low: float
    high: float
    part: Part = "group"


class RecordedVerdict(Record):
    """One masker's verdict, as it stood when the decision was made."""

    # The audit's id, and the masker's position in it.
    audit: str
    masker: int
    title: str
    # With the groupings spelled out.
    settings: Settings
    verdict: Outcome
    figures: tuple[RecordedCheck, ...]
    # The hash of the outcomes that the verdict was worked out from.
    fingerprint: str


class Resolution(Record):
    """What the meeting chose, who answers for it, and why."""

    choice: Choice
    by: str
    # The login vouches for `by`.
    signed_in: bool = False
    why: str = ""
    conditions: str = ""
    review_on: date

    def goes_against(self, verdict: Outcome) -> bool:
        """Say whether this rejects a masker that passed, or accepts one that did not."""
        if self.choice == "reject":
            return verdict == "pass"
        return verdict != "pass"

    def check(self, verdict: Outcome, today: date) -> None:
        """Raise an error that says what is missing, if this cannot be recorded yet."""
        if not self.by:
            raise InputError("Say who decides.")
        if self.choice == "accept with conditions" and not self.conditions:
            raise InputError("Write down the conditions.")
        if self.goes_against(verdict) and not self.why:
            raise InputError(f"This goes against the verdict, which is “{verdict}”. Say why.")
        if self.review_on <= today:
            raise InputError("Choose a day after today to review the decision.")


class Decision(Record):
    """A resolution, with the verdicts that lay before the meeting."""

    # It also tells the rules that the verdicts were judged by: those of format 1 had no guards.
    format: int = Field(default=FORMAT, ge=1)
    # The version that recorded it.
    piiaudit: str
    id: str
    # Among the decisions on one audit and its fixes, from 1.
    number: int
    created: datetime
    resolution: Resolution
    # The first is what was decided on. The others are the rest of its audit, or of the audit and the fix.
    results: tuple[RecordedVerdict, ...] = Field(min_length=1)

    @property
    def subject(self) -> RecordedVerdict:
        """The verdict of the masker that was decided on."""
        return self.results[0]


def recorded_checks(verdict: Verdict, groupings: tuple[str, ...]) -> tuple[RecordedCheck, ...]:
    """Return the checks that decide a verdict, in the form in which a record stores them."""
    return tuple(
        RecordedCheck(
            criterion=check.criterion,
            by=check.by,
            groups=check.groups,
            value=check.value,
            low=check.low,
            high=check.high,
            part=check.part,
        )
        for check in verdict.deciding(groupings)
    )
