"""Past some size, a look-up takes a shorter way. Its answer has to be the same."""

import pytest

MANY = range(40)
STEPPERS = "class A:\n    def step(self): return B()\nclass B:\n    def step(self): return self\n"


def callers(project, id_):
    return {(each.path, each.line, each.confidence) for each in project.refs(id_).callers}


def lines(template, numbers=MANY):
    return "".join(template.replace("@", str(n)) for n in numbers)


def files(path, template, numbers=MANY):
    return {path.replace("@", str(n)): template.replace("@", str(n)) for n in numbers}


def test_a_local_that_is_set_often_has_only_its_earlier_values(make):
    text = "from lib import *\ndef f():\n    x = B()\n" + "    x = x.step()\n" * 40
    project = make({"lib.py": STEPPERS, "a.py": text + "    x = A()\n    x.step()\n"})
    exact = {("a.py", line, "exact") for line in range(4, 44)}
    assert callers(project, "B.step") == {*exact, ("a.py", 45, "likely")}
    assert callers(project, "A.step") == {("a.py", 45, "likely")}


@pytest.mark.parametrize(
    "text",
    [
        "x = B()\n" * 40 + "x.step()\n",
        "class C:\n    def f(self):\n" + "        self.x = B()\n" * 38 + "        self.x.step()\n",
    ],
    ids=["global", "attribute"],
)
def test_a_variable_that_is_set_often_keeps_its_type(make, text):
    project = make({"lib.py": STEPPERS, "a.py": "from lib import *\n" + text})
    assert callers(project, "B.step") == {("a.py", 42, "exact")}
    assert not callers(project, "A.step")


def test_a_barrel_gives_names_from_any_depth(make):
    project = make(
        files("src/p@.ts", "import { deep } from './inner'\nexport function f@() {}\n")
        | {
            "src/index.ts": "export * from './mid'\n" + lines("export * from './p@'\n"),
            "src/mid.ts": "export * from './inner'\nexport * from './index'\n",
            "src/inner.ts": "export function deep() {}\nfunction g() {}\nexport { g as other }\n",
            "a.ts": "import { f7, deep, other } from './src'\nf7()\ndeep()\nother()\n",
        }
    )
    for line, id_ in enumerate(("f7", "inner.ts:deep", "inner.ts:g"), 2):
        assert callers(project, id_) == {("a.ts", line, "exact")}


def test_the_last_of_many_wildcards_wins_and_brings_submodules(make):
    project = make(
        files("p@.py", "def same(): ...\n", range(20))
        | {"pkg/__init__.py": "", "pkg/sub.py": "def inner(): ...\n"}
        | {"a.py": "from pkg import *\n" + lines("from p@ import *\n", range(20))}
        | {"b.py": "from a import same, sub\nsame()\nsub.inner()\n"}
    )
    assert callers(project, "p19.py:same") == {("b.py", 2, "exact")}
    assert not callers(project, "p18.py:same")
    assert callers(project, "sub.py:inner") == {("b.py", 3, "exact")}


def test_a_guess_among_many_namesakes_is_the_one_that_the_file_names(make):
    user = "from p7 import H7\ndef f(x):\n    x.handle(H7)\n"
    project = make(files("p@.py", "class H@:\n    def handle(self, a): ...\n") | {"z/a.py": user})
    assert callers(project, "H7.handle") == {("z/a.py", 3, "likely")}
    assert not callers(project, "H8.handle")


def test_a_global_name_with_many_definitions_means_the_nearest(make):
    found = files("p@/setup.c", "int setup(void) { return 0; }\n")
    project = make(found | {"p7/sub/main.c": "int f(void) { return setup(); }\n"})
    assert callers(project, "p7/setup.c:setup") == {("p7/sub/main.c", 1, "likely")}
    assert not callers(project, "p8/setup.c:setup")


def test_a_deep_lineage_has_the_nearest_member_and_all_overrides(make):
    text = "class L0:\n    def step(self): ...\n"
    for n in range(1, 70):
        body = "def step(self): ..." if n in (20, 60) else "pass"
        text += f"class L{n}(L{n - 1}):\n    {body}\n"
    project = make({"a.py": text, "b.py": "from a import *\nL50().step()\n"})
    assert callers(project, "L20.step") == {("b.py", 2, "exact")}
    overrides = [each.id for each in project.refs("L0.step").subtypes]
    assert overrides == ["function:a.py:L20.step", "function:a.py:L60.step"]


def test_each_of_many_parts_sees_the_members_of_the_others(make):
    text = "partial class Store { int Step@() { return Step30(); } }\n"
    project = make(files("S@.cs", text))
    assert callers(project, "Store.Step30") == {(f"S{n}.cs", 1, "exact") for n in MANY}


def test_a_visitors_overloads_are_told_apart(make):
    project = make(
        {
            "V.java": "class V {\n" + lines("void on(K@ a) {}\n") + "void on(Object a) {}\n}\n",
            "K.java": lines("class K@ {}\n") + "class Sub extends K7 {}\nclass Other {}\n",
            "U.java": "class U { void f(V v, Sub s, Other o) {\nv.on(s);\nv.on(o);\n} }\n",
        }
    )
    assert callers(project, "V.on(K7)") == {("U.java", 2, "exact")}
    assert callers(project, "V.on(Object)") == {("U.java", 3, "exact")}


def test_a_constructor_is_found_where_no_class_is_named(make):
    text = (
        "class A:\n    def __init__(self): ...\n"
        "    @classmethod\n    def make(cls): return cls()\n"
        "    def copy(self): return self.__class__()\n"
        "class B:\n    kind = A\n    def new(self): return self.kind()\n"
        "    def other(self): return self.new()\n"
    )
    assert {line for _, line, _ in callers(make({"a.py": text}), "A.__init__")} == {4, 5, 8}


def test_a_search_that_mentions_have_stopped_says_so_and_goes_on_with_more_budget(make):
    found = files("n@.txt", "save\n", range(1100)) | {"a.py": "def save(): ...\nsave()\n"}
    project = make(found)
    stopped = project.refs("a.py:save", budget=1000)
    assert "All code was searched for uses" in stopped.notices[0]
    assert len(stopped.callers) == 1
    whole = project.refs("a.py:save", budget=100_000)
    assert (len(whole.mentions), whole.notices) == (1100, ())


def test_mentions_that_cannot_be_shown_are_counted(make):
    project = make({"a.py": "def save(): ...\n", "b.py": "x.save\n" * 700 + "# save\n" * 600})
    (notice,) = project.refs("a.py:save", budget=500).notices
    assert "mentions (of 700)" in notice and "documents (of 600)" in notice


def test_retrieve_says_which_functions_come_without_callers(make):
    project = make({"a.py": lines("def f@(): ...\n")})
    reply = project.retrieve([f"f{n}" for n in range(21)])
    assert [each.callers is None for each in reply.items] == [False] * 20 + [True]
    assert "first 20 functions" in reply.notices[0]
    assert not project.retrieve([f"f{n}" for n in range(20)]).notices


def test_impact_of_many_ids_does_not_spend_its_budget_on_repeating_them(make):
    project = make({"a.py": lines("def f@(): ...\n", range(200))})
    reply = project.impact([f"function:a.py:f{n}" for n in range(200)], budget=500)
    assert reply.changed and "--budget" in reply.notices[-1]


def test_files_that_have_only_the_stem_of_a_name_hide_no_use(make):
    found = files("p@.py", "saving = saved\n", range(310))
    found |= {"a.py": "def save(): ...\n", "y.py": "# save\n", "z.py": "import a\na.save()\n"}
    reply = make(found).refs("a.py:save")
    assert [each.path for each in (*reply.callers, *reply.mentions)] == ["z.py", "y.py"]


def test_a_constructor_with_many_heirs_has_the_mentions_of_each(make):
    text = "class K:\n    def __init__(self): ...\n" + lines("class K@(K): pass\n")
    project = make({"a.py": text, "b.py": "x.K\nx.K3\nx.K39\nx.K399\nx.aK3\n"})
    found = [each.line for each in project.refs("K.__init__").mentions if each.path == "b.py"]
    assert found == [1, 2, 3]
