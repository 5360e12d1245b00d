import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fixing import SCENARIOS, attempt
from benchmarks.recorded import CHAT_AUDIT
from piiaudit import paths
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.scoring.judging import audited_outcomes
from piiaudit.engine import codec
from piiaudit.fix import validation
from piiaudit.fix.available_maskers import maskers_of
from piiaudit.fix.candidates import MaskerStep, RecipeDesign
from piiaudit.fix.coverage_matrix import _word_offsets
from piiaudit.fix.holdout_names import HoldoutSource, holdout_source
from piiaudit.fix.holdout_templates import make_holdout
from piiaudit.fix.recipe_files import recipe_files
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views import wording
from piiaudit.maskers.base import Failure
from piiaudit.maskers.export_runtime.hiding import WORD
from piiaudit.maskers.registry import build_masker
from piiaudit.name_labels import EVERY
from tests import toy_maskers as toys
from tests.building import TEMPLATES, audit_of, name_table, plan_of

POOL = name_table(A=800, B=800)
AUDITED = POOL.groupby("team").head(200).reset_index(drop=True)


def search_of(*functions, denied=(), table=AUDITED, templates=TEMPLATES, **setup):
    audit = audit_of(table, *functions, templates=templates, **setup)
    source = HoldoutSource(audit.plan, ("team",), "names.csv", plan_of(POOL).names, audit.setup.selection)
    found = maskers_of(audit, [toys.spec(function.__name__) for function in functions])
    return RecipeSearch(audit, found, make_holdout(audit.plan, audit.settings, source), denied)


def shape(candidate):
    recipe = candidate.recipe
    return [(step.masker.record.title, step.labels, step.threshold) for step in recipe.masker_steps], recipe.whole_words


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ([toys.only_a, toys.capitals, toys.only_b], ([("capitals", ("PERSON",), 0)], False)),
        ([toys.biased], ([("biased", ("PERSON", "LOCATION"), 0)], False)),
        ([toys.stubs], ([("stubs", ("PER", "LOC"), 0)], True)),
        ([toys.jumpy], ([("jumpy", ("PERSON",), 0.51)], False)),
        (
            [toys.only_a, toys.everything, toys.only_b],
            ([("only_a", ("PERSON",), 0), ("only_b", ("PERSON",), 0)], False),
        ),
    ],
)
def test_it_finds_the_simplest_recipe_that_keeps_all_three_limits(functions, expected):
    best = search_of(*functions).best[0]
    assert (shape(best), best.outlook) == (expected, "likely")


def test_hiding_everything_is_no_fix_and_the_closest_recipe_is_described():
    search = search_of(toys.nothing, toys.everything)
    assert "none keeps to the policy" in wording.headline(search)
    assert "hide 100.0% of the other text (the limit is 20%)" in wording.headline(search)
    search = search_of(toys.only_a)
    assert "miss 100.0% of names whose team is “B”" in wording.headline(search)
    assert "gap" not in wording.headline(search) and "gap" in wording.estimate_sentence(search, search.best[0])
    assert wording.leak_sentences(search, search.best[0].recipe)[0].startswith(
        "200 names would still be missed, most often Bu"
    )
    assert "Bu" not in " ".join(wording.leak_sentences(search, search.best[0].recipe, with_names=False))


def test_a_masker_that_leaves_sentences_unscored_is_not_likely_to_pass():
    def patchy(texts):
        return [Failure("down") if at % 20 == 0 else found for at, found in enumerate(toys.capitals(texts))]

    assert search_of(patchy).best[0].outlook == "over a limit"


def test_rewritten_text_can_be_switched_to_but_not_joined():
    assert {len(one.recipe.masker_steps) for one in search_of(toys.redacting, toys.only_b).best} == {1}


def test_a_deny_list_earns_nothing_for_an_open_list_but_is_added_where_it_does_no_harm():
    customers = list(POOL["name"])
    alone = search_of(toys.only_a, denied=customers)
    assert (alone.estimator.deny_list_credit, alone.best[0].outlook) == (0, "over a limit")
    assert "does not help a recipe to pass" in wording.deny_list_notes(alone)[0]
    beside = search_of(toys.capitals, denied=customers).best[0]
    assert (beside.recipe.uses_deny_list, beside.outlook) == (True, "likely")
    harmful = search_of(toys.capitals, denied=[*customers, "please", "parcel", "about", "today"]).best[0]
    assert (harmful.recipe.uses_deny_list, harmful.outlook) == (False, "likely")


def test_for_a_closed_list_a_deny_list_is_credited_with_what_it_holds_of_the_held_out_names():
    of_misses = search_of(toys.only_a, denied=list(AUDITED["name"]), settings={"closed_list": True})
    assert (of_misses.estimator.deny_list_credit, of_misses.best[0].outlook) == (0, "over a limit")
    of_customers = search_of(toys.only_a, denied=list(POOL["name"]), settings={"closed_list": True})
    assert (of_customers.best[0].recipe.uses_deny_list, of_customers.best[0].outlook) == (True, "likely")


@pytest.mark.parametrize("whole_words", [False, True])
def test_its_outcomes_are_those_of_running_the_recipe(whole_words, tmp_path):
    odd = ["Ann-Marie", "Bo O'Neil", "Béa", "Al 李", "Bjørn’s", "Abc_d"]
    table = pd.DataFrame({"name": [*odd, *AUDITED["name"][6:]], "team": AUDITED["team"]})
    templates = [
        "{name}",
        "Dear {name}'s Aunt-In-Law,\nlove {name}-x",
        "🙂 Order {name}… call {{Name|lower}}",
        "x{name}",
    ]
    search = search_of(toys.stubs, toys.erratic, denied=["call", "李"], table=table, templates=templates)
    steps = MaskerStep(search.maskers[0], ("PER",)), MaskerStep(search.maskers[1], ("PERSON",), threshold=0.5)
    recipe = RecipeDesign(steps, whole_words, uses_deny_list=True)
    estimator = search.estimator
    # The recipe itself gives the deny list full credit.
    estimator._deny_list_spans = estimator.matrix.deny_list_spans
    estimator._hidden_flags.clear()
    paths.write_files(tmp_path, recipe_files(search, recipe))

    audit = search.audit
    found = Detections(audit.plan, audit.layout, [EVERY])
    results = build_masker(f"recipe:{tmp_path / 'recipe.toml'}").detect(list(audit.plan.texts()))
    found.add(list(enumerate(map(codec.encode, results))))
    run, estimated = audited_outcomes(audit.layout, found, audit.settings, ""), estimator.outcomes(recipe)
    assert 0 < run.fnr < 1 and run.over_masking > 0
    assert np.array_equal(run.missed, estimated.missed) and np.array_equal(run.over_masked, estimated.over_masked)


def test_the_recorded_audit_of_chat_gives_the_reference_values():
    audit = Audit.open(CHAT_AUDIT)
    settings = audit.settings.model_copy(update={"groupings": ("race",)})
    holdout = make_holdout(audit.plan, settings, holdout_source(audit.plan, ("race",), "census-first"))
    search = RecipeSearch(audit, maskers_of(audit, [None] * 4), holdout)
    _, large, transformer, bert = (MaskerStep(source, tuple(source.detections.labels)) for source in search.maskers)
    for steps, whole_words, percent in [
        ((large, transformer), False, 5.7),
        ((bert,), True, 3.3),
        ((large, bert), True, 1.4),
    ]:
        candidate = search.estimator.estimate(RecipeDesign(steps, whole_words))
        assert candidate.estimate.fnr * 100 == pytest.approx(percent, abs=0.05)
    best = search.best[0]
    assert (best.outlook, len(best.recipe.masker_steps), best.recipe.whole_words) == ("likely", 2, True)
    assert bert.masker in best.recipe.maskers


def test_a_better_recipe_gets_a_smaller_validation():
    def rarely(texts):
        return [
            [] if text.split("Au")[-1][2:3] == "q" else found
            for text, found in zip(texts, toys.capitals(texts), strict=True)
        ]

    sizes = [
        len(validation.design(search, search.best[0]).names.table) for search in map(search_of, (toys.capitals, rarely))
    ]
    assert 2 * 60 < sizes[0] < sizes[1] <= 1200


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_candidates_that_are_all_just_over_a_limit_do_not_end_in_a_pass(scenario):
    """`benchmarks.fixing` has the figure. These few show that its maskers do mislead a search."""
    found = [attempt(scenario, seed) for seed in range(4)]
    assert any(one.looked_fine for one in found) and not any(one.passed for one in found)
    assert not any(math.isnan(one.validated_fnr) for one in found)


@given(st.text("as '’-_\n\0é\u0301李."))
def test_the_search_sees_the_words_that_a_recipe_will(text):
    assert _word_offsets(text).tolist() == [list(word.span()) for word in WORD.finditer(text)]
