"""Takes the README's pictures of the app, in headless Chromium.

python -m scripts.take_pictures
"""

import tempfile
from pathlib import Path

from playwright.sync_api import Page

from piiaudit.paths import APP_ROOT, BUILT_IN
from tests import browser

IMAGES = APP_ROOT / "docs" / "images"
WINDOW = {"width": 1280, "height": 1000}
# The page without its side bar, which would be the same in every picture.
MAIN_AREA = {"x": 290, "y": 40, "width": 960, "height": 720}


def save(page: Page, name: str) -> None:
    browser.settle(page)
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / name, clip=MAIN_AREA)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, browser.serve(Path(home)) as url, browser.chromium() as chromium:
        page = browser.new_visitor(chromium, f"{url}/who_and_why", height=WINDOW["height"])
        save(page, "miss-rates.png")
        browser.go(page, "Is it luck?")
        save(page, "heatmaps.png")
        browser.go(page, "Try a name")
        save(page, "name.png")
        browser.go(page, "Set up")
        page.get_by_text("Upload a file").first.click()
        browser.settle(page)
        browser.upload(page, "File of names", BUILT_IN / "examples" / "names.csv")
        save(page, "set-up.png")


if __name__ == "__main__":
    main()
