"""The short names that tools give to a project's own files, and Nuxt's imports by convention."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from context_aware.languages.core.language import Tree
from context_aware.manifests import bundlers, jsonc, npm
from context_aware.model.facts import DEFAULT_EXPORT, stem_of

_BUNDLERS = ("vite", "vitest", "webpack", "vue", "astro", "svelte", "nuxt")
_AUTO_IMPORTED = ("composables", "utils", "stores")


def places(name: str, folder: str, tree: Tree) -> Iterator[str]:
    """Where an alias may lead, by the configs in this folder and then in those above it."""
    while True:
        for target in npm.mapped(tree.remember(_aliases_in, folder), name):
            yield _join(folder, target)
        if not folder:
            return
        folder = posixpath.dirname(folder)


def auto_imports(name: str, user: str, tree: Tree) -> Iterator[tuple[str, str]]:
    root = tree.remember(_nuxt_root, posixpath.dirname(user))
    if root is None:
        return
    if user.startswith(_join(root, "server") + "/"):
        folders = [_join(root, "server/utils")]
    else:
        folders = [_join(root, _nuxt_source(tree, root), each) for each in _AUTO_IMPORTED]
    for folder in (*folders, _join(root, "shared/utils")):
        yield from tree.remember(_offered_in, folder).get(name, ())


def components(name: str, user: str, tree: Tree) -> Iterator[tuple[str, str]]:
    """Nuxt, or a plugin of the bundler, offers those in `components` to all others."""
    folder = tree.remember(_components_folder, posixpath.dirname(user))
    found = tree.remember(_components_in, folder) if folder else {}
    paths = found.get(name) or found.get(name.removeprefix("Lazy"), [])
    yield from ((path, DEFAULT_EXPORT) for path in paths if len(paths) == 1)


def _components_folder(tree: Tree, folder: str) -> str:
    if _config(tree, folder, "nuxt") is not None:
        return _join(folder, _nuxt_source(tree, folder), "components")
    if "unplugin-vue-components" in (_config(tree, folder, "vite") or ""):
        return _join(folder, "src/components")
    return tree.remember(_components_folder, posixpath.dirname(folder)) if folder else ""


def _components_in(tree: Tree, folder: str) -> dict[str, list[str]]:
    """By their folders and name, less the words that repeat; or else by their name alone."""
    by_path: dict[str, list[str]] = {}
    by_name: dict[str, list[str]] = {}
    for path in tree.files_under(folder):
        if path.endswith(".vue"):
            inner = posixpath.join(posixpath.dirname(path), stem_of(path))[len(folder) + 1 :]
            *folders, name = (
                [word[0].upper() + word[1:] for word in re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]", part)]
                for part in inner.removesuffix("/index").split("/")
            )
            prefix = [word for part in folders for word in part]
            repeats = (at for at in range(len(prefix)) if prefix[at:] == name[: len(prefix) - at])
            by_path.setdefault("".join(prefix[: next(repeats, None)] + name), []).append(path)
            by_name.setdefault("".join(name), []).append(path)
    return by_name | by_path


def _join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def _config(tree: Tree, folder: str, tool: str) -> str | None:
    paths = (_join(folder, f"{tool}.config.{each}") for each in ("ts", "js", "mts", "mjs", "cjs"))
    return next((tree.text(path) for path in paths if tree.has_file(path)), None)


def _aliases_in(tree: Tree, folder: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if (config := _config(tree, folder, "svelte")) is not None:
        found |= _for_folder(bundlers.setting(config, "lib") or "src/lib", "$lib")
    if _config(tree, folder, "nuxt") is not None:
        found |= _for_folder(_nuxt_source(tree, folder), "~", "@")
        found |= _for_folder(".", "~~", "@@") | _for_folder("shared", "#shared")
    if _config(tree, folder, "vue") is not None:
        found |= _for_folder("src", "@")
    for tool in _BUNDLERS:
        found |= bundlers.aliases(_config(tree, folder, tool) or "")
    for name in ("package.json", "deno.json", "deno.jsonc", "import_map.json"):
        if tree.has_file(path := _join(folder, name)):
            found |= npm.import_map(jsonc.read_object(tree.text(path)))
    return found


def _for_folder(folder: str, *names: str) -> dict[str, str]:
    return {name + rest: folder + rest for name in names for rest in ("", "/*")}


def _nuxt_root(tree: Tree, folder: str) -> str | None:
    if _config(tree, folder, "nuxt") is not None:
        return folder
    return tree.remember(_nuxt_root, posixpath.dirname(folder)) if folder else None


def _nuxt_source(tree: Tree, root: str) -> str:
    return tree.remember(_find_nuxt_source, root)


def _find_nuxt_source(tree: Tree, root: str) -> str:
    if given := bundlers.setting(_config(tree, root, "nuxt") or "", "srcDir"):
        return given
    has_app = any(tree.has_folder(_join(root, "app", e)) for e in ("pages", *_AUTO_IMPORTED))
    return "app" if has_app or tree.has_file(_join(root, "app/app.vue")) else "."


def _offered_in(tree: Tree, folder: str) -> dict[str, list[tuple[str, str]]]:
    """By each name that a file right in the folder may export, the files and exports to try."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path in tree.files_under(folder):
        if posixpath.dirname(path) == folder and path.endswith((".ts", ".js", ".mts", ".mjs")):
            text = tree.text(path)
            declared = re.findall(r"\bexport\s+(?:async\s+)?\w+\*?\s+([\w$]+)", text)
            listed = re.findall(r"[\w$]+", " ".join(re.findall(r"\bexport\s*\{([^{}]*)", text)))
            for name in {*declared, *listed}:
                found.setdefault(name, []).append((path, name))
            if re.search(r"\bexport\s+default\b", text):
                name = re.sub(r"-(\w)", lambda match: match[1].upper(), stem_of(path))
                found.setdefault(name, []).append((path, DEFAULT_EXPORT))
    return found
