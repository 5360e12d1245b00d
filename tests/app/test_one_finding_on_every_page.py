"""The pages agree with each other about the audit that is open, and about the settings that it is judged by."""

import re

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.audit import audit_file
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.engine import store
from tests.app.test_pages import finding, labelled, sound
from tests.building import ROOT, cli, name_table, write_inputs
from tests.toy_maskers import spec

RESULT_PAGES = ["verdict", "who_and_why", "is_it_luck", "names", "why", "thresholds", "compare", "try_a_name", "decide"]


def graded(texts):
    """Sure of the names that start with A, and doubtful of those that start with B."""
    found = [re.finditer(r"\b[AB]u[a-z]{3}\b", text) for text in texts]
    return [[(*name.span(), "PERSON", 0.9 if name[0][0] == "A" else 0.4) for name in names] for names in found]


def saved(tmp_path, *options, masker=f"python:{__name__}:graded", out="out"):
    cli("run", *write_inputs(tmp_path, name_table(A=30, B=30)), "--masker", masker, *options, "--out", tmp_path / out)
    return Audit.open(tmp_path / out).header.id


def opened(page, audit_id):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params["audit"] = audit_id
    return app.switch_page(f"pages/{page}.py").run()


def test_each_audit_is_compared_as_it_was_run_with_the_earlier_one_first(tmp_path):
    earlier = saved(tmp_path, "--title", "Old", out="before")
    later = saved(tmp_path, "--title", "New", "--threshold", 0.5, out="after")
    for audit_id in (later, earlier):
        app = sound(opened("compare", audit_id))
        assert re.search(r"“Old” misses 0\.0% .* “New” misses 50\.0%", finding(app))
        assert "Newly missed: 30 names" in [heading.value for heading in app.subheader]
    loose = ("--max-fnr", 100, "--max-gap", 100)
    said = cli("gate", tmp_path / "after", *loose, "--baseline", tmp_path / "before", status=1).stdout
    assert "from 0.0% to 100.0%" in said
    cli("gate", tmp_path / "after", *loose, "--threshold", 0, "--baseline", tmp_path / "before")


def test_a_changed_setting_shows_on_every_page_until_it_is_reset(tmp_path):
    audit_id = saved(tmp_path)
    labelled(opened("verdict", audit_id).number_input, "Score threshold").set_value(0.5).run()

    def shows_change(app):
        return any("threshold from 0 to 0.5" in text.value.replace("\\", "") for text in app.warning)

    for page in RESULT_PAGES:
        app = opened(page, audit_id)
        assert shows_change(app), page
    assert not shows_change(sound(labelled(app.button, "Reset").click().run()))
    assert "missed no name" in finding(opened("who_and_why", audit_id))


@pytest.mark.parametrize("page", ["verdict", "try_a_name", "fix"])
def test_an_unknown_address_says_so_and_shows_no_other_audit(page):
    app = opened(page, "20200101-000000-abcdef")
    assert not app.exception and "not among your saved audits" in finding(app)
    assert "BERT" not in " ".join(html.proto.body for html in app.get("html"))


def test_the_headline_of_names_follows_its_filters(tmp_path):
    app = sound(opened("names", saved(tmp_path, masker=spec("biased"))))
    assert "“Bu" in finding(app)
    sound(labelled(app.selectbox, group_heading("name")).set_value("A").run())
    assert "“Bu" not in finding(app) and "“A”" in finding(app)


def test_the_names_of_an_audit_and_its_masker_travel_in_its_file(tmp_path):
    audit_id = saved(tmp_path, "--title", "Spring review")
    app = opened("verdict", audit_id)
    field = next(field for field in app.text_input if field.label.startswith("Name for"))
    assert "Our masker" in finding(sound(field.set_value("Our masker").run()))
    cli("resume", audit_id, "--out", tmp_path / "exported")
    cli("delete", audit_id)
    imported = audit_file.save(Audit.open(tmp_path / "exported").source, store.LOCAL)
    audit = Audit.of(imported)
    assert "Spring review" in audit.title and list(audit.masker_names) == ["Our masker"]
