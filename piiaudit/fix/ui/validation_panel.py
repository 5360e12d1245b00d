"""The panel that shows a validation: the recipe's verdict, before and after, and the download for the engineers."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit, group_finder, page_frame
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.validation_record import OriginalResult
from piiaudit.audit.views import many_groups, validation
from piiaudit.audit.views.trained_model import MAY_REMEMBER
from piiaudit.corpus.template_columns import templates_table
from piiaudit.engine import result_files
from piiaudit.fix import handover
from piiaudit.fix.output import ValidationOutput
from piiaudit.fix.ui import related_audits
from piiaudit.fix.ui.comparison import chosen_to_compare_with, pick_masker_to_compare_with
from piiaudit.fix.validation import original_result
from piiaudit.presentation import charts
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.presentation.wording import plural
from piiaudit.ui import clicks, state, widgets


def validation_page(results: AuditResults) -> None:
    """Show a validation that is the open audit, with a way back to the audit that led to it."""
    validation_panel(results)
    original_key = related_audits.original_audit_key(results.audit)
    if original_key:
        st.button(
            "Back to the search",
            on_click=state.remember,
            args=(current_audit.OPEN_AUDIT_KEY, original_key),
            icon=":material/search:",
        )


def validation_panel(results: AuditResults) -> None:
    """Show a validation's results, so far as they are in."""
    assert results.audit.header.validation
    recipe = results.maskers[0]
    original = _original_masker(results)
    before = original_result(original) if original and original.title != _recorded_title(results) else None
    page_frame.finding(results, validation.headline(results, before))
    st.markdown(f"**What the fix does.** {widgets.escape(plain_masker_names(results.audit.header.validation.recipe))}")
    if not recipe.outcomes().scored.any():
        page_frame.show_caveats(results, [recipe])
        return
    left, right = st.columns([3, 2])
    with right:
        by = page_frame.pick_grouping(results)
        if original and len(original.results.maskers) > 1:
            pick_masker_to_compare_with(original, "validation")
        if results.complete:
            _offer_handover(results)
    with left:
        if not recipe.rates(by).table.empty:
            _show_chart(results, by, original, before)
    st.caption(
        widgets.escape(f"Click a bar to see its {plural(results.unit)}. {validation.small_print(results, before)}")
    )
    verdict_panel(recipe)
    with st.expander("Before and after, for every group"):
        widgets.table(validation.before_and_after(results, before), "before and after")


def _show_chart(results: AuditResults, by: str, original: MaskerResults | None, before: OriginalResult | None) -> None:
    """Draw each group's miss rate before and after, and list the names behind a bar that is clicked."""
    rates = validation.chart_rates(results, by, before, group_finder.ask(results.maskers[0], by, many_groups.COLOURS))
    bars = charts.rate_bars(rates, limit=results.settings.policy.max_fnr, unit=results.unit, height=300)
    clicked = clicks.chart(bars, "before and after", "masker", "group")
    if not clicked:
        return
    side = clicked["masker"]
    masker = original if side == validation.BEFORE else results.maskers[0]
    if masker is None:
        clicks.show_in_dialog(lambda: st.write("These names are in the first audit, which is not saved here."))
    else:
        show_names_behind(masker, masker.outcomes(), side.lower(), by, clicked["group"])


def _recorded_title(results: AuditResults) -> str:
    """Return the title of the masker that the validation's report compares with."""
    assert results.audit.header.validation
    return plain_masker_names(results.audit.header.validation.before.masker)


def _original_masker(results: AuditResults) -> MaskerResults | None:
    """Return the masker that a validation compares with, or None if its audit is not saved here."""
    original_key = related_audits.original_audit_key(results.audit)
    if not original_key:
        return None
    original = current_audit.results_by_id(original_key)
    recorded = next((masker for masker in original.maskers if _is_recorded(masker, results)), None)
    return chosen_to_compare_with(original) or recorded


def _is_recorded(masker: MaskerResults, results: AuditResults) -> bool:
    """Say whether this masker of the first audit is the one that a validation's report compares with."""
    assert results.audit.header.validation
    position = results.audit.header.validation.before.position
    if position is not None:
        return masker.position == position
    return plain_masker_names(masker.record.title).replace(",", "") == _recorded_title(results).replace(",", "")


def _offer_handover(results: AuditResults) -> None:
    recipe_archive = related_audits.recipe_archive_of(results.audit)
    if recipe_archive is None:
        st.caption("The download for the engineers is where this audit was run.")
        return
    verdict = results.maskers[0].verdict()
    has_passed = verdict is not None and verdict.decision == "pass"
    widgets.download_button(
        "Download for the engineers",
        partial(_handover_bytes, results, recipe_archive),
        handover.ARCHIVE,
        type="primary" if has_passed else "secondary",
    )
    st.caption(
        "It holds the fix as Python code, this audit with its names, and a check that they can run after every change."
    )
    if current_audit.key_of(results.audit) == current_audit.EXAMPLE_FIX:
        st.caption("In place of the example's trained model, it has the commands that train it.")
    elif results.audit.plan.as_written:
        st.caption("It holds no text of any message.")
    elif results.audit.templates.unreviewed:
        st.caption("It leaves out the templates that had no review. The check for their CI needs them.")
        widgets.download_button(
            "Download the templates, which may still hold real names",
            lambda: to_csv(templates_table(results.audit.templates.templates)),
            result_files.PROOF_TEMPLATES,
        )
    if validation.holds_deny_list(results):
        st.warning(handover.PERSONAL_DATA, icon=":material/lock:")
    if validation.may_remember_messages(results):
        st.warning(MAY_REMEMBER, icon=":material/lock:")


def _handover_bytes(results: AuditResults, recipe_archive: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        ValidationOutput(results, recipe_archive).write(Path(folder))
        return Path(folder, handover.ARCHIVE).read_bytes()
