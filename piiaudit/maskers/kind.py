"""The declaration that each masker's file makes as `KIND`, from which help, forms and permissions follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError
from piiaudit.maskers.base import Masker
from piiaudit.maskers.options import File, Option, Switch, Text, always
from piiaudit.maskers.spec import Spec


@dataclass(frozen=True)
class Form:
    """A form is one entry in the app's list of maskers, with the fields that it asks for."""

    title: str
    _: KW_ONLY
    note: str = ""
    # None: the form asks for the target.
    target: str | None = None
    # None: every option that has a label.
    shown_options: Sequence[Option[Any]] | None = None
    # A module of piiaudit.ui.maskers whose `draw` takes the place of the fields, where options cannot say it all.
    drawn_by: str = ""


@dataclass(frozen=True)
class Vocabulary:
    """A vocabulary says which of a masker's labels count as correct for each type of the PII-types study."""

    # The types that it offers to find.
    claims: Mapping[str, Sequence[str]]
    _: KW_ONLY
    # Types that it does not, with the closest labels that it has.
    nearest: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The rest of what it offers. A user's type of the same name is claimed.
    others: Sequence[str] = ()
    when: Callable[[Spec], bool] = always
    # What a reader of the results should know when this applies.
    remark: str = ""

    @property
    def offered(self) -> set[str]:
        """Return every label that the masker offers to find."""
        return {*self.others, *(label for labels in self.claims.values() for label in labels)}


@dataclass(frozen=True)
class Widening:
    """A widening is an option that the PII-types study sets, so that a masker looks for all that it can find."""

    option: Option[Any]
    value: str
    _: KW_ONLY
    when: Callable[[Spec], bool] = always
    # With this, the app lets the user keep the option's default.
    question: Switch | None = None


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind declares one sort of masker: its name in specs, its options, and how to build it.

    Every command imports every declaration, so a masker's file imports its heavy libraries only when it runs.
    """

    name: str
    title: str
    build: Callable[[Spec], Masker]
    # A sentence or two, for help and above the form.
    about: str
    example: str
    # What follows the colon. Its name is the word for it in help, and its default fills the form.
    target: Text | File | None = None
    options: Sequence[Option[Any]] = ()
    # Empty: whichever its model or service reads.
    languages: Sequence[str] = ()
    remote: bool = False
    paid: bool = False
    # It runs the user's code, so the app never accepts it.
    runs_code: bool = False
    # It was run elsewhere on exported sentences, and so implements `base.Precomputed`.
    precomputed: bool = False
    # Whether anyone on a shared server may use a spec, given their uploads folder and less the options that a
    # visitor may set. Otherwise the operator must list it.
    open_to_visitors: Callable[[Spec, Path], bool] | None = None
    # The specs of other maskers that it runs. Each must be allowed too.
    parts: Callable[[Spec], Sequence[str]] = lambda spec: ()
    # It declares no options: each that it is given holds the spec of one of its `parts`.
    options_are_parts: bool = False
    # Its texts carry their languages, as `by_language.TextWithLanguage`.
    takes_languages: bool = False
    # Files that its own file names, beside those of its `parts`.
    further_files: Callable[[Spec], Sequence[Path]] = lambda spec: ()
    # Empty: one form, under the kind's title.
    forms: Sequence[Form] = ()
    # Where none applies, its claims are unknown and every other masker's labels are accepted.
    vocabularies: Sequence[Vocabulary] = ()
    widenings: Sequence[Widening] = ()
    # The spaCy pipeline that it runs, from which retraining can start.
    pipeline: Callable[[Spec], str | None] = lambda spec: None
    # Its place in lists.
    rank: int = 50

    @property
    def usage(self) -> str:
        """Return how a spec starts, for help, as in `spacy:PIPELINE`."""
        return f"{self.name}:{self.target.name}" if self.target else self.name

    def check(self, spec: Spec) -> None:
        """Raise `InputError` if a spec's target or options are not what this kind takes."""
        if spec.target and not self.target:
            raise InputError(f"The {self.name} masker takes only options, as in {self.example}.")
        if self.target and self.target.needed and not spec.target:
            raise InputError(f"Name {self.target.help}, as in {self.example}.")
        known = sorted(option.name for option in self.options)
        unknown = sorted(set(spec.options) - set(known))
        if unknown and not self.options_are_parts:
            raise InputError(
                f"The {self.name} masker has no option '{unknown[0]}'. It takes: {', '.join(known) or 'none'}."
            )
        for option in self.options:
            option.of(spec)  # raises if the value is wrong
