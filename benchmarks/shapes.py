"""Generated projects for growth.py. Each has one thing that grows with `n`."""

from collections.abc import Callable
from typing import NamedTuple


class Shape(NamedTuple):
    files: dict[str, str]
    id: str  # what the commands ask about
    edit: tuple[str, str]  # the change: a text, and what replaces it in all files and paths
    task: str = ""  # by default, one that has the id's name
    trace: str = ""  # by default, one frame in the id's file
    more_ids: tuple[str, ...] = ()  # for the commands that take several


SHAPES: dict[str, tuple[Callable[[int], Shape], int]] = {}


def shape(size: int) -> Callable[[Callable[[int], Shape]], Callable[[int], Shape]]:
    """`size` is the smaller of the two that are compared."""

    def register(make: Callable[[int], Shape]) -> Callable[[int], Shape]:
        SHAPES[make.__name__] = make, size
        return make

    return register


def each(n: int, text: str) -> str:
    """`n` times, with `@` as a counter and `~` as the next number."""
    return "".join(_numbered(text, at) for at in range(n))


def files(n: int, path: str, text: str) -> dict[str, str]:
    return {_numbered(path, at): _numbered(text, at) for at in range(n)}


def _numbered(text: str, at: int) -> str:
    return text.replace("@", str(at)).replace("~", str(at + 1)).replace("§", "@")


STEPPER = "class Stepper:\n    def step(self):\n        return Stepper()\n\n\n"
STEP = "function:core.py:Stepper.step"
NEW_PARAMETER = ("def step(self)", "def step(self, size)")
GO_MODULE = {"go.mod": "module example.test/shop\n"}


# Changes


@shape(1000)
def regenerated_json(n: int) -> Shape:
    data = "{\n" + each(n, '  "key_@": "old @",\n') + '  "end": 0\n}\n'
    return Shape({"core.py": STEPPER, "data.json": data}, "file:data.json", ("old", "new"))


@shape(100)
def hunks_in_a_file(n: int) -> Shape:
    body = "def total_@(a):\n" + "    a += 1\n" * 7 + "    return a + OLD\n\n\n"
    return Shape({"core.py": each(n, body)}, "function:core.py:total_0", ("OLD", "NEW"))


@shape(100)
def hunks_in_a_function(n: int) -> Shape:
    text = "def total(a):\n" + each(n, "    a += @\n" * 8 + "    a *= OLD\n")
    return Shape({"core.py": text}, "function:core.py:total", ("OLD", "NEW"))


@shape(100)
def hunks_beside_a_secret(n: int) -> Shape:
    """Git's hunks could show the secret, so we make them ourselves."""
    text = 'password = "' + "k3Jx9Qw7" * 3 + '"\n'
    text += each(n, "def total_@(a):\n" + "    a += 1\n" * 7 + "    return a + OLD\n\n\n")
    return Shape({"core.py": text}, "function:core.py:total_0", ("OLD", "NEW"))


@shape(100)
def changed_signatures(n: int) -> Shape:
    text = each(n, "def total_@(a):\n    return total_~(a)\n\n\n")
    return Shape({"core.py": text}, "function:core.py:total_1", ("(a):", "(a, b):"))


@shape(100)
def changed_files(n: int) -> Shape:
    text = "from part@ import old_@\n\n\ndef old_~():\n    return old_@()\n"
    return Shape(files(n, "part~.py", text), "function:part1.py:new_1", ("old_", "new_"))


@shape(100)
def moved_files(n: int) -> Shape:
    found = files(n, "old/part@.py", "def total_@():\n    return @\n")
    found["core.py"] = STEPPER + each(n, "import old.part@\n")
    return Shape(found, STEP, ("old/", "new/"))


@shape(40)
def large_patch(n: int) -> Shape:
    rows = each(2000, "@,old,a row of a table that a program writes\n")
    return Shape({"core.py": STEPPER} | files(n, "table@.csv", rows), STEP, ("old", "new"))


# Namesakes


@shape(100)
def namesake_methods(n: int) -> Shape:
    text = (
        "class Handler:\n    def handle(self, event):\n        return event\n\n\n"
        "def run_@(other):\n    Handler().handle(1)\n    other.handle(2)\n"
    )
    found = files(n, "part@.py", text)
    return Shape(found, "function:part0.py:Handler.handle", ("self, event", "self, event, at"))


@shape(50)
def go_interfaces(n: int) -> Shape:
    text = (
        "package p@\n\ntype Closer interface {\n\tClose() error\n}\n\ntype File struct{}\n\n"
        "func (f *File) Close() error { return nil }\n\n"
        "func Finish(c Closer) error { return c.Close() }\n"
    )
    found = GO_MODULE | files(n, "p@/file.go", text)
    return Shape(found, "function:p0/file.go:File.Close", ("return nil", "panic(1)"))


@shape(50)
def go_interface_method(n: int) -> Shape:
    return go_interfaces(n)._replace(id="function:p0/file.go:Closer.Close")


@shape(100)
def go_methods(n: int) -> Shape:
    text = "package shop\n\nfunc (s *Store) Step@() int { return s.Step~() + 1 }\n"
    found = GO_MODULE | files(n, "step@.go", text)
    found["store.go"] = "package shop\n\ntype Store struct{}\n"
    return Shape(found, "class:store.go:Store", ("+ 1", "+ 2"))


@shape(100)
def rust_impls(n: int) -> Shape:
    text = (
        "use crate::Shape;\npub struct Part@;\n"
        "impl Shape for Part@ {\n    fn area(&self) -> u32 { 1 + 1 }\n}\n"
        "fn run(part: Part@) -> u32 { part.area() }\n"
    )
    found = {"Cargo.toml": '[package]\nname = "shop"\n'} | files(n, "src/part@.rs", text)
    found["src/lib.rs"] = each(n, "mod part@;\n") + "pub trait Shape { fn area(&self) -> u32; }\n"
    return Shape(found, "function:src/lib.rs:Shape.area", ("+ 1", "+ 2"))


@shape(100)
def c_namesakes(n: int) -> Shape:
    found = files(n, "port@/setup.c", "int setup(int a) { return a + 1; }\n")
    found |= files(n, "use@/main.c", "int start_@(void) { return setup(1); }\n")
    return Shape(found, "function:port0/setup.c:setup", ("+ 1", "+ 2"))


@shape(100)
def ruby_open_class(n: int) -> Shape:
    text = "class Store\n  def step_@\n    step_~ + Store.new.total\n  end\nend\n"
    found = files(n, "lib/part@.rb", text)
    found["lib/store.rb"] = "class Store\n  def total\n    1 + 1\n  end\nend\n"
    return Shape(found, "function:lib/store.rb:Store.total", ("+ 1", "+ 2"))


@shape(50)
def partial_class(n: int) -> Shape:
    text = "namespace Shop;\npartial class Store { int Step@() { return Step0() + 1; } }\n"
    return Shape(files(n, "Store@.cs", text), "function:Store0.cs:Store.Step0", ("+ 1", "+ 2"))


@shape(30)
def overloads(n: int) -> Shape:
    text = "class Sink {\n" + each(n, "  int put(Kind@ a) { return 1 + 1; }\n") + "}\n"
    user = "class User {\n" + each(n, "  void run@(Sink s, Kind@ a) { s.put(a); }\n") + "}\n"
    found = {"Sink.java": text, "User.java": user, "Kinds.java": each(n, "class Kind@ {}\n")}
    return Shape(found, "function:Sink.java:Sink.put", ("+ 1", "+ 2"))


# Large definitions


@shape(200)
def reassigned_local(n: int) -> Shape:
    text = STEPPER + "def walk():\n    x = Stepper()\n" + "    x = x.step()\n" * n
    return Shape({"core.py": text}, "function:core.py:walk", NEW_PARAMETER)


@shape(200)
def reassigned_global(n: int) -> Shape:
    return Shape(
        {"core.py": STEPPER + "x = Stepper()\n" + "x = x.step()\n" * n}, STEP, NEW_PARAMETER
    )


@shape(200)
def reassigned_attribute(n: int) -> Shape:
    text = STEPPER + "class Walker:\n    def __init__(self):\n        self.x = Stepper()\n"
    text += each(n, "\n    def walk_@(self):\n        self.x = self.x.step()\n")
    return Shape({"core.py": text}, STEP, NEW_PARAMETER)


@shape(300)
def namesake_locals(n: int) -> Shape:
    text = STEPPER + each(n, "def walk_@(step):\n    x = Stepper()\n    x.step()\n    step()\n\n\n")
    return Shape({"core.py": text}, STEP, NEW_PARAMETER)


@shape(300)
def large_class(n: int) -> Shape:
    method = "    def step_@(self):\n        return self.step_~() + self.step_0() + 1\n\n"
    text = "class Stepper:\n" + each(n, method)
    return Shape({"core.py": text}, "class:core.py:Stepper", ("+ 1", "+ 2"))


@shape(300)
def many_classes(n: int) -> Shape:
    text = STEPPER + each(n, "class Part@(Stepper):\n    def step(self):\n        pass\n\n\n")
    user = "from core import *\n\n" + each(n, "Part@().step()\n")
    return Shape({"core.py": text, "user.py": user}, "file:core.py", NEW_PARAMETER)


@shape(300)
def long_line(n: int) -> Shape:
    text = STEPPER + "def walk(x: Stepper):\n    return [" + "x.step(), " * n + "]\n"
    short_lines = each(n, "limit_@ = 1\n")  # or the file would pass for a minified one
    return Shape({"core.py": short_lines + text}, STEP, NEW_PARAMETER)


@shape(300)
def long_comment(n: int) -> Shape:
    return Shape({"core.py": STEPPER + "# A line of comment.\n" * n}, STEP, NEW_PARAMETER)


@shape(30)
def long_chain(n: int) -> Shape:
    text = STEPPER + "def walk(x: Stepper):\n    return (x\n" + "        .step()\n" * n + "    )\n"
    return Shape({"core.py": text}, STEP, NEW_PARAMETER)


@shape(300)
def long_document(n: int) -> Shape:
    text = each(n, "## Part @\n\nCall `Stepper.step` for the old step @.\n\n")
    return Shape({"core.py": STEPPER, "README.md": text}, STEP, ("old", "new"))


# Chains and fans


@shape(100)
def barrel(n: int) -> Shape:
    found = files(n, "src/part@.ts", "export function total@() { return 1 + 1 }\n")
    found["src/index.ts"] = each(n, "export * from './part@'\n")
    found |= files(n, "app/user@.ts", "import { total@ } from '../src'\ntotal@()\n")
    return Shape(found, "function:src/part0.ts:total0", ("+ 1", "+ 2"))


@shape(100)
def python_barrel(n: int) -> Shape:
    found = files(n, "shop/part@.py", "def total_@():\n    return 1 + 1\n")
    found["shop/__init__.py"] = each(n, "from .part@ import *\n")
    found["user.py"] = "import shop\n\n\ndef run():\n" + each(n, "    shop.total_@()\n")
    return Shape(found, "function:user.py:run", ("+ 1", "+ 2"))


@shape(50)
def import_chain(n: int) -> Shape:
    text = "from part@ import Stepper\n\n\ndef walk_@():\n    Stepper().step()\n"
    found = {"part0.py": STEPPER} | files(n, "part~.py", text)
    return Shape(found, "class:part0.py:Stepper", NEW_PARAMETER)


@shape(50)
def deep_inheritance(n: int) -> Shape:
    text = "from part@ import Level@\n\n\nclass Level~(Level@):\n"
    text += "    def walk_@(self):\n        self.step()\n"
    found = {"part0.py": STEPPER.replace("Stepper", "Level0")} | files(n, "part~.py", text)
    return Shape(found, "function:part0.py:Level0.step", NEW_PARAMETER)


@shape(100)
def wide_inheritance(n: int) -> Shape:
    text = "package shop;\nclass Part@ implements Shape {\n  public int area() { return 1 + 1; }\n"
    text += "  int twice(Shape other) { return area() + other.area(); }\n}\n"
    found = files(n, "shop/Part@.java", text)
    found["shop/Shape.java"] = "package shop;\ninterface Shape {\n  int area();\n}\n"
    edit = ("int area();", "int area();\n  int side();")
    return Shape(found, "function:shop/Shape.java:Shape.area", edit)


@shape(100)
def many_tests(n: int) -> Shape:
    tests = each(n, "def test_step_@():\n    Stepper().step()\n\n\n")
    found = {"core.py": STEPPER, "tests/test_core.py": "from core import Stepper\n\n\n" + tests}
    return Shape(found, STEP, NEW_PARAMETER)


@shape(100)
def routes(n: int) -> Shape:
    text = "from flask import Flask\n\napp = Flask(__name__)\n\n\ndef load():\n    return 1 + 1\n"
    text += each(n, '\n\n§app.get("/api/part@/<id>")\n§app.get("/v@/list")\ndef show_@(id):\n')
    text = text.replace("(id):\n", "(id):\n    return load()\n")
    client = each(n, "export const get@ = () => fetch('/api/part@/7')\n")
    client += each(n, "export const list@ = () => fetch('/v@/list')\n")
    return Shape({"app.py": text, "client.js": client}, "file:app.py", ("+ 1", "+ 2"))


@shape(100)
def templates(n: int) -> Shape:
    page = '{% extends "base.html" %}{% block body %}{{ order.step }}{% endblock %}\n'
    view = 'def show_@(request):\n    return render(request, "part@/index.html")\n\n\n'
    found = files(n, "templates/part@/index.html", page)
    found["templates/base.html"] = "<p>old</p>{% block body %}{% endblock %}\n"
    found["views.py"] = "from django.shortcuts import render\n\n\n" + each(n, view)
    return Shape(found, "file:templates/base.html", ("old", "new"), more_ids=("file:views.py",))


# Requests


def _functions(n: int) -> dict[str, str]:
    return {"core.py": STEPPER + each(n, "def total_@():\n    return total_~()\n\n\n")}


@shape(300)
def long_task(n: int) -> Shape:
    task = each(n, "`total_@` in core.py gives word@ and not 'the text @'.\n")
    return Shape(_functions(n), STEP, NEW_PARAMETER, task=task)


@shape(300)
def long_trace(n: int) -> Shape:
    frame = '  File "/srv/core.py", line {}, in total_{}\n    return total_{}()\n'
    frames = "".join(frame.format(7 + 4 * at, at, at + 1) for at in range(n))
    trace = f"Traceback (most recent call last):\n{frames}NameError: total_{n}\n"
    return Shape(_functions(n), STEP, NEW_PARAMETER, task=trace, trace=trace)


@shape(100)
def many_ids(n: int) -> Shape:
    ids = tuple(each(n, "function:core.py:total_@ ").split())
    return Shape(_functions(n), STEP, NEW_PARAMETER, more_ids=ids)


@shape(100)
def many_notes(n: int) -> Shape:
    notes = each(n, "- The step @ is wrong.\n  - on: `function:core.py:total_@`\n")
    found = _functions(n) | {".agent-notes.md": notes}
    return Shape(found, "file:core.py", NEW_PARAMETER)
