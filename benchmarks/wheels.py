"""Asks a resolver what each system would have to compile. It needs `uv`, and installs nothing.

    python benchmarks/wheels.py [PYTHON_VERSION...]

pip takes the newest release even if it has no wheel. So a system passes only if the resolver
chooses the same releases with and without leave to compile, both the newest and the lowest.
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


def resolve(*options: str) -> set[str]:
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate", "--all-extras"]
    environment = {"MACOSX_DEPLOYMENT_TARGET": "14.0", **os.environ}
    done = subprocess.run(
        [*command, str(PROJECT), *options], capture_output=True, text=True, env=environment
    )
    if done.returncode:
        raise LookupError(" ".join(done.stderr.split()))
    return set(done.stdout.split())


def problem(system: str, python: str, resolution: str) -> str:
    options = ("--python-platform", system, "--python-version", python, "--resolution", resolution)
    try:
        with_wheels = resolve(*options, "--only-binary", ":all:")
        compiled = sorted(resolve(*options) - with_wheels)
    except LookupError as error:
        return str(error)
    return f"no wheel for {', '.join(compiled)}" if compiled else ""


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
