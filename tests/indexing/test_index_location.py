"""Where the index is kept: for a checkout with two paths, and for one on the network."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import ids, write

from context_aware import Project
from context_aware.repo.files import mounts
from context_aware.store.opening import IndexFile, open_database

FILES = {"shop/a.py": "def a(): ...\n", "shop/b.py": "def b(): ...\n", "c.py": "def c(): ...\n"}


def parsed(root):
    """How many files a call has to parse."""
    seen = []
    with Project(root, progress=lambda done, total: seen.append(total)) as project:
        project.status()
    return max(seen, default=0)


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.fixture
def mount(tmp_path, monkeypatch):
    table = write(tmp_path, {"mounts": "/dev/sda / ext4 rw 0 0\n"}) / "mounts"
    monkeypatch.setattr(mounts, "_MOUNT_TABLE", str(table))

    def add(folder, kind):
        point = os.fsencode(folder).replace(b" ", b"\\040")
        table.write_bytes(table.read_bytes() + b"server:/x %s %s rw 0 0\n" % (point, kind.encode()))
        return folder

    return add


def test_each_path_of_a_checkout_builds_once_and_sees_the_edits_of_the_other(tmp_path):
    host, container = write(tmp_path / "host", FILES), tmp_path / "container"
    assert parsed(host) == 3
    assert parsed(host.rename(container)) == 3
    assert parsed(container.rename(host)) == 0
    write(host, {"c.py": "def renamed(): ...\n"})
    assert parsed(host) == 1
    assert parsed(host.rename(container)) == 1
    assert ids(Project(container).retrieve("renamed")) == ["function:c.py:renamed"]


@pytest.mark.parametrize("disguise", ["none", "no owner", "our name"])
def test_an_index_that_arrives_with_a_copy_is_not_believed(tmp_path, disguise):
    with Project(write(tmp_path / "theirs", FILES)) as project:
        index = Path(project.status().index)
    with closing(sqlite3.connect(index)) as connection, connection:
        connection.execute("DELETE FROM symbols")
    ours = shutil.copytree(project.root, tmp_path / "ours")
    if disguise == "no owner":
        (ours / ".context_aware/owner").unlink()
    if disguise == "our name":
        with Project(ours) as project:
            own = project.init()
        shutil.copy(index, own)
    assert Project(ours).status().symbols == 3


def test_the_index_of_a_path_that_is_no_longer_used_goes(tmp_path):
    parsed(old := write(tmp_path / "old", FILES))
    new = old.rename(tmp_path / "new")
    left, own = new / ".context_aware/context.db", Path(Project(new).status().index)
    for days, is_kept in ((59, True), (61, False)):
        age(left, days)
        age(own, days)
        assert parsed(new) == 0
        assert left.exists() == is_kept
        assert time.time() - own.stat().st_mtime < 86400


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs", "9p"])
def test_a_root_on_the_network_is_indexed_in_the_cache(tmp_path, own_home, mount, kind):
    root = write(mount(tmp_path / "网 share", kind) / "app", FILES)
    status = Project(root).status()
    assert status.symbols == 3 and Path(status.index).is_relative_to(own_home)
    assert (root / ".context_aware").is_dir() and not list(root.rglob("*.db*"))


def test_a_disk_inside_or_beside_a_share_is_local(tmp_path, mount):
    mount(tmp_path / "share", "nfs")
    for root in (mount(tmp_path / "share/disk", "ext4"), tmp_path / "shared"):
        assert Project(write(root, FILES)).init() == root / ".context_aware/context.db"


def test_machines_that_share_a_home_do_not_share_an_index(own_home, mount, monkeypatch):
    root, indexes = write(mount(own_home, "nfs") / "app", FILES), set()
    for name in ("login", "compute", "login"):
        monkeypatch.setattr("socket.gethostname", lambda name=name: name)
        indexes.add(Project(root).status().index)
    assert len(indexes) == 2


def test_unused_indexes_in_the_cache_go(tmp_path, own_home, mount):
    share = mount(tmp_path / "share", "nfs")
    old, recent, used = (Project(write(share / name, FILES)).init() for name in "abc")
    for path, days in ((old, 61), (recent, 59), (used, 61), (old.parent.parent / ".pruned", 2)):
        age(path, days)
    parsed(share / "c")
    assert [each.exists() for each in (old, recent, used)] == [False, True, True]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (r"\\wsl.localhost\Ubuntu\home", True),
        (r"\\?\UNC\server\share", True),
        (r"\\?\C:\work", False),
        (r"C:\work", False),
    ],
)
def test_network_paths_of_windows(monkeypatch, folder, expected):
    monkeypatch.setattr("sys.platform", "win32")
    assert mounts.is_on_network(folder) == expected


def test_network_volumes_of_macos(monkeypatch):
    listed = (
        "/dev/disk3s1 on / (apfs, sealed, local)\n"
        "//ann@nas/work on /Volumes/Work (old) (smbfs, nodev, mounted by ann)\n"
        "/dev/disk4s1 on /Volumes/Stick (exfat, local)\n"
    )
    monkeypatch.setattr(mounts, "_listed_by_macos", lambda _: listed)
    with monkeypatch.context() as macos:
        macos.setattr("sys.platform", "darwin")
        macos.setattr(os, "stat", lambda path: os.stat_result((0, 0, len(path), *[0] * 7)))
        found = [mounts.is_on_network(f"/Volumes/{name}/app") for name in ("Work (old)", "Stick")]
    assert found == [True, False]


@pytest.mark.parametrize("name", [r"\\wsl.localhost\Ubuntu\i.db", "a?b#c%20 é.db", "\udce9.db"])
def test_sqlite_gets_the_path_as_it_is(tmp_path, monkeypatch, name):
    """Here a backslash is a letter like any other, so the file's name shows what SQLite got."""
    monkeypatch.chdir(tmp_path)
    with closing(open_database(IndexFile(name, 7), list, is_damaged=False)) as database:
        assert database.is_current(name, 7) and os.path.exists(name + "-wal")
