"""This module defines what an audit that validates a recipe records of where it came from."""

from datetime import datetime
from typing import Literal

from piiaudit.audit.setup import Settings
from piiaudit.records import Record


class Attempt(Record):
    """One recipe that was put to a validation audit, and how it fared."""

    # The id of its validation audit.
    id: str
    created: datetime
    recipe: str
    settings: Settings
    # Empty if its audit did not finish, or is no longer saved.
    verdict: str = ""


class OriginalRate(Record):
    """One group's miss rate, with its interval, in the audit that led to the search."""

    by: str
    group: str
    names: int
    fnr: float
    low: float
    high: float


class OriginalExposure(Record):
    """How many people were left exposed in the audit of real messages that led to the search, and of how many."""

    exposed: int
    people: int


class OriginalResult(Record):
    """How one masker did in the audit that led to the search, under the settings of the search."""

    # The id of that audit.
    audit: str
    # As the audit was set up, which is before anybody saw a result.
    settings: Settings
    # Its short name at the time, and its position. An audit file of format 2 has no position.
    masker: str
    position: int | None = None
    verdict: str
    rates: tuple[OriginalRate, ...]
    over_masking: float | None
    # None where the text names nobody else.
    other_people_fnr: float | None = None
    # None for an audit of templates.
    exposure: OriginalExposure | None = None


class ModuleCheck(Record):
    """What came of running the code for the engineers on the validation's texts."""

    # "not possible": it needs the engineers' own call of a service, or more than one Python environment.
    outcome: Literal["not run", "same", "differs", "failed", "not possible"] = "not run"
    # How many texts got another outcome from the code than from the recipe.
    differing_texts: int = 0
    # The error that the code raised. It may quote a name or a message.
    error: str = ""

    @property
    def blocks_a_pass(self) -> bool:
        return self.outcome not in ("same", "not possible")


class RealTextRates(Record):
    """The share of the marked names that a masker misses in labelled text, and of the other text that it hides."""

    fnr: float
    over_masking: float


class RealTextResult(Record):
    """How a trained model does on real labelled text that it never saw, beside the audited masker."""

    # What the text is, in words of our own.
    text: str
    names: int
    model: RealTextRates
    # None and "" if the audited masker was not run.
    audited: RealTextRates | None
    audited_title: str
    is_clearly_worse: bool


class TrainedModelRecord(Record):
    """What is known of the trained model in a recipe, beyond its validation."""

    from_messages: bool
    # With the recipe's threshold. None if there was no labelled text to test it on.
    real_text: RealTextResult | None


class ValidationRecord(Record):
    """The history of a validation audit: the result to improve on, the recipe, and the earlier attempts."""

    before: OriginalResult
    # The recipe, described in a sentence.
    recipe: str
    recipes_tried: int
    # Where the fresh names and messages came from, and what that costs.
    notes: tuple[str, ...]
    earlier: tuple[Attempt, ...] = ()
    # The recipe that is handed over has a deny list, even if none was left of it in the validation.
    has_deny_list: bool = False
    # By how much the limit on over-masking was lowered, to allow for the entries that were taken off that list.
    unmeasured_over_masking: float = 0.0
    # None if the recipe needs no code, and in audit files of format 2.
    module_check: ModuleCheck | None = None
    trained_model: TrainedModelRecord | None = None

    def without_module_error(self) -> "ValidationRecord":
        """Return the record without the words of the code's error, for a file that must not quote the text."""
        check = self.module_check
        return self.model_copy(update={"module_check": check.model_copy(update={"error": ""})}) if check else self
