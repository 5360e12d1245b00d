"""The `recipe:FILE` masker, which joins up to three maskers and says what to hide of each."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure, Identity, Result, Span
from piiaudit.maskers.by_language import is_by_language
from piiaudit.maskers.composite import CompositeMasker, PartTexts
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.options import File
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import EVERY, is_person
from piiaudit.progress import Progress

if TYPE_CHECKING:
    from piiaudit.maskers.recipe.file import Part, RecipeFile

NAME = "recipe"
FILE = File("FILE", types=("toml",), label="Recipe", help="the recipe's TOML file", needed=True)
# What a recipe reports has passed its own thresholds, and an audit's must not drop it again.
_SCORE = 1.0


def is_recipe(spec: str) -> bool:
    """Say whether a spec names a recipe."""
    return Spec.parse(spec).kind == NAME


def read_recipe_of(spec: Spec) -> "RecipeFile":
    """Read the file that a recipe's spec names."""
    from piiaudit.maskers.recipe.file import read_recipe

    return read_recipe(FILE.read(spec.target))


class RecipeMasker(CompositeMasker):
    """A masker that gives every text to all its parts, and returns the spans that the recipe says to hide."""

    def __init__(self, spec: Spec) -> None:
        from piiaudit.maskers.export_runtime.hiding import DenyList

        file = read_recipe_of(spec)
        self._recipe = file.recipe
        self._denied = file.denied()
        self._deny_list = DenyList(self._denied) if self._denied else None
        self._steps = list(zip(file.specs(to_run=True), self._recipe.parts, strict=True))
        super().__init__(part_spec for part_spec, _ in self._steps)
        self._label_notes: list[str] = []
        parts = [part.traits for part in self._parts.values()]
        speeds = self._speeds()
        combined = self._combined_traits(
            title=self._recipe.title or f"Recipe: {' + '.join(part.title for part in parts)}",
            # The parts take turns, so their times for a sentence add up.
            per_second=1 / sum(1 / speed for speed in speeds) if speeds else None,
            prompt="\n\n".join(part.prompt for part in parts if part.prompt),
        )
        self.traits = replace(combined, person_labels=(EVERY, *combined.person_labels))

    def prepare(self, progress: Progress) -> Identity:
        prepared = {spec: part.prepare(progress) for spec, part in self._parts.items()}
        identities = [prepared[spec] for spec, _ in self._steps]
        options: dict[str, str] = {}
        for number, ((spec, part), identity) in enumerate(zip(self._steps, identities, strict=True), 1):
            hiding_options = {
                "hidden labels": ",".join(self._labels_to_hide(spec, part)),
                "hidden from score": repr(part.threshold),
            }
            options |= {f"{number}.{name}": value for name, value in (identity.options | hiding_options).items()}
        if self._recipe.whole_words:
            options["whole words"] = "yes"
        if self._denied:
            options["deny list"] = hashlib.sha256(repr(sorted(set(self._denied))).encode()).hexdigest()[:12]
        models = " + ".join(f"{identity.kind} {identity.model}" for identity in identities)
        return Identity(NAME, models, "; ".join(identity.version or "not given" for identity in identities), options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        answers = self._detect_by_part(texts)
        return [
            self._combine(str(text), [answers[spec][index] for spec, _ in self._steps])
            for index, text in enumerate(texts)
        ]

    def notes(self) -> list[str]:
        return [*super().notes(), *self._label_notes]

    def denied(self) -> list[str]:
        return [*super().denied(), *self._denied]

    def _assign_texts(self, texts: Sequence[str]) -> list[PartTexts]:
        """Every part gets every text. Only a masker for each language gets them with their languages attached."""
        plain_texts = [str(text) for text in texts]
        return [(spec, dict(enumerate(texts if is_by_language(spec) else plain_texts))) for spec in self._parts]

    def _labels_to_hide(self, spec: str, part: "Part") -> tuple[str, ...]:
        if part.labels == "all":
            return (EVERY,)
        return part.labels or self._parts[spec].traits.person_labels

    def _combine(self, text: str, answers: list[Result]) -> Result:
        """Make one result of the parts' answers for a text."""
        # One without a reply comes first, since it is tried again.
        if failures := [answer for answer in answers if isinstance(answer, Failure)]:
            return min(failures, key=lambda failure: failure.reply is not None)
        spans: list[Span] = []
        for (spec, part), answer in zip(self._steps, answers, strict=True):
            if not isinstance(answer, list):
                return self._rewritten(spec, answer)
            labels = self._labels_to_hide(spec, part)
            spans += [span for span in answer if is_person(span.label, labels) and span.score >= part.threshold]
            self._note_unhidden_name_labels(spec, labels, answer)
        if self._deny_list:
            spans += [Span(start, end, "PERSON", _SCORE) for start, end in self._deny_list.find(text)]
        if self._recipe.whole_words and spans:
            spans = _widen_to_whole_words(text, spans)
        return sorted({span._replace(score=_SCORE) for span in spans})

    def _rewritten(self, spec: str, answer: Result) -> Result:
        """Pass on a part's rewritten text, which is possible only if the recipe adds nothing to that part."""
        (_, part), *others = self._steps
        if others or self._recipe.whole_words or self._denied or part.threshold or part.labels not in (None, "all"):
            raise MaskerError(
                f"{self._parts[spec].traits.title} returns rewritten text, without places, labels or scores, so a "
                "recipe can only use it alone and as it is. Have it return what it finds, as with reply=names."
            )
        return answer

    def _note_unhidden_name_labels(self, spec: str, labels: Sequence[str], answer: list[Span]) -> None:
        """A slip such as Person for PERSON would otherwise look like a poor masker."""
        traits = self._parts[spec].traits
        for label in {span.label for span in answer if is_person(span.label, traits.person_labels)}:
            chosen = (self._labels_to_hide(spec, part) for other, part in self._steps if other == spec)
            if not is_person(label, labels) and not any(is_person(label, step_labels) for step_labels in chosen):
                note = f"The recipe does not hide the label “{label}”, which {traits.title} gives to names."
                if note not in self._label_notes:
                    self._label_notes.append(note)


def _widen_to_whole_words(text: str, spans: list[Span]) -> list[Span]:
    from piiaudit.maskers.export_runtime.hiding import whole_words

    widened = whole_words(text, [(span.start, span.end) for span in spans])
    return [span._replace(start=start, end=end) for span, (start, end) in zip(spans, widened, strict=True)]


def _is_own_upload(spec: Spec, uploads: Path) -> bool:
    def is_uploaded(file: Path) -> bool:
        return file.is_absolute() and "\0" not in str(file) and file.resolve().is_relative_to(uploads.resolve())

    return is_uploaded(Path(spec.target)) and all(map(is_uploaded, _further_files(spec)))


def _further_files(spec: Spec) -> list[Path]:
    file = read_recipe_of(spec)
    return [*filter(None, [file.deny_file]), *file.model_files()]


KIND = Kind(
    name=NAME,
    title="Recipe",
    build=RecipeMasker,
    about="Up to three maskers joined, with the labels to hide. `piiaudit fix`, or Fix in the app, finds one.",
    example="recipe:recipe.toml",
    target=FILE,
    parts=lambda spec: read_recipe_of(spec).specs(),
    takes_languages=True,
    further_files=_further_files,
    open_to_visitors=_is_own_upload,
    rank=85,
)
