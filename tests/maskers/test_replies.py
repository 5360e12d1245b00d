"""Ways in which a reply could become a wrong outcome, through each kind that reads somebody else's replies."""

import json
import re

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.registry import build_masker
from tests.maskers.services import serving

# The name is at 13-26 in code points, 15-28 in UTF-16 and 19-32 in bytes.
TEXT = "🙏🙏 thanks to Tavia Morrick for the quick refund"
NAME = "Tavia Morrick"
SPANS = '[reply]\nspans = "entities"\nlabel = "label"\nscore = "score"\n'


@pytest.fixture
def function(monkeypatch):
    def build(detect, options=""):
        masker = build_masker(f"python:theirs:detect{options}")
        monkeypatch.setattr(masker, "_load", lambda: detect)
        return masker

    return build


@pytest.fixture
def web(tmp_path):
    def ask(answer, toml=SPANS, texts=(TEXT,), options="", status=200):
        with serving(lambda service, request: (status, answer(request.body))) as service:
            (tmp_path / "web.toml").write_text(f'format = 1\nurl = "{service.url}"\n{toml}')
            return build_masker(f"http:{tmp_path / 'web.toml'}?retries=0&rate=1000&{options}").detect(texts)

    return ask


@pytest.fixture
def file(tmp_path):
    def build(*rows, options=""):
        (tmp_path / "results.json").write_text(json.dumps(rows))
        return build_masker(f"recorded:{tmp_path / 'results.json'}?{options}")

    return build


@pytest.fixture(params=["python", "recorded", "http"])
def read(request, function, file, web):
    """What a kind makes of one reply. `paths` tells the web service's file where things are."""

    def read(reply, paths=SPANS, options=""):
        if request.param == "python":
            return function(lambda texts: [reply], f"?{options}").detect([TEXT])[0]
        if request.param == "recorded":
            return file({"id": sentence_id(TEXT), **reply}, options=options).detect([TEXT])[0]
        return web(lambda body: reply, paths, options=options)[0]

    return read


def entities(start=13, end=26, **more):
    return {"entities": [{"start": start, "end": end, "label": "PERSON", "score": 0.8} | more]}


def test_an_aws_reply(read):
    reply = {"Entities": [{"Score": 0.8, "Type": "NAME", "BeginOffset": 13, "EndOffset": 26}]}
    paths = '[reply]\nspans = "Entities"\nstart = "BeginOffset"\nend = "EndOffset"\nlabel = "Type"\nscore = "Score"'
    assert read(reply, paths) == [(13, 26, "NAME", 0.8)]


def azure_document(**more):
    entity = {"text": NAME, "category": "Person", "offset": 13, "length": 13, "confidenceScore": 0.8}
    return {"redactedText": "*", "entities": [entity], "warnings": []} | more


def test_an_azure_reply(read):
    paths = '[reply]\nspans = "{}"\nstart = "offset"\nlength = "length"\nlabel = "category"\nscore = "confidenceScore"'
    whole = {"kind": "PiiEntityRecognitionResults", "results": {"documents": [azure_document()], "errors": []}}
    assert read(azure_document(), paths.format("entities")) == [(13, 26, "Person", 0.8)]
    assert read(whole, paths.format("results.documents.0.entities")) == [(13, 26, "Person", 0.8)]
    cut = azure_document(entities=[], warnings=[{"code": "DocumentTruncated"}])
    assert "incomplete" in read(cut, paths.format("entities")).reason


def test_a_file_of_azure_replies_for_several_documents(file):
    refused = {"id": sentence_id("Hi"), "error": {"code": "InvalidArgument"}}
    reply = {"results": {"documents": [azure_document(id=sentence_id(TEXT))], "errors": [refused]}}
    found, failed = file(reply).detect([TEXT, "Hi"])
    assert found == [(13, 26, "Person", 0.8)]
    assert "InvalidArgument" in failed.reason


def test_a_google_reply(read):
    paths = (
        '[reply]\nspans = "result.findings"\nstart = "location.codepointRange.start"\nomits_empty = true\n'
        'end = "location.codepointRange.end"\nlabel = "infoType.name"\nscore = "likelihood"'
    )
    location = {"byteRange": {"start": "19", "end": "32"}, "codepointRange": {"start": "13", "end": "26"}}
    finding = {"quote": NAME, "infoType": {"name": "PERSON_NAME"}, "likelihood": "LIKELY", "location": location}
    assert read({"result": {"findings": [finding]}}, paths) == [(13, 26, "PERSON_NAME", 0.8)]
    assert read({"result": {}}, paths) == []
    assert "incomplete" in read({"result": {"findingsTruncated": True}}, paths).reason


def test_a_finding_as_google_s_own_library_writes_it(function):
    from google.cloud import dlp_v2

    location = {"byte_range": {"start": 19, "end": 32}}
    finding = {"info_type": {"name": "PERSON_NAME"}, "likelihood": "LIKELY", "location": location}
    reply = dlp_v2.InspectContentResponse.to_dict(dlp_v2.InspectContentResponse(result={"findings": [finding]}))
    assert function(lambda texts: [reply]).detect([TEXT]) == [[(13, 26, "PERSON_NAME", 0.8)]]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (entities(15, 28, text=NAME), "do not match.*counted as utf16"),
        (entities(19, 32, word=NAME), "do not match.*counted as bytes"),
        (entities(13, 25, text=NAME), "do not match.*end excluded"),
        (entities(14, 27, quote=NAME), "do not match.*from 0"),
        (entities(0, 0, text=NAME), "do not match"),
        (entities(text="Somebody Else"), "do not match"),
        (entities(13, 21, text="<PERSON>", operator="replace"), "do not match"),
        (entities(15, 28), "cut through words.*utf16"),
        (entities(score=-0.2), "negative"),
        ({"entities": [], "error": "Model not loaded"}, "Model not loaded"),
        ({"entities": [], "errors": [{"message": "Quota"}]}, "Quota"),
        ({"entities": [], "success": False}, "error"),
        ({"entities": [], "status": "FAILED"}, "error"),
        ({"entities": [], "code": 503, "message": "Busy"}, "Busy"),
        ({"entities": [], "truncated": True}, "incomplete"),
        ({"entities": None}, "."),
    ],
)
def test_a_doubtful_reply_is_unscored(read, reply, reason):
    result = read(reply)
    assert isinstance(result, Failure)
    assert re.search(reason, result.reason)
    assert "Tavia" not in result.reason


@pytest.mark.parametrize(
    "reply",
    [
        entities(text=NAME.upper()),
        entities(text=TEXT),
        entities(text="[PERSON]"),
        entities(word="tavia mor ##rick"),
        entities(value="Mary Smith"),
        entities() | {"error": None, "errors": [], "status": "ok", "code": 200, "truncated": False},
    ],
)
def test_a_sound_reply_is_not_doubted(read, reply):
    assert read(reply) == [(13, 26, "PERSON", 0.8)]


def test_a_masker_that_really_hides_part_of_a_word_is_believed(read):
    assert read(entities(16, 26)) == [(16, 26, "PERSON", 0.8)]
    assert read(entities(15, 18, text="via")) == [(15, 18, "PERSON", 0.8)]


def test_percentages_are_brought_to_the_scale_of_thresholds(read):
    assert read(entities(score=30), options="top_score=100") == [(13, 26, "PERSON", 0.3)]


@pytest.mark.parametrize(
    ("reply", "sign"),
    [
        (entities(score=85), "top_score=100"),
        (entities(13, 25), "include the end"),
        (entities(14, 27), "count from 1"),
        (entities(5, 6), "not tokens"),
    ],
)
def test_another_way_of_counting_is_pointed_out(function, file, reply, sign):
    for masker in (function(lambda texts: [reply] * len(texts)), file({"id": sentence_id(TEXT), **reply})):
        masker.detect([TEXT] * 20)
        (note,) = masker.notes()
        assert sign in note


def test_a_masker_that_sometimes_stops_short_gets_no_note(function):
    masker = function(lambda texts: [entities(13, 25), entities()] * 20)
    masker.detect([TEXT] * 40)
    assert masker.notes() == []


def test_a_function_may_count_in_another_unit(function):
    assert function(lambda texts: [[(19, 32, "PER")]], "?offsets=bytes").detect([TEXT]) == [[(13, 26, "PER", 1.0)]]


def test_a_row_for_each_span_is_checked_against_its_text(file):
    row = {"id": sentence_id(TEXT), "offset": 15, "length": 13, "category": "Person", "text": NAME}
    assert "do not match" in file(row).detect([TEXT])[0].reason
    assert file(row, options="offsets=utf16").detect([TEXT]) == [[(13, 26, "Person", 1.0)]]


def test_a_file_whose_columns_were_sorted_apart_is_refused(file):
    rows = [{"id": sentence_id(one), "text": other, "spans": []} for one, other in ("ab", "ba")]
    with pytest.raises(InputError, match="sorted apart"):
        file(*rows).detect(["a"])


def test_results_that_slipped_against_their_ids_are_pointed_out(file):
    def notes(*results):
        return file(*({"id": sentence_id(t), "redacted": r} for t, r in zip(CALLS, results, strict=True))).notes()

    assert "2 sentences is another sentence" in notes("Call ***", "Call Li", "Call Nia")[0]
    assert notes("Call Nia", "Call Mary", "Call Li") == []


CALLS = ["Call Nia", "Call Dave", "Call Li"]
LISTS = """[request]\nbody = '{"texts": "{{texts}}"}'\nbatch_size = 9\n"""
WITH_IDS = LISTS + """item = '{"id": "{{id}}", "text": "{{text}}"}'\n[reply]\nredacted = "text"\n"""


def backwards(texts):
    return [text.replace("Dave", "***") for text in reversed(texts)]


def test_a_leak_in_a_neighbour_s_place_does_not_pass_for_a_substitute(function, web):
    right = ["Call Nia", "Call ***", "Call Li"]
    assert function(backwards).detect(CALLS) == right
    assert web(lambda body: backwards(body["texts"]), LISTS + '[reply]\nredacted = ""', CALLS) == right


def test_a_substitute_that_equals_a_neighbour_stands(function):
    calls = []
    masker = function(lambda texts: calls.append(texts) or ["Call Li" if "Li" not in t else "Call Al" for t in texts])
    assert masker.detect(CALLS) == ["Call Li", "Call Li", "Call Al"]
    assert len(calls) == 2


def test_a_function_that_sorts_its_texts_is_stopped(function):
    with pytest.raises(MaskerError, match="keep their order"):
        function(lambda texts: texts.sort() or [[] for _ in texts]).detect(CALLS)


def test_ids_that_come_back_are_used_without_being_named(web):
    def answer(body):
        return [{"id": each["id"], "text": f"#{each['text'][-1]}"} for each in reversed(body["texts"])]

    assert web(answer, WITH_IDS, CALLS) == ["#a", "#e", "#i"]


def test_ids_that_repeat_or_were_never_sent_are_unscored(web):
    toml = WITH_IDS + 'id = "id"'
    (twice,) = web(lambda body: [{"id": 0, "text": "Call Nia"}, {"id": 0, "text": "Call ***"}], toml, CALLS[:1])
    assert "several different results" in twice.reason
    from_one = web(lambda body: [{"id": n + 1, "text": "Call ***"} for n in range(len(body["texts"]))], toml, CALLS)
    assert all("not sent" in result.reason for result in from_one)


@pytest.mark.parametrize("reply", [None, "Busy", [1], {"message": "Internal server error"}, {"detail": "No model"}])
def test_only_an_answer_may_leave_out_its_list(web, reply):
    assert isinstance(web(lambda body: reply, SPANS + "omits_empty = true")[0], Failure)


@pytest.mark.parametrize("status", [202, 206])
def test_an_answer_that_is_still_to_come_is_unscored(web, status):
    assert f"HTTP {status}" in web(lambda body: {"entities": []}, status=status)[0].reason


def test_a_model_s_reply_that_was_cut_off_is_unscored(web):
    reply = {"choices": [{"text": "🙏🙏 thanks to", "finish_reason": "length"}]}
    assert "incomplete" in web(lambda body: reply, '[reply]\nredacted = "choices.0.text"')[0].reason


def test_a_function_s_error_names_no_folder(function):
    def detect(texts):
        raise FileNotFoundError(2, "No such file", "/home/ann lee/models/ner.bin")

    assert function(detect).detect([TEXT]) == [Failure("FileNotFoundError: [Errno 2] No such file: 'ner.bin'")]
