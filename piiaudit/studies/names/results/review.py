"""An audit's figures under one choice of settings, each worked out once."""

from functools import cache

from piiaudit.stats.inference import NameTest
from piiaudit.studies.names.results import rates, template_tests, verdict
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.setup import Settings


class Review:
    """The one source of the pages, the report and the command line. A masker is its position in the audit."""

    def __init__(self, audit: Audit, settings: Settings | None = None) -> None:
        self.audit = audit
        self.settings = settings or audit.settings
        self.complete = audit.complete
        self.maskers = range(len(audit.maskers))
        self.titles = [masker.title for masker in audit.maskers]
        self.groupings = audit.groupings(self.settings)
        self.level = audit.level(self.settings)
        self.outcomes = cache(self._outcomes)
        self.rates = cache(self._rates)
        self.template_test = cache(self._template_test)
        self.name_test = cache(self._name_test)
        self.verdict = cache(self._verdict)

    def _outcomes(self, masker: int) -> Outcomes:
        return self.audit.outcomes(masker, self.settings)

    def _rates(self, masker: int, by: str) -> rates.GroupRates:
        return rates.group_rates(self.outcomes(masker), by, self.settings.min_group)

    def _template_test(self, masker: int, by: str) -> template_tests.TemplateTest | None:
        return template_tests.template_test(self.outcomes(masker), by, self.settings.min_group)

    def _name_test(self, masker: int, by: str) -> NameTest | None:
        return rates.name_test(self.outcomes(masker), by, self.settings.min_group, self.audit.setup.selection.seed)

    def _verdict(self, masker: int) -> verdict.Verdict | None:
        """None until the run is complete: stopping when the numbers look right would inflate errors."""
        if not self.complete:
            return None
        return verdict.verdict(self.outcomes(masker), self.groupings, self.settings.policy, self.settings.min_group)
