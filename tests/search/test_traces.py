"""The files in `traces/` are what the real runtimes printed for `traces/sources.txt`."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from support import write

from context_aware import Project
from context_aware.graph.dependencies import Graph
from context_aware.search.traces import find_traces
from context_aware.search.traces.folding import Library, Recursion, fold
from context_aware.search.traces.locating import Located, Origin, locate_all

SAMPLES = Path(__file__).parents[1] / "support/traces"


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text()


def answer(project, text, describe):
    def read(snapshot):
        graph = Graph(str(project.root), snapshot)
        return [describe(graph, each) for each in locate_all(graph, find_traces(dedent(text)))]

    return project._session.answer(read)


def shown(graph, each):
    if isinstance(each, Library):
        return f"library x{each.depth}"
    if isinstance(each, Recursion):
        return f"({', '.join(shown(graph, step) for step in each.cycle)}) x{each.times}"
    if each.origin is not Origin.PROJECT:
        return str(each.origin)
    name = "" if each.ref.is_file else f":{graph.snapshot.symbol(each.ref).name}"
    guess = " (guess)" if each.is_guess else ""
    return f"{each.ref.path}{name} {each.line or '?'} {each.certainty}{guess}"


def places(project, text):
    traces = answer(project, text, lambda graph, found: [shown(graph, each) for each in found])
    return [each for trace in traces for each in trace]


def folded(project, text):
    return answer(project, text, lambda graph, found: [shown(graph, each) for each in fold(found)])


def frames(text):
    return [[frame[1:] for frame in trace.frames] for trace in find_traces(text)]


@pytest.fixture
def app(tmp_path):
    return Project(write(tmp_path / "app", sample("sources")))


RUBY = "Shop.Cart"
# For each trace: a part of its error, and the project's frames as `name:line`.
EXPECTED = {
    "python-chained": [
        ("KeyError: 'k'", "Shop.pay:6 deep:3 deep:3 deep:3 deep:2"),
        ("ValueError: bad", "main:9 Shop.pay:7"),
        ("RuntimeError: outer", "chain.py:11 main:10"),
    ],
    "python-group": [
        ("ExceptionGroup: many", "group.py:4"),
        ("ZeroDivisionError", "one:2"),
        ("ZeroDivisionError", "one:2"),
    ],
    "pytest-auto": [("KeyError: 'k'", "TestA.test_x:4 helper:2 deep:2")],
    "pytest-short": [("KeyError: 'k'", "TestA.test_x:4 helper:2 deep:2")],
    "ipython": [("KeyError: 'k'", "deep:3 deep:2")],
    "jvm": [
        ("RuntimeException: out", "App.main:3"),
        ("Suppressed: java.lang.Error", "App.main:3"),
        ("IllegalStateException: in", "App.main:3 App.In.In:2 App.In.In:2"),
    ],
    "node-esm": [
        ("Error: wrap", "a.mjs:4 main:3 load:2"),
        ("TypeError: x", "a.mjs:4 main:3 load:2 Cart.constructor:1 Cart.constructor:1"),
    ],
    "go": [("index out of range", "main:10 work:6 Each:11 work:6 Cart.Price:7 Cart.Price:6")],
    "gdb": [("SIGSEGV", "main:3 peek:2")],
    "asan": [
        ("heap-use-after-free", "main:3 peek:2"),
        ("freed by", "main:3"),
        ("previously allocated", "main:3"),
    ],
    "ruby": [
        ("ArgumentError", f"shop.rb:14 {RUBY}.initialize:3 {RUBY}.initialize:6"),
        ("KeyError", f"shop.rb:14 {RUBY}.initialize:4 {RUBY}.initialize:4 {RUBY}.check:10"),
    ],
    "php": [
        ("RuntimeException", "shop.php:15 main:12 Cart.add:5 Cart.add:5 Cart.check:8"),
        ("LogicException", "shop.php:15 main:13"),
    ],
    "dotnet": [
        ("InvalidOperation", "Cart.Load:13 Cart.Cart:7 Cart.Cart:7 Cart.Check:10"),
        ("ArgumentException", "Cart.Main:17 Cart.Load:14"),
    ],
    "mono": 2
    * [
        ("InvalidOperation", "Cart.Load:13 Cart.Cart:7 Cart.Cart:7"),
        ("ArgumentException", "Cart.Main:17 Cart.Load:14"),
    ],
    "python-syntax": [("SyntaxError", "f:1")],
    "node-cjs": [("Error: e", "b.cjs:1 o.run:1")],
    "rust": [("boom", "main:3 S.go:2 S.go:2")],
    "rust-full": [("boom", "main:3 S.go:2 S.go:2")],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_real_output_is_matched_to_its_source(app, name):
    def describe(graph, found):
        return " ".join(
            f"{ref.path if ref.is_file else graph.snapshot.symbol(ref).name}:{each.line}"
            for each in found
            if (ref := each.ref)
        )

    assert answer(app, sample(name), describe) == [each for _, each in EXPECTED[name]]
    for trace, (error, _) in zip(find_traces(sample(name)), EXPECTED[name], strict=True):
        assert error in trace.error


@pytest.mark.parametrize(
    "layout",
    [
        "{}\r",
        "> {}",
        "> > {}",
        "\x1b[31m{}\x1b[0m",
        "2024-05-01 10:00:00,123 ERROR [main] {}",
        "[2024-05-01T10:00:00.824Z] {}",
        "web_1  | {}",
    ],
)
@pytest.mark.parametrize("name", EXPECTED)
def test_what_surrounds_a_trace_changes_nothing(name, layout):
    body = "\n".join(layout.format(line) for line in sample(name).split("\n"))
    text = f"It fails for me:\n\n```\n{body}\n```\n\nAny idea?"
    assert frames(text) == frames(sample(name))


def test_a_trace_in_a_json_string():
    for name in ("python-chained", "jvm"):
        assert frames(json.dumps({"stack": sample(name)})) == frames(sample(name))


def test_wrapped_frames_are_joined():
    text = """
        Traceback (most recent call last):
          File "/srv/app/cart.py", line 3
        49, in handle
            go()
          File "/srv/app/ca
        rt.py", line 135, in mig
        rate
            stop()
          File
        "/srv/app/cart.py", line 7,
        in stop
            raise Stop
        Stop
        java.lang.Error: x
            at
        shop.Cart.add(Cart.java:3)
            at shop.Cart.ma
        in(Cart.java:9)
    """
    python, jvm = find_traces(dedent(text))
    assert {frame.path for frame in python.frames} == {"/srv/app/cart.py"}
    assert [(frame.line, frame.name, frame.source) for frame in python.frames] == [
        (349, "handle", "go()"),
        (135, "migrate", "stop()"),
        (7, "stop", "raise Stop"),
    ]
    assert [frame.name for frame in jvm.frames] == ["Cart.main", "Cart.add"]


SHOP = """
    --- src/shop/__init__.py
    --- src/shop/base.py
    class Cart:
        def add(self, item):
            self.check(item)
            self.items.append(item)

        def check(self, item):
            if not item:
                raise ValueError("no item")

    class Wishes:
        def add(self, item):
            self.wishes.append(item)
    --- utils.py
    def helper():
        return compute(1)
    --- examples/site/manage.py
    import sys
    execute_from_command_line(sys.argv)
"""
RAISE = 'raise ValueError("no item")'
BASE = "src/shop/base.py"


@pytest.mark.parametrize(
    ("path", "line", "name", "source", "expected"),
    [
        ("/v/site-packages/shop/base.py", 8, "check", RAISE, f"{BASE}:Cart.check 8 as printed"),
        (r"C:\v\site-packages\shop\base.py", 3, "check", RAISE, f"{BASE}:Cart.check 8 moved"),
        ("/old/shop/base.py", 12, "add", "self.check(item)", f"{BASE}:Cart.add 3 moved"),
        ("/old/shop/base.py", 8, "check", "assert item", f"{BASE}:Cart.check ? unknown"),
        ("/old/shop/base.py", 8, "check", "", f"{BASE}:Cart.check 8 unchecked"),
        ("/old/shop/base.py", 3, "check", "", f"{BASE}:Cart.check ? unknown"),
        ("/old/shop/base.py", 3, "remove", "del self.items[0]", f"{BASE} ? unknown"),
        ("/old/shop/base.py", 12, "add", "push(item)", f"{BASE}:Wishes.add ? unknown (guess)"),
        ("/old/shop/base.py", 90, "add", "push(item)", "ambiguous"),
        ("/v/site-packages/other/base.py", 8, "check", RAISE, "library"),
        ("/v/site-packages/other/shop/base.py", 8, "check", RAISE, "library"),
        ("/v/site-packages/other/utils.py", 2, "helper", "return compute(1)", "library"),
        ("/v/site-packages/utils.py", 2, "helper", "return 2", "library"),
        ("/usr/lib/python3.11/email/utils.py", 2, "helper", "", "library"),
        ("/v/site-packages/shop/gone.py", 2, "helper", "", "unmatched"),
        ("/home/u/other/base.py", 8, "check", "", "unmatched"),
        ("/home/u/other/utils.py", 2, "parse", "return 2", "unmatched"),
        ("./manage.py", 16, "<module>", "execute_from_command_line(sys.argv)", "unmatched"),
    ],
)
def test_a_python_frame(make, path, line, name, source, expected):
    text = f'  File "{path}", line {line}, in {name}\n    {source}\nValueError: no item'
    assert places(make(SHOP), "Traceback (most recent call last):\n" + text) == [expected]


def test_the_jvm_is_matched_by_package_and_drift_by_the_next_call(make):
    project = make("""
        --- core/src/main/java/shop/Cart.java
        package shop;
        class Cart {
            void add() {
                log();
                new Line().add();
            }
            static class Line {
                void add() {
                    fail();
                }
            }
        }
        --- core/src/main/java/other/Cart.java
        package other;
        class Cart { void add() {} }
    """)
    text = """
        java.lang.Error: x
            at shop.Cart$Line.add(Cart.java:9)
            at shop.Cart.add(Cart.java:9) ~[shop.jar:1.0]
            at app//com.acme.Cart.add(Cart.java:2)
            at shop.Gone.add(Gone.java:2)
    """
    path = "core/src/main/java/shop/Cart.java"
    assert places(project, text) == [
        "unmatched",
        "library",
        f"{path}:Cart.add 5 moved",
        f"{path}:Cart.Line.add ? unknown",
    ]


def test_an_installed_copy_is_known_by_the_name_in_its_manifest(make):
    project = make("""
        --- package.json
        {"name": "shop"}
        --- lib/utils.js
        function total(items) {
          return items.length
        }
        --- go.mod
        module example.com/shop/v2
        --- cart.go
        package shop
        func Add() {
            panic(1)
        }
        --- Cargo.toml
        [package]
        name = "shop"
        --- src/lib.rs
        fn add() {
            panic!()
        }
    """)
    text = """
        TypeError: x
            at Object.total (file:///app/node_modules/shop/lib/utils.js:2:16)
            at Object.total (/app/node_modules/other/lib/utils.js:2:16)
        goroutine 1 [running]:
        example.com/shop/v2.Add()
            /go/pkg/mod/example.com/shop/v2@v2.1.0/cart.go:3 +0x1d
        example.com/other.Add()
            /go/pkg/mod/example.com/other@v1.0.0/cart.go:3 +0x1d
        stack backtrace:
           0: shop::add
                     at /u/.cargo/registry/src/index-1/shop-0.1.0/src/lib.rs:2:5
           1: other::add
                     at /u/.cargo/registry/src/index-1/other-0.1.0/src/lib.rs:2:5
    """
    assert places(project, text) == [
        *("library", "lib/utils.js:total 2 unchecked"),
        *("library", "cart.go:Add 3 unchecked"),
        *("library", "src/lib.rs:add 2 unchecked"),
    ]


def test_frames_without_a_file_are_matched_by_their_whole_name(app):
    text = """
        System.Exception: x
           at Shop.Cart.<Load>d__2.MoveNext()
           at Other.Cart.Load()
           at Shop.Cart..ctor(Int32[] items)
    """
    assert places(app, text) == [
        "cs/Cart.cs:Cart.Cart ? unknown",
        "unmatched",
        "cs/Cart.cs:Cart.Load ? unknown",
    ]


def test_kotlin_scala_and_cpp_names(make):
    project = make("""
        --- src/Cart.kt
        package shop
        fun total(items: List<Int>): Int {
            return items.sumOf { it / 0 }
        }
        --- src/Till.scala
        package shop
        object Till {
          def open(all: List[Int]) =
            all.map(_ / 0)
        }
        --- src/box.cc
        namespace shop {
        template <class T> struct Box { T get(int at); };
        template <class T> T Box<T>::get(int at) {
          return items[at];
        }
        }
    """)
    text = """
        java.lang.ArithmeticException: / by zero
            at shop.Till$.$anonfun$open$1(Till.scala:4)
            at shop.CartKt.total$lambda$0(Cart.kt:3)
        #0  0x0000555555555155 in shop::Box<std::pair<int, int> >::get (this=0x0,
            at=1) at /build/src/box.cc:4
    """
    assert places(project, text) == [
        "src/Cart.kt:total 3 unchecked",
        "src/Till.scala:Till.open 4 unchecked",
        "src/box.cc:Box.get 4 unchecked",
    ]


def test_recursion_and_libraries_are_folded(app):
    assert folded(app, sample("python-chained"))[0] == [
        "chain.py:Shop.pay 6 as printed",
        "(chain.py:deep 3 as printed) x6",
        "chain.py:deep 2 as printed",
    ]
    assert folded(app, sample("jvm"))[1] == ["library x7", "App.java:App.main 3 unchecked"]


def test_mutual_recursion_through_a_library_is_folded(make):
    source = "import copy\nclass A:\n    def __deepcopy__(self, _):\n        again(self)\n"
    source += "def again(a):\n    copy.deepcopy(a)\nagain(A())\n"
    project = make({"loop.py": source})
    done = subprocess.run(
        [sys.executable, project.root / "loop.py"], capture_output=True, text=True
    )
    turns = done.stderr.count("in __deepcopy__")
    assert folded(project, done.stderr)[0][:2] == [
        "loop.py 7 as printed",
        f"(loop.py:again 6 as printed, library x1, loop.py:A.__deepcopy__ 4 as printed) x{turns}",
    ]


def test_folding_keeps_frames_that_do_not_repeat():
    (trace,) = find_traces(sample("pytest-short"))
    located = [Located(frame, Origin.UNMATCHED) for frame in trace.frames]
    assert fold(located) == located


def test_any_line_of_a_long_call_is_as_printed(make):
    project = make({"box.c": "int run() {\n  return add(\n    1,\n    2);\n}\n"})
    text = "#0  0x01 in add () from /lib/libm.so.6\n#1  0x02 in run () at box.c:4"
    assert places(project, text) == ["box.c:run 4 as printed", "library"]


def test_a_minified_line_is_not_trusted():
    (trace,) = find_traces("TypeError: x\n    at M.parse (/app/src/utc.js:1:692)")
    assert [(frame.name, frame.line) for frame in trace.frames] == [("parse", None)]


def test_prose_is_no_trace():
    text = "The bug is at cart.js:3, see #1 and cart.py in general -> Exception  at once (maybe)."
    assert find_traces(text) == []


def test_plain_text_loads_no_format():
    script = (
        "import sys; from context_aware.search.traces import find_traces;"
        "find_traces('Cart.add() in cart.py raises an Exception at times');"
        "assert not [name for name in sys.modules if '.traces.formats' in name]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
