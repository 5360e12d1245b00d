import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import psutil
import pytest

from piiaudit.audit.creation import create_audit
from piiaudit.audit.plan import interleaved_order
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import cleanup, jobs, runner, scheduler, store, stored
from piiaudit.engine.runner import execute
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from tests.building import command, files_holding, name_table, plan_of, wait_for
from tests.processes import command_lines, has_ended
from tests.toy_maskers import spec


def saved(masker, table=None, reuse=False, **options):
    run = create_audit(plan_of(name_table(A=10, B=10) if table is None else table, maskers=[masker]), **options)
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    return run


def finished(masker, table=None, **options):
    run = saved(masker, table, **options)
    execute(run)
    return run


@pytest.fixture
def sent(tmp_path):
    """The texts that the masker has been sent since the last call."""

    def take():
        log = tmp_path / "sent.txt"
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    return take


def test_every_prefix_of_the_order_holds_the_groups_in_proportion():
    names = plan_of(name_table(A=300, B=100, C=4)).names
    teams = names.table["team"].to_numpy()[interleaved_order(names, seed=1)]
    assert set(teams[:3]) == set("ABC")
    assert all(abs((teams[:n] == "B").sum() - n * 100 / 404) < 2 for n in range(1, 405))
    assert sorted(interleaved_order(names, 1)) == list(range(404))
    assert list(interleaved_order(names, 1)) == list(interleaved_order(names, 1)) != list(interleaved_order(names, 2))


def test_a_function_is_asked_afresh_unless_reuse_is_asked_for(sent):
    first = finished(spec("capitals"))
    assert len(sent()) == 80
    assert (finished(spec("capitals")).maskers()[0].reused.count, len(sent())) == (0, 80)
    again = finished(spec("capitals"), reuse=True)
    today = datetime.now(UTC).date()
    assert (again.results(0), sent()) == (first.results(0), [])
    assert again.maskers()[0].reused.count == 80
    assert first.created.date() <= again.maskers()[0].reused.first <= again.maskers()[0].reused.last <= today
    assert (finished(spec("capitals"), name_table(A=11), reuse=True).maskers()[0].reused.count, len(sent())) == (40, 4)


@pytest.mark.parametrize(("version", "owner"), [("2", "local"), ("1", "someone")])
def test_answers_of_another_version_or_owner_are_never_reused(version, owner, sent):
    finished(spec("capitals", version="1"))
    sent()
    assert finished(spec("capitals", version=version), owner=owner, reuse=True).maskers()[0].reused.count == 0
    assert len(sent()) == 80


def test_a_pinned_model_is_cached_between_audits(monkeypatch):
    first = finished("presidio:en_core_web_sm")
    monkeypatch.setattr(runner.pools.ProcessPool, "submit", lambda *_: pytest.fail("a sentence was run again"))
    second = finished("presidio:en_core_web_sm")
    assert (second.results(0), second.maskers()[0].reused.count) == (first.results(0), 0)
    assert any(second.results(0))


@pytest.mark.parametrize("damaged", [False, True])
def test_deleting_keeps_only_the_cached_texts_that_another_audit_uses(damaged, sent, home):
    both, one = finished(spec("redacting", version="x")), finished(spec("redacting", version="x"), name_table(A=10))
    assert b"Buaab" in (home / "cache.sqlite").read_bytes()
    if damaged:
        (both.folder / "run.sqlite").write_bytes(b"junk" * 500)
    cleanup.delete(both)
    assert [run.id for run in store.list_runs()] == [one.id]
    assert not files_holding(home, "Buaab")
    assert finished(spec("redacting", version="x"), reuse=True).maskers()[0].reused.count == 40


def test_failures_are_unscored_uncached_and_tried_again(tmp_path, sent):
    (tmp_path / "broken").touch()
    run = finished(spec("flaky"))
    audit = Audit.of(run)
    assert (run.status().state, run.status().failed, int(audit.outcomes().scored.sum())) == ("done", 40, 40)
    assert sum(isinstance(result, Failure) for result in run.results(0)) == 40
    (tmp_path / "broken").unlink()
    sent()
    execute(run)
    audit.refresh()
    assert len(sent()) == 40
    assert (run.status().failed, audit.outcomes().fnr, audit.detections(0).unscored) == (0, 0, {})
    assert audit.outcomes().scored.all()


def test_a_silent_change_shows_in_the_next_audit(tmp_path):
    finished(spec("changing"))
    (tmp_path / "changed").touch()
    assert Audit.of(finished(spec("changing"))).outcomes().fnr == 1


def test_a_run_never_mixes_the_answers_of_two_identities(tmp_path):
    run = finished(spec("capitals"))
    (record,) = run.maskers()
    run.put(stored.MASKERS, [replace(record, identity=replace(record.identity, version="older"))])
    with run.connect() as db:
        db.execute("DELETE FROM results WHERE text = 0")
    with pytest.raises(MaskerError, match="must not be mixed"):
        execute(run)


def test_a_run_in_which_everything_failed_is_not_done(tmp_path):
    (tmp_path / "broken").touch()
    run = saved(spec("flaky"), name_table(B=5))
    with pytest.raises(MaskerError, match=r"failed on every text.*the service is down"):
        execute(run)
    assert run.status().state == "failed"


def test_silence_and_failures_are_reported_while_the_run_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "QUIET_SECONDS", 0)

    def stop_at(wanted):
        def watch(message, fraction):
            if wanted in message:
                raise jobs.RunStopped(message)

        return watch

    with pytest.raises(jobs.RunStopped, match=r"0 of 80 texts\. .* is not answering"):
        execute(saved(spec("hanging")), stop_at("not answering"))
    (tmp_path / "broken").touch()
    run = saved(spec("flaky", batch=8), name_table(A=200, B=200))
    with pytest.raises(jobs.RunStopped):
        execute(run, stop_at("failed"))
    assert 0 < run.status().failed < 800
    assert "the service is down" in run.status().trouble


def test_a_worker_that_dies_once_is_replaced():
    assert Audit.of(finished(spec("dying_once"))).outcomes().fnr == 0


@pytest.mark.parametrize(
    ("masker", "message"), [(spec("dying"), "crashed 3 times"), (spec("hanging", timeout=3), "no answer for 3 seconds")]
)
@pytest.mark.slow
def test_a_masker_that_keeps_crashing_or_hangs_is_ended(masker, message):
    run = saved(masker)
    with pytest.raises(MaskerError, match=message):
        execute(run)
    assert run.status().state == "failed"
    assert message in run.status().message
    assert not [line for line in command_lines(recursive=False).values() if "popen_loky" in line]


def run_that_pauses(tmp_path):
    """A run that stores its first names, and then waits at a name of team C."""
    (tmp_path / "hold").touch()
    table = name_table(A=60, B=60, C=2)
    order = interleaved_order(plan_of(table[["name"]]).names, 0)
    table.loc[order, "name"] = table["name"].tolist()
    return saved(spec("slow", batch=20), table[["name"]])


@pytest.mark.slow
def test_a_killed_run_keeps_its_results_and_resumes(tmp_path, sent):
    run = run_that_pauses(tmp_path)
    with subprocess.Popen(command("resume", run.id), stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: run.answered(0) == 480)
        assert run.status().state == "running"
        with pytest.raises(InputError, match="already running"):
            execute(run)
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: all(has_ended(worker.pid) for worker in workers))
    assert (run.status().state, run.answered(0)) == ("interrupted", 480)

    (tmp_path / "hold").unlink()
    sent()
    execute(run)
    assert len(sent()) == 8
    assert Audit.of(run).complete


def test_a_detached_run_stops_and_resumes(tmp_path):
    run = run_that_pauses(tmp_path)
    jobs.start(run)
    wait_for(lambda: run.answered(0) == 480)
    live = Audit.of(run)
    assert (len(live.outcomes().people), live.complete) == (120, False)
    with pytest.raises(InputError, match="still running"):
        cleanup.delete(run)
    jobs.stop(run)
    wait_for(lambda: run.status().state == "stopped")
    (tmp_path / "hold").unlink()
    jobs.start(run)
    wait_for(lambda: run.status().state == "done")
    live.refresh()
    assert (len(live.outcomes().people), live.complete) == (122, True)


def test_runs_at_once_do_not_disturb_each_other():
    table = name_table(A=400, B=400)
    runs = [saved(spec("erratic"), table) for _ in range(3)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(execute, runs))
    alone = finished(spec("erratic"), table, use_cache=False)
    assert all(run.results(0) == alone.results(0) for run in runs)


def test_an_owner_cannot_open_anothers_run():
    run = saved(spec("nothing"), owner="ann")
    assert store.open_run(run.id, "ann").size == 80
    for owner, run_id in (("bob", run.id), ("local", f"../{run.folder.parent.name}/{run.id}")):
        with pytest.raises(InputError, match="no saved audit"):
            store.open_run(run_id, owner)
