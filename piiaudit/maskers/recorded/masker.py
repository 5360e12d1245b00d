"""The `recorded:FILE` masker, which reads the results of a masker that was run elsewhere on exported sentences."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, quoted, read_bytes
from piiaudit.maskers.base import Failure, Identity, Result, Traits
from piiaudit.maskers.kind import Form, Kind
from piiaudit.maskers.offset_warnings import OffsetWarnings
from piiaudit.maskers.offsets import OFFSETS, TOP_SCORE, checked_spans, recorded_scale, unit_of
from piiaudit.maskers.options import LABELS, File, Number, Text
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL, is_person
from piiaudit.progress import Progress

if TYPE_CHECKING:
    from piiaudit.maskers.recorded.precomputed_results import PrecomputedResults

VERSION = Text(
    "version",
    label="Version label",
    help="Your label for the release of the masker that gave these results. It tells releases apart in the results.",
    placeholder="Such as 2026-01",
    visitor=True,
)
SHEET = Text("sheet", help="The sheet of a workbook.", visitor=True)
HEADER_ROW = Number("header_row", help="The row with the headings.", low=1, whole=True, visitor=True)
ENCODING = Text("encoding", help="The file's encoding, such as cp1250.", visitor=True)
WHERE = Text("where", help="Read only the rows with this value, as in masker=presidio.", visitor=True)
# Each is named as its field of `ReadingOptions` is.
_READING = (SHEET, HEADER_ROW, ENCODING, WHERE)


class RecordedMasker:
    """A masker that looks each text up in a file of results, by the id that it was exported with."""

    def __init__(self, spec: Spec) -> None:
        self.path = Path(spec.target).expanduser()
        self._unit = unit_of(spec)
        self._top_score = TOP_SCORE.of(spec)
        self._given_labels = LABELS.of(spec)
        self._version = VERSION.of(spec)
        self._reading = {option.name: spec.options[option.name] for option in _READING if spec.options.get(option.name)}
        # Not pinned: the file is read anyway, so a cache would only keep another copy of it.
        title = f"{self.path.stem} ({self._version})" if self._version else self.path.stem
        self.traits = Traits(title, self._given_labels or (USUAL,), batch_size=4096)
        self._offset_warnings = OffsetWarnings(self.traits.title)

    def prepare(self, progress: Progress) -> Identity:
        labels = {detection.label for detection in self.results.detections}
        # Otherwise every name would count as missed.
        if labels and not self._given_labels and not any(map(is_person, labels)):
            raise InputError(
                f"Say which labels in {self.path.name} mark a name (in a spec: ?labels=A,B). "
                f"It has: {abridged_list(sorted(labels), 20)}."
            )
        version = f"{self._version} ({self._digest})" if self._version else self._digest
        settings: dict[str, str] = {"offsets": self._unit, **recorded_scale(self._top_score), **self._reading}
        return Identity("recorded", self.path.name, version, settings)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        missing = Failure(f"{self.path.name} has no result for this sentence.")
        answers = (self.results.answers.get(sentence_id(text), missing) for text in texts)
        results = [
            checked_spans(text, answer, self._unit, self._top_score) if isinstance(answer, list) else answer
            for text, answer in zip(texts, answers, strict=True)
        ]
        self._offset_warnings.observe(texts, results)
        return results

    def notes(self) -> list[str]:
        misplaced = self.results.misplaced
        if not misplaced:
            return self._offset_warnings.notes()
        warning = (
            f"In {self.path.name}, the result for {counted(misplaced, 'sentence')} is another sentence with its name "
            "unmasked, which counts as hidden by a substitute. If the masker substitutes no names, the results have "
            "slipped against their ids, and its miss rates are too low."
        )
        return [*self._offset_warnings.notes(), warning]

    def check_texts(self, texts: Iterable[str]) -> list[str]:
        file = self.path.name
        answers = self.results.answers
        wanted = dict.fromkeys(map(sentence_id, texts))
        missing = [key for key in wanted if key not in answers]
        unknown = [quoted(key, 20) for key in answers if key not in wanted]
        notes = []
        if missing:
            note = f"{file} has no result for {len(missing):,} of {counted(len(wanted), 'sentence')}"
            note += f", which will be unscored (missing ids: {abridged_list(missing, 3)})."
            if len(missing) == len(wanted):
                note += " Choose the names and templates that the sentences were exported with."
            elif self.results.row_per_span:
                note += (
                    " If the masker found nothing in them, add a row with only the id for each:"
                    " until then its miss rates are too low."
                )
            notes.append(note)
        if unknown:
            notes.append(
                f"{file} has {counted(len(unknown), 'unknown id')}, which will be ignored: {abridged_list(unknown, 3)}."
            )
        return notes

    @cached_property
    def results(self) -> "PrecomputedResults":
        from piiaudit.inputs.options import ReadingOptions
        from piiaudit.maskers.recorded.precomputed_results import read_results
        from piiaudit.records import validate_input

        return read_results(self.path, self._digest, validate_input(ReadingOptions, self._reading, self.path.name))

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(read_bytes(self.path)).hexdigest()[:16]


def _is_own_upload(spec: Spec, uploads: Path) -> bool:
    file = Path(spec.target)
    return not spec.options and file.is_absolute() and file.resolve().is_relative_to(uploads.resolve())


_UPLOAD_NOTE = (
    "**2. Upload the results.** They need the column `id`, and either `redacted` (the masked sentence) or "
    '`spans` (such as `[[8, 12, "PERSON", 0.9]]`, and `[]` where nothing was found).'
)

KIND = Kind(
    name="recorded",
    title="File of results",
    build=RecordedMasker,
    about="The results of a masker that was run elsewhere on the output of `piiaudit sentences`.",
    example="recorded:results.csv",
    target=File("FILE", label="File of results", help="the file of results", needed=True),
    options=(VERSION, LABELS, OFFSETS, TOP_SCORE, *_READING),
    precomputed=True,
    open_to_visitors=_is_own_upload,
    forms=(Form("File of results", note=_UPLOAD_NOTE),),
    rank=80,
)
