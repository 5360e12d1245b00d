"""This declares retraining as a study. Its code is imported only when needed, since that loads pandas."""

from piiaudit.engine.jobs import Job
from piiaudit.engine.store import Run
from piiaudit.engine.study import RETRAINING, Output, Study


def _work(run: Run, job: Job, scheduler: str | None) -> None:
    from piiaudit.studies.retraining.job import retrain

    retrain(run, job, scheduler)


def _read(run: Run) -> Output:
    from piiaudit.studies.retraining.output import RetrainingOutput

    return RetrainingOutput(run)


STUDY = Study(kind=RETRAINING, page="retraining", read=_read, work=_work)
