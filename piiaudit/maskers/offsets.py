"""Turn the spans that somebody else's code reports into checked code-point spans."""

import unicodedata
from collections.abc import Sequence
from typing import Any, cast

from piiaudit.inputs.offset_units import UNITS, Unit, to_code_points
from piiaudit.maskers.base import Failure, Span
from piiaudit.maskers.export_runtime import replies
from piiaudit.maskers.export_runtime.replies import ReportedDetection
from piiaudit.maskers.options import Choice, Number
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec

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

# The start and end of each detection, in code points.
_Ranges = list[tuple[int, int]]


def unit_of(spec: Spec) -> Unit:
    """Return the unit in which a spec says that its masker counts offsets."""
    return cast(Unit, OFFSETS.of(spec))


def recorded_scale(top_score: float) -> dict[str, str]:
    """Return the entry that a masker's identity gains when its scores do not run up to 1."""
    return {} if top_score == 1 else {TOP_SCORE.name: f"{top_score:g}"}


def checked_spans(text: str, answer: Any, unit: Unit = "codepoints", top_score: float = 1) -> list[Span] | Failure:
    """Turn a masker's answer, in any form that `replies.detections` reads, into spans that fit the text.

    One impossible span fails the text: the others were counted the same way, so they cannot be trusted either.
    """
    try:
        detections = replies.detections(answer)
    except replies.NOT_A_SPAN:
        # The answer itself is not repeated, since it may quote a name.
        return Failure("The answer is not a list of (start, end, label, score) with whole-number offsets.")
    except replies.ReportedError as error:
        return Failure(scrub(str(error)))
    if any(detection.score < 0 for detection in detections):
        return Failure("A score is negative, so no threshold would keep it. Give scores from 0 to 1, or none.")
    if any(detection.in_bytes for detection in detections):
        unit = "bytes"
    ranges = _checked_ranges(text, detections, unit)
    if isinstance(ranges, Failure):
        return ranges
    return [
        Span(start, end, detection.label, detection.score / top_score)
        for (start, end), detection in zip(ranges, detections, strict=True)
        if start < end
    ]


def _checked_ranges(text: str, detections: Sequence[ReportedDetection], unit: Unit) -> _Ranges | Failure:
    """Place the detections in the text, or say why their offsets cannot be counting `unit`."""
    ranges = _code_point_ranges(text, detections, unit)
    if ranges is None:
        fault = "A detection does not fit the text. Check its offsets."
    elif _misquoted(text, detections, ranges):
        fault = "The offsets do not match the text that the masker quoted. Check the offset unit."
    elif _starts_in_a_word(text, detections, ranges) and _better_unit(text, detections, unit):
        fault = "The offsets cut through words. Check the offset unit."
    else:
        return ranges
    if better := _better_unit(text, detections, unit):
        return Failure(f"{fault} They fit when counted as {better}.")
    return Failure(f"{fault} They must count {unit} from 0, end excluded.")


def _better_unit(text: str, detections: Sequence[ReportedDetection], unit: Unit) -> Unit | None:
    return next((other for other in UNITS if other != unit and _fits_well(text, detections, other)), None)


def _code_point_ranges(text: str, detections: Sequence[ReportedDetection], unit: Unit) -> _Ranges | None:
    """Convert each detection to code points. Returns None if one does not lie between characters of the text."""
    offsets = {offset for detection in detections for offset in (detection.start, detection.end)}
    indexes = to_code_points(text, offsets, unit)
    if len(indexes) < len(offsets) or any(detection.start > detection.end for detection in detections):
        return None
    return [(indexes[detection.start], indexes[detection.end]) for detection in detections]


def _misquoted(text: str, detections: Sequence[ReportedDetection], ranges: _Ranges) -> bool:
    """Say whether a detection quotes other words than its range holds."""
    for detection, (start, end) in zip(detections, ranges, strict=True):
        quote = detection.quote or (detection.hint if detection.hint in text else "")
        # Some give the whole text with every detection.
        if quote and _comparable(quote) not in (_comparable(text[start:end]), _comparable(text)):
            return True
    return False


def _comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _starts_in_a_word(text: str, detections: Sequence[ReportedDetection], ranges: _Ranges) -> bool:
    """Say whether an unquoted detection starts inside a word, which is the only sign of its wrong unit."""
    pairs = zip(detections, ranges, strict=True)
    return not text.isascii() and any(
        _in_a_word(text, start) and not detection.quote for detection, (start, _) in pairs
    )


def _fits_well(text: str, detections: Sequence[ReportedDetection], unit: Unit) -> bool:
    """Say whether in this unit every detection is whole words, and is what it quotes."""
    ranges = _code_point_ranges(text, detections, unit)
    if ranges is None or _misquoted(text, detections, ranges):
        return False
    return all(
        text[start:end] == text[start:end].strip() != "" and not (_in_a_word(text, start) or _in_a_word(text, end))
        for start, end in ranges
    )


def _in_a_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and text[index - 1 : index + 1].isalnum()
