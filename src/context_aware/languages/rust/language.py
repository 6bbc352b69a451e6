from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Language,
    Module,
    Tree,
    member_link,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.languages.rust.extensions import ANY_TYPE, extended_type
from context_aware.languages.rust.macros import captured_names, opened
from context_aware.languages.rust.modules import OWN_MODULE, PATH_ATTRIBUTE, find_module, submodule
from context_aware.model.facts import ELEMENT, INSTANCE, LITERAL, MANY, UNKNOWN, WILDCARD, Import

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_WRAPPERS = words("Box Rc Arc Cow Pin Ref RefMut MutexGuard")
_COLLECTIONS = words("Option Result Vec VecDeque HashSet BTreeSet Mutex RwLock RefCell")
_MAPS = words("HashMap BTreeMap")
_PRIMITIVES = words("bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize")
_TOKENS_FOLLOWED = 12


def _path(node: Node) -> tuple[str, Node | None]:
    name, prefix = text_of(node.child_by_field_name("name")), node.child_by_field_name("path")
    if prefix is not None and prefix.type == "self":
        return f"{OWN_MODULE}.{name}", None
    return name, prefix


def _generic_type(node: Node) -> tuple[str, Node | None]:
    base = node.child_by_field_name("type")
    name = text_of(base).rpartition("::")[2]
    held = [each for each in node.children[-1].named_children if each.type != "lifetime"]
    if held and name in _WRAPPERS:
        return "", held[0]
    if held and name in _COLLECTIONS | _MAPS:
        return f"{INSTANCE}.{MANY}", held[-1 if name in _MAPS else 0]
    return "", base


def _call_among_tokens(arguments: Node) -> tuple[str, Node | None]:
    steps, token = ["()"], arguments.prev_sibling
    for _ in range(_TOKENS_FOLLOWED):
        if token is None or token.type not in ("identifier", "self", "crate", "super"):
            break
        steps.append(text_of(token))
        if (joint := token.prev_sibling) is None or joint.type not in (".", "::"):
            return ".".join(reversed(steps)), None
        token = joint.prev_sibling
        if token is not None and token.type == "token_tree" and text_of(token.child(0)) == "(":
            return ".".join(reversed(steps)), token
    return ".".join([UNKNOWN, *reversed(steps)]), None


_LINKS: dict[str, Link] = {
    "field_expression": member_link("field", "value"),
    "scoped_identifier": _path,
    "scoped_type_identifier": _path,
    "generic_type": _generic_type,
    "token_tree": _call_among_tokens,
    "call_expression": step_link("()", "function"),
    "macro_invocation": step_link("()", "macro"),
    "generic_function": step_link("", "function"),
    "generic_type_with_turbofish": step_link("", "type"),
    "struct_expression": step_link(INSTANCE, "name"),
    "type_cast_expression": step_link(INSTANCE, "type"),
    "reference_expression": step_link("", "value"),
    "array_type": step_link(f"{INSTANCE}.{MANY}", "element"),
    **dict.fromkeys(("reference_type", "pointer_type"), step_link("", "type")),
    **dict.fromkeys(("dynamic_type", "abstract_type"), step_link("", "trait")),
    **dict.fromkeys(("try_expression", "index_expression"), step_link(ELEMENT)),
    **dict.fromkeys(
        words("parenthesized_expression unary_expression await_expression bounded_type"),
        step_link(""),
    ),
    "string_literal": root_link(f"str.{INSTANCE}"),
    **dict.fromkeys(words("integer_literal array_expression unit_type"), root_link(LITERAL)),
}
_PRELUDE = """
    AsRef Box Clone Copy Default Drop Err Fn FnMut FnOnce From Into IntoIterator Iterator None Ok
    Option Result Send Sized Some String Sync Vec assert assert_eq assert_ne cfg debug_assert drop
    eprintln format matches panic println todo unimplemented unreachable vec write writeln
"""


class Rust(Language):
    name = "rust"
    constructor_format = ""
    doc_format = "/// {}"
    is_resolved = True
    dotted_types = words("identifier type_identifier primitive_type self crate super")
    links = _LINKS
    function_values = words("closure_expression block")
    doc_marks = ("///", "/**")
    builtins = words(_PRELUDE) | _PRIMITIVES
    self_names = ("self",)
    class_names = ("Self",)
    super_names = ()
    has_rooted_paths = True
    has_detached_members = True
    has_extensions = True
    methods_have_own_names = True
    conversions = dict.fromkeys(_PRIMITIVES, ()) | {"String": ("str",), "PathBuf": ("Path",)}
    top_types = ("_", ANY_TYPE)
    collection_types = _COLLECTIONS | _MAPS
    element_methods = words(
        "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut"
    )
    collection_methods = words(
        "as_ref as_mut as_deref clone take iter iter_mut into_iter get get_mut first last pop next"
        " rev filter ok ok_or ok_or_else map_err context with_context values as_slice"
    )
    identity_methods = words("clone to_owned default")
    universal_methods = words("into to_string as_ref borrow eq cmp fmt hash try_into")
    library_methods = (
        universal_methods
        | collection_methods
        | element_methods
        | words(
            "len is_empty push insert contains map and_then collect is_some is_none as_bytes as_str"
            " from try_from from_iter extend default partial_cmp"
        )
    )

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        return opened(source, root, parse)

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type.endswith("string_literal"):
            return captured_names(declared_type)
        return super().instances(declared_type)

    def imports(self, statement: Node) -> Iterator[Import]:
        name = text_of(statement.child_by_field_name("name"))
        if statement.type == "mod_item":
            attributes = "".join(map(text_of, self.decorators(statement)))
            paths = PATH_ATTRIBUTE.findall(attributes)
            yield from (Import(name, "./" + path) for path in paths)
            if not paths or "cfg_attr" in attributes:
                yield Import(name, OWN_MODULE + name)
        elif statement.type == "extern_crate_declaration":
            yield Import(text_of(statement.child_by_field_name("alias")) or name, name)
        elif argument := statement.child_by_field_name("argument"):
            for alias, path in _used_paths(argument):
                if imported := _import(alias, path, _inline_depth(statement)):
                    yield imported

    def bases(self, definition: Node) -> list[str]:
        bounds = definition.child_by_field_name("bounds")
        listed = bounds.named_children if bounds else definition.children_by_field_name("trait")
        return [self.expression(each) for each in listed if each.type != "lifetime"]

    def owner(self, node: Node) -> str | None:
        """Not the type that `impl Trait for Vec<T>` holds, but `Vec`."""
        while node.type in ("generic_type", "reference_type") and (
            inner := node.child_by_field_name("type")
        ):
            node = inner
        written = self.expression(node)
        is_path = written[0].isalpha() and written.partition(".")[0] not in _PRIMITIVES
        return written if is_path else "".join(filter(str.isalnum, text_of(node))) or "_"

    def extended_type(self, definition: Node) -> str:
        return extended_type(self, definition)

    def decorators(self, definition: Node) -> list[Node]:
        found, before = [], definition.prev_sibling
        while before is not None and before.type == "attribute_item":
            found.append(before)
            before = before.prev_sibling
        return found[::-1]

    def file_doc(self, root: Node) -> str:
        first = text_of(root.child(0)) if root.child_count else ""
        return first[3:].strip().partition("\n")[0] if first.startswith(("//!", "/*!")) else ""

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        return find_module(name, importer, tree)

    def submodule(self, parent: Module, name: str, tree: Tree) -> Module | None:
        return submodule(parent, name, tree)


def _used_paths(argument: Node) -> Iterator[tuple[str, list[str]]]:
    """The alias and the path of each leaf of `a::{b, c as d, e::*}`."""
    pending: list[tuple[list[str], Node]] = [([], argument)]
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending += (
                (prefix, each) for each in reversed(node.named_children) if not each.is_extra
            )
            continue
        has_path = node.type in ("scoped_use_list", "use_as_clause")
        written = text_of(node.child_by_field_name("path") if has_path else node)
        path = [*prefix, *filter(None, "".join(written.split()).split("::"))]
        if node.type == "scoped_use_list":
            pending.append((path, node.children[-1]))
        elif path:
            alias = text_of(node.child_by_field_name("alias"))
            if path[-1] == WILDCARD or (path[-1] == "self" and len(path) > 1):
                alias = alias or (WILDCARD if path[-1] == WILDCARD else path[-2])
                path.pop()
            if path:
                yield alias or path[-1], path


def _inline_depth(statement: Node) -> int:
    depth, node = 0, statement.parent
    while node is not None:
        depth, node = depth + (node.type == "mod_item"), node.parent
    return depth


def _import(alias: str, path: list[str], inline_depth: int) -> Import | None:
    if path[0] == "super" and inline_depth:
        # From a module written inside a file, `super` is that file, whose names are in scope.
        path = path[1:] if path[1:2] == ["super"] else ["self", *path[1:]]
        if path == ["self"] or (len(path) == 2 and path[1] == alias):
            return None
    if path[0] in ("self", "super", "crate"):
        return Import(alias, OWN_MODULE if path[0] == "self" else path[0], ".".join(path[1:]))
    return Import(alias, "", ".".join(path))  # a name in this file, or else a crate
