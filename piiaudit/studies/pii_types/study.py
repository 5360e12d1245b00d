"""Declares the PII-types study to the engine."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import PII_TYPES, Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.pii_types.output import TypesOutput

    return TypesOutput(run)


STUDY = Study(kind=PII_TYPES, page="pii_types", read=_read)
