"""Label maps: which of a masker's labels count as correct for a type, and which types it claims to find."""

from collections.abc import Collection, Iterable, Sequence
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
    return fold(label) in map(fold, (pii_type, *label_map[pii_type].labels))


def default_map(
    known: KnownLabels,
    types: Iterable[str],
    person_labels: Sequence[str],
    seen: Collection[str] = (),
    person_types: Sequence[str] = (),
) -> LabelMap:
    """`seen` holds the labels that the masker has returned: using a type's own name is a claim to find it.

    `person_types` are those that the user took for persons.
    """
    complete = bool(known.offered)
    offered = {fold(label) for label in (*seen, *known.offered)}
    person_labels = [label for label in person_labels if label != EVERY]  # here it matters what a name is taken for
    for_names = [
        label for label in (*person_labels, *sorted(seen)) if label != USUAL and is_person(label, person_labels)
    ]
    label_map = {}
    for pii_type in types:
        ours = "PERSON" if person_extent(pii_type, person_types) else _our_names().get(fold(pii_type))
        names = [pii_type, ours, *pii_types()[ours].synonyms] if ours else [pii_type]
        claimed, nearest = _listed(known.claims, names), _listed(known.nearest, names)
        labels = [*claimed, *nearest, *(for_names if ours == "PERSON" else ()), *(() if complete else names)]
        claims = fold(pii_type) in offered or (complete and bool(claimed))
        distinct = {fold(label): label for label in reversed(labels)}
        label_map[pii_type] = TypeLabels(
            tuple(label for label in dict.fromkeys(labels) if distinct[fold(label)] == label),
            claims if claims or complete else None,
        )
    return label_map


def with_changes(label_map: LabelMap, changes: Iterable[LabelOverride]) -> LabelMap:
    """Later changes win. One that gives no claim keeps the claim as it was."""
    changed = dict(label_map)
    for change in changes:
        for pii_type in label_map:
            if fold(pii_type) == fold(change.type):
                claimed = changed[pii_type].claimed if change.claimed is None else change.claimed
                changed[pii_type] = TypeLabels(change.labels, claimed)
    return changed


def with_every_type(spec: str, declined: Collection[Widening] = ()) -> str:
    """The spec of the same masker, asked for all that it can find. Options in the spec stand."""
    wanted = {
        each.option.name: each.option.default_text if each in declined else each.value for each in widenings(spec)
    }
    return str(Spec.parse(spec).with_defaults(**wanted)) if wanted else spec


def widenings(spec: str) -> list[Widening]:
    parsed = Spec.parse(spec)
    return [widening for widening in kind_of(parsed).widenings if widening.when(parsed)]


def known_labels(spec: str) -> KnownLabels:
    """A masker that declares none accepts the labels of all that do."""
    parsed = Spec.parse(spec)
    declared = kind_of(parsed).vocabularies if parsed.kind in kinds() else ()
    own = [vocabulary for vocabulary in declared if vocabulary.when(parsed)]
    used = own or [vocabulary for kind in kinds().values() for vocabulary in kind.vocabularies]
    return KnownLabels(
        claims=[(pii_type, label) for each in used for pii_type, labels in each.claims.items() for label in labels],
        nearest=[(pii_type, label) for each in used for pii_type, labels in each.nearest.items() for label in labels],
        offered=sorted({label for each in own for label in each.offered}),
        remarks=[each.remark for each in own if each.remark],
    )


@cache
def _our_names() -> dict[str, str]:
    return {fold(other): name for name, pii_type in pii_types().items() for other in (name, *pii_type.synonyms)}


def _listed(pairs: Iterable[tuple[str, str]], names: list[str]) -> list[str]:
    wanted = set(map(fold, names))
    return [label for pii_type, label in pairs if fold(pii_type) in wanted]
