"""A language model, from its form to the table for choosing."""

from playwright.sync_api import expect

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine.store import LOCAL, list_runs
from tests.browser import assert_sound, expand, finding, settle, write
from tests.building import cli, name_table, write_inputs
from tests.maskers.chat_server import chat_server, completion, sentence_of
from tests.ui.maskers.test_picker_in_browser import add_masker


def fill(page, form, label, value):
    form.get_by_role("textbox", name=label, exact=True).fill(value)
    page.keyboard.press("Control+Enter")
    settle(page)


def test_a_prompt_is_typed_and_tested(visit):
    with chat_server() as server:
        page = visit("Set up")
        form = add_masker(page, "Language model (LLM)")
        fill(page, form, "Model", "tiny")
        fill(page, form, "Server's address", f"{server.url}/v1")
        form.get_by_text("Write my own").click()
        write(page, "Your prompt", "prompt", "Hide {names}.")
        assert not server.requests
        for reply, said in (
            (None, "It works. It hid “Sarah Smith”"),
            (completion("😀 At the café I spoke to [NAME] Smith about the lease."), "“Smith” can still be read"),
            (completion("**At** the", "length"), "**At** the"),
        ):
            server.fail_first(1, reply)
            form.get_by_role("button", name="Test with one sentence").click()
            expect(form.get_by_text(said)).to_be_visible()
    assert [request.body["messages"][0]["content"] for request in server.requests] == ["Hide {names}."] * 3


def test_compare_has_one_table_and_the_raw_replies(visit, tmp_path):
    with chat_server() as server:
        server.names = list(name_table(A=20)["name"])
        server.fault = lambda request: completion("<b>No.</b>") if "call Bu" in sentence_of(request) else None
        maskers = "--masker", server.spec, "--masker", f"{server.spec}&reply=names&price=1"
        cli("run", *write_inputs(tmp_path, name_table(A=20, B=20)), *maskers, "--yes", "--out", tmp_path / "out")
    (run,) = list_runs(LOCAL)
    assert Audit.of(run).outcomes(0).fnr == Audit.of(run).outcomes(1).fnr
    page = visit("Compare", run.id)
    expect(finding(page)).to_contain_text("42.9%. Only 87.5%")
    rows = dict(row.split("\t", 1) for row in page.locator("table.words").first.locator("tr").all_inner_texts())
    assert rows["Unscored"] == "12.5% (20)\t12.5% (20)"
    assert rows["Fee for a million messages"] == "No price given\tAbout $110"
    assert "Not measured" not in rows["Messages a second"]
    expect(expand(page, "(listing): 20 unscored sentences").get_by_text("<b>No.</b>")).to_have_count(20)
    assert_sound(page)
