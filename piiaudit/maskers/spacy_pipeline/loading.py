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
    """Patch a stock pipeline's encoder in place, and raise `FastPathMismatch` if its token vectors change.

    The vectors are compared because a slightly wrong encoder still finds the entities in a few easy sentences.
    """
    expected = _token_vectors(nlp)
    if nlp.has_pipe("transformer"):
        from piiaudit.maskers.spacy_pipeline import fast_roberta

        fast_roberta.speed_up(nlp, fast=fast)
    else:
        from piiaudit.maskers.spacy_pipeline import fast_cnn

        fast_cnn.speed_up(nlp)
    tolerance = 0.05 if fast else 1e-4
    for patched, original in zip(_token_vectors(nlp), expected, strict=True):
        # Written with `not`, so that NaN is a mismatch too.
        if not abs(patched - original).mean() <= abs(original).mean() * tolerance:
            raise FastPathMismatch


def _token_vectors(nlp: "Language") -> list[Any]:
    docs = [nlp.make_doc(text) for text in SENTENCES[1:3]]
    _run_components(nlp, ["transformer", "tok2vec"], docs)
    return [nlp.get_pipe(name).model.get_ref("tok2vec").predict(docs) for name in ("parser", "ner")]


def read_entities(nlp: "Language", texts: Sequence[str]) -> "list[Doc]":
    """Find the entities that the whole pipeline would, in docs that may lack tags, lemmas and a parse.

    The parser's only effect on NER is to forbid an entity that crosses a sentence boundary. NER is greedy, so where
    it crosses none unaided, the ban would have changed none of its choices.
    """
    docs = [nlp.make_doc(text) for text in texts]
    if nlp.has_pipe("transformer"):
        _run_components(nlp, ["transformer", "ner"], docs)
    else:
        from piiaudit.maskers.spacy_pipeline import fast_ner

        for batch in _batches(docs):
            fast_ner.annotate(nlp.get_pipe("ner"), batch)
    with_long_entities = [doc for doc in docs if any(len(entity) > 1 for entity in doc.ents)]
    _run_components(nlp, ["tok2vec", "parser"], with_long_entities)
    crossing = [
        doc for doc in with_long_entities if any(token.is_sent_start for entity in doc.ents for token in entity[1:])
    ]
    for doc in crossing:
        doc.set_ents([], default="missing")
    _run_components(nlp, ["ner"], crossing)
    return docs


def _run_components(nlp: "Language", components: list[str], docs: "list[Doc]") -> None:
    """Annotate the docs in place, with those of the components that the pipeline has."""
    for name in components:
        if not nlp.has_pipe(name):
            continue
        component = nlp.get_pipe(name)
        for batch in _batches(docs):
            component.set_annotations(batch, component.predict(batch))


def _batches(docs: "list[Doc]") -> "Iterator[list[Doc]]":
    return (docs[start : start + DOCS_AT_ONCE] for start in range(0, len(docs), DOCS_AT_ONCE))


@contextmanager
def light_imports(transformer: bool) -> Iterator[None]:
    """Keep spaCy and Presidio from importing large libraries that a stock pipeline does not use.

    They import these whenever they are installed, which adds seconds to every first audit: see
    `python -m benchmarks.model_start`. Both remember for good what they did not find, so this acts only in a worker
    process, which serves one masker.
    """
    in_worker = os.environ.get("PIIAUDIT_WORKER") == "1"
    if not in_worker or "spacy" in sys.modules:
        yield
        return
    unused = ["transformers", "azure"]
    if not transformer:
        unused.append("torch")
    with _modules_hidden(unused), _spacy_plugins_off():
        if transformer:
            importlib.import_module("spacy_curated_transformers.pipeline.transformer")  # the one plug-in that it needs
        yield


@contextmanager
def _modules_hidden(names: list[str]) -> Iterator[None]:
    """Python's import system takes None in `sys.modules` to mean that a module cannot be imported."""
    hidden = [name for name in names if name not in sys.modules]
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def _spacy_plugins_off() -> Iterator[None]:
    """Stop spaCy from importing every installed plug-in. The switch is private: without it, loading is only slower."""
    from spacy.util import registry

    plugins: Any = getattr(registry, "_entry_point_factories", None)
    if not hasattr(plugins, "entry_points"):
        yield
        return
    was_on = plugins.entry_points
    plugins.entry_points = False
    try:
        yield
    finally:
        plugins.entry_points = was_on
