"""Every person in a text is scored apart: the audited ones, and the other people."""

import re

import pandas as pd
import pytest

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.template_syntax import parse_template, show_template
from piiaudit.errors import InputError
from piiaudit.maskers.base import Span
from piiaudit.presentation.excerpts import excerpt
from tests.building import audit_on, message_plan_of, name_table, plan_of

MASKER = ["python:m:f"]
PEOPLE = pd.DataFrame({"name": ["Ada Okafor", "Mei Okafor", "Bo Lund"], "team": ["A", "A", "B"]})
MESSAGES = [
    "[0:Ada Okafor] wrote to [1:Mei Okafor] again. [x:Runa]",
    "ring [0:ada] today",
    "[0:Ada] has paid",
    "[2:Bo Lund] has left",
    "[x:Runa] and [y:Ilan] are in",
    "nobody is here",
]


def hiding(pattern, label="PERSON"):
    return lambda texts: [[Span(*found.span(), label, 1.0) for found in re.finditer(pattern, text)] for text in texts]


def table_of(plan, outcomes):
    rows = []
    for sentence, target, outcome in zip(outcomes.sentence, outcomes.targets, outcomes.outcome, strict=True):
        written = [plan.text(sentence)[start:end] for start, end in plan.mentions_of(target)]
        rows.append(("/".join(written), OUTCOME_NAMES[outcome]))
    return sorted(rows)


@pytest.mark.parametrize(
    ("line", "mentions"),
    [
        ("{{other:Ada Li}} rang {{Name}} for {{other:Bo}}", [["Jo"], ["Ada Li"], ["Bo"]]),
        ("{{other7:Ada Li}}, {{Name}}, {{other7:Ada}} and {{Name}}", [["Jo", "Jo"], ["Ada Li", "Ada"]]),
        ("{{other:Bo}} told {{Name}} that {{OTHER:Bo}} left", [["Jo"], ["Bo", "Bo"]]),
        ("{{Name}} {{pii:{{other:bo}}@x.org}}{{pii:7}}", [["Jo"], ["bo"]]),
    ],
)
def test_other_people_are_marked(line, mentions):
    template = parse_template(line)
    text = template.fill("Jo")
    assert "{" not in text
    assert [[text[start:end] for start, end in person] for person in template.mentions("Jo")] == mentions
    assert parse_template(show_template(template)) == template


@pytest.mark.parametrize("line", ["{{Name}} {{other:Bo", "{{other:Bo {{Name}}}}", "{{Name}} {{other: }}"])
def test_a_broken_mark_is_refused(line):
    with pytest.raises(InputError, match="other:"):
        parse_template(line)


def test_other_people_in_templates_have_their_own_outcomes():
    templates = ["{name} met {{other1:Bo Lund}}, and {{other1:Bo}} met {{other:Cy}}", "hi {name}"]
    plan = plan_of(name_table(A=2), templates, maskers=MASKER)
    audit = audit_on(plan, hiding(r"Au\w+|Bo Lund|Cy"))
    assert audit.outcomes().fnr == audit.outcomes().over_masking == 0
    assert table_of(plan, audit.other_people()) == [("Bo Lund/Bo", "partial")] * 2 + [("Cy", "hidden")] * 2
    assert audit.other_people().fnr == 0.5
    assert audit_on(plan_of(name_table(A=2), maskers=MASKER), hiding("x")).other_people() is None


def test_each_person_in_a_real_message_is_a_case():
    plan = Plan.of(NamesPlan.from_json(message_plan_of(PEOPLE, MESSAGES, maskers=MASKER).stored().to_json(), ""))
    audit = audit_on(plan, hiding("Ada|Okafor|Ilan|again"))
    outcomes = audit.outcomes()
    assert table_of(plan, outcomes) == [
        ("Ada", "hidden"),
        ("Ada Okafor", "hidden"),
        ("Bo Lund", "leaked"),
        ("Mei Okafor", "partial"),
        ("ada", "leaked"),
    ]
    assert table_of(plan, audit.other_people()) == [("Ilan", "hidden"), ("Runa", "leaked"), ("Runa", "leaked")]
    # Ada is missed in one message of three, and counts no more than the others.
    assert outcomes.fnr == pytest.approx((1 / 3 + 1 + 1) / 3)
    assert group_rates(outcomes, "team").table["fnr"].tolist() == pytest.approx([(1 / 3 + 1) / 2, 1])
    assert outcomes.over_masking == pytest.approx(len("again") / len("wrotetoagain.ringtodayhaspaidhasleft"))


def test_a_name_under_another_label_is_missed_but_not_exposed():
    outcomes = audit_on(message_plan_of(PEOPLE, MESSAGES, maskers=MASKER), hiding(r"\S+", "ORG")).outcomes()
    assert outcomes.missed.all()
    assert not outcomes.exposed.any()


def test_a_long_text_is_shown_by_the_passages_round_its_places():
    text = "start " + "word " * 300 + "Ada " + "word " * 300 + "Bo"
    shown = excerpt(text, [(text.index("Ada"), text.index("Ada") + 3), (len(text) - 2, len(text))], context=8)
    assert shown == "… word word Ada word word … word word Bo"
    assert excerpt("short text", [(0, 1)], context=1) == "short text"


@pytest.mark.parametrize(("weight", "is_closed"), [(1.0, True), (5.0, False)])
def test_the_others_beside_a_sample_of_a_closed_list_are_a_sample_too(weight, is_closed):
    settings = {"closed_list": True, "scope": "these"}
    plan = message_plan_of(name_table(A=1, B=1), ["[0:Ada] met [x:Bo]", "[1:Cy] left"], settings=settings)
    plan.names.table["weight"] = weight
    assert audit_on(plan, hiding("Ada")).other_people().closed_list == is_closed
