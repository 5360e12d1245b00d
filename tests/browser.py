"""The real app in headless Chromium."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import warnings
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# In milliseconds. It is a limit for a hung test, not a speed target.
PATIENCE = 1_000 * int(os.environ.get("BROWSER_TIMEOUT_SECONDS", "420"))
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
# No test's page lives long enough to repay compiling.
SHORT_LIVED = "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64"
_MESSAGES = {
    "rerun": BackMsg.RERUN_SCRIPT_FIELD_NUMBER,
    "automatic": ClientState.IS_AUTO_RERUN_FIELD_NUMBER,
    "started": ForwardMsg.NEW_SESSION_FIELD_NUMBER,
    "finished": ForwardMsg.SCRIPT_FINISHED_FIELD_NUMBER,
    "cutShort": ForwardMsg.FINISHED_EARLY_FOR_RERUN,
    "whereToUpload": BackMsg.FILE_URLS_REQUEST_FIELD_NUMBER,
    "uploadHere": ForwardMsg.FILE_URLS_RESPONSE_FIELD_NUMBER,
}
AT_REST = f"({Path(__file__).with_name('at_rest.js').read_text()})({json.dumps(_MESSAGES)})"
expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(*arguments, **options):
    with serving(*arguments, **options) as (_, url):
        yield url


@contextlib.contextmanager
def serving(home, command=(sys.executable, "-m", "piiaudit", "app"), cwd=None, port=None, log=None, **environment):
    port = port or free_port()
    process = subprocess.Popen(
        [*map(str, command), "--server.port", str(port), "--server.headless", "true"],
        cwd=cwd,
        env=os.environ | {"PIIAUDIT_HOME": str(home)} | environment,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
    )
    try:
        url = f"http://localhost:{port}"
        while not _answers(url):
            assert process.poll() is None, "the app ended before it answered"
            time.sleep(0.05)
        yield process, url
    finally:
        _end_runs(process)
        process.kill()
        process.wait()


@contextlib.contextmanager
def serve_home(process, link, home):
    """Lend a running server to one test: its home is a link, which the app follows anew at each use."""
    home.mkdir(exist_ok=True)
    link.with_name("next").symlink_to(home)
    link.with_name("next").replace(link)
    try:
        yield
    finally:
        _end_runs(process)


def _end_runs(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()


def _answers(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/_stcore/health", timeout=5).close()
    except OSError:
        return False
    return True


@contextlib.contextmanager
def chromium(flags=(SHORT_LIVED, "--process-per-site")):
    path = os.environ.get("CHROMIUM") or _installed_chromium()
    if not path:
        import pytest

        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("install Chromium, or name it in CHROMIUM")
    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=path, args=[*FLAGS, *flags])) as browser,
    ):
        yield browser


def _installed_chromium():
    for name in ("chromium-headless-shell", "chromium", "chromium-browser"):
        if path := shutil.which(name):
            return path
    return None


def new_context(browser, dark=False):
    context = browser.new_context(color_scheme="dark" if dark else "light")
    context.add_init_script(AT_REST)
    return context


def new_visitor(browser, url, dark=False, height=720):
    return new_tab(new_context(browser, dark), url, height)


def new_tab(context, url, height=720):
    page = context.new_page()
    page.set_viewport_size({"width": 1280, "height": height})
    page.set_default_timeout(PATIENCE)
    page.goto(url)
    page.locator("h1").first.wait_for()
    settle(page)
    return page


@contextlib.contextmanager
def open_page(url, dark=False, height=720):
    with chromium() as browser:
        yield new_visitor(browser, url, dark, height)


def settle(page):
    """Wait until the script has stopped running and its elements are drawn and at rest."""
    try:
        outcome = page.wait_for_function("atRest()").json_value()
    except PlaywrightTimeout:
        raise AssertionError(f"The page never came to rest: {page.evaluate('busy()')}") from None
    if outcome is not True:
        warnings.warn(f"Time was lost in waiting for {outcome}", stacklevel=2)


def link(page, title):
    """Find a page's link in the sidebar, with "More" opened if need be."""
    sidebar = page.get_by_test_id("stSidebar")
    page_link = sidebar.get_by_test_id("stPageLink-NavLink").filter(has=page.get_by_text(title, exact=True))
    if not page_link.is_visible():
        sidebar.locator("summary").click()
        settle(page)  # a click on a panel that is still sliding open is lost
    return page_link


def go(page, title):
    link(page, title).click()
    expect(page.locator("h1").first).to_have_text(title)
    settle(page)


def reload(page):
    page.reload()
    page.locator("h1").first.wait_for()
    settle(page)


def open_list(page, field):
    """A list closes when the page scrolls or is redrawn, so both must be over."""
    settle(page)
    field.scroll_into_view_if_needed()
    settle(page)
    field.click()


def choose(page, label, option):
    open_list(page, page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).locator("input"))
    page.get_by_role("option", name=option).first.click()
    settle(page)


def download(page, button):
    """Return the file that a button leads to, at once or through the dialog that offers it."""
    settle(page)
    if button.evaluate("button => !button.closest('[data-testid=stDownloadButton]')"):
        button.click()
        return save_offered_file(page)
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()


def save_offered_file(page):
    dialog = page.get_by_role("dialog")
    content = download(page, dialog.get_by_test_id("stDownloadButton").get_by_role("button"))
    expect(dialog).to_be_hidden()
    settle(page)
    return content


def write(page, label, noun, text):
    """Put a text into a field that has a Save button, which is opened first if need be."""
    settle(page)
    opener = page.get_by_role("button", name=re.compile(f"(Write|Edit the) {noun}"))
    if opener.count():
        opener.click()
        settle(page)
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.get_by_role("button", name=f"Save the {noun}").click()
    settle(page)


def finding(page):
    """The sentence that the page opens with."""
    return page.locator("p.finding").first


def upload(page, label, path):
    settle(page)
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]").set_input_files(path)
    settle(page)


def upload_bytes(page, label, name, content):
    upload(page, label, {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def expand(page, title):
    panel = page.get_by_test_id("stExpander").filter(has=page.locator("summary", has_text=title)).first
    panel.locator("summary").first.click()
    settle(page)
    return panel


def set_number(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Enter")
    settle(page)


def assert_sound(page, errors=()):
    """No page is ever empty, or shows other errors than these."""
    expect(finding(page)).not_to_be_empty()
    shown = page.locator("[data-testid=stException], [data-testid=stAlertContentError]").all_inner_texts()
    assert shown == list(errors), shown
