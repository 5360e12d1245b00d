"""Checks a file's spans against their text, and finds out how its offsets were counted."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from piiaudit.errors import InputError
from piiaudit.inputs.annotated.record import LabelledRange
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.offset_units import LineEnds, Unit, moves_offsets, to_code_points
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import Control, control_for


class Counting(NamedTuple):
    """One way in which an annotation tool may have counted its offsets."""

    unit: Unit
    line_ends: LineEnds
    # Follows the words "The offsets count".
    title: str


AS_GIVEN = "codepoints"
# By the value of --offsets, simplest first.
COUNTINGS = {
    AS_GIVEN: Counting("codepoints", "as written", "every character as one"),
    "utf16": Counting("utf16", "as written", "an emoji as two (UTF-16)"),
    "lf": Counting("codepoints", "lf", "a Windows line end as one character"),
    "crlf": Counting("codepoints", "crlf", "a line end as two characters"),
    "utf16+lf": Counting("utf16", "lf", "an emoji as two (UTF-16) and a Windows line end as one character"),
    "utf16+crlf": Counting("utf16", "crlf", "an emoji and a line end as two characters each"),
    "bytes": Counting("bytes", "as written", "UTF-8 bytes"),
    "bytes+lf": Counting("bytes", "lf", "UTF-8 bytes, with a Windows line end as one"),
    "bytes+crlf": Counting("bytes", "crlf", "UTF-8 bytes, with a line end as two"),
}
# People who mark text with a mouse miss a letter now and then.
_SLOPPY_SHARE = 0.05
_NO_COUNTING = "Neither UTF-16 nor line ends nor UTF-8 bytes"

# The index of a record, and the index of a span in it.
_SpanKey = tuple[int, int]


class ReportedSpan(NamedTuple):
    """A span as the file gives it, perhaps with the text that it should hold."""

    start: int
    end: int
    label: str
    quote: str | None = None

    def could_be_in(self, text: str) -> bool:
        """Say whether the span lies within a text under some way of counting."""
        return 0 <= self.start < self.end <= len(text.encode(errors="replace")) + text.count("\n")


class ReportedText(NamedTuple):
    """A text with one annotator's spans, whose offsets are not checked yet."""

    # Where a person would look for the record.
    place: str
    text: str
    spans: Sequence[ReportedSpan]


class Placement(NamedTuple):
    """Each record's spans in code points, with the notes and the control that say how offsets were counted."""

    spans: list[list[LabelledRange]]
    notes: list[str]
    controls: tuple[Control, ...]


@dataclass
class _CountingTrial:
    """A file's spans under one way of counting, and the faults that they then have."""

    counting: str
    records: Sequence[ReportedText]
    # Without those that do not fit their text.
    spans: dict[_SpanKey, LabelledRange] = field(default_factory=dict)
    # Outside the text, or not what is quoted.
    wrong: set[_SpanKey] = field(default_factory=set)
    # Through a word.
    cutting: set[_SpanKey] = field(default_factory=set)
    # With a space at an edge, which is harmless but speaks against a counting.
    loose: set[_SpanKey] = field(default_factory=set)

    @property
    def title(self) -> str:
        return COUNTINGS[self.counting].title

    def marked_text(self, key: _SpanKey) -> str:
        start, end, _ = self.spans[key]
        return self.records[key[0]].text[start:end]

    def place(self, key: _SpanKey) -> str:
        return self.records[key[0]].place

    def cut_examples(self) -> list[str]:
        return [f"{quoted(self.marked_text(key), 30)} in {self.place(key)}" for key in sorted(self.cutting)]

    def disagreements(self, other: "_CountingTrial") -> list[_SpanKey]:
        """List the spans that mark other words in the other trial. Neither trial may have a wrong span."""
        return [key for key in self.spans if self.marked_text(key).strip() != other.marked_text(key).strip()]


def place_spans(records: Sequence[ReportedText], file: str, counting: str | None) -> Placement:
    """Convert each record's spans to code points. Without a `counting`, the one that fits the spans is found."""
    if counting is not None and counting not in COUNTINGS:
        raise InputError(f"Offsets cannot count {quoted(counting)}. Choose one of {', '.join(COUNTINGS)}.")
    possible = _possible_countings(records)
    if counting is None:
        trials = [_try_counting(records, name) for name in possible]
        best = _unambiguous_counting(trials, file)
    else:
        trials = [_try_counting(records, counting)]
        best = _fewest_faults(trials, file)

    notes = []
    if best.counting != AS_GIVEN:
        notes.append(f"The offsets in {file} count {best.title}, and were corrected.")
    if examples := best.cut_examples():
        notes.append(
            f"Kept as marked, though cutting through a word: {counted(len(examples), 'span')}, "
            f"{abridged_list(examples)}."
        )

    spans: list[list[LabelledRange]] = [[] for _ in records]
    for (record_index, _), span in best.spans.items():
        spans[record_index].append(span)
    titles = {name: COUNTINGS[name].title for name in (*possible, best.counting)}
    return Placement(spans, notes, control_for("offsets", "Offsets count", titles, best.counting))


def _possible_countings(records: Sequence[ReportedText]) -> list[str]:
    """List the countings that could give different spans in this file, simplest first."""
    texts = [record.text for record in records if record.spans]
    rules: tuple[Unit | LineEnds, ...] = ("utf16", "bytes", "lf", "crlf")
    relevant = {"codepoints", "as written"}
    relevant.update(rule for rule in rules if any(moves_offsets(text, rule) for text in texts))
    return [name for name, counting in COUNTINGS.items() if {counting.unit, counting.line_ends} <= relevant]


def _try_counting(records: Sequence[ReportedText], counting: str) -> _CountingTrial:
    trial = _CountingTrial(counting, records)
    for record_index, record in enumerate(records):
        spans = _fitting_spans(record, COUNTINGS[counting])
        joints = {start for start, _, _ in spans.values()} & {end for _, end, _ in spans.values()}
        for span_index, reported in enumerate(record.spans):
            key = (record_index, span_index)
            if span_index not in spans:
                trial.wrong.add(key)
                continue
            trial.spans[key] = spans[span_index]
            marked = trial.marked_text(key)
            if reported.quote is not None and _comparable(reported.quote) != _comparable(marked):
                trial.wrong.add(key)
            elif reported.quote is None and _cuts_a_word(record.text, spans[span_index], joints):
                trial.cutting.add(key)
            elif marked != marked.strip() and marked != reported.quote:
                trial.loose.add(key)
    return trial


def _fitting_spans(record: ReportedText, counting: Counting) -> dict[int, LabelledRange]:
    """Return, by their index in the record, the spans that start and end between characters of its text."""
    offsets = {offset for span in record.spans for offset in (span.start, span.end)}
    indexes = to_code_points(record.text, offsets, counting.unit, counting.line_ends)
    return {
        span_index: (indexes[span.start], indexes[span.end], span.label)
        for span_index, span in enumerate(record.spans)
        if span.start < span.end and span.start in indexes and span.end in indexes
    }


def _comparable(text: str) -> str:
    """Even out white space, since Label Studio's quotes have single spaces and spell a line end with a backslash."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\\n", " ").split())


def _cuts_a_word(text: str, span: LabelledRange, joints: set[int]) -> bool:
    """Say whether a span starts or ends inside a word.

    Two spans may meet there, at one of the `joints`, as in a user name. A genitive may follow with no apostrophe.
    """
    start, end, _ = span
    is_genitive = text[end : end + 1] == "s" and not text[end + 1 : end + 2].isalpha()
    edges = [start] if is_genitive else [start, end]
    return any(_is_inside_word(text, edge) and edge not in joints for edge in edges)


def _is_inside_word(text: str, index: int) -> bool:
    """Judge by digits and letters with case only: most other scripts have no spaces, or join particles to a name."""
    before, after = text[index - 1 : index], text[index : index + 1]
    return (
        (before.isdigit() and after.isdigit())
        or (before.isupper() and after.isupper())
        or ((before.isupper() or before.islower()) and after.islower())
    )


def _unambiguous_counting(trials: list[_CountingTrial], file: str) -> _CountingTrial:
    """Return the one trial that explains the spans. Raises a `Question` if it is in doubt."""
    best = _fewest_faults(trials, file)
    _check_cuts(best, trials, file)
    _check_rivals(best, trials, file)
    return best


def _fewest_faults(trials: list[_CountingTrial], file: str) -> _CountingTrial:
    """Return the trial that fits best, or refuse the file if even that one has a wrong span."""
    best = min(trials, key=lambda trial: (len(trial.wrong), len(trial.cutting)))
    if not best.wrong:
        return best
    key = min(best.wrong)
    record = best.records[key[0]]
    span = record.spans[key[1]]
    if key in best.spans:
        fault = f"holds {quoted(best.marked_text(key))}, not {quoted(span.quote or '')}"
    else:
        fault = f"does not fit a text of {len(record.text):,} characters"
    sentences = [f"{file}, {record.place}: the span from {span.start} to {span.end} {fault}."]
    if len(best.wrong) > 1:
        sentences.append(f"So it is with {counted(len(best.wrong) - 1, 'other span')}.")
    if len(trials) > 1:
        sentences.append(f"{_NO_COUNTING} explain every span.")
    sentences.append("Count characters from 0, and end one past the last.")
    raise InputError(" ".join(sentences))


def _check_cuts(best: _CountingTrial, trials: list[_CountingTrial], file: str) -> None:
    """Ask about spans that cut through words, unless they are a few slips of the mouse.

    A cut that another counting mends is no slip: then the file counts in two ways.
    """
    is_mendable = any(best.cutting - other.cutting - other.wrong - other.loose for other in trials)
    if is_mendable or len(best.cutting) > _SLOPPY_SHARE * len(best.spans):
        raise question(
            file,
            f"Spans cut through words ({len(best.cutting):,} of {len(best.spans):,}): "
            f"{abridged_list(best.cut_examples(), 3)}. {_NO_COUNTING} explain them all. Correct the offsets, unless "
            "the spans are meant so.",
            "offsets",
            {best.counting: "Keep the spans as they are"},
        )


def _rivals(best: _CountingTrial, trials: list[_CountingTrial]) -> list[_CountingTrial]:
    """List the other trials that fit as well as the best, and not by mere chance."""
    return [
        trial
        for trial in trials
        if trial is not best
        and not trial.wrong
        and not _may_fit_by_chance(trial)
        and trial.cutting <= best.cutting
        and len(trial.loose) <= len(best.loose)
    ]


def _may_fit_by_chance(trial: _CountingTrial) -> bool:
    """Say whether a counting is too unlikely to be asked about when a simpler one fits too."""
    counting = COUNTINGS[trial.counting]
    if counting.line_ends == "crlf":
        return True  # line ends that the text does not show need evidence
    if counting.unit != "bytes":
        return False
    # Stray spaces come from marking with a mouse, and such tools do not count bytes.
    has_stray_spaces = bool(trial.loose)
    # A Korean name of three characters is as long as one character's bytes.
    marks_a_lone_character = any(len(text) == 1 and not text.isascii() for text in map(trial.marked_text, trial.spans))
    return has_stray_spaces or marks_a_lone_character


def _check_rivals(best: _CountingTrial, trials: list[_CountingTrial], file: str) -> None:
    """Ask which text is marked, if countings that fit equally well disagree.

    In a script without spaces, a span that is shifted by an emoji looks as good as a right one.
    """
    rivals = _rivals(best, trials)
    disputed = [key for rival in rivals for key in best.disagreements(rival)]
    if not disputed:
        return
    trial_by_text: dict[str, _CountingTrial] = {}
    for trial in (best, *rivals):
        trial_by_text.setdefault(trial.marked_text(disputed[0]).strip(), trial)
    answers = {trial.counting: f"{quoted(text, 30)}, counting {trial.title}" for text, trial in trial_by_text.items()}
    ways = "two ways" if len(answers) == 2 else "several ways"
    asked = f"In {best.place(disputed[0])}, the offsets can be counted in {ways}. Which text is marked?"
    raise question(file, asked, "offsets", answers)
