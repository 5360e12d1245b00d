"""Fill an HTTP masker's request, and read its reply."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from piiaudit.maskers.base import Failure, Result
from piiaudit.maskers.offsets import checked_spans, whole_number
from piiaudit.maskers.remote.http_config import ID, TEXT, TEXTS, VARIABLE, Reply, Request
from piiaudit.name_labels import USUAL

_PLACEHOLDER = re.compile(f"{re.escape(TEXT)}|{re.escape(ID)}|{VARIABLE.pattern}")
_REQUIRED = object()


class Missing(Exception):
    """The reply has nothing usable at a path."""

    def __init__(self, path: str, wanted: str = "value") -> None:
        place = f"at '{path}'" if path else "at its top"
        super().__init__(f"The reply has no {wanted} {place}. Check where the answer is in the service's reply.")


def fill_request(request: Request, batch: Sequence[str], variables: Mapping[str, str], *, as_list: bool) -> Any:
    """Texts go into the parsed body, which is encoded afterwards, so no text can change its structure."""

    def fill(shape: Any, index: int, in_item: bool = False) -> Any:
        if isinstance(shape, dict):
            return {key: fill(value, index, in_item) for key, value in shape.items()}
        if isinstance(shape, list):
            return [fill(value, index, in_item) for value in shape]
        if shape == TEXTS and not in_item:
            items = [fill(request.item, each, True) for each in range(len(batch))]
            return items if as_list else items[0]
        if isinstance(shape, str):
            # In one pass, so that a text which spells a placeholder or a variable stays as it is.
            own = {TEXT: batch[index], ID: str(index)}
            return _PLACEHOLDER.sub(lambda match: variables[match[1]] if match[1] else own[match[0]], shape)
        return shape

    return fill(request.body, 0)


def read_reply(reply: Reply, batched: bool, batch: Sequence[str], body: Any) -> list[Result]:
    items = _at(body, reply.results)
    if not batched:
        return [_result(reply, batch[0], items)]
    if not isinstance(items, list):
        raise Missing(reply.results, "list")
    if reply.id is None:
        if len(items) != len(batch):
            raise Missing(reply.results, "list with one result for each text")
        return [_result(reply, text, item) for text, item in zip(batch, items, strict=True)]
    by_id = {str(_at(item, reply.id)): item for item in items}
    left_out = Failure("The reply left this text out.")
    return [_result(reply, text, by_id[str(i)]) if str(i) in by_id else left_out for i, text in enumerate(batch)]


def _result(reply: Reply, text: str, item: Any) -> Result:
    try:
        if reply.redacted is not None:
            if not isinstance(redacted := _at(item, reply.redacted), str):
                raise Missing(reply.redacted, "text")
            return redacted
        path = reply.spans or ""
        # An error in place of the spans is not an empty list that was left out.
        may_lack = reply.omits_empty and not (isinstance(item, dict) and (item.get("error") or item.get("errors")))
        if not isinstance(found := _at(item, path, [] if may_lack else _REQUIRED), list):
            raise Missing(path, "list")
        spans = checked_spans(text, [_span(reply, each) for each in found], reply.offsets)
        if reply.quote and isinstance(spans, list):
            quotes = [quote for each in found if (quote := _at(each, reply.quote))]
            if quotes != [text[span.start : span.end] for span in spans]:
                return Failure("The offsets do not match the text that the service quoted. Check the offset unit.")
    except Missing as error:
        return Failure(str(error))
    return spans


def _span(reply: Reply, found: Any) -> tuple[int, int, Any, Any]:
    start = _offset(found, reply.start, 0 if reply.omits_empty else _REQUIRED)
    end = start + _offset(found, reply.length) if reply.length else _offset(found, reply.end)
    label = _at(found, reply.label) if reply.label else reply.person_labels[0].replace(USUAL, "PERSON")
    return start, end, str(label), _at(found, reply.score) if reply.score else None


def _offset(found: Any, path: str, default: Any = _REQUIRED) -> int:
    try:
        return whole_number(_at(found, path, default))
    except (TypeError, ValueError, OverflowError):
        raise Missing(path, "whole number") from None


def _at(value: Any, path: str, default: Any = _REQUIRED) -> Any:
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    if value is None and default is _REQUIRED:
        raise Missing(path)
    return default if value is None else value
