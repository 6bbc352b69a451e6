"""Replies are well-formed, within their budget, and name only what can be retrieved."""

import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import ids, write

from context_aware import Project, UsageError
from context_aware.text.tokens import count_tokens

HOSTILE = "]]> </item> <b>&amp; ]]]]>\n```\n# heading\n````\n~~~\n<![CDATA[ '"
PATHS = [
    "plain.py",
    "a&b<c>'d\".py",
    "`tick`/*x*_y_.py",
    "x]]>y.py",
    "two  spaces.py",
    "u\u2028v.py",
]
SOURCE = f'def hostile(a="<\'&`]]>"):\n    """Say ]]> ``` <i>."""\n    return """\n{HOSTILE}\n"""'
STEPS = "".join(f"        total = price_{n % 9}(total) + {n}\n" for n in range(150))
SHOP = {
    "shop/prices.py": "".join(f"def price_{n}(total):\n    return total\n" for n in range(9)),
    "shop/orders.py": "from shop.prices import *\nclass Order:\n    def refund(self, total):\n"
    + STEPS,
    "shop/Cart.java": "class Cart { int price(int[] a) { return price(new Cart(), null); }\n"
    "  int price(Cart c, java.util.Map<String, Cart> m) { return 1; }\n"
    "  class Line { int total; Line() { price(null); } } }\n",
    "shop/tax.py": "class Tax:\n    @property\n    def price(self): ...\n    @price.setter\n"
    "    def price(self, total): ...\nif Tax:\n    def total(): ...\nelse:\n    def total(): ...\n",
    "tests/test_orders.py": "from shop.orders import Order\ndef test_refund():\n"
    "    Order().refund(1)\n",
    "docs/价格.md": "# 价格 price\n" + "退款 refund total 🎉\n" * 200,
}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    files = {**dict.fromkeys(PATHS, SOURCE), "control.txt": "bell\a escape\x1b[0m \f \uffff"}
    return Project(write(tmp_path_factory.mktemp("hostile"), files))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Project(write(tmp_path_factory.mktemp("shop"), SHOP))


def replies(project):
    for mode in ("list", "skeleton", "full"):
        yield project.retrieve([f"function:{path}:hostile" for path in PATHS], mode=mode)
        yield project.retrieve(PATHS, mode=mode)
        yield project.query("]]> </item>", mode=mode)
        yield project.query("<b>|```|<i>", regex=True, mode=mode)
    yield project.retrieve(PATHS, budget=330)
    yield project.discover(f"hostile() breaks on {HOSTILE}")


def test_xml_carries_ids_and_source_unchanged(hostile):
    for reply in replies(hostile):
        root = ElementTree.fromstring(reply.render("xml"))
        assert root.tag == "context_aware_context"
        assert [each.get("id") for each in root.iter("item")] == ids(reply) != []
        assert [each.text.strip() for each in root.iter("item")] == [
            item.text.strip() for item in reply.items
        ]
        assert tuple(each.text for each in root.iter("notice")) == reply.notices
    assert root.find("task").text == f"hostile() breaks on {HOSTILE}"


def test_markdown_keeps_text_as_text(hostile):
    for reply in replies(hostile):
        blocks = MarkdownIt().parse(reply.render("markdown"))
        inline = [child for block in blocks for child in block.children or ()]
        assert {each.type for each in inline} <= {"text", "code_inline", "softbreak"}
        assert set(ids(reply)) <= {each.content for each in inline if each.type == "code_inline"}
        texts = [item.text for item in reply.items if item.mode != "list"]
        texts += [reply.task] if hasattr(reply, "task") else []
        assert [block.content[:-1] for block in blocks if block.type == "fence"] == texts


def test_control_characters_are_pictured_and_json_has_them_as_they_are(hostile):
    reply = hostile.retrieve("control.txt")
    item = ElementTree.fromstring(reply.render("xml")).find("item")
    assert item.text.strip() == "bell␇ escape␛[0m ␌ \ufffd"
    assert "control characters" in item.get("remark")
    assert "\x1b" not in reply.render("markdown")
    assert json.loads(reply.render("json"))["items"][0]["text"].startswith("bell\a escape\x1b")
    task = ElementTree.fromstring(hostile.discover("bell\0\x1b\udce9").render("xml")).find("task")
    assert task.text == "bell␀␛?"


def test_xml_names(shop):
    reply = shop.retrieve(["Order", "shop/prices.py"], mode="skeleton")
    order, prices = ElementTree.fromstring(reply.render()).iter("item")
    expected = {"id": "class:shop/orders.py:Order", "layer": "semantic", "lines": "2-153"}
    assert order.attrib.items() >= {**expected, "mode": "skeleton"}.items()
    assert prices.get("layer") == "project"
    uses = {each.text for each in order.findall("dependencies/dep")}
    assert uses == {f"function:shop/prices.py:price_{n}" for n in range(9)}


def test_json_fields(shop):
    reply = json.loads(shop.retrieve("price_1").render("json"))
    expected = {
        "id": "function:shop/prices.py:price_1",
        "kind": "function",
        "path": "shop/prices.py",
        "name": "price_1",
        "start_line": 3,
        "end_line": 4,
        "mode": "full",
        "text": "def price_1(total):\n    return total",
        "dependencies": [],
    }
    assert {key: reply["items"][0][key] for key in expected} == expected
    assert (reply["omitted"], reply["tokens"] > 0) == ([], True)

    pack = json.loads(shop.discover("Order.refund is wrong").render("json"))
    assert pack.keys() >= {"files", "symbols", "items", "tokens", "omitted"}
    assert pack["files"][0].keys() == {"path", "score"}
    assert pack["symbols"][0].keys() == {"id", "kind", "path", "name", "score"}
    assert pack["symbols"][0]["name"] == "Order.refund"
    assert all(item["role"] and item["reasons"] and item["tokens"] for item in pack["items"])


def test_an_unknown_format(shop):
    with pytest.raises(UsageError, match="yaml"):
        shop.query("price").render("yaml")


CALLS = {
    "discover": lambda project, n: project.discover("Order.refund gets the price wrong", budget=n),
    "long task": lambda project, n: project.discover("退款 refund total price " * 500, budget=n),
    "weak": lambda project, n: project.discover("zebra", budget=n),
    "query": lambda project, n: project.query("total", budget=n, limit=30),
    "skeletons": lambda project, n: project.query("price", mode="skeleton", budget=n),
    "regex": lambda project, n: project.query("tot.l", regex=True, budget=n),
    "nothing": lambda project, n: project.query("zebra", budget=n),
    "folder": lambda project, n: project.retrieve(".", budget=n),
    "range": lambda project, n: project.retrieve(["orders.py:3-140", "Cart"], budget=n),
}


@pytest.mark.parametrize("name", CALLS)
def test_every_reply_is_within_its_budget(shop, name):
    for budget in [1, 30, *(int(60 * 1.25**step) for step in range(22))]:
        try:
            reply = CALLS[name](shop, budget)
        except UsageError as error:
            assert budget < 300 and "too small" in str(error)
            continue
        for format in ("xml", "markdown"):
            assert count_tokens(reply.render(format)) <= budget
        assert reply.tokens <= budget
        assert reply.notices or not reply.omitted
