"""One name: what each masker did in every sentence, and what else the word means."""

from dataclasses import replace

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from piiaudit.audit.results import remaining_templates, word_meanings
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sentences import ScoredSentence, sentences
from piiaudit.audit.ui import current_audit
from piiaudit.audit.views import names
from piiaudit.audit.views.template_notes import english_senses
from piiaudit.corpus import wordnet
from piiaudit.corpus.model import TemplateSet
from piiaudit.downloads import wordnet_files
from piiaudit.errors import AuditError, DownloadError
from piiaudit.presentation.wording import count, listed
from piiaudit.ui import running, widgets


def results_of(masker: MaskerResults, name: int) -> list[ScoredSentence]:
    return sentences(masker.audit, masker.position, masker.outcomes(), name, masker.settings)


def show_sentences(audit_results: AuditResults, name: int, maskers: list[MaskerResults]) -> None:
    written, several = audit_results.audit.names.table["name"][name], bool(maskers[1:])
    places = st.tabs([widgets.escape(masker.title) for masker in maskers]) if several else [st.container()]
    for masker, place in zip(maskers, places, strict=True):
        results = results_of(masker, name)
        with place:
            if several:
                st.markdown(widgets.escape(names.name_headline(written, masker.title, results)))
            list_sentences(results, f"sentences {masker.position}")


def list_sentences(results: list[ScoredSentence], key: str, height: int = 380) -> None:
    if results:
        box = st.container(height=height if len(results) > height // 45 else "content", border=False)
        box.html(names.sentences_html(results))
        widgets.download_csv(names.sentence_table(results), "sentences", key)


def show_remaining(masker: MaskerResults, name: int, *, at_once: bool) -> None:
    """The templates that the name was not dealt."""
    audit, dealt = masker.audit, {result.template - 1 for result in results_of(masker, name)}
    others = [number for number in range(audit.plan.template_count) if number not in dealt]
    if not others or not masker.results.complete:
        return
    written, key = audit.names.table["name"][name], f"{current_audit.key_of(audit)}.remaining {masker.position}"
    if st.session_state.get(key, [None])[0] != written:
        try:
            if (spec := remaining_templates.runnable_spec(audit, masker.position)) is None:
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
                st.session_state[key] = (
                    written,
                    remaining_templates.run_remaining(audit, masker.position, spec, written, others, progress),
                )
        except AuditError as error:
            st.caption(widgets.escape(f"The name could not be tried in the other templates. {error}"))
            return
    found = results_of(AuditResults(st.session_state[key][1], masker.settings).maskers[0], 0)
    results = [replace(result, template=others[result.template - 1] + 1) for result in found]
    headline = names.name_headline(written, masker.title, results)
    st.markdown(f"**The other templates**, which count in no figure. {widgets.escape(headline)}")
    list_sentences(results, "other sentences")


def meanings_of(results: AuditResults) -> pd.Series | None:
    """For every name of the audit. None, with a warning, when WordNet cannot be had."""
    return word_meanings.meanings(results.audit.names.table["name"]) if has_wordnet() else None


def has_wordnet() -> bool:
    """A failed download is not tried again at every click, but at a reload."""
    if "no wordnet" not in st.session_state:
        try:
            with widgets.progress_bar() as progress:
                wordnet_files.prepare(progress)
            return True
        except DownloadError as error:
            st.session_state["no wordnet"] = str(error)
    st.warning(widgets.escape(f"Names' other meanings are left out. {st.session_state['no wordnet']}"))
    return False


def show_senses(name: str, text: TemplateSet | None = None, height: int = 220) -> None:
    senses = wordnet.senses(name)
    st.markdown(
        widgets.escape(f"{names.senses_headline(name, senses)} {english_senses(text) if text else ''}"),
        help="A name that is also an ordinary word or a place is easier to miss. The meanings are WordNet's.",
    )
    if senses:
        box = st.container(height=height if len(senses) > height // 36 else "content", border=False)
        box.html(names.senses_html(senses))


def show_detections(audit_results: AuditResults, opening: DeltaGenerator) -> None:
    """For a sentence with no name given: what each masker hid in it."""
    results = [results_of(masker, 0)[0] for masker in audit_results.maskers]
    hidden = [text for text, mark in results[0].pieces if mark == "hidden"]
    with opening:
        said = listed(f"“{text}”" for text in hidden) if hidden else "no name"
        scored = results[0].missed is not None
        title = audit_results.maskers[0].title
        widgets.finding(f"{title} {f'hides {said} in' if scored else 'could not be scored on'} this sentence.")
    st.html(names.detections_html([masker.title for masker in audit_results.maskers], results))
    st.caption("Type the name as well to have it scored.")
    if hidden and has_wordnet():
        show_senses(" ".join(hidden))
