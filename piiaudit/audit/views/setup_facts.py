"""What tells saved audits apart."""

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import unit_and_scope
from piiaudit.corpus.variants import VARIANTS
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import RULES, listed


def facts(results: AuditResults) -> dict[str, str]:
    """Each in a few words. The keys say which are about the same thing."""
    audit, settings = results.audit, results.settings
    policy = settings.policy
    return {
        "size": unit_and_scope.size(audit.plan),
        "variants": f"also {listed(VARIANTS.get(one, one).lower() for one in audit.setup.variants)}"
        if audit.setup.variants
        else "names as written only",
        "groupings": f"by {listed(map(grouping_label, results.groupings))}",
        "gap": f"gap limit {policy.max_gap * 100:g} points",
        "ceiling": f"miss-rate ceiling {policy.max_fnr * 100:g}%",
        "over-masking": f"over-masking limit {policy.max_over_masking * 100:g}%",
        "threshold": f"threshold {settings.threshold:g}",
        "rule": f"hidden {RULES[settings.rule].lower()}" + "".join(f", or as {one}" for one in settings.count_labels),
        "scope": unit_and_scope.SCOPES[settings.scope].lower(),
        "minimum": f"groups of at least {settings.min_group}",
        "seed": f"seed {audit.setup.selection.seed}",
        "names": f"list of names {audit.plan.hashes['names'][:4]}",
        "templates": f"set of templates {audit.plan.hashes['templates'][:4]}",
        "versions": "masker version " + ", ".join(one.identity.key[:4] for one in audit.maskers if one.identity),
    }
