"""Lays out the table from which a team chooses its masker, and words what is said round it."""

import itertools
import math

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.exposure import exposed_people
from piiaudit.audit.results.ranking import Difference, MaskerRanking, MaskerStanding
from piiaudit.audit.views import findings, verdicts
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.presentation import costs
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    EXACT,
    count,
    is_exact,
    listed,
    percent,
    percent_with_range,
    plural,
    points,
    points_range,
    unscored_warning,
)


def headline(ranking: MaskerRanking) -> str:
    """Say which maskers pass, which one misses the fewest names, and whether its lead could be luck."""
    results = ranking.results
    if not results.complete:
        return "The run has not finished, so the maskers are not compared yet."
    leader = ranking.leader
    if leader is None:
        return f"{_who_passes(ranking)} Too few {plural(results.case_noun)} could be scored to compare them."
    sentences = [_who_passes(ranking), _who_misses_fewest(ranking, leader), *_strength_of_lead(ranking, leader)]
    if leader.over_masking > results.settings.policy.max_over_masking:
        sentences.append(f"It also hides {percent(leader.over_masking)} of the other text, which is over the limit.")
    return " ".join(sentences)


def _who_passes(ranking: MaskerRanking) -> str:
    passed = [standing.masker.title for standing in ranking.standings if verdicts.label(standing.masker) == "Pass"]
    if not passed:
        return "No masker passes."
    verb = "passes" if len(passed) == 1 else "pass"
    return f"{listed(passed)} {verb}."


def _who_misses_fewest(ranking: MaskerRanking, leader: MaskerStanding) -> str:
    other_rates = [standing.fnr for standing in ranking.standings if standing is not leader]
    subject = leader.masker.title
    cases = plural(ranking.results.case_noun)
    if any(rate < leader.fnr for rate in other_rates):
        subject = f"Of those that could be scored on most {cases}, {subject}"
    verb = "jointly misses" if leader.fnr in other_rates else "misses"
    counted = plural(ranking.results.unit)
    if ranking.results.settings.rule == "any":
        counted += ", counting any label"
    finding = f"{subject} {verb} the fewest {counted}: {percent(leader.fnr)}."
    return finding + unscored_warning(leader.scored_share, cases)


def _strength_of_lead(ranking: MaskerRanking, leader: MaskerStanding) -> list[str]:
    """Say what the paired differences from the other maskers show of the leader's lead."""
    differences = differences_from(ranking, leader)
    known = {title: difference for title, difference in differences.items() if difference is not None}
    close = [title for title, difference in known.items() if difference.could_be_luck]
    clearly_worse = [title for title, difference in known.items() if difference.low > 0]
    clearly_better = [title for title, difference in known.items() if difference.high < 0]
    sentences = []
    if close:
        sentences.append(f"Its difference from {listed(close)} could be luck.")
    elif clearly_worse and len(clearly_worse) == len(differences):
        sentences.append("Its lead is too large to be luck.")
    if clearly_better:
        sentences.append(f"But on what both scored, it misses more than {listed(clearly_better)}.")
    return sentences


def differences_from(ranking: MaskerRanking, standing: MaskerStanding) -> dict[str, Difference | None]:
    """Return each other masker's miss rate less this one's, by title. It is None where too little is paired."""
    return {
        other.masker.title: ranking.pairs[other.masker, standing.masker].fnr
        for other in ranking.standings
        if other is not standing
    }


def rule_note(ranking: MaskerRanking, asked: AuditResults) -> str | None:
    """Explain why the table's figures are not those of the rest of the audit, `asked`. Return None if they are."""
    results = ranking.results
    if results.settings.rule == asked.settings.rule:
        return None
    redacting = [masker.title for masker in results.maskers if masker.detections.redacts]
    verb = "returns" if len(redacting) == 1 else "return"
    sentences = [
        f"{listed(redacting)} {verb} text without labels, so in this table a name "
        "that is hidden under any label counts for every masker."
    ]
    for masker in results.maskers:
        in_table = verdicts.label(masker)
        in_audit = verdicts.label(asked.maskers[masker.position])
        if in_table != in_audit:
            sentences.append(
                f"The verdict of {masker.title} is “{in_table}” here, and “{in_audit}” under the audit's own rule."
            )
    return " ".join(sentences)


def small_print(ranking: MaskerRanking) -> list[str]:
    """Return the paragraphs on how the table's rates, speeds and costs were measured."""
    results = ranking.results
    if all(masker.detections.redacts for masker in results.maskers):
        hidden = "gone from the reply"
    elif results.settings.rule == "any":
        hidden = "marked under any label"
    else:
        hidden = "marked as a person"
    texts = plural(results.text_noun)
    on_rates = f"A name counts as hidden when it is {hidden}. Each rate is over the {texts} that the masker scored."
    if ranking.pairs:
        on_rates += (
            f" Two maskers are compared on the same {plural(results.unit)} in the same {texts}. The figures in "
            "brackets are 95% intervals."
        )
    return [
        on_rates,
        "Speeds were measured during this audit, with one copy of a local model. A service is timed at the pace that "
        "the audit was allowed to send. The fee is a service's list price, or the price that you gave, for messages as "
        "long as these. It leaves out the cost of your own computers.",
    ]


def table(ranking: MaskerRanking) -> pd.DataFrame:
    """Lay the ranking out for reading, with a column for each masker so that it fits a page."""
    titles = [standing.masker.title for standing in ranking.standings]
    cells = [_masker_cells(ranking, standing) for standing in ranking.standings]
    by_measure = pd.DataFrame(cells, index=titles).T
    by_measure.insert(0, "Masker", by_measure.index, allow_duplicates=True)
    return by_measure.reset_index(drop=True)


def _masker_cells(ranking: MaskerRanking, standing: MaskerStanding) -> dict[str, str]:
    results = ranking.results
    cells = {
        "Verdict": verdicts.label(standing.masker),
        f"{plural(results.unit).capitalize()} missed": _miss_rate_cell(standing),
    }
    if results.as_written:
        exposed, _ = exposed_people(standing.masker.outcomes())
        cells["People still named"] = f"{exposed.sum():,} of {len(exposed):,}" if standing.scored_share else "no data"
    if ranking.pairs and ranking.leader is not None:
        cells["Against the lowest rate"] = _against_leader_cell(ranking, standing, ranking.leader)
    cells["Group missed most"] = _worst_group_cell(results, standing)
    cells["Gap"] = _gap_cell(standing.masker)
    cells["Other text hidden"] = percent(standing.over_masking)
    cells["Unscored"] = f"{percent(1 - standing.scored_share)} ({standing.unscored:,})" if standing.unscored else "0"
    cells["Messages a second"] = costs.speed(standing.costs)
    cells["Fee for a million messages"] = costs.price(standing.costs)
    cells["Where the text goes"] = costs.describe_destination(standing.costs)
    return cells


def _miss_rate_cell(standing: MaskerStanding) -> str:
    if math.isnan(standing.fnr):
        return "no data"
    return percent_with_range(standing.fnr, standing.low, standing.high)


def _against_leader_cell(ranking: MaskerRanking, standing: MaskerStanding, leader: MaskerStanding) -> str:
    if standing is leader:
        return "The lowest"
    return _difference_cell(ranking.pairs[standing.masker, leader.masker].fnr, with_interval=False)


def _worst_group_cell(results: AuditResults, standing: MaskerStanding) -> str:
    if standing.worst is None or standing.gap is None:
        return "not assessed"
    by, group, rate = standing.worst
    return f"{percent(rate)} of {group_phrase(results.unit, group, by)}" if standing.gap[1] else "All alike"


def _gap_cell(masker: MaskerResults) -> str:
    """Give the gap that the masker's verdict leads with."""
    by = findings.leading_grouping(masker)
    gap = masker.rates(by).gap
    if not gap > 0 or not masker.results.complete:
        return points(gap)
    reading = "too large to be luck" if findings.has_real_gap(masker, by) else "could be luck"
    return f"{points(gap)} by {grouping_label(by)}, {reading}"


def _difference_cell(difference: Difference | None, *, with_interval: bool = True) -> str:
    if difference is None:
        return "Too little in common"
    figures = points(difference.value, signed=True)
    if is_exact(difference.low, difference.high):
        return f"{figures} ({EXACT})"
    if with_interval:
        figures += f" ({points_range(difference.low, difference.high)})"
    reading = "could be luck" if difference.could_be_luck else "too large to be luck"
    return f"{figures}, {reading}"


def _ordered_pairs(ranking: MaskerRanking) -> list[tuple[MaskerResults, MaskerResults]]:
    """Return each pair of maskers once, the lower-ranked first. There are none until the run is complete."""
    if not ranking.pairs:
        return []
    maskers = [standing.masker for standing in ranking.standings]
    return [(lower, higher) for higher, lower in itertools.combinations(maskers, 2)]


def pair_table(ranking: MaskerRanking) -> pd.DataFrame:
    """Lay out the paired differences between every two maskers, for reading."""
    rows = []
    for masker, rival in _ordered_pairs(ranking):
        pair = ranking.pairs[masker, rival]
        if pair.fnr is not None and pair.over_masking is None:
            over_masking = "no data"
        else:
            over_masking = _difference_cell(pair.over_masking)
        both_scored = count(pair.paired, ranking.results.case_noun)
        rows.append((masker.title, rival.title, _difference_cell(pair.fnr), over_masking, both_scored))
    return pd.DataFrame(rows, columns=["Masker", "Against", "Misses", "Other text hidden", "Both scored"])


def figures(ranking: MaskerRanking) -> pd.DataFrame:
    """Return the ranking for programs: a row for each masker, with numbers as numbers and the unknown left empty."""
    return pd.DataFrame([_masker_figures(standing) for standing in ranking.standings])


def _masker_figures(standing: MaskerStanding) -> dict[str, object]:
    masker = standing.masker
    worst_by, worst_group, worst_rate = standing.worst or ("", "", math.nan)
    _, gap = standing.gap or ("", None)
    usage = standing.costs.usage
    return {
        "masker": masker.title,
        "rule": "any" if masker.detections.redacts else masker.settings.rule,
        "verdict": verdicts.label(masker),
        "fnr": standing.fnr,
        "low": standing.low,
        "high": standing.high,
        "worst_by": worst_by,
        "worst_group": group_label(worst_group, worst_by),
        "worst_fnr": worst_rate,
        "gap": gap,
        "over_masking": standing.over_masking,
        "unscored": standing.unscored,
        "cases": standing.cases,
        "messages_a_second": standing.costs.per_second,
        "dollars_a_million": standing.costs.dollars_a_million,
        "text_goes_to": costs.describe_destination(standing.costs),
        "input_tokens": usage.input_tokens if usage.counted else None,
        "output_tokens": usage.output_tokens if usage.counted else None,
    }


def pair_figures(ranking: MaskerRanking) -> pd.DataFrame:
    """Return the paired differences for programs: a row for each pair of maskers and each measure."""
    rows = []
    for masker, rival in _ordered_pairs(ranking):
        pair = ranking.pairs[masker, rival]
        for measure, difference in (("fnr", pair.fnr), ("over_masking", pair.over_masking)):
            row: list[object] = [masker.title, rival.title, measure, pair.paired]
            if difference is None:
                row += [None, None, None, None]
            else:
                row += [difference.value, difference.low, difference.high, difference.could_be_luck]
            rows.append(row)
    columns = ["masker", "against", "measure", "paired", "difference", "low", "high", "could_be_luck"]
    return pd.DataFrame(rows, columns=columns)
