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
from piiaudit.maskers.by_language import called, is_by_language
from piiaudit.maskers.kind import Form, Kind
from piiaudit.maskers.languages import for_languages, set_up_for
from piiaudit.maskers.registry import build_masker, kinds
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec
from piiaudit.presentation.masker_names import plain
from piiaudit.progress import silent
from piiaudit.ui import state, widgets
from piiaudit.ui.maskers import forms, trial
from piiaudit.ui.maskers.forms import Texts

_MOST_TABS = 6


@dataclass(frozen=True)
class _Offer:
    title: str
    # Draws the settings under a key. None while something is still to be filled in.
    form: Callable[[str], Spec | None]
    # It needs filling in, so its settings start open, and there may be several of it.
    own: bool


def pick_maskers(
    key: str,
    *,
    texts: Texts | None = None,
    languages: Iterable[str] = (),
    default: Sequence[str] = (DEFAULT_MASKER,),
    ready: Mapping[str, str] | None = None,
    advanced: Any = st,
) -> list[str]:
    """The specs of the chosen maskers; none until all of them are usable.

    `texts` gives the sentences to export for a masker that is run elsewhere. `languages` has the language of each
    template, or a count of them by language; the specs are fitted to those. `ready` has further specs to offer, with
    their titles. Settings that need no filling in are drawn in `advanced`.
    """
    offers = _offers(texts)
    for spec, title in (ready or {}).items():
        offers.setdefault(spec, _Offer(f"{title}, as audited", partial(_as_it_is, spec), own=False))
    codes = [code for code, _ in Counter(languages).most_common()]
    if len(list(filter(None, codes))) > 1:
        joined = _Offer(by_language.KIND.title, partial(_for_each_language, codes), own=True)
        offers = {by_language.NAME: joined} | offers
    chosen = state.persisted_widget(
        st.multiselect,
        "Maskers",
        key=f"{key}.chosen",
        default=[spec for spec in default if spec in offers] or [DEFAULT_MASKER] * bool(default),
        options=_choices(offers, state.remembered(f"{key}.chosen", [])),
        format_func=partial(_title, offers),
        placeholder="Choose one or more maskers",
        help="A masker finds personal details in text so that they can be hidden. Choose several to compare them.",
    )
    if not chosen:
        st.info("Choose at least one masker.")
    specs = []
    for choice in chosen:
        title, offer = _title(offers, choice), offers.get(choice) or offers[_base(choice)]
        panel = (st if offer.own else advanced).expander(f"Settings and test: {widgets.escape(title)}", offer.own)
        specs.append(_set_up(f"{key}.{choice}", title, offer, panel, texts, codes))
    return [] if None in specs else list(dict.fromkeys(filter(None, specs)))


def _offers(texts: Texts | None) -> dict[str, _Offer]:
    offers = {}
    for kind in kinds().values():
        for form in kind.forms or [Form(kind.title)]:
            if _usable(kind, form, texts):
                draw = partial(forms.draw, kind, form, texts)
                offers[str(Spec(kind.name, form.target or ""))] = _Offer(form.title, draw, own=not form.target)
    for line in permissions.operator_maskers():
        if line not in offers or offers[line].own:
            offers[f"listed {line.replace('#', '')}"] = _Offer(_listed_title(line), partial(forms.listed, line), False)
    # Those that are ready to use come first.
    return dict(sorted(offers.items(), key=lambda item: item[1].own))


def _as_it_is(spec: str, key: str) -> Spec:
    return Spec.parse(spec)


def _usable(kind: Kind, form: Form, texts: Texts | None) -> bool:
    if kind.runs_code or kind.joins or (kind.precomputed and not texts):
        return False
    for_operator = any(option.needed and not option.visitor for option in forms.asked(kind, form))
    return not state.is_shared() or (kind.open_to_visitors is not None and not for_operator)


def _choices(offers: dict[str, _Offer], chosen: Sequence[str]) -> list[str]:
    """Once a kind is chosen a second is offered, as `KIND#2`, so that two of a kind can be compared."""
    choices = []
    for name, offer in offers.items():
        taken = [int(choice.partition("#")[2] or 1) for choice in chosen if offer.own and _base(choice) == name]
        choices += [name, *(f"{name}#{number}" for number in range(2, max(taken, default=0) + 2))]
    return choices


def _base(choice: str) -> str:
    return choice.partition("#")[0]


def _title(offers: dict[str, _Offer], choice: str) -> str:
    name, _, number = (choice, "", "") if choice in offers else choice.partition("#")
    return f"{offers[name].title} ({number})" if number else offers[name].title


def _listed_title(line: str) -> str:
    try:
        return f"{plain(build_masker(line).traits.title)}, on this server"
    except AuditError:
        return f"{line.partition('?')[0]}, on this server"


def _for_each_language(codes: Sequence[str], key: str) -> Spec | None:
    """`codes` start with the commonest. The rarest, and text of no known language, share a masker."""
    own = list(filter(None, codes))[:_MOST_TABS]
    keys = own + [by_language.OTHER] * (len(own) < len(codes))
    offers = _offers(None)
    ready = {name: set_up_for(name)[1] for name, offer in offers.items() if not offer.own}
    st.caption("Each text goes to the masker for its language. Together they get one verdict.")
    parts = {}
    for code, tab in zip(keys, st.tabs([called(code).capitalize() for code in keys]), strict=True):
        with tab:
            choice = state.persisted_widget(
                st.selectbox,
                f"Masker for {called(code)}",
                key=f"{key}.{code}",
                default=next((name for name, reads in ready.items() if code in reads), DEFAULT_MASKER),
                options=offers,
                format_func=lambda name: offers[name].title,
            )
            offer, told = offers[choice], [code] * (code in own)
            parts[code] = _set_up(f"{key}.{code}.{choice}", offer.title, offer, st.container(), None, told)
    if unfinished := [code for code, part in parts.items() if not part]:
        st.caption(f"Still to be set up: {called(*unfinished)}.")
        return None
    return Spec(by_language.NAME, "", {code: part for code, part in parts.items() if part})


def _set_up(key: str, title: str, offer: _Offer, panel: Any, texts: Texts | None, codes: Sequence[str]) -> str | None:
    try:
        with panel:
            parsed = offer.form(key)
        if parsed is None:
            st.info(f"Finish setting up “{widgets.escape(title)}” above, or remove it from the maskers.")
            return None
        spec = str(parsed)
        permissions.check_allowed(spec, state.is_shared(), state.upload_folder())
        (fitted,) = for_languages([spec], codes)
        if not is_by_language(spec):  # whose parts have each had their own test
            # A typed sentence has no language, so a masker that goes by it is tested as it is set up.
            tested = spec if is_by_language(fitted) else fitted
            masker = build_masker(tested)
            _check_cheaply(masker)
            with panel:
                trial.offer_trial(key, tested, masker, texts)
    except AuditError as error:
        st.error(widgets.escape(said if title in (said := plain(str(error))) else f"{title}: {said}"))
        return None
    return fitted


def _check_cheaply(masker: Masker) -> None:
    """Preparing a local masker may download a model, which waits for the run. The others only check settings."""
    if isinstance(masker, Remote | Precomputed):
        masker.prepare(silent)
