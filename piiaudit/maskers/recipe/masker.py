"""Up to three maskers joined, with what to hide of each: `recipe:FILE`."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure, Identity, Result, Span
from piiaudit.maskers.by_language import is_by_language
from piiaudit.maskers.composite import CompositeMasker, Share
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
    return Spec.parse(spec).kind == NAME


def read(spec: Spec) -> "RecipeFile":
    from piiaudit.maskers.recipe.file import read_recipe

    return read_recipe(FILE.read(spec.target))


class RecipeMasker(CompositeMasker):
    def __init__(self, spec: Spec) -> None:
        from piiaudit.maskers.export_runtime.hiding import DenyList

        file = read(spec)
        self._recipe, self._denied = file.recipe, file.denied()
        self._deny_list = DenyList(self._denied) if self._denied else None
        self._steps = list(zip(file.specs(to_run=True), self._recipe.parts, strict=True))
        super().__init__(part for part, _ in self._steps)
        self._passed_over: dict[str, None] = {}
        traits = [part.traits for part in self._parts.values()]
        speeds = [one.per_second for one in traits]
        together = self._together(
            self._recipe.title or f"Recipe: {' + '.join(one.title for one in traits)}",
            1 / sum(1 / speed for speed in filter(None, speeds)) if all(speeds) else None,
            "\n\n".join(one.prompt for one in traits if one.prompt),
        )
        self.traits = replace(together, person_labels=(EVERY, *together.person_labels))

    def prepare(self, progress: Progress) -> Identity:
        prepared = {spec: part.prepare(progress) for spec, part in self._parts.items()}
        found = [prepared[spec] for spec, _ in self._steps]
        options: dict[str, str] = {}
        for number, ((spec, part), identity) in enumerate(zip(self._steps, found, strict=True), 1):
            own = {"hidden labels": ",".join(self._labels(spec, part)), "hidden from score": repr(part.threshold)}
            options |= {f"{number}.{name}": value for name, value in (identity.options | own).items()}
        if self._recipe.whole_words:
            options["whole words"] = "yes"
        if self._denied:
            options["deny list"] = hashlib.sha256(repr(sorted(set(self._denied))).encode()).hexdigest()[:12]
        models = " + ".join(f"{one.kind} {one.model}" for one in found)
        return Identity(NAME, models, "; ".join(one.version or "not given" for one in found), options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        answers = self._answers(texts)
        return [
            self._joined(str(text), [answers[spec][place] for spec, _ in self._steps])
            for place, text in enumerate(texts)
        ]

    def notes(self) -> list[str]:
        return [*super().notes(), *self._passed_over]

    def denied(self) -> list[str]:
        return [*super().denied(), *self._denied]

    def _shares(self, texts: Sequence[str]) -> list[Share]:
        return [(spec, dict(enumerate(texts if is_by_language(spec) else map(str, texts)))) for spec in self._parts]

    def _labels(self, spec: str, part: "Part") -> tuple[str, ...]:
        return (EVERY,) if part.labels == "all" else part.labels or self._parts[spec].traits.person_labels

    def _joined(self, text: str, answers: list[Result]) -> Result:
        from piiaudit.maskers.export_runtime.hiding import whole_words

        # One without a reply comes first, since it is tried again.
        if failures := [answer for answer in answers if isinstance(answer, Failure)]:
            return min(failures, key=lambda failure: failure.reply is not None)
        spans: list[Span] = []
        for (spec, part), answer in zip(self._steps, answers, strict=True):
            if not isinstance(answer, list):
                return self._rewritten(spec, answer)
            labels = self._labels(spec, part)
            spans += [span for span in answer if is_person(span.label, labels) and span.score >= part.threshold]
            self._note_names_left(spec, labels, answer)
        if self._deny_list:
            spans += [Span(*found, "PERSON", _SCORE) for found in self._deny_list.find(text)]
        places = [(span.start, span.end) for span in spans]
        places = whole_words(text, places) if self._recipe.whole_words and places else places
        return sorted({Span(*place, span.label, _SCORE) for place, span in zip(places, spans, strict=True)})

    def _rewritten(self, spec: str, answer: Result) -> Result:
        (_, part), *others = self._steps
        if others or self._recipe.whole_words or self._denied or part.threshold or part.labels not in (None, "all"):
            raise MaskerError(
                f"{self._parts[spec].traits.title} returns rewritten text, without places, labels or scores, so a "
                "recipe can only use it alone and as it is. Have it return what it finds, as with reply=names."
            )
        return answer

    def _note_names_left(self, spec: str, labels: Sequence[str], answer: list[Span]) -> None:
        """A slip such as Person for PERSON would otherwise look like a poor masker."""
        traits = self._parts[spec].traits
        for label in {span.label for span in answer if is_person(span.label, traits.person_labels)}:
            chosen = (self._labels(spec, part) for other, part in self._steps if other == spec)
            if not is_person(label, labels) and not any(is_person(label, each) for each in chosen):
                said = f"The recipe does not hide the label “{label}”, which {traits.title} gives to names."
                self._passed_over[said] = None


def _is_own_upload(spec: Spec, uploads: Path) -> bool:
    def own(file: Path) -> bool:
        return file.is_absolute() and "\0" not in str(file) and file.resolve().is_relative_to(uploads.resolve())

    return own(Path(spec.target)) and all(map(own, _further_files(spec)))


def _further_files(spec: Spec) -> list[Path]:
    return list(filter(None, [read(spec).deny_file]))


KIND = Kind(
    name=NAME,
    title="Recipe",
    build=RecipeMasker,
    about="Up to three maskers joined, with the labels to hide. `piiaudit fix`, or Fix in the app, finds one.",
    example="recipe:recipe.toml",
    target=FILE,
    parts=lambda spec: read(spec).specs(),
    takes_languages=True,
    further_files=_further_files,
    open_to_visitors=_is_own_upload,
    rank=85,
)
