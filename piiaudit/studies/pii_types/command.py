"""The command `piiaudit types`."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands import common, reading_options
from piiaudit.commands.common import Maskers, NoCache, Out, Yes
from piiaudit.errors import InputError
from piiaudit.maskers.spec import DEFAULT_MASKER


@reading_options.reads(case_reading=reading_options.CASES, labels_reading=reading_options.LABEL_MAPS)
def types(
    out: Out,
    masker: Maskers = None,
    cases: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Your cases: a table of text, seed, type and perhaps dimension; annotated text; or presidio-research. "
            "Default: generated texts.",
        ),
    ] = None,
    size: Annotated[int | None, typer.Option(help="How many texts to generate, up to 17,000. Default: 2,304.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The generator's random seed. Default: 0.")] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Changes to the label maps, in the form of labels.csv.")
    ] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="Ignore detections that score less.")] = 0.0,
    no_cache: NoCache = False,
    reuse: common.Reuse = False,
    yes: Yes = False,
    *,
    case_reading: reading_options.Given,
    labels_reading: reading_options.Given,
) -> None:
    """Measure how well maskers find and label each type of PII."""
    from piiaudit.commands.execution import checked_folder, execute_run
    from piiaudit.engine import result_files
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.records import check_threshold, validate_input
    from piiaudit.studies.pii_types import generator, reading
    from piiaudit.studies.pii_types.labels import with_every_type
    from piiaudit.studies.pii_types.results import create_study
    from piiaudit.studies.pii_types.study import STUDY

    check_threshold(threshold)
    common.check_reuse(reuse, no_cache)
    folder = checked_folder(out, result_files.PII_TYPES, [cases, labels], masker)
    choices = validate_input(ReadingOptions, case_reading, "The options")
    if cases is None:
        choices.check_built_in("generated texts")
        case_set = generator.generate(generator.DEFAULT_SIZE if size is None else size, seed or 0)
    elif size is None and seed is None:
        with common.progress_bar() as progress:
            case_set = reading.load_cases(cases, progress, choices)
    else:
        raise InputError("--size and --seed are for generated texts. Leave them out, or leave out --cases.")
    if labels_reading and not labels:
        flag = reading_options.LABEL_MAPS.flag(next(iter(labels_reading)))
        raise InputError(f"{flag} is about a file of label maps. Give it in --labels, or leave it out.")
    label_choices = validate_input(ReadingOptions, labels_reading, "The options")
    changes = reading.read_changes(labels, label_choices) if labels else []
    specs = [with_every_type(spec) for spec in masker or [DEFAULT_MASKER]]
    common.warn(case_set.all_notes())
    common.confirm_remote(specs, case_set.texts(), yes)
    run = create_study(case_set, specs, changes, threshold=threshold, use_cache=not no_cache)
    execute_run(STUDY, run, folder, reuse=reuse)
