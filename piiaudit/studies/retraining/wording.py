"""This module puts a retraining into plain sentences."""

import pandas as pd

from piiaudit.maskers.local_paths import file_name, without_folders
from piiaudit.presentation import wording
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.studies.passages import wording as passage_wording
from piiaudit.studies.retraining.results import RetrainingResults, TradeOff
from piiaudit.studies.retraining.training import BATCH, BLANK

MODELS = {"masker": "The masker as it is", "without": "Trained without copies", "with": "Trained with copies"}


def held_out_title(result: RetrainingResults) -> str:
    """Return what to call the original test texts, which are real only if the passages were annotated."""
    return "real held-out text" if result.plan.annotated else "held-out passages"


def measure_titles(result: RetrainingResults) -> dict[str, str]:
    """Return the title of each measure, in the order in which they are shown."""
    return {
        "chosen_recall": "Recall on the worst-served sets",
        "other_recall": "Recall on the other sets",
        "gap": "Gap from best to worst set",
        "held_out_recall": f"Recall on {held_out_title(result)}",
        "held_out_precision": f"Precision on {held_out_title(result)}",
        "held_out_f1": f"F1 on {held_out_title(result)}",
    }


def verdict(measure: str, low: float, high: float) -> str:
    """Judge a change by its interval as "Better", "Worse" or "Unclear". For the gap, lower is better."""
    if not _excludes_zero(low, high):
        return "Unclear"
    improved = high < 0 if measure == "gap" else low > 0
    return "Better" if improved else "Worse"


def _excludes_zero(low: float, high: float) -> bool:
    return low > 0 or high < 0


def finding(result: RetrainingResults, trade: TradeOff) -> str:
    """Return the one sentence that says what the copies gain and what they cost."""
    chosen = trade.measure("chosen_recall")
    held_out_recall = trade.measure("held_out_recall")
    if not trade.sets.loc[trade.sets["model"] != "masker", "recall"].any():
        return "The trained models find no name at all, so the copies cannot be judged. Train for more updates."
    return (
        f"With synthetic copies, the model finds {_change_in_words(chosen)} of the names from the sets that were "
        f"missed most. On {held_out_title(result)} it finds {_change_in_words(held_out_recall)}."
    )


def _change_in_words(row: pd.Series) -> str:
    change = f"{wording.percent(row['after'])} instead of {wording.percent(row['before'])}"
    if round(row["change"], 3) == 0:
        return f"the same {wording.percent(row['after'])}"
    return change if _excludes_zero(row["low"], row["high"]) else f"{change} (which could be luck)"


def details(result: RetrainingResults, trade: TradeOff) -> list[str]:
    """Return the sentences about the gap and about precision that follow the finding."""
    gap = trade.measure("gap")
    precision = trade.measure("held_out_precision")
    return [
        f"The gap in recall from the best set to the worst is {wording.points(gap['before'])} without the copies and "
        f"{wording.points(gap['after'])} with them{_if_unclear(gap)}.",
        f"Precision on {held_out_title(result)} goes from {wording.percent(precision['before'])} to "
        f"{wording.percent(precision['after'])}{_if_unclear(precision)}.",
    ]


def _if_unclear(row: pd.Series) -> str:
    return "" if _excludes_zero(row["low"], row["high"]) else ", which is no clear change"


def cautions(result: RetrainingResults, trade: TradeOff) -> list[str]:
    """Return a sentence for each thing that limits how far the finding can be trusted."""
    notes = []
    sets = trade.sets.set_index(["model", "group"])
    for model in ("with", "without"):
        behind = sets.loc[model].index[sets.loc[model, "high"] < sets.loc["masker", "low"]]
        if len(behind):
            notes.append(
                f"{MODELS[model]}, the model finds clearly fewer names than {plain_masker_names(result.masker.title)} "
                f"does from: {wording.listed(behind)}."
            )
    if not result.plan.annotated:
        notes.append(
            "These passages have no names of their own, so the held-out ones hold common US names and are not real "
            "text. To see the cost on real text, retrain on WikiGold or on your own annotated text."
        )
    recalls = result.choosing_recall
    best_chosen = max(recalls[title] for title in result.chosen)
    if any(recall == best_chosen for title, recall in recalls.items() if title not in result.chosen):
        notes.append(
            f"{plain_masker_names(result.masker.title)} served some other sets just as badly, so which count as the "
            "worst-served was settled by their order."
        )
    notes += passage_wording.unscored_warnings(plain_masker_names(result.masker.title), result.scores)
    notes += passage_wording.setup_warnings(plain_masker_names(result.masker.title), result.scores)
    if result.scores.redacted:
        notes.append(passage_wording.REDACTION_CAUTION)
    return notes


def method(result: RetrainingResults) -> list[str]:
    """Return the paragraphs that say how the figures were measured."""
    plan = result.plan
    setup = plan.setup
    start = "a blank English pipeline" if plan.base == BLANK else f"the entity recogniser of {file_name(plan.base)}"
    lines = [
        f"“{plan.passages_title}” was divided into {wording.count(plan.training_passages, 'passage')} for training and "
        f"{plan.test_passages:,} for the test, whose held-out texts name somebody {result.held_out_names:,} times. "
        "Training and test share no passage and no word of a name. For that, each side pairs its first names and "
        "surnames anew, each once, and those left over are not used.",
        f"{plain_masker_names(result.masker.title)} served these sets worst in the training passages: "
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
    lines += [note for record in plan.sets for note in passage_wording.left_out_notes(record)]
    return [*lines, wording.NAMES_ARE_NOT_IDENTITY, *map(without_folders, plan.notes)]
