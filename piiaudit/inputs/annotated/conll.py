"""Reads token files, which have a token a line with its tag in another column."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from piiaudit.inputs.annotated import tags
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations, LabelledRange
from piiaudit.inputs.annotated.token_columns import (
    chosen_tag_column,
    find_tag_column,
    find_word_column,
    split_by_number,
)
from piiaudit.inputs.annotated.token_lines import TokenRow, TokenSentence, bad_line, find_layout, read_sentences
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import control_for

# The length of a passage, for the studies that work on passages.
PASSAGE_TOKENS = 40


def read_tokens(
    text: str, file: str, choices: ReadingOptions, wanted: Callable[[str], bool], passage_tokens: float
) -> Annotations | None:
    """Read a token file, or return None if no column holds tags. `wanted` says which labels the caller is after.

    The sentences of one document are joined until a text has `passage_tokens` tokens.
    """
    layout = find_layout(text)
    if layout is None:
        return None
    sentences, above, has_documents = read_sentences(text, file, layout)
    rows = [row for sentence in sentences for row in sentence.rows]
    has_header = bool(above) and len(above[-1].cells) == len(rows[0].cells)
    header = above[-1].cells if has_header else []
    titles = above[:-1] if has_header else above

    shortest = min(rows, key=lambda row: len(row.cells))
    untagged = [column for column in range(len(shortest.cells)) if column not in layout.tag_columns]
    if not untagged:
        raise bad_line(file, shortest)
    word_column = find_word_column(rows, untagged, header, file, choices.single_text_column())
    sentences = split_by_number(sentences, [column for column in untagged if column < word_column], header)
    if choices.tag_column is None:
        tag_column, notes = find_tag_column(sentences, layout.tag_columns, word_column, file, wanted)
    else:
        tag_column = chosen_tag_column(choices.tag_column, layout.tag_columns, file)
        notes = []

    if titles:
        shown = abridged_list([f"line {row.line} {quoted(' '.join(row.cells), 30)}" for row in titles], 3)
        notes.insert(0, f"Left out {counted(len(titles), 'line')} above the first token: {shown}.")
    description = f"tokens in column {word_column + 1} with tags in column {tag_column + 1}"
    if has_header:
        description += f", under the headings in line {above[-1].line}"
    controls = (
        *control_for("text_column", "Tokens", _column_titles(rows, untagged), str(word_column + 1)),
        *control_for("tag_column", "Tags", _column_titles(rows, layout.tag_columns), str(tag_column + 1)),
    )
    passages = list(_passages(sentences, word_column, tag_column, has_documents, passage_tokens))
    return Annotations(passages, description, tuple(notes), controls)


def _column_titles(rows: list[TokenRow], columns: Iterable[int]) -> dict[str, str]:
    """Title each column, by its number, with its first few values."""
    titles = {}
    for column in columns:
        values = list(dict.fromkeys(row.cells[column] for row in rows[:200]))[:3]
        titles[str(column + 1)] = f"Column {column + 1}: {quoted(' '.join(values), 30)}"
    return titles


def _passages(
    sentences: list[TokenSentence], word_column: int, tag_column: int, has_documents: bool, passage_tokens: float
) -> Iterator[AnnotatedText]:
    """Join each document's sentences into passages. Where no document is marked, each sentence stands alone."""
    if has_documents:
        documents = [list(group) for _, group in groupby(sentences, lambda sentence: sentence.document)]
    else:
        documents = [[sentence] for sentence in sentences]
    for number, document in enumerate(documents):
        for batch in _batches(document, passage_tokens):
            text, spans = _joined(batch, word_column, tag_column)
            yield AnnotatedText(text, spans, number)


def _batches(sentences: list[TokenSentence], passage_tokens: float) -> Iterator[list[TokenSentence]]:
    batch: list[TokenSentence] = []
    tokens = 0
    for sentence in sentences:
        batch.append(sentence)
        tokens += len(sentence.rows)
        if tokens >= passage_tokens:
            yield batch
            batch = []
            tokens = 0
    if batch:
        yield batch


def _joined(sentences: list[TokenSentence], word_column: int, tag_column: int) -> tuple[str, list[LabelledRange]]:
    """Write sentences one after another, and return the text with its spans."""
    text = last_token = ""
    spans: list[LabelledRange] = []
    for sentence in sentences:
        tokens = [row.cells[word_column] for row in sentence.rows]
        token_tags = [row.cells[tag_column] for row in sentence.rows]
        sentence_text, sentence_spans = tags.to_text(tokens, token_tags, sentence.text)
        text += tags.gap(last_token, tokens[0])
        spans += [(len(text) + start, len(text) + end, label) for start, end, label in sentence_spans]
        text += sentence_text
        last_token = tokens[-1]
    return text, spans
