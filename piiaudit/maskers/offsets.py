"""Turn the spans that somebody else's code reports into checked code-point spans."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Literal, cast

from piiaudit.maskers import replies
from piiaudit.maskers.base import Failure, Span
from piiaudit.maskers.options import Choice, Number
from piiaudit.maskers.replies import ReportedDetection
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec

Unit = Literal["codepoints", "utf16", "bytes"]
OFFSETS = Choice(
    "offsets",
    "codepoints",
    words={
        "codepoints": "Characters (Python, Presidio)",
        "utf16": "UTF-16 units (Java, JavaScript, .NET)",
        "bytes": "UTF-8 bytes (Go, Rust)",
    },
    label="Offsets count",
    help="How the masker counts places in a text. It matters once a text has accents or emoji.",
    visitor=True,
)
TOP_SCORE = Number(
    "top_score",
    1,
    low=1,
    label="Highest possible score",
    help="100 for a masker that gives percentages. Scores are divided by it, since thresholds run from 0 to 1.",
    visitor=True,
)
_UNITS: tuple[Unit, ...] = ("codepoints", "utf16", "bytes")
_ENCODINGS = {"utf16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}


def unit_of(spec: Spec) -> Unit:
    return cast(Unit, OFFSETS.of(spec))


def recorded_scale(top_score: float) -> dict[str, str]:
    """For an identity."""
    return {} if top_score == 1 else {TOP_SCORE.name: f"{top_score:g}"}


def checked_spans(text: str, answer: Any, unit: Unit = "codepoints", top_score: float = 1) -> list[Span] | Failure:
    """`answer` is whatever `replies.detections` reads.

    One impossible span fails the text: the others were counted the same way, so they cannot be trusted either.
    """
    try:
        found = replies.detections(answer)
    except replies.NOT_A_SPAN:
        # The answer itself is not repeated, since it may quote a name.
        return Failure("The answer is not a list of (start, end, label, score) with whole-number offsets.")
    if isinstance(found, Failure):
        return Failure(scrub(found.reason))
    if any(each.score < 0 for each in found):
        return Failure("A score is negative, so no threshold would keep it. Give scores from 0 to 1, or none.")
    unit = "bytes" if any(each.in_bytes for each in found) else unit
    places = _placed(text, found, unit)
    misquoted = places is not None and _misquoted(text, found, places)
    if places is None or misquoted or _starts_in_a_word(text, found, places):
        better = next((other for other in _UNITS if other != unit and _fits_well(text, found, other)), None)
        advice = f"They fit when counted as {better}." if better else f"They must count {unit} from 0, end excluded."
        if misquoted:
            return Failure(f"The offsets do not match the text that the masker quoted. Check the offset unit. {advice}")
        if places is None:
            return Failure(f"A detection does not fit the text. Check its offsets. {advice}")
        if better:
            return Failure(f"The offsets cut through words. Check the offset unit. {advice}")
    pairs = zip(places, found, strict=True)
    return [Span(start, end, each.label, each.score / top_score) for (start, end), each in pairs if start < end]


Places = list[tuple[int, int]]


def _placed(text: str, found: Sequence[ReportedDetection], unit: Unit) -> Places | None:
    """Each detection in code points; None if one does not lie between characters of the text."""
    index: range | dict[int, int] = range(len(text) + 1)
    if unit != "codepoints" and not text.isascii():
        encoding, width = _ENCODINGS[unit]
        sizes = (len(character.encode(encoding, "surrogatepass")) // width for character in text)
        index = {offset: place for place, offset in enumerate(accumulate(sizes, initial=0))}
    if any(each.start > each.end or each.start not in index or each.end not in index for each in found):
        return None
    return [(index[each.start], index[each.end]) for each in found]


def _misquoted(text: str, found: Sequence[ReportedDetection], places: Places) -> bool:
    for each, (start, end) in zip(found, places, strict=True):
        quote = each.quote or (each.hint if each.hint in text else "")
        # Some give the whole text with every detection.
        if quote and _plain(quote) not in (_plain(text[start:end]), _plain(text)):
            return True
    return False


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _starts_in_a_word(text: str, found: Sequence[ReportedDetection], places: Places) -> bool:
    """Where nothing is quoted, this is the only sign of a wrong unit."""
    pairs = zip(found, places, strict=True)
    return not text.isascii() and any(_in_a_word(text, start) and not each.quote for each, (start, _) in pairs)


def _fits_well(text: str, found: Sequence[ReportedDetection], unit: Unit) -> bool:
    """In this unit every detection is whole words, and what it quotes."""
    places = _placed(text, found, unit)
    if places is None or _misquoted(text, found, places):
        return False
    return all(
        text[start:end] == text[start:end].strip() != "" and not (_in_a_word(text, start) or _in_a_word(text, end))
        for start, end in places
    )


def _in_a_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()
