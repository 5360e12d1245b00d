"""Defines an audit without names, from which every file without names is made."""

import copy
from dataclasses import replace

import pandas as pd

from piiaudit.audit import withholding
from piiaudit.audit.audit_file import AuditFile, AuditHeader
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.sanitising import notes
from piiaudit.audit.sanitising.history import history_without_names
from piiaudit.audit.sanitising.plans import sanitised_plan
from piiaudit.audit.scoring.detections import Detections
from piiaudit.engine.stored import MaskerRecord, Status
from piiaudit.presentation.sanitising import sanitised_maskers


class SanitisedAudit(Audit):
    """An audit with the same figures as another, but with nothing that is not known to be harmless.

    Its names, its own text and its maskers' replies are gone. The user's other values are kept or numbered.
    """

    def __init__(self, audit: Audit) -> None:
        self._named = audit
        own = audit.header
        earlier_rates = own.validation.before.rates if own.validation else ()
        self.plan, self.labels, self.numbering = sanitised_plan(audit.plan, earlier_rates)
        # The scoring is taken over, since it cannot be done again without the text.
        self.layout = copy.copy(audit.layout)
        self.layout.plan = self.plan
        self.lock = audit.lock
        with audit.lock:
            records = sanitised_maskers(audit.maskers)
            maskers = [self.numbering.masker(record, number) for number, record in enumerate(records, 1)]
            named_detections = [audit.detections(position) for position in range(len(records))]
            # In the order of the alphabet, so that a label's number does not depend on which answer came first.
            for label in sorted({label for detections in named_detections for label in detections.labels}):
                self.numbering.span_label(label)
            self._detections = list(map(self._without_names, named_detections))
            self.serial = audit.serial
        maskers = list(map(self._with_second_answers, maskers, records))
        run_notes = tuple(map(self.numbering.sentence, audit.status.notes))
        self.status = Status(state=audit.status.state, notes=run_notes)
        self.header = AuditHeader(
            plan=self.plan,
            maskers=maskers,
            created=own.created,
            settings=self.labels.settings(own.settings),
            run_notes=run_notes,
            id=own.id,
            validation=history_without_names(own.validation, self.labels, self.numbering) if own.validation else None,
            listed=own.listed,
            name=self.numbering.title(self.shown_notes(own.name)),
            masker_names={position: name for position, name in own.masker_names.items() if self._is_harmless(name)},
        )
        self.source = AuditFile(self.header, [])

    def _is_harmless(self, name: str) -> bool:
        """Say whether the user's name for a masker may be shown. Otherwise the masker goes by its usual one."""
        return self.numbering.title(self.shown_notes(name)) == name

    def _without_names(self, detections: Detections) -> Detections:
        failures = withholding.failures_without_text(detections)
        return detections.copy_for(self.layout, failures, self.numbering.span_label)

    def _with_second_answers(self, shown: MaskerRecord, record: MaskerRecord) -> MaskerRecord:
        second = withholding.second_detections(self._named.layout, record)
        shown = replace(shown, second_answers=record.second_answers)
        return withholding.without_second_texts(shown, self._without_names(second) if second else None)

    @property
    def named(self) -> Audit:
        """Return the audit that this one was made from."""
        return self._named

    def shown_sentence(self, sentence: str) -> str:
        """Return a sentence that was put together from the named audit, without what it quotes of the user's."""
        return self.numbering.sentence(sentence)

    def shown_notes(self, text: str) -> str:
        """Return what somebody has typed, without the audit's people."""
        return notes.notes_without_names(text, self._named.header, self.numbering)

    def names_in(self, text: str) -> list[str]:
        """Return the names that `shown_notes` takes out of a text, as they are spelt there."""
        ranges = notes.names_in(text, self._named.header, self.numbering)
        return list(dict.fromkeys(text[start:end] for start, end in ranges))

    def private_words_in(self, text: str) -> list[str]:
        """Return the names and the numbered values in a text, for another audit that gets the same notes."""
        values = [entry.value for entry in self.numbering.key if entry.value.casefold() in text.casefold()]
        return [*self.names_in(text), *values]

    def key(self) -> pd.DataFrame:
        """Return what each number stands for. This holds names."""
        return pd.DataFrame(self.numbering.key, columns=["What", "Shown as", "Stands for"])
