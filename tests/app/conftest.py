import pytest

from tests.browser import chromium, new_visitor, serve


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def url(home):
    with serve(home) as url:
        yield url


@pytest.fixture
def page(browser, url):
    page = new_visitor(browser, url)
    yield page
    page.context.close()
