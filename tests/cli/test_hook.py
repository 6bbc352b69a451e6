import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from support import repository, run, write

from context_aware import Project
from context_aware.cli.agents.prompts import is_task
from context_aware.text.tokens import count_tokens

SHOP = {
    "shop/orders.py": "def refund_order(order):\n    return order.total - order.discount\n",
    "shop/users.py": "def log_in(name):\n    return name\n",
    "shop/mail.py": "def send(text):\n    print(text)\n",
}
TASK = "refund_order ignores the discount"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", SHOP)


def event(root, prompt=TASK, **fields):
    sent = {"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": prompt, **fields}
    return json.dumps(sent).encode()


def hook(stdin):
    done = run("hook", stdin=stdin, cwd=os.path.expanduser("~"), timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


def eventually(attempt):
    """On a busy machine, the hook may run out of time."""
    for _ in range(60):
        if result := attempt():
            return result
        time.sleep(0.5)
    raise AssertionError("it never happened")


@pytest.mark.parametrize("name", ["UserPromptSubmit", "BeforeAgent"])
def test_a_sure_ranking_adds_a_short_brief(shop, name):
    body = "".join(f"    order.step_{n}(order.discount, {n})\n" for n in range(200))
    write(shop, {"shop/orders.py": f"def refund_order(order):\n{body}"})
    added = eventually(lambda: hook(event(shop / "shop", hook_event_name=name)))
    heading, brief = added["additionalContext"].split("\n", 1)
    assert added["hookEventName"] == name and "`retrieve`" in heading and str(shop) in heading
    assert "shop/orders.py" in brief and "def refund_order(order):" in brief
    assert count_tokens(added["additionalContext"]) <= 600


def test_a_session_gets_a_brief_once_and_none_when_the_ranking_is_unsure(shop):
    eventually(lambda: hook(event(shop, session_id="a")))
    assert hook(event(shop, session_id="a")) is None
    assert eventually(lambda: hook(event(shop, session_id=str(time.time()))))
    assert hook(event(shop, "plan a holiday among Norwegian fjords")) is None


def test_the_installed_line_runs_the_hook(shop):
    assert run("init", "--agent", "claude", "--hooks", cwd=shop).returncode == 0
    settings = json.loads((shop / ".claude/settings.json").read_text())
    line = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    options = {"shell": True, "input": event(shop), "capture_output": True, "check": True}
    assert b"refund_order" in eventually(lambda: subprocess.run(line, **options).stdout)


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "yes, go on",
        "Looks good, thanks! Commit it and push.",
        "that didn't work, try the second option instead",
        "好的，继续",
        "/review refund_order and its tests",
        "!git log refund_order",
        "<task-notification>refund_order is done</task-notification>",
    ],
)
def test_a_follow_up_or_a_command_is_no_task(prompt):
    assert not is_task(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "fix url_for",
        "refunds ignore the discount",
        "/api/orders returns duplicate rows",
        "退款时没有扣除折扣的金额",
    ],
)
def test_a_short_task_is_one(prompt):
    assert is_task(prompt)


def test_what_is_not_a_task_in_a_project_touches_nothing(shop, tmp_path):
    plain = write(tmp_path / "plain", SHOP)
    for stdin in (
        *(b"", b"[]", b"\xff{", event(shop, None), event(shop, "yes, go on")),
        *(event(shop, hook_event_name="Stop"), event(tmp_path / "gone"), event(plain)),
    ):
        assert hook(stdin) is None
    assert not list(tmp_path.rglob(".context_aware"))


def test_it_ends_when_stdin_stays_open():
    command = [sys.executable, "-P", "-m", "context_aware", "hook"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_cold_index_is_built_after_the_hook_has_left(shop):
    write(shop, {f"more/m{n}.py": f"def f{n}(): ...\n" for n in range(40)})
    assert hook(event(shop)) is None

    def is_built():
        if not (index := shop / ".context_aware/context.db").exists():
            return False
        with closing(sqlite3.connect(index)) as connection:
            return connection.execute("SELECT count(*) FROM files").fetchone()[0] == 43

    eventually(is_built)
    assert eventually(lambda: hook(event(shop)))


def test_no_search_starts_while_another_process_writes_the_index(shop, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_DEBUG", "1")  # a search that waited would say so on stderr
    with Project(shop) as project:
        index = project.index().index
    with closing(sqlite3.connect(index)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert hook(event(shop)) is None
    assert eventually(lambda: hook(event(shop)))
