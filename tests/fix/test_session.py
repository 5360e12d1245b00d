"""The library, the command and the app take the same steps, and so come to the same fix."""

import json

import pytest
from streamlit.testing.v1 import AppTest

import piiaudit
from piiaudit.audit import audit_file
from piiaudit.audit.creation import create_audit
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import codec, runner, store
from piiaudit.engine.cleanup import delete
from piiaudit.errors import InputError
from piiaudit.fix import attempts
from piiaudit.fix.access import access_to_results, access_to_saved_audit
from piiaudit.fix.deny_lists import with_name_parts
from piiaudit.fix.examples import changed_sentences
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.views import wording
from tests import toy_maskers
from tests.building import ROOT, cli, name_table, plan_of, write_inputs
from tests.toy_maskers import spec


def audited(folder, *maskers, names=None):
    """Audit a part of a file of names, and return the saved run. Its results are in `first`."""
    _, written, _, templates = write_inputs(folder, name_table(A=500, B=500))
    piiaudit.run_audit(names or written, templates, maskers, per_group=120)
    run = store.list_runs()[0]
    cli("resume", run.id, "--out", folder / "first")
    return run


def as_in_the_app(run):
    audit = Audit.of(run)
    session = FixSession(AuditResults(audit), access_to_saved_audit(audit))
    return session.including(*map(Audit.of, session.further_masker_runs()))


def as_in_the_command(path):
    audit = Audit.open(path)
    return FixSession(AuditResults(audit), access_to_results(path, audit))


def with_maskers(session, *specs):
    run = session.save_further_maskers(session.plan_further_maskers(specs))
    runner.execute(run)
    return session.including(Audit.of(run))


def searched(session):
    return session.search(session.make_holdout(SearchInputs()), SearchInputs())


def titles(maskers):
    return [masker.record.title.removeprefix("tests.toy_maskers.") for masker in maskers]


def test_the_library_the_command_and_the_app_choose_the_same_recipe_and_holdout(tmp_path):
    first = audited(tmp_path, spec("only_a"))

    def take_the_choices():
        """Return what the latest validation runs, and forget it, so that the next is a first attempt too."""
        validation = Audit.of(store.list_runs()[0])
        record = validation.header.validation
        choices = record.model_dump(exclude={"module_check"}), validation.plan.hashes, list(validation.plan.texts())
        for run in store.list_runs()[:-1]:
            delete(run)
        for folder in (first.folder, tmp_path / "first"):
            (folder / attempts.FILE_NAME).unlink(missing_ok=True)
        return choices

    piiaudit.fix_audit(tmp_path / "first", spec("only_b"))
    of_the_library = take_the_choices()

    cli("fix", tmp_path / "first", "--masker", spec("only_b"), "--out", tmp_path / "out")
    of_the_command = take_the_choices()

    with_maskers(as_in_the_app(first), spec("only_b"))
    session = as_in_the_app(first)
    search = searched(session)
    session.save_validation(session.plan_validation(search, search.best[0]), session.masker_to_compare_with())
    assert len(session.earlier_attempts()) == len(as_in_the_command(tmp_path / "first").earlier_attempts()) == 1
    of_the_app = take_the_choices()

    assert of_the_library == of_the_command == of_the_app
    assert "only_a" in of_the_app[0]["recipe"] and "only_b" in of_the_app[0]["recipe"]


def test_two_attempts_at_once_do_not_take_the_same_names(tmp_path):
    first = audited(tmp_path, spec("stubs"))
    sessions = as_in_the_app(first), as_in_the_command(tmp_path / "first")
    searches = list(map(searched, sessions))
    plans = [
        session.plan_validation(search, search.best[0]) for session, search in zip(sessions, searches, strict=True)
    ]
    assert set(plans[0].plan.names.table["name"]) == set(plans[1].plan.names.table["name"])

    sessions[0].save_validation(plans[0], sessions[0].masker_to_compare_with())
    with pytest.raises(InputError, match="Another attempt"):
        sessions[1].save_validation(plans[1], sessions[1].masker_to_compare_with())
    assert len(sessions[1].earlier_attempts()) == 1 and len(store.list_runs()) == 2


def test_a_validation_that_no_masker_could_pass_is_not_started(tmp_path):
    inputs = write_inputs(tmp_path, name_table(A=45, B=45))
    cli("run", *inputs, "--masker", spec("stubs"), "--out", tmp_path / "first")
    done = cli("fix", tmp_path / "first", "--out", tmp_path / "out", status=3)
    assert "Even a perfect masker" in done.stdout and (tmp_path / "out" / "recipe.toml").exists()
    assert as_in_the_command(tmp_path / "first").earlier_attempts() == [] and len(store.list_runs()) == 1


def test_a_deny_list_of_full_names_hides_their_parts_but_no_titles_initials_or_particles():
    listed = ["Dr. Anouk M. van den Heuvel", "Okafor, Ada Nneka", "Cher", "李伟明", "Van Morrison"]
    parts = {"Anouk", "van den Heuvel", "Heuvel", "Okafor", "Ada", "Nneka", "李", "伟明", "Van", "Morrison"}
    assert set(with_name_parts(listed)) == {*listed, *parts}


def test_a_file_of_names_under_the_home_folder_is_found_again(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    run = audited(tmp_path, spec("stubs"), names="~/names.csv")
    for session in (as_in_the_app(run), as_in_the_command(tmp_path / "first")):
        holdout = session.make_holdout(SearchInputs())
        assert holdout.names_searched.all() and not holdout.notes


def test_a_file_of_results_goes_into_no_recipe_but_is_still_what_a_recipe_is_compared_with(tmp_path):
    texts = list(Audit.of(audited(tmp_path, spec("nothing"))).plan.texts())
    rows = [
        {"text": text, "spans": [{"start": start, "end": end, "label": label} for start, end, label, _ in spans]}
        for text, spans in zip(texts, toy_maskers.only_a(texts), strict=True)
    ]
    (tmp_path / "ours.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = audited(tmp_path, f"recorded:{tmp_path / 'ours.jsonl'}", spec("stubs"))

    for session in (as_in_the_app(run), as_in_the_command(tmp_path / "first")):
        search = searched(session)
        assert titles(search.maskers) == ["stubs"] and "is left out" in wording.left_out_notes(search)[0]
        assert session.validation_obstacle(search.best[0]) is None
        examples = changed_sentences(search, session.results.maskers[0], search.best[0].recipe)
        # The file hides no letter of a name that starts with B, where `stubs` hides two.
        assert examples and all(mark != "hidden" for example in examples for _, mark in example.before)


def test_the_maskers_of_an_audited_recipe_can_join_the_search(tmp_path):
    parts = "".join(f'[[parts]]\nmasker = "{spec(name)}"\n' for name in ("only_a", "stubs"))
    (tmp_path / "recipe.toml").write_text(f"format = 1\n{parts}")
    recipe = f"recipe:{tmp_path / 'recipe.toml'}"
    run = audited(tmp_path, recipe)
    for session in (as_in_the_app(run), as_in_the_command(tmp_path / "first")):
        assert session.unsearched_specs() == [spec("only_a"), spec("stubs")]
        assert session.plan_further_maskers([recipe]).setup.maskers == (spec("only_a"), spec("stubs"))
    session = with_maskers(as_in_the_app(run), recipe)
    assert titles(session.available_maskers) == ["only_a", "stubs"]
    assert session.unsearched_specs() == [] and session.plan_further_maskers([recipe]) is None


def test_a_masker_that_is_added_to_an_audit_file_stands_in_for_the_files_own(tmp_path):
    audited(tmp_path, spec("only_a"), spec("stubs"))
    session = with_maskers(as_in_the_command(tmp_path / "first" / audit_file.FILE_NAME), spec("stubs"))
    search = searched(session)
    assert titles(search.maskers) == ["only_a", "stubs"]
    assert [masker.spec for masker in search.maskers] == [None, spec("stubs")]
    assert titles(search.baseline_of(session.results.maskers[1]).recipe.maskers) == ["stubs"]
    assert "never run" in session.validation_obstacle(search.best[0])


def test_the_fix_page_offers_the_maskers_of_an_audited_recipe(tmp_path):
    (tmp_path / "recipe.toml").write_text('format = 1\n[[parts]]\nmasker = "spacy:en_core_web_sm"\n')
    run = create_audit(plan_of(name_table(A=20, B=20), maskers=[f"recipe:{tmp_path / 'recipe.toml'}"]))
    run.add_results(0, [(sentence, codec.encode([])) for sentence in range(run.size)])
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params["audit"] = run.id
    app.run().switch_page("pages/fix.py").run()
    assert not app.exception and not app.error
    assert [picker.value for picker in app.multiselect if picker.label == "Maskers"] == [["spacy:en_core_web_sm"]]
    assert "Add to the search" in [button.label for button in app.button]
