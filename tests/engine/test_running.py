import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from piiaudit.engine import cleanup, jobs, store
from piiaudit.engine.runner import execute
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.studies.names.audits import create_audit
from piiaudit.studies.names.plan import interleaved
from piiaudit.studies.names.results.audit import Audit
from tests.building import command, name_table, plan_of, wait_for
from tests.toy_maskers import spec

CANARIES = 5


def saved(masker, table=None, **options):
    return create_audit(plan_of(name_table(A=10, B=10) if table is None else table, maskers=[masker]), **options)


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
    teams = names.table["team"].to_numpy()[interleaved(names, seed=1)]
    assert set(teams[:3]) == set("ABC")
    assert all(abs((teams[:n] == "B").sum() - n * 100 / 404) < 2 for n in range(1, 405))
    assert sorted(interleaved(names, 1)) == list(range(404))
    assert list(interleaved(names, 1)) == list(interleaved(names, 1)) != list(interleaved(names, 2))


def test_the_cache_is_keyed_by_identity_and_text(sent):
    first = finished(spec("capitals"))
    assert len(sent()) == 80
    assert finished(spec("capitals")).results(0) == first.results(0)
    assert len(sent()) == CANARIES
    finished(spec("capitals"), name_table(A=11))
    assert len(sent()) == CANARIES + 4
    finished(spec("capitals", version="2"))
    assert len(sent()) == 80
    finished(spec("capitals"), use_cache=False)
    assert len(sent()) == 80


def test_deleting_keeps_only_the_cached_texts_that_another_audit_uses(sent):
    both, one = finished(spec("capitals")), finished(spec("capitals"), name_table(A=10), owner="someone")
    cleanup.delete(both)
    assert (store.list_runs(), [run.id for run in store.list_runs("someone")]) == ([], [one.id])
    sent()
    finished(spec("capitals"))
    again = sent()
    assert (sum(" Bu" in text for text in again), len(again)) == (40, 40 + CANARIES)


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
    assert len(sent()) == 40 + CANARIES
    assert (run.status().failed, audit.outcomes().fnr, audit.detections(0).unscored) == (0, 0, {})
    assert audit.outcomes().scored.all()


def test_a_silent_change_drops_the_cache(tmp_path):
    finished(spec("changing"))
    (tmp_path / "changed").touch()
    run = finished(spec("changing"))
    assert Audit.of(run).outcomes().fnr == 1
    assert "has changed its answers" in run.status().notes[0]


def test_a_run_never_mixes_old_and_new_answers(tmp_path):
    (tmp_path / "broken").touch()
    run = finished(spec("changing"))
    (tmp_path / "changed").touch()
    with pytest.raises(MaskerError, match="must not be mixed"):
        execute(run)


def test_random_substitutes_are_no_change():
    first, second = finished(spec("substituting")), finished(spec("substituting"))
    assert (second.status().notes, second.results(0)) == ((), first.results(0))


def test_a_worker_that_dies_once_is_replaced():
    assert Audit.of(finished(spec("dying_once"))).outcomes().fnr == 0


@pytest.mark.parametrize(
    ("masker", "said"), [(spec("dying"), "crashed 3 times"), (spec("hanging", timeout=3), "no answer for 3 seconds")]
)
def test_a_masker_that_keeps_crashing_or_hangs_is_ended(masker, said):
    run = saved(masker)
    with pytest.raises(MaskerError, match=said):
        execute(run)
    assert run.status().state == "failed"
    assert said in run.status().message
    assert not [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


def held(tmp_path):
    """A run that stores its first names, and then waits at a name of team C."""
    (tmp_path / "hold").touch()
    table = name_table(A=60, B=60, C=2)
    order = interleaved(plan_of(table[["name"]]).names, 0)
    table.loc[order, "name"] = table["name"].to_numpy()
    return saved(spec("slow", batch=20), table[["name"]])


def test_a_killed_run_keeps_its_results_and_resumes(tmp_path, sent):
    run = held(tmp_path)
    with subprocess.Popen(command("resume", run.id), stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: run.answered(0) == 480)
        assert run.status().state == "running"
        with pytest.raises(InputError, match="already running"):
            execute(run)
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))
    assert (run.status().state, run.answered(0)) == ("interrupted", 480)

    (tmp_path / "hold").unlink()
    sent()
    execute(run)
    assert len(sent()) == 8 + CANARIES
    assert Audit.of(run).complete


def test_a_detached_run_stops_and_resumes(tmp_path):
    run = held(tmp_path)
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
