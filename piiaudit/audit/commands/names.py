"""This module is `piiaudit names` and `piiaudit sentences`, which write out an audit's inputs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from piiaudit.audit.commands import inputs
from piiaudit.commands import common
from piiaudit.commands.common import drop_unset


def names(
    source: Annotated[
        str | None, typer.Argument(metavar="ID|FILE", help="Leave out to list the built-in sets.")
    ] = None,
    unit: inputs.Unit = None,
    per_group: inputs.PerGroup = None,
    seed: inputs.Seed = None,
    race_threshold: inputs.RaceThreshold = None,
    gender_threshold: inputs.GenderThreshold = None,
    matching: inputs.Matching = None,
    sheet: inputs.Sheet = None,
    name_column: inputs.NameColumn = None,
    count_column: inputs.CountColumn = None,
    encoding: inputs.Encoding = None,
    header_row: inputs.HeaderRow = None,
    where: inputs.Where = None,
    whole_lines: inputs.WholeLines = None,
    sections: inputs.Sections = None,
    keep_capitals: inputs.KeepCapitals = False,
    by: Annotated[list[str] | None, typer.Option(help="Keep this column of a file as a group; repeatable.")] = None,
) -> None:
    """Print a name set as CSV: the name, then its attributes."""
    import pandas as pd

    from piiaudit.audit.creation import load_names
    from piiaudit.audit.plan import check_grouping
    from piiaudit.audit.setup import Setup
    from piiaudit.corpus import catalog
    from piiaudit.presentation.spreadsheet import csv_text
    from piiaudit.records import validate_input

    if source is None:
        rows = [(key, entry.description) for key, entry in catalog.NAME_SETS.items()]
        common.print_table(pd.DataFrame(rows, columns=["Id", "What it holds"]))
        return
    options = drop_unset(
        selection=drop_unset(
            race_threshold=race_threshold,
            gender_threshold=gender_threshold,
            unit=unit,
            per_group=per_group,
            seed=seed,
            matching=matching,
        ),
        columns=inputs.column_options(
            keep_capitals,
            sheet=sheet,
            name=name_column,
            count=count_column,
            encoding=encoding,
            header_row=header_row,
            where=where,
            whole_lines=whole_lines,
            sections=sections,
        ),
        settings=drop_unset(groupings=by),
    )
    setup = validate_input(Setup, options | {"names": source}, "The options")
    with common.progress_bar() as progress:
        _, name_set = load_names(setup, progress)
    for grouping in by or ():
        check_grouping(name_set, grouping)
    inputs.show_reading(name_set)
    common.warn(name_set.notes)
    sys.stdout.buffer.write(csv_text(name_set.listing()).encode())


def sentences(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .jsonl file.")],
    names: inputs.Names = None,
    templates: inputs.Templates = None,
    template_column: inputs.TemplateColumn = None,
    config: inputs.Config = None,
    variant: inputs.Variants = None,
    unit: inputs.Unit = None,
    per_group: inputs.PerGroup = None,
    per_name: inputs.PerName = None,
    seed: inputs.Seed = None,
    sheet: inputs.Sheet = None,
    name_column: inputs.NameColumn = None,
    count_column: inputs.CountColumn = None,
    encoding: inputs.Encoding = None,
    header_row: inputs.HeaderRow = None,
    where: inputs.Where = None,
    whole_lines: inputs.WholeLines = None,
    sections: inputs.Sections = None,
    by: inputs.By = None,
) -> None:
    """Export the sentences with ids, to mask them elsewhere and audit the results as recorded:FILE."""
    from piiaudit.engine.output_file import OutputFile
    from piiaudit.engine.overwriting import input_paths
    from piiaudit.maskers.recorded.sentences import export_sentences, is_export

    encoding, template_encoding = inputs.file_encodings(encoding, names, templates)
    options = drop_unset(
        names=names,
        templates=templates,
        columns=drop_unset(
            sheet=sheet,
            name=name_column,
            count=count_column,
            encoding=encoding,
            header_row=header_row,
            where=where,
            whole_lines=whole_lines,
            sections=sections,
        ),
        template_reading=drop_unset(text_column=template_column, encoding=template_encoding),
        settings=drop_unset(groupings=by),
        variants=variant,
        per_name=per_name,
        selection=drop_unset(unit=unit, per_group=per_group, seed=seed),
    )
    file = inputs.read_setup_file(config)
    sources = [config, names, templates, *(file.setup.sources() if file else ())]
    with OutputFile(out, input_paths(sources), is_export).writing() as path:
        written = export_sentences(inputs.plan_from_options(file, options).texts(), path)
    common.console.print(f"Wrote {written:,} sentences to {out}.", soft_wrap=True)
