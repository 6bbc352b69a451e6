"""The examples in the docs are run, and give what the docs say."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import repository
from support.shop import SHOP

DOCS = Path(__file__).parents[2] / "docs"
PROBLEMS = (DOCS / "troubleshooting.md").read_text("utf-8").split("\n## ")[1:]


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "shop", SHOP))
    return Path.cwd()


def test_the_python_guide(shop):
    page = (DOCS / "python.md").read_text("utf-8")
    assert (shop / "prices.py").read_text().startswith(blocks(page, "py")[0])
    examples = "\n".join(blocks(page, "pycon"))
    guide = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    assert tuple(doctest.DocTestRunner().run(guide)) == (0, page.count("\n>>> "))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda text: text.partition("\n")[0])
def test_troubleshooting(shop, problem, monkeypatch):
    """A command prints what is quoted under it. One with nothing under it succeeds."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (block,) = blocks(problem, "console")
    steps = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block)
    assert any(quoted for _, quoted in steps)
    for command, quoted in steps:
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        assert quoted or done.returncode == 0, done.stderr
        for line in quoted.splitlines():
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("…"))
            assert re.search(pattern, done.stdout + done.stderr), command
