"""Run a Hugging Face model on a batch. The library's own pipeline turns its scores into entities."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, TokenClassificationPipeline
from transformers.utils import logging

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.maskers.export_runtime import tagging
from piiaudit.maskers.export_runtime.tags import entity_type
from piiaudit.maskers.export_runtime.whole_spans import WholeSpans
from piiaudit.maskers.local.fast_path import Detect
from piiaudit.maskers.local.hub import HubModel
from piiaudit.maskers.local.linear import TOKENS_AT_ONCE, device, pack_linear_layers
from piiaudit.maskers.local.long_texts import LongTexts

_TOO_LONG = "The text is too long for the model, and its library stops with an error."


class TokenClassifier:
    """A loaded Hugging Face model that follows the `fast_path.Model` protocol."""

    def __init__(self, model: HubModel, aggregation: str, long_texts: LongTexts) -> None:
        self._long_texts = long_texts
        tokenizer, network = _load(model)
        # Some tokenizers state no limit, and RoBERTa keeps two positions for itself.
        positions = getattr(network.config, "max_position_embeddings", 514)
        self._window = tokenizer.model_max_length if tokenizer.model_max_length <= positions else positions - 2
        if long_texts.in_windows:
            tokenizer.model_max_length = self._window
            # The pipeline pads a long text's last window.
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token or tokenizer.unk_token
        self._aggregation = "simple" if aggregation == "viterbi" else aggregation
        pipeline_class = WholeSpans if model.marks_ends else TokenClassificationPipeline
        self._pipeline = pipeline_class(
            model=network,
            tokenizer=tokenizer,
            device=device(),
            aggregation_strategy=self._aggregation,
            stride=self._window // 4 if long_texts.in_windows else None,
        )
        if aggregation == "viterbi":
            tags = [network.config.id2label[number] for number in range(network.config.num_labels)]
            self._pipeline.viterbi = tagging.Viterbi(tags, model.biases())

    def plain(self, texts: Sequence[str]) -> list[Result]:
        return [self._through_pipeline(text) for text in texts]

    def optimise(self) -> Detect:
        pack_linear_layers(self._pipeline.model)
        return self._optimised

    def _through_pipeline(self, text: str) -> Result:
        """The pipeline cuts a text at its tokenizer's limit. Without one, some models fail and others read on."""
        tokens = self._count_tokens(text)
        self._long_texts.met |= tokens > self._pipeline.tokenizer.model_max_length
        try:
            return _spans(text, self._pipeline(text))
        except (RuntimeError, IndexError):
            if tokens <= self._window or self._long_texts.in_windows:
                raise
            self._long_texts.met = True
            return Failure(_TOO_LONG)

    def _count_tokens(self, text: str) -> int:
        return len(self._pipeline.tokenizer(text, verbose=False)["input_ids"])

    def _optimised(self, texts: Sequence[str]) -> list[Result]:
        """Batch the texts that fit the window. A longer one fills a batch by itself, and is left to the pipeline."""
        fitting = [text for text in texts if self._count_tokens(text) <= self._window]
        spans = dict(zip(fitting, self._batched(fitting), strict=True)) if fitting else {}
        return [spans[text] if text in spans else self._through_pipeline(text) for text in texts]

    def _batched(self, texts: Sequence[str]) -> list[list[Span]]:
        from transformers.pipelines.token_classification import AggregationStrategy

        encoded = self._pipeline.tokenizer(list(texts), return_special_tokens_mask=True, return_offsets_mapping=True)
        spans = []
        for row, (text, logits) in enumerate(zip(texts, self._logits(encoded), strict=True)):
            output = {
                "sentence": text,
                "logits": [logits],
                "input_ids": [encoded["input_ids"][row]],
                "offset_mapping": [encoded["offset_mapping"][row]],
                "special_tokens_mask": [torch.tensor(encoded["special_tokens_mask"][row])],
            }
            spans.append(_spans(text, self._pipeline.postprocess([output], AggregationStrategy(self._aggregation))))
        return spans

    @torch.inference_mode()
    def _logits(self, encoded: Any) -> list[torch.Tensor]:
        """Texts of one length go together, so none is padded."""
        by_length = defaultdict(list)
        for row, ids in enumerate(encoded["input_ids"]):
            by_length[len(ids)].append(row)
        names = [name for name in self._pipeline.tokenizer.model_input_names if name in encoded]
        logits: dict[int, torch.Tensor] = {}
        for length, rows in by_length.items():
            step = max(1, TOKENS_AT_ONCE // length)
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                inputs = {
                    name: torch.tensor([encoded[name][row] for row in batch], device=self._pipeline.device)
                    for name in names
                }
                logits.update(zip(batch, self._pipeline.model(**inputs).logits.cpu(), strict=True))
        return [logits[row] for row in range(len(logits))]


def _load(model: HubModel) -> tuple[Any, Any]:
    """Load the tokenizer and the network, and refuse a pair that would seem to work but give wrong answers."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(model.folder, **options)
        network, report = AutoModelForTokenClassification.from_pretrained(
            model.folder, output_loading_info=True, **options
        )
    except Exception as error:
        raise MaskerError(
            f"{model.name} or its tokenizer cannot be loaded (one that needs its own code is never run): {error}"
        ) from error
    if report["missing_keys"]:
        raise MaskerError(f"The model {model.name} lacks weights for {min(report['missing_keys'])}. Save it again.")
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise MaskerError(f"The model {model.name} has no tokenizer that gives offsets. Add its tokenizer.json.")
    return tokenizer, network


def _spans(text: str, entities: list[dict[str, Any]]) -> list[Span]:
    spans = []
    for entity in entities:
        # Some tokenizers count the space before a word as part of it.
        covered = text[entity["start"] : entity["end"]]
        start = entity["start"] + len(covered) - len(covered.lstrip())
        if covered.strip():
            label = entity_type(entity["entity_group"])
            spans.append(Span(start, start + len(covered.strip()), label, round(float(entity["score"]), 4)))
    return spans
