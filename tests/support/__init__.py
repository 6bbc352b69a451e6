import re
import subprocess
import sys
from textwrap import dedent


def write(root, files):
    """Writes files from a dict, or from one string in which `--- path` starts each file."""
    if isinstance(files, str):
        parts = re.split(r"(?m)^--- (.+)\n", dedent(files))[1:]
        files = dict(zip(parts[::2], parts[1::2], strict=True))
    root.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", str(root), *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit_all(root, files, message="Work"):
    git(write(root, files), "add", "-A")
    git(root, "commit", "-qm", message)


def repository(root, files):
    git(write(root, {}), "init", "-qb", "main")
    commit_all(root, files, "Start")
    return root


def run(*arguments, cwd=None, stdin=b"", **options):
    """Runs the command line as a user would. The output is decoded."""
    command = [sys.executable, "-P", "-m", "context_aware", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def ids(reply):
    return [item.id for item in reply.items]
