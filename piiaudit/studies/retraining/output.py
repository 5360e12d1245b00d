"""This module gives the command line a retraining's results."""

from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine.store import Run
from piiaudit.studies.retraining import export, report, wording
from piiaudit.studies.retraining.results import read_retraining


class RetrainingOutput:
    """This output writes a retraining's results folder, with its models and data, and prints its finding."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._result = read_retraining(run)

    @property
    def unscored(self) -> list[str]:
        return []  # the work itself fails when a name set has nothing scored

    def write(self, folder: Path) -> None:
        export.copy_to(self._run, folder)
        report.write_folder(self._result, folder)

    def show(self, out: Path) -> None:
        result = self._result
        trade = result.trades["coverage"]
        common.print_table(report.measure_table(result, trade), wording.finding(result, trade))
        common.warn(wording.cautions(result, trade))
        common.console.print(f"To audit the model: --masker spacy:{out / export.MODELS['with']}", soft_wrap=True)
