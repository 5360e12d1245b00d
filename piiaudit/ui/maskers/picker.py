"""Choosing and setting up the maskers to audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from piiaudit.errors import AuditError
from piiaudit.maskers import permissions, recorded
from piiaudit.maskers.base import Masker, Remote
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec, build_masker
from piiaudit.progress import silent
from piiaudit.ui import state, widgets
from piiaudit.ui.maskers import forms, http_form, trial

Texts = Callable[[], Sequence[str]]


@dataclass(frozen=True)
class _Kind:
    title: str
    # Draws the settings under a key. None while something is still to be filled in.
    form: Callable[[str], Spec | None]
    # It needs filling in, so its settings start open, and there may be several of it.
    own: bool = True
    # On a shared server only the operator sets it up.
    restricted: bool = False


def pick_maskers(key: str, *, texts: Texts | None = None) -> list[str]:
    """The specs of the chosen maskers; none until all of them are usable.

    `texts` gives the sentences to export for a masker that is run elsewhere.
    """
    kinds = _kinds(texts)
    chosen = state.kept(
        st.multiselect,
        "Maskers",
        key=f"{key}.chosen",
        default=[DEFAULT_MASKER],
        options=_choices(kinds, state.remembered(f"{key}.chosen", [])),
        format_func=partial(_title, kinds),
        placeholder="Choose one or more maskers",
        help="A masker finds personal details in text so that they can be hidden. Choose several to compare them.",
    )
    if not chosen:
        st.info("Choose at least one masker.")
    specs = [_set_up(f"{key}.{choice}", _title(kinds, choice), kinds[_base(choice)], texts) for choice in chosen]
    return [] if None in specs else list(dict.fromkeys(filter(None, specs)))


def _kinds(texts: Texts | None) -> dict[str, _Kind]:
    kinds = {
        f"presidio:{name}": _Kind(f"Presidio, {size}", partial(forms.presidio, name), own=False)
        for name, size in forms.SIZES.items()
    }
    for line in permissions.operator_maskers():
        kinds.setdefault(line.replace("#", ""), _Kind(_listed_title(line), partial(forms.listed, line), own=False))
    kinds |= {
        "presidio": _Kind("Presidio, your configuration", forms.own_presidio, restricted=True),
        "spacy": _Kind("spaCy", forms.spacy),
        "hf": _Kind("Hugging Face model", forms.hugging_face),
        "amazon": _Kind("Amazon Comprehend", forms.comprehend, restricted=True),
        "google": _Kind("Google DLP", forms.google_dlp, restricted=True),
        "microsoft": _Kind("Azure Language", forms.azure, restricted=True),
        "http": _Kind("Your own web service", http_form.http_service, restricted=True),
    }
    if texts:
        kinds["recorded"] = _Kind("File of results", partial(forms.results_file, texts))
    return {name: kind for name, kind in kinds.items() if not (kind.restricted and state.is_shared())}


def _choices(kinds: dict[str, _Kind], chosen: Sequence[str]) -> list[str]:
    """Once a kind is chosen a second is offered, as `hf#2`, so that two of a kind can be compared."""
    choices = []
    for name, kind in kinds.items():
        taken = [int(choice.partition("#")[2] or 1) for choice in chosen if kind.own and _base(choice) == name]
        choices += [name, *(f"{name}#{number}" for number in range(2, max(taken, default=0) + 2))]
    return choices


def _base(choice: str) -> str:
    return choice.partition("#")[0]


def _title(kinds: dict[str, _Kind], choice: str) -> str:
    name, _, number = choice.partition("#")
    return f"{kinds[name].title} ({number})" if number else kinds[name].title


def _listed_title(line: str) -> str:
    try:
        return f"{build_masker(line).traits.title}, on this server"
    except AuditError:
        return f"{line.partition('?')[0]}, on this server"


def _set_up(key: str, title: str, kind: _Kind, texts: Texts | None) -> str | None:
    panel = st.expander(f"Settings and test: {widgets.escape(title)}", expanded=kind.own)
    try:
        with panel:
            parsed = kind.form(key)
        if parsed is None:
            st.info(f"Finish setting up “{widgets.escape(title)}” above, or remove it from the maskers.")
            return None
        spec = str(parsed)
        permissions.check_allowed(spec, state.is_shared(), state.upload_folder())
        masker = build_masker(spec)
        _check_cheaply(masker)
        with panel:
            trial.offer_trial(key, spec, masker, texts)
    except AuditError as error:
        st.error(widgets.escape(error if title in str(error) else f"{title}: {error}"))
        return None
    return spec


def _check_cheaply(masker: Masker) -> None:
    """Preparing a local masker may download a model, which waits for the run. The others only check settings."""
    if isinstance(masker, Remote | recorded.Recorded):
        masker.prepare(silent)
