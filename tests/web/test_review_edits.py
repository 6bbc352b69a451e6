"""On the review page, an edit does what it says, and nothing is lost unseen."""

import re

import pytest
from playwright.sync_api import expect
from support import run, write
from support.page import (
    DESK,
    HIDE,
    NEWSLETTER,
    OPEN,
    REFUND,
    RESTOCK,
    TASK,
    TILL,
    TO_CENTS,
    alert,
    click,
    copied,
    discover,
    hold,
    opened,
    row,
    saved,
    search,
    settle,
)

from context_aware import Project


def status(page):
    return page.get_by_role("status")


def listed(page):
    return page.locator(".item").evaluate_all("all => all.map((each) => each.dataset.key)")


def test_compacting_fits_and_takes_weak_items_out_first(review, shop):
    helpers = {f"help/h{n}.py": f"def helper_{n}():\n    return {n}\n" for n in range(12)}
    imports = "".join(f"from help.h{n} import helper_{n}\n" for n in range(12))
    calls = "".join(f"    helper_{n}()\n" for n in range(12))
    write(shop, helpers | {"bill.py": f"{imports}def bill():\n{calls}"})
    page = opened(review, shop, "`bill` is wrong")
    before = listed(page)
    page.locator("#budget").fill("500")
    row(page, before[-1]).click()
    click(page, "Pin")
    click(page, "Compact")
    expect(alert(page)).to_contain_text(re.compile(r"took out \d items"))
    expect(page.locator("#total")).not_to_contain_text("over")
    assert Project(shop).sets.show("draft").tokens <= 500
    assert saved(shop)[before[0]] == ("full", False) and saved(shop)[before[-1]][1]
    left = page.get_by_role("region", name="Left out for the budget").locator(".absent")
    expect(left).to_have_count(len(before) - len(saved(shop)))
    click(alert(page), "Undo")
    expect(page.locator(".item")).to_have_count(len(before))


@pytest.mark.parametrize("outer", [TILL, "file:shop/desk.py"])
def test_dropping_a_line_leaves_the_pinned_method_in_it(review, shop, outer):
    sets = Project(write(shop, DESK)).sets
    sets.add("draft", outer, mode="list", pinned=False)
    sets.add("draft", OPEN)
    page = review()
    row(page, outer).click()
    click(page, "Drop")
    settle(page)
    assert listed(page) == [OPEN] and saved(shop) == {OPEN: ("full", True)}
    assert copied(page, "XML") == sets.show("draft").render()


def test_adding_back_gives_the_same_item(review, shop):
    page = opened(review, write(shop, DESK), "`start_day` fails")
    before = Project(shop).sets.show("draft")
    assert saved(shop)[TILL] == ("skeleton", False)
    row(page, TILL).click()
    page.get_by_role("button", name="Drop", exact=True).dblclick()
    settle(page)
    assert len(listed(page)) == len(before.items) - 1
    click(page, "Add back")
    expect(row(page, TILL)).to_have_attribute("aria-current", "true")
    assert Project(shop).sets.show("draft") == before


def test_a_whole_class_has_each_body_once_and_none_that_is_dropped(review, shop):
    sets = Project(write(shop, DESK)).sets
    sets.add("draft", OPEN)
    sets.add("draft", TILL, mode="skeleton")
    page = review()
    row(page, TILL).click()
    click(page, "Full")
    assert copied(page, "XML").count('"opened"') == 1
    row(page, OPEN).click()
    expect(page.locator("#heading")).to_contain_text("its source is in Till")
    click(page, "Drop")
    text = copied(page, "Markdown")
    assert ('"opened"' in text, text.count('"closed"')) == (False, 1)

    search(page, "Till.close")  # it is no item, but a part of one
    page.locator("#offers .look").first.click()
    expect(page.locator("#heading h2")).to_have_text("Till.close")
    click(page, "Drop")
    assert '"closed"' not in copied(page, "XML")


def test_another_task_can_start_afresh(review, shop):
    page = opened(review, shop)
    row(page, RESTOCK).click()
    page.keyboard.press("x")
    row(page, TO_CENTS).click()
    page.keyboard.press("3")
    discover(page, "`restock` loses goods")
    expect(alert(page)).to_contain_text("you dropped restock, and you pinned, added or resized 1")
    before = saved(shop)
    click(page, "Start afresh")
    expect(page.get_by_role("region", name="To change")).to_contain_text("restock")
    assert saved(shop).get(TO_CENTS) != ("list", False)
    click(page, "Undo")
    expect(row(page, TO_CENTS)).to_contain_text("One line")
    assert saved(shop) == before

    click(page, "New")
    expect(page.get_by_label("Context set")).to_have_value("draft-2")
    expect(page.get_by_label("Task")).to_be_focused()
    expect(page.get_by_label("Task")).to_be_empty()
    discover(page, "`restock` loses goods")
    assert RESTOCK in saved(shop, "draft-2") and saved(shop) == before


@pytest.mark.parametrize(("functions", "mode"), [(2, "full"), (40, "skeleton")])
def test_adding_gives_what_was_previewed(review, shop, functions, mode):
    body = "".join(f"    value_{n} = {n}\n" for n in range(30))
    write(shop, {"ledger.py": "".join(f"def f{n}():\n{body}" for n in range(functions))})
    page = review()
    search(page, "ledger.py")
    page.locator('.look[data-key="file:ledger.py"]').click()
    tokens = re.search(r"([\d,]+) tokens", page.locator(".place").inner_text())[1]
    source = page.locator("#source").inner_text()
    click(page.locator("#heading"), "Add")
    expect(row(page, "file:ledger.py").locator(".tokens")).to_have_text(tokens)
    assert page.locator("#source").inner_text() == source
    assert saved(shop) == {"file:ledger.py": (mode, True)}
    click(page, "Undo")
    click(page, "Add ledger.py")
    expect(row(page, "file:ledger.py").locator(".tokens")).to_have_text(tokens)


def test_enter_on_a_hit_that_is_in_the_set_selects_it(review, shop):
    page = opened(review, shop)
    before = saved(shop)
    page.keyboard.type("/to_cents\n")
    expect(row(page, TO_CENTS)).to_have_attribute("aria-current", "true")
    settle(page)
    assert saved(shop) == before and before[TO_CENTS][0] == "skeleton"


@pytest.mark.parametrize(("keys", "second"), [("x3", ("list", False)), ("xx", None)])
def test_the_key_after_a_drop_acts_on_the_next_item(review, shop, keys, second):
    page = opened(review, shop)
    before, release = listed(page), hold(page, "drop")
    page.keyboard.type(keys)
    release()
    settle(page)
    now = saved(shop)
    assert (now.get(before[0]), now.get(before[1])) == (None, second) and before[2] in now
    expect(alert(page)).to_be_empty()


def test_edits_that_do_not_conflict_all_hold(review, shop):
    page = opened(review, shop)
    first, second = listed(page)[:2]
    page.evaluate(HIDE)
    Project(shop).sets.add("draft", NEWSLETTER)
    page.keyboard.type("pjp")
    expect(row(page, second).get_by_label("pinned")).to_be_visible()
    assert {id_ for id_, (_, pinned) in saved(shop).items() if pinned} == {
        first,
        second,
        NEWSLETTER,
    }
    expect(alert(page)).to_be_empty()


def test_a_failed_edit_stays_in_view_until_it_is_made(review, shop):
    page = opened(review, shop)
    first, second = listed(page)[:2]
    page.route("**/api/add", lambda route: route.abort(), times=1)
    page.keyboard.type("pjp")
    expect(row(page, second).get_by_label("pinned")).to_be_visible()
    expect(status(page)).to_have_text("1 edit not saved")
    expect(alert(page)).to_contain_text("Not done: Pin or unpin refund.")
    click(page, "Try again")
    expect(status(page)).to_have_text("All changes saved")
    expect(alert(page)).to_be_empty()
    assert saved(shop)[first] == ("full", True)


def test_the_task_and_the_budget_are_saved_as_typed(review, shop):
    page, sets = opened(review, shop), Project(shop).sets
    task, budget = page.get_by_label("Task"), page.locator("#budget")
    task.fill("Round it down.")
    budget.fill("20000")
    assert "Round it down." in copied(page, "XML")
    assert sets.show("draft").budget == 20000

    task.fill("Round it up.")
    page.reload()
    expect(task).to_have_value("Round it up.")
    expect(status(page)).to_have_text("All changes saved")
    assert sets.show("draft").task == "Round it up."

    task.fill("Do not round.")
    budget.fill("30000")
    click(page, "Save as…")
    page.keyboard.type("copy\n")
    expect(page.get_by_label("Context set")).to_have_value("copy")
    assert (sets.show("copy").task, sets.show("copy").budget) == ("Do not round.", 30000)


def test_a_large_set_prints_whole_with_the_budget_that_was_typed(review, shop):
    write(shop, {"big.py": "".join(f"value_{n} = {n}\n" for n in range(1500))})
    assert Project(shop).sets.add("draft", "big.py").tokens > 8000
    page = review()
    expect(page.locator("#total")).to_contain_text("over")
    page.locator("#budget").fill("50000")
    assert copied(page, "XML") + "\n" == run("context", "show", "draft", cwd=shop).stdout


def test_a_long_task_is_copied_whole(review, shop):
    frames = '  File "/srv/shop/stock.py", line 3, in restock\n    return list(goods)\n' * 150
    task = f"Traceback (most recent call last):\n{frames}TypeError: x\n\nFix it, and add a test."
    page = review()
    page.locator("#budget").fill("1000")
    discover(page, task)
    assert task in copied(page, "XML")


def test_replacing_a_set_waits_for_an_answer_and_can_be_undone(review, shop):
    other = Project(shop).sets.add("other", RESTOCK)
    page = opened(review, shop)
    click(page, "Save as…")
    page.keyboard.type("other")
    box = page.get_by_role("button", name="Save", exact=True).bounding_box()
    for _ in range(2):  # the second click and Enter come once the question is there
        page.mouse.click(box["x"] + 10, box["y"] + 10)
        expect(page.get_by_role("dialog")).to_contain_text("other exists already")
    page.keyboard.press("Enter")
    settle(page)
    assert Project(shop).sets.show("other") == other
    click(page, "Replace")
    expect(page.get_by_label("Context set")).to_have_value("other")
    assert saved(shop, "other") == saved(shop)
    click(page, "Undo")
    expect(page.locator(".item")).to_have_count(1)
    assert Project(shop).sets.show("other") == other


def test_a_note_is_tied_to_what_was_on_screen_when_it_was_begun(review, shop):
    def notes():
        return [(note.text, note.on) for note in Project(shop).notes()]

    page, cards = opened(review, shop), "#note-list .note"
    text = page.get_by_label("Note", exact=True)
    search(page, "send_newsletter")
    page.locator("#offers .look").first.click()
    expect(page.locator("#heading h2")).to_have_text("send_newsletter")
    page.keyboard.type("nGreets.")
    row(page, RESTOCK).click()
    click(page, "Add note")
    expect(page.locator(cards)).to_have_count(1)
    assert notes() == [("Greets.", (NEWSLETTER,))]

    click(page.locator(cards), "Edit")
    text.fill("Returns goods.")
    click(page, "Tie to restock")
    click(page, "Save note")
    expect(page.locator(cards)).to_contain_text(["Returns goods."])
    assert notes() == [("Returns goods.", (RESTOCK,))]
    click(page.locator(cards), "Delete")
    expect(page.locator(".note")).to_have_count(0)
    assert notes() == []
    click(page, "Put it back")
    expect(page.locator(cards)).to_have_count(1)
    assert notes() == [("Returns goods.", (RESTOCK,))]


def test_a_damaged_or_deleted_file_gets_a_warning(review, shop):
    page, file = opened(review, shop), shop / ".agent-context/draft.json"
    sound = file.read_bytes()
    file.write_text("{")
    expect(alert(page)).to_contain_text("draft.json is damaged")
    expect(status(page)).to_have_text("Cannot save")
    file.write_bytes(sound)
    expect(status(page)).to_have_text("All changes saved")
    expect(alert(page)).to_be_empty()

    file.unlink()
    expect(alert(page)).to_contain_text("The set's file was deleted")
    click(page, "Undo")
    expect(row(page, REFUND)).to_be_visible()
    assert file.read_bytes() == sound


def test_a_click_counts_although_an_answer_comes_in_the_middle_of_it(review, shop):
    page = opened(review, shop, TASK)
    release = hold(page, "add")
    page.keyboard.press("p")
    row(page, RESTOCK).hover()
    page.mouse.down()
    with page.expect_response("**/api/pulse"), page.expect_response("**/api/add"):
        release()
    page.mouse.up()
    expect(page.locator("#heading h2")).to_have_text("restock")
    expect(row(page, REFUND).get_by_label("pinned")).to_be_visible()
