import pandas as pd
from presidio_analyzer import RecognizerRegistry

from piiaudit.maskers.base import Failure
from piiaudit.studies.names.results import remedies
from piiaudit.studies.names.results.deny_list import DenyList, missed_names
from piiaudit.studies.names.setup import Settings
from tests import toy_maskers
from tests.building import audit_of, name_table


def test_two_maskers_together_can_cover_a_name_that_neither_does():
    def first(texts):
        return [[(0, 4, "PERSON", 1)], [], []]

    def second(texts):
        return [[(5, 12, "PERSON", 1)], [], Failure("down")]

    audit = audit_of(
        pd.DataFrame({"name": ["Dave Jones"]}), first, second, templates=["{name} ab", "{name} c", "{name} d"]
    )
    alone, together = remedies.alone_and_together(audit, 0, 1, Settings())
    assert (alone.fnr, together.fnr) == (1, 0.5)
    assert (alone.over_masking, together.over_masking) == (0, 1 / 3)


def test_hiding_one_more_label_equals_the_rule_any_when_it_is_the_only_other():
    audit = audit_of(name_table(A=5, B=5), toy_maskers.biased, templates=["{name} flies to Berlin"])
    found, expected = (
        remedies.what_if(audit, [0], Settings(), also_hide=["LOCATION"]),
        audit.outcomes(0, Settings(rule="any")),
    )
    assert remedies.other_labels(audit, 0) == ["LOCATION"]
    assert (audit.outcomes().fnr, found.fnr, found.over_masking) == (0.5, 0, 6 / 13)
    assert (found.over_masked == expected.over_masked).all()


def test_the_deny_list_matches_as_presidio_does_from_its_yaml(tmp_path):
    deny = DenyList(["Will", "Do", "Li", "Mary", "Mary Ann", "O'Brien", "Nguyễn", "李", "No", "Null", "A.J.", "=1+1"])
    (tmp_path / "deny.yaml").write_text(deny.to_yaml(), encoding="utf-8")
    registry = RecognizerRegistry()
    registry.add_recognizers_from_yaml(tmp_path / "deny.yaml")
    (recogniser,) = registry.recognizers
    for text in (
        "Do you know Do? I will, said Will's aunt",
        "Li went to the Library with mary ann and Mary Anne",
        "🙂 NGUYỄN, 李 and 李明; _Li_ o'brien-Li",
        "no NULL A.J. AxJx =1+1",
    ):
        found = recogniser.analyze(text, ["PERSON"])
        assert deny.find(text) == sorted((result.start, result.end) for result in found)
        assert {(result.entity_type, result.score) for result in found} == {("PERSON", 1.0)}


def test_a_deny_list_gains_nothing_on_other_names_and_hides_ordinary_words():
    seen = audit_of(pd.DataFrame({"name": ["Will", "Do"]}), toy_maskers.nothing)
    deny = DenyList(missed_names(seen.outcomes(), 0.5))
    fresh = audit_of(name_table(A=4), toy_maskers.nothing, templates=["{name} will come"])
    after = remedies.what_if(fresh, [0], Settings(), extra=deny.spans(fresh.plan))
    assert remedies.what_if(seen, [0], Settings(), extra=deny.spans(seen.plan)).fnr == 0
    assert (after.fnr, after.over_masking) == (1, 0.5)
    assert deny.ordinary_words(fresh.plan) == {"will": 1}
