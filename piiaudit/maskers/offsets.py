"""Turn the spans that somebody else's code reports into checked code-point spans."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, Literal

from piiaudit.maskers.base import Failure, Span
from piiaudit.maskers.options import Choice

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
_ENCODINGS = {"utf16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}

_LABEL_KEYS = ("label", "entity_type", "entity_group", "type")


def checked_spans(text: str, found: Iterable[Any], unit: Unit = "codepoints") -> list[Span] | Failure:
    """`found` holds `(start, end, label[, score])` rows, or mappings with such keys.

    One impossible span fails the text: the others were counted the same way, so they cannot be trusted either.
    """
    places = _places(text, unit)
    spans = []
    for item in found:
        try:
            start, end, label, score = span_fields(item)
        except (TypeError, ValueError, KeyError, OverflowError):
            return Failure(
                f"A detection is not (start, end, label, score) with whole-number offsets: {str(item)[:100]}"
            )
        if start > end or start not in places or end not in places:
            return Failure(
                f"A detection at {start}-{end} does not fit the text. Check that offsets count {unit} from 0."
            )
        if start < end:
            spans.append(Span(places[start], places[end], label, score))
    return spans


def whole_number(value: Any) -> int:
    """Also from "12" and 12.0, which is how JSON services and spreadsheets write offsets."""
    number = float(value)
    if isinstance(value, bool) or not number.is_integer():
        raise ValueError(value)
    return int(number)


def _places(text: str, unit: Unit) -> range | dict[int, int]:
    """From each offset that lies between two characters to its code-point index."""
    if unit == "codepoints" or text.isascii():
        return range(len(text) + 1)
    encoding, width = _ENCODINGS[unit]
    sizes = (len(character.encode(encoding, "surrogatepass")) // width for character in text)
    return {offset: index for index, offset in enumerate(accumulate(sizes, initial=0))}


def span_fields(item: Any) -> tuple[int, int, str, float]:
    """Raises TypeError, ValueError, KeyError or OverflowError for anything that is no span."""
    if isinstance(item, Mapping):
        label = next((item[key] for key in _LABEL_KEYS if key in item), None)
        item = item["start"], item["end"], label, item.get("score")
    start, end, label, score = (*item, None) if len(item) == 3 else item
    # A masker that gives no score has already decided, so its detections pass every threshold.
    score = 1.0 if score is None else float(score)
    if not (label and isinstance(label, str)) or not math.isfinite(score):
        raise ValueError(item)
    return whole_number(start), whole_number(end), str(label), score
