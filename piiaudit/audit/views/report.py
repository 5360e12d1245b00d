"""The report that a meeting files."""

import pandas as pd

from piiaudit.audit.results import anonymity, unscored, word_meanings
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.views import (
    findings,
    heatmap,
    replies,
    tables,
    template_notes,
    unit_and_scope,
    validation,
    verdicts,
)
from piiaudit.audit.views import ranking as choosing
from piiaudit.audit.views.caveats import caveats, details, mixed_rules
from piiaudit.audit.views.method import limits, method_paragraphs
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.presentation import charts
from piiaudit.presentation.costs import served_models
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.sanitising import without_folders
from piiaudit.presentation.wording import RULES, count, level, percent, plural
from piiaudit.version import __version__

_WORST_NAMES = 15
_REPLIES = 10
_MASKERS_A_TABLE = 5
_WORDNET = "The last column has the name's commonest meaning other than a person in WordNet, a dictionary of English."
_NO_WORDNET = (
    "Names that are also ordinary words are not marked, because WordNet is not on this machine. The app's Names page "
    "downloads it, as does `piiaudit probe NAME --senses`."
)
WITHOUT_NAMES = (
    "Names, identifiers and sentences are left out of the report, the workbook and summary.json, and a group that "
    "could point at a person is numbered. audit.piiaudit, outcomes.csv and setup.toml do hold the names."
)


def render_report(results: AuditResults, *, meeting_notes: str = "", with_names: bool = True) -> str:
    audit, results = results.audit, results if with_names else results.without_names()
    subtitle = f"{audit.title}: {unit_and_scope.size(audit.plan)}. Run on {audit.header.created:%d %B %Y, %H:%M} UTC."
    sections = [
        *verdict_sections(results),
        *([fix_section(results)] if audit.header.validation else []),
        _choosing(results),
        *(section for by in results.groupings for section in _grouping(results, by)),
        *(_kinds_of_text(results, heading) for heading in results.splits),
        *([_worst_names(results)] if results.with_names else []),
        *(_unscored(masker) for masker in results.maskers if not masker.outcomes().scored.all()),
        Section("Notes of the meeting", [filed_notes(results, meeting_notes).strip() or "None were taken."]),
        Section("Method", method_paragraphs(results)),
        Section("Limits of this audit", limits(results)),
        Section("Data sources", sources(results)),
        Section("Record", tables={"": record(results)}),
        *(
            Section(f"The prompt of {masker.title}", verbatim=prompt, subsection=True)
            for masker in results.maskers
            if (prompt := replies.shown_prompt(masker))
        ),
    ]
    return render_document("Name-masking audit", subtitle, sections)


def verdict_sections(results: AuditResults, title: str = "Verdict") -> list[Section]:
    sections = [
        Section(
            title,
            [
                verdicts.overall_headline(results),
                unit_and_scope.basis(results),
                f"The policy: {verdicts.policy_sentence(results)}",
                *_changed_settings(results),
                *results.notes,
                *filter(None, (reuse_note(masker.record) for masker in results.maskers)),
            ],
        )
    ]
    checks = {}
    for masker in results.maskers:
        verdict = masker.verdict()
        said = [verdicts.lead(masker), *(verdicts.reasons(results, verdict) if verdict else ())]
        sections.append(
            Section(
                masker.title,
                [" ".join(said), *caveats(masker), *details(masker)],
                badge=verdicts.label(masker),
                subsection=True,
            )
        )
        if verdict and verdict.checks:
            checks[masker.title] = verdicts.deciding_checks(results, verdict)
    about = "For each limit, the check that comes closest to breaking it. The intervals hold together at 95%."
    return sections + [Section("The checks behind the verdict", [about], tables=checks)] * bool(checks)


def fix_section(results: AuditResults) -> Section:
    limit = results.settings.policy.max_fnr
    drawn = [validation.chart_rates(results, by) for by in results.groupings if len(results.maskers[0].rates(by).table)]
    return Section(
        "Before and after the fix",
        validation.findings(results),
        [charts.rate_bars(rates, limit=limit, unit=results.unit) for rates in drawn],
        {"": validation.before_and_after(results)},
        small_print=[validation.small_print(results)],
    )


def _choosing(results: AuditResults) -> Section:
    found = rank_maskers(results)
    table, notes = choosing.table(found), [*filter(None, [choosing.rule_note(found, results)])]
    if len(results.maskers) == 1:
        return Section("At a glance", tables={"": table}, small_print=choosing.small_print(found))
    parts = {
        f"Continued, from masker {start}" if start > 1 else "": table.iloc[
            :, [0, *range(start, min(start + _MASKERS_A_TABLE, table.shape[1]))]
        ]
        for start in range(1, table.shape[1], _MASKERS_A_TABLE)
    }
    return Section(
        "Choosing between the maskers",
        [f"{choosing.headline(found)} {unit_and_scope.basis(results)}", *notes],
        tables=parts | ({"Every pair": choosing.pair_table(found)} if found.pairs else {}),
        small_print=choosing.small_print(found),
    )


def _unscored(masker: MaskerResults) -> Section:
    found = {
        f"By {grouping_label(by)}" if by else "": replies.grouped_reasons(masker, by) for by in masker.results.groupings
    }
    if len(some := unscored.replies(masker, _REPLIES)):
        found[f"What it said, for up to {_REPLIES} of them. The workbook has more."] = some
    about = "They count as neither hidden nor missed."
    return Section(f"Unscored sentences: {masker.title}", [about], tables=found)


def _changed_settings(results: AuditResults) -> list[str]:
    """Limits picked after seeing the results weigh less, so the reader is told."""
    changes = verdicts.changes(results, results.audit.setup.settings)
    return [f"Changed after the audit was set up: {changes}."] if changes else []


def filed_notes(results: AuditResults, notes: str) -> str:
    return notes if results.with_names else anonymity.blanked(results.audit.plan, notes)


def rates_section(results: AuditResults, by: str) -> Section:
    rates = tables.chart_rates(results, by, results.maskers)
    by_masker = {
        f"Groups: {masker.title}": tables.group_table(results, by, [masker]).drop(columns="Masker")
        for masker in results.maskers
    }
    return Section(
        f"Miss rates by {grouping_label(by)}" if by else "Miss rates",
        [
            *(findings.qualified_headline(masker, by) for masker in results.maskers),
            f"{unit_and_scope.basis(results)} Lines show 95% intervals.",
            *filter(None, [mixed_rules(results)]),
        ],
        [charts.rate_bars(rates, limit=results.settings.policy.max_fnr, unit=results.unit)] if len(rates) else [],
        {"Maskers": tables.masker_table(results, by), **by_masker},
    )


def _grouping(results: AuditResults, by: str) -> list[Section]:
    sections = [rates_section(results, by)]
    for masker in results.maskers:
        by_name, by_template = masker.name_test(by), masker.template_test(by)
        if by_name is None:
            continue
        groups = len(masker.rates(by).ranked)
        readable = groups <= heatmap.MOST_GROUPS
        drawn = {f"Across {plural(results.unit)} (Games-Howell)": by_name, "Across templates (Nemenyi)": by_template}
        paragraphs = [
            f"Across {plural(results.unit)}: {findings.plain_name_test(masker, by)}",
            f"Across templates: {findings.plain_template_test(masker, by, pairs=readable)}",
            *filter(None, [findings.disagreement(masker, by)]),
        ]
        size = {"width": 215, "height": 30 * (groups - 1)} if groups <= 4 else {}  # two small ones fit side by side
        maps = [
            heatmap.pair_heatmap(test.pairs, by, results.level).properties(title=title, **size)
            for title, test in drawn.items()
            if test and readable and groups > 2
        ]
        tests = f"{findings.name_test_sentence(masker, by)} {findings.template_test_sentence(masker, by)}"
        headline = findings.significance_headline(masker, by)
        sections.append(Section(headline, paragraphs, maps, subsection=True, small_print=[tests]))
    return sections


def _kinds_of_text(results: AuditResults, heading: str) -> Section:
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    return Section(
        f"Miss rates by {heading}",
        [template_notes.kinds_sentence(masker, heading) for masker in scored],
        tables={masker.title: template_notes.kinds_table(masker, heading, results.groupings[0]) for masker in scored},
    )


def _most_exposing(results: AuditResults) -> Section:
    found = {}
    for masker in results.maskers:
        table = tables.exposure_table(masker).head(_WORST_NAMES)
        if len(table := table[table["People exposed"] > 0]):
            shown = {"People exposed": "{:,.10g}".format, "People": "{:,.0f}".format, "Miss rate": percent}
            found[masker.title] = table.assign(**{column: table[column].map(show) for column, show in shown.items()})
    about = "Of the names tested: each one's bearers times its miss rate, which is rough where its sentences are few."
    return _names_section("Names that expose the most people", about, found)


def _worst_names(results: AuditResults) -> Section:
    if results.unit == "person":
        return _most_exposing(results)
    table, maskers = tables.name_table(results), len(results.maskers)
    rates = table.iloc[:, -maskers:]
    worst = table.loc[rates.mean(axis=1)[lambda mean: mean > 0].nlargest(_WORST_NAMES).index]
    worst = worst.assign(**{column: worst[column].map(percent) for column in rates})
    about = f"Each name's miss rate over its {count(results.audit.plan.per_name, 'template')}."
    return _names_section("Names missed most often", about, {"": worst} if len(worst) else {})


def _names_section(title: str, about: str, found: dict[str, pd.DataFrame]) -> Section:
    if not found:
        return Section(title, ["No name was missed."])
    meanings = {caption: word_meanings.meanings(table["Name"]) for caption, table in found.items()}
    if any(marks is None for marks in meanings.values()):
        return Section(title, [about], tables=found, small_print=[_NO_WORDNET])
    marked = {caption: tables.with_meanings(table, meanings[caption]) for caption, table in found.items()}
    return Section(title, [about], tables=marked, small_print=[_WORDNET], filter_by=word_meanings.HEADING)


def sources(results: AuditResults) -> list[str]:
    names, templates = results.audit.names, results.audit.templates
    said = [
        f"Names: {names.title}. {names.source}",
        *(names.reading.lines(results.with_names) if names.reading else ()),
        *(
            names.notes if results.with_names or results.audit.setup.names in NAME_SETS else ()
        ),  # notes can quote the file
        f"Templates: {templates.title}. {templates.source}",
        *(templates.notes if results.with_names else ()),
        *filter(None, [template_notes.unreviewed(templates)]),
    ]
    return [*map(without_folders, said), *[WITHOUT_NAMES] * (not results.with_names)]


def record(results: AuditResults) -> pd.DataFrame:
    """What it takes to repeat the audit and to check its inputs."""
    audit, settings = results.audit, results.settings
    rows = [
        ("piiaudit", __version__),
        *[("Audit", audit.header.id)] * bool(audit.header.id),
        ("Run on", f"{audit.header.created:%Y-%m-%d %H:%M} UTC"),
    ]
    for masker in results.maskers:
        identity = masker.record.identity
        details = ["not run"]
        if identity:
            details = [f"{identity.kind}: {identity.model}", f"version {identity.version or 'not given'}"]
        options = [f"{key} = {value}" for key, value in identity.options.items()] if identity else []
        served = (
            [f"the server says that it used {', '.join(models)}"] if (models := served_models(masker.record)) else []
        )
        rows.append((masker.record.title, "; ".join([*details, *options, *served])))
    rows += [
        ("Names, SHA-256", audit.plan.hashes["names"]),
        ("Templates, SHA-256", audit.plan.hashes["templates"]),
        ("Question", unit_and_scope.QUESTIONS[results.unit]),
        ("Size", unit_and_scope.size(audit.plan)),
        ("The results speak for", unit_and_scope.SCOPES[settings.scope]),
        ("Seed", str(audit.setup.selection.seed)),
        ("Score threshold", f"{settings.threshold:g}"),
        ("A name counts as hidden", RULES[settings.rule]),
        *[("Also counted as a person", ", ".join(settings.count_labels))] * bool(settings.count_labels),
        ("Minimum group size", count(settings.min_group, results.unit)),
        ("Significance level", f"{settings.alpha:g}; {level(results.level)} after Bonferroni's correction"),
    ]
    return pd.DataFrame(rows, columns=["Item", "Value"])
