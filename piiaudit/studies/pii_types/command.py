"""`piiaudit types`."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from piiaudit import paths
from piiaudit.commands import common
from piiaudit.commands.common import Maskers, NoCache, Out, Yes, console
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.spec import DEFAULT_MASKER

if TYPE_CHECKING:
    from piiaudit.studies.pii_types.study import Study


def types(
    out: Out,
    masker: Maskers = None,
    cases: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Your cases: a table of text, seed, type and perhaps dimension; span JSON; or presidio-research. "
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
    yes: Yes = False,
) -> None:
    """Measure how well maskers find and label each type of PII."""
    from piiaudit.studies.pii_types import generator, reading
    from piiaudit.studies.pii_types.labels import with_every_type
    from piiaudit.studies.pii_types.study import create_study, load_study

    if math.isnan(threshold):
        raise InputError("--threshold must be a number from 0 to 1.")
    if cases is None:
        case_set = generator.generate(generator.DEFAULT_SIZE if size is None else size, seed or 0)
    elif size is None and seed is None:
        with common.progress_bar() as progress:
            case_set = reading.load_cases(cases, progress)
    else:
        raise InputError("--size and --seed are for generated texts. Leave them out, or leave out --cases.")
    changes = reading.read_changes(labels) if labels else []
    specs = [with_every_type(spec) for spec in masker or [DEFAULT_MASKER]]
    common.make_folder(out)
    common.warn(case_set.notes)
    common.confirm_remote(specs, case_set.texts(), yes)
    run = create_study(case_set, specs, changes, use_cache=not no_cache)
    common.run_with_progress(run)
    study = load_study(run, threshold)
    _write(study, out)
    _show(study)
    console.print(f"The report is {out / 'report.html'}.", soft_wrap=True)
    for title, outcomes in study.outcomes.groupby("masker"):
        if (outcomes["strict"] == "unscored").all():
            raise MaskerError(f"No case could be scored for {title}: {outcomes['detail'].iloc[0]}")


def _write(study: "Study", out: Path) -> None:
    from piiaudit.studies.pii_types import exports
    from piiaudit.studies.pii_types.report import render_report
    from piiaudit.views.spreadsheet import write_csv

    for name, table in exports.tables(study).items():
        write_csv(out / f"{name}.csv", [table])
    with paths.replacing(out / "summary.json") as scratch:
        scratch.write_text(json.dumps(exports.summary(study), indent=2, allow_nan=False), encoding="utf-8")
    with paths.replacing(out / "report.html") as scratch:
        scratch.write_text(render_report(study), encoding="utf-8")


def _show(study: "Study") -> None:
    from piiaudit.studies.pii_types import wording as words
    from piiaudit.studies.pii_types.rates import MATCHINGS

    by_type = words.overview(study, ["type"], "strict")
    totals = {matching: words.overview(study, [], matching) for matching in MATCHINGS}
    for masker in study.label_maps:
        for line in (words.finding(study, masker, "strict"), *words.remarks(study, masker, "strict")):
            console.print(line, soft_wrap=True)
        common.warn(words.cautions(study, masker))
        own = by_type[by_type["Masker"] == masker].drop(columns="Masker")
        common.print_table(own, "By type, under strict matching, with 95% intervals († not claimed)")
    for matching, table in totals.items():
        common.print_table(table, f"All cases, under {matching} matching")
