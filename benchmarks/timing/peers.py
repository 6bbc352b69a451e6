"""Drives aider's repo map and CodeGraph, each in its own copy of the tree and with its own home."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from context_aware.model.results import DEFAULT_BUDGET
from context_aware.project import MAP_BUDGET
from timing.processes import ENVIRONMENT, Command, MeasurementError, git, run, started
from timing.tools import Calls, Tool
from timing.trees import STATE

_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "AIDER_ANALYTICS": "false",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
}


class _PeerTool(Tool):
    def __init__(self, program: Command, root: Path, home: Path) -> None:
        self.root, self._program = root, program
        self._environment = {"PATH": ENVIRONMENT["PATH"], "HOME": str(home), **_OFFLINE}

    def _run(self, *arguments: str) -> str:
        return run([*self._program, *arguments], self.root, self._environment)

    @contextmanager
    def _serving(self, *arguments: str, **variables: str) -> Iterator[subprocess.Popen]:
        with started(
            [*self._program, *arguments],
            cwd=self.root,
            env=self._environment | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as process:
            yield process


class Aider(_PeerTool):
    """It has no search and no callers. Its first map builds its cache."""

    def index(self) -> None:
        self._run(str(MAP_BUDGET), "")

    def index_files(self) -> list[Path]:
        return list(self.root.glob(".aider.tags.cache.*/**/*"))

    def one_shot(self) -> Calls:
        return {
            "discover": lambda task: self._run(str(DEFAULT_BUDGET), task),
            "map": lambda _: self._run(str(MAP_BUDGET), ""),
        }

    @contextmanager
    def warm(self) -> Iterator[Calls]:
        with self._serving(str(DEFAULT_BUDGET)) as process:

            def discover(task: str) -> str:
                _send(process, task)
                return _receive(process)

            yield {"discover": discover}


class CodeGraph(_PeerTool):
    """`explore` is the tool that it offers to agents. It has no budget and no ranked map."""

    def index(self) -> None:
        self._run("init", "--yes")

    def index_files(self) -> list[Path]:
        return list(self.root.glob(".codegraph/**/*"))

    def notice_edits(self) -> None:
        self._run("sync", "--quiet")

    def one_shot(self) -> Calls:
        return {
            "discover": lambda task: self._run("explore", "--", task),
            "query": lambda word: self._run("query", "--", word),
            "refs": lambda method: self._run("callers", method.name, "--file", method.path),
        }

    @contextmanager
    def warm(self) -> Iterator[Calls]:
        numbers = count(1)

        def request(method: str, **parameters: object) -> dict:
            number = next(numbers)
            _send(process, {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters})
            while (reply := _receive(process)).get("id") != number:
                pass
            if "error" in reply or reply["result"].get("isError"):
                raise MeasurementError(f"CodeGraph's server said {reply!r:.300}")
            return reply["result"]

        def call(tool: str, **arguments: str) -> str:
            result = request("tools/call", name=f"codegraph_{tool}", arguments=arguments)
            return result["content"][0]["text"]

        tools = "explore,search,callers"
        with self._serving("serve", "--mcp", "--path", ".", CODEGRAPH_MCP_TOOLS=tools) as process:
            client = {"name": "speed", "version": "1"}
            request("initialize", protocolVersion="2024-11-05", capabilities={}, clientInfo=client)
            _send(process, {"jsonrpc": "2.0", "method": "notifications/initialized"})
            yield {
                "discover": lambda task: call("explore", query=task),
                "query": lambda word: call("search", query=word),
                "refs": lambda method: call("callers", symbol=method.name, file=method.path),
            }


class Peer(NamedTuple):
    title: str  # with its version
    tool: Callable[[Command, Path, Path], Tool]
    program: Command

    @contextmanager
    def in_copy_of(self, root: Path) -> Iterator[Tool]:
        """The copy is a git repository, since aider maps only tracked files."""
        with tempfile.TemporaryDirectory() as folder:
            copy, home = Path(folder, root.name).resolve(), Path(folder, ".home")
            home.mkdir()
            left_out = shutil.ignore_patterns(".git", STATE, ".codegraph", ".aider.tags.cache.*")
            shutil.copytree(root, copy, symlinks=True, ignore=left_out)
            git(copy, "init")
            git(copy, "add", "--all")
            author = ["-c", "user.name=speed", "-c", "user.email=speed@example.invalid"]
            git(copy, *author, "-c", "gc.auto=0", "commit", "--no-gpg-sign", "--message=Copy")
            yield self.tool(self.program, copy, home)


def peer_at(folder: Path) -> Peer:
    folder = folder.resolve()
    for record in folder.glob("lib/*/site-packages/aider_chat-*.dist-info"):
        script = Path(__file__).resolve().with_name("aider_map.py")
        title = record.stem.replace("aider_chat-", "aider ")
        return Peer(title, Aider, [folder / "bin/python", "-I", script])
    # The platform's own launcher: npm's shim would add the start of a second Node to each call.
    for launcher in folder.glob("node_modules/@colbymchenry/codegraph-*/bin/codegraph"):
        version = json.loads((launcher.parents[1] / "package.json").read_bytes())["version"]
        return Peer(f"CodeGraph {version}", CodeGraph, [launcher])
    raise MeasurementError(f"{folder} is neither aider-chat's venv nor CodeGraph's npm prefix")


def _send(process: subprocess.Popen, message: object) -> None:
    print(json.dumps(message), file=process.stdin, flush=True)


def _receive(process: subprocess.Popen) -> dict | str:
    if not (line := process.stdout.readline()):
        raise MeasurementError(f"the peer's process ended with {process.wait()}")
    return json.loads(line)
