"""Writes and reads a masker's results as JSON: a list of spans, a redacted string, or {"error": reason}.

A reply that cannot be scored is [{"error": reason, "reply": text}]. It is an answer, so it must not start like a
failure, which is asked again. Redacted text that has been aligned is [{"hidden": [[start, end], …]}].

Every result passes through here on its way to any output, so this is the one place where local paths are taken out of
the reasons and replies of failures. That is done on reading too, for results that were stored with their paths.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.maskers.local_paths import without_folders

FAILURE_PREFIX = "{"
_UNSCORED_REPLY_PREFIX = '[{"error"'
# The label that the ranges of aligned text get when they are read as spans.
REDACTED = "(redacted)"

# Each span is a plain `[start, end, label, score]`.
SpanRows = list[list[Any]]

# Enough to spread the cost of a call to the parser, and so few that the lists are freed before a garbage collection.
_PARSED_AT_ONCE = 50

_to_json = json.JSONEncoder(separators=(",", ":")).encode


class HiddenRows(SpanRows):
    """The spans that are gone from a redacted text. Even with none, this shows that the masker redacts."""


def encode_hidden(ranges: Iterable[Sequence[int]]) -> str:
    """Return the ranges that a redacted text hides, as they are stored in place of that text."""
    return _to_json([{"hidden": list(ranges)}])


def encode(result: Result) -> str:
    """Return the result as it is stored."""
    if not isinstance(result, Failure):
        return _to_json(result)
    error = {"error": without_folders(result.reason)}
    if result.reply is None:
        return _to_json(error)
    return _to_json([error | {"reply": without_folders(result.reply)}])


def is_answer(payload: str) -> bool:
    """Tell whether a stored result is the masker's answer, and not a failure that is to be tried again."""
    return not payload.startswith(FAILURE_PREFIX)


def decode(payload: str) -> Result:
    """Return the result that `encode` stored."""
    result = _from_json(json.loads(payload))
    if not isinstance(result, list):
        return result
    return [Span(int(start), int(end), str(label), float(score)) for start, end, label, score in result]


def decode_many(payloads: Sequence[str]) -> Iterator[SpanRows | str | Failure]:
    """Yield each stored result, several times faster than `decode`, since no `Span` is built."""
    for first in range(0, len(payloads), _PARSED_AT_ONCE):
        batch = ",".join(payloads[first : first + _PARSED_AT_ONCE])
        yield from map(_from_json, json.loads(f"[{batch}]"))


def sanitised(payload: str) -> str:
    """Return a stored result for copying into a file, with no local path in it if it is a failure."""
    is_failure = payload.startswith((FAILURE_PREFIX, _UNSCORED_REPLY_PREFIX))
    return encode(decode(payload)) if is_failure else payload


def failure_reason(payload: str) -> str:
    """Return the reason in a stored failure."""
    return _failure(json.loads(payload)).reason


def _from_json(value: Any) -> SpanRows | str | Failure:
    if isinstance(value, dict):
        return _failure(value)
    if value and isinstance(value[0], dict):
        if "hidden" in value[0]:
            return HiddenRows([start, end, REDACTED, math.inf] for start, end in value[0]["hidden"])
        return _failure(value[0], reply=without_folders(str(value[0]["reply"])))
    if not isinstance(value, (list, str)):
        raise TypeError("a result is a list of spans, a redacted text or a failure")
    return value


def _failure(record: dict[str, Any], reply: str | None = None) -> Failure:
    return Failure(without_folders(str(record["error"])), reply)
