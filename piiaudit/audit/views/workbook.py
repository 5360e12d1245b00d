"""An audit's tables as an Excel workbook, with numbers as numbers and rates as fractions."""

import pandas as pd

from piiaudit.audit.results import unscored, word_meanings
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.explanations import by_template
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.views import heatmap, replies, report, tables, validation, verdicts, workbook_headings
from piiaudit.audit.views import ranking as choosing
from piiaudit.audit.views.caveats import caveats, details
from piiaudit.audit.views.unit_and_scope import basis
from piiaudit.corpus.catalog import TEMPLATE_SETS
from piiaudit.corpus.templates import show_template
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.spreadsheet import to_excel

_REPLIES = 1_000


def render_workbook(results: AuditResults, *, meeting_notes: str = "", with_names: bool = True) -> bytes:
    results = results if with_names else results.without_names()
    parts: dict[str, list[pd.DataFrame]] = {}

    def add(sheet: str, table: pd.DataFrame, **first: str) -> None:
        parts.setdefault(sheet, []).append(table.assign(**first)[[*first, *table.columns]])

    wordings = pd.Series(map(show_template, results.audit.templates.templates))
    for masker in results.maskers:
        title = masker.title
        verdict, outcomes = masker.verdict(), masker.outcomes()
        notes = filter(None, [reuse_note(masker.record), *caveats(masker), *details(masker)])
        figures = {
            "verdict": verdicts.label(masker),
            "fnr": outcomes.fnr,
            "over_masking": outcomes.over_masking,
        }
        words = {"finding": f"{verdicts.lead(masker)} {basis(results)}", "notes": " ".join(notes)}
        add("Verdicts", pd.DataFrame([figures | words]), masker=title)
        if len(variants := masker.variants()):
            add("Variants", variants[["variant", *variants.columns.drop(["group", "variant"])]], masker=title)
        if verdict:
            add("Checks", verdicts.checks_table(verdict.checks, results.unit), Masker=title)
        for by in results.groupings:
            rates = masker.rates(by)
            by_name, across_templates = masker.name_test(by), masker.template_test(by)
            add(
                "Groups",
                tables.labelled(tables.with_people(results, rates.table, by), by, results.unit),
                masker=title,
                by=by,
            )
            tests = {"gap": rates.gap, "fned": rates.fned, "level": results.level}
            if by_name:
                tests |= {
                    "welch_statistic" if by_name.shuffled else "widest_pair_t": by_name.statistic,
                    "name_test_p": by_name.p,
                }
                add("Pairs across names", by_name.pairs, masker=title, by=by)
            if across_templates:
                name = across_templates.name
                tests |= {f"{name}_statistic": across_templates.statistic, f"{name}_p": across_templates.p}
                if len(rates.ranked) <= heatmap.MOST_GROUPS:
                    add("Pairs across templates", across_templates.pairs, masker=title, by=by)
            add("Gaps and tests", pd.DataFrame([tests]), masker=title, by=by)
            for heading in results.splits:
                kinds = masker.by_kind(heading, by)
                add("Kinds of text", tables.labelled(kinds, by, results.unit), masker=title, by=by, split=heading)
            if not outcomes.scored.all():
                add("Unscored", replies.reason_table(masker, by), Masker=title, By=by)
        if len(said := unscored.replies(masker, _REPLIES)):
            add("Unscored replies", said, Masker=title)
        if prompt := replies.shown_prompt(masker):
            # A row a line, since a cell has a limit.
            add("Prompts", pd.DataFrame({"prompt": prompt.splitlines()}), masker=title)
        templates = by_template(outcomes)
        if results.with_names or results.audit.setup.templates in TEMPLATE_SETS:
            templates["text"] = (templates["template"] - 1).map(wordings)
        add("Templates", templates, masker=title)
        if results.with_names and results.unit == "person":
            add("Names", _marked(tables.exposure_table(masker)), Masker=title)
    if results.audit.header.validation:
        add("Before and after", validation.before_and_after(results))
    compared = rank_maskers(results)
    add("Choosing", choosing.figures(compared))
    if compared.pairs:
        add("Pairs of maskers", choosing.pair_figures(compared))
    sheets = {sheet: pd.concat(found, ignore_index=True) for sheet, found in parts.items()}
    if results.with_names and results.unit == "name":
        sheets["Names"] = _marked(tables.name_table(results, "{}"))
    extra = [
        ("Policy", verdicts.policy_sentence(results)),
        ("Notes of the meeting", report.filed_notes(results, meeting_notes)),
        ("Format", "1"),
    ]
    sheets["Record"] = pd.concat([report.record(results), pd.DataFrame(extra, columns=["Item", "Value"])])
    return to_excel(sheets | {"Headings": workbook_headings.explained(sheets, results)})


def _marked(names: pd.DataFrame) -> pd.DataFrame:
    return tables.with_meanings(names, word_meanings.meanings(names["Name"]))
