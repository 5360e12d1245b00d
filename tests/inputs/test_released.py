"""Redacted output is found as a column, a file or a folder, and joined to the right messages."""

import pytest

from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.released import ReleaseChoices, ReleaseFiles, read_release, release_source

TEXTS = ["Ada Okafor wants a refund today.", "Please ring Bo Lund before noon.", "The parcel is for Mei Sato now."]
HIDDEN = ["<PERSON> wants a refund today.", "Please ring <PERSON> before noon.", "The parcel is for <PERSON> now."]
IDS = ["T1", "T2", "T3"]


def table(name="file.csv", **columns):
    rows = [",".join(columns), *map(",".join, zip(*columns.values(), strict=True))]
    return Upload(name, "\n".join(rows).encode())


def messages(**columns):
    return read_messages([table(**columns)], ReadingOptions(text_column="text"))


def joined(originals, upload, **choices):
    return read_release(ReleaseFiles(upload.name, [upload]), originals, ReleaseChoices(**choices))


def test_a_column_is_found_in_any_case():
    originals = messages(text=TEXTS, Redacted=HIDDEN)
    release = read_release(release_source("redacted", originals), originals, ReleaseChoices())
    assert (release.texts, release.column) == (HIDDEN, "Redacted")
    with pytest.raises(InputError, match="cannot be both"):
        read_release(release_source("text", originals), originals, ReleaseChoices())
    with pytest.raises(InputError, match=r"no column .* “Redacted”"):
        release_source("masked", originals)


@pytest.mark.parametrize("heading", ["id", "ticket"])
def test_an_id_joins_rows_in_any_order(heading):
    output = table(**{heading: ["T3", "T9", "T1"], "text": [HIDDEN[2], "Something else was said here.", HIDDEN[0]]})
    release = joined(messages(id=IDS, text=TEXTS), output)
    assert release.texts == [HIDDEN[0], None, HIDDEN[2]]
    assert release.unjoined == 1


def test_an_id_with_two_outputs_has_none():
    output = table(id=[*IDS, "T1"], text=[*HIDDEN, TEXTS[0]])
    assert joined(messages(id=IDS, text=TEXTS), output).texts == [None, *HIDDEN[1:]]


def test_the_originals_beside_the_output_are_not_taken_for_it():
    output = table(id=IDS, text=TEXTS, result=HIDDEN)
    assert joined(messages(id=IDS, text=TEXTS), output).texts == HIDDEN


def test_two_outputs_in_one_file_are_asked_about():
    originals = messages(id=IDS, text=TEXTS)
    output = table(id=IDS, old=[text.upper() for text in HIDDEN], new=HIDDEN)
    with pytest.raises(Question, match="--redacted-column new"):
        joined(originals, output)
    assert joined(originals, output, column="new").texts == HIDDEN


def test_rows_are_joined_in_order_only_with_equal_counts():
    originals = messages(channel=["mail"] * 4, text=[TEXTS[0], "", *TEXTS[1:]])
    assert joined(originals, table(text=HIDDEN)).texts == HIDDEN
    assert joined(originals, table(channel=["mail"] * 4, text=[HIDDEN[0], "", "", HIDDEN[2]])).texts[1:] == [
        "",
        HIDDEN[2],
    ]
    for choices in ({}, {"join": "rows"}):
        with pytest.raises(InputError, match="2 outputs for 3 messages"):
            joined(originals, table(text=HIDDEN[:2]), **choices)


def test_other_ids_are_asked_about():
    originals = messages(id=IDS, text=TEXTS)
    output = table(id=["a", "b", "c"], text=HIDDEN)
    with pytest.raises(Question, match="--redacted-join rows"):
        joined(originals, output)
    assert joined(originals, output, join="rows").texts == HIDDEN


def test_rows_in_another_order_are_asked_about():
    originals = messages(ticket=["A", "A", "B"], text=TEXTS)
    output = table(ticket=["B", "A", "A"], text=[HIDDEN[2], *HIDDEN[:2]])
    with pytest.raises(Question, match="--redacted-join ticket"):
        joined(originals, output)
    assert joined(originals, output, join="ticket").texts == HIDDEN


def test_plain_text_is_joined_by_line():
    originals = read_messages([Upload("in.txt", "\n".join(TEXTS).encode())], ReadingOptions())
    assert joined(originals, Upload("out.txt", "\r\n".join(HIDDEN).encode())).texts == HIDDEN


@pytest.mark.parametrize("form", ["{}.txt", "{}.txt.redacted", "{}.redacted.txt", "{}_deid.txt", "{}.out", "x-{}.txt"])
def test_folders_are_joined_by_name(tmp_path, form):
    places = [("", "note"), ("", "note_1"), ("ward", "note")]
    for (folder, stem), text, hidden in zip(places, TEXTS, HIDDEN, strict=True):
        for root, name, content in (("in", f"{stem}.txt", text), ("out", form.format(stem), hidden)):
            (tmp_path / root / folder).mkdir(parents=True, exist_ok=True)
            (tmp_path / root / folder / name).write_text(content)
    (tmp_path / "in" / "zero.txt").write_text("This one has no output.")
    originals = read_messages(uploads_at(tmp_path / "in"), ReadingOptions())
    release = read_release(release_source(str(tmp_path / "out"), originals), originals, ReleaseChoices())
    assert (release.name, release.texts) == ("out", [*HIDDEN, None])


def test_a_folder_with_other_names_is_refused():
    originals = read_messages([Upload("a.txt", b"Some text", in_folder=True)], ReadingOptions())
    with pytest.raises(InputError, match="No file in out is named like a message"):
        read_release(ReleaseFiles("out", [Upload("b.txt", b"Text", in_folder=True)]), originals, ReleaseChoices())
