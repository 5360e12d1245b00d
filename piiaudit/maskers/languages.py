"""Fitting maskers to the languages of the texts, and saying where they do not fit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from piiaudit.errors import AuditError, InputError
from piiaudit.maskers import by_language
from piiaudit.maskers.base import Masker
from piiaudit.maskers.by_language import OTHER, called, is_by_language, key_for, without_region
from piiaudit.maskers.options import Text
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.recipe.masker import is_recipe
from piiaudit.maskers.registry import build_masker, kind_of, with_files, without_paths
from piiaudit.maskers.spec import Spec

# A `language` that leaves it to each text, where a form needs a word for that.
AUTOMATIC = "auto"
LANGUAGE = Text(
    "language",
    label="Language",
    help="The service is told each text's language. Give a code, such as en, to send every text as that.",
    placeholder="Each text's own",
    visitor=True,
)
_FOR_LANGUAGES = re.compile(r"\s*([a-z]+(?:,[a-z]+)*)=(.*)", re.IGNORECASE | re.DOTALL)
# How spaCy names its pipelines. Those that start with xx read any language.
_PIPELINE = re.compile(r"(?!xx)([a-z]{2,3})_(?:core|ent)_(?:web|news|wiki)_\w+")
_LARGEST_SETTINGS = 2**20


def folded(specs: Iterable[str]) -> tuple[str, ...]:
    """Joins those written `de=SPEC` or `de,fr=SPEC` into one masker. A language that comes again starts the next."""
    maskers: list[str | dict[str, str]] = []
    joined: dict[str, str] = {}
    for spec in specs:
        if not (match := _FOR_LANGUAGES.fullmatch(spec)):
            maskers.append(spec)
            continue
        codes = match[1].lower().split(",")
        if wrong := [code for code in codes if not by_language.KEY.fullmatch(code)]:
            raise InputError(f"'{wrong[0]}' is not a language's code. Before the =, write one such as de, or {OTHER}.")
        if not joined or joined.keys() & set(codes):
            maskers.append(joined := {})
        joined.update(dict.fromkeys(codes, match[2].strip()))
    return tuple(each if isinstance(each, str) else str(Spec(by_language.NAME, "", each)) for each in maskers)


def for_languages(specs: Iterable[str], languages: Iterable[str]) -> tuple[str, ...]:
    """The specs as they will run on texts in these languages, of which "" is an unknown one."""
    codes = sorted({without_region(code) for code in set(languages)})
    if set(codes) <= {"", "en"}:
        return folded(specs)
    return tuple((_parts_fitted if is_by_language(spec) else _fitted)(spec, codes) for spec in folded(specs))


def _fitted(spec: str, codes: Sequence[str]) -> str:
    told = {code or OTHER: _told(spec, code) for code in codes}
    if len(set(told.values())) == 1:
        return next(iter(told.values()))
    # Languages that it was not told, unknown ones among them, get it as it is set up.
    own = {code: part for code, part in told.items() if part != spec}
    if rest := [code for code in told if code not in own]:
        own[OTHER if rest[1:] else rest[0]] = _spelt_out(spec)
    return str(Spec(by_language.NAME, "", own))


def _parts_fitted(spec: str, codes: Sequence[str]) -> str:
    build_masker(spec)  # to check it
    given = Spec.parse(spec).options
    parts = {key: _spelt_out(_told(part, key) if key in codes else part) for key, part in given.items()}
    for code in filter(None, codes):
        if (part := _spelt_out(_told(given[key_for(code, given)], code))) != parts[key_for(code, parts)]:
            parts[code] = part
    return spec if parts == given else str(Spec(by_language.NAME, "", parts))


def _told(spec: str, code: str) -> str:
    """The masker set to this language, if it can be and its spec leaves the language open."""
    parsed, masker = Spec.parse(spec), build_masker(spec)
    offered = {without_region(each): each for each in _asked(masker, "offers")}
    if not code or not offered or chosen_language(parsed):
        return spec
    if code not in offered and kind_of(parsed).remote:
        raise InputError(_refusal(parsed, masker, code, list(offered)))
    if code not in offered or _asked(masker, "languages") == (offered[code],):
        return spec
    return _with_language(parsed, offered[code])


def _spelt_out(spec: str) -> str:
    """With the language that it reads anyway, since a configuration otherwise notes that no other was audited."""
    parsed, masker = Spec.parse(spec), build_masker(spec)
    reads, offered = _asked(masker, "languages"), _asked(masker, "offers")
    if kind_of(parsed).remote or chosen_language(parsed) or not (reads and offered[1:]):
        return spec
    return _with_language(parsed, reads[0])


def _with_language(spec: Spec, code: str) -> str:
    return str(replace(spec, options=spec.options | {"language": code}))


def _refusal(spec: Spec, masker: Masker, code: str, offered: Sequence[str]) -> str:
    name, usual = called(code), _asked(masker, "languages")[0]
    takes = f": it takes only {called(*offered)}" if len(offered) < 10 else ""
    listing = f" If the service does read {name}, add '{code}' to its list of languages." * bool(spec.target)
    return (
        f"{masker.traits.title} does not support {name}, which some of the texts are in{takes}.{listing} Give "
        f"{name} a masker of its own ({code}=SPEC), or set this one's language (language={usual}) to send it every "
        "text as that."
    )


def disagreements(specs: Iterable[str], counts_by_language: Mapping[str, int]) -> list[str]:
    """A sentence for each masker that gets text in a language that it is not set up for."""
    counts: dict[str, int] = defaultdict(int)
    for code, count in counts_by_language.items():
        counts[without_region(code)] += count
    total = sum(counts.values())
    known = {code: counts[code] for code in sorted(counts, key=lambda code: -counts[code]) if code and counts[code]}
    said = []
    for spec in [part for whole in specs for part in _side_by_side(whole)] if known else ():
        parsed = Spec.parse(spec)
        parts = parsed.options if parsed.kind == by_language.NAME and parsed.options else {OTHER: spec}
        for key, part in parts.items():
            title, reads = set_up_for(part)
            # Where nothing says what a masker reads, the user's word for it stands.
            reads = reads or [key] * (key != OTHER)
            foreign = [code for code in known if key_for(code, parts) == key and reads and code not in reads]
            if foreign:
                share = sum(known[code] for code in foreign) / total
                said.append(_disagreement(title, reads, foreign, share))
    return list(dict.fromkeys(said))


def _side_by_side(spec: str) -> Sequence[str]:
    """A recipe's parts, each of which gets every text."""
    parsed = Spec.parse(spec)
    with suppress(AuditError, OSError, ValueError):
        if is_recipe(spec):
            _small_file(Path(parsed.target))
            return kind_of(parsed).parts(parsed)
    return [spec]


def _disagreement(title: str, reads: Sequence[str], foreign: Sequence[str], share: float) -> str:
    amount = "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
    gets = "the text is" if share == 1 else f"{amount} of the text is"
    return (
        f"{title} is set up for {called(*reads)}, but {gets} in {called(*foreign)}. That is the right test if it gets "
        f"such text in production. If not, choose a masker for {called(*foreign)}."
    )


def set_up_for(spec: str) -> tuple[str, list[str]]:
    """A masker's title and the languages that it is set up for, as far as its spec tells if it cannot be built."""
    parsed = Spec.parse(spec)
    title = without_paths(spec).partition("?")[0]
    reads: tuple[str, ...] = ()
    # The spec may come from somebody else's audit, so no code is run for it, and no device or large file is read.
    with suppress(AuditError, OSError, ValueError):
        check_allowed(spec, shared=False)
        masker = build_masker(with_files(spec, _small_file))
        title, reads = masker.traits.title, _asked(masker, "languages")
    named = _PIPELINE.fullmatch(parsed.target)
    reads = reads or tuple(filter(None, [named[1] if named else chosen_language(parsed)]))
    return title, list(map(without_region, reads))


def _small_file(path: Path) -> Path:
    if not path.is_file() or path.stat().st_size > _LARGEST_SETTINGS:
        raise FileNotFoundError(path)
    return path


def chosen_language(spec: Spec) -> str:
    """The one that every text is read as, or "" if the spec leaves it open."""
    chosen = spec.options.get("language", "").strip()
    return "" if chosen.lower() == AUTOMATIC else chosen


def _asked(masker: Masker, question: str) -> tuple[str, ...]:
    """`languages`: what it reads as it is set up. `offers`: what its `language` could be. Both may be unknown."""
    return tuple(getattr(masker, question, tuple)())
