"""This module has the options of `piiaudit run` for real messages, and prepares their audit."""

from typing import TYPE_CHECKING, Annotated, Any

from piiaudit.audit.commands import inputs
from piiaudit.commands import reading_options
from piiaudit.commands.common import drop_unset, errors, progress_bar
from piiaudit.commands.reading_options import Given
from piiaudit.errors import InputError
from piiaudit.inputs.flags import TABLE_OPTIONS, flag_of

if TYPE_CHECKING:
    from piiaudit.audit.as_written.preparation import PreparedAudit
    from piiaudit.audit.setup_file import SetupFile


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
    "variants": "--variant, since no name is changed",
    "per_name": "--per-name, since each person is scored in all the messages that name them",
    "race_threshold": "--race-threshold, since each person's groups are those on the list",
    "gender_threshold": "--gender-threshold, since each person's groups are those on the list",
    "matching": "--matching, since people are taken as they come",
}
_FLAGS = {"person_column": "--person-column", "other_columns": "--other-column", "redacted": "--redacted"}


def take_plain_flags(columns: Given, message_reading: Given) -> Given:
    """Return the messages' options for an audit without a list, in which --sheet and the like can only mean them.

    They are removed from `columns`. Any other option about a file of names is refused.
    """
    plain = {field: columns.pop(field) for field in TABLE_OPTIONS if field in columns}
    if twice := [field for field in plain if field in message_reading]:
        raise InputError(f"Without --names, {flag_of(twice[0])} is about the messages too. Give it only once.")
    if columns:
        flag = flag_of(next(iter(columns)))
        raise InputError(f"{flag} is about the list of people. Give that in --names, or leave it out.")
    return plain | message_reading


def refuse_without_messages(source: dict[str, Any], **switches: bool) -> None:
    """Refuse the options for real messages in an audit of templates."""
    flags = [reading_options.MESSAGES_BESIDE_NAMES.flag(field) for field in source.get("reading", ())]
    flags += [flag_of(f"redacted_{field}") for field in source.get("redacted_reading", ())]
    flags += [flag for field, flag in _FLAGS.items() if field in source]
    flags += [flag_of(field) for field, is_set in switches.items() if is_set]
    if flags:
        raise InputError(f"{flags[0]} is for an audit of real messages. Give them in --messages, or leave it out.")


def with_messages(options: dict[str, Any], messages: str | None, source: dict[str, Any]) -> dict[str, Any]:
    """Add the messages to the options of a set-up, and refuse the options that make no sense for them."""
    if "template_reading" in options:
        field = next(iter(options["template_reading"]))
        raise InputError(
            f"Real messages are audited as they were written. Leave out {reading_options.TEMPLATES.flag(field)}. "
            f"For the messages, it is {reading_options.MESSAGES_BESIDE_NAMES.flag(field)}."
        )
    given = options | options.get("selection", {})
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
        flag = flag_of(f"redacted_{next(iter(source['redacted_reading']))}")
        raise InputError(f"{flag} is about a file of output. Give it in --redacted.")
    return options | {"templates": messages, "messages": source}


def prepare(file: "SetupFile | None", options: dict[str, Any], *, with_names: bool) -> "PreparedAudit":
    """Prepare an audit of real messages, and print how its files were read and its people matched."""
    from piiaudit.audit.as_written.account import match_examples, match_sentences
    from piiaudit.audit.as_written.preparation import prepare_audit
    from piiaudit.audit.setup_file import check_hashes

    with progress_bar() as progress:
        audit = prepare_audit(inputs.setup_from_options(file, options), progress)
    plan = audit.plan
    if file:
        check_hashes(file, plan.hashes)
    errors.print(" ".join(audit.sentences))
    matches = inputs.show_inputs(plan, with_names).matches
    assert matches
    errors.print("\n".join(match_sentences(matches)))
    if with_names:
        errors.print("Some of the matches:\n  " + "\n  ".join(match_examples(plan)))
    return audit
