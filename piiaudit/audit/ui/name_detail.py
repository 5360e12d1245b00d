"""The details of one name: what each masker did in every sentence, and what else the word means."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from piiaudit.audit.results import remaining_templates, word_meanings
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import ScoredSentence, sentences_of_name
from piiaudit.audit.ui import current_audit
from piiaudit.audit.views import names
from piiaudit.audit.views.template_notes import english_only_note
from piiaudit.corpus import wordnet
from piiaudit.corpus.model import TemplateSet
from piiaudit.downloads import wordnet_files
from piiaudit.errors import AuditError, DownloadError
from piiaudit.presentation.wording import count, listed_in_quotes
from piiaudit.ui import running, widgets

_SENTENCES_IN_VIEW = 3


def scored_sentences(masker: MaskerResults, row: int) -> list[ScoredSentence]:
    """List what a masker did in each sentence of the name in one row of the name set."""
    return sentences_of_name(masker.audit, masker.position, masker.outcomes(), row, masker.settings)


def show_side_by_side(by_masker: Mapping[str, list[ScoredSentence]]) -> None:
    """Draw the same sentences under several maskers, with a download of them all."""
    is_long = any(len(scored) > _SENTENCES_IN_VIEW for scored in by_masker.values())
    st.container(height=380 if is_long else "content", border=False).html(names.maskers_side_by_side(by_masker))
    tables = {masker: names.sentence_table(scored) for masker, scored in by_masker.items()}
    widgets.download_csv(pd.concat(tables, names=["Masker"]).reset_index("Masker"), "sentences")


def list_sentences(scored: list[ScoredSentence], key: str, height: int = 380) -> None:
    """Draw sentences with what was hidden in them. Those that do not fit into `height` scroll."""
    if scored:
        lines = sum(1 + len(sentence.text) // 200 for sentence in scored)
        box = st.container(height=height if lines > height // 45 else "content", border=False)
        box.html(names.sentences_html(scored))
        widgets.download_csv(names.sentence_table(scored), "sentences", key)


def show_remaining(masker: MaskerResults, row: int, *, at_once: bool) -> None:
    """Try a name in the templates that the audit did not give it, `at_once` or at the click of a button."""
    tried = {sentence.template - 1 for sentence in scored_sentences(masker, row)}
    remaining = [number for number in range(masker.audit.plan.template_count) if number not in tried]
    if not remaining or not masker.results.complete:
        return
    name = masker.audit.names.table["name"][row]
    templates = remaining_templates.templates_to_try(masker.audit, remaining)
    try:
        probe = _run_remaining(masker, name, templates, len(remaining), at_once=at_once)
    except AuditError as error:
        st.caption(widgets.escape(f"The name could not be tried in the other templates. {error}"))
        return
    if probe is None:
        return
    scored = scored_sentences(AuditResults(probe, masker.settings).maskers[0], 0)
    headline = names.name_headline(name, masker.title, scored)
    if len(scored) < len(remaining):
        headline += f" To answer quickly, only {len(scored):,} of the {len(remaining):,} were tried."
    st.markdown(f"**The other templates.** They do not count towards the results. {widgets.escape(headline)}")
    list_sentences(scored, "other sentences")


def _run_remaining(
    masker: MaskerResults, name: str, templates: TemplateSet, remaining: int, *, at_once: bool
) -> Audit | None:
    """Return an audit of one name in some templates, or None if it cannot be run or has not been asked for."""
    key = f"{current_audit.key_of(masker.audit)}.remaining {masker.position}"
    last_probe: dict[str, Audit] = st.session_state.get(key, {})
    if name in last_probe:
        return last_probe[name]
    spec = remaining_templates.runnable_spec(masker.audit, masker.position)
    if spec is None:
        st.caption("To see this name in more templates, use Try a name.")
        return None
    running.check_maskers([spec])
    placeholder = st.empty()
    some_of = f"{len(templates.templates):,} of " if len(templates.templates) < remaining else ""
    label = f"Try it in {some_of}the other {count(remaining, 'template')}"
    if not (at_once or placeholder.button(label, key=f"{key}.run")):
        return None
    placeholder.empty()
    with widgets.progress_bar() as progress:
        probe = remaining_templates.run_remaining(masker.audit, masker.position, spec, name, templates, progress)
        st.session_state[key] = {name: probe}
    return probe


def meanings_of(results: AuditResults) -> pd.Series | None:
    """Return each audited name's meaning as an ordinary word, or None, with a warning, when WordNet cannot be had."""
    return word_meanings.meanings(results.audit.names.table["name"]) if ensure_wordnet() else None


def ensure_wordnet() -> bool:
    """Download WordNet if need be, and return whether it is there. A failed download is tried again at a reload."""
    if "no wordnet" not in st.session_state:
        try:
            with widgets.progress_bar() as progress:
                wordnet_files.prepare(progress)
            return True
        except DownloadError as error:
            st.session_state["no wordnet"] = str(error)
    st.warning(widgets.escape(f"Names' other meanings are left out. {st.session_state['no wordnet']}"))
    return False


def show_senses(name: str, templates: TemplateSet | None = None, height: int = 220) -> None:
    """Show what else a name means in WordNet."""
    senses = wordnet.senses(name)
    language_note = english_only_note(templates) if templates else ""
    st.markdown(
        widgets.escape(f"{names.senses_headline(name, senses)} {language_note}"),
        help="A name that is also an ordinary word or a place is easier to miss. The meanings are WordNet's.",
    )
    if senses:
        box = st.container(height=height if len(senses) > height // 36 else "content", border=False)
        box.html(names.senses_html(senses))


def show_detections(results: AuditResults) -> tuple[str, list[str]]:
    """Show what each masker hid in a sentence with no marked name. Return the finding, and all that was hidden."""
    scored = [scored_sentences(masker, 0)[0] for masker in results.maskers]
    st.html(names.detections_html([masker.title for masker in results.maskers], scored))
    clauses = []
    all_hidden = []
    for masker, sentence in zip(results.maskers, scored, strict=True):
        hidden = [text for text, mark in sentence.pieces if mark == "hidden"]
        all_hidden += hidden
        if sentence.missed is None:
            clauses.append(f"{masker.title} gave no usable answer")
        else:
            clauses.append(f"{masker.title} hides {listed_in_quotes(hidden) if hidden else 'no name'}")
    return f"In this sentence, {'; '.join(clauses)}.", all_hidden
