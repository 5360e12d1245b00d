"""This module runs a few sentences through maskers at once, scores them as an audit does, and saves nothing."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus.model import NameSet, Template, TemplateSet
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.engine import codec, in_process
from piiaudit.engine.saving import describe_maskers
from piiaudit.errors import InputError
from piiaudit.progress import Progress, silent

# The most text that a page runs while its user waits. A transformer reads this much in some seconds.
MOST_CHARACTERS = 20_000
_LONG = 1_000


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def few_enough(templates: TemplateSet, numbers: Sequence[int]) -> TemplateSet:
    """Keep the templates with these numbers, or as many as can be run at once. Each is labelled with its number.

    They are taken in a fixed random order, so that long documents are among them. There is always at least one.
    """
    chosen: list[int] = []
    characters = 0
    for number in np.random.default_rng(0).permutation(list(numbers)).tolist():
        length = sum(map(len, templates.templates[number].parts))
        # No single document may take up the room of all the short messages.
        room = MOST_CHARACTERS - characters
        if not chosen or length <= (room / 2 if length > _LONG else room):
            chosen.append(number)
            characters += length
    kept = tuple(replace(templates.templates[number], label=str(number + 1)) for number in sorted(chosen))
    return replace(templates, templates=kept)


def probe_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan a probe of a name as someone typed it, after checking its length."""
    if not 0 < len(_normalised(name)) <= limits.NAME_CHARACTERS:
        raise InputError(f"Type a name of 1 to {limits.NAME_CHARACTERS} characters.")
    return name_plan(_normalised(name), templates, maskers, settings)


def sentence_plan(sentence: str, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan a probe of a sentence with no name marked in it.

    The whole sentence fills the slot, so that every detection is shown.
    """
    only_a_slot = Template(parts=("", ""), other_pii=((), ()))
    plan = name_plan(sentence, TemplateSet("Your sentence", (only_a_slot,)), maskers, settings)
    return replace(plan, forms=plan.forms.assign(title="", degree=""))


def sentence_as_template(sentence: str, name: str) -> TemplateSet:
    """Make a template of a typed sentence. Its slots are the marked ones, or else where the name stands as a word."""
    sentence = unicodedata.normalize("NFC", sentence)
    try:
        return TemplateSet("Your sentence", (parse_template(sentence),))
    except InputError:
        parts = tuple(re.split(rf"(?<!\w){re.escape(_normalised(name))}(?!\w)", sentence))
    if len(parts) < 2:
        raise InputError("The sentence does not hold the name. Write the name in it as typed, or a slot: {name}.")
    return TemplateSet("Your sentence", (Template(parts, other_pii=((),) * len(parts)),))


def name_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan an audit of one name, exactly as given, in these templates."""
    settings = settings.model_copy(update={"groupings": None})
    setup = Setup(maskers=tuple(maskers), settings=settings, per_name=len(templates.templates))
    return make_plan(setup, NameSet(name, pd.DataFrame({"name": [name]})), templates)


def probe(plan: Plan, progress: Progress = silent) -> Audit:
    """Run the plan's maskers in this process, and return their results as an audit that is only in memory."""
    texts = list(plan.texts())
    records = describe_maskers(plan.setup.maskers)
    results: list[list[str | None]] = []
    for record in records:
        answers = in_process.detect(record.spec, texts, progress, languages=plan.languages())
        results.append([codec.encode(answer) for answer in answers])
    header = AuditHeader(plan, records, datetime.now(UTC), plan.setup.settings)
    return Audit.in_memory(AuditFile(header, results))
