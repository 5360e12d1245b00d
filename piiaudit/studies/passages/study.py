"""Names in long passages as a study."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.passages.output import PassageOutput

    return PassageOutput(run)


STUDY = Study(kind="passages", page="passages", read=_read)
