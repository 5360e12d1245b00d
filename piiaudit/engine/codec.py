"""Masker results as JSON: a list of spans, a redacted string, or {"error": reason}.

A reply that cannot be scored is [{"error": reason, "reply": text}]. It is an answer, so it must not start like a
failure, which is asked again.
"""

import json
from typing import Any

from piiaudit.maskers.base import Failure, Result, Span

FAILURE_PREFIX = "{"

_encode = json.JSONEncoder(separators=(",", ":")).encode


def encode(result: Result) -> str:
    if not isinstance(result, Failure):
        return _encode(result)
    error = {"error": result.reason}
    return _encode(error if result.reply is None else [error | {"reply": result.reply}])


def is_answer(payload: str) -> bool:
    return not payload.startswith(FAILURE_PREFIX)


def decode(payload: str) -> Result:
    return from_json(json.loads(payload))


def reason(failure: str) -> str:
    return str(json.loads(failure)["error"])


def from_json(value: Any) -> Result:
    if isinstance(value, str):
        return value
    return failure_in(value) or [Span(int(at), int(end), str(label), float(score)) for at, end, label, score in value]


def failure_in(value: Any) -> Failure | None:
    if isinstance(value, dict):
        return Failure(str(value["error"]))
    if value and isinstance(value[0], dict):
        return Failure(str(value[0]["error"]), str(value[0]["reply"]))
    return None
