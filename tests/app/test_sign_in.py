"""The documented login, against an OpenID provider on loopback."""

import re

import pytest
import tomli_w
from playwright.sync_api import expect

from piiaudit.audit import audit_file
from piiaudit.engine import store
from tests import toy_maskers
from tests.app.provider import providing
from tests.browser import finding, free_port, go, link, new_visitor, serve, settle, upload
from tests.building import audit_of, name_table


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def secrets(tmp_path, port):
    """One provider in [auth] itself, and one in a section of its own."""
    with providing() as staff, providing() as partners:
        client = {"client_id": "piiaudit", "client_secret": "dummy"}
        auth = client | {
            "redirect_uri": f"http://localhost:{port}/oauth2callback",
            "cookie_secret": "dummy " * 8,
            "server_metadata_url": staff,
            "partners": client | {"server_metadata_url": partners},
        }
        file = tmp_path / ".streamlit/secrets.toml"
        file.parent.mkdir()
        file.write_text(tomli_w.dumps({"auth": auth}))
        yield file


@pytest.fixture
def url(secrets, home, tmp_path, port):
    with serve(home, cwd=tmp_path, port=port) as url:
        yield url


def signed_in(browser, url, user, button="Sign in"):
    page = new_visitor(browser, url)
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_label("User").fill(user)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    settle(page)
    return page


def test_audits_follow_the_user_and_nobody_else_sees_them(browser, url, tmp_path):
    file = tmp_path / "ann.piiaudit"
    audit_of(name_table(Quintessa=20), toy_maskers.nothing).export(file)
    ann = signed_in(browser, url, "ann")
    go(ann, "Saved audits")
    upload(ann, "Audit file", file)
    expect(ann.locator("h1")).to_have_text("Verdict")
    (run,), _ = store.list_runs_and_damaged(None)
    address = f"{url}/who_and_why?audit={run.id}"

    elsewhere = signed_in(browser, url, "ann")
    elsewhere.goto(address)
    expect(elsewhere.get_by_test_id("stMain")).to_contain_text("Quintessa")

    go(elsewhere, "Decide")
    expect(elsewhere.get_by_label("Decided by")).to_be_disabled()
    elsewhere.get_by_text("Reject", exact=True).click()
    elsewhere.get_by_role("button", name="Record the decision").click()
    expect(elsewhere.get_by_role("row", name="Decided by")).to_contain_text(re.compile(r"ann.* \(signed in\)"))

    stranger = new_visitor(browser, address)
    expect(stranger.get_by_text("Sign in to see your audits.")).to_be_visible()
    assert "Quintessa" not in stranger.content()

    for user, button in (("bob", "Sign in"), ("ann", "Sign in with partners")):
        other = signed_in(browser, url, user, button)
        other.goto(address)
        expect(finding(other)).to_contain_text("not among your saved audits")
        settle(other)
        assert "Quintessa" not in other.content()
        go(other, "Saved audits")
        expect(finding(other)).to_have_text("You have no saved audit yet.")
        assert "was rejected" not in other.content()

    # The page changes at once, but the cookie goes only with the redirect that follows.
    with ann.expect_navigation():
        ann.get_by_role("button", name="Sign out").click()
    expect(ann.get_by_text("Sign in to see your audits.")).to_be_visible()
    ann.goto(address)
    expect(ann.get_by_text("Sign in to see your audits.")).to_be_visible()


def test_a_broken_file_locks_the_app_from_the_start_or_while_it_runs(browser, secrets, home, tmp_path, port):
    run = audit_file.save(audit_of(name_table(Quintessa=20), toy_maskers.nothing).source, store.LOCAL)
    good = secrets.read_text()
    broken = good.replace('"piiaudit"', '"piiaudit', 1)
    secrets.write_text(broken)
    with serve(home, cwd=tmp_path, port=port) as url:
        # A link to a page, as the first visit: Streamlit then runs the page's file without app.py.
        page = new_visitor(browser, f"{url}/who_and_why?audit={run.id}")
        expect(page.locator("h1")).to_have_text("piiaudit is locked")
        expect(page.get_by_text("not valid TOML in line 2")).to_be_visible()
        assert "Quintessa" not in page.content() and "dummy" not in page.content()

        secrets.write_text(good)
        page = signed_in(browser, url, "ann", "Sign in with partners")
        secrets.write_text(broken)
        link(page, "Fix").click()
        expect(page.locator("h1")).to_have_text("piiaudit is locked")
