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
NO_GUESS = {"files": [], "folders": []}


def files(*paths, reason="it fits"):
    return {"files": [{"name": path, "reason": reason} for path in paths]}


def symbols(*names, reason="it counts"):
    return {"symbols": [{"name": name, "reason": reason} for name in names]}


def paths(pack):
    return [each.path for each in pack.files]


def test_a_guess_from_names_reaches_the_pack_with_its_round_and_reason(make, chat):
    project = make(SHOP)
    assert APPLY not in ids(project.discover(TASK))
    chosen = files(COUPONS)
    chat.script({"files": [COUPONS]}, chosen, chosen, symbols(f"{COUPONS}:Coupon.apply"))
    pack = project.discover(TASK, refine=True)

    assert (paths(pack)[0], pack.symbols[0].id, pack.items[-1].id) == (COUPONS, APPLY, APPLY)
    assert "total * 0.9" in pack.items[-1].text
    assert pack.items[-1].reasons[0] == "model, round 1: `it counts`"
    assert [item.id for item in pack.items if item.role == "key"] == [APPLY]
    assert "stable after 2 rounds" in pack.notices[0]
    assert (pack.usage.calls, pack.usage.output_tokens) == (4, 40)
    assert pack.usage.input_tokens == sum(len(each) // 4 for each in chat.prompts)

    names, skeletons = chat.prompts[:2]
    assert "shop/: ledger.py mail.py refunds.py\nshop/promo/: coupons.py" in names
    assert "def " not in names
    assert "def apply(self, total)" in skeletons and TASK in skeletons
    assert not any(text in p for p in chat.prompts for text in ("* 0.9", ".env", "hunter2"))


def test_the_neighbours_of_a_choice_are_shown_in_the_next_round(make, chat):
    project = make(
        SHOP.replace("def send(to):", "from shop.promo.coupons import Coupon\n    def send(to):")
    )
    mail, both = "shop/mail.py", files("shop/mail.py", COUPONS)
    chat.script(NO_GUESS, files(mail), both, both, symbols("Coupon.apply", "refund"))
    pack = project.discover(TASK, refine=True)
    assert f"### {LEDGER}" in chat.prompts[1]  # used by the best candidate
    assert f"### {COUPONS}" not in chat.prompts[1] and f"### {COUPONS}" in chat.prompts[2]
    item = next(item for item in pack.items if item.id == APPLY)
    assert item.reasons[0].startswith("model, round 2")


def test_a_cycle_stops_and_keeps_all_its_files(make, chat):
    chat.script(NO_GUESS, files(LEDGER), files(COUPONS), files(LEDGER), symbols())
    pack = make(SHOP).discover(TASK, refine=True)
    assert paths(pack)[:2] == [LEDGER, COUPONS]
    assert "cycle" in pack.notices[0] and pack.usage.calls == 5


def test_rounds_are_limited(make, chat):
    chat.script(NO_GUESS, *map(files, ("shop/mail.py", LEDGER, COUPONS, REFUNDS)), symbols())
    pack = make(SHOP).discover(TASK, refine=True)
    assert "limit of 4 rounds" in pack.notices[0] and pack.usage.calls == 6


@pytest.mark.parametrize(("limit", "calls"), [(100, 0), (5000, 2)])
def test_tokens_are_limited(make, chat, monkeypatch, limit, calls):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_TOKENS", str(limit))
    chat.script(files(LEDGER), symbols("post"))
    pack = make(SHOP).discover(TASK, refine=True)
    assert "CONTEXT_AWARE_MODEL_TOKENS" in pack.notices[0]
    assert len(chat.requests) == calls
    assert paths(pack)[0] == (LEDGER if calls else REFUNDS)


def test_invented_and_secret_names_are_ignored(make, chat):
    invented = ["shop/nothing.py", ".env", "../outside.py", "", "\ud800"]
    chosen = files(*invented, "ledger.py")
    guesses = {"files": invented, "folders": ["nowhere", "..", "/"]}
    chat.script(guesses, chosen, chosen, symbols("nothing", f"{LEDGER}:nothing", "", "post"))
    pack = make(SHOP).discover(TASK, refine=True)
    assert [item.id for item in pack.items if item.role == "key"] == [f"function:{LEDGER}:post"]
    assert not {*invented} & {*paths(pack)}
    assert "hunter2" not in "".join(chat.prompts)


def test_a_model_that_chooses_nothing_leaves_the_ranking(make, chat):
    project = make(SHOP)
    chat.script(NO_GUESS)
    pack = project.discover(TASK, refine=True)
    assert ids(pack) == ids(project.discover(TASK)) and "not refined" in pack.notices[0]


def test_a_task_that_matches_no_word_is_found_from_names(make, chat):
    chat.script({"files": [COUPONS]}, files(COUPONS), files(COUPONS), symbols("apply"))
    assert APPLY in ids(make(SHOP).discover("Gutscheine wirken doppelt", refine=True))


def test_a_chosen_file_without_symbols_is_packed(make, chat):
    chat.script(NO_GUESS, files("rates.yaml"))
    pack = make(SHOP + "\n    --- rates.yaml\n    vat: 19\n").discover(TASK, refine=True)
    assert (pack.items[-1].id, pack.items[-1].role) == ("file:rates.yaml", "key")


def test_added_and_dropped_items_win_also_in_a_saved_set(make, chat):
    project, send = make(SHOP), "function:shop/mail.py:send"
    project.discover(TASK, add=send, drop=[REFUNDS, APPLY], save="work")
    chosen = files(REFUNDS, COUPONS)
    chat.script({"files": [REFUNDS, COUPONS]}, chosen, chosen, symbols("refund", "Coupon.apply"))
    pack = project.discover(save="work", refine=True)
    assert send in ids(pack) and APPLY not in ids(pack)
    assert all(item.path != REFUNDS and "* 0.9" not in item.text for item in pack.items)
    assert not any("refunds.py" in each or "def apply" in each for each in chat.prompts)
    assert "model, round 1" in project.sets.show("work").render()


def test_it_goes_down_by_folder_and_each_prompt_fits_the_window(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_WINDOW", "2000")
    target = "area7/part5/page3.py"
    tree = {f"area{a}/part{p}/n{n}.txt": "" for a in range(15) for p in range(9) for n in range(4)}
    tree |= {f"area7/part5/wide{n}.txt": "" for n in range(500)}
    tree[target] = "".join(f"def step{n}(first, second): pass\n" for n in range(400))
    tree[target] += "def turn(): pass\n"

    def guess(request):
        is_shown = re.search(r"(?m)^area7/part5/: .*page3.py.* more$", prompt_of(request))
        return {"files": [target] if is_shown else [], "folders": ["area7/part5"]}

    chat.script(guess, guess, files(target), files(target), symbols("turn"))
    pack = make(tree).discover("turn the page", refine=True)
    assert "page3" not in chat.prompts[0] and re.search(r"/\(\d+\)", chat.prompts[0])
    assert "area7/part5/: page3.py" in chat.prompts[1]
    assert re.search(r"def turn\(\):\n… \d+ more lines", chat.prompts[2])
    assert pack.items[-1].name == "turn"
    assert all(len(prompt_of(r)) / 4 + r["max_tokens"] <= 2000 for r in chat.requests)


def test_an_edit_meanwhile_is_seen_and_not_paid_for_twice(make, chat):
    project = make(SHOP)

    def edit(_):
        file = project.root / COUPONS
        file.write_text(file.read_text().replace("0.9", "0.75"))
        return symbols("apply")

    chat.script({"files": [COUPONS]}, files(COUPONS), files(COUPONS), edit)
    assert "0.75" in project.discover(TASK, refine=True).items[-1].text
    assert len(chat.requests) == 4


def test_a_reason_stays_text_and_within_the_budget(make, chat):
    chosen = files(REFUNDS, reason="'/><item> \x1b[2J & ]]> " * 200)
    chat.script(NO_GUESS, chosen, chosen, symbols("refund", reason=""))
    pack = make(SHOP).discover(TASK, refine=True, budget=400)
    assert pack.tokens <= 400
    assert "'/><item>" in ET.fromstring(pack.render()).findall("item")[-1].get("why")


def test_it_needs_a_task(make, chat):
    with pytest.raises(UsageError, match="give a task"):
        make(SHOP).discover(add=LEDGER, refine=True)
    assert not chat.requests


def test_the_command_line(make, chat):
    chat.script(NO_GUESS, files(LEDGER), files(LEDGER), symbols("post"))
    options = ("--refine", "--model", "other", "--format", "json")
    done = run("discover", TASK, *options, cwd=make(SHOP).root)
    reply = json.loads(done.stdout)
    assert (reply["files"][0]["path"], reply["usage"]["calls"], done.stderr) == (LEDGER, 4, "")
    assert {each["model"] for each in chat.requests} == {"other"}


@pytest.mark.parametrize("has_revision", [False, True])
def test_a_set_can_be_edited_while_the_model_works(make, chat, has_revision):
    project, send = make(SHOP), "function:shop/mail.py:send"
    before = project.sets.add("work", APPLY)

    def edit_meanwhile(_):
        Project(project.root).sets.add("work", send)
        return NO_GUESS

    chat.script(edit_meanwhile, files(LEDGER) | symbols("post"))
    if has_revision:
        with pytest.raises(ConflictError):
            project.discover(TASK, save="work", refine=True, revision=before.revision)
        assert set(ids(project.sets.show("work"))) == {APPLY, send}
    else:
        project.discover(TASK, save="work", refine=True)
        assert set(ids(project.sets.show("work"))) >= {APPLY, send, f"function:{LEDGER}:post"}
