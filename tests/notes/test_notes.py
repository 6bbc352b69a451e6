import json
import os
import random
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import run

from context_aware import ContextAwareError, IdError, UsageError

FILE = ".agent-notes.md"
REFUND = "function:shop/orders.py:Orders.refund"
ORDERS = "class Orders:\n    def refund(self, total):\n        return total - self.discount\n"
TREE = {"shop/orders.py": ORDERS, "shop/mail.py": "def send(address):\n    return address\n"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")


def texts(notes):
    return [note.text for note in notes]


def test_the_commands_and_the_format(make):
    root = make(TREE).root
    assert run("notes", "list", cwd=root).stdout == "No notes.\n"
    added = run("notes", "add", "Rounds down.\nAlways.", "--on=refund", "--topic=money", cwd=root)
    id_ = added.stdout.split()[0]
    assert (root / FILE).read_text() == (
        f"<!-- note:{id_} -->\n- Rounds down.\n  Always.\n  - topic: money\n"
        f"  - on: `{REFUND}` <!-- code:faec8c73 note:{id_} -->\n"
    )
    listed = json.loads(run("notes", "list", "money", "--format=json", "--root", root).stdout)
    note = {"id": id_, "text": "Rounds down.\nAlways.", "topic": "money", "on": [REFUND]}
    assert listed == {"notes": [{**note, "stale": [], "gone": []}]}
    unknown = run("notes", "delete", id_, "nothing", cwd=root)
    assert (unknown.returncode, unknown.stderr.count("\n")) == (1, 1)
    assert run("notes", "delete", id_, cwd=root).stdout == f"Deleted {id_}.\n"
    assert (root / FILE).read_bytes() == b""


def test_bad_input_writes_nothing(make):
    project = make(TREE)
    for options in ({"on": "shop"}, {"on": "shop/mail.py:1-2"}, {"topic": "a\nb"}):
        with pytest.raises(UsageError):
            project.add_note("text", **options)
    with pytest.raises(UsageError):
        project.add_note(" \n")
    with pytest.raises(IdError):
        project.add_note("text", on="absent")
    assert not (project.root / FILE).exists()


def test_a_note_goes_stale_only_when_its_code_changes(make):
    project = make(TREE)
    source = project.root / "shop/orders.py"
    project.add_note("Rounds down.", on="refund")
    source.write_bytes(f"import os\n\n{ORDERS}\nX = 1\n".replace("\n", "\r\n").encode())
    shutil.rmtree(project.root / ".context_aware")
    assert [(n.stale, n.gone) for n in project.notes()] == [((), ())]
    source.write_text(ORDERS.replace("-", "+"))
    assert project.retrieve("refund").items[0].notes[0].stale == (REFUND,)
    project.add_note("Rounds down.", on="refund")
    assert project.notes()[0].stale == ()
    assert (project.root / FILE).read_text().count("Rounds") == 1
    source.write_text(ORDERS.replace("refund", "repay"))
    (project.root / "shop/other.py").write_text(ORDERS)
    assert project.notes()[0].gone == (REFUND,)
    for holder in ("shop/orders.py", "class:shop/orders.py:Orders"):
        assert project.retrieve(holder).items[0].notes[0].gone == (REFUND,)


def test_a_note_outlives_the_coming_and_going_of_overloads(make):
    one = "class A {\n  void f(int a) {}\n}\n"
    two = one.replace("}\n}", "}\n  void f(long a) {}\n}")
    for before, after, id_ in ((one, two, "A.f"), (two, one, "A.f(int)")):
        project = make({"A.java": before})
        project.add_note("Not for zero.", on=id_)
        (project.root / "A.java").write_text(after)
        assert [(n.stale, n.gone) for n in project.notes()] == [((), ())]


def test_notes_show_with_their_symbol_and_next_to_the_task(make):
    project = make(TREE)
    text = "Mind ]]> and <b> and\n```\n# this"
    project.add_note(text, on="refund")
    project.add_note("A discount on a refund needs approval.")
    project.add_note("Deploys happen on Fridays.")
    pack = project.discover("refund ignores the discount")
    replies = [project.retrieve("refund", mode="list"), project.retrieve("Orders"), pack]
    for reply in [*replies, project.query("refund")]:
        tree = ElementTree.fromstring(reply.render())
        assert [note.text for note in tree.findall("item/note")] == [text]
        assert f"````text\n{text}\n````" in reply.render("markdown")
    assert texts(pack.notes) == ["A discount on a refund needs approval."]
    assert [each.tag for each in ElementTree.fromstring(pack.render())][-2:] == ["note", "task"]
    assert not project.retrieve("send").items[0].notes
    assert FILE not in project.discover("agent notes: deploys happen on Fridays").render("json")


@pytest.mark.parametrize("budget", [300, 500, 1500])
def test_notes_stay_within_the_budget(make, budget):
    project = make(TREE)
    project.add_note("long " * 3000, on="refund")
    for number in range(20):
        project.add_note(f"Finding {number} about the discount. " * 5, on="refund")
    for call in (project.discover, project.query, project.retrieve):
        reply = call("refund", budget=budget)
        assert reply.tokens <= budget
        assert "Notes left out" in reply.notices[-1]
        assert [item.mode for item in reply.items if item.id == REFUND] == ["full"]
        assert budget < 1500 or any(item.notes for item in reply.items)


def test_any_script_is_found_again(make):
    thai, chinese = "การคืนเงินต้องหักส่วนลดก่อนเสมอ", "退款之前必须先扣除折扣"
    others = "- ระบบส่งอีเมลทำงานตอนกลางคืน\n- 邮件在夜间发送\n"
    project = make({**TREE, FILE: f"- {thai}\n- {chinese}\n{others}"})
    assert texts(project.notes("ส่วนลด")) == texts(project.discover("แก้ส่วนลดให้ถูก").notes) == [thai]
    assert (
        texts(project.notes("折扣")) == texts(project.discover("退款没有折扣").notes) == [chinese]
    )


@posix_only
def test_an_ascii_locale_garbles_nothing(make):
    project = make(TREE)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run("notes", "add", "né ก", cwd=project.root, env=os.environ | locale)
    assert texts(project.notes()) == ["né ก"]
    with pytest.raises(UsageError, match="UTF-8"):
        project.add_note("caf\udce9")


def test_what_a_person_writes(make):
    written = (
        "# Notes\n\nProse.\n\n*\xa0One\n  more\n  - on: Orders.refund\n  - by: Ana\n* * *\n"
        "```\n- code\n```\n<!--\n- hidden\n-->\n1. Two\n   - Topic: mail\n"
    )
    project = make({**TREE, FILE: written})
    assert [(n.text, n.topic) for n in project.notes()] == [
        ("One\nmore\n- by: Ana", ""),
        ("Two", "mail"),
    ]
    assert texts(project.retrieve(REFUND).items[0].notes) == ["One\nmore\n- by: Ana"]


def test_fields_pasted_from_a_web_page_count(make):
    pasted = "- One\n  - topic: mail\n  - on: send\n".replace(" ", "\xa0")
    (note,) = make({**TREE, FILE: pasted}).notes()
    assert (note.text, note.topic, note.on, note.gone) == ("One", "mail", ("send",), ())


def test_a_note_may_be_wrapped_without_indentation(make):
    others = ["\nProse.", "# Heading", "> Quote", "<!-- aside -->", "```\ncode\n```", "***"]
    wrapped = "- Rounds\ndown, on\n purpose.\n  - on: Orders.refund\n"
    rest = "Prose under a field.\n" + "".join(f"- {n}\n{each}\n" for n, each in enumerate(others))
    project = make({**TREE, FILE: wrapped + rest})
    first, *bare = project.notes()
    assert (first.text, first.on) == ("Rounds\ndown, on\npurpose.", ("Orders.refund",))
    assert texts(bare) == list("012345")
    project.delete_notes(first.id)
    assert (project.root / FILE).read_text() == rest


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), ("", "gbk")]
    + [("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be")],
)
def test_a_persons_bytes_stay(make, mark, encoding, line_end):
    rest = f"{line_end}Café  {line_end}- second{line_end}"
    before = f"{mark}- first{line_end}{rest}".encode(encoding)
    project = make({FILE: before})
    note = project.add_note("ส่วนลด é 😀\n折扣", topic="เงิน")
    assert (project.root / FILE).read_bytes().startswith(before)
    first, _, last = project.notes()
    assert last == note
    project.delete_notes([first.id, note.id])
    assert (project.root / FILE).read_bytes() == (mark + rest).encode(encoding)


@pytest.mark.parametrize("before", [b"", b"```\nopen", b"<!-- open", b"caf\xe9"])
def test_any_text_round_trips(make, before):
    pieces = ["\n", "\n", " ", "\t", "-", "*", "- on: x", "- topic: y", "<!--", "-->", "```", "#"]
    pieces += ["&#65;", "&", "\\", "a", "é", "\0", "\r", "\x0c", "\x85", "\u2028", "\xa0", "1."]
    choose = random.Random(1)
    project = make({**TREE, FILE: before})
    added = {}
    for number in range(80):
        text = "".join(choose.choices(pieces, k=choose.randint(1, 8))).strip() or "--"
        note = project.add_note(text, topic="a --> b" * (number % 2), on=["send"] * (number == 5))
        assert note.text == text.replace("\r\n", "\n")
        added[note.id] = note
    assert project.notes() == tuple(added.values())


def test_deleting_a_note_does_not_join_its_neighbours(make):
    project = make({FILE: "- one\n - two\n  - three\n"})
    project.delete_notes(project.notes()[1].id)
    assert texts(project.notes()) == ["one", "three"]


@pytest.mark.parametrize("data", ["- a\n".encode("utf-16-le"), b"\xff\xfe-"])
def test_a_file_that_is_not_text_is_left_alone(make, data):
    project = make({**TREE, FILE: data})
    with pytest.raises(ContextAwareError, match="save it as UTF-8"):
        project.add_note("text")
    assert (project.root / FILE).read_bytes() == data
    assert "No notes are shown" in project.retrieve("send").notices[0]


def python(code, *arguments):
    start = "import os, sys; from context_aware import Project; project = Project(sys.argv[1])\n"
    return subprocess.Popen([sys.executable, "-c", start + code, *map(str, arguments)])


def test_concurrent_writers_lose_nothing(make):
    project = make(TREE)
    code = "for n in range(15): project.add_note(f'{sys.argv[2]} {n}')"
    writers = [python(code, project.root, name) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert set(texts(project.notes())) == {f"{name} {n}" for name in "abcd" for n in range(15)}


@posix_only
def test_a_kill_in_mid_write_loses_nothing(make):
    project = make({FILE: "- mine"})
    (project.root / FILE).chmod(0o640)
    code = "os.fsync = lambda _: os.kill(os.getpid(), 9); project.add_note('cut short')"
    assert python(code, project.root).wait() == -9
    assert (project.root / FILE).read_text() == "- mine"
    project.add_note("next")
    assert texts(project.notes()) == ["mine", "next"]
    assert sorted(os.listdir(project.root)) == [FILE, ".context_aware"]
    assert (project.root / FILE).stat().st_mode & 0o777 == 0o640


@posix_only
def test_a_link_is_followed_only_inside_the_root(make, tmp_path):
    project = make({**TREE, "NOTES.md": "- inside\n"})
    (tmp_path / "outside.md").write_text("- refund secret\n")
    (project.root / FILE).symlink_to(tmp_path / "outside.md")
    for call in (project.notes, project.add_note):
        with pytest.raises(ContextAwareError, match="link out of the root"):
            call("refund")
    assert "secret" not in project.discover("refund").render()
    assert (tmp_path / "outside.md").read_text() == "- refund secret\n"
    (project.root / FILE).unlink()
    (project.root / FILE).symlink_to("NOTES.md")
    project.add_note("more")
    assert (project.root / "NOTES.md").read_text() == "- inside\n- more\n"


@posix_only
@pytest.mark.parametrize("path", [".", FILE])
def test_a_read_only_checkout_gives_one_line(make, path):
    root = make({FILE: "- mine\n"}).root
    (root / path).chmod(0o555)
    done = run("notes", "add", "text", "--root", root)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "read-only" in done.stderr
    assert run("notes", "list", "--root", root).stdout.endswith("  mine\n")
    (root / path).chmod(0o755)


def test_without_a_file_nothing_is_imported(make):
    code = "project.discover('refund'); sys.exit('context_aware.notes' in sys.modules)"
    assert python(code, make(TREE).root).wait() == 0


def test_a_brief_names_the_code_of_a_note_that_does_not_stand_under_it(make):
    project = make({"a.py": "def pay(): ...\ndef wait(): ...\n", "b.py": "def cents(): ...\n"})
    note = project.add_note("Rounds the cents down.", on="pay")

    def line(reply):
        return next(each for each in reply.render("brief").splitlines() if note.id in each)

    assert line(project.retrieve("pay", format="brief")).startswith(f"note {note.id}: ")
    assert line(project.retrieve("a.py", format="brief")).startswith(f"note {note.id} on pay: ")
    assert " on a.py:pay: " in line(project.discover("rounds cents", format="brief"))
