import pytest


def broken(project):
    return {(each.path, each.line, each.confidence) for each in project.impact().broken}


def test_a_renamed_name_is_found_in_code_templates_settings_and_docs(edited):
    project = edited(
        """
        --- shop.py
        class Order:
            def grand_total(self): ...
        --- views.py
        from shop import Order
        def show(order: Order, other):
            order.grand_total()
            other.grand_total()
            # grand_total was slow
        --- order.html
        <b>{{ order.grand_total }}</b>
        --- settings.yaml
        sort_by: grand_total
        --- docs/orders.md
        Call `grand_total`.
        --- CHANGELOG.md
        Added `grand_total`.
        """,
        ("shop.py", "grand_total", "total"),
    )
    assert broken(project) == {
        ("views.py", 3, "exact"),
        ("views.py", 4, "likely"),
        ("order.html", 1, "likely"),
        ("settings.yaml", 1, "likely"),
        ("docs/orders.md", 1, "likely"),
    }
    first = project.impact().broken[0]
    assert (first.id, first.text) == ("function:views.py:show", "order.grand_total()")


def test_a_removed_method_is_told_from_its_namesakes(edited):
    project = edited(
        """
        --- a.py
        class Order:
            id = 0
            def save(self): ...
        class User:
            def save(self): ...
        def store(order: Order, user: User, anything):
            order.save()
            user.save()
            anything.save()
        """,
        ("a.py", "    def save(self): ...\n", ""),
    )
    assert broken(project) == {("a.py", 6, "exact")}


def test_a_method_that_moves_to_a_base_class_breaks_nothing(edited):
    project = edited(
        {"a.py": "class A:\n    x = 0\nclass B(A):\n    def save_all(self): ...\nB().save_all()\n"},
        ("a.py", "    def save_all(self): ...\n", "    y = 0\n"),
        ("a.py", "    x = 0\n", "    def save_all(self): ...\n"),
    )
    assert broken(project) == set()


CALLS = """from lib import send, Mail
send(1)
send(1, urgent=True)
send(
    f(1, 2), "a, b"
)
send(*rest)
Mail(1)
"""


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("to, urgent=False", "to, urgent=False, copy=None", set()),
        ("to, urgent=False", "to, urgent", {2}),
        ("to, urgent=False", "to, quick=False", {3}),
        ("to, urgent=False", "to, *, urgent=False", {4}),
        ("to, urgent=False", "to, *rest, **options", set()),
        ("to, urgent=False", "\n    to,\n    body,\n    urgent=False,\n", {2, 3}),
        ("self, to", "self, to, body", {8}),
    ],
)
def test_calls_that_no_longer_fit(edited, old, new, lines):
    lib = "def send(to, urgent=False):\n    pass\nclass Mail:\n    def __init__(self, to): ...\n"
    project = edited({"lib.py": lib, "use.py": CALLS}, ("lib.py", old, new))
    assert broken(project) == {("use.py", line, "exact") for line in lines}


@pytest.mark.parametrize(
    ("path", "text", "more"),
    [
        ("a.go", "package a\nfunc send(to int) {}\nfunc f() { send(1) }\n", ", b int"),
        ("a.ts", "\nfunction send(to: Map<A, B>) {}\nfunction f() { send(1) }\n", ", b: number"),
        ("A.java", "class A {\nvoid send(int to) {}\nvoid f() { send(1); }\n}\n", ", int b"),
        ("A.cs", "class A {\nvoid send(int to) {}\nvoid f() { send(1); }\n}\n", ", int b"),
        ("a.rs", "\nfn send(to: i32) {}\nfn f() { send(1); }\n", ", b: i32"),
        ("a.kt", "\nfun send(to: Int) {}\nfun f() { send(1) }\n", ", b: Int"),
        ("a.php", "<?php\nfunction send($to) {}\nfunction f() { send(1); }\n", ", $b"),
        ("a.rb", "\ndef post(to) end\ndef f() post(1) end\n", ", b:"),
    ],
)
def test_a_new_parameter_in_other_languages(edited, path, text, more):
    declared = text.split("\n")[1].partition(")")[0]
    project = edited({path: text}, (path, declared, declared + more))
    assert [(each.line, each.reason[-17:]) for each in project.impact().broken] == [
        (3, "does not pass `b`")
    ]


def test_a_constructor_and_an_overload_in_java(edited):
    text = "class A {\nA(int a) {}\nvoid go(int a) {}\nvoid go() {}\n}\n"
    use = "class B { void f(A a) {\nnew A(1);\na.go();\na.go(1);\n} }\n"
    edits = [("A.java", f"{name}(int a", f"{name}(int a, int b") for name in ("A", "go")]
    project = edited({"A.java": text, "B.java": use}, *edits)
    assert [each[:2] for each in sorted(broken(project))] == [("B.java", 2), ("B.java", 4)]


def test_a_parameter_that_is_removed_from_its_own_line(edited):
    text = "def send(\n    to,\n    body,\n):\n    pass\nsend(1, 2)\n"
    assert broken(edited({"a.py": text}, ("a.py", "    body,\n", ""))) == {("a.py", 5, "exact")}


@pytest.mark.parametrize(
    ("path", "text", "new", "confidence"),
    [
        (
            "a.py",
            "class Store(ABC):\n    x = 0 #@\nclass Disk(Store): ...\n"
            "class Net(Store):\n    def drop(self): ...\n",
            "\n    @abstractmethod\n    def drop(self): ...",
            "exact",
        ),
        (
            "A.java",
            "interface Store {\n#@\n}\nclass Disk implements Store {}\n"
            "abstract class Half implements Store {}\n"
            "class Net implements Store { public void drop() {} }\n",
            "void drop();",
            "exact",
        ),
        (
            "a.go",
            "package a\ntype Store interface {\n\tGet()\n#@\n}\ntype Disk struct{}\n"
            "func (Disk) Get() {}\ntype Other struct{}\n",
            "\tDrop()",
            "likely",
        ),
    ],
)
def test_an_implementation_that_lacks_a_new_abstract_method(edited, path, text, new, confidence):
    project = edited({path: text.replace("#@", "// @" * (path != "a.py") or "#@")})
    (project.root / path).write_text(text.replace("#@", new))
    assert [(e.id, e.confidence) for e in project.impact().broken] == [
        (f"class:{path}:Disk", confidence)
    ]


def test_an_override_with_the_former_parameters(edited):
    text = "class A:\n    def run(self): ...\nclass B(A):\n    def run(self): ...\n"
    text += "class C(A):\n    def run(self, *rest): ...\n"
    project = edited({"a.py": text}, ("a.py", "run(self)", "run(self, now)"))
    assert broken(project) == {("a.py", 4, "likely")}
