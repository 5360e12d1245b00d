"""Builds label maps: which of a masker's labels count as correct for a type, and which types it claims to find."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from piiaudit.inputs.annotated.persons import person_extent
from piiaudit.maskers.kind import Widening
from piiaudit.maskers.registry import kind_of, kinds
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import EVERY, USUAL, is_person
from piiaudit.records import Record
from piiaudit.studies.pii_types.model import fold, pii_types


class TypeLabels(NamedTuple):
    """The labels that count as correct for one type, and whether the masker claims to find that type."""

    labels: tuple[str, ...]
    # None: nobody has said what this masker looks for.
    claimed: bool | None


LabelMap = dict[str, TypeLabels]


class KnownLabels(Record):
    """What a masker declares about its labels. A study stores it, so that its results outlive the declaration."""

    # Pairs of a type and a label.
    claims: list[tuple[str, str]]
    nearest: list[tuple[str, str]]
    # Empty: nobody has said what this masker looks for.
    offered: list[str]
    remarks: list[str]


class LabelOverride(NamedTuple):
    """The user's labels for one type, in place of the built-in ones."""

    # A masker's title, spec or kind; "" for every masker.
    masker: str
    type: str
    labels: tuple[str, ...]
    claimed: bool | None

    def applies_to(self, spec: str, title: str) -> bool:
        parsed = Spec.parse(spec)
        return self.masker in ("", title, spec, parsed.kind, f"{parsed.kind}:{parsed.target}")


def accepts(label_map: LabelMap, pii_type: str, label: str) -> bool:
    """Tell whether a label is correct for a type. The type's own name always is."""
    return fold(label) in map(fold, (pii_type, *label_map[pii_type].labels))


def default_map(
    known: KnownLabels,
    types: Iterable[str],
    person_labels: Sequence[str],
    seen: Collection[str] = (),
    person_types: Sequence[str] = (),
) -> LabelMap:
    """Build a masker's label map for the study's types, before any change by the user.

    `seen` holds the labels that the masker has returned: using a type's own name is a claim to find it.
    `person_types` are the types that the user took for persons.
    """
    offered = {fold(label) for label in (*seen, *known.offered)}
    name_labels = _name_labels(person_labels, seen)
    label_map = {}
    for pii_type in types:
        built_in = "PERSON" if person_extent(pii_type, person_types) else _built_in_types().get(fold(pii_type))
        spellings = [pii_type]
        if built_in:
            spellings += [built_in, *pii_types()[built_in].synonyms]
        declared = _labels_for(known.claims, spellings)
        labels = [*declared, *_labels_for(known.nearest, spellings)]
        if built_in == "PERSON":
            labels += name_labels
        claimed: bool | None
        if known.offered:
            claimed = fold(pii_type) in offered or bool(declared)
        else:
            labels += spellings
            claimed = True if fold(pii_type) in offered else None
        label_map[pii_type] = TypeLabels(_first_spellings(labels), claimed)
    return label_map


def _name_labels(person_labels: Sequence[str], seen: Collection[str]) -> list[str]:
    """Return the labels that a masker gives to people's names."""
    declared = [label for label in person_labels if label != EVERY]  # here it matters what a name is taken for
    return [label for label in (*declared, *sorted(seen)) if label != USUAL and is_person(label, declared)]


def _first_spellings(labels: Iterable[str]) -> tuple[str, ...]:
    """Keep the first of the labels that differ only in case or separators."""
    distinct: dict[str, str] = {}
    for label in labels:
        distinct.setdefault(fold(label), label)
    return tuple(distinct.values())


def with_changes(label_map: LabelMap, changes: Iterable[LabelOverride]) -> LabelMap:
    """Apply the user's changes to a map. Later changes win, and one that gives no claim keeps the claim as it was."""
    changed = dict(label_map)
    for change in changes:
        for pii_type in label_map:
            if fold(pii_type) == fold(change.type):
                claimed = changed[pii_type].claimed if change.claimed is None else change.claimed
                changed[pii_type] = TypeLabels(change.labels, claimed)
    return changed


def with_every_type(spec: str, declined: Collection[Widening] = ()) -> str:
    """Return the spec of the same masker, asked for all that it can find. Options in the spec stand."""
    wanted = {}
    for widening in widenings(spec):
        wanted[widening.option.name] = widening.option.default_text if widening in declined else widening.value
    return str(Spec.parse(spec).with_defaults(**wanted)) if wanted else spec


def widenings(spec: str) -> list[Widening]:
    """Return the options with which this masker can be asked to find more types."""
    parsed = Spec.parse(spec)
    return [widening for widening in kind_of(parsed).widenings if widening.when(parsed)]


def known_labels(spec: str) -> KnownLabels:
    """Return what a masker declares about its labels. One that declares none accepts the labels of all that do."""
    parsed = Spec.parse(spec)
    declared = kind_of(parsed).vocabularies if parsed.kind in kinds() else ()
    applicable = [vocabulary for vocabulary in declared if vocabulary.when(parsed)]
    accepted = applicable or [vocabulary for kind in kinds().values() for vocabulary in kind.vocabularies]
    return KnownLabels(
        claims=_pairs(vocabulary.claims for vocabulary in accepted),
        nearest=_pairs(vocabulary.nearest for vocabulary in accepted),
        offered=sorted({label for vocabulary in applicable for label in vocabulary.offered}),
        remarks=[vocabulary.remark for vocabulary in applicable if vocabulary.remark],
    )


def _pairs(maps: Iterable[Mapping[str, Iterable[str]]]) -> list[tuple[str, str]]:
    """Flatten maps from a type to its labels into pairs of a type and a label."""
    return [(pii_type, label) for by_type in maps for pii_type, labels in by_type.items() for label in labels]


@cache
def _built_in_types() -> dict[str, str]:
    """Return the name of each built-in type, by each of its folded spellings."""
    return {fold(other): name for name, pii_type in pii_types().items() for other in (name, *pii_type.synonyms)}


def _labels_for(pairs: Iterable[tuple[str, str]], spellings: list[str]) -> list[str]:
    wanted = set(map(fold, spellings))
    return [label for pii_type, label in pairs if fold(pii_type) in wanted]
