"""Where names that a search has not seen come from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from piiaudit.audit.plan import Plan, interleaved, spelled
from piiaudit.corpus import catalog, people, sampling
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, NameSet, Selection, among, group_of
from piiaudit.corpus.name_files import Columns, read_source
from piiaudit.corpus.people import People
from piiaudit.errors import InputError


@dataclass(frozen=True, eq=False)
class HoldoutSource:
    audited: Plan
    groupings: tuple[str, ...]
    # A built-in set's id or a file's path. Without `everything`, it is only a name.
    source: str
    # None: only the audit's own names are known.
    everything: CountTable | NameSet | People | None
    selection: Selection
    columns: Columns | None = None
    # It is not what the audit's names were drawn from.
    other: bool = False
    halvings: int = 0

    @property
    def at_hand(self) -> bool:
        return self.everything is not None

    @property
    def audited_min_count(self) -> int:
        assert isinstance(self.everything, CountTable)
        return sampling.settle(self.everything, self.audited.setup.selection).min_count or 0

    def rarer(self) -> "HoldoutSource | None":
        """None where the user chose how common the names are, or where nothing limits it."""
        chosen = self.audited.setup.selection
        if self.other or self.source not in catalog.NAME_SETS or not isinstance(self.everything, CountTable):
            return None
        if (chosen.min_count is not None and not chosen.automatic) or self.audited_min_count < 2 ** (self.halvings + 1):
            return None
        fewest = self.audited_min_count // 2 ** (self.halvings + 1)
        selection = self.selection.model_copy(update={"min_count": fewest})
        return replace(self, selection=selection, halvings=self.halvings + 1)

    def draw(self, seen: pd.DataFrame, per_group: int, attempt: int) -> NameSet | None:
        """`seen` has a row for each name or person that the search or an earlier attempt has had."""
        with suppress(InputError):  # none is left
            if self.everything is None:
                return self._own_rows(seen, per_group)
            if isinstance(self.everything, People):
                return self._people(self.everything, seen, per_group, attempt)
            drawing = {"per_group": per_group, "automatic": True, "exclude": (*self.selection.exclude, *seen["name"])}
            selection = self.selection.model_copy(update=drawing)
            if isinstance(self.everything, NameSet):
                return sampling.subsample(self.everything, selection)
            return sampling.draw(self.everything, selection)
        return None

    def _people(self, everyone: People, seen: pd.DataFrame, per_group: int, attempt: int) -> NameSet:
        audited = self.audited
        # In another source, a namesake of someone in the audit is another person.
        seen = seen.iloc[len(audited.names.table) :] if self.other else seen
        # Rows were taken at a rate for each group of the audit's, so the rest is weighted by those groups too.
        strata = dict.fromkeys((*self.groupings, *(() if self.other else audited.setup.settings.groupings or ())))
        groupings = everyone.attributes if self.source in catalog.NAME_SETS else tuple(strata)
        return people.draw(everyone, groupings, per_group, self.selection.seed + 1 + attempt, seen)

    def _own_rows(self, seen: pd.DataFrame, per_group: int) -> NameSet | None:
        names = self.audited.names
        table, keys = names.table, ["name", *names.attributes]
        times = table[keys].merge(seen[keys].value_counts().rename("seen").reset_index(), how="left")["seen"].fillna(0)
        rows = self.up_to(replace(names, table=table[table.groupby(keys).cumcount() >= times]), per_group).table
        if rows.empty:
            return None
        if names.unit == "person":  # the rest of a group stands for all of it
            cells = table.assign(name="").groupby(keys).ngroup()
            total, kept = (part["weight"].groupby(cells).sum() for part in (table, rows))
            rows = rows.assign(weight=rows["weight"] * cells.map(total / kept))
        return replace(names, table=rows.reset_index(drop=True))

    def up_to(self, names: NameSet, per_group: int) -> NameSet:
        """As in any draw, that is names in each group of the first attribute, or people in every group."""
        table = names.table.loc[interleaved(names, self.selection.seed)]
        groupings = self.groupings if names.unit == "person" else names.attributes[:1]
        ranks = [table.groupby(group_of(table, by)).cumcount() for by in groupings or [NO_GROUPING]]
        return replace(names, table=table[np.min(ranks, axis=0) < per_group].sort_index())


def holdout_source(
    plan: Plan,
    groupings: tuple[str, ...],
    own: str | None,
    other: str | None = None,
    columns: Columns | None = None,
) -> HoldoutSource:
    """`own` is where the audit's names may have come from. `other` is a set or a file, read with `columns`."""
    setup = plan.setup
    selection = setup.selection.model_copy(update={"unit": plan.names.unit})
    alone = HoldoutSource(plan, groupings, setup.names, None, selection)
    for source in filter(None, [other or own]):
        with suppress(
            InputError
        ):  # the audit's own file may have gone or changed, and another may be laid out otherwise
            everything = _load(source, setup.columns, plan)
            if source == setup.names in catalog.NAME_SETS or _holds(everything, plan.names):
                return replace(alone, source=source, everything=everything, columns=setup.columns)
    if other is None:
        return alone
    columns = None if other in catalog.NAME_SETS else (columns or Columns()).picking(groupings)
    everything = _load(other, columns, plan)
    if changed := [by for by in groupings if spelled(everything.attributes, by) != by]:
        raise InputError(
            f"The audit groups by “{changed[0]}”. Give that column the same heading in {everything.title}."
        )
    return HoldoutSource(
        plan, groupings, other, everything, Selection(unit=selection.unit, seed=selection.seed), columns, True
    )


def _load(source: str, columns: Columns | None, plan: Plan) -> CountTable | NameSet | People:
    if plan.names.unit == "person":
        return catalog.load_people(source, columns)
    if source in catalog.NAME_SETS:
        return catalog.load_pool(source)
    return read_source(Path(source).expanduser(), columns)


def _holds(everything: CountTable | NameSet | People, audited: NameSet) -> bool:
    if isinstance(everything, People):
        known = pd.concat(frame["name"] for frame in everything.frames)
    else:
        known = everything.table["name"] if isinstance(everything, NameSet) else pd.Series(everything.names)
    return set(audited.attributes) <= set(everything.attributes) and bool(among(audited.table["name"], known).all())
