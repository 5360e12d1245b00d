"""Find out whose names a PII masker misses. The names in `__all__` are the public library; all else may change."""

import importlib
from typing import TYPE_CHECKING, Any

from piiaudit.errors import AuditError, Question
from piiaudit.version import __version__

if TYPE_CHECKING:
    from piiaudit.api import Policy, Results, fix_audit, make_templates, open_audit, run_audit

__all__ = [
    "AuditError",
    "Policy",
    "Question",
    "Results",
    "__version__",
    "fix_audit",
    "make_templates",
    "open_audit",
    "run_audit",
]


def __getattr__(name: str) -> Any:
    # On first use, because worker processes and `--help` should not wait for pandas.
    if name in __all__:
        return getattr(importlib.import_module("piiaudit.api"), name)
    raise AttributeError(f"module 'piiaudit' has no attribute {name!r}")
