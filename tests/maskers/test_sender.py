"""Pacing and retries, on a clock that only sleeping moves."""

import threading
from types import SimpleNamespace

import pytest

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.remote import sender, service
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed, Sender


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(sender, "FIRST_WAIT", 1.0)
    monkeypatch.setattr(sender, "PATIENCE", 1e6)
    monkeypatch.setattr(sender, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(Sender, "_sleep", lambda self, seconds: setattr(clock, "now", clock.now + seconds + 1e-9))
    return clock


def run(clock, count, fail=lambda sent: None, **pace):
    """The results of `count` requests, and the moments at which they were sent."""
    moments = []

    def send(batch):
        moments.append(clock.now - 100)
        if error := fail(moments):
            raise error
        return [[]]

    return Sender(send, Pace(**{"rate": 10, "concurrency": 1} | pace)).send_all([["text"]] * count), moments


def test_requests_keep_to_the_rate(clock):
    assert run(clock, 5, rate=4)[1] == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=1e-6)


def test_waits_double_until_the_retries_are_used_up(clock):
    results, moments = run(clock, 1, lambda sent: RequestFailed(Cause.BROKEN, "Broken."))
    assert results == [Failure("Broken.")]
    assert len(moments) == 4
    for retry in range(3):
        assert 2**retry / 2 <= moments[retry + 1] - moments[retry] <= 2**retry + 1e-6


def test_retry_after_is_obeyed(clock):
    _, moments = run(clock, 1, lambda sent: len(sent) == 1 and RequestFailed(Cause.THROTTLED, "Slow.", 20))
    assert moments == pytest.approx([0, 20])


def test_a_rate_that_is_too_high_settles_under_the_service_s_own(clock):
    def five_a_second(sent):
        return sum(moment > sent[-1] - 1 for moment in sent) > 5 and RequestFailed(Cause.THROTTLED, "Slow.")

    results, moments = run(clock, 300, five_a_second, rate=40)
    assert results == [[]] * 300
    assert len(moments) < 330


def test_a_service_that_is_down_is_not_retried_for_every_text(clock):
    results, moments = run(clock, 100, lambda sent: RequestFailed(Cause.BROKEN, "Broken."))
    assert results == [Failure("Broken.")] * 100
    assert len(moments) == 5 * 4 + 95


@pytest.mark.parametrize("cause", [Cause.UNREACHABLE, Cause.THROTTLED, Cause.SLOW])
def test_a_lost_connection_or_a_spent_quota_stops_the_run(clock, cause):
    with pytest.raises(MaskerError, match="then resume"):
        run(clock, 100, lambda sent: len(sent) > 3 and RequestFailed(cause, "No."))


def test_a_service_that_never_works_stops_the_run_but_a_run_of_bad_texts_does_not(clock):
    with pytest.raises(MaskerError, match=r"first 500 texts all failed\. No\."):
        run(clock, 600, lambda sent: RequestFailed(Cause.REFUSED, "No."))
    results, _ = run(clock, 600, lambda sent: len(sent) > 1 and RequestFailed(Cause.REFUSED, "No."))
    assert results == [[]] + [Failure("No.")] * 599


@pytest.fixture
def hanging(monkeypatch):
    """`hanging(which)` gives a sender whose requests for those texts end only with the test."""
    monkeypatch.setattr(sender, "PATIENCE", 0.3)
    over = threading.Event()

    def build(hangs, greetings=None):
        def send(batch):
            if greetings is not None and batch == ["Hello."]:
                greetings.release()
            elif hangs(batch[0]):
                over.wait(30)
            return [[]]

        return Sender(send, Pace(rate=1000, timeout=0.1), "Ours"), over

    yield build
    over.set()


@pytest.mark.parametrize("answers_first", [0, 20])
def test_a_silent_service_stops_the_run_without_waiting_for_its_requests(hanging, answers_first):
    silent, _ = hanging(lambda text: text != "fine")
    with pytest.raises(MaskerError, match=r"Ours is not answering.*longer timeout"):
        silent.send_all([["fine"]] * answers_first + [["text"]] * 50)


def test_texts_that_hang_do_not_stop_a_service_that_answers_others(hanging, monkeypatch):
    monkeypatch.setattr(sender, "PATIENCE", 1.0)
    greetings = threading.Semaphore(0)
    alive, over = hanging(lambda text: True, greetings)
    # Three greetings take longer than its patience.
    threading.Thread(target=lambda: ([greetings.acquire(timeout=30) for _ in range(3)], over.set())).start()
    assert alive.send_all([["text"]] * 10) == [[]] * 10


@pytest.mark.parametrize("cause", [Cause.BROKEN, Cause.THROTTLED])
def test_a_service_that_only_asks_to_wait_stops_the_run_with_its_reason(monkeypatch, cause):
    monkeypatch.setattr(sender, "PATIENCE", 0.3)

    def send(batch):
        raise RequestFailed(cause, "Come back later.", retry_after=60)

    with pytest.raises(MaskerError, match=r"not answering.*Come back later"):
        Sender(send, Pace(rate=1000, timeout=0.1)).send_all([["text"]] * 10)


def test_exactly_as_many_requests_as_allowed_run_at_once():
    together, lock, busy, seen = threading.Barrier(3, timeout=30), threading.Lock(), set(), []

    def send(batch):
        with lock:
            busy.add(batch[0])
            seen.append(len(busy))
        if batch != ["0"]:
            together.wait()
        busy.remove(batch[0])
        return list(batch)

    texts = [str(number) for number in range(31)]
    assert Sender(send, Pace(rate=10_000, concurrency=3)).send_all([[text] for text in texts]) == texts
    assert max(seen) == 3


@pytest.mark.parametrize(
    ("header", "waits"), [("7", True), ("Fri, 01 Jan 2100 00:00:00 GMT", True), ("soon", False), (None, False)]
)
def test_retry_after_is_seconds_or_a_date(header, waits):
    assert (service.status_error("It", 429, "", "", header).retry_after >= 7) == waits
