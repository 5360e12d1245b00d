"""Words what an audit's figures speak of: its unit (names or people) and its scope (which text)."""

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.tested_shares import knows_share_tested
from piiaudit.corpus.model import NO_GROUPING, Unit
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count, is_exact, members_of, names_of, plural

QUESTIONS = {"name": "Are equally common names treated alike?", "person": "What share of people would be missed?"}
SCOPES = {"these": "These templates only", "similar": "Text like these templates"}
_SCOPES_OF_MESSAGES = {"these": "These messages only", "similar": "Messages like these"}
_WHAT_COUNTS = {"name": "Each name counts once, however common it is", "person": "Each person counts once"}
_ABOUT_LINES = "A thin line shows where the true rate very likely lies (its 95% interval)."
ONE_MESSAGE = "Somebody who is named in several messages has a higher chance of being missed in one."


def scopes(as_written: bool) -> dict[str, str]:
    """Return the label of each scope, for real messages or for templates."""
    return _SCOPES_OF_MESSAGES if as_written else SCOPES


def group_phrase(unit: Unit, group: str, by: str, noun: str = "names") -> str:
    """Refer to a group, as in "Black-associated names" or "Black people".

    A person's group is the source's, never read off the name.
    """
    if unit == "name":
        return names_of(group, by, noun)
    if by == NO_GROUPING:
        return "people"
    label = group_label(group, by)
    if by.casefold() in ("gender", "sex") and label.casefold() in ("female", "male"):
        return "women" if label.casefold() == "female" else "men"
    if by.casefold() in ("race", "ethnicity") and label != "Other":
        return f"{label} people"
    return members_of(label, by, "people")


def everyone(unit: Unit) -> str:
    """Refer to all groups together, as "all names" or "all people"."""
    return f"all {plural(unit)}"


def group_or_everyone(unit: Unit, group: str, by: str) -> str:
    """Refer to a group, or to everyone where there is no grouping."""
    return everyone(unit) if by == NO_GROUPING else group_phrase(unit, group, by)


def group_heading(unit: Unit, by: str | None = None) -> str:
    """Return the heading for a column of groups. A person is in a group, and a name is only associated with one.

    Give the grouping `by` where it may be `NO_GROUPING`, whose one row is associated with nothing.
    """
    return "Associated with" if unit == "name" and by != NO_GROUPING else "Group"


def about_intervals(results: AuditResults) -> str:
    """Return the caption that says what the lines on a chart of miss rates are, or why it has none."""
    tables = [masker.rates(by).table for masker in results.maskers for by in results.groupings]
    exact = [is_exact(row.low, row.high) for table in tables for row in table.itertuples()]
    if not any(exact):
        return _ABOUT_LINES
    if all(exact):
        return "The rates are exact for these people in this text, so they have no intervals."
    return f"{_ABOUT_LINES} A rate without one is exact."


def size_phrase(plan: Plan) -> str:
    """Say how large an audit is, as in "800 names in 40 templates"."""
    names = plan.names
    tested = count(len(names.table), names.unit)
    if names.population and (names.table["weight"] != 1).any():
        tested += f" drawn from {names.population.people:,}"
    if plan.as_written:
        return f"{tested} in {count(plan.template_count, 'message')}"
    templates = count(plan.template_count, "template")
    if plan.crossed:
        return f"{tested} in {templates}"
    return f"{tested}, each in {plan.per_name:,} of {templates}"


def basis_sentence(results: AuditResults) -> str:
    """Return what goes with every finding: what is counted, and which text and which people the results speak for."""
    counted = _WHAT_COUNTS[results.unit]
    sentence = f"{counted}. The results apply {_scope_phrase(results)}."
    if not results.settings.closed_list:
        return sentence
    plan = results.audit.plan
    sentence += " They say nothing about people who are not on the list."
    if not knows_share_tested(plan.names, plan.as_written):
        sentence += (
            " It is not known how much of the list was tested, so the intervals are as wide as if it were a sample."
        )
    return sentence


def _scope_phrase(results: AuditResults) -> str:
    plan = results.audit.plan
    noun = "message" if plan.as_written else "template"
    texts = f"this {noun}" if plan.template_count == 1 else f"these {count(plan.template_count, noun)}"
    if results.settings.scope == "these":
        return f"only to {texts}"
    if plan.message_count < plan.template_count:
        return f"to text like {texts}, from {count(plan.message_count, 'conversation')}"
    return f"to text like {texts}"
