"""Chromium for the tests. Those that use it have the mark `browser`, so `-m browser` runs them apart."""

from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.chromium import launch

AXE = Path(__file__).parent.parent / "static" / "node_modules" / "axe-core" / "axe.min.js"
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


# Not for the whole session: while Playwright runs, its event loop is in the way of other tests.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser, server):
    """Opens pages, taking the options of `Browser.new_context`. `page.goto("/")` reaches the server.

    The test fails on a console error or on a request to anywhere else. Errors that a test provokes on
    purpose are let through by `expected_errors`, a list of pieces of their text.
    """
    contexts, faults = [], []

    def open_one(*, expected_errors=(), base_url=server, **options):
        def on_error(text):
            if not any(piece in text for piece in expected_errors):
                faults.append(text)

        def on_request(request):
            if not request.url.startswith((base_url, "data:", "blob:")):
                faults.append(f"A request left the server: {request.url}")

        context = browser.new_context(base_url=base_url, **{"viewport": LAPTOP, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda m: m.type == "error" and on_error(f"{m.text} ({m.location['url']})"))
        context.on("weberror", lambda error: on_error(f"{error.error.message}\n{error.error.stack}"))
        context.on("request", on_request)
        contexts.append(context)
        return context.new_page()

    yield open_one
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()


def wait_for_step(page, step):
    expect(page.get_by_test_id("plot").first).to_have_attribute("data-step", str(step))


def run_id(page):
    """The run that the address bar names."""
    page.wait_for_url("**/runs/*")
    return page.url.rsplit("/", 1)[1]


def assert_accessible(page):
    """Axe finds no violation, of any severity, in what the page shows now."""
    page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate("async () => (await axe.run({ preload: false })).violations")
    assert not [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        for node in violation["nodes"]
    ]
