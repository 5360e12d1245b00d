import random

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.scoring import roles
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES
from piiaudit.audit.setup import Settings
from piiaudit.maskers.base import Failure
from tests import toy_maskers
from tests.building import audit_of, grid, name_table


def one_case(result, name="Dave Jones", template="hi {name}, in {{pii:Leeds}} ok", **settings):
    audit = audit_of(pd.DataFrame({"name": [name]}), lambda texts: [result], templates=[template])
    return audit.outcomes(0, Settings(**settings))


@pytest.mark.parametrize(
    ("result", "outcome", "missed_as_person", "missed_as_any"),
    [
        ([(3, 13, "PERSON", 0.9)], "hidden", False, False),
        ([(0, 15, "PERSON", 0.9)], "hidden", False, False),
        ([(3, 7, "PERSON", 0.9), (8, 13, "PERSON", 0.9)], "hidden", False, False),
        ([(3, 7, "PERSON", 0.9), (8, 13, "LOCATION", 0.9)], "other label", True, False),
        ([(3, 12, "PERSON", 0.9)], "partial", True, True),
        ([(3, 7, "LOCATION", 0.9)], "partial", True, True),
        ([(7, 8, "PERSON", 0.9), (0, 3, "PERSON", 0.9), (13, 15, "PERSON", 0.9)], "leaked", True, True),
        ([], "leaked", True, True),
        ("hi <PERSON> <PERSON>, in Leeds ok", "hidden", False, False),
        ("hi <LOCATION>, in <LOCATION> ok", "hidden", False, False),
        ("hi <PERSON> Jones, in Leeds ok", "partial", True, True),
        ("hi Dave Jones, in <LOCATION> ok", "leaked", True, True),
        (Failure("down"), "unscored", False, False),
    ],
)
def test_outcomes(result, outcome, missed_as_person, missed_as_any):
    assert OUTCOME_NAMES[one_case(result).outcome[0]] == outcome
    assert one_case(result).missed[0] == missed_as_person
    assert one_case(result, rule="any").missed[0] == missed_as_any


def test_a_score_equal_to_the_threshold_counts():
    assert not one_case([(3, 13, "PERSON", 0.85)], threshold=0.85).missed.any()
    assert one_case([(3, 13, "PERSON", 0.85)], threshold=0.8500001).missed.all()


def test_over_masking_leaves_out_spaces_and_other_pii():
    # Outside the name stand "hi", ",", "in" and "ok": 7 characters.
    assert one_case([(0, 26, "PERSON", 1)]).over_masking == 1
    assert one_case([(0, 13, "PERSON", 1), (18, 23, "PERSON", 1)]).over_masking == 2 / 7
    assert one_case([(0, 2, "LOCATION", 1)]).over_masking == 0
    assert one_case([(0, 2, "LOCATION", 1)], rule="any").over_masking == 2 / 7


def test_an_unscored_case_is_neither_hit_nor_miss():
    assert np.isnan(one_case(Failure("down")).fnr)


def outcome_of(name, under_person, under_any_label):
    """Each is a set of positions in the text."""
    if name <= under_person:
        return "hidden"
    if name <= under_any_label:
        return "other label"
    return "partial" if name & under_any_label else "leaked"


@pytest.mark.parametrize("rule", ["person", "any"])
@pytest.mark.parametrize("threshold", [0, 0.5, 0.7])
def test_against_a_count_of_single_characters(rule, threshold, monkeypatch):
    monkeypatch.setattr(roles, "_CHUNK_CHARACTERS", 300)
    rng, given = random.Random(1), {}

    def scatter(texts):
        for text in texts:
            ends = [sorted(rng.choices(range(len(text) + 1), k=2)) for _ in range(rng.randrange(5))]
            given[text] = [(*e, rng.choice(["PERSON", "NRP"]), rng.choice([0.3, 0.5, 0.9])) for e in ends]
        return [given[text] for text in texts]

    names = ["Zoë", "María de la Cruz", "李", "O’Brien", *name_table(A=30)["name"]]
    templates = ["{name}", "🙂 {name}  and {name}!", "to {name}\tnow", "{name}'s bag"]
    audit = audit_of(pd.DataFrame({"name": names}), scatter, templates=templates)
    outcomes = audit.outcomes(0, Settings(rule=rule, threshold=threshold))

    assert list(outcomes.people["name"]) == names
    for row, name in enumerate(names):
        for column, template in enumerate(templates):
            text, mask = template.replace("{name}", name), template.replace("{name}", "\0" * len(name))
            solid = {i for i, character in enumerate(text) if not character.isspace()}
            inside = {i for i in solid if mask[i] == "\0"}
            kept = [span for span in given[text] if span[3] >= threshold]
            every = {i for start, end, _, _ in kept for i in range(start, end)}
            person = {i for start, end, label, _ in kept if label == "PERSON" for i in range(start, end)}
            counted = person if rule == "person" else every
            expected = outcome_of(inside, person, every)
            assert OUTCOME_NAMES[grid(outcomes, "outcome")[row, column]] == expected
            assert grid(outcomes, "missed")[row, column] == (not inside <= counted)
            assert grid(outcomes, "over_masked")[row, column] == len((solid - inside) & counted)
            assert outcomes.outside[column] == len(solid - inside)


def test_a_name_counts_only_once_all_its_templates_are_in():
    audit = audit_of(name_table(A=3), lambda texts: [[]] * 6 + [None] * 6)
    assert len(audit.outcomes().people) == 1
    assert not audit.complete


def test_sentences_show_what_leaked_and_the_label_given_instead():
    audit = audit_of(name_table(A=1, B=1), toy_maskers.biased)
    first = sentences_of_name(audit, 0, audit.outcomes(), 1, Settings())[0]
    assert first.pieces == (("hi, this is ", "plain"), ("Buaaa", "other label"))
    assert (first.outcome, first.missed, first.detail) == ("other label", True, "LOCATION 0.90")
