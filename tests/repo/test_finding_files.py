"""Which files are indexed, where the root is, and where the index lives."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import git, ids, repository, run, write

from context_aware import ContextAwareError, IdError, Project

CODE = "def work():\n    return 1\n"


def listed(project):
    return {item.path for item in project.retrieve(".", mode="list").items}


@pytest.fixture(params=["git", "plain"])
def either(request, make):
    """Opens a project inside git, and again outside."""

    def make_either(files):
        project = make(files)
        if request.param == "git":
            git(project.root, "init", "-q")
        return project

    return make_either


def test_ignore_files_hold_for_their_own_folder(either):
    ignored = ["web/out/a.py", "web/deep/out/b.py", "top.py", "a.log", "web/b.log", "web/out/k.py"]
    kept = ["out/a.py", "web/a.py", "web/top.py", "web/keep.log"]
    rules = {".gitignore": "/top.py\n*.log\n", "web/.gitignore": "out\n!keep.log\n!out/k.py\n"}
    project = either({**rules, **dict.fromkeys(ignored + kept, CODE)})
    assert listed(project) == {*kept, *rules}


@pytest.mark.parametrize(
    "rules",
    [
        "*\n!*/\n!*.py\nold/\n",
        "data/**\n!data/**/\n!data/**/*.py\n",
        "data/**\n!data/a.txt\n",
        "data/*\n!data/deep/\n",
        "old\n!data\n*.txt\n",
        "*.txt\n!data/\n",
        "\ufeffold/ \r\n#data\r\n[\r\n!\r\n\\\r\n*.txt",
        "/*\n!/data\n/data/*\n!/data/deep\n[z-a]\n",
        "**/deep/*.py\n/a.*\n",
    ],
)
def test_ignore_rules_mean_outside_git_what_they_mean_inside(make, rules):
    names = ["a.py", "a.txt", "old/a.py", "data/a.txt", "data/deep/a.py", "data/deep/b.txt"]
    project = make({".gitignore": rules, **dict.fromkeys(names, "")})
    outside = listed(project)
    git(project.root, "init", "-q")
    assert outside == set(git(project.root, "ls-files", "-o", "--exclude-standard").split())


def test_git_decides_and_not_a_list_of_names(tmp_path):
    names = ["build", "out", "deploy", "coverage", "node_modules", "my.context_aware"]
    files = {f"{name}/a.py": CODE for name in names}
    root = repository(tmp_path, files)
    write(root, {".git/info/exclude": "build\n", "build/new.py": CODE})
    assert listed(Project(root)) == set(files)


def test_installed_code_is_left_out_with_no_ignore_file(either):
    installed = [".venv/lib/a.py", "web/node_modules/x/a.py", "env/pyvenv.cfg", "env/lib/a.py"]
    kept = ["build/a.py", "environment/a.py"]
    assert listed(either(dict.fromkeys(installed + kept, CODE))) == set(kept)


def test_submodules_and_nested_clones_are_indexed_unless_ignored(tmp_path):
    library = repository(tmp_path / "library", {"lib.py": CODE, ".gitignore": "junk.py\n"})
    root = repository(tmp_path / "main", {"a.py": CODE, ".gitignore": "cache/\n"})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "module")
    for clone in ("deep/clone", "cache/clone"):
        git(root, "clone", str(library), clone)
    write(root, {"module/junk.py": CODE, "deep/clone/junk.py": CODE})
    found = {path for path in listed(Project(root)) if path.endswith(".py")}
    assert found == {"a.py", "module/lib.py", "deep/clone/lib.py"}


@pytest.mark.parametrize("has_empty_store", [False, True])
def test_a_submodule_that_is_no_repository_is_a_plain_folder(tmp_path, has_empty_store):
    """As a copy leaves it that passes over `.git`, or over what is in it."""
    module = repository(tmp_path / "module", {"lib.py": CODE, "deep/b.py": CODE})
    repository(tmp_path, {"a.py": CODE})
    shutil.rmtree(module / ".git")
    if has_empty_store:
        (module / ".git").mkdir()
    assert listed(Project(tmp_path)) == {"a.py", "module/lib.py", "module/deep/b.py"}
    assert listed(Project(module)) == {"lib.py", "deep/b.py"}
    assert listed(Project(module / "deep")) == {"b.py"}


def test_a_tracked_file_that_became_a_folder(tmp_path):
    root = repository(tmp_path, {"tool": CODE, ".gitignore": "junk.py\n"})
    assert "tool" in listed(Project(root))
    (root / "tool").unlink()
    write(root, {"tool/a.py": CODE, "tool/junk.py": CODE})
    assert listed(Project(root)) == {".gitignore", "tool/a.py"}


def test_a_plain_folder_of_clones(tmp_path):
    repository(tmp_path / "one", {"a.py": CODE})
    write(tmp_path, {"b.py": CODE})
    assert listed(Project(tmp_path)) == {"one/a.py", "b.py"}


def test_a_root_that_the_repository_around_it_ignores(tmp_path):
    repository(tmp_path, {".gitignore": "scratch/\n", "scratch/a.py": CODE})
    assert listed(Project(tmp_path / "scratch")) == {"a.py"}


def test_a_worktree_answers_from_its_own_files(tmp_path, monkeypatch):
    root = repository(tmp_path, {"src/a.py": CODE})
    git(root, "worktree", "add", "trees/one")
    write(root, {"trees/one/src/a.py": "def other(): ...\n"})
    assert listed(Project(root)) == {"src/a.py"}
    monkeypatch.chdir(root / "trees/one/src")
    assert Project().retrieve("src/a.py").items[0].text == "def other(): ..."


def test_the_working_tree_is_the_truth(tmp_path):
    root = repository(tmp_path, {"gone.py": CODE, "kept.py": CODE, "turned": CODE})
    (root / "gone.py").unlink()
    (root / "turned").unlink()
    write(root, {"new.py": CODE, "turned/inner.py": CODE})
    assert listed(Project(root)) == {"kept.py", "new.py", "turned/inner.py"}


def test_a_repository_with_no_commit(tmp_path):
    git(write(tmp_path, {"staged.py": CODE}), "init", "-q")
    git(tmp_path, "add", "-A")
    write(tmp_path, {"new.py": CODE, "junk.py": CODE, ".git/info/exclude": "junk.py\n"})
    assert listed(Project(tmp_path)) == {"staged.py", "new.py"}


def test_git_is_not_needed(tmp_path, monkeypatch):
    root = repository(tmp_path, {"a.py": CODE, ".gitignore": "b.py\n", "b.py": CODE})
    monkeypatch.setenv("PATH", "")
    assert listed(Project(root)) == {"a.py", ".gitignore"}
    assert "git cannot list the files in `.`" in Project(root).query("work").notices[0]


@pytest.mark.parametrize("clone", [".", "inner"])
def test_a_repository_that_git_cannot_read_is_reported_until_it_is_mended(tmp_path, clone):
    folder = repository(tmp_path / clone, {"a.py": CODE, "tracked.py": CODE})
    write(folder, {".gitignore": "tracked.py\n"})
    project, sound = Project(tmp_path), (folder / ".git/index").read_bytes()
    whole, name = listed(project), "function:" + os.path.normpath(f"{clone}/a.py:work")

    def replies():
        searches = project.discover("work"), project.query("work"), project.refs(name)
        return [*searches, project.map(), project.retrieve(".")]

    write(folder, {".git/index": "damaged"})
    assert len(listed(project)) == len(whole) - 1
    for reply in replies():
        assert f"git cannot list the files in `{clone}`" in reply.render()
    assert "cannot read this repository" in run("status", cwd=tmp_path).stdout
    write(folder, {".git/index": sound})
    assert listed(project) == whole
    assert not any("git cannot" in reply.render() for reply in replies())
    assert not project.status().skipped


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("step", ["ls-files", "rev-parse", "rev-list", "diff-tree"])
def test_a_killed_git_is_an_error_and_the_next_call_is_whole(tmp_path, step):
    root = repository(tmp_path / "root", {"a.py": CODE})
    script = f'case "$*" in *{step}*) kill -9 $$;; esac; exec "{shutil.which("git")}" "$@"'
    (write(tmp_path / "bin", {"git": f"#!/bin/sh\n{script}\n"}) / "git").chmod(0o755)
    done = run("query", "work", cwd=root, env={**os.environ, "PATH": str(tmp_path / "bin")})
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "context_aware: git was ended by signal 9; try again\n"
    fresh = shutil.copytree(root, tmp_path / "fresh", ignore=shutil.ignore_patterns(".context*"))
    packs = [Project(each).discover("start work", explain=True) for each in (root, fresh)]
    assert packs[0].render("json") == packs[1].render("json")


def test_a_git_hook_does_not_point_us_at_its_repository(tmp_path, monkeypatch):
    other = repository(tmp_path / "other", {"theirs.py": CODE})
    root = repository(tmp_path / "ours", {"ours.py": CODE})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))
    assert listed(Project(root)) == {"ours.py"}


def test_the_repositorys_fsmonitor_program_is_not_run(tmp_path):
    root = repository(tmp_path / "repo", {"a.py": CODE})
    git(root, "config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    assert listed(Project(root)) == {"a.py"}
    assert not (tmp_path / "ran").exists()
    git(root, "status")
    assert (tmp_path / "ran").exists()


def test_the_index_does_not_show_in_git_status(tmp_path):
    Project(repository(tmp_path, {"a.py": CODE})).index()
    assert git(tmp_path, "status", "--porcelain") == ""


def test_odd_paths_are_indexed_and_retrievable(either):
    paths = ["a b/c d.py", 'it\'s "x".py', "a:b/c:10.py", "订单/处理.py", "-x.py", "a\\b.py"]
    paths += ["[id]/(x)#1.py", "a::b.py", "class:x.py", " edge .py"]
    project = either(dict.fromkeys(paths, CODE))
    assert listed(project) == set(paths)
    for path in paths:
        for id_ in (f"file:{path}", f"function:{path}:work", f"file:{path}:1-2"):
            assert ids(project.retrieve(id_)) == [id_]


def test_names_that_are_not_text_are_reported(either):
    project = either({"a.py": CODE, "new\nline.py": CODE, os.fsdecode(b"caf\xe9/b.py"): CODE})
    for _ in range(2):
        status = project.status()
        assert status.files == 1
        assert [each.reason for each in status.skipped] == ["its name is not printable text"] * 2
    with pytest.raises(ContextAwareError, match="not printable text; rename it"):
        project.index(os.fsdecode(b"caf\xe9"))


def test_a_root_whose_name_is_not_text(tmp_path):
    root = write(tmp_path / os.fsdecode(b"caf\xe9"), {"a.py": CODE})
    assert ids(Project(root).query("work")) == ["function:a.py:work"]
    assert json.loads(run("status", "--format", "json", cwd=root).stdout)["files"] == 1


def test_nothing_outside_the_root_is_served(either, tmp_path):
    outside = write(tmp_path / "outside", {"far.py": "def faraway(): ...\n"})
    project = either({"a.py": CODE})
    (project.root / "loop").symlink_to(".")
    (project.root / "self").symlink_to("self")
    (project.root / "folder").symlink_to(outside)
    (project.root / "link.py").symlink_to(outside / "far.py")
    os.mkfifo(project.root / "pipe.py")
    assert project.status().files == 1
    assert ids(project.query("faraway")) == ids(project.query("faraway", regex=True)) == []
    assert [item.text for item in project.retrieve("link.py").items] == [""]
    for id_ in ("../outside/far.py", f"{outside}/far.py", "folder/far.py"):
        for typed in (id_, f"{id_}:1-1", f"function:{id_}:faraway"):
            with pytest.raises(IdError, match="outside the root"):
                project.retrieve(typed)
    for id_ in ("link.py:1-1", "pipe.py:1-1", "self/a.py"):
        with pytest.raises(IdError):
            project.retrieve(id_)


def test_a_tracked_folder_that_became_a_link_is_not_followed(tmp_path):
    root = repository(tmp_path / "repo", {"lib/a.py": CODE})
    shutil.move(root / "lib", tmp_path / "moved")
    (root / "lib").symlink_to(tmp_path / "moved")
    assert ids(Project(root).query("work")) == []


def test_secrets_are_never_stored_or_served(either):
    secrets = [".env", "app/.env.local", "id_rsa", "tls/server.pem", "tls/SERVER.KEY"]
    files = dict.fromkeys(secrets, "TOKEN=swordfish\n")
    files["notes.txt"] = f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\nswordfish\n"
    project = either({**files, "secrets_manager.py": CODE, ".env.example": "TOKEN=\n"})
    assert listed(project) == {"secrets_manager.py", ".env.example"}
    assert ids(project.query("swordfish")) == ids(project.query("sw.rd", regex=True)) == []
    assert not {each.path for each in project.discover("TOKEN swordfish").files} & set(files)
    for path in files:
        for typed in (path, f"{path}:1-1"):
            with pytest.raises(IdError, match="never served"):
                project.retrieve(typed)
    for stored in (project.root / ".context_aware").iterdir():
        assert b"swordfish" not in stored.read_bytes()


# The root


@pytest.mark.parametrize("mark", [".git", ".context_aware"])
def test_the_root_is_the_nearest_marked_folder_upward(tmp_path, monkeypatch, mark):
    for folder in (".git", ".context_aware", f"inner/{mark}", "inner/a/b"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "inner/a/b")
    assert Project().root == tmp_path / "inner"


def test_a_home_folder_under_git_is_not_taken_for_the_root(own_home, monkeypatch):
    git(own_home, "init", "-q")
    monkeypatch.chdir(write(own_home / "code", {"a.py": CODE}))
    assert Project().root == own_home / "code"


def test_a_home_folder_is_indexed_only_when_named(own_home, monkeypatch):
    write(own_home, {"a.py": CODE})
    for folder in (own_home, "/"):
        monkeypatch.chdir(folder)
        with pytest.raises(ContextAwareError, match="--root"):
            Project()
    assert not (own_home / ".context_aware").exists()
    assert listed(Project(own_home)) == {"a.py"}


def test_a_root_named_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to(write(tmp_path / "real", {"a.py": CODE}))
    assert ids(Project(tmp_path / "link").retrieve(f"{tmp_path}/link/a.py")) == ["file:a.py"]


# Parts

PARTS = dict.fromkeys(["src/a.py", "src/deep/b.py", "src2/c.py", "docs/d.py", "e.py"], CODE)


def test_parts_widen_and_never_narrow(either):
    project = either(PARTS)
    assert project.index("./src/").parts == ("src",)
    assert listed(project) == {"src/a.py", "src/deep/b.py"}
    assert "Only `src` is indexed" in project.query("work").notices[0]
    with pytest.raises(IdError, match="outside the indexed parts"):
        project.retrieve("docs/d.py")
    assert project.index("src/deep").parts == project.index().parts == ("src",)
    assert project.index("e.py").parts == ("e.py", "src")
    assert project.index(".").parts == project.index("src").parts == (".",)
    assert listed(project) == set(PARTS)


def test_init_then_index_a_part(tmp_path):
    write(tmp_path, PARTS)
    assert run("init", cwd=tmp_path).returncode == 0
    assert (tmp_path / ".context_aware/context.db").is_file()
    done = run("index", "./src", cwd=tmp_path)
    assert done.stdout == "2 files and 2 symbols are indexed in src.\n"
    done = run("index", ".", cwd=tmp_path / "docs")
    assert done.stdout == "3 files and 3 symbols are indexed in docs, src.\n"


def test_init_with_a_path_marks_that_root(tmp_path, monkeypatch):
    git(write(tmp_path, PARTS), "init", "-q")
    assert run("init", "src", cwd=tmp_path).returncode == 0
    monkeypatch.chdir(tmp_path / "src/deep")
    assert listed(Project()) == {"a.py", "deep/b.py"}
    assert listed(Project(tmp_path)) == set(PARTS)


@pytest.mark.parametrize(("path", "cause"), [("nope", "does not exist"), ("..", "outside")])
def test_a_part_must_be_there(make, path, cause):
    with pytest.raises(ContextAwareError, match=cause):
        make(PARTS).index(path)


# Permissions


def run_unprivileged(*arguments):
    """Root is bound by a file's mode only once it has given up its capabilities."""
    command = [sys.executable, "-P", "-m", "context_aware", *map(str, arguments)]
    if os.geteuid() == 0:
        prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
            pytest.skip("root cannot give up its privileges here")
        command = prefix + command
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("has_index", [False, True])
def test_a_read_only_checkout_keeps_its_index_in_the_cache(tmp_path, own_home, has_index):
    root = repository(tmp_path / "repo", {"a.py": CODE})
    if has_index:
        Project(root).index()
    write(root, {"b.py": CODE})
    subprocess.run(["chmod", "-R", "a-w", root], check=True)
    status = run_unprivileged("status", "--root", root, "--format", "json")
    assert status["files"] == 2
    assert status["index"].startswith(str(own_home))
    assert (root / ".context_aware").exists() == has_index


def test_what_cannot_be_read_is_reported_until_it_can(make):
    root = make({"a.py": CODE, "b.py": CODE, "closed/c.py": CODE}).root
    for path in ("b.py", "closed"):
        (root / path).chmod(0)
    status = run_unprivileged("status", "--root", root, "--format", "json")
    assert [each["path"] for each in status["skipped"]] == ["b.py", "closed"]
    for path in ("b.py", "closed"):
        (root / path).chmod(0o700)
    assert (Project(root).status().files, Project(root).status().skipped) == (3, ())


def test_a_linked_state_folder_is_not_written_through(make, tmp_path, own_home):
    project = make({"a.py": CODE})
    (project.root / ".context_aware").symlink_to(write(tmp_path / "elsewhere", {}))
    assert project.status().index.startswith(str(own_home))
    assert list((tmp_path / "elsewhere").iterdir()) == []
