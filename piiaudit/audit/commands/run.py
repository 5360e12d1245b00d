"""This module is `piiaudit run`, which carries out a name audit."""

from piiaudit.audit.commands import inputs, real_messages
from piiaudit.commands import common, reading_options
from piiaudit.commands.common import drop_unset


@reading_options.reads(
    columns=reading_options.NAMES,
    template_reading=reading_options.TEMPLATES,
    message_reading=reading_options.MESSAGES_BESIDE_NAMES,
    redacted_reading=reading_options.REDACTED_OUTPUT,
)
def run(
    out: common.Out,
    masker: common.Maskers = None,
    masker_name: inputs.MaskerNames = None,
    title: inputs.Title = "",
    names: inputs.Names = None,
    templates: inputs.Templates = None,
    messages: real_messages.Messages = None,
    redacted: real_messages.Redacted = None,
    person_column: real_messages.PersonColumn = None,
    other_column: real_messages.OtherColumns = None,
    redacted_column: real_messages.RedactedColumn = None,
    redacted_join: real_messages.RedactedJoin = None,
    with_text: real_messages.WithText = False,
    possibly_visible: real_messages.PossiblyVisible = False,
    config: inputs.Config = None,
    variant: inputs.Variants = None,
    unit: inputs.Unit = None,
    per_group: inputs.PerGroup = None,
    per_name: inputs.PerName = None,
    seed: inputs.Seed = None,
    race_threshold: inputs.RaceThreshold = None,
    gender_threshold: inputs.GenderThreshold = None,
    matching: inputs.Matching = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    rule: inputs.Rule = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    closed_list: inputs.ClosedList = None,
    min_group: inputs.MinGroup = None,
    alpha: inputs.Alpha = None,
    tests: inputs.Tests = None,
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    no_names: inputs.NoNames = False,
    no_cache: common.NoCache = False,
    reuse: common.Reuse = False,
    yes: common.Yes = False,
    scheduler: common.Scheduler = None,
    *,
    columns: reading_options.Given,
    template_reading: reading_options.Given,
    message_reading: reading_options.Given,
    redacted_reading: reading_options.Given,
) -> None:
    """Audit maskers on names put into templates, or on your real messages, and write the results and the report."""
    from piiaudit.audit.as_written.preparation import PreparedAudit
    from piiaudit.audit.study import STUDY
    from piiaudit.audit.views.forecast import cannot_pass_warning
    from piiaudit.commands.execution import checked_folder, execute_run
    from piiaudit.commands.sanitised_messages import sanitising_messages
    from piiaudit.engine import result_files
    from piiaudit.engine.stored import MASKER_NAMES, NAME, RUN_OPTIONS, RunOptions

    common.check_reuse(reuse, no_cache)
    settings = drop_unset(
        groupings=by,
        threshold=threshold,
        rule=rule,
        min_group=min_group,
        alpha=alpha,
        tests=tests,
        count_labels=count_label,
        scope=scope,
        closed_list=closed_list,
    )
    if messages is None:
        inputs.share_encoding(columns, template_reading, names, templates)
    elif names:
        inputs.share_encoding(columns, message_reading, names, messages)
    else:
        message_reading = real_messages.take_plain_flags(columns, message_reading)
    source = drop_unset(
        reading=message_reading,
        person_column=person_column,
        other_columns=other_column,
        redacted=redacted,
        redacted_reading=redacted_reading | drop_unset(column=redacted_column, join=redacted_join),
    )
    options = drop_unset(
        names=names,
        templates=templates,
        template_reading=template_reading,
        maskers=masker,
        variants=variant,
        per_name=per_name,
        columns=columns,
        selection=drop_unset(
            race_threshold=race_threshold,
            gender_threshold=gender_threshold,
            unit=unit,
            per_group=per_group,
            seed=seed,
            matching=matching,
        ),
        settings=settings | drop_unset(policy=inputs.policy_options(max_gap, max_fnr, max_over_masking)),
    )
    file = inputs.read_setup_file(config)
    is_as_written = messages is not None or bool(file and file.setup.messages)
    folder = checked_folder(
        out,
        result_files.MESSAGE_AUDIT if is_as_written else result_files.AUDIT,
        [config, names, templates, messages, redacted, *(file.setup.sources() if file else ())],
        [*(masker or ()), *(file.setup.maskers if file else ())],
    )
    with sanitising_messages(with_names=not no_names):
        if is_as_written:
            options = real_messages.with_messages(options, messages, source)
            audit = real_messages.prepare(file, options, with_names=not no_names)
        else:
            real_messages.refuse_without_messages(source, with_text=with_text, possibly_visible=possibly_visible)
            audit = PreparedAudit(inputs.plan_from_options(file, options, with_names=not no_names))
        masker_names = inputs.masker_names_by_position(audit.plan, masker_name or [])
        if warning := cannot_pass_warning(audit.plan):
            common.warn([warning])
        inputs.confirm_sending(audit.plan, yes)
    with common.progress_bar() as progress:
        progress("Saving the audit", None)
        saved = audit.save(use_cache=not no_cache)
    del audit  # tens of megabytes in a large audit, which is read back from the store
    saved.put(NAME, " ".join(title.split()))
    saved.put(MASKER_NAMES, masker_names)
    saved.put(RUN_OPTIONS, RunOptions(with_text=with_text, possibly_visible=possibly_visible))
    execute_run(STUDY, saved, folder, reuse=reuse, with_names=not no_names, scheduler=scheduler)
