"""Load a spaCy pipeline, and run no more of it than the answer depends on."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from piiaudit.errors import MaskerError
from piiaudit.maskers.local.pipelines import Pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Reader = Callable[[Sequence[str]], "list[Doc]"]

_NOT_READ_BY_NER = ["tagger", "attribute_ruler", "lemmatizer"]
_DOCS_AT_ONCE = 1024


def load(
    pipeline: Pipeline, *, entities_only: bool, fast: bool = False, also_import: str | None = None
) -> "tuple[Language, Reader]":
    """The pipeline, and the quickest way to run it. With `entities_only`, docs may lack tags, lemmas and a parse."""
    skipped = ["senter", *(_NOT_READ_BY_NER if entities_only else [])] if pipeline.stock else []
    with _light_imports(pipeline):
        import spacy

        try:
            nlp = spacy.load(pipeline.source, exclude=skipped)
        except Exception as error:
            raise MaskerError(f"The spaCy pipeline {pipeline.name} cannot be loaded: {error}") from error
        if also_import:
            importlib.import_module(also_import)
    if not pipeline.stock:
        return nlp, partial(_past_blanks, nlp, nlp.pipe)
    if pipeline.transformer:
        from piiaudit.maskers.local import roberta

        roberta.speed_up(nlp, fast=fast)
    else:
        from piiaudit.maskers.local import windows

        windows.speed_up(nlp)
    read = partial(_read_entities, nlp) if entities_only else partial(nlp.pipe, batch_size=_DOCS_AT_ONCE)
    return nlp, partial(_past_blanks, nlp, read)


def _past_blanks(nlp: "Language", read: "Callable[[list[str]], Iterable[Doc]]", texts: Sequence[str]) -> "list[Doc]":
    """A text of nothing but spaces has no entities, and crashes a transformer pipeline."""
    docs = iter(read([text for text in texts if text.strip()]))
    return [next(docs) if text.strip() else nlp.make_doc(text) for text in texts]


def _read_entities(nlp: "Language", texts: Sequence[str]) -> "list[Doc]":
    """The entities that the whole pipeline finds.

    The parser's only effect on NER is to forbid an entity that crosses a sentence boundary. NER is greedy, so where
    it crosses none unaided, the ban would have changed none of its choices.
    """
    docs = [nlp.make_doc(text) for text in texts]
    _run(nlp, ["transformer", "ner"], docs)
    unsure = [doc for doc in docs if any(len(entity) > 1 for entity in doc.ents)]
    _run(nlp, ["tok2vec", "parser"], unsure)
    crossing = [doc for doc in unsure if any(token.is_sent_start for entity in doc.ents for token in entity[1:])]
    for doc in crossing:
        doc.set_ents([], default="missing")
    _run(nlp, ["ner"], crossing)
    return docs


def _run(nlp: "Language", components: list[str], docs: "list[Doc]") -> None:
    for name in components:
        if nlp.has_pipe(name):
            for start in range(0, len(docs), _DOCS_AT_ONCE):
                batch, component = docs[start : start + _DOCS_AT_ONCE], nlp.get_pipe(name)
                component.set_annotations(batch, component.predict(batch))


@contextmanager
def _light_imports(pipeline: Pipeline) -> Iterator[None]:
    """Hide large libraries that spaCy and Presidio import whenever they are installed, which takes up to ten seconds.

    Only in a worker, which serves one masker: both remember for good what they did not find.
    """
    if os.environ.get("PIIAUDIT_WORKER") != "1" or not pipeline.stock or "spacy" in sys.modules:
        yield
        return
    unused = ["transformers", "azure"] if pipeline.transformer else ["transformers", "azure", "torch"]
    hidden = [name for name in unused if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from spacy.util import registry

        # Otherwise spaCy imports every installed plug-in.
        registry._entry_point_factories.entry_points = False
        if pipeline.transformer:
            importlib.import_module("spacy_curated_transformers.pipeline.transformer")
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
