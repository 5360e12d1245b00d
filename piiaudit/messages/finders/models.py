"""This finder marks the names that local maskers find."""

import re
from collections.abc import Iterator, Sequence

from piiaudit.corpus.matcher.spelling import is_unspaced
from piiaudit.engine import in_process
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Precomputed, Remote
from piiaudit.maskers.registry import build_masker
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import EntityKind, Scan
from piiaudit.name_labels import is_person
from piiaudit.progress import Progress

_ANY_LANGUAGE = "spacy:xx_ent_wiki_sm"
_USUAL_MODELS = {"en": "spacy:en_core_web_lg", "": "spacy:en_core_web_lg", "de": "spacy:de_core_news_sm"}
# A model is given a long message in pieces of at most this many characters. One that reads only 512 tokens then still
# sees every word, and the memory that it needs does not grow with the message.
_PIECE = 1_500
_PIECE_ENDS = ("\n\n", "\n", ". ", " ")
_LONGEST_UNSPACED_NAME = 6
_PLACE_LABEL = re.compile(r"(?i)^(?:gpe|loc|fac|geo)|city|town|country|state")
_FIRM_LABEL = re.compile(r"(?i)^org|corporation|company|employer")


def check_local(specs: Sequence[str]) -> None:
    """Refuse any masker that does not run on this machine."""
    for masker in map(build_masker, specs):
        if isinstance(masker, Remote | Precomputed):
            raise InputError(
                f"{masker.traits.title} does not run on this machine, and real messages are never sent away. "
                "Find the names with a local masker."
            )


def mark_by_models(scans: Sequence[Scan], specs: Sequence[str] | None, progress: Progress) -> set[str]:
    """Mark the names that these maskers find, and return their models' names.

    With None for `specs`, each message gets the usual model for its language.
    """
    scans_by_spec: dict[str, list[Scan]] = {}
    for scan in scans:
        usual = _USUAL_MODELS.get(scan.language, _ANY_LANGUAGE)
        for spec in [usual] if specs is None else specs:
            scans_by_spec.setdefault(spec, []).append(scan)
    return {_mark_by_model(its_scans, spec, progress) for spec, its_scans in scans_by_spec.items()}


def _mark_by_model(scans: Sequence[Scan], spec: str, progress: Progress) -> str:
    masker = build_masker(spec)
    model_name = masker.prepare(progress).model.replace("+", " ")  # in a file of templates, + parts the finders
    pieces = [(scan, start, end) for scan in scans for start, end in _piece_ranges(scan.text)]
    results = in_process.detect(spec, [scan.text[start:end] for scan, start, end in pieces], progress)
    for (scan, start, _), result in zip(pieces, results, strict=True):
        if isinstance(result, Failure | str):
            reason = result.reason if isinstance(result, Failure) else "It gives redacted text, and no spans."
            raise MaskerError(f"{masker.traits.title} cannot be used to find names. {reason}")
        for span in result:
            kind = "person" if is_person(span.label, masker.traits.person_labels) else entity_kind(span.label)
            scan.entities.append((start + span.start, start + span.end, kind))
            if kind == "person":
                indices = scan.words_within(start + span.start, start + span.end)
                if indices and all(is_unspaced(scan.words[index].text) for index in indices):
                    _mark_unspaced_name(scan, indices, model_name)
                else:
                    scan.mark([index for index in indices if _is_plausible_name(scan, index)], model_name)
    return model_name


def _mark_unspaced_name(scan: Scan, indices: list[int], model_name: str) -> None:
    """Mark characters as one name. A model that does not know the script takes a whole clause for one."""
    start, end = scan.words[indices[0]].start, scan.words[indices[-1]].end
    is_found = any(scan.marks[index] for index in indices)  # the wording knows better where the name ends
    if end - start <= _LONGEST_UNSPACED_NAME and not is_found and not scan.touches_identifier(start, end):
        scan.mark([scan.make_word(start, end)], model_name)


def entity_kind(label: str) -> EntityKind:
    """Say what a model's or an annotator's label stands for, if it is not that of a person."""
    if _PLACE_LABEL.search(label):
        return "place"
    return "firm" if _FIRM_LABEL.search(label) else "other"


def _piece_ranges(text: str) -> Iterator[tuple[int, int]]:
    """Yield ranges that cover a text. Each ends after a paragraph, or else a line, a sentence or a word."""
    start = 0
    while len(text) - start > _PIECE:
        end = start + _PIECE
        for ending in _PIECE_ENDS:
            position = text.rfind(ending, start + _PIECE // 2, end)
            if position >= 0:
                end = position + len(ending)
                break
        yield start, end
        start = end
    yield start, len(text)


def _is_plausible_name(scan: Scan, index: int) -> bool:
    """Check a word in a model's span. Models take in titles, greetings and ordinary words that start a sentence."""
    word = scan.words[index]
    if is_unspaced(word.text) or scan.is_in_date(index):
        return False
    if not scan.is_ordinary(index):
        return scan.has_dictionary or not (word.text.islower() or scan.follows(index, "determiner", reach=1))
    if lexicon.is_never_a_name(word) or scan.follows(index, "determiner", reach=1) or len(word.text) < 2:
        return False
    is_common_first_name = lexicon.first_name_bearers(word) >= 1_000
    if scan.is_stop_word(index):
        return is_common_first_name and word.text.istitle()
    return is_common_first_name or (word.text.istitle() and lexicon.surname_bearers(word) >= 1_000)
