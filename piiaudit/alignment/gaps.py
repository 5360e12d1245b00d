"""Lay a reply beside its text, and describe each stretch in which they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range, flags, merged, without
from piiaudit.alignment.pairs import Pair, pair_tokens
from piiaudit.alignment.remnants import find_remnants
from piiaudit.alignment.tokens import Token, original_tokens, redacted_tokens

# "the customer" may stand for a name. More ordinary words than this, and than it replaces, are a message.
_LONGEST_SUBSTITUTE = 2


@dataclass
class Gap:
    lost: Sequence[Token]
    added: Sequence[Token]
    # The words that are gone and no part of a name.
    context: Sequence[Token]
    has_name: bool
    # Whether a placeholder, a mask or a cipher stands in it.
    marked: bool
    # The added words that are no remnant of lost ones.
    foreign: Sequence[str]
    # Whether no word is kept before it, or after it.
    opens: bool
    closes: bool
    # Whether the stop that ends the text went too, and was no part of a name.
    lost_full_stop: bool

    @property
    def plain(self) -> int:
        return sum(word.is_plain for word in self.context)

    @property
    def prose(self) -> int:
        """How many new words read as a message. A substitute does not, nor a remark before or after the text."""
        if not self.foreign:
            return 0
        added, replaced = self.added, any(token.is_word for token in self.lost)
        if self.opens != self.closes:
            outwards = added if self.closes else added[::-1]
            added = list(takewhile(lambda token: replaced and not token.is_mark, outwards))
        words = sum(token.is_plain and token.text in self.foreign for token in added)
        room = max(sum(token.is_word and not token.text[0].isupper() for token in self.lost), _LONGEST_SUBSTITUTE)
        bracketed = bool(added) and self.added[0].text in "[<{(" and self.added[-1].text in "]>})"
        return 0 if replaced and not self.plain and (bracketed or words <= room) else words


class Alignment(NamedTuple):
    # What is gone from its place, and what may be.
    hidden: list[Range]
    doubtful: list[Range]
    gaps: list[Gap]
    # How many words outside the names the reply still has.
    kept: int


def align(text: str, reply: str, names: Sequence[Range]) -> Alignment:
    original, named = original_tokens(text), flags(text, names)
    changed = redacted_tokens(reply, text)
    pairs, unsure = pair_tokens(original, changed)
    pairs = _without_strays(pairs, original, changed, named)
    words = [i for i, _ in pairs if original[i].is_word]
    doubtful = [(original[i].start, original[i].end) for i in unsure if original[i].is_word]
    has_full_stop = bool(original) and original[-1].text in ".?!。" and not named[original[-1].start]
    hidden: list[Range] = []
    gaps, kept = [], sum(not named[original[i].start] for i in words)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (len(original), len(changed))]):
        if next_i == i + 1 and next_j == j + 1:
            continue
        lost, added = original[i + 1 : next_i], changed[j + 1 : next_j]
        remnants = find_remnants(text, lost, added)
        doubtful += remnants.doubtful
        if lost:
            hidden += without(text, [(lost[0].start, lost[-1].end)], remnants.visible)
        others = [token for token in lost if token.is_word and 1 not in named[token.start : token.end]]
        context = [token for token in others if (token.start, token.end) not in remnants.visible]
        kept += len(others) - len(context)
        gaps.append(
            Gap(
                lost,
                added,
                context,
                has_name=sum(token.is_word for token in lost) > len(others),
                marked=remnants.ciphered or any(token.is_mark for token in added),
                foreign=remnants.foreign,
                opens=not words or i < words[0],
                closes=not words or i >= words[-1],
                lost_full_stop=i + 1 < next_i == len(original) and has_full_stop,
            )
        )
    return Alignment(merged(text, hidden), doubtful, gaps, kept)


def _without_strays(
    pairs: list[Pair], original: Sequence[Token], changed: Sequence[Token], named: bytearray
) -> list[Pair]:
    """No stop added to `[PERSON]` is left of "Jr.", and no hyphen of "Anne-Marie" of "Mary-Jane". That of `*-*` is."""
    signs = [(i, j) for i, j in pairs if named[original[i].start] and not original[i].is_word]
    paired = {j: i for i, j in pairs} if signs else {}

    def beside(j: int) -> str:
        if j in paired:
            return "name" if original[paired[j]].is_word and named[original[paired[j]].start] else "nothing"
        return "nothing" if not 0 <= j < len(changed) else "mark" if changed[j].is_mark else "other"

    def stray(i: int, j: int) -> bool:
        sides = {beside(j - 1), beside(j + 1)}
        if "name" in sides:
            return False
        if 1 in named[original[i].end : original[i].end + 1]:
            return changed[j].is_mark or sides not in ({"mark"}, {"nothing"})
        return j == len(changed) - 1

    return [pair for pair in pairs if pair not in signs or not stray(*pair)] if signs else pairs
