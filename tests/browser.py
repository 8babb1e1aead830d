"""Chromium, as a pytest plugin. A module's tests share its windows, and `visit` opens tabs on that module's `site`."""

import shutil
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web import PATIENCE, PHONE

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("chromium-browser")
        if not installed and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("the browser tests need Chromium: install it, or run `playwright install chromium`")
        expect.set_options(timeout=1000 * PATIENCE)
        yield (chromium := playwright.chromium.launch(executable_path=installed, args=QUIET))
        chromium.close()


@pytest.fixture(scope="module")
def windows(browser):
    """A new window costs Chromium far more than a new tab. Only a story's unsent words outlive a tab."""
    devices = {"desktop": {}, "phone": PHONE}
    contexts = {name: browser.new_context(reduced_motion="reduce", **device) for name, device in devices.items()}
    for context in contexts.values():
        context.set_default_timeout(1000 * PATIENCE)
        context.new_page()  # the window would close with its last tab
    return contexts


@pytest.fixture
def visit(windows, site):
    """Opens a tab, which must raise no error, ask nothing of another host, and leave nothing for the next test."""
    faults = []
    listeners = {
        "weberror": lambda error: faults.append(error.error),
        "request": lambda request: request.url.startswith(site.url) or faults.append(request.url),
    }
    for context, (event, listener) in product(windows.values(), listeners.items()):
        context.on(event, listener)

    def opened(path, prepare=lambda page: None, device="desktop"):
        prepare(page := windows[device].new_page())
        page.goto(site.url + path)
        return page

    yield opened
    for page in [page for context in windows.values() for page in context.pages[1:]]:
        if page.evaluate("localStorage.length || document.cookie"):
            faults.append(f"{page.url} has stored something")
        page.close()
    for context, (event, listener) in product(windows.values(), listeners.items()):
        context.remove_listener(event, listener)
    assert not faults
