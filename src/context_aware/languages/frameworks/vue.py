"""What a Vue component's markup sees besides its script's own names: its props and its options."""

from collections.abc import Iterator

from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, File
from context_aware.model.facts import WHOLE_FILE, WILDCARD, Import, Written

_NOT_EXPORTED = (1, WHOLE_FILE[1])  # other files look for a name at offset 0


def _members_of(values: list[str], offset: int) -> Iterator[Fact]:
    if values:
        written = tuple(Written(each, offset) for each in values)
        yield Import(WILDCARD, "", "self", _NOT_EXPORTED, values=written)


@on_calls("defineProps", "<")
def _props(call: Call) -> Iterator[Fact]:
    """`defineProps<{ song: Song }>()`"""
    listed = call.node.child_by_field_name("type_arguments")
    for each in listed.named_children[:1] if listed else ():
        yield from _members_of(call.file.language.instances(each), each.start_byte)


def _options(file: File) -> Iterator[Fact]:
    """`export default { methods: … }`, also inside `defineComponent` and its like."""
    for statement in file.root.named_children if file.language.name == "vue" else ():
        value = statement.child_by_field_name("value")
        if statement.type == "export_statement" and value is not None:
            options = call.argument(0) if (call := file.call(value)) else value
            if options is not None and options.type == "object":
                yield from _members_of(file.language.values(options), options.start_byte)


RULES = [_props, _options]
