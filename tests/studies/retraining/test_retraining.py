import json
import re
import unicodedata
import zipfile
from io import BytesIO

import pytest

from piiaudit.engine import in_process, jobs
from piiaudit.engine.store import list_runs
from piiaudit.errors import InputError, MaskerError
from piiaudit.progress import silent
from piiaudit.studies.passages import stored_cases
from piiaudit.studies.passages.model import Entity, FilledPassage
from piiaudit.studies.passages.scoring import score
from piiaudit.studies.passages.sources import load_passages
from piiaudit.studies.retraining import export, job, training
from piiaudit.studies.retraining.command import retrain as retrain_command
from piiaudit.studies.retraining.design import ORIGINAL, RetrainSetup, create_retraining, design
from piiaudit.studies.retraining.results import read_retraining

SETS = ("us-common", "census:Black", "double-barrelled")
MASKERS = """
import re

def no_hyphens(texts):
    name = re.compile(r"(?<![\\w-])[A-Z]\\w*\\.?(?![\\w-])")
    return [[(m.start(), m.end(), "PERSON", 1.0) for m in name.finditer(text)] for text in texts]

def broken(texts):
    return [None] * len(texts)
"""
MASKER = "python:retraining_maskers:no_hyphens"


@pytest.fixture(autouse=True)
def maskers(tmp_path, monkeypatch):
    (tmp_path / "retraining_maskers.py").write_text(MASKERS, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


def tiny(**changes):
    return RetrainSetup(
        **{"sets": SETS, "masker": MASKER, "worst": 1, "seeds": 2, "steps": 2, "mentions": 30} | changes
    )


def name_words(cases):
    names = " ".join(case.text[start:end] for case in cases for start, end, _ in case.entities)
    plain = "".join(c for c in unicodedata.normalize("NFKD", names.casefold()) if not unicodedata.combining(c))
    return {word for word in re.split(r"\W+", plain) if len(word) > 1}


def without_names(case):
    text = case.text
    for start, end, _ in reversed(case.entities):
        text = text[:start] + "_" + text[end:]
    return text


@pytest.mark.parametrize(
    ("passages", "seed"), [("policy", 0), ("policy", 1), pytest.param("wikigold", 0, marks=pytest.mark.slow)]
)
def test_training_and_test_share_no_passage_and_no_name(passages, seed, request):
    if passages == "wikigold":
        request.getfixturevalue("public_data")
    planned = design(RetrainSetup(passages=passages, masker=MASKER, seed=seed))
    choosing, test = planned.cases[: planned.plan.choosing_cases], planned.cases[planned.plan.choosing_cases :]
    # Whichever sets turn out worst, and the texts that decide it.
    train = (
        planned.material.originals()
        + planned.material.synthetic([record.title for record in planned.plan.sets])
        + choosing
    )
    assert len(name_words(train)) > 1000 and len(name_words(test)) > 1000
    assert not name_words(train) & name_words(test)
    assert not {case.document for case in train} & {case.document for case in test}
    assert not set(map(without_names, train)) & set(map(without_names, test))


def test_real_test_text_is_whole_and_unchanged(public_data):
    planned = design(RetrainSetup(passages="wikigold", masker=MASKER))
    real = [case for case in planned.cases if case.group == ORIGINAL]
    documents = {case.document for case in real}
    expected = [passage.text for passage in load_passages("wikigold").passages if passage.document in documents]
    assert [case.text for case in real] == expected


@pytest.mark.slow
def test_the_command_trains_exports_and_the_model_audits_to_the_same_figures(tmp_path, capsys):
    out = tmp_path / "out"
    retrain_command(out, [MASKER], sets=list(SETS), worst=1, seeds=2, steps=40, mentions=60)
    assert "With synthetic copies" in capsys.readouterr().out
    summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    assert (summary["format"], summary["setup"]["base"]) == (1, "blank")
    assert summary["chosen"] == ["Double-barrelled surnames"]
    assert "<svg" in (out / "report.html").read_text(encoding="utf-8")
    coverage = summary["results"][0]
    # A model that starts blank can find names only by having learnt to, and hyphenated ones only from the copies.
    assert coverage["measures"]["held_out_recall"]["before"] > 0.5
    assert coverage["measures"]["chosen_recall"]["change"] > 0.2

    train = [json.loads(line) for line in (out / "train.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [record["name_set"] for record in train] == [ORIGINAL] * (len(train) // 2) + summary["chosen"] * (
        len(train) // 2
    )
    assert len(load_passages(str(out / "train.jsonl")).passages) == len(train)

    (run,) = list_runs()
    held_out = [case for case in stored_cases.read_cases(run) if case.group == ORIGINAL]
    for folder, model in (("model", "with"), ("model-without-synthetic", "without")):
        results = in_process.detect(f"spacy:{out / folder}", [case.text for case in held_out])
        (reported,) = (row for row in coverage["seeds"] if (row["model"], row["seed"]) == (model, 0))
        assert score(held_out, results)["coverage"].entities["found"].mean() == pytest.approx(
            reported["held_out_recall"]
        )
    assert "model/config.cfg" in zipfile.ZipFile(BytesIO(export.as_zip(run, ["model"]))).namelist()


def retrain(run, progress=silent):
    with jobs.claim_run(run, progress) as work:
        job.retrain(run, work)


@pytest.mark.slow
def test_a_stopped_run_resumes_with_the_next_model():
    run = create_retraining(design(tiny()))

    def stop_at_the_third(message, fraction):
        if "model 3 of" in message:
            raise jobs.RunStopped("Stopped.")

    with pytest.raises(jobs.RunStopped):
        retrain(run, stop_at_the_third)
    assert run.status().state == "stopped" and not job.finished(run)
    with pytest.raises(InputError, match="has not finished"):
        read_retraining(run)
    messages = []
    retrain(run, lambda message, fraction: messages.append(message))
    assert set(re.findall(r"Training model (\d)", " ".join(messages))) == {"3", "4"}
    assert run.status().state == "done"
    assert len(read_retraining(run).trades["exact"].seeds) == 4


def test_a_masker_with_no_answers_chooses_nothing():
    run = create_retraining(design(tiny(masker="python:retraining_maskers:broken")))
    with pytest.raises(MaskerError):
        retrain(run)
    assert not run.get(job.CHOSEN)


def test_a_pretrained_base_keeps_its_other_labels_and_a_seed_fixes_the_model():
    base = training.choose_base(None, "presidio:en_core_web_sm")
    assert base == "en_core_web_sm"
    case = FilledPassage("A", 0, "Georgia flew to London on Monday.", [Entity(0, 7, "Georgia")])
    with training.fast_cpu():
        docs = training.annotate(base, [case], lambda _: None)
        weights = [
            training.train(base, docs, steps=2, seed=seed, tick=lambda _: None).get_pipe("ner").model.to_bytes()
            for seed in (0, 0, 1)
        ]
    assert [(entity.text, entity.label_) for entity in docs[0].ents] == [
        ("Georgia", "PERSON"),
        ("London", "GPE"),
        ("Monday", "DATE"),
    ]
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize("masker", ["aws", "hf:dslim/bert-base-NER", "presidio:en_core_web_trf"])
def test_maskers_that_cannot_be_trained_here_start_from_blank(masker):
    assert training.choose_base(None, masker) == "blank"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"worst": 3}, "at least 4 sets"),
        ({"passages": "few.txt"}, "at least 15 separate passages"),
        ({"sets": (*SETS, "few.csv")}, "too few names to divide"),
        ({"base": "en_core_web_trf"}, "cannot be retrained here"),
    ],
)
def test_bad_setups(tmp_path, changes, message):
    (tmp_path / "few.txt").write_text("Ask {first1}.\n\nTell {last1}.", encoding="utf-8")
    (tmp_path / "few.csv").write_text("name\nAda\nBo\n", encoding="utf-8")
    with pytest.raises(InputError, match=message):
        design(tiny(**changes))
