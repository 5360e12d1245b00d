"""One masker for each language of a mixed set of texts: `by-language?de=SPEC&en=SPEC`."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from piiaudit.errors import InputError
from piiaudit.maskers.base import (
    Estimate,
    Identity,
    Masker,
    Metered,
    Noting,
    Recording,
    Remote,
    Result,
    Traits,
    Usage,
    Varying,
)
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.spec import Spec, build_masker
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress

NAME = "by-language"
# In place of a language: all that have no masker of their own.
OTHER = "other"
KEY = re.compile(rf"[a-z]{{2,3}}|{OTHER}")


class InLanguage(str):
    """A text that carries its language through whatever handles texts. Only this masker is given such."""

    language: str

    def __new__(cls, text: str, language: str = "") -> Self:
        made = super().__new__(cls, text)
        made.language = language
        return made


def in_languages(texts: Iterable[str], languages: Iterable[str]) -> Iterator[InLanguage]:
    return (InLanguage(text, language) for text, language in zip(texts, languages, strict=True))


def language_of(text: str) -> str:
    return text.language if isinstance(text, InLanguage) else ""


def is_by_language(spec: str) -> bool:
    return Spec.parse(spec).kind == NAME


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


class ByLanguage:
    def __init__(self, spec: Spec) -> None:
        _check(spec.options)
        self._specs = spec.options
        # Languages that share a masker share its model.
        self._parts = {part: build_masker(part) for part in dict.fromkeys(self._specs.values())}
        traits = [part.traits for part in self._parts.values()]
        megabytes, speeds = [one.worker_megabytes for one in traits], [one.per_second for one in traits]
        self.traits = Traits(
            title=" + ".join(f"{title} for {names}" for title, names in self._languages_by("title").items()),
            person_labels=tuple(dict.fromkeys(label for one in traits for label in one.person_labels)),
            # One part may get a whole batch, and the parts take their turns in one process.
            batch_size=min(one.batch_size for one in traits),
            worker_megabytes=None if None in megabytes else sum(filter(None, megabytes)),
            timeout_seconds=sum(one.timeout_seconds for one in traits),
            pinned=all(one.pinned for one in traits),
            per_second=min(filter(None, speeds)) if all(speeds) else None,
            smallest_batch=min(one.smallest_batch for one in traits),
            prompt="\n\n".join(f"For {names}:\n{prompt}" for prompt, names in self._languages_by("prompt").items()),
        )
        self._same_labels = len({frozenset(one.person_labels) for one in traits}) == 1
        # It keeps each of these protocols only if a part does.
        if self._those(Remote):
            self.estimate = self._estimate
        if self._those(Recording):
            self.check_texts = self._check_texts
        if varying := self._those(Varying):
            self.repeats = lambda texts: max(part.repeats(texts) for part in varying)
        if metered := self._those(Metered):
            self.take_usage = lambda: sum((part.take_usage() for part in metered), Usage())
            # The tokens give the cost of a message only where every part charges for them alike.
            prices = {part.prices if isinstance(part, Metered) else None for part in self._parts.values()}
            self.prices = prices.pop() if len(prices) == 1 else None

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
        # A worker hides the libraries that its masker does without, and the next part may need them.
        os.environ.pop("PIIAUDIT_WORKER", None)
        results: dict[int, Result] = {}
        for part, share in self._shares(texts):
            answers = part.detect(list(share.values()))
            results.update(zip(share, (self._as_counted(part, answer) for answer in answers), strict=True))
        return [results[place] for place in range(len(texts))]

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self._those(Noting) for note in part.notes()))

    def _those(self, protocol: type) -> list[Any]:
        return [part for part in self._parts.values() if isinstance(part, protocol)]

    def _estimate(self, texts: Sequence[str]) -> Estimate:
        shares = [(part, list(share.values())) for part, share in self._shares(texts) if isinstance(part, Remote)]
        # A service that would get nothing is still named: it is part of what the user agrees to.
        shares = shares or [(part, []) for part in self._those(Remote)]
        found = [part.estimate(share) for part, share in shares]
        prices = [one.dollars for one in found if one.dollars is not None or one.paid]
        tokens = [one.tokens for one in found if one.tokens is not None]
        # The sample that is asked twice is drawn from all the texts.
        twice = self.repeats(len(texts)) / max(len(texts), 1) if self._those(Varying) else 0
        return Estimate(
            destination=" and ".join(dict.fromkeys(one.destination for one in found)),
            requests=sum(one.requests for one in found),
            seconds=sum(one.seconds for one in found),
            dollars=None if None in prices or not prices else sum(filter(None, prices)),
            paid=any(one.paid for one in found),
            tokens=sum(tokens) if tokens else None,
            repeats=round(twice * sum(len(share) for _, share in shares)),
        )

    def _check_texts(self, texts: Iterable[str]) -> list[str]:
        shares = self._shares(list(texts))
        return [
            note for part, share in shares if isinstance(part, Recording) for note in part.check_texts(share.values())
        ]

    def _shares(self, texts: Sequence[str]) -> list[tuple[Masker, dict[int, str]]]:
        """Each part that gets any, with its texts by their place. They are plain again, as spaCy takes no other."""
        part_for = {code: self._specs[key_for(code, self._specs)] for code in set(map(language_of, texts))}
        shares: dict[str, dict[int, str]] = defaultdict(dict)
        for place, text in enumerate(texts):
            shares[part_for[language_of(text)]][place] = str(text)
        return [(part, shares[spec]) for spec, part in self._parts.items() if spec in shares]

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
    parts=lambda spec: list(spec.options.values()),
    open_to_visitors=lambda spec, uploads: True,
    rank=95,
)
