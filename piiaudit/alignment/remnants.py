"""Finds what is left of some words in the text that took their place: `D***`, `<PERSON>son`, `OBrien`, `JosÃ©`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from piiaudit.alignment.char_ranges import Range
from piiaudit.alignment.tokens import RANDOM_CODE, WORD, Token, fold

# Stands for a tag, and for letters used as a mask: XXXX, Dxxx, LX.
_BLANK = "*"
_LETTER_MASK = re.compile(r"[Xx]{2,}|(?<=\w)X\b|^X$")
_ORDINARY_PUNCTUATION = ".,;:!'\"()-"
# Past this many words, a chance likeness to some piece of them means nothing.
_MOST_WORDS = 60
_SHORTEST_CIPHER = 24


@dataclass
class Remnants:
    """Remnants are the parts of some lost words that can still be read in what replaced them."""

    visible: list[Range] = field(default_factory=list)
    # "Dan" for "Daniel" is either what a deletion left or another name.
    uncertain: list[Range] = field(default_factory=list)
    # Words that came from somewhere else, such as substitute names.
    new_words: list[str] = field(default_factory=list)
    has_cipher: bool = False


def find_remnants(text: str, lost: Sequence[Token], added: Sequence[Token], *, strict: bool = False) -> Remnants:
    """Return which parts of the lost tokens the added ones still show, as ranges of the original text.

    With `strict`, a garbled word must open a word, so that the substitute "Minh" is not what is left of "Đình".
    """
    lost_words = [token for token in lost if token.is_word]
    added_words = [token for token in added if token.is_word]
    if not added_words:
        return Remnants()
    if not lost_words or max(len(lost_words), len(added_words)) > _MOST_WORDS:
        return Remnants(new_words=[word.text for word in added_words if not _LETTER_MASK.fullmatch(word.text)])
    if _joined_keys(lost_words) == _joined_keys(added_words):
        return Remnants(visible=[word.span for word in lost_words])
    return _remnants_in_chunks(text, lost_words, _chunks(added), strict)


def _joined_keys(words: Sequence[Token]) -> str:
    return "".join(word.key for word in words)


def _chunks(tokens: Sequence[Token]) -> list[str]:
    """Return the stretches between spaces, with a blank for each tag."""
    chunks: list[str] = []
    previous_end = -1
    for token in tokens:
        if token.start != previous_end:
            chunks.append("")
        chunks[-1] += _BLANK if token.is_tag else token.text
        previous_end = token.end
    return chunks


def _remnants_in_chunks(text: str, lost_words: Sequence[Token], chunks: Sequence[str], strict: bool) -> Remnants:
    """Take each chunk for a cipher, whole words in another form, pieces of words, or something new."""
    remnants = Remnants()
    initials: list[Range] = []
    search_start = lost_words[0].start
    for chunk in chunks:
        if _is_cipher(chunk, text):
            remnants.has_cipher = True
            continue
        masked = _LETTER_MASK.sub(_BLANK, chunk)
        pieces = WORD.findall(masked)
        if not pieces:
            continue
        whole_words = _garbled_words(chunk, lost_words, strict) or _words_run_together(chunk, lost_words)
        if whole_words:
            remnants.visible += whole_words
            continue
        located = _locate_pieces(masked, text, search_start, lost_words)
        if not located:
            remnants.new_words += pieces
            continue
        search_start = located[-1][1]
        if _has_mask(masked):
            remnants.visible += located
        elif _are_initials(pieces, lost_words):
            initials += located
        else:
            remnants.visible += located
            remnants.uncertain += located
    # In "Person A" or "Mary J. Smith" the letter belongs to the substitute.
    if not remnants.new_words:
        remnants.visible += initials
    return remnants


def _is_cipher(chunk: str, text: str) -> bool:
    code = RANDOM_CODE.search(chunk)
    return code is not None and len(code[0]) >= _SHORTEST_CIPHER and code[0] not in text


def _has_mask(chunk: str) -> bool:
    """Tell whether the chunk has more than words and ordinary punctuation, as `D***` and `D...` do."""
    symbols = WORD.sub("", chunk).strip(_ORDINARY_PUNCTUATION)
    return bool(symbols) or ".." in chunk or "--" in chunk


def _are_initials(pieces: Sequence[str], lost_words: Sequence[Token]) -> bool:
    """Tell whether the pieces are single letters, none of which may be the end of a code, as in seat "1D"."""
    code_endings = {word.text[-1] for word in lost_words if not word.text.isalpha()}
    return all(len(piece) == 1 and piece not in code_endings for piece in pieces)


def _garbled_words(chunk: str, words: Sequence[Token], strict: bool) -> list[Range]:
    """Return the words that are in the chunk, and only passed through the wrong encoding."""
    return [
        word.span
        for word in words
        if not word.text.isascii() and any(_holds_form(chunk, form, strict) for form in _garbled_forms(word.text))
    ]


def _garbled_forms(word: str) -> list[str]:
    utf8 = word.encode(errors="replace")
    return [
        utf8.decode("cp1252", "ignore"),
        utf8.decode("mac-roman", "ignore"),
        word.encode("ascii", "replace").decode(),
        word.encode("ascii", "ignore").decode(),
        re.sub(r"[^\x00-\x7f]", "\ufffd", word),
    ]


def _holds_form(chunk: str, form: str, strict: bool) -> bool:
    """Tell whether enough of a garbled word is left to know it by, and it does not just begin a longer word."""
    if form not in chunk or len(form.strip("?\ufffd")) <= 1:
        return False
    opening = "(?<![A-Za-z])" if strict else ""
    return re.search(rf"{opening}{re.escape(form)}(?![a-z])", chunk) is not None


def _words_run_together(chunk: str, words: Sequence[Token]) -> list[Range]:
    """Return the whole words that make up the chunk, having lost the spaces or punctuation between them."""
    unexplained = "".join(fold(piece) for piece in WORD.findall(chunk))
    spans = []
    for word in words:
        if unexplained.startswith(word.key):
            unexplained = unexplained.removeprefix(word.key)
            spans.append(word.span)
    return [] if unexplained else spans


def _locate_pieces(masked: str, text: str, search_start: int, words: Sequence[Token]) -> list[Range]:
    """Return where each piece of a partly masked chunk stood, or nothing unless all of them fit."""
    search_end = words[-1].end
    located = []
    for piece in WORD.finditer(masked):
        start = text.find(piece[0], search_start, search_end)
        while start >= 0 and not _fits_at(start, piece, masked, words):
            start = text.find(piece[0], start + 1, search_end)
        if start < 0:
            return []
        end = start + len(piece[0])
        located.append((start, end))
        search_start = end
    return located


def _fits_at(start: int, piece: re.Match[str], masked: str, words: Sequence[Token]) -> bool:
    """Tell whether a piece could have stood here: what opens or closes its chunk must open or close a word."""
    end = start + len(piece[0])
    opens_word = any(word.start == start for word in words)
    closes_word = any(word.end == end for word in words)
    opens_chunk = piece.start() == 0
    closes_chunk = piece.end() == len(masked)
    if opens_chunk and closes_chunk:
        # A piece with no mask beside it is either end of a word.
        return opens_word or closes_word
    if opens_chunk:
        return opens_word
    if closes_chunk:
        return closes_word
    return True
