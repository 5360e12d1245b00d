"""`piiaudit templates` makes templates from real messages."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands import common, text_options
from piiaudit.commands.common import drop_unset

Messages = Annotated[
    Path, typer.Argument(metavar="MESSAGES", help="A table, JSON, plain or annotated text, mail, or a folder of mail.")
]
Out = Annotated[Path, typer.Option("--out", metavar="FILE.csv", help="The file for the templates.")]
Names = Annotated[str | None, typer.Option("--names", metavar="FILE", help="Your own people, to find them by name.")]
NameColumn = Annotated[str | None, typer.Option("--name-column", metavar="C", help="The column of that file, or A+B.")]
Finders = Annotated[
    list[str] | None,
    typer.Option(
        "--masker",
        metavar="SPEC",
        help="A local masker that looks for names; repeatable. Default: a spaCy pipeline for each message's language.",
    ),
]
Size = Annotated[int | None, typer.Option("--sample", metavar="N", help="The most templates to make. Default: 300.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="For the sample and the invented values.")]
Split = Annotated[
    list[str] | None,
    typer.Option(
        "--split",
        metavar="COLUMN",
        help="Keep this column to split the results by, or none; repeatable. Default: such as channel and queue.",
    ),
]
MessageBreak = Annotated[
    str | None,
    typer.Option(
        "--message-break",
        metavar="WAY",
        help="How plain text is parted: lines, blank-lines, letters, rules, chat or none. Default: worked out.",
        rich_help_panel="Reading your file",
    ),
]


def templates(
    messages: Messages,
    out: Out,
    names: Names = None,
    name_column: NameColumn = None,
    masker: Finders = None,
    sample: Size = None,
    seed: Seed = 0,
    split: Split = None,
    text_column: text_options.TextColumn = None,
    message_break: MessageBreak = None,
    sheet: text_options.Sheet = None,
    encoding: text_options.Encoding = None,
    tag_column: text_options.TagColumn = None,
    tag_names: text_options.TagNames = None,
    offsets: text_options.Offsets = None,
    person_label: text_options.PersonLabels = None,
) -> None:
    """Make templates from real messages, with the people in them taken out. Nothing leaves this machine."""
    from piiaudit.corpus.finders import MAY_HOLD_NAMES
    from piiaudit.engine.output_file import OutputFile
    from piiaudit.engine.overwriting import input_paths
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.messages.conversion import read_all_names, write_templates
    from piiaudit.messages.sample import SampleOptions
    from piiaudit.records import validate_input

    output = OutputFile(out, input_paths([messages, names], masker))
    output.check()
    reading = drop_unset(text_column=text_column, message_break=message_break, sheet=sheet, encoding=encoding)
    reading |= drop_unset(tag_column=tag_column, tag_names=tag_names, offsets=offsets, person_labels=person_label)
    own_names = (
        read_all_names(names, validate_input(ReadingOptions, drop_unset(name=name_column), "The options"))
        if names
        else []
    )
    options = SampleOptions(own_names, masker or None, seed=seed, **drop_unset(size=sample))
    split_columns = [column for column in split if column != "none"] if split else None
    with output.writing() as path, common.progress_bar() as progress:
        sentences = write_templates(
            messages, path, validate_input(ReadingOptions, reading, "The options"), options, split_columns, progress
        )
    for line in (*sentences, f"Wrote {out}. Audit on it with: piiaudit run --templates {out} --out DIR"):
        common.console.print(line, soft_wrap=True)
    common.warn([f"{MAY_HOLD_NAMES} Read each, and then set its `reviewed` to yes; or use the review in the app."])
