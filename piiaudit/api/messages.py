"""The library's functions that take real messages."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from piiaudit.api.results import Policy, Results
from piiaudit.api.running import as_list, carry_out, check_sending, settings_of
from piiaudit.audit.as_written.preparation import prepare_audit
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Rule, Scope, Setup
from piiaudit.commands.common import drop_unset
from piiaudit.engine import stored
from piiaudit.engine.garbage import collecting_rarely
from piiaudit.engine.output_file import OutputFile
from piiaudit.engine.overwriting import input_paths
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.conversion import read_all_names, write_templates
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions
from piiaudit.records import validate_input


def audit_messages(
    messages: str | os.PathLike[str],
    names: str | os.PathLike[str] | None = None,
    maskers: str | Sequence[str] | None = None,
    *,
    redacted: str | os.PathLike[str] | None = None,
    person_column: str | None = None,
    other_columns: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    threshold: float = 0.0,
    rule: Rule = "person",
    policy: Policy | None = None,
    closed_list: bool | None = None,
    scope: Scope | None = None,
    per_group: int | None = None,
    seed: int = 0,
    use_cache: bool = True,
    reuse: bool = False,
    reading: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    redacted_reading: Mapping[str, Any] | None = None,
    send_messages: bool = False,
) -> Results:
    """Find who is still named in real messages, after maskers have run on them or in a system's redacted output.

    The messages are audited whole and as they were written. The audit is saved with their text, so it also appears in
    the app. `Results.matches` tells how many messages and people were matched, and `Results.exposed` what to mend.

    Args:
        messages: The path of a table, a JSON file, plain or annotated text, mail, or a folder of mail or text files.
        names: The path of a list with a row a person, and their groups. Without it, the people are those whom the
            annotations mark, or else those in a column of names beside the messages.
        maskers: A masker's spec, or several to compare. The default is Presidio, or none if `redacted` is given.
        redacted: A system's output for the messages: the heading of a column beside them, or a file's or folder's path.
        person_column: The column that says whose each message is, by a name, or by an id or e-mail address that the
            list has too. By default it is found by the list's values. "none" says that no column of ids does.
        other_columns: The columns that name other people, such as staff, who are scored apart. By default they are
            found by their headings and values. An empty list takes none.
        by: The groupings that the results and the verdict cover, as for `run_audit`. Without `names`, they are columns
            beside the messages.
        threshold: Detections with a lower score are ignored. Scores lie between 0 and 1.
        rule: Which detections hide a name: those with a "person" label, or those with "any" label.
        policy: The limits that a masker must keep to pass. The default is `Policy()`.
        closed_list: Whether the list is everybody, so that the verdict need not speak for newcomers. By default it is
            for redacted output alone, which is a finished release.
        scope: Whether the figures speak for "these" messages, or for "similar" ones. The default is "these" for
            redacted output alone, and otherwise "similar".
        per_group: The most people to draw from each group, each with all their messages. By default it is everyone.
            Redacted output is always checked for everyone.
        seed: Fixes the draw, the order of the messages and the tests.
        use_cache: Whether to read and write the cache of maskers' answers.
        reuse: Whether to take a service's or a Python function's earlier answers from the cache.
        reading: How to read the messages: their `text_column`, `sheet`, `header_row`, `encoding`, `where` and
            `message_break`, or for
            annotated text its `tag_column`, `tag_names`, `offsets` and `person_labels`.
        columns: How to read the file of `names`, as for `run_audit`.
        redacted_reading: How to read a second file of output: its `column`, and the heading of the ids to `join` it
            by, or "rows".
        send_messages: Whether the messages, with the people's names in them, may be sent to a service.

    Returns:
        The finished audit. A person who is named in no message is in none of its rates.

    Raises:
        Question: If a file can be read in more than one way. The `columns` of the right one of its `choices` either
            has the `person_column` to pass, or is itself passed as `reading`, `columns` or `redacted_reading`,
            whichever is about that file.
        AuditError: If an argument or a file cannot be used, hardly anyone is found in the messages, or a masker is a
            service and `send_messages` is not set.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.audit_messages("release.csv", "people.csv", redacted="redacted")
        >>> results.matches()["matched_people"]
        5
        >>> to_mend = results.exposed()[["name", "message", "start", "end"]]
    """
    source = drop_unset(
        reading=reading,
        person_column=person_column,
        redacted=None if redacted is None else os.fspath(redacted),
        redacted_reading=redacted_reading,
    )
    if other_columns is not None:
        source["other_columns"] = as_list(other_columns)
    values = drop_unset(
        names=None if names is None else os.fspath(names),
        templates=os.fspath(messages),
        maskers=None if maskers is None else as_list(maskers),
        columns=columns,
        selection={"per_group": per_group, "seed": seed},
        settings=settings_of(by, policy, threshold=threshold, rule=rule, scope=scope, closed_list=closed_list),
    )
    audit = prepare_audit(validate_input(Setup, values | {"messages": source}, "audit_messages"))
    check_sending(audit.plan, send_messages, "send_messages")
    run = audit.save(use_cache=use_cache)
    del audit  # a large audit is read back from the store
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    with collecting_rarely():
        return Results(AuditResults(carry_out(run)))


def make_templates(
    messages: str | os.PathLike[str],
    out: str | os.PathLike[str],
    names: str | os.PathLike[str] | None = None,
    maskers: str | Sequence[str] | None = None,
    *,
    sample: int = USUAL_SIZE,
    seed: int = 0,
    split: str | Sequence[str] | None = None,
    words: str | os.PathLike[str] | None = None,
    reading: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
) -> list[str]:
    """Make templates from real messages by taking the people out of them, as `piiaudit templates` does.

    Nothing leaves this machine. Every word that is not shown to be ordinary is replaced too.

    Args:
        messages: The path of a table, a JSON file, plain or annotated text, mail, or a folder of mail or text files.
        out: The CSV file to write, which `run_audit` then takes as its `templates`. A file that is there already is
            replaced only if piiaudit wrote it, and nobody has edited it since.
        names: The path of a file of your own people, so that they are found by name.
        maskers: The specs of local maskers that look for names. By default each message gets a spaCy pipeline for its
            language.
        sample: The most templates to make.
        seed: Fixes the sample of messages, and the values that are invented in place of other personal details.
        split: Columns of the messages to keep, so that results can be split by them. By default they are those such as
            a channel or a queue. An empty list keeps none.
        words: A CSV file for the review by word. If it is not there, it is written with the words that most need a
            decision, and quotes the messages. If it is, its decisions "name" and "keep" apply in every message.
        reading: How to read the messages: their `text_column`, `sheet`, `header_row`, `encoding`, `where` and
            `message_break`.
        columns: How to read the file of `names`, as for `run_audit`.

    Returns:
        Sentences for the user, which say what was read and what was made.

    Raises:
        Question: If a file can be read in more than one way. Pass the `columns` of one of its `choices` as `reading`,
            or as `columns` if it is about the file of names.
        AuditError: If an argument or a file cannot be used, or no name is found in the messages.

    Example:
        >>> import piiaudit
        >>> account = piiaudit.make_templates("tickets.csv", "templates.csv", reading={"text_column": "body"})
        >>> results = piiaudit.run_audit(templates="templates.csv", per_group=20)
    """
    finders = None if maskers is None else as_list(maskers)
    output = OutputFile(Path(out), input_paths([messages, names], finders))
    output.check()
    known_names = []
    if names:
        known_names = read_all_names(
            os.fspath(names), validate_input(ReadingOptions, dict(columns or {}), "make_templates")
        )
    options = SampleOptions(names=known_names, maskers=finders, size=sample, seed=seed)
    choices = validate_input(ReadingOptions, dict(reading or {}), "make_templates")
    split_columns = None if split is None else as_list(split)
    word_file = None if words is None else Path(words)
    with output.writing() as path:
        account = write_templates(Path(messages), path, choices, options, split_columns, words=word_file)
    return account
