"""Setting up an HTTP masker in a form. The form writes the same TOML file that the command line reads."""

from pathlib import Path
from typing import Any

import streamlit as st
import tomli_w

from piiaudit.errors import InputError
from piiaudit.maskers.http_service import config
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.languages import LANGUAGE
from piiaudit.maskers.offsets import OFFSETS, TOP_SCORE
from piiaudit.maskers.options import LABELS, Words
from piiaudit.maskers.remote import addresses
from piiaudit.maskers.remote.service import TIMEOUT, VERSION
from piiaudit.maskers.spec import Spec
from piiaudit.ui import state, widgets
from piiaudit.ui.maskers.forms import draw_field, draw_fields, text_field

_FORM, _PRESIDIO, _FILE = "Fill in a form", "Presidio server", "Upload a TOML file"
_SPANS, _REDACTED = "A list of what it found", "The redacted text"
_LANGUAGES = Words(
    "languages", label="Languages that it reads", help="Their codes, with commas between.", placeholder="en"
)
_PATH_HELP = "Keys with dots between, such as data.entities. Leave it empty for the whole reply."


def draw(kind: Kind, key: str) -> Spec | None:
    """Draw the form, and return the masker's spec, or None while something is missing."""
    ways = [_FORM, _PRESIDIO, _FILE]
    way = state.persisted_widget(
        st.radio, "How to set it up", key=f"{key}.way", default=_FORM, options=ways, horizontal=True
    )
    if way == _FILE:
        return _take_uploaded_config(kind, key)
    left, middle, right, last = st.columns([2, 1, 1, 1], vertical_alignment="bottom")
    url = text_field(left, "Address", f"{key}.url", placeholder="https://…")
    title = text_field(middle, "Name in the results", f"{key}.title", placeholder="Web service")
    version = draw_field(right, VERSION, f"{key}.version")
    timeout = draw_field(last, TIMEOUT.with_default(config.RequestConfig().timeout), f"{key}.timeout")
    headers = state.persisted_widget(
        st.text_area,
        "Headers, one a line",
        key=f"{key}.headers",
        default="",
        height="content",
        placeholder="Authorization: Bearer ${MASKER_TOKEN}",
        help="Never type a key here. ${NAME} stands for an environment variable that was set before the app started.",
    )
    values: dict[str, Any] = {"format": config.FORMAT, "url": url, "version": version}
    options: dict[str, str] = {}
    if way == _PRESIDIO:
        values |= {"preset": "presidio", "title": title or _PRESIDIO}
    else:
        request = _draw_request(key)
        reply = _draw_reply(key, batched=config.TEXTS in request["body"])
        values |= {"title": title or "Web service", "request": request, "reply": reply}
        if reply.get("score"):
            options[TOP_SCORE.name] = draw_field(st.columns(2)[0], TOP_SCORE, f"{key}.top_score")
    if way == _PRESIDIO or config.LANGUAGE in f"{url}{headers}{values['request']}":
        left, right = st.columns(2)
        if languages := _LANGUAGES.read(draw_field(left, _LANGUAGES, f"{key}.languages")):
            values["languages"] = languages
        options[LANGUAGE.name] = draw_field(right, LANGUAGE, f"{key}.language")
    if not url:
        return None
    if not url.startswith("${"):
        addresses.origin(url)
    if timeout:
        values["request"] = values.get("request", {}) | {"timeout": TIMEOUT.read(timeout)}
    values["headers"] = _parse_headers(headers)
    path = _write_config(key, values)
    return Spec(kind.name, str(path), {name: value for name, value in options.items() if value})


def _take_uploaded_config(kind: Kind, key: str) -> Spec | None:
    spec = draw_fields(Spec(kind.name), (VERSION, TIMEOUT, LANGUAGE), key, kind.target)
    if spec:
        try:
            config.read_config(Path(spec.target))
        except InputError:
            # It may have been refused for holding a key.
            Path(spec.target).unlink(missing_ok=True)
            raise
    return spec


def _parse_headers(lines: str) -> dict[str, str]:
    pairs = [line.partition(":") for line in lines.splitlines() if line.strip()]
    if not all(colon for _, colon, _ in pairs):
        raise InputError("Write each header as its name, a colon and its value.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _draw_request(key: str) -> dict[str, Any]:
    left, middle, right = st.columns([2, 1, 1])
    body = text_field(
        left,
        "Request, as JSON",
        f"{key}.body",
        '{"text": "{{text}}"}',
        help='"{{text}}" stands for one sentence, "{{texts}}" for a list, and "{{language}}" for the language.',
    )
    batched = config.TEXTS in body
    size = state.persisted_widget(
        middle.number_input,
        "Texts in a request",
        key=f"{key}.batch",
        default=1,
        min_value=1,
        max_value=10_000,
        disabled=not batched,
        help='More than one needs "{{texts}}" in the request.',
    )
    rate = state.persisted_widget(
        right.number_input, "Requests a second", key=f"{key}.rate", default=10.0, min_value=0.01, step=1.0
    )
    request = {"body": body, "batch_size": size if batched else 1, "rate": rate}
    if batched:
        hint = 'For a service that takes documents: {"id": "{{id}}", "text": "{{text}}"}'
        request["item"] = text_field(st, "Each text in the list", f"{key}.item", config.TEXT, help=hint)
    return request


def _draw_reply(key: str, *, batched: bool) -> dict[str, Any]:
    columns = st.columns(3 if batched else 2)
    kind = state.persisted_widget(
        columns[0].selectbox, "The service answers with", key=f"{key}.kind", default=_SPANS, options=[_SPANS, _REDACTED]
    )
    reply: dict[str, Any] = {}
    if batched:
        reply["results"] = text_field(columns[1], "Where the list of results is", f"{key}.results", help=_PATH_HELP)
    within = "each result" if batched else "the reply"
    if kind == _REDACTED:
        reply["redacted"] = text_field(columns[-1], f"Where in {within}", f"{key}.redacted", "text", help=_PATH_HELP)
        return reply
    reply["spans"] = text_field(columns[-1], f"Where in {within}", f"{key}.spans", "entities", help=_PATH_HELP)
    start, end, length, label, score = st.columns(5)
    reply["start"] = text_field(start, "Key of the start", f"{key}.start", "start")
    reply["end"] = text_field(end, "Key of the end", f"{key}.end", "end")
    reply["length"] = text_field(length, "Or of the length", f"{key}.length")
    reply["label"] = text_field(
        label, "Key of the label", f"{key}.label", "label", help="Empty if it finds only names."
    )
    reply["score"] = text_field(score, "Key of the score", f"{key}.score", help="Empty if it gives no score.")
    left, right = st.columns(2)
    if person_labels := LABELS.read(draw_field(left, LABELS, f"{key}.labels")):
        reply["person_labels"] = person_labels
    reply["offsets"] = draw_field(right, OFFSETS, f"{key}.offsets") or OFFSETS.default
    return reply


def _write_config(key: str, values: dict[str, Any]) -> Path:
    """Check the form's values, store them as a TOML file, and offer that file."""
    config.check_config(values, "The form")
    content = tomli_w.dumps(values).encode()
    path = state.store_draft(f"{key}.written", "service.toml", content)
    widgets.download_button(
        "Save as a TOML file",
        content,
        "masker.toml",
        key=f"{key}.save",
        type="tertiary",
        help="To upload next time, or to use from the command line as http:masker.toml.",
    )
    return path
