"""A module's tests share one browser and one `review` process."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from support import write
from support.page import SHOP
from support.review import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CONTEXT_AWARE_REQUIRE_BROWSER") else pytest.skip
        give_up(f"no browser: none of {', '.join(names)} is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Gives the server. The first test to ask starts it, so that it has a test's environment."""
    with ExitStack() as stack:
        started = []

        def server():
            if not started:
                started.append(stack.enter_context(serving(server.root, "--no-browser")))
            return started[0]

        server.root = tmp_path_factory.mktemp("page") / "shop"
        yield server


@pytest.fixture
def shop(shared):
    """The shared server's root, with nothing left of the last test but the index."""
    for each in write(shared.root, {}).iterdir():
        if each.name != ".context_aware":
            shutil.rmtree(each, onerror=_made_writable) if each.is_dir() else each.unlink()
    return write(shared.root, SHOP)


def _made_writable(remove, path, _):
    os.chmod(path, 0o700)  # Windows keeps git's read-only files
    remove(path)


@pytest.fixture
def review(browser, shared, shop):
    """Opens a set's page. No script may fail, and no request may go elsewhere."""
    context = browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], viewport={"width": 1280, "height": 800}
    )
    errors, requested, addresses = [], [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: requested.append(request.url))

    def open_page(name=None, *, own_server=False):
        page = context.new_page()
        page.server = stack.enter_context(serving(shop, "--no-browser")) if own_server else shared()
        addresses.append(page.server.address)
        page.goto(page.server.address + (f"?set={name}" if name else ""))
        return page

    with ExitStack() as stack:
        yield open_page
        context.close()
    assert errors == []
    assert [url for url in requested if not url.startswith(tuple(addresses))] == []
