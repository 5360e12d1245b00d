"""Each kind of masker through its library's own calls. A hand-over has the source of those that it needs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# From a text and its language to rows of (start, end, label, score).
Finder = Callable[[str, str], Iterable[tuple[int, int, str, float]]]


def presidio(configuration: dict[str, Any] | str, language: str, entities: list[str] | None, **asked: Any) -> Finder:
    """`configuration` is that of an NLP engine, or the name of an analyzer's file."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    if isinstance(configuration, str):
        from presidio_analyzer import AnalyzerEngineProvider

        analyzer = AnalyzerEngineProvider(HERE / configuration).create_engine()
    else:
        engine = NlpEngineProvider(nlp_configuration=configuration).create_engine()
        analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[language])
    entities = entities or sorted(analyzer.get_supported_entities(language))
    return lambda text, _: [
        (found.start, found.end, found.entity_type, found.score)
        for found in analyzer.analyze(text, language, entities, **asked)
    ]


def spacy_pipeline(name: str) -> Finder:
    import spacy

    nlp = spacy.load(name)
    return lambda text, _: [(found.start_char, found.end_char, found.label_, 1.0) for found in nlp(text).ents]


def hugging_face(name: str, revision: str | None, aggregation: str, adapt: Callable[..., Any] | None = None) -> Finder:
    from transformers import AutoModelForTokenClassification, AutoTokenizer, TokenClassificationPipeline

    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModelForTokenClassification.from_pretrained(name, revision=revision)
    # A long text is read in overlapping windows.
    positions = getattr(model.config, "max_position_embeddings", 514)
    window = tokenizer.model_max_length if tokenizer.model_max_length <= positions else positions - 2
    tokenizer.model_max_length = window
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token or tokenizer.unk_token
    make = adapt or TokenClassificationPipeline
    pipeline = make(model=model, tokenizer=tokenizer, aggregation_strategy=aggregation, stride=window // 4)

    def find(text: str, _: str) -> Iterable[tuple[int, int, str, float]]:
        for found in pipeline(text):
            covered = text[found["start"] : found["end"]]
            if word := covered.strip():  # some tokenizers count the space before a word as part of it
                start = found["start"] + covered.index(word)
                yield start, start + len(word), found["entity_group"], round(float(found["score"]), 4)

    return find


def marking_ends(biases: dict[str, float] | None) -> Callable[..., Any]:
    """For tags that mark a span's end. With `biases`, they are decoded by Viterbi."""
    from piiaudit.maskers.export_runtime.tagging import Viterbi
    from piiaudit.maskers.export_runtime.whole_spans import WholeSpans

    def make(**settings: Any) -> Any:
        pipeline, tags = WholeSpans(**settings), settings["model"].config.id2label
        if biases is not None:
            pipeline.viterbi = Viterbi([tags[number] for number in range(len(tags))], biases)
        return pipeline

    return make


def gliner_model(name: str, revision: str | None, labels: list[str], threshold: float) -> Finder:
    from gliner import GLiNER

    from piiaudit.maskers.export_runtime.gliner_windows import Windows

    model = GLiNER.from_pretrained(name, revision=revision)
    windows = Windows(model, labels)

    def predict(parts: list[str]) -> Any:
        return [model.predict_entities(part, labels, threshold=threshold) for part in parts]

    return lambda text, _: windows.read([text], predict)[0]


def python_function(module: str, name: str, top_score: float) -> Finder:
    from importlib import import_module

    function = getattr(import_module(module), name)

    def find(text: str, _: str) -> Iterable[tuple[int, int, str, float]]:
        (answer,) = function([text])
        for found in answer:
            if isinstance(found, dict):
                label = found.get("label") or found.get("entity_type") or found["entity_group"]
                found = found["start"], found["end"], label, found.get("score")
            start, end, label, *rest = found
            score = rest[0] if rest else None
            yield start, end, label, (1.0 if score is None else float(score)) / top_score

    return find


def by_language(finders: dict[str, Finder], otherwise: str) -> Finder:
    return lambda text, language: finders.get(language, finders[otherwise])(text, language)
