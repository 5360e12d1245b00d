"""What to expect of an audit before it runs, in words."""

from collections.abc import Sequence

from piiaudit.audit.plan import Plan
from piiaudit.audit.sizing import AuditDesign, RequiredSize, good_rate
from piiaudit.engine.pools import seconds_expected
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count, listed, plural
from piiaudit.progress import duration

_SHORT_SENTENCE = 70  # characters
_LIMITS = {
    "max_gap": "a gap limit of {} points",
    "max_fnr": "a miss-rate ceiling of {}%",
    "max_over_masking": "an over-masking limit of {}%",
}


def design_of(plan: Plan) -> AuditDesign:
    templates = plan.message_count if plan.setup.settings.scope == "similar" else plan.template_count
    return AuditDesign.of(plan.names, templates, plan.per_name, plan.setup.settings)


def precision(plan: Plan) -> str:
    design = design_of(plan)
    sizes = sorted(size for sizes in design.compared.values() for size in sizes) or [design.total]
    usual, smallest = sizes[len(sizes) // 2], sizes[0]
    rate = min(good_rate(design.settings), 0.1) or 0.05
    said = (
        f"Expect a group's miss rate to within about ±{design.margin(rate, usual) * 100:.1f} points if it is near "
        f"{rate * 100:.2g}%, and ±{design.margin(0.5, usual) * 100:.1f} if it is near 50%."
    )
    if smallest < usual / 2:
        said += (
            f" For the smallest group, of {count(smallest, plan.names.unit)}: "
            f"±{design.margin(rate, smallest) * 100:.1f} and ±{design.margin(0.5, smallest) * 100:.1f}."
        )
    return said


def short_sentences(plan: Plan) -> int:
    """The plan's text in the sentences that maskers' speeds are known for."""
    length = sum(len(part) for template in plan.to_fill for part in template.parts) / plan.template_count
    return round(plan.size * max(1, length / _SHORT_SENTENCE))


def running_time(specs: Sequence[str], sentences: int) -> str:
    """For local models. A service has its own estimate."""
    traits = [build_masker(spec).traits for spec in specs]
    known = [seconds for one in traits if (seconds := seconds_expected(one, sentences)) is not None]
    if not known:
        return ""
    unknown = [plain(one.title) for one in traits if one.per_second is None]
    rest = f", besides what {listed(unknown)} take{'s' * (len(unknown) == 1)}" if unknown else ""
    return (
        f"It should take {duration(sum(known))}{rest}, or twice that on an older processor, once the models are here."
    )


def more_of(need: RequiredSize, plan: Plan, fresh: bool = False) -> str:
    names = f"{need.names:,} {'fresh ' * fresh}{plural(plan.names.unit)} in each group" if need.names else ""
    apart = " from different conversations" * (plan.message_count < plan.template_count)
    return " and ".join(filter(None, [names, f"{need.templates:,} templates{apart}" if need.templates else ""]))


def cannot_pass(plan: Plan) -> str | None:
    """Why even a masker that never errs would get "not enough evidence", and what would do."""
    design = design_of(plan)
    if design.passes(0):
        return None
    start = "Even a perfect masker could not pass this audit, though a poor one can still fail it."
    ways = []
    if need := design.for_a_perfect_masker():
        ways.append(f"at least {more_of(need, plan)}")
    if loosened := design.loosened():
        ways.append(listed(_LIMITS[limit].format(value) for limit, value in loosened.items()))
    return f"{start} A pass would take {', or else '.join(ways)}."
