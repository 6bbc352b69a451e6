"""Library ids, their cache and their guards, on a Python environment."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from support import ids, run, write

from context_aware import IdError

SITE = ".venv/lib/python3.12/site-packages"
APP = """
--- shop.py
import json
import os
import absent
import speedy
import web
from web import Session

class Client(Session):
    def fetch_orders(self, url):
        '''Download the orders.'''
        path = os.path.join(url, "orders")
        return json.loads(self.send(web.get(path)))

def odd():
    absent.call(); speedy.call(); web.nothing()
"""
WEB = """
--- web/__init__.py
from .api import *
from .sessions import Session
--- web/api.py
def get(url, timeout=None):
    '''Sends a GET request.'''
    return url
--- web/sessions.py
from transport import Base
from .api import get
class Session(Base):
    def close(self):
        return get("bye")
--- web/.env
TOKEN=secret
--- web/cacert.pem
secret
--- web_client-2.1.dist-info/RECORD
web/__init__.py,,
--- transport.py
class Base:
    def send(self, request, *, retries=0): ...
--- transport-0.3.dist-info/RECORD
--- speedy.cpython-312-x86_64-linux-gnu.so
"""
STANDARD = """
--- os.py
import posixpath as path
--- posixpath.py
def join(a, *p): ...
--- json/__init__.py
def loads(s, *, cls=None): ...
"""
GET = "function:@web/api.py:get"


@pytest.fixture
def project(make, tmp_path):
    write(tmp_path / "python/lib/python3.12", STANDARD)
    project = make(APP)
    config = f"home = {tmp_path / 'python/bin'}\nversion = 3.12.4\n"
    write(project.root, {".venv/pyvenv.cfg": config, ".gitignore": ".venv\n"})
    write(project.root / SITE, WEB)
    return project


def item(project, id_, **options):
    (found,) = project.retrieve(id_, **options).items
    return found


def test_dependencies_lead_through_re_exports_and_supertypes(project):
    found = item(project, "Client.fetch_orders")
    assert set(found.dependencies) == {
        "function:@posixpath/posixpath.py:join",
        "function:@json/__init__.py:loads",
        "function:@transport/transport.py:Base.send",
        GET,
    }
    assert not found.external
    libraries = {item(project, each).library for each in found.dependencies}
    assert libraries == {"Python 3.12.4", "transport 0.3", "web_client 2.1"}


def test_a_library_is_retrieved_in_every_mode(project):
    session = "class:@web/sessions.py:Session"
    assert item(project, session, mode="list").text == "class Session(Base)"
    assert "def close(self): ..." in item(project, session, mode="skeleton").text
    whole = item(project, session)
    assert whole.text.endswith('return get("bye")')
    assert whole.dependencies == ("class:@transport/transport.py:Base", GET)
    assert item(project, "@web/api.py:3").text == "    return url"
    assert item(project, "@web/sessions.py:close").name == "Session.close"
    assert "def get(" in item(project, "file:@web/api.py", mode="skeleton").text
    assert item(project, "@web").text.split() == ["__init__.py", "api.py", "sessions.py"]
    assert "library='web_client 2.1'" in project.retrieve(GET).render()


def test_missing_compiled_and_unknown_are_told_apart(project):
    reply = project.retrieve("odd")
    (fields,) = json.loads(reply.render("json"))["items"]
    assert fields["external"] == ["absent.call", "speedy.call", "web.nothing"]
    assert (fields["missing"], fields["without_source"]) == (["absent.call"], ["speedy.call"])
    assert "<dep external='true' missing='true'>absent.call</dep>" in reply.render()
    assert "<dep external='true'>web.nothing</dep>" in reply.render()
    assert "Missing (not installed): `absent.call`" in reply.render("markdown")
    assert project.refs("odd").missing == ("absent.call",)
    with pytest.raises(IdError, match="is missing"):
        project.retrieve("class:@absent/a.py:A")


def test_a_wrong_id_points_to_the_right_one(project):
    with pytest.raises(IdError) as error:
        project.retrieve("function:@web/sessions.py:Session.send")
    assert error.value.candidates == ("function:@transport/transport.py:Base.send",)
    with pytest.raises(IdError, match="`retrieve` shows it"):
        project.refs(GET)


def test_a_signature_is_that_of_the_code_and_not_of_its_overload_stubs(project):
    stubs = "@overload\ndef get(url: str): ...\n@overload\ndef get(url: bytes): ...\n"
    write(project.root / SITE, {"web/api.py": stubs + "def get(url, timeout=None):\n    pass\n"})
    pack = project.discover("fetch_orders downloads the wrong orders")
    (text,) = [each.text for each in pack.items if each.path == "@web/api.py"]
    assert "timeout=None" in text and "overload" not in text


def test_discover_adds_informative_signatures_if_there_is_room(project):
    pack = project.discover("fetch_orders downloads the wrong orders")
    shown = {each.id: each for each in pack.items if each.library}
    assert "def get(url, timeout=None)" in shown[GET].text
    assert shown[GET].role == "dependency"
    assert "function:@posixpath/posixpath.py:join" not in shown
    budget = pack.tokens - 50
    small = project.discover("fetch_orders downloads the wrong orders", budget=budget)
    assert small.tokens <= budget
    assert "function:shop.py:Client.fetch_orders" in ids(small)
    assert sum(bool(each.library) for each in small.items) < len(shown)


def test_refs_names_library_callees(project):
    callees = project.refs("Client.fetch_orders").callees
    assert (GET, 12, "exact") in {(each.id, each.line, each.confidence) for each in callees}


def test_stubs_stand_in_for_compiled_code(project):
    write(project.root / SITE, {"speedy-stubs/__init__.pyi": "def call(n: int) -> int: ...\n"})
    assert item(project, "odd").dependencies == ("function:@speedy-stubs/__init__.pyi:call",)


def test_typeshed_stands_in_for_built_in_modules(project):
    pytest.importorskip("typeshed_client")
    write(project.root, {"a.py": "import math\ndef root(): math.sqrt(2)\n"})
    (id_,) = item(project, "a.py:root").dependencies
    assert id_.startswith("function:@typeshed/math")
    assert item(project, id_).text.startswith("def sqrt(")


def test_one_part_of_a_namespace_may_be_missing(project):
    write(project.root / SITE, {"corp/auth/__init__.py": "def login(): ...\n"})
    write(project.root, {"a.py": "from corp import auth, pay\ndef f(): auth.login(); pay.bill()\n"})
    found = item(project, "a.py:f")
    assert item(project, found.dependencies).id == "function:@corp/auth/__init__.py:login"
    assert found.missing == ("corp.pay.bill",)


def test_an_editable_install_is_read_and_never_run(project, tmp_path):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w')\n"
    write(tmp_path / "lib", {"pyproject.toml": "", "src/absent.py": code + "def call(): ...\n"})
    write(project.root / SITE, {"a.pth": f"import os; {code}{tmp_path / 'lib/src'}\n"})
    assert item(project, "odd").dependencies == ("function:@absent/absent.py:call",)
    assert not ran.exists()


def test_only_library_source_is_served(project, tmp_path):
    private = write(tmp_path / "private", {"keys.py": "KEY = 'secret'\n", "__init__.py": ""})
    site = write(project.root / SITE, {"a.pth": f"{private}\n"})
    (site / "web/keys.py").symlink_to(private / "keys.py")
    (site / "web/token.py").symlink_to(site / "web/.env")
    (site / "web/inner").symlink_to(private)
    (site / "linked").symlink_to(private)
    for path in (
        *("@web/.env", "@web/cacert.pem", "@web/keys.py", "@web/token.py", "@web/inner/keys.py"),
        *("@linked/keys.py", "@keys/keys.py", "@web/../transport.py", "@transport/web/api.py"),
        *(f"@web/{os.path.relpath(private, site / 'web')}/keys.py", f"@web/{private}/keys.py"),
        *(f"@{private}/keys.py", "@../../../../shop.py", "@", "@/"),
    ):
        with pytest.raises(IdError):
            project.retrieve(path)


def test_a_folder_of_the_project_may_start_with_the_mark(project):
    write(project.root, {"@web/api.py": "def get(): ...\n"})
    assert item(project, GET).text == "def get(): ..."


def test_cached_answers_follow_a_reinstall(project, own_home):
    time.sleep(2.1)  # answers about files that are newer than this are not kept
    assert GET in item(project, "Client.fetch_orders").dependencies
    assert item(project, "odd").missing
    assert list(own_home.rglob("answers/*"))
    script = (
        "import sys, context_aware as c; c.Project(sys.argv[1]).retrieve('odd');"
        "print([m for m in sys.modules if m == 'tree_sitter' or m.endswith('.catalog')])"
    )
    command = [sys.executable, "-c", script, project.root]
    assert subprocess.check_output(command, text=True).strip() == "[]"

    site = write(project.root / SITE, {"web/__init__.py": "def get(url, verify): ...\n"})
    assert "function:@web/__init__.py:get" in item(project, "Client.fetch_orders").dependencies
    write(site, {"absent.py": "def call(): ...\n"})
    shutil.rmtree(site / "web")
    assert item(project, "odd").missing == ("web.nothing",)


def test_a_damaged_or_unwritable_cache_is_harmless(project, own_home):
    expected = project.retrieve(["Client", GET]).render()
    cached = [each for each in own_home.rglob("libraries/*/*") if each.is_file()]
    assert cached
    for each in cached:
        each.write_bytes(each.read_bytes()[:-5] + b"wrong")
    assert project.retrieve(["Client", GET]).render() == expected
    shutil.rmtree(folder := cached[0].parents[1])
    folder.write_text("in the way")
    assert run("--root", project.root, "retrieve", "Client", GET).stdout.strip() == expected


def test_a_long_listing_keeps_to_its_budget(project):
    write(project.root / SITE, {f"web/part_{number}.py": "" for number in range(300)})
    reply = project.retrieve("@web", budget=300)
    assert reply.tokens <= 300
    assert "of 303 names" in reply.items[0].remark


def test_a_call_result_leads_to_its_members(project):
    code = "class Reply:\n    def json(self): ...\ndef ask() -> Reply: ...\n"
    write(project.root / SITE, {"rest.py": code})
    write(
        project.root, {"a.py": "import absent, rest\ndef f(): rest.ask().json(); absent.a().b()\n"}
    )
    found = item(project, "a.py:f")
    assert "function:@rest/rest.py:Reply.json" in found.dependencies
    assert found.external == ("absent.a",)
