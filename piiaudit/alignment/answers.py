"""Finds signs that a reply answers the message in its own words: "Sure, I can add him as a second driver"."""

from collections.abc import Sequence

from piiaudit.alignment.gaps import Gap
from piiaudit.alignment.tokens import Token

# Folded, in English, German, Spanish and French. Each pronoun comes with the short forms that a model may spell out.
_SPEAKER_PRONOUNS = {
    **dict.fromkeys(("we", "our", "my", "ich", "wir", "ihnen", "je", "nous", "vous", "votre", "usted"), ()),
    "i": ("im", "ive", "id", "ill", "idk", "me"),
    "you": ("u", "ya", "ur", "youre", "youve", "youll", "thx", "thanks", "ty"),
    "your": ("ur", "yr"),
}
_YES_OR_NO = ("yes", "no", "ja", "nein", "si", "oui", "non")
_OPENERS = ("sure", "ok", "okay", "great", "certainly", "absolutely", "unfortunately", "course", "gerne", "claro")
_SENTENCE_BREAKS = ".!?:"


def count_signs_of_an_answer(gaps: Sequence[Gap]) -> int:
    """Count the added words that no redaction would add: a new speaker, or an opening such as "Yes,"."""
    lost_keys = _lost_keys(gaps)
    openers = _telling_openers(gaps)
    signs = 0
    for gap in gaps:
        added = _added_to_the_sentence(gap)
        for index, token in enumerate(added):
            if token.key in lost_keys:
                continue
            following = added[index + 1].text if index + 1 < len(added) else ""
            if token.key in _SPEAKER_PRONOUNS:
                if _is_new_speaker(token, following, gap, lost_keys):
                    signs += 1
            elif token.key in openers and _is_new_opening(token, following, gap):
                signs += 1
    return signs


def _lost_keys(gaps: Sequence[Gap]) -> set[str]:
    """Return the keys of what the text lost apart from its names. Added elsewhere, such a word has only moved."""
    keys: set[str] = set()
    for gap in gaps:
        tokens = gap.lost_context if gap.has_name else gap.lost
        keys.update(token.key for token in tokens)
    return keys


def _telling_openers(gaps: Sequence[Gap]) -> tuple[str, ...]:
    """Return the first words that give an answer away. Before an unchanged text, "Sure," is only a preamble."""
    is_reworded = any(gap.lost_context and not gap.is_marked for gap in gaps)
    return _YES_OR_NO + _OPENERS if is_reworded else _YES_OR_NO


def _is_new_speaker(pronoun: Token, following: str, gap: Gap, lost_keys: set[str]) -> bool:
    spells_out_a_short_form = not lost_keys.isdisjoint(_SPEAKER_PRONOUNS[pronoun.key])
    if spells_out_a_short_form:
        return False
    if gap.has_name and not gap.is_marked:
        # In a name's place, "My" or "I." may be a substitute.
        return pronoun.text.islower() or (pronoun.text == "I" and following != ".")
    return True


def _is_new_opening(opener: Token, following: str, gap: Gap) -> bool:
    """Tell whether the reply begins with this word and a comma, and not because "ok" was respelt as "Okay"."""
    if not gap.at_start or following != ",":
        return False
    return not any(opener.key.startswith(word.key) for word in gap.lost_context)


def _added_to_the_sentence(gap: Gap) -> Sequence[Token]:
    """Return what was added, less a remark before or after the text."""
    if gap.at_end:
        return _before_closing_remark(gap)
    if gap.at_start:
        return _after_preamble(gap.added)
    return gap.added


def _before_closing_remark(gap: Gap) -> Sequence[Token]:
    if not gap.lost_context and not gap.has_name:
        return ()
    for index, token in enumerate(gap.added):
        # The text may have had no full stop, so a remark can follow its last word directly.
        if token.text in _SENTENCE_BREAKS or token.is_mark or token.text == "(":
            return gap.added[:index]
    return gap.added


def _after_preamble(added: Sequence[Token]) -> Sequence[Token]:
    breaks = [index for index, token in enumerate(added) if token.text in _SENTENCE_BREAKS]
    return added[breaks[-1] + 1 :] if breaks else added
