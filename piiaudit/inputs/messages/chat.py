"""Splits a chat log into its messages, each of which starts on a line with a time and a sender.

No app or language is known by name. A log is recognised by the layout that most of its lines open with.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_DATE = r"\d{1,4}(?: ?[./-] ?\d{1,2} ?[./-] ?|年\d{1,2}月)\d{1,4}[.日]?"
_TIME = r"\d{1,2}(?:[:.h]| h )\d\d(?:[:.]\d\d)?"
# Beside a date and a time stand words such as "PM", "à", "klo" or "下午".
_WORDS = r"[^\d\[\]():<>]{0,16}?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b|Z| ?[+-]\d\d:?\d\d)?"
# How a line may open, in the order in which these are tried.
_STAMPS = {
    "date in brackets": rf"[\[(](?:{_DATE}{_WORDS}{_TIME}|{_WORDS}{_TIME}{_WORDS}{_DATE})[^\])]{{0,16}}[\])]",
    "time in brackets": rf"[\[(]{_WORDS}{_TIME}[^\])]{{0,16}}[\])]",
    "date and dash": rf"{_DATE}{_WORDS}{_TIME}{_WORDS} [-–] ",
    "time, date and dash": rf"{_TIME}{_WORDS}(?:{_DATE}|\d{{1,2}}\b){_WORDS} [-–] ",
    "date": rf"(?:{_DATE}|[^\W\d]{{3}} +\d{{1,2}}){_WORDS}{_CLOCK}[,:]?(?=\s)",
    "time": rf"{_CLOCK}(?: [-–])?(?=\s)",
    "sender first": rf"\[?(?P<sender>[^\[\]:,]{{1,40}}?)[\],] \[(?:{_DATE})?{_WORDS}{_TIME}[^\]]{{0,16}}\]",
}
_OPENINGS = {layout: re.compile(rf" *{stamp}[ \t]*") for layout, stamp in _STAMPS.items()}
# These may as well open a line of notes, as in "10:02 Called Ada: no answer".
_PLAIN_LAYOUTS = ("date", "time")
_NICK = r"<[ @+%~&]?(?P<nick>[^\s<>][^<>=]{0,39})>:?(?:[ \t]|$)"
_SENDER = re.compile(rf"{_NICK}|[@~ ]*(?P<name>[^\s:：\"“«*=!-][^\t:：\"“«]{{0,59}}?) ?(?::(?:[ \t]|$)|：|\t)")
_STARTS_WITH_NICK = re.compile(_NICK)
_MOST_WORDS_IN_SENDER = 6
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|\w\[\d+\]")
# Phones put direction marks and narrow spaces into times and numbers. Each becomes one space, so offsets hold.
_AS_SPACES = dict.fromkeys(map(ord, "\xa0\u202f\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\u061c"), " ")
_LONGEST_OPENING = 160
_LINES_SAMPLED = 2_000


class Turn(NamedTuple):
    """One message of a chat. A notice, such as that somebody has joined, has no sender."""

    sender: str
    text: str


class ChatLayout:
    """The way in which the messages of one log open, found from its first lines."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._sample = [line for line in lines[:_LINES_SAMPLED] if line.strip()]
        stamps = Counter(_stamp_layout(_opening(line)) for line in self._sample)
        del stamps[""]
        nicks = sum(bool(_STARTS_WITH_NICK.match(line)) for line in self._sample)
        self._has_only_nicks = nicks > stamps.total()
        # Empty for a log without times.
        self._stamp = "" if self._has_only_nicks or not stamps else stamps.most_common(1)[0][0]

    def turn_at(self, line: str) -> Turn | None:
        """Return the message that a line starts, or None if it only continues one."""
        opening = _opening(line)
        start = 0
        if self._stamp:
            stamp = _OPENINGS[self._stamp].match(opening)
            if stamp is None:
                return None
            start = stamp.end()
            if self._stamp == "sender first":
                return Turn(stamp["sender"], line[start:])
        label = (_STARTS_WITH_NICK if self._has_only_nicks else _SENDER).match(opening, start)
        words = (label["nick"] or label["name"]).split() if label else []
        if label and len(words) <= _MOST_WORDS_IN_SENDER:
            return Turn(" ".join(words), line[label.end() :])
        return Turn("", line[start:]) if self._stamp else None

    def is_plainly_chat(self) -> bool:
        """Say whether the text is a chat log, and not a server's log, timed notes or prose that quotes a chat."""
        if not (self._stamp or self._has_only_nicks):
            return False
        turns = [self.turn_at(line) for line in self._sample]
        senders = [turn.sender for turn in turns if turn and turn.sender]
        started = sum(turn is not None for turn in turns)
        if len(senders) < max(2, started / 4) or 2 * sum(bool(_LOG_LEVEL.search(name)) for name in senders) > started:
            return False
        if self._has_only_nicks:  # or else these are tags
            return 2 * started > len(turns) and not any(f"</{senders[0]}>" in line for line in self._sample)
        has_nicks = any(f"{senders[0]}>" in line for line in self._sample)
        if self._stamp in _PLAIN_LAYOUTS and not has_nicks and 3 * len(set(senders)) > 2 * len(senders):
            return False
        return turns[0] is not None or 2 * started > len(turns)


def _opening(line: str) -> str:
    opening = line[:_LONGEST_OPENING]
    return opening if opening.isascii() else opening.translate(_AS_SPACES)


def _stamp_layout(opening: str) -> str:
    """Return the key of `_STAMPS` that a line opens with, or ""."""
    return next((layout for layout, pattern in _OPENINGS.items() if pattern.match(opening)), "")


def split_turns(text: str) -> list[Turn]:
    """Split a chat log into its messages. Any text above the first is a message without a sender."""
    lines = text.split("\n")
    layout = ChatLayout(lines)
    turns: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        if turn := layout.turn_at(line):
            turns.append((turn.sender, [turn.text]))
        else:
            turns[-1][1].append(line)
    return [Turn(sender, "\n".join(message_lines).strip("\n")) for sender, message_lines in turns]
