"""The documented login, against an OpenID provider on loopback."""

import pytest
import tomli_w
from playwright.sync_api import expect

from piiaudit.engine import store
from tests import toy_maskers
from tests.app.provider import providing
from tests.browser import finding, free_port, go, new_visitor, serve, settle, upload
from tests.building import audit_of, name_table


@pytest.fixture
def provider():
    with providing() as metadata:
        yield metadata


@pytest.fixture
def url(provider, home, tmp_path):
    port = free_port()
    auth = {
        "redirect_uri": f"http://localhost:{port}/oauth2callback",
        "cookie_secret": "dummy " * 8,
        "client_id": "piiaudit",
        "client_secret": "dummy",
        "server_metadata_url": provider,
    }
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(tomli_w.dumps({"auth": auth}))
    with serve(home, cwd=tmp_path, port=port) as url:
        yield url


def signed_in(browser, url, user):
    page = new_visitor(browser, url)
    page.get_by_role("button", name="Sign in").click()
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
    expect(ann.locator("h1")).to_have_text("Overview")
    (run,), _ = store.survey(None)
    link = f"{url}/groups?audit={run.id}"

    elsewhere = signed_in(browser, url, "ann")
    elsewhere.goto(link)
    expect(elsewhere.get_by_test_id("stMain")).to_contain_text("Quintessa")

    stranger = new_visitor(browser, link)
    expect(stranger.get_by_text("Sign in to see your audits.")).to_be_visible()
    assert "Quintessa" not in stranger.content()

    bob = signed_in(browser, url, "bob")
    bob.goto(link)
    expect(finding(bob)).to_contain_text("misses")
    settle(bob)
    assert "Quintessa" not in bob.content()
    go(bob, "Saved audits")
    expect(finding(bob)).to_have_text("You have no saved audit yet.")

    ann.get_by_role("button", name="Sign out").click()
    expect(ann.get_by_text("Sign in to see your audits.")).to_be_visible()
    ann.goto(link)
    expect(ann.get_by_text("Sign in to see your audits.")).to_be_visible()
