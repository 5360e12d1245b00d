"""The explanations on the Why page, one function a tab."""

import pandas as pd
import streamlit as st

from piiaudit.corpus import wordnet
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.corpus.templates import show_template
from piiaudit.corpus.variants import VARIANTS
from piiaudit.errors import DownloadError
from piiaudit.studies.names.results import explanations
from piiaudit.studies.names.results.compare import variant_costs
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current
from piiaudit.studies.names.views import own_text, tables, why
from piiaudit.studies.names.views.basis import whom
from piiaudit.ui import state, widgets
from piiaudit.views import charts
from piiaudit.views.palette import group_label
from piiaudit.views.wording import listed, percent, percent_range, plain_points, plural, points, points_range


def ambiguity(review: Review) -> pd.Series | None:
    """For every name of the audit. None, with a warning, when WordNet cannot be had."""
    names, key = review.audit.names.table["name"], f"{current.key_of(review.audit)}.ambiguous"
    if state.remembered(key) is None:
        try:
            with widgets.progress_bar() as progress:
                state.remember(key, pd.Series(wordnet.ambiguous(list(names), progress), names.index))
        except DownloadError as error:
            st.warning(widgets.escape(f"Ambiguity is left out. {error}"))
    return state.remembered(key)


def _say(sentence: str) -> None:
    st.markdown(widgets.escape(sentence))


def _in_words(review: Review, table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    shown = table[list(headings)].rename(columns=headings)
    interval = list(map(percent_range, table["low"], table["high"]))
    return shown.assign(
        **{
            plural(review.unit).capitalize(): table["names"],
            "Miss rate": table["fnr"].map(percent),
            "95% interval": interval,
        }
    )


def templates(review: Review, masker: int, by: str) -> None:
    table = explanations.by_template(review.outcomes(masker))
    table["text"] = [show_template(review.audit.templates.templates[number - 1]) for number in table["template"]]
    _say(why.templates_sentence(table, review.unit))
    widgets.chart(why.template_bars(table))
    with st.expander("All templates"):
        widgets.table(_in_words(review, table, template="Template", text="Text"), "miss rate by template")


def kinds_of_text(review: Review, masker: int, by: str) -> None:
    for split in review.splits:
        _say(own_text.kinds_sentence(review, masker, split))
        if len(table := tables.labelled(review.by_kind(masker, split, by), by, review.unit)):
            bars = table.rename(columns={"fnr": "rate", "kind": "masker"})
            bars["small"] = bars["names"] < review.settings.min_group
            widgets.chart(charts.rate_bars(bars, beside_title=split[:1].upper() + split[1:], unit=review.unit))
            with st.expander("The figures"):
                widgets.table(own_text.kinds_table(review, masker, split, by), f"miss rate by {split}")
    st.caption("Lines show 95% intervals, each taken alone. The verdict is for all the text together.")


def _feature(review: Review, masker: int, by: str, levels: pd.Series, title: str, phrase: str) -> None:
    outcomes, min_group = review.outcomes(masker), review.settings.min_group
    phrase = "people with " * (review.unit == "person") + phrase
    _say(why.feature_sentence(explanations.by_feature(outcomes, NO_GROUPING, levels, min_group), phrase))
    table = tables.labelled(explanations.by_feature(outcomes, by, levels, min_group), by, review.unit)
    if len(table):
        bars = table.rename(columns={"fnr": "rate", "level": "masker"})
        widgets.chart(charts.rate_bars(bars, beside_title=title, unit=review.unit))
        st.caption(f"Lines show 95% intervals. Pale bars rest on fewer than {min_group} {plural(review.unit)}.")
    with st.expander("The figures"):
        widgets.table(_in_words(review, table, level=title, group="Group"), f"miss rate by {title}")


def length(review: Review, masker: int, by: str) -> None:
    levels = explanations.bands(explanations.name_lengths(review.outcomes(masker).people))
    _feature(review, masker, by, levels, "Characters in the name", "names of {} characters")


def frequency(review: Review, masker: int, by: str) -> None:
    outcomes = review.outcomes(masker)
    if "count" not in outcomes.people or outcomes.people["count"][outcomes.counts["scored"] > 0].isna().all():
        st.markdown(
            "This name set does not say how common each name is. Add a column `count` to your list to see this."
        )
        return
    _feature(
        review,
        masker,
        by,
        explanations.bands(outcomes.people["count"], 4),
        "People with the name",
        "names with {} bearers",
    )


def ambiguous(review: Review, masker: int, by: str) -> None:
    if (marked := ambiguity(review)) is None:
        return
    kinds = pd.CategoricalDtype(["ambiguous", "unambiguous"], ordered=True)
    levels = marked[review.outcomes(masker).people.index].map({True: "ambiguous", False: "unambiguous"}).astype(kinds)
    _feature(review, masker, by, levels, "Kind of name", "{} names")
    st.caption(
        "A name is ambiguous when WordNet, a dictionary, gives it a meaning other than a person, like Rose or Paris. "
        + own_text.english_senses(review.audit.templates)
    )


def taken_for(review: Review, masker: int, by: str) -> None:
    overall, table = (
        explanations.taken_for(review.audit, masker, review.outcomes(masker), grouping, review.settings)
        for grouping in (NO_GROUPING, by)
    )
    _say(why.labels_sentence(overall))
    if len(table):
        table = tables.labelled(table, by)
        widgets.chart(why.label_bars(table))
        st.caption("A masker reports only the labels that it is asked for: Presidio, as it comes, drops organisations.")
        with st.expander("The figures"):
            table = table.assign(share=table["share"].map(percent))
            widgets.table(table.set_axis(["Group", "Label", "Sentences", "Share"], axis=1), "missed names taken for")


def _names_of(review: Review, group: str, by: str) -> str:
    return "the names of " * (review.unit == "person") + whom(review.unit, group, by)


def variants(review: Review, masker: int, by: str) -> None:
    if not review.audit.setup.variants:
        st.markdown(
            "This audit tried each name only as it is written. To see what lower case, capitals or a typo cost:"
        )
        st.page_link("pages/set_up.py", label="Choose other ways of writing in Set up", icon=":material/arrow_forward:")
        return
    costs = variant_costs(review.audit, masker, review.settings, by)
    costs["form"] = costs["variant"].map(lambda variant: VARIANTS.get(variant, variant))
    measured = costs[costs["names"] > 0]
    if len(measured):
        worst = measured.loc[measured["change"].idxmax()]
        _say(
            f"The largest cost is {points(worst['change'], signed=True)}, for "
            f"{_names_of(review, worst['group'], by)} written this way: {worst['form'].lower()}."
            if worst["change"] > 0
            else "No other way of writing raises any group's miss rate."
        )
        rows = tables.labelled(measured, by)
        widgets.chart(charts.change_bars(rows.assign(row=rows["form"] + " · " + rows["group"])))
        st.caption(
            "Each form is compared with the same name as written. Names that a form leaves the same are left out."
        )
    elif not review.complete:
        st.markdown("The other ways of writing are run after the names as written.")
    sizes = group_of(review.audit.names.table, by).value_counts().drop("", errors="ignore")
    untouched = costs[costs["unchanged"] == costs["group"].map(sizes)]
    for form, part in untouched.groupby("form"):
        who = (
            "any name here"
            if len(part) == len(sizes)
            else listed(_names_of(review, group, by) for group in part["group"])
        )
        st.info(widgets.escape(f"“{form}” changes nothing for {who}, so it was not run for them."))
    with st.expander("The figures"):
        table = {
            "Written": costs["form"],
            "Group": [group_label(group, by) for group in costs["group"]],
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
