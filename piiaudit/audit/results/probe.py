"""This module runs a few sentences through maskers at once, scores them as an audit does, and saves nothing."""

import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.as_written.message_plan import make_message_plan
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus import catalog, languages
from piiaudit.corpus.matcher import NameMatcher
from piiaudit.corpus.model import NameSet, PartRange, Template, TemplateSet
from piiaudit.corpus.name_parts import split_name
from piiaudit.corpus.slots import find_slots
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.engine import codec, in_process
from piiaudit.engine.saving import describe_maskers
from piiaudit.errors import DownloadError, InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.finders.census import mark_by_census
from piiaudit.messages.finders.context import mark_by_wording
from piiaudit.messages.name_completion import complete_names
from piiaudit.messages.scan import Scan
from piiaudit.presentation.wording import listed_in_quotes
from piiaudit.progress import Progress, silent

# The most text that a page runs while its user waits. A transformer reads this much in some seconds.
MOST_CHARACTERS = 20_000
_LONG = 1_000
_OWN_SENTENCE = "Your sentence"


class NameNotInSentenceError(InputError):
    """A typed sentence has neither the name nor a slot for it. `others` are the names that it seems to have."""

    def __init__(self, name: str, others: Sequence[str]) -> None:
        self.others = others
        about = f" It seems to be about {listed_in_quotes(others)}." if others else ""
        super().__init__(
            f"“{name}” was not found in the sentence.{about} Give the name that it has, or write {{name}} where the "
            "name goes."
        )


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


def _checked(name: str) -> str:
    if not 0 < len(_normalised(name)) <= limits.NAME_CHARACTERS:
        raise InputError(f"Type a name of 1 to {limits.NAME_CHARACTERS} characters.")
    return _normalised(name)


def probe_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan a probe of a name as someone typed it, after checking its length."""
    return name_plan(_checked(name), templates, maskers, settings)


def sentence_plan(sentence: str, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan a probe of a sentence with no name marked in it.

    The whole sentence fills the slot, so that every detection is shown.
    """
    only_a_slot = Template(parts=("", ""), other_pii=((), ()))
    plan = name_plan(sentence, TemplateSet(_OWN_SENTENCE, (only_a_slot,)), maskers, settings)
    return replace(plan, forms=plan.forms.assign(title="", degree=""))


def plan_in_sentence(name: str, sentence: str, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan a probe of a name in a typed sentence: in its slots, or else wherever it is mentioned."""
    name = _checked(name)
    if len(sentence) > limits.TEXT_CHARACTERS:
        raise InputError(f"The sentence is over the limit of {limits.TEXT_CHARACTERS:,} characters. Use a part of it.")
    if find_slots(sentence):
        return name_plan(name, TemplateSet(_OWN_SENTENCE, (parse_template(sentence),)), maskers, settings)

    matches = NameMatcher([split_name(name)]).find(sentence, tied=[0])
    if not matches:
        raise NameNotInSentenceError(name, likely_names(sentence))
    mentions = tuple(PartRange(0, match.start, match.end) for match in matches)
    message = Template((sentence,), ((),), people=(mentions,), label="1")
    setup = Setup(maskers=tuple(maskers), settings=settings.model_copy(update={"groupings": None}))
    plan, _ = make_message_plan(setup, _only(name), TemplateSet(_OWN_SENTENCE, (message,)), [[0]])
    return plan


def plan_of_options(
    name: str,
    text: str | None,
    templates: str | None,
    maskers: Sequence[str],
    settings: Settings,
    reading: ReadingOptions | None = None,
    progress: Progress = silent,
) -> Plan:
    """Plan a probe of a name in a sentence, or else in all of a built-in set or a file of templates."""
    if text is None:
        template_set = catalog.load_templates(templates or catalog.DEFAULT_TEMPLATES, progress, reading)
        return probe_plan(name, template_set, maskers, settings)
    if templates:
        raise InputError("A name is tried either in your sentence or in templates. Leave one of the two out.")
    return plan_in_sentence(name, text, maskers, settings)


def likely_names(sentence: str) -> list[str]:
    """Return what seem to be people's names in a sentence, by its wording and by common first names."""
    scan = Scan(sentence, languages.identify([sentence])[0] or "en", ())
    try:
        mark_by_wording(scan)
        mark_by_census(scan)
        complete_names(scan)
    except DownloadError:  # they need WordNet, and a suggestion is not worth an error
        return []
    ranges: list[tuple[int, int]] = []
    for word in itertools.compress(scan.words, scan.marks):
        continues_name = ranges and sentence[ranges[-1][1] : word.start] in (" ", "-")
        ranges.append((ranges.pop()[0] if continues_name else word.start, word.end))
    return list(dict.fromkeys(sentence[start:end] for start, end in ranges))


def _only(name: str) -> NameSet:
    return NameSet(name, pd.DataFrame({"name": [name]}))


def name_plan(name: str, templates: TemplateSet, maskers: Sequence[str], settings: Settings) -> Plan:
    """Plan an audit of one name, exactly as given, in these templates."""
    settings = settings.model_copy(update={"groupings": None})
    setup = Setup(maskers=tuple(maskers), settings=settings, per_name=len(templates.templates))
    return make_plan(setup, _only(name), templates)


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
