"""The form for the settings that apply to stored detections: scoring, statistics and policy."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import streamlit as st

from piiaudit import limits
from piiaudit.audit.plan import usual_groupings
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import closed_list
from piiaudit.audit.views.unit_and_scope import scopes
from piiaudit.corpus.model import NameSet
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import RULES, TERMS
from piiaudit.ui import state

_MOST_CROSSED = 5  # attributes whose pairs are offered


def grouping_choices(names: NameSet, planned: tuple[str, ...] | None = None) -> list[str]:
    """List the groupings to offer: each attribute, pairs of attributes, and those that the audit planned."""
    table = names.table
    single = [by for by in names.attributes if table[by].nunique() <= limits.GROUPS]
    crossed = []
    drawn_apart = names.population and names.population.apart
    if not drawn_apart:
        for first, second in combinations(single[:_MOST_CROSSED], 2):
            if len(table[[first, second]].drop_duplicates()) <= limits.GROUPS:
                crossed.append(f"{first}+{second}")
    return list(dict.fromkeys([*single, *crossed, *(planned or ())]))


def entered_limits(key: str) -> Settings:
    """Return the limits and the minimum group size in a form that starts at the defaults, before it is drawn again."""
    percentages = {field: state.remembered(f"{key}.{field}") for field in PolicyLimits.model_fields}
    policy = PolicyLimits(**{field: value / 100 for field, value in percentages.items() if value is not None})
    return Settings(policy=policy, min_group=state.remembered(f"{key}.min_group") or Settings().min_group)


def settings_form(
    key: str,
    start: Settings,
    names: NameSet,
    labels: Sequence[str] = (),
    *,
    as_written: bool = False,
    has_labels: bool = True,
) -> Settings:
    """Draw the form, filled in from `start`, and return its settings.

    `labels` are those that the maskers have given, other than a person's. `as_written` is for real messages.
    Redacted output has neither labels nor scores, so without `has_labels` nothing is asked about those.
    """
    left, right = st.columns(2, gap="large")
    with left:
        policy_fields = _draw_policy(key, start, names) | _draw_reach(key, start, names, as_written)
    with right:
        st.markdown("**Scoring**")
        scoring_fields = _draw_scoring(key, start, labels) if has_labels else {}
        scoring_fields |= _draw_statistics(key, start)
    return Settings(**(dict(start) | policy_fields | scoring_fields))


def _number(label: str, *, key: str, default: float, **options: Any) -> Any:
    value = state.persisted_widget(st.number_input, label, key=key, default=default, **options)
    return default if value is None else value


def _draw_policy(key: str, start: Settings, names: NameSet) -> dict[str, Any]:
    def limit(label: str, field: str, help: str) -> float:
        share: float = getattr(start.policy, field)
        default = round(share * 100, 10)
        percentage = _number(
            label,
            key=f"{key}.{field}",
            default=default,
            min_value=0.0,
            max_value=100.0,
            step=1.0,
            format="%g",
            help=help,
        )
        # An untouched limit is not converted back, which could change its last digit.
        return float(share if percentage == default else percentage / 100)

    st.markdown(
        "**Policy**",
        help="The limits that decide the verdict. The starting values are only a suggestion, and not a legal standard.",
    )
    policy = PolicyLimits(
        max_gap=limit("Largest gap between groups, in points", "max_gap", TERMS["gap"]),
        max_fnr=limit("Highest miss rate of any group, in %", "max_fnr", TERMS["fnr"]),
        max_over_masking=limit("Most other text hidden, in %", "max_over_masking", TERMS["over-masking"]),
    )
    offered = grouping_choices(names, start.groupings)
    groupings = state.persisted_widget(
        st.multiselect,
        "Groupings that the verdict covers",
        key=f"{key}.groupings {offered}",
        default=usual_groupings(names) if start.groupings is None else list(start.groupings),
        options=offered,
        format_func=grouping_label,
        placeholder="None: all names together",
    )
    return {"policy": policy, "groupings": tuple(groupings)}


def _draw_reach(key: str, start: Settings, names: NameSet, as_written: bool) -> dict[str, Any]:
    """Ask which text and which people the results speak for."""
    scope_labels = scopes(as_written)
    fields = {}
    fields["scope"] = state.persisted_widget(
        st.selectbox,
        "The results apply to",
        key=f"{key}.scope",
        default=start.scope,
        options=scope_labels,
        format_func=scope_labels.get,
        help=TERMS["scope"],
    )
    is_users_own_list = as_written or names.reading is not None
    if is_users_own_list or start.closed_list:
        fields["closed_list"] = state.persisted_widget(
            st.checkbox, closed_list.LABEL, key=f"{key}.closed_list", default=start.closed_list, help=closed_list.HELP
        )
    return fields


def _draw_scoring(key: str, start: Settings, labels: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    fields["threshold"] = _number(
        "Score threshold",
        key=f"{key}.threshold",
        default=start.threshold,
        min_value=0.0,
        max_value=max(1.0, start.threshold),
        step=0.05,
        format="%g",
        help=TERMS["threshold"],
    )
    fields["rule"] = state.persisted_widget(
        st.selectbox,
        "A name counts as hidden",
        key=f"{key}.rule",
        default=start.rule,
        options=RULES,
        format_func=RULES.get,
        help=TERMS["rule"],
    )
    if labels or start.count_labels:
        fields["count_labels"] = state.persisted_widget(
            st.multiselect,
            "Also count as a person",
            key=f"{key}.count_labels",
            default=list(start.count_labels),
            options=dict.fromkeys([*labels, *start.count_labels]),
            placeholder="No further label",
            help="Choose a label that your system hides, such as its own word for a customer.",
        )
    return fields


def _draw_statistics(key: str, start: Settings) -> dict[str, Any]:
    fields = {}
    fields["min_group"] = _number(
        "Minimum group size", key=f"{key}.min_group", default=start.min_group, min_value=2, help=TERMS["min group"]
    )
    fields["alpha"] = _number(
        "Significance level",
        key=f"{key}.alpha",
        default=start.alpha,
        min_value=min(0.0001, start.alpha),
        max_value=max(0.5, start.alpha),
        step=0.01,
        format="%g",
        help=TERMS["level"],
    )
    return fields
