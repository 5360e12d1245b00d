"""The cases of a name audit: every form of every name, in every template."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NameSet, Template, TemplateSet
from piiaudit.corpus.name_files.reader import find_attribute
from piiaudit.corpus.variants import VARIANTS, vary
from piiaudit.engine.store import check_size
from piiaudit.errors import InputError
from piiaudit.studies.names.setup import Setup

AS_WRITTEN = ""


@dataclass(frozen=True, eq=False)
class Plan:
    """Case number = row of `forms` × number of templates + template."""

    setup: Setup
    names: NameSet
    templates: TemplateSet
    # In running order: `name` (row of the name table), `variant` and `text`. A variant that changes nothing has no row.
    forms: pd.DataFrame

    @property
    def width(self) -> int:
        return len(self.templates.templates)

    @property
    def size(self) -> int:
        return len(self.forms) * self.width

    @cached_property
    def form_texts(self) -> list[str]:
        return list(self.forms["text"])

    def case(self, number: int) -> tuple[str, Template]:
        form, template = divmod(number, self.width)
        return self.form_texts[form], self.templates.templates[template]

    def texts(self) -> Iterator[str]:
        return (template.fill(form) for form in self.form_texts for template in self.templates.templates)

    def to_json(self) -> dict[str, Any]:
        return {
            "setup": self.setup.model_dump(mode="json"),
            "names": names_to_json(self.names),
            "templates": templates_to_json(self.templates),
            "forms": self.forms.to_dict("list"),
        }

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Plan":
        forms = pd.DataFrame(value["forms"]).astype({"name": int, "variant": str, "text": str})
        names, templates = names_from_json(value["names"]), templates_from_json(value["templates"])
        return cls(Setup.model_validate(value["setup"]), names, templates, forms)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {"names": names_hash(self.names), "templates": templates_hash(self.templates)}


def make_plan(setup: Setup, names: NameSet, templates: TemplateSet) -> Plan:
    """Also fixes the groupings and the number of tests, so that nobody picks them after seeing results."""
    if names.table.empty:
        raise InputError("No names are left to audit. Lower the thresholds, or choose another name set.")
    check_size(len(names.table) * len(templates.templates))
    settings = setup.settings
    coarse = [attribute for attribute in names.attributes if names.table[attribute].nunique() <= limits.GROUPS]
    chosen = coarse if settings.groupings is None else settings.groupings
    groupings = tuple(dict.fromkeys(check_grouping(names, by) for by in chosen))
    maskers = tuple(dict.fromkeys(setup.maskers))
    tests = settings.tests or max(1, len(maskers) * len(groupings))
    settings = settings.model_copy(update={"groupings": groupings, "tests": tests})
    setup = setup.model_copy(update={"maskers": maskers, "settings": settings})
    plan = Plan(setup, names, templates, _forms(names, setup))
    check_size(plan.size)
    return plan


def check_grouping(names: NameSet, by: str) -> str:
    """The grouping as the name set spells it."""
    parts = []
    for part in map(str.strip, by.split("+")):
        if (attribute := find_attribute(names.attributes, part)) is None:
            have = f"They have: {', '.join(names.attributes)}." if names.attributes else "They have no groups."
            raise InputError(f"The names cannot be grouped by '{part}'. {have}")
        parts.append(attribute)
    parts = list(dict.fromkeys(parts))
    if (groups := len(names.table[parts].drop_duplicates())) > limits.GROUPS:
        raise InputError(
            f"'{by}' makes {groups:,} groups, and the limit is {limits.GROUPS}. Group by something coarser."
        )
    return "+".join(parts)


def interleaved(names: NameSet, seed: int) -> np.ndarray:
    """A seeded order in which every group shows at once, and every prefix keeps the groups' proportions."""
    shuffled = names.table.iloc[np.random.default_rng(seed).permutation(len(names.table))]
    if not names.attributes:
        return shuffled.index.to_numpy()
    strata = shuffled.groupby(list(names.attributes), sort=False)["name"]
    return (strata.cumcount() / strata.transform("size")).sort_values(kind="stable").index.to_numpy()


def _forms(names: NameSet, setup: Setup) -> pd.DataFrame:
    order = interleaved(names, setup.selection.seed)
    written = names.table["name"].to_numpy()
    blocks = [pd.DataFrame({"name": order, "variant": AS_WRITTEN, "text": written[order]})]
    surnames = setup.names in NAME_SETS and NAME_SETS[setup.names].kind == "last"
    for variant in dict.fromkeys(setup.variants):
        if variant not in VARIANTS:
            raise InputError(f"'{variant}' is not a name variant. Choose from: {', '.join(VARIANTS)}.")
        varied = np.array(vary(list(written), variant, setup.selection.seed, surnames=surnames), dtype=object)
        changed = order[varied[order] != written[order]]
        blocks.append(pd.DataFrame({"name": changed, "variant": variant, "text": varied[changed]}))
    return pd.concat(blocks, ignore_index=True)


def names_to_json(names: NameSet) -> dict[str, Any]:
    table = names.table.astype(object).where(names.table.notna(), None)
    about = {"title": names.title, "source": names.source, "notes": list(names.notes)}
    return about | {"attributes": list(names.attributes), "table": table.to_dict("list")}


def names_from_json(value: dict[str, Any]) -> NameSet:
    attributes = tuple(value["attributes"])
    table = pd.DataFrame(value["table"])
    table = table.astype(dict.fromkeys(table, float) | dict.fromkeys(("name", *attributes), str))
    return NameSet(str(value["title"]), table, attributes, str(value["source"]), tuple(map(str, value["notes"])))


def templates_to_json(templates: TemplateSet) -> dict[str, Any]:
    items = [{"parts": template.parts, "other_pii": template.other_pii} for template in templates.templates]
    return {"title": templates.title, "source": templates.source, "notes": list(templates.notes), "items": items}


def templates_from_json(value: dict[str, Any]) -> TemplateSet:
    items = tuple(
        Template(
            tuple(map(str, item["parts"])),
            tuple(tuple((int(start), int(end)) for start, end in part) for part in item["other_pii"]),
        )
        for item in value["items"]
    )
    if not items or any(not 2 <= len(item.parts) == len(item.other_pii) for item in items):
        raise ValueError("a template has no slot")
    return TemplateSet(str(value["title"]), items, str(value["source"]), tuple(map(str, value["notes"])))


def names_hash(names: NameSet) -> str:
    return _sha256(names.table[["name", *names.attributes]].to_dict("list"))


def templates_hash(templates: TemplateSet) -> str:
    return _sha256(templates_to_json(templates)["items"])


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
