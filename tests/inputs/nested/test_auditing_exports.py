"""A nested export is audited from end to end, and the results say what was not read."""

import json

import pandas as pd
import pytest

from tests.building import cli
from tests.toy_maskers import spec

PEOPLE = ["Zoë Quill", "Orrin Sole", "Tavia Morrick"]


def write_export(path, in_description, in_reply):
    tickets = [
        {
            "id": f"T{number}",
            "subject": f"Parcel {number} is late",
            "requester": {"name": name},
            "description": f"This is {in_description(name)}, and I am still waiting.",
            "comments": [{"body": f"We are sorry, {in_reply(name)}. It comes today."}],
        }
        for number, name in enumerate(PEOPLE)
    ]
    path.write_text(json.dumps({"tickets": tickets}))
    return path


@pytest.fixture
def files(tmp_path):
    (tmp_path / "people.csv").write_text("\n".join(["name", *PEOPLE]), encoding="utf-8")
    return "--messages", write_export(tmp_path / "in.json", str, str), "--names", tmp_path / "people.csv"


def test_a_name_that_is_left_in_a_reply_is_exposed(files, tmp_path):
    output = write_export(tmp_path / "out.json", lambda _: "<PERSON>", lambda name: name.replace(PEOPLE[0], "<PERSON>"))
    cli("run", *files, "--redacted", output, "--no-names", "--out", tmp_path / "results")
    exposed = pd.read_csv(tmp_path / "results/exposed.csv")
    assert dict(zip(exposed["name"], exposed["message"], strict=True)) == {
        "Orrin Sole": "T1/comments.body/1",
        "Tavia Morrick": "T2/comments.body/1",
    }
    assert json.loads((tmp_path / "results/summary.json").read_text())["matches"]["unread_texts"] == 3
    assert "3 texts that the audit did not read" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_several_paths_are_named_and_the_set_up_repeats_them(files, tmp_path):
    columns = ("--text-column", "subject", "--text-column", "comments.body")
    cli("run", *files, *columns, "--masker", spec("nothing"), "--out", tmp_path / "first")
    cli("run", "--config", tmp_path / "first/setup.toml", "--out", tmp_path / "again")
    for folder in ("first", "again"):
        assert json.loads((tmp_path / folder / "summary.json").read_text())["matches"]["messages"] == 6
        assert set(pd.read_csv(tmp_path / folder / "exposed.csv")["message"]) == {
            f"T{number}/comments.body/1" for number in range(3)
        }
