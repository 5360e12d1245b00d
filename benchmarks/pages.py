"""Time what a reviewer waits for, in headless Chromium on the same machine.

python -m benchmarks.pages
"""

import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

import piiaudit
from benchmarks.census_names import write_names
from piiaudit import paths
from piiaudit.corpus import wordnet
from piiaudit.engine import store
from piiaudit.progress import silent
from tests.browser import AT_REST, PATIENCE, chromium, go, link, serve, settle

OUTCOMES = 150_000
REPEATS = 3
PAGES = ("Who and why", "Is it luck?", "Names", "Decide", "Why", "Thresholds", "Fix", "Verdict")
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')"""

times: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timing(what: str) -> Iterator[None]:
    """Record how long the block takes, under the heading `what`."""
    started = time.perf_counter()
    yield
    times[what].append(time.perf_counter() - started)


def wait_until(page: Page, condition: str) -> None:
    """Wait until a JavaScript expression is true in the page."""
    page.wait_for_function(f"() => {condition}", polling=20, timeout=PATIENCE)


def finding_says(words: str) -> str:
    """Return the condition that the page's opening sentence holds some words."""
    return f"document.querySelector('p.finding')?.textContent.includes('{words}')"


def card_says(words: str) -> str:
    """Return the condition that the verdict's first card holds some words."""
    return f"document.querySelector('.card')?.textContent.includes('{words}')"


def when_idle(condition: str) -> str:
    """Add to a condition that the whole page has been drawn."""
    return f"{condition} && ({IDLE})()"


def time_one_visit(browser: Browser, home: Path, audit: str) -> None:
    """Time every wait once. With a new server and a new browser profile, each page is shown for the first time."""
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.add_init_script(AT_REST)
    launched = time.perf_counter()
    with serve(home) as url:
        page.goto(url, wait_until="commit")
        wait_until(page, finding_says("policy"))
        times["Launch to the first page's finding"].append(time.perf_counter() - launched)
        wait_until(page, "document.querySelector('svg .mark-rect')")
        times["Launch to its chart"].append(time.perf_counter() - launched)
        page.wait_for_timeout(5000)  # the time to read it

        page.goto(f"{url}/?audit={audit}")
        settle(page)
        for title in PAGES:
            target = link(page, title)
            with timing(f"Change to {title}"):
                target.dispatch_event("click")
                wait_until(page, when_idle(f"document.querySelector('h1')?.textContent === '{title}'"))
            settle(page)
        page.get_by_role("button", name="Settings").click()
        page.get_by_label("Score threshold", exact=True).fill("0.9")
        with timing("A new threshold"):
            page.keyboard.press("Enter")
            wait_until(page, when_idle(card_says("100.0%")))
        page.get_by_label("Score threshold", exact=True).fill("0")
        page.keyboard.press("Enter")
        settle(page)
        page.keyboard.press("Escape")

        go(page, "Try a name")
        # Invented, since a name of the audit is answered without the model.
        for name, what in (("Roselquin", "Try a name, loading the model"), ("Tyrellian", "Try a name, model loaded")):
            page.get_by_label("Name", exact=True).fill(name)
            with timing(what):
                page.keyboard.press("Enter")
                wait_until(page, when_idle(finding_says(name)))

    with tempfile.TemporaryDirectory() as empty, serve(Path(empty)) as url:
        page.goto(url)
        settle(page)
        go(page, "Set up")
        page.get_by_role("button", name="Run the audit").scroll_into_view_if_needed()
        with timing("Run to live rates, empty cache"):
            page.get_by_role("button", name="Run the audit").dispatch_event("click")
            wait_until(page, card_says("misses"))
    page.context.close()


def main() -> None:
    """Run a large audit, visit it several times, and print the waits as a table."""
    os.environ["PIIAUDIT_MODELS"] = str(paths.models())
    wordnet.senses("Rose", silent)  # a download is not timed
    with tempfile.TemporaryDirectory() as home, chromium(flags=()) as browser:
        os.environ["PIIAUDIT_HOME"] = home
        piiaudit.run_audit(write_names(Path(home) / "names.csv", OUTCOMES), templates="chat")
        for _ in range(REPEATS):
            time_one_visit(browser, Path(home), store.list_runs()[0].id)
    print("| What | Median, seconds | Slowest |\n|---|--:|--:|")
    for what, seconds in times.items():
        print(f"| {what} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    main()
