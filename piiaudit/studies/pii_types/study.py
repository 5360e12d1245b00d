"""Masking across PII types as a study."""

from piiaudit.engine.store import Run
from piiaudit.engine.study import Output, Study


def _read(run: Run) -> Output:
    from piiaudit.studies.pii_types.output import TypesOutput

    return TypesOutput(run)


STUDY = Study(kind="types", page="pii_types", read=_read)
