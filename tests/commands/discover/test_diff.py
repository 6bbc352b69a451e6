import os
import sys
from xml.etree import ElementTree

import pytest
from support import git, ids, run, write
from support.shop import SHOP, commit, edit, text_of, with_role

from context_aware import ContextAwareError, Project, UsageError

KEY = "-----BEGIN PRIVATE KEY-----\n" + "".join(f"{n:02}{'Ab' * 30}\n" for n in range(20))


@pytest.fixture
def root(tmp_path):
    root = write(tmp_path / "shop", SHOP)
    git(root, "init", "-qb", "main")
    commit(root, "start")
    return root


def test_a_pack_has_the_diff_the_symbol_its_callers_tests_and_dependencies(root):
    edit(root, "prices.py", "sum(lines)", "sum(lines) + 1")
    pack = Project(root).discover(diff=True)
    assert "-    amount = sum(lines)\n+    amount = sum(lines) + 1" in text_of(
        pack, "diff:prices.py"
    )
    assert with_role(pack, "changed") == ["function:prices.py:total"]
    assert pack.items[-1].marked_lines == (6,)
    assert with_role(pack, "caller") == ["function:checkout.py:pay"]
    assert with_role(pack, "test") == ["function:tests/test_prices.py:test_total"]
    assert with_role(pack, "dependency") == ["function:prices.py:rounded"]


@pytest.mark.parametrize("is_detached", [False, True])
def test_the_work_is_all_since_the_merge_base(root, is_detached):
    git(root, "branch", "feature")
    edit(root, "mail.py", "Mails", "Sends")
    commit(root, "on main only")
    git(root, "checkout", "-q", *["--detach"] * is_detached, "feature")
    edit(root, "prices.py", "0.2", "0.25")
    commit(root, "Raise the tax")
    edit(root, "checkout.py", "total(lines)", "total(lines) or 0")
    write(root, {"new.py": "def fresh():\n    pass\n"})
    pack = Project(root).discover(diff=True)
    assert with_role(pack, "change") == ["diff:.", "diff:checkout.py", "diff:prices.py"]
    assert "Raise the tax" in text_of(pack, "diff:.")
    assert "def fresh" in text_of(pack, "file:new.py")
    assert "diff:prices.py" not in ids(Project(root).discover(base="HEAD"))


def test_a_task_and_a_diff_mix(root):
    edit(root, "prices.py", "0.2", "0.25")
    done = run("--root", root, "discover", "--diff", "send_receipt should mail a copy")
    roles = {e.get("id"): e.get("role") for e in ElementTree.fromstring(done.stdout).iter("item")}
    assert roles["function:mail.py:send_receipt"] == "key"
    assert roles["function:prices.py:tax"] == "changed"


def test_renames_deletions_binaries_and_odd_names(root):
    odd = "a b/价格 x.py" if os.name == "nt" else 'a b/价格 "x".py'
    write(root, {odd: "def f():\r\n    return 1\r\n", "blob.dat": b"\0\1"})
    commit(root)
    git(root, "mv", "mail.py", "post.py")
    (root / "checkout.py").rename(root / "till.py")  # which git takes for two changes
    edit(root, "till.py", "tax(amount)", "tax(amount) + 1")
    (root / "tests/test_prices.py").unlink()
    write(root, {odd: "def f():\r\n    return 2\r\n", "blob.dat": b"\0\2"})
    pack = Project(root).discover(diff=True)
    assert set(text_of(pack, "diff:.").split("\n")[1:]) == {
        "renamed mail.py -> post.py",
        "renamed checkout.py -> till.py +1 -1",
        "deleted tests/test_prices.py +0 -5",
        "modified blob.dat (binary or very large)",
        f"modified {odd} +1 -1",
    }
    assert set(with_role(pack, "changed")) == {"function:till.py:invoice", f"function:{odd}:f"}
    assert "\r" not in text_of(pack, f"diff:{odd}")


def test_removed_lines_belong_to_their_own_function(root):
    edit(root, "prices.py", "    return rounded(amount)\n", "")
    edit(root, "prices.py", "\n\ndef tax(amount):\n    return amount * 0.2\n", "")
    edit(root, "checkout.py", "def pay(lines):\n    return total(lines)\n\n\n", "")
    pack = Project(root).discover(diff=True)
    assert with_role(pack, "changed") == ["function:prices.py:total"]
    (caller,) = (item for item in pack.items if item.role == "caller")
    assert caller.id == "function:checkout.py:invoice"
    assert "still uses `tax`" in caller.reasons[0]


def test_files_that_usually_change_along_are_named(root):
    for number in range(3):
        edit(root, "prices.py", "def tax", f"# {number}\ndef tax")
        write(root, {"docs/prices.md": f"version {number}\n"})
        commit(root)
    edit(root, "prices.py", "0.2", "0.3")
    assert with_role(Project(root).discover(diff=True), "companion") == ["file:docs/prices.md"]
    write(root, {"docs/prices.md": "done\n"})
    assert with_role(Project(root).discover(diff=True), "companion") == []


def test_secrets_are_in_no_diff(root):
    write(
        root, {".env": "TOKEN=hunter1\n", "deploy.txt": KEY, "gone.txt": KEY, "a.pem": "hunter5\n"}
    )
    commit(root)
    write(root, {".env": "TOKEN=hunter2\n", "id_rsa": "hunter3\n"})
    edit(root, "deploy.txt", "15AbAb", "15hunter4")
    (root / "gone.txt").unlink()
    project = Project(root)
    packs = [project.discover(diff=True)]
    commit(root)
    packs += [project.discover(commit="HEAD"), project.discover(commit="HEAD~")]
    for pack in packs:
        assert "hunter" not in pack.render("json") and "AbAb" not in pack.render("json")
        assert "secrets are left out: 4" in pack.notices[0]


@pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")
def test_the_repository_starts_no_program(root, tmp_path):
    program = write(tmp_path, {"program": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}) / "program"
    program.chmod(0o755)
    header, _, message = git(root, "cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"
    write(tmp_path, {"signed": f"{header}\n{signature}\n\n{message}"})
    signed = git(root, "hash-object", "-w", "-t", "commit", str(tmp_path / "signed")).strip()
    git(root, "update-ref", "HEAD", signed)
    write(root, {".gitattributes": "*.py filter=a.b diff=x\nmail.py filter=long\n"})
    settings = "filter.a.b.clean filter.a.b.smudge filter.long.process diff.external diff.x.command"
    for key in [*settings.split(), "diff.x.textconv", "core.fsmonitor", "gpg.program"]:
        git(root, "config", key, str(program))
    for key in ("filter.a.b.required", "log.showSignature", "diff.noprefix"):
        git(root, "config", key, "true")
    edit(root, "prices.py", "0.2", "0.3")
    edit(root, "mail.py", "Mails", "Sends")
    pack = Project(root).discover(diff=True, commit="HEAD", last_change="total")
    assert "+    return amount * 0.3" in text_of(pack, "diff:prices.py")
    assert not (tmp_path / "ran").exists()


def test_a_shallow_clone_says_what_it_lacks(root, tmp_path):
    git(root, "checkout", "-qb", "feature")
    edit(root, "prices.py", "0.2", "0.3")
    commit(root)
    git(root, "checkout", "-q", "main")
    clone = tmp_path / "clone"
    git(root, "clone", "-q", "--depth=1", "--no-single-branch", "-bfeature", root.as_uri(), clone)
    edit(clone, "mail.py", "Mails", "Sends")
    pack = Project(clone).discover(diff=True)
    assert "shallow" in pack.notices[0]
    assert with_role(pack, "change") == ["diff:.", "diff:mail.py"]
    assert "diff:prices.py" in ids(Project(clone).discover(base="origin/main"))
    assert "shallow clone ends here" in Project(clone).discover(commit="HEAD").items[-1].text


def test_a_repository_with_no_commit_and_a_root_inside_one(root, tmp_path):
    new = write(tmp_path / "new", {"a.py": "x = 1\n"})
    git(new, "init", "-q")
    assert ids(Project(new).discover(diff=True)) == ["diff:.", "file:a.py"]
    edit(root, "prices.py", "0.2", "0.3")
    edit(root, "tests/test_prices.py", "== 1", "== 2")
    inner = Project(root / "tests")
    assert with_role(inner.discover(diff=True), "change") == ["diff:.", "diff:test_prices.py"]
    assert any(
        each.endswith(":test_prices.py") for each in ids(inner.discover(last_change="test_total"))
    )


def test_bad_requests_get_one_line(root, tmp_path):
    assert "Nothing has changed" in Project(root).discover(diff=True).notices[0]
    for option in ("base", "commit"):
        with pytest.raises(UsageError, match="not a revision"):
            Project(root).discover(**{option: f"--output={tmp_path}/written"})
        with pytest.raises(ContextAwareError, match="names no one commit"):
            Project(root).discover(**{option: "nowhere"})
    done = run("--root", write(tmp_path / "plain", SHOP), "discover", "--diff")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no repository" in done.stderr


@pytest.mark.parametrize("budget", [300, 900, 3000])
def test_a_large_diff_keeps_to_the_budget_and_says_so(root, budget):
    def files(value):
        body = "".join(f"def f{n}():\n    return '{value} ]]> ```'\n" for n in range(40))
        return {f"m{n}.py": body for n in range(12)}

    commit(write(root, files(1)))
    pack = Project(write(root, files(2))).discover(diff=True, budget=budget)
    ElementTree.fromstring(pack.render())
    assert pack.tokens <= budget
    assert pack.omitted and "left out" in pack.notices[-1]
    assert "Files changed: 12" in text_of(pack, "diff:.")


def test_a_diff_says_how_many_files_it_does_not_read(root):
    write(root, {f"new/m{n:03}.txt": f"text {n}\n" for n in range(303)})
    git(root, "add", "new")
    pack = Project(root).discover(diff=True, budget=1000)
    assert "The change is large, so 3 of its files are not read." in pack.notices
    assert "file:new/m299.txt" in pack.omitted and "file:new/m300.txt" not in pack.omitted


def test_a_search_for_importers_that_is_cut_short_says_so(root):
    commit(write(root, {f"old/p{n}/prices.py": f"prices = {n}\n" for n in range(101)}))
    git(root, "mv", "prices.py", "costs.py")
    assert not any("Not all uses" in each for each in Project(root).discover(diff=True).notices)
    git(root, "mv", "old", "new")  # each of these files may import each of the others
    notices = Project(root).discover(diff=True).notices
    assert any("Not all uses" in each and "--regex prices" in each for each in notices)


def callers_of(root):
    pack = Project(root).discover(diff=True)
    return {item.id: item.reasons[0] for item in pack.items if item.role == "caller"}


def test_imports_of_a_moved_file_are_named(root):
    git(root, "mv", "prices.py", "costs.py")
    edit(root, "tests/test_prices.py", "from prices", "from costs")
    assert callers_of(root) == {
        "file:checkout.py": "line 1 still imports `prices.py`, which the change moves to `costs.py`"
    }


def test_imports_of_a_moved_function_are_named(root):
    tax = "\n\ndef tax(amount):\n    return amount * 0.2\n"
    edit(root, "prices.py", tax, "")
    write(root, {"taxes.py": tax})
    assert "still imports `tax` from `prices.py`" in callers_of(root)["file:checkout.py"]


@pytest.mark.parametrize(
    ("gone", "source", "user", "statement"),
    [
        ("lib/url.js", "export default 1;\n", "lib/a.js", "import url from './url.js';\n"),
        ("pkg/url.py", "print(1)\n", "pkg/a.py", "from . import url\n"),
        ("pkg/url.py", "print(1)\n", "a.py", "import pkg.url\n"),
        ("src/url.h", "// empty\n", "src/a.c", '#include "url.h"\n'),
        ("p/Url.java", "package p; class Url {}\n", "q/A.java", "package q; import p.Url;\n"),
    ],
)
def test_imports_of_a_deleted_file_are_named(root, gone, source, user, statement):
    write(root, {gone: source, user: statement, "pkg/__init__.py": ""})
    commit(root)
    (root / gone).unlink()
    assert list(callers_of(root)) == [f"file:{user}"]


def test_a_namesake_is_no_use_of_a_removed_name(root):
    other = "def f(options, spare):\n    return options.get(spare.x)\n"
    write(root, {"old.py": "def get(): ...\ndef spare(): ...\n", "other.py": other})
    commit(root)
    (root / "old.py").unlink()
    assert callers_of(root) == {}


def test_a_search_for_leftover_uses_says_if_it_is_cut_short(root):
    write(root, {f"u{n}.py": "import mail\nmail.send_receipt(1)\n" for n in range(25)})
    commit(root)
    edit(root, "mail.py", "send_receipt", "post_receipt")
    notices = Project(root).discover(diff=True).notices
    assert any("query --regex send_receipt" in each for each in notices)


def test_an_inner_clone_is_not_passed_off_as_unchanged_or_uncommitted(root):
    inner = write(root / "inner", {"a.py": "def f(): ...\n"})
    git(inner, "init", "-q")
    commit(inner)
    edit(inner, "a.py", "...", "pass")
    assert "diff:inner/a.py" in ids(Project(root).discover(diff=True))
    patch = f"commit:inner:{git(inner, 'rev-parse', 'HEAD')[:12]}:inner/a.py"
    assert patch in ids(Project(root).discover(last_change="inner/a.py:f"))


def test_a_file_with_many_broken_imports_gets_one_reason(root):
    edit(root, "checkout.py", "import tax, total", "import tax\nfrom prices import total")
    commit(root)
    git(root, "mv", "prices.py", "costs.py")
    items = Project(root).discover(diff=True).items
    assert [len(item.reasons) for item in items if item.id == "file:checkout.py"] == [1]


def test_a_deleted_file_can_be_dropped(root):
    (root / "mail.py").unlink()
    assert "diff:mail.py" in ids(Project(root).discover(diff=True))
    assert "diff:mail.py" not in ids(Project(root).discover(diff=True, drop="mail.py"))
    with pytest.raises(ContextAwareError, match="unknown id"):
        Project(root).discover(diff=True, drop="male.py")


def test_what_a_change_has_broken_comes_before_skeletons(make):
    helpers = "".join(f"def helper{n}(value): ...\n" for n in range(12))
    body = "".join(f"    helper{n}(value)\n" for n in range(12))
    user = "import lib\ndef use{}(value):\n    return lib.merge(value)\n"
    files = {f"user{n}.py": user.format(n) for n in range(6)}
    files |= {"helpers.py": helpers, "lib.py": f"from helpers import *\ndef merge(value):\n{body}"}
    project = make(files)
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(project.root, *arguments)
    edit(project.root, "lib.py", "def merge", "def combine")
    assert len(with_role(project.discover(diff=True, budget=1700), "caller")) == 6


def test_a_long_patch_is_cut_and_not_lost_at_any_budget(root):
    steps = "".join(f"    step_{n} = {n}\n" for n in range(200))
    edit(root, "prices.py", "    amount = sum(lines)\n", steps)
    with Project(root) as project:
        for budget in range(800, 950, 5):
            assert "diff:prices.py" in ids(project.discover(diff=True, budget=budget)), budget
