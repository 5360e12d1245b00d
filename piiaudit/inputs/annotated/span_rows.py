"""Reads a table that has one span a row, with its text, its start, its end and its label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from piiaudit.inputs.annotated import layouts, offsets
from piiaudit.inputs.annotated.offsets import ReportedSpan, ReportedText
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import attaching
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.table_reader import read_table, with_roles
from piiaudit.inputs.tables import Table

_ROWS_TRIED = 200
_START = ColumnRole("start", layouts.START)
_END = ColumnRole("end", layouts.END)


def _text_columns(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
    """List the columns in whose cells most of the spans could lie."""
    marked = table.frame[table.frame[taken["start"]].str.strip() != ""].head(_ROWS_TRIED)
    edges = zip(marked[taken["start"]], marked[taken["end"]], strict=True)
    spans = [ReportedSpan(layouts.offset(start) or 0, layouts.offset(end) or 0, "") for start, end in edges]
    return [column for column in columns if sum(map(ReportedSpan.could_be_in, spans, marked[column])) > len(spans) / 2]


def _label_columns(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
    return [column for column in columns if not table.frame[column].str.fullmatch(r"[\d\s.]*").all()]


# The table is first read with these roles alone, since a file that has them may still hold no spans.
_WITH_OFFSETS = InputKind("annotated texts", (_START, _END), free_text=True, long_cells=True)
_SPAN_ROWS = replace(
    _WITH_OFFSETS,
    roles=(
        _START,
        _END,
        # Beside a column of sentences, "text" heads the marked words.
        ColumnRole(
            "text",
            (*layouts.TEXT, "sentence"),
            option="text_column",
            required=True,
            fitting=_text_columns,
            content_first=True,
            question="Which column holds the text?",
        ),
        ColumnRole("quote", layouts.QUOTE),
        ColumnRole(
            "label",
            (*layouts.LABEL, "tag"),
            option="tag_column",
            required=True,
            fitting=_label_columns,
            confirm_content=True,
            question="Which column holds each span's label?",
        ),
        ColumnRole("document id", layouts.DOCUMENT),
    ),
)


def has_offsets(headings: Sequence[str]) -> bool:
    """Say whether a row has the headings of a start and an end."""
    return all(any(map(role.is_heading, headings)) for role in (_START, _END))


def read_span_rows(
    source: DecodedFile, choices: ReadingOptions, is_credible: Callable[[str], bool]
) -> Annotations | None:
    """Read the spans of a table. Rows with the same text make one text.

    Returns None if the starts and ends are something else, such as times: they fit no text, or no label `is_credible`.
    """
    table = read_table(source, _WITH_OFFSETS, choices.for_any_table())
    others = [column for column in table.columns if column not in table.roles.values()]
    if len(table.roles) < 2 or not _text_columns(table, others, table.roles):
        return None
    if not any(is_credible(cell.strip()) for column in others for cell in table.frame[column].unique()):
        return None
    choices.single_text_column()
    table = with_roles(table, _SPAN_ROWS, choices)
    with attaching(table.reading):
        texts = _texts(table)
        placement = offsets.place_spans(list(texts.values()), table.source.label, choices.offsets)
    documents: dict[str, int] = {}
    records = [
        AnnotatedText(text, list(dict.fromkeys(spans)), documents.setdefault(document or text, len(documents)))
        for (document, text), spans in zip(texts, placement.spans, strict=True)
    ]
    notes = (*table.notes, *placement.notes)
    return Annotations(records, "one span a row", notes, (*table.reading.controls, *placement.controls))


def _texts(table: Table) -> dict[tuple[str, str], ReportedText]:
    """Gather the spans of each document's texts. A row without a start and an end is a text that marks nothing."""
    frame = table.frame[list(table.roles.values())].set_axis(list(table.roles), axis="columns")
    texts: dict[tuple[str, str], ReportedText] = {}
    for number, row in zip(frame.index, frame.to_dict("records"), strict=True):
        key = (row.get("document id", ""), row["text"])
        text = texts.setdefault(key, ReportedText(table.place_of(number), row["text"], ()))
        if not (row["start"] + row["end"]).strip():
            continue
        start, end, label = layouts.offset(row["start"]), layouts.offset(row["end"]), row["label"].strip()
        if start is None or end is None or not label:
            raise table.error(number, "a span needs a whole-number start and end, and a label. Correct them.")
        texts[key] = text._replace(spans=(*text.spans, ReportedSpan(start, end, label, row.get("quote") or None)))
    return texts
