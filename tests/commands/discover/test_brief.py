import re

import pytest
from support import commit_all, repository, run

from context_aware import Project

DOC = "".join(f"        Paragraph {n} of a long explanation.\n" for n in range(12))
SHOP = {
    "shop/orders.py": (
        "from shop.ledger import credit\n\n\n"
        "class Order:\n"
        "    def refund(self, lines):\n"
        f'        """Pays back what was charged.\n\n{DOC}        """\n'
        "        total = sum(line.price for line in lines)\n"
        "        credit(total)\n"
        "        return total\n\n"
        "    def weigh(self):\n"
        "        return 1\n"
    ),
    "shop/ledger.py": "def credit(amount):\n    return amount\n",
    "shop/views.py": (
        "from shop.orders import Order\n\n\ndef cancel(order: Order):\n    order.refund([])\n"
    ),
    "templates/cart.html": "<h1>Cart</h1>\n<p>Your basket is empty</p>\n{{ coupon_code }}\n",
    "deploy/app.yaml": "name: shop\nargs: [--dry-run]\ncoupon_code: NONE\n",
    "tests/test_orders.py": (
        "from shop.orders import Order\n\n\ndef test_refund():\n    Order().refund([])\n"
    ),
}


def brief(project, task, **options):
    return project.discover(task, format="brief", **options).render("brief")


def test_one_reply_has_the_function_its_caller_its_callee_and_its_test(make):
    project = make(SHOP)
    done = run("discover", "-b", "Order.refund pays too much", cwd=project.root)
    assert done.stdout == (
        "shop/orders.py\n"
        "Order.refund 5-23\n"
        "5     def refund(self, lines):\n"
        '6         """Pays back what was charged.\n'
        "7-20 …\n"
        "21         total = sum(line.price for line in lines)\n"
        "22         credit(total)\n"
        "23         return total\n"
        "called by shop/views.py:5 cancel; tests/test_orders.py:5 test_refund\n"
        "uses shop/ledger.py:credit\n"
        "\n"
        "confidence: high\n"
    )


@pytest.mark.parametrize(
    ("task", "lines"),
    [
        ("refund must check coupon_code", ["3 {{ coupon_code }}", "3 coupon_code: NONE"]),
        ('refund shows "Your basket is empty"', ["2 <p>Your basket is empty</p>"]),
        ("refund ignores --dry-run", ["2 args: [--dry-run]"]),
    ],
)
def test_rare_text_of_the_task_gets_all_its_lines_in_any_file(make, task, lines):
    text = brief(make(SHOP), task)
    assert set(lines) <= set(text.split("\n"))
    assert "All lines are shown for" in text


def test_text_in_many_places_is_not_called_complete(make):
    pages = {f"templates/p{n}.html": "{{ coupon_code }}\n" for n in range(15)}
    assert "All lines" not in brief(make(SHOP | pages), "refund must check coupon_code")


def test_a_line_that_the_task_quotes_is_never_folded_or_cut(make):
    quoted = "Paragraph 7 of a long explanation."
    assert f"15         {quoted}" in brief(make(SHOP), f"Order.refund is wrong:\n{quoted}")
    steps = [f"    step_{n} = settle_penny({n})\n" for n in range(400)]
    steps[300] = "    raise Overdrawn(account)\n"
    project = make({"a.py": "def settle(account):\n" + "".join(steps)})
    trace = 'Traceback (most recent call last):\n  File "a.py", line 302, in settle\nOverdrawn'
    for evidence in ("raise Overdrawn(account)", trace):
        for format in ("brief", "xml"):
            pack = project.discover(f"settle the penny\n{evidence}", format=format, budget=900)
            (key,) = (item for item in pack.items if item.role == "key")
            assert key.mode == "excerpt" and "    raise Overdrawn(account)" in key.text


def test_a_method_is_shown_sooner_than_its_long_object(make):
    methods = "".join(f"  step{n}() {{\n    return {n}\n  }},\n" for n in range(150))
    code = f"export const cart = {{\n{methods}  applyCoupon() {{\n    return coupon\n  }},\n}}\n"
    text = brief(make({"cart.js": code}), "cart applies the coupon")
    assert "    return coupon" in text and "step7" not in text


def test_when_nothing_matches_well_only_the_wording_changes(make):
    pack = make(SHOP).discover("the bluetooth headset disconnects, a total mess", format="brief")
    assert pack.confidence == "low" and "key" in {item.role for item in pack.items}
    assert "Nothing matches" in pack.render("brief")


def test_every_numbered_line_is_verbatim_and_every_name_can_be_retrieved(make):
    project = make(SHOP)
    checked = 0
    for task in ("refund the total", "credit an amount", "weigh the coupon_code"):
        for block in brief(project, task).split("\n\n")[:-1]:
            path, *lines = block.split("\n")
            for line in lines:
                if source := re.fullmatch(r"(?:\S+ \d+-\d+ \| )?(\d+) (.*)", line):
                    expected = SHOP[path].split("\n")[int(source[1]) - 1]
                    assert source[2] == (expected.strip() if " | " in line else expected)
                    checked += 1
                if named := re.match(r"([A-Za-z]\S*) (\d+)-(\d+)", line):
                    (item,) = project.retrieve(f"{path}:{named[1]}").items
                    assert (item.start_line, item.end_line) == (int(named[2]), int(named[3]))
    assert checked > 10


def test_a_pack_that_was_made_for_xml_also_reads_as_a_brief(make):
    text = make(SHOP).discover("Order.refund pays too much").render("brief")
    assert text.startswith("shop/orders.py\nOrder.refund 5-23")
    assert "Order().refund([])" not in text and "pays too much" not in text


def test_a_brief_of_a_diff_has_the_patch_and_the_changed_function(tmp_path):
    root = repository(tmp_path, SHOP)
    commit_all(root, {"shop/ledger.py": "def credit(amount):\n    return -amount\n"}, "Negate")
    text = Project(root).discover(base="HEAD~1", format="brief").render("brief")
    assert text.count("\nshop/ledger.py\n") == 1
    assert "+    return -amount" in text and "2     return -amount" in text
    assert "uses `credit` at line 22" in text


def test_a_pack_has_five_keys_at_most_and_a_files_items_in_its_order(make):
    code = "".join(f"def tax_rate_{n}(amount):\n    return amount * {n}\n\n\n" for n in range(12))
    pack = make({"tax.py": code}).discover("tax rate amount")
    keys = [item.start_line for item in pack.items if item.role == "key"]
    assert len(keys) == 5 and keys == sorted(keys) and pack.items[-1].role == "key"
    assert [item.mode for item in pack.items if item.role == "candidate"] == ["full"] * 7


def test_a_reason_about_a_file_does_not_justify_its_other_symbols(make):
    pack = make(SHOP).discover("shop/orders.py: refund pays too much")
    assert "Order.refund" in [item.name for item in pack.items]
    assert "Order.weigh" not in [item.name for item in pack.items]


def test_a_pack_leaves_out_overload_stubs_and_outside_names(make):
    code = (
        "from typing import Any, overload\nimport absent\n\n"
        "@overload\ndef parse_price(text: str) -> int: ...\n"
        "@overload\ndef parse_price(text: bytes) -> int: ...\n"
        "def parse_price(text: Any):\n    return absent.number(text)\n"
    )
    (item,) = make({"a.py": code}).discover("parse_price fails on bytes").items
    assert "absent.number" in item.text
    assert (item.dependencies, item.external, item.missing) == ((), (), ())


def test_the_task_stays_whole_while_the_items_give_way(make):
    task = "Order.refund pays too much.\n" + "It happens on every order that we tried. " * 150
    project = make(SHOP)
    tight = project.discover(task, budget=1650)
    assert tight.task == task.strip() and tight.tokens <= 1650
    assert 0 < len(tight.items) < len(project.discover(task).items)
