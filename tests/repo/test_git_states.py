"""Repositories in unusual states: the answer is right, or says what it lacks."""

import shutil

import pytest
from support import commit_all, git, ids, repository, write

from context_aware import ContextAwareError, IdError, Project

CORE = "def price(x):\n    return x + 1\n\n\ndef tax(x):\n    return x * 2\n"
USE = "from pkg.core import price\n\n\ndef use():\n    return price(3)\n"
SHOP = {"pkg/core.py": CORE, "extra/use.py": USE}


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "shop", SHOP)


def work(root, **options):
    return Project(root).discover(diff=True, **options)


def summary(pack):
    return next(item.text for item in pack.items if item.id == "diff:.")


def skipped(root):
    return {each.path: each.reason for each in Project(root).status().skipped}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_that_leaves_gits_index_but_not_the_disk(root, newline):
    git(root, "rm", "-qr", "--cached", ".")
    write(root, {"extra/use.py": USE.replace("\n", newline)})
    assert "Nothing has changed" in work(root).notices[0]
    write(root, {"pkg/core.py": "def price(x):\n    return 42\n".replace("\n", newline)})
    pack = work(root)
    assert summary(pack).split("\n")[1:] == ["modified pkg/core.py +1 -5"]
    assert {"function:pkg/core.py:price", "function:extra/use.py:use"} <= set(ids(pack))


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_edits_that_git_overlooks_are_named_and_mislead_no_one(root, mark):
    git(root, "checkout", "-qb", "feature")
    committed = CORE.replace("* 2", "* 3")
    commit_all(root, {"pkg/core.py": committed, ".env": "A=1\n"})
    git(root, "update-index", mark, "pkg/core.py", "extra/use.py", ".env")
    assert "function:pkg/core.py:tax" in ids(work(root))
    write(root, {"pkg/core.py": "def top():\n    a = 1\n    b = 2\n    return a\n" + committed})
    pack = work(write(root, {".env": "A=2\n"}))
    assert "Edits in `pkg/core.py` are left out" in pack.render()
    assert "diff:pkg/core.py" in ids(pack) and "function:pkg/core.py:price" not in ids(pack)


def lose_objects(root):
    for folder in (root / ".git/objects").glob("??"):
        shutil.rmtree(folder)


def empty_the_branch(root):
    write(root, {".git/refs/heads/main": ""})


def spoil_the_refs(root):
    write(root, {".git/packed-refs": "junk\n"})


@pytest.mark.parametrize("damage", [lose_objects, empty_the_branch, spoil_the_refs])
def test_a_damaged_head_is_not_taken_for_a_new_repository(root, damage):
    damage(root)
    for options in ({"diff": True}, {"last_change": "price"}):
        with pytest.raises(ContextAwareError, match="cannot read the repository"):
            Project(root).discover(**options)
    write(repository(root.parent / "sound", SHOP), {"new.py": "def new(): ...\n"})
    for base in (None, "main"):
        pack = work(root.parent, base=base)
        assert "The changes in `shop` are left out" in pack.render()
        assert "file:sound/new.py" in ids(pack) and "shop/" not in summary(pack)


def test_the_base_is_named_after_the_branch_that_it_is_on(root):
    git(root.parent, "clone", "-q", "shop", "clone")
    clone = root.parent / "clone"
    git(clone, "checkout", "-qb", "early")
    assert "the merge base with origin/main" in summary(work(clone))
    git(clone, "checkout", "-q", "main")
    commit_all(clone, {"local.py": ""})
    git(clone, "checkout", "-qb", "late")
    assert "the merge base with main" in summary(work(clone))


def test_an_unfinished_merge_is_mentioned(root):
    git(root, "branch", "feature")
    commit_all(root, {"theirs.py": "def theirs(): ...\n"})
    git(root, "checkout", "-q", "feature")
    commit_all(root, {"ours.py": "def ours(): ...\n"})
    git(root, "merge", "--no-commit", "main")
    assert "A merge is unfinished" in work(root).render()
    git(root, "commit", "-qm", "Merge")
    assert not work(root).notices


def test_a_sparse_checkout_is_mentioned(root):
    git(root, "sparse-checkout", "set", "pkg")
    assert "is sparse" in Project(root).refs("price").notices[0]
    assert "sparse" in skipped(root)["."]
    git(root, "sparse-checkout", "disable")
    assert not Project(root).refs("price").notices and not skipped(root)


def test_a_submodule_that_is_not_checked_out_is_named(root):
    library = repository(root.parent / "library", SHOP)
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    git(root, "commit", "-qm", "Add lib")
    assert not skipped(root)
    git(root, "submodule", "deinit", "lib")
    assert skipped(root) == {"lib": "submodule that is not checked out"}
    with pytest.raises(IdError, match="not checked out"):
        Project(root).retrieve("lib")


@pytest.mark.parametrize("place", ["mirror.git", "shop/mirror.git"])
def test_the_inside_of_a_bare_clone_is_not_served(root, place):
    git(root.parent, "clone", "-q", "--bare", "shop", place)
    git(root.parent / place, "remote", "set-url", "origin", "https://me:hunter2@example.invalid")
    project = Project(root.parent)
    assert not project.query("hunter2", regex=True).items
    assert skipped(root.parent) == {place: "bare repository"}
    assert "Nothing has changed" in work(root.parent).render()


def test_a_folder_of_worktrees_says_why_it_has_nothing(root):
    git(root, "worktree", "add", "../trees/one")
    trees = root.parent / "trees"
    assert "`context_aware status` says what is left out" in Project(trees).query("price").render()
    assert "linked worktree" in skipped(trees)["one"]
