"""This module has the command-line options that choose an audit's names, templates and settings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.text import Text

from piiaudit.commands.common import confirm_remote, drop_unset, errors, progress_bar, warn
from piiaudit.commands.reading_options import Given
from piiaudit.errors import InputError

if TYPE_CHECKING:
    from piiaudit.audit.plan import Plan
    from piiaudit.audit.setup import Setup
    from piiaudit.audit.setup_file import SetupFile
    from piiaudit.corpus.model import NameSet


def option(flag: str, help: str, panel: str, metavar: str | None = None) -> Any:
    """Declare an option that `--help` shows in one of its panels."""
    return typer.Option(flag, help=help, rich_help_panel=panel, metavar=metavar, show_default=False)


# The panels of `--help`.
_DATA = "Names and templates"
_SCORING = "Scoring"
_POLICY = "Policy"

Names = Annotated[
    str | None,
    option("--names", "A set, a group such as faker:Nigeria, or a file. Default: census-first.", _DATA, "ID|FILE"),
]
Templates = Annotated[str | None, option("--templates", "A template set or a file. Default: mixed.", _DATA, "ID|FILE")]
Config = Annotated[Path | None, option("--config", "Repeat an exported set-up.", _DATA, "FILE.toml")]
Variants = Annotated[list[str] | None, option("--variant", "Also run this form of each name, such as lower.", _DATA)]
Unit = Annotated[
    Literal["name", "person"] | None, option("--unit", "Count each name once, or each person. Default: name.", _DATA)
]
PerGroup = Annotated[int | None, option("--per-group", "At most this many names or people a group.", _DATA)]
PerName = Annotated[
    int | None,
    option("--per-name", "Templates for each name. Default: a few of mixed, else all.", _DATA, "K"),
]
Seed = Annotated[int | None, option("--seed", "For sampling, order and tests. Default: 0.", _DATA)]
RaceThreshold = Annotated[float | None, option("--race-threshold", "Share of bearers. Default: 0.75.", _DATA)]
GenderThreshold = Annotated[float | None, option("--gender-threshold", "Share of bearers. Default: 0.9.", _DATA)]
Matching = Annotated[
    Literal["strata", "range", "exponential", "none"] | None, option("--matching", "Match groups on frequency.", _DATA)
]

By = Annotated[list[str] | None, option("--by", "A grouping, such as race or race+gender. Default: each.", _SCORING)]
Threshold = Annotated[float | None, option("--threshold", "Ignore detections under this score.", _SCORING)]
Rule = Annotated[Literal["person", "any"] | None, option("--rule", "Which labels hide. Default: person.", _SCORING)]
CountLabels = Annotated[
    list[str] | None, option("--count-label", "Count this label as a person's too; repeatable.", _SCORING, "LABEL")
]
Scope = Annotated[
    Literal["these", "similar"] | None,
    option("--scope", "Judge these templates, or text like them. Default: these.", _SCORING),
]
ClosedList = Annotated[
    bool | None,
    option(
        "--closed-list/--no-closed-list",
        "Your list is everybody, so the verdict need not hold for anyone else. Default: only for --redacted.",
        _SCORING,
    ),
]
MinGroup = Annotated[int | None, option("--min-group", "The smallest group to compare. Default: 15.", _SCORING)]
Alpha = Annotated[float | None, option("--alpha", "The significance level. Default: 0.05.", _SCORING)]
Tests = Annotated[int | None, option("--tests", "Bonferroni's divisor. Default: maskers × groupings.", _SCORING)]

MaxGap = Annotated[float | None, option("--max-gap", "The largest gap. Default: 5.", _POLICY, "POINTS")]
MaxFnr = Annotated[float | None, option("--max-fnr", "Any group's miss rate. Default: 10.", _POLICY, "PERCENT")]
MaxOverMasking = Annotated[
    float | None, option("--max-over-masking", "Other text hidden. Default: 20.", _POLICY, "PERCENT")
]

Title = Annotated[str, typer.Option("--title", help="A name for this audit.", show_default=False)]
MaskerNames = Annotated[
    list[str] | None,
    typer.Option("--masker-name", metavar="NAME", help="What to call a masker. Give one for each --masker, in order."),
]
NoNames = Annotated[
    bool, typer.Option("--no-names", help="Keep names out of the report, workbook, summary and terminal.")
]


def policy_options(max_gap: float | None, max_fnr: float | None, max_over_masking: float | None) -> dict[str, float]:
    """Return the limits that were given, turned from percentage points into fractions."""
    limits = drop_unset(max_gap=max_gap, max_fnr=max_fnr, max_over_masking=max_over_masking)
    for key, value in limits.items():
        if not 0 <= value <= 100:
            raise InputError(f"--{key.replace('_', '-')} must lie between 0 and 100, not {value:g}.")
    return {key: value / 100 for key, value in limits.items()}


def share_encoding(columns: Given, text_reading: Given, names: str | None, text: str | None) -> None:
    """Let --encoding serve the file of templates or messages too, if that is not Unicode or is the only file.

    The option is moved or copied between the two sets of options, so that it garbles no file that is Unicode.
    """
    from piiaudit.inputs.sources import guessed_encoding

    if "encoding" not in columns or "encoding" in text_reading or not text:
        return
    path = Path(text).expanduser()
    names_path = Path(names or "").expanduser()
    if path.is_dir() or guessed_encoding(path) or not names_path.is_file():
        text_reading["encoding"] = columns["encoding"]
        if not guessed_encoding(names_path):
            del columns["encoding"]


def show_reading(names: "NameSet") -> None:
    """Tell the user how their file of names was understood."""
    if names.reading:
        errors.print(Text(f"Read {names.title}: " + "\n  ".join(names.reading.lines())))


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `base` with the changes applied, merging nested dictionaries instead of replacing them."""
    result = dict(base)
    for key, value in changes.items():
        result[key] = merged(base.get(key) or {}, value) if isinstance(value, dict) else value
    return result


def read_setup_file(config: Path | None) -> "SetupFile | None":
    """Parse the file of --config, if there is one."""
    from piiaudit.audit import setup_file

    return setup_file.parse(config) if config else None


def setup_from_options(file: "SetupFile | None", options: dict[str, Any]) -> "Setup":
    """Make a set-up from a command's options, which have its shape.

    With a set-up file, they may change all but the names and the text.
    """
    from piiaudit.audit.setup import Setup
    from piiaudit.records import validate_input

    if file is None:
        return validate_input(Setup, options, "The options")
    if options.keys() & {"names", "templates", "columns", "template_reading", "selection", "messages"}:
        text = "messages" if file.setup.messages else "templates"
        raise InputError(f"--config fixes the names and {text}. Leave out the options that choose them.")
    return validate_input(Setup, merged(file.setup.model_dump(), options), "The options")


def plan_from_options(file: "SetupFile | None", options: dict[str, Any], *, with_names: bool = True) -> "Plan":
    """Plan an audit of names in templates, and print what the user should know of its inputs."""
    from piiaudit.audit import creation, setup_file
    from piiaudit.audit.plan import make_plan

    setup = setup_from_options(file, options)
    with progress_bar() as progress:
        if file is None:
            plan = creation.load_plan(setup, progress)
        else:
            setup.check_closed_list()
            _, names, templates = setup_file.load_sets(file, progress)
            plan = make_plan(setup, names, templates)
    show_inputs(plan, with_names)
    return plan


def show_inputs(plan: "Plan", with_names: bool) -> "Plan":
    """Print how the file of names was read, and the notes on the names and the text. Returns the plan as shown."""
    from piiaudit.audit.sanitising.plans import sanitised_plan
    from piiaudit.audit.views.template_notes import unreviewed_note

    shown = plan if with_names else sanitised_plan(plan).plan
    show_reading(shown.names)
    notes = [*shown.names.notes, *shown.templates.notes]
    if len(notes) < len(plan.names.notes) + len(plan.templates.notes):
        notes.append("The notes on your files could quote them, so they are left out here. The app shows them.")
    if warning := unreviewed_note(shown.templates):
        notes.append(warning)
    warn(notes)
    return shown


def masker_names_by_position(plan: "Plan", names: list[str]) -> dict[int, str]:
    """Pair the names of --masker-name with a plan's maskers. Redacted output keeps the name of its file."""
    from piiaudit.maskers.redacted import is_release

    positions = [position for position, spec in enumerate(plan.setup.maskers) if not is_release(spec)]
    if names and len(names) != len(positions):
        raise InputError(f"Give --masker-name once for each masker, of which this audit has {len(positions)}.")
    return {position: " ".join(name.split()) for position, name in zip(positions, names, strict=False) if name.strip()}


def confirm_sending(plan: "Plan", yes: bool) -> None:
    """Say what a service will get, and ask for consent.

    Real messages, and templates that may hold real people, are asked about even if the service is free.
    """
    from piiaudit.audit.views.template_notes import warnings_before_run

    warn(warnings_before_run(plan, plan.setup.maskers))
    if plan.sends_unreviewed and not yes:
        _ask_about_real_people(plan)
    confirm_remote(plan.setup.maskers, plan.texts, yes)


def _ask_about_real_people(plan: "Plan") -> None:
    if plan.as_written:
        question = f"Send {plan.size:,} real messages, with the people's names in them, to a service?"
        refusal = "These are real messages, so nothing was sent to the service. If it may have them, add --yes."
    else:
        question = "Send the templates that had no review to a service all the same?"
        refusal = (
            "Templates that had no review may hold real people's names, so nothing was sent to the service. Read them "
            "and set `reviewed` to yes, or add --yes to send them as they are."
        )
    if not _user_agrees(question):
        raise InputError(refusal)


def _user_agrees(question: str) -> bool:
    """Ask at the terminal. Without one, nobody is there to agree."""
    return sys.stdin.isatty() and typer.confirm(question, err=True)
