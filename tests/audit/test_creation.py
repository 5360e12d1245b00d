"""No study holds on to the columns of an upload that identify people."""

import os

import pandas as pd
import pytest

from piiaudit.audit.creation import create_audit, plan_follow_up
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Setup
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.corpus.name_files import read_rows
from piiaudit.engine import cleanup, uploads
from piiaudit.errors import InputError
from piiaudit.inputs.names import extracts
from piiaudit.inputs.options import ReadingOptions
from piiaudit.paths import BUILT_IN
from piiaudit.studies.passages import design as passages
from piiaudit.studies.retraining import design as retraining
from tests.building import ROOT, files_holding
from tests.toy_maskers import spec

MASKER = spec("nothing")


@pytest.fixture
def staff():
    names = catalog.load_names("census-first").table["name"]
    rows = [f"{names[n]} {names[n + 200]},078-05-{n:04},w{n}@corp.example,{'FM'[n % 2]}" for n in range(120)]
    return "\n".join(["Employee Name,SSN,Email,Gender", *rows]).encode()


def identifying(home):
    return sorted({*files_holding(home, "078-05-"), *files_holding(home, "@corp.example")})


@pytest.mark.parametrize("unit", ["name", "person"])
def test_follow_ups_work_once_the_upload_is_swept(home, staff, unit):
    tab = uploads.Drafts("local")
    path = tab.put("names", "staff.csv", staff)
    first = create_audit(Setup(names=str(path), maskers=[MASKER], selection={"unit": unit, "per_group": 20}))
    assert identifying(home) == [path]
    os.utime(path.parents[1], (0, 0))  # its drafts have expired
    uploads.sweep()
    assert identifying(home) == []

    plan = Audit.of(first).plan
    second = create_audit(plan_follow_up(plan, first, plan.setup.settings, MASKER, 20))
    again = Audit.of(second).plan
    assert (again.names.title, again.names.reading) == ("staff.csv", plan.names.reading)
    assert [column.heading for column in again.names.reading.columns] == ["Employee Name", "SSN", "Email", "Gender"]
    fresh = set(again.names.table["name"]) - set(plan.names.table["name"])
    assert len(fresh) == 40 if unit == "name" else fresh

    cleanup.delete(first)
    assert len(uploads.stored("local")) == 1
    cleanup.delete(second)
    assert uploads.stored("local") == []


def test_an_open_tabs_upload_goes_with_the_last_audit_that_read_it(home, staff):
    tab = uploads.Drafts("local")
    path = tab.put("names", "staff.csv", staff)
    first, second = (create_audit(Setup(names=str(path), maskers=[MASKER], per_name=1)) for _ in range(2))
    cleanup.delete(first)
    assert identifying(home) == [path]
    cleanup.delete(second)
    assert identifying(home) == uploads.stored("local") == []


def test_the_other_studies_keep_no_file_of_names(home, staff, monkeypatch):
    monkeypatch.setattr(retraining, "choose_base", lambda *_: "blank")
    tab = uploads.Drafts("local")
    path = tab.put("names", "staff.csv", staff)
    sets = [f"{path}?count=:{sex}" for sex in "FM"]
    passages.create_study(passages.design(passages.PassageSetup(sets=sets, maskers=[MASKER], fills=1)))
    retraining.create_retraining(retraining.design(retraining.RetrainSetup(sets=sets, masker=MASKER, worst=1)))
    os.utime(path.parents[1], (0, 0))  # its drafts have expired
    uploads.sweep()
    assert identifying(home) == uploads.stored("local") == []


@pytest.mark.parametrize(
    "file",
    [
        *(BUILT_IN / "examples" / name for name in ("names.csv", "counts-long.csv", "percentages-wide.csv")),
        ROOT / "tests/cases/names/counts.ods",
        "name;count;% Black;% White\nAda;1.200;90,5;9,5\nBo;;1;99\nAda;5;50;50",
        "name,team,count,weight\nAda,a,10,2\nBo,b,5,1",
    ],
    ids=range(6),
)
def test_an_extract_reads_as_its_file_does(tmp_path, file):
    units = ["name", "person"]
    if isinstance(file, str):
        (tmp_path / "names.csv").write_text(file)
        file = tmp_path / "names.csv"
        units = ["name"]
    kept = tmp_path / "kept"
    kept.write_bytes(extracts.dump(read_rows(file)))
    for unit in units:
        whole, short = (catalog.load_names(str(path), Selection(unit=unit), ReadingOptions()) for path in (file, kept))
        pd.testing.assert_frame_equal(whole.table, short.table)
        assert (whole.title, whole.notes) == (short.title, short.notes)
        assert whole.reading.model_dump() == short.reading.model_dump()
    kept.write_bytes(kept.read_bytes()[:-9])
    with pytest.raises(InputError, match="Upload the file again"):
        read_rows(kept)
