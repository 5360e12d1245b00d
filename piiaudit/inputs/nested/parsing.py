"""Parses JSON and JSON Lines, within the limit on nesting."""

import json
import re
from typing import Any, NamedTuple

from piiaudit import limits
from piiaudit.errors import InputError

SUFFIXES = (".json", ".jsonl", ".ndjson")
# "[NAME] called" and "{name} here" begin with a bracket too, but not like this.
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"')
_CONTAINER_START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
_VALUE_START = re.compile(r"\S")


class ParsedJson(NamedTuple):
    """The value of a file. The lines of JSON Lines make a list. Numbers are kept as the text that spells them."""

    value: Any
    # The numbers that have a fraction.
    fractions: frozenset[str]


def parse_file(text: str, file: str) -> ParsedJson | None:
    """Parse the text of a file, or return None if neither its name nor its start says that it is JSON."""
    is_named_json = file.lower().endswith(SUFFIXES)
    if not is_named_json and not re.match(r"\s*[\[{]", text):
        return None
    try:
        parsed = _parse(text)
    except json.JSONDecodeError as error:
        if not is_named_json and not _JSON_START.match(text):
            return None
        raise InputError(f"{file}, line {error.lineno}: this is not valid JSON ({error.msg}). Correct it.") from None
    if parsed is None:
        raise InputError(
            f"{file} is nested too deeply: the limit is {limits.JSON_DEPTH} levels. Give a plain list of records."
        )
    return parsed


def container_in(cell: str) -> dict[str, Any] | list[Any] | None:
    """Return the object or list that a cell spells in JSON, or None if the cell is ordinary text."""
    if not _CONTAINER_START.match(cell):
        return None
    try:
        parsed = _parse(cell)
    except json.JSONDecodeError:
        return None
    return parsed.value if parsed else None


def as_cell(value: Any) -> str:
    """Write a parsed value as the text of a table's cell."""
    if value is None:
        return ""
    return storable(json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value))


def storable(text: str) -> str:
    """Replace half a surrogate pair, which JSON can spell and which could never be saved."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _parse(text: str) -> ParsedJson | None:
    """Parse one value, or several as a list. Returns None if they are over the limit on nesting."""
    fractions = set()

    def fraction(number: str) -> str:
        fractions.add(number)
        return number

    # NaN may be a name.
    decoder = json.JSONDecoder(parse_int=str, parse_float=fraction, parse_constant=str, strict=False)
    values, position = [], 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except RecursionError:
            return None
        # A short line cannot be deep, and counting its brackets is far quicker than walking it.
        brackets = text.count("{", start.start(), position) + text.count("[", start.start(), position)
        if brackets > limits.JSON_DEPTH and _is_too_deep(value):
            return None
        values.append(value)
    return ParsedJson(values[0] if len(values) == 1 else values, frozenset(fractions))


def _is_too_deep(value: Any) -> bool:
    containers: list[Any] = [[value]]
    for _ in range(limits.JSON_DEPTH + 1):
        groups = (each.values() if isinstance(each, dict) else each for each in containers)
        containers = [item for group in groups for item in group if isinstance(item, (dict, list))]
    return bool(containers)
