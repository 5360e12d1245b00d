"""Taking a user's real messages, and looking for the names in them. Nothing here is written to disk."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit import limits
from piiaudit.errors import AuditError
from piiaudit.inputs.messages import mail
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.reader import FILE_TYPES, read_messages
from piiaudit.inputs.messages.record import MessageChoices, Messages, Upload
from piiaudit.inputs.texts import TextReading, guessed_in
from piiaudit.maskers.permissions import check_allowed
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import TemplateReview
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions, draw
from piiaudit.messages.ui import open_reviews
from piiaudit.presentation.wording import listed
from piiaudit.ui import errors, state, text_upload, widgets
from piiaudit.ui.file_questions import offer_encodings

_FINDERS = {
    "spacy:en_core_web_lg": "English, large",
    "spacy:en_core_web_sm": "English, small",
    "spacy:de_core_news_sm": "German",
    "spacy:xx_ent_wiki_sm": "Many languages",
    "hf:dslim/bert-base-NER": "English, BERT (slower; finds more)",
}


@dataclass
class _CachedReading:
    """The last reading, so that a click elsewhere on the page does not repeat it."""

    key: str
    encoding: str | None
    choices: MessageChoices | None = None
    found: tuple[Messages, MessageMetadata] | None = None


def take_messages(key: str, own_names: Callable[[], list[str]]) -> TemplateReview | None:
    """The review that this click started."""
    uploads = _uploads(key)
    if not uploads:
        st.session_state.pop(f"{key}.read", None)
        st.caption(
            "A helpdesk or chat export, mail, or plain text. The people in it are found and taken out on this machine, "
            "and the file is never saved."
        )
        return None
    own = (
        f"{key}.{hashlib.sha256(repr([(name, hash(content)) for name, content in uploads]).encode()).hexdigest()[:16]}"
    )
    last = st.session_state.get(f"{key}.read")
    if last is None or last.key != own:
        guess = None if mail.is_mail(uploads[0]) else guessed_in(uploads[0].content)
        last = st.session_state[f"{key}.read"] = _CachedReading(own, guess)
    encoding = partial(offer_encodings, own, last.encoding)
    read = text_upload.read_with_controls(own, MessageChoices, encoding, partial(_read, last, uploads), _describe)
    if read is None:
        return None
    messages, beside = read[1]
    if notes := [*messages.notes, *beside.notes]:
        st.info("  \n".join(map(widgets.escape, notes)))
    split, size, maskers = _options(own, beside, annotated=bool(messages.spans))
    if not st.button("Find the names", key=f"{key}.find", type="primary", icon=":material/person_search:"):
        return None
    with errors.shown_in_place(), widgets.progress_bar() as progress:
        search = SampleOptions(own_names(), maskers or None, size)
        sample = draw(messages, MessageMetadata(messages.beside, split), search, progress)
        del st.session_state[f"{key}.read"]
        return TemplateReview(sample, [messages.understood.sentence])
    return None


def _uploads(key: str) -> list[Upload]:
    left, right = st.columns(2)
    anew: dict[str, Any] = {"on_change": open_reviews.forget}
    files = left.file_uploader("File of messages", list(FILE_TYPES), True, key=f"{key}.files", **anew)
    text = right.text_area("Or paste them", key=f"{key}.text", disabled=bool(files), **anew)
    given = [Upload(file.name, file.getvalue()) for file in files]
    if not given and text.strip():
        given = [Upload("the pasted text", text.encode(errors="replace"))]
    if not given and (given := open_reviews.held_files()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(widgets.escape(f"Using {listed(file.name for file in given)}"), width="content")
            st.button("Remove", key=f"{key}.remove", type="tertiary", on_click=open_reviews.forget)
    if given:
        open_reviews.hold(given)
    return given


def _read(last: _CachedReading, uploads: list[Upload], choices: MessageChoices) -> tuple[Messages, MessageMetadata]:
    if last.found is None or last.choices != choices:
        with st.spinner("Reading the messages…"):
            messages = read_messages(uploads, choices)
            last.choices, last.found = choices, (messages, MessageMetadata(messages.beside, None))
    return last.found


def _describe(read: tuple[Messages, MessageMetadata]) -> tuple[TextReading, pd.DataFrame]:
    first = [" ".join(tidied(text).split())[:300] for text in read[0].texts[: text_upload.ROWS_SHOWN]]
    return read[0].understood, pd.DataFrame({"Message": first})


def _options(key: str, beside: MessageMetadata, annotated: bool) -> tuple[list[str], int, list[str]]:
    left, middle, right = st.columns([2, 1, 2])
    split = state.persisted_widget(
        left.multiselect,
        "Split the results by",
        key=f"{key}.split {beside.offered}",
        default=beside.split,
        options=beside.offered,
        placeholder="No column",
        help="These columns stay with the templates, to show in which kind of text names leak. Languages always do.",
    )
    size = state.persisted_widget(
        middle.number_input,
        "Templates to make",
        key=f"{key}.size",
        default=USUAL_SIZE,
        min_value=1,
        max_value=limits.TEMPLATES,
        help="Messages are drawn at random until this many have a name. More give a more precise verdict.",
    )
    maskers = state.persisted_widget(
        right.multiselect,
        "Models that look for names",
        key=f"{key}.finders",
        default=[],
        options=filter(_is_allowed, _FINDERS),
        format_func=_FINDERS.get,
        placeholder="None needed: the file marks them" if annotated else "One for each message's language",
        disabled=annotated,
        help="Greetings, signatures, the Census's first names and your own list of names above are always used too.",
    )
    return split, int(size or USUAL_SIZE), maskers


def _is_allowed(spec: str) -> bool:
    try:
        check_allowed(spec, state.is_shared(), state.upload_folder())
    except AuditError:
        return False
    return True
