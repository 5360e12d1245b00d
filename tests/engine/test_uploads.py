import pytest

from piiaudit import paths
from piiaudit.engine import uploads


def stored(home):
    return sorted(path.read_text() for path in (home / "uploads").rglob("*") if path.is_file())


def test_a_draft_replaces_the_last_and_leaves_other_tabs_and_fields_theirs(home):
    tab, other = uploads.Drafts("local"), uploads.Drafts("local")
    for drafts, key in ((tab, "names"), (tab, "deny list"), (other, "names")):
        drafts.put(key, "staff.csv", b"Ann")
    tab.put("names", "staff.csv", b"Bo")
    assert stored(home) == ["Ann", "Ann", "Bo"]
    tab.remove("names")
    tab.remove("deny list")
    assert (tab.get("names"), other.get("names").read_text()) == (None, "Ann")
    other.remove("names")
    assert list((home / "uploads/local").iterdir()) == []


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
