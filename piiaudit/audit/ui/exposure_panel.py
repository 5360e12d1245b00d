"""The panels that say who is still named in real messages: by group, as files, and what was matched."""

import streamlit as st

from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.exposure import exposed_table
from piiaudit.audit.ui import current_audit, group_finder, page_frame, people_browser
from piiaudit.audit.views import exposure, many_groups, tables
from piiaudit.engine.result_files import EXPOSED
from piiaudit.presentation import charts
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.ui import clicks, widgets

_WORDS_SHOWN = 200


def answer(masker: MaskerResults, by: str) -> None:
    """Draw the sentence that answers who is still named, and whom it leaves out."""
    widgets.finding(exposure.answer(masker, by))
    if qualifications := exposure.qualifications(masker):
        st.markdown(widgets.escape(" ".join(qualifications)))


def group_charts(masker: MaskerResults, by: str) -> None:
    """Draw each group's exposed people beside its miss rate. A click on a bar leads to the group's people."""
    if not masker.outcomes().scored.any() or masker.rates(by).table.empty:
        return
    groups = exposure.groups_to_show(masker, by, group_finder.ask(masker, by, many_groups.ROWS))
    is_ranked = exposure.has_many_groups(masker, by)
    rates = tables.ranked_rates(masker, by, groups) if is_ranked else tables.chart_rates(masker.results, by, [masker])
    rate_bars = charts.rate_bars(
        rates, "Miss rate in a single message", limit=masker.settings.policy.max_fnr, unit=masker.unit, ranked=is_ranked
    )
    left, right = st.columns(2, gap="medium")
    with left:
        exposed_bar = clicks.chart(exposure.group_chart(masker, by, groups), "exposed", "group")
    with right:
        rate_bar = clicks.chart(rate_bars.properties(padding={"right": 25}), "rates of one masker", "group")
    if clicked := exposed_bar or rate_bar:
        page_frame.open_names(masker, by, clicked["group"])


def group_table(masker: MaskerResults, by: str) -> None:
    """Draw each group's exposed people and miss rate as a table. A click on a row leads to the group's people."""
    table = exposure.group_table(masker, by)
    row = clicks.table(table, "people still named")
    if row is not None:
        page_frame.open_names(masker, by, table["Group"][row])


def exposed_file_button(results: AuditResults) -> None:
    """Offer the list of every place where a name stays visible."""
    widgets.download_button(
        f"Download {EXPOSED}",
        lambda: to_csv(exposed_table(results)),
        EXPOSED,
        mime="text/csv",
        help="Every place to mend: the name, the message's label and the position. It holds names, but no other text.",
    )


def match_counts(results: AuditResults) -> None:
    """Say how many messages and people were matched, and what became of the rest."""
    if matches := results.audit.plan.matches:
        found, *details = map(widgets.escape, match_sentences(matches))
        st.markdown("\n- ".join([f"**What was checked.** {found}", *details]))


def run_notes(results: AuditResults) -> None:
    """Show the run's own notes, which the pages of real messages do not put above their answer."""
    for note in results.notes:
        st.info(widgets.escape(note))


def possibly_visible_panel(results: AuditResults) -> None:
    """Offer a search for visible names that no list gives, and show what it found."""
    key = page_frame.key(results, f"possibly visible at {results.settings.threshold}")
    with st.expander("Possibly visible: names that no list gives"):
        st.caption(
            "The figures count only the people whom a list or a column names. piiaudit can look for other names on "
            "this computer, which may take a few minutes. What it finds are guesses, so they change no rate and no "
            "verdict."
        )
        audit = current_audit.with_text(results.audit)
        if audit.templates.text_withheld:
            st.info(people_browser.TEXT_WITHHELD, icon=":material/visibility_off:")
            return
        if st.button("Look for other names", disabled=not results.complete):
            from piiaudit.audit.results.possibly_visible import possibly_visible  # loads the finders

            with widgets.progress_bar() as progress:
                st.session_state[key] = possibly_visible(AuditResults(audit, results.settings), progress)
        if found := st.session_state.get(key):
            st.markdown(widgets.escape(found.sentence()))
            words = found.table.drop_duplicates(["masker", "word"])[["word", "count", "message", "masker"]]
            words = words.set_axis(["Word", "Places", "One message with it", "Masker"], axis=1)
            widgets.table(words.head(_WORDS_SHOWN), "possibly visible", download=found.table)
