"""This module holds an audit's figures under one choice of settings, and works each out once."""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property

import pandas as pd

from piiaudit.audit.results import diagnostics, text_kinds
from piiaudit.audit.results.compare import variant_costs
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.observing import observe
from piiaudit.audit.results.rates import GroupRates, group_rates, name_test
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.template_tests import TemplateTest, template_test
from piiaudit.audit.results.verdict import Verdict, verdict
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, group_of
from piiaudit.engine.stored import MaskerRecord
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.maskers.languages import language_mismatch_notes
from piiaudit.maskers.local_paths import without_folders
from piiaudit.presentation.masker_names import with_short_names
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.stats.inference import NameTest


class AuditResults:
    """The one source of figures for the pages, the report and the command line.

    What concerns the whole audit is here, and each masker's figures are in `maskers`. Without `with_names`, the
    audit is sanitised first, so that whatever is made from these results has no names to show.
    """

    def __init__(self, audit: Audit, settings: Settings | None = None, *, with_names: bool = True) -> None:
        settings = settings or audit.settings
        if not with_names and not isinstance(audit, SanitisedAudit):
            audit = SanitisedAudit(audit)
            settings = audit.labels.settings(settings)
        self.audit = audit
        self.settings = settings
        self.unit = audit.names.unit
        self.as_written = audit.plan.as_written
        # What a reader calls one text that the masker read, and one person in one such text.
        self.text_noun = "message" if self.as_written else "sentence"
        self.case_noun = "case" if self.as_written else "sentence"
        self.complete = audit.complete
        self.with_names = not isinstance(audit, SanitisedAudit)
        self.groupings = audit.groupings(self.settings)
        # The significance level of each test, after Bonferroni's correction.
        self.level = audit.level(self.settings)
        # For each heading under which the templates differ, such as language, each template's kind.
        self.splits = text_kinds.splits(audit.templates)
        named_records = zip(sanitised_maskers(audit.maskers), audit.masker_names, strict=True)
        self.maskers = [MaskerResults(self, position, *named) for position, named in enumerate(named_records)]
        self.notes = [self.with_short_names(without_folders(note)) for note in audit.status.notes]

    def with_short_names(self, sentence: str) -> str:
        """Return a sentence that has the maskers' stored titles in it, with the names that people see."""
        records = [masker.record for masker in self.maskers]
        return with_short_names(sentence, records, [masker.title for masker in self.maskers])

    def masker_titled(self, title: str) -> "MaskerResults":
        """Return the first masker with this title, which is how charts and tables refer to one."""
        titles = [masker.title for masker in self.maskers]
        return self.maskers[titles.index(title)]

    def without_names(self) -> "AuditResults":
        """Return the same results in a form that shows none of the user's names, identifiers or sentences."""
        return AuditResults(self.audit, self.settings, with_names=False) if self.with_names else self

    def named(self) -> "AuditResults":
        """Return the same results with names, for the files that are meant to hold them."""
        if not isinstance(self.audit, SanitisedAudit):
            return self
        return AuditResults(self.audit.named, self.audit.labels.named_settings(self.settings))

    def without_text(self) -> "AuditResults":
        """Return the same results from an audit that holds no text of any real message, so that none can be shown."""
        return AuditResults(self.audit.without_text(), self.settings) if self.audit.holds_messages else self

    @cached_property
    def unused_personal_attributes(self) -> dict[str, str]:
        """Return the attributes that no grouping uses and that point at people, with what each seems to hold."""
        names = self.audit.names
        used = {part for by in self.groupings for part in by.split("+")}
        contents = {by: identifies_people(names.table, by) for by in names.attributes if by not in used}
        return {by: content for by, content in contents.items() if content}

    def population(self, by: str) -> dict[str, int]:
        """Return how many people the whole table has in each group. It is empty for an audit of names."""
        population = self.audit.names.population
        if population is None:
            return {}
        table = self.audit.names.table
        groups = group_of(table, by)
        counted = {EVERYONE: population.people} if by == NO_GROUPING else population.groups.get(by)
        sizes = counted or table["weight"].groupby(groups).sum().round().astype(int).to_dict()
        tested = set(groups.unique()) - {""}
        return {group: size for group, size in sizes.items() if group in tested}


class MaskerResults:
    """One masker's figures in an audit. Each is worked out when first asked for, and then remembered."""

    def __init__(self, results: AuditResults, position: int, record: MaskerRecord, title: str) -> None:
        self.results = results
        self.audit = results.audit
        self.settings = results.settings
        self.unit = results.unit
        # The masker's place in the audit's list, by which stored files, widgets and `Audit` refer to it.
        self.position = position
        # The record is fit to be shared: its spec has no local paths. `audit.maskers` has the one that can be run.
        self.record = record
        # The short name that people see.
        self.title = title
        self.detections = self.audit.detections(position)

        # Each object has its own caches. On the class, `cache` would keep every audit in memory, and on Python 3.11
        # `cached_property` would make all browser tabs wait for one lock.
        self.outcomes = cache(self._outcomes)
        self.observations = cache(self._observations)
        self.rates = cache(self._rates)
        self.name_test = cache(self._name_test)
        self.template_test = cache(self._template_test)
        self.verdict = cache(self._verdict)
        self.by_kind = cache(self._by_kind)
        self.variants = cache(self._variants)
        self.own_slots = cache(self._own_slots)
        self.under_any_label = cache(self._under_any_label)
        self.uncounted = cache(self._uncounted)
        self.highest_discarded = cache(self._highest_discarded)
        self.labels = cache(self._labels)

    def _outcomes(self) -> Outcomes:
        """Return what happened to the name in each case that the masker has tried."""
        return self.audit.outcomes(self.position, self.settings)

    def _observations(self) -> Observations:
        """Return all that the verdict is worked out from. In an unfinished run, that is what has been seen so far."""
        return observe(self.audit, self.position, self.settings, self.outcomes(), self.results.splits)

    def other_people(self) -> Outcomes | None:
        """Return what happened to the people who are named beside the audited ones, or None if there are none."""
        return self.observations().other_people

    def _rates(self, by: str) -> GroupRates:
        """Return the miss rate of each group in the grouping `by`."""
        return group_rates(self.outcomes(), by, self.settings.min_group)

    def _name_test(self, by: str) -> NameTest | None:
        """Test whether the groups differ, with names as the observations."""
        audit, outcomes = self.audit, self.outcomes()
        seed = audit.setup.selection.seed
        if not isinstance(audit, SanitisedAudit):
            return name_test(outcomes, by, self.settings.min_group, seed)
        # The seeded shuffles take the groups in the order of their labels, which numbers would change.
        named_by = audit.labels.named_grouping(by)
        named_people = audit.named.names.table.loc[outcomes.people.index]
        test = name_test(replace(outcomes, people=named_people), named_by, self.settings.min_group, seed)
        if test is None:
            return None
        shown = audit.labels.groups(named_by)
        return replace(test, pairs=test.pairs.assign(a=test.pairs["a"].map(shown), b=test.pairs["b"].map(shown)))

    def _template_test(self, by: str) -> TemplateTest | None:
        """Test whether the groups differ, with templates as the observations."""
        return template_test(self.outcomes(), by, self.settings.min_group)

    def _verdict(self) -> Verdict | None:
        """Judge the masker against the policy, or return None if the run is unfinished or nothing was scored.

        An unfinished run has no verdict because stopping when the numbers look right would inflate errors.
        """
        if not self.results.complete or not self.outcomes().scored.any():
            return None
        return verdict(self.observations(), self.results.groupings, self.settings.policy, self.settings.min_group)

    def _by_kind(self, split: str, by: str) -> pd.DataFrame:
        """Return each group's miss rate in each kind of text. `split` is a key of `results.splits`."""
        return text_kinds.by_kind(self.outcomes(), self.results.splits[split], by)

    def _variants(self) -> pd.DataFrame:
        """Return how the miss rate changes when the names are written in other ways, such as in lower case."""
        return variant_costs(self.audit, self.position, self.settings, NO_GROUPING)

    def _own_slots(self) -> tuple[int, text_kinds.Rate]:
        """Return how many templates have a slot that this masker found itself, and its miss rate in the others."""
        named = self.audit.named
        self_marked = text_kinds.slots_found_by(named.templates, named.maskers[self.position])
        return int(self_marked.sum()), text_kinds.rate_in(self.outcomes(), ~self_marked)

    def language_warnings(self) -> list[str]:
        """Warn if the masker gets text in a language that it is not set up for."""
        spec = self.audit.named.maskers[self.position].spec
        warnings = language_mismatch_notes([spec], Counter(text.language for text in self.audit.templates.templates))
        return [self.results.with_short_names(self.audit.shown_sentence(warning)) for warning in warnings]

    def _under_any_label(self) -> diagnostics.OverallRates:
        """Return the miss rate and over-masking that the masker would have if every label counted."""
        return diagnostics.under_any_label(self.audit, self.position, self.outcomes(), self.settings)

    def _uncounted(self) -> diagnostics.UncountedLabels | None:
        """Return the labels that cover many of the missed names, but that the audit does not count as a person's."""
        return diagnostics.uncounted_labels(self.audit, self.position, self.outcomes(), self.settings)

    def _highest_discarded(self) -> float | None:
        """Return the masker's highest score on a name if the threshold discards them all, and otherwise None."""
        return diagnostics.highest_discarded(self.audit, self.position, self.settings)

    def _labels(self) -> tuple[list[str], list[str]]:
        """Return the labels that the masker gave: those that the rule counts, and the rest."""
        return diagnostics.labels_used(self.audit, self.position, self.settings)
