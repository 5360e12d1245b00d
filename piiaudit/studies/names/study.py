"""The name audit as a study."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.names.output import AuditOutput

    return AuditOutput.of(run)


STUDY = Study(kind="names", page="overview", read=_read)
