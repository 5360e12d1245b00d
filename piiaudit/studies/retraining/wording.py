"""A retraining in plain sentences."""

import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import file_name, without_folders
from piiaudit.studies.passages import wording as passage_wording
from piiaudit.studies.retraining.results import RetrainingResults, TradeOff
from piiaudit.studies.retraining.training import BATCH, BLANK

MODELS = {"masker": "The masker as it is", "without": "Trained without copies", "with": "Trained with copies"}


def held_out(result: RetrainingResults) -> str:
    return "real held-out text" if result.plan.annotated else "held-out passages"


def measure_titles(result: RetrainingResults) -> dict[str, str]:
    return {
        "chosen_recall": "Recall on the worst-served sets",
        "other_recall": "Recall on the other sets",
        "gap": "Gap from best to worst set",
        "held_out_recall": f"Recall on {held_out(result)}",
        "held_out_precision": f"Precision on {held_out(result)}",
        "held_out_f1": f"F1 on {held_out(result)}",
    }


def verdict(measure: str, low: float, high: float) -> str:
    if not (low > 0 or high < 0):
        return "Unclear"
    return "Better" if (low > 0) != (measure == "gap") else "Worse"


def finding(result: RetrainingResults, trade: TradeOff) -> str:
    chosen, real = trade.measure("chosen_recall"), trade.measure("held_out_recall")
    if not trade.sets.loc[trade.sets["model"] != "masker", "recall"].any():
        return "The trained models find no name at all, so the copies cannot be judged. Train for more updates."
    return (
        f"Adding synthetic copies makes the model find {_change(chosen)} names from the worst-served sets, "
        f"and {_change(real)} on {held_out(result)}."
    )


def _change(row: pd.Series) -> str:
    size = abs(row["change"]) * 100
    if size < 0.5:
        return "about as many"
    amount = f"{size:.0f} {'more' if row['change'] > 0 else 'fewer'} in 100"
    return amount if row["low"] > 0 or row["high"] < 0 else f"{amount} (which could be luck)"


def details(result: RetrainingResults, trade: TradeOff) -> list[str]:
    gap, precision = trade.measure("gap"), trade.measure("held_out_precision")
    return [
        f"The gap in recall from the best set to the worst is {wording.points(gap['before'])} without the copies and "
        f"{wording.points(gap['after'])} with them{_luck(gap)}.",
        f"Precision on {held_out(result)} goes from {wording.percent(precision['before'])} to "
        f"{wording.percent(precision['after'])}{_luck(precision)}.",
    ]


def _luck(row: pd.Series) -> str:
    return "" if row["low"] > 0 or row["high"] < 0 else ", which is no clear change"


def cautions(result: RetrainingResults, trade: TradeOff) -> list[str]:
    notes = []
    sets = trade.sets.set_index(["model", "group"])
    for model in ("with", "without"):
        behind = sets.loc[model].index[sets.loc[model, "high"] < sets.loc["masker", "low"]]
        if len(behind):
            notes.append(
                f"{MODELS[model]}, the model finds clearly fewer names than {plain(result.masker.title)} does from: "
                f"{wording.listed(behind)}."
            )
    if not result.plan.annotated:
        notes.append(
            "These passages have no names of their own, so the held-out ones hold common US names and are not real "
            "text. To see the cost on real text, retrain on WikiGold or on your own annotated text."
        )
    recalls = result.choosing_recall
    last = max(recalls[title] for title in result.chosen)
    if any(recall == last for title, recall in recalls.items() if title not in result.chosen):
        notes.append(
            f"{plain(result.masker.title)} served some other sets just as badly, so which count as the worst-served "
            "was settled by their order."
        )
    notes += passage_wording.unscored(plain(result.masker.title), result.scores.unscored)
    notes += passage_wording.overlooked(plain(result.masker.title), result.scores)
    return notes + [passage_wording.REDACTED] * result.scores.redacted


def method(result: RetrainingResults) -> list[str]:
    plan, setup = result.plan, result.plan.setup
    start = "a blank English pipeline" if plan.base == BLANK else f"the entity recogniser of {file_name(plan.base)}"
    lines = [
        f"“{plan.passages_title}” was divided into {wording.count(plan.training_passages, 'passage')} for training and "
        f"{plan.test_passages:,} for the test, whose held-out texts name somebody {result.held_out_names:,} times. "
        "Training and test share no passage and no word of a name. For that, each side pairs its first names and "
        "surnames anew, each once, and those left over are not used.",
        f"{plain(result.masker.title)} served these sets worst in the training passages: "
        f"{wording.listed(result.chosen, most=len(result.chosen))}. Each training text got one synthetic copy for each "
        "of them. The test played no part in that choice.",
        f"With each of {setup.seeds} seeds, two models were trained from {start}, one without the copies and one with "
        f"them, both for {wording.count(setup.steps, 'update')} of {BATCH} texts. Figures are means over the seeds.",
        "The interval for a change allows for the seed, the test passages and the test names. Each is a 95% interval "
        "by itself, with no allowance for looking at several.",
    ]
    if plan.dropped_passages:
        lines.append(
            f"Passages left out of training because the test has one of their names or their wording: "
            f"{plan.dropped_passages:,}."
        )
    if plan.base != BLANK:
        lines.append(f"{file_name(plan.base)} may have met some test names in its own first training.")
    lines += [note for record in plan.sets for note in passage_wording.left_out(record)]
    return [*lines, wording.NO_PROXY, *map(without_folders, plan.notes)]
