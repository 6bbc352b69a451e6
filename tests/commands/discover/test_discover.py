import json
import math
import re

import pytest
from support import ids, run, write

from context_aware import UsageError

SHOP = """
    --- shop/__init__.py
    --- shop/orders.py
    from shop.inventory import InventoryService
    from shop.pricing import discounted


    class OrderProcessor:
        '''Process payment orders.'''

        def __init__(self, stock: InventoryService):
            self.stock = stock

        def run(self, order):
            self.stock.reserve(order.items)
            return discounted(order.total, order.coupon)

        def refund(self, order):
            if not order.is_paid:
                raise ValueError("only a paid order can be given back")
            self.stock.release(order.items)
            return order.total
    --- shop/inventory.py
    class InventoryService:
        def reserve(self, items):
            return "hidden body one"

        def release(self, items):
            '''Puts items on the shelf again.'''
            return "hidden body two"
    --- shop/pricing.py
    def discounted(total, coupon):
        return total - coupon.amount
    --- shop/accounts.py
    import hashlib


    def hash_password(password, salt):
        return hashlib.scrypt(password, salt=salt)


    def greet(user):
        return f"Hello {user}"
    --- tests/test_orders.py
    from shop.orders import OrderProcessor


    def test_refund_gives_the_total(order, stock):
        assert OrderProcessor(stock).refund(order) == order.total


    def test_shipping_label_retries(order):
        assert order.label
    --- docs/install.md
    # Installing
    Unpack the archive on a Raspberry Pi.
    --- deploy/compose.yaml
    services: {cache: {image: redis, restart: always}}
    """
REFUND = "function:shop/orders.py:OrderProcessor.refund"


@pytest.fixture
def shop(make):
    return make(SHOP)


def by_role(pack, role):
    return [item for item in pack.items if item.role == role]


def test_the_key_comes_whole_and_last_after_its_support(shop):
    pack = shop.discover("OrderProcessor.refund ignores the coupon")
    key = pack.items[-1]
    assert (key.id, key.mode, key.enclosing) == (REFUND, "full", "class OrderProcessor")
    assert key.text.endswith("return order.total")
    assert "function:shop/inventory.py:InventoryService.release" in key.dependencies
    assert all(item.reasons for item in pack.items)
    roles = [item.role for item in pack.items]
    assert roles == sorted(roles, key=["candidate", "dependency", "test", "key"].index)
    assert pack.render().rindex("<task>") > pack.render().rindex("</item>")


def test_dependencies_are_skeletons(shop):
    support = "\n".join(i.text for i in by_role(shop.discover("refund"), "dependency"))
    assert "def release(self, items): '''Puts" in support.replace('"', "'")
    assert "hidden body" not in support


def test_the_covering_test_is_packed(shop):
    (test,) = by_role(shop.discover("OrderProcessor.refund ignores the coupon"), "test")
    assert test.id == "function:tests/test_orders.py:test_refund_gives_the_total"
    assert test.reasons == ("uses `OrderProcessor.refund`",)


@pytest.mark.parametrize(
    ("task", "wanted"),
    [
        ("where are passwords hashed?", "function:shop/accounts.py:hash_password"),
        ("OrderProcessor", "class:shop/orders.py:OrderProcessor"),
        ("greet", "function:shop/accounts.py:greet"),
        ("It says: only a paid order can be given back", REFUND),
        (
            'Boom\nTraceback (most recent call last):\n  File "/srv/shop/pricing.py", line 2, in'
            " discounted\nAttributeError",
            "function:shop/pricing.py:discounted",
        ),
        (
            "the shipping label test is flaky",
            "function:tests/test_orders.py:test_shipping_label_retries",
        ),
        ("docs: say how to install on a Raspberry Pi", "file:docs/install.md"),
        ("redis should not always restart", "file:deploy/compose.yaml"),
    ],
)
def test_kinds_of_task(shop, task, wanted):
    assert shop.discover(task).items[-1].id == wanted


def test_a_failing_test_comes_with_the_source_that_it_tests(shop):
    keys = by_role(shop.discover("test_refund_gives_the_total fails"), "key")
    assert keys[-1].name == "test_refund_gives_the_total"
    assert REFUND in [item.id for item in keys]


def test_naming_a_class_does_not_name_its_constructor(make):
    project = make("""
        --- Producer.java
        class Producer {
            Producer(Pool pool) { this.pool = pool; pool.open(); pool.block(); check(pool); }
            void flush() { pool.block(); }
        }
        """)
    assert project.discover("Producer blocks in flush").symbols[0].name == "Producer.flush"


def test_a_task_about_the_docs_packs_the_best_page_beside_the_code(shop):
    write(shop.root, {"docs/money.md": "# Money\nOne can get a refund.\n"})
    keys = by_role(shop.discover("update the docs on OrderProcessor.refund"), "key")
    assert {"file:docs/money.md", REFUND} <= {item.id for item in keys}


def test_a_line_that_the_task_names_counts_for_its_own_function_alone(shop):
    pack = shop.discover("orders go wrong at shop/orders.py:13", explain=True)
    named = [each.name for each in pack.symbols if "has a named line" in each.signals]
    assert named == ["OrderProcessor.run"]


def test_the_best_file_gives_the_best_key_also_if_it_has_no_symbols(make):
    code = {f"m{n}.py": f"def add_{n}(python): return python.version(3, 14)\n" for n in range(20)}
    pack = make({**code, "tox.ini": "[tox]\nenvlist = py313\n"}).discover("add 3.14 to tox.ini")
    assert pack.files[0].path == pack.items[-1].path == "tox.ini"


def test_a_pasted_log_does_not_drown_the_title(shop):
    log = "\n".join(f"12:00:{n} reserve items stock release shelf" for n in range(900))
    pack = shop.discover(f"Hash passwords with a longer salt\n```\n{log}\n```")
    assert pack.symbols[0].name == "hash_password"
    assert "the middle of the task is left out" in pack.task and pack.task.endswith("shelf\n```")
    assert "The task alone fills the budget" in pack.notices[0]


def test_a_task_that_nothing_matches_is_not_padded(shop):
    pack = shop.discover("the bluetooth headset disconnects in a tunnel, a total mess")
    assert "Nothing matches" in pack.notices[0]
    assert pack.confidence == "low" and pack.tokens < 1000


def test_a_task_that_matches_in_part_says_so(shop):
    pack = shop.discover("scrypt salt hashlib parameters on a tiny microcontroller")
    assert pack.items[-1].name == "hash_password"
    assert "guesses" in pack.notices[0]
    assert shop.discover("scrypt salt").notices == ()


def test_a_bundle_gives_way_to_its_sources_unless_it_is_named(make):
    parts = {
        f"lib/{name}.js": f"function {name}Open() {{ retry() }}\nfunction {name}Close() {{}}\n"
        for name in ("socket", "cookie", "stream")
    }
    project = make({**parts, "out/all.js": "".join(parts.values()) + "retry()\n" * 1000})
    assert {each.path for each in project.discover("retry on open").files} == set(parts)
    assert project.discover("out/all.js: retry on open").files[0].path == "out/all.js"


def test_a_long_function_is_cut_to_its_relevant_lines(make):
    filler = "".join(f"    step_{n} = compute({n})\n" for n in range(600))
    project = make({"a.py": f"def settle():\n{filler}    round_the_penny()\n{filler}"})
    pack = project.discover("settle must round the penny", budget=900)
    (item,) = pack.items
    assert (item.mode, item.text.split("\n")[0]) == ("excerpt", "def settle():")
    assert "round_the_penny()" in item.text
    assert "left out" in item.text
    assert "retrieve" in item.remark
    assert pack.tokens <= 900


def test_what_the_budget_left_out_is_named(make):
    body = "".join(f"    rate_{n} = tax_rate({n})\n" for n in range(25))
    project = make({f"{name}.py": f"def tax_{name}():\n{body}" for name in "abcdef"})
    pack = project.discover("tax rate", budget=1200)
    whole = {item.id for item in pack.items if item.mode != "list"}
    assert pack.omitted
    assert len(whole | set(pack.omitted)) == len(whole) + len(pack.omitted) == 6
    assert pack.omitted[0] in pack.notices[0]
    with pytest.raises(UsageError, match="too small"):
        project.discover("the tax rate is wrong", budget=20)


def test_the_same_files_give_the_same_pack(shop, make):
    task = "refunds ignore the discount"
    assert ids(shop.discover(task))
    assert shop.discover(task) == make(SHOP).discover(task)


def test_explain_gives_the_parts_of_each_score(shop):
    done = run("discover", "--explain", "--format", "json", "refund an order", cwd=shop.root)
    pack = json.loads(done.stdout)
    for first, second in (pack["files"][:2], pack["symbols"][:2]):
        lead = sum(first["signals"].values()) - sum(second["signals"].values())
        assert lead == pytest.approx(math.log(first["score"] / second["score"]), abs=0.02)
    assert "% " in shop.discover("refund an order", explain=True).render().replace("%,", "% ")
    assert shop.discover("refund an order").files[0].signals is None


def test_the_used_members_of_a_class_are_one_item(make):
    members = "".join(f"    def step_{n}(self, amount, currency): return {n}\n" for n in range(40))
    project = make(
        {
            "ledger.py": f"class Ledger:\n{members}",
            "pay.py": "import ledger\ndef settle(it: ledger.Ledger):\n    it.step_3(it.step_7())\n",
        }
    )
    (item,) = by_role(project.discover("settle"), "dependency")
    assert item.id == "class:ledger.py:Ledger"
    assert re.findall(r"step_\d+|\d+ more", item.text) == ["step_3", "step_7", "38 more"]


@pytest.mark.parametrize("budget", [20, 60, 100])
def test_the_budget_that_an_error_asks_for_is_enough(make, budget):
    project, task = make(SHOP), "the orders ignore the discounted price " * 8
    with pytest.raises(UsageError, match="too small") as caught:
        project.discover(task, budget=budget)
    assert project.discover(task, budget=int(str(caught.value).split()[-1])).items


def test_the_number_of_an_issue_does_not_hide_the_code(shop):
    assert shop.discover("Hash passwords (closes #2034) (#2065)").items[-1].mode == "full"


def test_a_constructor_is_shown_only_if_the_class_is_called(make):
    methods = "".join(f"    def step_{n}(self, first, second): ...\n" for n in range(20))
    project = make(
        {
            "mill.py": "class Mill:\n    def __init__(self, wheels): ...\n" + methods,
            "use.py": "from mill import Mill\n\n"
            "def grind_barley(mill: Mill) -> Mill:\n    return mill.step_3(1, 2)\n\n"
            "def rebuild_after_flood():\n    return Mill(2).step_3(1, 2)\n",
        }
    )

    def support(task):
        return "".join(i.text for i in project.discover(task).items if i.path == "mill.py")

    assert "step_3" in support("grind_barley") and "wheels" not in support("grind_barley")
    assert "wheels" in support("rebuild_after_flood")
