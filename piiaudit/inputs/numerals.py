"""Reads numbers as people write them: 1,234.5, 1.234,5, 1 234, 75%."""

import math
import re
import unicodedata
from collections.abc import Iterable

# What spreadsheets and statistics offices put where there is no number.
_NO_VALUE = re.compile(r"|n/?a|n\.a\.|nan|null|none|[-–—.:*]+|\(s\)|\[[a-z]\]|#n/a", re.IGNORECASE)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are Indian: 1,23,456.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{2,3}})*[{thousands} '’]\d{{3}}"
    return re.compile(rf"[+-]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_PLAIN = re.compile(r"[0-9]{1,20}(\.[0-9]+)?")
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_blank(text: str) -> bool:
    """Say whether a cell is empty, or holds a mark for a missing number such as n/a."""
    return _NO_VALUE.fullmatch(text.strip()) is not None


def is_number(text: str) -> bool:
    """Say whether a cell is a number, under either decimal mark."""
    return any(_read(text, mark) is not None for mark in _PATTERNS)


def parse_number(text: str, decimal_mark: str | None = None) -> float:
    """Return the value of a number, so 0.75 for 75%.

    `decimal_mark` settles 1,234 and 1.234. Raises ValueError with the cause.
    """
    if _PLAIN.fullmatch(text) and (decimal_mark == "." or "." not in text):
        return float(text)
    readings = {}
    for mark in _PATTERNS:
        value = _read(text, mark)
        if value is not None:
            readings[mark] = value
    if not readings:
        raise ValueError("is not a number")
    if decimal_mark in readings:
        return readings[decimal_mark]
    if len(set(readings.values())) > 1:
        low, high = sorted(readings.values())
        raise ValueError(f"could mean {high:g} or a little over {math.floor(low)}")
    return readings.popitem()[1]


def find_decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark on which the numbers that can be read in only one way agree, or None."""
    marks = set()
    for text in texts:
        if "." in text or "," in text:
            possible = [mark for mark in _PATTERNS if _read(text, mark) is not None]
            if len(possible) == 1:
                marks.add(possible[0])
    return marks.pop() if len(marks) == 1 else None


def _read(text: str, mark: str) -> float | None:
    """Read a number under one decimal mark. Returns None if it is not one."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    digits = text.removesuffix("%").rstrip()
    if len(digits) > 40 or not _PATTERNS[mark].fullmatch(digits):
        return None
    value = float(re.sub(r"[ '’,]" if mark == "." else r"[ '’.]", "", digits).replace(",", "."))
    if not math.isfinite(value):
        return None
    return value / 100 if text.endswith("%") else value
