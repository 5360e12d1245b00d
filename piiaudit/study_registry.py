"""Every study, by the kind under which its runs are saved."""

from piiaudit.audit.study import STUDY as NAMES
from piiaudit.engine.store import Run
from piiaudit.engine.study import Study
from piiaudit.errors import StorageError
from piiaudit.studies.passages.study import STUDY as PASSAGES
from piiaudit.studies.pii_types.study import STUDY as PII_TYPES
from piiaudit.studies.retraining.study import STUDY as RETRAINING

STUDIES = {study.kind: study for study in (NAMES, PASSAGES, RETRAINING, PII_TYPES)}


def study_of(run: Run) -> Study:
    if run.kind not in STUDIES:
        raise StorageError(f"{run.id} is a kind of study that this version does not know. Upgrade piiaudit to open it.")
    return STUDIES[run.kind]
