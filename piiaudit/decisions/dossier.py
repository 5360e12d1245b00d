"""What lies before a meeting: an audit, and perhaps the proof of its fix."""

from dataclasses import dataclass

from piiaudit.audit.results.audit_results import Review
from piiaudit.decisions.evidence import Evidence
from piiaudit.decisions.model import Frozen, figures_of


@dataclass(frozen=True, eq=False)
class Dossier:
    # What is decided on: a masker of `first`, or the recipe of `proof`.
    review: Review
    masker: int
    # None where a proof has come without the audit that led to it.
    first: Review | None
    proof: Review | None = None
    # The recipe's file, if it is at hand.
    recipe: str = ""

    @property
    def reviews(self) -> list[Review]:
        return [review for review in (self.first, self.proof) if review]

    def frozen(self) -> list[tuple[Frozen, Evidence]]:
        """Of every masker with a verdict, starting with the one that is decided on."""
        judged = [(review, masker) for review in self.reviews for masker in review.maskers if review.verdict(masker)]
        nameless = {review: review.without_names() for review in self.reviews}
        order = dict.fromkeys([(self.review, self.masker), *judged])
        return [_freeze(nameless[review], masker) for review, masker in order]


def _freeze(review: Review, masker: int) -> tuple[Frozen, Evidence]:
    verdict, evidence = review.verdict(masker), Evidence.of(review, masker)
    assert verdict
    frozen = Frozen(
        audit=review.audit.header.id,
        masker=masker,
        title=review.titles[masker],
        settings=review.settings.model_copy(update={"groupings": tuple(filter(None, review.groupings))}),
        verdict=verdict.decision,
        figures=figures_of(verdict, review.groupings),
        fingerprint=evidence.fingerprint(),
    )
    return frozen, evidence
