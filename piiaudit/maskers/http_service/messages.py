"""Fill an HTTP masker's request, and read its reply."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from piiaudit.maskers.base import Failure, Result
from piiaudit.maskers.export_runtime import replies
from piiaudit.maskers.export_runtime.replies import ReportedDetection
from piiaudit.maskers.http_service.config import (
    ID,
    TEXT,
    TEXTS,
    VARIABLE,
    HttpConfig,
    ReplyConfig,
    RequestConfig,
    strings_in,
)
from piiaudit.maskers.offsets import checked_spans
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
    """Return the request's body, with the texts and the environment's variables in their places.

    Texts go into the parsed body, which is encoded afterwards, so no text can change its structure.
    """

    def fill(shape: Any, index: int, in_item: bool = False) -> Any:
        if isinstance(shape, dict):
            return {key: fill(value, index, in_item) for key, value in shape.items()}
        if isinstance(shape, list):
            return [fill(value, index, in_item) for value in shape]
        if shape == TEXTS and not in_item:
            items = [fill(request.item, position, in_item=True) for position in range(len(batch))]
            return items if as_list else items[0]
        if isinstance(shape, str):
            # In one pass, so that a text which spells a placeholder or a variable stays as it is.
            values = {TEXT: batch[index], ID: str(index)}
            return _PLACEHOLDER.sub(lambda match: variables[match[1]] if match[1] else values[match[0]], shape)
        return shape

    return fill(request.body, 0)


class ReplyReader:
    """Reads a service's JSON along the paths that its file gives."""

    def __init__(self, config: HttpConfig, top_score: float) -> None:
        self._reply = config.reply
        self._top_score = top_score
        # A service mostly returns an id under the key that it was sent with.
        self._id_key = next((key for key, value in strings_in(config.request.item) if value == ID), None)

    def read(self, batch: Sequence[str], body: Any, *, as_list: bool) -> list[Result]:
        """Return a result for each text. Raises `UnusableReply` if the reply as a whole is no answer."""
        reply = self._reply
        _raise_reported_errors(body, reply.results)
        items = _value_at(body, reply.results)
        if not as_list:
            return [self._result(batch[0], items)]
        if not isinstance(items, list):
            raise MissingField(reply.results, "list")
        id_path = self._id_path(len(batch), items)
        if id_path is None:
            if len(items) != len(batch):
                raise MissingField(reply.results, "list with one result for each text")
            return [self._result(text, item) for text, item in zip(batch, items, strict=True)]
        by_id = defaultdict(list)
        for item in items:
            by_id[str(_value_at(item, id_path))].append(item)
        if not by_id.keys() <= set(map(str, range(len(batch)))):
            raise UnusableReply("The reply has an id that was not sent. Check where the id is in the service's reply.")
        return [self._result_for_id(text, by_id[str(index)]) for index, text in enumerate(batch)]

    def _id_path(self, texts: int, items: list[Any]) -> str | None:
        """Return where a result's id is, or None if results are matched to texts by position."""
        if self._reply.id is not None or not self._id_key:
            return self._reply.id
        echoed = {str(_value_at(item, self._id_key, "")) for item in items}
        return self._id_key if echoed <= set(map(str, range(texts))) else None

    def _result_for_id(self, text: str, items: list[Any]) -> Result:
        if not items:
            return Failure("The reply left this text out.")
        if any(item != items[0] for item in items):
            return Failure("The reply has several different results for this text.")
        return self._result(text, items[0])

    def _result(self, text: str, item: Any) -> Result:
        path = self._reply.redacted or self._reply.spans or ""
        try:
            _raise_reported_errors(item, path)
            if self._reply.redacted is not None:
                return _redacted_text(item, path)
            return self._spans(text, item, path)
        except UnusableReply as error:
            return Failure(str(error))

    def _spans(self, text: str, item: Any, path: str) -> Result:
        reply = self._reply
        may_be_left_out = reply.omits_empty and isinstance(item, dict) and not _is_bare_message(item)
        listed = _value_at(item, path, [] if may_be_left_out else _REQUIRED)
        if not isinstance(listed, list):
            raise MissingField(path, "list")
        return checked_spans(text, [_read_detection(reply, entry) for entry in listed], reply.offsets, self._top_score)


def _redacted_text(item: Any, path: str) -> str:
    redacted = _value_at(item, path)
    if not isinstance(redacted, str):
        raise MissingField(path, "text")
    return redacted


def _is_bare_message(item: dict[str, Any]) -> bool:
    """A message in place of the spans is not an empty list that was left out."""
    return bool(item) and item.keys() <= _MESSAGE_KEYS


def _raise_reported_errors(value: Any, path: str) -> None:
    """Raise `UnusableReply` if the reply reports an error at any level on the way to the answer."""
    steps = path.split(".")
    for depth in range(len(steps) + 1):
        if reason := replies.reported_error(_value_at(value, ".".join(steps[:depth]), None)):
            raise UnusableReply(reason)


def _read_detection(reply: ReplyConfig, item: Any) -> ReportedDetection:
    start = _offset(item, reply.start, 0 if reply.omits_empty else _REQUIRED)
    end = start + _offset(item, reply.length) if reply.length else _offset(item, reply.end)
    if reply.label:
        label = _value_at(item, reply.label)
    else:
        label = next((label for label in reply.person_labels if label != USUAL), "PERSON")
    if isinstance(label, dict | list):
        raise MissingField(reply.label or "", "label")
    try:
        score = replies.read_score(_value_at(item, reply.score) if reply.score else None)
    except replies.NOT_A_SPAN:
        raise MissingField(reply.score or "", "number") from None
    if reply.quote:
        return ReportedDetection(start, end, str(label), score, str(_value_at(item, reply.quote)))
    quotes = replies.read_quotes(item) if reply.quote is None and isinstance(item, dict) else ("", "")
    return ReportedDetection(start, end, str(label), score, *quotes)


def _offset(item: Any, path: str, default: Any = _REQUIRED) -> int:
    try:
        return replies.whole_number(_value_at(item, path, default))
    except (TypeError, ValueError, OverflowError):
        raise MissingField(path, "whole number") from None


def _value_at(value: Any, path: str, default: Any = _REQUIRED) -> Any:
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    if value is None and default is _REQUIRED:
        raise MissingField(path)
    return default if value is None else value
