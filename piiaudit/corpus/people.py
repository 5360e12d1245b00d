"""Draws a sample of people that stands for everyone in a table of counts, or in a list with a row a person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.corpus import seeded
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, TESTED_SHARE, NameSet, Population, bearers_column, group_of, is_among
from piiaudit.errors import InputError
from piiaudit.inputs.names.part_columns import PART_COLUMNS
from piiaudit.inputs.names.reading import NameReading

# Sampling a list this short would save little.
SHORT_LIST = 10_000


@dataclass(frozen=True, eq=False)
class People:
    """Everyone whom a source counts, by name and group, before any are drawn."""

    title: str
    # Each frame counts everybody once: `name`, `count` (of people) and the attributes that it knows. There are
    # several where the source gives, say, race and sex apart.
    frames: tuple[pd.DataFrame, ...]
    attributes: tuple[str, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
    reading: NameReading | None = None

    def __post_init__(self) -> None:
        if not self.frames or not all(frame["count"].sum() >= 1 for frame in self.frames):
            raise InputError(f"The counts in {self.title} add up to nobody. Check the column of counts.")

    @property
    def total(self) -> int:
        return round(self.frames[0]["count"].sum())

    def frame_with(self, by: str) -> int:
        """Return the index of the frame that has all of a grouping's attributes."""
        for number, frame in enumerate(self.frames):
            if set(by.split("+")) <= set(frame.columns):
                return number
        raise cannot_cross_error(self.title, by)

    def sizes(self, by: str) -> dict[str, int]:
        """Count the people in each group of a grouping."""
        frame = self.frames[self.frame_with(by)]
        sizes = frame["count"].groupby(group_of(frame, by)).sum().drop("", errors="ignore")
        return {str(group): round(size) for group, size in sizes.items()}


def cannot_cross_error(title: str, by: str) -> InputError:
    """Make the error for a grouping that crosses attributes which the source counts separately."""
    return InputError(
        f"{title} counts people by {' and by '.join(by.split('+'))} apart, so it cannot tell how many are in each "
        "combination. Group by one at a time."
    )


def from_counts(table: CountTable) -> People:
    """Count people from each name's bearers and their shares by group.

    Michael counts in every group that he has bearers in.
    """
    if table.count is None:
        raise InputError(
            f"{table.title} does not say how many people bear each name, so people cannot be counted from it. "
            "Add a column of counts, or use a list with a row a person."
        )
    count = table.count.fillna(0)
    labels = pd.DataFrame(index=table.names) if table.labels is None else table.labels
    frames = []
    for attribute, shares in ((table.race_column, table.race), ("gender", table.gender)):
        if shares is not None:
            by_group = _with_ungrouped(shares).mul(count, axis=0)
            bearers = by_group.rename_axis(index="name", columns=attribute).stack().rename("count")
            frames.append(bearers[bearers > 0].reset_index().astype({attribute: str}))
    frames = frames or [count.rename("count").rename_axis("name").reset_index()]
    frames[0] = frames[0].join(labels, on="name")
    if table.parts is not None:
        frames = [frame.join(table.parts, on="name") for frame in frames]
    return People(table.title, tuple(frames), table.attributes, table.source, table.notes, table.reading)


def _with_ungrouped(shares: pd.DataFrame) -> pd.DataFrame:
    """Make each name's shares add up to 1. Bearers who are missing beyond rounding go in the column "", of no group."""
    shares = shares.fillna(0)
    total = shares.sum(axis=1)
    is_complete = total > 0.99
    shares = shares.div(total.where(is_complete, 1), axis=0)
    shares[""] = (1 - total).mask(is_complete, 0.0)
    return shares


def from_rows(title: str, rows: pd.DataFrame, attributes: Sequence[str], source: str, notes: Sequence[str]) -> People:
    """Count people from a list in which a row is one person, or as many as its `count`."""
    if "count" not in rows:
        rows = rows.assign(count=np.ones(len(rows), np.int8))
    elif missing := int(rows["count"].isna().sum()):
        notes = (*notes, f"Rows without a count stand for nobody: {missing:,} of {len(rows):,}.")
        rows = rows.dropna(subset="count")
    frame = rows[["name", *attributes, "count", *_part_columns(rows)]]
    return People(title, (frame,), tuple(attributes), source, tuple(notes))


def _part_columns(rows: pd.DataFrame) -> list[str]:
    return [column for column in PART_COLUMNS if column in rows]


def draw(
    people: People, groupings: Sequence[str], per_group: int | None, seed: int, without: pd.DataFrame | None = None
) -> NameSet:
    """Draw `per_group` people for each group of each grouping, or all of a group that has no more. None is everybody.

    A row's `weight` is the people that it stands for, and its `count` those who bear its name. The rows of `without`,
    from earlier draws, are people who are not drawn again. The others in their groups stand for them too.
    """
    samples = []
    for number, frame in enumerate(people.frames):
        frame_groupings = _groupings_of_frame(people, number, groupings)
        stand_for = np.ones(len(frame))
        if without is not None:
            frame, stand_for = _remaining(frame, without, frame_groupings)
        if frame.empty:
            raise InputError(f"Everyone in {people.title} has been used, so no fresh people are left.")
        generator = seeded.generator(seed, f"people {number}")
        rows, weights = draw_rows(frame, frame_groupings, per_group or people.total, generator)
        # People who may be drawn twice are a sample of an endless population, however many are drawn.
        is_drawn_once = _is_without_replacement(frame["count"].to_numpy(float), 1 / weights)
        weights = weights * stand_for[rows]
        figures = {"weight": weights / len(people.frames), TESTED_SHARE: np.where(is_drawn_once, 1 / weights, 0.0)}
        samples.append(frame.iloc[rows].drop(columns="count").assign(**figures))
    return sample_of(people, pd.concat(samples, ignore_index=True), groupings)


def sample_of(people: People, drawn: pd.DataFrame, groupings: Sequence[str] = ()) -> NameSet:
    """Make the name set of rows drawn from `people`, each with its `weight` and `TESTED_SHARE`."""
    table = drawn[["name", *people.attributes, "weight", TESTED_SHARE, *_part_columns(drawn)]]
    table = table.fillna(dict.fromkeys(people.attributes, ""))
    table = table.astype(dict.fromkeys(("name", *people.attributes), str))
    _add_bearer_counts(table, people)
    sizes = {by: people.sizes(by) for by in dict.fromkeys((*people.attributes, *groupings))}
    return NameSet(
        people.title,
        table,
        attributes=people.attributes,
        source=people.source,
        notes=people.notes,
        reading=people.reading,
        population=Population(people=people.total, groups=sizes, apart=len(people.frames) > 1),
    )


def _groupings_of_frame(people: People, number: int, groupings: Sequence[str]) -> list[str]:
    """List the groupings that one of the frames is drawn by."""
    asked = [by for by in groupings if people.frame_with(by) == number]
    if asked or len(people.frames) == 1:
        return asked
    # A frame that no grouping needs is still drawn by its own attribute, so that it can be looked at later.
    return [by for by in people.attributes if by in people.frames[number]][:1]


def _add_bearer_counts(table: pd.DataFrame, people: People) -> None:
    """Give each drawn person the number who bear their name, in all and in each of their groups."""
    namesakes = [frame[is_among(frame["name"], table["name"])] for frame in people.frames]
    table["count"] = table["name"].map(namesakes[0].groupby("name")["count"].sum()).astype(float).round(6)
    for by in people.attributes:
        bearers = namesakes[people.frame_with(by)].groupby(["name", by])["count"].sum()
        table[bearers_column(by)] = bearers.reindex(pd.MultiIndex.from_frame(table[["name", by]])).to_numpy(float)


def _remaining(frame: pd.DataFrame, without: pd.DataFrame, groupings: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the frame less the people in `without`, and how many people each one who is left stands for."""
    keys = [column for column in frame.columns if column not in ("count", *PART_COLUMNS) and column in without]
    gone = frame[keys].merge(without[keys].value_counts().rename("gone").reset_index(), how="left")["gone"].fillna(0)
    # Namesakes may fill several rows, which give up their people in turn.
    so_far = frame["count"].astype(float).groupby([frame[key] for key in keys]).cumsum().to_numpy()
    left = pd.Series(np.clip(so_far - gone.to_numpy(), 0, frame["count"].to_numpy(float)), index=frame.index)
    cells = [group_of(frame, by) for by in groupings or [NO_GROUPING]]
    stand_for = frame["count"].astype(float).groupby(cells).transform("sum") / left.groupby(cells).transform("sum")
    return frame.assign(count=left)[left > 0], stand_for[left > 0].to_numpy()


def _is_without_replacement(count: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Flag the draws that give each person at most once: all from a list, and those of a cell that is taken whole."""
    are_whole_people = np.allclose(count, np.round(count), rtol=0, atol=1e-6)
    return np.asarray((count == 1).all() | ((rates == 1) & are_whole_people))


def draw_rows(
    frame: pd.DataFrame, groupings: Sequence[str], per_group: int, generator: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows of a frame, with repeats, and return them with the number of people that each stands for.

    People who share all their groups form a cell. A cell is sampled at the highest rate that any of its groups needs.
    """
    count = frame["count"].to_numpy(float)
    cell = np.zeros(len(frame), np.int64)
    rate = np.full(len(frame), per_group / count.sum())
    for by in groupings:
        codes, groups = pd.factorize(group_of(frame, by), sort=True)
        cell = np.unique(cell * len(groups) + codes, return_inverse=True)[1]
        needed = np.where(groups == "", 0, per_group / np.maximum(np.bincount(codes, count), 1))
        rate = np.maximum(rate, needed[codes])
    rates = np.zeros(cell.max() + 1)
    rates[cell] = np.minimum(rate, 1)
    sizes = np.bincount(cell, count)
    # Rounded systematically, so that a cell's expected number of draws is exact, however small it is.
    draws = np.diff(np.floor(np.round(np.cumsum(sizes * rates), 6) + generator.random_sample()), prepend=0).astype(int)
    if draws.sum() > limits.SENTENCES:
        raise InputError(
            f"That would be {draws.sum():,} people, over the limit of {limits.SENTENCES:,}. Draw fewer a group."
        )
    cell_of_draw = np.repeat(np.arange(len(sizes)), draws)

    # People stand in one line, cell by cell and shuffled within a cell. A draw is a place in that line.
    order = np.lexsort((generator.random_sample(len(frame)), cell))
    in_turn = np.arange(len(cell_of_draw)) - (np.cumsum(draws) - draws)[cell_of_draw] + 0.5
    at_random = generator.random_sample(len(cell_of_draw)) * sizes[cell_of_draw]
    without_replacement = _is_without_replacement(count, rates[cell_of_draw])
    place = (np.cumsum(sizes) - sizes)[cell_of_draw] + np.where(without_replacement, in_turn, at_random)
    rows = order[np.minimum(np.searchsorted(np.cumsum(count[order]), place, "right"), len(frame) - 1)]
    by_row = np.argsort(rows, kind="stable")
    return rows[by_row], 1 / rates[cell_of_draw][by_row]
