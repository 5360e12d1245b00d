"""What lies before a meeting: an audit, and perhaps the proof of its fix."""

from dataclasses import dataclass

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.decisions.evidence import AnonymousOutcomes
from piiaudit.decisions.model import RecordedVerdict, figures_of


@dataclass(frozen=True, eq=False)
class Dossier:
    # What is decided on: a masker of `first`, or the recipe of `proof`.
    masker: MaskerResults
    # None where a proof has come without the audit that led to it.
    first: AuditResults | None
    validation: AuditResults | None = None
    # The recipe's file, if it is at hand.
    recipe: str = ""

    @property
    def reviews(self) -> list[AuditResults]:
        return [results for results in (self.first, self.validation) if results]

    def frozen(self) -> list[tuple[RecordedVerdict, AnonymousOutcomes]]:
        """Of every masker with a verdict, starting with the one that is decided on."""
        judged = [masker for results in self.reviews for masker in results.maskers if masker.verdict()]
        nameless = {results: results.without_names() for results in self.reviews}
        order = dict.fromkeys([self.masker, *judged])
        return [_freeze(nameless[masker.results].maskers[masker.position]) for masker in order]


def _freeze(masker: MaskerResults) -> tuple[RecordedVerdict, AnonymousOutcomes]:
    verdict, evidence = masker.verdict(), AnonymousOutcomes.of(masker)
    assert verdict
    frozen = RecordedVerdict(
        audit=masker.audit.header.id,
        masker=masker.position,
        title=masker.title,
        settings=masker.settings.model_copy(update={"groupings": tuple(filter(None, masker.results.groupings))}),
        verdict=verdict.decision,
        figures=figures_of(verdict, masker.results.groupings),
        fingerprint=evidence.fingerprint(),
    )
    return frozen, evidence
