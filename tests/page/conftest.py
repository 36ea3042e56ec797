import os

import pytest

from tenliner.workbench.io.load import open_data
from tenliner.workbench.page.html import game_page
from tools.benchmarks.browser import chromium, chromium_path


# While Playwright is open its event loop runs, so it must be closed before the tests that use asyncio.
@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        if os.environ.get("CI"):
            pytest.fail("Chromium is needed")
        pytest.skip("needs Chromium")
    with chromium() as started:
        yield started


@pytest.fixture
def new_tab(browser):
    """Opens a tab with Playwright's options for a context. An uncaught error in it fails the test."""
    tabs = []
    errors = []

    def open_tab(**options):
        tabs.append(browser.new_page(**options))
        tabs[-1].on("pageerror", lambda error: errors.append(error.stack))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.close()
    assert errors == []


@pytest.fixture
def page_file(tmp_path):
    """Writes the page of a document, or of a text in the source language, and returns its address."""

    def write(program, facts=None):
        document = open_data(program.encode(), "game.ten") if isinstance(program, str) else program
        path = tmp_path / "index.html"
        path.write_text(game_page(document, facts), "utf-8")
        return path.as_uri()

    return write
