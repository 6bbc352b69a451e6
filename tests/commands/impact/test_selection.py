import shlex
import subprocess
import sys

import pytest
from support import repository, write

from context_aware import Project

SHOP = """
--- shop.py
def rate():
    return 2
def total():
    return rate() * 3
def unused_thing():
    return 0
--- conftest.py
import pytest
from shop import total
@pytest.fixture
def bill():
    return total()
--- it's here/test_a.py
from shop import rate
def test_other():
    assert True
class TestBills:
    def test_by_fixture(self, bill):
        assert bill == 6
def test_directly():
    assert rate() == 2
"""


def test_the_command_runs_the_tests_that_fail(edited):
    project = edited(SHOP, ("shop.py", "2", "5"), ("shop.py", "return 0", "return 1"))
    reply = project.impact()
    assert [each.selector for each in reply.tests[:2]] == [
        "it's here/test_a.py::test_directly",
        "it's here/test_a.py::TestBills::test_by_fixture",
    ]
    assert "No test was seen to reach `unused_thing`." in reply.notices
    assert any("no proof" in each for each in reply.notices)
    (command,) = reply.commands
    assert f"Tests to run first: `{command}`" in project.discover(diff=True).notices
    arguments = [sys.executable, "-m", *shlex.split(command)]
    assert b"2 failed" in subprocess.run(arguments, cwd=project.root, capture_output=True).stdout


def test_a_test_is_found_through_the_url_that_it_asks_for(edited):
    project = edited(
        """
        --- app.py
        from flask import Flask
        app = Flask(__name__)
        def count():
            return 1
        @app.get("/seats")
        def view():
            return count()
        --- tests/test_web.py
        def test_home(client):
            client.get("/")
        def test_page(client):
            client.get("/seats")
        """,
        ("app.py", "1", "2"),
    )
    reply = project.impact()
    assert reply.tests[0].reason == "reaches `count` through `view`"
    assert reply.tests[0].id == "function:tests/test_web.py:test_page"
    assert [(e.entry, [link.id for link in e.chain]) for e in reply.affected] == [
        ("GET /seats", ["function:app.py:count"])
    ]


def test_of_many_implementations_the_tests_that_make_this_one_come_first(tmp_path):
    code = "class Shape:\n    def area(self): ...\ndef total(shape: Shape):\n    shape.area()\n"
    tests = "from a import *\n"
    for name in "ABCDEFGHIJKLMN":
        code += f"class {name}(Shape):\n    def area(self): ...\n"
        code += f"def make{name}(): return {name}()\n"
        tests += f"def test_{ord(name)}():\n    total(make{name}())\n"
    project = Project(write(tmp_path, {"a.py": code, "test_a.py": tests}))
    assert project.impact("N.area").tests[0].selector == f"test_a.py::test_{ord('N')}"


SCRIPT = {
    "web/a.js": "export function add() {}\n",
    "web/a.test.js": "import {add} from './a'\nit('adds $(1) + it\\'s', () => {\n  add()\n})\n",
}
JAVA = {
    "m/src/main/java/p/A.java": "package p;\nclass A { static void add() {} }\n",
    "m/src/test/java/p/ATest.java": "package p;\nclass ATest { @Test void sums() { A.add(); } }\n",
}
RUBY = {"lib/a.rb": "class A\n  def self.add\n  end\nend\n"}
MINITEST = {**RUBY, "test/a_test.rb": "class ATest\n  def test_it\n    A.add\n  end\nend\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {**SCRIPT, "web/package.json": '{"devDependencies": {"jest": "1"}}'},
            r"""(cd web && npx jest --runTestsByPath a.test.js -t 'adds \$\(1\) \+ it'"'"'s')""",
        ),
        (
            {**SCRIPT, "package.json": '{"devDependencies": {"vitest": "1"}}'},
            r"""npx vitest run web/a.test.js -t 'adds \$\(1\) \+ it'"'"'s'""",
        ),
        (
            {
                "manage.py": "",
                "app/a.py": "def add(): ...\n",
                "app/tests.py": "from app.a import add\nclass T:\n    def test_it(self): add()\n",
            },
            "python manage.py test app.tests.T.test_it",
        ),
        (
            {
                "go.mod": "module m\n",
                "p/a.go": "package p\nfunc add() {}\n",
                "p/a_test.go": "package p\nfunc TestIt() { testIt() }\nfunc testIt() { add() }\n",
            },
            "go test ./p -run '^(TestIt)$'",
        ),
        (
            {
                "Cargo.toml": '[package]\nname = "m"\n',
                "src/lib.rs": "fn add() {}\nmod tests {\nuse super::*;\n"
                "#[test]\nfn it() { add(); }\n}\n",
            },
            "cargo test -- tests::it",
        ),
        ({**JAVA, "m/pom.xml": "<project/>"}, "(cd m && mvn test '-Dtest=ATest#sums')"),
        ({**JAVA, "m/build.gradle": "", "gradlew": ""}, "./gradlew :m:test --tests p.ATest.sums"),
        (
            {
                "A.cs": "class A { public static void add() {} }\n",
                "tests/T.csproj": "<Project/>",
                "tests/ATests.cs": "class ATests {\n[Fact] void Sums() { A.add(); }\n}\n",
            },
            "(cd tests && dotnet test --filter 'FullyQualifiedName~ATests.Sums')",
        ),
        (
            {**RUBY, "spec/a_spec.rb": "describe A do\n  it 'adds' do\n    A.add\n  end\nend\n"},
            "bundle exec rspec spec/a_spec.rb:2",
        ),
        (MINITEST, "ruby -Ilib -Itest test/a_test.rb -n /test_it/"),
        ({**MINITEST, "bin/rails": ""}, "bin/rails test test/a_test.rb:2"),
        (
            {
                "a.php": "<?php\nfunction add() {}\n",
                "tests/ATest.php": "<?php\nclass ATest {\nfunction testIt() { add(); }\n}\n",
            },
            "vendor/bin/phpunit --filter /ATest::testIt/",
        ),
    ],
)
def test_the_command_of_each_runner(tmp_path, files, expected):
    assert Project(write(tmp_path, files)).impact("add").commands == (expected,)


def test_a_mixins_test_is_run_in_its_subclass(tmp_path):
    tests = "from a import add\nclass Checks:\n    def test_it(self): add()\n"
    tests += "class TestA(Checks): ...\n"
    project = Project(write(tmp_path, {"a.py": "def add(): ...\n", "test_a.py": tests}))
    assert project.impact("add").commands == ("pytest test_a.py::TestA::test_it",)


def test_a_test_with_no_known_runner_is_still_listed(tmp_path):
    reply = Project(write(tmp_path, SCRIPT)).impact("add", format="brief")
    assert not reply.commands and "web/a.test.js: adds $(1) + it's" in reply.render("brief")


def test_tests_that_only_share_words_are_called_guesses_and_stay_in_their_clone(tmp_path):
    test = {"tests/test_mail.py": "def test_receipt():\n    assert 'receipt'\n"}
    repository(tmp_path / "shop", {"mail.py": "def send_receipt(): ...\n", **test})
    repository(tmp_path / "blog", test)
    reply = Project(tmp_path).impact(["send_receipt"])
    assert [each.path for each in reply.tests] == ["shop/tests/test_mail.py"]
    assert any(each.startswith("These tests are guesses") for each in reply.notices)
