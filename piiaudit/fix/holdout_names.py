"""Finds where a validation can get names that the search has not seen, and draws them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from piiaudit.audit.plan import Plan, interleaved_order, spell_grouping
from piiaudit.corpus import catalog, people, sampling
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, TESTED_SHARE, NameSet, Selection, group_of, is_among
from piiaudit.corpus.name_files import read_source
from piiaudit.corpus.people import People
from piiaudit.errors import InputError
from piiaudit.inputs.names.roles import as_read_before
from piiaudit.inputs.options import ReadingOptions

# All that a built-in set or a file holds, before any sampling.
NamePool = CountTable | NameSet | People


@dataclass(frozen=True, eq=False)
class HoldoutSource:
    """The set or file from which a validation's names are drawn, and how they are drawn."""

    audited: Plan
    groupings: tuple[str, ...]
    # A built-in set's id or a file's path. Without a pool it is only a label.
    location: str
    # None where the file is not at hand, so that only the audit's own names are known.
    pool: NamePool | None
    selection: Selection
    columns: ReadingOptions | None = None
    # It is not what the audit's names were drawn from.
    is_other_source: bool = False
    # How often the least number of bearers has been halved, to find enough names.
    halvings: int = 0

    @property
    def audited_min_count(self) -> int:
        """The least number of bearers that a name needed to be in the audit."""
        assert isinstance(self.pool, CountTable)
        return sampling.effective_settings(self.pool, self.audited.setup.selection).min_count or 0

    def with_rarer_names(self) -> "HoldoutSource | None":
        """Halve the least number of bearers. Return None where the user chose it, or where nothing limits it."""
        if self.is_other_source or self.location not in catalog.NAME_SETS or not isinstance(self.pool, CountTable):
            return None
        audited_selection = self.audited.setup.selection
        if audited_selection.min_count is not None and not audited_selection.automatic:
            return None
        halvings = self.halvings + 1
        min_count = self.audited_min_count // 2**halvings
        if min_count == 0:
            return None
        return replace(self, selection=self.selection.model_copy(update={"min_count": min_count}), halvings=halvings)

    def draw(self, used_names: pd.DataFrame, per_group: int, attempt: int) -> NameSet | None:
        """Draw up to `per_group` unused names a group, or return None if none is left.

        `used_names` has a row for each name or person that the search or an earlier attempt has had, the audit's first.
        """
        try:
            if self.pool is None:
                return self._draw_from_audit(used_names, per_group)
            if isinstance(self.pool, People):
                return self._draw_people(self.pool, used_names, per_group, attempt)
            return self._draw_names(self.pool, used_names, per_group)
        except InputError:
            return None

    def trim(self, names: NameSet, per_group: int) -> NameSet:
        """Keep as many as a draw would: so many names in each group of the first attribute, or people in any group."""
        table = names.table.loc[interleaved_order(names, self.selection.seed)]
        groupings = self.groupings if names.unit == "person" else names.attributes[:1]
        ranks_in_group = [table.groupby(group_of(table, by)).cumcount() for by in groupings or [NO_GROUPING]]
        kept = table[np.min(ranks_in_group, axis=0) < per_group].sort_index()
        # The share was that of all the rows, and would overstate how much of the list these are.
        return replace(names, table=kept.drop(columns=TESTED_SHARE, errors="ignore"))

    def _draw_names(self, pool: CountTable | NameSet, used_names: pd.DataFrame, per_group: int) -> NameSet:
        excluded = (*self.selection.exclude, *used_names["name"])
        selection = self.selection.model_copy(update={"per_group": per_group, "automatic": True, "exclude": excluded})
        if isinstance(pool, NameSet):
            return sampling.subsample(pool, selection)
        return sampling.draw(pool, selection)

    def _draw_people(self, everyone: People, used_names: pd.DataFrame, per_group: int, attempt: int) -> NameSet:
        if self.is_other_source:  # there, a namesake of someone in the audit is another person
            used_names = used_names.iloc[len(self.audited.names.table) :]
        seed = self.selection.seed + 1 + attempt
        return people.draw(everyone, self._strata(everyone), per_group, seed, used_names)

    def _strata(self, everyone: People) -> tuple[str, ...]:
        """Return the groupings by which people are drawn and weighted."""
        if self.location in catalog.NAME_SETS:
            return everyone.attributes
        strata = list(self.groupings)
        if not self.is_other_source:
            # Rows were taken at a rate for each group of the audit's, so the rest is weighted by those groups too.
            strata += self.audited.setup.settings.groupings or ()
        return tuple(dict.fromkeys(strata))

    def _draw_from_audit(self, used_names: pd.DataFrame, per_group: int) -> NameSet | None:
        """Draw from the audit's own rows. Of rows that are alike, as many are passed over as have been used."""
        names = self.audited.names
        table = names.table
        keys = ["name", *names.attributes]
        use_counts = used_names[keys].value_counts().rename("times used").reset_index()
        times_used = table[keys].merge(use_counts, how="left")["times used"].fillna(0)
        unused = table[table.groupby(keys).cumcount() >= times_used]

        drawn = self.trim(replace(names, table=unused), per_group).table
        if drawn.empty:
            return None
        if names.unit == "person":  # the rest of a group stands for all of it
            stratum = table.assign(name="").groupby(keys).ngroup()
            audited_weight = table["weight"].groupby(stratum).sum()
            drawn_weight = drawn["weight"].groupby(stratum).sum()
            drawn = drawn.assign(weight=drawn["weight"] * stratum.map(audited_weight / drawn_weight))
        return replace(names, table=drawn.reset_index(drop=True))


def holdout_source(
    plan: Plan,
    groupings: tuple[str, ...],
    own_location: str | None,
    other_location: str | None = None,
    other_columns: ReadingOptions | None = None,
) -> HoldoutSource:
    """Find the source of a validation's names.

    `own_location` is where the audit's names may have come from, if that is known. `other_location` is a set or a file
    that the user brings, to be read with `other_columns`. It may prove to be the audit's own source.
    """
    setup = plan.setup
    selection = setup.selection.model_copy(update={"unit": plan.names.unit})
    location = other_location or own_location
    if location:
        columns = as_read_before(setup.columns, plan.names.reading)
        pool = _load_if_audited_pool(location, columns, plan)
        if pool is not None:
            return HoldoutSource(plan, groupings, location, pool, selection, columns=columns)
    if other_location is not None:
        return _other_source(plan, groupings, other_location, other_columns)
    return HoldoutSource(plan, groupings, setup.names, pool=None, selection=selection)


def _load_if_audited_pool(location: str, columns: ReadingOptions | None, plan: Plan) -> NamePool | None:
    """Read a set or a file as the audit read its own, and return it if the audit's names were drawn from it."""
    try:
        pool = _load_pool(location, columns, plan)
    except InputError:  # the audit's own file may have gone or changed, and another may be laid out otherwise
        return None
    is_same_built_in_set = location == plan.setup.names and location in catalog.NAME_SETS
    return pool if is_same_built_in_set or _contains(pool, plan.names) else None


def _other_source(
    plan: Plan, groupings: tuple[str, ...], location: str, columns: ReadingOptions | None
) -> HoldoutSource:
    columns = None if location in catalog.NAME_SETS else (columns or ReadingOptions()).picking(groupings)
    pool = _load_pool(location, columns, plan)
    spelled_otherwise = [by for by in groupings if spell_grouping(pool.attributes, by) != by]
    if spelled_otherwise:
        raise InputError(
            f"The audit groups by “{spelled_otherwise[0]}”. Give that column the same heading in {pool.title}."
        )
    selection = Selection(unit=plan.names.unit, seed=plan.setup.selection.seed)
    return HoldoutSource(plan, groupings, location, pool, selection, columns=columns, is_other_source=True)


def _load_pool(location: str, columns: ReadingOptions | None, plan: Plan) -> NamePool:
    if plan.names.unit == "person":
        return catalog.load_people(location, columns)
    if location in catalog.NAME_SETS:
        return catalog.load_pool(location)
    return read_source(Path(location).expanduser(), columns)


def _contains(pool: NamePool, audited: NameSet) -> bool:
    """Say whether a pool has all the audited names and attributes."""
    if not set(audited.attributes) <= set(pool.attributes):
        return False
    if isinstance(pool, People):
        pool_names = pd.concat(frame["name"] for frame in pool.frames)
    elif isinstance(pool, NameSet):
        pool_names = pool.table["name"]
    else:
        pool_names = pd.Series(pool.names)
    return bool(is_among(audited.table["name"], pool_names).all())
