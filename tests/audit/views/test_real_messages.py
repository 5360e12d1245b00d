"""What a reviewer reads of an audit of real messages, against counts that are made by hand."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from piiaudit.audit.match_counts import MatchCounts
from piiaudit.audit.results import explanations, probe
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.compare import compare_audits
from piiaudit.audit.results.gate import judge
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.results.sentences import passages, scored_targets
from piiaudit.audit.setup import Settings
from piiaudit.audit.views import checks, exposure, gate, names, summary, terminal, verdicts
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.corpus import catalog
from piiaudit.decisions.dossier import Dossier
from piiaudit.errors import InputError
from piiaudit.maskers.base import Failure, Span
from piiaudit.presentation.spreadsheet import to_excel
from tests.building import audit_of, audit_on, message_plan_of, name_table

EXACT = {"closed_list": True, "scope": "these"}
PEOPLE = pd.DataFrame({"name": ["Ada", "Lee", "Lee", "Paris", "Ugo", "Bo"], "team": list("AABBBA")})
MESSAGES = [
    "quince: [0:Ada] met [3:Paris] and [x:leo]",
    "quince: [1:lee] met [2:Lee]",
    "quince: [0:ada] met [3:Paris], [5:Bo] and [x:Kim]",
    "garbled [4:Ugo]",
    "quince: [0:Ada]",
]


def capitals(texts):
    """Hides capitalised words, takes Paris for a place and Bo for a company, and fails on what is garbled."""
    labels = {"Paris": ("LOCATION", 0.9), "Bo": ("ORG", 0.6)}
    return [
        Failure("No good.", reply=f"I saw {text}")
        if "garbled" in text
        else [Span(*word.span(), *labels.get(word[0], ("PERSON", 0.8))) for word in re.finditer(r"[A-Z]\w+", text)]
        for text in texts
    ]


def audit(messages=MESSAGES, *functions, people=PEOPLE, spec="python:m:f", settings=EXACT, **plan_changes):
    functions = functions or (capitals,)
    specs = [spec, "python:m:g"][: len(functions)]
    plan = message_plan_of(people, messages, maskers=specs, settings=settings)
    return audit_on(replace(plan, **plan_changes), *functions)


def masker_of(*arguments, **options):
    return AuditResults(audit(*arguments, **options)).maskers[0]


def one_each(visible, size=40):
    people = name_table(A=size, B=size)
    return people, [f"to [{row}:{name.lower() if row in visible else name}]" for row, name in enumerate(people["name"])]


def all_text(results, **options):
    sheets = pd.read_excel(io.BytesIO(render_workbook(results, **options)), None, engine="calamine")
    report = re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", render_report(results, **options))
    return report + " ".join(f"{title} {table.to_csv()}" for title, table in sheets.items())


def test_the_answer_counts_the_visible_and_says_whom_it_leaves_out():
    said = exposure.paragraph(masker_of())
    facts = ["2 of 6 people would still be named", "A group (2 of 3)", "1 more", "names of 2 people", "1 of the 2"]
    assert [fact for fact in facts if fact not in said] == []
    assert "2 of 6 people are still named in this release" in exposure.answer(masker_of(spec="redacted:out"))
    entry = summary.summary(masker_of().results)["maskers"][0]
    assert entry["exposure"] == {"people": 6, "exposed": 2, "exposure_unknown": 1}
    assert entry["other_people"] == {"scored": 2, "missed": 1, "exposed": 1, "unscored": 0}


def test_nobody_is_called_safe_while_a_message_is_unscored():
    masker = masker_of(["[0:Ada]", "garbled [1:Lee]"], people=PEOPLE.head(2), spec="redacted:out")
    assert exposure.answer(masker) == "0 of 2 people are known to be still named in this release."


def test_a_small_group_does_not_make_the_answer_false():
    people, messages = one_each({0, 1, 79})
    people.loc[79, "team"] = "C"
    assert exposure.answer(masker_of(messages, people=people)).endswith(
        "at least 15, the share is highest in the A group (2 of 40)."
    )


def test_a_pass_beside_exposed_people_says_so_and_exact_rates_have_no_interval():
    people, messages = one_each({0})
    results = masker_of(messages, people=people, spec="redacted:out").results
    assert verdicts.label(results.maskers[0]) == "Pass"
    assert exposure.PASS_IS_NOT_NOBODY in verdicts.overall_headline(results)
    assert gate.one_line(judge(results, (), None, None)).endswith("1 of 80 people is still named.")
    opening = verdicts.opening_sentences(results.maskers[0])
    assert "2.5%" in opening and "exact" in opening and "interval" not in opening and "luck" not in opening


@pytest.mark.parametrize(("settings", "is_estimate"), [(EXACT, False), ({"scope": "similar"}, True)])
def test_the_intervals_of_checks_are_explained_only_if_there_are_any(settings, is_estimate, capsys, tmp_path):
    people, messages = one_each({0})
    results = masker_of(messages, people=people, settings=settings).results
    terminal.print_verdicts(results, tmp_path)
    assert (checks.WHY_WIDER in capsys.readouterr().out) == is_estimate
    assert (checks.WHY_WIDER in render_report(results)) == is_estimate


@pytest.mark.parametrize(
    ("spec", "scope", "too_long", "decision"),
    [
        ("redacted:out", "these", 0, "pass"),
        ("redacted:out", "these", 1, "not enough evidence"),
        ("python:m:f", "similar", 1, "pass"),
        ("python:m:f", "similar", 10, "not enough evidence"),
    ],
)
def test_messages_that_were_too_long_to_check_block_a_pass(spec, scope, too_long, decision):
    people, messages = one_each((), size=200)
    matches = MatchCounts(
        source="list", messages=400 + too_long, too_long=too_long, matched_messages=400, people=400, matched_people=400
    )
    masker = masker_of(messages, people=people, spec=spec, settings={"scope": scope}, matches=matches)
    assert masker.verdict().decision == decision
    assert ("was not checked on" in " ".join(verdicts.reasons(masker))) == (decision != "pass")
    assert json.loads(json.dumps(summary.summary(masker.results)))["matches"]["too_long"] == too_long


def test_each_person_in_a_shared_message_has_their_own_label_and_marks():
    masker = masker_of()
    outcomes = masker.outcomes()
    missed_names = outcomes.people["name"].to_numpy()[outcomes.person[outcomes.missed]]
    given = explanations.labels_given(masker.audit, 0, outcomes, masker.settings)
    nothing = explanations.NOTHING
    expected = [("Ada", nothing), ("Bo", "ORG"), ("Lee", nothing), ("Paris", "LOCATION"), ("Paris", "LOCATION")]
    assert sorted(zip(missed_names, given, strict=True)) == expected

    cases = scored_targets(masker.audit, 0, outcomes.targets[outcomes.person == 0], masker.settings)
    first = next(case for case in cases if case.label == "M1")
    marks = {text: mark for text, mark in first.pieces if mark != "plain"}
    assert (marks, first.detail) == ({"Ada": "hidden", "Paris": "other hidden", "leo": "other visible"}, "PERSON 0.80")


def test_namesakes_are_separate_people_and_each_person_counts_once():
    masker = masker_of()
    table = exposure.people_table(masker.outcomes()).sort_index()
    assert table[exposure.STILL_NAMED_IN].tolist() == [1, 1, 0, 0, 0, 0]
    assert table["Messages"].tolist() == [3, 1, 1, 2, 1, 1]
    curve = explanations.threshold_curve(masker.audit, 0, masker.settings, "team").set_index(["threshold", "group"])
    assert curve["fnr"][0.0, "A"] == pytest.approx((1 / 3 + 1 + 1) / 3)
    assert masker.template_test("team") is None


def test_a_shared_message_counts_once_in_the_difference_of_over_masking():
    def greedy(texts):
        return [[*spans, Span(0, 6, "PERSON", 1)] for spans in capitals(texts)]

    messages = [message for message in MESSAGES if "garbled" not in message] + ["quince: [4:Ugo]"]
    results = AuditResults(audit(messages, greedy, capitals))
    other_characters = sum(len(re.sub(r"\[.*?\]|\s", "", message)) for message in messages)
    pair = rank_maskers(results).pairs[results.maskers[0], results.maskers[1]]
    assert pair.over_masking.value == pytest.approx(5 * len("quince") / other_characters)


def test_two_releases_are_paired_by_message_and_person_even_without_text():
    messages = ["[1:Lee] met [2:Lee]", "form letter to [0:Ada]", "form letter to [0:Ada]", "[3:Paris] [4:Ugo] [5:Bo]"]

    def hiding(wanted, in_order):
        plan = message_plan_of(PEOPLE, in_order, maskers=["python:m:f"], settings=EXACT)
        spans = [
            [Span(*mentions[0], "PERSON", 1) for n, mentions in enumerate(m.mentions("")) if wanted(m.label, n)]
            for m in plan.templates.templates
        ]
        return audit_on(plan, lambda texts: spans).without_text()

    before = hiding(lambda label, position: (label, position) not in {("M1", 1), ("M3", 0)}, messages)
    assert not compare_audits(before, 0, before, 0, before.settings).names["change"].any()

    # The first message has moved to the end, and now the other Lee is the one who is visible.
    moved = [messages[3], *messages[1:3], messages[0]]
    after = hiding(lambda label, position: (label, position) not in {("M4", 0), ("M3", 0)}, moved)
    found = compare_audits(before, 0, after, 0, after.settings)
    assert found.names["change"].tolist() == [0, 1, -1, 0, 0, 0]
    assert (found.paired, found.exposure) == (7, (1, 1))
    assert judge(AuditResults(after), (), before, None).judged[0].baseline.decision == "fail"


def test_real_messages_are_not_compared_with_templates():
    with pytest.raises(InputError, match="One audit is of real messages"):
        compare_audits(audit_of(name_table(A=3), capitals), 0, audit(), 0, Settings())


def test_files_quote_messages_only_when_asked_and_never_speak_of_templates():
    results = masker_of().results
    plain = all_text(results)
    assert "2 of 6 people would still be named" in plain and "M4" in plain
    assert not re.findall(r"(?i)quince|garbled|xxx|template|sentence", plain)
    assert "quince: lee met [Lee]" in all_text(results, with_text=True)
    assert not re.findall(r"quince|garbled|\bM\d\b|Ada|Paris|Kim", all_text(results, with_text=True, with_names=False))


def test_withheld_text_is_never_shown_as_filler():
    masker = masker_of().results.without_text().maskers[0]
    cases = scored_targets(masker.audit, 0, masker.outcomes().targets, masker.settings)
    assert {case.text for case in cases} == {""}
    assert "M3" in names.sentences_html(cases, as_written=True)


def test_a_long_text_is_shown_round_its_missed_mentions_and_can_be_read_whole():
    filler = "nothing to see here. " * 100
    message = f"[0:Ada] {filler}" * 10 + f"at last [0:ada] left. {filler} the end"
    masker = masker_of([message], people=PEOPLE.head(1))
    (case,) = scored_targets(masker.audit, 0, masker.outcomes().targets, masker.settings)
    shown = "".join(text for text, _ in passages(case.pieces))
    assert "at last ada left" in shown and "the end" not in shown and len(shown) < 2_000
    assert "the end" in names.sentences_html([case]).split("<details>")[1]


def test_a_name_is_tried_in_a_bounded_share_of_long_templates_and_in_all_short_ones():
    mixed, chat = catalog.load_templates("mixed"), catalog.load_templates("chat")
    some = probe.few_enough(mixed, range(len(mixed.templates)))
    lengths = np.array([sum(map(len, template.parts)) for template in some.templates])
    assert lengths.sum() <= probe.MOST_CHARACTERS and lengths.max() > 2_000 and len(lengths) > 30
    assert all(template == mixed.templates[int(template.label) - 1] for template in some.templates)
    assert probe.few_enough(chat, range(40)).templates == chat.templates
    assert probe.probe_plan("Ada", some, ["python:m:f"], Settings()).size == len(lengths)


def test_a_cell_that_excel_could_not_hold_is_cut_and_says_so():
    workbook = to_excel({"Sheet": pd.DataFrame({"text": ["😀" * 20_000, "a" * 32_767]})})
    cut, whole = pd.read_excel(io.BytesIO(workbook), engine="calamine")["text"]
    assert cut.endswith("(cut to fit the cell)") and len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert len(whole) == 32_767


def test_people_without_groups_are_counted_together():
    masker = masker_of(people=PEOPLE[["name"]])
    assert exposure.answer(masker) == "2 of 6 people would still be named after f."
    table = exposure.group_table(masker, masker.results.groupings[0])
    assert table[["Group", "People", "Still named"]].to_numpy().tolist() == [["All people", 6, 2]]
    assert "All people" in all_text(masker.results)


def test_the_record_of_a_decision_is_made_from_results_without_names_or_text():
    masker = masker_of()
    filed = Dossier(masker, masker.results).fit_to_file().masker
    assert filed.audit.templates.text_withheld and not filed.results.with_names
    assert verdicts.finding_in_full(filed) == verdicts.finding_in_full(masker)


def hides_everything(texts):
    return [[Span(0, len(text), "PERSON", 1.0)] for text in texts]


@pytest.mark.parametrize(("function", "decision"), [(capitals, "pass"), (hides_everything, "fail")])
def test_over_masking_is_judged_when_few_documents_name_everybody(function, decision):
    people = pd.DataFrame({"name": ["Ada"] * 400, "team": ["A", "B"] * 200})
    documents = [" ".join(f"we met [{row}:Ada]" for row in range(start, start + 200)) for start in (0, 200)]
    verdict = masker_of(documents, function, people=people, settings={"scope": "these"}).verdict()
    assert (verdict.decision, verdict.worst("over-masking").decision) == (decision, decision)


def test_over_masking_that_few_conversations_cannot_settle_holds_up_a_pass():
    people = pd.DataFrame({"name": ["Ada"] * 400})
    documents = [" ".join(f"we met [{row}:Ada]" for row in range(start, start + 100)) for start in range(0, 400, 100)]
    settings = {"scope": "similar", "policy": {"max_fnr": 0.99, "max_over_masking": 0.5}}
    verdict = masker_of(documents, hides_everything, people=people, settings=settings).verdict()
    assert [check.criterion for check in verdict.unsettled] == ["over-masking"]
