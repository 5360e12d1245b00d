"""Declares the name audit as a study, so that shared code can resume its runs and write their results."""

from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.engine.study import NAME_AUDIT, Output, Study, Watcher


def _read(run: Run) -> Output:
    from piiaudit.audit.output import AuditOutput, results_to_write

    options = run.get(stored.RUN_OPTIONS)
    return AuditOutput(
        results_to_write(run), with_text=options.with_text, with_possibly_visible=options.possibly_visible
    )


def _watch(run: Run) -> Watcher:
    from piiaudit.audit.views.early_fail import EarlyFailWatcher

    return EarlyFailWatcher(run)


STUDY = Study(kind=NAME_AUDIT, page="verdict", read=_read, watch=_watch)
