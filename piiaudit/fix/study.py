"""Declares the study of a validation, which is a name audit that also exports its recipe for the engineers."""

from dataclasses import replace

from piiaudit.audit.study import STUDY as AUDIT_STUDY
from piiaudit.engine.jobs import Job
from piiaudit.engine.store import Run
from piiaudit.engine.stored import RUN_OPTIONS, StoreKey
from piiaudit.engine.study import Output

# The same entry as `audit.stored.VALIDATION`, whose type would make every resumed run wait for pandas.
_VALIDATION_RECORD = StoreKey[dict | None]("proof", dict | None, None)


def is_validation(run: Run) -> bool:
    """Say whether a saved run is the audit of a recipe that a search found."""
    return run.get(_VALIDATION_RECORD) is not None


def _work(run: Run, job: Job, scheduler: str | None) -> None:
    from piiaudit.fix import handover, module_check  # these load pandas

    # Before the first sentence, so that the hand-over pins the versions that the validation runs on.
    if not handover.recipe_archive_path(run).exists():
        handover.save_recipe_archive(run, job.report)
    answered_before = run.answered(0)
    AUDIT_STUDY.work(run, job, scheduler)
    module_check.check_and_record(run, job.report, has_new_answers=run.answered(0) > answered_before)


def _read(run: Run) -> Output:
    from piiaudit.audit.output import results_to_write
    from piiaudit.fix.output import output_for

    return replace(output_for(results_to_write(run)), with_text=run.get(RUN_OPTIONS).with_text)


STUDY = replace(AUDIT_STUDY, work=_work, read=_read)
