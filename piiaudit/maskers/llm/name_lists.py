"""Read a language model's list of names as spans."""

import json
import re
from typing import Any

from piiaudit.maskers.base import Failure, Span
from piiaudit.maskers.export_runtime import replies
from piiaudit.name_labels import is_person

_THOUGHT = "think|thinking|thought|reasoning"
_THINKING_START = re.compile(rf"\A\s*[<\[](?:{_THOUGHT})[>\]]", re.IGNORECASE)
# Some chat templates open the block themselves, so that a reply has only its end.
THINKING_END = re.compile(rf"[<\[]/(?:{_THOUGHT})[>\]]", re.IGNORECASE)
# JSON in the middle of a sentence is being talked about, and is not the answer.
_JSON_START = re.compile(r"(?:^|:|`(?i:json)?)[ \t]*(?=[\[{])", re.MULTILINE)
_JSON_END = re.compile(r"[ \t\r.]*(?:`|$)", re.MULTILINE)
_NAME = "PERSON"

_UNFINISHED = "The reply ends inside its thinking, before any answer."
_NO_LIST = "The reply is not a JSON list of names. It may be a refusal or an answer to the message."
_SEVERAL = "The reply has several lists, and they differ."
_ERROR = "The reply reports an error, or says that it is incomplete."


class _Unreadable(Exception):
    """The reply is no list of names. The exception's message is the reason, and never quotes the reply."""


def listed_spans(text: str, reply: str) -> list[Span] | Failure:
    """Find every occurrence of each listed string, letter for letter, as a program that replaces them would."""
    try:
        listed = _listed_strings(_only_json(_after_thinking(reply)))
    except _Unreadable as error:
        return Failure(str(error), reply)
    return sorted(
        Span(match.start(), match.start() + len(string), label, 1.0)
        for string, label in set(listed)
        if string.strip() and string in text
        for match in re.finditer(f"(?={re.escape(string)})", text)
    )


def _after_thinking(reply: str) -> str:
    answer = THINKING_END.split(reply)[-1]
    if _THINKING_START.match(answer):
        raise _Unreadable(_UNFINISHED)
    return answer


def _only_json(answer: str) -> Any:
    """Return the one JSON value that the answer gives, however often it gives it."""
    values, position = [], 0
    while opening := _JSON_START.search(answer, position):
        try:
            value, position = json.JSONDecoder().raw_decode(answer, opening.end())
        except (ValueError, RecursionError):
            # Going on would take a list inside broken JSON for the answer.
            raise _Unreadable(_NO_LIST) from None
        if not _JSON_END.match(answer, position):
            raise _Unreadable(_NO_LIST)
        values.append(value)
    if not values:
        raise _Unreadable(_NO_LIST)
    if any(value != values[0] for value in values):
        raise _Unreadable(_SEVERAL)
    return values[0]


def _listed_strings(value: Any) -> list[tuple[str, str]]:
    """Return each string that a JSON value lists, with its label."""
    if isinstance(value, list):
        return [_read_item(item, _NAME) for item in value]
    if replies.reported_error(value):
        raise _Unreadable(_ERROR)
    lists = {key: items for key, items in value.items() if isinstance(items, list)}
    if len(lists) == 1:
        return _listed_strings(*lists.values())
    if len(value) == 1:
        (wrapped,) = value.values()
        if isinstance(wrapped, dict):
            return _listed_strings(wrapped)
    labels = {key: _label(key) for key in lists}
    if _NAME not in labels.values():
        raise _Unreadable(_SEVERAL if lists else _NO_LIST)
    return [_read_item(item, labels[key]) for key, items in lists.items() for item in items]


def _read_item(item: Any, label: str) -> tuple[str, str]:
    if isinstance(item, dict):
        keys = replies.normalise_keys(item)
        entity_type = next((keys[key] for key in ("type", "label", "entitytype", "category") if keys.get(key)), None)
        item = next((keys[key] for key in ("name", "text", "value") if key in keys), None)
        label = _label(entity_type) if isinstance(entity_type, str) else label
    if not isinstance(item, str):
        raise _Unreadable(_NO_LIST)
    return item, label


def _label(key: str) -> str:
    """Labels are shown even in a report without names, so a model's own word is never one."""
    return _NAME if is_person(key) or is_person(key.removesuffix("s")) else "OTHER"
