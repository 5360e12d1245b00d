"""The typed options that a masker declares. Parsing, help, forms and permissions all read these."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Generic, Self, TypeVar

from piiaudit.errors import InputError
from piiaudit.maskers.spec import Spec

Value = TypeVar("Value")


def always(spec: Spec) -> bool:
    """Accept every spec. This is the default wherever a declaration takes a `when`."""
    return True


@dataclass(frozen=True)
class Option(Generic[Value]):
    """An option is one `name=value` of a masker's spec, with its default, its help and its place on a form."""

    name: str
    default: Value
    _: KW_ONLY
    help: str
    # What a form calls it. Without a label it is for specs only.
    label: str = ""
    placeholder: str = ""
    # A visitor of a shared server may set it: it reaches no file, address or account, and raises no rate.
    visitor: bool = False
    # A form is unfinished without it.
    needed: bool = False
    # Whether a form shows it, given what is filled in above.
    when: Callable[[Spec], bool] = always

    def of(self, spec: Spec) -> Value:
        """Return this option's value in a spec, or its default. Raises `InputError` if the value is wrong."""
        return self.read(spec.options[self.name]) if self.name in spec.options else self.default

    def with_default(self, default: Value) -> Self:
        """Return the same option with another default."""
        return replace(self, default=default)

    def read(self, text: str) -> Value:
        """Turn the text after the equals sign into a value."""
        raise NotImplementedError

    @property
    def value_hint(self) -> str:
        """Show what may follow the equals sign, for help."""
        return "TEXT"

    @property
    def default_text(self) -> str:
        """Return the default as one would type it."""
        return str(self.default or "")


@dataclass(frozen=True)
class Text(Option[str]):
    """An option that takes any text, and may fall back on an environment variable."""

    default: str = ""
    # The environment variable that is read when the spec is silent.
    variable: str = field(default="", kw_only=True)

    def of(self, spec: Spec) -> str:
        return spec.options.get(self.name) or os.environ.get(self.variable, "").strip() or self.default


@dataclass(frozen=True)
class Number(Option[float]):
    """An option that takes a number within bounds. A default of NaN means that the masker finds its own."""

    default: float = math.nan
    low: float = field(default=0, kw_only=True)
    high: float = field(default=math.inf, kw_only=True)
    whole: bool = field(default=False, kw_only=True)
    # The word "none" is taken too, and read as NaN.
    may_be_none: bool = field(default=False, kw_only=True)

    def read(self, text: str) -> float:
        if self.may_be_none and text.strip().lower() == "none":
            return math.nan
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and self.low <= value <= self.high):
            bounds = f"of at least {self.low:g}" if self.high == math.inf else f"from {self.low:g} to {self.high:g}"
            bounds += ", or none" if self.may_be_none else ""
            raise InputError(f"The option '{self.name}' must be a number {bounds}, not '{text}'.")
        if self.whole and not value.is_integer():
            raise InputError(f"The option '{self.name}' must be a whole number, not '{text}'.")
        return value

    @property
    def value_hint(self) -> str:
        return "NUMBER|none" if self.may_be_none else "NUMBER"

    @property
    def default_text(self) -> str:
        return "" if math.isnan(self.default) else f"{self.default:g}"


@dataclass(frozen=True)
class Choice(Option[str]):
    """An option that takes one of a few words."""

    # Each word, with what a form shows for it.
    words: Mapping[str, str] = field(kw_only=True)

    def read(self, text: str) -> str:
        return _one_of(self, text, tuple(self.words))

    @property
    def value_hint(self) -> str:
        return "|".join(self.words)


@dataclass(frozen=True)
class Switch(Option[bool]):
    """An option that is on or off."""

    default: bool = False
    # How a spec says off, and on.
    words: tuple[str, str] = field(default=("false", "true"), kw_only=True)

    def read(self, text: str) -> bool:
        _, on = self.words
        return _one_of(self, text, self.words) == on

    @property
    def value_hint(self) -> str:
        return "|".join(self.words)

    @property
    def default_text(self) -> str:
        off, on = self.words
        return on if self.default else off


@dataclass(frozen=True)
class Words(Option[tuple[str, ...]]):
    """An option that takes a list of words with commas between."""

    default: tuple[str, ...] = ()

    def read(self, text: str) -> tuple[str, ...]:
        return tuple(word.strip() for word in text.split(",") if word.strip()) or self.default

    @property
    def value_hint(self) -> str:
        return "A,B"

    @property
    def default_text(self) -> str:
        return ",".join(self.default)


@dataclass(frozen=True)
class File(Option[Path | None]):
    """An option that names a file. A form takes it as an upload, and a run keeps its own copy of that."""

    default: Path | None = None
    # The endings that a form accepts. Empty: those of a table.
    types: tuple[str, ...] = field(default=(), kw_only=True)
    # It works only where it is, so it is never copied.
    program: bool = field(default=False, kw_only=True)

    def read(self, text: str) -> Path:
        return Path(text).expanduser()

    @property
    def value_hint(self) -> str:
        return "FILE"


@dataclass(frozen=True)
class Prompt(File):
    """An option that names a file of text, which a form also lets one type.

    The form of a masker that the operator listed has it too, unless the operator gave the prompt.
    """

    # What is used without one.
    built_in: Callable[[Spec], str] = field(kw_only=True)

    def read(self, text: str) -> Path:
        if not text.strip():
            raise InputError(f"The option '{self.name}' names no file. Give one, or leave the option out.")
        return super().read(text)


def _one_of(option: Choice | Switch, text: str, words: tuple[str, ...]) -> str:
    word = text.strip().lower()
    if word not in words:
        raise InputError(f"The option '{option.name}' is '{word}'. Use one of: {', '.join(words)}.")
    return word


LABELS = Words(
    "labels",
    label="Labels that mark a name",
    help="What the masker calls a person's name, with commas between. Leave it out for the usual ones.",
    placeholder="The usual ones",
    visitor=True,
)
