"""Parting plain text into messages."""

import re
from functools import cache

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.message_words import pattern
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.texts import TextReading, offer

BREAKS = {
    "lines": "One on each line",
    "blank-lines": "Parted by empty lines",
    "letters": "From greeting to signature",
    "rules": "Parted by lines such as -----",
    "none": "All one message",
}
# Two dashes start a signature.
_RULE = re.compile(r"^[ \t]*(?:-{3,}|={3,}|\*{3,}|_{3,}|#{3,}|~{3,}|\f)[ \t]*$", re.MULTILINE)
_BLANK = re.compile(r"\n(?:[ \t]*\n)+")


@cache
def _line(kind: str) -> re.Pattern[str]:
    """A line that is nothing but a greeting or a closing, with perhaps a name."""
    name = r"(?:,? +[^\s,!?:]+){0,4}" if kind == "greeting" else r"(?:, *\S+)?"
    return re.compile(rf"[ \t]*{pattern(kind)}{name} *[,!.:]? *")


@cache
def _reply() -> re.Pattern[str]:
    return re.compile(rf" *>|.*{pattern('wrote')}.*: *$|-- *$|-+ ?\w+ \w+ ?-+$|(?i:p\.?s\b|sent from)")


def read_plain(text: str, file: str, chosen: str | None) -> Messages:
    if chosen and chosen not in BREAKS:
        raise InputError(f"--message-break is one of {', '.join(BREAKS)}, not {quoted(chosen)}.")
    way = chosen or _usual_break(text)
    texts = [message for message in _parted(text, way) if message.strip()]
    sentence = f"{counted(len(texts), 'message')} from {file}, {BREAKS[way].lower()}."
    return Messages(texts, TextReading(sentence, offer("message_break", "Messages", BREAKS, way)))


def _usual_break(text: str) -> str:
    lines = [line for line in text[:200_000].split("\n") if line.strip()]
    rules = len(_RULE.findall(text[:200_000].strip("-=*_#~\n ")))
    greetings, closings = (sum(bool(_line(kind).fullmatch(line)) for line in lines) for kind in ("greeting", "closing"))
    if rules and rules >= max(greetings / 2, len(lines) / 40):
        return "rules"
    # In a list of chat lines, a few are only "hi" or "thanks".
    if min(greetings, closings) >= max(1, len(lines) / 25):
        return "letters"
    blanks = len(_BLANK.findall(text[:200_000].strip()))
    return "blank-lines" if blanks and blanks + 1 >= len(lines) / 12 else "lines"


def _parted(text: str, way: str) -> list[str]:
    if way == "letters":
        return _letters(text)
    return [text] if way == "none" else text.split("\n") if way == "lines" else _BY[way].split(text)


_BY = {"rules": _RULE, "blank-lines": _BLANK}


def _letters(text: str) -> list[str]:
    """A greeting starts one. So does a paragraph after a signature, unless it quotes an earlier mail."""
    letters: list[list[str]] = [[]]
    signed = closed = ended = quoting = False
    for line in text.split("\n"):
        if line.strip():
            greets, quotes = _line("greeting").fullmatch(line), _reply().match(line)
            if not (quotes or quoting) and (greets or (signed and ended)):
                letters.append([])
                signed = closed = False
            # Under "… wrote:" an earlier mail may follow with no marks, and with a greeting of its own.
            quoting = bool(quotes) and line.rstrip().endswith(":")
            closing = _line("closing").fullmatch(line)
            signed = signed or closed or bool(closing and re.search(r", *\w", line))
            closed = bool(closing)
        ended = not line.strip()
        letters[-1].append(line)
    return ["\n".join(lines) for lines in letters]
