"""Builds the report's section on single names: those missed most often, or those whose bearers are missed most."""

import pandas as pd

from piiaudit.audit.results import word_meanings
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import tables
from piiaudit.presentation.document import Section
from piiaudit.presentation.wording import count, percent

_MOST_NAMES = 15
_WORDNET = "The last column has the name's commonest meaning other than a person in WordNet, a dictionary of English."
_NO_WORDNET = (
    "Names that are also ordinary words are not marked, because WordNet is not on this machine. The app's Names page "
    "downloads it, as does `piiaudit probe NAME --senses`."
)


def worst_names_section(results: AuditResults) -> Section:
    """Return the section that lists the names which fare worst."""
    if results.unit == "person":
        return _most_people_section(results)
    return _most_missed_section(results)


def _most_people_section(results: AuditResults) -> Section:
    by_masker = {}
    for masker in results.maskers:
        table = tables.missed_people_table(masker).head(_MOST_NAMES)
        table = table[table["People missed"] > 0].copy()
        if table.empty:
            continue
        table["People missed"] = table["People missed"].map("{:,.10g}".format)
        table["People"] = table["People"].map("{:,.0f}".format)
        table["Miss rate"] = table["Miss rate"].map(percent)
        by_masker[masker.title] = table
    about = (
        "The figure is the number of people who have the name, times its miss rate. It is rough for a name that was "
        "tested in few sentences."
    )
    return _names_section("Names with the most people missed", about, by_masker)


def _most_missed_section(results: AuditResults) -> Section:
    table = tables.name_table(results)
    rate_columns = table.columns[-len(results.maskers) :]
    mean_rates = table[rate_columns].mean(axis=1)
    worst = table.loc[mean_rates[mean_rates > 0].nlargest(_MOST_NAMES).index].copy()
    for column in rate_columns:
        worst[column] = worst[column].map(percent)
    about = f"Each name's miss rate over its {count(results.audit.plan.per_name, 'template')}."
    return _names_section("Names missed most often", about, {} if worst.empty else {"": worst})


def _names_section(title: str, about: str, by_caption: dict[str, pd.DataFrame]) -> Section:
    """Return a section with these tables of names, marking the ordinary words if WordNet is on this machine."""
    if not by_caption:
        return Section(title, ["No name was missed."])
    with_meanings = {}
    for caption, table in by_caption.items():
        meanings = word_meanings.meanings(table["Name"])
        if meanings is None:
            return Section(title, [about], tables=by_caption, small_print=[_NO_WORDNET])
        with_meanings[caption] = tables.with_meanings(table, meanings)
    return Section(title, [about], tables=with_meanings, small_print=[_WORDNET], filter_by=word_meanings.HEADING)
