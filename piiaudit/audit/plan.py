"""This module plans a name audit: the forms of its names, its templates, and the cases that join them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.array_ranges import positions_in
from piiaudit.audit.cases import Cases, all_combinations, assign_templates
from piiaudit.audit.form_matching import match_forms
from piiaudit.audit.match_counts import MatchCounts
from piiaudit.audit.setup import Scope, Settings, Setup
from piiaudit.audit.sizing import per_name_needed
from piiaudit.audit.stored import NamesPlan, StoredCases, StoredForms, StoredMessages, StoredNames, StoredTemplates
from piiaudit.audit.targets import Targets
from piiaudit.corpus.catalog import DEFAULT_TEMPLATES, NAME_SETS
from piiaudit.corpus.model import NameSet, Template, TemplateSet
from piiaudit.corpus.name_files import find_attribute
from piiaudit.corpus.name_parts import PersonName
from piiaudit.corpus.name_writing import NameForm, forms_as_listed, varied_forms
from piiaudit.corpus.people import cannot_cross_error
from piiaudit.corpus.variants import VARIANTS
from piiaudit.engine.saving import check_size
from piiaudit.errors import InputError
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.maskers.base import Remote
from piiaudit.maskers.languages import fit_to_languages
from piiaudit.maskers.registry import build_masker
from piiaudit.records import check_threshold

# The variant of a name that is not changed.
AS_WRITTEN = ""
_PAGE = 50_000
# With no more combinations of groups than this, a prefix of the running order is off by ten names or so in all.
_FEW_STRATA = 20
_FORM_TYPES = {"name": int, "variant": str} | dict.fromkeys(NameForm._fields, str)


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that a name audit will ask of its maskers, fixed before any of them runs.

    A name need not meet every template, and may stand in several rows of the name table. In an audit of real
    messages, those are the templates, each is one sentence, and a case is one listed person in one of them.
    """

    setup: Setup
    names: NameSet
    templates: TemplateSet
    # In running order: `name` (row of the name table), `variant` and the fields of `NameForm`.
    # A variant that changes nothing has no row.
    forms: pd.DataFrame
    cases: Cases
    # Saved audits of users' own names, which a follow-up leaves out and must not copy.
    forerunners: tuple[str, ...] = ()
    # Only for real messages: how they and the listed people were matched.
    matches: MatchCounts | None = None
    # Only where names or text were taken out: the hashes of the plan that had them.
    original_hashes: dict[str, str] | None = None

    @property
    def as_written(self) -> bool:
        """Return whether the audit is of real messages as they were written, and not of names put into templates."""
        return self.templates.as_written

    @property
    def template_count(self) -> int:
        """Return how many templates the audit has."""
        return len(self.templates.templates)

    @cached_property
    def message_count(self) -> int:
        """Return how many messages the templates came from. Templates from one message count once."""
        return int(self.templates.clusters.max()) + 1

    @property
    def sends_unreviewed(self) -> bool:
        """Return whether a service would get real messages, or templates that may still hold a real person's name."""
        if not (self.as_written or self.templates.unreviewed):
            return False
        return any(isinstance(build_masker(spec), Remote) for spec in self.setup.maskers)

    @property
    def crossed(self) -> bool:
        """Return whether every name meets every template."""
        return len(self.cases) == len(self.forms) * self.template_count

    @property
    def per_name(self) -> int:
        """Return how many templates each name meets."""
        return len(self.cases) // len(self.forms)

    @cached_property
    def sentences(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a form and the template of each sentence."""
        if self.as_written:  # no form is put into a real message, so any will do
            return np.zeros(self.template_count, np.int32), np.arange(self.template_count, dtype=np.int32)
        return self.cases.by_sentence()

    @cached_property
    def targets(self) -> Targets:
        """Return the numbering of every person in every sentence."""
        return Targets.of(self.cases, _people_per_template(self.templates)[self.sentences[1]])

    @property
    def size(self) -> int:
        """Return how many sentences each masker reads."""
        return len(self.sentences[0])

    @cached_property
    def form_texts(self) -> list[str]:
        """Return the text of each form, as a list, which is quicker to index than the table."""
        texts: list[str] = self.forms["text"].tolist()
        return texts

    @cached_property
    def form_names(self) -> list[PersonName]:
        """Return each form with its first name and surname."""
        return list(map(PersonName, self.form_texts, self.forms["given"].tolist(), self.forms["family"].tolist()))

    @cached_property
    def templates_to_fill(self) -> tuple[Template, ...]:
        """Return the templates as they are filled: a slot for part of a name takes all of it if no name has parts."""
        templates = self.templates.templates
        asks_for_parts = any(form.part for template in templates for form in template.forms)
        if asks_for_parts and (self.forms[["given", "family"]] == "").all(axis=None):
            return tuple(template.with_whole_name() for template in templates)
        return templates

    def sentence(self, number: int) -> tuple[PersonName, Template]:
        """Return the name as it is written in this sentence, and the sentence's template."""
        form, template = self.sentences
        return self.form_names[form[number]], self.templates_to_fill[template[number]]

    def text(self, number: int) -> str:
        """Return the text of a sentence."""
        name, template = self.sentence(number)
        return template.fill(name)

    def mentions(self, number: int) -> list[list[tuple[int, int]]]:
        """Return where each person is named in a sentence, in the order of its targets."""
        name, template = self.sentence(number)
        return template.mentions(name)

    def mentions_of(self, target: int) -> list[tuple[int, int]]:
        """Return where a target is named in its sentence."""
        sentence = int(self.targets.sentence_of(np.array(target)))
        return self.mentions(sentence)[target - self.targets.starts[sentence]]

    def texts(self) -> Iterator[str]:
        """Yield the text of every sentence, in running order."""
        if self.as_written:
            yield from (message.parts[0] for message in self.templates.templates)
            return
        names = self.form_names
        templates = self.templates_to_fill
        form_numbers, template_numbers = self.sentences
        for start in range(0, self.size, _PAGE):  # in pages, to save memory
            page = slice(start, start + _PAGE)
            for form, template in zip(form_numbers[page].tolist(), template_numbers[page].tolist(), strict=True):
                yield templates[template].fill(names[form])

    def languages(self) -> Iterator[str]:
        """Yield the language of each of `texts`."""
        codes = [template.language for template in self.templates.templates]
        return (codes[template] for template in self.sentences[1])

    def cases_of(self, variant: str) -> np.ndarray:
        """Return the positions of a variant's cases, by row of the name table and then by template."""
        forms = self.forms[self.forms["variant"] == variant].sort_values("name").index.to_numpy(np.int32)
        # Each form's cases are one range of positions.
        starts = np.searchsorted(self.cases.form, forms, "left")
        sizes = np.searchsorted(self.cases.form, forms, "right") - starts
        return positions_in(starts, sizes)

    def stored(self) -> NamesPlan:
        """Return the plan in the form in which it is stored."""
        return NamesPlan(
            setup=self.setup,
            names=StoredNames.of(self.names),
            templates=StoredMessages.of(self.templates) if self.as_written else StoredTemplates.of(self.templates),
            forms=StoredForms.model_validate({column: cells.tolist() for column, cells in self.forms.items()}),
            cases=StoredCases.of(self.cases),
            forerunners=self.forerunners,
            matches=self.matches,
            original_hashes=self.original_hashes,
        )

    @classmethod
    def of(cls, stored: NamesPlan) -> "Plan":
        """Read a stored plan, or raise ValueError if its parts do not fit together."""
        names = stored.names.read()
        templates = stored.templates.read()
        cases = stored.cases.read()
        forms = pd.DataFrame(dict(stored.forms)).astype(_FORM_TYPES)
        if not forms["name"].isin(names.table.index).all():
            raise ValueError("a form belongs to no name")
        if templates.as_written:
            cases.check_as_written(len(forms), _people_per_template(templates))
        else:
            cases.check(_writings(forms), len(templates.templates))
        further = stored.forerunners, stored.matches, stored.original_hashes
        return cls(stored.setup, names, templates, forms, cases.compacted(), *further)

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Return the SHA-256 of the names and of the templates, by which two audits' inputs can be told apart."""
        return self.original_hashes or {"names": names_hash(self.names), "templates": templates_hash(self.templates)}


def _writings(forms: pd.DataFrame) -> pd.Series:
    """Give the same number to forms that fill every slot alike, and so can share their sentences."""
    return forms.groupby(list(NameForm._fields), sort=False).ngroup()


def _people_per_template(templates: TemplateSet) -> np.ndarray:
    return np.array([len(template.people) + int(template.has_slot) for template in templates.templates], np.int32)


def make_plan(setup: Setup, names: NameSet, templates: TemplateSet, assignment: pd.DataFrame | None = None) -> Plan:
    """Plan an audit of these names in these templates.

    This also fixes the groupings and the number of tests, so that nobody picks them after seeing results.
    `assignment` pairs each `name` (a row of the name table) with a `template`. Without it, the set-up's `per_name`
    decides.
    """
    if names.table.empty:
        raise InputError("No names are left to audit. Lower the thresholds, or choose another name set.")
    if templates.text_withheld:
        raise InputError(
            "This audit came without the text of its templates, so nothing more can be run on them. Use the audit as "
            "it is saved where it was run."
        )
    if setup.templates == DEFAULT_TEMPLATES and setup.per_name is None and assignment is None:
        # The policy and groupings play no part, so that `sentences` and `run` give the same sentences.
        few = per_name_needed(names, templates, Settings(closed_list=setup.settings.closed_list))
        setup = setup.model_copy(update={"per_name": few})
    template_count = len(templates.templates)
    per_name = min(setup.per_name or template_count, template_count)
    check_size(len(names.table) * per_name if assignment is None else len(assignment))
    setup = with_defaults_resolved(setup, names, templates)
    forms = name_forms(names, setup)
    if assignment is None and per_name < template_count:
        assignment = assign_templates(names, template_count, per_name, setup.selection.seed)
        assignment = match_forms(assignment, names, templates, setup.selection.seed)
    return Plan(setup, names, templates, forms, _cases(forms, template_count, assignment))


def with_defaults_resolved(setup: Setup, names: NameSet, templates: TemplateSet) -> Setup:
    """Return the set-up with its groupings, number of tests and scope filled in, and maskers for its languages."""
    settings = setup.settings
    check_threshold(settings.threshold)
    requested = usual_groupings(names) if settings.groupings is None else settings.groupings
    groupings = tuple(dict.fromkeys(check_grouping(names, by) for by in requested))
    languages = (template.language for template in templates.templates)
    maskers = tuple(dict.fromkeys(fit_to_languages(setup.maskers, languages)))
    tests = settings.tests or max(1, len(maskers) * len(groupings))
    scope = settings.scope if "scope" in settings.model_fields_set else usual_scope(templates)
    settings = settings.model_copy(update={"groupings": groupings, "tests": tests, "scope": scope})
    return setup.model_copy(update={"maskers": maskers, "settings": settings})


def _cases(forms: pd.DataFrame, template_count: int, assignment: pd.DataFrame | None) -> Cases:
    """Put each form of a name into the name's assigned templates, or into all of them without an assignment."""
    if assignment is None:
        check_size(len(forms) * template_count)
        form, template = all_combinations(len(forms), template_count)
        return Cases.from_pairs(form, template, _writings(forms))
    numbered_forms = forms[["name"]].reset_index(names="form")
    pairs = numbered_forms.merge(assignment.drop_duplicates(), on="name").sort_values(["form", "template"])
    check_size(len(pairs))
    return Cases.from_pairs(pairs["form"].to_numpy(), pairs["template"].to_numpy(), _writings(forms))


def usual_scope(templates: TemplateSet) -> Scope:
    """Return the scope that suits these templates when the user has chosen none.

    Nobody cares about sampled messages themselves, only about the text that they stand for.
    """
    return "similar" if templates.from_messages or templates.as_written else "these"


def usual_groupings(names: NameSet) -> list[str]:
    """Return each attribute that sorts the names into groups, and does not point at people."""
    if names.reading:  # it has left out what the user did not pick
        return list(names.attributes)
    table = names.table
    return [by for by in names.attributes if table[by].nunique() <= limits.GROUPS and not identifies_people(table, by)]


def spell_grouping(attributes: tuple[str, ...], by: str) -> str:
    """Return a grouping as the name set spells its attributes, or raise InputError if it lacks one of them."""
    parts = []
    for part in map(str.strip, by.split("+")):
        attribute = find_attribute(attributes, part)
        if attribute is None:
            available = f"They have: {', '.join(attributes)}." if attributes else "They have no groups."
            raise InputError(f"The names cannot be grouped by '{part}'. {available}")
        parts.append(attribute)
    return "+".join(dict.fromkeys(parts))


def check_grouping(names: NameSet, by: str) -> str:
    """Return a grouping as the name set spells it, or raise InputError if the names cannot be grouped so."""
    grouping = spell_grouping(names.attributes, by)
    parts = grouping.split("+")
    if len(parts) > 1 and names.population and names.population.apart:
        raise cannot_cross_error(names.title, grouping)
    group_count = len(names.table[parts].drop_duplicates())
    if group_count > limits.GROUPS:
        raise InputError(
            f"'{by}' makes {group_count:,} groups, and the limit is {limits.GROUPS}. Group by something coarser."
        )
    return grouping


def interleaved_order(names: NameSet, seed: int, *, staggered: bool = False) -> np.ndarray:
    """Return the names' rows in a seeded order, every prefix of which has the groups in their proportions.

    It opens with one name of each combination of groups. If there are many, that puts too many names of small ones
    into a short prefix, so with `staggered` each then starts at a random place.
    """
    generator = np.random.default_rng(seed)
    shuffled = names.table.iloc[generator.permutation(len(names.table))]
    if not names.attributes:
        return shuffled.index.to_numpy()
    strata = shuffled.groupby(list(names.attributes), sort=False)["name"]
    places = strata.cumcount()
    if staggered and strata.ngroups > _FEW_STRATA:
        places = places + generator.random(strata.ngroups)[strata.ngroup()]
    return (places / strata.transform("size")).sort_values(kind="stable").index.to_numpy()


def name_forms(names: NameSet, setup: Setup) -> pd.DataFrame:
    """Return the table of `Plan.forms`: the names as written, and then each variant."""
    order = interleaved_order(names, setup.selection.seed, staggered=True).tolist()
    kind = NAME_SETS[setup.names].kind if setup.names in NAME_SETS else "full"
    listed = forms_as_listed(names, are_single=kind != "full")
    rows = [(row, AS_WRITTEN, *listed[row]) for row in order]
    for variant in dict.fromkeys(setup.variants):
        if variant not in VARIANTS:
            raise InputError(f"'{variant}' is not a name variant. Choose from: {', '.join(VARIANTS)}.")
        varied = varied_forms(listed, variant, setup.selection.seed, surnames=kind == "last")
        rows += [(row, variant, *varied[row]) for row in order if varied[row].text != listed[row].text]
    return pd.DataFrame(rows, columns=list(_FORM_TYPES)).astype(_FORM_TYPES)


def names_hash(names: NameSet) -> str:
    """Return the SHA-256 of the names and their groups."""
    return _sha256({column: names.table[column].tolist() for column in ("name", *names.attributes)})


def templates_hash(templates: TemplateSet) -> str:
    """Return the SHA-256 of what shapes the sentences."""
    if templates.as_written:
        # Real messages count by their text alone, since a later version may find more in the same text.
        return _sha256(sorted(template.digest for template in templates.templates))
    shapes = []
    for template in templates.templates:
        shape: dict[str, object] = {"parts": template.parts, "other_pii": template.other_pii}
        if template.forms:  # a set without slot forms must have the hash that files of format 1 hold
            shape["forms"] = [form.slot for form in template.forms]
        if template.people:
            shape["people"] = template.people
        shapes.append(shape)
    return _sha256(shapes)


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
