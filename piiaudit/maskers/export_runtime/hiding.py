"""What a recipe adds to its maskers."""

from collections.abc import Iterable

import regex

# Jean-Luc and O'Brien are one word each. The ending of "Ada's" is not part of the word.
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:(?:[-_]|['’](?![sS]\b))[\p{L}\p{M}\p{N}]+)*")


def whole_words(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Each span, grown over every word that it touches."""
    words, grown = [word.span() for word in WORD.finditer(text)], []
    for start, end in spans:
        touched = [at for word in words if word[0] < end and start < word[1] for at in word]
        grown.append((min([start, *touched]), max([end, *touched])))
    return grown


class DenyList:
    """Matches as Presidio does: whole words, in any case, the longest entry first."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = {entry.lower() for entry in entries if entry}
        self._longest = max(map(len, self._entries), default=0)

    def find(self, text: str) -> list[tuple[int, int]]:
        breaks = [match.start() for match in regex.finditer(r"\W", text)]
        ends, found, free = [*breaks, len(text)], [], 0
        for index, start in enumerate([0, *(position + 1 for position in breaks)]):
            if start >= free:
                near = (end for end in ends[index : index + self._longest + 1] if end - start <= self._longest)
                if fits := [end for end in near if text[start:end].lower() in self._entries]:
                    free = fits[-1]
                    found.append((start, free))
        return found
