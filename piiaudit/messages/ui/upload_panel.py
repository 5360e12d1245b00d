"""This panel takes a user's real messages and looks for the names in them. Nothing here is written to disk."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from piiaudit import limits
from piiaudit.errors import AuditError
from piiaudit.inputs.messages.reader import read_messages
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.options import ReadingOptions
from piiaudit.maskers.permissions import check_allowed
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import TemplateReview
from piiaudit.messages.sample import USUAL_SIZE, SampleOptions, sample_messages
from piiaudit.messages.ui import file_fields, held_messages
from piiaudit.messages.ui.held_messages import UploadedFiles
from piiaudit.ui import errors, state, widgets
from piiaudit.ui.reading_panel import ReadFile, reading_panel

_MODELS = {
    "spacy:en_core_web_lg": "English, large",
    "spacy:en_core_web_sm": "English, small",
    "spacy:de_core_news_sm": "German",
    "spacy:xx_ent_wiki_sm": "Many languages",
    "hf:dslim/bert-base-NER": "English, BERT (slower; finds more)",
}


def take_messages(key: str, own_names: Callable[[], list[str]]) -> TemplateReview | None:
    """Show the upload and its options. Returns a new review if the user has just asked to find the names."""
    files = file_fields.ask_for_messages(key)
    if files is None:
        st.caption(
            "A helpdesk or chat export, mail, or plain text. The people in it are found and taken out on this machine, "
            "and the file is never saved."
        )
        return None
    files_key = f"{key}.{files.version}"
    read = reading_panel(f"{files_key}.reading", ReadingOptions, partial(_read, files))
    if read is None:
        return None
    _, (messages, metadata) = read
    split, size, maskers = _ask_for_options(files_key, metadata, annotated=bool(messages.spans))
    if not st.button("Find the names", key=f"{key}.find", type="primary", icon=":material/person_search:"):
        return None
    with errors.shown_in_place(), widgets.progress_bar() as progress:
        options = SampleOptions(names=own_names(), maskers=maskers or None, size=size)
        sample = sample_messages(messages, MessageMetadata(messages.other_columns, split), options, progress)
        return TemplateReview(sample, [messages.reading.summary])
    return None


def _read(files: UploadedFiles, choices: ReadingOptions) -> ReadFile[tuple[Messages, MessageMetadata]]:
    def read() -> tuple[Messages, MessageMetadata]:
        with st.spinner("Reading the messages…"):
            messages = read_messages(files.uploads, choices)
            return messages, MessageMetadata(messages.other_columns, None)

    messages, metadata = held_messages.current().cached("messages for templates", (files.version, choices), read)
    first = file_fields.first_texts("Message", messages.texts)
    return ReadFile((messages, metadata), messages.reading, first, (*messages.notes, *metadata.notes))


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
