"""`map`: manifests, the tree, central symbols, zooming, a focus, budgets and errors."""

import json
import re
import shlex
from xml.etree import ElementTree

import pytest
from support import ids, run, write

from context_aware import IdError, UsageError
from context_aware.text.tokens import count_tokens

SHOP = '''
--- README.md
# Shop

[![build](https://example.invalid/b.svg)](https://example.invalid)

Sells [things](https://example.invalid) to people.

More.
--- pyproject.toml
[project]
name = "shop"
dependencies = ["click>=8"]
--- shop/__init__.py
--- shop/__main__.py
from shop.web.views import show
--- shop/core/__init__.py
"""What all parts share."""
--- shop/core/money.py
class Money:
    def add(self, other): ...

def rounded(amount): ...
--- shop/orders/cart.py
from shop.core.money import Money

class Cart:
    def total(self):
        return Money()
--- shop/web/views.py
from shop.core import money
from shop.orders.cart import Cart

def show():
    return Cart().total(), money.Money()
--- tests/test_cart.py
from shop.orders.cart import Cart

def test_total():
    Cart().total()
--- .env
PASSWORD=1
'''
MONEY = "class:shop/core/money.py:Money"
CART = "class:shop/orders/cart.py:Cart"


def item(reply, id):
    return next(each for each in reply.items if each.id == id)


def line(reply, name):
    tree = next(each for each in reply.items if re.match(r"\d+ files?, ", each.text))
    return next(each for each in tree.text.split("\n") if each.strip().startswith(f"{name} "))


def many_packages(count, files_each=3):
    return {
        f"app/part{p}/unit{f}.py": f"from app.part0.unit0 import Unit0\n\nclass Unit{p * 100 + f}:"
        "\n    base = Unit0\n"
        for p in range(count)
        for f in range(files_each)
    }


def test_says_what_the_project_is(make):
    reply = make(SHOP).map()
    assert item(reply, "file:README.md").text == "Shop: Sells things to people."
    assert item(reply, "file:pyproject.toml").text == "shop\ndependencies: click"
    assert "entry points: shop/__main__.py" in item(reply, "file:.").text
    assert (reply.omitted, reply.notices) == ((), ())
    assert ".env" not in reply.render()


def test_folders_have_size_role_and_dependencies(make):
    reply = make(SHOP).map()
    assert line(reply, "core/") == '\tcore/ 2 files, 5 lines "What all parts share."'
    assert line(reply, "orders/").endswith("lines -> core")
    assert line(reply, "web/").endswith("lines -> core, orders")
    assert line(reply, "tests/") == "tests/ 1 file, 4 lines, test"


def test_the_most_used_symbol_comes_first(make):
    symbols = [each for each in make(SHOP).map().items if each.kind != "file"]
    assert (symbols[0].id, symbols[0].reasons) == (MONEY, ("used in 2 files",))
    assert not any(each.name == "rounded" for each in symbols)


def test_every_id_can_be_retrieved(make):
    project = make(SHOP)
    for reply in (project.map(), project.map("shop/web"), project.map(budget=300)):
        for each in (*ids(reply), *reply.omitted):
            assert project.retrieve(each, mode="list").items


def test_zooming_in_shows_both_directions(make):
    project = make(SHOP)
    reply = project.map("shop/orders")
    assert ids(reply) == ["file:shop/orders", CART]
    assert "uses: shop/core\nused by: shop/web\ncart.py 5 lines" in reply.items[0].text
    for spelling in ("file:shop/orders", "./shop/orders/", project.root / "shop" / "orders"):
        assert project.map(spelling) == reply
    assert project.map(".") == project.map()


def test_zooming_into_a_file_gives_its_skeleton(make):
    (only,) = make(SHOP).map("shop/orders/cart.py").items
    assert "def total(self)" in only.text
    assert only.dependencies == (MONEY,)


def test_chains_collapse_and_packages_count_without_imports(make):
    base = "lib/src/main/java/org/shop"
    reply = make(
        {
            "lib/pom.xml": "<project><artifactId>lib</artifactId></project>",
            f"{base}/core/Money.java": "package org.shop.core;\npublic class Money {}\n",
            f"{base}/core/Tax.java": "package org.shop.core;\nclass Tax { Money due; }\n",
            f"{base}/web/Page.java": "package org.shop.web;\nimport org.shop.core.*;\n"
            "class Page { Money price; public static void main(String[] a) {} }\n",
            "lib/src/test/java/org/shop/TaxTest.java": "class TaxTest {}\n",
        }
    ).map()
    assert line(reply, "src/main/java/org/shop/")
    assert line(reply, "web/").endswith("-> core")
    assert item(reply, f"class:{base}/core/Money.java:Money").reasons == ("used in 2 files",)
    assert f"entry points: {base}/web/Page.java" in item(reply, "file:.").text
    assert item(reply, "file:lib/pom.xml").text == "lib"


def test_go_packages(make):
    reply = make("""
        --- go.mod
        module example.invalid/shop
        --- main.go
        package main
        import "example.invalid/shop/store"
        func main() { store.Open() }
        --- store/store.go
        package store
        func Open() {}
    """).map()
    assert line(reply, "./") == "./ -> store"
    assert "function:store/store.go:Open" in ids(reply)


def test_the_budget_goes_to_source(make):
    files = many_packages(6)
    files |= {f"tests/t{n}/test_it.py": "x = 1\n" * 20 for n in range(20)}
    files |= {f"locale/l{n}/app.po": "msgid ''\n" * 500 for n in range(30)}
    project = make(files)
    text = item(project.map(budget=700), "file:.").text
    assert all(f"part{n}/" in text for n in range(6))
    assert "t1/" not in text.replace("part1/", "")
    assert "l1/" not in text
    assert line(project.map("tests"), "t1/")


MANIFESTS = {
    "pyproject.toml": (
        '[project]\nname = "a"\ndescription = "Does b."\n'
        'dependencies = ["c[x]>=1; os_name==\'nt\'"]\n[project.scripts]\nd = "a:main"\n'
        '[dependency-groups]\ndev = ["e", {include-group = "f"}]\n',
        "a: Does b.\nentry points: d = a:main\ndependencies: c\ndev or optional: e",
    ),
    "setup.cfg": (
        "[metadata]\nname = a\ndescription = 100% b\n[options]\ninstall_requires =\n  c>=1\n  d\n"
        "[options.entry_points]\nconsole_scripts =\n  e = a:main\n",
        "a: 100% b\nentry points: e = a:main\ndependencies: c, d",
    ),
    "setup.py": (
        "NEEDS = ['c>=1']\nsetup(name='a', install_requires=NEEDS, extras_require={'x': ['d']},\n"
        "  entry_points={'console_scripts': ['e=a:main']})\n",
        "a\nentry points: e=a:main\ndependencies: c\ndev or optional: d",
    ),
    "requirements.txt": (
        "a==1  # why\n# b\n-r more.txt\nc @ https://user:word@example.invalid/c.zip\n",
        "dependencies: a, c",
    ),
    "package.json": (
        '{"name": "a", "bin": "cli.js", "dependencies": {"b": "1"},\n'
        '"devDependencies": {"c": "1"}, "workspaces": ["d/*"], "scripts": {"test": "e"}}',
        "a\nentry points: a = cli.js\ndependencies: b\nmodules: d/*\ndev or optional: c"
        "\nscripts: test",
    ),
    "composer.json": ('{"name": "a/b", "require": {"c/d": "^1"}}', "a/b\ndependencies: c/d"),
    "pom.xml": (
        '<?xml version="1.0" encoding="UTF-8"?>\n<project xmlns="urn:pom">'
        "<parent><artifactId>p</artifactId></parent><artifactId>a</artifactId><dependencies>\n"
        "<dependency><groupId>b</groupId><artifactId>c</artifactId></dependency>\n"
        "<dependency><artifactId>d</artifactId><scope>test</scope></dependency>\n"
        "</dependencies></project>",
        "a\ndependencies: b:c\ndev or optional: d",
    ),
    "build.gradle.kts": (
        'dependencies {\n  implementation("a:b:1")\n  // api("x:y:1")\n'
        '  testImplementation(libs.c)\n}\napplication {\n  mainClass.set("d.Main")\n}\n',
        "entry points: d.Main\ndependencies: a:b\ndev or optional: c",
    ),
    "settings.gradle": (
        "rootProject.name = 'a'\ninclude ':b',\n  'c:d'\n",
        "a\nmodules: b, c:d",
    ),
    "go.mod": (
        "module a/b\n\nrequire c/d v1.0.0\nrequire (\n\te/f v1.0.0\n\tg/h v1.0.0 // indirect\n)\n"
        "exclude (\n\ti/j v1.0.0\n)\n",
        "a/b\ndependencies: c/d, e/f",
    ),
    "Cargo.toml": (
        '[package]\nname = "a"\ndescription.workspace = true\n[dependencies]\nb = "1"\n'
        '[[bin]]\nname = "c"\npath = "c.rs"\n',
        "a\nentry points: c = c.rs\ndependencies: b",
    ),
    "CMakeLists.txt": ("project(a)\n", "CMake manifest"),
    "Shop.csproj": (
        "<Project><PropertyGroup><PackageId>a</PackageId></PropertyGroup>\n<ItemGroup>"
        '<PackageReference Include="b"/><ProjectReference Include="..\\C\\C.D.csproj"/>'
        "</ItemGroup></Project>\n",
        "a\ndependencies: C.D, b",
    ),
    "Gemfile": (
        "gem 'a', '~> 1'\n# gem 'x'\ngroup :development, :test do\n  if on\n    gem 'b'\n  end\n"
        "  gem 'c'\nend\ngem 'd', group: :test\ngroup :production do\n  gem 'e'\nend\n",
        "dependencies: a, e\ndev or optional: b, c, d",
    ),
    "a.gemspec": (
        "Gem::Specification.new do |s|\n  s.name = 'a'\n  s.add_dependency('b')\nend\n",
        "a\ndependencies: b",
    ),
    "Package.swift": (
        'let p = Package(name: "a", dependencies: [.package(url: "https://x.test/b.git")])\n',
        "a\ndependencies: b",
    ),
    "libs.versions.toml": ('[libraries]\na = "org.a:b:1"\n', "dependencies: org.a:b"),
    "Web.csproj": (
        '<Project Sdk="Microsoft.NET.Sdk.Web"><ItemGroup>'
        '<PackageReference Include="Lint" PrivateAssets="All"/></ItemGroup></Project>\n',
        "dependencies: Microsoft.AspNetCore.App\ndev or optional: Lint",
    ),
    "build.sbt": ('name := "a"\n', "sbt manifest"),
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_manifests(make, name):
    content, expected = MANIFESTS[name]
    for written in (content, "\ufeff" + content.replace("\n", "\r\n")):
        assert item(make({name: written}).map(), f"file:{name}").text == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pyproject.toml", "[project"),
        ("pyproject.toml", '[project]\ndependencies = "abc"'),
        ("setup.cfg", "no section"),
        ("setup.py", "setup(name="),
        ("package.json", "[1]"),
        ("package.json", '{"name": 5}'),
        pytest.param("package.json", "[\n" * 50_000, id="deep"),
        ("pom.xml", "<project>"),
        ("go.mod", "nothing"),
        ("Cargo.toml", "package = 1"),
    ],
)
def test_a_broken_manifest_is_reported(make, name, content):
    reply = make({name: content, "a.py": "x = 1\n"}).map()
    assert "cannot be read" in item(reply, f"file:{name}").remark
    assert line(reply, "a.py")


def test_setup_py_is_never_run(make):
    project = make({"setup.py": "open(__file__ + '.ran', 'w')\nsetup(install_requires=read())\n"})
    assert "computed, so not read: install_requires" in project.map().items[0].remark
    assert not (project.root / "setup.py.ran").exists()


def test_text_stays_text(make):
    about = "]]> <b> & ``` \x1b end"
    files = {"package.json": json.dumps({"description": about, "main": "a.js"}), "a&'b/c.py": "x=1"}
    reply = make(files).map()
    texts = "".join(ElementTree.fromstring(reply.render("xml")).itertext())
    assert about.replace("\x1b", "␛") in texts
    assert "a&'b/" in texts
    assert "````json\n]]> <b>" in reply.render("markdown")


def test_half_a_character_in_a_manifest(make):
    reply = make({"package.json": '{"name": "a\\ud800"}'}).map()
    assert json.loads(reply.render("json"))["items"][0]["text"] == "a?"


@pytest.mark.parametrize("budget", [250, 400, 800, 2000])
@pytest.mark.parametrize("focus", [(), ("app/part0/unit0.py",)])
def test_the_budget_bounds_the_reply(make, budget, focus):
    project = make(many_packages(60) | {"README.md": "Some words. " * 300})
    reply = project.map(focus=focus, budget=budget)
    for format in ("xml", "markdown"):
        assert count_tokens(reply.render(format)) <= budget
    assert reply.tokens <= budget
    assert reply == project.map(focus=focus, budget=budget)


def test_what_is_left_out_is_said_with_commands_that_work(make):
    project = make(many_packages(60))
    reply = project.map(budget=500)
    assert "file:app/part9" in reply.omitted
    commands = re.findall("`context_aware (.*?)`", reply.notices[-1])
    assert len(commands) == 2
    for each in commands:
        assert "part9/" in run(*shlex.split(each), cwd=project.root).stdout
    assert project.map(budget=100_000).omitted == ()


def test_a_sample_is_called_one(make):
    reply = make(many_packages(45, 10)).map()
    assert "400 of 450 files" in reply.notices[0]
    assert "sampled" in item(reply, "class:app/part0/unit0.py:Unit0").reasons[0]


def test_code_that_is_not_understood_is_said(make):
    project = make({"a.pl": "require b;\n"})
    assert "not read in .pl" in project.map().notices[0]
    assert "not read" in project.map(focus="a.pl").notices[0]


def test_an_edit_shows_at_once(make):
    project = make(SHOP)
    project.map()
    write(project.root, {"shop/orders/cart.py": "from shop.web import views\n"})
    assert line(project.map(), "orders/").endswith("-> web")


def test_an_empty_project(make):
    assert make({}).map().items[0].text == "0 files, 0 lines"


def test_focus_gives_dependencies_then_users(make):
    reply = make(SHOP).map(focus=["shop/orders/cart.py"])
    assert (reply.items[0].id, reply.items[0].mode) == (MONEY, "skeleton")
    assert "def add(self, other)" in reply.items[0].text
    assert item(reply, "function:shop/web/views.py:show").reasons == ("uses `Cart`",)
    assert all(each.path != "shop/orders/cart.py" for each in reply.items)


def test_focus_takes_symbols_ranges_and_folders_and_keeps_to_a_path(make):
    project = make(SHOP)
    for focus in ("Cart.total", "shop/orders/cart.py:5", "shop/orders"):
        assert ids(project.map(focus=focus))[0] == MONEY
    assert ids(project.map("tests", focus="Cart")) == ["function:tests/test_cart.py:test_total"]


def test_popular_names_do_not_push_out_direct_dependencies(make):
    names = [f"step{n}" for n in range(8)]
    files = {f"{n}.py": f"from hub import hub\ndef {n}():\n    hub()\n" for n in names}
    files["hub.py"] = "def hub(): ...\n"
    files["job.py"] = "".join(f"from {n} import {n}\n{n}()\n" for n in names)
    project, direct = make(files), [f"function:{n}.py:{n}" for n in names]
    assert ids(project.map(focus="job.py")) == [*direct, "function:hub.py:hub"]
    for budget in range(300, 700, 40):
        reply = project.map(focus="job.py", budget=budget)
        assert [*ids(reply), *reply.omitted] == [*direct, "function:hub.py:hub"]


def test_a_large_class_shows_the_members_in_use(make):
    methods = "".join(f"    def method_{n}(self, first, second): ...\n" for n in range(40))
    files = {"big.py": f"class Big:\n{methods}", "a.py": "from big import Big\nBig().method_33()\n"}
    (only,) = make(files).map(focus="a.py").items
    assert "method_33" in only.text
    assert "39 more members" in only.text


def test_bad_requests(make):
    project = make(SHOP)
    with pytest.raises(IdError, match=r"nearest: shop/orders$"):
        project.map("shop/ordrs")
    with pytest.raises(IdError, match="nearest: shop/orders"):
        project.map("orders")
    with pytest.raises(IdError, match="--focus Cart"):
        project.map("Cart")
    with pytest.raises(UsageError, match="give at least") as error:
        project.map(budget=20)
    assert project.map(budget=int(str(error.value).split()[-1])).items


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["nowhere"], 1),
        ([".."], 1),
        ([".env"], 1),
        (["--focus", "nothing"], 1),
        ([""], 2),
        (["--budget", "0"], 2),
        (["--focus", "Cart", "--budget", "9"], 2),
    ],
)
def test_errors_are_one_line(make, arguments, code):
    done = run("map", *arguments, cwd=make(SHOP).root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert "internal error" not in done.stderr


def test_json_has_the_selection_of_the_xml(make):
    root = make(SHOP).root
    found = json.loads(run("map", "--format", "json", "--budget", 500, cwd=root).stdout)
    xml = ElementTree.fromstring(run("map", "--budget", 500, cwd=root).stdout)
    assert [each["id"] for each in found["items"]] == [each.get("id") for each in xml.iter("item")]
    assert found["tokens"] <= 500
