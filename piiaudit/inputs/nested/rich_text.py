"""Gives the text of a value that is one message although it is no string: content parts, rich text or a tool's data."""

from collections.abc import Iterator
from typing import Any

from piiaudit.inputs.nested.parsing import as_cell, container_in
from piiaudit.inputs.nested.paths import last_key, leaves

# The keys under which a list holds the parts of one message, and not several messages.
_PART_LISTS = frozenset({"content", "parts", "blocks", "body", "message", "description"})
_CHILD_LISTS = ("content", "elements", "children")
# Where a part has its text. A mention has it among its attributes.
_TEXT_KEYS = ("text", *_CHILD_LISTS, "fields", "attrs", "value")
_ARGUMENTS = ("arguments", "args")
# The parts within these types of node run on in one line.
_RUNNING_TYPES = ("paragraph", "heading", "section", "quote", "preformatted")
# A part has no speaker and no time of its own, and a message has.
_SPEAKER_KEYS = frozenset({"role", "speaker", "author", "author_id", "from", "sender", "user"})
_MESSAGE_KEYS = _SPEAKER_KEYS | {"timestamp", "ts", "date", "created", "created_at"}


def is_one_text(key: str, value: Any) -> bool:
    """Say whether the object or list under a key is the text of one message."""
    return key.lower() in _ARGUMENTS or is_rich_text(key, value)


def is_rich_text(key: str, value: Any) -> bool:
    """Say whether the object or list under a key is a document of rich text, or the parts of a message."""
    if isinstance(value, dict):
        return _is_document(value)
    is_list_of_parts = key.lower() in _PART_LISTS or _is_named_text(key)
    return is_list_of_parts and all(isinstance(item, str) or _is_part(item) for item in value)


def are_turns(value: Any) -> bool:
    """Say whether a value is a list of messages, each with its speaker."""
    return isinstance(value, list) and all(
        isinstance(item, dict) and not _SPEAKER_KEYS.isdisjoint(item) for item in value
    )


def text_of(key: str, value: Any) -> str:
    """Return the text of a value for which `is_one_text` holds."""
    if key.lower() in _ARGUMENTS:
        return _data_text(value)
    # The typed parts of a "text" are stretches of it, such as a mention or a link.
    return _rendered(value, is_running=_is_named_text(key) and any(map(_is_part, value)))


def decoded(text: str) -> str:
    """Return what a message that is itself JSON says, with a line for each value. Other messages stay as they are."""
    container = container_in(text)
    if container is None:
        return text
    return as_cell(_rendered(container) if is_rich_text("content", container) else _data_text(container))


def _is_named_text(key: str) -> bool:
    return "text" in key.lower().split("_")


def _is_part(value: Any) -> bool:
    return isinstance(value, dict) and ("type" in value or value.keys() == {"text"}) and _MESSAGE_KEYS.isdisjoint(value)


def _is_document(value: dict[str, Any]) -> bool:
    children = value.get("content", value.get("elements"))
    return isinstance(children, list) and _is_part(value) and all(map(_is_part, children))


def _rendered(value: Any, is_running: bool = False) -> str:
    if isinstance(value, dict):
        return _rendered_part(value)
    if not isinstance(value, list):
        return as_cell(value)
    pieces = [piece for piece in map(_rendered, value) if piece]
    has_blocks = any(isinstance(item, dict) and not item.keys().isdisjoint(_CHILD_LISTS) for item in value)
    # Parts that bring their own spaces are pieces of a sentence.
    has_own_spaces = any(piece != piece.strip(" ") for piece in pieces)
    return ("" if (is_running or has_own_spaces) and not has_blocks else "\n").join(pieces)


def _rendered_part(part: dict[str, Any]) -> str:
    kind = str(part.get("type", "")).lower()
    if kind.endswith("break"):
        return "\n"
    is_running = kind.endswith(_RUNNING_TYPES)
    pieces = [_rendered(part[key], is_running) for key in _TEXT_KEYS if key in part]
    pieces += [_data_text(part[key]) for key in ("input", *_ARGUMENTS) if key in part]
    if not pieces:  # a kind of part that is not known here must not lose its sentences
        pieces = [value for _, value in leaves(part) if isinstance(value, str) and " " in value]
    return "\n".join(filter(None, pieces))


def _data_text(value: Any) -> str:
    return "\n".join(_data_lines("", value))


def _data_lines(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for path, item in leaves(value):
            yield from _data_lines(last_key(path), item)
    elif isinstance(value, list):
        for item in value:
            yield from _data_lines(key, item)
    elif value is not None:
        yield f"{key}: {value}" if key else str(value)
