"""The review page, in Chromium, against the real process."""

import os
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support import git, repository, run, scripted, write
from support.page import (
    HIDE,
    NEWSLETTER,
    REFUND,
    RESTOCK,
    SHOP,
    TASK,
    TO_CENTS,
    alert,
    click,
    come_back,
    copied,
    discover,
    opened,
    row,
    saved,
    search,
    settle,
)
from support.shop import edit

from context_aware import Project


def test_the_whole_flow(review, shop):
    page = review()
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
    page = review()
    expect(page.get_by_label("Task")).to_be_focused()
    page.keyboard.insert_text(TASK)
    page.keyboard.press("Control+Enter")
    expect(row(page, REFUND)).to_have_attribute("aria-current", "true")
    before = saved(shop)
    second = page.locator(".item").nth(1).get_attribute("data-key")
    page.keyboard.type("2pjx")  # faster than the answers come
    settle(page)
    assert second not in saved(shop)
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
    page = review()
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
    page = review("bills")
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
    come_back(page)
    expect(page.locator("#source")).to_contain_text("return 'edited'")
    expect(row(page, runner_up)).to_contain_text("changed")
    path.unlink()
    come_back(page)
    expect(page.get_by_role("region", name="Gone from the code")).to_be_visible()


def test_no_writer_overwrites_another(review, shop):
    Project(shop).discover(TASK, save="draft")
    page = review()
    behind = page.context.new_page()
    behind.add_init_script(HIDE)
    behind.goto(page.server.address)
    expect(row(behind, REFUND)).to_contain_text("Full")
    click(page, "Skeleton")
    expect(row(page, REFUND)).to_contain_text("Skeleton")
    click(behind, "One line")
    expect(behind.get_by_role("alert")).to_contain_text("Not done: Show refund as “One line”")
    expect(row(behind, REFUND)).to_contain_text("Skeleton")
    assert saved(shop)[REFUND] == ("skeleton", False)

    run("context", "add", "draft", NEWSLETTER, cwd=shop)
    expect(row(page, NEWSLETTER)).to_be_visible()
    expect(page.locator("#undo")).to_be_disabled()
    page.get_by_label("Task").fill("half a thought")  # it is saved before or after the next change
    run("context", "drop", "draft", NEWSLETTER, cwd=shop)
    expect(row(page, NEWSLETTER)).to_have_count(0)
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
def test_markup_stays_text(review, shop):
    markup = "</pre><script>window.ran=1</script><img src=x onerror=window.ran=1>&amp;]]>"
    path = "<img src=x onerror=window.ran=1>.html"
    root = write(shop, {path: f"{markup}\n<b>banner</b>\n"})
    Project(root).add_note(markup, on=path, topic="<i>topic")
    Project(root).discover(f"banner {markup}", add=path, save="draft")
    page = review()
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
    page = review("broken", own_server=True)
    expect(alert(page)).to_contain_text(re.compile("broken.json is damaged .* mend or delete it"))
    expect(page.locator("#blank")).to_contain_text("This set cannot be shown")
    page.get_by_label("Context set").select_option("good")
    expect(row(page, REFUND)).to_be_visible()
    click(page, "Discover")
    expect(alert(page)).to_contain_text("Describe a task")
    page.get_by_label("Current diff").check()
    click(page, "Discover")
    expect(alert(page)).to_contain_text("Git finds no repository")
    page.server.kill()
    expect(alert(page)).to_contain_text("The server does not answer")


def test_a_task_can_be_given_while_it_indexes(review, shop):
    page, held = review(), []
    # Five files are indexed too quickly to watch, so the answer is held back.
    page.route("**/api/index", lambda route: held.append(route))
    page.route(
        "**/api/pulse",
        lambda route: route.fulfill(json={"sets": [], "progress": [2, 5], "notes": ""}),
    )
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Indexing 2 of 5 files…")
    page.get_by_label("Task").fill(TASK)
    click(page, "Discover")
    page.unroute("**/api/pulse")
    held[-1].continue_()
    expect(row(page, REFUND)).to_be_visible()


def test_refining_asks_the_configured_model(review, shop, chat):
    pytest.importorskip("openai")
    page = review(own_server=True)
    discover(page, TASK)
    assert chat.requests == []
    chat.script(scripted.Status(401))
    click(page, "Refine")
    expect(alert(page)).to_contain_text(re.compile("401|OPENAI_API_KEY"))
    assert chat.requests[0]["model"] == "scripted" and TASK in chat.prompts[0]
    expect(row(page, REFUND)).to_be_visible()

    symbol = {"name": "shop/mail.py:send_newsletter", "reason": "it announces refunds"}
    chat.script({"picks": [symbol], "read": [], "search": []})
    click(page, "Refine")
    expect(page.get_by_role("region", name="To change")).to_contain_text("it announces refunds")
    expect(alert(page)).not_to_contain_text(re.compile("401|OPENAI_API_KEY"))
    assert saved(shop)[NEWSLETTER] == ("full", False)


def test_each_item_says_how_sure_it_is_and_opens_in_an_editor(review, shop):
    page = opened(review, shop)
    chance = row(page, REFUND).locator(".chance").inner_text()
    assert 65 <= int(chance.removesuffix("%")) < 100  # the confidence is high from there on
    assert Project(shop).discover(TASK).confidence == "high"
    expect(page.locator(".place")).to_contain_text(f"{chance} likely to change")
    link, file = page.get_by_role("link"), (shop / "shop/orders.py").as_posix()
    expect(link).to_have_attribute("href", f"vscode://file/{file.lstrip('/')}:5")
    page.keyboard.press("?")
    page.get_by_label("Open files in").select_option("PyCharm")
    page.reload()
    expect(link).to_have_attribute("href", f"pycharm://open?file={quote(file, safe='')}&line=5")

    write(shop, {"shop/io.py": "from shlex import quote\n\ndef save(x):\n    return quote(x)\n"})
    discover(page, "`save` fails")
    page.locator('.item[data-key*=":@"]').first.click()
    expect(page.locator(".place")).to_contain_text("Not ranked")
    expect(link).to_have_attribute("href", re.compile(r"shlex\.pyi?&line=\d+$"))


def test_the_impact_of_the_diff_is_one_click_from_the_set(review, shop):
    page = review()
    page.get_by_role("tab", name="Impact").click()
    expect(page.locator("#impact")).to_contain_text("Git finds no repository")

    test = "from shop.orders import refund\n\ndef test_refund():\n    assert refund(None)\n"
    repository(shop, {"tests/test_orders.py": test})
    edit(shop, "shop/money.py", "def to_cents(amount)", "def to_cents(amount, currency)")
    edit(shop, "shop/stock.py", "def restock", "def shelve")
    come_back(page)
    broken = page.get_by_role("region", name="Broken")
    expect(broken).to_contain_text("return to_cents(price)")
    click(broken, "Add ring_up")
    expect(broken.locator(".offer", has_text="ring_up")).to_contain_text("in set")
    click(page.get_by_role("region", name="Tests to run"), "Add test_refund")
    the_import = broken.locator(".offer", has_text="import restock")
    the_import.locator(".plus").click()
    expect(the_import).to_contain_text("in set")
    assert set(saved(shop)) == {
        "function:shop/till.py:ring_up",
        "function:tests/test_orders.py:test_refund",
        "file:shop/orders.py:1-7",
    }
    expect(page.locator(".command")).to_contain_text("pytest")


def test_a_refused_clipboard_offers_the_text(review, shop):
    page = opened(review, shop)
    page.context.clear_permissions()
    page.context.grant_permissions([])
    click(page, "Copy XML")
    text = page.get_by_role("dialog", name="The browser refused to copy").get_by_role("textbox")
    expect(text).to_be_focused()
    selected = text.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
    assert selected == Project(shop).sets.show("draft").render()
    expect(page.get_by_role("status")).not_to_contain_text("Copied")


def test_renamed_and_deleted_code_is_named_at_the_top(review, shop):
    page = opened(review, shop)
    page.keyboard.press("p")
    settle(page)
    edit(shop, "shop/orders.py", "def refund", "def pay_back")
    (shop / "shop/stock.py").unlink()
    come_back(page)
    expect(alert(page)).to_contain_text("refund is now pay_back.")
    expect(alert(page)).to_contain_text("restock is gone from shop/stock.py.")
    expect(page.locator(f'.offer[data-id="{REFUND}"]')).to_have_count(0)
    click(page, "Use it")
    expect(page.locator("#heading h2")).to_have_text("pay_back")
    click(alert(page), "Drop")
    expect(alert(page)).to_be_empty()
    assert saved(shop)["function:shop/orders.py:pay_back"] == ("full", True)


def test_a_file_that_does_not_parse_is_reported_as_that(review, shop):
    page = opened(review, shop)
    edit(shop, "shop/orders.py", "def refund", "de f refund")
    edit(shop, "shop/money.py", "amount * 100)", "amount * * 100")
    come_back(page)
    expect(alert(page)).to_contain_text(re.compile("refund cannot be found: .* syntax error"))
    expect(alert(page)).to_contain_text(re.compile("shop/money.py is .* syntax error near line"))
    write(shop, SHOP)
    come_back(page)
    expect(alert(page)).to_be_empty()


def test_a_note_from_the_command_line_appears_by_itself(review, shop):
    page = opened(review, shop)
    settle(page)
    Project(shop).add_note("Pays in cents.", on="refund")
    expect(page.locator("#heading .note")).to_contain_text("Pays in cents.")
    expect(page.locator("#note-count")).to_have_text("1")


def test_the_users_stay_in_sight_with_those_in_the_set(review, shop):
    write(shop, {f"bills/b{n}.py": f"def refund_{n}():\n    return 1\n" for n in range(30)})
    write(shop, {"README.md": "Use to_cents for money.\n"})
    page = opened(review, shop)
    row(page, TO_CENTS).click()
    page.keyboard.press("r")
    users = page.get_by_role("region", name="Selected item is used by")
    expect(users.locator(f'[data-id="{REFUND}"]')).to_contain_text("in set")
    expect(users.get_by_label("Add ring_up")).to_be_in_viewport(ratio=1)
    expect(users).not_to_contain_text("README")
    expect(page.get_by_role("region", name="Its name also stands in")).to_contain_text("README")
    search(page, "refund")
    expect(page.get_by_role("region", name="Search results")).to_contain_text("refund_1")
    expect(users.get_by_label("Add ring_up")).to_be_in_viewport(ratio=1)


def test_messages_go_when_they_no_longer_hold(review, shop):
    page = review()
    click(page, "Discover")
    expect(alert(page)).to_contain_text("Describe a task")
    page.get_by_label("Task").fill("the bluetooth headset disconnects in a tunnel")
    expect(alert(page)).to_be_empty()
    click(page, "Discover")
    expect(alert(page)).to_contain_text("Nothing matches this task well")
    search(page, "send_newsletter")
    click(page, "Add send_newsletter")
    expect(row(page, NEWSLETTER)).to_be_visible()
    expect(alert(page)).to_be_empty()


def test_the_focus_stays_where_the_keys_work(review, shop):
    Project(shop).sets.add("cents", TO_CENTS)
    page, current = opened(review, shop), ".item[aria-current=true]"
    row(page, RESTOCK).click()
    page.keyboard.press("x")
    settle(page)
    expect(page.locator(current)).to_be_focused()
    page.locator("#budget").fill(str(Project(shop).sets.show("draft").tokens - 10))
    click(page, "Compact")
    expect(alert(page)).to_contain_text("Compacting took out")
    expect(page.locator(current)).to_be_focused()

    page.get_by_label("Context set").focus()
    page.keyboard.press("c")
    expect(page.get_by_role("status")).to_contain_text("Copied")
    expect(page.get_by_label("Context set")).to_have_value("draft")


def test_in_a_narrow_window_nothing_moves_or_is_cut(review, shop):
    name = "refund_the_whole_order_with_its_postage_and_its_discounts_to_the_first_card"
    write(shop, {"shop/long.py": f"from shop.stock import restock\ndef {name}():\n  restock()\n"})
    page = opened(review, shop, f"`{name}` fails")
    places = "all => all.map((each) => [each.offsetLeft, each.offsetTop])"
    is_cut = "all => all.map((each) => each.scrollWidth > each.clientWidth)"
    for width in (700, 800, 900):
        page.set_viewport_size({"width": width, "height": 800})
        before = page.locator("header button").evaluate_all(places)
        copied(page, "XML" if width == 800 else "Markdown")
        assert page.locator("header button").evaluate_all(places) == before
        assert set(page.locator("#heading h2, .item .about").evaluate_all(is_cut)) == {False}
        page.reload()
        expect(page.get_by_role("status")).to_have_text("All changes saved")
