"""One visitor's names, followed to every place where they could turn up."""

from playwright.sync_api import expect

from piiaudit.engine import store, uploads
from tests.browser import download, finding, go, new_visitor, serve, settle, upload_bytes
from tests.building import files_holding, open_to_others, wait_for
from tests.processes import command_lines

NAME = "Quintessa"


def holding(folder, word=NAME):
    return files_holding(folder, word)


def arguments():
    return " ".join(command_lines().values())


def test_a_visitors_names_reach_nobody_else_and_go_with_the_audit(browser, home, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with (
        (scratch / "log").open("w") as log,
        serve(home, cwd=scratch, log=log, PIIAUDIT_SHARED="1", TMPDIR=str(scratch)) as url,
    ):
        ann, addresses = new_visitor(browser, url), []
        ann.on("request", lambda request: addresses.append(request.url))
        cookie = next(each["value"] for each in ann.context.cookies() if each["name"] == "piiaudit_visitor")
        go(ann, "Set up")
        ann.get_by_text("Upload a file").first.click()
        upload_bytes(ann, "File of names", "draft.csv", f"name\n{NAME}".encode())
        assert len(holding(home)) == 1
        ann.get_by_test_id("stFileUploader").get_by_role("button", name="Remove draft.csv").click()
        settle(ann)
        assert holding(home) == []

        upload_bytes(ann, "File of names", "staff.csv", f"name\nZebulon\n{NAME}".encode())
        ann.get_by_role("button", name="Run the audit").click()
        (run,) = wait_for(lambda: store.list_runs_and_damaged(None)[0])
        running = wait_for(lambda: run.id in (found := arguments()) and found)
        assert NAME not in running and cookie not in running
        wait_for(lambda: run.status().state == "done")
        expect(finding(ann)).to_contain_text("Presidio")
        go(ann, "Decide")
        for label in ("Download the report", "Excel workbook", "Audit file"):
            assert download(ann, ann.get_by_role("button", name=label).first)
        assert open_to_others(home) == []

        bob = new_visitor(browser, f"{url}/names?audit={run.id}")
        assert NAME not in bob.content()
        go(bob, "Set up")
        bob.get_by_text("Upload a file").first.click()
        settle(bob)
        assert "staff.csv" not in bob.content()
        go(bob, "Saved audits")
        expect(finding(bob)).to_have_text("You have no saved audit yet.")
        expect(bob.get_by_text("Uploaded files")).to_be_hidden()

        ann.goto(f"{url}/saved_audits")
        expect(finding(ann)).to_have_text("You have 1 saved audit.")
        # The upload, and the audit's copy of what it read.
        expect(ann.get_by_text("2 uploaded or pasted files")).to_be_visible()
        ann.get_by_role("button", name="Delete").first.click()
        ann.get_by_role("button", name="Delete for good").click()
        expect(finding(ann)).to_have_text("You have no saved audit yet.")
    assert holding(tmp_path) == holding(tmp_path, cookie) == []
    assert NAME not in " ".join(addresses) and cookie not in " ".join(addresses)


def test_an_upload_outlasts_its_tab_and_goes_when_the_set_up_is_cleared(browser, home):
    with serve(home) as url:
        tab = new_visitor(browser, f"{url}/set_up")
        tab.get_by_text("Upload a file").first.click()
        upload_bytes(tab, "File of names", "staff.csv", f"name\n{NAME}".encode())
        tab.close()
        tab = new_visitor(browser, f"{url}/set_up")
        uploads.sweep()
        expect(tab.get_by_text("Using staff.csv")).to_be_visible()
        assert len(holding(home)) == 1
        tab.get_by_role("button", name="Start afresh").click()
        tab.get_by_role("button", name="Clear these choices and uploads").click()
        settle(tab)
        expect(tab.get_by_text("Using staff.csv")).to_be_hidden()
        assert holding(home) == []
