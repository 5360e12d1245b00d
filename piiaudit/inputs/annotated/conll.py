"""Token files: a token a line, with its tag in another column."""

from collections.abc import Callable, Iterable, Iterator

from piiaudit.inputs.annotated import tags
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations, Span
from piiaudit.inputs.annotated.token_columns import by_number, tag_column, word_column
from piiaudit.inputs.annotated.token_lines import TokenSentence, bad_line, find_layout, read_sentences
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.texts import TextChoices, offer

# Sentences of one document are joined until a passage has this many tokens.
PASSAGE_TOKENS = 40


def read_tokens(text: str, file: str, choices: TextChoices, wanted: Callable[[str], bool]) -> Annotations | None:
    """None if no column holds tags. `wanted` says which labels the study is after."""
    if (layout := find_layout(text)) is None:
        return None
    split, columns = layout
    sentences, above, has_documents = read_sentences(text, file, split, columns)
    rows = [row for sentence in sentences for row in sentence.rows]
    header = above[-1].cells if above and len(above[-1].cells) == len(rows[0].cells) else []
    others = [column for column in range(min(len(row.cells) for row in rows)) if column not in columns]
    if not others:
        raise bad_line(file, min(rows, key=lambda row: len(row.cells)))
    word = word_column(rows, others, header, file, choices.text_column)
    sentences = by_number(sentences, [column for column in others if column < word], header)
    column, notes = tag_column(sentences, columns, word, file, choices.tag_column, wanted)
    if titles := above[: -1 if header else None]:
        shown = some([f"line {row.line} {quoted(' '.join(row.cells), 30)}" for row in titles], 3)
        notes.insert(0, f"Left out {counted(len(titles), 'line')} above the first token: {shown}.")
    headed = f", under the headings in line {above[-1].line}" if header else ""

    def titled(places: Iterable[int]) -> dict[str, str]:
        values = {at: list(dict.fromkeys(row.cells[at] for row in rows[:200]))[:3] for at in places}
        return {str(at + 1): f"Column {at + 1}: {quoted(' '.join(cells), 30)}" for at, cells in values.items()}

    return Annotations(
        list(_passages(sentences, word, column, has_documents)),
        f"tokens in column {word + 1} with tags in column {column + 1}{headed}",
        tuple(notes),
        (
            *offer("text_column", "Tokens", titled(others), str(word + 1)),
            *offer("tag_column", "Tags", titled(columns), str(column + 1)),
        ),
    )


def _passages(sentences: list[TokenSentence], word: int, column: int, has_documents: bool) -> Iterator[AnnotatedText]:
    """Where no document is marked, nothing says that two sentences belong together, so each stands alone."""
    document, size, text, last = 0, 0, "", ""
    spans: list[Span] = []
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=True):
        tokens = [row.cells[word] for row in sentence.rows]
        part, found = tags.written(tokens, [row.cells[column] for row in sentence.rows], sentence.text)
        text += tags.gap(last, tokens[0])
        spans += [(len(text) + start, len(text) + end, label) for start, end, label in found]
        text, size, last = text + part, size + len(tokens), tokens[-1]
        ends = not has_documents or following is None or following.document != sentence.document
        if ends or size >= PASSAGE_TOKENS:
            yield AnnotatedText(text, spans, document)
            document, size, text, last, spans = document + ends, 0, "", "", []
