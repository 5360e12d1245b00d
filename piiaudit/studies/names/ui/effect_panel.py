"""A remedy beside the masker as it is."""

import streamlit as st

from piiaudit.studies.names.results.compare import compare
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.views import remedies, tables
from piiaudit.ui import widgets
from piiaudit.views import charts


def show_effect(title: str, before: Outcomes, after: Outcomes, by: str, min_group: int) -> None:
    options = {remedies.NOW: before, title: after}
    if len(rates := remedies.effect_rates(options, by, min_group)):
        widgets.chart(charts.rate_bars(rates, unit=after.unit))
    widgets.table(remedies.effect_table(options, by, min_group), "effect")
    with st.expander("The change for each group, paired by name"):
        widgets.table(tables.change_table(compare(before, after, [by])), "change by group")
