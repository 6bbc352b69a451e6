import json
import sys
import tomllib

import pytest
from support import run, write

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
        (".codex/config.toml", "mcp_servers", plain),
        (".cursor/mcp.json", "mcpServers", rooted),
        (".vscode/mcp.json", "servers", rooted),
        (".gemini/settings.json", "mcpServers", plain),
    ]:
        load = tomllib.loads if name.endswith(".toml") else json.loads
        assert load(made[name].decode()) == {key: {"context_aware": entry}}
        assert f"+++ {name}" in shown
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md"):
        assert made[name].count(b'`context_aware discover "TASK"`') == 1
    assert "nothing changed" in init(tmp_path, *ALL) and files(tmp_path) == made
    init(tmp_path, *ALL, "--remove")
    assert files(tmp_path) == {}


USUAL = {
    ".mcp.json": '{\n    "mcpServers": {\n        "db": {"env": {"KEY": "s3cret//"}}\n    }\n}\n',
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.db]  # why\ncommand = "db"\n# end\n',
    ".cursor/mcp.json": '{\n  "mcpServers": {}\n}\n',
    ".vscode/mcp.json": '// top\n{\n\t"servers": { // ours\n\t\t/* } */ "db": {},\n\t},\n}\n',
    ".gemini/settings.json": '{"theme":"é"}',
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
    "GEMINI.md": "Old\rline ends\r",
    "CLAUDE.md": "Caf\xe9\n\n\n".encode("cp1252"),
}


@pytest.mark.parametrize("theirs", [USUAL, WINDOWS, ODD], ids=["usual", "windows", "odd"])
def test_the_users_text_stays_and_removing_restores_every_byte(tmp_path, theirs):
    before = files(write(tmp_path, theirs))
    (tmp_path / ".mcp.json").chmod(0o600)
    assert "s3cret" not in init(tmp_path, *ALL)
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
        ("GEMINI.md", "<!-- context_aware: start -->\nMine.\n", "context_aware: end"),
        ("CLAUDE.md", None, "outside the project"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_all(tmp_path, name, text, cause):
    root = write(tmp_path / "project", {name: text} if text else {})
    if text is None:
        (root / name).symlink_to(tmp_path / "elsewhere.md")
    before, done = files(tmp_path), run("init", *ALL, cwd=root)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and name in line and cause in line
    assert files(tmp_path) == before
