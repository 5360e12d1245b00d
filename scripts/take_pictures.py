"""Takes the README's pictures of the app, in headless Chromium.

python -m scripts.take_pictures
"""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

from piiaudit.paths import APP_ROOT, BUILT_IN
from tests import browser

IMAGES = APP_ROOT / "docs" / "images"
WINDOW_HEIGHT = 1000


def save(page: Page, name: str) -> None:
    browser.settle(page)
    page.evaluate("document.activeElement.blur()")
    page.mouse.move(0, 0)
    # The side bar is left out, since it would be the same in every picture.
    page.screenshot(path=IMAGES / name, clip={"x": 290, "y": 40, "width": 960, "height": 680})


def main() -> None:
    with tempfile.TemporaryDirectory() as home, browser.serve(Path(home)) as url, browser.chromium() as chromium:
        page = browser.new_visitor(chromium, f"{url}/who_and_why", height=WINDOW_HEIGHT)
        save(page, "miss-rates.png")
        browser.go(page, "Is it luck?")
        save(page, "heatmaps.png")
        browser.go(page, "Try a name")
        page.get_by_label("Name", exact=True).fill("Rose")
        page.keyboard.press("Enter")
        expect(browser.finding(page)).to_contain_text("Rose")
        save(page, "name.png")
        browser.go(page, "Set up")
        page.get_by_text("Upload a file").first.click()
        browser.settle(page)
        browser.upload(page, "File of names", BUILT_IN / "examples" / "names.csv")
        save(page, "set-up.png")


if __name__ == "__main__":
    main()
