"""The button that tests a masker with one sentence."""

import re
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from piiaudit import limits
from piiaudit.alignment.char_ranges import without
from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.engine import in_process
from piiaudit.errors import AuditError
from piiaudit.maskers.base import Failure, Masker, Precomputed, Remote, Span
from piiaudit.name_labels import is_person
from piiaudit.ui import state, widgets

_NAME = "Sarah Smith"
# The emoji and accents come first, so that offsets in the wrong unit show.
_SENTENCE = f"😀 At the café I spoke to {_NAME} about the lease."


def offer_trial(key: str, spec: str, masker: Masker, texts: Callable[[], Sequence[str]] | None) -> None:
    """Draw a sentence and a button that sends it to the masker, and show the masker's answer."""
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    sentence = ""
    if texts and isinstance(masker, Precomputed):  # a file of results knows only the exported sentences
        sentence = next(iter(texts()), "")
    if sentence:
        left.text(sentence)
    else:
        sentence = state.persisted_widget(
            left.text_input, "Sentence", key=f"{key}.sentence", default=_SENTENCE, max_chars=limits.TEXT_CHARACTERS
        )
    pressed = right.button("Test with one sentence", key=f"{key}.test", width="stretch", disabled=not sentence.strip())
    if isinstance(masker, Remote):
        st.caption(widgets.escape(f"The test sends this sentence to {masker.estimate([sentence]).destination}."))
    if not pressed:
        return
    try:
        with widgets.progress_bar() as progress:
            (result,) = in_process.detect(spec, [sentence], progress)
    except AuditError as error:
        result = Failure(str(error))
    if isinstance(result, Failure) and result.reply is not None:
        st.warning(widgets.escape(f"It answered, but an audit could not score this. {result.reason}"))
        st.code(result.reply, language=None, wrap_lines=True)
    elif isinstance(result, Failure):
        st.error(widgets.escape(f"The test failed. {result.reason}"))
    elif isinstance(result, str):
        _show_redacted(sentence, result)
    else:
        _show_spans(key, sentence, result, masker.traits.person_labels)


def _show_redacted(sentence: str, redacted: str) -> None:
    # Where the name is known, the reply is judged as in an audit.
    name_ranges = [match.span() for match in re.finditer(_NAME, sentence)]
    hidden = hidden_ranges(sentence, redacted, name_ranges)
    if isinstance(hidden, Failure):
        st.warning(f"It answered, but an audit could not score this. {hidden.reason}")
    elif not hidden:
        st.warning("It answered, but hid nothing: every word of the sentence can still be read in its reply.")
    elif visible := without(sentence, name_ranges, hidden):
        readable = _quoted_list([sentence[start:end] for start, end in visible])
        st.warning(widgets.escape(f"It answered, but {readable} can still be read in its reply."))
    else:
        st.success(widgets.escape(f"It works. It hid {_quoted_list([sentence[start:end] for start, end in hidden])}."))
    st.code(redacted, language=None, wrap_lines=True)


def _show_spans(key: str, sentence: str, spans: list[Span], person_labels: Sequence[str]) -> None:
    names = [sentence[span.start : span.end] for span in spans if is_person(span.label, person_labels)]
    if names:
        st.success(widgets.escape(f"It works. It marked {_quoted_list(names)} as a name."))
    else:
        advice = " If it used another label for the name, add that to the labels that mark a name." if spans else ""
        st.warning(f"It answered, but marked no name in this sentence.{advice}")
    if spans:
        rows = [(sentence[span.start : span.end], span.label, round(span.score, 3)) for span in spans]
        st.dataframe(pd.DataFrame(rows, columns=["Found", "Label", "Score"]), hide_index=True, key=f"{key}.found")


def _quoted_list(parts: Sequence[str]) -> str:
    return ", ".join(f"“{part}”" for part in parts)
