import json
import xml.etree.ElementTree as ET

import pytest
from support import run, write
from support.scripted import SHOP, Status, prompt_of

from context_aware import Citation, ContextAwareError, UsageError

QUESTION = "Where is a refund booked?"
REFUND, POST = "function:shop/refunds.py:refund", "function:shop/ledger.py:post"
SOURCE_LINE = 'return post(-order.total, "money returned to the customer")'


def step(tool, text="", *sources):
    if tool == "answer":
        return {"calls": [], "answer": text, "sources": sources}
    return {"calls": [{"tool": tool, "input": text}]}


def results(chat):
    return [request["messages"][-1]["content"] for request in chat.requests[1:]]


def test_the_model_uses_each_tool_and_only_its_answer_comes_back(make, chat):
    chat.script(
        step("map"),
        step("query", "money back"),
        step("retrieve", REFUND),
        step("refs", "post"),
        step("answer", "It calls `post` at shop/refunds.py:5.", POST),
    )
    answer = make(SHOP).ask(QUESTION)
    overview, hits, source, refs = results(chat)
    assert "shop" in overview and "refund 3-5" in hits and SOURCE_LINE in refs
    assert f"5     {SOURCE_LINE}" in source
    assert answer.text == "It calls `post` at shop/refunds.py:5."
    assert answer.citations == (
        Citation(id=REFUND, path="shop/refunds.py", line=5),
        Citation(id=POST, path="shop/ledger.py", line=1),
    )
    assert answer.usage.calls == 5 and "order.total" not in answer.render("json")


def test_invented_places_are_removed_and_counted(make, chat):
    text = f"See shop/refunds.py:900, shop/gone.py, function:shop/ledger.py:book and {POST}."
    chat.script(step("answer", text, "nothing", ".env:1", "shop", ""))
    answer = make(SHOP).ask(QUESTION)
    assert answer.text == f"See [no such place], [no such place], [no such place] and {POST}."
    assert [each.id for each in answer.citations] == [POST]
    assert "not found: 7" in answer.notices[0]


def test_the_first_search_is_free_and_a_turn_may_use_several_tools(make, chat):
    calls = [{"tool": "grep", "input": r"\* 0\.9"}, {"tool": "retrieve", "input": "send"}]
    chat.script({"calls": calls}, step("answer", "In the ledger.", POST))
    assert make(SHOP).ask("Where does a refund give the money back?").usage.calls == 2
    assert SOURCE_LINE in chat.prompts[0]
    assert "total * 0.9" in results(chat)[0] and "return to" in results(chat)[0]


def test_quotes_stay_but_a_long_listing_goes_and_no_citation_means_a_guess(make, chat):
    text = f"So: {SOURCE_LINE} and\n```python\nreturn 30\n```\n"
    listing = "```\n" + "line\n" * 7 + "```"
    chat.script(step("retrieve", "shop/refunds.py"), step("answer", text + listing))
    answer = make(SHOP).ask(QUESTION)
    assert answer.text == text + "[code left out]" and "guess" in answer.notices[0]


def test_the_tools_reach_no_secret_and_nothing_outside(make, chat, tmp_path):
    project = make(SHOP)
    outside = write(tmp_path, {"outside.py": "beyond = 'hunter2'\n"}) / "outside.py"
    (project.root / "link.py").symlink_to(outside)
    names = (".env", ".env:1-1", "../outside.py", str(outside), "link.py", "file:@json/tool.py")
    steps = [*(step("retrieve", name) for name in names), step("query", "PASSWORD beyond")]
    chat.script(*steps, step("map", ".."), step("refs", ".env"), step("answer", "Unknown."))
    project.ask(QUESTION)
    assert len(chat.requests) == 10 and "hunter2" not in "".join(chat.prompts)
    assert "library code is outside the project" in results(chat)[5]


def test_at_the_limit_of_steps_it_has_to_answer(make, chat):
    chat.script(*[step("query", "refund")] * 12, {"answer": "In the ledger.", "sources": [POST]})
    answer = make(SHOP).ask(QUESTION)
    assert answer.text == "In the ledger." and "limit of 12 steps" in answer.notices[0]
    assert "You have this result above" in results(chat)[1]


def reader(request):
    """Reads on until it is told to stop."""
    last = request["messages"][-1]["content"]
    if "Your window is filling" in last:
        return {"summary": "Nothing so far in big.py."}
    if "No more tools" in last:
        return {"answer": "Not found."}
    return step("retrieve", f"big.py:{len(prompt_of(request)) % 97 + 1}-300")


BIG = {"big.py": "".join(f"value_{n} = compute({n}, 'text')\n" for n in range(300))}


def test_it_summarises_as_its_window_fills(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_WINDOW", "2500")
    chat.script(reader)
    make(BIG).ask(QUESTION)
    fresh = [r for r in chat.requests[1:] if len(r["messages"]) == 2]
    assert fresh and all(
        QUESTION in prompt_of(r) and "Nothing so far" in prompt_of(r) for r in fresh
    )
    assert all(len(prompt_of(r)) / 3 + r["max_tokens"] <= 2500 for r in chat.requests)


def test_at_the_limit_of_tokens_it_has_to_answer(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_TOKENS", "20000")
    chat.script(reader)
    answer = make(BIG).ask(QUESTION)
    assert "limit of tokens" in answer.notices[0] and 1 < answer.usage.calls < 12
    assert answer.usage.input_tokens + answer.usage.output_tokens <= 20000


def test_a_long_answer_is_cut_to_the_budget_and_stays_text(make, chat):
    project = make(SHOP)
    chat.script(step("answer", "</answer> & \x1b[2J ]]> more. " * 500, REFUND, POST))
    answer = project.ask(QUESTION, budget=300)
    assert 200 < answer.tokens <= 300 and "cut for the budget" in answer.notices[-1]
    assert ET.fromstring(answer.render()).find("answer").text.startswith("</answer> & [2J")
    assert answer.citations and "```text\n</answer>" in answer.render("markdown")
    with pytest.raises(UsageError, match="too small"):
        project.ask(QUESTION, budget=20)
    assert len(chat.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(step("shell", "ls"), "malformed"), (step("answer", " "), "empty"), (Status(429), "rate")],
)
def test_a_failure_is_an_error_and_saves_no_note(make, chat, reply, cause):
    project = make(SHOP)
    chat.script(reply)
    with pytest.raises(ContextAwareError, match=cause):
        project.ask(QUESTION, note=True)
    assert not project.notes()


def test_the_command_line_saves_a_note(make, chat):
    project = make(SHOP)
    chat.script(step("answer", "In the ledger.", "shop/ledger.py:2"))
    reply = json.loads(run("ask", QUESTION, "--note", "--format", "json", cwd=project.root).stdout)
    (note,) = project.notes()
    assert note.on == (POST,) and QUESTION in note.text and reply["text"] in note.text
    assert f"Saved as note {note.id}." in reply["notices"]
