import pytest
from support.references import check, outline


def test_references(make):
    check(
        make("""
        --- src/shop/__init__.py
        from .stock import Stock as Inventory
        from .orders import *
        from . import stock
        --- src/shop/json.py
        def dumps(value): ...
        --- src/shop/stock.py
        from shop import orders
        class Stock:
            def get(self, key): ...
            def save(self): ...
            def copy(self):
                clone = self.__class__()
                return clone
            def __enter__(self):
                return self
        --- src/shop/orders.py
        from shop.stock import Stock
        def save(order): ...
        class Base:
            def check(self): ...
        class Order(Base):
            def __init__(self, stock: "Stock | None" = None):
                self.stock = stock or Stock()
            @property
            def shelf(self) -> Stock: ...
            def check(self):
                super().check()
                # -> only exact src/shop/orders.py:Base.check
            def save(self):
                save(self)
                # -> only exact src/shop/orders.py:save
                self.stock.save()
                # -> only exact src/shop/stock.py:Stock.save
                self.shelf.get(1)
                # -> exact src/shop/stock.py:Stock.get
        --- app.py
        import json
        import re
        import shop.stock as st
        from shop import Inventory, Order, save
        def run(order: Order, many: list[Inventory], anything):
            order.save()
            # -> only exact src/shop/orders.py:Order.save
            Inventory().copy().save()
            # -> only exact src/shop/stock.py:Stock.save
            Order()
            # -> exact src/shop/orders.py:Order.__init__
            for each in many:
                each.save()
                # -> only exact src/shop/stock.py:Stock.save
            with st.Stock() as opened:
                opened.get(1)
                # -> exact src/shop/stock.py:Stock.get
            map(save, many)
            # -> exact src/shop/orders.py:save
            prices = {}
            prices.get(1)
            # -> none Stock.get
            re.compile("a").check()
            # -> none check
            json.dumps(1)
            # -> none dumps
            anything.check()
            # -> only likely src/shop/orders.py:Base.check
        def shadowed(save):
            save()
            # -> none save
        def either(flag):
            thing = Order() if flag else Inventory()
            thing.save()
            # -> likely src/shop/orders.py:Order.save
            # -> likely src/shop/stock.py:Stock.save
        """)
    )


def test_every_form_of_definition_has_an_id_of_its_own(make):
    project = make("""
        --- a.py
        LIMIT = 3
        @decorated(1)
        async def fetch():
            pass
        if LIMIT:
            def pick(): pass
        else:
            def pick(): pass
        class Box:
            size: int
            @property
            def value(self): pass
            @value.setter
            def value(self, new): pass
        def outer():
            def inner():
                pass
        """)
    assert outline(project, "a.py") == {
        "variable:LIMIT": (1, 1),
        "function:fetch": (2, 4),
        "function:pick#1": (6, 6),
        "function:pick#2": (8, 8),
        "class:Box": (9, 14),
        "variable:Box.size": (10, 10),
        "function:Box.value()": (11, 12),
        "function:Box.value(new)": (13, 14),
        "function:outer": (15, 17),
    }
    (inner,) = project.retrieve("function:a.py:outer.inner").items
    assert (inner.start_line, inner.end_line) == (16, 17)


def test_skeletons_have_lines_signatures_and_first_doc_lines_and_no_body(make):
    project = make('''
        --- a.py
        """Shop things."""
        LIMIT = compute(3)
        class Cart(Base):
            """A cart.

            With more to say.
            """
            key = lambda self: secret_one()
            def total(
                self,  # the cart
                tax: float = 0.2,
            ) -> int:
                return secret_two()
        def one(): return secret_three()
        ''')
    file, cart = project.retrieve(["a.py", "Cart"], mode="skeleton").items
    assert cart.text == (
        '3 class Cart(Base): """A cart."""\n'
        "8\tkey = ...\n"
        "9\tdef total(self, tax: float = 0.2) -> int: ..."
    )
    assert file.text == (
        '"""Shop things."""\n'
        "2 LIMIT\n"
        '3 class Cart(Base): """A cart."""\n'
        "9\tdef total(self, tax: float = 0.2) -> int:\n"
        "14 def one():"
    )


@pytest.mark.parametrize(
    "damage",
    [
        "    def broken(self:\n        pass\n",
        "    def broken(self):\n        call(1, [2\n",
        "    def broken(self)\n        pass\n",
        "    def broken(self):\n        text = 'open\n",
        "    def broken(self):\n<<<<<<< HEAD\n        a = 1\n=======\n        a = 2\n>>>>>>> b\n",
    ],
)
def test_damage_in_mid_file_hides_no_other_definition(make, damage):
    before = "class Box:\n    def first(self):\n        return 1\n"
    after = "    def last(self):\n        return 2\ndef free():\n    return 3\n"
    project = make({"a.py": before + damage + after})
    found = outline(project, "a.py")
    last = (before + damage).count("\n") + 1
    assert found["function:Box.first"] == (2, 3)
    assert found["function:Box.last"] == (last, last + 1)
    assert found["function:free"] == (last + 2, last + 3)
    (problem,) = project.status().skipped
    assert problem.path == "a.py"
    assert problem.reason.startswith("parsed in part")


def test_a_package_that_imports_its_own_module_by_its_full_name(make):
    check(
        make("""
        --- shop/__init__.py
        from shop import signals
        --- shop/signals.py
        def send(): ...
        --- app.py
        from shop import signals
        class Other:
            def handler(self): ...
        class App:
            def __init__(self, handler):
                self.handler = handler
            def run(self):
                signals.send()
                # -> exact shop/signals.py:send
                self.handler()
                # -> none Other.handler
        """)
    )
