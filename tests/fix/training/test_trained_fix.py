"""A real, short training: from a failed audit to a hand-over that works without piiaudit."""

import itertools
import zipfile

import pytest

import piiaudit
from piiaudit.engine import jobs, store
from piiaudit.engine.cleanup import delete
from piiaudit.errors import InputError
from piiaudit.fix.training import plan
from piiaudit.fix.training.frames import Example
from piiaudit.maskers.local import hub
from piiaudit.progress import silent
from tests.app.test_audit_and_its_fix import labelled, page, text_of
from tests.building import cli, made_up, wait_for
from tests.fix.test_module_check import call, ci_commands, readme
from tests.toy_maskers import spec

pytestmark = pytest.mark.slow
LIMITS = "--max-fnr", 30, "--max-gap", 25, "--max-over-masking", 40
OPTIONS = "--templates", "chat", "--per-name", 6, "--per-group", 40, "--by", "race", "--masker", spec("only_a")


@pytest.fixture
def labelled_text(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "STEPS", 40)
    sentences = [f"please O\nask O\nMaria B-PER\nabout O\norder O\n{number} O\n" for number in range(12)]
    (tmp_path / "mail.conll").write_text("\n".join(sentences))
    return tmp_path / "mail.conll"


def test_the_command_trains_a_model_validates_it_and_hands_it_over(labelled_text, public_data, tmp_path):
    cli("run", *OPTIONS, "--out", tmp_path / "first")
    done = cli("fix", tmp_path / "first", "--train", "--real-text", labelled_text, *LIMITS, "--out", tmp_path / "out")
    assert "12 names. There it misses 0.0%" in " ".join(done.stdout.split())

    validation, training, _ = store.list_runs()
    cli("resume", training.id, "--out", tmp_path / "alone")
    assert (tmp_path / "alone/trained-model/model.safetensors").is_file()
    delete(training)
    cli("resume", validation.id, "--out", tmp_path / "again", "--no-names")
    with zipfile.ZipFile(tmp_path / "again/handover.zip") as archive:
        archive.extractall(there := tmp_path / "engineers")
        assert not [name for name in archive.namelist() if str(tmp_path).encode() in archive.read(name)]
    assert "The fix passes its validation" in readme(there) and "with the same outcomes" in readme(there)
    assert "you must supply" not in readme(there) and "may remember" not in readme(there)
    card = readme(there / "trained-model")
    assert plan.ENGLISH_BASE in card and "WNUT" in card and "misses 100.0%" in card

    long_text = "the parcel is still on its way to us. " * 80 + "please call oluwaseun about it"
    assert call(there, f"mask({long_text!r})").endswith("please call [hidden] about it")
    run, gate = ci_commands(there)
    cli(*run, cwd=there, process=True)
    cli(*gate, cwd=there)
    repeated = piiaudit.run_audit(
        templates="chat", maskers=f"recipe:{tmp_path}/out/recipe.toml", per_group=5, per_name=2
    )
    assert repeated.rates()["fnr"].item() < 0.3


def test_a_model_of_real_messages_comes_with_a_warning_and_without_public_text(labelled_text, tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    people = [f"{first} {last}" for first, last in zip(made_up("B", 300), made_up("K", 300), strict=True)]
    (tmp_path / "people.csv").write_text(
        "name,team\n" + "".join(f"{name},{'xy'[n % 2]}\n" for n, name in enumerate(people))
    )
    messages = "".join(f"Please call {name} about order {n}\n" for n, name in enumerate(people))
    (tmp_path / "messages.csv").write_text(f"text\n{messages}")
    inputs = "--messages", tmp_path / "messages.csv", "--names", tmp_path / "people.csv"
    cli("run", *inputs, "--masker", spec("only_a"), "--out", tmp_path / "first")
    done = cli("fix", tmp_path / "first", "--train", *LIMITS, "--out", tmp_path / "out")
    assert "no public text" in done.stderr and "may remember" in done.stderr
    with zipfile.ZipFile(tmp_path / "out/handover.zip") as archive:
        for name in ("README.md", "trained-model/README.md"):
            text = archive.read(name).decode()
            assert "may remember" in text and "not tested on labelled real text" in text


def test_the_page_trains_in_the_background_and_can_stop_and_resume(labelled_text, public_data, tmp_path):
    cli("run", *OPTIONS, "--out", tmp_path / "first")
    (first,) = store.list_runs()
    app = page("fix", first)
    labelled(app.button, "Train a model").click().run()
    training = store.list_runs()[0]
    wait_for(lambda: training.status().message.startswith("Training"))
    jobs.stop(training)
    wait_for(lambda: training.status().state == "stopped")
    assert not plan.model_folder(training).exists()

    labelled(app.run().button, "Resume").click().run()
    wait_for(lambda: not training.status().active)
    assert training.status().state == "done", training.status().message
    shown = text_of(app.run())
    assert "English Web Treebank" in shown and not app.exception
    assert any("the trained model" in option for option in app.radio[0].options)
    labelled(page("saved_audits", first).button, "Open").click().run()


def test_the_users_own_base_is_trained_alike_from_one_seed_and_a_wrong_one_is_refused(tmp_path):
    import transformers

    from piiaudit.fix.training import network

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ask", "ada"]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    transformers.BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(
        tmp_path / "base"
    )
    config = transformers.BertConfig(vocab_size=len(pieces), num_labels=9, **sizes)
    transformers.BertForTokenClassification(config).save_pretrained(tmp_path / "base")

    def weights(seed):
        base = hub.find(str(tmp_path / "base"), None, silent, hub.ENCODER)
        examples = itertools.repeat(Example("ask ada", [(4, 7)], []))
        network.train(base, examples, tmp_path / "out", steps=3, seed=seed, tick=lambda fraction: None)
        return (tmp_path / "out" / "model.safetensors").read_bytes()

    assert weights(0) == weights(0) != weights(1)
    assert hub.find(str(tmp_path / "out"), None, silent).labels == ["PERSON"]
    transformers.ViTConfig().save_pretrained(tmp_path / "base")
    with pytest.raises(InputError, match="cannot be trained to tag words"):
        weights(0)
