"""A few sentences through maskers at once, scored as an audit is and saved nowhere."""

import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

import pandas as pd

from piiaudit import limits
from piiaudit.analysis.audit import Audit
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.engine import codec, direct
from piiaudit.engine.audit_file import AuditFile, Header
from piiaudit.engine.plan import Plan, make_plan
from piiaudit.engine.setup import Settings, Setup
from piiaudit.engine.store import describe_maskers
from piiaudit.errors import InputError
from piiaudit.progress import Progress, silent


def probe_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not name or len(name) > limits.NAME_CHARACTERS:
        raise InputError(f"Type a name of 1 to {limits.NAME_CHARACTERS} characters.")
    setup = Setup(maskers=tuple(maskers), settings=settings.model_copy(update={"groupings": None}))
    return make_plan(setup, NameSet(name, pd.DataFrame({"name": [name]})), templates)


def probe(plan: Plan, progress: Progress = silent) -> Audit:
    texts, records = list(plan.texts()), describe_maskers(plan.setup.maskers)
    results: list[list[str | None]] = [
        list(map(codec.encode, direct.detect(record.spec, texts, progress))) for record in records
    ]
    return Audit.in_memory(AuditFile(Header(plan, records, datetime.now(UTC), plan.setup.settings), results))
