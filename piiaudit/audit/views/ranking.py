"""The table from which a team chooses its masker, and what is said round it."""

import itertools
import math

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import Difference, MaskerRanking, MaskerStanding
from piiaudit.audit.views import verdicts
from piiaudit.audit.views.unit_and_scope import whom
from piiaudit.presentation import costs
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    count,
    listed,
    only_scored,
    percent,
    percent_range,
    plural,
    points,
    points_range,
)

_TOO_FEW = "Too few sentences in common"


def headline(choice: MaskerRanking) -> str:
    results, leader = choice.results, choice.leader
    if not results.complete:
        return "The run has not finished, so the maskers are not compared yet."
    passed = [each.masker.title for each in choice.standings if verdicts.label(each.masker) == "Pass"]
    said = [f"{listed(passed)} {'pass' if passed[1:] else 'passes'}." if passed else "No masker passes."]
    if leader is None:
        return f"{said[0]} Too few sentences could be scored to compare them."
    title, others = leader.masker.title, [each for each in choice.standings if each is not leader]
    among = "Of those that could be scored on most sentences, " * any(each.fnr < leader.fnr for each in others)
    jointly = "jointly " * any(each.fnr == leader.fnr for each in others)
    counting = ", counting any label" * (results.settings.rule == "any")
    said.append(
        f"{among}{title} {jointly}misses the fewest {plural(results.unit)}{counting}: {percent(leader.fnr)}."
        + only_scored(leader.scored_share, "of its sentences")
    )
    against = {each.masker.title: choice.pairs[each.masker, leader.masker].fnr for each in others}
    if close := [other for other, found in against.items() if found and found.could_be_luck]:
        said.append(f"Its difference from {listed(close)} could be luck.")
    elif against and all(found and found.low > 0 for found in against.values()):
        said.append("Its lead is more than luck would explain.")
    if better := [other for other, found in against.items() if found and found.high < 0]:
        said.append(f"But on the sentences that both scored, it misses more than {listed(better)}.")
    if leader.over_masking > results.settings.policy.max_over_masking:
        said.append(f"It also hides {percent(leader.over_masking)} of the other text, which is over the limit.")
    return " ".join(said)


def rule_note(choice: MaskerRanking, asked: AuditResults) -> str | None:
    """Where the table's figures are not those of the rest of the audit, which is judged as `asked`."""
    results = choice.results
    if results.settings.rule == asked.settings.rule:
        return None
    redacting = [masker.title for masker in results.maskers if masker.detections.redacts]
    changed = [
        f" The verdict of {masker.title} is “{verdicts.label(masker)}” here, and "
        f"“{verdicts.label(asked.maskers[masker.position])}” under the audit's own rule."
        for masker in results.maskers
        if verdicts.label(masker) != verdicts.label(asked.maskers[masker.position])
    ]
    return (
        f"{listed(redacting)} {'return' if redacting[1:] else 'returns'} text without labels, so in this table a name "
        f"that is hidden under any label counts for every masker.{''.join(changed)}"
    )


def small_print(choice: MaskerRanking) -> list[str]:
    results = choice.results
    labels = "under any label" if results.settings.rule == "any" else "as a person"
    rule = f"A name counts as hidden when it is marked {labels}."
    if all(masker.detections.redacts for masker in results.maskers):
        rule = "A name counts as hidden when it is gone from the reply."
    paired = (
        f" Differences are paired: the same {plural(results.unit)} in the same sentences, of those that both maskers "
        "scored. Their intervals hold together at 95% over all pairs."
    )
    return [
        f"{rule} Each rate is over the sentences that the masker scored.{paired * bool(choice.pairs)}",
        "A speed is measured during the audit, without loading: for one worker of a local model, and for a service at "
        "the audit's rate and concurrency. Answers that were cached or recorded are not timed. The cost is a service's "
        "fee at its list price or the price given, for messages as long as these. Your own machines are not priced.",
    ]


def table(choice: MaskerRanking) -> pd.DataFrame:
    """A column a masker, so that it fits a page."""
    rows = [_column(choice, standing) for standing in choice.standings]
    found = pd.DataFrame(rows, [standing.masker.title for standing in choice.standings]).T
    found.insert(0, "Masker", found.index, allow_duplicates=True)
    return found.reset_index(drop=True)


def _column(choice: MaskerRanking, standing: MaskerStanding) -> dict[str, str]:
    results, leader = choice.results, choice.leader

    def of(by: str) -> str:
        return f" ({grouping_label(by)})" if results.groupings[1:] else ""

    missed, worst, gap = percent(standing.fnr), "not assessed", "not assessed"
    if not math.isnan(standing.fnr):
        missed += f" ({percent_range(standing.low, standing.high)})"
    if standing.worst and standing.gap:
        by, group, rate = standing.worst
        worst = f"{percent(rate)} of {whom(results.unit, group, by)}" if standing.gap[1] else "All alike"
        gap = points(standing.gap[1]) + of(standing.gap[0]) * bool(standing.gap[1])
    against = {}
    if choice.pairs and leader:
        pair = choice.pairs.get((standing.masker, leader.masker))
        against["Against the fewest"] = _reading(pair.fnr, interval=False) if pair else "The fewest"
    unscored = f"{percent(1 - standing.scored_share)} ({standing.unscored:,})" if standing.unscored else "0"
    return {
        "Verdict": verdicts.label(standing.masker),
        f"{plural(results.unit).capitalize()} missed": missed,
        **against,
        "Worst group": worst,
        "Gap": gap,
        "Over-masking": percent(standing.over_masking),
        "Unscored": unscored,
        "Messages a second": costs.speed(standing.costs),
        "Cost for a million": costs.price(standing.costs),
        "Where the text goes": costs.place(standing.costs),
    }


def _reading(found: Difference | None, *, interval: bool = True) -> str:
    if found is None:
        return _TOO_FEW
    between = f" ({points_range(found.low, found.high)})" * interval
    return f"{points(found.value, signed=True)}{between}: {'could be luck' if found.could_be_luck else 'beyond luck'}"


def _ordered_pairs(choice: MaskerRanking) -> list[tuple[MaskerResults, MaskerResults]]:
    order = [standing.masker for standing in choice.standings]
    return [(later, earlier) for earlier, later in itertools.combinations(order, 2) if choice.pairs]


def pair_table(choice: MaskerRanking) -> pd.DataFrame:
    rows = []
    for a, b in _ordered_pairs(choice):
        pair = choice.pairs[a, b]
        hidden = "no data" if pair.fnr and not pair.over_masking else _reading(pair.over_masking)
        rows.append((a.title, b.title, _reading(pair.fnr), hidden, count(pair.paired, "sentence")))
    return pd.DataFrame(rows, columns=["Masker", "Against", "Misses", "Over-masking", "Both scored"])


def figures(choice: MaskerRanking) -> pd.DataFrame:
    """A row a masker, with numbers as numbers. What is not known is empty."""
    results, rows = choice.results, []
    for each in choice.standings:
        by, group, rate = each.worst or ("", "", math.nan)
        usage = each.costs.usage
        rows.append(
            {
                "masker": each.masker.title,
                "rule": "any" if each.masker.detections.redacts else results.settings.rule,
                "verdict": verdicts.label(each.masker),
                "fnr": each.fnr,
                "low": each.low,
                "high": each.high,
                "worst_by": by,
                "worst_group": group and group_label(group, by),
                "worst_fnr": rate,
                "gap": each.gap and each.gap[1],
                "over_masking": each.over_masking,
                "unscored": each.unscored,
                "cases": each.cases,
                "messages_a_second": each.costs.per_second,
                "dollars_a_million": each.costs.dollars_a_million,
                "text_goes_to": costs.place(each.costs),
                "input_tokens": usage.input_tokens if usage.counted else None,
                "output_tokens": usage.output_tokens if usage.counted else None,
            }
        )
    return pd.DataFrame(rows)


def pair_figures(choice: MaskerRanking) -> pd.DataFrame:
    rows = []
    for a, b in _ordered_pairs(choice):
        pair = choice.pairs[a, b]
        for measure, found in (("fnr", pair.fnr), ("over_masking", pair.over_masking)):
            numbers = (found.value, found.low, found.high, found.could_be_luck) if found else (None,) * 4
            rows.append((a.title, b.title, measure, pair.paired, *numbers))
    columns = ["masker", "against", "measure", "paired", "difference", "low", "high", "could_be_luck"]
    return pd.DataFrame(rows, columns=columns)
