"""Redacted output becomes one more masker of an audit, which is never run, and is scored only where it belongs."""

import pandas as pd
import pytest

from piiaudit.audit import creation, release
from piiaudit.audit.results import exposure
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Setup
from piiaudit.engine import in_process, runner
from piiaudit.errors import InputError
from piiaudit.maskers.base import Span
from tests.building import audit_on, message_plan_of

PEOPLE = pd.DataFrame({"name": ["Ada Okafor", "Mei Okafor", "Bo Lund", "=Cy Vos"], "team": ["A", "A", "B", "B"]})
SPECS = release.with_release(Setup(maskers=()), "redacted").maskers


def audited(messages, outputs, people=PEOPLE):
    plan = message_plan_of(people, messages, maskers=SPECS)
    in_order = [outputs[int(message.label[1:]) - 1] for message in plan.templates.templates]
    aligned = release.align_release(plan, in_order)
    run = creation.create_audit(plan)
    aligned.store(run)
    runner.execute(run)
    return AuditResults(Audit.of(run))


def unscored(results):
    labels = [message.label for message in results.audit.templates.templates]
    return {labels[sentence]: reason for sentence, reason in results.maskers[0].detections.unscored.items()}


def letters(count):
    people = pd.DataFrame({"name": [f"Ann{'a' * n} Vos{'s' * n}" for n in range(count)], "team": "A"})
    form = "Dear {}, your order {} has left our store and will be with you soon."
    messages = [form.format(f"[{n}:{name}]", 7000 + n) for n, name in enumerate(people["name"])]
    return people, messages, [form.format("<PERSON>", 7000 + n) for n in range(count)], form


def test_who_is_exposed_and_where():
    messages = [
        "[0:Ada Okafor] wrote, so ring [0:ada] today. [x:Runa]",
        "Parcel for [0:Ada Okafor], care of [1:Mei Okafor].",
        "[2:Bo Lund] has paid in full.",
        "[2:Bo Lund] has left the shop.",
        "Thank you, [3:Cy Vos].",
    ]
    outputs = [
        "<PERSON> wrote, so ring ada today. Runa",
        "Parcel for <PERSON>, care of <PERSON> Okafor.",
        "<PERSON> has paid in full.",
        None,
        "Thank you, ██████.",
    ]
    results = audited(messages, outputs)
    (masker,) = results.maskers
    assert (masker.title, masker.detections.redacts) == ("Redacted output", True)
    assert (results.audit.status.state, results.complete) == ("done", True)
    assert exposure.exposed_table(results).drop(columns=["masker", "name"]).values.tolist() == [
        ["M1", 26, 29, "listed", "wholly"],
        ["M1", 37, 41, "other", "wholly"],
        ["M2", 31, 41, "listed", "partly"],
    ]
    assert exposure.exposed_table(results)["name"].tolist()[::2] == ["Ada Okafor", "Mei Okafor"]
    assert exposure.exposed_by_group(masker, "team").to_dict("index") == {
        "A": {"people": 2, "exposed": 2, "unknown": 0},
        "B": {"people": 2, "exposed": 0, "unknown": 1},
    }


def test_a_name_under_another_label_is_not_exposed_and_thresholds_count():
    plan = message_plan_of(PEOPLE, ["[0:Ada Okafor] met [2:Bo Lund]"], maskers=["python:m:f"])
    audit = audit_on(
        plan, lambda texts: [[Span(0, 10, "LOCATION", 0.9), Span(15, 17, "PERSON", 0.4), Span(18, 22, "PERSON", 0.6)]]
    )

    def visible(threshold):
        table = exposure.exposed_table(AuditResults(audit, audit.settings.model_copy(update={"threshold": threshold})))
        return table[["name", "visible"]].values.tolist()

    assert visible(0) == []
    assert visible(0.5) == [["Bo Lund", "partly"]]
    assert visible(1) == [["Ada Okafor", "wholly"], ["Bo Lund", "wholly"]]


def test_it_can_never_be_run():
    with pytest.raises(InputError, match="finished release"):
        in_process.detect(SPECS[0], ["Ada"])


def test_output_that_does_not_belong_is_unscored():
    people, messages, outputs, form = letters(30)
    outputs[0] = ""
    outputs[1] = None
    outputs[2] = "Dear <PERSON>, your order"
    outputs[3] = "A customer was told that an order is on its way."
    outputs[4], outputs[5] = outputs[5], outputs[4]
    outputs[6] = form.format("Kim Webb", 7006)
    results = audited(messages, outputs, people)
    assert sorted(unscored(results)) == [f"M{number}" for number in range(1, 8)]
    assert "another message" in unscored(results)["M5"]
    assert "7 of 30 messages" in results.notes[0]


def test_a_lone_letter_with_another_number_is_unscored():
    people, messages, outputs, form = letters(60)
    outputs[0] = form.format("<PERSON>", 123)
    assert list(unscored(audited(messages, outputs, people))) == ["M1"]


def test_substitutes_throughout_are_hidden():
    people, messages, _, form = letters(30)
    results = audited(messages, [form.format("Kim Webb", 120 + n) for n in range(30)], people)
    assert unscored(results) == {}
    assert results.maskers[0].outcomes().fnr == 0


@pytest.mark.parametrize("names_hidden", [True, False])
def test_shifted_form_letters_stop_the_audit(names_hidden):
    people, messages, outputs, form = letters(30)
    if not names_hidden:
        outputs = [form.format(name, "<NUMBER>") for name in people["name"]]
    with pytest.raises(InputError, match=r"Most of the redacted output does not belong.*30 of 30"):
        audited(messages, outputs[1:] + outputs[:1], people)
