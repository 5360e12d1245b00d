"""The name audit as a study."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.names.output import AuditOutput

    return AuditOutput.of(run)


def _warm_up() -> None:
    import openpyxl  # noqa: F401
    import scikit_posthocs

    import piiaudit.studies.names.output  # noqa: F401
    from piiaudit.views.document import start_drawing

    scikit_posthocs.posthoc_nemenyi_friedman([[0, 1, 2], [1, 0, 2]])
    start_drawing()


STUDY = Study(kind="names", page="overview", read=_read, warm_up=_warm_up)
