"""This is what a study must provide, so that shared code can resume its runs and write their results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from piiaudit.engine.jobs import Job
from piiaudit.engine.runner import run_maskers
from piiaudit.engine.store import Run

# The kinds under which runs are saved.
NAME_AUDIT = "names"
PASSAGES = "passages"
RETRAINING = "retrain"
PII_TYPES = "types"
TRAINING = "training"

# A watcher is called while the maskers run, with how many texts each has done, by its position. It returns the lines
# that the newest results give reason to print.
Watcher = Callable[[Mapping[int, int]], list[str]]


class Output(Protocol):
    """An output writes and prints a run's results, from the saved run alone."""

    @property
    def unscored(self) -> list[str]:
        """Return a sentence for each masker that has nothing scored."""

    def write(self, folder: Path) -> None:
        """Fill an empty folder. One of the files is summary.json, with the run's `id`."""

    def show(self, out: Path) -> None:
        """Print the findings. `out` is where the files are."""


@dataclass(frozen=True)
class Study:
    """A study tells the engine how to work on the runs of one kind, and how to read their results.

    Each study plans in its own way, and saves a `StoredPlan` of its `kind` through `saving.new_run`. Declaring one must
    be cheap, so that the work starts before pandas has loaded: import inside `read`.
    """

    kind: str
    # The file in pages/ that shows its runs.
    page: str
    read: Callable[[Run], Output]
    # Takes the address of a cluster, if there is one. It must skip what an earlier call has finished.
    work: Callable[[Run, Job, str | None], None] = run_maskers
    # Makes the watcher of a run in the terminal, if the study has something to announce before its end.
    watch: Callable[[Run], Watcher] | None = None
