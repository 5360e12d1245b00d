import gc
import os
import sys
from pathlib import Path
from unittest import mock

import platformdirs
import pytest
from streamlit import config

from tests.browser import chromium, new_context, new_tab, serve_home, serving
from tests.maskers.services import SECRET

# Models and WordNet are large, so all tests share one download folder.
os.environ.setdefault("PIIAUDIT_MODELS", platformdirs.user_cache_dir("piiaudit-tests"))
# Every core has a test of its own, and torch's threads would spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# For the same reason a run's second worker would only load the model again.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
# The usual setting searches the large libraries' objects again and again.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "public_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: not item.get_closest_marker("longest"))
    gc.freeze()  # what has been imported stays


@pytest.fixture(autouse=True)
def quick_tests_need_little(request, monkeypatch):
    """So that a missing mark shows here, and not first on a machine without Chromium or the public data."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("CHROMIUM", "a test with a browser must be marked slow")
        monkeypatch.delenv("PIIAUDIT_DATA", raising=False)


@pytest.fixture(autouse=True, scope="session")
def cheap_app_tests():
    """Each AppTest would search every installed package for components, and each run collect all garbage."""
    config.set_option("runner.postScriptGC", False)
    config.set_option("server.address", "localhost")  # as in .streamlit/, which is found only from the project's folder
    with mock.patch("streamlit.components.v2.component_manager.BidiComponentManager.discover_and_register_components"):
        yield


@pytest.fixture(autouse=True)
def same_main(monkeypatch):
    """An AppTest leaves app.py as the main module, which a later test's spawned process would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def dummy_credentials(monkeypatch, tmp_path):
    """The SDKs find these first, and never look for real ones or for a metadata server."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "AZURE_")):
            monkeypatch.delenv(name)
    absent = str(tmp_path / "absent")
    for name, value in {
        "AWS_ACCESS_KEY_ID": "DUMMYKEYID",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": absent,
        "AWS_SHARED_CREDENTIALS_FILE": absent,
        "GOOGLE_APPLICATION_CREDENTIALS": absent,
        "NO_GCE_CHECK": "true",
        "AZURE_LANGUAGE_KEY": SECRET,
        "MASKER_TOKEN": SECRET,
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def public_data(request):
    """The folder of public data files, which are never committed."""
    assert request.node.get_closest_marker("slow"), "a test with public data must be marked slow"
    folder = os.environ.get("PIIAUDIT_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    if os.environ.get("CI"):
        pytest.fail("PIIAUDIT_DATA must name the public data folder in CI")
    pytest.skip("set PIIAUDIT_DATA to a folder of the public data files")


@pytest.fixture(scope="module")  # Playwright runs an event loop, which would stop other modules' asyncio.run
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    link = tmp_path_factory.mktemp("server") / "home"
    with serving(link) as (process, url):
        yield link, process, url


@pytest.fixture(scope="module")
def profile(browser, server):
    """Keeps the app's code between tests: to fetch and compile it is half of a first visit."""
    context = new_context(browser)
    context.new_page().goto(f"{server[2]}/_stcore/health")  # later tabs join this one's process
    return context


@pytest.fixture
def url(browser, server, profile, home):
    """The app, on this test's home. For a server with other settings, use `serve`."""
    link, process, url = server
    with serve_home(process, link, home):
        yield url
        first, *tabs = profile.pages
        for opened in {*tabs, *browser.contexts} - {profile}:
            opened.close()
        first.evaluate("localStorage.clear()")
        profile.clear_cookies()


@pytest.fixture
def page(profile, url):
    return new_tab(profile, url)


@pytest.fixture
def visit(profile, url):
    """`page = visit("Set up")`, without drawing the first page on the way. `audit` is the id of one to open."""
    from piiaudit.ui import navigation

    addresses = {title: file for file, title in navigation.TITLES.items()}

    def open_tab(title="", audit="", **options):
        return new_tab(profile, f"{url}/{title and addresses[title]}{audit and f'?audit={audit}'}", **options)

    return open_tab
