"""Writes a PII-types study's results folder, and prints its findings in the terminal."""

import json
from collections import Counter
from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine.result_files import SUMMARY
from piiaudit.engine.store import Run
from piiaudit.presentation.spreadsheet import write_csv
from piiaudit.scoring.diagnostics import commonest_reason
from piiaudit.studies.pii_types import exports
from piiaudit.studies.pii_types import wording as words
from piiaudit.studies.pii_types.rates import MATCHINGS
from piiaudit.studies.pii_types.report import render_report
from piiaudit.studies.pii_types.results import load_study
from piiaudit.studies.pii_types.scoring import UNSCORED


class TypesOutput:
    """A finished PII-types study, as the command line presents it."""

    def __init__(self, run: Run) -> None:
        self._id = run.id
        self._study = load_study(run)

    @property
    def unscored(self) -> list[str]:
        """A message for each masker for which nothing could be scored."""
        return [
            f"No case could be scored for {title}: {commonest_reason(Counter(outcomes['detail']))}"
            for title, outcomes in self._study.outcomes.groupby("masker")
            if (outcomes["strict"] == UNSCORED).all()
        ]

    def write(self, folder: Path) -> None:
        for name, table in exports.tables(self._study).items():
            write_csv(folder / f"{name}.csv", [table])
        summary = exports.summary(self._study) | {"id": self._id}
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2, allow_nan=False), encoding="utf-8")
        (folder / "report.html").write_text(render_report(self._study), encoding="utf-8")

    def show(self, out: Path) -> None:
        study = self._study
        by_type = words.overview(study, ["type"], "strict")
        for masker in study.label_maps:
            for line in (words.finding(study, masker, "strict"), *words.remarks(study, masker, "strict")):
                common.console.print(line, soft_wrap=True)
            common.warn(words.cautions(study, masker))
            table = by_type[by_type["Masker"] == masker].drop(columns="Masker")
            common.print_table(table, "By type, under strict matching, with 95% intervals († not claimed)")
        for matching in MATCHINGS:
            common.print_table(words.overview(study, [], matching), f"All cases, under {matching} matching")
