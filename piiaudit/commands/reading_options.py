"""Declares, once for every command, the options that say how a user's file is read."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import typer

from piiaudit.commands.common import drop_unset
from piiaudit.errors import PossibleAnswer, Question
from piiaudit.inputs.flags import ANNOTATION_OPTIONS, DENY_LIST_KIND, TABLE_OPTIONS, flag_of

# The options that a user gave for one file, by their fields in `ReadingOptions`.
Given = dict[str, Any]
Command = Callable[..., None]


class _Option(NamedTuple):
    value_type: Any
    metavar: str | None
    help: str


_OPTIONS = {
    "encoding": _Option(str, "E", "Such as cp1250. Default: found from the bytes."),
    "sheet": _Option(str, "S", "The sheet of a workbook."),
    "header_row": _Option(int, "N", "The row with the headings, or 0 for none."),
    "where": _Option(list[str], "COLUMN=VALUE", "Read only these rows; repeatable."),
    "name": _Option(str, "C", "The column with the names, or A+B to join two."),
    "count": _Option(str, "C", "The column with each name's bearers, or none."),
    "ignored": _Option(list[str], "C", "Ignore this column; repeatable."),
    "whole_lines": _Option(bool, None, "Each line is one name, as in “Last, First”."),
    "sections": _Option(bool, None, "Rows of one cell are groups' titles."),
    "capitalise": _Option(bool, None, "Leave names in capitals as they are."),
    # A list even where only one is read, since a second value would otherwise replace the first in silence.
    "text_column": _Option(
        list[str], "C", "The heading or JSON field of the text, or a token file's column. Repeatable for messages."
    ),
    "message_break": _Option(str, "WAY", "How plain text is parted: lines, blank-lines, letters, rules, chat or none."),
    "seed_column": _Option(str, "C", "The column with the item of PII."),
    "type_column": _Option(str, "C", "The column with its type."),
    "dimension_column": _Option(str, "C", "The column with the kind of text, or none."),
    "tag_column": _Option(str, "C", "A token file's column of tags, the JSON field of spans, or their labels' column."),
    "tag_names": _Option(str, "O,B-PER,…", "The names of numbered tags, in order."),
    "offsets": _Option(
        str,
        "UNIT",
        "codepoints, utf16, bytes, lf or crlf; utf16 and bytes also with +lf or +crlf. Default: found from the spans.",
    ),
    "person_labels": _Option(list[str], "LABEL", "Take this label of the file for a person too; repeatable."),
}
_NAME_LAYOUT = ("name", "count", "ignored", "whole_lines", "sections")


@dataclass(frozen=True)
class FileOptions:
    """The options that a command has for one of its files."""

    # The name of the file's `InputKind`.
    kind: str
    # Its fields beside those that every kind has.
    fields: tuple[str, ...] = ()
    # Where a command reads several files, this tells one's flags from another's, as in --template-sheet.
    prefix: str = ""
    # The flags that are not the usual ones, and their help.
    own_flags: Mapping[str, str] = field(default_factory=dict)
    own_help: Mapping[str, str] = field(default_factory=dict)

    def flag(self, name: str) -> str:
        """Return the flag for a field of `ReadingOptions`."""
        if self.prefix and name in TABLE_OPTIONS:
            return flag_of(name).replace("--", f"--{self.prefix}-", 1)
        return self.own_flags.get(name, flag_of(name))

    def arguments(self, given: Given) -> list[str]:
        """Return the arguments that give a command these options for this file."""
        arguments = []
        for name, value in given.items():
            if isinstance(value, bool):
                arguments.append(self.flag(name) if value else self.flag(name).replace("--", "--no-", 1))
                continue
            for one in value if isinstance(value, list | tuple) else [value]:
                arguments += [self.flag(name), str(one)]
        return arguments


NAMES = FileOptions("names", (*_NAME_LAYOUT, "capitalise"))
TEMPLATES = FileOptions(
    "templates",
    ("text_column",),
    "template",
    own_flags={"text_column": "--template-column"},
    own_help={"text_column": "The column of templates, or lines."},
)
MESSAGES = FileOptions("messages", ("text_column", "message_break", *ANNOTATION_OPTIONS))
PASSAGES = FileOptions("passages", ("text_column", *ANNOTATION_OPTIONS))
CASES = FileOptions("cases", ("text_column", "seed_column", "type_column", "dimension_column", *ANNOTATION_OPTIONS))
LABEL_MAPS = FileOptions("label maps", prefix="labels")
REDACTED_OUTPUT = FileOptions("redacted output", prefix="redacted", own_flags={"text_column": "--redacted-column"})
DENY_LIST = FileOptions(
    DENY_LIST_KIND,
    ("name", "count", "whole_lines", "sections"),
    "deny-list",
    own_flags={
        "name": "--deny-list-column",
        "count": "--deny-list-count-column",
        "whole_lines": "--deny-list-whole-lines",
        "sections": "--deny-list-sections",
    },
)
# For a command in which the plain flags belong to its other file.
MESSAGES_BESIDE_NAMES = FileOptions(MESSAGES.kind, MESSAGES.fields, "message")
NAMES_BESIDE_MESSAGES = FileOptions(NAMES.kind, _NAME_LAYOUT, "names")


def reads(**files: FileOptions) -> Callable[[Command], Command]:
    """Give a command the options for its files, each keyword being a parameter that gets one file's as `Given`.

    A question about one of the files then offers that file's flags.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(*positional: Any, **arguments: Any) -> None:
            for parameter, file in files.items():
                values = {name: arguments.pop(f"{parameter}_{name}", None) for name in (*TABLE_OPTIONS, *file.fields)}
                arguments[parameter] = _given(values)
            try:
                command(*positional, **arguments)
            except Question as question:
                raise _with_flags_of_its_file(question, files.values()) from None

        # Typer finds a command's options in its signature.
        signature = inspect.signature(command)
        parameters = [parameter for parameter in signature.parameters.values() if parameter.name not in files]
        for parameter, file in files.items():
            parameters += [_parameter(f"{parameter}_{name}", file, name) for name in (*file.fields, *TABLE_OPTIONS)]
        with_options.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_options

    return decorate


def _parameter(parameter: str, file: FileOptions, name: str) -> inspect.Parameter:
    option = _OPTIONS[name]
    flag = file.flag(name)
    if option.value_type is bool and name != "capitalise":
        flag += flag.replace("--", "/--no-", 1)
    declaration = typer.Option(
        flag,
        metavar=option.metavar,
        help=file.own_help.get(name, option.help),
        rich_help_panel=f"Reading your file of {file.kind}",
        show_default=False,
    )
    value_type = option.value_type | None
    annotation = Annotated[value_type, declaration]  # type: ignore[valid-type]
    return inspect.Parameter(parameter, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _given(values: Given) -> Given:
    # Its flag, --keep-capitals, says the opposite.
    if values.pop("capitalise", None):
        values["capitalise"] = False
    return drop_unset(**values)


def _with_flags_of_its_file(question: Question, files: Iterable[FileOptions]) -> Question:
    file = next((file for file in files if question.reading and question.reading.kind == file.kind), None)
    if file is None:
        return question
    return Question(question.file, question.text, [_respelt(choice, file) for choice in question.choices])


def _respelt(choice: PossibleAnswer, file: FileOptions) -> PossibleAnswer:
    from piiaudit.inputs.questions import answer

    if all(file.flag(name) == flag_of(name) for name in choice.columns):
        return choice
    options = (answer(choice.label, name, value, file.flag(name)).option for name, value in choice.columns.items())
    return choice._replace(option=" ".join(options))
