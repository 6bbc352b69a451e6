"""A root with several repositories: a folder of clones, or a project with submodules."""

import shutil
import subprocess
import zipfile

import pytest
from support import git, ids, write
from support.references import check

from context_aware import ContextAwareError, IdError, Project

TASK = "totals are off by a penny"
TOTALS = {f"{name}.py": "def totals(): return 1\n" for name in "abc"}


def commit(folder, message="Work", files=()):
    git(write(folder, dict(files)), "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")[:12]


def clone(folder, files):
    git(write(folder, files), "init", "-q", "-b", "main")
    commit(folder, "Start")
    return folder


def clones(root, files):
    """Each folder at the top becomes a repository, with no commit."""
    for folder in filter(lambda each: each.is_dir(), write(root, files).iterdir()):
        git(folder, "init", "-q", "--template=")
    return Project(root)


def changes(pack):
    return sorted(item.id for item in pack.items if item.role == "change")


def text_of(pack, id_):
    return next(item.text for item in pack.items if item.id == id_)


@pytest.fixture
def root(tmp_path):
    """`shop` calls `money`. `old/shop` is a second clone of it, with the same hashes."""
    root = tmp_path / "root"
    money = "def rounded(amount):\n    return round(amount)\n"
    clone(root / "money", {"src/money/__init__.py": money})
    shop = "import money\n\ndef total(cart):\n    return money.rounded(sum(cart))\n"
    clone(root / "shop", {"cart.py": shop, "mail.py": "def send():\n    return 1\n", **TOTALS})
    git(root, "clone", "-q", "shop", "old/shop")
    return root


@pytest.fixture
def git_calls(monkeypatch):
    """The arguments and the input of each process that is run."""
    calls, run = [], subprocess.run

    def recorded(command, **options):
        calls.append((command, options.get("input")))
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", recorded)
    return calls


# History


def test_each_clones_history_stays_equal_to_a_fresh_one(root, tmp_path):
    def best():
        pack = Project(root).discover(TASK)
        fresh = shutil.copytree(root, tmp_path / "fresh", ignore=lambda *_: [".context_aware"])
        assert pack == Project(fresh).discover(TASK)
        shutil.rmtree(fresh)
        return pack.files[0].path

    git(root / "shop", "switch", "-q", "-c", "fix")
    commit(root / "shop", "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    assert best() == "shop/b.py"
    git(root / "old/shop", "pull", "-q", "origin", "fix")
    git(root / "old/shop", "pack-refs", "--all")
    git(root / "shop", "switch", "-q", "--detach", "main")
    assert best() == "old/shop/b.py"
    (root / "old/shop").rename(root / "moved")
    assert best() == "moved/b.py"
    shutil.rmtree(root / "moved")
    assert best() != "shop/b.py"


def test_a_call_reads_only_the_new_commits(root, git_calls):
    project = Project(root)
    project.status()
    new = commit(root / "shop")
    git_calls.clear()
    project.status()
    fed = [feed.decode() for command, feed in git_calls if "diff-tree" in command]
    assert [each[:12] for feed in fed for each in feed.split()] == [new]
    git_calls.clear()
    project.status()
    assert not [c for c, _ in git_calls if {"rev-parse", "rev-list", "diff-tree"} & set(c)]


def test_a_deepened_clone_gains_its_history(root, tmp_path):
    commit(root / "shop", "Stop losing a penny", {"b.py": "def totals(): return 2\n"})
    commit(root / "shop")
    commit(root / "shop")
    shallow = tmp_path / "other/shop"
    git(tmp_path, "clone", "-q", "--depth=1", (root / "shop").as_uri(), shallow)
    assert Project(shallow.parent).discover(TASK).files[0].path != "shop/b.py"
    git(shallow, "fetch", "-q", "--depth=4")
    assert (shallow / ".git/shallow").exists()
    assert Project(shallow.parent).discover(TASK).files[0].path == "shop/b.py"


def test_a_busy_clone_does_not_crowd_out_a_quiet_ones_commits(root):
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.invalid> {n} +0000\ndata 5\n"
        f"{'penny' if n < 40 else 'other'}\nM 644 inline gone{n}.txt\ndata 0\n"
        for n in range(120)
    )
    git(write(root / "busy", {"README": "Busy"}), "init", "-q", "-b", "main")
    subprocess.run(["git", "fast-import"], cwd=root / "busy", input=stream.encode(), check=True)
    commit(root / "shop", "Stop losing a penny here", {"b.py": "def totals(): return 2\n"})
    assert Project(root).discover(TASK).files[0].path == "shop/b.py"


# Diffs and commits


def test_the_diff_spans_clones_and_finds_what_it_breaks_in_another(root):
    for n in (2, 3):
        commit(
            root / "money",
            files={"src/money/__init__.py": f"def rounded(a): return {n}\n", "NEWS": f"{n}"},
        )
    write(root / "money", {"src/money/__init__.py": "def whole(a): return 3\n", ".env": "K=1"})
    write(root / "shop", {"new.py": "def rounded(): ...\n\ndef own():\n    return rounded()\n"})
    (root / "old/shop/mail.py").unlink()
    project = Project(root)
    pack = project.discover(diff=True, save="work")
    patches = ["diff:.", "diff:money/src/money/__init__.py", "diff:old/shop/mail.py"]
    assert changes(pack) == changes(project.sets.show("work")) == patches
    assert "Repositories with changes: 3 of 3" in text_of(pack, "diff:.")
    assert "added shop/new.py" in text_of(pack, "diff:.")
    assert {i.id for i in pack.items if "still uses" in "".join(i.reasons)} == {
        "function:shop/cart.py:total",
        "function:old/shop/cart.py:total",
    }
    assert "file:money/NEWS" in [item.id for item in pack.items if item.role == "companion"]
    assert ".env" not in pack.render("xml")
    assert changes(project.discover(diff=True, drop="old/shop/mail.py")) == patches[:2]


def test_a_base_applies_where_it_exists(root):
    git(root / "shop", "tag", "v1")
    commit(root / "shop", files={"a.py": "def totals(): return 2\n"})
    commit(root / "money", files={"README": "committed"})
    write(root / "old/shop", {"b.py": "def totals(): return 3\n"})
    project = Project(root)
    pack = project.discover(base="v1")
    assert changes(pack) == ["diff:.", "diff:old/shop/b.py", "diff:shop/a.py"]
    assert pack.notices[0].startswith("In `money`, `old/shop`: `v1` names no commit")
    assert changes(project.discover(base="shop:v1")) == ["diff:.", "diff:shop/a.py"]
    for revision in ("v2", "money:v1"):
        with pytest.raises(ContextAwareError, match="names no one commit"):
            project.discover(base=revision)


def test_a_clone_that_git_cannot_compare_is_named(root):
    git(root / "money", "config", "filter.a=b.clean", "cat")
    write(root / "shop", {"a.py": "def totals(): return 2\n"})
    pack = Project(root).discover(diff=True)
    assert changes(pack) == ["diff:.", "diff:shop/a.py"]
    assert pack.notices[0].startswith("The changes in `money` are left out")


def test_a_commit_is_found_in_its_clone_or_the_clones_are_listed(root):
    project, shared = Project(root), git(root / "shop", "rev-parse", "HEAD")[:12]
    body = "".join(f"    step_{n} = {n}\n" for n in range(200))
    fix = commit(root / "shop", files={"mail.py": f"def send():\n{body}"})
    expected = [f"commit:shop:{fix}", f"commit:shop:{fix}:shop/mail.py"]
    for start in (
        {"commit": fix},
        {"commit": "./shop/:HEAD"},
        {"last_change": "shop/mail.py:send"},
    ):
        assert changes(project.discover(**start)) == expected
    assert f"git -C shop show {fix} -- mail.py" in project.discover(commit=fix, budget=900).render(
        "xml"
    )
    with pytest.raises(IdError, match="name one") as caught:
        project.discover(commit=shared)
    assert caught.value.candidates == (f"old/shop:{shared}", f"shop:{shared}")

    saved = changes(project.discover(commit="old/shop:HEAD", save="review"))
    assert f"commit:old/shop:{shared}:old/shop/cart.py" in saved
    commit(root / "old/shop")
    assert changes(project.sets.show("review")) == changes(project.discover(save="review")) == saved

    write(root, {"loose.py": "def loose(): ...\n"})
    with pytest.raises(ContextAwareError, match="is in no repository"):
        project.discover(last_change="loose")


def test_a_commit_message_is_for_one_repository(root):
    project = Project(root)
    write(root / "shop", {"mail.py": "def send():\n    return 2\n"})
    message = project.commit_message()
    assert message.text == "Update send\n\n- mail.py: update send"
    assert "The change is in the repository `shop`; commit it there." in message.notices
    write(root / "money", {"tax.py": "def tax(): ...\n"})
    with pytest.raises(ContextAwareError, match="`money`, `shop` each have changes"):
        project.commit_message()
    git(root / "money", "add", ".")
    assert project.commit_message().text.startswith("Add tax")


def test_a_submodule_is_compared_with_the_commit_that_is_recorded(root, tmp_path):
    git(root / "money", "switch", "-q", "-c", "release")
    commit(root / "money", files={"backport.py": "x = 1\n"})
    app = clone(tmp_path / "app", {"main.py": "from money import rounded\n\nrounded(1)\n"})
    git(app, "-c", "protocol.file.allow=always", "submodule", "add", root / "money", "libs/money")
    git(app / "libs/money", "remote", "set-head", "origin", "main")
    own, project = commit(app), Project(app)
    assert "Nothing has changed" in project.discover(diff=True).notices[0]

    write(app / "libs/money", {"src/money/__init__.py": "def rounded(amount):\n    return 0\n"})
    assert project.commit_message().text.startswith("Update rounded")
    commit(app / "libs/money", "Round to nothing")
    for pack in (project.discover(diff=True), project.discover(base="HEAD")):
        assert changes(pack) == ["diff:.", "diff:libs/money/src/money/__init__.py"]
        assert "Round to nothing" in text_of(pack, "diff:.")
        assert [item.path for item in pack.items if item.role == "caller"] == ["main.py"]
    pack = project.discover(commit="HEAD")
    assert f"commit:{own}" in ids(pack)
    assert "also takes `libs/money:HEAD`" in pack.notices[0]


def test_a_repository_that_ignores_the_folder_is_none_of_its_own(root, tmp_path):
    clone(tmp_path, {".gitignore": "root\n"})
    with pytest.raises(IdError, match="3 repositories have"):
        Project(root).discover(commit="HEAD")


# Imports


def test_python_imports(tmp_path):
    files = """
        --- app/pyproject.toml
        [project]
        name = "app"
        dependencies = ["PyMarkup>=1", "redis"]
        --- app/app/main.py
        import config, json, redis, six, twin
        from acme import billing
        from app.compat import Engine
        from markup import load
        from money.rates import rate
        from tests import helper
        from tools import own
        from utils import clean, extra
        clean()
        # -> only exact app/src/utils/__init__.py:clean
        extra.more()
        # -> none more
        own.run()
        # -> only exact app/tools/own.py:run
        rate()
        # -> only exact money/src/money/rates.py:rate
        load()
        # -> only exact parser/markup/__init__.py:load
        six.wraps()
        # -> only exact six/six.py:wraps
        billing.charge()
        # -> only exact acme-billing/acme/billing/__init__.py:charge
        Engine().start()
        # -> only likely other/engines/__init__.py:Engine.start
        twin.go()
        # -> likely twin-a/twin/__init__.py:go
        # -> likely twin-b/twin/__init__.py:go
        config.read(); json.dumps(); redis.connect(); helper()
        # -> none read
        # -> none dumps
        # -> none connect
        # -> none helper
        def close(anything): anything.start_up()
        # -> none start_up
        --- app/app/compat.py
        from engines import Engine
        --- app/app/__init__.py
        --- app/acme/orders.txt
        --- app/tools/own.py
        def run(): ...
        --- app/src/utils/__init__.py
        def clean(): ...
        --- money/src/money/__init__.py
        --- money/src/money/rates.py
        def rate(): ...
        --- parser/setup.py
        setup(name="PyMarkup")
        --- parser/markup/__init__.py
        def load(): ...
        --- six/six.py
        def wraps(): ...
        --- acme-billing/acme/billing/__init__.py
        def charge(): ...
        --- twin-a/twin/__init__.py
        def go(): ...
        --- twin-b/twin/__init__.py
        def go(): ...
        --- tools/tools/__init__.py
        --- tools/tools/own.py
        def run(): ...
        --- other/engines/__init__.py
        class Engine:
            def start(self): ...
        class Boiler:
            def start_up(self): ...
        --- other/utils/__init__.py
        def clean(): ...
        --- other/utils/extra.py
        def more(): ...
        --- other/src/config.py
        def read(): ...
        --- other/json/__init__.py
        def dumps(): ...
        --- other/redis/__init__.py
        def connect(): ...
        --- other/tests/__init__.py
        def helper(): ...
    """
    check(clones(tmp_path, files))


def test_jvm_packages(tmp_path):
    files = """
        --- app/src/com/acme/App.java
        package com.acme;
        import com.acme.json.Parser;
        import com.acme.util.Text;
        import com.acme.own.*;
        class App { void run() {
            Parser.parse();
            // -> only exact json/src/Parser.java:Parser.parse
            Text.trim();
            // -> only exact app/src/Text.java:Text.trim
            Log.write();
            // -> only exact app/src/Log.java:Log.write
            Clock.tick();
            // -> only exact app/src/Clock.java:Clock.tick
            Split.part();
            // -> only likely json/src/Split.java:Split.part
        } }
        --- app/src/Main.kt
        import com.acme.util.Text
        fun main() { Text.trim() }
        // -> only exact app/src/Text.java:Text.trim
        --- app/src/Text.java
        package com.acme.util; public class Text { static void trim() {} }
        --- app/src/Log.java
        package com.acme; class Log { static void write() {} }
        --- app/src/Clock.java
        package com.acme.own; public class Clock { static void tick() {} }
        --- json/src/Parser.java
        package com.acme.json; public class Parser { static void parse() {} }
        --- json/src/Text.java
        package com.acme.util; public class Text { static void trim() {} }
        --- json/src/Log.java
        package com.acme; class Log { static void write() {} }
        --- json/src/Clock.java
        package com.acme; class Clock { static void tick() {} }
        --- json/src/Split.java
        package com.acme; class Split { static void part() {} }
    """
    check(clones(tmp_path, files))


def test_modules_that_manifests_name(tmp_path):
    files = """
        --- app/go.mod
        module example.com/app
        replace example.com/log v1.0.0 => ../fork
        --- app/main.go
        package main
        import ("example.com/app/util"; "example.com/db/rows"; "example.com/log")
        func main() {
            util.Trim()
            // -> only exact app/util/util.go:Trim
            rows.Scan()
            // -> only exact db/rows/rows.go:Scan
            log.Print()
            // -> only exact fork/log.go:Print
        }
        --- app/util/util.go
        package util
        func Trim() {}
        --- a-copy/go.mod
        module example.com/app
        --- a-copy/util/util.go
        package util
        func Trim() {}
        --- db/go.mod
        module example.com/db
        --- db/rows/rows.go
        package rows
        func Scan() {}
        --- log/go.mod
        module example.com/log
        --- log/log.go
        package log
        func Print() {}
        --- fork/go.mod
        module example.com/fork
        --- fork/log.go
        package log
        func Print() {}

        --- app/package.json
        {"name": "app", "dependencies": {"logger": "file:../fork"}}
        --- app/index.ts
        import { query } from "@acme/db";
        import { info } from "logger";
        import { trim } from "utils";
        import { pad } from "inner";
        import { hidden } from "alias";
        query();
        // -> only exact db/src/index.ts:query
        info();
        // -> only exact fork/index.js:info
        trim();
        // -> only exact app/packages/utils/index.ts:trim
        pad();
        // -> only likely db/packages/inner/index.ts:pad
        hidden();
        // -> none hidden
        --- app/packages/utils/package.json
        {"name": "utils"}
        --- app/packages/utils/index.ts
        export function trim() {}
        --- a-copy/package.json
        {"name": "utils"}
        --- a-copy/index.ts
        export function trim() {}
        --- db/package.json
        {"name": "@acme/db", "main": "dist/index.js"}
        --- db/tsconfig.json
        {"compilerOptions": {"baseUrl": "src"}}
        --- db/src/index.ts
        export function query() {}
        --- db/src/alias.ts
        export function hidden() {}
        --- db/packages/inner/package.json
        {"name": "inner"}
        --- db/packages/inner/index.ts
        export function pad() {}
        --- log/package.json
        {"name": "logger"}
        --- log/index.js
        export function info() {}
        --- fork/package.json
        {"name": "logger"}
        --- fork/index.js
        export function info() {}

        --- app/Cargo.toml
        [package]
        name = "app"
        --- app/src/main.rs
        use acme_db::open;
        fn main() {
            open();
            // -> only exact db/src/lib.rs:open
            common::init();
            // -> only exact app/common/src/lib.rs:init
        }
        --- app/common/Cargo.toml
        package = { name = "common" }
        --- app/common/src/lib.rs
        pub fn init() {}
        --- db/Cargo.toml
        package = { name = "acme-db" }
        --- db/src/lib.rs
        pub fn open() {}
        --- log/Cargo.toml
        package = { name = "common" }
        --- log/src/lib.rs
        pub fn init() {}

        --- app/main.c
        #include "config.h"
        #include <db/api.h>
        #include "util.h"
        --- app/deep/inside/util.h
        --- db/include/util.h
        --- db/include/db/api.h
        --- db/src/config.h
    """
    check(project := clones(tmp_path, files))
    headers = project.retrieve("app/main.c").items[0].dependencies
    assert sorted(headers) == ["file:app/deep/inside/util.h", "file:db/include/db/api.h"]


# Libraries, traces and the map


def test_each_clone_has_its_own_libraries_and_a_sibling_wins(tmp_path):
    files = {"money/money/__init__.py": "def rounded(): ...\n"}
    for name, version in (("new", "2.0"), ("old", "1.0")):
        site = f"{name}/.venv/lib/python3.12/site-packages"
        files |= {
            f"{name}/app.py": "import money, web\n\ndef run():\n    web.get(money.rounded())\n",
            f"{name}/.venv/pyvenv.cfg": "version = 3.12.0\n",
            f"{site}/web/__init__.py": "def get(url): ...\n",
            f"{site}/web-{version}.dist-info/RECORD": "",
            f"{site}/money/__init__.py": "def rounded(): ...\n",
        }
    project = clones(tmp_path, files)
    for name, library in (("new", "web 2.0"), ("old", "web 1.0")):
        (item,) = project.retrieve(f"{name}/app.py:run").items
        installed, sibling = sorted(item.dependencies)
        assert project.retrieve(installed).items[0].library == library
        assert sibling == "function:money/money/__init__.py:rounded"


def test_a_clone_does_not_borrow_anothers_jars(tmp_path, own_home):
    jar = write(own_home / ".m2/repository/org/web/1", {}) / "web-1-sources.jar"
    with zipfile.ZipFile(jar, "w") as opened:
        opened.writestr("org/web/Web.java", "package org.web; class Web { static void get() {} }")
    needs = "<groupId>org</groupId><artifactId>web</artifactId><version>1</version>"
    app = "import org.web.Web; class App { void run() { Web.get(); } }"
    pom = f"<project><dependencies><dependency>{needs}</dependency></dependencies></project>"
    files = {"a/pom.xml": pom, "a/App.java": app, "b/pom.xml": "<project/>", "b/App.java": app}
    project = clones(tmp_path, files)
    has, lacks = project.retrieve(["a/App.java:App.run", "b/App.java:App.run"]).items
    assert "function:@web/org/web/Web.java:Web.get" in has.dependencies
    assert (lacks.dependencies, bool(lacks.missing)) == ((), True)


def test_a_trace_lands_in_the_clone_that_its_paths_or_other_frames_name(tmp_path):
    shared = {"src/util.js": "function parse() {\n  throw 1;\n}\n"}
    files = {f"{name}/{path}": text for name in ("api", "web") for path, text in shared.items()}
    files["web/src/page.js"] = "function render() {\n  parse();\n}\n"
    project = clones(tmp_path, files)

    def frames(*lines):
        pack = project.discover(trace="Error: no\n" + "".join(f"    at {e}\n" for e in lines))
        return [item.path for item in pack.items if item.role == "frame"]

    assert frames("parse (/home/ann/api/src/util.js:2:3)") == ["api/src/util.js"]
    assert frames("parse (/srv/src/util.js:2:3)", "render (/srv/src/page.js:2:3)") == [
        "web/src/page.js",
        "web/src/util.js",
    ]
    assert frames("parse (/srv/src/util.js:2:3)") == []


def test_the_map_gives_each_clone_a_line_before_it_opens_one(root):
    write(root / "shop", {f"part{n}/big.py": "x = 1\n" * 200 for n in range(40)})
    write(root / "money", {"README.md": "# Money\n\nRounds amounts to whole coins.\n"})
    lines = text_of(Project(root).map(budget=450), "file:.").split("\n")
    assert lines[0].startswith("3 clones; ")
    about = {line.split()[0]: line.partition("; ")[2] for line in lines if " clone" in line}
    assert about["money/"] == 'python clone "Rounds amounts to whole coins."'
    assert about["shop/"] == about["old/shop/"] == "python clone -> money"
