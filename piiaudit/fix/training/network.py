"""Fine-tunes an encoder to tag each token as part of a name or not. Importing this loads PyTorch."""

import json
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, get_linear_schedule_with_warmup
from transformers.utils import logging

from piiaudit.errors import InputError
from piiaudit.fix.training.frames import Example, Range
from piiaudit.maskers.local.hub import HubModel
from piiaudit.maskers.local.linear import device, fast_precision
from piiaudit.progress import Tick

_TAGS = ("O", "I-PERSON")
_IGNORED = -100
# The model reads a long text in overlapping windows of this many tokens.
WINDOW = 128
_TOKENS_A_STEP = 768
# So many examples are sorted by length and cut into batches together, so that little is padding.
_SORTED_TOGETHER = 512
# It suits an encoder of this width. A wider one needs a smaller rate.
_LEARNING_RATE = 2e-4
_LEARNING_RATE_WIDTH = 384
# A token is reported from this probability up, since a missed name costs more than a word hidden needlessly.
REPORTED_FROM = 0.05


class _Tokens(NamedTuple):
    ids: list[int]
    labels: list[int]


def train(base: HubModel, stream: Iterator[Example], folder: Path, *, steps: int, seed: int, tick: Tick) -> None:
    """Train for a fixed number of steps, and save the model as any Hugging Face token classifier."""
    torch.manual_seed(seed)
    tokenizer, network = _load(base)
    network.to(device()).train()
    # The words that training never meets must stay where they are among those that it does.
    network.get_input_embeddings().requires_grad_(False)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    rate = _LEARNING_RATE * min(1, (_LEARNING_RATE_WIDTH / network.config.hidden_size) ** 2)
    optimiser = torch.optim.AdamW(parameters, rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 15, steps)
    precision = fast_precision()

    for step, batch in zip(range(steps), _batches(tokenizer, stream, random.Random(seed)), strict=False):
        with torch.autocast(device().type, precision, enabled=precision != torch.float32):
            loss = network(**_padded(batch, tokenizer.pad_token_id)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        tick((step + 1) / steps)
    _save(tokenizer, network, folder)


def _load(base: HubModel) -> tuple[Any, Any]:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(base.folder, **options)
        network = AutoModelForTokenClassification.from_pretrained(
            base.folder,
            id2label=dict(enumerate(_TAGS)),
            label2id={tag: number for number, tag in enumerate(_TAGS)},
            ignore_mismatched_sizes=True,
            **options,
        )
    except Exception as error:
        raise InputError(
            f"{base.name} cannot be trained to tag words. Give an encoder such as BERT. {error}"
        ) from error
    if not tokenizer.is_fast or tokenizer.pad_token_id is None or not hasattr(network, "classifier"):
        raise InputError(f"{base.name} cannot be trained to tag words. Give an encoder such as BERT.")
    return tokenizer, network.float()


def _batches(tokenizer: Any, stream: Iterator[Example], chooser: random.Random) -> Iterator[list[_Tokens]]:
    while True:
        tokenised = [_tokens(tokenizer, next(stream), chooser) for _ in range(_SORTED_TOGETHER)]
        batches: list[list[_Tokens]] = [[]]
        for tokens in sorted(tokenised, key=lambda tokens: len(tokens.ids)):
            if batches[-1] and (len(batches[-1]) + 1) * len(tokens.ids) > _TOKENS_A_STEP:
                batches.append([])
            batches[-1].append(tokens)
        chooser.shuffle(batches)
        # A batch without a label would have no loss.
        yield from (batch for batch in batches if any(max(tokens.labels) > _IGNORED for tokens in batch))


def _tokens(tokenizer: Any, example: Example, chooser: random.Random) -> _Tokens:
    """Label an example's tokens. Of a long text, one window is taken at random."""
    encoded = tokenizer(example.text, return_offsets_mapping=True, verbose=False)
    ids = encoded["input_ids"]
    labels = [_label(example, offsets) for offsets in encoded["offset_mapping"]]
    if len(ids) <= WINDOW:
        return _Tokens(ids, labels)
    # Some starts lie beyond the ends, so that the greeting and the signature are seen as often as the middle.
    start = min(max(1, chooser.randint(1 - WINDOW // 2, len(ids) - WINDOW // 2)), len(ids) - WINDOW + 1)
    kept = [0, *range(start, start + WINDOW - 2), -1]
    return _Tokens([ids[at] for at in kept], [labels[at] for at in kept])


def _label(example: Example, token: Range) -> int:
    start, end = token
    if start == end:
        return _IGNORED
    if any(start < name_end and name_start < end for name_start, name_end in example.names):
        return 1
    return _IGNORED if any(start < last and first < end for first, last in example.unlabelled) else 0


def _padded(batch: list[_Tokens], padding: int) -> dict[str, torch.Tensor]:
    length = max(len(tokens.ids) for tokens in batch)

    def tensor(rows: list[list[int]], filler: int) -> torch.Tensor:
        return torch.tensor([row + [filler] * (length - len(row)) for row in rows], device=device())

    return {
        "input_ids": tensor([tokens.ids for tokens in batch], padding),
        "attention_mask": tensor([[1] * len(tokens.ids) for tokens in batch], 0),
        "labels": tensor([tokens.labels for tokens in batch], _IGNORED),
    }


def _save(tokenizer: Any, network: Any, folder: Path) -> None:
    with torch.no_grad():
        # The library reports the likelier tag. This shift makes that the name's from `REPORTED_FROM` up.
        network.classifier.bias[1] -= math.log(REPORTED_FROM / (1 - REPORTED_FROM))
    tokenizer.model_max_length = WINDOW
    tokenizer.save_pretrained(folder)
    # Half precision halves the file. The model still computes in single precision, which is quicker on a processor.
    network.cpu().half().save_pretrained(folder)
    config_file = folder / "config.json"
    config = json.loads(config_file.read_bytes())
    config |= {key: "float32" for key in ("dtype", "torch_dtype") if key in config}
    config_file.write_text(json.dumps(config, indent=2), encoding="utf-8")
