"""What an audit that puts a recipe to the proof records of where it came from."""

from datetime import datetime

from piiaudit.audit.setup import Settings
from piiaudit.records import Record


class Attempt(Record):
    # Of the audit that was run for it.
    id: str
    created: datetime
    recipe: str
    settings: Settings
    # Empty if its audit did not finish, or is no longer saved.
    verdict: str = ""


class OriginalRate(Record):
    by: str
    group: str
    names: int
    fnr: float
    low: float
    high: float


class OriginalResult(Record):
    """One masker in the audit that led to the search, under the settings of the search."""

    audit: str
    # As the audit was set up, which is before anybody saw a result.
    settings: Settings
    masker: str
    verdict: str
    rates: tuple[OriginalRate, ...]
    over_masking: float | None


class ValidationRecord(Record):
    before: OriginalResult
    # In a sentence.
    recipe: str
    recipes_tried: int
    # Where the fresh names and messages came from, and what that costs.
    notes: tuple[str, ...]
    earlier: tuple[Attempt, ...] = ()
