"""One masker for each language of a mixed set of texts: `by-language?de=SPEC&en=SPEC`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Masker, Result
from piiaudit.maskers.composite import CompositeMasker, Share
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_spec import Exportable, ExportSpec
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
    """A text that carries its language through whatever handles texts. Only some maskers are given such."""

    language: str

    def __new__(cls, text: str, language: str = "") -> Self:
        made = super().__new__(cls, text)
        made.language = language
        return made


def in_languages(texts: Iterable[str], languages: Iterable[str]) -> Iterator[TextWithLanguage]:
    return (TextWithLanguage(text, language) for text, language in zip(texts, languages, strict=True))


def language_of(text: str) -> str:
    return text.language if isinstance(text, TextWithLanguage) else ""


def is_by_language(spec: str) -> bool:
    return Spec.parse(spec).kind == NAME


def takes_languages(spec: str) -> bool:
    """Whether its texts should carry their languages. No file is read for this."""
    kind = kinds().get(Spec.parse(spec).kind)
    return bool(kind and kind.takes_languages)


def without_region(code: str) -> str:
    """As templates have it: `pt` for `pt-BR`, and `nb` for Norwegian."""
    language = re.split("[-_]", code.strip().lower())[0]
    return "nb" if language == "no" else language


def key_for(language: str, keys: Collection[str]) -> str:
    """Which of the maskers gets a language: its own, else that for the others, else the English one, else the first."""
    return next(key for key in (without_region(language), OTHER, "en", *keys) if key in keys)


def called(*keys: str) -> str:
    """Such as "German, French and other text"."""
    from piiaudit.corpus.languages import title

    names = ["other text" if key == OTHER else title(without_region(key)) for key in keys]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


class ByLanguage(CompositeMasker):
    def __init__(self, spec: Spec) -> None:
        _check(spec.options)
        self._specs = spec.options
        super().__init__(self._specs.values())
        traits = [part.traits for part in self._parts.values()]
        speeds = [one.per_second for one in traits]
        self.traits = self._together(
            " + ".join(f"{title} for {names}" for title, names in self._languages_by("title").items()),
            min(filter(None, speeds)) if all(speeds) else None,
            "\n\n".join(f"For {names}:\n{prompt}" for prompt, names in self._languages_by("prompt").items()),
        )
        self._same_labels = len({frozenset(one.person_labels) for one in traits}) == 1

    def prepare(self, progress: Progress) -> Identity:
        prepared = {spec: part.prepare(progress) for spec, part in self._parts.items()}
        found = {key: prepared[spec] for key, spec in self._specs.items()}
        options = {f"{key}.{name}": value for key, one in found.items() for name, value in one.options.items()}
        if not self._same_labels:  # they then decide which spans are renamed
            for key, spec in self._specs.items():
                options[f"{key}.name labels"] = ",".join(self._parts[spec].traits.person_labels)
        models = "; ".join(f"{key}: {one.kind} {one.model}" for key, one in found.items())
        versions = "; ".join(f"{key}: {one.version}" for key, one in found.items() if one.version)
        return Identity(NAME, models, versions, options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        results = {
            place: self._as_counted(self._parts[spec], answer)
            for spec, answers in self._answers(texts).items()
            for place, answer in answers.items()
        }
        return [results[place] for place in range(len(texts))]

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        parts = {key: self._parts[spec] for key, spec in self._specs.items()}
        ports = {
            key: part.export_spec(labels, progress) if isinstance(part, Exportable) else None
            for key, part in parts.items()
        }
        if not self._same_labels or None in ports.values():
            return None
        return ExportSpec(loaders.by_language, {"finders": ports, "otherwise": key_for("", ports)})

    def _shares(self, texts: Sequence[str]) -> list[Share]:
        """Each part that gets any. The texts are plain again, as spaCy takes no other."""
        part_for = {code: self._specs[key_for(code, self._specs)] for code in set(map(language_of, texts))}
        shares: dict[str, dict[int, str]] = defaultdict(dict)
        for place, text in enumerate(texts):
            shares[part_for[language_of(text)]][place] = str(text)
        return [(spec, shares[spec]) for spec in self._parts if spec in shares]

    def _as_counted(self, part: Masker, result: Result) -> Result:
        """Results are read with all the parts' name labels, and one part's must not make a name of another's span."""
        if self._same_labels or not isinstance(result, list):
            return result
        return [
            span._replace(label=f"{span.label} (not counted)")
            if is_person(span.label, self.traits.person_labels) and not is_person(span.label, part.traits.person_labels)
            else span
            for span in result
        ]

    def _languages_by(self, trait: str) -> dict[str, str]:
        """Each value that the parts have for a trait, with the languages that it holds for."""
        served = defaultdict(list)
        for key, spec in self._specs.items():
            served[getattr(self._parts[spec].traits, trait)].append(key)
        return {value: called(*keys) for value, keys in served.items() if value}


def _check(parts: Mapping[str, str]) -> None:
    if not parts:
        raise InputError(f"Give a masker for each language, as in {KIND.example}.")
    for key, part in parts.items():
        if not KEY.fullmatch(key):
            raise InputError(
                f"The {NAME} masker has no option '{key}'. It takes languages' codes, such as de, and {OTHER}. "
                'If a language\'s masker has options, give it on its own: --masker "de=SPEC".'
            )
        if not part or is_by_language(part):
            raise InputError(f"Name one masker for {called(key)}, as in {key}=presidio:en_core_web_sm.")


KIND = Kind(
    name=NAME,
    title="A masker for each language",
    build=ByLanguage,
    about=f"Each text goes to the masker for its language, or else to the one for `{OTHER}`. Repeating "
    "`--masker CODE=SPEC` gives the same.",
    example=f"{NAME}?de=presidio:de_core_news_sm&en=presidio:en_core_web_lg",
    joins=True,
    takes_languages=True,
    parts=lambda spec: list(spec.options.values()),
    open_to_visitors=lambda spec, uploads: True,
    rank=95,
)
