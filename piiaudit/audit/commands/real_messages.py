"""This module has the options of `piiaudit run` for real messages, and prepares their audit."""

import re
from typing import TYPE_CHECKING, Annotated, Any

from piiaudit.audit.commands import inputs
from piiaudit.commands.common import drop_unset, errors, progress_bar
from piiaudit.errors import InputError, Question

if TYPE_CHECKING:
    from piiaudit.audit.as_written.preparation import PreparedAudit
    from piiaudit.audit.setup_file import SetupFile

_QUOTATION = re.compile("“[^”]*”")


def _option(flag: str, metavar: str | None, help: str) -> Any:
    return inputs.option(flag, help, "Real messages", metavar)


Messages = Annotated[
    str | None,
    _option(
        "--messages",
        "FILE",
        "Audit these as they were written: a table, JSON, plain or annotated text, mail, or a folder of mail or text "
        "files. `--names` is then the list of the people in them.",
    ),
]
Redacted = Annotated[
    str | None,
    _option("--redacted", "COLUMN|FILE", "Any system's output for the messages: a column, a file or a folder."),
]
# A list, since a second value would otherwise replace the first in silence.
TextColumns = Annotated[list[str] | None, _option("--text-column", "C", "The heading or JSON field of the messages.")]
PersonColumn = Annotated[
    str | None,
    _option(
        "--person-column",
        "C",
        "Says whose each message is: a name, or an id or address that the list has too. Default: found by the list.",
    ),
]
OtherColumns = Annotated[
    list[str] | None,
    _option("--other-column", "C", "Names other people, such as staff, or none; repeatable. Default: found."),
]
Sheet = Annotated[str | None, _option("--message-sheet", "S", "The sheet that holds the messages.")]
MessageBreak = Annotated[
    str | None,
    _option("--message-break", "WAY", "How plain text is parted: lines, blank-lines, letters, rules or none."),
]
TagColumn = Annotated[str | None, _option("--tag-column", "N", "The number of a token file's column of tags.")]
TagNames = Annotated[str | None, _option("--tag-names", "O,B-PER,…", "The names of numbered tags, in order.")]
Offsets = Annotated[str | None, _option("--offsets", "UNIT", "What annotated offsets count, as for `templates`.")]
PersonLabels = Annotated[
    list[str] | None, _option("--person-label", "LABEL", "Take this label of the file for a person too; repeatable.")
]
RedactedColumn = Annotated[str | None, _option("--redacted-column", "C", "The output's column in a second file.")]
RedactedJoin = Annotated[
    str | None, _option("--redacted-join", "C|rows", "Join a second file by this column of ids, or by row.")
]
WithText = Annotated[bool, _option("--with-text", None, "Let the results folder hold the messages' text.")]
PossiblyVisible = Annotated[
    bool, _option("--possibly-visible", None, "Also look for visible names that no list or column gives.")
]

# The fields of a set-up that make no sense for real messages, each with its flag and the reason.
_ONLY_FOR_TEMPLATES = {
    "templates": "--templates, since the messages are the text",
    "text_column": "--template-column. The messages' column is --text-column",
    "sheet": "--template-sheet. The messages' sheet is --message-sheet",
    "variants": "--variant, since no name is changed",
    "per_name": "--per-name, since each person is scored in all the messages that name them",
    "race_threshold": "--race-threshold, since each person's groups are those on the list",
    "gender_threshold": "--gender-threshold, since each person's groups are those on the list",
    "matching": "--matching, since people are taken as they come",
}
# The flags that are not spelt as their fields are.
_FLAGS = {
    "sheet": "--message-sheet",
    "person_labels": "--person-label",
    "other_columns": "--other-column",
    "column": "--redacted-column",
    "join": "--redacted-join",
}


def one_text_column(headings: list[str] | None) -> str | None:
    """Return the column of messages that was named, if any. To check only one of several could give a false Pass."""
    if headings and len(set(headings)) > 1:
        raise InputError("One audit reads one column of messages. Run it once for each --text-column.")
    return headings[0] if headings else None


def refuse_without_messages(source: dict[str, Any], **switches: bool) -> None:
    """Refuse the options for real messages in an audit of templates."""
    fields = [field for key, value in source.items() for field in (value if isinstance(value, dict) else [key])]
    fields += [field for field, is_set in switches.items() if is_set]
    if fields:
        flag = _FLAGS.get(fields[0], f"--{fields[0].replace('_', '-')}")
        raise InputError(f"{flag} is for an audit of real messages. Give them in --messages, or leave it out.")


def with_messages(
    options: dict[str, Any], messages: str | None, source: dict[str, Any], encoding: str | None
) -> dict[str, Any]:
    """Add the messages to the options of a set-up, and refuse the options that make no sense for them."""
    given = options | options.get("selection", {}) | options.get("template_reading", {})
    for field, reason in _ONLY_FOR_TEMPLATES.items():
        if field in given:
            raise InputError(f"Real messages are audited as they were written. Leave out {reason}.")
    if given.get("unit") == "name":
        raise InputError(
            "Real messages are audited as they were written. Leave out --unit name, since people are counted."
        )
    if messages is None:
        return options | drop_unset(messages=source)
    if "redacted_reading" in source and "redacted" not in source:
        raise InputError("--redacted-column and --redacted-join are about a file of output. Give it in --redacted.")
    source = inputs.merged(source, {"reading": drop_unset(encoding=encoding)})
    return options | {"templates": messages, "messages": source}


def prepare(file: "SetupFile | None", options: dict[str, Any], *, with_names: bool) -> "PreparedAudit":
    """Prepare an audit of real messages, and print how its files were read and its people matched."""
    from piiaudit.audit.as_written.account import match_examples, match_sentences
    from piiaudit.audit.as_written.preparation import prepare_audit
    from piiaudit.audit.setup_file import check_hashes

    try:
        with progress_bar() as progress:
            audit = prepare_audit(inputs.setup_from_options(file, options), progress)
    except InputError as error:
        if with_names or isinstance(error, Question) or not _QUOTATION.search(str(error)):
            raise
        # An error may quote a message's label, and files are often named after people.
        raise InputError(f"{_QUOTATION.sub('“…”', str(error))} To see what is quoted, leave out --no-names.") from None
    plan = audit.plan
    if file:
        check_hashes(file, plan.hashes)
    errors.print(" ".join(audit.sentences))
    inputs.show_inputs(plan, with_names)
    assert plan.matches
    errors.print("\n".join(match_sentences(plan.matches)))
    if with_names:
        errors.print("Some of the matches:\n  " + "\n  ".join(match_examples(plan)))
    return audit
