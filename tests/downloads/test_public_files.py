import csv
import errno
import hashlib
import shutil
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

from piiaudit.downloads import public_files as downloads
from piiaudit.downloads.public_files import MissingFile
from piiaudit.errors import InputError, StorageError
from tests.loopback import listening

KEY = "nyc/Popular_Baby_Names.csv"
CONTENT = b"name,count\n" + b"Ada,1\n" * 50_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with listening(Handler) as server:
        server.asked, server.status, server.body = [], 200, CONTENT
        monkeypatch.delenv("PIIAUDIT_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "HOST", server.url)
        file = replace(downloads.FILES[KEY], sha256=hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setitem(downloads.FILES, KEY, file)
        yield server


def stored(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once_from_its_pinned_commit(server, home):
    fractions = []
    path = downloads.fetch(KEY, lambda message, fraction: fractions.append(fraction))
    assert path.read_bytes() == CONTENT and downloads.fetch(KEY) == path and stored(home) == [path]
    file = downloads.FILES[KEY]
    assert server.asked == [f"/{file.repository}/{file.commit}/{file.path}"]
    assert fractions[0] is None and fractions[-1] == 1


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, CONTENT[:1000], "interrupted"),
        (200, CONTENT.replace(b"Ada", b"Eve"), "not the published file"),
        (404, CONTENT, "status 404"),
    ],
    ids=["cut off", "altered", "gone"],
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(server, home, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(MissingFile, match=f"New York City baby names.*{cause}.*upload it"):
        downloads.fetch(KEY)
    assert stored(home) == []
    server.status, server.body = 200, CONTENT
    assert downloads.fetch(KEY).read_bytes() == CONTENT


def test_an_endless_reply_is_cut_off(server, home, monkeypatch):
    monkeypatch.setattr(downloads.limits, "FILE_BYTES", 1000)
    with pytest.raises(MissingFile, match="not the published file"):
        downloads.fetch(KEY)
    assert stored(home) == []


def test_offline_the_file_can_be_handed_over(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(MissingFile, match="offline") as caught:
        downloads.fetch(KEY)
    assert caught.value.file.key == KEY
    with pytest.raises(InputError, match="checksum differs"):
        downloads.accept(KEY, CONTENT + b"\n")
    downloads.accept(KEY, CONTENT)
    assert downloads.fetch(KEY).read_bytes() == CONTENT


def test_a_damaged_copy_is_brought_again(server):
    downloads.fetch(KEY).write_bytes(b"scribble")
    assert downloads.fetch(KEY).read_bytes() == CONTENT


def test_the_data_folder_replaces_downloading(server, tmp_path, monkeypatch):
    copy = tmp_path / "public" / KEY
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path / "public"))
    with pytest.raises(MissingFile, match="is not there"):
        downloads.fetch(KEY)
    copy.parent.mkdir(parents=True)
    copy.write_bytes(b"another file")
    with pytest.raises(MissingFile, match="differs from the published one"):
        downloads.fetch(KEY)
    copy.write_bytes(CONTENT)
    assert downloads.fetch(KEY) == copy and server.asked == []


def test_a_full_disk_gives_a_clear_message(server, home, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "move", full)
    with pytest.raises(StorageError, match="No space left on device"):
        downloads.fetch(KEY)
    assert stored(home) == []


@pytest.mark.slow
def test_every_pin_matches_the_public_file(public_data):
    with (public_data / "sources.csv").open(encoding="utf-8") as listing:
        expected = {
            row["file"]: (row["github_repository"], row["commit"], row["path"]) for row in csv.DictReader(listing)
        }
    for key, file in downloads.FILES.items():
        assert downloads.fetch(key) == public_data / key
        assert (file.repository, file.commit, file.path) == expected[key]
