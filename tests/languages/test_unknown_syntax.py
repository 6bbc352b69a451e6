"""Syntax that a grammar lacks, or an edit left unfinished, costs only its own statement."""

import pytest

# Each has a place at the top, one among the members, and one in a body.
TEMPLATES = {
    "c": "void f(void) {}\n%s\nstruct A {\n  %s\n  int one;\n};\n"
    "void two(void) {\n  %s\n  f();\n}\n",
    "cpp": "namespace n {\nvoid f() {}\n%s\nclass A {\n  %s\n  void one() {}\n};\n"
    "void two() {\n  %s\n  f();\n}\n}\n",
    "php": "<?php\nfunction f() {}\n%s\nclass A {\n  %s\n  function one() {}\n}\n"
    "function two() {\n  %s\n  f();\n}\n",
    "rs": "fn f() {}\n%s\ntrait A {\n  %s\n  fn one() {}\n}\nfn two() {\n  %s\n  f();\n}\n",
}


@pytest.mark.parametrize(
    ("suffix", "statements"),
    [
        ("c", ("_BitInt(9) b;", "int y[] __counted_by(x);", "defer { free(p); }")),
        ("c", ("void g(int a,", "", "")),
        (
            "cpp",
            ("consteval { g(^^int); }", "friend Ts...;", "template for (auto m : a) { [:m:]; }"),
        ),
        ("cpp", ("void g(int a,", "", "")),
        ("cpp", ("", "void g(int a,", "")),
        ("php", ("", "public private(set) static int $y;", "$r = $a |> trim(...);")),
        ("php", ("function g(int $a,", "", "")),
        ("php", ("", "function g(int $a,", "")),
        ("rs", ("impl const T for B {}", "gen fn g() { yield 1; }", "a.match { _ => 1 };")),
        ("rs", ("", "", "g(a,")),
    ],
)
def test_what_follows_is_still_read(make, suffix, statements):
    project = make({f"a.{suffix}": TEMPLATES[suffix] % statements})
    assert project.retrieve("A.one").items[0].id.endswith(f":a.{suffix}:A.one")
    assert [each.id for each in project.refs("function:f").callers] == [f"function:a.{suffix}:two"]
