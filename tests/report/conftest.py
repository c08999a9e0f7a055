import shutil

import pytest

from tests.plugin.projects import project  # noqa: F401


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    installed = shutil.which("chromium") or shutil.which("google-chrome")
    with api.sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=installed)
        except api.Error as error:
            if installed:
                raise
            pytest.skip(f"No Chromium: {error.message.splitlines()[0]}")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs an error, runs markup or goes online."""
    context = browser.new_context(offline=True, has_touch=True)
    context.set_default_timeout(120_000)
    page, trouble = context.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    assert page.evaluate("window.broken") is None
    context.close()
    assert trouble == []
