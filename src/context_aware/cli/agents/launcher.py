"""The command by which a client starts us."""

import json
import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from context_aware import ContextAwareError

_PACKAGE = "context-aware-engine"
_EXTRAS = {"cluster": "distributed", "llm": "openai", "semantic": "onnxruntime"}  # and a module


def command() -> list[str]:
    """By a full path, since the client's PATH may lack our environment."""
    if (runner := _runner()) is None:
        # -P keeps the project's own modules from standing in for ours.
        return [sys.executable, "-P", "-m", "context_aware"]
    program = (os.environ.get("UV") if runner == "uv" else None) or shutil.which(runner)
    if not program or not (requirement := _requirement()):
        raise ContextAwareError(
            f"this copy is in {runner}'s cache, and an agent could not start it again;"
            f" install it with `{'uv tool' if runner == 'uv' else 'pipx'} install`, and run that"
        )
    run = ["tool", "run", "--quiet", "--from"] if runner == "uv" else ["run", "--quiet", "--spec"]
    # Another Python may have another release of Unicode, and would build the index again.
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return [os.path.abspath(program), *run, requirement, "--python", python, "context_aware"]


def hook_line(*, is_for_powershell: bool) -> str:
    """As a line for a shell. It must neither wait for a download nor exit with 2."""
    words = [*command(), "hook"]
    if (runner := _runner()) == "pipx":
        raise ContextAwareError(
            "under `pipx run`, a prompt could wait for a download; use `pipx install` for --hooks"
        )
    if runner == "uv":
        words.insert(1, "--offline")
    if sys.platform != "win32":
        # Exit code 2 blocks the prompt, and uv or an older release of ours can end with it.
        return f"{shlex.join(words)} 2>/dev/null; exit 0"
    line = " ".join(f'"{word}"' if " " in word else word for word in words).replace("\\", "/")
    return f"& {line}; exit 0" if is_for_powershell else line


def is_hook_line(line: object) -> bool:
    return isinstance(line, str) and bool(re.search(r"""\bcontext_aware['"]? hook\b""", line))


def _runner() -> str | None:
    """The tool in whose cache this environment is, and which may delete it any day."""
    prefix = Path(sys.prefix)
    if re.fullmatch(r"(archive|builds|environments)-v\d+", prefix.parent.name):
        return "uv"
    if (prefix / "pipx_metadata.json").exists() and (prefix.parent / "CACHEDIR.TAG").exists():
        return "pipx"
    return None


def _requirement() -> str | None:
    """What was installed, with its extras. A bare name could fetch a stranger's package."""
    from importlib.metadata import distribution

    if not (written := distribution(_PACKAGE).read_text("direct_url.json")):
        return None
    origin = json.loads(written)
    url = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])  # without a password or token
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    extras = ",".join(extra for extra, module in _EXTRAS.items() if find_spec(module))
    return f"{_PACKAGE}[{extras}] @ {url}" if extras else f"{_PACKAGE} @ {url}"
