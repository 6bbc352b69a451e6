import random

import pytest
from support import commit_all, repository, write
from support.shop import text_of

from context_aware import Project
from context_aware.repo.git.hunks import hunks
from context_aware.repo.git.patches import Patch, read_patches


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_largest_patches_are_left_unread_and_counted(tmp_path, is_committed):
    root = tmp_path / "a"
    repository(root, {"a.csv": "old,row\n" * 150_000, "z.py": "def f():\n    return 1\n"})
    changed = {"a.csv": "new,row\n" * 150_000, "z.py": "def f():\n    return 2\n"}
    (commit_all if is_committed else write)(root, changed)
    pack = Project(root).discover(**{"commit": "HEAD"} if is_committed else {"diff": True})
    assert "The change is large, so 1 of its files are not read." in pack.notices
    assert "modified a.csv (not read: the change is too large)" in pack.render()
    assert "+    return 2" in pack.render()


def test_a_definition_that_is_broken_on_many_lines_is_told_so_briefly(tmp_path):
    root = tmp_path / "a"
    repository(
        root, {"a.py": "def f(): ...\n", "b.py": "import a\ndef g():\n" + "    a.f()\n" * 30}
    )
    write(root, {"a.py": "def f(size): ...\n"})
    pack = Project(root).discover(diff=True)
    (user,) = (each for each in pack.items if each.id == "function:b.py:g")
    assert len(user.reasons) == 10 and "lists 20 more such lines" in user.reasons[-1]
    assert "+def f(size)" in text_of(pack, "diff:a.py")


@pytest.mark.parametrize("size", [1, 5, 13, 1000])
def test_gits_output_may_be_cut_anywhere(size):
    section = "diff --git a/{0} b/{0}\nindex 1..2 100644\n@@ -1 +1 @@\n-old\n+{0}\n"
    output = "".join(map(section.format, "abc")).encode()
    found = read_patches(output[at : at + size] for at in range(0, len(output), size))
    assert [(each.path, each.lines[-1].text) for each in found] == [(n, f"+{n}") for n in "abc"]


@pytest.mark.parametrize("length", [0, 1, 30, 900])
@pytest.mark.parametrize("kinds", [3, 10_000])
def test_our_own_hunks_turn_the_old_text_into_the_new(length, kinds):
    chance = random.Random(length)
    before = [str(chance.randrange(kinds)) for _ in range(length)]
    after = list(before)
    for _ in range(8):
        at = chance.randint(0, len(after))
        after[at : at + chance.randrange(3)] = chance.choices([*before, "x"], k=chance.randrange(3))
    lines = Patch("a", "a", "modified", "\n".join(hunks(before, after)).encode()).lines
    removed = {each.old for each in lines if each.text[0] == "-"}
    patched = [line for number, line in enumerate(before, 1) if number not in removed]
    for each in (each for each in lines if each.text[0] == "+"):
        patched.insert(each.new - 1, each.text[1:])
    assert patched == after
    assert kinds < 10_000 or len(removed) <= 16
