import os
import stat

import pytest

from piiaudit import paths
from tests.building import open_to_others


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("Quintessa")
    return path


def test_a_new_home_and_what_is_stored_in_it_are_private(home):
    with paths.replacing(paths.home("audits", "local") / "deep" / "run") as scratch:
        write(scratch / "model" / "weights")
    assert open_to_others(home) == []
    assert (mode(home), mode(home / "audits/local/deep/run/model/weights")) == (0o700, 0o600)


@pytest.mark.parametrize("home_mode", [0o755, 0o700, 0o2770])
def test_an_existing_home_is_closed(home, home_mode):
    for name in ("audits/local/one/run.sqlite", "uploads/local/ab/staff.csv", "cache.sqlite", "models/sm/meta.json"):
        write(home / name)
    home.chmod(home_mode)
    paths.home()
    assert open_to_others(home) == []


def test_what_is_not_the_homes_own_keeps_its_permissions(home, tmp_path, monkeypatch):
    linked, other = write(tmp_path / "shared/file"), write(home / "project/notes.txt")
    write(home / "audits/file")
    (home / "models").symlink_to(linked.parent)
    (home / "audits/link").symlink_to(linked)
    monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path / "models"))
    paths.home()
    for target in (paths.models() / "sm", tmp_path / "out/report.html"):
        with paths.replacing(target) as scratch:
            write(scratch)
        assert (mode(target.parent), mode(target)) == (0o755, 0o644)
    assert (mode(linked.parent), mode(linked), mode(other)) == (0o755, 0o644, 0o644)


def test_a_folder_for_all_stays_open_and_the_audits_in_it_do_not(home):
    write(home / "audits/local/run.sqlite")
    home.chmod(0o1777)
    paths.home("uploads")
    assert open_to_others(home) == [home]
    assert mode(home) == 0o1777


def test_a_home_that_cannot_be_closed_is_named_once(home, monkeypatch, caplog):
    def refuse(*_):
        raise PermissionError

    home.mkdir()
    monkeypatch.setattr(type(home), "chmod", refuse)
    assert mode(paths.home("audits")) == mode(paths.home("uploads")) == 0o700
    (warning,) = caplog.messages
    assert f"Other users can open {home}" in warning
