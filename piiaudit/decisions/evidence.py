"""Reduces a masker's results to the evidence that a record carries, which holds no name and no sentence."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Scope
from piiaudit.audit.stored import pack, unpack
from piiaudit.corpus.model import Unit
from piiaudit.records import Record

# The fields of `Outcomes` that have a value for each case.
_CASE_FIELDS = ("person", "template", "sentence", "outcome", "missed", "over_masked")


class AnonymousOutcomes(Record):
    """All that a masker's verdict is worked out from, in a form that can be stored as JSON."""

    # The hashes of the names and templates, and the masker's model and version.
    inputs: dict[str, str]
    unit: Unit
    # The group of each name or person, by attribute, and the weight of each.
    groups: dict[str, list[str]]
    weights: list[float]
    # For each template: how many characters lie outside the name, and which message it was made from.
    outside: list[int]
    clusters: list[int] | None
    # Each of the fields with a value for each case, packed.
    cases: dict[str, str]

    @classmethod
    def of(cls, masker: MaskerResults) -> "AnonymousOutcomes":
        """Take the evidence from a masker's results, with only the attributes that it is grouped by."""
        masker = masker.results.without_names().maskers[masker.position]
        outcomes = masker.outcomes()
        inputs = dict(masker.audit.plan.hashes)
        identity = masker.record.identity
        if identity:
            inputs.update(model=identity.model, version=identity.version)
        attributes = sorted({part for by in masker.results.groupings if by for part in by.split("+")})
        return cls(
            inputs=inputs,
            unit=outcomes.unit,
            groups={attribute: outcomes.people[attribute].tolist() for attribute in attributes},
            weights=outcomes.weights.tolist(),
            outside=outcomes.outside.tolist(),
            clusters=None if outcomes.clusters is None else outcomes.clusters.tolist(),
            cases={field: pack(getattr(outcomes, field).astype(np.int32)) for field in _CASE_FIELDS},
        )

    def fingerprint(self) -> str:
        """Return a hash of the numbers, and not of their packing, which may differ between versions of zlib."""
        digest = hashlib.sha256(json.dumps(self.model_dump(exclude={"cases"}), sort_keys=True).encode())
        for field in _CASE_FIELDS:
            digest.update(unpack(self.cases[field]).astype("<i4").tobytes())
        return digest.hexdigest()

    def outcomes(self, scope: Scope) -> Outcomes:
        """Unpack the evidence, so that a verdict can be worked out from it. Damaged evidence raises ValueError."""
        arrays: dict[str, Any] = {field: unpack(self.cases[field]) for field in _CASE_FIELDS}
        highest_index = max(arrays["template"].max(), max(self.clusters or [0]))
        lengths = {len(array) for array in arrays.values()}
        if highest_index >= len(self.outside) or len(lengths) > 1:
            raise ValueError("the outcomes do not fit together")
        arrays["missed"] = arrays["missed"].astype(bool)
        group_columns = {attribute: pd.Series(groups, dtype=str) for attribute, groups in self.groups.items()}
        return Outcomes(
            people=pd.DataFrame({"weight": self.weights} | group_columns),
            outside=np.array(self.outside),
            unit=self.unit,
            scope=scope,
            clusters=None if self.clusters is None else np.array(self.clusters),
            **arrays,
        )
