import pytest
from playwright.sync_api import expect, sync_playwright

from tests.views.needs import program

PATIENCE_MS = 60_000


@pytest.fixture(scope="package")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab. A script error, a dialog or a breach of the content policy fails the test."""
    faults = []

    def on_console(message):
        # Tests provoke HTTP errors on purpose, and Chromium logs each one.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("console", on_console)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield tab
    assert faults == []
