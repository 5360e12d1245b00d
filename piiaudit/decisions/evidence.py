"""Reduces a masker's results to the evidence that a record carries, which holds no name and no sentence."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.observations import Blocker, Observations
from piiaudit.audit.results.text_kinds import LANGUAGE
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Scope
from piiaudit.audit.stored import pack, unpack
from piiaudit.corpus.model import TESTED_SHARE, Unit
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.records import Record

# The fields of `Outcomes` that have a value for each case.
_CASE_FIELDS = ("person", "template", "sentence", "outcome", "missed", "over_masked")
# A figure that was worked out may differ between machines in its last digits, and would change the fingerprint.
_DIGITS = 9


def _packed_cases(outcomes: Outcomes) -> dict[str, str]:
    return {field: pack(getattr(outcomes, field).astype(np.int32)) for field in _CASE_FIELDS}


def _unpacked_cases(cases: Mapping[str, str], people: int, templates: int) -> dict[str, Any]:
    """Return the arrays of the cases, or raise ValueError if they do not fit so many people and templates."""
    arrays: dict[str, Any] = {field: unpack(cases[field]) for field in _CASE_FIELDS}
    lengths = {len(array) for array in arrays.values()}
    if len(lengths) > 1 or (arrays["template"] >= templates).any() or (arrays["person"] >= people).any():
        raise ValueError("the outcomes do not fit together")
    return arrays | {"missed": arrays["missed"].astype(bool)}


def _case_bytes(cases: Mapping[str, str]) -> bytes:
    """Return the cases' numbers, and not their packing, which may differ between versions of zlib."""
    return b"".join(unpack(cases[field]).astype("<i4").tobytes() for field in _CASE_FIELDS)


def _without_labels(groups: list[str]) -> list[int]:
    """Number the groups in the order in which they first come. No group is 0."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(["", *groups]))}
    return [numbers[group] for group in groups]


class AnonymousOutcomes(Record):
    """The outcomes of the audited names, as JSON can hold them. They are all the evidence in a record of format 1."""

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
    def of(cls, masker: MaskerResults) -> Self:
        """Take the evidence from a masker's results, with only the attributes that it is grouped by."""
        return cls(**cls._fields_of(masker.results.without_names().maskers[masker.position]))

    @classmethod
    def with_names_of(cls, masker: MaskerResults) -> Self:
        """Take the evidence with the user's own labels. It is only for comparing with an earlier record's."""
        return cls(**cls._fields_of(masker.results.named().maskers[masker.position]))

    @classmethod
    def _fields_of(cls, masker: MaskerResults) -> dict[str, Any]:
        outcomes = masker.outcomes()
        inputs = dict(masker.audit.plan.hashes)
        identity = masker.record.identity
        if identity:
            inputs.update(model=identity.model, version=identity.version)
        attributes = sorted({part for by in masker.results.groupings if by for part in by.split("+")})
        return {
            "inputs": inputs,
            "unit": outcomes.unit,
            "groups": {attribute: outcomes.people[attribute].tolist() for attribute in attributes},
            "weights": outcomes.weights.tolist(),
            "outside": outcomes.outside.tolist(),
            "clusters": None if outcomes.clusters is None else outcomes.clusters.tolist(),
            "cases": _packed_cases(outcomes),
        }

    def fingerprint(self) -> str:
        """Return a hash of all the evidence."""
        return hashlib.sha256(json.dumps(self._facts(), sort_keys=True).encode() + _case_bytes(self.cases)).hexdigest()

    def _facts(self) -> dict[str, Any]:
        """Return all that the fingerprint covers apart from the audited cases."""
        return self.model_dump(exclude={"cases"})

    def outcomes(self, scope: Scope) -> Outcomes:
        """Unpack the audited names' outcomes. Damaged evidence raises ValueError."""
        if max(self.clusters or [0]) >= len(self.outside):
            raise ValueError("the outcomes do not fit together")
        group_columns = {attribute: pd.Series(groups, dtype=str) for attribute, groups in self.groups.items()}
        return Outcomes(
            people=pd.DataFrame({"weight": self.weights} | group_columns),
            outside=np.array(self.outside),
            unit=self.unit,
            scope=scope,
            clusters=None if self.clusters is None else np.array(self.clusters),
            **_unpacked_cases(self.cases, len(self.weights), len(self.outside)),
        )

    def observations(self, scope: Scope) -> Observations:
        """Unpack the evidence, so that a verdict can be worked out from it. Damaged evidence raises ValueError."""
        return Observations(self.outcomes(scope))


class SampleDesign(Record):
    """Who stands behind some outcomes, and how they were sampled."""

    # The row of each in the name table. For the other people in real messages, the number of each conversation.
    rows: list[int]
    as_written: bool
    closed_list: bool
    # For a closed list: the share of its people like each that was tested. Otherwise it is empty.
    tested_shares: list[float]
    partial: bool
    template_share: float

    @classmethod
    def of(cls, outcomes: Outcomes) -> "SampleDesign":
        """Take the design from these outcomes."""
        return cls(
            rows=outcomes.people.index.tolist(),
            as_written=outcomes.as_written,
            closed_list=outcomes.closed_list,
            tested_shares=outcomes.tested_shares.tolist() if outcomes.closed_list else [],
            partial=outcomes.partial,
            template_share=outcomes.share_of_templates_met,
        )

    def applied_to(self, outcomes: Outcomes) -> Outcomes:
        """Return the outcomes with this design."""
        people = outcomes.people.set_axis(self.rows)
        if self.closed_list:
            people = people.assign(**{TESTED_SHARE: self.tested_shares})
        return replace(
            outcomes,
            people=people,
            as_written=self.as_written,
            closed_list=self.closed_list,
            partial=self.partial,
            template_share=self.template_share,
        )


class FurtherOutcomes(Record):
    """Outcomes in the same templates as the audited ones: of the other people, a variant or the second answers."""

    design: SampleDesign
    scope: Scope
    weights: list[float]
    cases: dict[str, str]

    @classmethod
    def of(cls, outcomes: Outcomes) -> "FurtherOutcomes":
        """Pack these outcomes, without their names and groups."""
        return cls(
            design=SampleDesign.of(outcomes),
            scope=outcomes.scope,
            weights=outcomes.weights.tolist(),
            cases=_packed_cases(outcomes),
        )

    def facts(self) -> dict[str, Any]:
        """Return what a fingerprint covers."""
        return self.model_dump() | {"cases": hashlib.sha256(_case_bytes(self.cases)).hexdigest()}

    def outcomes(self, audited: Outcomes) -> Outcomes:
        """Unpack the outcomes, with what they share with the audited ones."""
        arrays = _unpacked_cases(self.cases, len(self.weights), len(audited.outside))
        people = pd.DataFrame({"weight": self.weights})
        return self.design.applied_to(replace(audited, people=people, scope=self.scope, **arrays))


class AnonymousObservations(AnonymousOutcomes):
    """All that a masker's verdict is worked out from. This is the evidence in a record of format 2."""

    design: SampleDesign
    other_people: FurtherOutcomes | None
    variants: dict[str, FurtherOutcomes]
    second_answers: FurtherOutcomes | None
    # Each template's language, and its kind under each heading. They are numbers, since a user's label could be a name.
    languages: list[int] | None
    kinds: list[list[int]]
    self_found: list[int]
    deny_listed: list[int]
    counted_apart: bool
    blockers: tuple[Blocker, ...]
    # The hash of the masker's identity. With it, the fingerprint leaves out all labels, since which of them are
    # numbered can change with the lists of words. Without it, the labels are those of `first_rules.labelled_as_first`.
    masker_hash: str | None = None

    @classmethod
    def _fields_of(cls, masker: MaskerResults) -> dict[str, Any]:
        seen = masker.observations()
        kinds = {heading: pd.factorize(np.array(labels, object))[0].tolist() for heading, labels in seen.kinds.items()}
        languages = kinds.pop(LANGUAGE, None)
        identity = sanitised_maskers(masker.audit.named.maskers)[masker.position].identity
        return super()._fields_of(masker) | {
            "masker_hash": identity.key if identity else "",
            "design": SampleDesign.of(seen.audited),
            "other_people": None if seen.other_people is None else FurtherOutcomes.of(seen.other_people),
            "variants": {variant: FurtherOutcomes.of(outcomes) for variant, outcomes in seen.variants.items()},
            "second_answers": None if seen.second_answers is None else FurtherOutcomes.of(seen.second_answers),
            "languages": languages,
            "kinds": list(kinds.values()),
            "self_found": list(seen.self_found),
            "deny_listed": list(seen.deny_listed),
            "counted_apart": seen.counted_apart,
            "blockers": tuple(blocker._replace(value=round(blocker.value, _DIGITS)) for blocker in seen.blockers),
        }

    def _facts(self) -> dict[str, Any]:
        facts = super()._facts()
        if self.masker_hash is None:
            del facts["masker_hash"]
        else:
            facts["inputs"] = {key: self.inputs[key] for key in ("names", "templates")}
            facts["groups"] = sorted(map(_without_labels, self.groups.values()))
        return facts | {
            "other_people": None if self.other_people is None else self.other_people.facts(),
            "variants": {variant: outcomes.facts() for variant, outcomes in self.variants.items()},
            "second_answers": None if self.second_answers is None else self.second_answers.facts(),
        }

    def observations(self, scope: Scope) -> Observations:
        """Unpack the evidence, so that a verdict can be worked out from it. Damaged evidence raises ValueError."""
        audited = self.design.applied_to(self.outcomes(scope))
        numbers = {} if self.languages is None else {LANGUAGE: self.languages}
        numbers |= {f"heading {position}": kinds for position, kinds in enumerate(self.kinds, 1)}
        return Observations(
            audited=audited,
            other_people=None if self.other_people is None else self.other_people.outcomes(audited),
            variants={variant: outcomes.outcomes(audited) for variant, outcomes in self.variants.items()},
            second_answers=None if self.second_answers is None else self.second_answers.outcomes(audited),
            kinds={heading: list(map(str, kinds)) for heading, kinds in numbers.items()},
            self_found=self.self_found,
            deny_listed=self.deny_listed,
            counted_apart=self.counted_apart,
            blockers=self.blockers,
        )


# The kind of evidence in a record of each format.
EVIDENCE: dict[int, type[AnonymousOutcomes]] = {1: AnonymousOutcomes, 2: AnonymousObservations}
