"""The name audit as a study."""

from piiaudit.engine.jobs import Job
from piiaudit.engine.runner import run_maskers
from piiaudit.engine.store import Run
from piiaudit.engine.stored import StoreKey
from piiaudit.engine.study import NAME_AUDIT, Output, Study

# `stored.PROOF`, without the slow imports of its type.
_IS_PROOF = StoreKey[dict | None]("proof", dict | None, None)


def _read(run: Run) -> Output:
    from piiaudit.audit.output import AuditOutput

    return AuditOutput.of(run)


def _work(run: Run, job: Job, scheduler: str | None) -> None:
    if run.get(_IS_PROOF) and not run.imported:
        from piiaudit.fix import handover

        if not handover.kept_with(run).exists():
            handover.keep(run, job.report)
    run_maskers(run, job, scheduler)


STUDY = Study(kind=NAME_AUDIT, page="verdict", read=_read, work=_work)
