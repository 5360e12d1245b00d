"""What the pages of the main audit share: the heading, the choice of masker and grouping, and the caveats."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings
from piiaudit.audit.ui import audit_family, current_audit
from piiaudit.audit.ui.settings_form import grouping_choices, settings_form
from piiaudit.audit.views import early_fail, exposure, findings, tables, verdicts
from piiaudit.audit.views.caveats import MOST_NOTES, caveats
from piiaudit.audit.views.unit_and_scope import ONE_MESSAGE, basis_sentence
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MASKER_NAMES
from piiaudit.presentation.masker_names import LONGEST_NAME
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import listed_in_quotes
from piiaudit.ui import clicks, navigation, running, source_picker, state, widgets

_TITLE = attrgetter("title")


def open_page(title: str) -> AuditResults:
    """Draw the title, the choice of audit and settings, and the run's progress, and return the audit's results.

    The page ends here while there are no results.
    """
    title_column, audit_column, settings_column = st.columns([4, 5, 1.7], vertical_alignment="bottom")
    title_column.title(title, anchor=False)
    audit_id = current_audit.chosen_id()
    with audit_column:
        audit = _pick_audit(audit_id)
    with settings_column:
        settings = _edit_settings(audit)
    results = current_audit.results_of(audit, settings)
    with st.container():  # always one element, so that what follows keeps its place when the run ends
        if isinstance(audit.source, Run):
            # The Verdict page gives the notes on real messages after its answer, which must come first.
            status = replace(audit.status, notes=()) if results.as_written else audit.status
            running.status_panel(audit.source, status=status)
        _show_early_fails(results)
        show_changed_settings(results)
    if not any(len(masker.outcomes().people) for masker in results.maskers):
        waiting = "The first results will show here in a moment."
        widgets.finding(waiting if audit.status.active else "This audit has no results yet.")
        st.stop()
    return results


def _show_early_fails(results: AuditResults) -> None:
    announcements = [text for text in map(early_fail.announcement, results.maskers) if text]
    if not announcements:
        return
    if results.audit.status.active:
        announcements[-1] += " The run goes on, but you may stop it."
    paragraphs = [f"**{early_fail.LABEL}.** {widgets.escape(text)}" for text in announcements]
    st.error("\n\n".join(paragraphs), icon=":material/cancel:")


def _pick_audit(open_id: str) -> Audit:
    labels = current_audit.audit_labels()
    audit_id = state.persisted_widget(
        st.selectbox,
        "Audit",
        key=current_audit.OPEN_AUDIT_KEY,
        default=open_id,
        options=labels,
        format_func=labels.get,
        label_visibility="collapsed",
    )
    state.put_in_address("audit", audit_id)
    return current_audit.load(audit_id)


def _edit_settings(audit: Audit) -> Settings:
    """Draw the settings behind a button, and store a change with the audit."""
    stored = current_audit.settings_of(audit)
    form_key = f"{current_audit.key_of(audit)}.settings"
    with st.popover("Settings", icon=":material/tune:", width="stretch"), st.container(width=620):
        settings = settings_form(form_key, stored, audit.names, audit.other_labels, as_written=audit.plan.as_written)
        st.caption("Changes apply at once, without running a masker again. The report says what was changed.")
        _edit_masker_names(audit)
    if settings != stored:
        audit_family.save_settings(audit, settings)
    # The form starts from the stored settings each time, which another tab may change.
    state.forget(f"{form_key}.")
    return settings


def _edit_masker_names(audit: Audit) -> None:
    """Draw a field for each masker's name, and store a change with the audit."""
    own_names = current_audit.masker_names_of(audit)

    def rename(position: int, field_key: str) -> None:
        names = own_names | {position: " ".join(st.session_state[field_key].split())}
        current_audit.save_value(audit, MASKER_NAMES, {place: name for place, name in names.items() if name})

    st.markdown("**Your names for the maskers**", help="The pages, the report and the record then use these names.")
    columns = st.columns(2, gap="large")
    for position, usual in enumerate(audit.with_masker_names({}).masker_names):
        name = own_names.get(position, "")
        # With the name in its key, the field never keeps one that another tab has replaced.
        field_key = f"{current_audit.key_of(audit)}.name of masker {position} {name}"
        columns[position % 2].text_input(
            widgets.escape(f"Name for {usual}"),
            name,
            max_chars=max(LONGEST_NAME, len(name)),
            key=field_key,
            placeholder=usual,
            on_change=rename,
            args=(position, field_key),
        )


def finding(results: AuditResults, sentence: str) -> None:
    """Draw the sentence that a page opens with, and under it the names and text that it speaks of."""
    widgets.finding(sentence)
    st.caption(basis_sentence(results), help=ONE_MESSAGE if results.unit == "person" else None)


def key(results: AuditResults, name: str) -> str:
    """Return the key of a choice that belongs to one audit."""
    return f"{current_audit.key_of(results.audit)}.{name}"


def pick_masker(
    results: AuditResults, container: Any = st, describe: Callable[[MaskerResults], str] = _TITLE
) -> MaskerResults:
    """Draw the choice of masker, which all pages share.

    It starts at the masker that the verdict leads with, and never moves by itself.
    """
    if state.remembered(key(results, "masker")) is None:
        first_choice = findings.leading_masker(results) if len(results.maskers) > 1 else results.maskers[0]
        state.remember(key(results, "masker"), first_choice.position)
    position = state.persisted_widget(
        container.selectbox,
        "Masker",
        key=key(results, "masker"),
        options=range(len(results.maskers)),
        format_func=lambda position: describe(results.maskers[position]),
    )
    masker = results.maskers[position]
    remember_viewed(masker)
    return masker


def remember_viewed(masker: MaskerResults, name: str | None = None) -> None:
    """Remember the masker and the name that the user has looked at, for Try a name to start with."""
    _, last_name = last_viewed(masker.results)
    state.remember(key(masker.results, "viewed"), (masker.position, name or last_name))


def last_viewed(results: AuditResults) -> tuple[int | None, str | None]:
    """Return the position of the masker and the name that the user last looked at, each None if there was none."""
    position, name = state.remembered(key(results, "viewed"), (None, None))
    return position, name


def pick_grouping(results: AuditResults, container: Any = st) -> str:
    """Draw the choice of grouping, which all pages share. It starts at the one that the verdict leads with."""
    offered = grouping_choices(results.audit.names, results.settings.groupings) or [NO_GROUPING]
    if state.remembered(key(results, "by")) is None and results.complete:
        state.remember(key(results, "by"), str(findings.leading_grouping(findings.leading_masker(results))))
    by = state.persisted_widget(
        container.selectbox,
        "Group by",
        key=key(results, "by"),
        default=str(results.groupings[0]),
        options=map(str, offered),
        format_func=grouping_label,
    )
    return results.audit.grouping(by)


def masker_and_grouping(results: AuditResults) -> tuple[MaskerResults, str]:
    """Draw the choices of masker and grouping. The page ends here if the chosen masker has nothing scored."""
    left, right, _ = st.columns([3, 2, 2])
    masker = pick_masker(results, left)
    by = pick_grouping(results, right)
    if not masker.outcomes().scored.any():
        widgets.finding(findings.headline(masker, by))
        show_caveats(results, [masker])
        st.stop()
    return masker, by


def show_changed_settings(results: AuditResults) -> None:
    """Say which settings have changed since the audit was set up, with a button that resets them."""
    original = results.audit.setup.settings
    if changes := verdicts.describe_changed_settings(results, original):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(widgets.escape(f"Changed since the audit was set up: {changes}."), icon=":material/tune:")
            st.button(
                "Reset",
                icon=":material/undo:",
                on_click=audit_family.save_settings,
                args=(results.audit, original),
            )


def next_step_fix_or_decide(results: AuditResults) -> None:
    """End a page with the button to Fix, or to Decide if a masker passes."""
    masker_verdicts = [masker.verdict() for masker in results.maskers]
    if any(verdict and verdict.decision == "pass" for verdict in masker_verdicts):
        navigation.next_step("decide", "Decide")
    else:
        navigation.next_step("fix", "Find a fix")


def open_names(masker: MaskerResults, by: str, label: str) -> None:
    """Go to the page Names, for the group that a chart shows under `label`."""
    group = label if label == exposure.NO_GROUP else tables.group_with_label(masker.results, by, label)
    choices = {
        "masker": masker.position,
        "by": str(by),
        f"group {by}": group,
        "search": "",
        "ordinary": False,
        "other people": False,
    }
    for name, value in choices.items():
        state.remember(key(masker.results, name), value)
    clicks.clear_click()
    st.switch_page(navigation.path("names"))


def show_name_notes(results: AuditResults) -> None:
    """Show the notes on the name set that change how a gap should be read, such as a group that is not matched."""
    names = results.audit.names
    source_picker.show_notes(names.notes, names.title)


def show_caveats(results: AuditResults, maskers: Iterable[MaskerResults]) -> None:
    """Warn of what could make the maskers' figures mislead. All but each one's most important notes are folded."""
    for masker in maskers:
        notes = caveats(masker)
        show_warnings(masker, notes[:MOST_NOTES])
        fold_notes(notes[MOST_NOTES:])


def show_warnings(masker: MaskerResults, warnings: Iterable[str]) -> None:
    """Show warnings about a masker's figures, with a button for each setting that would mend them."""
    for warning in warnings:
        st.warning(widgets.escape(warning), icon=":material/info:")
    if uncounted := masker.uncounted():
        label = f"Count {listed_in_quotes(uncounted.labels)} as hiding the name"
        _offer_setting(masker, label, "count_labels", [*masker.settings.count_labels, *uncounted.labels])
    if masker.highest_discarded() is not None:
        _offer_setting(masker, "Set the threshold to 0", "threshold", 0.0)


def fold_notes(notes: Sequence[str]) -> None:
    """Put notes of less importance behind an expander, if there are any."""
    if notes:
        with st.expander(f"More notes ({len(notes)})"):
            for note in notes:
                st.markdown(widgets.escape(note))


def _offer_setting(masker: MaskerResults, label: str, setting: str, value: object) -> None:
    st.button(
        widgets.escape(label),
        key=key(masker.results, f"offer {setting} {masker.position}"),
        on_click=state.remember,
        args=(key(masker.results, f"settings.{setting}"), value),
    )
