"""A masker's outcomes without names or sentences: all that its verdict is worked out from."""

import hashlib
import json

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Scope
from piiaudit.audit.stored import pack, unpack
from piiaudit.corpus.model import Unit
from piiaudit.records import Record

_ARRAYS = ("person", "template", "sentence", "outcome", "missed", "over_masked")


class AnonymousOutcomes(Record):
    # The hashes of the names and templates, and the masker's model and version.
    inputs: dict[str, str]
    unit: Unit
    # For each name or person.
    groups: dict[str, list[str]]
    weights: list[float]
    # For each template.
    outside: list[int]
    clusters: list[int] | None
    # For each case, packed.
    cases: dict[str, str]

    @classmethod
    def of(cls, masker: MaskerResults) -> "AnonymousOutcomes":
        masker = masker.results.without_names().maskers[masker.position]
        outcomes, identity = masker.outcomes(), masker.record.identity
        attributes = sorted({part for by in masker.results.groupings if by for part in by.split("+")})
        return cls(
            inputs=masker.audit.plan.hashes
            | ({"model": identity.model, "version": identity.version} if identity else {}),
            unit=outcomes.unit,
            groups={attribute: outcomes.people[attribute].tolist() for attribute in attributes},
            weights=outcomes.weights.tolist(),
            outside=outcomes.outside.tolist(),
            clusters=None if outcomes.clusters is None else outcomes.clusters.tolist(),
            cases={name: pack(getattr(outcomes, name).astype(np.int32)) for name in _ARRAYS},
        )

    def fingerprint(self) -> str:
        """Of the numbers, and not of their packing, which may differ between versions of zlib."""
        digest = hashlib.sha256(json.dumps(self.model_dump(exclude={"cases"}), sort_keys=True).encode())
        for name in _ARRAYS:
            digest.update(unpack(self.cases[name]).astype("<i4").tobytes())
        return digest.hexdigest()

    def outcomes(self, scope: Scope) -> Outcomes:
        arrays = {name: unpack(self.cases[name]) for name in _ARRAYS}
        clusters = None if self.clusters is None else np.array(self.clusters)
        within = arrays["template"].max() < len(self.outside) > max(self.clusters or [0])
        if not within or len(set(map(len, arrays.values()))) > 1:
            raise ValueError("the outcomes do not fit together")
        people = pd.DataFrame(
            {"weight": self.weights} | {by: pd.Series(of, dtype=str) for by, of in self.groups.items()}
        )
        arrays["missed"] = arrays["missed"].astype(bool)
        return Outcomes(
            people, **arrays, outside=np.array(self.outside), unit=self.unit, scope=scope, clusters=clusters
        )
