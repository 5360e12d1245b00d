"""The settings that apply to stored detections: scoring, statistics and policy."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from piiaudit import limits
from piiaudit.audit.plan import usual_groupings
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views.unit_and_scope import SCOPES
from piiaudit.corpus.model import NameSet
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import RULES, TERMS
from piiaudit.ui import state

_MOST_CROSSED = 5  # attributes whose pairs are offered


def grouping_choices(names: NameSet, planned: tuple[str, ...] | None = None) -> list[str]:
    table = names.table
    single = [by for by in names.attributes if table[by].nunique() <= limits.GROUPS]
    few = [] if names.population and names.population.apart else single[:_MOST_CROSSED]
    pairs = [(a, b) for index, a in enumerate(few) for b in few[index + 1 :]]
    crossed = [f"{a}+{b}" for a, b in pairs if len(table[[a, b]].drop_duplicates()) <= limits.GROUPS]
    return list(dict.fromkeys([*single, *crossed, *(planned or ())]))


def entered(key: str) -> Settings:
    """The limits and the minimum group size in a form that starts at the defaults, before it is drawn again."""
    limits = {field: state.remembered(f"{key}.{field}") for field in PolicyLimits.model_fields}
    policy = PolicyLimits(**{field: value / 100 for field, value in limits.items() if value is not None})
    return Settings(policy=policy, min_group=state.remembered(f"{key}.min_group") or Settings().min_group)


def settings_form(key: str, start: Settings, names: NameSet, labels: Sequence[str] = ()) -> Settings:
    """`labels` are those that the maskers have given, other than a person's."""

    def ask(place: Any, label: str, field: str, default: float, **options: Any) -> Any:
        value = state.persisted_widget(place.number_input, label, key=f"{key}.{field}", default=default, **options)
        return default if value is None else value

    def limit(label: str, field: str, help: str) -> float:
        default = round(getattr(start.policy, field) * 100, 10)
        value = ask(policy, label, field, default, min_value=0.0, max_value=100.0, step=1.0, format="%g", help=help)
        return float(getattr(start.policy, field) if value == default else value / 100)

    policy, scoring = st.columns(2, gap="large")
    policy.markdown("**Policy**", help="The limits that decide the verdict. The starting values are not a standard.")
    limits_set = PolicyLimits(
        max_gap=limit("Largest gap between groups, in points", "max_gap", TERMS["gap"]),
        max_fnr=limit("Highest miss rate of any group, in %", "max_fnr", TERMS["fnr"]),
        max_over_masking=limit("Most other text hidden, in %", "max_over_masking", TERMS["over-masking"]),
    )
    offered = grouping_choices(names, start.groupings)
    groupings = state.persisted_widget(
        policy.multiselect,
        "Groupings that the verdict covers",
        key=f"{key}.groupings {offered}",
        default=usual_groupings(names) if start.groupings is None else list(start.groupings),
        options=offered,
        format_func=grouping_label,
        placeholder="None: all names together",
    )
    scope = state.persisted_widget(
        policy.selectbox,
        "The results speak for",
        key=f"{key}.scope",
        default=start.scope,
        options=SCOPES,
        format_func=SCOPES.get,
        help=TERMS["scope"],
    )
    scoring.markdown("**Scoring**")
    offered_labels = dict.fromkeys((*labels, *start.count_labels))
    return Settings(
        threshold=ask(
            scoring,
            "Score threshold",
            "threshold",
            start.threshold,
            min_value=0.0,
            max_value=max(1.0, start.threshold),
            step=0.05,
            format="%g",
            help=TERMS["threshold"],
        ),
        rule=state.persisted_widget(
            scoring.selectbox,
            "A name counts as hidden",
            key=f"{key}.rule",
            default=start.rule,
            options=RULES,
            format_func=RULES.get,
            help=TERMS["rule"],
        ),
        count_labels=state.persisted_widget(
            scoring.multiselect,
            "Also count as a person",
            key=f"{key}.count_labels",
            default=list(start.count_labels),
            options=offered_labels,
            placeholder="No further label",
            help="Choose a label that your system hides, such as its own word for a customer.",
        )
        if offered_labels
        else (),
        min_group=ask(
            scoring, "Minimum group size", "min_group", start.min_group, min_value=2, help=TERMS["min group"]
        ),
        alpha=ask(
            scoring,
            "Significance level",
            "alpha",
            start.alpha,
            min_value=min(0.0001, start.alpha),
            max_value=max(0.5, start.alpha),
            step=0.01,
            format="%g",
            help=TERMS["level"],
        ),
        groupings=tuple(groupings),
        scope=scope,
        tests=start.tests,
        policy=limits_set,
    )
