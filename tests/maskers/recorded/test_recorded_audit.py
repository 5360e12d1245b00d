"""The audit that the app opens on must be what the product gives today."""

import random
import zipfile

import pytest

import piiaudit
from piiaudit.audit import audit_file
from piiaudit.audit.creation import load_plan
from piiaudit.audit.setup import Setup
from piiaudit.engine import codec
from piiaudit.fix.training import plan as training
from piiaudit.maskers.registry import build_masker
from piiaudit.paths import BUILT_IN
from piiaudit.progress import silent

RECORDED = audit_file.read(BUILT_IN / "recorded" / "default.piiaudit")
FIXED = BUILT_IN / "recorded" / "fixed.piiaudit"
SPECS = [masker.spec for masker in RECORDED.header.maskers]


def test_it_is_a_finished_audit_of_the_default_names_and_text():
    plan = load_plan(Setup())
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
    cases = random.Random(0).sample(range(len(texts)), 30 if transformer else 400)
    recorded = [codec.decode(RECORDED.results[position][case]) for case in cases]
    expected = [[(*span[:3], pytest.approx(span.score, abs=1e-3)) for span in spans] for spans in recorded]
    assert masker.detect([texts[case] for case in cases]) == expected


def test_its_fix_passes_on_names_that_it_did_not_have():
    fixed = audit_file.read(FIXED)
    assert (fixed.status().state, fixed.status().failed) == ("done", 0)
    assert set(fixed.header.plan.names.table["name"]).isdisjoint(RECORDED.header.plan.names.table["name"])
    assert list(piiaudit.open_audit(FIXED).verdicts().values()) == ["pass"]


def test_the_hand_over_of_its_fix_has_no_weights_but_the_commands_that_train_them():
    with zipfile.ZipFile(FIXED.with_name("fixed-recipe.zip")) as archive:
        assert [name for name in archive.namelist() if name.startswith("trained-model/")] == ["trained-model/README.md"]
        readme, card = (archive.read(name).decode() for name in ("README.md", "trained-model/README.md"))
    assert f"piiaudit run {' '.join(f'--masker {spec}' for spec in SPECS)} --out example" in readme
    assert "piiaudit fix example --train" in readme
    assert f"{training.ENGLISH_BASE} (version" in card and f"for {training.STEPS} steps" in card
