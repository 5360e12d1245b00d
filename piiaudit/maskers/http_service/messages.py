"""Fill an HTTP masker's request, and read its reply."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from piiaudit.maskers import replies
from piiaudit.maskers.base import Failure, Result
from piiaudit.maskers.http_service.config import (
    ID,
    TEXT,
    TEXTS,
    VARIABLE,
    HttpConfig,
    ReplyConfig,
    RequestConfig,
    strings,
)
from piiaudit.maskers.offsets import checked_spans
from piiaudit.maskers.replies import ReportedDetection
from piiaudit.name_labels import USUAL

_PLACEHOLDER = re.compile(f"{re.escape(TEXT)}|{re.escape(ID)}|{VARIABLE.pattern}")
_REQUIRED = object()
_MESSAGE_KEYS = {"message", "Message", "detail", "__type"}


class UnusableReply(Exception):
    """The reply is no answer. The message may quote it."""


class MissingField(UnusableReply):
    """The reply has nothing usable at a path."""

    def __init__(self, path: str, wanted: str = "value") -> None:
        place = f"at '{path}'" if path else "at its top"
        super().__init__(f"The reply has no {wanted} {place}. Check where the answer is in the service's reply.")


def fill_request(request: RequestConfig, batch: Sequence[str], variables: Mapping[str, str], *, as_list: bool) -> Any:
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


class ReplyReader:
    def __init__(self, config: HttpConfig, top_score: float) -> None:
        self._reply, self._top_score = config.reply, top_score
        # A service mostly returns an id under the key that it was sent with.
        self._sent_id = next((key for key, value in strings(config.request.item) if value == ID), None)

    def read(self, batch: Sequence[str], body: Any, *, as_list: bool) -> list[Result]:
        reply = self._reply
        _refuse_complaints(body, reply.results)
        items = _at(body, reply.results)
        if not as_list:
            return [self._result(batch[0], items)]
        if not isinstance(items, list):
            raise MissingField(reply.results, "list")
        if (id_path := self._id_path(len(batch), items)) is None:
            if len(items) != len(batch):
                raise MissingField(reply.results, "list with one result for each text")
            return [self._result(text, item) for text, item in zip(batch, items, strict=True)]
        by_id = defaultdict(list)
        for item in items:
            by_id[str(_at(item, id_path))].append(item)
        if not by_id.keys() <= set(map(str, range(len(batch)))):
            raise UnusableReply("The reply has an id that was not sent. Check where the id is in the service's reply.")
        return [self._only(text, by_id[str(index)]) for index, text in enumerate(batch)]

    def _id_path(self, texts: int, items: list[Any]) -> str | None:
        if self._reply.id is not None or not self._sent_id:
            return self._reply.id
        echoed = {str(_at(item, self._sent_id, "")) for item in items}
        return self._sent_id if echoed <= set(map(str, range(texts))) else None

    def _only(self, text: str, items: list[Any]) -> Result:
        if not items:
            return Failure("The reply left this text out.")
        if any(item != items[0] for item in items):
            return Failure("The reply has several different results for this text.")
        return self._result(text, items[0])

    def _result(self, text: str, item: Any) -> Result:
        reply = self._reply
        path = reply.redacted or reply.spans or ""
        try:
            _refuse_complaints(item, path)
            if reply.redacted is not None:
                if not isinstance(redacted := _at(item, path), str):
                    raise MissingField(path, "text")
                return redacted
            # A bare message in place of the spans is not an empty list that was left out.
            may_lack = reply.omits_empty and isinstance(item, dict) and not (item and item.keys() <= _MESSAGE_KEYS)
            if not isinstance(found := _at(item, path, [] if may_lack else _REQUIRED), list):
                raise MissingField(path, "list")
            return checked_spans(text, [_found(reply, each) for each in found], reply.offsets, self._top_score)
        except UnusableReply as error:
            return Failure(str(error))


def _refuse_complaints(value: Any, path: str) -> None:
    """At any level on the way to the answer."""
    steps = path.split(".")
    for depth in range(len(steps) + 1):
        if reason := replies.complaint(_at(value, ".".join(steps[:depth]), None)):
            raise UnusableReply(reason)


def _found(reply: ReplyConfig, item: Any) -> ReportedDetection:
    start = _offset(item, reply.start, 0 if reply.omits_empty else _REQUIRED)
    end = start + _offset(item, reply.length) if reply.length else _offset(item, reply.end)
    if reply.label:
        label = _at(item, reply.label)
    else:
        label = next((label for label in reply.person_labels if label != USUAL), "PERSON")
    if isinstance(label, dict | list):
        raise MissingField(reply.label or "", "label")
    try:
        score = replies.read_score(_at(item, reply.score) if reply.score else None)
    except replies.NOT_A_SPAN:
        raise MissingField(reply.score or "", "number") from None
    if reply.quote:
        return ReportedDetection(start, end, str(label), score, str(_at(item, reply.quote)))
    quotes = replies.quotes(item) if reply.quote is None and isinstance(item, dict) else ("", "")
    return ReportedDetection(start, end, str(label), score, *quotes)


def _offset(found: Any, path: str, default: Any = _REQUIRED) -> int:
    try:
        return replies.whole_number(_at(found, path, default))
    except (TypeError, ValueError, OverflowError):
        raise MissingField(path, "whole number") from None


def _at(value: Any, path: str, default: Any = _REQUIRED) -> Any:
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    if value is None and default is _REQUIRED:
        raise MissingField(path)
    return default if value is None else value
