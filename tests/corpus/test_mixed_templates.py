"""The built-in set `mixed` is hard enough for flawed maskers to fail on it, and a perfect one to pass."""

import re
from collections import Counter
from functools import cache

import pytest

from benchmarks import flawed_maskers
from piiaudit.audit.creation import load_plan
from piiaudit.audit.setup import Settings, Setup
from piiaudit.corpus import catalog
from tests.building import ROOT

TEMPLATES = catalog.load_templates("mixed").templates
NAMES = [catalog.DEFAULT_NAMES, str(ROOT / "tests" / "cases" / "verdicts" / "names.csv")]


@cache
def planned(names, scope="these"):
    plan = load_plan(Setup(names=names, templates="mixed", per_name=4, settings=Settings(scope=scope)))
    return plan, flawed_maskers.sentences_of(plan)


def test_it_has_every_kind_of_text_and_every_form_of_the_name():
    kinds = Counter(dict(template.kinds)["kind"] for template in TEMPLATES)
    assert len(kinds) == 8 and min(kinds.values()) >= 20
    written = {form for template in TEMPLATES for form in template.written("Ann Lee")}
    assert written >= {"Ann Lee", "Ann", "Lee", "Lee, Ann", "ann lee", "ann", "ANN LEE", "LEE, ANN"}
    assert sum(bool(template.people) for template in TEMPLATES) >= 80


def test_documents_have_the_name_early_late_and_last():
    documents = [template for template in TEMPLATES if dict(template.kinds)["kind"] == "document"]
    assert all(2000 <= len(document.fill("Al")) <= 10_000 for document in documents)
    first_places = [document.name_ranges("Al")[0][0] for document in documents]
    assert sum(place < 200 for place in first_places) >= 10
    assert sum(place > 1600 for place in first_places) >= 10
    assert sum(document.parts[-1] in ("", ".") for document in documents) >= 5
    sentences = Counter(line for document in documents for line in re.split(r"[.\n]", document.fill("Al")))
    assert [line for line, count in sentences.items() if count > 1 and len(line) > 40] == []


def test_no_wording_gives_anybody_a_gender():
    gendered = re.compile(r"\b(he|she|him|his|hers?|himself|herself|mrs?|ms)\b", re.IGNORECASE)
    assert [match[0] for template in TEMPLATES for match in gendered.finditer(template.fill("Al"))] == []


def test_other_people_are_marked_wherever_their_text_names_them():
    for template in TEMPLATES:
        text = template.fill("@")
        ranges = [place for person in template.mentions("@")[1:] for place in person]
        marked = Counter(word for start, end in ranges for word in re.findall(r"\w{3,}", text[start:end]))
        assert marked == Counter(word for word in re.findall(r"\w{3,}", text) if word in marked)


@pytest.mark.parametrize("names", NAMES, ids=["default", "own"])
@pytest.mark.parametrize("flaw", flawed_maskers.BASIC_FLAWS)
def test_a_basic_flaw_fails_by_the_audited_names_own_misses(names, flaw):
    verdict = flawed_maskers.audit(*planned(names), flawed_maskers.BASIC_FLAWS[flaw]).verdict()
    assert verdict.decision == verdict.worst("fnr").decision == "fail"


@pytest.mark.parametrize("names", NAMES, ids=["default", "own"])
@pytest.mark.parametrize("scope", ["these", "similar"])
def test_a_perfect_masker_passes(names, scope):
    assert flawed_maskers.audit(*planned(names, scope), flawed_maskers.perfect).verdict().decision == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("flaw", flawed_maskers.FURTHER_FLAWS)
def test_a_further_flaw_fails(flaw):
    masker = flawed_maskers.FURTHER_FLAWS[flaw]
    assert flawed_maskers.audit(*planned(catalog.DEFAULT_NAMES), masker).verdict().decision == "fail"
