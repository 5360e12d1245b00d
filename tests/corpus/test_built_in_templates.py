"""The template sets that come with piiaudit."""

import hashlib
import re
from collections import Counter

import pytest

from piiaudit.audit.creation import load_plan
from piiaudit.audit.plan import templates_hash
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Setup
from piiaudit.corpus import catalog
from piiaudit.corpus.templates import read_templates
from piiaudit.paths import BUILT_IN
from tests.building import audit_on

OWN = {name: entry for name, entry in catalog.TEMPLATE_SETS.items() if entry.file}
CAPITALISED = re.compile(r"\b[A-Z]\w*")
# Words that would give the person a gender if they stood before or after the slot.
GENDERED = {
    "de": r"(Herrn?|Frau|Lieber?|geehrter?|Kund(e|in)|Kolleg(e|in)|Nachbar(in)?|Sohn|Tochter),? @|@,? (der|die) ",
    "es": r"(Sra?\.|señora?|don|doña|estimad[oa]|hij[oa]|vecin[oa]|llamad[oa]),? @",
    "fr": r"(M\.|Mme|monsieur|madame|chère?|fils|fille|voisine?),? @|@ (est|était) \w+ée?\b",
}


def test_chat_is_as_it_was_released():
    content = (BUILT_IN / "templates" / "chat.txt").read_bytes()
    assert hashlib.sha256(content).hexdigest() == "34090dd31d08865ea7307b083b1e88ff0a606e6627d2ca69868140cf22a00193"
    released = "9a9aa3eb0603bff04271056536b023679ac4510653e0bf800ef2932fd03bf831"
    assert templates_hash(catalog.load_templates("chat")) == released


@pytest.mark.parametrize("name", OWN)
def test_a_set_is_as_large_as_it_says_and_in_the_language_that_it_says(name):
    entry, found = OWN[name], catalog.load_templates(name)
    size = int(entry.description.split()[0])
    assert len({template.fill("x").casefold() for template in found.templates}) == size >= 40
    assert not any("{{" in template.fill("x") for template in found.templates)
    # Read as a user's file, it gets its language from the text.
    assert found.languages == read_templates(BUILT_IN / "templates" / entry.file).languages == {entry.language: size}
    assert "Model-written" in found.source
    assert entry.language == "en" or "not checked by a native speaker" in found.source


@pytest.mark.parametrize("code", GENDERED)
def test_no_wording_gives_the_name_a_gender(code):
    texts = [template.fill("@") for template in catalog.load_templates(f"chat-{code}").templates]
    assert [text for text in texts if re.search(GENDERED[code], text, re.IGNORECASE)] == []


def test_support_has_every_kind_of_text_and_every_case():
    templates = catalog.load_templates("support").templates
    kinds = Counter(dict(template.kinds)["kind"] for template in templates)
    assert kinds.keys() == {"chat", "e-mail", "form", "log", "transcript", "note", "paragraph"}
    assert min(kinds.values()) >= 15 and len(templates) >= 150
    assert {template.written("Ann")[0] for template in templates} == {"Ann", "ann", "ANN"}


def capitalised(texts):
    return [[(*word.span(), "PERSON", 1.0) for word in CAPITALISED.finditer(text)] for text in texts]


def test_hiding_every_capitalised_word_passes_on_chat_and_fails_on_support():
    plans = [load_plan(Setup(templates=name, per_name=10)) for name in ("chat", "support")]
    chat, support = (AuditResults(audit_on(plan, capitalised)) for plan in plans)
    assert chat.maskers[0].verdict().decision == "pass"
    verdict = support.maskers[0].verdict()
    assert [verdict.worst(limit).decision for limit in ("fnr", "over-masking")] == ["fail", "fail"]

    # It misses just the names that are written in lower case, and takes the decoys for names.
    plan = plans[1]
    lower = [template.written(name)[0].islower() for name, template in map(plan.sentence, range(plan.size))]
    assert support.maskers[0].outcomes().fnr == pytest.approx(sum(lower) / len(lower))
