"""Splits plain text into messages."""

import re
from functools import cache

import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.message_words import pattern
from piiaudit.inputs.messages.chat import ChatLayout, Turn, split_turns
from piiaudit.inputs.messages.line_ends import LineEnds
from piiaudit.inputs.messages.record import SENDER, Messages
from piiaudit.inputs.reading import Reading, control_for

BREAKS = {
    "lines": "One on each line",
    "blank-lines": "Parted by empty lines",
    "letters": "From greeting to signature",
    "rules": "Parted by lines such as -----",
    "chat": "A chat log, with a time or a sender before each",
    "none": "All one message",
}
# Two dashes start a signature.
_RULE = re.compile(r"^[ \t]*(?:-{3,}|={3,}|\*{3,}|_{3,}|#{3,}|~{3,}|\f)[ \t]*$", re.MULTILINE)
_SENDERS_NOTE = (
    "The time and the sender before each message are not part of its text, so no name is checked there. To include "
    "them, part the messages by lines (--message-break lines)."
)
_BLANK = re.compile(r"\n(?:[ \t]*\n)+")


@cache
def _line_pattern(kind: str) -> re.Pattern[str]:
    """Match a line that is nothing but a "greeting" or a "closing", with perhaps a name."""
    name = r"(?:,? +[^\s,!?:]+){0,4}" if kind == "greeting" else r"(?:, *\S+)?"
    return re.compile(rf"[ \t]*{pattern(kind)}{name} *[,!.:]? *")


@cache
def _reply_pattern() -> re.Pattern[str]:
    """Match a line that belongs to the letter above it: a quote, its introduction or a postscript."""
    return re.compile(rf" *>|.*{pattern('wrote')}.*: *$|-- *$|-+ ?\w+ \w+ ?-+$|(?i:p\.?s\b|sent from)")


def read_plain(text: str, file: str, chosen: str | None, line_ends: LineEnds) -> Messages:
    """Split a text into messages, at the `chosen` key of `BREAKS` or else at the break that it shows."""
    if chosen and chosen not in BREAKS:
        raise InputError(f"--message-break is one of {', '.join(BREAKS)}, not {quoted(chosen)}.")
    message_break = chosen or _detect_break(text)
    if message_break == "chat":
        turns = split_turns(text)
    else:
        turns = [Turn("", message) for message in _split(text, message_break)]
    turns = [turn for turn in turns if turn.text.strip()]
    texts = line_ends.restored_in_pieces(text, [turn.text for turn in turns])
    sentence = f"{counted(len(texts), 'message')} from {file}, {BREAKS[message_break].lower()}."
    reading = Reading(summary=sentence, controls=control_for("message_break", "Messages", BREAKS, message_break))
    if message_break != "chat":
        return Messages(texts, reading)
    return Messages(texts, reading, (_SENDERS_NOTE,), pd.DataFrame({SENDER: [turn.sender for turn in turns]}))


def _detect_break(text: str) -> str:
    """Choose the key of `BREAKS` that the start of a text suggests."""
    start = text[:200_000]
    message_break = _visible_break(start)
    layout = ChatLayout(start.split("\n"))
    if layout.is_plainly_chat() and not _has_several_transcripts(start, message_break, layout):
        return "chat"
    return message_break


def _has_several_transcripts(text: str, message_break: str, layout: ChatLayout) -> bool:
    """Say whether rules or empty lines part whole conversations, and do not just stand inside some messages."""
    if message_break not in ("rules", "blank-lines"):
        return False
    pieces = [piece.strip().split("\n") for piece in _split(text, message_break) if piece.strip()]
    # For each line of each piece, whether it starts a message.
    starts = [[layout.turn_at(line) is not None for line in lines] for lines in pieces]
    has_heading = not starts[0][0]
    transcripts = sum(sum(piece) > 1 and (piece[0] or has_heading) for piece in starts[1:])
    return transcripts > 0 and 2 * transcripts >= len(starts) - 1


def _visible_break(text: str) -> str:
    """Choose among the breaks that stand between messages."""
    lines = [line for line in text.split("\n") if line.strip()]
    rules = len(_RULE.findall(text.strip("-=*_#~\n ")))
    greetings, closings = (
        sum(bool(_line_pattern(kind).fullmatch(line)) for line in lines) for kind in ("greeting", "closing")
    )
    if rules and rules >= max(greetings / 2, len(lines) / 40):
        return "rules"
    # In a list of chat lines, a few are only "hi" or "thanks".
    if min(greetings, closings) >= max(1, len(lines) / 25):
        return "letters"
    blanks = len(_BLANK.findall(text.strip()))
    return "blank-lines" if blanks and blanks + 1 >= len(lines) / 12 else "lines"


def _split(text: str, message_break: str) -> list[str]:
    match message_break:
        case "lines":
            return text.split("\n")
        case "blank-lines":
            return _BLANK.split(text)
        case "letters":
            return _split_letters(text)
        case "rules":
            return _RULE.split(text)
    return [text]


def _split_letters(text: str) -> list[str]:
    """Start a letter at each greeting, and at a paragraph after a signature unless it quotes earlier mail."""
    letters: list[list[str]] = [[]]
    signed = after_closing = after_blank = quoting = False
    for line in text.split("\n"):
        if line.strip():
            greets = _line_pattern("greeting").fullmatch(line)
            quotes = _reply_pattern().match(line)
            if not (quotes or quoting) and (greets or (signed and after_blank)):
                letters.append([])
                signed = after_closing = False
            # Under "… wrote:" an earlier mail may follow with no marks, and with a greeting of its own.
            quoting = bool(quotes) and line.rstrip().endswith(":")
            closing = _line_pattern("closing").fullmatch(line)
            signed = signed or after_closing or bool(closing and re.search(r", *\w", line))
            after_closing = bool(closing)
        after_blank = not line.strip()
        letters[-1].append(line)
    return ["\n".join(lines) for lines in letters]
