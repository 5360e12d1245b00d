"""Nothing that a model learns is in its validation. A masker of capitalised words stands in for the network."""

import itertools
import json
import re
import sys
import unicodedata
from dataclasses import replace

import pandas as pd
import pytest

import piiaudit
from piiaudit.audit.creation import create_audit
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import PolicyLimits
from piiaudit.engine import codec, runner, store
from piiaudit.engine.cleanup import delete
from piiaudit.errors import AuditError, DownloadError
from piiaudit.fix import training_steps
from piiaudit.fix.session import OutdatedModelError, SearchInputs
from piiaudit.fix.training import job, material
from piiaudit.fix.training.names import NameMaker
from piiaudit.fix.training.plan import LEARNED, REAL_TEXT, Learned, TrainingPlan, model_folder
from piiaudit.fix.training.real_text import LabelledText, RealTextAnswers
from piiaudit.fix.training_steps import TrainingOptions
from piiaudit.fix.views import wording
from piiaudit.maskers.base import Span
from piiaudit.progress import silent
from tests.building import cli, made_up, message_plan_of, name_table, write_inputs
from tests.fix.test_session import as_in_the_app, searched
from tests.toy_maskers import NAME, spec

TEMPLATES = [f"please tell {{name}} about the {word.lower()}" for word in made_up("T", 30)]


@pytest.fixture
def without_network(monkeypatch):
    def fail(*arguments):
        raise DownloadError("No connection.")

    monkeypatch.setattr(job, "check_installed", lambda: None)
    monkeypatch.setattr(material.public_files, "fetch", fail)


def saved_training(session):
    holdout = session.make_holdout(SearchInputs(), for_training=True)
    plan = training_steps.plan_training(session, holdout, TrainingOptions(), session.masker_to_compare_with())
    return training_steps.save_training(session, plan)


def trained(session, real_text=None, misses=lambda text: False):
    """Return the session with a model that hides just the names, and the examples that it would have learned."""
    run = saved_training(session)
    plan = run.plan(TrainingPlan)
    sources, _ = material.sources_for(plan.frames, plan.languages, set(plan.reserved_keys), silent)
    maker = NameMaker(plan.reserved_words, plan.names, "en", plan.seed)
    examples = list(itertools.islice(material.examples(sources, maker, plan.seed), 4000))
    keys = {frame.key for source in sources for frame in source.frames}
    run.put(LEARNED, Learned(base_version="", words=maker.words, keys=keys, sources=(), seconds=0))
    run.put(REAL_TEXT, real_text)
    mentions = map(session.audit.plan.mentions, plan.sentences)
    answers = [[Span(*place, "PERSON", 0.9) for person in people for place in person] for people in mentions]
    answers = [[] if misses(text) else spans for text, spans in zip(run.texts(), answers, strict=True)]
    run.add_results(0, enumerate(map(codec.encode, answers)))
    run.set_status(replace(run.status(), state="done"))
    model_folder(run).mkdir(exist_ok=True)
    (model_folder(run) / "config.json").write_text("{}")
    return session.with_model(training_steps.trained_masker(run, session.audit)), examples


def words(text):
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"\w\w+", plain.casefold())


def names_and_frame(text, ranges):
    names = [word for start, end in ranges for word in words(text[start:end])]
    for start, end in sorted(ranges, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return names, " ".join(words(text))


def assert_apart(examples, plan):
    learned = [names_and_frame(example.text, example.names) for example in examples]
    tested = [names_and_frame(plan.text(n), list(itertools.chain(*plan.mentions(n)))) for n in range(plan.size)]
    assert {word for names, _ in learned for word in names}.isdisjoint(word for names, _ in tested for word in names)
    assert {frame for _, frame in learned}.isdisjoint(frame for _, frame in tested)


def validation_of(session):
    search = searched(session)
    assert search.best[0].recipe.trained_model
    return session.plan_validation(search, search.best[0])


def audited(folder, templates=TEMPLATES):
    _, names, _, written = write_inputs(folder, name_table(A=900, B=900), templates)
    piiaudit.run_audit(names, written, spec("only_a"), per_group=120, per_name=4)
    return as_in_the_app(store.list_runs()[0])


@pytest.mark.parametrize(
    "options",
    [
        "--templates support --per-name 3 --per-group 60 --variant lower --variant typo",
        "--templates mixed --names census-last --unit person --per-group 60 --by race",
        "--templates support --per-name 2 --per-group 40 --scope similar",
    ],
)
@pytest.mark.slow
def test_no_word_of_a_name_and_no_template_is_both_learned_and_validated(options, without_network, tmp_path):
    cli("run", *options.split(), "--masker", spec("only_a"), "--out", tmp_path / "first")
    session, examples = trained(as_in_the_app(store.list_runs()[0]))
    assert session.trained_masker.trained.plan.frames
    assert_apart(examples, validation_of(session).plan)


def test_with_the_scope_these_two_thirds_of_the_templates_are_held_back_too(without_network, tmp_path):
    session, examples = trained(audited(tmp_path))
    planned = validation_of(session)
    plan = session.trained_masker.trained.plan
    assert (len(plan.frames), planned.plan.template_count, session.results.settings.scope) == (5, 20, "these")
    assert_apart(examples, planned.plan)
    assert any("please tell" in example.text for example in examples)
    weights = {name.written[0]: weight for name, weight in plan.names}
    assert weights["B"] > 10 * weights["A"]  # the audited masker misses all of B


def test_a_handful_of_templates_all_go_to_the_validation(without_network, tmp_path):
    session, examples = trained(audited(tmp_path, TEMPLATES[:2]))
    validation = validation_of(session).plan
    assert validation.template_count == 2
    assert_apart(examples, validation)


def test_real_messages_are_learned_with_other_names_and_from_other_conversations(without_network):
    people = name_table(A=200, B=200)
    topics = made_up("t", 800)
    messages = [f"[{n // 2}:{people['name'][n // 2]}] wrote to [x:Olga] on {topic}" for n, topic in enumerate(topics)]
    first = create_audit(message_plan_of(people, messages, maskers=[spec("only_a")]))
    runner.execute(first)
    session, examples = trained(as_in_the_app(first))
    validation = validation_of(session).plan
    assert_apart(examples, validation)
    learned = {word for example in examples for word in words(example.text)}
    assert 100 < len(learned & set(topics)) <= 140 and session.trained_masker.trained.plan.from_messages
    assert learned.isdisjoint(name.lower() for name in NAME.findall(" ".join(validation.texts())) if name != "Olga")

    delete(first)
    assert not store.list_runs()


def test_a_model_is_refused_once_the_validation_would_get_what_it_has_learned(without_network, tmp_path):
    piiaudit.run_audit("census-first", "chat", spec("only_a"), per_group=40, per_name=6, by="race")
    session, _ = trained(as_in_the_app(store.list_runs()[0]))
    assert saved_training(session).id == training_steps.latest_training(session).id and len(store.list_runs()) == 2
    stricter = session.results.settings.model_copy(update={"policy": PolicyLimits(max_gap=0.03)})
    with pytest.raises(OutdatedModelError):
        searched(replace(session, results=AuditResults(session.audit, stricter)))


@pytest.mark.parametrize("finds", [True, False])
def test_a_model_that_is_clearly_worse_on_real_text_is_not_recommended(finds, without_network, tmp_path):
    answers = RealTextAnswers(
        title="some mail",
        texts=[LabelledText("ask Ada", ((4, 7),), document) for document in range(20)],
        of_model=[[Span(4, 7, "PERSON", 0.9)] if finds else []] * 20,
        of_audited=[[(4, 7)]] * 15 + [[]] * 5,
    )
    search = searched(trained(audited(tmp_path), answers)[0])
    assert (search.best[0].outlook == "over a limit") != finds
    assert all(one.outlook == "over a limit" for one in search.best if one.recipe.trained_model and not finds)
    (note,) = wording.trained_model_notes(search, search.best[0].recipe)
    assert f"misses {0 if finds else 100}" in note and "misses 25.0%" in note
    assert ("recommended" in note) != finds


@pytest.mark.parametrize(("missed", "outlook"), [(5, "uncertain"), (40, "over a limit")])
def test_a_few_misses_in_the_small_search_do_not_rule_out_the_proof(missed, outlook, without_network, tmp_path):
    in_group_b = itertools.count()
    session, _ = trained(audited(tmp_path), misses=lambda text: " Bu" in text and next(in_group_b) < missed)
    best = searched(session).best[0]
    assert best.recipe.trained_model and best.estimate.gap.limit_ratio > 1
    assert best.outlook == outlook


def test_the_users_labelled_text_is_not_learned_although_the_audit_has_it_too(without_network, tmp_path):
    texts = [{"text": template.format(name="Ada"), "spans": [[12, 15, "PERSON"]]} for template in TEMPLATES]
    (tmp_path / "labelled.jsonl").write_text("\n".join(map(json.dumps, texts)))
    session = audited(tmp_path)
    holdout = session.make_holdout(SearchInputs(), for_training=True)
    options = TrainingOptions(real_text=tmp_path / "labelled.jsonl")
    plan = training_steps.plan_training(session, holdout, options, session.masker_to_compare_with())
    sources, _ = material.sources_for(plan.frames, plan.languages, set(plan.reserved_keys), silent)
    assert plan.frames and {frame for source in sources for frame in source.frames}.isdisjoint(plan.frames)


def test_options_of_training_are_checked_before_anything_runs(tmp_path, monkeypatch):
    run = audited(tmp_path).access.saved_run
    cli("resume", run.id, "--out", tmp_path / "first")
    arguments = "fix", tmp_path / "first", "--masker", spec("only_b"), "--out", tmp_path / "out"
    assert "Add --train" in cli(*arguments, "--base", "bert", status=2).stderr
    assert "--train" in cli(*arguments[:2], *arguments[4:], status=1).stdout
    with monkeypatch.context() as patch:
        patch.setattr(job, "check_installed", lambda: None)
        assert "no file" in cli(*arguments, "--train", "--real-text", tmp_path / "gone", status=2).stderr
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AuditError, match=r"pip install .*transformers"):
        piiaudit.fix_audit(tmp_path / "first", spec("only_b"), train=True)
    assert len(store.list_runs()) == 1


def test_a_list_whose_people_share_first_names_and_surnames_is_kept_apart_by_word(without_network, tmp_path):
    pairs = itertools.product(made_up("A", 15) + made_up("B", 15), made_up("K", 20))
    people = pd.DataFrame([(f"{first} {last}", first[0]) for first, last in pairs], columns=["name", "team"])
    _, names, _, templates = write_inputs(tmp_path, people, TEMPLATES)
    piiaudit.run_audit(names, templates, spec("only_a"), unit="person", closed_list=True, per_name=4)
    session, examples = trained(as_in_the_app(store.list_runs()[0]))
    assert_apart(examples, validation_of(session).plan)


def test_redacted_output_alone_can_be_replaced_by_a_trained_model(without_network, tmp_path):
    people = name_table(A=300, B=300)
    people["name"] += " " + pd.Series(made_up("K", 600))
    people.to_csv(tmp_path / "people.csv", index=False)
    texts = [f"Please call {name} about {topic}" for name, topic in zip(people["name"], made_up("t", 600), strict=True)]
    pd.DataFrame({"text": texts, "output": texts}).to_csv(tmp_path / "messages.csv", index=False)
    inputs = "--messages", tmp_path / "messages.csv", "--names", tmp_path / "people.csv", "--text-column", "text"
    cli("run", *inputs, "--redacted", "output", "--out", tmp_path / "first")
    session, examples = trained(as_in_the_app(store.list_runs()[0]))
    assert session.trained_masker.trained.plan.compared is None
    assert_apart(examples, validation_of(session).plan)
