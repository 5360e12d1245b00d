"""Names that local maskers find."""

from collections.abc import Sequence

from piiaudit.engine import in_process
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Precomputed, Remote, Span
from piiaudit.maskers.registry import build_masker
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress

_ANY_LANGUAGE = "spacy:xx_ent_wiki_sm"
_USUAL = {"en": "spacy:en_core_web_lg", "": "spacy:en_core_web_lg", "de": "spacy:de_core_news_sm"}


def check_local(specs: Sequence[str]) -> None:
    for masker in map(build_masker, specs):
        if isinstance(masker, Remote | Precomputed):
            raise InputError(
                f"{masker.traits.title} does not run on this machine, and real messages are never sent away. "
                "Find the names with a local masker."
            )


def mark_by_models(scans: Sequence[Scan], specs: Sequence[str] | None, progress: Progress) -> set[str]:
    """Without `specs`, each message gets the usual model for its language. Returns the models' names."""
    work: dict[str, list[Scan]] = {}
    for scan in scans:
        for spec in [_USUAL.get(scan.language, _ANY_LANGUAGE)] if specs is None else specs:
            work.setdefault(spec, []).append(scan)
    names = set()
    for spec, own in work.items():
        masker = build_masker(spec)
        names.add(name := masker.prepare(progress).model.replace("+", " "))
        for scan, result in zip(own, in_process.detect(spec, [scan.text for scan in own], progress), strict=True):
            if isinstance(result, Failure | str):
                why = result.reason if isinstance(result, Failure) else "It gives redacted text, and no spans."
                raise MaskerError(f"{masker.traits.title} cannot be used to find names. {why}")
            for span in result:
                if is_person(span.label, masker.traits.person_labels):
                    scan.mark(_plausible(scan, span), name)
    return names


def _plausible(scan: Scan, span: Span) -> list[int]:
    """Models take in titles, greetings and the next line, and mark ordinary words that start a sentence."""

    def is_name(place: int) -> bool:
        word = scan.words[place]
        if lexicon.is_unspaced(word):
            return True
        if not scan.is_ordinary(place):
            return scan.has_dictionary or not (word.text.islower() or scan.after(place, "determiner", 1))
        if lexicon.is_never_a_name(word) or scan.after(place, "determiner", 1) or len(word.text) < 2:
            return False
        known = lexicon.first_name_bearers(word) >= 1_000
        if scan.is_stop(place):
            return known and word.text.istitle()
        return known or (word.text.istitle() and lexicon.surname_bearers(word) >= 1_000)

    return list(filter(is_name, scan.within(span.start, span.end)))
