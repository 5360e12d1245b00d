"""Checking spans against their text, and finding out how a file's offsets were counted."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.errors import InputError
from piiaudit.inputs.annotated.record import Span
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.texts import Control, offer, question

AS_GIVEN = "codepoints"
COUNTINGS = {
    AS_GIVEN: "every character as one",
    "utf16": "an emoji as two (UTF-16)",
    "lf": "a Windows line end as one character",
    "crlf": "a line end as two characters",
    "utf16+lf": "an emoji as two (UTF-16) and a Windows line end as one character",
    "utf16+crlf": "an emoji and a line end as two characters each",
}
# What each of these does not count as it stands.
_UNEVEN = {AS_GIVEN: r"\A(?!)", "utf16": "[\U00010000-\U0010ffff]", "lf": "\r\n", "crlf": "(?<!\r)\n"}
# People who mark text with a mouse miss a letter now and then.
_SLOPPY_SHARE = 0.05


class ReportedSpan(NamedTuple):
    """A span as the file gives it, perhaps with the text that it should hold."""

    start: int
    end: int
    label: str
    quote: str | None = None


class ReportedText(NamedTuple):
    # Where a person would look for the record.
    place: str
    text: str
    marks: Sequence[ReportedSpan]


class Placement(NamedTuple):
    spans: list[list[Span]]
    notes: list[str]
    controls: tuple[Control, ...]


class _Trial(NamedTuple):
    """The file under one way of counting. The sets hold positions: of a record, and of a mark in it."""

    spans: list[list[Span | None]]
    # Outside the text, or not what is quoted.
    wrong: set[tuple[int, int]]
    cutting: set[tuple[int, int]]
    # With a space at an edge, which is harmless but speaks against a counting.
    loose: set[tuple[int, int]]


def placed(records: Sequence[ReportedText], file: str, counting: str | None) -> Placement:
    """Each record's spans in code points. Without `counting`, the spans tell."""
    if counting not in (None, *COUNTINGS):
        raise InputError(f"Offsets cannot count {quoted(counting or '')}. Choose one of {', '.join(COUNTINGS)}.")
    possible = _that_differ(records)
    trials = {way: _try(records, way) for way in ([counting] if counting else possible)}
    best = min(trials, key=lambda way: (len(trials[way].wrong), len(trials[way].cutting)))
    trial = trials[best]
    if trial.wrong:
        raise _misplaced(records, file, trial, tried=len(trials) > 1)
    if counting is None:
        _check_cuts(records, file, trials, best)
        _check_rivals(records, file, trials, best)
    notes = [] if best == AS_GIVEN else [f"The offsets in {file} count {COUNTINGS[best]}, and were corrected."]
    if trial.cutting:
        examples = [_example(records, trial, at) for at in sorted(trial.cutting)]
        notes.append(
            f"Kept as marked, though cutting through a word: {counted(len(examples), 'span')}, {some(examples)}."
        )
    ways = {way: COUNTINGS[way] for way in (*possible, best)}
    spans = [[span for span in spans if span] for spans in trial.spans]
    return Placement(spans, notes, offer("offsets", "Offsets count", ways, best))


def _that_differ(records: Sequence[ReportedText]) -> list[str]:
    """The countings that could move a span of this file, simplest first."""
    texts = [record.text for record in records if record.marks]
    present = {part for part, uneven in _UNEVEN.items() if any(re.search(uneven, text) for text in texts)}
    return [way for way in COUNTINGS if way == AS_GIVEN or present.issuperset(way.split("+"))]


def _try(records: Sequence[ReportedText], counting: str) -> _Trial:
    trial = _Trial([], set(), set(), set())
    for number, (_, text, marks) in enumerate(records):
        index = _locate(text, counting, {at for mark in marks for at in (mark.start, mark.end)})
        spans = [
            (index[start], index[end], label) if start < end and start in index and end in index else None
            for start, end, label, _ in marks
        ]
        trial.spans.append(spans)
        joints = {span[0] for span in spans if span} & {span[1] for span in spans if span}
        for position, (span, mark) in enumerate(zip(spans, marks, strict=True)):
            held = text[span[0] : span[1]] if span else ""
            if span is None or (mark.quote is not None and _plain(mark.quote) != _plain(held)):
                trial.wrong.add((number, position))
            elif mark.quote is None and _cuts(text, span, joints):
                trial.cutting.add((number, position))
            elif held != held.strip() and held != mark.quote:
                trial.loose.add((number, position))
    return trial


def _locate(text: str, counting: str, offsets: set[int]) -> dict[int, int]:
    """The code point of each offset that lies between two characters of the text."""
    uneven = "|".join(_UNEVEN[part] for part in counting.split("+"))
    matches = re.finditer(uneven, text)
    located, shift, match = {}, 0, next(matches, None)
    for offset in sorted(offsets):
        while match and match.start() + shift < offset:
            shift += -1 if match[0] == "\r\n" else 1
            end, match = match.end(), next(matches, None)
            if end + shift > offset:
                break
        else:
            if 0 <= offset - shift <= len(text):
                located[offset] = offset - shift
    return located


def _plain(text: str) -> str:
    """Label Studio's quotes have single spaces, and spell a line end with a backslash."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\\n", " ").split())


def _cuts(text: str, span: Span, joints: set[int]) -> bool:
    """Two spans may meet inside a word, as in a user name, and a genitive may follow with no apostrophe."""
    start, end, _ = span
    genitive = text[end : end + 1] == "s" and not text[end + 1 : end + 2].isalpha()
    return any(_in_a_word(text, at) and at not in joints for at in ([start] if genitive else [start, end]))


def _in_a_word(text: str, at: int) -> bool:
    """Only digits and letters with case tell: most other scripts have no spaces, or join particles to a name."""
    before, after = text[at - 1 : at], text[at : at + 1]
    return (
        (before.isdigit() and after.isdigit())
        or (before.isupper() and after.isupper())
        or ((before.isupper() or before.islower()) and after.islower())
    )


def _misplaced(records: Sequence[ReportedText], file: str, trial: _Trial, tried: bool) -> InputError:
    number, position = min(trial.wrong)
    (place, text, marks), span = records[number], trial.spans[number][position]
    start, end, _, quote = marks[position]
    if span is None:
        fault = f"does not fit a text of {len(text):,} characters"
    else:
        fault = f"holds {quoted(text[span[0] : span[1]])}, not {quoted(quote or '')}"
    others = f" So it is with {counted(len(trial.wrong) - 1, 'other span')}." if len(trial.wrong) > 1 else ""
    return InputError(
        f"{file}, {place}: the span from {start} to {end} {fault}.{others} "
        + "Neither UTF-16 nor line ends explain every span. " * tried
        + "Count characters from 0, and end one past the last."
    )


def _check_cuts(records: Sequence[ReportedText], file: str, trials: dict[str, _Trial], best: str) -> None:
    """A cut that another counting mends is no slip of the mouse: then the file counts in two ways."""
    cutting, spans = trials[best].cutting, sum(len(record.marks) for record in records)
    mendable = any(cutting - other.cutting - other.wrong - other.loose for other in trials.values())
    if mendable or len(cutting) > _SLOPPY_SHARE * spans:
        examples = some([_example(records, trials[best], at) for at in sorted(cutting)], 3)
        raise question(
            file,
            f"Spans cut through words ({len(cutting):,} of {spans:,}): {examples}. Neither UTF-16 nor line "
            "ends explain them all. Correct the offsets, unless the spans are meant so.",
            "offsets",
            {best: "Keep the spans as they are"},
        )


def _check_rivals(records: Sequence[ReportedText], file: str, trials: dict[str, _Trial], best: str) -> None:
    """In a script without spaces, a span that is shifted by an emoji looks as good as a right one."""
    trial = trials[best]
    for way, other in trials.items():
        # Line ends that the text does not show need evidence.
        if "crlf" in way or other.wrong or other.cutting - trial.cutting or len(other.loose) > len(trial.loose):
            continue
        for number, (spans, others) in enumerate(zip(trial.spans, other.spans, strict=True)):
            place, text, _ = records[number]
            for span, rival in zip(spans, others, strict=True):
                held = [text[each[0] : each[1]].strip() for each in (span, rival) if each]
                if held[0] != held[1]:
                    answers = {
                        each: f"{quoted(words, 30)}, counting {COUNTINGS[each]}"
                        for each, words in zip((best, way), held, strict=True)
                    }
                    raise question(
                        file,
                        f"In {place}, the offsets can be counted in two ways. Which text is marked?",
                        "offsets",
                        answers,
                    )


def _example(records: Sequence[ReportedText], trial: _Trial, at: tuple[int, int]) -> str:
    start, end, _ = trial.spans[at[0]][at[1]] or (0, 0, "")
    return f"{quoted(records[at[0]].text[start:end], 30)} in {records[at[0]].place}"
