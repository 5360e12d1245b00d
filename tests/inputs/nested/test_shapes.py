"""Every usual shape of JSON gives its table, and one that is in doubt is refused."""

import json

import pytest

from piiaudit import limits
from piiaudit.corpus.name_files import read_rows
from piiaudit.errors import InputError
from piiaudit.inputs.nested.parsing import parse_file
from tests.building import ROOT

NAMES = ["Orrin Quill", "Tavia Morrick"]
RECORDS = [{"name": "Orrin Quill", "group": "White"}, {"name": "Tavia Morrick", "group": "Black"}]
ROWS = [list(record.values()) for record in RECORDS]


def rows_of(value, folder):
    (folder / "a.json").write_text(json.dumps(value))
    return read_rows(folder / "a.json").frame


@pytest.mark.parametrize(
    "value",
    [
        {"data": {"people": RECORDS}},
        {"columns": ["name", "group"], "index": [0, 1], "data": ROWS},
        {"name": NAMES, "group": ["White", "Black"], "errors": []},
        {"name": dict(enumerate(NAMES)), "group": {0: "White", 1: "Black"}},
        {"White": NAMES[:1], "Black": NAMES[1:], "about": {"version": 1}},
        dict(ROWS),
        {name: {"group": group} for name, group in ROWS},
        [{"name": {"first": name.split()[0], "last": name.split()[1]}, "group": group} for name, group in ROWS],
    ],
)
def test_every_shape_gives_the_same_people(value, tmp_path):
    frame = rows_of(value, tmp_path)
    assert frame["name"].tolist() == NAMES
    assert ["White", "Black"] in frame.to_dict("list").values()


@pytest.mark.parametrize("file", ["json-stat.json", "lists-by-sex-and-last.json"])
def test_lists_that_are_no_columns_are_refused(file):
    with pytest.raises(InputError, match="Give a list of records"):
        read_rows(ROOT / "tests" / "cases" / "names" / file)


@pytest.mark.parametrize(
    "value",
    [
        {"men": ["Orrin", "Fenn", "Bram"], "women": ["Tavia", "Nerys", "Calla"], "last": ["Quill", "Sole", "Ibbot"]},
        {"White": {"men": ["Orrin"], "women": ["Tavia"]}, "Black": {"men": ["Fenn"], "women": ["Nerys"]}},
    ],
)
def test_groups_that_could_pass_for_a_table_are_refused(value, tmp_path):
    with pytest.raises(InputError, match="groups of names"):
        rows_of(value, tmp_path)


def test_the_limit_on_nesting():
    def nested(depth):
        return '{"a":' * depth + "1" + "}" * depth

    assert parse_file(nested(limits.JSON_DEPTH), "a.json")
    for depth in (limits.JSON_DEPTH + 1, 100_000):
        with pytest.raises(InputError, match=f"the limit is {limits.JSON_DEPTH} levels"):
            parse_file(nested(depth), "a.json")
