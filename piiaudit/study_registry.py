"""Finds the study that a saved run belongs to."""

from piiaudit.audit.study import STUDY as NAMES
from piiaudit.engine.store import Run
from piiaudit.engine.study import Study
from piiaudit.errors import StorageError
from piiaudit.fix.study import STUDY as VALIDATION
from piiaudit.fix.study import is_validation
from piiaudit.fix.training.study import STUDY as TRAINING
from piiaudit.studies.passages.study import STUDY as PASSAGES
from piiaudit.studies.pii_types.study import STUDY as PII_TYPES
from piiaudit.studies.retraining.study import STUDY as RETRAINING

# By the kind under which their runs are saved. A validation is saved as a name audit.
STUDIES = {study.kind: study for study in (NAMES, PASSAGES, RETRAINING, PII_TYPES, TRAINING)}


def study_of(run: Run) -> Study:
    """Return the study that knows how to carry out a saved run and write its results."""
    if run.kind not in STUDIES:
        raise StorageError(f"{run.id} is a kind of study that this version does not know. Upgrade piiaudit to open it.")
    if run.kind == VALIDATION.kind and is_validation(run):
        return VALIDATION
    return STUDIES[run.kind]
