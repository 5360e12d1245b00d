import math

import pytest

from piiaudit.alignment import invalid_replies
from piiaudit.maskers.base import Failure, Span
from piiaudit.scoring.spans import REDACTED, covers, is_letter_or_digit, overlapping, reaching, to_spans, trimmed

TEXT = "Ask Ada O'Neil about it."
NAME = (4, 14)


def spans(*places):
    return [Span(start, end, "PERSON", 0.5) for start, end in places]


def test_spans_and_failures_are_taken_as_they_are():
    assert to_spans(TEXT, spans(NAME), [NAME]) == spans(NAME)
    assert to_spans(TEXT, Failure("down"), [NAME]) == Failure("down")


def test_what_redacted_text_hides_reaches_every_threshold():
    hidden = to_spans(TEXT, "Ask <PERSON> about it.", [NAME])
    assert hidden == reaching(hidden, 100) == [Span(*NAME, REDACTED, math.inf)]


def test_a_reply_that_cannot_be_aligned_is_kept_with_the_reason():
    assert to_spans(TEXT, " ", [NAME]) == Failure(invalid_replies.EMPTY.reason, reply=" ")


def test_a_score_equal_to_the_threshold_reaches_it():
    assert reaching(spans(NAME), 0.5)
    assert not reaching(spans(NAME), 0.51)


@pytest.mark.parametrize(
    ("places", "visible", "letters"),
    [
        ([], False, False),
        ([NAME], True, True),
        ([(0, 24)], True, True),
        ([(4, 7), (8, 14)], True, True),
        ([(4, 9), (10, 14)], False, True),
        ([(4, 13)], False, False),
    ],
)
def test_what_counts_as_covered(places, visible, letters):
    assert covers(TEXT, NAME, spans(*places)) == visible
    assert covers(TEXT, NAME, spans(*places), must_hide=is_letter_or_digit) == letters


def test_a_target_with_no_letter_or_digit_must_be_covered_whole():
    assert not covers("a --- b", (2, 5), spans((2, 4)), must_hide=is_letter_or_digit)
    assert covers("a --- b", (2, 5), spans((2, 5)), must_hide=is_letter_or_digit)


def test_a_neighbour_does_not_overlap():
    assert overlapping(spans((0, 4), (3, 5), (14, 20)), [NAME]) == spans((3, 5))


def test_trimming():
    assert trimmed(TEXT, (3, 15)) == NAME
    assert trimmed(TEXT, (3, 4)) is None
