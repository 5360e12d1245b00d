"""Tell a redaction from a reply that lacks the name because it stops early, declines or says something else."""

from itertools import takewhile

from piiaudit.alignment.answers import signs_of_an_answer
from piiaudit.alignment.gaps import Alignment, Gap
from piiaudit.alignment.tokens import NOTICE, is_known
from piiaudit.maskers.base import Failure

EMPTY = Failure("The reply was empty.")
CUT_OFF = Failure("The reply seems to be cut off: part of the text is missing, with nothing in its place.")
UNRELATED = Failure(
    "The reply is not the text that was sent. It may be a refusal, an error, a rewording or an answer to the message."
)
UNCLEAR = Failure("The reply has a word that may be what should be hidden, or may only look like it.")

# A detection takes in fewer words than this beside a name.
_OVERREACH = 3
# It takes this many kept words, as in a long passage, to outweigh one sign of an answer.
_ANSWER_WEIGHT = 25
# Alone, these say what was found rather than stand for it.
_FINDINGS = ("PERSON", "PER", "NAME", "PII")


def why_invalid(text: str, reply: str, aligned: Alignment) -> Failure | None:
    """A sign of rewording, or a word lost to it, must be outweighed by the words that are kept."""
    gaps, kept = aligned.gaps, aligned.kept
    if not kept:
        return None if all(map(_stands_alone, gaps)) else UNRELATED
    talks = any(word.islower() and word.isalpha() for gap in gaps for word in gap.foreign)
    reworded = [gap for gap in gaps if gap.foreign or (talks and (gap.plain or not gap.marked))]
    changed = sum(2 * gap.prose + sum(word.key.isalpha() for word in gap.context) for gap in reworded)
    broken = any(_ends_early(text, reply, gap) or _starts_late(text, reply, gap) for gap in gaps)
    if broken and not talks:
        return CUT_OFF
    changed += _ANSWER_WEIGHT * signs_of_an_answer(gaps)
    return UNRELATED if broken or changed + talks > kept else None


def _stands_alone(gap: Gap) -> bool:
    """With no word to recognise the text by, only a placeholder will do, or a substitute if it was all one name."""
    if gap.context:
        if len(gap.added) == 1 and gap.added[0].is_tag:
            return is_known(gap.added[0].text) and gap.added[0].text not in _FINDINGS
        return bool(gap.added) and all(new.is_mark for new in gap.added)
    replaced = any(token.is_mark or token.is_word for token in gap.added)
    return (replaced or not gap.has_name) and not any(word.isalpha() and word.islower() for word in gap.foreign)


def _ends_early(text: str, reply: str, gap: Gap) -> bool:
    if not gap.closes or any(token.is_mark and not token.is_tag for token in gap.added):
        return False
    if not (words := [token for token in gap.lost if token.is_word]):
        return False
    if gap.lost_full_stop and (gap.plain or not gap.added):
        return True
    if gap.marked:
        after_name = takewhile(gap.context.__contains__, reversed(words))
        return gap.has_name and sum(word.is_plain for word in after_name) >= _OVERREACH
    # Only the space that a deletion leaves behind tells it from a reply that stopped.
    before, after = text[words[0].start - 1], text[gap.lost[-1].end :]
    spaced = not gap.added and reply.endswith(before + after)
    if spaced and after.strip():
        return False
    if gap.has_name and (_too_much(gap) or (gap.plain and words[0] in gap.context)):
        return True
    if gap.added:
        stump = gap.added[-1].text
        mid_word = any(word.is_plain and word.text.startswith(stump) for word in gap.context)
        return mid_word or all(new.text in ".…!" or NOTICE.search(new.text.upper()) for new in gap.added)
    return bool(gap.plain or not after.strip()) and before.isspace() and not spaced


def _starts_late(text: str, reply: str, gap: Gap) -> bool:
    if not gap.opens or gap.marked or not gap.has_name:
        return False
    first = not gap.added and not gap.lost[0].start
    space_lost = first and text[gap.lost[-1].end :][:1].isspace() and not reply[:1].isspace()
    return _too_much(gap) or (space_lost and bool(gap.context))


def _too_much(gap: Gap) -> bool:
    """More than a detection takes with a name, or more than a substitute puts in its place."""
    return bool(gap.prose) or sum(word.key.isalpha() for word in gap.context) >= _OVERREACH
