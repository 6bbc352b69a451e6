"""Where each client keeps its servers, instructions and hooks, and what we put there."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

SERVER_NAME = "context_aware"

# What we and our libraries read from the environment, beyond what every client passes on.
VARIABLES = (
    *("CONTEXT_AWARE_DEBUG", "CONTEXT_AWARE_MODEL", "CONTEXT_AWARE_MODEL_TIMEOUT"),
    *("CONTEXT_AWARE_MODEL_TOKENS", "CONTEXT_AWARE_MODEL_WINDOW"),
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "HF_HOME", "HF_HUB_CACHE"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "WORKON_HOME"),
    *("PIPENV_CUSTOM_VENV_NAME", "UV_PROJECT_ENVIRONMENT", "POETRY_HOME", "POETRY_CONFIG_DIR"),
    *("POETRY_VIRTUALENVS_PATH", "POETRY_CACHE_DIR", "POETRY_DATA_DIR"),
    *("JAVA_HOME", "GRADLE_USER_HOME", "GOROOT", "GOPATH", "GOMODCACHE"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSL_CERT_DIR", "SSL_CERT_FILE"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
)

Entry = dict[str, Any]


class Hook(NamedTuple):
    """A client's event that can add context to a prompt."""

    config: str
    event: str = "UserPromptSubmit"
    timeout: int = 5  # in the client's unit; the hook gives up sooner by itself
    is_grouped: bool = True  # the event lists groups, and each of those its "hooks"
    uses_powershell: bool = False  # on Windows

    def entry(self, command_line: str) -> Entry:
        handler = {"type": "command", "command": command_line, "timeout": self.timeout}
        return {"hooks": [handler]} if self.is_grouped else handler


class Client(NamedTuple):
    config: str
    key: str
    instructions: str
    is_typed: bool = False
    # An editor starts servers in any folder. The others start them in the project, so that a
    # checked-in file also serves a worktree.
    root: str = ""
    # For a client that filters the environment, the field that names what to let through.
    variables: Literal["env", "env_vars"] | None = None
    hook: Hook | None = None

    def entry(self, command: Sequence[str], existing: Entry) -> Entry:
        """The fields to set. Variables go by name, and those that the user has set stay."""
        entry: Entry = {"type": "stdio"} if self.is_typed else {}
        root = ["--root", self.root] if self.root else []
        entry |= {"command": command[0], "args": [*command[1:], "mcp", *root]}
        if self.variables == "env_vars":
            names = _field(existing, "env_vars", list)
            entry["env_vars"] = [*names, *(name for name in VARIABLES if name not in names)]
        elif self.variables == "env":
            values = _field(existing, "env", dict)
            entry["env"] = {name: f"${name}" for name in VARIABLES if name not in values}
        return entry


def _field(entry: Entry, name: str, kind: type) -> Any:
    value = entry.get(name, kind())
    if not isinstance(value, kind):
        raise ValueError(f"{name} is not {'a list' if kind is list else 'an object'}")
    return value


_WORKSPACE = "${workspaceFolder}"

CLIENTS = {
    "claude": Client(
        ".mcp.json", "mcpServers", "CLAUDE.md", is_typed=True, hook=Hook(".claude/settings.json")
    ),
    "codex": Client(
        ".codex/config.toml",
        "mcp_servers",
        "AGENTS.md",
        variables="env_vars",
        hook=Hook(".codex/hooks.json"),
    ),
    "cursor": Client(".cursor/mcp.json", "mcpServers", "AGENTS.md", is_typed=True, root=_WORKSPACE),
    "vscode": Client(
        ".vscode/mcp.json",
        "servers",
        ".github/copilot-instructions.md",
        is_typed=True,
        root=_WORKSPACE,
        hook=Hook(f".github/hooks/{SERVER_NAME}.json", is_grouped=False, uses_powershell=True),
    ),
    "gemini": Client(
        ".gemini/settings.json",
        "mcpServers",
        "GEMINI.md",
        variables="env",
        hook=Hook(".gemini/settings.json", "BeforeAgent", timeout=5000, uses_powershell=True),
    ),
}
