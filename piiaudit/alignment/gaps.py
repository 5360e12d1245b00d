"""Lays a reply beside its text, and describes each stretch in which they differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from piiaudit.alignment.char_ranges import Range, covered_characters, merged, without
from piiaudit.alignment.pairs import Pair, pair_tokens
from piiaudit.alignment.remnants import Remnants, find_remnants
from piiaudit.alignment.tokens import FULL_STOPS, Token, original_tokens, redacted_tokens

# "the customer" may stand for a name. More ordinary words than this, and than it replaces, are a message.
_LONGEST_SUBSTITUTE = 2


@dataclass
class Gap:
    """A gap is one stretch in which the reply differs from the text: the tokens lost, and those added instead."""

    lost: Sequence[Token]
    added: Sequence[Token]
    # The words that are gone and no part of a name.
    lost_context: Sequence[Token]
    has_name: bool
    # Whether a placeholder, a mask or a cipher stands in it.
    is_marked: bool
    # The added words that are no remnant of lost ones.
    new_words: Sequence[str]
    # Whether no word is kept before it, or after it.
    at_start: bool
    at_end: bool
    # Whether the stop that ends the text went too, and was no part of a name.
    lost_full_stop: bool

    @property
    def lost_plain_word(self) -> bool:
        """Tell whether an ordinary word is gone, which a masker has no reason to hide."""
        return any(word.is_plain for word in self.lost_context)

    def count_lost_context(self) -> int:
        """Count the lost words that are no part of a name and hold no digit."""
        return sum(word.key.isalpha() for word in self.lost_context)

    def count_added_prose(self) -> int:
        """Count the new words that read as a message. A substitute does not, nor a remark before or after the text."""
        if not self.new_words:
            return 0
        replacement = self._replacement()
        prose_words = sum(token.is_plain and token.text in self.new_words for token in replacement)
        return 0 if self._is_substitute(prose_words) else prose_words

    def _lost_any_word(self) -> bool:
        return any(token.is_word for token in self.lost)

    def _replacement(self) -> Sequence[Token]:
        """Return the added tokens that may stand for lost ones. At one end of the text, the rest are a remark."""
        if self.at_start == self.at_end:
            return self.added
        if not self._lost_any_word():
            return []
        outwards = self.added if self.at_end else self.added[::-1]
        return list(takewhile(lambda token: not token.is_mark, outwards))

    def _is_substitute(self, prose_words: int) -> bool:
        """Tell whether the added words describe what was hidden, as "the customer" and "[name withheld]" do."""
        if not self._lost_any_word() or self.lost_plain_word:
            return False
        if self.added[0].text in "[<{(" and self.added[-1].text in "]>})":
            return True
        lost_uncapitalised = sum(token.is_word and not token.text[0].isupper() for token in self.lost)
        return prose_words <= max(lost_uncapitalised, _LONGEST_SUBSTITUTE)


class Alignment(NamedTuple):
    """An alignment holds all that comparing a reply with its text, token by token, can show."""

    # What is gone from its place, and what may be.
    hidden: list[Range]
    uncertain: list[Range]
    gaps: list[Gap]
    # How many words outside the names the reply still has.
    surviving_words: int


_Pairing = Callable[[Sequence[Token], Sequence[Token]], tuple[list[Pair], set[int]]]


def align(
    text: str, reply: str, names: Sequence[Range], pair: _Pairing = pair_tokens, *, strict: bool = False
) -> Alignment:
    """Compare the reply with the text, in which `names` are the places of the names.

    `pair` matches their tokens, and `strict` is as in `find_remnants`.
    """
    original = original_tokens(text)
    redacted = redacted_tokens(reply, text)
    in_name = covered_characters(text, names)
    pairs, uncertain_indexes = pair(original, redacted)
    pairs = _without_chance_punctuation(pairs, original, redacted, in_name)
    paired_words = [i for i, _ in pairs if original[i].is_word]
    has_full_stop = _ends_with_full_stop(original, in_name)

    hidden: list[Range] = []
    uncertain = [original[i].span for i in uncertain_indexes if original[i].is_word]
    gaps: list[Gap] = []
    surviving_words = sum(not in_name[original[i].start] for i in paired_words)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (len(original), len(redacted))]):
        if next_i == i + 1 and next_j == j + 1:
            continue
        lost = original[i + 1 : next_i]
        added = redacted[j + 1 : next_j]
        remnants = find_remnants(text, lost, added, strict=strict)
        uncertain += remnants.uncertain
        if lost:
            hidden += without(text, [(lost[0].start, lost[-1].end)], remnants.visible)
        lost_words = _sort_lost_words(lost, in_name, remnants)
        surviving_words += len(lost_words.respelt)
        gaps.append(
            Gap(
                lost=lost,
                added=added,
                lost_context=lost_words.context,
                has_name=bool(lost_words.of_names),
                is_marked=remnants.has_cipher or any(token.is_mark for token in added),
                new_words=remnants.new_words,
                at_start=not paired_words or i < paired_words[0],
                at_end=not paired_words or i >= paired_words[-1],
                lost_full_stop=has_full_stop and bool(lost) and next_i == len(original),
            )
        )
    return Alignment(merged(text, hidden), uncertain, gaps, surviving_words)


class _LostWords(NamedTuple):
    of_names: list[Token]
    # The other words: those that are still there in another form, and those that are gone.
    respelt: list[Token]
    context: list[Token]


def _sort_lost_words(lost: Sequence[Token], in_name: bytearray, remnants: Remnants) -> _LostWords:
    words = _LostWords(of_names=[], respelt=[], context=[])
    for token in lost:
        if not token.is_word:
            continue
        if any(in_name[token.start : token.end]):
            words.of_names.append(token)
        elif token.span in remnants.visible:
            words.respelt.append(token)
        else:
            words.context.append(token)
    return words


def _ends_with_full_stop(original: Sequence[Token], in_name: bytearray) -> bool:
    """Tell whether the text ends with a stop that is no part of a name, as that of "Jr." is."""
    if not original:
        return False
    last = original[-1]
    return last.text in FULL_STOPS and not in_name[last.start]


def _without_chance_punctuation(
    pairs: list[Pair], original: Sequence[Token], redacted: Sequence[Token], in_name: bytearray
) -> list[Pair]:
    """Drop the pairs in which a name's punctuation matches the reply's only by chance.

    A stop added to `[PERSON]` is not left of "Jr.", nor is the hyphen of "Anne-Marie" left of "Mary-Jane". That of
    `****-****` is.
    """
    punctuation = [(i, j) for i, j in pairs if in_name[original[i].start] and not original[i].is_word]
    if not punctuation:
        return pairs
    source_of = {j: original[i] for i, j in pairs}

    def kind_of_token(j: int) -> Literal["name", "unchanged", "mark", "new"]:
        if j in source_of:
            source = source_of[j]
            return "name" if source.is_word and in_name[source.start] else "unchanged"
        if not 0 <= j < len(redacted):
            return "unchanged"
        return "mark" if redacted[j].is_mark else "new"

    def is_by_chance(i: int, j: int) -> bool:
        neighbours = {kind_of_token(j - 1), kind_of_token(j + 1)}
        if "name" in neighbours:
            return False
        end = original[i].end
        name_goes_on = any(in_name[end : end + 1])
        if name_goes_on:
            return redacted[j].is_mark or neighbours not in ({"mark"}, {"unchanged"})
        return j == len(redacted) - 1

    by_chance = {(i, j) for i, j in punctuation if is_by_chance(i, j)}
    return [pair for pair in pairs if pair not in by_chance]
