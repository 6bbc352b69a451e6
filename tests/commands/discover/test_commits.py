import pytest
from support import git, ids, write
from support.shop import SHOP, commit, edit, text_of, with_role

from context_aware import Project, UsageError


@pytest.fixture
def root(tmp_path):
    root = write(tmp_path / "shop", SHOP)
    git(root, "init", "-qb", "main")
    commit(root, "Start")
    edit(root, "prices.py", "sum(lines)", "sum(lines) + 1")
    commit(root, "Add a fee\n\nCards cost us money.")
    edit(root, "prices.py", "0.2", "0.25")
    commit(root, "Raise the tax")
    return root


def message_of(pack):
    (found,) = (item.text for item in pack.items if item.kind == "commit")
    return found


def test_a_commit_comes_with_todays_source_however_far_it_has_moved(root):
    edit(root, "prices.py", "def rounded", "def other():\n    pass\n" * 5 + "def rounded")
    git(root, "mv", "prices.py", "costs.py")
    pack = Project(root).discover(commit=":/Add a fee")
    short = git(root, "rev-parse", "HEAD~")[:12]
    assert "Cards cost us money." in text_of(pack, f"commit:{short}")
    assert "+    amount = sum(lines) + 1" in text_of(pack, f"commit:{short}:prices.py")
    assert with_role(pack, "changed") == ["function:costs.py:total"]
    assert pack.items[-1].marked_lines == (16,)


def test_a_commit_whose_code_is_gone_says_so(root):
    edit(root, "prices.py", "def total", "def subtotal")
    assert "gone or renamed: 1" in Project(root).discover(commit="HEAD~").notices[0]


def test_the_first_commit_and_a_merge(root):
    assert "added mail.py +3 -0" in message_of(Project(root).discover(commit="HEAD~2"))
    git(root, "checkout", "-qb", "side", "HEAD~2")
    edit(root, "mail.py", "Mails", "Sends")
    commit(root)
    git(root, "checkout", "-q", "main")
    git(root, "merge", "-qm", "Merge side", "side")
    pack = Project(root).discover(commit="HEAD")
    assert "first parent: 1." in message_of(pack)
    assert with_role(pack, "changed") == ["function:mail.py:send_receipt"]


def test_the_last_change_is_the_symbols_and_not_its_files(root):
    project = Project(root)
    pack = project.discover(last_change="total")
    assert "Add a fee" in message_of(pack)
    assert text_of(pack, "function:prices.py:total").startswith("def total(lines):")
    assert "Start" in message_of(project.discover(last_change="rounded"))
    assert "Raise the tax" in message_of(project.discover(last_change="prices.py"))


def test_uncommitted_edits_do_not_mislead_it(root):
    edit(root, "prices.py", "def rounded", "def new():\n    pass\n\n\n\ndef rounded")
    (root / "prices.py").rename(root / "costs.py")
    project = Project(root)
    pack = project.discover(last_change="total")
    assert "Add a fee" in message_of(pack) and "edited since" not in pack.render()
    edit(root, "costs.py", "+ 1", "+ 2")
    assert "edited since" in project.discover(last_change="total").render()
    pack = project.discover(last_change="new")
    assert "No commit has" in pack.notices[0] and ids(pack) == ["function:costs.py:new"]


def test_it_follows_a_rename_and_sees_a_commit_that_only_removes(root):
    git(root, "mv", "prices.py", "costs.py")
    commit(root, "Rename")
    assert "Add a fee" in message_of(Project(root).discover(last_change="total"))
    edit(root, "costs.py", "    amount = sum(lines) + 1\n", "")
    commit(root, "Remove the sum")
    assert "Remove the sum" in message_of(Project(root).discover(last_change="total"))


def test_in_a_large_commit_the_symbols_own_lines_are_kept(root):
    write(root, {"big.py": "".join(f"def f{n}():\n    return {n}\n" for n in range(600))})
    commit(root)
    pack = Project(root).discover(last_change="f400", budget=900)
    (patch,) = (item for item in pack.items if item.kind == "diff")
    assert "+def f400():" in patch.text and "git show" in patch.remark
    assert pack.tokens <= 900


def test_a_range_has_no_last_change(root):
    with pytest.raises(UsageError, match="one symbol or file"):
        Project(root).discover(last_change="prices.py:1-3")
