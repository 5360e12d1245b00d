"""Find out whose names a PII masker misses.

The names in `__all__` are the public library, and keep working in later releases. Start with `run_audit`, or
with `audit_messages` if you have real messages.

Example:
    >>> import piiaudit
    >>> results = piiaudit.run_audit(maskers="presidio:en_core_web_sm", per_group=20, per_name=4)
    >>> rates = results.rates(by="race")
"""

import importlib
from typing import TYPE_CHECKING, Any

from piiaudit.errors import AuditError, Question
from piiaudit.version import __version__

if TYPE_CHECKING:
    from piiaudit.api import (
        Policy,
        Results,
        audit_messages,
        fix_audit,
        make_templates,
        open_audit,
        record_decision,
        run_audit,
        try_name,
    )

__all__ = [
    "AuditError",
    "Policy",
    "Question",
    "Results",
    "__version__",
    "audit_messages",
    "fix_audit",
    "make_templates",
    "open_audit",
    "record_decision",
    "run_audit",
    "try_name",
]


def __getattr__(name: str) -> Any:
    # The library is imported on first use, because worker processes and `--help` should not wait for pandas.
    if name in __all__:
        return getattr(importlib.import_module("piiaudit.api"), name)
    raise AttributeError(f"module 'piiaudit' has no attribute {name!r}")
