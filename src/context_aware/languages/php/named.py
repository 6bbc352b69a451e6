"""The methods that a string names: `[Mailer::class, 'send']`, `'Mailer@send'`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of, words
from context_aware.languages.php.imports import ANYWHERE
from context_aware.languages.php.libraries import called, class_argument
from context_aware.model.facts import INSTANCE, LITERAL

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASS = r"\\*((?:\w+\\+)*([A-Z]\w*|self|static|parent))"
_is_class = re.compile(_CLASS).fullmatch
_is_class_and_method = re.compile(_CLASS + r"(?:@|::)(\w+)").fullmatch
_TAKE_FUNCTIONS = words(
    "array_filter array_map array_reduce array_walk call_user_func call_user_func_array"
    " function_exists is_callable register_shutdown_function set_error_handler"
    " set_exception_handler spl_autoload_register uasort uksort usort add_action add_filter"
)
_MOCKS = words("allows expects method shouldHaveReceived shouldNotReceive shouldReceive")
_ROUTE_VERBS = words("any delete get options patch post put")


def link(string: Node) -> tuple[str, Node | None]:
    name, holder = text_of(string).strip("'\""), string.parent
    if found := _is_class_and_method(name):
        return f"{_class_steps(found)}.{found[3]}.()", None
    if not name.isidentifier() or holder is None or holder.named_child_count != 1:
        return LITERAL, None
    listed = [each for each in (holder.parent or holder).named_children if not each.is_extra]
    first = listed[0].named_child(0) if listed[0].named_child_count == 1 else None
    is_second = listed[1:] == [holder]
    call = holder.parent.parent if holder.parent and holder.type == "argument" else None
    verb = called(call)
    if is_second and first and (verb == "method_exists" or holder.type != "argument"):
        return _pair(first, name)
    if verb in _TAKE_FUNCTIONS and (is_second or not verb.startswith("add_")):
        return f"{name}.()", None
    if verb in _MOCKS and listed[0] == holder and call and (mock := _mocked(call)):
        return f"{name}.()", mock
    if verb in _ROUTE_VERBS and is_second and (controller := _controller_around(call)):
        return f"{name}.()", controller
    return LITERAL, None


def _mocked(call: Node) -> Node | None:
    """PHPUnit has `$mock->expects($times)->method('name')`."""
    receiver = call.child(0) if call.type != "function_call_expression" else None
    return receiver.child(0) if receiver and called(receiver) == "expects" else receiver


def _pair(first: Node, name: str) -> tuple[str, Node | None]:
    written = text_of(first)
    if written == "__CLASS__":
        return f"self.{name}.()", None
    if written[0] in "'\"":
        found = _is_class(written.strip("'\""))
        is_qualified = found and "\\" in written  # a pair of plain words is most likely data
        return f"{_class_steps(found)}.{name}.()" if found and is_qualified else LITERAL, None
    is_object = first.type in ("variable_name", "member_access_expression") or "new " in written[:4]
    return (f"{name}.()", first) if is_object or written.endswith("::class") else (LITERAL, None)


def _class_steps(found: re.Match[str]) -> str:
    if found[2].islower():
        return found[2]
    path = re.sub(r"\\+", "/", found[1])
    return f"{ANYWHERE}{path}.{found[2]}.{INSTANCE}"


def _controller_around(node: Node | None) -> Node | None:
    """The class in `Route::controller(Posts::class)->group(...)`."""
    while node is not None:
        call = node if called(node) == "group" else None
        while call is not None:
            if called(call) == "controller":
                return class_argument(call)
            call = call.child_by_field_name("object")
        node = node.parent
    return None
