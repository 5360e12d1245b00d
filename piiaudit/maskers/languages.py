"""Fit maskers to the languages of the texts, and say where they do not fit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from piiaudit.errors import AuditError, InputError
from piiaudit.maskers import by_language
from piiaudit.maskers.base import Masker
from piiaudit.maskers.by_language import OTHER, is_by_language, language_names, part_key_for
from piiaudit.maskers.export_runtime.loaders import without_region
from piiaudit.maskers.options import Text
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.recipe.masker import is_recipe
from piiaudit.maskers.registry import build_masker, kind_of, with_files_moved, without_paths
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
_MAX_SETTINGS_BYTES = 2**20


def join_language_specs(specs: Iterable[str]) -> tuple[str, ...]:
    """Join specs written `de=SPEC` or `de,fr=SPEC` into one masker. A language that comes again starts the next."""
    maskers: list[str | dict[str, str]] = []
    parts: dict[str, str] = {}
    for spec in specs:
        match = _FOR_LANGUAGES.fullmatch(spec)
        if not match:
            maskers.append(spec)
            continue
        codes = _checked_codes(match[1])
        if not parts or parts.keys() & set(codes):
            parts = {}
            maskers.append(parts)
        parts.update(dict.fromkeys(codes, match[2].strip()))
    return tuple(masker if isinstance(masker, str) else _by_language_spec(masker) for masker in maskers)


def _checked_codes(listed: str) -> list[str]:
    codes = listed.lower().split(",")
    for code in codes:
        if not by_language.KEY.fullmatch(code):
            raise InputError(f"'{code}' is not a language's code. Before the =, write one such as de, or {OTHER}.")
    return codes


def _by_language_spec(parts: dict[str, str]) -> str:
    return str(Spec(by_language.NAME, "", parts))


def fit_to_languages(specs: Iterable[str], languages: Iterable[str]) -> tuple[str, ...]:
    """Return the specs as they will run on texts in these languages, of which "" is an unknown one."""
    codes = sorted({without_region(code) for code in set(languages)})
    joined = join_language_specs(specs)
    if set(codes) <= {"", "en"}:
        return joined
    return tuple(_fit_parts(spec, codes) if is_by_language(spec) else _fit_masker(spec, codes) for spec in joined)


def _fit_masker(spec: str, codes: Sequence[str]) -> str:
    """Set one masker to the texts' language, or make it a masker for each language if it needs several settings."""
    spec_by_code = {code or OTHER: _set_to_language(spec, code) for code in codes}
    distinct = set(spec_by_code.values())
    if len(distinct) == 1:
        return distinct.pop()
    parts = {code: part for code, part in spec_by_code.items() if part != spec}
    # The remaining languages, unknown ones among them, get the masker as it is set up.
    remaining = [code for code in spec_by_code if code not in parts]
    if remaining:
        key = remaining[0] if len(remaining) == 1 else OTHER
        parts[key] = _with_explicit_language(spec)
    return _by_language_spec(parts)


def _fit_parts(spec: str, codes: Sequence[str]) -> str:
    """Set each part of a `by-language` masker to its language, and add a part where one serves several."""
    build_masker(spec)  # to check it
    given = Spec.parse(spec).options
    parts = {}
    for key, part in given.items():
        fitted = _set_to_language(part, key) if key in codes else part
        parts[key] = _with_explicit_language(fitted)
    for code in filter(None, codes):
        fitted = _with_explicit_language(_set_to_language(given[part_key_for(code, given)], code))
        if fitted != parts[part_key_for(code, parts)]:
            parts[code] = fitted
    return spec if parts == given else _by_language_spec(parts)


def _set_to_language(spec: str, code: str) -> str:
    """Return the spec set to this language, if the masker offers it and the spec leaves the language open."""
    parsed = Spec.parse(spec)
    masker = build_masker(spec)
    offered = {without_region(offer): offer for offer in _offered_languages(masker)}
    if not code or not offered or chosen_language(parsed):
        return spec
    if code not in offered and kind_of(parsed).remote:
        raise InputError(_unsupported_message(parsed, masker, code, list(offered)))
    if code not in offered or _current_languages(masker) == (offered[code],):
        return spec
    return _with_language(parsed, offered[code])


def _with_explicit_language(spec: str) -> str:
    """Spell out the language that it reads anyway, since a configuration otherwise notes that no other was audited."""
    parsed = Spec.parse(spec)
    masker = build_masker(spec)
    current = _current_languages(masker)
    has_a_choice = len(_offered_languages(masker)) > 1
    if kind_of(parsed).remote or chosen_language(parsed) or not current or not has_a_choice:
        return spec
    return _with_language(parsed, current[0])


def _with_language(spec: Spec, code: str) -> str:
    return str(replace(spec, options=spec.options | {"language": code}))


def _unsupported_message(spec: Spec, masker: Masker, code: str, offered: Sequence[str]) -> str:
    name = language_names(code)
    message = f"{masker.traits.title} does not support {name}, which some of the texts are in"
    if len(offered) < 10:
        message += f": it takes only {language_names(*offered)}"
    message += "."
    if spec.target:  # the user's own file describes the service
        message += f" If the service does read {name}, add '{code}' to its list of languages."
    return (
        f"{message} Give {name} a masker of its own ({code}=SPEC), or set this one's language "
        f"(language={_current_languages(masker)[0]}) to send it every text as that."
    )


def language_mismatch_notes(specs: Iterable[str], counts_by_language: Mapping[str, int]) -> list[str]:
    """Return a sentence for each masker that gets text in a language that it is not set up for."""
    counts: Counter[str] = Counter()
    for code, count in counts_by_language.items():
        counts[without_region(code)] += count
    languages = [code for code, count in counts.most_common() if code and count]
    if not languages:
        return []
    sentences = []
    for spec in specs:
        for part in _recipe_parts(spec):
            for title, supported, foreign in _mismatches(part, languages):
                share = sum(counts[code] for code in foreign) / counts.total()
                sentences.append(_mismatch_sentence(title, supported, foreign, share))
    return list(dict.fromkeys(sentences))


def _mismatches(spec: str, languages: Sequence[str]) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield the title of each masker in a spec that gets foreign text, the languages it reads, and the foreign ones."""
    parsed = Spec.parse(spec)
    parts = parsed.options if parsed.kind == by_language.NAME and parsed.options else {OTHER: spec}
    for key, part in parts.items():
        title, supported = title_and_languages(part)
        # Where nothing says what a masker reads, the user's word for it stands.
        if not supported and key != OTHER:
            supported = [key]
        foreign = [code for code in languages if part_key_for(code, parts) == key and code not in supported]
        if supported and foreign:
            yield title, supported, foreign


def _recipe_parts(spec: str) -> Sequence[str]:
    """Return a recipe's parts, each of which gets every text. Any other masker is its own only part."""
    parsed = Spec.parse(spec)
    with suppress(AuditError, OSError, ValueError):
        if is_recipe(spec):
            _require_small_file(Path(parsed.target))
            return kind_of(parsed).parts(parsed)
    return [spec]


def _mismatch_sentence(title: str, supported: Sequence[str], foreign: Sequence[str], share: float) -> str:
    if share == 1:
        how_much = "the text"
    elif share > 0.99:
        how_much = "over 99% of the text"
    elif share < 0.01:
        how_much = "under 1% of the text"
    else:
        how_much = f"{share:.0%} of the text"
    return (
        f"{title} is set up for {language_names(*supported)}, but {how_much} is in {language_names(*foreign)}. That is "
        f"the right test if it gets such text in production. If not, choose a masker for {language_names(*foreign)}."
    )


def title_and_languages(spec: str) -> tuple[str, list[str]]:
    """Return a masker's title and the languages that it is set up for. If it cannot be built, go by its spec."""
    parsed = Spec.parse(spec)
    title = without_paths(spec).partition("?")[0]
    supported: tuple[str, ...] = ()
    # The spec may come from somebody else's audit, so no code is run for it, and no device or large file is read.
    with suppress(AuditError, OSError, ValueError):
        check_allowed(spec, shared=False)
        masker = build_masker(with_files_moved(spec, _require_small_file))
        title = masker.traits.title
        supported = _current_languages(masker)
    if not supported:
        pipeline = _PIPELINE.fullmatch(parsed.target)
        code = pipeline[1] if pipeline else chosen_language(parsed)
        supported = (code,) if code else ()
    return title, [without_region(code) for code in supported]


def _require_small_file(path: Path) -> Path:
    if not path.is_file() or path.stat().st_size > _MAX_SETTINGS_BYTES:
        raise FileNotFoundError(path)
    return path


def chosen_language(spec: Spec) -> str:
    """Return the language that every text is read as, or "" if the spec leaves it open."""
    chosen = spec.options.get("language", "").strip()
    return "" if chosen.lower() == AUTOMATIC else chosen


def _current_languages(masker: Masker) -> tuple[str, ...]:
    """Return the languages that a masker reads as it is set up, if it says."""
    return tuple(masker.languages()) if hasattr(masker, "languages") else ()


def _offered_languages(masker: Masker) -> tuple[str, ...]:
    """Return what a masker's `language` option could be, if it says."""
    return tuple(masker.offers()) if hasattr(masker, "offers") else ()
