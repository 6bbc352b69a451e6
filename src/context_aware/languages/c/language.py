from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from context_aware.languages.c import pointers
from context_aware.languages.c.declarators import declared_name, function_declarator, parameters
from context_aware.languages.c.platforms import platform_blocks
from context_aware.languages.core.language import (
    Implied,
    Language,
    Module,
    Tree,
    first_line,
    member_link,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.model.facts import INSTANCE, LITERAL, Import, Span, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_is_path = re.compile(rb"[A-Za-z_]\w*+(?:(?:->|\.)\w++)++").fullmatch
_field = member_link("field", "argument")


def _member(node: Node) -> tuple[str, Node | None]:
    """Most are a plain `a->b.c`, which needs no walk."""
    if _is_path(text := node.text or b""):
        return text.decode().replace("->", "."), None
    return _field(node)


LINKS: dict[str, Link] = {
    "call_expression": step_link("()", "function"),
    "field_expression": _member,
    "parenthesized_expression": step_link(""),
    "type_descriptor": step_link("", "type"),
    # A pointer, an array and what they hold have the same members.
    **dict.fromkeys(("pointer_expression", "subscript_expression"), step_link("", "argument")),
    **dict.fromkeys(
        ("cast_expression", "compound_literal_expression"), step_link(INSTANCE, "type")
    ),
    **dict.fromkeys(
        words("struct_specifier union_specifier enum_specifier"), step_link("", "name")
    ),
    **dict.fromkeys(
        words("primitive_type sized_type_specifier string_literal number_literal"),
        root_link(LITERAL),
    ),
}
_STANDARD = """
    FILE assert calloc errno exit fprintf free malloc memcmp memcpy memmove memset printf realloc
    snprintf stderr stdin stdout strcmp strlen va_arg va_end va_list va_start
"""
_UNITS = (".c", ".cc", ".cpp", ".cxx")  # compiled, where a header is included
_DOC_HEADING = re.compile(
    r"[@\\]brief\b *|\w+\(\) *(?:[:-] *|$)|(?:(?:struct|enum|union) \w+|[^\W_]*_\w*) +- +"
)
_LISTS = ("initializer_list", "argument_list", "parameter_list")
_BLOCKS = ("compound_statement", "case_statement", "for_statement", "friend_declaration")


class C(Language):
    name = "c"
    family = "c"
    constructor_format = ""
    dotted_types = words("identifier type_identifier")
    links: Mapping[str, Link] = LINKS
    links_look_around = False
    doc_marks = ("//", "/*")
    builtins = words(_STANDARD)
    self_names: tuple[str, ...] = ()
    super_names: tuple[str, ...] = ()
    has_global_names = True
    has_global_enumerators = True
    has_prototypes = True
    has_function_pointers = True
    types_have_own_names = True
    has_unnamed_namespaces = True

    def prepare(self, source: bytes) -> bytes:
        # Only workers pay for compiling their patterns.
        from context_aware.languages.c.directives import without_conditionals
        from context_aware.languages.c.edits import aligned
        from context_aware.languages.c.macros import without_macros

        # A macro on the last line needs its line's end.
        edited = without_macros(without_conditionals(source + b"\n"), is_cpp=self.name == "cpp")
        return aligned(edited, source)

    def is_damaged(self, root: Node) -> bool:
        """An error that stays inside a body, a value or parameters hides no definition.

        It is most likely a macro's doing.
        """
        pending = [root] if root.has_error else []
        while pending:
            node = pending.pop()
            if node.is_error or node.is_missing:
                return True
            if not _keeps_its_errors(node):
                pending += (child for child in node.children if child.has_error)
        return False

    def name_of(self, name: Node) -> str:
        return text_of(declared_name(name))

    def owner(self, node: Node) -> str | None:
        parent = node.parent
        if parent is None:
            return None
        if node.type.endswith("_specifier"):
            named_by = parent.child_by_field_name("declarator")
            is_typedef = parent.type == "type_definition" and named_by is not None
            return None if is_typedef and named_by and named_by.type == "type_identifier" else ""
        if function_declarator(node) is None:
            return None
        if parent.type == "function_definition":
            return ""
        holder = parent.parent
        if holder is not None and holder.type == "template_declaration":
            holder = holder.parent
        return None if holder is not None and holder.type in _BLOCKS else ""

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        if definition.type == "type_definition" and name is not None:
            shape = definition.child_by_field_name("type")
            body = shape.child_by_field_name("body") if shape else None
            if body is not None and body.end_byte <= name.start_byte:
                written += f" {{...}} {text_of(name)}"
        elif definition.type.startswith("preproc"):
            written = "#" + written[1:].lstrip()
        elif "{" in written and definition.type.endswith("declaration"):
            written = re.sub(r"\{.*[;,].*(\}|…$)", "{...}", written)  # `struct {int a;} b`
        spaced = " ".join(written.split()).removesuffix(" \\")
        return spaced.replace("( ", "(").replace(" )", ")").replace(" ,", ",").replace(" >", ">")

    def imports(self, statement: Node) -> Iterator[Import]:
        """It binds no name: a header mostly declares what some other file defines."""
        yield Import("", text_of(statement.child_by_field_name("path")).strip('"'))

    def implied(self, node: Node) -> Iterable[Implied]:
        if node.type == "assignment_expression":
            return pointers.assigned(self, node)
        if node.type == "init_declarator":
            return pointers.initialized(self, node)
        return pointers.literal(self, node)

    def symbols_in(self, node: Node, scope: Span) -> list[Symbol]:
        from context_aware.languages.c.constants import constants_in

        return constants_in(node.text or b"", node.start_byte, node.start_point[0] + 1, scope)

    def parameter_types(self, definition: Node) -> list[str]:
        types = []
        for parameter in parameters(definition):
            declarator = text_of(parameter.child_by_field_name("declarator"))
            marks = re.match(r"[*&]*", declarator.replace(" ", ""))
            written = text_of(parameter.child_by_field_name("type") or parameter)
            types.append(written + (marks[0] if marks else ""))
        return types

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        """Less the heading that many comments have, which only repeats the name."""
        doc, top = super().doc(definition, first)
        if top is not None and (heading := _DOC_HEADING.match(doc)):
            lines = (line.strip("/*! \t") for line in text_of(top).partition(doc)[2].split("\n"))
            doc = doc[heading.end() :] or first_line("\n".join(lines))
        return doc, top

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        """The build's include path is not known, so the nearest file of that path is taken."""
        path = name.strip("<>")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))
        if path == name and tree.has_file(beside):
            return Module(beside)
        ending = "/" + re.sub(r"^(\.\.?/)+", "", path)
        found = [
            each
            for each in tree.files_named(posixpath.basename(path))
            if f"/{each}".endswith(ending)
        ]
        if path != name and "/" not in path:  # `<string.h>` is not just any `string.h`
            found = [
                each for each in found if re.search(r"(^|(^|/)(include|lib|src)/)[^/]*$", each)
            ]
        found = [each for each in found if each != importer and "." in ending]

        def nearness(other: str) -> tuple[int, int]:
            shared = posixpath.commonprefix([other.split("/"), importer.split("/")])
            return len(shared), -len(other)

        return Module(max(found, key=nearness)) if found else None

    def is_private(self, path: str, symbol: Symbol) -> bool:
        """The linker shares only functions and variables, and not the static ones."""
        is_linked = symbol.kind != "class" and "." not in symbol.name
        is_linked = is_linked and not symbol.signature.startswith(("static ", "#"))
        return path.endswith(_UNITS) and not is_linked

    def optional_lines(self, path: str, tree: Tree) -> list[range]:
        return tree.remember(platform_blocks, path)

    def is_in_sight(self, path: str, user: str) -> bool:
        """A header serves its own folder, or the one that holds its `include` folder."""
        home, include, _ = f"/{path}".partition("/include/")
        home = home if include else home.rpartition("/")[0]
        return path.endswith(_UNITS) or f"/{user}".startswith(home + "/")


def _keeps_its_errors(node: Node) -> bool:
    """Not if its closing bracket is missing, or is one of a later statement."""
    is_list = node.type in _LISTS and b";" not in (node.text or b"")
    return (is_list or node.type == "compound_statement") and not node.children[-1].is_missing
