import json

import pytest
from support import commit_all, git, ids, repository, write

from context_aware import Project

PICTURE = "QUJD" * 500
RATES = "def rate(x):\n    return x\n"


def notebook(*cells, language="python", output="printed_noise", indent=1):
    """A cell that starts with `# ` is Markdown."""
    outputs = [{"output_type": "display_data", "data": {"image/png": PICTURE, "text": output}}]
    listed = [
        {
            "cell_type": "markdown" if cell.startswith("# ") else "code",
            "source": cell.splitlines(keepends=True),
            "outputs": outputs,
        }
        for cell in cells
    ]
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4}, indent=indent)


CELLS = ("# Größe\nof orders", "from rates import rate", 'def total():\n    return rate("a")')


@pytest.mark.parametrize(
    "saved",
    [
        notebook(*CELLS).encode(),
        notebook(*CELLS, indent=None).encode(),
        notebook(*CELLS).replace("\n", "\r\n").encode("utf-8-sig"),
        notebook(*CELLS).encode("utf-16"),
        notebook(*CELLS, output="noise " * 200_000).encode(),
    ],
    ids=["plain", "one line", "windows", "utf-16", "large outputs"],
)
def test_a_notebook_is_its_cells(make, saved):
    project = make({"rates.py": RATES, "a.ipynb": saved})
    (item,) = project.retrieve("a.ipynb").items
    assert item.text.split("\n")[:9] == [
        "# %% notebook in python",
        "# %% cell 1 [markdown]",
        "# # Größe",
        "# of orders",
        "# %% cell 2",
        "from rates import rate",
        "# %% cell 3",
        "def total():",
        '    return rate("a")',
    ]
    assert "not of the JSON" in item.remark
    callers = [(each.id, each.line, each.confidence) for each in project.refs("rate").callers]
    assert callers == [("function:a.ipynb:total", 9, "exact")]
    assert ids(project.query(r'rate\("a"\)', regex=True)) == ["function:a.ipynb:total"]
    assert not project.query("noise").items
    assert not project.query("QUJD|cell_type", regex=True).items


def test_magics_are_no_syntax_errors(make):
    cells = (
        "%matplotlib inline\n!pip install \\\n  x\nfrom rates import rate\nrate?\nfiles = !ls",
        "%%bash\nrate (1) && exit",
        "%%time\nfor each in files:\n    !echo {each}\n%timeit -n 3 rate(2)",
    )
    project = make({"rates.py": RATES, "a.ipynb": notebook(*cells)})
    assert [each.line for each in project.refs("rate").callers] == [16]
    assert "error" not in project.retrieve("a.ipynb").items[0].remark


def test_a_cell_has_an_id_and_passes_its_variables_on(make):
    cells = ("from bank import Bank\nbank = Bank()", "# Interest\nby the year", "bank.rate()")
    bank = "class Bank:\n    def rate(self): ...\n"
    project = make({"bank.py": bank, "a.ipynb": notebook(*cells)})
    (caller,) = project.refs("Bank.rate").callers
    assert (caller.id, caller.confidence) == ("function:a.ipynb:cell_3", "exact")
    assert project.query("bank", regex=True).render("brief").count("not of the JSON") == 1
    (cell,) = project.retrieve(caller.id).items
    assert cell.text.endswith("# # Interest\n# by the year\n# %% cell 3\nbank.rate()")


def test_other_kernels_and_broken_notebooks_are_searched_as_text(make):
    project = make(
        {
            "r.ipynb": notebook("needle <- function(x) x", language="R"),
            "cut.ipynb": notebook("needle = 1")[:-40],
            "list.ipynb": '["needle"]',
            "odd.ipynb": '{"cells": [{"source": 7}], "needle": 1}',
            "old.ipynb": '{"worksheets": [{"cells": [{"input": "needle()", "outputs": []}]}]}',
        }
    )
    assert len(project.query("needle", regex=True).items) == 5
    assert PICTURE not in project.retrieve(".", budget=10**5).render("brief")


def test_a_change_is_shown_by_cells(tmp_path):
    files = {"rates.py": RATES, "a.ipynb": notebook(*CELLS), "b.ipynb": notebook("x = 1")}
    root = repository(tmp_path, files)
    changed = notebook("import os", *CELLS[:2], CELLS[2].replace('"a"', '"b"'), output="new_noise")
    write(root, {"a.ipynb": changed, "b.ipynb": notebook("x = 1", output="new_noise")})
    project = Project(root)
    replies = [project.discover(diff=True)]
    commit_all(root, {})
    replies.append(project.discover(commit=git(root, "rev-parse", "HEAD").strip()))
    for reply in replies:
        text = reply.render("markdown")
        assert "function:a.ipynb:total" in ids(reply)
        assert '+    return rate("b")' in text and "-# %% cell" not in text
        assert "outputs or metadata only" in text and "noise" not in text
