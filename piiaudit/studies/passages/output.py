"""A passage study's results folder, and what the terminal says of it."""

from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine.store import Run
from piiaudit.studies.passages import report, wording
from piiaudit.studies.passages.results import default_pairs, read_study


class PassageOutput:
    def __init__(self, run: Run) -> None:
        self._study = read_study(run)
        self._pairs = default_pairs(self._study.plan)

    @property
    def unscored(self) -> list[str]:
        return [
            f"No passage could be scored for {outcome.masker.title}: {next(iter(outcome.scores.unscored), '')}"
            for outcome in self._study.under("coverage")
            if outcome.sets["recall"].isna().all()
        ]

    def write(self, folder: Path) -> None:
        report.write_folder(self._study, self._pairs, folder)

    def show(self, out: Path) -> None:
        for outcome in self._study.under("coverage"):
            common.print_table(report.set_table(self._study, outcome), wording.finding(outcome))
            for line in (wording.evidence(outcome), *(wording.pair_sentence(outcome, *pair) for pair in self._pairs)):
                common.console.print(line, soft_wrap=True)
            common.warn(wording.cautions(outcome))
        common.warn([*wording.study_cautions(self._study), wording.RARITY])
        common.console.print("\nThe report has exact-span scores too.")
