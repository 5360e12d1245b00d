"""Read what somebody else's code answers: plain rows, or the shapes of the common libraries and services."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from piiaudit.maskers.base import Failure, Result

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


class ReportedDetection(NamedTuple):
    """A detection as it was reported, before its offsets are checked against the text."""

    start: int
    end: int
    label: str
    score: float = 1.0
    # What the masker says stands there.
    quote: str = ""
    # The same, under a key that may also hold a rebuilt or normalised form.
    hint: str = ""
    in_bytes: bool = False


def detections(answer: Any) -> list[ReportedDetection] | Failure:
    """From a list of detections, or a service's whole reply for one text. Raises one of `NOT_A_SPAN`."""
    if not isinstance(answer, Mapping):
        if not is_list(answer):
            raise TypeError(answer)
        return [found(item) for item in answer]
    if reason := complaint(answer):
        return Failure(reason)
    keys = folded(answer)
    # Google leaves out an empty list.
    if isinstance(result := keys.get("result"), Mapping) and {"findings", "findingstruncated"} >= folded(result).keys():
        return detections({"findings": [], **result})
    if is_list(keys.get("documents")):
        (document,) = keys["documents"]
        return detections(document)
    return detections(_first(keys, (*_LISTS, "result", "results")))


def found(item: Any) -> ReportedDetection:
    """From `(start, end, label[, score])` or a mapping. Raises one of `NOT_A_SPAN`."""
    if isinstance(item, ReportedDetection):
        return item
    if not isinstance(item, Mapping):
        start, end, label, score = (*item, None) if len(item) == 3 else item
        return ReportedDetection(whole_number(start), whole_number(end), _label(label), read_score(score))
    keys, in_bytes = folded(item), False
    if "infotype" in keys and isinstance(location := keys.get("location"), Mapping):
        ranges = folded(location)
        in_bytes = not ranges.get("codepointrange")
        # Google leaves out a start of 0, and its likelihood is a rank from 1 to 5.
        keys = keys | {"start": 0} | folded(ranges["byterange" if in_bytes else "codepointrange"])
        if str(rank := keys.get("likelihood")).isdecimal():
            keys["likelihood"] = int(str(rank)) / len(_LIKELIHOODS)
    start = whole_number(_first(keys, _START))
    end = _first(keys, _END)
    end = start + whole_number(keys["length"]) if end is None else whole_number(end)
    return ReportedDetection(
        start, end, _label(_first(keys, _LABEL)), read_score(_first(keys, _SCORE)), *quotes(keys), in_bytes
    )


def quotes(item: Mapping[str, Any]) -> tuple[str, str]:
    """A detection's quote and hint."""
    keys = folded(item)
    quote, hint = _first(keys, ("quote", "text")), _first(keys, ("word", "value", "match"))
    # A replacement quotes nothing. But Presidio's anonymizer, which names an operator, counts places in its output.
    if isinstance(quote, str) and _REPLACEMENT.fullmatch(quote) and "operator" not in keys:
        quote = ""
    return quote if isinstance(quote, str) else "", hint if isinstance(hint, str) else ""


def complaint(reply: Any) -> str:
    """What a successful reply says has gone wrong. Its empty list then does not mean that nothing was found."""
    if not isinstance(reply, Mapping):
        return ""
    keys = folded(reply)
    if errors := [keys[key] for key in _ERRORS if says_yes(keys.get(key))]:
        return f"The reply reports an error: {errors[0]}"
    status = str(_first(keys, ("status", "statuscode", "code"))).lower()
    refused = status in ("error", "failed", "failure") or (len(status) == 3 and "400" <= status <= "599")
    if refused or str(_first(keys, ("success", "ok"))).lower() == "false":
        return f"The reply reports an error: {_first(keys, ('message', 'detail', 'status')) or 'no success'}"
    if (
        says_yes(_first(keys, ("truncated", "istruncated", "findingstruncated")))
        or keys.get("finishreason") in ("length", "content_filter")
        or "truncated" in str(keys.get("warnings")).lower()
    ):
        return "The reply says that it is incomplete."
    return ""


def says_yes(value: Any) -> bool:
    return str(value).strip().lower() not in ("", "false", "0", "none", "null", "nan", "ok", "[]", "{}")


def in_order(texts: Sequence[str], results: list[Result], ask: Callable[[Sequence[str]], list[Result]]) -> list[Result]:
    """Results that are matched by position, or each text's own if the masker mixes up their order.

    A leaked sentence in a neighbour's place would pass for a substitute name. A substitute can also equal a
    neighbour by chance, so that neighbour is asked about alone.
    """
    redacted = {result for result in results if isinstance(result, str)}
    astray = next((text for text, own in zip(texts, results, strict=True) if text in redacted and own != text), None)
    if astray is None or ask([astray]) != [astray]:
        return results
    return [result for text in texts for result in ask([text])]


def whole_number(value: Any) -> int:
    """Also from "12" and 12.0, which is how JSON services and spreadsheets write offsets."""
    number = float(value)
    if isinstance(value, bool) or not number.is_integer():
        raise ValueError(value)
    return int(number)


def read_score(value: Any) -> float:
    """A masker that gives no score has already decided, so its detections pass every threshold."""
    if isinstance(value, str) and value in _LIKELIHOODS:
        return (_LIKELIHOODS.index(value) + 1) / len(_LIKELIHOODS)
    if not math.isfinite(score := 1.0 if value is None else float(value)):
        raise ValueError(value)
    return score


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def folded(item: Mapping[Any, Any]) -> dict[str, Any]:
    """`BeginOffset`, `beginOffset` and `begin_offset` are one key."""
    return {_fold(key): value for key, value in item.items()}


@lru_cache(maxsize=1024)
def _fold(key: object) -> str:
    return str(key).replace("_", "").lower()


def _first(keys: Mapping[str, Any], names: Iterable[str]) -> Any:
    return next((keys[name] for name in names if keys.get(name) is not None), None)


def _label(value: Any) -> str:
    label = value.get("name") if isinstance(value, Mapping) else value
    if not (label and isinstance(label, str)):
        raise ValueError(value)
    return str(label)
