"""The name audit scores on arrays. Its outcomes must be those that the shared definitions give, case by case."""

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES
from piiaudit.audit.setup import Settings
from piiaudit.maskers.base import Failure, Span
from piiaudit.name_labels import USUAL, is_person
from piiaudit.scoring.spans import REDACTED, covers, is_visible, overlapping, reaching, to_spans
from tests.building import audit_on, plan_of

NAMES = ["Zoë", "de la\xa0Cruz", "李", "O’Brien"]
PLAN = plan_of(pd.DataFrame({"name": NAMES}), ["{name}", "🙂 {name} and {name}!"], maskers=["python:m:drawn"])
SENTENCES = [PLAN.sentence(number) for number in range(PLAN.size)]
SCORES = st.sampled_from([0, 0.3, 0.5, 1])


def results_for(name, template):
    text = template.fill(name)
    edges = st.one_of(st.integers(0, len(text)), st.sampled_from(sum(template.name_ranges(name), ())))
    span = st.builds(
        lambda a, b, label, score: Span(min(a, b), max(a, b), label, score),
        edges,
        edges,
        st.sampled_from(["PERSON", "GIVENNAME", "LOCATION"]),
        SCORES,
    )
    redacted = st.sampled_from([text, template.fill("<PERSON>"), text.replace(name.written[-2:], "**"), ""])
    return st.one_of(st.lists(span, max_size=5), st.lists(span, min_size=3), redacted, st.just(Failure("Down.")))


def shared_outcome(name, template, result, threshold):
    text, targets = template.fill(name), template.name_ranges(name)
    spans = to_spans(text, result, targets)
    if isinstance(spans, Failure):
        return "unscored"
    spans = reaching(spans, threshold)
    as_person = [span for span in spans if is_person(span.label, (USUAL, REDACTED))]
    if all(covers(text, target, as_person) for target in targets):
        return "hidden"
    if all(covers(text, target, spans) for target in targets):
        return "other label"
    characters = [(i, i + 1) for target in targets for i in range(*target) if is_visible(text[i])]
    return "partial" if overlapping(spans, characters) else "leaked"


@settings(max_examples=100, deadline=None, database=None)
@given(st.tuples(*(results_for(*sentence) for sentence in SENTENCES)), SCORES, st.sampled_from(["person", "any"]))
def test_outcomes_follow_the_shared_definitions(results, threshold, rule):
    outcomes = audit_on(PLAN, lambda texts: results).outcomes(0, Settings(threshold=threshold, rule=rule))
    expected = [shared_outcome(*SENTENCES[number], results[number], threshold) for number in outcomes.sentence]
    assert len(expected) == PLAN.size
    assert [OUTCOME_NAMES[outcome] for outcome in outcomes.outcome] == expected
    misses = {"partial", "leaked"} if rule == "any" else {"partial", "leaked", "other label"}
    assert outcomes.missed.tolist() == [outcome in misses for outcome in expected]
