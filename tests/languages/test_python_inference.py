import pytest
from support.references import check, outline


def users(project, id_):
    return {(each.id.rpartition(":")[2], each.confidence) for each in project.refs(id_).callers}


def test_type_variables_containers_and_descriptors(make):
    check(
        make("""
        --- a.py
        from contextvars import ContextVar
        from typing import Generic, Iterator, Mapping, Self, TypeVar
        T = TypeVar("T", bound="Node")
        V = TypeVar("V")
        class Node:
            def walk(self: T) -> Iterator[T]: ...
            def children(self: T) -> Mapping[str, T]: ...
            def clone(self) -> Self: ...
            def chained(self):
                return self
        class Tree(Node):
            def get(self): ...
        class Box(Generic[V]):
            def __init__(self, item: V):
                self.item = item
            def all(self) -> list[V]: ...
        class TreeBox(Box[Tree]): ...
        class Slot[X]:
            def __get__(self, instance, owner) -> X: ...
        class Holder:
            tree = Slot[Tree]()
        current: ContextVar[Tree] = ContextVar("c")
        def use(tree: Tree, box: TreeBox, other: Box[Node], named: dict[Node, Tree]):
            for node in tree.walk():
                node.get()
                # -> only exact a.py:Tree.get
            for _, child in tree.children().items():
                child.get()
                # -> only exact a.py:Tree.get
            tree.clone().chained().get()
            # -> only exact a.py:Tree.get
            box.item.get()
            # -> only exact a.py:Tree.get
            sorted_trees = sorted(box.all())
            sorted_trees[0].get()
            # -> only exact a.py:Tree.get
            other.item.get()
            # -> none Tree.get
            for key in named:
                key.get()
                # -> none Tree.get
            Holder().tree.get()
            # -> only exact a.py:Tree.get
            current.get().get()
            # -> only exact a.py:Tree.get
            fetch = tree.get
            fetch()
            # -> only exact a.py:Tree.get
        """)
    )


def test_an_attribute_that_methods_set_has_its_users(make):
    project = make("""
        --- a.py
        class Base:
            def __init__(self):
                self.size = 0
        class Child(Base):
            def grow(self):
                self.size = 1
        class Other:
            def __init__(self):
                self.size = 0
        def read(child: Child):
            return child.size
        """)
    assert users(project, "Base.size") == {
        ("Base.__init__", "exact"),
        ("Child.grow", "exact"),
        ("read", "exact"),
    }
    assert "size" not in project.retrieve("class:a.py:Base", mode="skeleton").items[0].text


def test_fixtures_fill_the_parameters_of_tests(make):
    project = make("""
        --- shop.py
        class Basket:
            def add(self): ...
        --- tests/plugin.py
        import pytest
        from shop import Basket
        @pytest.fixture(name="basket")
        def make_basket():
            yield Basket()
        --- tests/conftest.py
        pytest_plugins = ["tests.plugin"]
        --- tests/unit/test_shop.py
        import pytest
        def test_adds(basket):
            basket.add()
        @pytest.mark.parametrize("basket", [set()])
        def test_given(basket):
            basket.add(1)
        def helper(basket):
            basket.add()
        """)
    assert [each.id.rpartition(":")[2] for each in project.refs("Basket.add").tests] == [
        "test_adds"
    ]
    callees = project.refs("test_adds").callees
    assert "function:tests/plugin.py:make_basket" in {each.id for each in callees}


def test_a_long_chain_of_reexports_is_followed(make):
    files = {f"m{n}.py": f"from m{n + 1} import target\n" for n in range(120)}
    files["m120.py"] = "def target(): ...\n"
    files["app.py"] = "from m0 import target\ndef run():\n    target()\n"
    assert users(make(files), "target") == {("run", "exact")}


def test_a_script_that_uv_runs_is_python(make):
    project = make({"tool": "#!/usr/bin/env -S uv run --script\ndef sync(): ...\n"})
    assert outline(project, "tool") == {"function:sync": (2, 2)}


@pytest.mark.parametrize("damage", ["total = f(a, b=", "x = {1: [g(", "if check(a,", "y = (1 +"])
def test_a_statement_left_unfinished_hides_no_definition(make, damage):
    later = "".join(f"def f{n}(a):\n    return g(a)\n" for n in range(10))
    project = make({"a.py": f"def first(a):\n    {damage}\n    return 1\n{later}"})
    assert set(outline(project, "a.py")) == {
        "function:first",
        *(f"function:f{n}" for n in range(10)),
    }
