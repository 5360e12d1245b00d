"""This module is `piiaudit names` and `piiaudit sentences`, which write out an audit's inputs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from piiaudit.audit.commands import inputs
from piiaudit.commands import common, reading_options
from piiaudit.commands.common import drop_unset


@reading_options.reads(columns=reading_options.NAMES)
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
    by: Annotated[list[str] | None, typer.Option(help="Keep this column of a file as a group; repeatable.")] = None,
    *,
    columns: reading_options.Given,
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
        columns=columns,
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


@reading_options.reads(columns=reading_options.NAMES, template_reading=reading_options.TEMPLATES)
def sentences(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .jsonl file.")],
    names: inputs.Names = None,
    templates: inputs.Templates = None,
    config: inputs.Config = None,
    variant: inputs.Variants = None,
    unit: inputs.Unit = None,
    per_group: inputs.PerGroup = None,
    per_name: inputs.PerName = None,
    seed: inputs.Seed = None,
    by: inputs.By = None,
    *,
    columns: reading_options.Given,
    template_reading: reading_options.Given,
) -> None:
    """Export the sentences with ids, to mask them elsewhere and audit the results as recorded:FILE."""
    from piiaudit.engine.output_file import OutputFile
    from piiaudit.engine.overwriting import input_paths
    from piiaudit.maskers.recorded.sentences import export_sentences, is_export

    inputs.share_encoding(columns, template_reading, names, templates)
    options = drop_unset(
        names=names,
        templates=templates,
        columns=columns,
        template_reading=template_reading,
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
