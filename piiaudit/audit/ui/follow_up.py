"""A new audit on names that this one did not use."""

from functools import partial

import streamlit as st

from piiaudit.audit import creation as audits
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit
from piiaudit.audit.views.template_notes import unreviewed
from piiaudit.corpus import catalog
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.presentation.wording import count, plural
from piiaudit.ui import running, state, widgets


def offer(masker: MaskerResults, per_group: int, key: str, label: str) -> Run | None:
    """The run that this click started."""
    audit = masker.audit
    entries, units = catalog.PEOPLE_SETS if masker.unit == "person" else catalog.NAME_SETS, plural(masker.unit)
    own, sources = audit.setup.names, {source: entry.title for source, entry in entries.items()}
    # A path inside somebody else's audit file is never opened.
    if own not in sources and isinstance(audit.source, Run) and not audit.source.imported:
        sources = {own: audit.names.title} | sources
    left, right = st.columns([2, 1])
    source = state.persisted_widget(
        left.selectbox,
        f"Fresh {units} from",
        key=f"{key}.source",
        default=own,
        options=sources,
        format_func=sources.get,
    )
    wanted = state.persisted_widget(
        right.number_input, f"{units.capitalize()} a group", key=f"{key}.size", default=per_group, min_value=1
    )
    spec = audit.maskers[masker.position].spec
    try:
        plan = _plan(
            current_audit.key_of(audit), masker.settings.model_dump_json(), spec, source, wanted, masker.results
        )
        running.check_maskers([spec])
    except AuditError as error:
        st.warning(
            widgets.escape(f"{error} You can take the fresh {units} from another set, or upload more in Set up.")
        )
        return None
    names = plan.names
    fresh = "drawn afresh" if masker.unit == "person" else "that this audit did not use"
    said = f"{count(len(names.table), masker.unit)} {fresh}, in {count(plan.size, 'sentence')}."
    if names.attributes and (fewest := names.table[names.attributes[0]].value_counts().min()) < wanted:
        said += f" The smallest group has only {fewest:,} left; a larger set may have more."
    st.caption(said)
    create = partial(audits.create_audit, plan, owner=state.owner())
    return running.start_button(label, key, [spec], plan.texts, create, unreviewed(plan.templates))


@st.cache_resource(max_entries=8, show_spinner="Drawing fresh names")
def _plan(audit_id: str, settings: str, spec: str, source: str, per_group: int, _review: AuditResults) -> Plan:
    run = _review.audit.source if isinstance(_review.audit.source, Run) else None
    return audits.follow_up(_review.audit.plan, run, _review.settings, spec, per_group, source)
