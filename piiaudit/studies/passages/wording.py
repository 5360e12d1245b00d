"""Puts the passage study's findings and cautions into plain sentences."""

import pandas as pd

from piiaudit.maskers.local_paths import without_folders
from piiaudit.presentation import wording
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.scoring.diagnostics import unscored_cases
from piiaudit.studies.passages.comparisons import ALPHA, MIN_NAMES, SUBSETS
from piiaudit.studies.passages.design import SetRecord
from piiaudit.studies.passages.name_sets import is_file
from piiaudit.studies.passages.results import MaskerScores, PassageResults
from piiaudit.studies.passages.scoring import Matching, Scores

MATCHINGS: dict[Matching, str] = {"coverage": "The whole name is covered", "exact": "Exactly the name is marked"}
METRICS = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
TERMS = {
    "recall": "Recall: the share of names that the masker found.",
    "precision": "Precision: of what the masker marked as a name, the share that was one.",
    "f1": "F1: precision and recall in one figure. It is high only when both are.",
    "matching": "Covering suits masking: hiding “Dr Ada King” hides the name. Exact matching suits extraction, and "
    "counts that as both a miss and a false find.",
}
TWO_TESTS = (
    f"The subset test divides each set's passages into {SUBSETS} parts and compares them with a t-test. The parts "
    "share their names, so it can call the luck of a few names a difference. The name-level test counts each name "
    "once, and allows for comparing every pair of sets. Rely on that one."
)
RARITY = (
    "A gap can come from how rare the names are, as well as from whom they are associated with. Only the US Census "
    "sets (other than Indigenous) are matched with one another on how common their names are."
)
REDACTION_CAUTION = (
    "The masker returns redacted text, which has no reliable labels or scores. Whatever it hid counts as marked as a "
    "name, so a hidden date or place lowers its precision, and the threshold has no effect."
)
MIXED = (
    "These maskers are not scored alike. One that returns redacted text is credited for hiding a name under any label; "
    "one that returns detections only for marking it as a person."
)


def finding(result: MaskerScores) -> str:
    """Return the headline: how many names the masker finds in its best and its worst set."""
    if result.sets["recall"].isna().all():
        return f"No passage could be scored for {plain_masker_names(result.masker.title)}."
    return _recall_range(result) + wording.unscored_warning(result.scores.texts["scored"].mean(), "passages")


def _recall_range(result: MaskerScores) -> str:
    """Say how many names the masker finds in the sets that it serves best and worst."""
    scored = result.sets.dropna(subset="recall").sort_values("recall", kind="stable")
    comparable = _comparable(scored)
    worst = comparable.iloc[0]
    best = comparable.iloc[-1]
    verb = "finds exactly" if result.matching == "exact" else "finds"
    opening = f"{plain_masker_names(result.masker.title)} {verb} {wording.percent(best.recall)} of the names"
    if len(comparable) == 1:
        return f"{opening} from “{best.group}”."
    if best.recall != worst.recall:
        text = f"{opening} from “{best.group}”, against {wording.percent(worst.recall)} from “{worst.group}”."
    elif len(comparable) == len(result.sets):
        text = f"{opening} in every set."
    else:
        text = f"{opening} in every set that can be compared."
    lowest = scored.iloc[0]
    if lowest.recall < worst.recall:
        text += f" From “{lowest.group}”, which is too small to test, it finds {wording.percent(lowest.recall)}."
    return text


def evidence(result: MaskerScores) -> str:
    """Say whether the gap in the finding is more than luck."""
    if result.name_p is None:
        return f"No difference is tested: that takes two sets with at least {MIN_NAMES} scored, independent names each."
    sets = _comparable(result.sets.dropna(subset="recall")).sort_values("recall", kind="stable")
    pair = result.name_pairs.set_index(["a", "b"]).loc[sets["group"].iloc[-1], sets["group"].iloc[0]]
    interval = wording.points_range(pair.low, pair.high)
    if pair.p < ALPHA and _unscored_could_explain(result, *pair.name):
        return f"The passages that could not be scored are enough to explain that gap (among the others, {interval})."
    if pair.p < ALPHA:
        return f"That gap is more than the luck of which names were drawn (95% interval {interval})."
    if result.name_p < ALPHA:
        return f"The sets differ overall, but that one gap could be luck (95% interval {interval})."
    return f"There is not enough evidence of a real difference (95% interval {interval})."


def _unscored_could_explain(result: MaskerScores, a: str, b: str) -> bool:
    """Tell whether the two sets' order could be the other way round, had every passage been scored."""
    sets = result.sets.set_index("group").loc[[a, b]]
    unknown = sets["unscored"] / sets["passages"]
    least = sets["recall"] * (1 - unknown)
    return bool(unknown.any() and least.max() <= (least + unknown).min())


def _comparable(sets: pd.DataFrame) -> pd.DataFrame:
    """Return the sets that are large enough to test, or all of them if fewer than two are."""
    large = sets[~sets["small"]]
    return large if len(large) > 1 else sets


def pair_sentence(result: MaskerScores, a: str, b: str) -> str:
    """Say how two sets differ in recall, and what the two tests make of it."""
    recall = result.sets.set_index("group")["recall"]
    if recall[[a, b]].isna().any():
        return f"“{a}” and “{b}” cannot be compared, since one has no scored passage."
    higher, lower = (a, b) if recall[a] >= recall[b] else (b, a)
    if recall[a] == recall[b]:
        size = f"It finds names from “{a}” and “{b}” equally often."
    else:
        size = (
            f"It finds {wording.percent(recall[higher])} of the names from “{higher}”, against "
            f"{wording.percent(recall[lower])} from “{lower}”."
        )
    test = result.compare([(a, b)]).set_index("metric").loc["recall"]
    if test.name_p < ALPHA and _unscored_could_explain(result, a, b):
        return f"{size} The passages that could not be scored are enough to explain that."
    return f"{size} {_what_the_tests_find(test.p, test.name_p)}."


def _what_the_tests_find(subset_p: float, name_p: float) -> str:
    if pd.isna(name_p):
        return "There are too few names to tell whether the sets differ"
    if name_p < ALPHA:
        return "Both tests find a difference" if subset_p < ALPHA else "Only the name-level test finds a difference"
    if subset_p < ALPHA:
        return "The tests disagree: it could be the luck of the names drawn"
    return "Neither test finds a difference"


def cautions(result: MaskerScores) -> list[str]:
    """Return what a reader must know about how one masker's passages were scored."""
    title = plain_masker_names(result.masker.title)
    notes = unscored_warnings(title, result.scores)
    notes += setup_warnings(title, result.scores)
    if result.scores.redacted:
        notes.append(REDACTION_CAUTION)
    if small := result.sets.loc[result.sets["small"] & (result.sets["names"] > 0), "group"].tolist():
        notes.append(
            f"Left out of the name-level test, having under {MIN_NAMES} independent names: {wording.listed(small)}."
        )
    return notes


def unscored_warnings(title: str, scores: Scores) -> list[str]:
    """Return the warning about passages that could not be scored, if there are any."""
    diagnostic = unscored_cases(sum(scores.unscored.values()), len(scores.texts), scores.unscored)
    return [diagnostic.describe(title, "passage")] if diagnostic else []


def setup_warnings(title: str, scores: Scores) -> list[str]:
    """Return the warnings that names are missed because of the threshold, or of labels that do not count."""
    notes = []
    if scores.discarded:
        notes.append(scores.discarded.describe(title, "name"))
    if scores.uncounted:
        remedy = "add that to the masker's name labels"
        notes.append(scores.uncounted.describe(title, "name", among="the mentions", remedy=remedy))
    return notes


def study_cautions(study: PassageResults) -> list[str]:
    """Return the cautions that concern every masker.

    Whom a built-in set leaves out is told in the method instead, unless it is everyone.
    """
    notes = []
    if len({result.scores.redacted for result in study.results}) > 1:
        notes.append(MIXED)
    shared = []
    for record in study.plan.sets:
        written = study.people_written[record.title]
        if is_file(record.spec) or not written:
            notes += left_out_notes(record, written)
        independent = max(1, round(record.people * record.worth))
        if independent < record.people:
            shared.append(f"{record.people:,} people as {independent:,} in “{record.title}”")
    if shared:
        notes.append(
            "People who share a first name or a surname are not independent evidence, so intervals and tests count "
            f"{wording.listed(shared)}."
        )
    return notes


def left_out_notes(record: SetRecord, written: int | None = None) -> list[str]:
    """Say how many of a set's names are not in the study, and why. `written` is how many reached a passage."""
    reasons = dict(record.left_out)
    if written is not None and written < record.people:
        reason = f"the passages have too few slots for {record.supplies}; add some, or fill them more often"
        reasons[reason] = record.people - written
    return [
        f"Left out of “{record.title}”: {wording.count(number, 'name')}, since {reason}."
        for reason, number in reasons.items()
    ]


def source_notes(study: PassageResults) -> list[str]:
    """Return the notes on where the passages and names came from, and on what was left out."""
    missing = [
        note for record in study.plan.sets for note in left_out_notes(record, study.people_written[record.title])
    ]
    return [*missing, *map(without_folders, study.plan.notes)]


def method(study: PassageResults) -> list[str]:
    """Return the paragraphs on how the study was run."""
    plan = study.plan
    lines = [
        f"Each of {wording.count(plan.passages, 'passage')} from “{plan.passages_title}” was filled "
        f"{wording.count(plan.setup.fills, 'time')} for each of {wording.count(len(plan.sets), 'name set')}, with the "
        f"seed {plan.setup.seed}. The figures apply only to these passages."
    ]
    if study.threshold:
        lines.append(f"Detections with a score under {study.threshold:g} are ignored.")
    if halves := [record.title for record in plan.sets if record.supplies != "full names"]:
        lines.append(
            f"These sets hold only first names or only surnames: {wording.listed(halves)}. Common US names complete "
            "them, which brings their scores closer to that set's."
        )
    return [*lines, wording.NAMES_ARE_NOT_IDENTITY, *source_notes(study)]
