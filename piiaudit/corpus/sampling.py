"""Draws a name set from a table, and gives the reason for every name that is left out."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from piiaudit.corpus import matching, seeded
from piiaudit.corpus.counts import NEITHER, CountTable, SamplingDefaults, associate, from_names
from piiaudit.corpus.model import TESTED_SHARE, NameSet, Selection, is_among
from piiaudit.errors import InputError

# Matching every group to a smaller one than this would leave too few names in all of them.
SMALLEST_MATCHED = 15

SELECTED = "In the set"
NO_GROUP = "No group reaches the threshold"
OTHER_GROUP = "Its group is not part of this set"
USED = "Used by an earlier audit"
NO_COUNT = "How many people have it is not known"
TOO_RARE = "Too few people have it"
TOO_COMMON = "Too many people have it"
NO_MATCH = "No equally common name left in every other group"
NOT_DRAWN = "Not drawn"


@dataclass(frozen=True, eq=False)
class NameSample:
    """A drawn name set, with what became of every name in the table that it was drawn from."""

    names: NameSet
    # A row for every name of the table: `name`, `group`, `fate` (KEPT or why not) and, if known, `count`.
    statuses: pd.DataFrame
    # Groups that were kept as they are while the others were matched.
    unmatched: tuple[str, ...]

    @property
    def selected(self) -> pd.DataFrame:
        """The rows of the names that are in the set."""
        return self.statuses[self.statuses["fate"] == SELECTED]

    @property
    def available(self) -> pd.DataFrame:
        """The rows of the names that matching and drawing could choose from."""
        return self.statuses[self.statuses["fate"].isin([SELECTED, NO_MATCH, NOT_DRAWN])]


def draw(table: CountTable, selection: Selection) -> NameSet:
    """Draw the names that a selection asks for, and refuse a selection that leaves none."""
    result = sample(table, selection)
    if result.names.table.empty:
        raise InputError(explain_empty(result))
    return result.names


def subsample(names: NameSet, selection: Selection) -> NameSet:
    """Apply a selection to a plain list. Names per group refers to its first attribute."""
    drawn = draw(from_names(names), selection)
    if "weight" not in names.table or "weight" in drawn.table:
        return drawn
    return replace(drawn, table=drawn.table.merge(names.table[["name", "weight"]], on="name"))


def effective_settings(table: CountTable, selection: Selection) -> SamplingDefaults:
    """Lay the user's choices over the table's sampling defaults, and check that they fit the table."""
    chosen = selection.model_dump(include={"matching", "per_group", "min_count", "max_count"}, exclude_none=True)
    recipe = replace(table.sampling_defaults, **chosen, fixed_gender_shares=selection.fixed_gender_shares)
    if table.count is None:
        if chosen.keys() & {"min_count", "max_count"} or chosen.get("matching", "none") != "none":
            raise InputError(
                f"{table.title} does not say how many people bear each name, so it cannot be matched or limited by "
                "count. Leave those settings out, or use a table with counts."
            )
        return replace(recipe, matching="none")
    if recipe.min_count is not None and recipe.max_count is not None and recipe.min_count > recipe.max_count:
        raise InputError(
            f"The fewest people with a name ({recipe.min_count:,}) is above the most ({recipe.max_count:,}). Change "
            "one of the two."
        )
    return recipe if table.attributes else replace(recipe, matching="none")


def sample(table: CountTable, selection: Selection) -> NameSample:
    """Draw as `draw` does, but tell what became of every name. The set may come out empty."""
    recipe = effective_settings(table, selection)
    frame = associate(table, selection)
    # Fixed column names from here on, since an attribute may be called anything.
    rows = frame.filter(["name", "count"]).assign(group=frame[table.attributes[0]] if table.attributes else "")
    if "gender" in table.attributes[1:]:
        rows["gender"] = frame["gender"]
    statuses = _screen(rows, recipe, selection, needs_group=table.race is not None)

    if selection.groups:
        statuses[~_is_in_groups(frame, table, selection.groups)] = OTHER_GROUP
    eligible = rows[statuses == SELECTED]
    unmatched = _unmatched_groups(eligible, recipe, by_gender=table.attributes[:1] == ("gender",))
    is_unmatched = eligible["group"].isin(unmatched)
    weights, reasons = _choose(eligible[~is_unmatched], recipe, selection.seed)
    for group, members in eligible[is_unmatched].groupby("group"):
        commonest = members.sort_values(["count", "name"], ascending=[False, True])["name"].tolist()
        order = commonest if group in recipe.unmatched else seeded.shuffled(commonest, selection.seed)
        weights |= dict.fromkeys(order[: recipe.per_group], 1)
    statuses[eligible.index] = [
        SELECTED if name in weights else reasons.get(name, NOT_DRAWN) for name in eligible["name"].tolist()
    ]
    rows["fate"] = statuses

    drawn = frame[rows["fate"] == SELECTED].reset_index(drop=True)
    if "count" in drawn and (drawn["count"] % 1 == 0).all():
        drawn["count"] = drawn["count"].astype("int64")
    if recipe.matching == "exponential":
        drawn["weight"] = drawn["name"].map(weights)
    if table.reading is not None and (recipe.matching == "none" or len(drawn) == len(rows)):
        drawn = _with_tested_share(drawn, rows)
    notes = _notes(rows, recipe, selection, unmatched)
    names = NameSet(
        table.title,
        drawn,
        attributes=table.attributes,
        source=table.source,
        notes=(*table.notes, *notes),
        reading=table.reading,
        both_sexes=table.gender is not None,
    )
    return NameSample(names, rows.drop(columns="gender", errors="ignore"), unmatched)


def _is_in_groups(frame: pd.DataFrame, table: CountTable, groups: tuple[str, ...]) -> np.ndarray:
    """Say of each name whether any of its attributes is one of these groups, in any case."""
    labels = frame[list(table.attributes)]
    known = {label.casefold(): label for label in pd.unique(labels.to_numpy().ravel()) if label}
    for group in groups:
        if group.casefold() not in known:
            nearest = get_close_matches(group.casefold(), known, n=5, cutoff=0)
            hint = f" The nearest are: {', '.join(known[label] for label in nearest)}." if nearest else ""
            raise InputError(f"{table.title} has no group '{group}'.{hint}")
    return np.asarray(labels.isin([known[group.casefold()] for group in groups]).any(axis=1))


def _with_tested_share(drawn: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Give each drawn name the share of its group's listed names that were drawn.

    It is left out if the drawn names cannot speak for the list: where thresholds, counts or matching chose them.
    """
    is_selected = rows["fate"] == SELECTED
    shares = is_selected.groupby(rows["group"]).transform("mean")
    if not rows["fate"].isin([SELECTED, NOT_DRAWN, USED]).all() or (shares == 0).any():
        return drawn
    return drawn.assign(**{TESTED_SHARE: shares[is_selected].to_numpy()})


def explain_empty(result: NameSample) -> str:
    """Tell the user why no name is left, and what to change."""
    reasons = "; ".join(f"{why.lower()}: {n:,}" for why, n in result.statuses["fate"].value_counts().items())
    return (
        f"No name is left in {result.names.title} ({reasons or 'the table is empty'}). "
        "Lower the thresholds, widen the count limits, turn matching off, or use other names."
    )


def _screen(rows: pd.DataFrame, recipe: SamplingDefaults, selection: Selection, *, needs_group: bool) -> np.ndarray:
    """Return the first rule that each name breaks, or KEPT."""
    rules = {NO_GROUP: (rows["group"] == "") & needs_group}
    if recipe.groups is not None:
        rules[OTHER_GROUP] = ~rows["group"].isin(recipe.groups)
    if recipe.matching != "none" or recipe.min_count is not None or recipe.max_count is not None:
        rules[NO_COUNT] = rows["count"].isna()
    if recipe.min_count is not None:
        rules[TOO_RARE] = (rows["count"] < recipe.min_count) & ~rows["group"].isin(recipe.unmatched)
    if recipe.max_count is not None:
        rules[TOO_COMMON] = rows["count"] > recipe.max_count
    if selection.exclude:
        rules[USED] = is_among(rows["name"].str.lower(), pd.Series(selection.exclude).str.lower())
    first = np.select([broken.to_numpy(bool) for broken in rules.values()], range(len(rules)), len(rules))
    return np.array([*rules, SELECTED], object)[first]


def _unmatched_groups(eligible: pd.DataFrame, recipe: SamplingDefaults, *, by_gender: bool) -> tuple[str, ...]:
    """List the groups to leave unmatched, since they would cut all the others down to their own small size."""
    if recipe.matching == "none":
        return ()
    sizes = eligible["group"].value_counts().sort_index()
    unmatched = {"", *recipe.unmatched}
    # Groups that a recipe names stay matched even when few fresh names are left in them.
    if recipe.groups is None:
        unmatched.update(sizes.index[sizes < SMALLEST_MATCHED])
        if by_gender:
            unmatched.add(NEITHER)
    return tuple(group for group in sizes.index if group in unmatched)


def _choose(rows: pd.DataFrame, recipe: SamplingDefaults, seed: int) -> tuple[dict[str, int], dict[str, str]]:
    """Return the chosen names with their number of draws, and why others could not be chosen."""
    if rows.empty:
        return {}, {}
    if recipe.matching == "strata":
        return _choose_in_strata(rows, recipe, seed)
    if recipe.matching == "exponential":
        return _choose_exponentially(rows, recipe, seed), {}
    reasons: dict[str, str] = {}
    if recipe.matching == "range":
        low, high = matching.shared_range(rows)
        if recipe.min_count is None:
            reasons |= dict.fromkeys(rows["name"][rows["count"] < low], TOO_RARE)
        if recipe.max_count is None:
            reasons |= dict.fromkeys(rows["name"][rows["count"] > high], TOO_COMMON)
    return _choose_at_random(rows[~is_among(rows["name"], reasons)], recipe, seed), reasons


def _choose_at_random(rows: pd.DataFrame, recipe: SamplingDefaults, seed: int) -> dict[str, int]:
    return _take(rows, seeded.shuffled(rows["name"].tolist(), seed), recipe)


def _choose_in_strata(rows: pd.DataFrame, recipe: SamplingDefaults, seed: int) -> tuple[dict[str, int], dict[str, str]]:
    groups = sorted(rows["group"].unique())
    if recipe.balance_gender:
        # Match F with M as well, so that a gap between genders is no gap in frequency either.
        mixed = rows["gender"] == NEITHER
        crossed = rows.assign(group=rows["group"] + " " + rows["gender"], gender="")[~mixed]
        order = matching.matched_order(crossed, [f"{group} {sex}" for group in groups for sex in "FM"], seed)
        order += matching.matched_order(rows[mixed], groups, seed)
    else:
        order = matching.matched_order(rows, groups, seed)
    return _take(rows, order, recipe), dict.fromkeys(set(rows["name"].tolist()) - set(order), NO_MATCH)


def _choose_exponentially(rows: pd.DataFrame, recipe: SamplingDefaults, seed: int) -> dict[str, int]:
    """Keep the group with the rarest names, and draw every other group to look like it."""
    is_model = rows["group"] == matching.rarest_group(rows)
    chosen = _choose_at_random(rows[is_model], recipe, seed)
    mean = recipe.exponential_mean or rows["count"][is_model].mean()
    draws = recipe.per_group or len(chosen)
    for _, members in rows[~is_model].groupby("group"):
        chosen.update(matching.exponential_draws(members, mean, draws, seed))
    return chosen


def _take(rows: pd.DataFrame, order: list[str], recipe: SamplingDefaults) -> dict[str, int]:
    """Take each group's earliest names in `order`, as many as the recipe allows."""
    if recipe.per_group is None or not order:
        return dict.fromkeys(order, 1)
    place = dict(zip(rows["name"].tolist(), range(len(rows)), strict=True))
    ordered = rows.iloc[[place[name] for name in order]]
    if recipe.balance_gender:
        quotas = _gender_quotas(ordered, recipe.per_group, is_fixed=recipe.fixed_gender_shares)
        fits = ordered.groupby(["group", "gender"]).cumcount() < ordered["gender"].map(quotas)
    else:
        fits = ordered.groupby("group").cumcount() < recipe.per_group
    return dict.fromkeys(ordered["name"][fits].tolist(), 1)


def _gender_quotas(rows: pd.DataFrame, per_group: int, *, is_fixed: bool) -> dict[str, int]:
    """Give a tenth of a group's places to names of both sexes, and halve the rest between female and male ones.

    Places that the names of both sexes cannot fill go to the others.
    """
    neither = per_group // 10
    if not is_fixed:
        neither = min(neither, int((rows["gender"] == NEITHER).sum()) // rows["group"].nunique())
    male = (per_group - neither) // 2
    return {"F": per_group - neither - male, "M": male, NEITHER: neither}


def _notes(rows: pd.DataFrame, recipe: SamplingDefaults, selection: Selection, unmatched: tuple[str, ...]) -> list[str]:
    """Write what the user should know of a draw: groups that are unmatched or short, and names that are lost."""
    notes = []
    for group in unmatched:
        if group in recipe.unmatched:
            notes.append(
                f"{group}-associated names are unmatched: they are the commonest that there are, and still far "
                "rarer than the other groups' names. A gap may reflect that rarity."
            )
    if small := [group for group in unmatched if group and group not in recipe.unmatched]:
        notes.append(f"Too few to be matched on frequency, and so left unmatched: {_listed(small)}.")
    lost = int((rows["fate"] == NO_MATCH).sum())
    if recipe.per_group is None and lost:
        notes.append(
            f"Matching on frequency leaves out {lost:,} names for which another group has no equally common one. "
            "Turn matching off to use them."
        )
    if selection.automatic and recipe.min_count:
        notes.append(
            f"Each of these names belongs to at least {recipe.min_count:,} people. Rarer names are usually missed "
            "more often."
        )
    if recipe.matching == "exponential":
        notes.append("The exponential draw picks some names more than once. Each name still counts once as evidence.")
    if used := int((rows["fate"] == USED).sum()):
        notes.append(f"{used:,} names that an earlier audit used are left out.")
    wanted = _promised_size(recipe, selection, is_follow_up=used > 0)
    if short := _groups_smaller_than(wanted, rows, unmatched):
        cause = "Too few fresh names remain" if used else "There are too few suitable names"
        notes.append(f"{cause} for {wanted:,} a group. The set has: {_listed(short)}.")
    return notes


def _promised_size(recipe: SamplingDefaults, selection: Selection, *, is_follow_up: bool) -> int:
    """Return the number of names below which a group is reported as short."""
    # A recipe's own size is a promise only under strata; elsewhere it is a cap.
    asked = recipe.per_group if recipe.matching == "strata" else selection.per_group
    if asked and not selection.automatic:
        return asked
    return SMALLEST_MATCHED if is_follow_up or recipe.matching == "strata" else 0


def _groups_smaller_than(wanted: int, rows: pd.DataFrame, unmatched: tuple[str, ...]) -> list[str]:
    """Describe each matched group that has fewer names in the set, with its size."""
    candidates = rows["group"][rows["fate"].isin([SELECTED, USED, NO_MATCH, NOT_DRAWN])].unique()
    sizes = rows["group"][rows["fate"] == SELECTED].value_counts()
    sizes = sizes.reindex(sorted(set(candidates) - set(unmatched)), fill_value=0)
    return [f"{group or 'no group'} {size:,}" for group, size in sizes.items() if size < wanted]


def _listed(items: list[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
