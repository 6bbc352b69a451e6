"""A small tree, and changes to it that are easy to miss."""

import os

from support import git, write

TREE = {
    "a/one.py": "def alpha(): ...\n",
    "b/one.py": "def bravo(): ...\n",
    "a/deep/two.py": "def delta(): ...\n",
    "hidden/three.py": "def gamma(): ...\n",
    ".gitignore": "hidden\n",
    "logo.png": "",
}


def names(project):
    """From the index alone: source that is read from disk would hide a stale index."""
    files = project.retrieve(".", mode="skeleton").items
    return {(item.path, item.text) for item in files}


def edit_keeping_size_and_time(root):
    before = (root / "a/one.py").stat()
    write(root, {"a/one.py": "def omega(): ...\n"})
    os.utime(root / "a/one.py", ns=(before.st_atime_ns, before.st_mtime_ns))


def swap_folders(root):
    for old, new in (("a", "c"), ("b", "a"), ("c", "b")):
        (root / old).rename(root / new)


def clone_appears(root):
    git(root / "a", "init", "-q")
    write(root, {"a/.git/info/exclude": "deep\n"})


# Each change, a name that it brings or takes away, and where that name is afterwards.
CHANGES = {
    "edit": (edit_keeping_size_and_time, "omega", ["a/one.py"]),
    "add": (lambda r: write(r, {"a/deep/new.py": "def omega(): ..."}), "omega", ["a/deep/new.py"]),
    "fill": (lambda r: write(r, {"empty/new.py": "def omega(): ..."}), "omega", ["empty/new.py"]),
    "delete": (lambda root: (root / "a/deep/two.py").unlink(), "delta", []),
    "rename": (lambda r: (r / "a/deep").rename(r / "a/low"), "delta", ["a/low/two.py"]),
    "swap": (swap_folders, "bravo", ["a/one.py"]),
    "unignore": (
        lambda root: write(root, {".gitignore": "nobody\n"}),
        "gamma",
        ["hidden/three.py"],
    ),
    "ignore": (lambda root: write(root, {"a/.gitignore": "deep\n"}), "delta", []),
    "environment": (lambda root: write(root, {"a/deep/pyvenv.cfg": ""}), "delta", []),
    "clone": (clone_appears, "delta", []),
}
