"""Gathers what lies before a meeting: an audit, and perhaps the validation of its fix."""

from dataclasses import dataclass, replace

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.decisions.evidence import AnonymousObservations
from piiaudit.decisions.model import RecordedVerdict, recorded_checks


@dataclass(frozen=True, eq=False)
class Dossier:
    """The results that a decision rests on."""

    # What is decided on: a masker of `original`, or the recipe of `validation`.
    masker: MaskerResults
    # None where a validation has come without the audit that led to it.
    original: AuditResults | None
    validation: AuditResults | None = None
    # The text of the validation's recipe.toml, if it is at hand.
    recipe: str = ""

    @property
    def audits(self) -> list[AuditResults]:
        """The first audit and the validation, so far as they are there."""
        return [results for results in (self.original, self.validation) if results]

    def without_names(self) -> "Dossier":
        """Return the same dossier with results that show none of the user's names."""
        return self._with({results: results.without_names() for results in self.audits})

    def fit_to_file(self) -> "Dossier":
        """Return the same dossier with results that show none of the user's names, and hold no message's text."""
        return self._with({results: results.without_names().without_text() for results in self.audits})

    def _with(self, anonymous: dict[AuditResults, AuditResults]) -> "Dossier":
        return replace(
            self,
            masker=anonymous[self.masker.results].maskers[self.masker.position],
            original=anonymous[self.original] if self.original else None,
            validation=anonymous[self.validation] if self.validation else None,
        )

    def snapshot(self) -> list[tuple[RecordedVerdict, AnonymousObservations]]:
        """Return the verdict and the evidence of every masker that has a verdict, the one decided on first."""
        dossier = self.without_names()
        judged = [masker for results in dossier.audits for masker in results.maskers if masker.verdict()]
        return [_snapshot_of(masker) for masker in dict.fromkeys([dossier.masker, *judged])]


def _snapshot_of(masker: MaskerResults) -> tuple[RecordedVerdict, AnonymousObservations]:
    verdict = masker.verdict()
    assert verdict
    evidence = AnonymousObservations.of(masker)
    groupings = masker.results.groupings
    named_groupings = tuple(by for by in groupings if by != NO_GROUPING)
    recorded = RecordedVerdict(
        audit=masker.audit.header.id,
        masker=masker.position,
        title=masker.title,
        settings=masker.settings.model_copy(update={"groupings": named_groupings}),
        verdict=verdict.decision,
        figures=recorded_checks(verdict, groupings),
        fingerprint=evidence.fingerprint(),
    )
    return recorded, evidence
