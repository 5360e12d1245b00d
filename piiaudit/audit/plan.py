"""What a name audit asks: forms of names, templates, and the list of cases that joins them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.cases import Cases, all_combinations, assign_templates
from piiaudit.audit.setup import Scope, Setup
from piiaudit.audit.stored import NamesPlan, StoredCases, StoredForms, StoredNames, StoredTemplates
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NameSet, Template, TemplateSet
from piiaudit.corpus.name_files import find_attribute
from piiaudit.corpus.people import apart
from piiaudit.corpus.variants import VARIANTS, vary
from piiaudit.engine.saving import check_size
from piiaudit.errors import InputError
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.maskers.base import Remote
from piiaudit.maskers.languages import for_languages
from piiaudit.maskers.registry import build_masker
from piiaudit.records import check_threshold

AS_WRITTEN = ""
_PAGE = 50_000


@dataclass(frozen=True, eq=False)
class Plan:
    """A name need not meet every template, and may stand in several rows of the name table."""

    setup: Setup
    names: NameSet
    templates: TemplateSet
    # In running order: `name` (row of the name table), `variant` and `text`. A variant that changes nothing has no row.
    forms: pd.DataFrame
    cases: Cases
    # Saved audits of users' own names, which a follow-up leaves out and must not copy.
    forerunners: tuple[str, ...] = ()

    @property
    def template_count(self) -> int:
        return len(self.templates.templates)

    @cached_property
    def message_count(self) -> int:
        """Templates from one message count once."""
        return int(self.templates.clusters.max()) + 1

    @property
    def sends_unreviewed(self) -> bool:
        """Whether a service would get templates that may still hold a real person's name."""
        specs = self.setup.maskers if self.templates.unreviewed else ()
        return any(isinstance(build_masker(spec), Remote) for spec in specs)

    @property
    def crossed(self) -> bool:
        return len(self.cases) == len(self.forms) * self.template_count

    @property
    def per_name(self) -> int:
        return len(self.cases) // len(self.forms)

    @cached_property
    def sentences(self) -> tuple[np.ndarray, np.ndarray]:
        """A form and the template of each sentence."""
        return self.cases.by_sentence()

    @property
    def size(self) -> int:
        """How many sentences each masker reads."""
        return len(self.sentences[0])

    @cached_property
    def form_texts(self) -> list[str]:
        return list(self.forms["text"])

    @cached_property
    def to_fill(self) -> tuple[Template, ...]:
        """The templates, with the slots that these names can fill."""
        templates = self.templates.templates
        splits = any(form.part for template in templates for form in template.forms)
        return tuple(template.unsplit() for template in templates) if splits and not self.names.are_full else templates

    def sentence(self, number: int) -> tuple[str, Template]:
        form, template = self.sentences
        return self.form_texts[form[number]], self.to_fill[template[number]]

    def texts(self) -> Iterator[str]:
        names, templates = self.form_texts, self.to_fill
        for start in range(0, self.size, _PAGE):
            page = (numbers[start : start + _PAGE].tolist() for numbers in self.sentences)
            yield from (templates[template].fill(names[form]) for form, template in zip(*page, strict=True))

    def languages(self) -> Iterator[str]:
        """Of each of `texts`."""
        codes = [template.language for template in self.templates.templates]
        return (codes[template] for template in self.sentences[1])

    def cases_of(self, variant: str) -> np.ndarray:
        """The positions of a variant's cases, by row of the name table and then by template."""
        forms = self.forms[self.forms["variant"] == variant].sort_values("name").index.to_numpy(np.int32)
        starts, ends = (np.searchsorted(self.cases.form, forms, side) for side in ("left", "right"))
        sizes = ends - starts
        positions = np.repeat((starts - sizes.cumsum() + sizes).astype(np.int32), sizes)
        return positions + np.arange(len(positions), dtype=np.int32)

    def stored(self) -> NamesPlan:
        return NamesPlan(
            setup=self.setup,
            names=StoredNames.of(self.names),
            templates=StoredTemplates.of(self.templates),
            forms=StoredForms.model_validate(self.forms.to_dict("list")),
            cases=StoredCases.of(self.cases),
            forerunners=self.forerunners,
        )

    @classmethod
    def of(cls, stored: NamesPlan) -> "Plan":
        names, templates, cases = stored.names.read(), stored.templates.read(), stored.cases.read()
        forms = pd.DataFrame(dict(stored.forms)).astype({"name": int, "variant": str, "text": str})
        if not forms["name"].isin(names.table.index).all():
            raise ValueError("a form belongs to no name")
        cases.check(forms["text"], len(templates.templates))
        return cls(stored.setup, names, templates, forms, cases.narrowed(), stored.forerunners)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {"names": names_hash(self.names), "templates": templates_hash(self.templates)}


def make_plan(setup: Setup, names: NameSet, templates: TemplateSet, dealt: pd.DataFrame | None = None) -> Plan:
    """Also fixes the groupings and the number of tests, so that nobody picks them after seeing results.

    `dealt` pairs each `name` (a row of the name table) with a `template`. Without it, the set-up's `per_name`
    decides.
    """
    if names.table.empty:
        raise InputError("No names are left to audit. Lower the thresholds, or choose another name set.")
    per_name = min(setup.per_name or len(templates.templates), len(templates.templates))
    check_size(len(names.table) * per_name if dealt is None else len(dealt))
    settings = setup.settings
    check_threshold(settings.threshold)
    chosen = usual_groupings(names) if settings.groupings is None else settings.groupings
    groupings = tuple(dict.fromkeys(check_grouping(names, by) for by in chosen))
    maskers = tuple(dict.fromkeys(for_languages(setup.maskers, (one.language for one in templates.templates))))
    tests = settings.tests or max(1, len(maskers) * len(groupings))
    scope = settings.scope if "scope" in settings.model_fields_set else usual_scope(templates)
    settings = settings.model_copy(update={"groupings": groupings, "tests": tests, "scope": scope})
    setup = setup.model_copy(update={"maskers": maskers, "settings": settings})
    forms = _forms(names, setup)
    if dealt is None and per_name < len(templates.templates):
        dealt = assign_templates(names, len(templates.templates), per_name, setup.selection.seed)
    if dealt is None:
        check_size(len(forms) * len(templates.templates))
        form, template = all_combinations(len(forms), len(templates.templates))
    else:  # a name's variants get the name's own templates
        pairs = (
            forms[["name"]]
            .reset_index(names="form")
            .merge(dealt.drop_duplicates(), on="name")
            .sort_values(["form", "template"])
        )
        check_size(len(pairs))
        form, template = pairs["form"].to_numpy(), pairs["template"].to_numpy()
    return Plan(setup, names, templates, forms, Cases.listing(form, template, forms["text"]))


def usual_scope(templates: TemplateSet) -> Scope:
    """Nobody cares about the sampled messages themselves, only about the text that they stand for."""
    return "similar" if templates.from_messages else "these"


def usual_groupings(names: NameSet) -> list[str]:
    """Each attribute that sorts the names into groups, and does not point at people."""
    if names.reading:  # it has left out what the user did not pick
        return list(names.attributes)
    table = names.table
    return [by for by in names.attributes if table[by].nunique() <= limits.GROUPS and not identifies_people(table, by)]


def spelled(attributes: tuple[str, ...], by: str) -> str:
    """The grouping as the name set spells it."""
    parts = []
    for part in map(str.strip, by.split("+")):
        if (attribute := find_attribute(attributes, part)) is None:
            have = f"They have: {', '.join(attributes)}." if attributes else "They have no groups."
            raise InputError(f"The names cannot be grouped by '{part}'. {have}")
        parts.append(attribute)
    return "+".join(dict.fromkeys(parts))


def check_grouping(names: NameSet, by: str) -> str:
    parts = spelled(names.attributes, by).split("+")
    if parts[1:] and names.population and names.population.apart:
        raise apart(names.title, "+".join(parts))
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


def names_hash(names: NameSet) -> str:
    return _sha256(names.table[["name", *names.attributes]].to_dict("list"))


def templates_hash(templates: TemplateSet) -> str:
    """Of what shapes the sentences. A set without slot forms has the hash that format 1 gave it."""
    return _sha256(
        [
            {"parts": one.parts, "other_pii": one.other_pii}
            | ({"forms": [form.slot for form in one.forms]} if one.forms else {})
            for one in templates.templates
        ]
    )


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
