"""Hugging Face models, against the library's own pipeline."""

import json
import re
from functools import cache

import pytest

from piiaudit.corpus import catalog
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.local import hub
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.test_tagging import STEPS, by_brute_force

pytestmark = pytest.mark.slow

MODEL = "dslim/bert-base-NER"


@cache
def masker(aggregation):
    return build_masker(f"hf:{MODEL}?aggregation={aggregation}")


def save_tiny(folder, labels=("O", "B-PER", "I-PER"), seed=0):
    """A model that gives every token the second label."""
    import torch
    import transformers

    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(
        vocab_size=7, max_position_embeddings=32, id2label=dict(enumerate(labels)), **sizes
    )
    model = transformers.BertForTokenClassification(config)
    model.classifier.bias.data[1] = 10
    model.save_pretrained(folder)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ann", "bob"]
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    return f"hf:{folder}"


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize("aggregation", ["simple", "first"])
def test_matches_the_pipeline_called_for_each_text(aggregation):
    import transformers

    texts = [template.fill("Xiomara Nguyen-O’Neil") for template in catalog.load_templates("chat").templates[:12]]
    texts += ["", "😀 José Núñez left Berlin"]
    folder = str(hub.find(MODEL, None, silent).folder)
    pipeline = transformers.pipeline("token-classification", model=folder, aggregation_strategy=aggregation)
    expected = [
        [(e["start"], e["end"], e["entity_group"], pytest.approx(e["score"], abs=1e-3)) for e in pipeline(text)]
        for text in texts
    ]
    assert masker(aggregation).detect(texts) == expected
    assert masker(aggregation).prepare(silent).options == {"aggregation": aggregation}
    assert not masker(aggregation).notes()


def test_the_plain_path_and_the_fallback(tmp_path, monkeypatch):
    from piiaudit.maskers.local import linear

    spec, texts = save_tiny(tmp_path), ["ann bob", "", "ann " * 10]
    expected = build_masker(spec).detect(texts)
    monkeypatch.setattr(linear.PackedLinear, "forward", lambda self, inputs: 1 / 0)
    plain, fallen = build_masker(f"{spec}?plain=true"), build_masker(spec)
    assert plain.detect(texts) == fallen.detect(texts) == expected
    assert not plain.notes() and "failed (ZeroDivisionError)" in fallen.notes()[0]
    assert plain.prepare(silent) != fallen.prepare(silent)


@pytest.mark.parametrize(("plain", "stride"), [("true", None), ("false", 128)])
def test_a_long_text_is_read_in_windows_or_plainly_cut_as_the_pipeline_cuts_it(plain, stride):
    import transformers

    text = "John Smith wrote. " + "We waited for the parcel all day. " * 80 + "Please call Maria Garcia."
    texts = ["Ask Ann Lee.", text] if stride else ["Ask Ann Lee.", text, text * 70]
    folder = str(hub.find(MODEL, None, silent).folder)
    pipeline = transformers.pipeline("token-classification", model=folder, aggregation_strategy="simple", stride=stride)
    ours = build_masker(f"hf:{MODEL}?plain={plain}")
    ours.detect(texts[:1])
    assert not ours.notes()
    found = places(ours, texts)
    assert found == [[(e["start"], e["end"], e["entity_group"]) for e in pipeline(text)] for text in texts]
    assert ("Maria Garcia" in [text[start:end] for start, end, _ in found[1]]) == bool(stride)
    (note,) = ours.notes()
    assert ("were read in overlapping windows" if stride else "does not split them") in note


def test_answers_that_were_cached_from_windows_serve_only_windows(tmp_path):
    spec = save_tiny(tmp_path)
    assert build_masker(spec).prepare(silent).options == {"aggregation": "simple"}
    assert build_masker(f"{spec}?plain=true").prepare(silent).options["long texts"] == "as the library"


def test_a_long_text_with_a_tokenizer_that_states_no_limit(tmp_path):
    import transformers

    spec = save_tiny(tmp_path)
    with pytest.raises(RuntimeError):
        transformers.pipeline("token-classification", model=str(tmp_path))("ann " * 50)
    short, long = build_masker(f"{spec}?plain=true").detect(["ann", "ann " * 50])
    assert len(short) == 1 and "its library stops with an error" in long.reason
    (spans,) = build_masker(spec).detect(["ann " * 50])
    assert [span[:3] for span in spans] == [(4 * i, 4 * i + 3, "PER") for i in range(50)]


def test_a_downloaded_model_needs_no_connection(monkeypatch):
    before = masker("simple").prepare(silent)
    monkeypatch.setattr(hub, "_download", lambda *_: pytest.fail("went online"))
    assert build_masker(f"hf:{MODEL}").prepare(silent) == before


def test_a_folder_is_known_by_its_weights(tmp_path):
    assert len({build_masker(save_tiny(tmp_path, seed=seed)).prepare(silent).key for seed in (0, 1)}) == 2


def test_name_labels_must_be_the_models_own(tmp_path):
    spec = save_tiny(tmp_path, ("O", "S-CLIENT", "S-CITY"))
    for wrong in (spec, f"{spec}?labels=CLIENT,PER"):
        with pytest.raises(InputError, match="It has: CITY, CLIENT"):
            build_masker(wrong).prepare(silent)
    chosen = build_masker(f"{spec}?labels=CLIENT")
    assert chosen.traits.person_labels == ("CLIENT",)
    assert chosen.detect(["ann"])[0][0][:3] == (0, 3, "CLIENT")


FILTER_TAGS = ["O", "B-private_person", "I-private_person", "E-private_person", "S-private_person"]
FILTER_TEXTS = ["a b c", "ab c", "c", "b ca a", "c c b a", "aa bb", "b a", "cab"]


def save_filter(folder):
    """The privacy filter's architecture and kind of tokenizer, whose tokens hold the space before them."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "head_dim": 8, "num_hidden_layers": 1}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 1, "num_local_experts": 2, "num_experts_per_tok": 1}
    pieces = ["<|endoftext|>", "a", "b", "c", "Ġ", "Ġa", "Ġb", "Ġc"]
    config = transformers.AutoConfig.for_model(
        "openai_privacy_filter", vocab_size=8, pad_token_id=0, eos_token_id=0, initializer_range=0.5, **sizes
    )
    config.id2label = dict(enumerate(FILTER_TAGS))
    config.label2id = {tag: number for number, tag in config.id2label.items()}
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    model.save_pretrained(folder)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = transformers.GPT2Tokenizer(vocabulary, [("Ġ", letter) for letter in "abc"])
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def by_the_card(model, tokenizer, text, biases):
    encoded = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
    places = encoded.pop("offset_mapping")[0].tolist()
    logs = model(**encoded).logits[0].log_softmax(-1).tolist()
    letters = "".join(FILTER_TAGS[tag][0] for tag in by_brute_force(FILTER_TAGS, logs, biases))
    spans = [(places[found.start()][0], places[found.end() - 1][1]) for found in re.finditer("S|BI*E", letters)]
    return [(start + (text[start] == " "), end, "private_person") for start, end in spans]


def places(masker, texts):
    return [[span[:3] for span in spans] for spans in masker.detect(texts)]


def test_the_privacy_filter_is_decoded_as_its_card_says_with_its_calibration(tmp_path):
    model, tokenizer = save_filter(tmp_path)
    seen = []
    for biases in ({}, dict(zip(STEPS, [-2.0, 1.0, 3.0, 2.0, -1.0, -4.0], strict=True))):
        if biases:
            point = {"biases": {f"transition_bias_{step}": bias for step, bias in biases.items()}}
            (tmp_path / "viterbi_calibration.json").write_text(json.dumps({"operating_points": {"default": point}}))
        expected = [by_the_card(model, tokenizer, text, biases) for text in FILTER_TEXTS]
        batched, plain = build_masker(f"hf:{tmp_path}"), build_masker(f"hf:{tmp_path}?plain=true")
        assert places(batched, FILTER_TEXTS) == places(plain, FILTER_TEXTS) == expected
        options = {"aggregation": "viterbi"} | {step: str(bias) for step, bias in biases.items()}
        assert batched.prepare(silent).options == options
        assert not batched.notes()
        seen.append(expected)
    assert seen[0] != seen[1] and places(build_masker(f"hf:{tmp_path}?aggregation=simple"), FILTER_TEXTS) not in seen
    (tmp_path / "viterbi_calibration.json").write_text("{}")
    with pytest.raises(InputError, match="six numbers"):
        build_masker(f"hf:{tmp_path}").prepare(silent)


@pytest.mark.parametrize("aggregation", ["simple", "first", "viterbi"])
@pytest.mark.parametrize("last", ["E", "L"])
def test_tags_that_mark_the_end_give_whole_spans(tmp_path, monkeypatch, aggregation, last):
    import transformers

    spec = save_tiny(tmp_path, ("O", "B-PER", f"{last}-PER"))
    forward = transformers.BertForTokenClassification.forward

    def by_word(self, input_ids, **others):
        output = forward(self, input_ids, **others)
        output.logits[..., 0] += 20 * (input_ids < 5)
        output.logits[..., 2] += 20 * (input_ids == 6)
        return output

    monkeypatch.setattr(transformers.BertForTokenClassification, "forward", by_word)
    masker = build_masker(f"{spec}?aggregation={aggregation}")
    assert places(masker, ["ann bob ann bob and", "\u200b"]) == [[(0, 7, "PER"), (8, 15, "PER")], []]
    assert masker.prepare(silent).options.get("spans") == (None if aggregation == "viterbi" else "whole")


def test_half_precision_is_noted_unless_texts_are_read_one_by_one(tmp_path):
    spec = save_tiny(tmp_path)
    edit_config(tmp_path, dtype="bfloat16")
    batched, plain = build_masker(spec), build_masker(f"{spec}?plain=true")
    assert batched.prepare(silent) != plain.prepare(silent)
    assert "a close call can go either way" in batched.notes()[0] and not plain.notes()


def test_viterbi_is_refused_for_tags_that_mark_no_end(tmp_path):
    with pytest.raises(InputError, match="BIOES or BILOU"):
        build_masker(f"{save_tiny(tmp_path)}?aggregation=viterbi").prepare(silent)


def test_a_models_own_code_is_never_run(tmp_path):
    spec = save_tiny(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    classes = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    edit_config(tmp_path, model_type="own", auto_map=classes)
    with pytest.raises(MaskerError, match="cannot be loaded"):
        build_masker(spec).detect(["ann"])
    assert not (tmp_path / "ran").exists()


def test_a_model_of_another_kind_is_refused(tmp_path):
    spec = save_tiny(tmp_path)
    edit_config(tmp_path, architectures=["BertForMaskedLM"])
    with pytest.raises(InputError, match="not a token classification model"):
        build_masker(spec).prepare(silent)


def test_a_folder_without_its_tokenizer_is_refused(tmp_path):
    spec = save_tiny(tmp_path)
    for file in [*tmp_path.glob("tokenizer*"), *tmp_path.glob("vocab*")]:
        file.unlink()
    with pytest.raises(MaskerError, match="tokenizer"):
        build_masker(spec).detect(["ann"])


def test_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        build_masker(f"hf:{tmp_path / 'missing'}").prepare(silent)
