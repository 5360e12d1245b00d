"""Masker results as JSON: a list of spans, a redacted string, or {"error": reason}."""

import json
from typing import Any

from piiaudit.maskers.base import Failure, Result, Span

FAILURE_PREFIX = "{"

_encode = json.JSONEncoder(separators=(",", ":")).encode


def encode(result: Result) -> str:
    return _encode({"error": result.reason} if isinstance(result, Failure) else result)


def decode(payload: str) -> Result:
    return from_json(json.loads(payload))


def reason(failure: str) -> str:
    return str(json.loads(failure)["error"])


def from_json(value: Any) -> Result:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return Failure(str(value["error"]))
    return [Span(int(start), int(end), str(label), float(score)) for start, end, label, score in value]
