"""Takes the names out of what the audit of a fix records of the audit and the attempts before it."""

from piiaudit.audit.sanitising.labels import GroupLabels
from piiaudit.audit.validation_record import Attempt, OriginalResult, TrainedModelRecord, ValidationRecord
from piiaudit.presentation.numbering import Numbering


def history_without_names(record: ValidationRecord, labels: GroupLabels, numbering: Numbering) -> ValidationRecord:
    """Return the record as it may be shown. The earlier rates are kept only for the groups that this audit has."""
    before = record.before
    groups = {by: labels.groups(by) for by in dict.fromkeys(rate.by for rate in before.rates)}
    rates = [
        rate.model_copy(update={"by": labels.grouping(rate.by), "group": groups[rate.by][rate.group]})
        for rate in before.rates
        if rate.group in groups[rate.by]
    ]
    original = OriginalResult(
        **before.model_dump(include={"audit", "position", "verdict", "over_masking", "other_people_fnr", "exposure"}),
        settings=labels.settings(before.settings),
        masker=numbering.id("Masker before the fix", before.masker, "the earlier masker"),
        rates=tuple(rates),
    )
    attempts = [
        Attempt(
            **attempt.model_dump(include={"id", "created", "verdict"}),
            recipe=numbering.sentence(attempt.recipe),
            settings=labels.settings(attempt.settings),
        )
        for attempt in record.earlier
    ]
    return ValidationRecord(
        before=original,
        recipe=numbering.sentence(record.recipe),
        recipes_tried=record.recipes_tried,
        notes=tuple(map(numbering.sentence, record.notes)),
        earlier=tuple(attempts),
        has_deny_list=record.has_deny_list,
        unmeasured_over_masking=record.unmeasured_over_masking,
        module_check=record.without_module_error().module_check,
        trained_model=_model_without_names(record.trained_model, numbering) if record.trained_model else None,
    )


def _model_without_names(model: TrainedModelRecord, numbering: Numbering) -> TrainedModelRecord:
    real_text = model.real_text
    if real_text and real_text.audited_title:
        title = numbering.id("Masker before the fix", real_text.audited_title, "the earlier masker")
        real_text = real_text.model_copy(update={"audited_title": title})
    return TrainedModelRecord(from_messages=model.from_messages, real_text=real_text)
