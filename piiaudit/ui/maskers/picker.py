"""Choosing and setting up the maskers to audit."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.errors import AuditError
from piiaudit.maskers import by_language, permissions
from piiaudit.maskers.base import Masker, Precomputed, Remote
from piiaudit.maskers.by_language import is_by_language, language_names
from piiaudit.maskers.kind import Form, Kind
from piiaudit.maskers.languages import fit_to_languages, title_and_languages
from piiaudit.maskers.registry import build_masker, kinds
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.progress import silent
from piiaudit.ui import state, widgets
from piiaudit.ui.maskers import forms, trial
from piiaudit.ui.maskers.forms import Texts

_MOST_TABS = 6


@dataclass(frozen=True)
class _Offer:
    """One entry in the list of maskers."""

    title: str
    # Draws the settings under a key. None while something is still to be filled in.
    form: Callable[[str], Spec | None]
    # It needs filling in, so its settings start open, and there may be several of it.
    needs_setup: bool


def pick_maskers(
    key: str,
    *,
    texts: Texts | None = None,
    languages: Iterable[str] = (),
    default: Sequence[str] = (DEFAULT_MASKER,),
    ready: Mapping[str, str] | None = None,
    advanced: Any = st,
) -> list[str]:
    """Draw the list of maskers and their settings. Return the chosen ones' specs, or none until all are usable.

    `texts` gives the sentences to export for a masker that is run elsewhere. `languages` has the language of each
    template, or a count of them by language; the specs are fitted to those. `ready` has further specs to offer, with
    their titles. Settings that need no filling in are drawn in `advanced`.
    """
    codes = [code for code, _ in Counter(languages).most_common()]
    offers = _all_offers(texts, ready or {}, codes)
    preselected = [spec for spec in default if spec in offers]
    if default and not preselected:
        preselected = [DEFAULT_MASKER]
    chosen = state.persisted_widget(
        st.multiselect,
        "Maskers",
        key=f"{key}.chosen",
        default=preselected,
        options=_choices(offers, state.remembered(f"{key}.chosen", [])),
        format_func=partial(_title, offers),
        placeholder="Choose one or more maskers",
        help="A masker finds personal details in text so that they can be hidden. Choose several to compare them.",
    )
    if not chosen:
        st.info("Choose at least one masker.")
    specs = []
    for choice in chosen:
        title = _title(offers, choice)
        offer = offers.get(choice) or offers[_without_number(choice)]
        container = st if offer.needs_setup else advanced
        panel = container.expander(f"Settings and test: {widgets.escape(title)}", expanded=offer.needs_setup)
        specs.append(_set_up(f"{key}.{choice}", offer, title=title, panel=panel, texts=texts, codes=codes))
    if None in specs:
        return []
    return list(dict.fromkeys(spec for spec in specs if spec))


def _all_offers(texts: Texts | None, ready: Mapping[str, str], codes: Sequence[str]) -> dict[str, _Offer]:
    """Return the usual offers, the caller's `ready` specs and, for text in several languages, a masker for each."""
    offers = _offers(texts)
    for spec, title in ready.items():
        offers.setdefault(spec, _Offer(f"{title}, as audited", partial(_unchanged_spec, spec), needs_setup=False))
    if sum(1 for code in codes if code) > 1:
        joined = _Offer(by_language.KIND.title, partial(_pick_by_language, codes), needs_setup=True)
        return {by_language.NAME: joined} | offers
    return offers


def _offers(texts: Texts | None) -> dict[str, _Offer]:
    """Return the built-in forms that this user may use, and the operator's maskers."""
    offers = {}
    for kind in kinds().values():
        for form in kind.forms or [Form(kind.title)]:
            if _can_offer(kind, form, texts):
                draw = partial(forms.draw, kind, form, texts)
                offers[str(Spec(kind.name, form.target or ""))] = _Offer(form.title, draw, needs_setup=not form.target)
    for line in permissions.operator_maskers():
        if line not in offers or offers[line].needs_setup:
            draw = partial(forms.draw_operator_masker, line)
            offers[f"listed {line.replace('#', '')}"] = _Offer(_operator_masker_title(line), draw, needs_setup=False)
    # Those that are ready to use come first.
    return dict(sorted(offers.items(), key=lambda item: item[1].needs_setup))


def _unchanged_spec(spec: str, key: str) -> Spec:
    return Spec.parse(spec)


def _can_offer(kind: Kind, form: Form, texts: Texts | None) -> bool:
    if kind.runs_code or kind.options_are_parts or (kind.precomputed and not texts):
        return False
    for_operator = any(option.needed and not option.visitor for option in forms.options_asked(kind, form))
    return not state.is_shared() or (kind.open_to_visitors is not None and not for_operator)


def _choices(offers: dict[str, _Offer], chosen: Sequence[str]) -> list[str]:
    """List what can be chosen. Once a kind is chosen a second is offered, as `KIND#2`, to compare two of a kind."""
    choices = []
    for name, offer in offers.items():
        choices.append(name)
        numbers = [_number_of(choice) for choice in chosen if offer.needs_setup and _without_number(choice) == name]
        next_number = max(numbers, default=0) + 1
        choices += [f"{name}#{number}" for number in range(2, next_number + 1)]
    return choices


def _without_number(choice: str) -> str:
    return choice.partition("#")[0]


def _number_of(choice: str) -> int:
    return int(choice.partition("#")[2] or 1)


def _title(offers: dict[str, _Offer], choice: str) -> str:
    if choice in offers:
        return offers[choice].title
    return f"{offers[_without_number(choice)].title} ({_number_of(choice)})"


def _operator_masker_title(line: str) -> str:
    try:
        return f"{plain_masker_names(build_masker(line).traits.title)}, on this server"
    except AuditError:
        return f"{line.partition('?')[0]}, on this server"


def _pick_by_language(codes: Sequence[str], key: str) -> Spec | None:
    """Draw a tab for each language's masker.

    `codes` start with the commonest language. The rarest, and text of no known language, share a masker.
    """
    languages = [code for code in codes if code][:_MOST_TABS]
    tab_codes = list(languages)
    if len(languages) < len(codes):
        tab_codes.append(by_language.OTHER)
    offers = _offers(None)
    languages_read = {name: title_and_languages(name)[1] for name, offer in offers.items() if not offer.needs_setup}
    st.caption("Each text goes to the masker for its language. Together they get one verdict.")
    parts = {}
    for code, tab in zip(tab_codes, st.tabs([language_names(code).capitalize() for code in tab_codes]), strict=True):
        with tab:
            choice = state.persisted_widget(
                st.selectbox,
                f"Masker for {language_names(code)}",
                key=f"{key}.{code}",
                default=next((name for name, read in languages_read.items() if code in read), DEFAULT_MASKER),
                options=offers,
                format_func=lambda name: offers[name].title,
            )
            parts[code] = _set_up(
                f"{key}.{code}.{choice}",
                offers[choice],
                title=offers[choice].title,
                panel=st.container(),
                texts=None,
                codes=[code] if code in languages else [],
            )
    if unfinished := [code for code, part in parts.items() if not part]:
        st.caption(f"Still to be set up: {language_names(*unfinished)}.")
        return None
    return Spec(by_language.NAME, "", {code: part for code, part in parts.items() if part})


def _set_up(
    key: str, offer: _Offer, *, title: str, panel: Any, texts: Texts | None, codes: Sequence[str]
) -> str | None:
    """Draw a masker's form and test in `panel`. Return its spec, fitted to the languages `codes`, if it is usable."""
    try:
        with panel:
            parsed = offer.form(key)
        if parsed is None:
            st.info(f"Finish setting up “{widgets.escape(title)}” above, or remove it from the maskers.")
            return None
        spec = str(parsed)
        permissions.check_allowed(spec, state.is_shared(), state.upload_folder())
        (fitted,) = fit_to_languages([spec], codes)
        if not is_by_language(spec):  # whose parts have each had their own test
            # A typed sentence has no language, so a masker that goes by it is tested as it is set up.
            tested = spec if is_by_language(fitted) else fitted
            masker = build_masker(tested)
            _check_cheaply(masker)
            with panel:
                trial.offer_trial(key, tested, masker, texts)
    except AuditError as error:
        message = plain_masker_names(str(error))
        st.error(widgets.escape(message if title in message else f"{title}: {message}"))
        return None
    return fitted


def _check_cheaply(masker: Masker) -> None:
    """Check a masker's settings, unless it is local: preparing that may download a model, which waits for the run."""
    if isinstance(masker, Remote | Precomputed):
        masker.prepare(silent)
