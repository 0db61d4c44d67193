"""Real Chromium for page tests: the `browser` and `page` fixtures, and an accessibility check."""

import os
from contextlib import ExitStack

import pytest

from tests.support.shared import ROOT

TIMEOUT_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    """One per module, because Playwright's event loop must be gone before another module's asyncio tests."""
    from playwright.sync_api import expect

    from workspace.globe.chromium import ChromiumMissing, chromium

    expect.set_options(timeout=TIMEOUT_MS)
    with ExitStack() as stack:
        # Django would take Playwright's loop for async code and refuse the database.
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        try:
            instance = stack.enter_context(chromium())
        except ChromiumMissing as missing:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(missing))
        yield instance


def new_page(browser, width=800, height=600, **context_options):
    """A page with its own cookies. Close it when done: a live globe keeps the processor busy."""
    page = browser.new_page(viewport={"width": width, "height": height}, **context_options)
    page.set_default_timeout(TIMEOUT_MS)
    return page


@pytest.fixture
def page(browser):
    with new_page(browser) as page:
        yield page


def accessibility_violations(page):
    """axe-core's serious and critical findings on the page, one readable line each."""
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    results = page.evaluate("axe.run({ iframes: false, resultTypes: ['violations'] })")
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in results["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
