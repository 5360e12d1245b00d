"""Signs that a reply answers the message in the message's own words: "Sure, I can add him as a second driver"."""

from collections.abc import Sequence

from piiaudit.alignment.gaps import Gap
from piiaudit.alignment.tokens import Token

# Folded, in English, German, Spanish and French. Each speaker comes with the short forms that a model may spell out.
_SPEAKERS = {
    **dict.fromkeys(("we", "our", "my", "ich", "wir", "ihnen", "je", "nous", "vous", "votre", "usted"), ()),
    "i": ("im", "ive", "id", "ill", "idk", "me"),
    "you": ("u", "ya", "ur", "youre", "youve", "youll", "thx", "thanks", "ty"),
    "your": ("ur", "yr"),
}
_YES_OR_NO = ("yes", "no", "ja", "nein", "si", "oui", "non")
_OPENERS = ("sure", "ok", "okay", "great", "certainly", "absolutely", "unfortunately", "course", "gerne", "claro")
_BREAKS = ".!?:"


def signs_of_an_answer(gaps: Sequence[Gap]) -> int:
    """A redaction brings in no speaker of its own, and does not open with yes or no."""
    lost = {token.key for gap in gaps for token in (gap.context if gap.has_name else gap.lost)}
    # Before an unchanged text, "Sure," is only a preamble.
    openers = (*_YES_OR_NO, *_OPENERS) if any(gap.context and not gap.marked for gap in gaps) else _YES_OR_NO
    signs = 0
    for gap in gaps:
        added = _in_the_sentence(gap)
        for place, token in enumerate(added):
            following = added[place + 1].text if place + 1 < len(added) else ""
            if token.key in lost:
                continue
            if token.key in _SPEAKERS:
                # In a name's place, "My" or "I." may be a substitute.
                substitutes = gap.has_name and not gap.marked
                ordinary = token.text.islower() or not substitutes or (token.text == "I" and following != ".")
                signs += ordinary and lost.isdisjoint(_SPEAKERS[token.key])
            elif gap.opens and token.key in openers and following == ",":
                signs += not any(token.key.startswith(word.key) for word in gap.context)
    return signs


def _in_the_sentence(gap: Gap) -> Sequence[Token]:
    """What was added, less a remark before or after the text."""
    breaks = [place for place, token in enumerate(gap.added) if token.text in _BREAKS]
    if gap.closes:
        # The text may have had no full stop, so a remark can follow its last word directly.
        marks = [place for place, token in enumerate(gap.added) if token.is_mark or token.text == "("]
        return gap.added[: min(breaks + marks, default=len(gap.added))] if gap.context or gap.has_name else ()
    return gap.added[breaks[-1] + 1 :] if gap.opens and breaks else gap.added
