"""The form that starts a follow-up audit, on names that the open one did not use."""

from functools import partial

import streamlit as st

from piiaudit.audit import creation
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit
from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.corpus import catalog
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.presentation.wording import count, plural
from piiaudit.ui import running, state, widgets


def offer(masker: MaskerResults, per_group: int, key: str, label: str) -> Run | None:
    """Draw the form for a follow-up audit of one masker, and return the run that a click started."""
    audit = masker.audit
    units = plural(masker.unit)
    sources = _name_sources(masker)
    left, right = st.columns([2, 1])
    source = state.persisted_widget(
        left.selectbox,
        f"Fresh {units} from",
        key=f"{key}.source",
        default=audit.setup.names,
        options=sources,
        format_func=sources.get,
    )
    wanted = state.persisted_widget(
        right.number_input, f"{units.capitalize()} a group", key=f"{key}.size", default=per_group, min_value=1
    )
    spec = audit.maskers[masker.position].spec
    try:
        cache_key = (current_audit.key_of(audit), masker.settings.model_dump_json())
        plan = _plan(cache_key, masker.results, spec=spec, source=source, per_group=wanted)
        running.check_maskers([spec])
    except AuditError as error:
        st.warning(
            widgets.escape(f"{error} You can take the fresh {units} from another set, or upload more in Set up.")
        )
        return None
    st.caption(_describe_size(plan, wanted))
    create = partial(creation.create_audit, plan, owner=state.owner())
    return running.start_button(label, key, [spec], plan.texts, create, unreviewed_note(plan.templates))


def _name_sources(masker: MaskerResults) -> dict[str, str]:
    """Return the titles of the sets that fresh names can come from, by their id or path."""
    audit = masker.audit
    entries = catalog.PEOPLE_SETS if masker.unit == "person" else catalog.NAME_SETS
    sources = {source: entry.title for source, entry in entries.items()}
    # A path inside somebody else's audit file is never opened.
    if audit.setup.names not in sources and isinstance(audit.source, Run) and not audit.source.imported:
        return {audit.setup.names: audit.names.title} | sources
    return sources


def _describe_size(plan: Plan, per_group: int) -> str:
    names = plan.names
    origin = "drawn afresh" if names.unit == "person" else "that this audit did not use"
    description = f"{count(len(names.table), names.unit)} {origin}, in {count(plan.size, 'sentence')}."
    if names.attributes:
        fewest = names.table[names.attributes[0]].value_counts().min()
        if fewest < per_group:
            description += f" The smallest group has only {fewest:,} left; a larger set may have more."
    return description


@st.cache_resource(max_entries=8, show_spinner="Drawing fresh names")
def _plan(cache_key: tuple[str, str], _results: AuditResults, *, spec: str, source: str, per_group: int) -> Plan:
    audit = _results.audit
    run = audit.source if isinstance(audit.source, Run) else None
    return creation.plan_follow_up(audit.plan, run, _results.settings, spec, per_group, source)
