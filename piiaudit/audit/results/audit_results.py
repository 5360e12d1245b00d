"""An audit's figures under one choice of settings, each worked out once."""

from dataclasses import replace
from functools import cache, cached_property

import pandas as pd

from piiaudit.audit.results import anonymity, diagnostics, rates, template_tests, text_kinds, verdict
from piiaudit.audit.results.compare import variant_costs
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, group_of
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import filed_maskers, without_folders
from piiaudit.stats.inference import NameTest


class AuditResults:
    """The one source of the pages, the report and the command line. A masker is its position in the audit."""

    def __init__(self, audit: Audit, settings: Settings | None = None, *, with_names: bool = True) -> None:
        self.audit = audit
        self.settings = settings or audit.settings
        self.unit = audit.names.unit
        self.complete = audit.complete
        self.maskers = range(len(audit.maskers))
        # Without names, whatever is shown leaves out the user's names, identifiers and sentences.
        self.with_names = with_names
        self.records = filed_maskers(audit.maskers)
        self.titles = [plain(masker.title) for masker in self.records]
        self.notes = [plain(without_folders(note)) for note in audit.status.notes]
        self.groupings = audit.groupings(self.settings)
        self.level = audit.level(self.settings)
        self.outcomes = cache(self._outcomes)
        self.rates = cache(self._rates)
        self.template_test = cache(self._template_test)
        self.name_test = cache(self._name_test)
        self.verdict = cache(self._verdict)
        self.under_any_label = cache(
            lambda masker: diagnostics.under_any_label(audit, masker, self.outcomes(masker), self.settings)
        )
        self.uncounted = cache(
            lambda masker: diagnostics.uncounted_labels(audit, masker, self.outcomes(masker), self.settings)
        )
        self.highest_discarded = cache(lambda masker: diagnostics.highest_discarded(audit, masker, self.settings))
        self.labels = cache(lambda masker: diagnostics.labels_used(audit, masker, self.settings))
        self.splits = text_kinds.splits(audit.templates)
        self.by_kind = cache(
            lambda masker, split, by: text_kinds.by_kind(self.outcomes(masker), self.splits[split], by)
        )
        self.own_slots = cache(self._own_slots)
        self.variants = cache(lambda masker: variant_costs(audit, masker, self.settings, NO_GROUPING))

    def without_names(self) -> "AuditResults":
        return AuditResults(self.audit, self.settings, with_names=False) if self.with_names else self

    @cached_property
    def people(self) -> pd.DataFrame:
        """The name table, with its groups as they may be shown."""
        return self.audit.names.table if self.with_names else anonymity.numbered_groups(self.audit.plan)

    @cached_property
    def passed_over(self) -> dict[str, str]:
        """The attributes that no grouping uses and that point at people, with what each seems to hold."""
        names, used = self.audit.names, {part for by in self.groupings for part in by.split("+")}
        return {
            by: holds for by in names.attributes if by not in used and (holds := identifies_people(names.table, by))
        }

    def population(self, by: str) -> dict[str, int]:
        """In an audit of people: how many the whole table has in each group."""
        table, population = self.audit.names.table, self.audit.names.population
        if population is None:
            return {}
        groups = group_of(table, by)
        known = {EVERYONE: population.people} if by == NO_GROUPING else population.groups.get(by)
        sizes = known or table["weight"].groupby(groups).sum().round().astype(int).to_dict()
        shown = dict(zip(groups, group_of(self.people, by), strict=True))
        return {shown[group]: size for group, size in sizes.items() if group and group in shown}

    def _outcomes(self, masker: int) -> Outcomes:
        outcomes = self.audit.outcomes(masker, self.settings)
        return outcomes if self.with_names else replace(outcomes, people=self.people.loc[outcomes.people.index])

    def _own_slots(self, masker: int) -> tuple[int, text_kinds.Rate]:
        """How many templates have a slot that this masker found itself, and its miss rate in the others."""
        own = text_kinds.found_itself(self.audit.templates, self.audit.maskers[masker])
        return int(own.sum()), text_kinds.rate_in(self.outcomes(masker), ~own)

    def _rates(self, masker: int, by: str) -> rates.GroupRates:
        return rates.group_rates(self.outcomes(masker), by, self.settings.min_group)

    def _template_test(self, masker: int, by: str) -> template_tests.TemplateTest | None:
        return template_tests.template_test(self.outcomes(masker), by, self.settings.min_group)

    def _name_test(self, masker: int, by: str) -> NameTest | None:
        return rates.name_test(self.outcomes(masker), by, self.settings.min_group, self.audit.setup.selection.seed)

    def _verdict(self, masker: int) -> verdict.Verdict | None:
        """None until the run is complete: stopping when the numbers look right would inflate errors."""
        if not self.complete or not self.outcomes(masker).scored.any():
            return None
        return verdict.verdict(self.outcomes(masker), self.groupings, self.settings.policy, self.settings.min_group)
