"""A model that has been trained and tested, as a search and a hand-over use it."""

from dataclasses import dataclass, field
from pathlib import Path

from piiaudit.audit.validation_record import RealTextResult
from piiaudit.engine.store import Run
from piiaudit.fix.training import real_text
from piiaudit.fix.training.plan import LEARNED, REAL_TEXT, Learned, TrainingPlan, model_folder


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """The result of a training run."""

    folder: Path
    plan: TrainingPlan
    learned: Learned
    # None if there was no labelled text to test it on.
    answers: real_text.RealTextAnswers | None
    _results: dict[tuple[float, bool, float], RealTextResult] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> "TrainedModel":
        """Read a run whose model has been trained."""
        learned = run.get(LEARNED)
        assert learned is not None
        return cls(model_folder(run), run.plan(TrainingPlan), learned, run.get(REAL_TEXT))

    def on_real_text(self, threshold: float, *, widens: bool, max_over_masking: float) -> RealTextResult | None:
        """Return how it does on real text with these settings, or None if it was tested on none."""
        if self.answers is None:
            return None
        key = (threshold, widens, max_over_masking)
        if key not in self._results:
            self._results[key] = real_text.compare(
                self.answers, threshold, widens=widens, max_over_masking=max_over_masking
            )
        return self._results[key]
