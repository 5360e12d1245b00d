"""Renders the HTML report that a meeting files."""

import altair as alt
import pandas as pd

from piiaudit.audit.files_with_names import ABOUT_NUMBERS, files_note
from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.views import (
    checks,
    findings,
    heatmap,
    many_groups,
    ranking,
    replies,
    report_exposure,
    significance,
    tables,
    template_notes,
    unit_and_scope,
    validation,
    verdicts,
)
from piiaudit.audit.views.caveats import MOST_NOTES, mixed_rules_warning, notes_under
from piiaudit.audit.views.method import limits, method_paragraphs
from piiaudit.audit.views.report_names import worst_names_section
from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.local_paths import without_folders
from piiaudit.presentation import charts
from piiaudit.presentation.costs import served_models
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import RULES, count, format_level, plural
from piiaudit.version import __version__

_MOST_REPLIES = 10
_MASKERS_PER_TABLE = 5


def fit_to_share(results: AuditResults, *, with_names: bool, with_text: bool) -> AuditResults:
    """Return the results that a file may be made from. Message text names people, so it goes with the names."""
    if not with_names:
        return results.without_names()
    return results if with_text else results.without_text()


def render_report(
    results: AuditResults, *, meeting_notes: str = "", with_names: bool = True, with_text: bool = False
) -> str:
    """Return the report as one HTML file.

    Without `with_names`, the user's names and sentences are left out. Real messages are quoted only `with_text`.
    """
    results = fit_to_share(results, with_names=with_names, with_text=with_text)
    audit = results.audit
    sections = report_exposure.answer_sections(results) if results.as_written else []
    sections += verdict_sections(results)
    if audit.header.validation:
        sections.append(fix_section(results))
    sections.append(_ranking_section(results))
    for by in results.groupings:
        sections.append(rates_section(results, by))
        sections += [_tests_section(masker, by) for masker in results.maskers if masker.name_test(by) is not None]
    sections += [_kinds_of_text_section(results, split) for split in results.splits]
    if results.with_names:
        sections.append(report_exposure.people_section(results) if results.as_written else worst_names_section(results))
    sections += [_unscored_section(masker) for masker in results.maskers if not masker.outcomes().scored.all()]
    sections += _closing_sections(results, meeting_notes)
    subtitle = (
        f"{audit.title}: {unit_and_scope.size_phrase(audit.plan)}. Run on {audit.header.created:%d %B %Y, %H:%M} UTC."
    )
    return render_document("Name-masking audit", subtitle, sections)


def verdict_sections(results: AuditResults, title: str = "Verdict") -> list[Section]:
    """Return the sections with the overall verdict, each masker's own, and the checks behind them."""
    paragraphs = [
        verdicts.overall_headline(results),
        unit_and_scope.basis_sentence(results),
        f"The policy: {verdicts.policy_sentence(results)}",
    ]
    # Limits picked after seeing the results weigh less, so the reader is told.
    changes = verdicts.describe_changed_settings(results, results.audit.setup.settings)
    if changes:
        paragraphs.append(f"Changed since the audit was set up: {changes}.")
    run_notes = verdicts.notes_on_the_run(results)

    sections = [Section(title, paragraphs + run_notes[:MOST_NOTES], folded=run_notes[MOST_NOTES:])]
    checks_by_masker = {}
    for masker in results.maskers:
        sections.append(_masker_verdict_section(masker))
        verdict = masker.verdict()
        if verdict is not None:
            checks_by_masker[masker.title] = checks.deciding_checks(results, verdict)
    if checks_by_masker:
        about = checks.about_checks(checks_by_masker.values())
        sections.append(Section("The checks behind the verdict", [about], tables=checks_by_masker))
    return sections


def _masker_verdict_section(masker: MaskerResults) -> Section:
    sentences = [verdicts.opening_sentences(masker), " ".join(verdicts.reasons(masker))]
    notes = notes_under(masker)
    paragraphs = [*filter(None, sentences), *notes.warnings, *notes.details]
    return Section(masker.title, paragraphs, badge=verdicts.label(masker), subsection=True, folded=notes.folded)


def fix_section(results: AuditResults) -> Section:
    """Return the section of a validation audit that sets the recipe beside the masker that it is to replace."""
    recipe = results.maskers[0]
    groupings_with_rates = [by for by in results.groupings if not recipe.rates(by).table.empty]
    notes = [many_groups.note(len(recipe.rates(by).table), many_groups.COLOURS) for by in groupings_with_rates]
    return Section(
        "Before and after the fix",
        validation.findings(results),
        charts=[_rates_chart(results, validation.chart_rates(results, by)) for by in groupings_with_rates],
        tables={"": validation.before_and_after(results)},
        small_print=[validation.small_print(results), *filter(None, notes)],
    )


def _rates_chart(results: AuditResults, rates: pd.DataFrame) -> alt.LayerChart:
    return charts.rate_bars(rates, limit=results.settings.policy.max_fnr, unit=results.unit)


def _ranking_section(results: AuditResults) -> Section:
    ranked = rank_maskers(results)
    table = ranking.table(ranked)
    small_print = ranking.small_print(ranked)
    if len(results.maskers) == 1:
        return Section("At a glance", tables={"": table}, small_print=small_print)

    paragraphs = [f"{ranking.headline(ranked)} {unit_and_scope.basis_sentence(results)}"]
    rule_note = ranking.rule_note(ranked, results)
    if rule_note:
        paragraphs.append(rule_note)
    by_caption = _split_to_fit_page(table)
    if ranked.pairs:
        by_caption["Every pair"] = ranking.pair_table(ranked)
    return Section("Choosing between the maskers", paragraphs, tables=by_caption, small_print=small_print)


def _split_to_fit_page(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split a table with a column for each masker into narrower ones, by caption. Each repeats the first column."""
    masker_columns = range(1, len(table.columns))
    by_caption = {}
    for offset in range(0, len(masker_columns), _MASKERS_PER_TABLE):
        columns = masker_columns[offset : offset + _MASKERS_PER_TABLE]
        caption = "" if offset == 0 else f"Continued, from masker {offset + 1}"
        by_caption[caption] = table.iloc[:, [0, *columns]]
    return by_caption


def rates_section(results: AuditResults, by: str) -> Section:
    """Return the section with every masker's miss rates for the groups of one grouping."""
    paragraphs = [findings.qualified_headline(masker, by) for masker in results.maskers]
    paragraphs.append(f"{unit_and_scope.basis_sentence(results)} {unit_and_scope.about_intervals(results)}")
    rules_note = mixed_rules_warning(results)
    if rules_note:
        paragraphs.append(rules_note)
    if note := many_groups.note(len(results.maskers[0].rates(by).table), many_groups.ROWS):
        paragraphs.append(f"{note} The tables have them all.")
    by_caption = {"Maskers": tables.masker_table(results, by)}
    for masker in results.maskers:
        by_caption[f"Groups: {masker.title}"] = tables.group_table(results, by, [masker]).drop(columns="Masker")
    return Section(
        f"Miss rates by {grouping_label(by)}" if by else "Miss rates",
        paragraphs,
        charts=_group_charts(results, by),
        tables=by_caption,
    )


def _group_charts(results: AuditResults, by: str) -> list[alt.LayerChart]:
    """Draw all maskers in one chart or, where the groups are many, a chart of each masker's worst ones."""
    rates = tables.chart_rates(results, by, results.maskers)
    if rates["group"].nunique() <= many_groups.COLOURS.groups:
        return [] if rates.empty else [_rates_chart(results, rates)]
    drawings = []
    for masker in results.maskers:
        ranked = tables.ranked_rates(masker, by, many_groups.groups_to_show(masker.rates(by).table, many_groups.ROWS))
        if not ranked.empty:
            bars = charts.rate_bars(ranked, limit=results.settings.policy.max_fnr, unit=results.unit, ranked=True)
            drawings.append(bars.properties(title=masker.title))
    return drawings


def _tests_section(masker: MaskerResults, by: str) -> Section:
    """Return the section on whether one masker's differences between groups could be luck."""
    ranked = masker.rates(by).ranked
    paragraphs = [f"{significance.name_test_title(masker)}: {significance.name_test_result(masker, by)}"]
    if not masker.results.as_written:
        title = significance.template_test_title(masker, by)
        paragraphs.append(f"{title}: {significance.template_test_result(masker, by)}")
    paragraphs += filter(
        None, [significance.disagreement(masker, by), many_groups.note(len(ranked), many_groups.HEATMAP)]
    )
    statistics = [significance.name_test_statistics(masker, by), significance.template_test_statistics(masker, by)]
    return Section(
        significance.headline(masker, by),
        paragraphs,
        charts=_pair_heatmaps(masker, by) if len(ranked) > 2 else [],
        subsection=True,
        small_print=[" ".join(statistics)],
    )


def _pair_heatmaps(masker: MaskerResults, by: str) -> list[alt.LayerChart]:
    groups = many_groups.groups_to_show(masker.rates(by).ranked, many_groups.HEATMAP)
    tests = {
        significance.name_test_title(masker): masker.name_test(by),
        significance.template_test_title(masker, by): masker.template_test(by),
    }
    heatmaps = []
    for title, test in tests.items():
        if test is None:
            continue
        chart = heatmap.pair_heatmap(test.pairs, by, masker.results.level, groups).properties(title=title)
        if len(groups) <= 4:  # two small ones fit side by side
            chart = chart.properties(width=215, height=30 * (len(groups) - 1))
        heatmaps.append(chart)
    return heatmaps


def _kinds_of_text_section(results: AuditResults, split: str) -> Section:
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    return Section(
        f"Miss rates by {split}",
        [template_notes.kinds_sentence(masker, split) for masker in scored],
        tables={masker.title: template_notes.kinds_table(masker, split, results.groupings[0]) for masker in scored},
    )


def _unscored_section(masker: MaskerResults) -> Section:
    by_caption = {}
    for by in masker.results.groupings:
        caption = f"By {grouping_label(by)}" if by else ""
        by_caption[caption] = replies.grouped_reasons(masker, by)
    examples = unscored.unscored_replies(masker, _MOST_REPLIES)
    if len(examples) > 0:
        opening = "Up to" if masker.audit.templates.text_withheld else "What it said, for up to"
        by_caption[f"{opening} {_MOST_REPLIES} of them. The workbook has more."] = examples
    about = "They count as neither hidden nor missed."
    return Section(f"Unscored {plural(masker.results.case_noun)}: {masker.title}", [about], tables=by_caption)


def _closing_sections(results: AuditResults, meeting_notes: str) -> list[Section]:
    sections = [
        Section("Notes of the meeting", [results.audit.shown_notes(meeting_notes).strip() or "None were taken."]),
        Section("Method", method_paragraphs(results)),
        Section("Limits of this audit", limits(results)),
        Section("Data sources", [*source_paragraphs(results), *_notes_on_what_is_left_out(results)]),
        Section("Record", tables={"": record_table(results)}),
    ]
    for masker in results.maskers:
        prompt = masker.record.prompt
        if prompt:
            sections.append(Section(f"The prompt of {masker.title}", verbatim=prompt, subsection=True))
    return sections


def _notes_on_what_is_left_out(results: AuditResults) -> list[str]:
    return [] if results.with_names else [ABOUT_NUMBERS, files_note()]


def source_paragraphs(results: AuditResults) -> list[str]:
    """Return the paragraphs on where the names and templates came from, and how they were read."""
    names = results.audit.names
    templates = results.audit.templates
    paragraphs = [f"Names: {names.title}. {names.source}"]
    if names.reading:
        paragraphs += names.reading.lines()
    paragraphs += [*names.notes, f"{_texts_heading(results)}: {templates.title}. {templates.source}", *templates.notes]
    if templates.unreviewed:
        paragraphs.append(template_notes.unreviewed_note(templates))
    return [without_folders(paragraph) for paragraph in paragraphs]


def _texts_heading(results: AuditResults) -> str:
    return "Messages" if results.as_written else "Templates"


def record_table(results: AuditResults) -> pd.DataFrame:
    """Return a table of what it takes to repeat the audit and to check its inputs."""
    audit = results.audit
    settings = results.settings
    rows = [("piiaudit", __version__)]
    if audit.header.id:
        rows.append(("Audit", audit.header.id))
    rows.append(("Run on", f"{audit.header.created:%Y-%m-%d %H:%M} UTC"))
    rows += [(masker.title, _describe_masker(masker.record)) for masker in results.maskers]
    rows += [
        ("Names, SHA-256", audit.plan.hashes["names"]),
        (f"{_texts_heading(results)}, SHA-256", audit.plan.hashes["templates"]),
        ("Question", "Who is still named?" if results.as_written else unit_and_scope.QUESTIONS[results.unit]),
        ("Size", unit_and_scope.size_phrase(audit.plan)),
        ("The results apply to", unit_and_scope.scopes(audit.plan.as_written)[settings.scope]),
        ("Seed", str(audit.setup.selection.seed)),
        ("Score threshold", f"{settings.threshold:g}"),
        ("A name counts as hidden", RULES[settings.rule]),
    ]
    if settings.closed_list:
        rows.append(("The list", "Closed: the verdict applies only to the people on it"))
    if settings.count_labels:
        rows.append(("Also counted as a person", ", ".join(settings.count_labels)))
    rows += [
        ("Minimum group size", count(settings.min_group, results.unit)),
        ("Significance level", f"{settings.alpha:g}; {format_level(results.level)} after Bonferroni's correction"),
    ]
    return pd.DataFrame(rows, columns=["Item", "Value"])


def _describe_masker(masker: MaskerRecord) -> str:
    """Say exactly what was run: its model, version and options, and the models that its server named."""
    identity = masker.identity
    if identity is None:
        facts = [masker.title, "not run"]
    else:
        facts = [masker.title, f"{identity.kind}: {identity.model}", f"version {identity.version or 'not given'}"]
        facts += [f"{key} = {value}" for key, value in identity.options.items()]
    models = served_models(masker)
    if models:
        facts.append(f"the server says that it used {', '.join(models)}")
    return "; ".join(facts)
