"""A language model's way through an audit: from the command line to the report."""

import collections
import io
import json
import math

import pandas as pd
import pytest

from piiaudit.audit import audit_file
from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.repeats import Repeats, compare_repeated_answers
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.engine import stored
from piiaudit.engine.runner import execute
from piiaudit.engine.store import LOCAL
from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure, Span, Usage
from piiaudit.presentation.run_notes import run_notes
from tests.building import audit_of, cli, name_table, run_of, write_inputs
from tests.maskers.chat_server import chat_server, completion, sentence_of

KINDS = ("rewrite", "names")
TEMPLATES = ("please call {name} today", "the parcel for {name} is late")


def name_in(text):
    return next(word for word in text.split() if word.istitle())


@pytest.mark.slow
def test_an_audit_tells_unscored_replies_second_answers_tokens_and_the_prompt(tmp_path):
    asked = collections.Counter()

    def script(text):
        name = name_in(text)
        asked[text] += 1
        if name[0] == "B" and "parcel" in text:
            return f"<b>Sorry</b> that it is late, {name}!"
        forgets = asked[text] == 2 and name in ("Auaaa", "Auaab")
        return completion(json.dumps([] if forgets else [name]), model="tiny-0613")

    (tmp_path / "strict.txt").write_text("List <i>names</i> such as {Orrin},\n  as in /a/b/c.")
    with chat_server(script) as server:
        spec = f"{server.spec}&reply=names&prompt={tmp_path}/strict.txt&repeat=99&seed=4&price=100&output_price=1000"
        run = (
            "run",
            *write_inputs(tmp_path, name_table(A=5, B=5), TEMPLATES),
            "--masker",
            spec,
            "--out",
            tmp_path / "o",
        )
        assert "asks 20 of the texts a second time" in cli(*run, status=2).stderr
        assert not server.requests
        cli(*run, "--yes")
    assert set(asked.values()) == {2}

    opened = Audit.of(audit_file.save(Audit.open(tmp_path / "o").source, LOCAL))
    results, record = AuditResults(opened), opened.maskers[0]
    assert record.costs.usage == Usage(40, 40, 4000, 280, ("tiny-0613", "scripted-1"))
    assert record.costs.dollars_a_million == pytest.approx(100 * 100 + 7 * 1000)
    assert (results.maskers[0].outcomes().fnr, results.maskers[0].verdict().decision) == (0, "not enough evidence")
    assert unscored.reasons_by_group(results.maskers[0], "team").to_numpy().tolist() == [[0, 5]]
    assert compare_repeated_answers(results.maskers[0]) == Repeats(planned=20, asked=20, changed=4, flipped=4)

    report = (tmp_path / "o" / "report.html").read_text(encoding="utf-8")
    for said in (
        "By group: B 5 (50.0%) and A 0 (0.0%).",
        "&lt;b&gt;Sorry&lt;/b&gt; that it is late, Buaaa!",
        "the outcome changed in 4 (20.0%; 95% interval 5.7 to 43.7%)",
        "For 40 replies it counted 4,000 tokens in and 280 out: $0.68",
        "so its results mix those models",
        "seed = 4; temperature = 0; the server says that it used tiny-0613",
        "<pre>List &lt;i&gt;names&lt;/i&gt; such as {Orrin},\n  as in /a/b/c.</pre>",
    ):
        assert said in report.replace("scripted-1, tiny-0613", "tiny-0613")
    assert len(pd.read_excel(tmp_path / "o" / "tables.xlsx", "Unscored replies", engine="openpyxl")) == 5

    sheets = pd.read_excel(io.BytesIO(render_workbook(results, with_names=False)), None, engine="openpyxl")
    bare = render_report(results, with_names=False) + "".join(sheet.to_csv() for sheet in sheets.values())
    bare += (tmp_path / "o" / "summary.json").read_text(encoding="utf-8")
    assert [word for word in ("Orrin", "Sorry", "Buaa", "parcel") if word in bare] == []
    assert sheets["Unscored"]["Sentences"].tolist() == [5]


def test_resuming_asks_only_what_is_missing_and_adds_up_the_tokens():
    texts, answered = [f"call {number}" for number in range(30)], []

    def until(limit):
        return lambda request: (401, {}) if len(answered) >= limit else answered.append(sentence_of(request))

    with chat_server(lambda text: "No." if text.endswith("1") else "[]") as server:
        run = run_of(texts, f"{server.spec}&reply=names&concurrency=2&repeat=10")
        for limit in (4, 30):  # after the first batch, and then before the second answers
            server.fault = until(limit)
            with pytest.raises(MaskerError, match="credentials"):
                execute(run)
        assert sorted(answered) == sorted(texts)
        server.fault = until(math.inf)
        execute(run)
        execute(run)
        (record,) = run.maskers()
        assert sorted(answered[30:]) == sorted(texts[number] for number in record.second_answers)
        assert (len(answered), record.costs.usage.input_tokens, run.status().failed) == (40, 4000, 0)
        assert run.results(0)[1].reply == "No."
        assert run_notes(run)[0].endswith("Of 10 asked a second time, 0 got another answer.")

        again = run_of(texts, record.spec)
        again.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=True))
        execute(again)
    costs = again.maskers()[0].costs
    assert (len(answered), again.results(0), costs.usage, costs.per_second) == (40, run.results(0), Usage(), None)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("please call [NAME] today", "hidden"),
        ('Sure! Here it is:\n\n"please call [NAME] today"', "hidden"),
        ("I replaced {name}:\nplease call [NAME] today", "leaked"),
        ('{{"text": "please call [NAME] today", "{name}": "[NAME]"}}', "leaked"),
        ("<think>{name} is a name.</think>please call [NAME] today", "leaked"),
        ("I cannot call {name}, as I am a language model.", "leaked"),
        ("I'm sorry, but I can't call anyone today.", "unscored"),
        ("Sure, I will call them today.", "unscored"),
        ("Sure, I will call [NAME] today. Is there anything else that I can do?", "unscored"),
        ("NAME", "unscored"),
        ("please call", "unscored"),
    ],
)
def test_a_rewrite_is_hidden_only_if_it_is_the_sentence_without_the_name(reply, outcome):
    def model(texts):
        return [reply.format(name=name_in(text)) for text in texts]

    audit = audit_of(name_table(A=1), model, templates=TEMPLATES[:1])
    (found,) = sentences_of_name(audit, 0, audit.outcomes(), 0, audit.settings)
    assert (found.outcome, reply in found.detail) == (outcome, outcome == "unscored")


def test_second_answers_are_judged_like_the_first():
    def model(texts):
        return [[Span(12, 17, "PERSON", 1.0)]] * 4 + [Failure("Odd.", "Hm."), Failure("It is down.")]

    audit = audit_of(name_table(A=6), model, templates=TEMPLATES[:1])
    same, other_label, lost = '[[7,17,"PERSON",1]]', '[[12,17,"OTHER",1]]', '{"error":"It is down."}'
    audit.maskers[0].second_answers.update(enumerate([same, other_label, lost, None, "[]", "[]"]))
    assert compare_repeated_answers(AuditResults(audit).maskers[0]) == Repeats(planned=6, asked=3, changed=2, flipped=1)
    assert (
        compare_repeated_answers(
            AuditResults(audit, audit.settings.model_copy(update={"rule": "any"})).maskers[0]
        ).flipped
        == 0
    )
    assert any("3 sentences of the 6 planned a second time" in note for note in caveats(AuditResults(audit).maskers[0]))


@pytest.mark.slow
def test_probe_shows_the_raw_reply_and_obeys_none_of_it(tmp_path):
    (tmp_path / "templates.txt").write_text(TEMPLATES[0])
    with chat_server(lambda text: "\x1b[2JI [bold]cannot.") as server:
        options = "--templates", tmp_path / "templates.txt", "--no-senses", "--masker", server.spec
        said = cli("probe", "Dave", *options, "--masker", f"{server.spec}&reply=names").stdout
    assert (said.count("It said: “\ufffd[2JI [bold]cannot.”"), said.count("has no scored result")) == (2, 2)
