import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from support import git, ids, run, write
from support.shop import SHOP, commit, edit

from context_aware import ConflictError, ContextAwareError, IdError, UsageError

TOTAL, TAX = "function:prices.py:total", "function:prices.py:tax"
ROUNDED, RECEIPT = "function:prices.py:rounded", "function:mail.py:send_receipt"


@pytest.fixture
def shop(make):
    project = make(SHOP)
    project.discover("total of the lines", save="job")
    return project


def file_of(project):
    return project.root / ".agent-context" / "job.json"


def by_id(reply):
    return {item.id: item for item in reply.items}


def test_a_set_shows_the_pack_that_was_saved_and_outlives_the_index(shop):
    git(shop.root, "init", "-q")
    commit(shop.root)
    edit(shop.root, "prices.py", "0.2", "0.3")
    trace = 'Traceback (most recent call last):\n  File "checkout.py", line 5, in pay\nOSError: x'
    pack = shop.discover("send_receipt", diff=True, commit="HEAD", trace=trace, save="job")
    assert {"diff", "commit", "trace"} <= {item.kind for item in pack.items}
    shutil.rmtree(shop.root / ".context_aware")
    shown = shop.sets.show("job")
    assert shown.items == pack.items
    assert (shown.changed, shown.gone, shown.task) == ((), (), "send_receipt")
    assert "return" not in file_of(shop).read_text().replace("`return", "")
    assert git(shop.root, "status", "--short") == " M prices.py\n"


def test_an_excerpt_keeps_its_lines_when_the_code_above_moves(make):
    body = "".join(f"    value_{n} = {n}\n" for n in range(400))
    project = make({"a.py": f"def long():\n{body}"})
    trace = 'Traceback (most recent call last):\n  File "a.py", line 202, in long\nOSError: x'
    (saved,) = (i for i in project.discover(trace=trace, budget=900, save="job").items if i.path)
    assert saved.mode == "excerpt" and by_id(project.sets.show("job"))[saved.id] == saved
    edit(project.root, "a.py", "def long", "import os\ndef long")
    moved = by_id(project.sets.show("job"))[saved.id]
    assert moved.marked_lines == (203,)
    assert moved.text.split("\n")[2:-1] == saved.text.split("\n")[2:-1]


def test_it_is_rendered_from_the_current_code(shop):
    edit(shop.root, "prices.py", "def rounded", "# moved down\n\n\ndef rounded")
    assert shop.sets.show("job").changed == ()
    edit(shop.root, "prices.py", "sum(lines)", "sum(lines) + 1")
    edit(shop.root, "prices.py", "def rounded", "def nearest")
    write(shop.root, {"lib/prices.py": "def rounded(): pass\n"})  # a namesake is not it
    shown = shop.sets.show("job")
    assert (shown.changed, shown.gone) == ((TOTAL,), (ROUNDED,))
    assert "+ 1" in by_id(shown)[TOTAL].text and "changed since" in by_id(shown)[TOTAL].remark
    assert ROUNDED in shown.notices[0]
    assert shop.sets.drop("job", ROUNDED).gone == ()
    assert shop.sets.add("job", TOTAL).changed == ()


def test_mode_and_pin_change_apart(shop):
    item = by_id(shop.sets.add("job", "tax"))[TAX]
    assert (item.mode, item.pinned, item.role) == ("full", True, "added")
    item = by_id(shop.sets.add("job", TAX, mode="list"))[TAX]
    assert (item.mode, item.pinned) == ("list", True)
    before = by_id(shop.sets.add("job", ROUNDED, mode="skeleton", pinned=False))[ROUNDED]
    item = by_id(shop.sets.add("job", ROUNDED, pinned=True))[ROUNDED]
    assert (before.pinned, before.role != "added") == (False, True)
    assert (item.mode, item.pinned, item.role) == ("skeleton", True, before.role)


def test_discovering_again_keeps_the_choices(shop):
    shop.sets.add("job", "tax", mode="skeleton", pinned=False)
    shop.sets.drop("job", ["rounded", "tests"])
    for task in (None, "send_receipt and rounded"):
        pack = shop.discover(task, save="job")
        assert by_id(pack)[TAX].mode == "skeleton" and ROUNDED not in ids(pack)
        assert (RECEIPT if task else TOTAL) in ids(pack)
        assert shop.sets.show("job").dropped == (ROUNDED, "tests/")
    assert ROUNDED in ids(shop.discover(add="rounded", drop="tax", save="job"))
    assert shop.sets.add("job", "tests").dropped == (TAX,)


def test_another_task_is_told_which_choices_it_inherits(shop):
    shop.sets.drop("job", "rounded")
    assert shop.discover("total of the lines", save="job").notices == ()
    (notice,) = shop.discover("`rounded` is off by one", save="job").notices
    assert ROUNDED in notice and "context delete job" in notice


def test_an_item_written_by_hand_outlives_discovering(shop):
    saved = json.loads(file_of(shop).read_text())
    saved["items"].append({"id": RECEIPT, "mode": "skeleton"})
    file_of(shop).write_text(json.dumps(saved))
    assert by_id(shop.discover(save="job"))[RECEIPT].mode == "skeleton"
    assert by_id(shop.sets.show("job"))[RECEIPT].mode == "skeleton"


@pytest.fixture
def large(make):
    body = "".join(f"    value_{n} = {n}\n" for n in range(40))
    project = make({"a.py": "".join(f"def f{n}():\n{body}" for n in range(4))})
    project.sets.add("job", ["f0", "f1", "f2"], pinned=False)
    project.sets.add("job", "f3")
    return project


def whole(reply):
    return sorted(item.name for item in reply.items if item.mode == "full")


def test_compacting_shortens_the_least_important_and_leaves_the_pinned(large):
    size = large.sets.show("job").tokens
    assert whole(large.sets.show("job", budget=size - 50)) == ["f0", "f1", "f3"]
    assert large.sets.show("job").tokens == size
    assert whole(large.sets.compact("job", size - 50)) == ["f0", "f1", "f3"]
    compacted = large.sets.compact("job", size // 2)
    assert whole(compacted) == whole(large.sets.show("job")) == ["f3"]
    assert compacted.tokens <= size // 2 and len(compacted.items) == 4
    with pytest.raises(UsageError, match="pinned items alone"):
        large.sets.compact("job", 100)
    assert large.sets.show("job").revision == compacted.revision


def test_a_note_stands_in_for_the_source(large):
    large.add_note("Only sets constants.", on="f0")
    compacted = large.sets.compact("job", large.sets.show("job").tokens - 50)
    assert whole(compacted) == ["f1", "f2", "f3"]
    item = by_id(compacted)["function:a.py:f0"]
    assert (item.mode, item.notes[0].text) == ("list", "Only sets constants.")


def test_an_edit_for_an_older_revision_is_refused(shop):
    old = shop.sets.show("job").revision
    new = shop.sets.add("job", "tax", revision=old).revision
    edits = (
        lambda: shop.sets.add("job", "pay", revision=old),
        lambda: shop.sets.drop("job", "tax", revision=old),
        lambda: shop.sets.compact("job", 500, revision=old),
        lambda: shop.sets.delete("job", revision=old),
        lambda: shop.discover("tax", save="job", revision=old),
    )
    for each in edits:
        with pytest.raises(ConflictError):
            each()
    assert [each.revision for each in shop.sets.list()] == [new]


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a/b", "a\\b", "C:x", "/x", "a.", "NUL", "com1.x", "a\0", "x" * 99]
)
def test_a_name_cannot_leave_the_folder(shop, name):
    with pytest.raises(UsageError):
        shop.sets.add(name, "tax")


def test_names_ignore_case_and_take_any_script(shop):
    shop.sets.add("JOB", "tax")
    shop.sets.add("งานใหม่", "tax")
    assert [each.name for each in shop.sets.list()] == ["job", "งานใหม่"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_folder_is_not_written_to(make, tmp_path):
    project = make(SHOP)
    (project.root / ".agent-context").symlink_to(write(tmp_path / "outside", {}))
    with pytest.raises(ContextAwareError, match="symbolic link"):
        project.sets.add("job", "tax")
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"version": 1, "items": [', "damaged"),
        ("", "damaged"),
        ('{"version": 1, "items": [{"id": "x", "mode": "full", "pined": true}]}', "pined"),
        ('{"version": 3, "other": 1}', "newer"),
    ],
)
def test_a_damaged_or_newer_set_is_left_untouched(shop, content, problem):
    file_of(shop).write_text(content)
    for call in (lambda: shop.sets.add("job", "tax"), lambda: shop.discover("tax", save="job")):
        with pytest.raises(ContextAwareError, match=problem):
            call()
    assert problem in shop.sets.list()[0].problem
    assert file_of(shop).read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editors_mark_and_line_ends_change_nothing(shop, encoding):
    before = shop.sets.show("job")
    file_of(shop).write_bytes(file_of(shop).read_text().replace("\n", "\r\n").encode(encoding))
    assert shop.sets.show("job") == before


def test_concurrent_writers_lose_nothing(shop):
    names = ["tax", "pay", "invoice", "send_receipt"]
    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda n: run("--root", shop.root, "context", "add", "new", n), names)
    assert [each.returncode for each in done] == [0] * 4
    assert sorted(item.name for item in shop.sets.show("new").items) == sorted(names)


def test_a_kill_in_mid_write_leaves_the_old_set(shop):
    before = shop.sets.show("job")
    script = (
        "import os, sys, context_aware; os.fsync = lambda _: os._exit(9);"
        "context_aware.Project(sys.argv[1]).sets.add('job', 'tax')"
    )
    assert subprocess.run([sys.executable, "-c", script, shop.root]).returncode == 9
    assert shop.sets.show("job") == before
    assert TAX in ids(shop.sets.add("job", "tax"))


def test_the_commands(shop):
    def context(*arguments):
        return run("--root", shop.root, "context", *arguments)

    assert "total of the lines" in context("list").stdout
    assert context("add", "job", "tax", "--mode", "skeleton").stdout.startswith("job: ")
    assert json.loads(context("drop", "job", "rounded", "--format", "json").stdout)["dropped"]
    shown = ElementTree.fromstring(context("show", "job").stdout)
    assert shown.find(f"item[@id='{TAX}']").get("pinned") == "true"
    assert "### Task" in context("compact", "job", "--budget", 300, "--format", "markdown").stdout
    assert context("delete", "job").returncode == 0
    missing = context("show", "job")
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)
    with pytest.raises(IdError):
        shop.sets.delete("job")


def test_a_call_operator_outlives_a_second_overload(make):
    first = "struct F {\n  int operator()(int a) { return a; }\n"
    project = make({"f.cpp": first + "};\n"})
    project.sets.add("work", "F.operator()")
    write(project.root, {"f.cpp": first + "  int operator()(char a) { return 1; }\n};\n"})
    shown = project.sets.show("work")
    assert (ids(shown), shown.gone) == (["function:f.cpp:F.operator()"], ())


def test_a_slip_in_a_set_is_named_by_its_line(make):
    project = make({".agent-context/s.json": '{\n"version": 2,\n"items": [],\n}\n'})
    with pytest.raises(ContextAwareError, match="trailing comma in object, in line 4"):
        project.sets.show("s")
