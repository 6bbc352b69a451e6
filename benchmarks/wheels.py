"""Asks a resolver what each system would have to compile. It needs `uv`, and installs nothing.

    python benchmarks/wheels.py [PYTHON_VERSION...]

pip takes the newest release even if it has no wheel. So the releases are chosen first, and then
asked for as wheels.
"""

import os
import subprocess
import sys
from pathlib import Path

SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
OLDEST_PYTHON, NEWER_PYTHONS = "3.11", ("3.12", "3.13", "3.14")
PROJECT = Path(__file__).parent.parent / "pyproject.toml"


def resolve(*options: str, feed: str = "") -> str:
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate", *options]
    environment = {"MACOSX_DEPLOYMENT_TARGET": "14.0", **os.environ}
    return subprocess.run(
        command, input=feed, capture_output=True, text=True, env=environment, check=True
    ).stdout


def problem(system: str, python: str, resolution: str) -> str:
    target = ("--python-platform", system, "--python-version", python)
    try:
        chosen = resolve(str(PROJECT), "--all-extras", "--resolution", resolution, *target)
        resolve("-", "--no-deps", "--only-binary", ":all:", *target, feed=chosen)
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.split())
    return ""


def main() -> None:
    has_failed = False
    for python in sys.argv[1:] or (OLDEST_PYTHON, *NEWER_PYTHONS):
        for resolution in ["highest", *["lowest-direct"] * (python == OLDEST_PYTHON)]:
            for system in SYSTEMS:
                found = problem(system, python, resolution)
                has_failed |= bool(found)
                print(python, resolution, system, found or "ok", flush=True)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
