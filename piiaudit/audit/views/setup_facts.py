"""Lists the facts that tell saved audits apart."""

from collections.abc import Sequence

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import unit_and_scope
from piiaudit.corpus.variants import VARIANTS
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import RULES, listed


def facts(results: AuditResults) -> dict[str, str]:
    """Describe each of an audit's choices in a few words. Two audits' facts under one key are about the same thing."""
    audit = results.audit
    settings = results.settings
    policy = settings.policy
    rule = f"hidden {RULES[settings.rule].lower()}"
    for label in settings.count_labels:
        rule += f", or as {label}"
    texts = "messages" if results.as_written else "templates"
    versions = [record.identity.key[:4] for record in audit.maskers if record.identity]
    return {
        "size": unit_and_scope.size_phrase(audit.plan),
        "variants": _variants_phrase(audit.setup.variants),
        "groupings": f"by {listed(map(grouping_label, results.groupings))}",
        "gap": f"gap limit {policy.max_gap * 100:g} points",
        "miss rate": f"miss-rate limit {policy.max_fnr * 100:g}%",
        "over-masking": f"at most {policy.max_over_masking * 100:g}% of other text hidden",
        "threshold": f"threshold {settings.threshold:g}",
        "rule": rule,
        "scope": unit_and_scope.scopes(results.as_written)[settings.scope].lower(),
        "minimum": f"groups of at least {settings.min_group}",
        "level": f"significance level {settings.alpha:g}",
        "tests": f"level divided by {settings.tests or audit.setup.settings.tests or 1}",
        "list": "closed list" if settings.closed_list else "open list",
        "seed": f"seed {audit.setup.selection.seed}",
        "names": f"list of names {audit.plan.hashes['names'][:4]}",
        "templates": f"set of {texts} {audit.plan.hashes['templates'][:4]}",
        "versions": f"masker version {', '.join(versions)}",
    }


def _variants_phrase(variants: Sequence[str]) -> str:
    if not variants:
        return "names as written only"
    return f"also {listed(VARIANTS.get(variant, variant).lower() for variant in variants)}"
