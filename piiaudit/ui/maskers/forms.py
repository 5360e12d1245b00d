"""A masker's settings, drawn from its declaration. A form gives a spec, or None while something is missing."""

import importlib
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.maskers.kind import Form, Kind
from piiaudit.maskers.options import Choice, File, Number, Option, Prompt, Switch, Text
from piiaudit.maskers.recorded.sentences import export_sentences
from piiaudit.maskers.registry import kind_of
from piiaudit.maskers.spec import Spec
from piiaudit.ui import state

Texts = Callable[[], Sequence[str]]

_ROW = 4
_BUILT_IN, _TYPED, _UPLOADED = "Built-in", "Write my own", "Upload a file"


def asked(kind: Kind, form: Form) -> Sequence[Option[Any]]:
    return [option for option in kind.options if option.label] if form.asks is None else form.asks


def draw(kind: Kind, form: Form, texts: Texts | None, key: str) -> Spec | None:
    if form.drawn_by:
        own: Spec | None = importlib.import_module(f"{__package__}.{form.drawn_by}").draw(kind, key)
        return own
    if kind.precomputed and texts:
        _offer_sentences(texts, key)
        st.markdown(form.note or kind.about)
    else:
        st.caption(form.note or kind.about)
    target = kind.target if form.target is None else None
    return fields(Spec(kind.name, form.target or ""), asked(kind, form), key, target)


def listed(line: str, key: str) -> Spec | None:
    """A spec of the operator's, with what a visitor may change in it."""
    spec = Spec.parse(line)
    st.caption("Set up by whoever runs this server.")
    free = [
        option
        for option in kind_of(spec).options
        if option.label and (option.visitor or (isinstance(option, Prompt) and option.name not in spec.options))
    ]
    return fields(spec, free, key)


def fields(spec: Spec, options: Sequence[Option[Any]], key: str, target: Text | File | None = None) -> Spec | None:
    """`spec` with what is filled in. Defaults stay out, so that it is the spec that a person would type."""
    places = _places([target, *options] if target else options)
    finished = True
    if target:
        shown = replace(target, help="", label=target.label or target.name.capitalize())
        spec = replace(spec, target=field(next(places), shown, f"{key}.target", target.default_text))
        finished = bool(spec.target) or not target.needed
    for option, place in zip(options, places, strict=True):
        if option.when(spec):
            before = spec.options.get(option.name, "")
            if isinstance(option, Prompt):
                own = _prompt(option, option.built_in(spec), f"{key}.{option.name}")
                value, finished = own or "", finished and own is not None
            else:
                value = field(place, option, f"{key}.{option.name}", before)
            given = {name: text for name, text in (spec.options | {option.name: value}).items() if text}
            spec = replace(spec, options=given)
            finished &= not option.needed or bool(option.of(spec))
    return spec if finished else None


def field(where: Any, option: Option[Any], key: str, start: str = "") -> str:
    """The option's value as a spec has it, or "" for a choice that is left at its default."""
    shared: dict[str, Any] = {"key": key, "help": option.help or None}
    if isinstance(option, File):
        with where.container():
            return str(state.persisted_upload(option.label, key, option.types or TABLE_TYPES, shared["help"]) or "")
    if isinstance(option, Switch | Choice):
        first = option.read(start) if start else option.default
        if isinstance(option, Switch):
            word = option.words[state.persisted_widget(where.checkbox, option.label, default=first, **shared)]
        else:
            words: dict[str, Any] = {"options": option.words, "format_func": option.words.get}
            word = state.persisted_widget(where.selectbox, option.label, default=first, **words, **shared)
        return "" if word == option.default_text else word
    usual = f"Usually {option.default_text}" if isinstance(option, Number) and option.default_text else None
    return text(where, option.label, default=start, placeholder=option.placeholder or usual, **shared)


def text(where: Any, label: str, key: str, default: str = "", **more: Any) -> str:
    return str(state.persisted_widget(where.text_input, label, key=key, default=default, **more)).strip()


def _prompt(option: Prompt, built_in: str, key: str) -> str | None:
    """The path of the user's own, "" for the built-in one, or None while their own is missing."""
    ways: dict[str, Any] = {"options": [_BUILT_IN, _TYPED, _UPLOADED], "horizontal": True, "help": option.help}
    way = state.persisted_widget(st.radio, option.label, key=f"{key}.way", default=_BUILT_IN, **ways)
    if way == _BUILT_IN:
        st.code(built_in, language=None, wrap_lines=True)
        return ""
    if way == _UPLOADED:
        file = state.persisted_upload("The prompt, as a text file", key, option.types)
        return str(file) if file else None
    typed = state.persisted_widget(st.text_area, "Your prompt", key=f"{key}.typed", default=built_in, height="content")
    left, right = st.columns(2, vertical_alignment="bottom")
    name = f"{text(left, 'Its name in the results', f'{key}.name', placeholder='own') or 'own'}.txt"
    if not typed.strip():
        return None
    content = typed.encode(errors="replace")
    right.download_button(
        "Save the prompt",
        content,
        name,
        key=f"{key}.save",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
        help="To upload next time, or to use from the command line as prompt=FILE.",
    )
    return str(state.draft(f"{key}.written", name, content))


def _places(options: Sequence[Option[Any]]) -> Iterator[Any]:
    """An upload or a tick box has a line of its own. The others stand side by side, in even rows."""
    for wide, run in groupby(options, lambda option: isinstance(option, File | Switch)):
        left = len(list(run))
        while left:
            width = 1 if wide else left // math.ceil(left / _ROW)
            yield from [st] if wide else st.columns(width, vertical_alignment="bottom")
            left -= width


def _offer_sentences(texts: Texts, key: str) -> None:
    st.markdown("**1. Download the sentences**, and have them run through the masker, wherever it is.")
    with st.container(horizontal=True):
        for suffix in ("csv", "jsonl"):
            st.download_button(
                f"Sentences as {suffix.upper()}",
                partial(_exported, texts, suffix),
                f"sentences.{suffix}",
                key=f"{key}.export.{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )


def _exported(texts: Texts, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"sentences.{suffix}"
        export_sentences(texts(), path)
        return path.read_bytes()
