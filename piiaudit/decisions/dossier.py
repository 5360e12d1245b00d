"""What lies before a meeting: an audit, and perhaps the proof of its fix."""

from dataclasses import dataclass

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.decisions.evidence import AnonymousOutcomes
from piiaudit.decisions.model import RecordedVerdict, figures_of


@dataclass(frozen=True, eq=False)
class Dossier:
    # What is decided on: a masker of `first`, or the recipe of `proof`.
    results: AuditResults
    masker: int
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
        judged = [
            (results, masker) for results in self.reviews for masker in results.maskers if results.verdict(masker)
        ]
        nameless = {results: results.without_names() for results in self.reviews}
        order = dict.fromkeys([(self.results, self.masker), *judged])
        return [_freeze(nameless[results], masker) for results, masker in order]


def _freeze(results: AuditResults, masker: int) -> tuple[RecordedVerdict, AnonymousOutcomes]:
    verdict, evidence = results.verdict(masker), AnonymousOutcomes.of(results, masker)
    assert verdict
    frozen = RecordedVerdict(
        audit=results.audit.header.id,
        masker=masker,
        title=results.titles[masker],
        settings=results.settings.model_copy(update={"groupings": tuple(filter(None, results.groupings))}),
        verdict=verdict.decision,
        figures=figures_of(verdict, results.groupings),
        fingerprint=evidence.fingerprint(),
    )
    return frozen, evidence
