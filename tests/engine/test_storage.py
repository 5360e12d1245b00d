import gzip
import json
import pickle
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from piiaudit import limits
from piiaudit.audit import audit_file, setup_file
from piiaudit.audit.creation import create_audit, load_plan, plan_follow_up
from piiaudit.audit.plan import make_plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import PolicyLimits, Settings, Setup
from piiaudit.engine import cleanup, database, jobs, store, stored
from piiaudit.engine.runner import execute
from piiaudit.engine.uploads import Drafts, discard_all
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.registry import with_files_moved
from tests import toy_maskers
from tests.building import audit_of, name_table, plan_of
from tests.maskers.services import masker_service
from tests.toy_maskers import spec

AWKWARD = [
    "NA",
    "Na",
    "Nan",
    "nan",
    "None",
    "Null",
    "null",
    "True",
    "O'Brien",
    "María de la Cruz",
    "Nguyễn",
    "Kaialiʻi",
    "李",
]


def awkward_table():
    return pd.DataFrame({"name": AWKWARD, "a.b[0]": ["None", *["NA"] * 11, ""], "count": [None, *range(12)]})


def finished(table=None):
    run = create_audit(plan_of(name_table(A=20, B=20) if table is None else table, maskers=[spec("biased")]))
    execute(run)
    return run


def test_an_audit_survives_saving_exporting_and_importing(tmp_path):
    original = Audit.of(finished(awkward_table()))
    settings = Settings(threshold=0.5, policy=PolicyLimits(max_gap=0.02))
    original.export(tmp_path / "a.piiaudit", settings, "We agreed.")
    copy = Audit.of(audit_file.save(audit_file.read(tmp_path / "a.piiaudit"), "colleague"))
    pd.testing.assert_frame_equal(copy.names.table, awkward_table())
    assert (copy.settings, copy.header.meeting_notes, copy.maskers) == (settings, "We agreed.", original.maskers)
    assert (copy.header.created, copy.complete) == (original.header.created, True)
    assert (copy.outcomes().outcome == original.outcomes(0, settings).outcome).all()


def test_an_imported_audit_never_runs_its_masker(tmp_path):
    audit_of(name_table(A=2), lambda texts: [None] * len(texts)).export(tmp_path / "a.piiaudit")
    run = audit_file.save(audit_file.read(tmp_path / "a.piiaudit"), store.LOCAL)
    for start in (execute, jobs.start):
        with pytest.raises(InputError, match="never run"):
            start(run)


def rewritten(path, change):
    head, *lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    head = json.loads(head)
    change(head, lines)
    return gzip.compress("\n".join([json.dumps(head), *lines, ""]).encode())


DAMAGE = {
    "empty": lambda path: b"",
    "cut short": lambda path: path.read_bytes()[:-30],
    "a pickle": lambda path: gzip.compress(pickle.dumps({"format": 1})),
    "other JSON": lambda path: gzip.compress(b"[1]\n"),
    "a result missing": lambda path: rewritten(path, lambda head, lines: lines.pop()),
    "a span outside": lambda path: rewritten(
        path, lambda head, lines: lines.__setitem__(0, '[0,0,[[0,999,"PERSON",1]]]')
    ),
    "a number for a result": lambda path: rewritten(path, lambda head, lines: lines.__setitem__(0, "[0,0,7]")),
    "a result twice": lambda path: rewritten(path, lambda head, lines: lines.__setitem__(0, lines[1])),
    "cases that do not fit": lambda path: rewritten(
        path, lambda head, lines: head["plan"]["cases"].update(form=head["plan"]["cases"]["sentence"])
    ),
    "a name missing": lambda path: rewritten(
        path, lambda head, lines: head["plan"]["forms"]["name"].__setitem__(0, 99)
    ),
    "an unknown grouping": lambda path: rewritten(path, lambda head, lines: head["settings"].update(groupings=["x"])),
    "no slot": lambda path: rewritten(
        path, lambda head, lines: head["plan"]["templates"]["items"][0].update(parts=["x"], other_pii=[[]])
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_audit_file_is_named(damage, tmp_path):
    path = tmp_path / "a.piiaudit"
    audit_of(name_table(A=2), toy_maskers.nothing).export(path)
    path.write_bytes(DAMAGE[damage](path))
    with pytest.raises(StorageError, match=r"a\.piiaudit is damaged"):
        Audit.open(path)


def test_an_audit_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.piiaudit"
    audit_of(name_table(A=2), toy_maskers.nothing).export(path)
    path.write_bytes(rewritten(path, lambda head, lines: lines.append(" " * 50_000)))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="too large"):
        Audit.open(path)


def test_files_from_a_newer_version_say_so(tmp_path, home):
    run = finished()
    Audit.of(run).export(tmp_path / "a.piiaudit")
    (tmp_path / "a.piiaudit").write_bytes(
        rewritten(tmp_path / "a.piiaudit", lambda head, lines: head.update(format=99))
    )
    (tmp_path / "a.toml").write_text("format = 99")
    for path in (run.folder / "run.sqlite", home / "cache.sqlite"):
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    for attempt in (
        lambda: Audit.open(tmp_path / "a.piiaudit"),
        lambda: setup_file.read_config(tmp_path / "a.toml"),
        run.status,
        finished,
    ):
        with pytest.raises(StorageError, match="newer version of piiaudit"):
            attempt()


def test_a_damaged_cache_is_emptied_and_the_run_goes_on(home):
    first = finished()
    (home / "cache.sqlite").write_bytes(b"not a database" * 100)
    second = finished()
    assert second.results(0) == first.results(0)
    assert "was damaged" in second.status().notes[0]


@pytest.mark.parametrize("content", [b"", b"junk" * 500])
def test_a_damaged_run_is_listed_as_such_and_can_be_deleted(content):
    good, bad = finished(), finished()
    (bad.folder / "run.sqlite").write_bytes(content)
    runs, ((broken, error),) = store.list_runs_and_damaged(store.LOCAL)
    assert [run.id for run in runs] == [good.id]
    assert f"{bad.id} is damaged" in str(error)
    cleanup.delete(broken)
    assert store.list_runs_and_damaged(store.LOCAL)[1] == []


def test_a_full_disk_is_said_plainly_and_the_run_resumes(monkeypatch):
    run, connect = (
        create_audit(plan_of(name_table(A=2000), maskers=[spec("biased")]), use_cache=False),
        database.connect,
    )
    pages = (run.folder / "run.sqlite").stat().st_size // 4096

    def cramped(*arguments):
        db = connect(*arguments)
        db.execute(f"PRAGMA max_page_count = {pages + 30}")  # SQLite then fails exactly as on a full disk
        return db

    with monkeypatch.context() as patch:
        patch.setattr(database, "connect", cramped)
        with pytest.raises(StorageError, match="The disk is full"):
            execute(run)
    assert 0 < run.answered(0) < run.size
    execute(run)
    assert Audit.of(run).complete


@pytest.mark.parametrize("own", [True, False])
def test_a_set_up_repeats_exactly_from_its_toml(own, tmp_path):
    plan = load_plan(Setup(selection={"per_group": 20, "seed": 3}, variants=["typo"]))
    if own:
        plan = plan_of(awkward_table(), ['say "{name}" {{pii:Leeds}}', "{name}\t%s"], variants=["upper"])
    (tmp_path / "setup.toml").write_text(setup_file.to_toml(plan, plan.setup.settings), encoding="utf-8")
    assert json.dumps(make_plan(*setup_file.read_config(tmp_path / "setup.toml")).stored().to_json()) == json.dumps(
        plan.stored().to_json()
    )


def test_a_set_up_whose_names_have_changed_is_refused(tmp_path):
    plan = load_plan(Setup(selection={"per_group": 20}))
    (tmp_path / "setup.toml").write_text(
        setup_file.to_toml(plan, plan.setup.settings).replace("seed = 0", "seed = 1"), encoding="utf-8"
    )
    with pytest.raises(InputError, match="names are not those"):
        setup_file.read_config(tmp_path / "setup.toml")


def test_follow_ups_use_fresh_names_only():
    first = load_plan(Setup(selection={"per_group": 20}))
    second = plan_follow_up(first, None, first.setup.settings, spec("nothing"), 30)
    third = plan_follow_up(second, None, second.setup.settings, spec("nothing"), 30, "census-first-all")
    names = [name for plan in (first, second, third) for name in plan.names.table["name"]]
    assert len(second.names.table) == 120
    assert len(third.names.table) >= 120
    assert len(set(names)) == len(names)


def test_results_are_found_by_their_key_in_any_order(tmp_path):
    path, audit = tmp_path / "a.piiaudit", audit_of(name_table(A=9, B=9), toy_maskers.erratic, toy_maskers.biased)
    audit.export(path)
    path.write_bytes(rewritten(path, lambda head, lines: lines.reverse()))
    assert Audit.open(path).source.results == audit.source.results


def test_a_follow_up_avoids_a_users_own_names_without_keeping_them(tmp_path):
    census = load_plan(Setup(selection={"per_group": 20})).names.table
    staff = pd.DataFrame({"name": ["Tavia Morrick", *census["name"]]})
    first = create_audit(plan_of(staff, maskers=[spec("nothing")]))
    plan = Audit.of(first).plan
    second = create_audit(plan_follow_up(plan, first, plan.setup.settings, spec("nothing"), 20, "census-first"))
    plan = Audit.of(second).plan
    third = plan_follow_up(plan, second, plan.setup.settings, spec("nothing"), 20)
    names = [*staff["name"], *plan.names.table["name"], *third.names.table["name"]]
    assert len(set(names)) == len(names) == 241

    (tmp_path / "setup.toml").write_text(setup_file.to_toml(plan, plan.setup.settings), encoding="utf-8")
    assert list(make_plan(*setup_file.read_config(tmp_path / "setup.toml")).texts()) == list(plan.texts())
    kept = json.dumps(second.get(stored.PLAN)) + (tmp_path / "setup.toml").read_text(encoding="utf-8")
    assert not [name for name in staff["name"] if f'"{name}"' in kept]


@pytest.mark.parametrize("damaged", [False, True])
def test_deleting_an_audit_deletes_the_uploads_that_only_it_used(damaged):
    tab = Drafts(store.LOCAL)
    own, shared = (tab.put(key, "texts.txt", b"{name} rang") for key in "ab")
    run, _, twin = (
        create_audit(Setup(templates=str(path), selection={"per_group": 2}, maskers=[spec("nothing")]))
        for path in (own, shared, shared)
    )
    if damaged:
        (run.folder / "run.sqlite").write_bytes(b"junk" * 500)
    cleanup.delete(run)
    cleanup.delete(twin)
    assert (own.exists(), shared.exists()) == (False, True)


def test_a_stopped_audit_keeps_its_services_settings_when_the_upload_goes(tmp_path):
    with masker_service("company spans", tmp_path) as (_, masker):
        tab = Drafts(store.LOCAL)
        uploaded = with_files_moved(masker, lambda path: tab.put("service", path.name, path.read_bytes()))
        run = create_audit(plan_of(name_table(A=2), maskers=[uploaded]))
        discard_all(store.LOCAL)
        assert uploaded != masker
        assert not [path for path in store.owner_folder("uploads", store.LOCAL).rglob("*") if path.is_file()]
        execute(run)
    assert run.answered(0) == 8


def test_too_many_sentences_or_groups_are_refused(monkeypatch):
    table = name_table(A=400).assign(id=list(map(str, range(400))))
    assert plan_of(table).setup.settings.groupings == ("team",)
    with pytest.raises(InputError, match="makes 400 groups"):
        plan_of(table, settings={"groupings": ["id"]})
    monkeypatch.setattr(limits, "SENTENCES", 1000)
    with pytest.raises(InputError, match="1,000 sentences at most"):
        plan_of(table)
