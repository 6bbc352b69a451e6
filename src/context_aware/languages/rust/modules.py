"""Finds a Rust module's file: by `crate`, `super`, `mod`, or the name in a Cargo.toml."""

import posixpath
import re

from context_aware.languages.core.language import Module, Tree

OWN_MODULE = "self::"  # alone it is the file itself; before a name, its `mod name;`
PATH_ATTRIBUTE = re.compile(r'[\[,]\s*path\s*=\s*"([^"]+)"')
_ROOT_FILES = ("lib.rs", "main.rs")
_FOLDERS_OF_ROOTS = ("bin", "tests", "examples", "benches")


def find_module(name: str, importer: str, tree: Tree) -> Module | None:
    own = _module_of(importer, tree)
    if name.startswith(OWN_MODULE):
        return submodule(own, name.removeprefix(OWN_MODULE), tree) if name != OWN_MODULE else own
    if name.startswith("./"):
        path = _beside(importer, name)
        return Module(path, posixpath.dirname(path)) if tree.has_file(path) else None
    if name == "super":
        return submodule(own, name, tree)
    if name == "crate":
        seen = set()
        while own not in seen and (parent := submodule(own, "super", tree)):
            seen.add(own)
            own = parent
        return own
    root = tree.remember(_crates)[0].get(name)
    return _module_of(root, tree) if root else None


def submodule(parent: Module, name: str, tree: Tree) -> Module | None:
    folder = parent.folder or ""
    if name == "super":
        if declarer := tree.remember(_declarer, parent.file):
            return _module_of(declarer, tree)
        above = posixpath.dirname(folder)
        roots = sorted(
            root for root in tree.remember(_crates)[1] if posixpath.dirname(root) == above
        )
        files = [
            above + ".rs",
            *(posixpath.join(above, n) for n in ("mod.rs", *_ROOT_FILES)),
            *roots,
        ]
        files = [] if _is_root(parent.file, tree) else files
    else:
        files = [posixpath.join(folder, name + ending) for ending in (".rs", "/mod.rs")]
    return next((_module_of(f, tree) for f in files if tree.has_file(f) and f != parent.file), None)


def _module_of(path: str, tree: Tree) -> Module:
    """Its folder is where its submodules are."""
    owns_folder = posixpath.basename(path) == "mod.rs" or _is_root(path, tree)
    owns_folder = owns_folder or bool(tree.remember(_declarer, path))
    return Module(path, posixpath.dirname(path) if owns_folder else path.removesuffix(".rs"))


def _is_root(path: str, tree: Tree) -> bool:
    folder, name = posixpath.split(path)
    if name in _ROOT_FILES or path in tree.remember(_crates)[1]:
        return True
    has_own_root = any(posixpath.dirname(root) == folder for root in tree.remember(_crates)[1])
    return posixpath.basename(folder) in _FOLDERS_OF_ROOTS and name != "mod.rs" and not has_own_root


def _declarer(tree: Tree, path: str) -> str:
    """The module above a file that names it in a `#[path]`; empty if there is none."""
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        owners = (posixpath.join(folder, name) for name in ("mod.rs", *_ROOT_FILES))
        for each in (folder + ".rs", *owners):
            if each != path and tree.has_file(each) and path in tree.remember(_named_files, each):
                return each
    return ""


def _named_files(tree: Tree, path: str) -> set[str]:
    return {_beside(path, each) for each in PATH_ATTRIBUTE.findall(tree.text(path))}


def _beside(file: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def _crates(tree: Tree, _: str) -> tuple[dict[str, str], set[str]]:
    """Each library's root by its name, and every root that a manifest names."""
    from context_aware.manifests import cargo

    libraries, roots = {}, set()
    for path in tree.files_named("Cargo.toml"):
        folder, manifest = posixpath.dirname(path), cargo.parse(tree.text(path))
        written = [manifest.library_root, *(each.path for each in manifest.bin + manifest.test)]
        files = [posixpath.normpath(posixpath.join(folder, each)) for each in written if each]
        roots.update(files)
        if (name := manifest.lib.name or manifest.package.name) and tree.has_file(files[0]):
            libraries[cargo.crate_name(name)] = files[0]
    return libraries, roots
