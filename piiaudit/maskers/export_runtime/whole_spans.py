"""Adapt the transformers pipeline to tags that mark a span's end."""

from typing import Any

import numpy as np
from transformers import TokenClassificationPipeline

from piiaudit.maskers.export_runtime import tagging


class WholeSpans(TokenClassificationPipeline):
    """A token classification pipeline that keeps BIOES spans whole, and decodes by `viterbi` if that is set."""

    viterbi: tagging.Viterbi | None = None

    def gather_pre_entities(self, sentence: str, *others: Any, **more: Any) -> list[tagging.Token]:
        tokens: list[tagging.Token] = super().gather_pre_entities(sentence, *others, **more)
        for token in tokens:
            # So that only the pieces of one word touch.
            token["start"] = token["end"] - len(sentence[token["start"] : token["end"]].lstrip())
        return tokens

    def aggregate(self, pre_entities: list[tagging.Token], aggregation_strategy: Any) -> Any:
        if self.viterbi is None:
            return super().aggregate(pre_entities, aggregation_strategy) if pre_entities else []
        path = self.viterbi.best(np.array([token["scores"] for token in pre_entities]))
        return self.group_entities(
            [
                token | {"entity": self.model.config.id2label[tag], "score": token["scores"][tag]}
                for token, tag in zip(pre_entities, path, strict=True)
            ]
        )

    def group_entities(self, entities: list[tagging.Token]) -> Any:
        return list(map(self.group_sub_entities, tagging.whole_spans(entities, join_pieces=self.viterbi is None)))
