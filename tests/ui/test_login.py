"""Who is let in, for each way to write secrets.toml and each way to reach the app."""

import importlib.util
from pathlib import Path

import pytest
import streamlit as st
from streamlit import config
from streamlit.runtime.context import StreamlitHeaders
from streamlit.testing.v1 import AppTest

GENERAL = 'redirect_uri = "http://localhost:1/oauth2callback"\ncookie_secret = "hush-cookie"\n'
CLIENT = 'client_id = "hush-id"\nclient_secret = "hush-key"\nserver_metadata_url = "http://127.0.0.1:1/hush"\n'
GOOD = f"[auth]\n{GENERAL}{CLIENT}"


def who():
    import streamlit as st

    from piiaudit.ui import state

    st.text(state.owner())


@pytest.fixture
def places(tmp_path, monkeypatch):
    """The user's, the working folder's and the app's secrets.toml, none of which exists yet."""
    places = [tmp_path / folder / "secrets.toml" for folder in ("user", "working", "app")]
    for place in places:
        place.parent.mkdir()
    options, real = {"secrets.files": list(map(str, places)), "server.address": "localhost"}, config.get_option
    for module in (config, st):
        monkeypatch.setattr(module, "get_option", lambda name: options.get(name) or real(name))
    monkeypatch.setattr(type(st.secrets), "_maybe_install_file_watchers", lambda _: None)
    st.secrets._reset()
    yield places
    st.secrets._reset()


def visit():
    app = AppTest.from_function(who, default_timeout=60).run()
    assert not app.exception
    return app


def let_in():
    return [text.value for text in visit().text]


def why_locked():
    app = visit()
    assert (app.title[0].value, len(app.text), len(app.button)) == ("piiaudit is locked", 0, 0)
    return app.error[0].value.replace("\\", "").replace("\u2060", "")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (GOOD.replace('cookie"', "cookie"), "not valid TOML in line 3"),
        (GOOD + "[hush]\n[hush]\n", "not valid TOML in line 8"),
        (GOOD + 'more = "hush', "at its end"),
        ("\ufeff" + GOOD, "byte-order mark"),
        (GOOD.encode("utf-16"), "not UTF-8"),
        *((GOOD.replace("[auth]", f"[{name}]"), f"section [{name}]") for name in ("Auth", "auht", "oauth", "login")),
        (GOOD.replace("[auth]", '[" auth "]'), "section [ auth ]"),
        (GOOD.replace("[auth]", "[server.auth]"), "redirect_uri outside [auth]"),
        (GOOD.replace("[auth]", "# [auth]"), "redirect_uri outside [auth]"),
        (GOOD.replace("[auth]", "[[auth]]"), "not a section"),
        (f"{GOOD}[Auth.okta]\n{CLIENT}", "section [Auth]"),
        (f"[auth]\n{GENERAL}[okta]\n{CLIENT}", "server_metadata_url outside [auth]"),
        ('client_secret = "hush"', "client_secret outside [auth]"),
        ("[auth]", "for redirect_uri, cookie_secret"),
        (GOOD.replace("hush-cookie", ""), "for cookie_secret"),
        (GOOD.replace('"hush-id"', "12"), "in quotes for client_id"),
        (f"[auth]\n{GENERAL}", "for client_id, client_secret, server_metadata_url"),
        (f"[auth.okta]\n{GENERAL}{CLIENT}", "[auth] in secrets.toml needs a value in quotes for redirect_uri"),
        (f"[auth]\n{GENERAL}[auth.okta]\nclient_id = 'hush'", "[auth.okta] in secrets.toml needs"),
        (f"[auth]\n{GENERAL}[auth.our_okta]\n{CLIENT}", "no underscore"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_a_file_that_is_not_understood_locks_the_app_and_shows_no_secret(content, reason, places, caplog):
    places[1].write_bytes(content if isinstance(content, bytes) else content.encode())
    shown = why_locked()
    assert reason in shown and reason in caplog.text
    assert "hush" not in shown + caplog.text
    assert str(places[1]) in caplog.text and str(places[1].parent) not in shown


@pytest.mark.parametrize("broken", range(3))
def test_a_good_file_does_not_excuse_a_broken_one_elsewhere(broken, places):
    places[broken - 1].write_text(GOOD)
    places[broken].write_text('token = "')
    assert "not valid TOML" in why_locked()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (Path.mkdir, "cannot be opened"),  # what Docker mounts for a file that is missing
        (lambda path: path.symlink_to("gone"), "cannot be opened"),
        (lambda path: path.with_name("secrets.toml.txt").write_text(GOOD), "Name it secrets.toml"),
        (lambda path: path.with_name("secret.toml").write_text(GOOD), "Name it secrets.toml"),
    ],
)
def test_a_file_that_cannot_be_read_locks_the_app(make, reason, places):
    make(places[0])
    assert reason in why_locked()


def test_a_missing_file_that_the_operator_named_locks_the_app(places, monkeypatch):
    monkeypatch.setattr(config, "is_manually_set", lambda name: name == "secrets.files")
    assert "secrets.files" in why_locked()


def test_a_missing_file_locks_the_app_even_if_streamlit_cannot_say_who_named_it(places, monkeypatch):
    monkeypatch.delattr(config, "is_manually_set")
    assert "secrets.files" in why_locked()


def test_a_login_without_its_library_says_what_to_install(places, monkeypatch):
    places[1].write_text(GOOD)
    real = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == "authlib" else real(name))
    assert "streamlit[auth]" in why_locked()


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("")])
def test_a_login_that_vanishes_does_not_open_the_app(change, places):
    places[1].write_text(GOOD)
    assert [button.label for button in visit().button] == ["Sign in"]
    change(places[1])
    st.secrets._reset()  # as Streamlit's watcher does
    assert "restart the app" in why_locked()


def test_a_login_in_a_new_file_that_streamlit_has_not_read_locks_the_app(places):
    places[0].write_text("[other]")
    assert let_in() == ["local"]
    places[1].write_text(GOOD)
    assert "restart the app" in why_locked()


@pytest.mark.parametrize(
    ("content", "buttons"),
    [
        (GOOD.replace("[auth]", "[ auth ]") + "client_kwargs = {prompt = 'login'}", ["Sign in"]),
        (f"[auth]\n{GENERAL}[auth.okta]\n{CLIENT}", ["Sign in"]),
        (f"{GOOD}[auth.okta]\n{CLIENT}", ["Sign in", "Sign in with okta"]),
    ],
    ids=["spaces", "named", "both"],
)
def test_each_provider_has_a_button(content, buttons, places):
    places[2].write_text(content)
    app = visit()
    assert ([button.label for button in app.button], len(app.text)) == (buttons, 0)


@pytest.mark.parametrize(
    ("claims", "owner"),
    [({}, ["user x ann"]), ({"sub": None}, []), ({"provider": "removed"}, []), ({"is_logged_in": False}, [])],
)
def test_a_user_needs_an_identity_from_a_listed_provider(claims, owner, places, monkeypatch):
    places[1].write_text(GOOD)
    monkeypatch.setattr(st, "user", {"is_logged_in": True, "provider": "default", "iss": "x", "sub": "ann"} | claims)
    assert let_in() == owner


@pytest.mark.parametrize("content", ["", "AUTH_TOKEN = 'x'\n[authors]\n[connections.sheets]\nclient_id = 'x'"])
def test_secrets_for_other_things_are_no_login(content, places):
    places[0].write_text(content)
    assert let_in() == ["local"]


@pytest.mark.parametrize(
    ("headers", "owner"),
    [
        ({"Host": "localhost:8501"}, "local"),
        ({"Host": "[::1]:8501"}, "local"),
        ({"Host": "audit.example.test"}, "visitor"),
        ({"Host": "localhost.example.test:8501"}, "visitor"),
        ({"Host": "127.0.0.1:8501", "x-forwarded-for": "192.0.2.1"}, "visitor"),
    ],
)
def test_only_a_direct_visit_is_the_machines_own_user(headers, owner, places, monkeypatch):
    monkeypatch.setattr(type(st.context), "headers", StreamlitHeaders(headers.items()))
    assert let_in()[0].split()[0] == owner
    monkeypatch.setenv("PIIAUDIT_OWN_PROXY", "1")
    assert let_in() == ["local"]
