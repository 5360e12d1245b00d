"""Tests through the real GLiNER library, on a tiny model with random weights. test_gliner.py runs them."""

import json
import shutil
import string
from pathlib import Path

import huggingface_hub
import pytest
import torch
import transformers
from gliner import GLiNER, GLiNERConfig

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.test_presidio_files import NO_ENGINE, by_presidio, written

TEXTS = ["Please call Maria Garcia in Paris.", "😀 José Núñez’s order", "x", "Thanks,\n\nann"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    encoder, folder = tmp_path_factory.mktemp("encoder"), tmp_path_factory.mktemp("models") / "tiny"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, model_max_length=256).save_pretrained(encoder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=256, **sizes).save_pretrained(encoder)
    torch.manual_seed(0)
    config = GLiNERConfig(model_name=str(encoder), hidden_size=16, max_width=3, max_len=24, span_mode="markerV0")
    GLiNER.from_config(config, backbone_from_pretrained=False).save_pretrained(folder)
    return folder


def predicted(model, texts, labels, threshold):
    found = (model.predict_entities(text, labels, threshold=threshold) for text in texts)
    return [[(e["start"], e["end"], e["label"], pytest.approx(e["score"], abs=1e-3)) for e in each] for each in found]


def test_finds_what_the_library_finds_with_the_same_labels_and_threshold(folder):
    model, labels = GLiNER.from_pretrained(str(folder)), ["person", "home city"]
    scores = sorted(e["score"] for text in TEXTS for e in model.predict_entities(text, labels, threshold=0))
    middle = (scores[len(scores) // 2] + scores[len(scores) // 2 + 1]) / 2
    keys, answers = set(), []
    for options, asked, threshold in [
        ("", ["person"], 0.5),
        ("labels=person,home city&threshold=0", labels, 0),
        (f"labels=person,home city&threshold={middle}", labels, middle),
        (f"labels=person,home city&threshold={middle}&plain=true", labels, middle),
    ]:
        masker = build_masker(f"gliner:{folder}?{options}")
        keys.add(masker.prepare(silent).key)
        answers.append(masker.detect([*TEXTS, "", " "]))
        assert answers[-1] == [*predicted(model, TEXTS, asked, threshold), [], []]
        assert not masker.notes()
    assert len(keys) == 4 and any(answers[2]) and answers[1] != answers[2]


@pytest.mark.filterwarnings("ignore:Sentence of length")
@pytest.mark.parametrize("text", ["ann met bob " * 40, "abcdefghijklmnopqrst " * 23], ids=["words", "tokens"])
def test_a_long_text_is_read_in_windows_or_plainly_cut_as_the_library_cuts_it(folder, text):
    texts = [text, "ann", text * 400]
    expected = predicted(GLiNER.from_pretrained(str(folder)), texts, ["person"], 0)
    cutting = build_masker(f"gliner:{folder}?threshold=0&plain=true")
    assert cutting.detect(texts) == expected
    assert "does not split them" in cutting.notes()[0]
    in_windows = build_masker(f"gliner:{folder}?threshold=0")
    (spans,) = in_windows.detect([text])
    assert in_windows.prepare(silent) != cutting.prepare(silent) and "overlapping windows" in in_windows.notes()[0]
    words = {at for at, letter in enumerate(text) if letter != " "}
    covered = {at for span in spans for at in range(span.start, span.end)}
    assert len(words - covered) < len(words) // 10 and spans[-1].end == len(text) - 1
    assert len(set(spans)) == len(spans)


def test_a_model_by_name_is_downloaded_once_and_known_by_its_commit(folder, tmp_path, monkeypatch):
    repository, commit, asked = tmp_path / "models--someone--tiny", "0123456789abcdef" * 2 + "01234567", []

    def snapshot_download(name, allow_patterns, **_):
        asked.append(name)
        (snapshot := repository / "snapshots" / commit).mkdir(parents=True, exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        for file in (file for pattern in allow_patterns for file in folder.glob(pattern)):
            shutil.copy(file, snapshot)
        return snapshot

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    masker = build_masker("gliner:someone/tiny?threshold=0")
    assert masker.prepare(silent).version.startswith("0123456789ab, gliner 0.")
    asked.clear()
    assert masker.detect(TEXTS) == build_masker(f"gliner:{folder}?threshold=0").detect(TEXTS)
    assert not asked


def test_a_borrowed_tokenizer_is_pinned_in_the_identity_and_in_the_exported_code(folder, tmp_path, monkeypatch):
    config = json.loads((folder / "gliner_config.json").read_bytes())
    bare = Path(shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")))
    as_older_models = {"model_name": "someone/base", "class_token_index": -1, "vocab_size": -1, "encoder_config": None}
    (bare / "gliner_config.json").write_text(json.dumps(config | as_older_models))
    repository, old, new = tmp_path / "models--someone--base", "a" * 40, "b" * 40
    for commit in (old, new):
        shutil.copytree(config["model_name"], repository / "snapshots" / commit)
    (repository / "snapshots" / new / "tokenizer.json").write_text("a change that would break it")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(old)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    masker = build_masker(f"gliner:{bare}?threshold=0")
    identity, found = masker.prepare(silent), masker.detect(TEXTS)
    assert found == build_masker(f"gliner:{folder}?threshold=0").detect(TEXTS)
    exported = masker.export_spec(["person"], silent)
    assert "protobuf" in exported.requirements

    (repository / "refs" / "main").write_text(new)
    assert build_masker(f"gliner:{bare}?threshold=0").prepare(silent) != identity
    find = exported.loader(**exported.arguments | {"name": str(bare)})
    assert [[row[:2] for row in find(text, "")] for text in TEXTS] == [[span[:2] for span in spans] for spans in found]


def test_missing_weights_are_refused_and_spare_ones_are_not(folder, tmp_path):
    copy = Path(shutil.copytree(folder, tmp_path / "copy"))
    weights = torch.load(copy / "pytorch_model.bin")
    torch.save(weights | {"spare": torch.ones(1)}, copy / "pytorch_model.bin")
    assert build_masker(f"gliner:{copy}?threshold=0").detect(["ann"]) != [[]]
    torch.save(dict(list(weights.items())[:-1]), copy / "pytorch_model.bin")
    with pytest.raises(MaskerError, match="lacks some of its weights"):
        build_masker(f"gliner:{copy}").detect(["ann"])


def test_the_other_kind_of_spec_points_here(folder):
    with pytest.raises(InputError, match="Audit it as gliner:"):
        build_masker(f"hf:{folder}").prepare(silent)


def test_presidio_with_a_gliner_recogniser(folder, tmp_path):
    """It takes each entity that Presidio is asked for as a further label, so asking for names alone would differ."""
    recogniser = {"name": "GLiNERRecognizer", "type": "predefined", "model_name": str(folder), "threshold": 0.1}
    recognisers = [
        recogniser | {"entity_mapping": {"person": "PERSON"}, "multi_label": True},
        {"name": "IpRecognizer", "type": "predefined"},
    ]
    content = {"nlp_configuration": NO_ENGINE, "recognizer_registry": {"recognizers": recognisers}}
    file = written(tmp_path, content)
    expected = by_presidio(file, TEXTS)
    assert {"PERSON", "IP_ADDRESS"} == {label for spans in expected for _, _, label, _ in spans}
    assert build_masker(f"presidio?config={file}&entities=all").detect(TEXTS) == expected
    names = build_masker(f"presidio?config={file}")
    assert names.detect(TEXTS) == [[span for span in spans if span[2] == "PERSON"] for spans in expected]
    assert "gliner 0." in names.prepare(silent).version
