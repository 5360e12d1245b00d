"""Renders an audit's tables as an Excel workbook, with numbers as numbers and rates as fractions."""

import pandas as pd

from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.results import unscored, word_meanings
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.explanations import by_template
from piiaudit.audit.results.exposure import cases_by_message
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.views import (
    checks,
    exposure,
    ranking,
    replies,
    report,
    report_exposure,
    tables,
    validation,
    verdicts,
    workbook_headings,
)
from piiaudit.audit.views.caveats import caveats, details
from piiaudit.audit.views.many_groups import pairs_to_list
from piiaudit.audit.views.unit_and_scope import basis_sentence
from piiaudit.corpus.model import Template
from piiaudit.corpus.slots import find_slots
from piiaudit.corpus.template_syntax import show_template
from piiaudit.presentation.excerpts import excerpt
from piiaudit.presentation.spreadsheet import to_excel

_MOST_REPLIES = 1_000
# For real messages, of which there can be very many. outcomes.csv has every case.
_MOST_NAMES = 5_000
_MOST_MESSAGES = 1_000


class _Sheets:
    """Collects the tables that make up each sheet. Sheets come in the order in which they are first added to."""

    def __init__(self) -> None:
        self._parts: dict[str, list[pd.DataFrame]] = {}

    def add(self, sheet: str, table: pd.DataFrame, **leading_columns: str) -> None:
        """Append a table's rows to a sheet, after columns that say which masker or grouping they are about."""
        labelled = table.assign(**leading_columns)[[*leading_columns, *table.columns]]
        self._parts.setdefault(sheet, []).append(labelled)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {sheet: pd.concat(parts, ignore_index=True) for sheet, parts in self._parts.items()}


def render_workbook(
    results: AuditResults, *, meeting_notes: str = "", with_names: bool = True, with_text: bool = False
) -> bytes:
    """Return the workbook as the bytes of an .xlsx file.

    Without `with_names`, the user's names are left out. Real messages are quoted only `with_text`.
    """
    results = report.fit_to_share(results, with_names=with_names, with_text=with_text)
    sheets = _Sheets()
    for masker in results.maskers:
        _add_masker(sheets, masker)
    if results.audit.header.validation:
        sheets.add("Before and after", validation.before_and_after(results))
    ranked = rank_maskers(results)
    sheets.add("Choosing", ranking.figures(ranked))
    if ranked.pairs:
        sheets.add("Pairs of maskers", ranking.pair_figures(ranked))

    by_title = sheets.tables()
    if results.with_names and results.unit == "name":
        by_title["Names"] = _with_word_meanings(tables.name_table(results, heading="{}"))
    by_title["Record"] = _record(results, meeting_notes)
    by_title["Headings"] = workbook_headings.explain_headings(by_title, results)
    return to_excel(by_title)


def _add_masker(sheets: _Sheets, masker: MaskerResults) -> None:
    _add_verdict(sheets, masker)
    for by in masker.results.groupings:
        _add_grouping(sheets, masker, by)
    _add_replies_and_prompt(sheets, masker)
    if masker.results.as_written:
        _add_people_and_messages(sheets, masker)
        return
    sheets.add("Templates", _template_rates(masker), masker=masker.title)
    if masker.results.with_names and masker.unit == "person":
        sheets.add("Names", _with_word_meanings(tables.missed_people_table(masker)), Masker=masker.title)


def _add_people_and_messages(sheets: _Sheets, masker: MaskerResults) -> None:
    """Add who is still named in real messages: by group and, if names may be shown, by person and by message."""
    for by in masker.results.groupings:
        groups = exposure.group_rows(masker, by)[["group", "people", "exposed", "unknown"]]
        sheets.add("Exposed", groups.rename(columns={"unknown": "exposure_unknown"}), masker=masker.title, by=by)
    if not masker.results.with_names:
        return
    people = exposure.people_table(masker.outcomes(), masker.results.groupings[0]).head(_MOST_NAMES)
    sheets.add("Names", _with_word_meanings(people), Masker=masker.title)
    messages = cases_by_message(masker.outcomes()).head(_MOST_MESSAGES).rename(columns={"people": "named"})
    messages.insert(0, "message", [masker.audit.templates.templates[number].label for number in messages.index])
    sheets.add("Messages", messages, masker=masker.title)
    if masker.audit.holds_messages:
        sheets.add("Passages", report_exposure.passage_table(masker, _MOST_MESSAGES), Masker=masker.title)


def _add_verdict(sheets: _Sheets, masker: MaskerResults) -> None:
    reasons = verdicts.reasons(masker)
    notes = [verdicts.reuse_sentence(masker), *caveats(masker), *details(masker)]
    row = {
        "verdict": verdicts.label(masker),
        "fnr": masker.outcomes().fnr,
        "over_masking": masker.outcomes().over_masking,
        "finding": " ".join([verdicts.finding_in_full(masker), *reasons, basis_sentence(masker.results)]),
        "notes": " ".join(note for note in notes if note),
    }
    sheets.add("Verdicts", pd.DataFrame([row]), masker=masker.title)
    variants = masker.variants()
    if not variants.empty:
        columns = ["variant", *variants.columns.drop(["group", "variant"])]
        sheets.add("Variants", variants[columns], masker=masker.title)
    verdict = masker.verdict()
    if verdict is not None:
        sheets.add("Checks", checks.all_checks_table(masker.results, verdict), Masker=masker.title)


def _add_grouping(sheets: _Sheets, masker: MaskerResults, by: str) -> None:
    rates = tables.with_people(masker.results, masker.rates(by).table, by)
    sheets.add("Groups", tables.with_group_labels(rates, by, masker.unit), masker=masker.title, by=by)
    _add_tests(sheets, masker, by)
    for split in masker.results.splits:
        kinds = tables.with_group_labels(masker.by_kind(split, by), by, masker.unit)
        if masker.results.as_written:
            kinds = kinds.rename(columns={"templates": "messages"})
        sheets.add("Kinds of text", kinds, masker=masker.title, by=by, split=split)
    if not masker.outcomes().scored.all():
        sheets.add("Unscored", replies.reason_table(masker, by), Masker=masker.title, By=by)


def _add_tests(sheets: _Sheets, masker: MaskerResults, by: str) -> None:
    rates = masker.rates(by)
    row = {"gap": rates.gap, "fned": rates.fned, "level": masker.results.level}
    name_test = masker.name_test(by)
    if name_test is not None:
        statistic_heading = "welch_statistic" if name_test.shuffled else "widest_pair_t"
        row[statistic_heading] = name_test.statistic
        row["name_test_p"] = name_test.p
        sheets.add("Pairs across names", pairs_to_list(name_test.pairs, masker, by), masker=masker.title, by=by)
    template_test = masker.template_test(by)
    if template_test is not None:
        row[f"{template_test.name}_statistic"] = template_test.statistic
        row[f"{template_test.name}_p"] = template_test.p
        sheets.add("Pairs across templates", pairs_to_list(template_test.pairs, masker, by), masker=masker.title, by=by)
    sheets.add("Gaps and tests", pd.DataFrame([row]), masker=masker.title, by=by)


def _add_replies_and_prompt(sheets: _Sheets, masker: MaskerResults) -> None:
    unscored_replies = unscored.unscored_replies(masker, _MOST_REPLIES)
    if len(unscored_replies) > 0:
        sheets.add("Unscored replies", unscored_replies, Masker=masker.title)
    prompt = masker.record.prompt
    if prompt:
        # A row a line, since a cell has a limit.
        sheets.add("Prompts", pd.DataFrame({"prompt": prompt.splitlines()}), masker=masker.title)


def _template_rates(masker: MaskerResults) -> pd.DataFrame:
    """Return each template's miss rate, with its text unless that is withheld."""
    rates = by_template(masker.outcomes())
    if not masker.audit.templates.text_withheld:
        texts = pd.Series([_shown_template(template) for template in masker.audit.templates.templates])
        rates["text"] = (rates["template"] - 1).map(texts)
    return rates


def _shown_template(template: Template) -> str:
    """Write a template with its slots and marks, and a long one by the passages round its slots."""
    line = show_template(template)
    return excerpt(line, [(slot.start, slot.end) for slot in find_slots(line, strict=True)])


def _with_word_meanings(names: pd.DataFrame) -> pd.DataFrame:
    return tables.with_meanings(names, word_meanings.meanings(names["Name"]))


def _record(results: AuditResults, meeting_notes: str) -> pd.DataFrame:
    """Return the report's record, with what the report says elsewhere and the workbook's format number."""
    more_rows = [
        ("Policy", verdicts.policy_sentence(results)),
        ("Notes of the meeting", results.audit.shown_notes(meeting_notes)),
        ("Format", "1"),
    ]
    if matches := results.audit.plan.matches:
        more_rows.append(("What was matched", " ".join(match_sentences(matches))))
    if results.as_written and results.with_names:
        cut = f"At most {_MOST_NAMES:,} people, and {_MOST_MESSAGES:,} messages or passages, those named most first."
        more_rows.append(("Length of the sheets", f"{cut} outcomes.csv has every case, and exposed.csv every place."))
    return pd.concat([report.record_table(results), pd.DataFrame(more_rows, columns=["Item", "Value"])])
