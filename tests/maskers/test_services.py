"""What every service must do, through its real SDK or client."""

import importlib.util
import json
import logging
import threading

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Remote
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.services import SECRET, SERVICES, masker_service

TEXTS = [f"Message {number} is for Dave Jones." for number in range(12)]

every_service = pytest.mark.parametrize("kind", SERVICES)


def error_reply(kind, status, message="Trouble"):
    if kind == "aws":
        code = {429: "ThrottlingException", 403: "AccessDeniedException", 400: "InvalidRequestException"}
        return 400 if status in code else status, {
            "__type": code.get(status, "InternalServerException"),
            "Message": message,
        }
    return status, {"error": {"code": status, "message": message}}


def answered(results):
    return [not isinstance(result, Failure) for result in results]


@every_service
@pytest.mark.parametrize("status", [429, 502, 503])
def test_passing_trouble_is_retried(start, kind, status):
    service, spec = start(kind)
    expected = build_masker(spec).detect(TEXTS[:1])
    service.fail_first(3, error_reply(kind, status))
    assert build_masker(spec).detect(TEXTS[:1]) == expected
    assert all(answered(expected))


@every_service
@pytest.mark.parametrize("status", [400, 500])
def test_one_bad_text_fails_alone(start, kind, status):
    service, spec = start(kind)
    service.fault = lambda request: "Message 7 " in json.dumps(request.body) and error_reply(kind, status)
    results = build_masker(spec).detect(TEXTS)
    assert answered(results) == [number != 7 for number in range(12)]
    assert str(status) in results[7].reason


@every_service
def test_rejected_credentials_stop_after_one_request(start, kind):
    service, spec = start(kind)
    service.fault = lambda request: error_reply(kind, 403)
    with pytest.raises(MaskerError, match="rejected the credentials"):
        build_masker(spec).detect(TEXTS * 50)
    assert len(service.requests) == 1


@every_service
def test_credentials_that_expire_stop_the_requests(start, kind):
    service, spec = start(kind)
    service.fault = lambda request: len(service.requests) > 2 and (401, {"error": {"code": 401, "message": "Expired"}})
    with pytest.raises(MaskerError, match="rejected the credentials"):
        build_masker(spec + "&concurrency=2").detect(TEXTS * 200)
    assert len(service.requests) <= 5


@every_service
@pytest.mark.parametrize("reply", [b"<html>Sign in</html>", b"{}", b"", b"[1]", b"null"])
def test_a_reply_that_is_no_answer_is_never_read_as_nothing_found(start, kind, reply):
    service, spec = start(kind)
    service.fault = lambda request: (200, reply)
    assert answered(build_masker(spec + "&retries=0").detect(TEXTS[:2])) == [False, False]


@every_service
def test_a_hanging_request_times_out(start, kind):
    service, spec = start(kind)
    release = threading.Event()
    service.fault = lambda request: "Message" in json.dumps(request.body) and release.wait(30) and None
    (result,) = build_masker(spec + "&timeout=0.3&retries=0").detect(TEXTS[:1])
    release.set()
    assert "no answer within 0.3 seconds" in result.reason


@every_service
def test_a_service_that_is_not_there_stops_the_run(tmp_path, kind):
    with masker_service(kind, tmp_path) as (service, spec):
        pass
    with pytest.raises(MaskerError, match=f"could not be reached at {service.url}") as caught:
        build_masker(spec).detect(TEXTS)
    assert "s3cret" not in str(caught.value)


@every_service
def test_the_estimate_counts_the_requests_and_sends_nothing(start, kind):
    service, spec = start(kind)
    masker = build_masker(spec)
    masker.prepare(silent)
    estimate = masker.estimate(TEXTS * 20)
    assert isinstance(masker, Remote)
    assert (estimate.destination, estimate.paid) == (service.url, kind in ("aws", "gcp", "azure"))
    assert not service.requests
    masker.detect(TEXTS * 20)
    assert len(service.requests) == estimate.requests + (kind == "presidio server")


@every_service
def test_the_version_label_changes_the_identity_and_the_pace_does_not(start, kind):
    _, spec = start(kind)
    plain, paced, newer = (build_masker(spec + more).prepare(silent) for more in ("", "&retries=1", "&version=2"))
    assert plain == paced
    assert plain.key != newer.key
    assert not build_masker(spec).traits.pinned


@every_service
def test_a_secret_that_the_service_repeats_goes_nowhere(start, kind, caplog):
    service, spec = start(kind)
    service.fault = lambda request: error_reply(kind, 400, f"Bad request {request.path} with {SECRET}")
    masker = build_masker(spec)
    with caplog.at_level(logging.INFO):
        shown = [masker.prepare(silent), masker.traits, masker.estimate(TEXTS), masker.detect(TEXTS[:1])]
    assert "[hidden]" in repr(shown)
    assert "s3cret" not in repr(shown) + caplog.text


@pytest.mark.parametrize("kind", ["azure", "company spans"])
def test_a_key_does_not_follow_a_redirect(start, kind):
    elsewhere, _ = start("presidio server")
    service, spec = start(kind)
    service.fault = lambda request: (307, {}, {"Location": elsewhere.url + "/analyze"})
    with pytest.raises(MaskerError, match="redirects"):
        build_masker(spec).detect(TEXTS)
    assert not elsewhere.requests


@pytest.mark.parametrize(
    ("kind", "dollars"),
    # 3 units a request; 200 rows of 60 bytes a request at $3 a GiB; one record a text at $1 a thousand.
    [("aws", 45), ("gcp", 150_000 * 60 * 3 / 2**30), ("azure", 150)],
)
def test_cost_of_150_000_sentences(start, kind, dollars):
    _, spec = start(kind)
    assert build_masker(spec).estimate(["x" * 60] * 150_000).dollars == pytest.approx(dollars)
    assert build_masker(spec + "&price=0").estimate(["x"]).dollars == 0


@pytest.mark.parametrize("kind", ["aws", "gcp", "azure"])
def test_a_missing_extra_gives_the_install_command(start, kind, monkeypatch):
    _, spec = start(kind)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MaskerError) as caught:
        build_masker(spec).prepare(silent)
    assert f'pip install ".[{kind}]"' in str(caught.value)


@pytest.mark.parametrize("kind", ["aws", "gcp", "azure"])
def test_missing_credentials_say_how_to_give_them(start, kind, monkeypatch):
    service, spec = start(kind)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AZURE_LANGUAGE_KEY"):
        monkeypatch.delenv(name)
    with pytest.raises(MaskerError, match=r"no usable credentials.*(AWS_ACCESS|GOOGLE_APP|AZURE_LANG)"):
        build_masker(spec.replace("http:", "https:") if kind == "gcp" else spec).detect(TEXTS)
    assert not service.requests


@pytest.mark.parametrize(
    "options",
    ["endpoint=http://me:s3cret@127.0.0.1", "endpoint=http://127.0.0.1/?k=s3cret", "endpoint=s3cret", "key=s3cret"],
)
@pytest.mark.parametrize("kind", ["aws", "gcp", "azure"])
def test_a_spec_with_a_secret_is_refused(kind, options):
    with pytest.raises(InputError) as caught:
        build_masker(f"{kind}?{options}")
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("option", ["rate=0", "rate=fast", "concurrency=1000", "price=-1", "timeout=nan"])
def test_an_impossible_pace_is_refused(option):
    with pytest.raises(InputError, match="must be a number"):
        build_masker(f"aws?{option}")


def test_comprehend_needs_a_region():
    with pytest.raises(InputError, match="needs a region"):
        build_masker("aws").prepare(silent)


def test_comprehend_names_an_endpoint_from_the_environment(start, monkeypatch):
    service, _ = start("aws")
    monkeypatch.setenv("AWS_ENDPOINT_URL", service.url)
    assert build_masker("aws?region=eu-west-1").estimate(TEXTS).destination == service.url


@pytest.mark.parametrize(("kind", "long"), [("aws", "é" * 60_000), ("azure", "a" * 6000)], ids=["aws", "azure"])
def test_a_text_over_the_limit_fails_alone(start, kind, long):
    _, spec = start(kind)
    assert answered(build_masker(spec).detect([TEXTS[0], long, TEXTS[1]])) == [True, False, True]


def test_dlp_sends_again_when_findings_are_truncated(start):
    service, spec = start("gcp")
    expected = build_masker(spec).detect(TEXTS)
    service.most_findings = 2
    *results, crowded = build_masker(spec).detect([*TEXTS, "Dave, Dave and Dave"])
    assert results == expected
    assert "only some of its findings" in crowded.reason


def test_dlp_keeps_a_request_under_half_a_megabyte(start):
    service, spec = start("gcp")
    texts = ["李" * 10_000 + " Dave"] * 30
    masker = build_masker(spec)
    assert [result[0][:2] for result in masker.detect(texts)] == [(10_001, 10_005)] * 30
    assert len(service.requests) == masker.estimate(texts).requests == 4


def test_dlp_checks_offsets_against_the_quote(start):
    service, spec = start("gcp")

    def without(*ranges):
        def fault(request):
            status, reply = service.answer(service, request)
            for name in ranges:
                reply["result"]["findings"][0]["location"][name] = {"start": "1", "end": "3"}
            return status, reply

        service.fault = fault
        return build_masker(spec).detect(["😀é Dave"])[0]

    assert without("codepointRange") == [(3, 7, "PERSON_NAME", 0.8)]
    assert "do not match" in without("codepointRange", "byteRange").reason


def test_dlp_names_its_types_and_gives_no_hint(start):
    service, spec = start("gcp")
    build_masker(spec + "&info_types=PERSON_NAME,PASSPORT").detect(TEXTS)
    body = service.requests[0].body
    assert body["inspectConfig"]["infoTypes"] == [{"name": "PERSON_NAME"}, {"name": "PASSPORT"}]
    assert body["inspectConfig"]["minLikelihood"] == 3
    assert body["item"]["table"]["headers"] == [{"name": "text"}]


def test_azure_asks_not_to_be_logged(start):
    service, spec = start("azure")
    build_masker(spec + "&categories=Person,Email&model=2025-01-01").detect(TEXTS[:1])
    sent = service.requests[0].body["parameters"]
    assert (sent["loggingOptOut"], sent["piiCategories"], sent["modelVersion"]) == (
        True,
        ["Person", "Email"],
        "2025-01-01",
    )


@pytest.mark.parametrize(("own", "charged"), [(None, "p1"), ("their-own", "their-own")])
def test_a_google_user_s_login_names_a_project_for_its_quota(start, monkeypatch, own, charged):
    from google.oauth2.credentials import Credentials

    service, spec = start("gcp")
    masker = build_masker(spec)
    # The stand-in has no TLS, so it would get no credentials.
    monkeypatch.setattr(masker, "_credentials", lambda: (Credentials("dummy", quota_project_id=own), None))
    assert answered(masker.detect(TEXTS[:1])) == [True]
    assert service.requests[0].headers["x-goog-user-project"] == charged
