"""CoNLL: a token a line, its tag in the last column, in IOB1, IOB2, BIOES or BILOU."""

import re
from collections.abc import Iterator

from piiaudit.errors import InputError
from piiaudit.reading.annotated.record import Annotated

# Sentences of one document are joined until a passage has this many tokens.
PASSAGE_TOKENS = 40

_TAG = re.compile(r"O|[BIESLU]-\S+")
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]]+|['’](s|re|ve|ll|d|m)|n['’]t")
_NO_SPACE_AFTER = {"(", "["}

Sentence = list[tuple[str, str]]


def parse_conll(text: str, source: str) -> list[Annotated]:
    records = []
    for document, sentences in enumerate(_documents(text, source)):
        pending: list[Sentence] = []
        for sentence in sentences:
            pending.append(sentence)
            if sum(map(len, pending)) >= PASSAGE_TOKENS or sentence is sentences[-1]:
                records.append(_join(pending, document))
                pending = []
    return records


def _documents(text: str, source: str) -> list[list[Sentence]]:
    """Without `-DOCSTART-` lines nothing says that two sentences belong together, so each stands alone."""
    documents: list[list[Sentence]] = [[]]
    for sentence in _sentences(text, source):
        if sentence is None:
            documents.append([])
        else:
            documents[-1].append(sentence)
    if len(documents) == 1:
        return [[sentence] for sentence in documents[0]]
    return [document for document in documents if document]


def _sentences(text: str, source: str) -> Iterator[Sentence | None]:
    """None stands for the start of a document."""
    sentence: Sentence = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        columns = line.split()
        if not columns or columns[0] == "-DOCSTART-":
            if sentence:
                yield sentence
            sentence = []
            if columns:
                yield None
        elif len(columns) > 1 and _TAG.fullmatch(columns[-1]):
            sentence.append((columns[0], columns[-1]))
        elif sentence or not line.startswith("#"):
            raise InputError(
                f"{source}, line {number}: expected a token and then a tag such as O, B-PER or I-PER, but found "
                f"'{line.strip()[:60]}'. Use CoNLL, span JSON, or passages with slots such as {{first1}} {{last1}}."
            )


def _join(sentences: list[Sentence], document: int) -> Annotated:
    text, previous = "", ""
    spans: list[tuple[int, int, str]] = []
    for sentence in sentences:
        open_label = None
        for token, tag in sentence:
            if text and previous not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.fullmatch(token):
                text += " "
            start, text, previous = len(text), text + token, token
            position, _, label = tag.partition("-")
            # In IOB1 an entity starts with I-, so I- continues only an entity of the same label that is still open.
            if position in "IEL" and label == open_label:
                spans[-1] = (spans[-1][0], len(text), label)
            elif label:
                spans.append((start, len(text), label))
            open_label = label if position in "BI" else None
    return Annotated(text, spans, document)
