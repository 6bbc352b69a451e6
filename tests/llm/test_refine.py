import json
import re
import xml.etree.ElementTree as ET

import pytest
from support import ids, run
from support.scripted import SHOP, prompt_of

from context_aware import ConflictError, Project, UsageError

TASK = "a refund gives excess money back"
REFUNDS, LEDGER, COUPONS = "shop/refunds.py", "shop/ledger.py", "shop/promo/coupons.py"
APPLY = f"function:{COUPONS}:Coupon.apply"
POST = f"function:{LEDGER}:post"


def picks(*names, reason="it counts", read=(), search=()):
    chosen = [{"name": name, "reason": reason} for name in names]
    return {"picks": chosen, "read": read, "search": search}


def paths(pack):
    return [each.path for each in pack.files]


def chosen(pack):
    return [item.id for item in pack.items if item.role in ("key", "candidate")]


def test_a_model_that_is_sure_is_called_once_and_only_its_picks_are_packed(make, chat):
    chat.script(picks(f"{REFUNDS}:refund"))
    pack = make(SHOP).discover(TASK, refine=True)
    assert chosen(pack) == [f"function:{REFUNDS}:refund"] and pack.usage.calls == 1
    assert [item.id for item in pack.items if "model" in "".join(item.reasons)] == chosen(pack)
    assert POST in ids(pack)  # as a dependency
    (prompt,) = chat.prompts
    assert prompt.index("5     return post(") < prompt.index("shop/promo/: coupons.py")
    assert not any(text in prompt for text in ("* 0.9", ".env", "hunter2"))


def test_what_the_model_asks_for_reaches_the_pack_with_its_round_and_reason(make, chat):
    project = make(SHOP)
    assert APPLY not in ids(project.discover(TASK))
    chat.script(picks("post", read=[COUPONS], search=["SEND"]), picks("Coupon.apply", "post"))
    pack = project.discover(TASK, refine=True)

    assert "return total * 0.9" in chat.prompts[1] and "def send(to)" in chat.prompts[1]
    assert POST in chat.prompts[1] and "File names" not in chat.prompts[1]
    assert (paths(pack)[:2], pack.symbols[0].id) == ([COUPONS, LEDGER], APPLY)
    assert chosen(pack) == [POST, APPLY] and "total * 0.9" in pack.items[-1].text
    assert [item.reasons for item in pack.items[-2:]] == [
        ("model, round 1: `it counts`",),
        ("model, round 2: `it counts`",),
    ]
    assert (pack.usage.calls, pack.usage.output_tokens) == (2, 20)
    assert pack.usage.input_tokens == sum(len(each) // 4 for each in chat.prompts)


@pytest.mark.parametrize("format", ["xml", "brief"])
def test_a_range_and_a_file_without_symbols_can_be_picked(make, chat, format):
    chat.script(picks(f"{REFUNDS}:7-8", "rates.txt"))
    project = make(SHOP + "\n    --- rates.txt\n    vat 19\n")
    pack = project.discover(TASK, refine=True, format=format, save="work")
    assert chosen(pack) == ["file:rates.txt", f"file:{REFUNDS}:7-8"]
    for text in (pack.render(format), project.sets.show("work").render()):
        assert "return 30" in text and "vat 19" in text and "money returned" not in text


def test_it_ends_when_nothing_new_is_asked_for_or_at_the_limit_of_rounds(make, chat):
    project = make(SHOP)
    chat.script(picks("post", read=[LEDGER]))
    pack = project.discover(TASK, refine=True)
    assert pack.usage.calls == 2 and len(pack.notices) == 1
    chat.script(*(picks("post", search=[f"word{n}"]) for n in range(9)))
    pack = project.discover(TASK, refine=True)
    assert "after 6 rounds" in pack.notices[0] and pack.usage.calls == 6 and chosen(pack) == [POST]


def test_tokens_are_limited(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_TOKENS", "5200")
    chat.script(*(picks("post", search=[f"word{n}"]) for n in range(9)))
    pack = make(SHOP).discover(TASK, refine=True)
    assert "CONTEXT_AWARE_MODEL_TOKENS" in pack.notices[0] and chosen(pack) == [POST]
    assert all(len(prompt_of(r)) // 4 + r["max_tokens"] <= 5200 for r in chat.requests)


def test_invented_and_secret_names_are_ignored(make, chat):
    invented = ["shop/nothing.py", ".env", ".env:1-1", "../outside.py", "", "\ud800", "@json", "/"]
    asks = picks(read=invented[:6], search=["PASSWORD", "("])
    chat.script(asks, picks(*invented, "shop", f"{LEDGER}:nothing", "ledger.py:post"))
    pack = make(SHOP).discover(TASK, refine=True)
    assert chosen(pack) == [POST] and not {*invented} & {*paths(pack)}
    assert "no such name" in chat.prompts[1] and "hunter2" not in "".join(chat.prompts)


def test_a_model_that_chooses_nothing_leaves_the_ranking(make, chat):
    project = make(SHOP)
    chat.script(picks())
    pack = project.discover(TASK, refine=True)
    assert ids(pack) == ids(project.discover(TASK)) and "not refined" in pack.notices[0]


def test_a_task_that_matches_no_word_is_found_from_names(make, chat):
    chat.script(picks(read=[COUPONS]), picks("apply"))
    assert APPLY in ids(make(SHOP).discover("Gutscheine wirken doppelt", refine=True))
    assert "coupons.py" in chat.prompts[0]


def test_added_and_dropped_items_win_also_in_a_saved_set(make, chat):
    project, send = make(SHOP), "function:shop/mail.py:send"
    project.discover(TASK, add=send, drop=[REFUNDS, APPLY], save="work")
    asks = picks(read=[REFUNDS, COUPONS, "Coupon", f"{COUPONS}:1-6"], search=["total"])
    chat.script(asks, picks("refund", "Coupon.apply", "Coupon"))
    pack = project.discover(save="work", refine=True)
    assert send in ids(pack) and APPLY not in ids(pack)
    assert all(item.path != REFUNDS and "* 0.9" not in item.text for item in pack.items)
    assert "expires" in chat.prompts[1]
    assert not any(
        text in each for each in chat.prompts for text in ("order.total", "apply", "0.9")
    )
    assert "model, round 2" in project.sets.show("work").render()


def test_it_goes_down_by_folder_and_each_prompt_fits_the_window(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_WINDOW", "2000")
    target = "area7/part5/page3.py"
    tree = {f"area{a}/part{p}/n{n}.txt": "" for a in range(15) for p in range(9) for n in range(4)}
    tree |= {f"area7/part5/wide{n}.txt": "" for n in range(500)}
    tree[target] = "".join(f"def step{n}(first, second): pass\n" for n in range(400))
    tree[target] += "def turn(): pass\n"
    chat.script(picks(read=["area7/part5"]), picks(read=[target]), picks("turn"))
    pack = make(tree).discover("turn the page", refine=True)
    assert re.search(r"area3/\(36\)", chat.prompts[0])
    assert re.search(r"(?m)^area7/part5/: page3.py.* more$", chat.prompts[1])
    assert re.search(r"(?m)^turn step.* …$", chat.prompts[2])
    assert pack.items[-1].name == "turn"
    assert all(len(prompt_of(r)) / 4 + r["max_tokens"] <= 2000 for r in chat.requests)


def test_an_edit_meanwhile_is_seen_and_not_paid_for_twice(make, chat):
    project = make(SHOP)

    def edit(_):
        file = project.root / COUPONS
        file.write_text(file.read_text().replace("0.9", "0.75"))
        return picks("apply")

    chat.script(edit)
    assert "0.75" in project.discover(TASK, refine=True).items[-1].text
    assert len(chat.requests) == 1


def test_a_reason_stays_text_and_within_the_budget(make, chat):
    chat.script(picks("refund", reason="'/><item> \x1b[2J & ]]> " * 200))
    pack = make(SHOP).discover(TASK, refine=True, budget=400)
    assert pack.tokens <= 400
    assert "'/><item>" in ET.fromstring(pack.render()).findall("item")[-1].get("why")


def test_it_needs_a_task(make, chat):
    with pytest.raises(UsageError, match="give a task"):
        make(SHOP).discover(add=LEDGER, refine=True)
    assert not chat.requests


def test_the_command_line(make, chat):
    chat.script(picks("post"))
    options = ("--refine", "--model", "other", "--format", "json")
    done = run("discover", TASK, *options, cwd=make(SHOP).root)
    reply = json.loads(done.stdout)
    assert (reply["files"][0]["path"], reply["usage"]["calls"], done.stderr) == (LEDGER, 1, "")
    assert {each["model"] for each in chat.requests} == {"other"}


@pytest.mark.parametrize("has_revision", [False, True])
def test_a_set_can_be_edited_while_the_model_works(make, chat, has_revision):
    project, send = make(SHOP), "function:shop/mail.py:send"
    before = project.sets.add("work", APPLY)

    def edit_meanwhile(_):
        Project(project.root).sets.add("work", send)
        return picks("post")

    chat.script(edit_meanwhile)
    if has_revision:
        with pytest.raises(ConflictError):
            project.discover(TASK, save="work", refine=True, revision=before.revision)
        assert set(ids(project.sets.show("work"))) == {APPLY, send}
    else:
        project.discover(TASK, save="work", refine=True)
        assert set(ids(project.sets.show("work"))) >= {APPLY, send, f"function:{LEDGER}:post"}
