"""Decides what files without names show for an audit's groupings, groups and settings."""

import re
from collections.abc import Iterable

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings
from piiaudit.audit.validation_record import OriginalRate
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.presentation.numbering import Numbering

_NUMBERED_GROUPING = re.compile(r"Grouping (\d+)")


def numbers_for(values: Iterable[str]) -> dict[str, str]:
    """Give each value the number of its place in the alphabet, so that it has the same one whichever are shown."""
    ordered = sorted(set(values) - {""})
    digits = len(str(len(ordered)))
    return {value: f"No. {number:0{digits}}" for number, value in enumerate(ordered, 1)}


class GroupLabels:
    """The headings and labels under which an audit's groups are shown without names.

    `earlier_rates` are those of the audit that led to a fix. With them, a group has one number in both audits.
    """

    def __init__(self, plan: Plan, numbering: Numbering, earlier_rates: Iterable[OriginalRate] = ()) -> None:
        self._names = names = plan.names
        self._numbering = numbering
        self._earlier_rates = tuple(earlier_rates)
        self._is_built_in = plan.setup.names in NAME_SETS
        self.headings = {attribute: self._heading(attribute) for attribute in names.attributes}
        # The groups of each row of the name table, as they are shown.
        self.table = pd.DataFrame(
            {shown: self._column(attribute) for attribute, shown in self.headings.items()}, names.table.index
        )

    def _heading(self, attribute: str) -> str:
        if self._is_built_in:
            return attribute
        if attribute not in self._names.attributes:  # an earlier audit's
            return self._numbering.id("Earlier grouping", attribute)
        return self._numbering.label("Grouping", attribute, f"Grouping {self._names.attributes.index(attribute) + 1}")

    def _column(self, attribute: str) -> pd.Series:
        cells = self._names.table[attribute]
        if self._is_built_in:
            return cells
        sizes = cells.value_counts().drop("", errors="ignore")
        population = self._names.population
        in_source = population.groups.get(attribute, {}) if population else {}
        earlier = [rate.group for rate in self._earlier_rates if rate.by == attribute]
        numbers = numbers_for([*sizes.index, *in_source, *earlier])
        what = f"Group under {self.headings[attribute]}"
        are_people = bool(identifies_people(self._names.table, attribute))
        shown = {"": ""}
        for label, size in sizes.sort_index().items():
            # However harmless its label is, a group of one is a person.
            replace = self._numbering.replaced if are_people or size == 1 else self._numbering.label
            shown[label] = replace(what, label, numbers[label])
        return cells.map(shown).astype(str)

    def grouping(self, by: str) -> str:
        """Return a grouping, such as "race+gender", as it is shown."""
        return "+".join(map(self._heading, by.split("+"))) if by else NO_GROUPING

    def groups(self, by: str) -> dict[str, str]:
        """Return what is shown for each group that a grouping has in this audit."""
        if by and not set(by.split("+")) <= set(self.headings):
            return {}
        own = group_of(self._names.table, by).drop_duplicates()
        return dict(zip(own, group_of(self.table.loc[own.index], self.grouping(by)), strict=True))

    def settings(self, settings: Settings) -> Settings:
        """Return settings with their groupings and labels as they are shown."""
        groupings = None if settings.groupings is None else tuple(map(self.grouping, settings.groupings))
        labels = tuple(map(self._numbering.span_label, settings.count_labels))
        return settings.model_copy(update={"groupings": groupings, "count_labels": labels})

    def named_grouping(self, shown: str) -> str:
        """Return the user's own spelling of a grouping as it is shown."""
        return "+".join(map(self._attribute_shown_as, shown.split("+")))

    def _attribute_shown_as(self, shown: str) -> str:
        # By the number alone, so that a record stays readable when a later version finds the heading harmless.
        numbered = _NUMBERED_GROUPING.fullmatch(shown)
        attributes = self._names.attributes
        return attributes[int(numbered[1]) - 1] if numbered and 0 < int(numbered[1]) <= len(attributes) else shown

    def named_settings(self, shown: Settings) -> Settings:
        """Undo `settings`."""
        labels = {entry.shown: entry.value for entry in self._numbering.key if entry.what == "Label"}
        changes = {
            "groupings": None if shown.groupings is None else tuple(map(self.named_grouping, shown.groupings)),
            "count_labels": tuple(labels.get(label, label) for label in shown.count_labels),
        }
        return shown.model_copy(update=changes)
