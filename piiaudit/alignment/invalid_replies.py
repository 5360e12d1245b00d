"""Tells a redaction from a reply that lacks the name because it stops early, declines or says something else."""

from collections.abc import Sequence
from itertools import takewhile

from piiaudit.alignment.answers import count_signs_of_an_answer
from piiaudit.alignment.gaps import Alignment, Gap
from piiaudit.alignment.tokens import NOTICE, Token, is_known_tag
from piiaudit.maskers.base import Failure

EMPTY = Failure("The reply was empty.")
CUT_OFF = Failure("The reply seems to be cut off: part of the text is missing, with nothing in its place.")
UNRELATED = Failure(
    "The reply is not the text that was sent. It may be a refusal, an error, a rewording or an answer to the message."
)
UNCLEAR = Failure("The reply has a word that may be what should be hidden, or may only look like it.")

# A detection takes in fewer words than this beside a name.
_OVERREACH = 3
# It takes this many surviving words to outweigh one added word of prose.
_PROSE_WEIGHT = 2
# It takes this many surviving words, as in a long passage, to outweigh one sign of an answer.
_ANSWER_WEIGHT = 25
# Alone, these say what was found rather than stand for it.
_ENTITY_LABELS = ("PERSON", "PER", "NAME", "PII")


def why_invalid(text: str, reply: str, alignment: Alignment) -> Failure | None:
    """Return why the reply is no redaction of the text, or None if it is one.

    Each sign of rewording, and each word lost to it, must be outweighed by the words that survive.
    """
    gaps = alignment.gaps
    if not alignment.surviving_words:
        return None if all(_can_be_whole_reply(gap) for gap in gaps) else UNRELATED
    adds_ordinary_words = any(_adds_ordinary_word(gap) for gap in gaps)
    if any(_ends_early(text, reply, gap) or _starts_late(text, reply, gap) for gap in gaps):
        return UNRELATED if adds_ordinary_words else CUT_OFF
    if _weigh_rewording(gaps, adds_ordinary_words) > alignment.surviving_words:
        return UNRELATED
    return None


def _adds_ordinary_word(gap: Gap) -> bool:
    return any(word.isalpha() and word.islower() for word in gap.new_words)


def _weigh_rewording(gaps: Sequence[Gap], adds_ordinary_words: bool) -> int:
    """Return how many surviving words it takes to outweigh the signs that the text was reworded or answered."""
    weight = _ANSWER_WEIGHT * count_signs_of_an_answer(gaps)
    if adds_ordinary_words:
        weight += 1
    for gap in gaps:
        looks_masked = gap.is_marked and not gap.lost_plain_word
        if gap.new_words or (adds_ordinary_words and not looks_masked):
            weight += _PROSE_WEIGHT * gap.count_added_prose() + gap.count_lost_context()
    return weight


def _can_be_whole_reply(gap: Gap) -> bool:
    """With no word to recognise the text by, only a placeholder will do, or a substitute if it was all one name."""
    if gap.lost_context:
        return _is_only_placeholders(gap.added)
    is_replaced = any(token.is_mark or token.is_word for token in gap.added)
    if gap.has_name and not is_replaced:
        return False
    return not _adds_ordinary_word(gap)


def _is_only_placeholders(added: Sequence[Token]) -> bool:
    if not added:
        return False
    if len(added) == 1 and added[0].is_tag:
        tag = added[0].text
        return is_known_tag(tag) and tag not in _ENTITY_LABELS
    return all(token.is_mark for token in added)


def _ends_early(text: str, reply: str, gap: Gap) -> bool:
    """Tell whether this gap shows that the reply stops before the text does."""
    if not gap.at_end:
        return False
    has_mask = any(token.is_mark and not token.is_tag for token in gap.added)
    lost_words = [token for token in gap.lost if token.is_word]
    if has_mask or not lost_words:
        return False
    if gap.lost_full_stop and (gap.lost_plain_word or not gap.added):
        return True
    if gap.is_marked:
        return _stops_at_placeholder(gap, lost_words)
    return _stops_without_placeholder(text, reply, gap, lost_words)


def _stops_at_placeholder(gap: Gap, lost_words: Sequence[Token]) -> bool:
    """Tell whether more ordinary words are gone after the name than a detection takes in."""
    after_name = takewhile(lambda word: word in gap.lost_context, reversed(lost_words))
    return gap.has_name and sum(word.is_plain for word in after_name) >= _OVERREACH


def _stops_without_placeholder(text: str, reply: str, gap: Gap, lost_words: Sequence[Token]) -> bool:
    """Tell a reply that stopped from one whose last words were deleted or given a substitute."""
    character_before = text[lost_words[0].start - 1]
    text_after = text[gap.lost[-1].end :]
    text_goes_on = bool(text_after.strip())
    # Only the space that a deletion leaves behind tells it from a reply that stopped.
    left_its_space = not gap.added and reply.endswith(character_before + text_after)
    if left_its_space and text_goes_on:
        return False

    stops_before_name = gap.lost_plain_word and lost_words[0] in gap.lost_context
    if gap.has_name and (stops_before_name or _changes_too_much(gap)):
        return True
    if gap.added:
        return _trails_off(gap)
    if left_its_space or not character_before.isspace():
        return False
    return gap.lost_plain_word or not text_goes_on


def _trails_off(gap: Gap) -> bool:
    """Tell whether the reply ends in the middle of a word, or with nothing but dots or a notice like `[TRUNCATED]`."""
    last_added = gap.added[-1].text
    if any(word.is_plain and word.text.startswith(last_added) for word in gap.lost_context):
        return True
    return all(token.text in ".…!" or NOTICE.search(token.text.upper()) for token in gap.added)


def _starts_late(text: str, reply: str, gap: Gap) -> bool:
    """Tell whether this gap shows that the reply lacks the beginning of the text, with a name in it."""
    if not gap.at_start or gap.is_marked or not gap.has_name:
        return False
    if _changes_too_much(gap):
        return True
    if gap.added or gap.lost[0].start > 0 or not gap.lost_context:
        return False
    # A deletion would have left the space that followed.
    end = gap.lost[-1].end
    return text[end : end + 1].isspace() and not reply[:1].isspace()


def _changes_too_much(gap: Gap) -> bool:
    """Tell whether more went than a detection takes with a name, or more came than a substitute puts in its place."""
    return gap.count_added_prose() > 0 or gap.count_lost_context() >= _OVERREACH
