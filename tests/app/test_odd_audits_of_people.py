"""Every page and file of an audit of people, at the edges."""

import re

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.audit import audit_file
from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings
from piiaudit.engine import store
from piiaudit.maskers.base import Failure
from tests import toy_maskers
from tests.app.test_pages import finding
from tests.building import ROOT, audit_of, hostile_table, name_table

PAGES = ("verdict", "who_and_why", "is_it_luck", "names", "why", "thresholds", "compare", "fix", "decide")
TABS = ("Name length", "How common", "Ordinary words", "Taken for", "How it is written")
PEOPLE = {"unit": "person"}
CROWD = pd.concat([name_table(A=10, B=8, C=1)] * 12, ignore_index=True)
CROWD["site"] = ["x", "y", "", "y"] * 57


def failing(texts):
    return [Failure("the service is down")] * len(texts)


def half_way(texts):
    return [*toy_maskers.biased(texts[:9]), *[None] * (len(texts) - 9)]


AUDITS = {
    "sampled, dealt and similar": lambda: audit_of(
        CROWD,
        toy_maskers.biased,
        toy_maskers.erratic,
        selection=PEOPLE | {"per_group": 30},
        per_name=1,
        variants=["lower"],
        settings=Settings(scope="similar", groupings=("team", "site", "team+site")),
    ),
    "one person": lambda: audit_of(name_table(B=1)[["name"]], toy_maskers.biased, selection=PEOPLE),
    "one template": lambda: audit_of(
        CROWD, toy_maskers.everything, selection=PEOPLE, templates=["hi {name}"], settings=Settings(scope="similar")
    ),
    "nothing scored": lambda: audit_of(CROWD, failing, selection=PEOPLE, settings=Settings(scope="similar")),
    "unfinished": lambda: audit_of(CROWD, half_way, selection=PEOPLE, per_name=2, settings=Settings(scope="similar")),
    "markup": lambda: audit_of(hostile_table(), toy_maskers.redacting, selection=PEOPLE),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", AUDITS)
def test_every_page_and_file_says_something_sensible(case, tmp_path):
    audit = AUDITS[case]()
    for with_names in (True, False):
        (folder := tmp_path / str(with_names)).mkdir()
        AuditOutput(AuditResults(audit, with_names=with_names)).write(folder)
        assert not re.search(r"\bnan\b", (folder / "report.html").read_text(encoding="utf-8"))
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params["audit"] = audit_file.save(audit.source, store.LOCAL).id
    app.run()
    for page in PAGES:
        app.switch_page(f"pages/{page}.py").run()
        for tab in (None, *TABS) if page == "why" and app.get("button_group") else (None,):
            if tab:
                app.get("button_group")[0].set_value(tab).run()
            said = " ".join([finding(app), *(block.value for block in (*app.markdown, *app.caption))])
            assert not app.exception and not re.search(r"\b(nan|inf)\b|-associated", said), (page, tab, said)
