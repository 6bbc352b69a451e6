import pytest
from support import commit_all, repository

from context_aware import Project

FILES = {
    "options.py": "def set_option(name):\n    return {'merge_join': 1, 'merge_width': 2}[name]\n",
    "ops.py": "def combine(a):\n    return align(a, OPTIONS['merge_join'])\n",
    "cli.py": "def flags():\n    return [pick('merge_join')]\n",
    "CHANGES.md": "# Changes\n",
}


@pytest.mark.parametrize(
    "task", ["Add a merge_broadcast option", "Add an option for broadcasting, like `merge_join`"]
)
def test_a_new_option_comes_with_the_places_of_its_sibling(make, task):
    steps = "".join(f"    step{n}()\n" for n in range(900))
    files = FILES | {"far.py": f"def run():\n{steps}    use('merge_join')\n"}
    files |= {f"m{n}.py": "def merge_option():\n    return option\n" for n in range(30)}
    for format in ("brief", "xml"):
        text = make(files).discover(f"{task} to set_option", format=format).render(format)
        assert "pick('merge_join')" in text and "use('merge_join')" in text


def test_a_changelog_is_named_once_the_history_keeps_it_in_step(tmp_path):
    root = repository(tmp_path / "shop", FILES)
    task = "combine aligns wrongly"
    assert "CHANGES.md" not in Project(root).discover(task, format="brief").render("brief")
    for n in range(4):
        edits = {path: FILES[path] + f"# {n}\n" for path in ("ops.py", "CHANGES.md")}
        commit_all(root, edits, "Mend")
    text = Project(root).discover(task, format="brief").render("brief")
    assert "CHANGES.md" in text and "in 4 of 4 commits to ops.py" in text
