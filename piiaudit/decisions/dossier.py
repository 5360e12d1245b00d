"""Gathers what lies before a meeting: an audit, and perhaps the validation of its fix."""

from dataclasses import dataclass

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.decisions.evidence import AnonymousObservations
from piiaudit.decisions.model import RecordedVerdict, recorded_checks
from piiaudit.maskers.recipe.file import DENY_LIST, FILE_NAME, Part, Recipe, parse_recipe
from piiaudit.maskers.registry import without_paths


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

    def fit_to_file(self) -> "Dossier":
        """Return the same dossier without names, which also means without the user's text and local paths."""
        if not self.masker.results.with_names:
            return self
        sanitised = {results: results.without_names() for results in self.audits}
        validation = sanitised[self.validation] if self.validation else None
        return Dossier(
            masker=sanitised[self.masker.results].maskers[self.masker.position],
            original=sanitised[self.original] if self.original else None,
            validation=validation,
            recipe=_recipe_without_names(self.recipe, validation) if validation and self.recipe else "",
        )

    def shown_notes(self, text: str) -> str:
        """Return what was typed into a decision, as the dossier's audits may show it."""
        for results in self.audits:
            text = results.audit.shown_notes(text)
        return text

    def snapshot(self) -> list[tuple[RecordedVerdict, AnonymousObservations]]:
        """Return the verdict and the evidence of every masker that has a verdict, the one decided on first."""
        dossier = self.fit_to_file()
        judged = [masker for results in dossier.audits for masker in results.maskers if masker.verdict()]
        return [_snapshot_of(masker) for masker in dict.fromkeys([dossier.masker, *judged])]


def _recipe_without_names(recipe_toml: str, validation: AuditResults) -> str:
    assert isinstance(validation.audit, SanitisedAudit)
    numbering = validation.audit.numbering
    recipe = parse_recipe(recipe_toml, FILE_NAME)
    parts = []
    for number, part in enumerate(recipe.parts, 1):
        labels = tuple(map(numbering.span_label, part.labels)) if isinstance(part.labels, tuple) else part.labels
        spec = numbering.spec(without_paths(part.masker), f"part-{number}")
        parts.append(Part(masker=spec, labels=labels, threshold=part.threshold))
    return Recipe(
        title=validation.maskers[0].record.title,
        whole_words=recipe.whole_words,
        deny_list=DENY_LIST if recipe.deny_list else (),
        parts=tuple(parts),
    ).to_toml()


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
