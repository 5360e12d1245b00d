"""This module judges how certain it is that what the finders marked is a person, and not a place or a product.

Whatever is marked is replaced, so a doubt never leaves a name in a template. But a masker rightly takes a name in a
place's position for a place, so scoring it there would overstate the miss rate.
"""

from collections.abc import Collection
from enum import IntEnum
from functools import cache, lru_cache

import regex

from piiaudit.corpus import wordnet
from piiaudit.corpus.finders import ANNOTATION, CENSUS, EXPORT, FINDERS, LIST, REVIEWER, WORDING
from piiaudit.corpus.matcher.spelling import is_unspaced
from piiaudit.corpus.matcher.usage import CAPITAL_NOUNS
from piiaudit.inputs.message_words import pattern
from piiaudit.messages.ordinary_words import Standing
from piiaudit.messages.people import MentionedPerson, NameMention
from piiaudit.messages.scan import Scan
from piiaudit.messages.unspaced import is_all_ordinary
from piiaudit.messages.words import first_name_bearers, surname_bearers

_ENOUGH_ALONE = frozenset({ANNOTATION, REVIEWER, WORDING})
# These know that a word is somebody's name, but not that it is used as one here.
_NAME_LISTS = frozenset({CENSUS, EXPORT, LIST})
_PLACES_AND_TIMES = ("noun.location", "noun.object", "noun.time")
_LOOK_BACK = 40
# The rest of a longer proper name, as in "Hudson River" and "on Radio Disney".
_CAPITAL_AFTER = regex.compile(r" \p{Lu}\p{Ll}")
_CAPITAL_BEFORE = regex.compile(r"\p{Ll},? \p{Lu}\p{Ll}+ \Z")


class Certainty(IntEnum):
    """How certain it is that some mentions are of a person."""

    # Never scored, unless a reviewer picks it for the slot.
    DOUBTFUL = 0
    # May be the slot. Keeping only the certain ones would keep only the places where models find names easily.
    POSSIBLE = 1
    # Scored, as the slot or as one of the other people.
    CERTAIN = 2


def certainty_of(person: MentionedPerson, scan: Scan) -> Certainty:
    """Judge a person by their finders and by the words round them."""
    finders = person.finders
    if finders & _ENOUGH_ALONE or _is_listed_in_full(person, scan.pairs):
        return Certainty.CERTAIN
    text = scan.text
    language = scan.language or "en"
    models = finders - FINDERS.keys()
    like_things = sum(_stands_like_a_thing(text, mention, language) for mention in person.mentions)
    seems_a_thing = like_things >= len(person.mentions) / 2
    if len(models) + bool(finders & _NAME_LISTS) > 1:
        return Certainty.POSSIBLE if seems_a_thing else Certainty.CERTAIN
    if models:
        seems_a_thing = seems_a_thing or _is_unlike_a_name(person, scan)
    else:
        seems_a_thing = seems_a_thing or _means_a_thing(person, text, language) or _is_named_thing(person, scan)
    return Certainty.DOUBTFUL if seems_a_thing else Certainty.POSSIBLE


def _is_unlike_a_name(person: MentionedPerson, scan: Scan) -> bool:
    """Say whether a single word, which only a model takes for a name, is likelier an ordinary word or a product.

    A name that no list has is not doubted for that: it must be oddly written too, or be known as something else.
    """
    mention = person.mentions[0]
    if is_unspaced(mention.written):
        return all(is_all_ordinary(run, scan.language) for run in mention.written.split())
    if len(mention.words) != 1 or mention.has_title:
        return False
    (word,) = mention.words
    index = scan.first_word_from(word.start)
    if scan.follows(index, "greeting") or scan.follows(index, "closing"):
        return False
    if scan.language in CAPITAL_NOUNS and scan.standing(index) > Standing.UNKNOWN:
        return not scan.usage(index).is_addressed()
    if first_name_bearers(word) or surname_bearers(word):
        return False
    kinds = _kinds_of_sense(word.text)
    has_odd_case = not (word.text.istitle() or scan.text.islower() or scan.follows(index, "cue"))
    return has_odd_case or (bool(kinds) and wordnet.PERSON not in kinds)


def _is_named_thing(person: MentionedPerson, scan: Scan) -> bool:
    """Say whether a model takes a first name for part of a longer name of a place or a firm, as in Sandy Hook."""
    mention = person.mentions[0]
    things = ((start, end) for start, end, kind in scan.entities if kind in ("place", "firm"))
    return any(start <= mention.start and mention.end <= end and " " in scan.text[start:end] for start, end in things)


def _is_listed_in_full(person: MentionedPerson, pairs: Collection[tuple[str, str]]) -> bool:
    keys = [word.key for word in person.mentions[0].words]
    return len(keys) > 1 and ((keys[0], keys[-1]) in pairs or (keys[-1], keys[0]) in pairs)


@cache
def _phrase_before(language: str, *kinds: str) -> regex.Pattern[str]:
    return regex.compile(rf"{pattern(*kinds, language=language)} \Z")


def _follows(text: str, mention: NameMention, before: regex.Pattern[str]) -> bool:
    return before.search(text, max(0, mention.start - _LOOK_BACK), mention.start) is not None


def _stands_like_a_thing(text: str, mention: NameMention, language: str) -> bool:
    """Recognise the places of "the Hudson", "in Hudson" and "Hudson River"."""
    if _follows(text, mention, _phrase_before(language, "determiner", "locative")):
        return True
    if language == "de":  # every noun has a capital
        return False
    return bool(_CAPITAL_AFTER.match(text, mention.end)) or _follows(text, mention, _CAPITAL_BEFORE)


def _means_a_thing(person: MentionedPerson, text: str, language: str) -> bool:
    """Say whether the dictionary has the name first as a place or a time, or only as a thing that nobody addresses."""
    kinds = _kinds_of_sense(person.name)
    if not kinds:
        return False
    if kinds[0] in _PLACES_AND_TIMES and not person.name.islower():
        return True
    has_cue = any(_follows(text, mention, _phrase_before(language, "cue")) for mention in person.mentions)
    return wordnet.PERSON not in kinds and not has_cue


@lru_cache(maxsize=10_000)
def _kinds_of_sense(name: str) -> tuple[str, ...]:
    """Return the category of each of WordNet's senses of a whole name, such as "Hong Kong", the commonest first."""
    return tuple(sense.lexname for sense in wordnet.senses("_".join(name.replace("-", " ").split())))
