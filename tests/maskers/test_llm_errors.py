"""The errors of OpenAI-compatible servers, as their documents and users describe them, on a scripted server."""

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.llm.completions import FILTERED
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.chat_server import chat_server, sentence_of
from tests.maskers.services import SECRET

TEXT = "tell Dave that the api key is not valid at this temperature"
HIDDEN = TEXT.replace("Dave", "[NAME]")


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


FLAGGED = {
    "OpenRouter": error(
        403, "This model requires moderation. Your input was flagged", code=403, metadata={"reasons": []}
    ),
    "OpenRouter, late": (200, error(403, "Your input was flagged", code=403)[1]),
    "Gemini": (200, {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    "LiteLLM": error(400, "litellm.BadRequestError: litellm.ContentPolicyViolationError: Blocked", code="400"),
    "Azure": error(400, "The response was blocked.", code="content_filter", param="prompt"),
}
LASTING = {
    "OpenAI key": (error(401, "Incorrect API key provided: dumm****cret."), "Incorrect API key provided.*MASKER_TOKEN"),
    "key's end": (error(401, f"The key ending in {SECRET[-4:]} has expired"), "has expired.*MASKER_TOKEN"),
    "Gemini key": (
        (400, [error(400, "API key not valid.", code=400)[1]]),
        "credentials.*API key not valid.*MASKER_TOKEN",
    ),
    "region": (error(403, "Country not supported"), "Country not supported"),
    "OpenRouter credit": (error(402, "Insufficient credits", code=402), "Insufficient credits.*Add credit"),
    "OpenAI credit": (error(429, "You exceeded your quota", code="insufficient_quota"), "You exceeded.*Add credit"),
    "Anthropic credit": (error(400, "Your credit balance is too low"), "too low.*Add credit"),
    "model": (error(404, "no such model"), "no such model.*Check the model's name"),
    "unknown": (error(400, "System messages are not supported"), "whatever the text.*System messages"),
}


@pytest.fixture
def server():
    with chat_server() as service:
        yield service


@pytest.mark.parametrize("response", FLAGGED.values(), ids=FLAGGED)
def test_a_flagged_text_is_unscored_after_one_request_and_the_run_goes_on(server, response):
    server.fault = lambda request: response if sentence_of(request) == "ask Nia" else None
    flagged, *others = build_masker(server.spec).detect(["ask Nia", TEXT, TEXT])
    assert (flagged.reason, flagged.reply is not None, others) == (FILTERED, True, [HIDDEN] * 2)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("response", "message"), LASTING.values(), ids=LASTING)
def test_a_fault_of_the_set_up_stops_the_run_at_once_with_the_servers_reason(server, response, message):
    server.fault = lambda request: response
    with pytest.raises(MaskerError, match=message) as caught:
        build_masker(f"{server.spec}&key=MASKER_TOKEN").detect([TEXT] * 600)
    assert len(server.requests) <= 2
    assert SECRET[:4] not in str(caught.value) and SECRET[-4:] not in str(caught.value)


def test_an_account_that_runs_dry_stops_the_run_then(server):
    server.fault = lambda request: LASTING["Anthropic credit"][0] if len(server.requests) > 20 else None
    with pytest.raises(MaskerError, match="Add credit"):
        build_masker(server.spec).detect([TEXT] * 600)
    assert len(server.requests) < 32


@pytest.mark.parametrize(
    ("options", "field", "response"),
    [
        ("", "temperature", error(400, "`temperature` is deprecated for this model.", type="invalid_request_error")),
        ("", "temperature", error(400, "Only the default (1) value is supported.", param="temperature")),
        ("&seed=1", "seed", (422, {"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]})),
        ("&max_tokens=9", "max_tokens", error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")),
        (
            "&max_tokens=9&max_tokens_field=max_completion_tokens",
            "max_completion_tokens",
            error(400, "Unknown field max_completion_tokens"),
        ),
    ],
)
def test_a_rejected_setting_names_the_option_that_mends_it(server, options, field, response):
    server.fault = lambda request: response if field in request.body else None
    with pytest.raises(MaskerError) as caught:
        build_masker(server.spec + options).detect([TEXT] * 600)
    assert len(server.requests) <= 2
    advised = str(caught.value).rpartition("with ")[2].rstrip(".")
    kept = [option for option in options.split("&") if option.partition("=")[0] != advised.partition("=")[0]]
    assert build_masker(server.spec + "&".join([*kept, advised])).detect([TEXT]) == [HIDDEN]


def test_a_refusal_of_one_text_stops_nothing_whatever_it_quotes(server):
    server.fault = lambda request: error(400, f"Too long: {TEXT}") if sentence_of(request) == TEXT else None
    *refused, answered = build_masker(f"{server.spec}&concurrency=1").detect([TEXT] * 5 + ["ask Dave"])
    assert all(isinstance(result, Failure) for result in refused) and answered == "ask [NAME]"
    assert len(server.requests) == 7  # one of them tested the set-up


def test_none_leaves_a_setting_out_and_is_another_masker(server):
    usual, without = build_masker(server.spec), build_masker(f"{server.spec}&temperature=None&seed=none")
    without.detect([TEXT])
    assert set(server.requests[0].body) == {"model", "messages"}
    assert usual.prepare(silent) != without.prepare(silent) and usual.traits.title != without.traits.title
    assert build_masker(f"{server.spec}&seed=none").prepare(silent) == usual.prepare(silent)


@pytest.mark.parametrize(
    ("host", "field"),
    [
        ("ours.services.ai.azure.com", "max_completion_tokens"),
        ("ours.cognitiveservices.azure.com", "max_completion_tokens"),
        ("ours.openai.azure.us", "max_completion_tokens"),
        ("llm.example", "max_tokens"),
    ],
)
def test_the_limit_of_tokens_has_the_name_that_the_host_wants(host, field):
    request = build_masker(f"llm:m?url=https://{host}/openai/v1&max_tokens=9")._request(TEXT)  # it is not sent
    assert {name: request[name] for name in request if "tokens" in name} == {field: 9}


@pytest.mark.parametrize(
    "path", ["/openai/deployments/gpt?api-version=2024-10-21", "/openai/deployments/gpt", "?api-version=1"]
)
def test_azures_older_address_is_refused_with_the_newer_one(path):
    with pytest.raises(InputError, match="/openai/v1"):
        build_masker(f"llm:gpt?url=https://ours.openai.azure.com{path}")
