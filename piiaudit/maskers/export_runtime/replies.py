"""Read what somebody else's code answers: plain rows, or the shapes of the common libraries and services."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

# Keys, without case or separators.
_START = ("start", "beginoffset", "startoffset", "startchar", "begin", "offset")
_END = ("end", "endoffset", "endchar")
_LABEL = ("label", "entitytype", "entitygroup", "type", "category", "infotype", "entity")
_SCORE = ("score", "confidencescore", "confidence", "likelihood")
_LISTS = ("spans", "entities", "detections", "findings")
_ERRORS = ("error", "errors", "errorcode", "errormessage", "exception", "iserror")
_LIKELIHOODS = ("VERY_UNLIKELY", "UNLIKELY", "POSSIBLE", "LIKELY", "VERY_LIKELY")
_REPLACEMENT = re.compile(r"[\[<{].*[\]>}]|\W+")

NOT_A_SPAN = (TypeError, ValueError, KeyError, OverflowError)


class ReportedError(Exception):
    """A reply says that something has gone wrong, so its detections cannot be trusted."""


class ReportedDetection(NamedTuple):
    """This is a detection as a masker reported it, before its offsets are checked against the text."""

    start: int
    end: int
    label: str
    score: float = 1.0
    # What the masker says stands there.
    quote: str = ""
    # The same, under a key that may also hold a rebuilt or normalised form.
    hint: str = ""
    in_bytes: bool = False


def detections(answer: Any) -> list[ReportedDetection]:
    """Read a list of detections, or a service's whole reply for one text.

    Raises one of `NOT_A_SPAN`, or a `ReportedError`.
    """
    if not isinstance(answer, Mapping):
        if not is_list(answer):
            raise TypeError(answer)
        return [read_detection(item) for item in answer]
    if reason := reported_error(answer):
        raise ReportedError(reason)
    fields = normalise_keys(answer)
    # Google leaves out an empty list.
    result = fields.get("result")
    if isinstance(result, Mapping) and normalise_keys(result).keys() <= {"findings", "findingstruncated"}:
        return detections({"findings": [], **result})
    if is_list(fields.get("documents")):
        (document,) = fields["documents"]
        return detections(document)
    return detections(_first_value(fields, (*_LISTS, "result", "results")))


def read_detection(item: Any) -> ReportedDetection:
    """Read one detection, from `(start, end, label[, score])` or a mapping. Raises one of `NOT_A_SPAN`."""
    if isinstance(item, ReportedDetection):
        return item
    if isinstance(item, Mapping):
        return _from_mapping(normalise_keys(item))
    start, end, label, score = (*item, None) if len(item) == 3 else item
    return ReportedDetection(whole_number(start), whole_number(end), _read_label(label), read_score(score))


def _from_mapping(fields: dict[str, Any]) -> ReportedDetection:
    in_bytes = False
    if "infotype" in fields and isinstance(fields.get("location"), Mapping):
        fields, in_bytes = _flatten_google_finding(fields)
    start = whole_number(_first_value(fields, _START))
    given_end = _first_value(fields, _END)
    end = start + whole_number(fields["length"]) if given_end is None else whole_number(given_end)
    label = _read_label(_first_value(fields, _LABEL))
    score = read_score(_first_value(fields, _SCORE))
    quote, hint = read_quotes(fields)
    return ReportedDetection(start, end, label, score, quote=quote, hint=hint, in_bytes=in_bytes)


def _flatten_google_finding(fields: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Bring its offsets to the top level, and say whether they count bytes."""
    ranges = normalise_keys(fields["location"])
    in_bytes = not ranges.get("codepointrange")
    # Google leaves out a start of 0, and its likelihood is a rank from 1 to 5.
    flat = fields | {"start": 0} | normalise_keys(ranges["byterange" if in_bytes else "codepointrange"])
    rank = str(flat.get("likelihood"))
    if rank.isdecimal():
        flat["likelihood"] = int(rank) / len(_LIKELIHOODS)
    return flat, in_bytes


def read_quotes(item: Mapping[str, Any]) -> tuple[str, str]:
    """Return the `quote` and the `hint` of a detection, each "" if it has none."""
    fields = normalise_keys(item)
    quote = _string_or_empty(_first_value(fields, ("quote", "text")))
    hint = _string_or_empty(_first_value(fields, ("word", "value", "match")))
    # A replacement quotes nothing. But Presidio's anonymizer, which names an operator, counts places in its output.
    if _REPLACEMENT.fullmatch(quote) and "operator" not in fields:
        quote = ""
    return quote, hint


def _string_or_empty(value: Any) -> str:
    return value if isinstance(value, str) else ""


def reported_error(reply: Any) -> str:
    """Return what a successful reply says has gone wrong, or "". Its empty list then does not mean "nothing found"."""
    if not isinstance(reply, Mapping):
        return ""
    fields = normalise_keys(reply)
    for key in _ERRORS:
        if is_set(fields.get(key)):
            return f"The reply reports an error: {fields[key]}"
    if _has_failed_status(fields):
        return f"The reply reports an error: {_first_value(fields, ('message', 'detail', 'status')) or 'no success'}"
    if _is_truncated(fields):
        return "The reply says that it is incomplete."
    return ""


def _has_failed_status(fields: Mapping[str, Any]) -> bool:
    status = str(_first_value(fields, ("status", "statuscode", "code"))).lower()
    is_http_error = len(status) == 3 and "400" <= status <= "599"
    success = str(_first_value(fields, ("success", "ok"))).lower()
    return is_http_error or status in ("error", "failed", "failure") or success == "false"


def _is_truncated(fields: Mapping[str, Any]) -> bool:
    return (
        is_set(_first_value(fields, ("truncated", "istruncated", "findingstruncated")))
        or fields.get("finishreason") in ("length", "content_filter")
        or "truncated" in str(fields.get("warnings")).lower()
    )


def is_set(value: Any) -> bool:
    """Say whether a flag or an error field is set, given the many ways in which JSON and tables write "no"."""
    return str(value).strip().lower() not in ("", "false", "0", "none", "null", "nan", "ok", "[]", "{}")


def whole_number(value: Any) -> int:
    """Read an offset, also from "12" and 12.0, which is how JSON services and spreadsheets write them."""
    number = float(value)
    if isinstance(value, bool) or not number.is_integer():
        raise ValueError(value)
    return int(number)


def read_score(value: Any) -> float:
    """Read a score. A masker that gives none has already decided, so its detections pass every threshold."""
    if isinstance(value, str) and value in _LIKELIHOODS:
        return (_LIKELIHOODS.index(value) + 1) / len(_LIKELIHOODS)
    score = 1.0 if value is None else float(value)
    if not math.isfinite(score):
        raise ValueError(value)
    return score


def is_list(value: Any) -> bool:
    """Say whether a value holds a run of items, as a list, a tuple, an array or a generator does."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def normalise_keys(item: Mapping[Any, Any]) -> dict[str, Any]:
    """Drop case and underscores from the keys, so that `BeginOffset` and `begin_offset` are one key."""
    return {_normalise_key(key): value for key, value in item.items()}


@lru_cache(maxsize=1024)
def _normalise_key(key: object) -> str:
    return str(key).replace("_", "").lower()


def _first_value(fields: Mapping[str, Any], names: Iterable[str]) -> Any:
    """Return the value of the first of these keys that has one."""
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _read_label(value: Any) -> str:
    label = value.get("name") if isinstance(value, Mapping) else value
    if not (label and isinstance(label, str)):
        raise ValueError(value)
    return str(label)
