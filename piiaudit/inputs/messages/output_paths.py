"""Tells by their names which column holds the redacted output of which column of messages."""

from collections import Counter
from collections.abc import Sequence

from piiaudit.inputs.messages import keys
from piiaudit.inputs.nested.paths import holder_of, last_key
from piiaudit.inputs.tables import heading_words


def pair_outputs(paths: Sequence[str], headings: Sequence[str], given: str) -> dict[str, str]:
    """Map each path of messages to the heading of its output. A path that has none is left out.

    `given` is one output's heading, or the word that they all have. With "redacted", the output of `comments.body`
    is `comments.redacted_body`, `comments.redacted` or `redacted.body`.
    """
    marker = _words(given).difference(*map(_words, paths))
    marked = [heading for heading in headings if marker and marker <= _words(heading)]
    pairs: dict[str, str] = {}
    for path in paths:
        # Repeated headings take the repeated outputs in turn.
        namesakes = (heading for heading in marked if _words(heading) - marker == _words(path))
        if heading := next((heading for heading in namesakes if heading not in pairs.values()), None):
            pairs[path] = heading
    unpaired = [path for path in paths if path not in pairs]
    holders = Counter(map(holder_of, unpaired))
    for path in unpaired:
        beside = [heading for heading in marked if heading not in pairs.values() and _is_beside(heading, path)]
        if len(beside) == 1 and holders[holder_of(path)] == 1:
            pairs[path] = beside[0]
    return {path: pairs[path] for path in paths if path in pairs}


def marked_as_output(paths: Sequence[str], given: str) -> list[str]:
    """Return those among the paths that are named as the redacted output of another."""
    differences = [_words(given) - _words(path) for path in paths if keys.is_message(path)]
    fewest = min([words for words in differences if words], key=len, default=_words(given))
    marker = " ".join(fewest)
    return [output for output in paths if any(pair_outputs([path], [output], marker) for path in paths)]


def _words(heading: str) -> set[str]:
    return set(heading_words(keys.unrepeated(heading)))


def _is_beside(heading: str, path: str) -> bool:
    """Say whether two paths differ only in their last key, or only before it."""
    return holder_of(heading) == holder_of(path) or last_key(heading) == last_key(path)
