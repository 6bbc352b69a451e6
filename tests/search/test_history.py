from support import git, write

from context_aware import Project

TASK = "totals are off by a penny"


def commit(root, message, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message)


def shop(root):
    """Two files that nothing but their history tells apart."""
    git(write(root, {}), "init", "-q", "-b", "main")
    commit(root, "Start", {"README": "A shop"})
    commit(root, "Add files", {f"{name}.py": "def totals(): return 1\n" for name in "abc"})
    for word in ("lamp", "desk", "chair", "shelf", ""):
        commit(root, word, {"README": word})
    return root


def best(root):
    return Project(root).discover(TASK).files[0].path


def test_similar_commits_point_to_a_file_and_follow_the_branch(tmp_path):
    root = shop(tmp_path / "shop")
    assert best(root) == "a.py"
    git(root, "switch", "-q", "-c", "fix")
    commit(root, "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    commit(root, "Rename a lamp", {"c.py": "def totals(): return 3\n"})
    assert best(root) == "b.py"
    git(root, "switch", "-q", "main")
    assert best(root) == "a.py"


def test_an_updated_history_gives_the_same_answer_as_a_fresh_one(tmp_path):
    root = shop(tmp_path / "shop")
    best(root)
    commit(root, "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    best(root)
    git(root, "reset", "-q", "--hard", "HEAD~2")
    commit(root, "A penny is off", {"c.py": "def totals(): return 2\n"})
    git(tmp_path, "clone", "-q", "shop", "fresh")
    assert Project(root).discover(TASK) == Project(tmp_path / "fresh").discover(TASK)


def test_a_moved_file_keeps_its_history(tmp_path):
    root = shop(tmp_path / "shop")
    commit(root, "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    (root / "src").mkdir()
    git(root, "mv", "a.py", "b.py", "c.py", "src")
    commit(root, "Move", {})
    assert best(root) == "src/b.py"


def test_a_root_inside_a_repository(tmp_path):
    root = shop(tmp_path / "shop")
    commit(root, "Add", {f"inner/{name}.py": "def totals(): return 1\n" for name in "ab"})
    commit(root, "Stop losing a penny", {"inner/b.py": "def totals(): return 2\n"})
    assert best(root / "inner") == "b.py"


def test_a_shallow_clone_gains_its_history_when_it_is_fetched(tmp_path):
    root = shop(tmp_path / "shop")
    commit(root, "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    assert best(tmp_path / "shallow") == "a.py"
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert best(tmp_path / "shallow") == "b.py"
