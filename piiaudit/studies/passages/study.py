"""Declares the passage study to the engine."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import PASSAGES, Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.passages.output import PassageOutput

    return PassageOutput(run)


STUDY = Study(kind=PASSAGES, page="passages", read=_read)
