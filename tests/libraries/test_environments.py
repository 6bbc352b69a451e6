"""Which installation a library is taken from, how to get its source, and what the cache keeps."""

import os
import time
from base64 import urlsafe_b64encode
from hashlib import sha256

import pytest
from support import write

from context_aware import IdError, Project
from context_aware.libraries import cache

APP = {"app.py": "import web\ndef main():\n    web.get()\n"}
GET = "function:@web/web.py:get"
SITE = "lib/python3.12/site-packages"


def install(prefix, version):
    files = {"web.py": f"def get(): return {version!r}\n", f"web-{version}.dist-info/RECORD": ""}
    write(prefix / SITE, files)
    return write(prefix, {"pyvenv.cfg": "version = 3.12.4\n"})


def code_of(path):
    return urlsafe_b64encode(sha256(os.fsencode(path)).digest()).decode()[:8]


def library(project):
    return project.retrieve(GET).items[0].library


@pytest.fixture(autouse=True)
def other(own_home, monkeypatch):
    """An interpreter that has nothing to do with the project."""
    for name in [name for name in os.environ if name.startswith(("POETRY_", "PIPENV_", "UV_"))]:
        monkeypatch.delenv(name)
    for name in ("VIRTUAL_ENV", "WORKON_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CONDA_PREFIX", str(install(own_home / "conda", "1.0")))


CONFIG = ".config/pypoetry/config.toml"


@pytest.mark.parametrize(
    ("at_home", "local", "variables", "store"),
    [
        ({}, "", {}, ".cache/pypoetry/virtualenvs"),
        ({CONFIG: 'cache-dir = "~/big"'}, "", {}, "big/virtualenvs"),
        ({CONFIG: '\ufeff[virtualenvs]\r\npath = "~/envs"'}, "", {}, "envs"),
        ({CONFIG: 'virtualenvs.path = "{cache-dir}/v"'}, "", {"POETRY_CACHE_DIR": "~/c"}, "c/v"),
        ({CONFIG: 'virtualenvs.path = "~/a"'}, 'virtualenvs.path = "~/b"', {}, "b"),
        ({}, 'virtualenvs.path = "~/b"', {"POETRY_VIRTUALENVS_PATH": "~/c"}, "c"),
        ({CONFIG: "virtualenvs = 3"}, "[broken", {}, ".cache/pypoetry/virtualenvs"),
    ],
)
def test_poetry_follows_its_settings(make, own_home, monkeypatch, at_home, local, variables, store):
    project = make(APP | {"pyproject.toml": "", "poetry.toml": local})
    install(write(own_home, at_home) / store / f"app-{code_of(project.root)}-py3.12", "2.0")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert library(project) == "web 2.0"


def test_poetry_takes_the_environment_that_was_chosen(make, own_home):
    project, store = make(APP | {"poetry.lock": ""}), own_home / ".cache/pypoetry/virtualenvs"
    name = f"app-{code_of(project.root)}"
    install(store / f"{name}-py3.9", "2.0")
    install(store / f"{name}-py3.12", "3.0")
    assert library(project) == "web 3.0"
    write(store, {"envs.toml": f'[{name}]\nminor = "3.9"\n'})
    assert library(project) == "web 2.0"


@pytest.mark.parametrize(
    ("system", "store"),
    [
        ("linux", ".local/share/virtualenvs"),
        ("darwin", ".local/share/virtualenvs"),
        ("win32", ".virtualenvs"),
    ],
)
def test_pipenv_on_each_system(make, own_home, monkeypatch, system, store):
    project = make(APP | {"Pipfile": ""})
    install(own_home / store / f"app-{code_of(project.root / 'Pipfile')}", "2.0")
    monkeypatch.setattr(
        "context_aware.libraries.python_managers.sys", type("", (), {"platform": system})
    )
    assert library(project) == "web 2.0"


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({"Pipfile": ""}, {"WORKON_HOME": "~/envs", "PIPENV_CUSTOM_VENV_NAME": "mine"}),
        ({"Pipfile": "", ".venv": "mine\n"}, {"WORKON_HOME": "$HOME/envs"}),
        ({"uv.lock": ""}, {"UV_PROJECT_ENVIRONMENT": "{home}/envs/mine"}),
    ],
)
def test_an_environment_with_a_name_of_its_own(make, own_home, monkeypatch, files, variables):
    install(own_home / "envs/mine", "2.0")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(home=own_home))
    assert library(make(APP | files)) == "web 2.0"


def test_a_library_from_elsewhere_says_so(make, own_home, monkeypatch):
    project = make(APP | {"poetry.lock": ""})
    assert library(project) == "web 1.0, from outside the project: ~/conda"
    assert "from outside the project" in project.retrieve(GET).render("brief")
    monkeypatch.setenv("VIRTUAL_ENV", str(install(own_home / "caf\udce9", "2.0")))
    assert library(project) == r"web 2.0, from outside the project: ~/caf\udce9"
    own = own_home / f".cache/pypoetry/virtualenvs/app-{code_of(project.root)}-py3.12"
    monkeypatch.setenv("VIRTUAL_ENV", str(install(own, "3.0")))
    assert library(project) == "web 3.0"


def test_node_modules_above_the_root_are_its_own_only_in_a_workspace(own_home):
    package = {"package.json": '{"version": "1.0.0"}', "index.d.ts": "export function f();"}
    write(own_home / "node_modules/lib", package)
    project = Project(write(own_home / "app", {"a.ts": ""}))
    title = project.retrieve("@lib/index.d.ts").items[0].library
    assert title == "lib 1.0.0, from outside the project: ~/node_modules"
    write(own_home, {"package.json": '{"workspaces": ["app"]}'})
    assert project.retrieve("@lib/index.d.ts").items[0].library == "lib 1.0.0"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            APP | {".venv/pyvenv.cfg": "", f".venv/{SITE}/web.abi3.so": ""},
            f"stubgen -m web -o .venv/{SITE}",
        ),
        (
            {"a.ts": "import fs from 'fs';\nfunction main() { fs.rm(); }\n"},
            "npm install -D @types/node",
        ),
        (
            {"src/main.rs": "fn main() { std::fs::read(); }\n", "Cargo.toml": ""},
            "rustup component add rust-src",
        ),
    ],
)
def test_what_has_no_source_names_the_command_that_gets_it(make, files, command):
    project = make(files)
    reply = project.retrieve(f"{next(iter(files))}:main")
    (item,) = reply.items
    assert item.without_source and f"`{command}`" in item.remark
    assert command not in reply.render("brief")  # which does not list these names
    assert f"`{command}`" in project.refs(item.id).render("brief")


def test_an_id_without_source_names_the_command(make):
    with pytest.raises(IdError, match="mvn dependency:sources"):
        make(APP).retrieve("@gson/com/google/gson/Gson.java")


def test_the_cache_drops_what_is_unused_and_then_the_oldest(make, own_home, monkeypatch):
    project, top = make(APP), own_home / ".cache/context_aware/libraries"

    def age(path, days):
        os.utime(path, (time.time() - days * 86400,) * 2)

    def after_another_file_is_cached(name, *, is_due=True):
        age(top / ".pruned", 2 if is_due else 0)
        write(own_home / "conda" / SITE, {f"{name}.py": f"def {name}(): ...\n"})
        project.retrieve(f"@{name}/{name}.py")
        return {each.name for each in (top / "facts").iterdir()}

    library(project)
    (used,) = (top / "facts").iterdir()
    write(top / "facts", {"unused": "", "large": "x" * 5000})
    for name, days in ((used.name, 61), ("unused", 61), ("large", 59)):
        age(top / "facts" / name, days)
    library(project)
    assert "unused" in after_another_file_is_cached("a", is_due=False)
    assert after_another_file_is_cached("b") & {used.name, "unused", "large"} == {
        used.name,
        "large",
    }
    monkeypatch.setattr(cache, "_MOST_BYTES", 5000)
    assert after_another_file_is_cached("c") & {used.name, "large"} == {used.name}
