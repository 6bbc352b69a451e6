"""Tells a path inside an installed package, and where a project's file would be once installed."""

import posixpath
import re

from context_aware.languages.core.language import Tree

# What comes before a package's name, or before a module of the runtime.
_PACKAGES = re.compile(
    r"/(?:(?:site|dist)-packages(?:/[^/]+\.egg)?|[^/]+\.egg|node_modules|vendor|pkg/mod|gems"
    r"|registry/src/[^/]+)(?=/)"
)
_RUNTIMES = re.compile(
    r"/(?:lib(?:64)?/(?:python|pypy)[\d.]*t?|(?:Python[\d-]*|[Aa]naconda\d?|[Mm]iniconda\d?"
    r"|envs/[^/]+)/[Ll]ib|rustc/\w+|rustlib/src|lib/ruby/[\d.]+|usr/(?:local/)?include"
    r"|sysdeps|glibc-[^/]+|libsanitizer|compiler-rt)(?=/)"
)
_VERSION = re.compile(r"(?:@v|-)\d+\.\d[^/]*(?=/)|/v\d+(?=/)")
_MANIFESTS = {
    (".go",): "go.mod",
    (".rs",): "Cargo.toml",
    (".php",): "composer.json",
    ("js", "jsx", "ts", "tsx", ".vue", ".svelte"): "package.json",
}


def installed_part(path: str) -> str | None:
    """`flask/app.py` of `/venv/site-packages/flask/app.py`, without any version."""
    path = "/" + path
    ends = [
        match.end()
        for pattern in (_PACKAGES, _RUNTIMES)
        for match in pattern.finditer(path)
        if not (path.endswith(".py") and match[0] in ("/vendor", "/gems"))
    ]
    return without_version(path[max(ends) + 1 :]) if ends else None


def without_version(path: str) -> str:
    return _VERSION.sub("", path) if not path.endswith(".py") else path


def published_path(tree: Tree, path: str) -> str | None:
    """The name of the package that holds a file, then its path there; None without a package."""
    for folder in _folders_above(path):
        inside = path[len(folder) :].lstrip("/")
        if path.endswith(".py"):
            # The top package is the last folder on the way up that Python takes for one.
            if not any(
                tree.has_file(f"{each}/__init__.py") for each in _folders_above(folder + "/")
            ):
                return inside
        elif name := _package_name(tree, folder, path):
            return without_version(f"{name}/{inside}")
    return None


def _package_name(tree: Tree, folder: str, path: str) -> str:
    if path.endswith(".rb"):
        name = (
            path[len(folder) :].lstrip("/").removeprefix("lib/").split("/")[0].removesuffix(".rb")
        )
        names = (name, posixpath.basename(folder), tree.root_name)
        return next((n for n in names if tree.has_file(posixpath.join(folder, f"{n}.gemspec"))), "")
    manifest = next((name for endings, name in _MANIFESTS.items() if path.endswith(endings)), "")
    return tree.remember(_declared_name, posixpath.join(folder, manifest)) if manifest else ""


def _declared_name(tree: Tree, path: str) -> str:
    from context_aware.manifests import read_manifest

    return read_manifest(path, tree.text(path)).name if tree.has_file(path) else ""


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, -1, -1)]
