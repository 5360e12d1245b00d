"""Declares training as a study. Its code is imported only when needed, since that loads pandas."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from piiaudit.commands.common import console
from piiaudit.engine import result_files
from piiaudit.engine.jobs import Job
from piiaudit.engine.store import Run
from piiaudit.engine.study import TRAINING, Study
from piiaudit.maskers.recipe.file import TRAINED_MODEL


@dataclass(frozen=True)
class TrainingOutput:
    """The model of a training run, for someone who wants it without a recipe."""

    run: Run

    @property
    def unscored(self) -> list[str]:
        return []

    def write(self, folder: Path) -> None:
        shutil.copytree(self.run.folder / TRAINED_MODEL, folder / TRAINED_MODEL)
        summary = {"format": 1, "id": self.run.id, "kind": TRAINING}
        (folder / result_files.SUMMARY).write_text(json.dumps(summary, indent=2), encoding="utf-8")

    def show(self, out: Path) -> None:
        console.print(f"The model is in {out / TRAINED_MODEL}. It has no verdict until it is audited.", soft_wrap=True)


def _work(run: Run, job: Job, scheduler: str | None) -> None:
    """The model lies on this machine, so no cluster is used."""
    from piiaudit.fix.training.job import train_and_test

    train_and_test(run, job)


STUDY = Study(kind=TRAINING, page="fix", read=TrainingOutput, work=_work)
