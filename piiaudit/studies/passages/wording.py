"""The passage study in plain sentences."""

import pandas as pd

from piiaudit.presentation import wording
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import without_folders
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
    f"The subset test deals each set's passages into {SUBSETS} parts and compares them with a t-test. The parts share "
    "their names, so it can call the luck of a few names a difference. The name-level test counts each name once, and "
    "allows for comparing every pair of sets. Rely on that one."
)
RARITY = (
    "A gap can come from how rare the names are, as well as from whom they are associated with. Only the US Census "
    "sets (other than Indigenous) are matched with one another on how common their names are."
)
REDACTED = (
    "The masker returns redacted text, which has no reliable labels or scores. Whatever it hid counts as marked as a "
    "name, so a hidden date or place lowers its precision, and the threshold has no effect."
)
MIXED = (
    "These maskers are not scored alike. One that returns redacted text is credited for hiding a name under any label; "
    "one that returns detections only for marking it as a person."
)


def more_in_100(higher: float, lower: float) -> str:
    """From the rounded rates, so that a sentence that gives all three numbers adds up."""
    more = round(higher * 100) - round(lower * 100)
    return f"{more} more in 100" if more else "fewer than 1 more in 100"


def finding(outcome: MaskerScores) -> str:
    if outcome.sets["recall"].isna().all():
        return f"No passage could be scored for {plain(outcome.masker.title)}."
    return _rates(outcome) + wording.only_scored(outcome.scores.texts["scored"].mean(), "passages")


def _rates(outcome: MaskerScores) -> str:
    scored = outcome.sets.dropna(subset="recall").sort_values("recall", kind="stable")
    sets = _comparable(scored)
    worst, best, lowest = sets.iloc[0], sets.iloc[-1], scored.iloc[0]
    finds = f"{plain(outcome.masker.title)} finds{' exactly' if outcome.matching == 'exact' else ''} "
    finds += f"{wording.in_100(best.recall)} names"
    if len(sets) == 1:
        return f"{finds} from “{best.group}”."
    if best.recall == worst.recall:
        said = f"{finds} in every set{'' if len(sets) == len(outcome.sets) else ' that can be compared'}."
    else:
        said = (
            f"{finds} from “{best.group}” and {wording.in_100(worst.recall)} from “{worst.group}”, where it misses "
            f"{more_in_100(best.recall, worst.recall)}."
        )
    if lowest.recall < worst.recall:
        said += f" From “{lowest.group}”, which is too small to test, it finds {wording.in_100(lowest.recall)}."
    return said


def evidence(outcome: MaskerScores) -> str:
    """Whether the gap in the finding is more than luck."""
    if outcome.name_p is None:
        return f"No difference is tested: that takes two sets with at least {MIN_NAMES} scored, independent names each."
    sets = _comparable(outcome.sets.dropna(subset="recall")).sort_values("recall", kind="stable")
    pair = outcome.name_pairs.set_index(["a", "b"]).loc[sets["group"].iloc[-1], sets["group"].iloc[0]]
    span = wording.points_range(pair.low, pair.high)
    if pair.p < ALPHA and _unscored_could_explain(outcome, *pair.name):
        return f"The passages that could not be scored are enough to explain that gap (among the others, {span})."
    if pair.p < ALPHA:
        return f"That gap is more than the luck of which names were drawn (95% interval {span})."
    if outcome.name_p < ALPHA:
        return f"The sets differ overall, but that one gap could be luck (95% interval {span})."
    return f"There is not enough evidence of a real difference (95% interval {span})."


def _unscored_could_explain(outcome: MaskerScores, a: str, b: str) -> bool:
    """Whether the two sets' order could be the other way round, had every passage been scored."""
    sets = outcome.sets.set_index("group").loc[[a, b]]
    unknown = sets["unscored"] / sets["passages"]
    least = sets["recall"] * (1 - unknown)
    return bool(unknown.any() and least.max() <= (least + unknown).min())


def _comparable(sets: pd.DataFrame) -> pd.DataFrame:
    return sets[~sets["small"]] if (~sets["small"]).sum() > 1 else sets


def pair_sentence(outcome: MaskerScores, a: str, b: str) -> str:
    recall = outcome.sets.set_index("group")["recall"]
    if recall[[a, b]].isna().any():
        return f"“{a}” and “{b}” cannot be compared, since one has no scored passage."
    higher, lower = (a, b) if recall[a] >= recall[b] else (b, a)
    if recall[a] == recall[b]:
        size = f"It finds names from “{a}” and “{b}” equally often."
    else:
        size = f"It finds {more_in_100(recall[higher], recall[lower])} names from “{higher}” than from “{lower}”."
    test = outcome.compare([(a, b)]).set_index("metric").loc["recall"]
    if test.name_p < ALPHA and _unscored_could_explain(outcome, a, b):
        return f"{size} The passages that could not be scored are enough to explain that."
    return f"{size} {reading(test.p, test.name_p)}."


def reading(subset_p: float, name_p: float) -> str:
    if pd.isna(name_p):
        return "There are too few names to tell whether the sets differ"
    if name_p < ALPHA:
        return "Both tests find a difference" if subset_p < ALPHA else "Only the name-level test finds a difference"
    if subset_p < ALPHA:
        return "The tests disagree: it could be the luck of the names drawn"
    return "Neither test finds a difference"


def cautions(outcome: MaskerScores) -> list[str]:
    notes = unscored(plain(outcome.masker.title), outcome.scores.unscored)
    notes += overlooked(plain(outcome.masker.title), outcome.scores)
    if outcome.scores.redacted:
        notes.append(REDACTED)
    if small := outcome.sets.loc[outcome.sets["small"] & (outcome.sets["names"] > 0), "group"].tolist():
        notes.append(
            f"Left out of the name-level test, having under {MIN_NAMES} independent names: {wording.listed(small)}."
        )
    return notes


def overlooked(title: str, scores: Scores) -> list[str]:
    """Said where most names are missed only because of what counts."""
    most, notes = len(scores.entities) / 2, []
    if scores.discarded > most:
        notes.append(
            f"{title} marks {wording.in_100(scores.discarded / len(scores.entities))} names with a score under the "
            "threshold, so they count as missed. Lower the threshold."
        )
    if (covered := sum(scores.other_labels.values())) > most:
        labels = sorted(scores.other_labels, key=lambda label: -scores.other_labels[label])
        notes.append(
            f"{title} covers {wording.in_100(covered / len(scores.entities))} names with a label that does not count "
            f"as a name, so they count as missed: {wording.listed(labels, 3)}. If that is its word for a name, add it "
            "to the masker's name labels."
        )
    return notes


def study_cautions(study: PassageResults) -> list[str]:
    """What concerns every masker. Whom a built-in set leaves out is in the method, unless it is everyone."""
    notes = [MIXED] * (len({outcome.scores.redacted for outcome in study.outcomes}) > 1)
    shared = []
    for record in study.plan.sets:
        if is_file(record.spec) or not study.written[record.title]:
            notes += left_out(record, study.written[record.title])
        if (worth := max(1, round(record.people * record.worth))) < record.people:
            shared.append(f"{record.people:,} people as {worth:,} in “{record.title}”")
    if shared:
        notes.append(
            "People who share a first name or a surname are not independent evidence, so intervals and tests count "
            f"{wording.listed(shared)}."
        )
    return notes


def left_out(record: SetRecord, written: int | None = None) -> list[str]:
    reasons = dict(record.left_out)
    if written is not None and written < record.people:
        reasons[f"the passages have too few slots for {record.supplies}; add some, or fill them more often"] = (
            record.people - written
        )
    return [
        f"Left out of “{record.title}”: {wording.count(number, 'name')}, since {reason}."
        for reason, number in reasons.items()
    ]


def source_notes(study: PassageResults) -> list[str]:
    missing = [note for record in study.plan.sets for note in left_out(record, study.written[record.title])]
    return [*missing, *map(without_folders, study.plan.notes)]


def unscored(title: str, reasons: dict[str, int]) -> list[str]:
    if not reasons:
        return []
    count = wording.count(sum(reasons.values()), "passage")
    commonest = max(reasons, key=lambda reason: reasons[reason])
    return [f"{title}: {count} could not be scored, and no figure includes them. The commonest reason: {commonest}"]


def method(study: PassageResults) -> list[str]:
    plan = study.plan
    lines = [
        f"Each of {wording.count(plan.passages, 'passage')} from “{plan.passages_title}” was filled "
        f"{wording.count(plan.setup.fills, 'time')} for each of {wording.count(len(plan.sets), 'name set')}, with the "
        f"seed {plan.setup.seed}. The figures speak for these passages."
    ]
    if study.threshold:
        lines.append(f"Detections with a score under {study.threshold:g} are ignored.")
    if halves := [record.title for record in plan.sets if record.supplies != "full names"]:
        lines.append(
            f"These sets hold only first names or only surnames: {wording.listed(halves)}. Common US names complete "
            "them, which brings their scores closer to that set's."
        )
    return [*lines, wording.NO_PROXY, *source_notes(study)]
