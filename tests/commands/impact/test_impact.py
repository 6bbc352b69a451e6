import json
from xml.etree import ElementTree

import pytest
from support import commit_all, run, write

from context_aware import UsageError
from context_aware.text.tokens import count_tokens

HUB = {
    "lib.py": "def send(to):\n    return to\n",
    **{f"u{n}.py": f"from lib import send\ndef use{n}():\n    send('<]]>')\n" for n in range(30)},
}


def related(project):
    return {each.path: each for each in project.impact().related}


def test_copies_of_a_fixed_line_are_related(edited):
    line = "    return amount * rates[country] / 100 + shipping_fee\n"
    project = edited(
        {"a.py": f"def gross():\n{line}\ndef again():\n{line}", "b.py": f"def other():\n{line}"},
        ("a.py", "/ 100", "// 100"),
    )
    found = related(project)
    assert {(e.id, e.line) for e in found.values()} == {
        ("function:a.py:again", 5),
        ("function:b.py:other", 2),
    }
    assert "a copy of the line that changed at `a.py:2`" in found["b.py"].reason


def test_a_place_that_lists_a_new_members_siblings_is_related(edited):
    project = edited(
        """
        --- states.py
        class State:
            IS_OPEN = 1
            IS_PAID = 2
        --- labels.js
        const labels = { IS_OPEN: "Open", IS_PAID: "Paid" };
        --- other.py
        x = 1
        """,
        ("states.py", "= 2\n", "= 2\n    IS_LOST = 3\n"),
    )
    assert list(related(project)) == ["labels.js"]
    assert "but not the new `IS_LOST`" in related(project)["labels.js"].reason


def test_a_file_that_usually_changes_along_is_related_with_its_count(edited):
    project = edited({"a.py": "x = 0\n"})
    for number in range(1, 5):
        commit_all(project.root, {"a.py": f"x = {number}\n", "b.toml": f"v = {number}\n"})
    write(project.root, {"a.py": "x = 9\n"})
    assert "in 4 of the last 4 commits to `a.py`" in related(project)["b.toml"].reason
    write(project.root, {"b.toml": "v = 9\n"})
    assert not related(project)


def test_a_class_that_lacks_what_the_new_lines_use_is_related(edited):
    project = edited(
        {"a.py": "class User:\n    id = 0\n", "b.py": "import a\ndef f(u: a.User):\n    u.id\n"},
        ("b.py", "u.id", "u.time_zone"),
    )
    assert "does not define `time_zone`" in related(project)["a.py"].reason


def test_a_hub_does_not_flood_the_reply(edited):
    reply = edited(HUB, ("lib.py", "return to", "return [to]")).impact()
    assert reply.changed == ("function:lib.py:send",) and not reply.broken
    assert [each.others for each in reply.affected] == [27, 0, 0]


@pytest.mark.parametrize("format", ["xml", "markdown", "brief"])
def test_a_budget_is_kept_and_what_it_leaves_out_is_counted(edited, format):
    project = edited(HUB, ("lib.py", "(to)", "(to, body)"))
    assert len(project.impact(format=format).broken) == 30
    reply = project.impact(budget=600, format=format)
    assert count_tokens(reply.render(format)) <= 600 and reply.broken
    assert f"{30 - len(reply.broken)} broken" in reply.notices[-1]


def test_the_command_line_in_each_format(edited):
    root = edited(HUB, ("lib.py", "(to)", "(to, body)")).root
    commit_all(root, {})
    assert "Nothing has changed" in run("impact", "-b", cwd=root).stdout
    found = json.loads(run("impact", "--base", "HEAD~", "--format", "json", cwd=root).stdout)
    assert found["broken"][0]["reason"] == "calls `send` and does not pass `body`"
    xml = ElementTree.fromstring(run("impact", "--commit", "HEAD", cwd=root).stdout)
    assert xml.find("broken").text == "send('<]]>')"
    assert "u0.py:3 use0 > send" in run("impact", "-b", "lib.py", cwd=root).stdout


def test_an_older_commit_is_read_in_todays_code(edited):
    project = edited({"a.py": "def f(x):\n    pass\n", "b.py": "from a import f\nf(1)\n"})
    commit_all(project.root, {"a.py": "def f(x, y):\n    pass\n"})
    commit_all(project.root, {"a.py": "def g(): ...\ndef f(x, y):\n    pass\n"})
    reply = project.impact(commit="HEAD~")
    assert reply.changed == ("function:a.py:f",)
    assert [(each.path, each.line) for each in reply.broken] == [("b.py", 2)]


def test_deleted_binary_new_and_windows_files(edited):
    project = edited(
        {"a.py": "def f(): ...\n", "b.py": "from a import f\r\nf()\r\n", "c.png": b"\0"}
    )
    (project.root / "a.py").unlink()
    write(project.root, {"c.png": b"\0\1", "né w.py": "\ufeffdef g(): ...\n", "empty.py": ""})
    reply = project.impact()
    assert {"file:a.py", "file:c.png", "function:né w.py:g"} <= set(reply.changed)
    assert {each.text for each in reply.broken} == {"from a import f", "f()"}
    assert project.impact(["c.png", "b.py:1-2"]).changed == ("file:c.png", "file:b.py")


def test_secrets_are_only_counted(edited):
    project = edited({"a.py": "x = 1\n", ".env": "KEY=one\n"}, (".env", "one", "hunter2"))
    text = project.impact().render("json")
    assert "may hold secrets" in text and ".env" not in text and "hunter2" not in text


def test_only_one_change_at_a_time(edited):
    with pytest.raises(UsageError, match="only one of"):
        edited(HUB).impact("send", commit="HEAD")


def test_a_new_file_of_settings_is_one_change(edited):
    project = edited({"a.py": "x = 1\n"}, ("a.py", "1", "2"))
    write(project.root, {"mail.yml": "smtp:\n  host: localhost\n  port: 25\n"})
    assert set(project.impact().changed) == {"variable:a.py:x", "file:mail.yml"}
