"""One name: what each masker did in every sentence, and what else the word means."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from piiaudit.corpus import wordnet
from piiaudit.corpus.model import TemplateSet
from piiaudit.errors import AuditError, DownloadError
from piiaudit.studies.names.results import remaining
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.results.sentences import Sentence, sentences
from piiaudit.studies.names.ui import current
from piiaudit.studies.names.views import names
from piiaudit.studies.names.views.own_text import english_senses
from piiaudit.ui import running, state, widgets
from piiaudit.views.wording import count, listed


def results_of(review: Review, masker: int, name: int) -> list[Sentence]:
    return sentences(review.audit, masker, review.outcomes(masker), name, review.settings)


def show_sentences(review: Review, name: int, first: int = 0, *, headlines: bool = True, opened: bool = False) -> None:
    """A name that the user has `opened` is tried at once in the templates that it was not dealt."""
    written = review.audit.names.table["name"][name]
    order = sorted(review.maskers, key=lambda masker: masker != first)
    places = st.tabs([widgets.escape(review.titles[masker]) for masker in order]) if order[1:] else [st.container()]
    for masker, place in zip(order, places, strict=True):
        results = results_of(review, masker, name)
        with place:
            if headlines:
                st.markdown(widgets.escape(names.name_headline(written, review.titles[masker], results)))
            if results:
                st.container(height=380 if len(results) > 9 else "content", border=False).html(
                    names.sentences_html(results)
                )
                widgets.download_csv(names.sentence_table(results), "sentences", f"sentences {masker}")
    for masker, place in zip(order, places, strict=True):
        with place:
            _show_remaining(review, masker, name, at_once=opened and masker == first)


def _show_remaining(review: Review, masker: int, name: int, *, at_once: bool) -> None:
    audit, dealt = review.audit, {result.template - 1 for result in results_of(review, masker, name)}
    others = [number for number in range(audit.plan.template_count) if number not in dealt]
    if not others or not review.complete:
        return
    written, key = audit.names.table["name"][name], f"{current.key_of(audit)}.remaining {masker}"
    if (state.remembered(key) or [None])[0] != written:
        try:
            if (spec := remaining.runnable_spec(audit, masker)) is None:
                st.caption(
                    f"This masker is not at hand here for the other {count(len(others), 'template')}. Use Try a name."
                )
                return
            running.check_maskers([spec])
            offer, label = st.empty(), f"Try it in the other {count(len(others), 'template')}"
            if not (at_once or offer.button(label, key=f"{key}.run")):
                return
            offer.empty()
            with widgets.progress_bar() as progress:
                state.remember(key, (written, remaining.run_remaining(audit, masker, spec, written, others, progress)))
        except AuditError as error:
            st.caption(widgets.escape(f"The name could not be tried in the other templates. {error}"))
            return
    found = results_of(Review(state.remembered(key)[1], review.settings), 0, 0)
    results = [replace(result, template=others[result.template - 1] + 1) for result in found]
    headline = names.name_headline(written, review.titles[masker], results)
    st.markdown(f"**The other templates**, which count in no figure. {widgets.escape(headline)}")
    st.container(height=380 if len(results) > 9 else "content", border=False).html(names.sentences_html(results))


def show_senses(name: str, text: TemplateSet | None = None) -> None:
    st.subheader(
        "Other meanings", anchor=False, help="A name that is also an ordinary word or a place is easier to miss."
    )
    try:
        with widgets.progress_bar() as progress:
            senses = wordnet.senses(name, progress)
    except DownloadError as error:
        st.warning(widgets.escape(error))
        return
    st.markdown(widgets.escape(f"{names.senses_headline(name, senses)} {english_senses(text) if text else ''}"))
    if senses:
        widgets.table(names.sense_table(senses), "wordnet senses", height=min(280, 36 * (len(senses) + 1)))


def show_detections(review: Review, opening: DeltaGenerator) -> None:
    """For a sentence with no name given: what each masker hid in it."""
    results = [results_of(review, masker, 0)[0] for masker in review.maskers]
    hidden = [text for text, mark in results[0].pieces if mark == "hidden"]
    with opening:
        said = listed(f"“{text}”" for text in hidden) if hidden else "no name"
        scored = results[0].missed is not None
        widgets.finding(
            f"{review.titles[0]} {f'hides {said} in' if scored else 'could not be scored on'} this sentence."
        )
    st.html(names.detections_html(review.titles, results))
    st.caption("Type the name as well to have it scored.")
    if hidden:
        show_senses(" ".join(hidden))
