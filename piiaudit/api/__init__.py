"""The public library, which runs, fixes and opens audits from Python. Import its names from `piiaudit`."""

from piiaudit.api.audits import fix_audit, open_audit, run_audit
from piiaudit.api.messages import audit_messages, make_templates
from piiaudit.api.results import Policy, Results
from piiaudit.api.single_steps import record_decision, try_name

__all__ = [
    "Policy",
    "Results",
    "audit_messages",
    "fix_audit",
    "make_templates",
    "open_audit",
    "record_decision",
    "run_audit",
    "try_name",
]
