"""Start spaCy quickly, and run no more of a stock pipeline than the answer depends on."""

import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from piiaudit.maskers.local.fast_path import SENTENCES, FastPathMismatch

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DOCS_AT_ONCE = 1024


def speed_up(nlp: "Language", *, fast: bool) -> None:
    """Compares the token vectors too: a slightly wrong encoder still finds the entities in a few easy sentences."""
    expected = _vectors(nlp)
    if nlp.has_pipe("transformer"):
        from piiaudit.maskers.spacy_pipeline import fast_roberta

        fast_roberta.speed_up(nlp, fast=fast)
    else:
        from piiaudit.maskers.spacy_pipeline import fast_cnn

        fast_cnn.speed_up(nlp)
    for ours, theirs in zip(_vectors(nlp), expected, strict=True):
        if not abs(ours - theirs).mean() <= abs(theirs).mean() * (0.05 if fast else 1e-4):
            raise FastPathMismatch


def _vectors(nlp: "Language") -> list[Any]:
    docs = [nlp.make_doc(text) for text in SENTENCES[1:3]]
    _run(nlp, ["transformer", "tok2vec"], docs)
    return [nlp.get_pipe(name).model.get_ref("tok2vec").predict(docs) for name in ("parser", "ner")]


def read_entities(nlp: "Language", texts: Sequence[str]) -> "list[Doc]":
    """The entities that the whole pipeline finds, in docs that may lack tags, lemmas and a parse.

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
            for start in range(0, len(docs), DOCS_AT_ONCE):
                batch, component = docs[start : start + DOCS_AT_ONCE], nlp.get_pipe(name)
                component.set_annotations(batch, component.predict(batch))


@contextmanager
def light_imports(transformer: bool) -> Iterator[None]:
    """Hide large libraries that spaCy and Presidio import whenever they are installed, which takes up to ten seconds.

    Only in a worker, which serves one masker: both remember for good what they did not find.
    """
    if os.environ.get("PIIAUDIT_WORKER") != "1" or "spacy" in sys.modules:
        yield
        return
    unused = ["transformers", "azure"] if transformer else ["transformers", "azure", "torch"]
    hidden = [name for name in unused if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from spacy.util import registry

        # Otherwise spaCy imports every installed plug-in.
        plug_ins = registry._entry_point_factories
        plug_ins.entry_points = False
        try:
            if transformer:
                importlib.import_module("spacy_curated_transformers.pipeline.transformer")
            yield
        finally:
            plug_ins.entry_points = True
    finally:
        for name in hidden:
            del sys.modules[name]
