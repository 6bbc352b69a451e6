"""The review page, in Chromium, against the real process."""

import json
import os
import re
import shutil
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support import git, run, write
from support.review import serving

from context_aware import Project

SHOP = '''
    --- shop/orders.py
    from shop.money import to_cents
    from shop.stock import restock


    def refund(order):
        """Pays an order back."""
        restock(order)
        return to_cents(order.total)
    --- shop/money.py
    def to_cents(amount):
        """Whole cents."""
        return rounded(amount * 100)


    def rounded(value):
        return int(value + 0.5)
    --- shop/stock.py
    def restock(goods):
        """Back on the shelf."""
        return list(goods)
    --- shop/mail.py
    def send_newsletter(readers):
        return [f"Hello {each}" for each in readers]
    --- shop/till.py
    from shop.money import to_cents


    def ring_up(price):
        beep()
        return to_cents(price)


    def beep():
        print(7)
'''
TASK = "`refund` pays too much"
REFUND, TO_CENTS = "function:shop/orders.py:refund", "function:shop/money.py:to_cents"
RESTOCK, NEWSLETTER = "function:shop/stock.py:restock", "function:shop/mail.py:send_newsletter"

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


@pytest.fixture
def shop(tmp_path):
    return write(tmp_path / "shop", SHOP)


@pytest.fixture
def review(browser, monkeypatch):
    """Serves a root and opens its page. No script may fail, and no request may go elsewhere."""
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "CONTEXT_AWARE_MODEL"):
        monkeypatch.delenv(name, raising=False)
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    errors, requested, addresses = [], [], []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: requested.append(request.url))

    def open_page(root, *arguments):
        page = context.new_page()
        page.server = servers.enter_context(serving(root, "--no-browser", *arguments))
        addresses.append(page.server.address)
        page.goto(page.server.address)
        return page

    with ExitStack() as servers:
        yield open_page
        context.close()
    assert errors == []
    assert [url for url in requested if not url.startswith(tuple(addresses))] == []


def row(page, id_):
    return page.locator(f'.item[data-key="{id_}"]')


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def discover(page, task):
    page.get_by_label("Task").fill(task)
    click(page, "Discover")
    settle(page)


def copied(page, format):
    click(page, f"Copy {format}")
    expect(page.get_by_role("status")).to_contain_text(f"as {format}")
    return page.evaluate("navigator.clipboard.readText()")


def saved(root, name="draft"):
    return {item.id: (item.mode, item.pinned) for item in Project(root).sets.show(name).items}


def test_the_whole_flow(review, shop):
    page = review(shop)
    expect(page.locator("#blank")).to_contain_text("5 files and 7 symbols indexed")
    expect(page.locator("#refine")).to_be_hidden()
    discover(page, TASK)
    expect(page.get_by_role("region", name="To change")).to_contain_text("named in the task")
    expect(page.get_by_role("region", name="Dependencies")).to_contain_text("to_cents")
    shown = Project(shop).sets.show("draft")
    tokens = next(item.tokens for item in shown.items if item.id == REFUND)
    expect(row(page, REFUND).locator(".tokens")).to_have_text(str(tokens))
    expect(page.locator("#total")).to_have_text(f"{shown.tokens} of 8,000 tokens")
    expect(page.locator(".segment[data-role]")).to_have_count(len(shown.items))
    expect(page.locator('#source [data-line="5"] .keyword')).to_have_text("def")

    # The graph's nodes select, and its arrows are the real calls.
    page.get_by_role("tab", name="Graph").click()
    expect(page.locator(f'.edge[data-from="{REFUND}"][data-to="{TO_CENTS}"]')).to_have_count(1)
    expect(page.locator(f'.edge[data-to="{REFUND}"]')).to_have_count(0)
    page.locator(f'.node[data-key="{TO_CENTS}"]').dblclick()
    expect(page.locator("#source")).to_contain_text("Whole cents")
    expect(page.locator("#source")).not_to_contain_text("amount * 100")
    click(page, "Full")
    expect(page.locator("#source")).to_contain_text("amount * 100")
    click(page, "Pin")
    expect(row(page, TO_CENTS).get_by_label("pinned")).to_be_visible()

    click(page, "Find callers")
    click(page.get_by_role("region", name="Selected item is used by"), "Add ring_up")
    expect(page.locator("#heading h2")).to_have_text("ring_up")
    click(page.get_by_role("region", name="Selected item uses"), "Add beep")
    expect(row(page, "function:shop/till.py:beep")).to_contain_text("Skeleton")

    page.get_by_label("Search the repository").fill("newsletter")
    page.locator(f'.look[data-key="{NEWSLETTER}"]').click()
    expect(page.locator("#source")).to_contain_text("Hello")
    assert NEWSLETTER not in saved(shop)
    click(page, "Add send_newsletter")
    expect(row(page, NEWSLETTER)).to_be_visible()
    click(page, "One line")
    expect(row(page, NEWSLETTER)).to_contain_text("One line")

    before = saved(shop)
    row(page, RESTOCK).click()
    click(page, "Drop")
    expect(page.get_by_role("region", name="Dropped")).to_contain_text("restock")
    click(page, "Undo")
    expect(row(page, RESTOCK)).to_be_visible()
    assert saved(shop) == before
    click(page, "Redo")
    expect(row(page, RESTOCK)).to_have_count(0)

    discover(page, "`refund` should restock later")
    now = saved(shop)
    assert (now[TO_CENTS], now[NEWSLETTER]) == (("full", True), ("list", True))
    assert RESTOCK not in now

    page.get_by_role("tab", name="Notes").click()
    page.get_by_label("Note", exact=True).fill("Pays in whole cents.")
    click(page, "Add note")
    expect(page.locator("#heading .note")).to_contain_text("Pays in whole cents.")
    expect(page.locator("#note-list")).to_contain_text("Pays in whole cents.")
    assert [note.on for note in Project(shop).notes()] == [(REFUND,)]

    click(page, "Save as…")
    page.get_by_label("Name", exact=True).fill("Refunds")
    click(page, "Save")
    expect(page.get_by_label("Context set")).to_have_value("refunds")
    for format in ("XML", "Markdown"):
        printed = run("context", "show", "refunds", "--format", format.lower(), cwd=shop).stdout
        assert copied(page, format) + "\n" == printed
    page.reload()
    expect(page.get_by_label("Task")).to_have_value("`refund` should restock later")
    expect(page.get_by_label("Context set")).to_have_value("refunds")


def test_the_keyboard_alone(review, shop):
    page = review(shop)
    expect(page.get_by_label("Task")).to_be_focused()
    page.keyboard.insert_text(TASK)
    page.keyboard.press("Control+Enter")
    expect(row(page, REFUND)).to_have_attribute("aria-current", "true")
    before = saved(shop)
    second = page.locator(".item").nth(1).get_attribute("data-key")
    page.keyboard.type("2pjx")  # faster than the answers come
    expect(row(page, second)).to_have_count(0)
    assert saved(shop)[REFUND] == ("skeleton", True)
    page.keyboard.type("uuu")
    expect(row(page, REFUND)).to_contain_text("Full")
    assert saved(shop) == before

    page.keyboard.type("/send_newsletter\n")
    expect(row(page, NEWSLETTER)).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
    page.keyboard.type("t?")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Pin or unpin")
    page.keyboard.press("Escape")
    page.keyboard.type("uu")  # back to before there was a set
    expect(page.locator("#blank")).to_contain_text("What are you working on?")
    assert Project(shop).sets.list() == ()


def test_a_diff_and_a_trace(review, shop):
    git(shop, "init", "-b", "main")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Open the shop")
    write(shop, {"shop/mail.py": "def send_newsletter(readers):\n    return None\n"})
    page = review(shop)
    page.get_by_label("Current diff").check()
    click(page, "Discover")
    expect(page.get_by_role("region", name="Changed code")).to_contain_text("send_newsletter")
    row(page, "diff:shop/mail.py").click()
    expect(page.locator("#source .inserted")).to_have_text("+    return None")

    page.get_by_label("Current diff").uncheck()
    page.get_by_label("Trace", exact=True).check()
    page.get_by_label("Stack trace").fill(
        "Traceback (most recent call last):\n"
        '  File "/srv/shop/stock.py", line 3, in restock\n    return list(goods)\n'
        "TypeError: 'Order' object is not iterable"
    )
    click(page, "Discover")
    expect(page.get_by_role("region", name="Traces")).to_be_visible()
    expect(page.get_by_role("region", name="Changes")).to_have_count(0)
    row(page, RESTOCK).click()
    expect(page.locator("#source .marked")).to_have_text("return list(goods)")


def test_runners_up_the_budget_and_changed_code(review, shop):
    body = "".join(f"    invoice += {line}\n" for line in range(15))
    write(shop, {f"bills/b{n}.py": f"def invoice_{n}(invoice):\n{body}" for n in range(12)})
    Project(shop).discover("`invoice_0` gets the invoice wrong", budget=700, save="bills")
    before = saved(shop, "bills")
    page = review(shop, "bills")
    offer = page.get_by_role("region", name="Runners-up").locator(".offer").first
    runner_up = offer.get_attribute("data-id")
    offer.locator(".plus").click()
    expect(row(page, runner_up)).to_be_visible()
    assert saved(shop, "bills").keys() - before.keys() == {runner_up}

    limit = Project(shop).sets.show("bills").tokens - 50
    page.locator("#budget").fill(str(limit))
    expect(page.locator("#total")).to_contain_text("50 over")
    click(page, "Compact")
    expect(page.locator("#total")).not_to_contain_text("over")
    assert Project(shop).sets.show("bills").tokens <= limit

    path = shop / runner_up.split(":")[1]
    path.write_text(path.read_text() + "    return 'edited'\n")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#source")).to_contain_text("return 'edited'")
    expect(row(page, runner_up)).to_contain_text("changed")
    path.unlink()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("region", name="Gone from the code")).to_be_visible()


def test_no_writer_overwrites_another(review, shop):
    Project(shop).discover(TASK, save="draft")
    page = review(shop)
    behind = page.context.new_page()
    behind.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
    behind.goto(page.server.address)  # a hidden tab does not look for changes
    expect(row(behind, REFUND)).to_contain_text("Full")
    click(page, "Skeleton")
    expect(row(page, REFUND)).to_contain_text("Skeleton")
    click(behind, "One line")
    expect(behind.get_by_role("alert")).to_contain_text("your edit was not made")
    expect(row(behind, REFUND)).to_contain_text("Skeleton")
    assert saved(shop)[REFUND] == ("skeleton", False)

    page.get_by_label("Task").fill("half a thought")
    run("context", "add", "draft", NEWSLETTER, cwd=shop)
    expect(row(page, NEWSLETTER)).to_be_visible()
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.get_by_label("Task")).to_have_value("half a thought")

    Project(shop).sets.add("other", RESTOCK)
    click(page, "Save as…")
    page.get_by_label("Name", exact=True).fill("other")
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("other exists already, with 1 item.")
    assert list(saved(shop, "other")) == [RESTOCK]
    click(page, "Replace")
    expect(page.get_by_label("Context set")).to_have_value("other")
    assert saved(shop, "other") == saved(shop)


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file name")
def test_markup_stays_text(review, tmp_path):
    markup = "</pre><script>window.ran=1</script><img src=x onerror=window.ran=1>&amp;]]>"
    path = "<img src=x onerror=window.ran=1>.html"
    root = write(tmp_path / "site", {path: f"{markup}\n<b>banner</b>\n"})
    Project(root).add_note(markup, on=path, topic="<i>topic")
    Project(root).discover(f"banner {markup}", add=path, save="draft")
    page = review(root)
    expect(page.locator("#source pre > div")).to_have_text([markup, "<b>banner</b>"])
    expect(page.locator("#heading h2")).to_have_text(path)
    expect(page.get_by_label("Task")).to_have_value(f"banner {markup}")
    page.get_by_label("Search the repository").fill("banner")
    expect(page.locator(".offer .name")).to_have_text(path)
    page.get_by_role("tab", name="Graph").click()
    expect(page.locator(".node .name")).to_have_text(path)
    page.get_by_role("tab", name="Notes").click()
    expect(page.locator("#note-list p")).to_have_text(markup)
    expect(page.locator("main img, main script, main b, .note i")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_errors_say_what_to_do(review, shop):
    write(shop, {".agent-context/broken.json": "{"})
    Project(shop).sets.add("good", REFUND)
    page = review(shop, "broken")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text(re.compile("broken.json is damaged .* mend or delete it"))
    expect(page.locator("#blank")).to_contain_text("This set cannot be shown")
    page.get_by_label("Context set").select_option("good")
    expect(row(page, REFUND)).to_be_visible()
    click(page, "Discover")
    expect(alert).to_contain_text("Describe a task")
    page.get_by_label("Current diff").check()
    click(page, "Discover")
    expect(alert).to_contain_text("Git finds no repository")
    page.server.kill()
    expect(alert).to_contain_text("The server has stopped")


def test_a_task_can_be_given_while_it_indexes(review, shop):
    page, held = review(shop), []
    # Five files are indexed too quickly to watch, so the answer is held back.
    page.route("**/api/index", lambda route: held.append(route))
    page.route("**/api/pulse", lambda route: route.fulfill(json={"sets": [], "progress": [2, 5]}))
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Indexing 2 of 5 files…")
    page.get_by_label("Task").fill(TASK)
    click(page, "Discover")
    page.unroute("**/api/pulse")
    held[-1].continue_()
    expect(row(page, REFUND)).to_be_visible()


def test_refining_asks_the_configured_model(review, shop, monkeypatch):
    pytest.importorskip("openai")
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refusing) as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{endpoint.server_port}/v1")
        monkeypatch.setenv("CONTEXT_AWARE_MODEL", "small")
        page = review(shop)
        discover(page, TASK)
        assert asked == []
        click(page, "Refine")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("401|OPENAI_API_KEY"))
        endpoint.shutdown()
    assert asked[0]["model"] == "small" and TASK in str(asked[0]["messages"])
    expect(row(page, REFUND)).to_be_visible()
