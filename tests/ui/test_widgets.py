import pytest
import streamlit as st
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from piiaudit.ui import widgets


@pytest.mark.parametrize("deferred", [False, True])
def test_a_large_file_is_not_taken_for_an_earlier_one_of_the_same_name_and_length(deferred, monkeypatch):
    storage = MemoryMediaFileStorage("/media")
    served = []

    def serve(label, data, file_name, mime, **options):
        content = data() if callable(data) else data
        served.append(storage.get_file(storage.load_and_get_id(content, mime, MediaFileKind.DOWNLOADABLE, file_name)))

    monkeypatch.setattr(st, "download_button", serve)
    # They differ in none of the places that Streamlit samples.
    reports = [b"a" * 300_000 + notes + b"z" * 2_000_000 for notes in (b"We wait.", b"We sign.")]
    for report in reports:
        widgets.download_button("Save", report.__bytes__ if deferred else report, "report.html")
    assert [file.content == report for file, report in zip(served, reports, strict=True)] == [True, True]
