"""How many templates each name gets, and what to expect of the audit before it runs."""

from collections.abc import Sequence

import streamlit as st

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings
from piiaudit.audit.views import closed_list, forecast, unit_and_scope
from piiaudit.audit.views.verdicts import limits_sentence
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.presentation.wording import count
from piiaudit.ui import state, widgets

# The paper's figures are for every name in every one of its templates.
_ALWAYS_CROSSED = "behind-the-mask"


def pick_per_name(key: str, names: NameSet, source: str, templates: TemplateSet, settings: Settings) -> int | None:
    """Ask how many of the `templates` each name gets, and return that number, or None for all of them."""
    needed = None if source == _ALWAYS_CROSSED else sizing.per_name_needed(names, templates, settings)
    automatic = str(needed) if needed else f"all {len(templates.templates):,}"
    chosen = state.persisted_widget(
        st.number_input,
        f"Templates for each {names.unit}",
        key=f"{key}.per name",
        value=None,
        min_value=1,
        step=1,
        placeholder=f"Automatic: {automatic}",
        help=(
            "Testing more names makes an audit more precise than testing each name in more templates. So each name "
            "gets only a few templates, and all groups get the same mix."
        ),
    )
    return int(chosen) if chosen else needed


def show_outlook(plan: Plan, maskers: Sequence[str], settings_key: str) -> None:
    """Say how large and precise the audit will be, and warn if no masker could pass it."""
    size = unit_and_scope.size_phrase(plan)
    if not plan.as_written:
        variants = ", variants included," if plan.setup.variants else ""
        size += f". That makes **{count(plan.size, 'sentence')}**{variants} for each masker"
    st.markdown(
        f"The audit will test {size}. "
        + widgets.escape(
            f"{forecast.running_time(maskers, forecast.size_in_short_sentences(plan))} "
            f"{forecast.precision_sentence(plan)}"
        )
    )
    st.caption(
        widgets.escape(f"The policy: {limits_sentence(plan.setup.settings.policy)} You can change that under Advanced.")
    )
    warning = forecast.cannot_pass_warning(plan, with_flags=False)
    if not warning:
        return
    st.warning(widgets.escape(warning), icon=":material/rule:")
    with st.container(horizontal=True):
        if closed := forecast.closed_settings_that_can_pass(plan):
            label = closed_list.claim_of(plan.setup.settings, closed).button
            st.button(label, on_click=_close_list, args=(settings_key, closed), help=closed_list.HELP)
        if limits := forecast.design_of(plan).limits_out_of_reach():
            st.button("Use those limits", on_click=_set_limits, args=(settings_key, limits))


def _close_list(key: str, closed: Settings) -> None:
    state.remember(f"{key}.closed_list", True)
    state.remember(f"{key}.scope", closed.scope)


def _set_limits(key: str, limits: dict[str, int]) -> None:
    for field, value in limits.items():
        state.remember(f"{key}.{field}", float(value))
