"""The two steps that a recipe can add to its maskers: widening spans to whole words, and a deny list."""

from collections.abc import Iterable

import regex

# Jean-Luc and O'Brien are one word each. The ending of "Ada's" is not part of the word.
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:(?:[-_]|['’](?![sS]\b))[\p{L}\p{M}\p{N}]+)*")


def whole_words(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Widen each span over every word that it touches."""
    words = [word.span() for word in WORD.finditer(text)]
    widened = []
    for start, end in spans:
        edges = [edge for word in words if word[0] < end and start < word[1] for edge in word]
        widened.append((min([start, *edges]), max([end, *edges])))
    return widened


class DenyList:
    """Finds listed names in a text as Presidio does: whole words, in any case, the longest entry first."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = {entry.lower() for entry in entries if entry}
        self._longest = max(map(len, self._entries), default=0)

    def find(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each match. Matches do not overlap."""
        breaks = [match.start() for match in regex.finditer(r"\W", text)]
        starts = [0, *(position + 1 for position in breaks)]
        ends = [*breaks, len(text)]
        matches = []
        covered_until = 0
        for index, start in enumerate(starts):
            if start < covered_until:
                continue
            near_ends = (end for end in ends[index : index + self._longest + 1] if end - start <= self._longest)
            matching_ends = [end for end in near_ends if text[start:end].lower() in self._entries]
            if matching_ends:
                covered_until = matching_ends[-1]
                matches.append((start, covered_until))
        return matches
