import json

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


@pytest.mark.parametrize("options", [{"depth": 0}, {"depth": 11}, {"id": "."}, {"budget": 5}])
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
