"""The explanations on the Why page, one function a tab."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from piiaudit.audit.results import explanations
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import variant_costs
from piiaudit.audit.ui import group_finder, name_detail
from piiaudit.audit.ui.name_browser import show_names_behind
from piiaudit.audit.views import many_groups, tables, template_notes, why
from piiaudit.audit.views.unit_and_scope import about_intervals, group_heading, group_phrase
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.corpus.variants import VARIANTS
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation import charts
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import (
    bare_points,
    capitalise_first,
    count,
    listed,
    percent,
    percent_range,
    plural,
    points_range,
)
from piiaudit.ui import clicks, widgets

_MOST_KINDS = 8


def ambiguity(results: AuditResults) -> pd.Series | None:
    """Mark the audited names that are also ordinary words. Return None, with a warning, when WordNet cannot be had."""
    meanings = name_detail.meanings_of(results)
    return None if meanings is None else meanings != ""


def _write(sentence: str) -> None:
    st.markdown(widgets.escape(sentence))


def _rates_in_words(results: AuditResults, table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    """Write out a table of miss rates for the reader. `headings` has the columns that come first, with their titles."""
    shown = table[list(headings)].rename(columns=headings)
    shown[plural(results.unit).capitalize()] = table["names"]
    shown["Miss rate"] = table["fnr"].map(percent)
    shown["95% interval"] = list(map(percent_range, table["low"], table["high"]))
    return shown


def _clickable_figures(
    shown: pd.DataFrame, name: str, rows: pd.DataFrame, title: str = "The figures"
) -> dict[str, Any] | None:
    """Draw `shown`, which is `rows` in words, behind an expander, and return the one of `rows` that was clicked."""
    with st.expander(title):
        row = clicks.table(shown, name)
    return None if row is None else dict(rows.iloc[row])


def templates(masker: MaskerResults, by: str) -> None:
    """Show the miss rate in each template."""
    table = explanations.by_template(masker.outcomes())
    table["text"] = [
        why.template_passages(masker.audit.templates.templates[number - 1]) for number in table["template"]
    ]
    _write(why.templates_sentence(table, masker.unit))
    bar = clicks.chart(why.template_bars(table), "templates", "template")
    hardest = f"These are the {why.MOST_TEMPLATES} hardest templates. " if len(table) > why.MOST_TEMPLATES else ""
    st.caption(f"{hardest}Click a bar to see its names.")
    row = _clickable_figures(
        _rates_in_words(masker.results, table, template="Template", text="Text"),
        "miss rate by template",
        table,
        "All templates",
    )
    if clicked := bar or row:
        chosen = np.arange(masker.audit.plan.template_count) == clicked["template"] - 1
        show_names_behind(masker, masker.outcomes().in_templates(chosen), f"template {clicked['template']}")


def message_length(masker: MaskerResults, by: str) -> None:
    """Show the miss rate by the length of the real message, which tells of a masker that reads only the start."""
    outcomes = masker.outcomes()
    lengths = pd.Series([len(message.parts[0]) for message in masker.audit.templates.templates])
    levels = explanations.length_bands(lengths)
    phrase = "people in messages of {} characters"
    overall = explanations.by_text_feature(outcomes, NO_GROUPING, levels, masker.settings.min_group)
    _write(why.feature_sentence(overall, phrase))
    table = explanations.by_text_feature(outcomes, by, levels, masker.settings.min_group)
    if clicked := _rates_by_level(masker, by, table, "Characters in the message"):
        chosen = outcomes.in_templates((levels == clicked["masker"]).to_numpy())
        show_names_behind(masker, chosen, phrase.format(clicked["masker"]), by, clicked["group"])


def _labels_to_show(masker: MaskerResults, by: str) -> list[str]:
    """Return the labels of the groups that a chart has room for. Call this once for each tab."""
    groups = pd.DataFrame({"group": group_finder.groups_to_show(masker, by, many_groups.COLOURS)})
    return list(tables.with_group_labels(groups, by, masker.unit)["group"])


def _clickable_bars(results: AuditResults, bars: pd.DataFrame, title: str) -> dict[str, Any] | None:
    """Draw miss rates by group. The chart's column "masker" holds the levels that stand side by side here."""
    if bars.empty:
        return None
    chart = charts.rate_bars(bars, beside_title=title, limit=results.settings.policy.max_fnr, unit=results.unit)
    return clicks.chart(chart, f"by {title}", "masker", "group")


def kinds_of_text(masker: MaskerResults, by: str) -> None:
    """Show the miss rate in each kind of text, for every way in which the templates are divided."""
    groups = _labels_to_show(masker, by)
    for split in masker.results.splits:
        _write(template_notes.kinds_sentence(masker, split))
        table = tables.with_group_labels(masker.by_kind(split, by), by, masker.unit)
        if table.empty:
            continue
        bars = table.rename(columns={"fnr": "rate", "kind": "masker"})
        bars["small"] = bars["names"] < masker.settings.min_group
        hardest = masker.by_kind(split, NO_GROUPING).nlargest(_MOST_KINDS, "fnr")["kind"]
        bars = pd.concat([bars[bars["masker"] == kind] for kind in hardest])
        clicked = _clickable_bars(masker.results, tables.of_groups(bars, groups), capitalise_first(split))
        if table["kind"].nunique() > _MOST_KINDS:
            st.caption(f"These are the {_MOST_KINDS} hardest kinds of text. The figures below have them all.")
        with st.expander("The figures"):
            shown = template_notes.kinds_table(masker, split, by)
            row = clicks.table(shown, f"miss rate by {split}")
        if row is not None:
            clicked = {"masker": shown.iloc[row, 0], "group": shown.iloc[row, 2]}
        if clicked:
            kind = clicked["masker"]
            outcomes = masker.outcomes().in_templates(np.array(masker.results.splits[split], object) == kind)
            show_names_behind(masker, outcomes, kind, by, clicked["group"])
    about_limit = "The miss-rate limit applies to each kind of text too."
    st.caption(f"{about_intervals(masker.results)} {about_limit} Click a bar to see its names.")


def _show_feature(masker: MaskerResults, by: str, levels: pd.Series, *, title: str, phrase: str) -> None:
    """Show the miss rate at each level of a feature of the names. `phrase` has a slot for the level."""
    outcomes = masker.outcomes()
    min_group = masker.settings.min_group
    if masker.unit == "person":
        phrase = f"people with {phrase}"
    _write(why.feature_sentence(explanations.by_feature(outcomes, NO_GROUPING, levels, min_group), phrase))
    if clicked := _rates_by_level(masker, by, explanations.by_feature(outcomes, by, levels, min_group), title):
        about = phrase.format(clicked["masker"])
        show_names_behind(masker, outcomes.of_people(levels == clicked["masker"]), about, by, clicked["group"])


def _rates_by_level(masker: MaskerResults, by: str, table: pd.DataFrame, title: str) -> dict[str, Any] | None:
    """Draw each group's miss rate at each level of a feature, and return the bar or row that was clicked."""
    if table.empty:
        return None
    table = tables.with_group_labels(table, by, masker.unit)
    bars = table.rename(columns={"fnr": "rate", "level": "masker"})
    bar = _clickable_bars(masker.results, tables.of_groups(bars, _labels_to_show(masker, by)), title)
    fewest = count(masker.settings.min_group, masker.unit)
    pale = f" A pale bar stands for fewer than {fewest}." if bars["small"].any() else ""
    st.caption(f"{about_intervals(masker.results)}{pale} Click a bar to see its names.")
    shown = _rates_in_words(masker.results, table, level=title, group=group_heading(masker.unit, by))
    row = _clickable_figures(shown, f"miss rate by {title}", bars)
    return bar or row


def length(masker: MaskerResults, by: str) -> None:
    """Show the miss rate by the length of the name."""
    levels = explanations.bands(explanations.name_lengths(masker.outcomes().people))
    _show_feature(masker, by, levels, title="Characters in the name", phrase="names of {} characters")


def frequency(masker: MaskerResults, by: str) -> None:
    """Show the miss rate by how many people bear the name."""
    outcomes = masker.outcomes()
    if "count" not in outcomes.people or outcomes.people["count"][outcomes.counts["scored"] > 0].isna().all():
        st.markdown(
            "This name set does not say how common each name is. Add a column `count` to your list to see this."
        )
        return
    levels = explanations.bands(outcomes.people["count"], 4)
    _show_feature(masker, by, levels, title="People with the name", phrase="names that {} people have")


def ambiguous(masker: MaskerResults, by: str) -> None:
    """Show the miss rate of the names that are also ordinary words, and of the others."""
    is_word = ambiguity(masker.results)
    if is_word is None:
        return
    kinds = {True: "also ordinary words", False: "not ordinary words"}
    levels = is_word[masker.outcomes().people.index].map(kinds)
    ordered = levels.astype(pd.CategoricalDtype(list(kinds.values()), ordered=True))
    _show_feature(masker, by, ordered, title="Kind of name", phrase="names that are {}")
    st.caption(
        "A name is also an ordinary word if WordNet, a dictionary, gives it a meaning other than a person. Rose and "
        "Paris are examples. " + template_notes.english_only_note(masker.audit.templates)
    )


def taken_for(masker: MaskerResults, by: str) -> None:
    """Show what the masker took the missed names for, such as places."""
    outcomes = masker.outcomes()
    if is_release(masker.record.spec):
        st.markdown("A finished release has no labels, so it does not tell what a missed name was taken for.")
        return
    overall = explanations.taken_for(masker.audit, masker.position, outcomes, NO_GROUPING, masker.settings)
    table = explanations.taken_for(masker.audit, masker.position, outcomes, by, masker.settings)
    _write(why.labels_sentence(overall, masker.results.case_noun))
    if table.empty:
        return
    table = tables.with_group_labels(table, by, masker.unit)
    bar = clicks.chart(
        why.label_bars(tables.of_groups(table, _labels_to_show(masker, by))), "taken for", "label", "group"
    )
    st.caption("By default, Presidio does not hide or report words that it takes for a company.")
    table = table.assign(given=table["label"], label=table["label"].map(label_in_words))
    headings = [group_heading(masker.unit, by), "Taken for", "Misses", "Share", "The masker's label"]
    shown = table.assign(share=table["share"].map(percent)).set_axis(headings, axis=1)
    row = _clickable_figures(shown, "missed names taken for", table)
    if clicked := bar or row:
        given = explanations.labels_given(masker.audit, masker.position, outcomes, masker.settings)
        cases = outcomes.missed.copy()
        cases[outcomes.missed] = [label_in_words(label) == clicked["label"] for label in given]
        show_names_behind(masker, outcomes.in_cases(cases), f"taken for {clicked['label']}", by, clicked["group"])


def variants(masker: MaskerResults, by: str) -> None:
    """Show what other ways of writing a name, such as lower case, add to the miss rate."""
    if masker.results.as_written:
        st.markdown("Real messages are audited as they are written, so no name is tried in lower case or with a typo.")
        return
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
        _show_variant_costs(masker, by, measured)
    elif not masker.results.complete:
        st.markdown("The other ways of writing are run after the names as written.")
    _note_unchanged_groups(masker, by, costs)
    with st.expander("The figures"):
        widgets.table(_variant_table(masker, by, costs), "cost of each variant")


def _names_of(masker: MaskerResults, group: str, by: str) -> str:
    members = group_phrase(masker.unit, group, by)
    return f"the names of {members}" if masker.unit == "person" else members


def _show_variant_costs(masker: MaskerResults, by: str, costs: pd.DataFrame) -> None:
    worst = costs.loc[costs["change"].idxmax()]
    if worst["change"] > 0:
        _write(
            f"The spelling “{worst['form'].lower()}” does most harm. It raises the miss rate of "
            f"{_names_of(masker, worst['group'], by)} from {percent(worst['before'])} to {percent(worst['after'])}."
        )
    else:
        _write("No other way of writing raises any group's miss rate.")
    rows = tables.of_groups(tables.with_group_labels(costs, by, masker.unit), _labels_to_show(masker, by))
    bars = charts.change_bars(rows.assign(row=rows["form"] + " · " + rows["group"]))
    if clicked := clicks.chart(bars, "variants", "variant", "form", "group"):
        outcomes = masker.audit.outcomes(masker.position, masker.settings, clicked["variant"])
        show_names_behind(masker, outcomes, clicked["form"].lower(), by, clicked["group"])
    st.caption(
        "Each spelling is compared with the same name as it is listed. Names that it does not change are left out."
    )


def _note_unchanged_groups(masker: MaskerResults, by: str, costs: pd.DataFrame) -> None:
    """Name the groups in which a way of writing changes no name at all."""
    sizes = group_of(masker.audit.names.table, by).value_counts().drop("", errors="ignore")
    unchanged = costs[costs["unchanged"] == costs["group"].map(sizes)]
    for form, rows in unchanged.groupby("form"):
        if len(rows) == len(sizes):
            groups = "any name here"
        else:
            groups = listed(_names_of(masker, group, by) for group in rows["group"])
        st.info(widgets.escape(f"“{form}” changes nothing for {groups}, so it was not run for them."))


def _variant_table(masker: MaskerResults, by: str, costs: pd.DataFrame) -> pd.DataFrame:
    changes = ["" if pd.isna(change) else bare_points(change, signed=True) for change in costs["change"]]
    return pd.DataFrame(
        {
            "Written": costs["form"],
            group_heading(masker.unit, by): [group_label(group, by) for group in costs["group"]],
            "Names compared": costs["names"],
            "Names unchanged": costs["unchanged"],
            "As written": costs["before"].map(percent),
            "This way": costs["after"].map(percent),
            "Change, points": changes,
            "Interval": list(map(points_range, costs["low"], costs["high"])),
        }
    )
