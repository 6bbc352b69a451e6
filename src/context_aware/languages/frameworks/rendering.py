"""The calls and conventions by which code renders a template. `templates/links.py` finds it."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.rules import Fact, Rule, on_calls
from context_aware.languages.frameworks.syntax import Call, File, is_literal, literal, literals
from context_aware.languages.ruby.rails import plural, singular
from context_aware.languages.templates.links import link
from context_aware.model.facts import EXPORTED, Import, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

_FILE_NAME = re.compile(rb"""\.(?:html?|jinja2?|j2|txt|tmpl|gohtml|tpl)(["'])""")
_RENDERING = re.compile(rb"(?i)render|template|inclusion_tag")
_RESPONSES = ("res", "response", "reply", "ctx", "app", "nunjucks")
_RECORDS = re.compile(r"@?(?:\w++\.)*([a-z_]+)")
_VIEW_NAME = re.compile(rb"""(?:\breturn|=|ModelAndView\(|setViewName\()\s*+("[\w/-]++)(?: ::|")""")


def _link(name: str, node: "Node") -> Iterator[Fact]:
    return link(name, node.start_byte, node.start_point[0] + 1)


def _file_names(file: File) -> Iterator[Fact]:
    """Any string that is a template's path, since projects wrap `render` in their own helpers."""
    source = file.source
    for found in _FILE_NAME.finditer(source):
        start = source.rfind(found[1], max(found.start() - 200, 0), found.start())
        node = file.root.descendant_for_byte_range(start, found.end()) if start >= 0 else None
        if node and is_literal(node) and node.end_byte == found.end() and (name := literal(node)):
            holder = (node.parent and node.parent.parent) or node  # a call or an assignment
            is_certain = _RENDERING.search(source, max(holder.start_byte, start - 200), start)
            yield from _link(name + "?" * (not is_certain), node)


@on_calls("filter tag simple_tag simple_block_tag inclusion_tag")
def _django_tag(call: Call) -> Iterator[Fact]:
    """`@register.filter(name="x")` offers a function to templates under another name."""
    if "templatetags/" in call.file.path and text_of(call.receiver) == "register":
        name = literal(call.argument(0 if call.name in ("filter", "tag") else None, "name"))
        symbols = call.file.outline.symbols
        decorated = _around(call.file, call.node.start_byte) if call.is_decorator else None
        function = decorated.name if decorated else text_of(call.argument(1))
        if name and function.isidentifier() and all(each.name != name for each in symbols):
            yield Import(EXPORTED + name, "", function, line=call.place[1])


@on_calls("render render_to_string", r"[ (]")
def _rails_render(call: Call) -> Iterator[Fact]:
    """A bare name is a partial in a view, and an action's template in a controller."""
    path, controller = call.file.path, _rails_folder(call.file.path)
    is_view = not path.endswith(".rb") or controller is None
    if (first := call.argument(0)) and (found := _RECORDS.fullmatch(text_of(first)[:200])):
        model = singular(found[1])  # `render @orders` takes the partial of their model
        yield from _link(f"{plural(model)}/_{model}?", first)
    named = [(call.argument(0), is_view), (call.argument(None, "layout"), is_view)]
    named += [(call.argument(None, key), True) for key in ("partial", "spacer_template")]
    named += [(call.argument(None, key), False) for key in ("template", "action")]
    for node, is_partial in named:
        if node is not None and (written := literal(node)):
            folder, name = posixpath.split(written.lstrip("/"))
            name = "_" * is_partial + name
            folders = [folder] if folder else [controller or ".", "application", "layouts"]
            yield from _link("|".join(f"{each}/{name}" for each in folders), node)


@on_calls("replace update append prepend before after broadcast_\\w+", r"[^\n]*partial:|\(\n")
def _turbo_partial(call: Call) -> Iterator[Fact]:
    node = call.argument(None, "partial")
    if node is not None and "/" in literal(node):
        yield from _link("{}/_{}".format(*posixpath.split(literal(node))), node)


def _rails_actions(file: File) -> Iterator[Fact]:
    """An action renders the template of its name, and a component the one beside it."""
    folder = _rails_folder(file.path)
    for symbol in file.outline.symbols:
        place = symbol.span[0], symbol.name_line
        if folder and symbol.kind == "function" and symbol.signature.startswith("def "):
            yield from link(f"{folder}/{symbol.short_name}", *place)
        elif folder and symbol.signature.startswith("class "):  # an action needs no method
            own = {each.short_name for each in file.outline.symbols}
            for action in sorted({"index", "show", "new", "edit"} - own):
                yield from link(f"{folder}/{action}", *place)
        elif "app/components/" in file.path and symbol.signature.startswith("class "):
            yield from link("./" + posixpath.basename(file.path).removesuffix(".rb"), *place)


def _rails_folder(path: str) -> str | None:
    found = re.search(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$", path)
    return (found[1] or found[2]) if found else None


@on_calls("view markdown text make", r"\(")
def _laravel_view(call: Call) -> Iterator[Fact]:
    """`view("orders.list")`, `View::make(…)`, `Route::view("/", …)` and a mail's `->view(…)`."""
    receiver = text_of(call.receiver).rpartition("\\")[2] if call.receiver else ""
    node = call.argument(int(receiver == "Route"), "view")
    if node is not None and (call.name in ("view", "markdown") or receiver == "View"):
        yield from _link(literal(node).replace(".", "/"), node)


@on_calls("Content", r"\(")
def _laravel_mail(call: Call) -> Iterator[Fact]:
    for key in ("view", "markdown", "html", "text"):
        if node := call.argument(None, key):
            yield from _link(literal(node).replace(".", "/"), node)


@on_calls(r"[Rr]ender\w* ExecuteTemplate HTML Lookup", r"\(")
def _go_render(call: Call) -> Iterator[Fact]:
    """The first string among the arguments. One with a suffix is `_file_names`' to find."""
    for node in [each for each in call.arguments if is_literal(each)][:1]:
        if "." not in (name := literal(node)):
            yield from _link(name, node)


def _spring_views(file: File) -> Iterator[Fact]:
    """A controller returns a view's name, perhaps from a constant."""
    for found in _VIEW_NAME.finditer(file.source):
        name, node = found[1][1:].decode(), file.root.descendant_for_byte_range(*found.span(1))
        if node is None or not is_literal(node):
            continue
        if not found[0].startswith(b"="):
            yield from _link(name, node)
        elif (constant := _around(file, node.start_byte)) and constant.kind == "variable":
            returned = rf"\breturn +({re.escape(constant.short_name)})\b".encode()
            for use in re.finditer(returned, file.source):
                yield from _link(name, file.root.descendant_for_byte_range(*use.span(1)) or node)


@on_calls("View PartialView", r"\(")
def _aspnet_view(call: Call) -> Iterator[Fact]:
    """With no name, the action's."""
    action = _around(call.file, call.node.start_byte)
    if action and (found := re.search(r"(\w+)Controller\.(\w+?)(?:Async)?$", action.name)):
        name = literal(call.argument(0, "viewName")) or found[2]
        choices = f"*{name[1:]}" if name[0] == "~" else f"{found[1]}/{name}|Shared/{name}"
        yield from _link(choices, call.name_node)


def _razor_page(file: File) -> Iterator[Fact]:
    """The model in `Index.cshtml.cs` serves `Index.cshtml`."""
    for symbol in file.outline.symbols if file.path.endswith(".cshtml.cs") else ():
        if symbol.is_type and symbol.bases:
            page = posixpath.basename(file.path).removesuffix(".cs")
            yield from link(f"./{page}", symbol.span[0], symbol.name_line)


@on_calls("render", r"\(\s*['\"]")
def _express_render(call: Call) -> Iterator[Fact]:
    if text_of(call.receiver) in _RESPONSES and (node := call.argument(0)):
        for name in literals(node):
            yield from _link(name, node)


def _around(file: File, offset: int) -> Symbol | None:
    holding = (s for s in reversed(file.outline.symbols) if s.span[0] <= offset < s.span[1])
    return next(holding, None)


_BY_FAMILY: dict[str, list[Rule]] = {
    "python": [_file_names, _django_tag],
    "ruby": [_rails_render, _turbo_partial, _rails_actions],
    "php": [_laravel_view, _laravel_mail],
    "go": [_file_names, _go_render],
    "jvm": [_spring_views],
    "csharp": [_aspnet_view, _razor_page],
    "javascript": [_express_render],
}


def _render(file: File) -> Iterator[Fact]:
    for rule in _BY_FAMILY[file.language.family]:
        yield from rule(file)


RULES = [_render]
