import io
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pandas as pd
import pytest
from openpyxl import load_workbook

from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.corpus.name_files import read_source
from piiaudit.paths import BUILT_IN
from piiaudit.presentation.spreadsheet import to_csv
from tests import toy_maskers
from tests.building import HOSTILE, audit_of, hostile_table, name_table


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


def cells(workbook):
    return [cell for sheet in load_workbook(io.BytesIO(workbook)) for row in sheet.iter_rows() for cell in row]


def test_the_report_prints_offline_with_the_verdict_and_policy_on_page_one(browser, tmp_path):
    results = AuditResults(Audit.open(BUILT_IN / "recorded" / "default.piiaudit"))
    (tmp_path / "report.html").write_text(render_report(results, meeting_notes="Decided: wait."), encoding="utf-8")
    page, fetched = browser.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    assert fetched == [(tmp_path / "report.html").as_uri()]
    if not shutil.which("pdftotext"):
        pytest.skip("install poppler-utils to read the printed pages")
    printed = subprocess.run(["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, check=True)
    first, *others = (" ".join(text.split()) for text in printed.stdout.decode().split("\f"))
    assert "may be at most 5 percentage points" in first
    assert all(f"{masker.title} Fail" in first for masker in results.maskers)
    rest = " ".join(others)
    for part in (
        "Miss rates by race",
        "Nemenyi",
        "Names missed most often",
        "Decided: wait.",
        "Method",
        "Limits of this audit",
        "Seed",
    ):
        assert part in rest
    assert all(digest in rest.replace(" ", "") for digest in results.audit.plan.hashes.values())
    assert all(masker.identity.version in rest for masker in results.audit.maskers)


def test_names_can_be_left_out():
    results = AuditResults(audit_of(name_table(A=20, B=20), toy_maskers.biased))
    name = re.compile(r"\b[AB]ua[a-z]{2}\b")
    for with_names in (True, False):
        assert bool(name.search(render_report(results, with_names=with_names))) == with_names
        workbook = render_workbook(results, with_names=with_names)
        assert any(name.search(str(cell.value)) for cell in cells(workbook)) == with_names


def test_users_text_stays_text_in_every_file(tmp_path):
    results = AuditResults(audit_of(hostile_table(), toy_maskers.biased, toy_maskers.erratic))
    report = Parsed(render_report(results, meeting_notes=HOSTILE[0]))
    assert not report.tags & {"script", "img", "a", "i"}
    assert not report.attributes & {"src", "href"}
    assert set(HOSTILE) <= set(report.texts)

    found = cells(render_workbook(results, meeting_notes="=2+2"))
    assert {*HOSTILE, "=2+2"} <= {cell.value for cell in found}
    assert not [cell for cell in found if cell.data_type == "f"]

    AuditOutput(results).write(tmp_path)
    rows = pd.read_csv(tmp_path / "outcomes.csv", dtype=str, keep_default_na=False)
    assert "'=1+1" in set(rows["name"]) & set(rows["a.b[0] <i>"])
    assert not rows.stack().str.startswith("=").any()


def test_a_guarded_csv_reads_back_as_it_was(tmp_path):
    names = ["=1+1", "+Ann", "@Bo", "'=x", "'Akau", "Muñoz"]
    (tmp_path / "names.csv").write_bytes(to_csv(pd.DataFrame({"name": names})))
    assert list(read_source(tmp_path / "names.csv").table["name"]) == names


@pytest.mark.parametrize("masker", [toy_maskers.everything, toy_maskers.nothing, toy_maskers.redacting])
@pytest.mark.parametrize("table", [name_table(A=20, B=20, C=20), name_table(A=20), name_table(A=1)[["name"]]])
def test_odd_audits_give_whole_results(masker, table, tmp_path):
    AuditOutput(AuditResults(audit_of(table, masker))).write(tmp_path)
    words = " ".join(Parsed((tmp_path / "report.html").read_text(encoding="utf-8")).texts).lower().split()
    assert "policy." in words or "evidence" in words
    assert not {"nan", "nan%", "inf"} & set(words)
