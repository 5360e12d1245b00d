"""What a verdict's first screen says: who is served worst, which masker is best, and what to do next."""

from typing import NamedTuple

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import LEAST_PAIRED
from piiaudit.audit.results.ranking import MaskerRanking, MaskerStanding
from piiaudit.audit.views import findings
from piiaudit.audit.views.unit_and_scope import whom
from piiaudit.presentation.wording import listed, only_scored, percent, plural


class Card(NamedTuple):
    question: str
    answer: str
    detail: str


def served_worst(masker: MaskerResults, by: str) -> Card:
    rates = masker.rates(by)
    if len(rates.ranked) < 2:
        answer = "No groups to compare"
    elif not rates.gap > 0 or findings.could_be_luck(masker, by):
        answer = "No group clearly"
    else:
        answer = whom(masker.unit, rates.ranked["group"].iloc[0], by)
    question = "Served worst" + " so far" * (not masker.results.complete)
    return Card(question, answer[0].upper() + answer[1:], findings.qualified_headline(masker, by))


def best(choice: MaskerRanking) -> MaskerStanding | None:
    """By verdict and then by misses, but one that hides too much or is mostly unscored has not earned its rate."""
    limit = choice.results.settings.policy.max_over_masking
    able = [standing for standing in choice.standings if standing.scored_share >= LEAST_PAIRED]
    return next((standing for standing in able if not standing.over_masking > limit), able[0] if able else None)


def best_masker(choice: MaskerRanking) -> Card:
    results, first = choice.results, best(choice)
    question = "Best masker" if results.maskers[1:] else "The masker"
    if results.maskers[1:] and not results.complete:
        return Card(question, "Not known yet", "The maskers are compared when the run has finished.")
    if first is None:
        return Card(question, "Not known", "Too few sentences could be scored.")
    counting = ", counting any label," * (results.settings.rule == "any")
    said = f"It misses {percent(first.fnr)} of {plural(results.unit)}{counting or ','} and hides "
    said += f"{percent(first.over_masking)} of the other text." + only_scored(first.scored_share, "of its sentences")
    others = [standing for standing in choice.standings if standing is not first]
    if lower := [other.masker.title for other in others if other.fnr < first.fnr]:
        said += f" Fewer are missed by {listed(lower)}, with worse results otherwise."
    paired = {other.masker.title: choice.pairs[other.masker, first.masker].fnr for other in others}
    if close := [title for title, difference in paired.items() if difference and difference.could_be_luck]:
        said += f" Its difference from {listed(close)} could be luck."
    return Card(question, first.masker.title, said)


def what_next(results: AuditResults) -> tuple[Card, str]:
    """With the page on which it is done; "" for this one."""
    masker_verdicts = [masker.verdict() for masker in results.maskers]
    decisions = {verdict.decision for verdict in masker_verdicts if verdict}
    if not results.complete:
        answer, detail, page = "Let the run finish", "A verdict needs every sentence. The rates so far are below.", ""
    elif "pass" in decisions:
        answer, detail, page = "Record the decision", "Accept it or not, and file the evidence.", "decide"
    elif results.audit.header.validation:
        answer, detail, page = "See the fix", "It is not confirmed. Try another recipe, or decide.", "fix"
    elif "not enough evidence" in decisions:
        answer, detail, page = "Get more evidence", "The verdicts below say what would settle it.", ""
    elif decisions:
        answer, detail, page = "Find a fix", "Other settings, or two maskers joined, may pass.", "fix"
    else:
        answer, detail, page = "Mend the set-up", "The verdicts below say why nothing could be scored.", "set_up"
    return Card("What to do next", answer, detail), page
