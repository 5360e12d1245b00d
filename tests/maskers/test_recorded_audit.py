"""The audit that the app opens on must be what the product gives today."""

import random

import pytest

from piiaudit.engine import codec
from piiaudit.maskers.spec import build_masker
from piiaudit.paths import BUILT_IN
from piiaudit.progress import silent
from piiaudit.studies.names import audit_file
from piiaudit.studies.names.audits import load_plan
from piiaudit.studies.names.setup import Setup

RECORDED = audit_file.read(BUILT_IN / "recorded" / "default.piiaudit")
SPECS = [masker.spec for masker in RECORDED.header.maskers]


def test_it_is_a_finished_audit_of_the_default_data():
    assert list(RECORDED.header.plan.texts()) == list(load_plan(Setup()).texts())
    assert RECORDED.header.plan.hashes == load_plan(Setup()).hashes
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
