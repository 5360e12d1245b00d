"""Writes a passage study's results folder, and prints its findings in the terminal."""

from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine.store import Run
from piiaudit.scoring.diagnostics import commonest_reason
from piiaudit.studies.passages import report, wording
from piiaudit.studies.passages.results import default_pairs, read_study


class PassageOutput:
    """A finished passage study, as the command line presents it."""

    def __init__(self, run: Run) -> None:
        self._study = read_study(run)
        self._pairs = default_pairs(self._study.plan)

    @property
    def unscored(self) -> list[str]:
        """A message for each masker for which nothing could be scored."""
        return [
            f"No passage could be scored for {result.masker.title}: {commonest_reason(result.scores.unscored)}"
            for result in self._study.under("coverage")
            if result.sets["recall"].isna().all()
        ]

    def write(self, folder: Path) -> None:
        report.write_folder(self._study, self._pairs, folder)

    def show(self, out: Path) -> None:
        for result in self._study.under("coverage"):
            common.print_table(report.set_table(self._study, result), wording.finding(result))
            for line in (wording.evidence(result), *(wording.pair_sentence(result, *pair) for pair in self._pairs)):
                common.console.print(line, soft_wrap=True)
            common.warn(wording.cautions(result))
        common.warn([*wording.study_cautions(self._study), wording.RARITY])
        common.console.print("\nThe report has exact-span scores too.")
