import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from piiaudit import paths
from piiaudit.audit.creation import create_audit
from piiaudit.engine import cleanup, uploads
from tests.building import ROOT, name_table, plan_of
from tests.toy_maskers import spec


def stored(home):
    return sorted(path.read_text() for path in (home / "uploads").rglob("*") if path.is_file())


def age(upload, hours):
    """Move the last use of an upload's drafts that much into the past."""
    folder = upload.parents[1]
    os.utime(folder, (time.time(), folder.stat().st_mtime - hours * 3600))


def test_the_sweep_takes_what_has_expired_and_no_audit_used(home):
    recent = uploads.Drafts("local").put("names", "staff.csv", b"recent")
    drafts = uploads.Drafts("visitor 1")
    drafts.put("names", "staff.csv", b"abandoned")
    used = drafts.put("templates", "staff.csv", b"used")
    plan = plan_of(name_table(A=2), maskers=[spec("nothing")])
    plan = replace(plan, setup=plan.setup.model_copy(update={"templates": str(used)}))
    run = create_audit(plan, owner="visitor 1")
    age(recent, uploads.EXPIRY_HOURS - 1)
    uploads.sweep()
    assert stored(home) == ["abandoned", "recent", "used"]
    age(used, uploads.EXPIRY_HOURS + 1)
    uploads.sweep()
    assert stored(home) == ["recent", "used"]

    cleanup.delete(run)
    age(recent, 2)
    age(used, uploads.EXPIRY_HOURS + 1)
    uploads.sweep()
    assert list(home.glob("uploads/*/*")) == []


def test_renewing_puts_off_the_expiry_and_expired_drafts_can_be_used_again(home):
    drafts = uploads.Drafts("local")
    path = drafts.put("names", "staff.csv", b"Ann")
    age(path, uploads.EXPIRY_HOURS + 1)
    assert drafts.renew()
    uploads.sweep()
    assert stored(home) == ["Ann"]
    age(path, uploads.EXPIRY_HOURS + 1)
    uploads.sweep()
    assert stored(home) == [] and not drafts.renew()
    assert drafts.put("names", "staff.csv", b"Ann").read_text() == "Ann"


def test_what_earlier_releases_left_is_swept(home):
    (paths.home("uploads", "local") / "service-0123.toml").write_text("a loose file")
    (paths.home("uploads", "local", "0123456789abcdef", "digest") / "staff.csv").write_text("a closed tab's")
    (paths.home("tabs") / "0123456789abcdef.lock").touch()
    uploads.sweep()
    assert [*home.glob("uploads/*/*"), *home.glob("tabs/*")] == []


def test_a_tab_of_another_process_keeps_its_files_until_that_process_dies(home):
    script = "from piiaudit.engine.uploads import Drafts; Drafts('local').put('a', 'b', b'Ann'); input('\\n')"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as app:
        app.stdout.readline()
        uploads.sweep()
        assert stored(home) == ["Ann"]
        app.kill()
    uploads.sweep()
    assert [*home.glob("uploads/*/*"), *home.glob("tabs/*")] == []


def test_a_run_that_was_never_finished_saving_goes_and_one_that_is_being_saved_stays():
    with paths.scratch_folder(paths.home("audits", "local")) as living:
        killed = paths.home("audits", "local", ".part-killed")
        uploads.sweep()
        assert (killed.exists(), living.exists()) == (False, True)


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
