"""The `llm` masker, against a scripted server."""

import os
import time
from dataclasses import asdict

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit import limits, paths
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Span, Usage
from piiaudit.maskers.llm import credentials
from piiaudit.maskers.llm.name_lists import listed_spans
from piiaudit.maskers.permissions import ALLOWED_FILE, check_allowed
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.chat_server import chat_server, completion
from tests.maskers.services import SECRET

TEXT = "tell Dave that Dave's {order} is late"
DAVE = [Span(5, 9, "PERSON", 1.0), Span(15, 19, "PERSON", 1.0)]


@pytest.fixture(autouse=True)
def no_openai_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with chat_server() as service:
        yield service


def ask(server, options="", text=TEXT):
    return build_masker(server.spec + options).detect([text])[0]


def test_the_prompt_and_the_sentence_go_apart_and_as_written(server, tmp_path):
    prompt = 'Reply with JSON like {"names": []}. {text} {0} {{x}} %s ${HOME}\n'
    (tmp_path / "p.txt").write_bytes(prompt.replace("\n", "\r\n").encode("utf-8-sig"))
    masker = build_masker(f"{server.spec}&reply=names&prompt={tmp_path}/p.txt&temperature=0.5&seed=7&max_tokens=50")
    assert masker.detect([TEXT, " "]) == [DAVE, []]
    (request,) = server.requests
    assert request.body == {
        "model": "org/tiny",
        "messages": [{"role": "system", "content": prompt}, {"role": "user", "content": TEXT}],
        "temperature": 0.5,
        "seed": 7,
        "max_tokens": 50,
    }
    assert "holds {text}, which is sent as it stands" in masker.notes()[0]


def test_by_default_it_rewrites_at_temperature_0_with_no_seed_or_limit(server):
    assert ask(server) == "tell [NAME] that [NAME]'s {order} is late"
    assert {name: value for name, value in server.requests[0].body.items() if name != "messages"} == {
        "model": "org/tiny",
        "temperature": 0,
    }


def test_what_changes_an_answer_changes_the_identity_and_the_title(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "prompt.txt").write_text(f"Hide names, {folder}.")
    base = "llm:tiny:1b?url=http://127.0.0.1:9/v1"
    changes = ["", "&reply=names", "&temperature=1", "&seed=0", "&seed=1", "&version=2"]
    maskers = [build_masker(base + each) for each in (*changes, *(f"&prompt={tmp_path}/{f}/prompt.txt" for f in "ab"))]
    maskers.append(build_masker(base.replace("1b", "3b")))
    assert len({each.prepare(silent).key for each in maskers}) == len({each.traits.title for each in maskers}) == 9
    same = build_masker(f"{base}/&temperature=0.0&price=1&rate=3&repeat=0&key=MASKER_TOKEN")
    assert same.prepare(silent) == maskers[0].prepare(silent)
    assert str(tmp_path) not in repr([(each.traits, asdict(each.prepare(silent))) for each in maskers])


@pytest.mark.parametrize(
    "reply",
    [
        '["Dave"]',
        ' ["Dave", "Dave", "", "Nia", "dave", "Dave Jones"]\n',
        '{"names": ["Dave"]}',
        '{"found": ["Dave"], "count": 1}',
        '{"result": {"people": ["Dave"]}}',
        '{"first_names": ["Dave"], "last_names": []}',
        '[{"name": "Dave"}]',
        '{"entities": [{"text": "Dave", "type": "person"}]}',
        '```json\n["Dave"]\n```',
        '```json ["Dave"]```',
        '```\r\n{\r\n  "names": [\r\n    "Dave"\r\n  ]\r\n}\r\n```',
        'Here are the names:\n```JSON\n["Dave"]\n```\nAnything else?',
        'Names: ["Dave"].',
        '<think>Is it ["late"]?\n[]\n</think>\n\n["Dave"]',
        'Is it:\n["late"]\nNo.</think>```json\n{"names": ["Dave"]}\n```',
    ],
)
def test_every_occurrence_of_a_listed_string_is_a_span(reply):
    assert listed_spans(TEXT, reply) == DAVE


@pytest.mark.parametrize("reply", ["[]", '{"names": []}', '["Nia", " "]', '["DAVE"]', '<think>["Dave"]</think>[]'])
def test_an_empty_list_or_a_string_that_is_not_there_hides_nothing(reply):
    assert listed_spans(TEXT, reply) == []


def test_a_string_is_no_pattern_and_other_lists_are_no_names():
    assert [span[:2] for span in listed_spans("😀 A.J. AxJx Anana", '["A.J.", "ana"]')] == [(2, 6), (14, 17)]
    assert listed_spans(TEXT, '{"names": [], "places": ["Dave"]}') == [span._replace(label="OTHER") for span in DAVE]


@pytest.mark.parametrize(
    "reply",
    [
        "Dave",
        "I'm sorry, I can't help with that.",
        "Sorry that the order is late! Please ask Dave.",
        'I would reply ["Dave"] if I could.',
        '[system] ["Dave"]',
        '["Dave"] is what I may not say',
        '["Dave", "Ni',
        '{"names": ["Dave"]',
        "['Dave']",
        '"Dave"',
        "null",
        "{}",
        "[1, 2]",
        '[["Dave"]]',
        '{"names": "Dave"}',
        '{"names": [], "error": "too long"}',
        '{"a": ["Dave"], "b": []}',
        '["Dave"]\nOr rather:\n[]',
        '<think>It may be:\n["Dave"]',
        "[" * 5000,
    ],
    ids=lambda reply: reply[:30],
)
def test_any_other_reply_is_unscored_and_kept(reply):
    result = listed_spans(TEXT, reply)
    assert (result.reply, "Dave" in result.reason) == (reply, False)


@pytest.mark.parametrize("kind", ["rewrite", "names"])
def test_a_reply_that_the_server_flags_is_unscored_however_good_it_looks(server, kind):
    good = '["Dave"]' if kind == "names" else TEXT.replace("Dave", "[NAME]")
    masker = build_masker(f"{server.spec}&reply={kind}")
    for response, reason, reply in [
        (completion(good, "length"), "cut off", good),
        (completion(good, "content_filter"), "filter", good),
        (completion(None, "content_filter"), "filter", ""),
        (completion(good, "abort"), "did not end as usual", good),
        (completion(None, refusal="I can't."), "declined", "I can't."),
        (completion([{"type": "refusal", "refusal": "No."}]), "declined", "No."),
        (completion(good, "tool_calls", tool_calls=[{"id": "1"}]), "tool", good),
        (completion(" \n"), "empty", " \n"),
        (completion(None, reasoning_content=good), "empty", ""),
        ((400, {"error": {"code": "content_filter", "message": "Blocked."}}), "filter", "Blocked."),
    ]:
        server.requests.clear()
        server.fail_first(1, response)
        (result,) = masker.detect([TEXT])
        assert (reason in result.reason, result.reply, len(server.requests)) == (True, reply, 1), result


def test_other_servers_ways_of_replying_are_read(server):
    parts = [{"type": "thinking", "thinking": "[]"}, {"type": "text", "text": '["Dave"]'}]
    for response in (completion(parts), completion('["Dave"]', None, usage=None), completion('["Dave"]', "eos")):
        server.fail_first(1, response)
        assert ask(server, "&reply=names") == DAVE
    server.fail_first(1, completion(f"half \ud83d of {SECRET}"))
    assert ask(server, "&key=MASKER_TOKEN") == "half ? of [hidden]"


@pytest.mark.parametrize(
    "fault",
    [(500, {}), (429, {}, {"Retry-After": "0"}), (200, b"<html>"), (200, {"choices": []}), (200, {"error": "busy"})],
)
def test_a_passing_fault_is_tried_again_by_us_alone(server, fault):
    server.fail_first(2, fault)
    assert (ask(server, "&reply=names"), len(server.requests)) == (DAVE, 3)


def test_a_lasting_fault_is_a_failure_with_no_reply(server):
    server.fault = lambda request: (500, {"error": {"message": f"no {SECRET}"}})
    assert ask(server, "&retries=1&key=MASKER_TOKEN") == Failure("tiny (rewriting) answered HTTP 500: no [hidden].")
    assert len(server.requests) == 2
    server.fault = lambda request: time.sleep(0.3)
    assert "no answer within 0.1 seconds" in ask(server, "&retries=0&timeout=0.1").reason


def test_a_server_that_is_gone_stops_the_run():
    with chat_server() as server:
        pass
    with pytest.raises(MaskerError, match=f"could not be reached at {server.url}"):
        ask(server)


def test_credentials_go_only_where_they_are_meant_to(server, monkeypatch):
    ambient = {"API_KEY": "a", "ADMIN_KEY": "b", "ORG_ID": "c", "PROJECT_ID": "d"}
    for name, value in ambient.items():
        monkeypatch.setenv(f"OPENAI_{name}", f"ambient-{value}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient-e\nAuthorization: Bearer ambient-f")

    def sent(options=""):
        ask(server, options)
        headers = server.requests[-1].headers
        return headers.get("authorization"), [value for value in headers.values() if "ambient" in value]

    assert sent() == (None, [])
    assert sent("&key=MASKER_TOKEN") == (f"Bearer {SECRET}", [])
    assert credentials.key_for(credentials.OPENAI_URL, "", "") == "ambient-a"
    assert credentials.key_for("https://api.openai.com.example/v1", "", "") == ""
    assert credentials.key_for("http://api.openai.com/v1", "", "") == ""

    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other/v1")
    assert sent() == (None, [])
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1/")
    key, others = sent()
    assert (key, "ambient-c" in others) == ("Bearer ambient-a", True)
    assert credentials.key_for(credentials.OPENAI_URL, "", "") == ""


def test_openais_own_address_gets_the_organisation_the_project_and_custom_headers(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", " X-Team : a:b \r\nno header\nauthorization: Bearer other")
    ask(server)
    headers = server.requests[0].headers
    assert (headers["openai-organization"], headers["openai-project"]) == ("org-1", "project-1")
    assert headers["x-team"] == "a:b"
    assert "authorization" not in headers

    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: Zoë")
    with pytest.raises(MaskerError, match="X-Team has a line break or an accent"):
        ask(server)


def test_a_reply_that_is_far_too_long_is_a_failure(server, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 50)
    assert ask(server) == Failure("tiny (rewriting) gave an answer that is far too long.")


def test_neither_a_redirect_nor_a_proxy_gets_the_text(server, monkeypatch):
    with chat_server() as other:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.fault = lambda request: (307, {}, {"Location": f"{other.url}/v1/chat/completions"})
        with pytest.raises(MaskerError, match="redirects"):
            ask(server, "&key=MASKER_TOKEN")
    assert (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give the model's server"),
        ("url=localhost:9/v1", "must start with https://"),
        ("url=http://me:s3cret@127.0.0.1:9/v1", "must not hold a login"),
        ("URL&key=sk-s3cret", "never typed"),
        ("URL&key=S3CRET0123456789ABCDEF", "never typed"),
        ("URL&key=UNSET_KEY", "environment variable UNSET_KEY"),
        ("URL&reply=json", "rewrite, names"),
        ("URL&seed=1.5", "whole number"),
        ("URL&temperature=3", "from 0 to 2"),
        ("URL&output_price=3", "price of the tokens that are sent"),
        ("URL&prompt=", "names no file"),
        ("URL&prompt=absent.txt", "no file absent.txt"),
        ("URL&prompt=empty.txt", "is empty"),
    ],
)
def test_a_wrong_spec_says_why_and_repeats_no_secret(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").write_text(" \n")
    with pytest.raises((InputError, MaskerError), match=message) as caught:
        build_masker(f"llm:tiny?{options.replace('URL', 'url=http://127.0.0.1:9/v1')}").prepare(silent)
    assert "s3cret" not in str(caught.value).lower()


def test_tokens_are_the_servers_own_count(server):
    masker = build_masker(server.spec)
    thinking = completion("x", model="scripted-2", usage=(10, 1))
    thinking[1]["usage"]["total_tokens"] = 50
    for response in (completion("x"), completion("x", "length"), thinking, completion("x", usage=(0, 0))):
        server.fail_first(1, response)
        masker.detect([TEXT])
    assert masker.take_usage() == Usage(4, 3, 210, 54, ("scripted-1", "scripted-2"))
    assert masker.take_usage() == Usage()


def test_the_estimate_is_by_tokens(tmp_path):
    (tmp_path / "p.txt").write_text("x" * 400)
    spec, texts = f"llm:m?url=https://llm.example/v1&prompt={tmp_path}/p.txt", ["y" * 80] * 1000
    estimate = build_masker(f"{spec}&price=2&output_price=10").estimate(texts)
    # Sent: 100 for the prompt, 20 for the text and 12 round them. Received: 20.
    assert (estimate.requests, estimate.tokens, estimate.repeats) == (1000, 152_000, 100)
    assert estimate.dollars == pytest.approx(0.132 * 2 + 0.02 * 10)
    local = "llm:m?url=http://localhost:9/v1"
    paid = [build_masker(each).estimate(texts).paid for each in (spec, f"{spec}&price=0", local, f"{local}&price=1")]
    assert paid == [True, False, False, True]


def test_a_visitor_may_use_only_a_listed_server_and_key_with_a_prompt_of_their_own(tmp_path):
    uploads = paths.home("uploads", "ann")
    (own := uploads / "p.txt").write_text("Hide names.")
    (uploads / "link.txt").symlink_to(tmp_path)
    listed, fixed = "llm:m?url=http://127.0.0.1:9/v1&key=MASKER_TOKEN", "llm:f?url=http://127.0.0.1:9/v1&prompt=/p.txt"
    (paths.home() / ALLOWED_FILE).write_text(f"{listed}\n{fixed}\n")
    for spec in (listed, fixed, f"{listed}&reply=names&temperature=1&seed=3&prompt={own}"):
        check_allowed(spec, True, uploads)
    for spec in (
        listed.replace(":9", ":10"),
        listed.replace(":9", ":10") + f"&prompt={own}",
        listed.replace("llm:m", "llm:dear"),
        listed.replace("MASKER_TOKEN", "AZURE_LANGUAGE_KEY"),
        fixed.replace("/p.txt", str(own)),
        f"{fixed}&key=MASKER_TOKEN",
        "llm:m",
        *(f"{listed}&{option}=5" for option in ("rate", "repeat", "max_tokens", "price")),
        *(f"{listed}&prompt={path}" for path in (tmp_path / "x", uploads / "../bob/p.txt", uploads / "link.txt")),
    ):
        with pytest.raises(InputError, match="whoever runs the server"):
            check_allowed(spec, True, uploads)


def test_a_shared_app_offers_only_the_listed_model_and_asks_for_no_address(server, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_SHARED", "1")
    (paths.home() / ALLOWED_FILE).write_text(f"{server.spec}&key=MASKER_TOKEN\n")
    page = "import streamlit as st; from piiaudit.ui.maskers.picker import pick_maskers; pick_maskers('m')"
    app = AppTest.from_string(page, default_timeout=120).run()
    assert "Language model (LLM)" not in app.multiselect[0].options
    app.multiselect[0].set_value([f"listed {server.spec}&key=MASKER_TOKEN"]).run()
    app.radio[0].set_value("Write my own").run()
    next(button for button in app.button if button.label == "Edit the prompt").click().run()
    app.text_area[0].set_value("Hide them.")
    next(button for button in app.button if button.label == "Save the prompt").click().run()
    assert [each.label for each in app.text_input] == ["Its name in the results", "Temperature", "Seed", "Sentence"]
    next(button for button in app.button if "Test" in button.label).click().run()
    (request,) = server.requests
    assert (request.body["messages"][0]["content"], request.headers["authorization"]) == (
        "Hide them.",
        f"Bearer {SECRET}",
    )
