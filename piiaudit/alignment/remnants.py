"""Find what is left of some words in the text that took their place: `D***`, `<PERSON>son`, `OBrien`, `JosÃ©`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from piiaudit.alignment.char_ranges import Range
from piiaudit.alignment.tokens import RANDOM, TAG_KEY, WORD, Token, fold

# Stands for a tag, and for letters used as a mask: XXXX, Dxxx, LX.
_BLANK = "*"
_LETTER_MASK = re.compile(r"[Xx]{2,}|(?<=\w)X\b|^X$")
_ORDINARY_PUNCTUATION = ".,;:!'\"()-"
# Past this many words, a chance likeness to some piece of them means nothing.
_MOST_WORDS = 60
_SHORTEST_CIPHER = 24


@dataclass
class Remnants:
    visible: list[Range] = field(default_factory=list)
    # "Dan" for "Daniel" is either what a deletion left or another name.
    doubtful: list[Range] = field(default_factory=list)
    # Words that came from somewhere else, such as substitute names.
    foreign: list[str] = field(default_factory=list)
    ciphered: bool = False


def find_remnants(text: str, lost: Sequence[Token], added: Sequence[Token]) -> Remnants:
    words = [token for token in lost if token.is_word]
    new_words = [token for token in added if token.is_word]
    if not new_words:
        return Remnants()
    if not words or max(len(words), len(new_words)) > _MOST_WORDS:
        return Remnants(foreign=[token.text for token in new_words if not _LETTER_MASK.fullmatch(token.text)])
    if "".join(token.key for token in words) == "".join(token.key for token in new_words):
        return Remnants(visible=[(token.start, token.end) for token in words])

    found = Remnants()
    initials: list[Range] = []
    endings = {word.text[-1] for word in words if not word.text.isalpha()}
    at = words[0].start
    for chunk in _chunks(added):
        if (code := RANDOM.search(chunk)) and len(code[0]) >= _SHORTEST_CIPHER and code[0] not in text:
            found.ciphered = True
            continue
        masked = _LETTER_MASK.sub(_BLANK, chunk)
        pieces = WORD.findall(masked)
        if not pieces:
            continue
        if whole := _garbled(chunk, words) or _run_together(chunk, words):
            found.visible += whole
        elif placed := _place(masked, text, at, words):
            at = placed[-1][1]
            if WORD.sub("", masked).strip(_ORDINARY_PUNCTUATION) or ".." in masked or "--" in masked:
                found.visible += placed
            elif all(len(piece) == 1 and piece not in endings for piece in pieces):
                initials += placed
            else:
                found.visible += placed
                found.doubtful += placed
        else:
            found.foreign += pieces
    # In "Person A" or "Mary J. Smith" the letter belongs to the substitute.
    if not found.foreign:
        found.visible += initials
    return found


def _chunks(tokens: Sequence[Token]) -> list[str]:
    """The stretches between spaces, with a blank for each tag."""
    chunks: list[str] = []
    end = -1
    for token in tokens:
        if token.start != end:
            chunks.append("")
        chunks[-1] += _BLANK if token.key == TAG_KEY else token.text
        end = token.end
    return chunks


def _garbled(chunk: str, words: Sequence[Token]) -> list[Range]:
    """Words that only passed through the wrong encoding."""
    found = []
    for word in words:
        if word.text.isascii():
            continue
        raw = word.text.encode(errors="replace")
        forms = [raw.decode(encoding, "ignore") for encoding in ("cp1252", "mac-roman")]
        forms += [word.text.encode("ascii", how).decode() for how in ("replace", "ignore")]
        forms.append(re.sub(r"[^\x00-\x7f]", "\ufffd", word.text))
        if any(
            form in chunk and len(form.strip("?\ufffd")) > 1 and re.search(rf"{re.escape(form)}(?![a-z])", chunk)
            for form in forms
        ):
            found.append((word.start, word.end))
    return found


def _run_together(chunk: str, words: Sequence[Token]) -> list[Range]:
    """Whole words that lost the spaces or punctuation between them."""
    rest = "".join(map(fold, WORD.findall(chunk)))
    found = []
    for word in words:
        if rest.startswith(word.key):
            rest = rest[len(word.key) :]
            found.append((word.start, word.end))
    return [] if rest else found


def _place(masked: str, text: str, at: int, words: Sequence[Token]) -> list[Range]:
    """Where each piece of a partly masked chunk stood, or nothing unless all of them fit."""
    starts, ends = {word.start for word in words}, {word.end for word in words}
    pieces = list(WORD.finditer(masked))
    placed = []
    for piece in pieces:
        opens, closes = piece.start() == 0, piece.end() == len(masked)
        start = text.find(piece[0], at, words[-1].end)
        while start >= 0:
            fits = (not opens or start in starts, not closes or start + len(piece[0]) in ends)
            # A piece with no mask beside it is either end of a word.
            if any(fits) if opens and closes else all(fits):
                break
            start = text.find(piece[0], start + 1, words[-1].end)
        if start < 0:
            return []
        at = start + len(piece[0])
        placed.append((start, at))
    return placed
