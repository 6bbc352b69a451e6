import json
import re
from textwrap import dedent

import pytest
from support import run

from context_aware import UsageError

SHOP = """
    --- store.py
    class Base:
        def save(self): ...
    class Disk(Base):
        def save(self):
            flush()
        def load(self):
            self.save()
    class Fast(Disk):
        def save(self): ...
    class Rival:
        def save(self): ...
        def load(self):
            self.save()
    def flush():
        sync()
    def sync(): ...
    --- app.py
    import boto3
    from store import Disk as Drive
    def backup(drive: Drive):
        drive.save()
    def nightly():
        backup(Drive())
        schedule(backup)
    def guess(thing):
        thing.load()
        thing.vanish()
        boto3.client("s3")
    --- tests/test_app.py
    from app import backup
    def test_backup():
        backup(None)
    """


@pytest.fixture
def shop(make):
    return make(SHOP)


def found(references):
    return {(each.id.partition(":")[2], each.line, each.confidence) for each in references}


def test_callers_are_those_of_this_method_and_not_of_its_namesakes(shop):
    assert found(shop.refs("Disk.save").callers) == {
        ("app.py:backup", 4, "exact"),
        ("store.py:Disk.load", 7, "exact"),
    }


def test_a_call_of_an_overridden_method_is_likely(shop):
    assert {each.confidence for each in shop.refs("Fast.save").callers} == {"likely"}


def test_a_match_by_name_is_likely_and_the_rest_is_unresolved(shop):
    reply = shop.refs("guess")
    assert found(reply.callees) == {
        ("store.py:Disk.load", 9, "likely"),
        ("store.py:Rival.load", 9, "likely"),
    }
    assert (reply.unresolved, reply.external) == (("vanish",), ("boto3.client",))


def test_a_function_passed_as_a_value_is_used_and_tests_are_named(shop):
    reply = shop.refs("backup")
    assert {(c.id, c.line) for c in reply.callers if c.path == "app.py"} == {
        ("function:app.py:nightly", 6),
        ("function:app.py:nightly", 7),
    }
    assert found(reply.tests) == {("tests/test_app.py:test_backup", 3, "exact")}
    assert found(reply.importers) == {("tests/test_app.py", 1, "exact")}


def test_depth(shop):
    def depths(references):
        return {each.id.rpartition(":")[2]: each.depth for each in references}

    assert depths(shop.refs("Disk.save", depth=2).callees) == {"flush": 1, "sync": 2}
    assert depths(shop.refs("sync", depth=2).callers) == {"flush": 1, "Disk.save": 2}
    assert depths(shop.refs("Base", depth=2).subtypes) == {"Disk": 1, "Fast": 2}
    assert depths(shop.refs("Fast").supertypes) == {"Disk": 1}


def test_overrides(shop):
    reply = shop.refs("Disk.save")
    assert [each.id for each in reply.supertypes] == ["function:store.py:Base.save"]
    assert [each.id for each in reply.subtypes] == ["function:store.py:Fast.save"]


def test_retrieve_names_the_main_callers(shop):
    (item,) = shop.retrieve("flush").items
    assert found(item.callers) == {("store.py:Disk.save", 5, "exact")}
    assert shop.retrieve("nightly").items[0].callers == ()


def test_a_budget_cuts_the_lists_and_says_so_but_json_is_complete(make):
    callers = "".join(f"def caller_{n}():\n    work()\n" for n in range(900))
    project = make({"a.py": f"def work(): ...\n{callers}"})
    reply = project.refs("work", budget=500)
    assert reply.tokens <= 500
    assert f"left out {900 - len(reply.callers)} callers" in reply.notices[0]
    whole = json.loads(run("refs", "work", "--format", "json", cwd=project.root).stdout)
    assert len(whole["callers"]) == 900


@pytest.mark.parametrize(
    "options",
    [{"depth": 0}, {"depth": 11}, {"id": "."}, {"budget": 5}, {"matching": "("}, {"to": "."}],
)
def test_misuse(shop, options):
    with pytest.raises(UsageError):
        shop.refs(**{"id": "backup", **options})


def test_a_dotted_import_counts_for_the_module_that_it_names(make):
    project = make({"pkg/__init__.py": "", "pkg/url.py": "A = 1\n", "a.py": "import pkg.url\n"})
    assert [each.path for each in project.refs("pkg/url.py").importers] == ["a.py"]


def test_code_that_only_tests_call_is_not_said_to_have_no_callers(make):
    test = "from lib import work\ndef test_work(): work()\n"
    reply = make({"lib.py": "def work(): ...\n", "test_lib.py": test}).refs("work")
    assert "### Tests" in reply.render("markdown") and "None" not in reply.render("markdown")


KINDS = {
    "a.py": """
        class Cart:
            total: int = 0
        def use(cart: Cart) -> list[Cart]:
            cart.total += 1
            print(cart.total == 2)
            cart.total, other = 1, 2
            table = {
                KEY: Cart,
            }
            return Cart()
        """,
    "a.ts": """
        class Cart {
          total = 0 }
        function use(cart: Cart): Array<Cart> {
          cart.total++;
          print(cart.total >= 2);
          cart.total ??= 1;
          const table = [

            Cart];
          return new Cart();
        }
        """,
}


@pytest.mark.parametrize("path", KINDS)
def test_each_use_has_its_line_and_its_kind(make, path):
    source = dedent(KINDS[path]).lstrip()
    project, lines = make({path: source}), source.split("\n")
    uses = project.refs("Cart.total").callers
    assert [(each.line, each.kind) for each in uses] == [(4, "write"), (5, "read"), (6, "write")]
    assert [each.text for each in uses] == [line.strip() for line in lines[3:6]]
    assert [each.kind for each in project.refs("Cart").callers] == ["type", "value", "call"]
    assert 3 not in {each.line for each in project.refs("use").callees}


def test_a_use_is_on_the_line_of_its_name(make):
    app = "from lib import (\n    Query,\n)\nQuery(\n    1\n).where(\n    2\n).run()\n"
    lib = "class Query:\n    def where(self, n) -> 'Query': ...\n    def run(self): ...\n"
    project = make({"lib.py": lib, "app.py": app})
    assert [(each.line, each.text) for each in project.refs("run").callers] == [(8, ").run()")]
    assert [(each.line, each.kind) for each in project.refs("Query").importers] == [(2, "import")]


def test_a_long_line_is_cut_around_the_name(make):
    project = make({"a.py": f"def work(): ...\nx = [{'1, ' * 900}work(), {'2, ' * 900}]\n"})
    (use,) = project.refs("work").callers
    assert "work()" in use.text and len(use.text) < 600


def test_a_call_in_a_function_nested_in_a_test_belongs_to_that_test(make):
    test = "from lib import work\ndef test_it():\n    class A:\n        def b(_): work()\n"
    reply = make({"lib.py": "def work(): ...\n", "test_lib.py": test}).refs("work")
    assert found(reply.tests) == found(reply.callers) == {("test_lib.py:test_it", 4, "exact")}


@pytest.mark.parametrize("format", ["xml", "markdown", "brief"])
def test_there_is_no_empty_section(shop, format):
    text = shop.refs("sync", format=format).render(format).lower()
    assert "sync()" in text
    assert not re.search("callees|importers|supertypes|subtypes|tests|mention|none", text)


MATCHING = {
    "a.py": "def send(x, retry=0): ...\ndef f(y):\n    send(1)\n    send(\n        (2),\n"
    "        retry=3,\n    )\n    retry=4\n    y.mail.send(retry=5)\n    y.mail.send(6)\n",
    "a.ts": "function send(x) {}\nfunction f(y) {\n  send(1);\n  send({\n    a: ')',\n"
    "    retry: 3,\n  });\n  let retry = 4;\n  y.mail.send(retry);\n  if (y.mail.send(6)) {\n"
    "    retry = 7;\n  }\n}\n",
}


@pytest.mark.parametrize("path", MATCHING)
def test_matching_reads_the_whole_statement(make, path):
    project = make({path: MATCHING[path]})
    reply = project.refs("send", matching="retry")
    assert [each.line for each in (*reply.callers, *reply.mentions)] == [4, 9]
    assert reply.notices == ("Lines whose statement matches: 2 of 4.",)
    assert "None found" not in project.refs("send", matching="absent").render("markdown")


def test_matching_chooses_where_a_deeper_walk_goes_on(shop):
    def callers(pattern):
        return {
            (e.id.rpartition(":")[2], e.depth)
            for e in shop.refs("Disk.save", depth=2, matching=pattern).callers
        }

    assert {("backup", 1), ("nightly", 2)} <= callers("drive")
    assert not {("backup", 1), ("nightly", 2)} & callers("self")


def chains(reply):
    return [[each.id.rpartition(":")[2] for each in chain] for chain in reply.paths]


def test_paths_come_shortest_first_and_pass_through_overrides(make):
    project = make(
        """
        --- a.py
        class Step:
            def run(self): ...
        class Last(Step):
            def run(self):
                end()
        def start(step: Step):
            far()
            step.run()
            end()
        def far():
            far()
            farther()
        def farther():
            end(now=True)
        def end(now=False): ...
        """
    )
    reply = project.refs("start", to="end")
    assert chains(reply) == [["end"], ["Last.run", "end"], ["far", "farther", "end"]]
    links = [(each.line, each.confidence, each.text) for each in reply.paths[1]]
    assert links == [(8, "likely", "step.run()"), (5, "exact", "end()")]
    assert len(project.refs("start", to="end", depth=2).paths) == 2
    assert chains(project.refs("start", to="end", matching="now")) == [["far", "farther", "end"]]
    assert "a.py:8~ to Last.run | step.run()" in reply.render("brief")
    back = project.refs("end", to="start")
    assert not back.paths and "the other way" in back.notices[1]


def test_paths_are_few_however_many_there_are(make):
    layers = (
        f"def f{n}_{k}(): f{n + 1}_0(); f{n + 1}_1(); f{n + 1}_2()\n"
        for n in range(12)
        for k in range(3)
    )
    project = make({"a.py": "".join(layers)})
    reply = project.refs("f0_0", to="f9_0")
    assert len(reply.paths) == 10 and "there are more" in reply.notices[0]
    assert "limit" in project.refs("f0_0", to="f11_0").notices[0]


def test_the_command_line_takes_matching_and_to(shop):
    def reply(*arguments):
        return json.loads(run("refs", *arguments, "--format", "json", cwd=shop.root).stdout)

    assert [e["text"] for e in reply("backup", "--matching", "None")["callers"]] == ["backup(None)"]
    assert [e["line"] for e in reply("backup", "--to", "sync")["paths"][0]] == [4, 5, 15]


def test_the_brief_has_each_file_once_and_marks_what_is_not_certain(make):
    project = make(
        """
        --- a.py
        class Cart:
            total = 0
            def clear(self):
                self.total = 0
                return self.total
        class Bill:
            total = 1
        --- b.py
        def show(x):
            return x.total
        """
    )
    assert project.refs("Cart.total", format="brief").render("brief") == dedent(
        """\
        a.py
        2 (definition) total = 0
        Cart.clear
        4 (write) self.total = 0
        5 return self.total

        b.py
        show | 2? return x.total

        (? has the name, but is not linked) 1 line means another symbol of this name."""
    )


def test_a_cut_brief_keeps_places_before_source_and_code_before_comments(make):
    calls = "".join(f"    work(argument_number_{n}, another_argument)\n" for n in range(20))
    files = {f"m{n}.py": f"from lib import work\ndef f():\n{calls}" for n in range(10)}
    project = make(files | {"lib.py": "def work(*a): ...\n" + "# more work to do here\n" * 300})
    reply = project.refs("work", format="brief")
    assert reply.tokens <= 2000 and len(reply.callers) == 200
    assert 0 < sum(bool(each.text) for each in reply.callers) < 200
    assert "mentions in comments and documents (of 300)" in reply.notices[0]
    budget = int(re.search(r"-b --budget (\d+)", reply.notices[0])[1])
    assert not project.refs("work", format="brief", budget=budget).notices


def test_a_field_with_a_rare_name_is_likely_on_a_receiver_of_unknown_type(make):
    source = "import os\nclass A:\n    is_paid = 0\ndef f(x):\n    x.is_paid = 1\n    os.is_paid\n"
    reply = make({"a.py": source}).refs("is_paid")
    assert [(e.line, e.kind, e.confidence) for e in reply.callers] == [(5, "write", "likely")]
    assert [each.line for each in reply.mentions] == [6]
    assert not make({"a.py": source + "class B:\n    is_paid = 0\n"}).refs("A.is_paid").callers


@pytest.mark.parametrize("count", [600, 2100])  # more than a turn; more than stay open
def test_a_name_that_turns_up_late_counts_in_the_files_that_were_read_first(make, count):
    files = {f"m{n:04}.py": "# target\n" for n in range(count)}
    files["a.py"] = "def target(): ...\n"
    files["b.py"] = "# target\nfrom z import other\ndef early():\n    other()\n"
    files["z.py"] = "from a import target as other\n"
    callers = make(files).refs("a.py:target", budget=None).callers
    assert [each.id for each in callers] == ["function:b.py:early"]


def test_lines_are_refused_with_the_id_of_what_holds_them(make):
    project = make({"a.py": "import os\n\n\ndef run():\n    return os\n"})
    for lines, holder in (("a.py:5", "function:a.py:run"), ("a.py:1", "file:a.py")):
        with pytest.raises(UsageError, match=f"what holds it: {holder}$"):
            project.refs(lines)


@pytest.mark.parametrize("suffix", ["ts", "js"])
def test_a_call_of_super_is_a_use_of_the_inherited_constructor(make, suffix):
    project = make(f"""
        --- a.{suffix}
        export class Base {{ constructor(size) {{}} }}
        export class Middle extends Base {{}}
        --- b.{suffix}
        import {{ Middle }} from "./a"
        class Leaf extends Middle {{ constructor() {{ super(1) }} }}
    """)
    (call,) = project.refs("Base.constructor").callers
    assert (call.id, call.confidence) == (f"function:b.{suffix}:Leaf.constructor", "exact")
