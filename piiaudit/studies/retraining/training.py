"""This module trains spaCy's entity recogniser."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.corpus import seeded
from piiaudit.errors import AuditError, InputError
from piiaudit.maskers.base import Span
from piiaudit.maskers.registry import kind_of
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress, Tick, silent
from piiaudit.studies.passages.model import FilledPassage

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BLANK = "blank"
BATCH = 16
LEARN_RATE = 0.001
# A blank model has everything to learn in as few updates.
BLANK_LEARN_RATE = 0.003
DROPOUT = 0.2


def choose_base(base: str | None, masker: str, progress: Progress = silent) -> str:
    """Return the pipeline that training starts from: by default the masker's own if it suits, and else a blank one."""
    if base == BLANK:
        return BLANK
    if base:
        return _checked_base(base, progress)
    spec = Spec.parse(masker)
    maskers_pipeline = kind_of(spec).pipeline(spec)
    if not maskers_pipeline or maskers_pipeline == BLANK:
        return BLANK
    try:
        return _checked_base(maskers_pipeline, progress)
    except InputError:
        return BLANK


def _checked_base(base: str, progress: Progress) -> str:
    """Return a pipeline's name, or its folder if no name finds it. One that cannot be trained here is refused."""
    if not base.endswith("_trf"):  # which is refused without being downloaded
        pipeline = pipelines.find(base, progress)
        if _is_trainable(pipeline):
            is_named = base == pipeline.name and not Path(base).is_dir()
            return base if is_named else pipeline.source
    raise InputError(
        f"{base} cannot be retrained here: it needs an 'ner' component and no transformer. "
        f"Start from en_core_web_sm, or from {BLANK}."
    )


def _is_trainable(pipeline: pipelines.Pipeline) -> bool:
    return not pipeline.transformer and (pipeline.folder / "ner").is_dir()


@contextmanager
def fast_cpu() -> Iterator[None]:
    """Compute with NumPy on one thread inside the block.

    NumPy's BLAS trains about twice as fast as thinc's BLIS, and a second thread only spins on small matrices.
    """
    from thinc.api import use_ops
    from threadpoolctl import threadpool_limits

    with use_ops("numpy", use_blis=False), threadpool_limits(1):
        yield


def load_base(base: str) -> "Language":
    """Load a pipeline with every component removed but its entity recogniser."""
    import spacy

    if base == BLANK:
        nlp = spacy.blank("en")
        nlp.add_pipe("ner")
        return nlp
    pipeline = pipelines.find(base, silent)
    try:
        nlp = spacy.load(pipeline.source)
    except Exception as error:
        raise AuditError(f"The spaCy pipeline {base} cannot be loaded for training: {error}") from error
    for name, component in nlp.pipeline:
        if "ner" in getattr(component, "listening_components", ()):
            nlp.replace_listeners(name, "ner", ["model.tok2vec"])
    for name in [name for name in nlp.component_names if name != "ner"]:
        nlp.remove_pipe(name)
    return nlp


def person_label(nlp: "Language") -> str:
    """Return the label that this pipeline gives to people."""
    labels = nlp.get_pipe("ner").labels
    return "PER" if "PER" in labels and "PERSON" not in labels else "PERSON"


def annotate(base: str, cases: Sequence[FilledPassage], tick: Tick) -> "list[Doc]":
    """Return the cases as spaCy documents to train on, with their names marked.

    A pretrained base keeps its own places, organisations and dates wherever they touch no name. Left unmarked,
    they would teach it that nothing but a person is an entity.
    """
    from spacy.util import filter_spans

    nlp = load_base(base)
    label = person_label(nlp)
    texts = (case.text for case in cases)
    read_by_base = map(nlp.make_doc, texts) if base == BLANK else nlp.pipe(texts, batch_size=64)
    docs = []
    for case, doc in zip(cases, read_by_base, strict=True):
        names = filter_spans(
            doc.char_span(start, end, label, alignment_mode="expand") for start, end, _ in case.entities
        )
        others = [
            entity
            for entity in doc.ents
            if entity.label_ != label and not any(name.start < entity.end and entity.start < name.end for name in names)
        ]
        doc.set_ents(names + others, default="outside")
        docs.append(doc)
        tick(len(docs) / len(cases))
    return docs


def train(base: str, docs: "Sequence[Doc]", *, steps: int, seed: int, tick: Tick) -> "Language":
    """Train a model for a fixed number of updates, so that more data never also means more training."""
    from spacy.training import Example
    from spacy.util import fix_random_seed

    nlp = load_base(base)
    fix_random_seed(seed)
    recogniser = nlp.get_pipe("ner")
    if person_label(nlp) not in recogniser.labels:
        recogniser.add_label(person_label(nlp))
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    optimizer = nlp.initialize(lambda: examples) if base == BLANK else nlp.resume_training()
    order = seeded.epochs(len(examples), seed)
    for step in range(steps):
        # Falling to zero, so that the result does not hang on the last few batches.
        optimizer.learn_rate = (BLANK_LEARN_RATE if base == BLANK else LEARN_RATE) * (1 - step / steps)
        nlp.update([examples[index] for index in islice(order, BATCH)], sgd=optimizer, drop=DROPOUT)
        tick((step + 1) / steps)
    # The base's published scores are not this model's.
    nlp.meta.pop("performance", None)
    return nlp


def predict(nlp: "Language", cases: Sequence[FilledPassage], tick: Tick) -> list[list[Span]]:
    """Return the people that a model finds in each case."""
    label = person_label(nlp)
    answers = []
    for doc in nlp.pipe((case.text for case in cases), batch_size=64):
        people = [entity for entity in doc.ents if entity.label_ == label]
        answers.append([Span(entity.start_char, entity.end_char, "PERSON", 1.0) for entity in people])
        tick(len(answers) / len(cases))
    return answers
