"""The explanations on the Why page, one function a tab."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from piiaudit.audit.results import explanations
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import variant_costs
from piiaudit.audit.ui import name_detail
from piiaudit.audit.ui.name_browser import behind
from piiaudit.audit.views import tables, template_notes, why
from piiaudit.audit.views.unit_and_scope import group_heading, whom
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.corpus.variants import VARIANTS
from piiaudit.presentation import charts
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import listed, percent, percent_range, plain_points, plural, points, points_range
from piiaudit.ui import clicks, widgets


def ambiguity(results: AuditResults) -> pd.Series | None:
    """For every name of the audit. None, with a warning, when WordNet cannot be had."""
    meanings = name_detail.meanings_of(results)
    return None if meanings is None else meanings != ""


def _say(sentence: str) -> None:
    st.markdown(widgets.escape(sentence))


def _in_words(results: AuditResults, table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    shown = table[list(headings)].rename(columns=headings)
    interval = list(map(percent_range, table["low"], table["high"]))
    return shown.assign(
        **{
            plural(results.unit).capitalize(): table["names"],
            "Miss rate": table["fnr"].map(percent),
            "95% interval": interval,
        }
    )


def _figures(shown: pd.DataFrame, name: str, rows: pd.DataFrame, title: str = "The figures") -> dict[str, Any] | None:
    """Of `rows`, which the table shows in words, the one that was clicked."""
    with st.expander(title):
        row = clicks.table(shown, name)
    return None if row is None else dict(rows.iloc[row])


def templates(masker: MaskerResults, by: str) -> None:
    table = explanations.by_template(masker.outcomes())
    table["text"] = [masker.audit.templates.templates[number - 1].fill("[name]") for number in table["template"]]
    _say(why.templates_sentence(table, masker.unit))
    bar = clicks.chart(why.template_bars(table), "templates", "template")
    row = _figures(
        _in_words(masker.results, table, template="Template", text="Text"),
        "miss rate by template",
        table,
        "All templates",
    )
    if clicked := bar or row:
        chosen = np.arange(masker.audit.plan.template_count) == clicked["template"] - 1
        behind(masker, masker.outcomes().in_templates(chosen), f"template {clicked['template']}")


def _bars(results: AuditResults, bars: pd.DataFrame, title: str) -> dict[str, Any] | None:
    drawn = charts.rate_bars(bars, beside_title=title, limit=results.settings.policy.max_fnr, unit=results.unit)
    return clicks.chart(drawn, f"by {title}", "masker", "group")


def kinds_of_text(masker: MaskerResults, by: str) -> None:
    for split in masker.results.splits:
        _say(template_notes.kinds_sentence(masker, split))
        if len(table := tables.labelled(masker.by_kind(split, by), by, masker.unit)):
            bars = table.rename(columns={"fnr": "rate", "kind": "masker"})
            bars["small"] = bars["names"] < masker.settings.min_group
            clicked = _bars(masker.results, bars, split[:1].upper() + split[1:])
            with st.expander("The figures"):
                shown = template_notes.kinds_table(masker, split, by)
                if (row := clicks.table(shown, f"miss rate by {split}")) is not None:
                    clicked = {"masker": shown.iloc[row, 0], "group": shown.iloc[row, 2]}
            if clicked:
                chosen = np.array(masker.results.splits[split], object) == clicked["masker"]
                outcomes = masker.outcomes().in_templates(chosen)
                behind(masker, outcomes, clicked["masker"], by, clicked["group"])
    st.caption("Lines show 95% intervals, each taken alone. The verdict is for all the text together.")


def _feature(masker: MaskerResults, by: str, levels: pd.Series, title: str, phrase: str) -> None:
    outcomes, min_group = masker.outcomes(), masker.settings.min_group
    phrase = "people with " * (masker.unit == "person") + phrase
    _say(why.feature_sentence(explanations.by_feature(outcomes, NO_GROUPING, levels, min_group), phrase))
    table = tables.labelled(explanations.by_feature(outcomes, by, levels, min_group), by, masker.unit)
    if table.empty:
        return
    bars = table.rename(columns={"fnr": "rate", "level": "masker"})
    bar = _bars(masker.results, bars, title)
    st.caption(f"Lines show 95% intervals. Pale bars rest on fewer than {min_group} {plural(masker.unit)}.")
    shown = _in_words(masker.results, table, level=title, group=group_heading(masker.unit, by))
    row = _figures(shown, f"miss rate by {title}", bars)
    if clicked := bar or row:
        about = phrase.format(clicked["masker"])
        behind(masker, outcomes.only(levels == clicked["masker"]), about, by, clicked["group"])


def length(masker: MaskerResults, by: str) -> None:
    levels = explanations.bands(explanations.name_lengths(masker.outcomes().people))
    _feature(masker, by, levels, "Characters in the name", "names of {} characters")


def frequency(masker: MaskerResults, by: str) -> None:
    outcomes = masker.outcomes()
    if "count" not in outcomes.people or outcomes.people["count"][outcomes.counts["scored"] > 0].isna().all():
        st.markdown(
            "This name set does not say how common each name is. Add a column `count` to your list to see this."
        )
        return
    _feature(
        masker,
        by,
        explanations.bands(outcomes.people["count"], 4),
        "People with the name",
        "names with {} bearers",
    )


def ambiguous(masker: MaskerResults, by: str) -> None:
    if (marked := ambiguity(masker.results)) is None:
        return
    kinds = {True: "also ordinary words", False: "only names"}
    levels = marked[masker.outcomes().people.index].map(kinds)
    ordered = levels.astype(pd.CategoricalDtype(list(kinds.values()), ordered=True))
    _feature(masker, by, ordered, "Kind of name", "names that are {}")
    st.caption(
        "WordNet, a dictionary, gives an ordinary word a meaning other than a person, as it does Rose or Paris. "
        + template_notes.english_senses(masker.audit.templates)
    )


def taken_for(masker: MaskerResults, by: str) -> None:
    overall, table = (
        explanations.taken_for(masker.audit, masker.position, masker.outcomes(), grouping, masker.settings)
        for grouping in (NO_GROUPING, by)
    )
    _say(why.labels_sentence(overall))
    if len(table):
        table = tables.labelled(table, by)
        bar = clicks.chart(why.label_bars(table), "taken for", "label", "group")
        st.caption("A masker reports only the labels that it is asked for: Presidio, as it comes, drops organisations.")
        table = table.assign(given=table["label"], label=table["label"].map(label_in_words))
        headings = [group_heading(masker.unit, by), "Taken for", "Sentences", "Share", "The masker's label"]
        shown = table.assign(share=table["share"].map(percent)).set_axis(headings, axis=1)
        row = _figures(shown, "missed names taken for", table)
        if clicked := bar or row:
            outcomes = masker.outcomes()
            given = explanations.labels_given(masker.audit, masker.position, outcomes, masker.settings)
            cases = outcomes.missed.copy()
            cases[outcomes.missed] = [label_in_words(label) == clicked["label"] for label in given]
            behind(masker, outcomes.in_cases(cases), f"taken for {clicked['label']}", by, clicked["group"])


def _names_of(results: AuditResults, group: str, by: str) -> str:
    return "the names of " * (results.unit == "person") + whom(results.unit, group, by)


def variants(masker: MaskerResults, by: str) -> None:
    if not masker.audit.setup.variants:
        st.markdown(
            "This audit tried each name only as it is written. To see what lower case, capitals or a typo cost:"
        )
        st.page_link("pages/set_up.py", label="Choose other ways of writing in Set up", icon=":material/arrow_forward:")
        return
    costs = variant_costs(masker.audit, masker.position, masker.settings, by)
    costs["form"] = costs["variant"].map(lambda variant: VARIANTS.get(variant, variant))
    measured = costs[costs["names"] > 0]
    if len(measured):
        worst = measured.loc[measured["change"].idxmax()]
        _say(
            f"The largest cost is {points(worst['change'], signed=True)}, for "
            f"{_names_of(masker.results, worst['group'], by)} written this way: {worst['form'].lower()}."
            if worst["change"] > 0
            else "No other way of writing raises any group's miss rate."
        )
        rows = tables.labelled(measured, by)
        bars = charts.change_bars(rows.assign(row=rows["form"] + " · " + rows["group"]))
        if clicked := clicks.chart(bars, "variants", "variant", "form", "group"):
            outcomes = masker.audit.outcomes(masker.position, masker.settings, clicked["variant"])
            behind(masker, outcomes, clicked["form"].lower(), by, clicked["group"])
        st.caption(
            "Each form is compared with the same name as written. Names that a form leaves the same are left out."
        )
    elif not masker.results.complete:
        st.markdown("The other ways of writing are run after the names as written.")
    sizes = group_of(masker.audit.names.table, by).value_counts().drop("", errors="ignore")
    untouched = costs[costs["unchanged"] == costs["group"].map(sizes)]
    for form, part in untouched.groupby("form"):
        who = (
            "any name here"
            if len(part) == len(sizes)
            else listed(_names_of(masker.results, group, by) for group in part["group"])
        )
        st.info(widgets.escape(f"“{form}” changes nothing for {who}, so it was not run for them."))
    with st.expander("The figures"):
        table = {
            "Written": costs["form"],
            group_heading(masker.unit, by): [group_label(group, by) for group in costs["group"]],
            "Names compared": costs["names"],
            "Names unchanged": costs["unchanged"],
            "As written": costs["before"].map(percent),
            "This way": costs["after"].map(percent),
            "Change, points": [
                "" if pd.isna(change) else plain_points(change, signed=True) for change in costs["change"]
            ],
            "Interval": list(map(points_range, costs["low"], costs["high"])),
        }
        widgets.table(pd.DataFrame(table), "cost of each variant")
