"""Label maps: which of a masker's labels count as correct for a type, and which types it claims to find."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL, is_person
from piiaudit.studies.pii_types.model import built_in, fold, pii_types


class TypeLabels(NamedTuple):
    labels: tuple[str, ...]
    # None: nobody has said what this masker looks for.
    claimed: bool | None


LabelMap = dict[str, TypeLabels]


class Change(NamedTuple):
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


def default_map(spec: str, types: Iterable[str], person_labels: Sequence[str], seen: Collection[str] = ()) -> LabelMap:
    """`seen` holds the labels that the masker has returned: using a type's own name is a claim to find it."""
    tables, complete = _tables_for(Spec.parse(spec))
    offered = {fold(label) for label in seen}
    if complete:
        offered |= {fold(label) for table in tables for label in table.get("other_labels", ())}
        offered |= {fold(label) for table in tables for labels in table["claims"].values() for label in labels}
    for_names = [label for label in person_labels if label != USUAL] + sorted(filter(is_person, seen))
    label_map = {}
    for pii_type in types:
        ours = "PERSON" if is_person(pii_type) else _our_names().get(fold(pii_type))
        names = [pii_type, ours, *pii_types()[ours].synonyms] if ours else [pii_type]
        claimed, nearest = _listed(tables, "claims", names), _listed(tables, "nearest", names)
        labels = [*claimed, *nearest, *(for_names if ours == "PERSON" else ()), *(() if complete else names)]
        claims = fold(pii_type) in offered or (complete and bool(claimed))
        distinct = {fold(label): label for label in reversed(labels)}
        label_map[pii_type] = TypeLabels(
            tuple(label for label in dict.fromkeys(labels) if distinct[fold(label)] == label),
            claims if claims or complete else None,
        )
    return label_map


def with_changes(label_map: LabelMap, changes: Iterable[Change]) -> LabelMap:
    """Later changes win. One that gives no claim keeps the claim as it was."""
    changed = dict(label_map)
    for change in changes:
        for pii_type in label_map:
            if fold(pii_type) == fold(change.type):
                claimed = changed[pii_type].claimed if change.claimed is None else change.claimed
                changed[pii_type] = TypeLabels(change.labels, claimed)
    return changed


def with_every_type(spec: str) -> str:
    """The spec of the same masker, asked for all that it can find. Options in the spec stand."""
    parsed = Spec.parse(spec)
    if parsed.kind == "presidio":
        own = "config" in parsed.options
        parsed = (
            parsed.with_defaults(entities="all") if own else parsed.with_defaults(entities="all", recognisers="all")
        )
    elif parsed.kind in ("gcp", "azure"):
        table = _tables()[parsed.kind]
        labels = {*table["other_labels"], *(label for labels in table["claims"].values() for label in labels)}
        # Azure answers with DateTime, but has no filter of that name.
        option = "info_types" if parsed.kind == "gcp" else "categories"
        parsed = parsed.with_defaults(**{option: ",".join(sorted(labels - {"DateTime"}))})
    else:
        return spec
    return str(parsed)


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return dict(built_in("labels")["maskers"])


@cache
def _our_names() -> dict[str, str]:
    return {fold(other): name for name, pii_type in pii_types().items() for other in (name, *pii_type.synonyms)}


def _tables_for(spec: Spec) -> tuple[list[dict[str, Any]], bool]:
    """The built-in tables to use, and whether they say everything that this masker claims."""
    tables = _tables()
    if spec.kind == "presidio" and "config" not in spec.options:
        more = [tables["presidio-all"]] if spec.options.get("recognisers") == "all" else []
        return [tables["presidio"], *more], True
    own_pipeline = spec.kind == "spacy" and spec.target and not spec.target.startswith("en_core_web_")
    table = tables.get(f"{spec.kind}:{spec.target}") or tables.get(spec.kind)
    if table and spec.kind != "presidio" and not own_pipeline:
        return [table], True
    return list(tables.values()), False


def _listed(tables: list[dict[str, Any]], part: str, names: list[str]) -> list[str]:
    wanted = set(map(fold, names))
    rows = (row for table in tables for row in table.get(part, {}).items())
    return [label for pii_type, labels in rows if fold(pii_type) in wanted for label in labels]
