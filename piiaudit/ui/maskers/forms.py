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
from piiaudit.ui import file_panels, saved_text, state, widgets

Texts = Callable[[], Sequence[str]]

_FIELDS_IN_A_ROW = 4
_BUILT_IN, _TYPED, _UPLOADED = "Built-in", "Write my own", "Upload a file"


def options_asked(kind: Kind, form: Form) -> Sequence[Option[Any]]:
    """List the options that a form has a field for."""
    if form.shown_options is not None:
        return form.shown_options
    return [option for option in kind.options if option.label]


def draw(kind: Kind, form: Form, texts: Texts | None, key: str) -> Spec | None:
    """Draw one of a masker's forms. `texts` gives the sentences to export for a masker that is run elsewhere."""
    if form.drawn_by:
        spec: Spec | None = importlib.import_module(f"{__package__}.{form.drawn_by}").draw(kind, key)
        return spec
    if kind.precomputed and texts:
        _offer_sentences(texts, key)
        st.markdown(form.note or kind.about)
    else:
        st.caption(form.note or kind.about)
    target = kind.target if form.target is None else None
    return draw_fields(Spec(kind.name, form.target or ""), options_asked(kind, form), key, target)


def draw_operator_masker(line: str, key: str) -> Spec | None:
    """Draw the form for a spec that the operator has listed, with only the fields that a visitor may change."""
    spec = Spec.parse(line)
    st.caption("Set up by whoever runs this server.")
    changeable = [
        option
        for option in kind_of(spec).options
        if option.label and (option.visitor or (isinstance(option, Prompt) and option.name not in spec.options))
    ]
    return draw_fields(spec, changeable, key)


def draw_fields(spec: Spec, options: Sequence[Option[Any]], key: str, target: Text | File | None = None) -> Spec | None:
    """Draw a field for the target and each option, and return `spec` with what is filled in.

    Defaults stay out, so that it is the spec that a person would type.
    """
    containers = _containers([target, *options] if target else options)
    finished = True
    if target:
        labelled = replace(target, help="", label=target.label or target.name.capitalize())
        spec = replace(spec, target=draw_field(next(containers), labelled, f"{key}.target", target.default_text))
        if target.needed and not spec.target:
            finished = False
        elif kind_of(spec).precomputed:
            corrections = file_panels.results_panel(f"{key}.target", Path(spec.target))
            spec = replace(spec, options=spec.options | (corrections or {}))
            finished = corrections is not None
    for option, container in zip(options, containers, strict=True):
        if not option.when(spec):
            continue
        option_key = f"{key}.{option.name}"
        if isinstance(option, Prompt):
            value = _draw_prompt(option, option.built_in(spec), option_key)
        else:
            value = draw_field(container, option, option_key, spec.options.get(option.name, ""))
        spec = _with_option(spec, option.name, value or "")
        if value is None or (option.needed and not option.of(spec)):
            finished = False
    return spec if finished else None


def _with_option(spec: Spec, name: str, value: str) -> Spec:
    """Set an option of a spec. Empty options are left out."""
    options = spec.options | {name: value}
    return replace(spec, options={option: text for option, text in options.items() if text})


def draw_field(container: Any, option: Option[Any], key: str, initial: str = "") -> str:
    """Draw an option's field, and return its value as a spec has it, or "" for a choice that is left at its default."""
    help_text = option.help or None
    if isinstance(option, File):
        with container.container():
            path = state.persisted_upload(option.label, key, option.types or TABLE_TYPES, help_text)
        return str(path) if path else ""
    if isinstance(option, Switch | Choice):
        word = _draw_choice(container, option, key, initial)
        return "" if word == option.default_text else word
    placeholder = option.placeholder or None
    if not placeholder and isinstance(option, Number) and option.default_text:
        placeholder = f"Usually {option.default_text}"
    return text_field(container, option.label, key, default=initial, placeholder=placeholder, help=help_text)


def _draw_choice(container: Any, option: Switch | Choice, key: str, initial: str) -> str:
    """Draw a tick box or a list, and return the word that a spec has for what is chosen."""
    default = option.read(initial) if initial else option.default
    draw_widget = partial(
        state.persisted_widget, label=option.label, key=key, default=default, help=option.help or None
    )
    if isinstance(option, Switch):
        off, on = option.words
        return on if draw_widget(container.checkbox) else off
    return str(draw_widget(container.selectbox, options=option.words, format_func=option.words.get))


def text_field(container: Any, label: str, key: str, default: str = "", **options: Any) -> str:
    """Draw a field for one line of text, and return the text without the spaces around it."""
    return str(state.persisted_widget(container.text_input, label, key=key, default=default, **options)).strip()


def _draw_prompt(option: Prompt, built_in: str, key: str) -> str | None:
    """Return the path of the user's own prompt, "" for the built-in one, or None while their own is missing."""
    way = state.persisted_widget(
        st.radio,
        option.label,
        key=f"{key}.way",
        default=_BUILT_IN,
        options=[_BUILT_IN, _TYPED, _UPLOADED],
        horizontal=True,
        help=option.help,
    )
    if way == _BUILT_IN:
        st.code(built_in, language=None, wrap_lines=True)
        return ""
    if way == _UPLOADED:
        path = state.persisted_upload("The prompt, as a text file", key, option.types)
    else:
        path = _write_prompt(built_in, key)
    return str(path) if path else None


def _write_prompt(built_in: str, key: str) -> Path | None:
    """Let the user edit the built-in prompt, and return the file that holds theirs, once it is saved."""
    prompt = saved_text.persisted("Your prompt", key=f"{key}.typed", noun="prompt", default=built_in, height="content")
    left, right = st.columns(2, vertical_alignment="bottom")
    name = text_field(left, "Its name in the results", f"{key}.name", placeholder="own") or "own"
    if prompt is None:
        return None
    content = prompt.encode(errors="replace")
    with right:
        widgets.download_button(
            "Download the prompt",
            content,
            f"{name}.txt",
            key=f"{key}.save",
            type="tertiary",
            help="To upload next time, or to use from the command line as prompt=FILE.",
        )
    return state.store_draft(f"{key}.written", f"{name}.txt", content)


def _containers(options: Sequence[Option[Any]]) -> Iterator[Any]:
    """Yield a container for each option. An upload or a tick box has a line of its own; the others share even rows."""
    for is_wide, neighbours in groupby(options, lambda option: isinstance(option, File | Switch)):
        remaining = len(list(neighbours))
        while remaining:
            if is_wide:
                yield st
                remaining -= 1
            else:
                rows = math.ceil(remaining / _FIELDS_IN_A_ROW)
                yield from st.columns(remaining // rows, vertical_alignment="bottom")
                remaining -= remaining // rows


def _offer_sentences(texts: Texts, key: str) -> None:
    st.markdown("**1. Download the sentences**, and have them run through the masker, wherever it is.")
    with st.container(horizontal=True):
        for suffix in ("csv", "jsonl"):
            widgets.download_button(
                f"Sentences as {suffix.upper()}",
                partial(_exported, texts, suffix),
                f"sentences.{suffix}",
                key=f"{key}.export.{suffix}",
            )


def _exported(texts: Texts, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"sentences.{suffix}"
        export_sentences(texts(), path)
        return path.read_bytes()
