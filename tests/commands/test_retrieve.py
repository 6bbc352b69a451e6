"""`retrieve`: levels of detail, ranges, folders, short ids, errors and budgets."""

import shlex

import pytest
from support import ids, write

from context_aware import IdError, Project, UsageError

SHOP = '''
--- shop/orders.py
from shop.inventory import InventoryService


class OrderProcessor:
    """Process payment orders.

    At length.
    """

    @staticmethod
    def run(order: int) -> bool:
        return InventoryService().reserve(order)
--- shop/inventory.py
LIMIT = 5

class InventoryService:
    def reserve(self, order):
        return order < LIMIT

def run():
    return "inventory"
--- shop/legacy/inventory.py
def count():
    return 0
--- shopping/Cart.java
class Cart {
    Cart() {}
    void add(int count) {}
    void add(String name) {}
}
--- README.md
# Shop
Sells things.
'''
RUN = "function:shop/orders.py:OrderProcessor.run"
PROCESSOR = "class:shop/orders.py:OrderProcessor"
INVENTORY = "class:shop/inventory.py:InventoryService"
ADD = "function:shopping/Cart.java:Cart.add"
LONG = "def long():\n" + "".join(f"    value_{n} = compute({n})\n" for n in range(400))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("shop"), SHOP)
    write(root, {"long.py": LONG, "2024.md": "# Year\n", "wide.txt": "word " * 5000})
    return Project(write(root, {f"many/m{n:02}.py": f"x{n} = {n}\n" for n in range(40)}))


def test_full_is_verbatim_with_decorators(shop):
    (item,) = shop.retrieve(RUN).items
    lines = (shop.root / "shop/orders.py").read_text().splitlines()
    assert (item.start_line, item.end_line, item.text) == (10, 12, "\n".join(lines[9:12]))
    assert (item.kind, item.name, item.mode) == ("function", "OrderProcessor.run", "full")


def test_a_skeleton_has_signatures_first_doc_lines_and_dependencies(shop):
    (item,) = shop.retrieve(PROCESSOR, mode="skeleton").items
    assert "def run(order: int) -> bool" in item.text
    assert "Process payment orders." in item.text
    assert "At length" not in item.text
    assert "reserve" not in item.text
    assert INVENTORY in item.dependencies


def test_list_is_one_line(shop):
    (item,) = shop.retrieve(RUN, mode="list").items
    assert (item.text, item.dependencies) == ("def run(order: int) -> bool", ())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("class:inventory.py:InventoryService", INVENTORY),
        ("class:InventoryService", INVENTORY),
        ("InventoryService", INVENTORY),
        ("shop.inventory.InventoryService", INVENTORY),
        ("function:orders.py:run", RUN),
        ("OrderProcessor.run", RUN),
        ("OrderProcessor.run()", RUN),
        ("shop/orders.py::OrderProcessor::run", RUN),
        ("OrderProcessor::run", RUN),
        ("function:./shop/orders.py:OrderProcessor.run", RUN),
        ("function:shop\\orders.py:OrderProcessor.run", RUN),
        (f" {RUN}\r", RUN),
        ("LIMIT", "variable:shop/inventory.py:LIMIT"),
        ("Cart", "class:shopping/Cart.java:Cart"),
        ("Cart.add(int)", f"{ADD}(int)"),
        ("orders.py", "file:shop/orders.py"),
        (".\\shop\\orders.py", "file:shop/orders.py"),
        ("shop/legacy/../orders.py", "file:shop/orders.py"),
        ("file:2024.md", "file:2024.md"),
    ],
)
def test_short_ids(shop, typed, meant):
    assert ids(shop.retrieve(typed)) == [meant]


def test_an_id_without_its_suffix_gives_all_overloads(shop):
    assert ids(shop.retrieve(ADD)) == [f"{ADD}(int)", f"{ADD}(String)"]


def test_ids_keep_their_order_and_come_once(shop):
    assert ids(shop.retrieve([RUN, INVENTORY, "OrderProcessor.run"])) == [RUN, INVENTORY]


@pytest.mark.parametrize("typed", ["shop", "shop/", "./shop", "file:shop"])
def test_a_folder_gives_its_files(shop, typed):
    paths = ["shop/inventory.py", "shop/legacy/inventory.py", "shop/orders.py"]
    assert [item.path for item in shop.retrieve(typed).items] == paths


@pytest.mark.parametrize(("written", "first", "last"), [("3-4", 3, 4), ("3", 3, 3), ("7-99", 7, 8)])
def test_ranges(shop, written, first, last):
    (item,) = shop.retrieve(f"shop/inventory.py:{written}").items
    lines = (shop.root / "shop/inventory.py").read_text().splitlines()
    assert item.id == f"file:shop/inventory.py:{first}-{last}"
    assert item.text == "\n".join(lines[first - 1 : last])


@pytest.mark.parametrize("written", ["4-3", "0-2", "-3", "3-", "1-2-3", "1-x", "", "9" * 5000])
def test_malformed_ranges(shop, written):
    with pytest.raises(UsageError):
        shop.retrieve(f"orders.py:{written}")


@pytest.mark.parametrize(
    ("written", "lines"),
    [("#L2-L4", (2, 4)), (":L3", (3, 3)), (":3:14", (3, 3)), (":3:1:", (3, 3))],
)
def test_lines_as_links_and_compilers_write_them(shop, written, lines):
    (item,) = shop.retrieve(f"shop/orders.py{written}").items
    assert (item.start_line, item.end_line) == lines


def test_a_range_past_the_end(shop):
    with pytest.raises(IdError, match="has 12 lines"):
        shop.retrieve("orders.py:13-20")


@pytest.mark.parametrize(
    ("typed", "candidates"),
    [
        ("run", {RUN, "function:shop/inventory.py:run"}),
        ("inventory.py", {"file:shop/inventory.py", "file:shop/legacy/inventory.py"}),
    ],
)
def test_an_ambiguous_id_lists_its_candidates(shop, typed, candidates):
    with pytest.raises(IdError, match="ambiguous") as caught:
        shop.retrieve(typed)
    assert set(caught.value.candidates) == candidates
    assert all(each in str(caught.value) for each in candidates)


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("OrderProcesor", PROCESSOR),
        ("function:OrderProcessor", PROCESSOR),
        ("class:shop/moved.py:OrderProcessor", PROCESSOR),
        ("function:shop/orders.py:OrderProcessor.runn", RUN),
        ("shop/order.py", "file:shop/orders.py"),
        ("shop/order.py:1-5", "file:shop/orders.py"),
        ("Cart.add(long)", f"{ADD}(int)"),
    ],
)
def test_an_unknown_id_gets_the_nearest_names(shop, typed, nearest):
    with pytest.raises(IdError, match="unknown id") as caught:
        shop.retrieve(typed)
    assert nearest in caught.value.candidates


def test_a_missing_file_is_not_taken_for_the_name_of_its_suffix(make):
    project = make({"a.py": "def is_py(): ...\ndef run(): ...\n"})
    for typed, nearest in (("nope.py", []), ("Nope.run", ["function:a.py:run"])):
        with pytest.raises(IdError, match="unknown id") as caught:
            project.retrieve(typed)
        assert list(caught.value.candidates) == nearest


@pytest.mark.parametrize(
    "typed",
    [":", "::", "class:", "file:", "(", "#", "*", "a\nb", "\0", "\udce9", "x" * 300, "_", "a:b:c"],
)
def test_nonsense_is_refused_in_one_line(shop, typed):
    with pytest.raises((IdError, UsageError)) as caught:
        shop.retrieve(typed)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("options", [{"ids": []}, {"ids": " "}, {"mode": "all"}, {"budget": 0}])
def test_misuse(shop, options):
    with pytest.raises(UsageError):
        shop.retrieve(**{"ids": RUN, **options})


def test_there_is_no_budget_unless_one_is_given(shop):
    assert shop.retrieve("long").items[0].text == LONG.rstrip()


@pytest.mark.parametrize("typed", ["long", "long.py:1-300"])
def test_what_is_too_long_is_cut_and_marked(shop, typed):
    reply = shop.retrieve(typed, budget=400)
    (item,) = reply.items
    assert 300 < reply.tokens <= 400
    assert (item.mode, item.text.splitlines()[0]) == ("excerpt", "def long():")
    assert item.text.endswith(f"-{item.end_line} left out")


def test_one_long_line_is_cut_and_marked(shop):
    (item,) = shop.retrieve("wide.txt", budget=400).items
    assert item.text.startswith("word word")
    assert item.text.endswith("(line cut)")


def test_what_is_left_out_is_named_with_the_command_that_gets_it(shop):
    reply = shop.retrieve("many", budget=600)
    assert [*ids(reply), *reply.omitted] == ids(shop.retrieve("many"))
    command = shlex.split(reply.notices[-1].split("`")[1])
    assert command == ["context_aware", "retrieve", *reply.omitted[:3]]


def test_a_budget_that_the_whole_reply_fits_cuts_nothing(shop):
    for wanted in (["long"], [RUN, INVENTORY], ["shop"]):
        whole = shop.retrieve(wanted)
        assert shop.retrieve(wanted, budget=whole.tokens + 20) == whole


def test_a_budget_too_small_for_anything_names_one_that_will_do(shop):
    with pytest.raises(UsageError, match="too small") as caught:
        shop.retrieve(RUN, budget=5)
    assert ids(shop.retrieve(RUN, budget=int(str(caught.value).split()[-1]))) == [RUN]


def test_a_closed_project_says_so(shop):
    with Project(shop.root) as project:
        pass
    with pytest.raises(UsageError, match="closed"):
        project.retrieve(RUN)


def test_a_large_folder_comes_without_dependencies_and_says_so(make):
    files = {f"app/m{n}.py": "from base import Base\nclass A(Base): ...\n" for n in range(21)}
    project = make({**files, "base.py": "class Base: ...\n"})
    reply = project.retrieve("app", mode="skeleton")
    assert {(item.dependencies, item.more_dependencies) for item in reply.items} == {((), None)}
    assert "without dependencies" in reply.notices[0]
    assert project.retrieve("app/m0.py").items[0].dependencies == ("class:base.py:Base",)


def test_the_candidates_for_an_ambiguous_range_keep_its_lines(make):
    with pytest.raises(IdError) as caught:
        make({"a/x.py": "A = 1\n", "b/x.py": "B = 1\n"}).retrieve("x.py:1-1")
    assert caught.value.candidates == ("file:a/x.py:1-1", "file:b/x.py:1-1")


def test_a_name_may_end_like_an_overloads_suffix(make):
    project = make({"a.kt": "class T {\n  fun `adds (twice)`() { add() }\n}\n"})
    id_ = "function:a.kt:T.adds_(twice)"
    assert ids(project.retrieve(id_)) == ids(project.retrieve("T.adds_(twice)")) == [id_]
    assert ids(project.query("adds twice", type="function", callers=True)) == [id_]


def test_a_folder_has_none_of_its_neighbours_in_sorted_order(make):
    project = make(dict.fromkeys(["a-b/x", "a.b", "a/x", "a/y/x", "a0", "ab/x"], "text\n"))
    assert ids(project.retrieve("a/", mode="list")) == ["file:a/x", "file:a/y/x"]


def test_a_wrong_suffix_names_only_a_few_candidates(make):
    project = make({f"m{n}.py": "def run(): ...\n" for n in range(11)})
    with pytest.raises(IdError, match=r"m6\.py:run and 3 more$"):
        project.retrieve("run(int)")


def test_a_folder_too_large_for_memory_needs_a_budget(make):
    files = {f"big/{n:02}.txt": "a" + "\n" * 49_000 for n in range(41)}
    project = make(files)
    for call in (
        lambda: project.retrieve("big"),
        lambda: project.discover(add="big"),
        lambda: project.sets.add("work", "big"),
    ):
        with pytest.raises(UsageError, match="over 2,000,000 lines; name a part"):
            call()
    every = [f"file:{path}" for path in files]
    part = project.retrieve("big", budget=900)
    assert part.items and [*ids(part), *part.omitted] == every
    assert ids(project.retrieve("big", mode="list")) == every
    assert ids(project.discover(add="big/00.txt", drop="big")) == every[:1]


def test_in_a_brief_a_name_that_only_tests_share_means_the_source(make):
    project = make({"cart.py": "class Cart: ...\n", "tests/test_a.py": "class Cart: ...\n"})
    reply = project.retrieve("Cart", format="brief")
    assert ids(reply) == ["class:cart.py:Cart"]
    assert reply.notices == ("Outside source, `Cart` is also class:tests/test_a.py:Cart.",)
    with pytest.raises(IdError, match="ambiguous"):
        project.retrieve("Cart")
    (project.root / "shop.py").write_text("class Cart: ...\n")
    with pytest.raises(IdError, match="ambiguous"):
        project.retrieve("Cart", format="brief")


def test_an_unknown_name_may_lie_outside_the_indexed_parts(make):
    project = make({"a/one.py": "def one(): ...\n", "b/two.py": "def two(): ...\n"})
    project.index(project.root / "a")
    with pytest.raises(IdError, match="only `a` is indexed"):
        project.retrieve("two")


@pytest.mark.parametrize("typed", ["long.py", "run", "long.py:1-300"])
def test_what_is_too_long_alone_does_not_advise_the_same_call(make, typed):
    project = make({"long.py": "def run():\n" + "    step()\n" * 400, "a.py": "x = 1\n"})
    (item,) = project.retrieve(typed, budget=400).items
    assert item.remark.endswith("retrieve its parts, by name or by lines")
    assert "retrieve this id" in project.retrieve(["a.py", typed], budget=500).items[1].remark
