from __future__ import annotations

import builtins
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Implied,
    Language,
    Module,
    Tree,
    first_line,
    text_of,
    words,
)
from context_aware.languages.python import fixtures, types, values
from context_aware.model.facts import EACH, ELEMENT, INSTANCE, LITERAL, WILDCARD, Import, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_LITERALS = (
    *("string", "concatenated_string", "integer", "float", "true", "false", "none", "list"),
    *("set", "tuple", "dictionary", "list_comprehension", "set_comprehension"),
    "dictionary_comprehension",
)
_LINKS: dict[str, Link] = {
    "attribute": lambda node: (text_of(node.child_by_field_name("attribute")), node.child(0)),
    "call": lambda node: ("()", node.child(0)),
    "subscript": lambda node: (ELEMENT, node.child(0)),
    "await": lambda node: ("", node.children[-1]),
    "parenthesized_expression": lambda node: ("", node.child(1)),
    **dict.fromkeys(_LITERALS, lambda node: (LITERAL, None)),
}
_SOURCE_FOLDERS = ("src", "lib")


class Python(Language):
    name = "python"
    constructor_format = "__init__"
    doc_format = '"""{}"""'
    is_resolved = True
    dotted_types = frozenset({"identifier", "dotted_name", "attribute"})
    links = _LINKS
    links_look_around = False
    comment_mark = "#"
    function_values = frozenset({"lambda"})
    builtins = frozenset(dir(builtins)) - {"super"} | {"__file__", "__path__"}
    class_attribute = "__class__"
    has_namespace_packages = True
    self_names = ("self",)
    class_names = ("cls",)
    locals_are_hoisted = True
    has_type_variables = True
    follows_aliases = True
    call_method = "__call__"
    subscript_method = "__getitem__"
    loop_method = "__iter__"
    descriptor_method = "__get__"
    element_methods = words("pop popleft get get_nowait setdefault result __enter__")
    mapping_views = ("keys", "values", "items")
    collection_methods = words("copy")
    library_methods = frozenset(
        name for each in (str, list, dict, set) for name in dir(each)
    ) | words("read write close match search group")
    class_body_sees_members = True
    sets_attributes = True
    body_mark = " ..."

    def mend(self, source: bytes) -> bytes:
        return re.sub(
            rb"(?m)^([ \t]*(?:async def|def|class) \w+)([^#\n]*)$", _mended_header, source
        )

    def alternatives(self, value: Node) -> list[Node]:
        found, pending = [], [value]
        while pending:
            node = pending.pop()
            if node.type in ("boolean_operator", "conditional_expression"):
                pending += (node.children[-1], node.children[0])
            elif node.type == "assignment":
                pending.append(node.children[-1])
            elif node.type != "none":
                found.append(node)
        return found

    def values(self, value: Node) -> list[str]:
        return values.read(self, value)

    def implied(self, node: Node) -> Iterator[Implied]:
        if node.type in ("function_definition", "decorator"):
            yield from fixtures.requests(node)
        elif (source := node.child_by_field_name("right")) is not None:
            step = "" if node.type == "assignment" else "." + EACH
            held = [each + step for each in values.of_all(self, source)]
            yield from values.unpacked(node.children_by_field_name("left")[0], held)

    def instances(self, declared_type: Node) -> list[str]:
        return types.declared(declared_type)

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type in ("decorator", "expression_statement"):
            yield from fixtures.exports(statement)
            return
        source = text_of(statement.child_by_field_name("module_name")).replace(" ", "")
        if statement.children[-1].type == "wildcard_import":
            yield Import(WILDCARD, source)
        for imported in statement.children_by_field_name("name"):
            alias = text_of(imported.child_by_field_name("alias"))
            name = text_of(imported.child_by_field_name("name") if alias else imported)
            if source:
                yield Import(alias or name, source, name)
            elif alias:
                yield Import(alias, name)
            else:
                top = name.partition(".")[0]
                yield Import(top, top)
                if name != top:
                    yield Import("", name)

    def bases(self, definition: Node) -> list[str]:
        found = []
        for base in _superclasses(definition):
            generic = types.instances(text_of(base)) if base.type == "subscript" else []
            written = generic[0].removesuffix("." + INSTANCE) if len(generic) == 1 else ""
            found.append(written or self.expression(base).removesuffix("." + ELEMENT))
        return found

    def type_parameters(self, definition: Node) -> list[str]:
        if (listed := definition.child_by_field_name("type_parameters")) is not None:
            return [re.split(r"[:= ]", text_of(each))[0] for each in listed.named_children]
        generic = [text_of(each) for each in _superclasses(definition) if each.type == "subscript"]
        return types.variables_of(generic)

    def parameter_types(self, definition: Node) -> list[str]:
        listed = definition.child_by_field_name("parameters")
        written = (
            text_of(each.child_by_field_name("type") or each.child_by_field_name("name") or each)
            for each in (listed.named_children if listed else ())
            if not each.is_extra and not each.type.endswith("separator")
        )
        return [each for each in written if each not in self.self_names + self.class_names]

    def decorators(self, definition: Node) -> list[Node]:
        parent = definition.parent
        if parent is None or parent.type != "decorated_definition":
            return []
        return [child for child in parent.children if child.type == "decorator"]

    def is_property(self, decorators: Sequence[str]) -> bool:
        return any(each.endswith(("property", ".setter", ".deleter")) for each in decorators)

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        body = definition.child_by_field_name("body")
        return (self.file_doc(body) if body else ""), None

    def file_doc(self, root: Node) -> str:
        statement = root.child(0) if root.child_count else None
        while statement is not None and statement.type == "comment":
            statement = statement.next_sibling
        if statement is None or statement.type != "expression_statement":
            return ""
        string = statement.children[0]
        if string.type != "string" or string.child_count != 3:
            return ""
        return first_line(text_of(string.child(1)))

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        folder = posixpath.dirname(importer)
        relative = name.lstrip(".").replace(".", "/")
        if level := len(name) - len(name.lstrip(".")):
            path = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), relative))
            return _module_at("" if path == "." else path, tree)
        top, _, rest = relative.partition("/")
        if top == tree.root_name and _is_package("", tree):
            return _module_at(rest, tree)
        namespace = None
        for base in _search_path(top, folder, tree):
            module = _module_at(posixpath.join(base, relative), tree)
            # A `json.py` that imports `json` means another, but a package may name itself.
            if module and module.file and (module.file != importer or module.folder):
                return module
            # A folder with no `__init__.py` loses to any real module, also a standard one.
            if module and not module.file and top not in sys.stdlib_module_names:
                namespace = namespace or module
        return namespace

    def provider_files(self, user: str, tree: Tree) -> Iterator[str]:
        return fixtures.conftest_files(user, tree)

    def is_provider(self, symbol: Symbol) -> bool:
        return any(map(fixtures.is_fixture_decorator, symbol.decorators))

    def submodule(self, parent: Module, name: str, tree: Tree) -> Module | None:
        if parent.folder is None:
            return None
        return _module_at(posixpath.join(parent.folder, name), tree)


def _superclasses(definition: Node) -> list[Node]:
    listed = definition.child_by_field_name("superclasses")
    bases = listed.named_children if listed else ()
    return [each for each in bases if each.type not in ("keyword_argument", "comment")]


def _mended_header(match: re.Match[bytes]) -> bytes:
    """A header is whole if it has its colon, or goes on in an open bracket; not both or neither."""
    rest = match[2].rstrip()
    is_open = rest.count(b"(") + rest.count(b"[") > rest.count(b")") + rest.count(b"]")
    has_colon = rest.endswith(b":") or (not is_open and re.search(rb"(^|\))[^(]*:", rest))
    return match[0] if is_open != bool(has_colon) else match[1] + b"():"


def _module_at(path: str, tree: Tree) -> Module | None:
    for suffix in (".py", ".pyi"):
        if tree.has_file(package := posixpath.join(path, "__init__" + suffix)):
            return Module(package, path)
        if tree.has_file(path + suffix):
            return Module(path + suffix)
    return Module(folder=path) if tree.has_folder(path) else None


def _is_package(folder: str, tree: Tree) -> bool:
    return tree.has_file(posixpath.join(folder, "__init__.py"))


def _search_path(top: str, folder: str, tree: Tree) -> Iterator[str]:
    """The folders that `sys.path` plausibly holds when a file in `folder` imports `top`."""
    is_standard = top in sys.stdlib_module_names
    # Nothing is imported by its bare name from inside a package, unless that is the root.
    base = folder
    while base:
        if not _is_package(base, tree):
            yield base
        base = posixpath.dirname(base)
    if not (is_standard and _is_package("", tree)):
        yield ""
    if not is_standard:
        # Other distributions in the repository: src layouts and the members of a monorepo.
        others = [
            posixpath.dirname(path)
            for path in tree.folders_named(top) + tree.files_named(top + ".py")
            if _is_package(path, tree)
            or posixpath.basename(posixpath.dirname(path)) in _SOURCE_FOLDERS
        ]
        others = [base for base in others if not _is_package(base, tree)]
        yield from sorted(others, key=lambda base: _distance(base, folder))


def _distance(base: str, folder: str) -> tuple[int, bool, int, str]:
    shared = len(posixpath.commonprefix([base.split("/"), folder.split("/")]))
    return -shared, posixpath.basename(base) not in _SOURCE_FOLDERS, base.count("/"), base
