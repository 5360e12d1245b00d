"""The `by-language` masker, which sends each text to the masker for its language: `by-language?de=SPEC&en=SPEC`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Masker, Result
from piiaudit.maskers.composite import CompositeMasker, PartTexts
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_runtime.loaders import without_region
from piiaudit.maskers.export_spec import ExportSpec, export_spec_of
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.registry import kinds
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress

NAME = "by-language"
# In place of a language: all that have no masker of their own.
OTHER = "other"
KEY = re.compile(rf"[a-z]{{2,3}}|{OTHER}")


class TextWithLanguage(str):
    """A string that carries its language through code that handles texts. See `takes_languages`."""

    language: str

    def __new__(cls, text: str, language: str = "") -> Self:
        tagged = super().__new__(cls, text)
        tagged.language = language
        return tagged


def attach_languages(texts: Iterable[str], languages: Iterable[str]) -> Iterator[TextWithLanguage]:
    """Attach each language to its text."""
    return (TextWithLanguage(text, language) for text, language in zip(texts, languages, strict=True))


def language_of(text: str) -> str:
    """Return the language that a text carries, or "" for a plain string."""
    return text.language if isinstance(text, TextWithLanguage) else ""


def is_by_language(spec: str) -> bool:
    """Say whether a spec names a masker for each language."""
    return Spec.parse(spec).kind == NAME


def takes_languages(spec: str) -> bool:
    """Say whether this masker's texts should carry their languages. No file is read to find out."""
    kind = kinds().get(Spec.parse(spec).kind)
    return bool(kind and kind.takes_languages)


def part_key_for(language: str, keys: Collection[str]) -> str:
    """Choose the masker for a language: its own, else that for other text, else the English one, else the first."""
    return next(key for key in (without_region(language), OTHER, "en", *keys) if key in keys)


def language_names(*keys: str) -> str:
    """Name languages in words, as in "German, French and other text"."""
    from piiaudit.corpus.languages import title

    *names, last = ["other text" if key == OTHER else title(without_region(key)) for key in keys]
    return f"{', '.join(names)} and {last}" if names else last


class ByLanguage(CompositeMasker):
    """A masker that holds one masker for each language, and gives every text to exactly one of them."""

    def __init__(self, spec: Spec) -> None:
        _check_parts(spec.options)
        self._specs = spec.options
        super().__init__(self._specs.values())
        speeds = self._speeds()
        titles = self._languages_by("title")
        prompts = self._languages_by("prompt")
        self.traits = self._combined_traits(
            title=" + ".join(f"{title} for {languages}" for title, languages in titles.items()),
            per_second=min(speeds, default=None),
            prompt="\n\n".join(f"For {languages}:\n{prompt}" for prompt, languages in prompts.items()),
        )
        self._same_labels = len({frozenset(part.traits.person_labels) for part in self._parts.values()}) == 1

    def prepare(self, progress: Progress) -> Identity:
        prepared = {spec: part.prepare(progress) for spec, part in self._parts.items()}
        identities = {key: prepared[spec] for key, spec in self._specs.items()}
        options = {f"{key}.{name}": value for key, part in identities.items() for name, value in part.options.items()}
        if not self._same_labels:  # they then decide which spans are renamed
            for key, spec in self._specs.items():
                options[f"{key}.name labels"] = ",".join(self._parts[spec].traits.person_labels)
        models = "; ".join(f"{key}: {part.kind} {part.model}" for key, part in identities.items())
        versions = "; ".join(f"{key}: {part.version}" for key, part in identities.items() if part.version)
        return Identity(NAME, models, versions, options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        results = {
            index: self._relabel(self._parts[spec], answer)
            for spec, answers in self._detect_by_part(texts).items()
            for index, answer in answers.items()
        }
        return [results[index] for index in range(len(texts))]

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        exports = {key: export_spec_of(self._parts[spec], labels, progress) for key, spec in self._specs.items()}
        if not self._same_labels or None in exports.values():
            return None
        return ExportSpec(loaders.by_language, {"finders": exports, "otherwise": part_key_for("", exports)})

    def _assign_texts(self, texts: Sequence[str]) -> list[PartTexts]:
        """Leaves out parts that get no text. The texts become plain strings again, as spaCy takes no other."""
        spec_by_language = {code: self._specs[part_key_for(code, self._specs)] for code in set(map(language_of, texts))}
        assignments: dict[str, dict[int, str]] = defaultdict(dict)
        for index, text in enumerate(texts):
            assignments[spec_by_language[language_of(text)]][index] = str(text)
        return [(spec, assignments[spec]) for spec in self._parts if spec in assignments]

    def _relabel(self, part: Masker, result: Result) -> Result:
        """Results are read with all the parts' name labels, and one part's must not make a name of another's span."""
        if self._same_labels or not isinstance(result, list):
            return result
        spans = []
        for span in result:
            if is_person(span.label, self.traits.person_labels) and not is_person(
                span.label, part.traits.person_labels
            ):
                spans.append(span._replace(label=f"{span.label} (not counted)"))
            else:
                spans.append(span)
        return spans

    def _languages_by(self, trait: str) -> dict[str, str]:
        """Map each value that the parts have for a trait to the names of the languages that it holds for."""
        keys_by_value = defaultdict(list)
        for key, spec in self._specs.items():
            keys_by_value[getattr(self._parts[spec].traits, trait)].append(key)
        return {value: language_names(*keys) for value, keys in keys_by_value.items() if value}


def _check_parts(parts: Mapping[str, str]) -> None:
    if not parts:
        raise InputError(f"Give a masker for each language, as in {KIND.example}.")
    for key, part in parts.items():
        if not KEY.fullmatch(key):
            raise InputError(
                f"The {NAME} masker has no option '{key}'. It takes languages' codes, such as de, and {OTHER}. "
                'If a language\'s masker has options, give it on its own: --masker "de=SPEC".'
            )
        if not part or is_by_language(part):
            raise InputError(f"Name one masker for {language_names(key)}, as in {key}=presidio:en_core_web_sm.")


KIND = Kind(
    name=NAME,
    title="A masker for each language",
    build=ByLanguage,
    about=f"Each text goes to the masker for its language, or else to the one for `{OTHER}`. Repeating "
    "`--masker CODE=SPEC` gives the same.",
    example=f"{NAME}?de=presidio:de_core_news_sm&en=presidio:en_core_web_lg",
    options_are_parts=True,
    takes_languages=True,
    parts=lambda spec: list(spec.options.values()),
    open_to_visitors=lambda spec, uploads: True,
    rank=95,
)
