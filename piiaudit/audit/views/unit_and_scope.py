"""What an audit's figures speak of: its unit and its scope."""

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.corpus.model import NO_GROUPING, Unit
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import count, names_of, plural

QUESTIONS = {"name": "Are equally common names treated alike?", "person": "What share of people would be exposed?"}
SCOPES = {"these": "These templates only", "similar": "Text like these templates"}
ONE_MESSAGE = "A rate is the chance for one message that names them; more messages expose more."


def whom(unit: Unit, group: str, by: str, noun: str = "names") -> str:
    """As in "Black-associated names" or "Black people". A person's group is the source's, never read off the name."""
    if unit == "name":
        return names_of(group, by, noun)
    if by == NO_GROUPING:
        return "people"
    label = group_label(group, by)
    if by.casefold() in ("gender", "sex") and label.casefold() in ("female", "male"):
        return "women" if label.casefold() == "female" else "men"
    if by.casefold() in ("race", "ethnicity") and label != "Other":
        return f"{label} people"
    return f"people in the {grouping_label(by)} group “{label}”"


def group_heading(unit: Unit, grouped: object = True) -> str:
    """A person is in a group, and a name is only associated with one."""
    return "Associated with" if grouped and unit == "name" else "Group"


def everyone(unit: Unit) -> str:
    return f"all {plural(unit)}"


def size(plan: Plan) -> str:
    """As in "800 names in 40 templates"."""
    names, templates = plan.names, count(plan.template_count, "template")
    who = count(len(names.table), names.unit)
    if names.population and (names.table["weight"] != 1).any():
        who = f"{who} drawn from {names.population.people:,}"
    return f"{who} in {templates}" if plan.crossed else f"{who}, each in {plan.per_name:,} of {templates}"


def scope_phrase(results: AuditResults) -> str:
    templates = results.audit.plan.template_count
    these = "this template" if templates == 1 else f"these {templates:,} templates"
    if results.settings.scope == "these":
        return f"{these} only"
    messages = results.audit.plan.message_count
    return f"text like {these}" + f", from {count(messages, 'conversation')}" * (messages < templates)


def basis(results: AuditResults) -> str:
    """Goes with every finding."""
    unit = "Every person counts once" if results.unit == "person" else "Every name counts once, however many bear it"
    return f"{unit}, and the results speak for {scope_phrase(results)}."
