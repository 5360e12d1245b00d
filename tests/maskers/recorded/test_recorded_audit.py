"""The audit that the app opens on must be what the product gives today."""

import random
import zipfile

import pytest

import piiaudit
from piiaudit.audit import audit_file
from piiaudit.audit.creation import load_plan
from piiaudit.audit.setup import Setup
from piiaudit.engine import codec
from piiaudit.maskers.registry import build_masker
from piiaudit.paths import BUILT_IN
from piiaudit.progress import silent

RECORDED = audit_file.read(BUILT_IN / "recorded" / "default.piiaudit")
FIXED = BUILT_IN / "recorded" / "fixed.piiaudit"
SPECS = [masker.spec for masker in RECORDED.header.maskers]


def test_it_is_a_finished_audit_of_the_default_names_in_chat():
    plan = load_plan(Setup(templates="chat"))
    assert list(RECORDED.header.plan.texts()) == list(plan.texts())
    assert RECORDED.header.plan.hashes == plan.hashes
    assert (RECORDED.status().state, RECORDED.status().failed) == ("done", 0)
    assert SPECS[0] == Setup().maskers[0]


@pytest.mark.parametrize("spec", [SPECS[0], *(pytest.param(spec, marks=pytest.mark.slow) for spec in SPECS[1:])])
def test_a_sample_gives_the_same_answers_again(spec):
    transformer = spec.startswith("hf:") or "_trf" in spec
    position, masker = SPECS.index(spec), build_masker(spec)
    assert masker.prepare(silent) == RECORDED.header.maskers[position].identity
    texts = list(RECORDED.header.plan.texts())
    cases = random.Random(0).sample(range(len(texts)), 80 if transformer else 1000)
    recorded = [codec.decode(RECORDED.results[position][case]) for case in cases]
    expected = [[(*span[:3], pytest.approx(span.score, abs=1e-3)) for span in spans] for spans in recorded]
    assert masker.detect([texts[case] for case in cases]) == expected


def test_its_fix_passes_on_names_that_it_did_not_have():
    fixed = audit_file.read(FIXED)
    assert (fixed.status().state, fixed.status().failed) == ("done", 0)
    assert set(fixed.header.plan.names.table["name"]).isdisjoint(RECORDED.header.plan.names.table["name"])
    assert list(piiaudit.open_audit(FIXED).verdicts().values()) == ["pass"]


@pytest.mark.slow
def test_the_recipe_of_its_fix_gives_the_same_answers_again(tmp_path):
    fixed = audit_file.read(FIXED)
    zipfile.ZipFile(FIXED.with_name("fixed-recipe.zip")).extractall(tmp_path)
    masker = build_masker(f"recipe:{tmp_path / 'recipe.toml'}")
    assert masker.prepare(silent) == fixed.header.maskers[0].identity
    texts = list(fixed.header.plan.texts())
    cases = random.Random(0).sample(range(len(texts)), 40)
    assert masker.detect([texts[case] for case in cases]) == [codec.decode(fixed.results[0][case]) for case in cases]
