"""Says what to expect of an audit before it runs: its precision, its running time, and whether it can pass."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from piiaudit.audit.design import AuditDesign, RequiredSize
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.closed_list import closed_settings
from piiaudit.audit.setup import Settings
from piiaudit.audit.views import closed_list
from piiaudit.engine.pools import seconds_expected
from piiaudit.maskers.base import SHORT_SENTENCE_CHARACTERS
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, listed, plural, points
from piiaudit.progress import format_duration

_LIMITS = {
    "max_gap": "a gap limit of {} points",
    "max_fnr": "a miss-rate limit of {}%",
    "max_over_masking": "a limit of {}% on other text hidden",
}


def design_of(plan: Plan, settings: Settings | None = None) -> AuditDesign:
    """Return the sizes of a plan that decide how precise its results will be, under these settings or its own."""
    settings = settings or plan.setup.settings
    templates = plan.message_count if settings.scope == "similar" else plan.template_count
    per_name = plan.per_name
    if plan.as_written:  # every person counts once, so those with few messages decide the precision
        cases = np.bincount(plan.cases.form)
        per_name = round(1 / np.mean(1 / cases[cases > 0]))
    design = AuditDesign.of(plan.names, templates, per_name, settings, plan.as_written)
    targets = plan.targets
    naming_others = plan.sentences[1][targets.sentence_of(np.flatnonzero(~targets.is_audited))]
    return replace(design, naming_others=len(np.unique(naming_others)) / plan.template_count)


def precision_sentence(plan: Plan) -> str:
    """Say how wide the intervals will be for a typical group, and for the smallest if it is much smaller."""
    design = design_of(plan)
    if design.is_exact:
        return "The rates will be exact, since the list is closed and all of it is tested."
    group_sizes = sorted(size for sizes in design.compared.values() for size in sizes) or [design.total]
    typical = group_sizes[len(group_sizes) // 2]
    smallest = group_sizes[0]

    def margin(group_size: int) -> str:
        return points(design.margin(0.5, group_size))  # which is where it is widest

    text = f"A group's miss rate will be right to within about {margin(typical)}, or better."
    if smallest < typical / 2:
        text += f" One group has only {count(smallest, plan.names.unit)}, and for it that is {margin(smallest)}."
    return text


def size_in_short_sentences(plan: Plan) -> int:
    """Measure the plan's text in short sentences, which is what maskers' speeds are known for."""
    mean_length = sum(len(part) for template in plan.templates_to_fill for part in template.parts) / plan.template_count
    return round(plan.size * max(1, mean_length / SHORT_SENTENCE_CHARACTERS))


def running_time(specs: Sequence[str], sentences: int) -> str:
    """Say how long the local models should take, or "" if no speed is known. A service has its own estimate."""
    all_traits = [build_masker(spec).traits for spec in specs if not is_release(spec)]
    estimates = [seconds_expected(traits, sentences) for traits in all_traits]
    known_seconds = [seconds for seconds in estimates if seconds is not None]
    if not known_seconds:
        return ""
    time = format_duration(sum(known_seconds))
    untimed = [plain_masker_names(traits.title) for traits in all_traits if traits.per_second is None]
    if untimed:
        verb = "takes" if len(untimed) == 1 else "take"
        time += f", besides what {listed(untimed)} {verb}"
    return f"Once the models are downloaded, it should take {time}. An older computer may take twice as long."


def describe_required_size(required: RequiredSize, plan: Plan, *, fresh_names: bool = False) -> str:
    """Word what a larger audit needs, as in "200 names in each group and 60 templates"."""
    needs = []
    if required.names:
        units = plural(plan.names.unit)
        if fresh_names:
            units = f"fresh {units}"
        needs.append(f"{required.names:,} {units} in each group")
    if required.templates:
        templates = count(required.templates, "message" if plan.as_written else "template")
        if plan.message_count < plan.template_count:
            templates += " from different conversations"
        needs.append(templates)
    if required.per_name:
        needs.append(f"{count(required.per_name, 'template')} for each {plan.names.unit}")
    return " and ".join(needs)


def closed_settings_that_can_pass(plan: Plan) -> Settings | None:
    """Return the plan's settings with a closed list, if its list is the user's own and a perfect masker then passes."""
    ways = closed_settings(plan, plan.setup.settings)
    return next((settings for settings in ways if design_of(plan, settings).per_name_for_perfect_masker()), None)


def cannot_pass_warning(plan: Plan, *, with_flags: bool = True, subject: str = "this audit") -> str | None:
    """Warn if even a perfect masker would get "not enough evidence", and say what would do. Otherwise return None.

    `with_flags` names the command line's flags for a closed list.
    """
    design = design_of(plan)
    if design.passes(0):
        return None
    remedies = []
    required = design.size_for_perfect_masker()
    if required:
        remedies.append(f"at least {describe_required_size(required, plan)}")
    looser_limits = design.limits_out_of_reach()
    if looser_limits:
        remedies.append(listed(_LIMITS[limit].format(value) for limit, value in looser_limits.items()))
    sentences = [f"Even a perfect masker could not pass {subject}, though a poor one can still fail it."]
    if remedies:
        sentences.append(f"A pass would need {', or else '.join(remedies)}.")
    if closed := closed_settings_that_can_pass(plan):
        claim = closed_list.claim_of(plan.setup.settings, closed)
        how = f" ({' '.join(claim.flags)})" if with_flags else ""
        sentences.append(f"If {claim.condition}, it can pass as a closed list{how}.")
    return " ".join(sentences)
