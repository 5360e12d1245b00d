"""This module is `piiaudit run`, which carries out a name audit."""

from piiaudit.audit.commands import inputs
from piiaudit.commands import common
from piiaudit.commands.common import drop_unset


def run(
    out: common.Out,
    masker: common.Maskers = None,
    names: inputs.Names = None,
    templates: inputs.Templates = None,
    template_column: inputs.TemplateColumn = None,
    template_sheet: inputs.TemplateSheet = None,
    config: inputs.Config = None,
    variant: inputs.Variants = None,
    unit: inputs.Unit = None,
    per_group: inputs.PerGroup = None,
    per_name: inputs.PerName = None,
    seed: inputs.Seed = None,
    race_threshold: inputs.RaceThreshold = None,
    gender_threshold: inputs.GenderThreshold = None,
    matching: inputs.Matching = None,
    sheet: inputs.Sheet = None,
    name_column: inputs.NameColumn = None,
    count_column: inputs.CountColumn = None,
    encoding: inputs.Encoding = None,
    header_row: inputs.HeaderRow = None,
    whole_lines: inputs.WholeLines = None,
    sections: inputs.Sections = None,
    keep_capitals: inputs.KeepCapitals = False,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    rule: inputs.Rule = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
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
) -> None:
    """Put the names into the templates, run the maskers, and write the results and the report."""
    from piiaudit.audit.creation import create_audit
    from piiaudit.audit.study import STUDY
    from piiaudit.audit.views.forecast import cannot_pass_warning
    from piiaudit.commands.execution import execute_run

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
    )
    encoding, template_encoding = inputs.file_encodings(encoding, names, templates)
    options = drop_unset(
        names=names,
        templates=templates,
        template_reading=drop_unset(text_column=template_column, sheet=template_sheet, encoding=template_encoding),
        maskers=masker,
        variants=variant,
        per_name=per_name,
        columns=inputs.column_options(
            keep_capitals,
            sheet=sheet,
            name=name_column,
            count=count_column,
            encoding=encoding,
            header_row=header_row,
            whole_lines=whole_lines,
            sections=sections,
        ),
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
    plan = inputs.plan_from_options(config, options, with_names=not no_names)
    if warning := cannot_pass_warning(plan):
        common.warn([warning])
    inputs.confirm_sending(plan, yes)
    saved = create_audit(plan, use_cache=not no_cache)
    del plan  # tens of megabytes in a large audit, which is read back from the store
    execute_run(STUDY, saved, out, reuse=reuse, with_names=not no_names, scheduler=scheduler)
