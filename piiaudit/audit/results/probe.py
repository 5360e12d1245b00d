"""A few sentences through maskers at once, scored as an audit is and saved nowhere."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

import pandas as pd

from piiaudit import limits
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus.model import NameSet, Template, TemplateSet
from piiaudit.corpus.templates import parse_template
from piiaudit.engine import codec, in_process
from piiaudit.engine.saving import describe_maskers
from piiaudit.errors import InputError
from piiaudit.progress import Progress, silent


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def probe_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    if not 0 < len(_tidy(name)) <= limits.NAME_CHARACTERS:
        raise InputError(f"Type a name of 1 to {limits.NAME_CHARACTERS} characters.")
    return name_plan(_tidy(name), templates, maskers, settings)


def sentence_plan(sentence: str, maskers: Sequence[str], settings: Settings) -> Plan:
    """A sentence with no name marked in it. All of it fills the slot, so every detection is shown."""
    return name_plan(sentence, TemplateSet("Your sentence", (Template(("", ""), ((), ())),)), maskers, settings)


def own_sentence(sentence: str, name: str) -> TemplateSet:
    """A typed sentence as a template. Its slots are the marked ones, or else where the name stands as a word."""
    sentence = unicodedata.normalize("NFC", sentence)
    try:
        return TemplateSet("Your sentence", (parse_template(sentence),))
    except InputError:
        parts = tuple(re.split(rf"(?<!\w){re.escape(_tidy(name))}(?!\w)", sentence))
    if len(parts) < 2:
        raise InputError("The sentence does not hold the name. Write the name in it as typed, or a slot: {name}.")
    return TemplateSet("Your sentence", (Template(parts, ((),) * len(parts)),))


def name_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    setup = Setup(maskers=tuple(maskers), settings=settings.model_copy(update={"groupings": None}))
    return make_plan(setup, NameSet(name, pd.DataFrame({"name": [name]})), templates)


def probe(plan: Plan, progress: Progress = silent) -> Audit:
    texts, records = list(plan.texts()), describe_maskers(plan.setup.maskers)
    results: list[list[str | None]] = [
        list(map(codec.encode, in_process.detect(record.spec, texts, progress, languages=plan.languages())))
        for record in records
    ]
    return Audit.in_memory(AuditFile(AuditHeader(plan, records, datetime.now(UTC), plan.setup.settings), results))
