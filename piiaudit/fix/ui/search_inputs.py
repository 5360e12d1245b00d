"""What a user can give a search beyond the audit: maskers, a deny list, and other names or messages."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import ADDS_TO
from piiaudit.audit.study import STUDY
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.views.forecast import running_time, short_sentences
from piiaudit.audit.views.template_notes import unreviewed
from piiaudit.corpus.name_files import Columns
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.fix import available_maskers
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.presentation.wording import count, plural
from piiaudit.ui import name_upload, running, state, widgets
from piiaudit.ui.maskers.picker import pick_maskers


@dataclass(frozen=True)
class SearchInputs:
    denied: tuple[str, ...]
    names: Path | None
    columns: Columns | None
    templates: Path | None


def added_runs(audit: Audit) -> list[Run]:
    """Oldest first."""
    key = audit.header.id or available_maskers.key_of(audit.plan)
    return [run for run in store.list_runs(state.owner(), STUDY.kind)[::-1] if run.get(ADDS_TO) == key]


def sources_in(audits: list[Audit]) -> list[AvailableMasker]:
    """Each masker once. Those of a colleague's audit are searched, and never run."""
    found: dict[object, AvailableMasker] = {}
    for audit in audits:
        for source in available_maskers.sources_of(
            audit, [current_audit.runnable(audit, masker.spec) for masker in audit.maskers]
        ):
            found[source.record.spec, source.record.identity and source.record.identity.key] = source
    return list(found.values())


def inputs(results: AuditResults, have: list[AvailableMasker]) -> SearchInputs:
    key, units = page_frame.key(results, "fix"), plural(results.unit)
    maskers, listing, others = st.tabs(["More maskers", "A deny list", f"Other {units} or messages for the proof"])
    with maskers:
        _add_maskers(results, have, f"{key}.add")
    with listing:
        st.caption(
            "Names that are always hidden, such as your customers'. The list does nothing for strangers, so results "
            "are shown for names on it and off it."
        )
        path = state.persisted_upload("The deny list", f"{key}.deny", TABLE_TYPES)
        read = name_upload.read_upload(f"{key}.deny", path) if path else None
        denied = tuple(read[1].frame["name"].unique()) if read else ()
    with others:
        st.caption(f"Without these, the proof takes {units} that the search has not seen from the audit's own source.")
        path = state.persisted_upload(f"Other {units}, in the same groups", f"{key}.names", TABLE_TYPES)
        read = name_upload.read_upload(f"{key}.names", path) if path else None
        templates = state.persisted_upload("Other templates", f"{key}.templates", TABLE_TYPES)
    return SearchInputs(denied, path if read else None, read[0] if read else None, templates)


def _add_maskers(results: AuditResults, have: list[AvailableMasker], key: str) -> None:
    audit = results.audit
    suggested = available_maskers.worth_adding(audit.plan, have)
    st.caption(
        f"A masker that errs in other places than yours covers its misses. It is run on this audit's "
        f"{count(audit.plan.size, 'sentence')}, and then joins the search."
        + " Those chosen below are worth adding."
        * bool(suggested)
    )
    chosen = pick_maskers(f"{key} {len(have)}", languages=audit.templates.languages, default=suggested[:2])
    if not (specs := [spec for spec in chosen if all(spec != source.spec for source in have)]):
        return
    try:
        plan = available_maskers.with_maskers(audit.plan, results.settings, specs)
        st.caption(widgets.escape(running_time(specs, short_sentences(plan))))
        create = partial(available_maskers.add_maskers, plan, audit, state.owner())
        started = running.start_button("Add to the search", key, specs, plan.texts, create, unreviewed(plan.templates))
    except AuditError as error:
        st.error(widgets.escape(error))
        return
    if started:
        state.remember(current_audit.CHOICE, current_audit.key_of(audit))  # the audit that needs a fix stays open
        st.rerun()
