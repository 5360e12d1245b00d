"""With local maskers and everything downloaded, no process of the product connects to the outside."""

import os

import pytest
from playwright.sync_api import expect

from piiaudit.corpus import wordnet
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import silent
from tests.browser import choose, download, finding, go, open_page, serve, settle
from tests.building import cli

# Python imports this at start-up, so it also watches runs and their workers. It refuses before anything is sent.
WATCH = """
import os, sys

def note(line):
    with open(os.environ["WATCH_LOG"], "a") as log:
        log.write(line + "\\n")

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        note(f"outside {event} {host}")
        raise OSError("no outside connection")

note("worker" if os.environ.get("PIIAUDIT_WORKER") else "process")
sys.addaudithook(watch)
"""
MASKERS = (DEFAULT_MASKER, "presidio:en_core_web_sm?entities=all", "spacy:en_core_web_sm", "hf:dslim/bert-base-NER")


@pytest.mark.slow
def test_no_outside_connection(tmp_path, home):
    wordnet.senses("Rose", silent)
    for spec in MASKERS:
        build_masker(spec).prepare(silent)
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    # A proxy on loopback would hide where a request is going.
    direct = {name: "" for name in os.environ if name.lower().endswith("_proxy")}
    watched = direct | {"PYTHONPATH": str(tmp_path), "WATCH_LOG": str(tmp_path / "log")}

    maskers = [argument for spec in MASKERS for argument in ("--masker", spec)]
    sample = ("--per-group", 1, "--templates", "chat")
    cli("run", *sample, *maskers, "--out", tmp_path / "out", env=watched, process=True)
    with serve(home, **watched) as url, open_page(url) as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.reload()
        go(page, "Names")
        choose(page, "Masker", "Presidio small")  # which Try a name then opens on
        for title in ("Who and why", "Why", "About the data", "Decide"):
            go(page, title)
        download(page, page.get_by_role("button", name="Download the report"))
        go(page, "Try a name")
        page.get_by_label("Name", exact=True).fill("Rose")
        page.keyboard.press("Enter")
        expect(finding(page)).to_contain_text("Rose")
        settle(page)

    assert {*(tmp_path / "log").read_text().splitlines()} == {"process", "worker"}
    assert fetched
    assert [address for address in fetched if not address.startswith((url, "blob:", "data:"))] == []
