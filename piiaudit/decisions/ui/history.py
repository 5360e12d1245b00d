"""The panels that show recorded decisions, and whether they still hold."""

from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.ui import current_audit
from piiaudit.audit.views import verdicts
from piiaudit.decisions import verification, wording
from piiaudit.decisions.files import DecisionFile
from piiaudit.decisions.model import RecordedVerdict
from piiaudit.fix.ui import related_audits
from piiaudit.ui import widgets
from piiaudit.ui.widgets import text_table


def show_entry(entry: DecisionFile, *, primary: bool = False) -> None:
    """Show a recorded decision, with the button that downloads its record."""
    show_verification(_verify(entry.path, entry.path.stat().st_mtime_ns), quiet=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_button(
            "Download the record",
            entry.path.read_bytes,
            f"decision-{entry.decision.id}.html",
            mime="text/html",
            key=f"record {entry.decision.id}",
            type="primary" if primary else "secondary",
        )
        st.caption(f"One file to print and keep, with no audited name in it. {wording.NO_SIGNATURE}")


def show_verification(checked: verification.Verification, *, quiet: bool = False) -> None:
    """Show a decision's facts, and whether its record still holds. `quiet` says nothing of a check that went well."""
    if checked.problems:
        st.error(widgets.escape(" ".join([checked.headline, *checked.problems])), icon=":material/error:")
    elif not quiet:
        st.success(widgets.escape(checked.headline), icon=":material/check_circle:")
    if changes := _describe_changes(checked):
        st.warning(widgets.escape(changes), icon=":material/history:")
    facts = wording.facts(checked.decision) if quiet and not checked.problems else checked.facts
    text_table(pd.DataFrame(facts, columns=["", ""]), headed_rows=True)


def _describe_changes(checked: verification.Verification) -> str:
    """Say what has happened since the decision: to the rules, and to the saved audit if it is still here."""
    frozen = checked.decision.subject
    audit_id = related_audits.key_of_audit_id(frozen.audit)
    if not audit_id:
        return checked.todays_rules
    results = current_audit.results_by_id(audit_id)
    cache_key = (checked.decision.id, frozen.fingerprint, id(results.audit), results.audit.serial)
    if not _matches(cache_key, frozen, results.audit):
        return (
            "The saved audit's results no longer match this decision. If they are the better ones, record a new entry."
        )
    sentences = [_todays_rules(cache_key, frozen, results.audit)]
    if changes := verdicts.describe_changed_settings(results, frozen.settings):
        verdict = verdicts.label(results.maskers[frozen.masker]).lower()
        sentences.append(f"Changed since this decision: {changes}. With that, the verdict is “{verdict}”.")
    if not any(sentences):
        return ""
    return " ".join([*sentences, "The entry stays as it was."]).strip()


@st.cache_resource(max_entries=50, show_spinner="Checking the record")
def _verify(path: Path, modified: int) -> verification.Verification:
    return verification.verify_record(path)


@st.cache_resource(max_entries=50, show_spinner=False)
def _matches(cache_key: tuple[object, ...], _frozen: RecordedVerdict, _audit: Audit) -> bool:
    return verification.audit_matches(_frozen, _audit)


@st.cache_resource(max_entries=50, show_spinner=False)
def _todays_rules(cache_key: tuple[object, ...], _frozen: RecordedVerdict, _audit: Audit) -> str:
    return verification.todays_rules_on_audit(_frozen, _audit)
