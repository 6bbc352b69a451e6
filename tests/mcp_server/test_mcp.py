"""The real server, through the official clients. It is slow to start, so most tests share one."""

import ast
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from support import commit_all, git, repository, run, write
from support.trees import WORDS, change, random_files

from context_aware.text.tokens import count_tokens

SHOP = '''
--- shop/prices.py
def discounted(total, rate):
    return total * (1 - rate)
--- shop/orders.py
from shop.prices import discounted

class Order:
    def refund(self, total):
        """Pay back what was charged."""
        return discounted(total, 0)

def cancel(order: Order):
    return order.refund(10)
--- tests/test_orders.py
from shop.orders import Order

def test_refund():
    assert Order().refund(5) == 5
'''
REFUND = "function:shop/orders.py:Order.refund"
SERVER = ["-P", "-m", "context_aware", "mcp"]
TOOLS = ["discover", "query", "retrieve", "refs", "impact", "map", "notes"]
NODE_PACKAGES = Path(sys.prefix, "node")
MARKDOWN = [*SERVER, "--format", "markdown"]


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, on_progress=None, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments, 60, on_progress)

    def __call__(self, tool, *, fails=False, **arguments):
        result = self.start(tool, **arguments).result()
        (content,) = result.content
        assert (result.is_error, result.structured_content) == (fails, None), content.text
        return content.text

    def follow(self, reply):
        """Makes the call that a notice names."""
        call = ast.parse(re.search(r"(?m)^> .*?`(\w+\(.*?\))`", reply)[1], mode="eval").body
        return self(call.func.id, **{k.arg: ast.literal_eval(k.value) for k in call.keywords})


@contextmanager
def connected(home, mode="auto", command=sys.executable, args=SERVER, cwd=None, **environment):
    environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache"), **environment}
    server = StdioServerParameters(command=command, args=args, cwd=cwd or home, env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shop"), SHOP)


@pytest.fixture(scope="module")
def agent(shop, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with connected(home, args=MARKDOWN, CLAUDE_PROJECT_DIR=str(shop)) as agent:
        yield agent


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    """Of the older generation, started outside any project, and with the default format."""
    with connected(tmp_path_factory.mktemp("home"), "legacy") as agent:
        yield agent


def eventually(holds):
    deadline = time.monotonic() + 60
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_the_first_index_needs_no_call(agent, shop):
    def has_symbols():
        with closing(sqlite3.connect(shop / ".context_aware/context.db")) as index:
            return index.execute("SELECT count(*) FROM symbols").fetchone()[0]

    eventually((shop / ".context_aware/context.db").exists)
    eventually(has_symbols)


def test_both_generations_get_instructions_and_a_short_list(agent, older):
    assert older.client.protocol_version < "2026-07-28" <= agent.client.protocol_version
    for each in (agent, older):
        assert "`discover`" in each.client.instructions
        tools = each.portal.call(each.client.list_tools).tools
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        assert [tool["name"] for tool in listed] == TOOLS
        assert count_tokens(json.dumps(listed, separators=(",", ":"))) <= 1300  # it errs high
        texts = [each.client.instructions, *(tool["description"] for tool in listed)]
        assert max(len(text.encode()) for text in texts) <= 2048  # where Claude Code cuts them
        assert all(len(t["annotations"]) == 4 and "outputSchema" not in t for t in listed)
        assert [t["name"] for t in listed if not t["annotations"]["readOnlyHint"]] == ["notes"]


def test_each_reading_tool(agent):
    assert "return discounted(total, 0)" in agent("discover", task="refund() ignores the discount")
    assert REFUND in agent("query", text=r"discounted\(total, 0", regex=True)
    assert "function:tests/test_orders.py:test_refund" in agent("refs", id="Order.refund")
    assert "shop/" in agent("map")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("retrieve", {"ids": ["Order.refund"]}),
        ("query", {"text": "Order.refund"}),
        ("discover", {"task": "Order.refund() pays too much"}),
    ],
)
def test_a_function_comes_with_its_class_callees_and_callers(agent, tool, arguments):
    (item,) = (
        each for each in agent(tool, **arguments).split("### ") if each[1:].startswith(REFUND)
    )
    assert "lines 4-6" in item and "inside `class Order" in item
    assert "Uses: `function:shop/prices.py:discounted`" in item
    assert "Callers: `function:shop/orders.py:cancel` line 9" in item


@pytest.mark.parametrize("budget", [200, 300, 500])
def test_a_reply_keeps_to_its_budget(agent, budget):
    task = "Order.refund() and cancel() misuse discounted()"
    assert count_tokens(agent("discover", task=task, budget=budget)) <= budget
    assert count_tokens(agent("query", text="refund", budget=budget)) <= budget


def test_the_agent_refines_with_add_and_drop(agent):
    reply = agent("discover", task="refund is wrong", add=["cancel"], drop=["Order.refund"])
    assert "return order.refund(10)" in reply and "discounted(total, 0)" not in reply


def test_notes(agent, tmp_path):
    root = str(write(tmp_path, SHOP))
    id_ = agent("notes", text="Rates are fractions.", on=["discounted"], root=root).split()[-1][:-1]
    assert "Rates are fractions." in agent("retrieve", ids=["discounted"], root=root)
    assert id_ in agent("notes", topic="rates", root=root)
    assert "`notes(root=" in agent("notes", delete=["nothing"], root=root, fails=True)
    agent("notes", delete=[id_], root=root)
    assert agent("notes", root=root) == "No notes."


def test_a_notice_is_the_call_that_gets_the_rest(agent, tmp_path):
    body = "".join(f"    total += base({n})\n" for n in range(12))
    steps = {f"it's {n}.py": f"from a import base\ndef step{n}():\n{body}" for n in range(30)}
    root = str(write(tmp_path, {"a.py": "def base(n): ...\n", **steps}))
    cut = agent("retrieve", ids=[f"step{n}" for n in range(30)], budget=900, root=root)
    assert count_tokens(cut) <= 900 and "context_aware" not in cut and "--" not in cut
    next_step = f"def step{len(re.findall('`function:it', cut))}():\n{body}"
    assert next_step not in cut and next_step in agent.follow(cut)
    cut = agent("refs", id="base", budget=600, root=root)
    assert cut.count(":step") < 30 == agent.follow(cut).count(":step")
    assert "`limit=6`" in agent("query", text="total", limit=2, root=root)


def test_loose_arguments_are_understood(agent):
    expected = agent("retrieve", ids=["cancel"])
    assert agent("retrieve", ids="cancel", budget="900", mode=None) == expected
    assert agent("retrieve", ids='["cancel"]', budget=10**9, root=".") == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "way_out"),
    [
        ("retrieve", {"ids": ["refnud"]}, REFUND),
        ("retrieve", {}, "`ids`"),
        ("discover", {"query": "refund"}, "task"),
        ("discover", {}, "give a task"),
        ("query", {"text": "(", "regex": True}, "("),
        ("query", {"text": "a", "mode": "long"}, "`mode`"),
        ("map", {"budget": 0}, "positive"),
        ("map", {"root": "absent"}, "does not exist"),
        ("notes", {"text": "a", "delete": ["b"]}, "not both"),
        ("query", {"text": "a", "type": "method"}, "one of class, file, function, variable"),
    ],
)
def test_a_mistake_gets_one_line_with_the_way_out(agent, tool, arguments, way_out):
    (line,) = agent(tool, **arguments, fails=True).splitlines()
    assert way_out in line and "internal" not in line


def test_an_unknown_tool(agent):
    with pytest.raises(MCPError, match="use discover, query"):
        agent("grep")


def test_outside_a_project_a_call_names_its_root(older, shop):
    assert "`root`" in older("map", fails=True)
    assert "shop/orders.py\nOrder.refund 4-6\n" in older("query", text="refund", root=str(shop))


def test_a_worktree_is_a_root_of_its_own(agent, tmp_path):
    main, other = write(tmp_path / "main", SHOP), tmp_path / "other"
    git(main, "init", "-q")
    git(main, "add", ".")
    git(main, "commit", "-qm", "Start")
    git(main, "worktree", "add", "-q", str(other))
    write(other, {"shop/prices.py": "def discounted(total, rate):\n    return 42\n"})
    assert "return 42" in agent("retrieve", ids=["discounted"], root=str(other))
    assert "return 42" not in agent("retrieve", ids=["discounted"], root=str(main))


def test_parallel_calls_to_two_servers_see_every_edit(agent, older, tmp_path):
    root = str(write(tmp_path, SHOP))

    def edit_and_ask(number):
        write(tmp_path, {f"m{number}.py": f"def work{number}(): ...\n"})
        reply = (agent, older)[number % 2]("retrieve", ids=[f"work{number}"], root=root)
        return f"def work{number}()" in reply

    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(edit_and_ask, range(12)))
    for number in range(4):  # the other server has indexed the edit already
        write(tmp_path, {"m0.py": f"def renamed{number}(): ...\n"})
        for each in (agent, older):
            assert f"renamed{number}" in each("retrieve", ids=["m0.py"], mode="skeleton", root=root)
        if number == 1:
            shutil.rmtree(tmp_path / ".context_aware")


def test_a_cancelled_call_holds_up_no_other(agent, tmp_path):
    root = str(write(tmp_path, SHOP))
    agent("map", root=root)
    with closing(sqlite3.connect(tmp_path / ".context_aware/context.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        write(tmp_path, {"late.py": "def late(): ...\n"})
        waiting = agent.start("retrieve", ids=["late"], root=root)
        assert REFUND in agent("query", text="refund")
        assert waiting.cancel()
        assert REFUND in agent("query", text="refund")
    assert "def late" in agent("retrieve", ids=["late"], root=root)


# Makes workers wait before the file `z.py`, for as long as another file exists.
GATE = """
import os, sys, time
def wait(event, arguments):
    while event == "open" and str(arguments[0]).endswith("z.py") and os.path.exists({gate!r}):
        open({gate!r} + ".reached", "w").close()
        time.sleep(0.05)
sys.addaudithook(wait)
"""


def gated_project(folder):
    gate = folder / "gate"
    write(folder, {"gate": "", "site/sitecustomize.py": GATE.format(gate=str(gate))})
    files = {f"m{n}.py": f"def work{n}(): ..." for n in range(20)} | {"z.py": "def last(): ..."}
    return write(folder / "project", files), gate, {"PYTHONPATH": str(folder / "site")}


IMPATIENT = """
from context_aware.cli.main import main
from context_aware.mcp_server import server
server._PATIENCE_SECONDS = 0
main()
"""


def test_a_call_during_the_first_index_hears_of_progress(tmp_path, own_home):
    root, gate, environment = gated_project(tmp_path)
    heard = []

    async def on_progress(done, total, message):
        heard.append((done, total))

    with connected(own_home, args=["-c", IMPATIENT, "mcp"], cwd=root, **environment) as agent:
        while not heard:
            reply = agent("retrieve", on_progress=on_progress, ids=["last"])
        assert heard == [(16, 21)] and reply.startswith("Still indexing (16 of 21 files)")
        gate.unlink()
        eventually(lambda: "def last" in agent("retrieve", ids=["last"]))


def test_the_server_and_a_stuck_worker_end_with_the_client(tmp_path):
    root, _, environment = gated_project(tmp_path)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, *SERVER]
    with subprocess.Popen(command, cwd=root, env=os.environ | environment, **pipes) as server:
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert "instructions" in json.loads(server.stdout.readline())["result"]
        eventually((tmp_path / "gate.reached").exists)
        (worker,) = psutil.Process(server.pid).children()
        assert server.communicate(timeout=60) == (b"", b"")
    assert server.returncode == 0
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


TYPESCRIPT_CLIENT = """
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport(JSON.parse(process.argv[1])));
const { tools } = await client.listTools();
const { content } = await client.callTool({ name: "discover", arguments: { task: "refund" } });
console.log(JSON.stringify([tools.map((tool) => tool.name), content[0].text]));
await client.close();
"""


@pytest.mark.skipif(
    not (shutil.which("node") and (NODE_PACKAGES / "node_modules").exists()),
    reason="needs node, and `npm install --prefix .venv/node @modelcontextprotocol/sdk`",
)
def test_the_typescript_client_starts_what_init_wrote_with_no_path(tmp_path):
    run("init", "--agent", "claude", cwd=write(tmp_path, SHOP))
    entry = json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["context_aware"]
    server = json.dumps(entry | {"cwd": str(tmp_path / "shop"), "env": {"PATH": ""}})
    command = ["node", "--input-type=module", "-e", TYPESCRIPT_CLIENT, server]
    done = subprocess.run(command, cwd=NODE_PACKAGES, capture_output=True, check=True, timeout=120)
    names, reply = json.loads(done.stdout)
    assert names == TOOLS and "Order.refund 4-6" in reply


def test_with_a_model_there_are_ask_and_refine(shop, chat, own_home, agent):
    names = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "CONTEXT_AWARE_MODEL", "no_proxy")
    with connected(own_home, cwd=shop, **{name: os.environ[name] for name in names}) as helped:
        tools = helped.portal.call(helped.client.list_tools).tools
        assert [tool.name for tool in tools] == [*TOOLS, "ask"]
        assert tools[0].description.startswith("Start here")
        chat.script({"answer": "It is paid back there.", "sources": [REFUND]})
        assert "shop/orders.py:4 Order.refund" in helped("ask", question="Where are refunds made?")
        chat.script("no JSON")
        assert "Order.refund 4-6" in helped("discover", task="refund")
        assert not chat.requests
        assert "Order.refund 4-6" in helped("discover", task="refund", refine=True)
        assert chat.requests
    assert "refine" in agent("discover", task="refund", refine=True, fails=True)


def test_a_notice_names_the_parameter_that_does_what_it_says(agent, tmp_path):
    root = str(repository(tmp_path, {"a.py": "x = 1\n"}))
    assert '`base="REV"` compares' in agent("discover", diff=True, root=root)


def test_a_default_reply_stays_inline_however_many_bytes_its_tokens_have(older, tmp_path):
    lines = "".join(f"{' ' * 120}rate = {n}\n" for n in range(110))
    root = str(write(tmp_path, {"a.txt": lines}))
    assert len(older("query", text="rate", literal=True, budget=2000, root=root)) > 8192
    reply = older("query", text="rate", literal=True, root=root)
    assert len(reply.encode()) < 8192 and "110 lines in 1 file; not all" in reply


def test_no_notice_advises_a_budget_that_a_client_would_cut(older, tmp_path):
    files = {f"part{n}/m{m}.py": "def run(): ...\n" for n in range(300) for m in range(3)}
    reply = older("map", budget=3000, root=str(write(tmp_path, files)))
    assert re.findall(r"budget=(\d+)", reply) == ["8000"]


def test_discover_starts_from_a_base_a_last_change_or_a_trace(older, tmp_path):
    root = repository(tmp_path, {"a.py": "def tax(amount):\n    return amount * 0.2\n"})
    commit_all(root, {"a.py": "def tax(amount):\n    return amount * 0.25\n"}, "Raise the tax")
    trace = 'Traceback (most recent call last):\n  File "a.py", line 2, in tax\nTypeError'
    assert "+    return amount * 0.25" in older("discover", base="HEAD~1", root=str(root))
    assert "Raise the tax" in older("discover", last_change="tax", root=str(root))
    assert "fails at line 2" in older("discover", trace=trace, root=str(root))


@pytest.mark.parametrize("in_git", [False, True])
def test_a_warm_server_answers_as_a_fresh_index(agent, tmp_path, in_git):
    chance = random.Random(f"warm {in_git}")
    root = write(tmp_path / "shop", random_files(chance, 30))
    if in_git:
        git(root, "init", "-q")
        time.sleep(2.1)  # until then, git's own files are too new to be trusted

    def answers(root):
        calls = [("retrieve", {"ids": ["."], "mode": "skeleton"}), ("map", {})]
        calls += [("query", {"text": word}) for word in WORDS[:2]]
        replies = (agent(tool, root=str(root), **arguments) for tool, arguments in calls)
        return [reply.replace(str(root), "") for reply in replies]

    seen = {tuple(answers(root))}
    for step in range(10):
        change(root, chance)
        warm = answers(root)
        copy = tmp_path / str(step) / "shop"
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".context_aware"))
        assert warm == answers(copy)
        seen.add(tuple(warm))
    assert len(seen) > 5
