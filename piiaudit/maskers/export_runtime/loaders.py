"""Load each kind of masker through its library's own calls. A hand-over gets the source of those that it needs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# From a text and its language to rows of (start, end, label, score).
Finder = Callable[[str, str], Iterable[tuple[int, int, str, float]]]


def presidio(configuration: dict[str, Any] | str, language: str, entities: list[str] | None, **options: Any) -> Finder:
    """Load Presidio. `configuration` is that of an NLP engine, or the name of an analyzer's file."""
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
        (result.start, result.end, result.entity_type, result.score)
        for result in analyzer.analyze(text, language, entities, **options)
    ]


def spacy_pipeline(name: str) -> Finder:
    """Load a spaCy pipeline. Its entities have no score, so each gets 1."""
    import spacy

    nlp = spacy.load(name)
    return lambda text, _: [(entity.start_char, entity.end_char, entity.label_, 1.0) for entity in nlp(text).ents]


def hugging_face(
    name: str, revision: str | None, aggregation: str, in_windows: bool, adapt: Callable[..., Any] | None = None
) -> Finder:
    """Load a Hugging Face token classifier from the Hub or, without a `revision`, from a folder beside this file.

    `adapt` takes the place of the library's pipeline class. Unless a long text is read `in_windows`, the library
    ignores what the model cannot take at once.
    """
    from transformers import AutoModelForTokenClassification, AutoTokenizer, TokenClassificationPipeline

    source = name if revision else str(HERE / name)
    tokenizer = AutoTokenizer.from_pretrained(source, revision=revision)
    model = AutoModelForTokenClassification.from_pretrained(source, revision=revision)
    overlap = None
    if in_windows:
        positions = getattr(model.config, "max_position_embeddings", 514)
        window = tokenizer.model_max_length if tokenizer.model_max_length <= positions else positions - 2
        tokenizer.model_max_length = window
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token or tokenizer.unk_token
        overlap = window // 4
    make_pipeline = adapt or TokenClassificationPipeline
    pipeline = make_pipeline(model=model, tokenizer=tokenizer, aggregation_strategy=aggregation, stride=overlap)

    def find(text: str, _: str) -> Iterable[tuple[int, int, str, float]]:
        for entity in pipeline(text):
            covered = text[entity["start"] : entity["end"]]
            if word := covered.strip():  # some tokenizers count the space before a word as part of it
                start = entity["start"] + covered.index(word)
                yield start, start + len(word), entity["entity_group"], round(float(entity["score"]), 4)

    return find


def marking_ends(biases: dict[str, float] | None) -> Callable[..., Any]:
    """Return a maker of pipelines for tags that mark a span's end. With `biases`, it decodes by Viterbi."""
    from piiaudit.maskers.export_runtime.tagging import Viterbi
    from piiaudit.maskers.export_runtime.whole_spans import WholeSpans

    def make(**settings: Any) -> Any:
        pipeline = WholeSpans(**settings)
        tags = settings["model"].config.id2label
        if biases is not None:
            pipeline.viterbi = Viterbi([tags[number] for number in range(len(tags))], biases)
        return pipeline

    return make


def gliner_model(
    name: str,
    revision: str | None,
    labels: list[str],
    threshold: float,
    in_windows: bool,
    base: list[str] | None = None,
) -> Finder:
    """Load a GLiNER model that looks for these labels.

    Unless a long text is read `in_windows`, the library ignores what the model cannot take at once. `base` has the name
    and the revision of the model whose tokenizer it borrows, if it has none.
    """
    from gliner import GLiNER

    from piiaudit.maskers.export_runtime.gliner_base import fetch_base, fetch_model, with_base
    from piiaudit.maskers.export_runtime.gliner_windows import Windows

    if base is None:
        model = GLiNER.from_pretrained(name if revision else str(HERE / name), revision=revision)
    else:
        with with_base(fetch_model(name, revision) if revision else HERE / name, fetch_base(*base)) as source:
            model = GLiNER.from_pretrained(source)
    windows = Windows(model, labels, split=in_windows)

    def predict(parts: list[str]) -> Any:
        return [model.predict_entities(part, labels, threshold=threshold) for part in parts]

    return lambda text, _: windows.read([text], predict)[0]


def python_function(module: str, name: str, top_score: float) -> Finder:
    """Import your own function, which takes a list of texts. Its scores are divided by `top_score`."""
    from importlib import import_module

    from piiaudit.maskers.export_runtime import replies

    function = getattr(import_module(module), name)

    def find(text: str, _: str) -> Iterable[tuple[int, int, str, float]]:
        (answer,) = function([text])
        for detection in replies.detections(answer):
            start, end = detection.start, detection.end
            if detection.in_bytes:
                start, end = (len(text.encode()[:offset].decode()) for offset in (start, end))
            yield start, end, detection.label, detection.score / top_score

    return find


def by_language(finders: dict[str, Finder], otherwise: str) -> Finder:
    """Give each text to the finder for its language, or else to the one under the key `otherwise`."""
    return lambda text, language: finders.get(language, finders[otherwise])(text, language)


def without_region(code: str) -> str:
    """Return a language's code without its region: `pt` for `pt-BR`, and `nb` for Norwegian."""
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    return "nb" if language == "no" else language
