import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from support import run, write

import context_aware
from context_aware.cli.agents.clients import VARIABLES

AGENTS = ["claude", "codex", "cursor", "vscode", "gemini"]
ALL = [word for agent in AGENTS for word in ("--agent", agent)]
ARGUMENTS = ["-P", "-m", "context_aware", "mcp"]


def files(root):
    found = (p for p in root.rglob("*") if ".context_aware" not in p.parts)
    return {p.relative_to(root).as_posix(): p.is_file() and p.read_bytes() for p in found}


def init(root, *options):
    done = run("init", *options, cwd=root)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_each_client_gets_its_entry_and_guidance(tmp_path):
    init(tmp_path)
    assert files(tmp_path) == {}
    shown = init(tmp_path, *ALL)
    made = files(tmp_path)
    plain = {"command": sys.executable, "args": ARGUMENTS}
    rooted = {**plain, "type": "stdio", "args": [*ARGUMENTS, "--root", "${workspaceFolder}"]}
    for name, key, entry in [
        (".mcp.json", "mcpServers", {**plain, "type": "stdio"}),
        (".codex/config.toml", "mcp_servers", {**plain, "env_vars": list(VARIABLES)}),
        (".cursor/mcp.json", "mcpServers", rooted),
        (".vscode/mcp.json", "servers", rooted),
        (".gemini/settings.json", "mcpServers", {**plain, "env": {v: f"${v}" for v in VARIABLES}}),
    ]:
        load = tomllib.loads if name.endswith(".toml") else json.loads
        assert load(made[name].decode()) == {key: {"context_aware": entry}}
        assert f"+++ {name}" in shown
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md"):
        assert made[name].count(b'`context_aware discover -b "TASK"`') == 1
    assert "nothing changed" in init(tmp_path, *ALL) and files(tmp_path) == made
    init(tmp_path, *ALL, "--remove")
    assert files(tmp_path) == {}


USUAL = {
    ".mcp.json": '{\n    "mcpServers": {\n        "db": {"env": {"KEY": "s3cret//"}}\n    }\n}\n',
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.db]  # why\ncommand = "db"\n# end\n',
    ".cursor/mcp.json": '{\n  "mcpServers": {}\n}\n',
    ".vscode/mcp.json": '// top\n{\n\t"servers": { // ours\n\t\t/* } */ "db": {},\n\t},\n}\n',
    ".gemini/settings.json": '{"theme":"é"}',
    ".claude/settings.json": (
        '{\n  "hooks": {\n    "UserPromptSubmit": [\n'
        '      {"hooks": [{"type": "command", "command": "mine"}]} // why\n    ]\n  }\n}\n'
    ),
    ".codex/hooks.json": '{"hooks": {"Stop": [], "UserPromptSubmit": []}}',
    "CLAUDE.md": "# Rules\n\nBe brief.\n",
    "AGENTS.md": "No newline at the end",
    "GEMINI.md": "",
}
WINDOWS = {name: ("\ufeff" + text.replace("\n", "\r\n")).encode() for name, text in USUAL.items()}
ODD = {
    ".mcp.json": "{}",
    ".codex/config.toml": 'mcp_servers = {db = {command = "db"}}\n',
    ".cursor/mcp.json": '{"mcpServers": {\n  // none yet\n}}',
    ".vscode/mcp.json": '{"inputs": []}\n'.encode("utf-16"),
    ".claude/settings.json": '{"hooks": {"UserPromptSubmit": [null, {"hooks": 1}, // x\n]}}',
    ".codex/hooks.json": '{"hooks": {}}',
    "GEMINI.md": "Old\rline ends\r",
    "CLAUDE.md": "Caf\xe9\n\n\n".encode("cp1252"),
}


@pytest.mark.parametrize("theirs", [USUAL, WINDOWS, ODD], ids=["usual", "windows", "odd"])
def test_the_users_text_stays_and_removing_restores_every_byte(tmp_path, theirs):
    before = files(write(tmp_path, theirs))
    (tmp_path / ".mcp.json").chmod(0o600)
    assert "s3cret" not in init(tmp_path, *ALL, "--hooks")
    for name in theirs:
        after = (tmp_path / name).read_bytes()
        remaining = iter(after)
        assert all(byte in remaining for byte in before[name])
        assert b"context_aware" in after.replace(b"\0", b"")
        assert b"\r\n" not in before[name] or after.count(b"\n") == after.count(b"\r\n")
    assert list(json.loads((tmp_path / ".gemini/settings.json").read_bytes())["mcpServers"])
    servers = tomllib.loads((tmp_path / ".codex/config.toml").read_text("utf-8-sig"))["mcp_servers"]
    assert list(servers) == ["db", "context_aware"]
    assert (tmp_path / ".mcp.json").stat().st_mode & 0o777 == 0o600
    init(tmp_path, *ALL, "--remove")
    assert files(tmp_path) == before


def test_an_entry_that_the_user_has_edited_and_moved(tmp_path):
    ours = '"context_aware": {"command": "/old", "env": {"A": "b"}}'
    table = (
        '[mcp_servers.context_aware]\ncommand = "/old"\n[mcp_servers.context_aware.env]\nA = "b"\n'
    )
    rest = "# about db\n[mcp_servers.db]\nx = 1\n"
    theirs = {
        ".mcp.json": f'{{"mcpServers": {{\n"db": {{}}, // mine\n{ours}}}}}',
        ".codex/config.toml": f"a = 1\n\n{table}\n{rest}",
    }
    init(write(tmp_path, theirs), *ALL)
    servers = json.loads((tmp_path / ".mcp.json").read_text().replace("// mine", ""))["mcpServers"]
    codex = tomllib.loads((tmp_path / ".codex/config.toml").read_text())["mcp_servers"]
    for entry in (servers["context_aware"], codex["context_aware"]):
        assert (entry["command"], entry["args"]) == (sys.executable, ARGUMENTS)
        assert entry["env"] == {"A": "b"}
    init(tmp_path, *ALL, "--remove")
    assert (tmp_path / ".mcp.json").read_text() == '{"mcpServers": {\n"db": {} // mine\n}}'
    assert (tmp_path / ".codex/config.toml").read_text() == f"a = 1\n\n{rest}"


def test_shared_guidance_stays_while_an_agent_needs_it(tmp_path):
    write(tmp_path, {"AGENTS.md": "Mine.\n"})
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    init(tmp_path, "--agent", "claude", "--agent", "codex")
    init(tmp_path, "--agent", "codex", "--remove")
    assert (tmp_path / "AGENTS.md").read_text().count("## Finding code") == 1
    init(tmp_path, "--agent", "claude", "--remove")
    assert (tmp_path / "CLAUDE.md").is_symlink()
    assert (tmp_path / "AGENTS.md").read_text() == "Mine.\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".gemini/settings.json", '{\n"a": 1\n"b": 2}', "line 3"),
        (".mcp.json", '{"mcpServers": []}', "mcpServers is not a JSON object"),
        (".codex/config.toml", "[a", "Expected ']'"),
        (".codex/config.toml", "[mcp_servers.context_aware]\nenv_vars = 1", "env_vars is not"),
        (".claude/settings.json", '{"hooks": {"UserPromptSubmit": {}}}', "is not a JSON list"),
        ("GEMINI.md", "<!-- context_aware: start -->\nMine.\n", "context_aware: end"),
        ("CLAUDE.md", None, "outside the project"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_all(tmp_path, name, text, cause):
    root = write(tmp_path / "project", {name: text} if text else {})
    if text is None:
        (root / name).symlink_to(tmp_path / "elsewhere.md")
    before, done = files(tmp_path), run("init", *ALL, "--hooks", cwd=root)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and name in line and cause in line
    assert files(tmp_path) == before


RULE = ".claude/rules/context_aware.md"
OLD_GUIDANCE = "<!-- context_aware: start -->\nOlder words.\n<!-- context_aware: end -->\n"


@pytest.mark.parametrize("place", ["project/AGENTS.md", "AGENTS.md", "project/web/AGENTS.md"])
def test_no_claude_md_is_made_that_would_hide_an_agents_md(tmp_path, place):
    root = write(tmp_path, {place: "Use tabs.\n", "project/a.py": ""}) / "project"
    before = files(tmp_path)
    init(root, "--agent", "claude")
    assert not (root / "CLAUDE.md").exists() and (tmp_path / place).read_text() == "Use tabs.\n"
    assert "context_aware: start" in (root / RULE).read_text()
    assert "nothing changed" in init(root, "--agent", "claude")
    init(root, "--agent", "claude", "--remove")
    assert files(tmp_path) == before


def test_a_claude_md_from_an_earlier_init_stops_hiding_agents_md(tmp_path):
    earlier = {"AGENTS.md": "Use tabs.\n", ".context_aware/agents": "CLAUDE.md"}
    alone = write(tmp_path / "alone", {**earlier, "CLAUDE.md": OLD_GUIDANCE})
    init(alone, "--agent", "claude")
    assert not (alone / "CLAUDE.md").exists() and (alone / RULE).exists()
    edited = write(tmp_path / "edited", {**earlier, "CLAUDE.md": OLD_GUIDANCE + "Mine.\n"})
    assert "add the line @AGENTS.md" in init(edited, "--agent", "claude")
    assert (edited / "CLAUDE.md").read_text().endswith("Mine.\n") and not (edited / RULE).exists()


def test_variables_go_by_name_and_the_users_own_stay(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "s3cret")
    gemini = '{"mcpServers": {"context_aware": {"env": {\n// mine\n"JAVA_HOME": "/jdk"}}}}'
    codex = '[mcp_servers.context_aware]\nenv_vars = [\n  "MINE", # why\n  "JAVA_HOME",\n]\n'
    write(tmp_path, {".gemini/settings.json": gemini, ".codex/config.toml": codex})
    init(tmp_path, *ALL)
    made = files(tmp_path)
    assert not any(b"s3cret" in (data or b"") for data in made.values())
    gemini, codex = made[".gemini/settings.json"].decode(), made[".codex/config.toml"].decode()
    assert "// mine" in gemini and "# why" in codex
    values = json.loads(gemini.replace("// mine", ""))["mcpServers"]["context_aware"]["env"]
    assert (values["JAVA_HOME"], values["OPENAI_API_KEY"]) == ("/jdk", "$OPENAI_API_KEY")
    names = tomllib.loads(codex)["mcp_servers"]["context_aware"]["env_vars"]
    assert sorted(names) == sorted(["MINE", *VARIABLES])
    assert "nothing changed" in init(tmp_path, *ALL)


def test_every_variable_that_we_read_is_passed_on():
    reading = r'(?:environ\.get\(|environ\[|_variable\(|_setting\(|_VARIABLE = )"([A-Z_]+)"'
    sources = Path(context_aware.__file__).parent.rglob("*.py")
    read = {name for each in sources for name in re.findall(reading, each.read_text("utf-8"))}
    assert read - {*VARIABLES} == {"CLAUDE_PROJECT_DIR", "ORT_DISABLE_TELEMETRY", "UV"}


def test_the_server_starts_with_an_unexpanded_root(tmp_path):
    write(tmp_path, {"a.py": "def refund(): ...\n"})
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "map", "arguments": {}}},
    ]
    command, pipe = [sys.executable, *ARGUMENTS, "--root", "${workspaceFolder}"], subprocess.PIPE
    environment = {**os.environ, "CLAUDE_PROJECT_DIR": ""}
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=pipe, stdout=pipe, env=environment
    ) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            reply = server.stdout.readline() if "id" in message else b""
    assert b"a.py" in reply


def run_in_cache(tmp_path, folder, origin, *options):
    """Runs `init` from an environment laid out as uvx or `pipx run` leaves one."""
    prefix = tmp_path / folder
    venv.create(prefix, symlinks=True)
    (site,) = prefix.glob("lib/*/site-packages")
    information = "context_aware_engine-9.dist-info"
    paths = [Path(context_aware.__file__).parents[1], sysconfig.get_path("purelib")]
    write(site, {"all.pth": "\n".join(map(str, paths)), f"{information}/METADATA": "Version: 9"})
    if origin:
        write(site, {f"{information}/direct_url.json": json.dumps(origin)})
    write(tmp_path, {"pipx/CACHEDIR.TAG": "", "pipx/e47f/pipx_metadata.json": "{}"})
    for name in ("uv", "pipx"):
        (write(tmp_path / "bin", {name: ""}) / name).chmod(0o755)
    command = [prefix / "bin/python", "-m", "context_aware", "init", "--agent", "claude", *options]
    root, environment = write(tmp_path / "project", {}), {"PATH": str(tmp_path / "bin")}
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


FROM_GIT = {
    "url": "https://me:s3cret@example.invalid/engine",
    "vcs_info": {"vcs": "git", "commit_id": "abc"},
}


@pytest.mark.parametrize("folder", ["uv/archive-v0/voUv", "pipx/e47f"])
def test_an_entry_never_points_into_a_cache(tmp_path, folder):
    assert run_in_cache(tmp_path, folder, FROM_GIT).returncode == 0
    written = (tmp_path / "project/.mcp.json").read_text()
    entry = json.loads(written)["mcpServers"]["context_aware"]
    assert entry["command"] == str(tmp_path / "bin" / folder.split("/")[0])
    assert entry["args"][-2:] == ["context_aware", "mcp"] and folder not in written
    assert ' @ git+https://example.invalid/engine@abc"' in written


def test_a_cached_copy_of_unknown_origin_asks_to_be_installed(tmp_path):
    done = run_in_cache(tmp_path, "uv/archive-v0/voUv", None)
    assert done.returncode == 1 and "`uv tool install`" in done.stderr
    assert files(tmp_path / "project") == {}


def test_under_uvx_the_hook_never_downloads_and_under_pipx_run_it_is_refused(tmp_path):
    assert run_in_cache(tmp_path, "pipx/e47f", FROM_GIT, "--hooks").returncode == 1
    assert files(tmp_path / "project") == {}
    assert run_in_cache(tmp_path, "uv/archive-v0/voUv", FROM_GIT, "--hooks").returncode == 0
    assert "bin/uv --offline tool run" in (tmp_path / "project/.claude/settings.json").read_text()


def test_each_client_that_has_a_prompt_hook_gets_ours(tmp_path):
    assert init(tmp_path, *ALL, "--hooks").count("cursor documents no hook") == 1
    made = files(tmp_path)
    line = shlex.join([sys.executable, *ARGUMENTS[:-1], "hook"]) + " 2>/dev/null; exit 0"
    handler = {"type": "command", "command": line, "timeout": 5}
    for name, hooks in {
        ".claude/settings.json": {"UserPromptSubmit": [{"hooks": [handler]}]},
        ".codex/hooks.json": {"UserPromptSubmit": [{"hooks": [handler]}]},
        ".github/hooks/context_aware.json": {"UserPromptSubmit": [handler]},
        ".gemini/settings.json": {"BeforeAgent": [{"hooks": [{**handler, "timeout": 5000}]}]},
    }.items():
        assert json.loads(made[name])["hooks"] == hooks
    assert "nothing changed" in init(tmp_path, *ALL, "--hooks")
    assert "nothing changed" in init(tmp_path, *ALL)
    init(tmp_path, *ALL, "--hooks", "--remove")
    assert files(tmp_path) == {}


def test_a_hook_that_the_user_has_moved_is_updated_and_removed_alone(tmp_path):
    ours, mine = {"command": "/old -m context_aware hook", "timeout": 9}, {"command": "mine"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [ours, mine]}]}}
    path = (
        write(tmp_path, {".claude/settings.json": json.dumps(settings)}) / ".claude/settings.json"
    )
    init(tmp_path, "--agent", "claude")
    ((updated, other),) = (
        g["hooks"] for g in json.loads(path.read_text())["hooks"]["UserPromptSubmit"]
    )
    assert sys.executable in updated["command"] and (updated["timeout"], other) == (9, mine)
    init(tmp_path, "--agent", "claude", "--remove")
    assert json.loads(path.read_text()) == {"hooks": {"UserPromptSubmit": [{"hooks": [mine]}]}}


def test_a_broken_file_of_hooks_matters_only_with_hooks(tmp_path):
    before = files(write(tmp_path, {".claude/settings.json": "{"}))
    init(tmp_path, "--agent", "claude")
    init(tmp_path, "--agent", "claude", "--remove")
    assert files(tmp_path) == before
