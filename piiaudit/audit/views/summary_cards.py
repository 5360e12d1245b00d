"""Words the cards on a verdict's first screen: who is served worst, which masker is best, and what to do next."""

from typing import NamedTuple

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import MIN_PAIRED_SHARE
from piiaudit.audit.results.early_fail import early_fail
from piiaudit.audit.results.ranking import MaskerRanking, MaskerStanding
from piiaudit.audit.views import findings
from piiaudit.audit.views.ranking import differences_from
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import capitalise_first, listed, percent, plural, unscored_warning


class Card(NamedTuple):
    """A card answers one question in a few words, with a sentence or two of detail."""

    question: str
    answer: str
    detail: str


def served_worst(masker: MaskerResults, by: str) -> Card:
    """Name the group that the masker misses most, unless the difference could be luck."""
    rates = masker.rates(by)
    if len(rates.ranked) < 2:
        answer = "No groups to compare"
    elif rates.gap > 0 and not findings.could_be_luck(masker, by):
        answer = capitalise_first(group_phrase(masker.unit, rates.ranked["group"].iloc[0], by))
    else:
        answer = "No group stands out"
    question = "Missed most" if masker.results.complete else "Missed most so far"
    if len(masker.results.groupings) > 1:  # another grouping can have a worse group
        question += f", by {grouping_label(by)}"
    detail = findings.qualified_headline if findings.could_be_luck(masker, by) else findings.headline
    return Card(question, answer, detail(masker, by))


def best_standing(ranking: MaskerRanking) -> MaskerStanding | None:
    """Pick the best masker by verdict and then by misses, or None if too few sentences were scored.

    One that is mostly unscored has not earned its rate. Nor has one that hides too much, unless all the others do too.
    """
    limit = ranking.results.settings.policy.max_over_masking
    comparable = [standing for standing in ranking.standings if standing.scored_share >= MIN_PAIRED_SHARE]
    for standing in comparable:
        hides_too_much = standing.over_masking > limit
        if not hides_too_much:
            return standing
    return comparable[0] if comparable else None


def best_masker(ranking: MaskerRanking) -> Card:
    """Name the best masker, with its rates and how it compares with the others."""
    results = ranking.results
    has_several = len(results.maskers) > 1
    question = "Best masker" if has_several else "The masker"
    if has_several and not results.complete:
        return Card(question, "Not known yet", "The maskers are compared when the run has finished.")
    winner = best_standing(ranking)
    if winner is None:
        return Card(question, "Not known", f"Too few {plural(results.case_noun)} could be scored.")
    real_gaps = findings.groupings_with_real_gaps(winner.masker)
    sentences = [
        _rates_sentence(results, winner),
        *(findings.gap_by_sentence(winner.masker, by) for by in real_gaps[:1]),
        *_compared_with_others(ranking, winner),
    ]
    return Card(question, winner.masker.title, " ".join(sentences))


def _rates_sentence(results: AuditResults, standing: MaskerStanding) -> str:
    missed = f"{percent(standing.fnr)} of the {plural(results.unit)}"
    if results.settings.rule == "any":
        missed += ", counting any label"
    sentence = f"It misses {missed}, and hides {percent(standing.over_masking)} of the other text."
    return sentence + unscored_warning(standing.scored_share, plural(results.case_noun))


def _compared_with_others(ranking: MaskerRanking, winner: MaskerStanding) -> list[str]:
    sentences = []
    miss_fewer = [other.masker.title for other in ranking.standings if other.fnr < winner.fnr]
    if miss_fewer:
        sentences.append(f"Fewer are missed by {listed(miss_fewer)}, but at a cost in other respects.")
    differences = differences_from(ranking, winner)
    close = [title for title, difference in differences.items() if difference is not None and difference.could_be_luck]
    if close:
        sentences.append(f"Its difference from {listed(close)} could be luck.")
    return sentences


def what_next(results: AuditResults) -> tuple[Card, str]:
    """Suggest the next step, and give the page on which it is done: "" for the verdict's own page."""

    def step(answer: str, detail: str, page: str = "") -> tuple[Card, str]:
        return Card("What to do next", answer, detail), page

    judged = [verdict for masker in results.maskers if (verdict := masker.verdict())]
    decisions = {verdict.decision for verdict in judged}
    # More evidence would only turn a guard that blocks into a Fail.
    undecided = [verdict for verdict in judged if not verdict.failed and not verdict.blocking_guards]
    if all(early_fail(masker) for masker in results.maskers):
        return step("Stop, or let it finish", "The Fail is certain. The rest of the run makes the rates more precise.")
    if not results.complete:
        return step("Let the run finish", f"A verdict needs every {results.text_noun}. The rates so far are below.")
    if "pass" in decisions:
        return step("Record the decision", "Accept it or not, and file the evidence.", page="decide")
    if results.audit.header.validation:
        return step("See the fix", "It has not passed. Try another recipe, or decide.", page="fix")
    if undecided:
        return step("Get more evidence", "The verdicts below say how much more is needed.")
    if all(is_release(masker.record.spec) for masker in results.maskers) and judged:
        return step("See who is named", "Mend those places, and audit the release again.", page="names")
    if judged:
        return step("Find a fix", "Several maskers together, or a model trained on this text, may pass.", page="fix")
    return step("Mend the set-up", "The verdicts below say why nothing could be scored.", page="set_up")
