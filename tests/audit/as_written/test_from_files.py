"""Audits of real messages from end to end, by the command line and the library."""

import json
import re
import shutil
import tomllib
from email.message import EmailMessage

import pandas as pd
import pytest

import piiaudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store
from tests import toy_maskers
from tests.building import ROOT, cli, made_up
from tests.maskers.chat_server import chat_server
from tests.toy_maskers import spec

CASE = ROOT / "tests/cases/as-written"
FILES = ("--messages", CASE / "release.csv", "--names", CASE / "people.csv")


@pytest.mark.parametrize("options", [{"person_column": "customer_id", "reading": {"text_column": "text"}}, {}])
def test_the_worked_example(options):
    results = piiaudit.audit_messages(CASE / "release.csv", CASE / "people.csv", redacted="redacted", **options)
    outcomes = results.outcomes()
    assert sorted(zip(outcomes["name"], outcomes["message"], outcomes["missed"], strict=True)) == [
        ("Adaeze Okafor", "T1", 1),
        ("Adaeze Okafor", "T2", 0),
        ("Mei Okafor", "T5", 1),
        ("Will Harrow", "T3", 0),
        ("Zoë Müller", "T5", 0),
        ("Đình Long Nguyễn", "T4", 1),
    ]
    texts = pd.read_csv(CASE / "release.csv").set_index("id")["text"]
    visible = {
        (row.name, row.message, texts[row.message][row.start : row.end]) for row in results.exposed().itertuples()
    }
    assert visible == {
        ("Adaeze Okafor", "T1", "adaeze"),
        ("Runa Fenlow", "T3", "Runa"),
        ("Đình Long Nguyễn", "T4", "NguyenLong"),
        ("Mei Okafor", "T5", "Mei Okafor"),
    }
    assert (results.matches()["people"], results.matches()["matched_people"]) == (6, 5)
    assert results.scope == "these"


@pytest.mark.slow
def test_the_set_up_names_the_files_and_repeats_the_audit(tmp_path):
    folder = shutil.copytree(CASE, tmp_path / "data")
    files = ("--messages", "release.csv", "--names", "people.csv", "--redacted", "redacted")
    said = cli("run", *files, "--out", tmp_path / "first", cwd=folder).stderr
    assert "Found 5 of 6 people in 5 of 6 messages." in said
    assert "[ZOE MUELLER]" in said
    config = tmp_path / "first/setup.toml"
    assert not re.search(r"Okafor|refund|\bC\d\b", config.read_text(encoding="utf-8"))
    assert tomllib.loads(config.read_text(encoding="utf-8"))["settings"]["closed_list"]

    again = cli("run", "--config", config, "--no-names", "--out", tmp_path / "again", cwd=tmp_path)
    assert not re.search("Okafor|MUELLER", again.stdout + again.stderr)
    assert (tmp_path / "again/exposed.csv").read_bytes() == (tmp_path / "first/exposed.csv").read_bytes()
    assert "has no sentences" in cli("sentences", "--config", config, "--out", tmp_path / "s.csv", status=2).stderr

    messages = folder / "release.csv"
    messages.write_text(messages.read_text(encoding="utf-8").replace("Friday", "Monday"), encoding="utf-8")
    refusal = cli("run", "--config", config, "--out", tmp_path / "changed", status=2).stderr
    assert "The messages are not those" in refusal


@pytest.mark.parametrize(
    ("options", "closed_list", "scope", "size"),
    [
        ({"redacted": "redacted", "closed_list": False, "scope": "similar"}, False, "similar", 6),
        ({"maskers": spec("biased"), "reading": {"text_column": "text"}}, False, "similar", 5),
        ({"maskers": spec("biased"), "redacted": "redacted"}, False, "similar", 6),
    ],
)
def test_defaults_follow_what_is_audited(options, closed_list, scope, size):
    results = piiaudit.audit_messages(CASE / "release.csv", CASE / "people.csv", **options)
    audit = Audit.of(store.list_runs(store.LOCAL)[0])
    assert (audit.settings.closed_list, audit.settings.scope, audit.plan.size) == (closed_list, scope, size)
    assert audit.complete
    assert len(results.verdicts()) == len(options.keys() & {"maskers", "redacted"})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((*FILES, "--templates", "chat"), "Leave out --templates"),
        ((*FILES, "--per-name", "3"), "Leave out --per-name"),
        ((*FILES, "--variant", "lower"), "Leave out --variant"),
        ((*FILES, "--unit", "name"), "Leave out --unit name"),
        ((*FILES, "--matching", "none"), "Leave out --matching"),
        ((*FILES, "--redacted", "redacted", "--per-group", "2"), "Leave out --per-group"),
        ((*FILES, "--redacted-join", "id"), "Give it in --redacted"),
        ((*FILES[:2], "--names", "census-first"), "census-first is built in"),
        (("--redacted", "redacted"), "--redacted is for an audit of real messages"),
        (("--message-sheet", "Tickets"), "--message-sheet is for an audit of real messages"),
        (("--closed-list",), "A closed list is a file"),
    ],
)
def test_options_that_make_no_sense_are_refused(tmp_path, arguments, said):
    assert said in cli("run", *arguments, "--out", tmp_path / "out", status=2).stderr


@pytest.mark.parametrize(("unjoined", "decision"), [(0, "pass"), (1, "not enough evidence")])
def test_a_release_with_texts_that_have_no_original_cannot_pass(tmp_path, unjoined, decision):
    originals = ["id,text", "T1,Refund sent to Adaeze Okafor.", "T2,Will Harrow has paid his bill."]
    outputs = ["id,text", "T1,Refund sent to <PERSON>.", "T2,<PERSON> has paid his bill.", "T3,Ring Tom Dacre."]
    (tmp_path / "originals.csv").write_text("\n".join(originals))
    (tmp_path / "release.csv").write_text("\n".join(outputs[: 3 + unjoined]))
    files = ("--messages", tmp_path / "originals.csv", "--redacted", tmp_path / "release.csv")
    said = cli("run", *files, "--names", CASE / "people.csv", "--out", tmp_path / "out").stdout
    assert ("0 of 2 customers are still named" in said) == (not unjoined)
    cli("gate", tmp_path / "out", "--json", tmp_path / "gate.json", status=3 if unjoined else 0)
    (masker,) = json.loads((tmp_path / "gate.json").read_text(encoding="utf-8"))["maskers"]
    assert masker["decision"] == decision
    assert [blocker["cause"] for blocker in masker["blockers"]] == ["unjoined output"] * unjoined


@pytest.mark.parametrize(
    ("original", "output", "decision"),
    [
        ("The app keeps logging me out.", "The app keeps logging me out.", "pass"),
        ("The app keeps logging me out.", "", "pass"),
        ("The app keeps logging me out.", "Tom Dacre has a heart condition and lives in Leeds.", "not enough evidence"),
        ("", "Tom Dacre has a heart condition and lives in Leeds.", "not enough evidence"),
        ("", "", "pass"),
    ],
)
def test_another_text_in_place_of_a_message_that_names_nobody_blocks_a_pass(tmp_path, original, output, decision):
    rows = [
        ("Refund sent to Adaeze Okafor.", "Refund sent to <PERSON>."),
        ("Will Harrow has paid his bill.", "<PERSON> has paid his bill."),
        (original, output),
    ]
    pd.DataFrame(rows, columns=["text", "redacted"]).to_csv(tmp_path / "release.csv", index=False)
    results = piiaudit.audit_messages(tmp_path / "release.csv", CASE / "people.csv", redacted="redacted")
    assert list(results.verdicts().values()) == [decision]


@pytest.mark.parametrize("output", ["Adaeze_Okafor.txt", "Will_Harrow.txt"])
def test_without_names_an_error_does_not_quote_a_file_that_is_named_after_somebody(tmp_path, output):
    for name, text in {"notes/Adaeze_Okafor.txt": "Adaeze Okafor called.", f"release/{output}": ""}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    files = ("--messages", tmp_path / "notes", "--redacted", tmp_path / "release", "--names", CASE / "people.csv")
    assert output in cli("run", *files, "--out", tmp_path / "out", status=2).stderr
    said = cli("run", *files, "--no-names", "--out", tmp_path / "out", status=2).stderr
    assert "leave out --no-names" in said and not re.search("Okafor|Harrow", said)


def test_the_masker_gets_each_file_of_a_folder_as_it_is(tmp_path):
    texts = {"C2.txt": "  <p>Dear Mr Harrow,</p>\r\n\r\nsee\u200b you\r\n", "old/C1.txt": "=ring Adaeze\n"}
    for name, text in texts.items():
        (tmp_path / "notes" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "notes" / name).write_bytes(text.encode())
    results = piiaudit.audit_messages(
        tmp_path / "notes", CASE / "people.csv", spec("nothing"), person_column="file name"
    )
    assert sorted(store.list_runs(store.LOCAL)[0].texts()) == sorted(texts.values())
    assert [texts[row.message][row.start : row.end] for row in results.exposed().itertuples()] == ["Harrow", "Adaeze"]


def test_mail_is_tied_by_its_addresses_and_keeps_its_html(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Runa Fenlow <rf@example.com>", "z1@example.com", "Your parcel"
    mail.set_content("<p>Dear Zo&euml;,</p><p>Runa</p>", subtype="html", cte="base64")
    (tmp_path / "one.eml").write_bytes(mail.as_bytes())
    (tmp_path / "people.csv").write_text("name,email\nZoë Müller,z1@example.com\nTom Dacre,t@example.com\n", "utf-8")
    exposed = piiaudit.audit_messages(tmp_path / "one.eml", tmp_path / "people.csv", spec("nothing")).exposed()
    (text,) = store.list_runs(store.LOCAL)[0].texts()
    assert text == "Your parcel\n\n<p>Dear Zo&euml;,</p><p>Runa</p>\n"
    visible = {row.name: text[row.start : row.end] for row in exposed.itertuples()}
    assert visible == {"Zoë Müller": "Zo&euml;", "Runa Fenlow": "Runa"}


@pytest.mark.slow
def test_real_messages_go_to_a_service_only_on_a_yes(tmp_path):
    with chat_server(lambda request: "[]") as server:
        masker = f"{server.spec}&reply=names"
        arguments = ("run", *FILES, "--text-column", "text", "--masker", masker, "--out", tmp_path / "out")
        assert "real messages, so nothing was sent" in cli(*arguments, status=2).stderr
        with pytest.raises(piiaudit.AuditError, match="send_messages=True"):
            piiaudit.audit_messages(*FILES[1::2], masker, reading={"text_column": "text"})
        assert not server.requests
        assert not store.list_runs(store.LOCAL)
        cli(*arguments, "--yes")
        assert server.requests


def uncovered(texts, gold, answers):
    """Return the gold spans, with their messages' numbers, of which a masker's spans leave any character visible."""
    left = set()
    for number, (text, spans, answer) in enumerate(zip(texts, gold, answers, strict=True), 1):
        hidden = {place for start, end, *_ in answer for place in range(start, end)}
        for start, end in spans:
            if any(not text[place].isspace() and place not in hidden for place in range(start, end)):
                left.add((str(number), start, end))
    return left


def check_against_direct_calls(folder, texts, gold, masker, answers):
    """Audit annotated texts, and compare every mention and every case with the masker's own answers."""
    records = [
        {"text": text, "label": [[*span, "PER"] for span in spans]} for text, spans in zip(texts, gold, strict=True)
    ]
    (folder / "gold.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    results = piiaudit.audit_messages(folder / "gold.jsonl", maskers=masker)
    exposed = results.exposed()
    assert set(zip(exposed["message"], exposed["start"], exposed["end"], strict=True)) == uncovered(
        texts, gold, answers
    )

    missed_spans = uncovered(texts, gold, [[span for span in answer if span[2] == "PERSON"] for answer in answers])
    assert 0 < len(missed_spans) < sum(map(len, gold))
    plan = Audit.of(store.list_runs(store.LOCAL)[0]).plan
    people = [
        (message.label, name, [(message.label, *span) for span in spans])
        for message in plan.templates.templates
        for name, spans in zip(message.names, message.mentions(""), strict=True)
    ]
    assert sum(len(spans) for _, _, spans in people) == sum(map(len, gold))
    expected = sorted((label, name, not missed_spans.isdisjoint(spans)) for label, name, spans in people)
    outcomes = results.outcomes()
    assert sorted(zip(outcomes["message"], outcomes["name"], outcomes["missed"] == 1, strict=True)) == expected


def test_with_gold_spans_the_outcomes_are_those_of_calling_the_masker(tmp_path):
    marked = [
        "[Ada Okafor] met [Bo Lund].\r\n[ada] left.",
        "😀 Ask [Cy  McKay] or [Dee]",
        "Nobody here",
        "[Eve], [Eve]",
    ]
    texts = [re.sub(r"[][]", "", text) for text in marked]
    gold = [
        [(name.start() - 2 * n, name.end() - 2 * n - 2) for n, name in enumerate(re.finditer(r"\[.*?\]", text))]
        for text in marked
    ]
    check_against_direct_calls(tmp_path, texts, gold, spec("biased"), toy_maskers.biased(texts))


@pytest.mark.slow
def test_with_gold_spans_the_outcomes_are_those_of_calling_presidio(tmp_path, public_data, monkeypatch):
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider
    from tldextract import tldextract

    from piiaudit.inputs.messages.reader import read_messages, uploads_at
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.maskers.presidio.config import stock_nlp_configuration
    from piiaudit.maskers.spacy_pipeline import pipelines
    from piiaudit.progress import silent

    documents = read_messages(uploads_at(public_data / "wikigold/wikigold.conll.txt"), ReadingOptions())
    texts = list(documents.texts[:60])
    gold = [[(start, end) for start, end, label in spans if label == "PERSON"] for spans in documents.spans[:60]]
    monkeypatch.setattr(tldextract, "TLD_EXTRACTOR", tldextract.TLDExtract(cache_dir=None, suffix_list_urls=()))
    models = [{"lang_code": "en", "model_name": pipelines.find("en_core_web_sm", silent).source}]
    nlp = NlpEngineProvider(nlp_configuration=stock_nlp_configuration() | {"models": models}).create_engine()
    analyzer = AnalyzerEngine(nlp_engine=nlp)
    answers = [
        [(found.start, found.end, found.entity_type) for found in analyzer.analyze(text, "en")] for text in texts
    ]
    check_against_direct_calls(tmp_path, texts, gold, "presidio:en_core_web_sm?recognisers=stock", answers)


@pytest.mark.slow
def test_a_run_of_real_messages_is_resumed_without_its_files(tmp_path):
    folder = shutil.copytree(CASE, tmp_path / "data")
    files = ("--messages", folder / "release.csv", "--names", folder / "people.csv", "--redacted", "redacted")
    masker = ("--masker", spec("flaky"), "--no-cache")
    messages = folder / "release.csv"
    messages.write_text(messages.read_text(encoding="utf-8").replace("Friday", "Boxing Day"), encoding="utf-8")
    cli("run", *files, *masker, "--out", tmp_path / "whole")
    toy_maskers._flag("broken").touch()
    assert "To try them again" in cli("run", *files, *masker, "--out", tmp_path / "resumed").stderr
    toy_maskers._flag("broken").unlink()
    shutil.rmtree(folder)
    cli("resume", store.list_runs()[0].id)
    for file in ("exposed.csv", "outcomes.csv"):
        assert (tmp_path / "resumed" / file).read_bytes() == (tmp_path / "whole" / file).read_bytes()
    assert pd.read_csv(tmp_path / "resumed/exposed.csv")["masker"].nunique() == 2


@pytest.mark.slow
def test_a_deny_list_of_the_people_hides_them_but_does_not_pass_for_newcomers(tmp_path):
    names = [f"{first} {last}" for first in ("Odile", "Ilan", "Runa", "Adaeze") for last in made_up("Quill", 20)]
    pd.DataFrame({"name": names, "team": ["A", "B"] * 40}).to_csv(tmp_path / "people.csv", index=False)
    texts = [f"We wrote to {name} about the parcel, which has not come yet." for name in names]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "messages.csv", index=False)
    recipe = f"format = 1\ndeny_list = {json.dumps(names)}\n[[parts]]\nmasker = {json.dumps(spec('nothing'))}\n"
    (tmp_path / "recipe.toml").write_text(recipe)
    files = ("--messages", tmp_path / "messages.csv", "--names", tmp_path / "people.csv")
    cli("run", *files, "--masker", f"recipe:{tmp_path / 'recipe.toml'}", "--scope", "these", "--out", tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/exposed.csv").empty
    assert "deny list" in cli("gate", tmp_path / "out", status=3).stdout
    cli("gate", tmp_path / "out", "--closed-list")


def test_mail_under_a_wrong_charset_points_to_the_encoding_that_mends_it(tmp_path):
    (tmp_path / "people.csv").write_text("name,team\nМария Иванова,A\nПётр Смирнов,B\n", encoding="utf-8")
    (tmp_path / "mail").mkdir()
    for number, name in enumerate(["Мария Иванова", "Пётр Смирнов"]):
        head = b"From: desk@example.com\nSubject: Order\nContent-Type: text/plain; charset=iso-8859-1\n\n"
        body = f"Сегодня {name} просит вернуть деньги за заказ.".encode("cp1251")
        (tmp_path / f"mail/{number}.eml").write_bytes(head + body)
    run = ("run", "--messages", tmp_path / "mail", "--names", tmp_path / "people.csv", "--masker", spec("nothing"))
    refusal = cli(*run, "--out", tmp_path / "out", status=2).stderr
    assert "Windows-1252" in refusal and "--message-encoding" in refusal
    assert "Found 2 of 2 people" in cli(*run, "--message-encoding", "cp1251", "--out", tmp_path / "out").stderr
