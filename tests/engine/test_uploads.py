import os
import subprocess
import sys
from dataclasses import replace

import pytest

from piiaudit import paths
from piiaudit.audit.creation import create_audit
from piiaudit.engine import cleanup, uploads
from tests.building import ROOT, name_table, plan_of
from tests.toy_maskers import spec


def stored(home):
    return sorted(path.read_text() for path in (home / "uploads").rglob("*") if path.is_file())


def test_the_sweep_takes_what_closed_tabs_left_and_no_audit_used(home):
    open_tab, closed = uploads.Drafts("local"), uploads.Drafts("visitor 1")
    open_tab.put("names", "staff.csv", b"open")
    closed.put("names", "staff.csv", b"abandoned")
    used = closed.put("templates", "staff.csv", b"used")
    plan = plan_of(name_table(A=2), maskers=[spec("nothing")])
    plan = replace(plan, setup=plan.setup.model_copy(update={"templates": str(used)}))
    run = create_audit(plan, owner="visitor 1")
    (paths.home("uploads", "local") / "service-0123.toml").write_text("of an earlier version")
    uploads.sweep()
    assert stored(home) == ["abandoned", "open", "used"]
    del closed
    uploads.sweep()
    assert stored(home) == ["open", "used"]

    cleanup.delete(run)
    del open_tab
    uploads.sweep()
    assert [*home.glob("uploads/*/*"), *home.glob("tabs/*")] == []


def test_a_tab_of_another_process_keeps_its_files_until_that_process_dies(home):
    script = "from piiaudit.engine.uploads import Drafts; (tab := Drafts('local')).put('a', 'b', b'Ann'); input('\\n')"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as app:
        app.stdout.readline()
        uploads.sweep()
        assert stored(home) == ["Ann"]
        app.kill()
    uploads.sweep()
    assert stored(home) == []


def test_a_run_that_was_never_finished_saving_goes_after_a_day():
    old, new = (paths.home("audits", "local", name) for name in (".part-old", ".part-new"))
    os.utime(old, (0, 0))
    uploads.sweep()
    assert (old.exists(), new.exists()) == (False, True)


@pytest.mark.parametrize("name", ["../../up.csv", "a\\b:c.csv", "名" * 200 + ".csv", "\ud800.csv"])
def test_any_file_name_stays_in_its_folder_and_keeps_its_kind(name, home):
    path = uploads.Drafts("local").put("names", name, b"Ann")
    assert (path.resolve().parents[2], path.suffix) == (home / "uploads/local", ".csv")


def test_only_uploads_are_discarded(home, tmp_path):
    folder = paths.home("uploads", "local")
    (own := tmp_path / "staff.csv").touch()
    (folder / "link.csv").symlink_to(own)
    for path in (own, folder / "../../../staff.csv", folder / "link.csv", folder, folder / "gone/file.csv"):
        uploads.discard(path)
    assert own.exists() and folder.exists()
