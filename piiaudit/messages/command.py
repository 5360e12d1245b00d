"""`piiaudit templates` makes templates from real messages."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands import common, reading_options
from piiaudit.commands.common import drop_unset
from piiaudit.errors import InputError

Messages = Annotated[
    Path, typer.Argument(metavar="MESSAGES", help="A table, JSON, plain or annotated text, mail, or a folder of mail.")
]
Out = Annotated[Path, typer.Option("--out", metavar="FILE.csv", help="The file for the templates.")]
Names = Annotated[str | None, typer.Option("--names", metavar="FILE", help="Your own people, to find them by name.")]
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
Words = Annotated[
    Path | None,
    typer.Option(
        "--words",
        metavar="FILE.csv",
        help="Review by word. A new file gets the doubtful words; the decisions that you write in it are then applied.",
    ),
]


@reading_options.reads(reading=reading_options.MESSAGES, columns=reading_options.NAMES_BESIDE_MESSAGES)
def templates(
    messages: Messages,
    out: Out,
    names: Names = None,
    masker: Finders = None,
    sample: Size = None,
    seed: Seed = 0,
    split: Split = None,
    words: Words = None,
    *,
    reading: reading_options.Given,
    columns: reading_options.Given,
) -> None:
    """Make templates from real messages, with the people in them taken out. Nothing leaves this machine."""
    from piiaudit.engine.output_file import OutputFile
    from piiaudit.engine.overwriting import input_paths
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.messages.conversion import read_all_names, write_templates
    from piiaudit.messages.sample import SampleOptions
    from piiaudit.records import validate_input

    output = OutputFile(out, input_paths([messages, names], masker))
    output.check()
    if columns and not names:
        flag = reading_options.NAMES_BESIDE_MESSAGES.flag(next(iter(columns)))
        raise InputError(f"{flag} is about a file of names. Give it in --names, or leave it out.")
    own_names = read_all_names(names, validate_input(ReadingOptions, columns, "The options")) if names else []
    options = SampleOptions(own_names, masker or None, seed=seed, **drop_unset(size=sample))
    split_columns = [column for column in split if column != "none"] if split else None
    choices = validate_input(ReadingOptions, reading, "The options")
    with output.writing() as path, common.progress_bar() as progress:
        sentences = write_templates(messages, path, choices, options, split_columns, progress, words)
    next_step = ["piiaudit", "run", "--templates", str(out)]
    if names:
        next_step += ["--names", names, *reading_options.NAMES.arguments(columns)]
    for line in (*sentences, f"Wrote {out}. Audit on it with: {shlex.join(next_step)} --out DIR"):
        common.console.print(line, soft_wrap=True)
