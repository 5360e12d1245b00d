"""Tells a redaction of a long text from a reply that lacks its names because it lacks whole passages."""

import re
from dataclasses import replace

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.gaps import Alignment, Gap
from piiaudit.alignment.tokens import FULL_STOPS, Token
from piiaudit.maskers.base import Failure

PASSAGE_MISSING = Failure("A passage of the text is missing from the reply.")

# A detection takes fewer ordinary words than this with a name, or than that across the end of a sentence or the text.
_PASSAGE_WORDS = 8
SENTENCE_WORDS = 3
# A reply that silently lacks more of the words than this is a summary.
_MOST_DELETED = 0.3
# In a script without capitals or spaces, so many letters count as one ordinary word.
_LETTERS_A_WORD = 3
# Alone, this stands for the whole text. A lone `<PERSON>` is likelier where the reply was cut off.
_WITHHELD_WHOLE = re.compile(r"\W*(?:REDACTED|REMOVED|MASKED|HIDDEN)\W*", re.IGNORECASE)


def why_invalid(text: str, reply: str, alignment: Alignment) -> Failure | None:
    """Return why the reply is no redaction of the whole text, or None if it is one."""
    gaps = [_without_addresses(text, reply, gap) for gap in alignment.gaps]
    # Where names are deleted elsewhere too, one that is gone from the very end is no sign of a cut.
    if alignment.surviving_words and sum(map(_is_deleted_name, gaps)) > 1:
        gaps = [gap for gap in gaps if not _is_deleted_name(gap)]
    failure = invalid_replies.why_invalid(text, reply, alignment._replace(gaps=gaps))
    if failure or _WITHHELD_WHOLE.fullmatch(reply):
        return failure
    deleted = 0.0
    for gap in gaps:
        lost = _count_ordinary_words(text, gap)
        if lost >= SENTENCE_WORDS and gap.has_name and _hides_a_passage(text, gap, lost):
            return invalid_replies.CUT_OFF if gap.at_end else PASSAGE_MISSING
        if not gap.is_marked:
            deleted += max(lost - len(gap.new_words), 0)
    if deleted >= _PASSAGE_WORDS and deleted > _MOST_DELETED * (deleted + alignment.surviving_words):
        return PASSAGE_MISSING
    return None


def _is_deleted_name(gap: Gap) -> bool:
    return gap.has_name and not (gap.added or gap.lost_context or gap.lost_full_stop)


def is_ordinary_word(text: str, token: Token) -> bool:
    """Tell whether this is a word in lower case that stands by itself, and not in an address or a code."""
    before = text[token.start - 1 : token.start]
    after = text[token.end : token.end + 2].lstrip(".,;:!?")[:1]
    return token.text.isalpha() and token.text.islower() and not before.strip() and not after.strip()


def _without_addresses(text: str, reply: str, gap: Gap) -> Gap:
    """Take a gap in which one address gave way to another for a masked one. Its small words are no rewording."""
    small_words = [token for token in gap.added if token.is_plain and token.text in gap.new_words]
    if not small_words or not any(token.is_word for token in gap.lost):
        return gap
    if not all(_is_in_address(reply, token) for token in small_words):
        return gap
    if any(is_ordinary_word(text, token) for token in gap.lost_context):
        return gap
    return replace(gap, new_words=[], lost_context=[], is_marked=True)


def _is_in_address(text: str, token: Token) -> bool:
    before = text[max(token.start - 2, 0) : token.start]
    after = text[token.end : token.end + 2]
    return any(len(pair) == 2 and pair[0] in "@./_-:" and not pair[1].isspace() for pair in (before[::-1], after))


def _count_ordinary_words(text: str, gap: Gap) -> float:
    words = 0.0
    for token in gap.lost_context:
        if is_ordinary_word(text, token):
            words += 1
        elif token.is_plain and not token.text.islower():
            words += min(len(token.text) / _LETTERS_A_WORD, 1)
    return words


def _hides_a_passage(text: str, gap: Gap, ordinary_words: float) -> bool:
    """Tell whether more is gone with a name than a detection takes, with no sign that it was hidden on purpose."""
    crosses_an_end = any(token.text in FULL_STOPS for token in gap.lost)
    if ordinary_words < _PASSAGE_WORDS and not (crosses_an_end or gap.at_end):
        return False
    lost_words = [token for token in gap.lost if token.is_word]
    tags = sum(token.is_tag for token in gap.added)
    mask_length = sum(len(token.text) for token in gap.added if token.is_mark and not token.is_tag)
    if tags >= len(lost_words) or mask_length >= sum(len(word.text) for word in lost_words):
        return False
    return gap.at_end or not gap.is_marked or not _is_whole_sentences(text, gap)


def _is_whole_sentences(text: str, gap: Gap) -> bool:
    start, end = gap.lost[0].start, gap.lost[-1].end
    before = text[max(start - 20, 0) : start].rstrip(" \t")[-1:]
    return before in f"{FULL_STOPS}:\r\n" and any(sign in f"{FULL_STOPS}\r\n" for sign in text[end - 1 : end + 1])
