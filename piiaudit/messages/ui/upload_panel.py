"""This panel takes a user's real messages and looks for the names in them. Nothing here is written to disk."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from piiaudit import limits
from piiaudit.errors import AuditError
from piiaudit.inputs.messages import mail
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.reader import FILE_TYPES, read_messages
from piiaudit.inputs.messages.record import MessageChoices, Messages, Upload
from piiaudit.inputs.texts import TextReading, guessed_encoding_of_bytes
from piiaudit.maskers.permissions import check_allowed
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import TemplateReview
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions, sample_messages
from piiaudit.messages.ui import open_reviews
from piiaudit.presentation.wording import listed
from piiaudit.ui import errors, state, text_upload, widgets
from piiaudit.ui.file_questions import offer_encodings

_MODELS = {
    "spacy:en_core_web_lg": "English, large",
    "spacy:en_core_web_sm": "English, small",
    "spacy:de_core_news_sm": "German",
    "spacy:xx_ent_wiki_sm": "Many languages",
    "hf:dslim/bert-base-NER": "English, BERT (slower; finds more)",
}


@dataclass
class _CachedReading:
    """This keeps the last reading of the files, so that a click elsewhere on the page does not repeat it."""

    key: str
    encoding: str | None
    choices: MessageChoices | None = None
    result: tuple[Messages, MessageMetadata] | None = None


def take_messages(key: str, own_names: Callable[[], list[str]]) -> TemplateReview | None:
    """Show the upload and its options. Returns a new review if the user has just asked to find the names."""
    uploads = _ask_for_files(key)
    if not uploads:
        st.session_state.pop(f"{key}.read", None)
        st.caption(
            "A helpdesk or chat export, mail, or plain text. The people in it are found and taken out on this machine, "
            "and the file is never saved."
        )
        return None
    files_key = f"{key}.{_fingerprint(uploads)}"
    cached = st.session_state.get(f"{key}.read")
    if cached is None or cached.key != files_key:
        guess = None if mail.is_mail(uploads[0]) else guessed_encoding_of_bytes(uploads[0].content)
        cached = _CachedReading(files_key, guess)
        st.session_state[f"{key}.read"] = cached
    encoding = partial(offer_encodings, files_key, cached.encoding)
    read = text_upload.read_with_controls(
        files_key, MessageChoices, encoding, partial(_read, cached, uploads), _describe
    )
    if read is None:
        return None
    _, (messages, metadata) = read
    if notes := [*messages.notes, *metadata.notes]:
        st.info("  \n".join(map(widgets.escape, notes)))
    split, size, maskers = _ask_for_options(files_key, metadata, annotated=bool(messages.spans))
    if not st.button("Find the names", key=f"{key}.find", type="primary", icon=":material/person_search:"):
        return None
    with errors.shown_in_place(), widgets.progress_bar() as progress:
        options = SampleOptions(names=own_names(), maskers=maskers or None, size=size)
        sample = sample_messages(messages, MessageMetadata(messages.other_columns, split), options, progress)
        del st.session_state[f"{key}.read"]
        return TemplateReview(sample, [messages.reading.sentence])
    return None


def _fingerprint(uploads: list[Upload]) -> str:
    """Return a short hash of the files, so that other files get widgets of their own."""
    files = [(upload.name, hash(upload.content)) for upload in uploads]
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16]


def _ask_for_files(key: str) -> list[Upload]:
    left, right = st.columns(2)
    files = left.file_uploader(
        "File of messages",
        list(FILE_TYPES),
        accept_multiple_files=True,
        key=f"{key}.files",
        on_change=open_reviews.forget,
    )
    text = right.text_area("Or paste them", key=f"{key}.text", disabled=bool(files), on_change=open_reviews.forget)
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    if not uploads and text.strip():
        uploads = [Upload("the pasted text", text.encode(errors="replace"))]
    if not uploads:
        uploads = _files_from_before_reload(key)
    if uploads:
        open_reviews.hold(uploads)
    return uploads


def _files_from_before_reload(key: str) -> list[Upload]:
    files = open_reviews.current_files()
    if files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(widgets.escape(f"Using {listed(file.name for file in files)}"), width="content")
            st.button("Remove", key=f"{key}.remove", type="tertiary", on_click=open_reviews.forget)
    return files


def _read(cached: _CachedReading, uploads: list[Upload], choices: MessageChoices) -> tuple[Messages, MessageMetadata]:
    if cached.result is None or cached.choices != choices:
        with st.spinner("Reading the messages…"):
            messages = read_messages(uploads, choices)
            cached.result = (messages, MessageMetadata(messages.other_columns, None))
            cached.choices = choices
    return cached.result


def _describe(read: tuple[Messages, MessageMetadata]) -> tuple[TextReading, pd.DataFrame]:
    messages, _ = read
    preview = [" ".join(tidied(text).split())[:300] for text in messages.texts[: text_upload.ROWS_SHOWN]]
    return messages.reading, pd.DataFrame({"Message": preview})


def _ask_for_options(key: str, metadata: MessageMetadata, annotated: bool) -> tuple[list[str], int, list[str]]:
    """Return the columns to split by, the number of templates and the models that the user has chosen."""
    left, middle, right = st.columns([2, 1, 2])
    split = state.persisted_widget(
        left.multiselect,
        "Split the results by",
        key=f"{key}.split {metadata.split_choices}",
        default=metadata.split,
        options=metadata.split_choices,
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
        options=filter(_is_allowed, _MODELS),
        format_func=_MODELS.get,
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
