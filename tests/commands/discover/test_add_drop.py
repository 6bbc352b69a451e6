import re

import pytest
from support import ids, run
from support.shop import SHOP

from context_aware import IdError, UsageError

CART = """
class Cart:
    def empty(self):
        return "emptied"

    def weigh(self):
        return "weighed"
"""


@pytest.fixture
def shop(make):
    project = make(SHOP)
    (project.root / "cart.py").write_text(CART)
    return project


def test_an_added_item_needs_no_task_and_brings_its_dependencies(shop):
    pack = shop.discover(add="total")
    added = pack.items[-1]
    assert (added.id, added.mode, added.role) == ("function:prices.py:total", "full", "added")
    assert "function:prices.py:rounded" in ids(pack)
    assert "function:prices.py:tax" in ids(shop.discover(add="checkout.py"))


def test_added_items_join_a_task_once(shop):
    pack = shop.discover("send_receipt and total", add=["total", "prices.py:9-10"])
    assert {"function:mail.py:send_receipt", "file:prices.py:9-10"} <= set(ids(pack))
    assert ids(pack).count("function:prices.py:total") == 1


@pytest.mark.parametrize("dropped", ["prices.py", "function:prices.py:total", "prices.py:5-7"])
def test_what_is_dropped_is_nowhere(shop, dropped):
    pack = shop.discover("total is wrong in pay", add="pay", drop=[dropped, "tests"])
    assert "function:prices.py:total" not in ids(pack) + [each.id for each in pack.symbols]
    assert not any(item.path.startswith("tests/") for item in pack.items)
    assert "sum(lines)" not in pack.render()


def test_a_dropped_method_does_not_return_inside_its_class(shop):
    assert "weighed" in shop.discover("Cart").render()
    assert "weighed" not in shop.discover("Cart", drop="Cart.weigh").render()
    shop.discover("Cart", save="job")
    assert "weighed" not in shop.sets.drop("job", "Cart.weigh").render()


def test_the_narrower_choice_wins(shop):
    assert ids(shop.discover(add="total", drop="prices.py"))[-1] == "function:prices.py:total"
    assert "file:mail.py" not in ids(shop.discover(add=".", drop="mail.py"))
    with pytest.raises(UsageError, match="both added and dropped"):
        shop.discover(add="total", drop="function:prices.py:total")


def test_added_items_over_the_budget_are_shortened_and_the_reply_says_so(make):
    body = "".join(f"    value_{n} = {n}\n" for n in range(200))
    project = make({"a.py": f"def one():\n{body}", "b.py": f"def two():\n{body}"})
    pack = project.discover(add=["one", "b.py"], budget=600)
    assert pack.tokens <= 600 and ids(pack) == ["function:a.py:one", "file:b.py"]
    enough = int(re.search(r"added items alone.*--budget (\d+)", pack.notices[0])[1])
    assert {i.mode for i in project.discover(add=["one", "b.py"], budget=enough).items} == {"full"}


def test_bad_requests(shop):
    for option in ("add", "drop"):
        with pytest.raises(IdError, match="nearest"):
            shop.discover("total", **{option: "prices.py:totl"})
    done = run("--root", shop.root, "discover", "--drop", "total")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
