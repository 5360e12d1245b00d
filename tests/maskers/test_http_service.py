import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.services import COMPANY_SPANS, SECRET, company_toml, presidio, serving

SPANS = '[reply]\nspans = "found"\nlabel = "type"\n'


@pytest.fixture
def masker(tmp_path):
    def build(toml):
        (tmp_path / "masker.toml").write_text(toml)
        return build_masker(f"http:{tmp_path / 'masker.toml'}?retries=0&rate=1000")

    return build


@pytest.fixture
def ask(masker):
    """One text to a service that gives `reply`: the result, and the request that was seen."""

    def ask(toml, reply, text="😀 é Dave", headers=()):
        with serving(lambda service, request: (200, reply, headers)) as service:
            (result,) = masker(f'format = 1\nurl = "{service.url}"\n{toml}').detect([text])
        return result, service.requests[0]

    return ask


def test_text_is_encoded_and_never_expanded(ask):
    text = 'a", "admin": true, "b": "\\\n ${MASKER_TOKEN} {{id}} {{texts}} %s'
    body = """[request]\nbody = '{"input": {"prompt": "Mask: {{text}}", "key": "${MASKER_TOKEN}"}, "n": 1}'\n"""
    _, request = ask(body + SPANS, {"found": []}, text)
    assert request.body == {"input": {"prompt": f"Mask: {text}", "key": SECRET}, "n": 1}


@pytest.mark.parametrize(("unit", "start"), [("codepoints", 4), ("utf16", 5), ("bytes", 8)])
def test_offset_units(ask, unit, start):
    reply = {"found": [{"start": start, "end": str(start + 4), "type": "PERSON"}]}
    assert ask(f'{SPANS}offsets = "{unit}"', reply)[0] == [(4, 8, "PERSON", 1.0)]


def test_an_offset_inside_a_character_fails(ask):
    result, _ = ask(f'{SPANS}offsets = "bytes"', {"found": [{"start": 1, "end": 4, "type": "PERSON"}]})
    assert "does not fit" in result.reason


def test_the_quote_shows_a_wrong_unit(masker, start):
    service, _ = start("company spans")
    wrong = masker(company_toml(service.url, COMPANY_SPANS.replace("utf16", "codepoints")))
    assert "Check the offset unit" in wrong.detect(["😀 Dave was here"])[0].reason


def test_a_missing_list_is_nothing_found_only_where_the_file_says_so(ask):
    assert "no value at 'found'" in ask(SPANS, {})[0].reason
    assert ask(SPANS + "omits_empty = true", {})[0] == []
    assert isinstance(ask(SPANS + "omits_empty = true", {"error": "Overloaded"})[0], Failure)
    assert ask(SPANS + "omits_empty = true", {"found": [{"end": 1, "type": "X"}]})[0] == [(0, 1, "X", 1.0)]


def test_redacted_text_by_path_or_as_the_whole_reply(ask):
    assert ask('[reply]\nredacted = "choices.0.text"', {"choices": [{"text": "é ***"}]})[0] == "é ***"
    assert ask('[reply]\nredacted = ""', "é ***".encode(), headers={"Content-Type": "text/plain"})[0] == "é ***"


def test_a_text_that_the_reply_leaves_out_fails_alone(start):
    service, spec = start("company redacted")
    service.fault = lambda request: (200, {"data": {"results": [{"ref": 1, "clean": "b"}]}})
    assert build_masker(spec).detect(["A", "B"]) == [Failure("The reply left this text out."), "b"]


def test_an_older_presidio_server_gets_one_text_a_request(start):
    service, spec = start("presidio server")
    service.fault = lambda request: isinstance(request.body["text"], list) and (500, {"error": "not a string"})
    assert build_masker(spec).detect(["Hi Dave", "Hi", "Dave"]) == [
        [(3, 7, "PERSON", 0.85)],
        [],
        [(0, 4, "PERSON", 0.85)],
    ]
    assert len(service.requests) == 1 + 3


def test_secrets_in_the_address_are_sent_but_never_shown(masker, monkeypatch):
    with serving(presidio) as service:
        service.fault = lambda request: (400, {"echo": [request.path, request.headers["authorization"]]})
        monkeypatch.setenv("WHERE", service.url.replace("//", "//me:s3cret-one@") + "/s3cret-0123456789?k=s3cret-two")
        built = masker(f'format = 1\nurl = "${{WHERE}}"\n{SPANS}')
        shown = repr([built.prepare(silent), built.estimate(["a"]), built.detect(["a"])])
    assert service.requests[0].path == "/s3cret-0123456789?k=s3cret-two"
    assert "s3cret" not in shown
    assert service.requests[0].headers["authorization"].removeprefix("Basic ") not in shown


def test_the_identity_follows_the_request_but_not_the_key(masker, monkeypatch):
    toml = company_toml("http://127.0.0.1:9")
    first = masker(toml).prepare(silent)
    monkeypatch.setenv("MASKER_TOKEN", "another dummy")
    assert masker(toml).prepare(silent) == first
    assert masker(toml.replace('{"documents"', '{"strict": true, "documents"')).prepare(silent) != first
    assert masker(toml.replace("/v1/", "/v2/")).prepare(silent) != first


def test_an_unset_variable_is_named(masker, monkeypatch):
    monkeypatch.delenv("MASKER_TOKEN")
    with pytest.raises(MaskerError, match="needs the environment variable MASKER_TOKEN"):
        masker(company_toml("http://127.0.0.1:9")).prepare(silent)


HEAD = 'format = 1\nurl = "http://127.0.0.1:9"\n'


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("url = ", "not valid TOML"),
        ('url = "x"', "format = 1"),
        ("format = 2", "newer version"),
        (HEAD + SPANS + "colour = 1", "'reply.colour': there is no such setting"),
        (HEAD + "[reply]", "either spans or redacted"),
        (HEAD + '[reply]\nspans = "x"', "give label"),
        (HEAD + SPANS + 'offsets = "words"', "reply.offsets"),
        (HEAD + SPANS + "[request]\nbody = '{\"text\": {{text}}}'", "must be JSON"),
        (HEAD + SPANS + "[request]\nbody = '{}'", "the body needs"),
        (HEAD + SPANS + "[request]\nbatch_size = 5", "batch_size over 1"),
        (HEAD + SPANS + '[headers]\nAuthorization = "Bearer s3cret"', "looks like a secret"),
        (HEAD + SPANS + '[headers]\nX-API-Key = "s3cret"', "looks like a secret"),
        (HEAD.replace(":9", ":9/?token=s3cret") + SPANS, "looks like a secret"),
        (HEAD.replace("//", "//me:s3cret@") + SPANS, "looks like a secret"),
        (HEAD.replace("http:", "file:") + SPANS, "must start with https://"),
    ],
)
def test_a_bad_file_is_explained(masker, toml, message):
    with pytest.raises(InputError, match=message) as caught:
        masker(toml).prepare(silent)
    assert "s3cret" not in str(caught.value)


def test_a_url_in_place_of_the_file_is_explained():
    with pytest.raises(InputError, match="TOML file"):
        build_masker("http://127.0.0.1:9/mask")
