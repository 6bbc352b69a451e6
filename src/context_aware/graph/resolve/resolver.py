"""The one resolver: follows an expression, step by step, to the definitions that it names."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.graph.resolve.classes import Classes
from context_aware.graph.resolve.compounds import Compounds
from context_aware.graph.resolve.conversions import Conversions
from context_aware.graph.resolve.extensions import Extensions
from context_aware.graph.resolve.facts import Facts
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.generics import Generics
from context_aware.graph.resolve.global_names import GlobalNames
from context_aware.graph.resolve.memo import Memo
from context_aware.graph.resolve.modules import Modules
from context_aware.graph.resolve.names import RUN, Names
from context_aware.graph.resolve.namespaces import Namespaces
from context_aware.graph.resolve.overloads import Overloads
from context_aware.graph.resolve.packages import Packages
from context_aware.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN_VALUE,
    Class,
    Found,
    Function,
    Imported,
    Instance,
    Many,
    Method,
    Object,
    Outside,
    Super,
    Tuple,
    Unknown,
    Value,
    erased,
    instance_of,
    nestable,
)
from context_aware.languages.core.language import Language, Tree
from context_aware.model.facts import (
    CALL,
    COMPOUND,
    CONSTRUCT,
    EACH,
    ELEMENT,
    INSTANCE,
    MANY,
    NO_PARENT,
    Symbol,
    Written,
    is_name,
    read_call,
)
from context_aware.model.ids import Ref
from context_aware.store.snapshot import MOST_OPEN_FILES

_MAX_ALTERNATIVES = 6


class Step(NamedTuple):
    """One step of an expression, with what it was applied to and what it named."""

    text: str
    following: str
    receivers: list[Value] | None  # None for the first step
    values: list[Value]
    arguments: list[Written] | None = None  # of a call, if they are known


class Resolver:
    """Holds for one snapshot. Names, modules and classes lead to each other through it."""

    def __init__(self, facts: Facts, tree: Tree) -> None:
        self.facts = facts
        self.tree = tree
        self.memo = Memo()
        self.once = self.memo.once
        self.view = lru_cache(MOST_OPEN_FILES)(partial(FileView, facts))
        self.names = Names(self)
        self.global_names = GlobalNames(self)
        self.namespaces = Namespaces(self)
        self.modules = Modules(self)
        self.classes = Classes(self)
        self.generics = Generics(self)
        self.compounds = Compounds(self)
        self.packages = Packages(self)
        self.conversions = Conversions(self)
        self.overloads = Overloads(self)
        self.extensions = Extensions(self)

    def steps(self, path: str, written: Written) -> Iterator[Step]:
        view = self.view(path)
        texts = written.expression.split(".")
        arguments = _take_arguments(texts, written.offset) if view.language.checks_calls else {}
        receivers: list[Value] | None = None
        for at, (text, following) in enumerate(zip(texts, [*texts[1:], ""], strict=True)):
            if text.startswith(COMPOUND):
                values = self._compound(view, receivers, text, written.offset)
            elif receivers is None:
                values = self.names.look_up(view, text, written.offset, following)
            elif view.language.has_included_names and isinstance(first := receivers[0], Imported):
                values = self.namespaces.member(view, first, text, written.offset, following)
            else:
                if text not in (INSTANCE, MANY):
                    receivers = list(map(erased, receivers))
                name, given = Written(text, written.offset), arguments.get(at + 1)
                values = [
                    new for old in receivers for new in self._on(view, old, name, following, given)
                ]
                if len(receivers) > 1 and self._are_companions(receivers):
                    values = [each for each in values if isinstance(each, Found)] or values
            if view.language.checks_calls and following.startswith(CALL):
                values = self.overloads.narrowed(
                    view, receivers or [], values, following, arguments.get(at + 1)
                )
            yield Step(text, following, receivers, values, arguments.get(at))
            if following:
                receivers = self._passed_on(view, values, following)
                if view.language.has_untyped_names and is_name(text) and is_name(following):
                    receivers = self._or_presumed(view, text, receivers)

    def _or_presumed(self, view: FileView, name: str, values: list[Value]) -> list[Value]:
        is_untyped = all(isinstance(each, Unknown | Outside) for each in values)
        is_constant = name[0].isupper() and UNKNOWN_VALUE not in values
        presumed = self.names.presumed(view, name) if is_untyped and not is_constant else []
        return [*presumed, UNKNOWN_VALUE] if presumed else values

    def _on(
        self,
        view: FileView,
        value: Value,
        step: Written,
        following: str,
        arguments: list[Written] | None,
    ) -> list[Value]:
        values = self.step(view, value, step.expression, following)
        if isinstance(value, Imported):
            return self.packages.usable(view, values) or [UNKNOWN_VALUE]
        if view.language.has_extensions and is_name(step.expression):
            return self.extensions.added(view, value, values, step, following, arguments)
        return values

    def _compound(
        self, view: FileView, receivers: list[Value] | None, step: str, offset: int
    ) -> list[Value]:
        if receivers is None:
            return self.compounds.first(view, step, offset)
        return [new for old in receivers for new in self.compounds.later(view, old, step, offset)]

    def _are_companions(self, values: list[Value]) -> bool:
        """Classes of one name in one file, so a member of either will do."""
        refs = [each.ref for each in values if isinstance(each, Class | Instance)]
        names = {(ref.path, self.facts.symbol(ref).name) for ref in refs}
        return len(refs) == len(values) and len(names) == 1

    def _passed_on(self, view: FileView, values: list[Value], following: str) -> list[Value]:
        contents = self.contents(values)
        if following.startswith(CALL) and view.language.has_accessors:
            contents = self._as_accessor(values, contents, following)
        if not view.language.has_bare_calls or following.startswith(CALL):
            return contents
        results = (
            self.call(each, CALL) if isinstance(each, Function | Method) else [each]
            for each in contents
        )
        return self.contents([each for values in results for each in values])

    def _as_accessor(self, values: list[Value], contents: list[Value], call: str) -> list[Value]:
        """A field may be called by a method that is not written."""
        if len(values) != 1 or not isinstance(found := values[0], Found):
            return contents
        ref, symbol = found.refs[0], self.facts.symbol(found.refs[0])
        if found.accessor == "set":
            return [Method(Instance(ref if symbol.is_type else Ref(ref.path, symbol.parent)))]
        is_getter = found.accessor or (symbol.kind == "variable" and symbol.takes(call))
        return list(map(Method, contents)) if is_getter else contents

    def evaluate(self, path: str, alternatives: Iterable[Written]) -> list[Value]:
        return [
            value
            for each in alternatives
            for value in self.once((path, each), partial(self._value_of, path, each))
        ]

    def named(self, path: str, alternatives: Iterable[Written]) -> list[Value]:
        """Like `evaluate`, but a definition stays itself and is not replaced by its value."""
        return [
            value
            for each in alternatives
            for value in self.once(("named", path, each), partial(self._last_step, path, each))
            or [UNKNOWN_VALUE]
        ]

    def _last_step(self, path: str, written: Written) -> list[Value]:
        *_, last = self.steps(path, written)
        return last.values

    def _value_of(self, path: str, written: Written) -> list[Value]:
        return self._passed_on(self.view(path), self._last_step(path, written), "")

    def contents(self, values: list[Value]) -> list[Value]:
        """Replaces each definition by what it stands for: a variable by its value."""
        contents: list[Value] = []
        for value in values:
            contents += self._meaning(value) if isinstance(value, Found) else [value]
        if len(contents) > 1:
            contents = list(dict.fromkeys(contents))
        if not 0 < len(contents) <= _MAX_ALTERNATIVES:
            return [*contents[:_MAX_ALTERNATIVES], UNKNOWN_VALUE]
        return contents

    def _meaning(self, found: Found) -> list[Value]:
        if found.is_hidden:
            return []
        if len(found.refs) > RUN and self.facts.symbol(found.refs[-1]).kind == "variable":
            return self.names.together(found, partial(self._meaning_of_each, found))
        return self._meaning_of_each(found)

    def _meaning_of_each(self, found: Found) -> list[Value]:
        meanings: list[Value] = [] if found.is_certain else [UNKNOWN_VALUE]
        functions = []
        for ref in found.refs:
            symbol = self.facts.symbol(ref)
            if symbol.kind == "function" and not symbol.is_property:
                functions.append(ref)
            elif symbol.kind == "class" and not self.view(ref.path).is_alias(ref.position):
                meanings.append(Class(ref))
            else:
                meanings += self._held_by(ref, symbol, found.receiver)
        return [*meanings, Function(tuple(functions), found.receiver)] if functions else meanings

    def _held_by(self, ref: Ref, symbol: Symbol, receiver: Instance | None) -> list[Value]:
        if self.view(ref.path).is_object(ref.position):
            return [Instance(ref)]
        if symbol.kind == "function":
            return self._results(ref, receiver)
        held = self.evaluate(ref.path, symbol.values)
        if symbol.kind != "variable" or symbol.parent == NO_PARENT:
            return held
        owner = Ref(ref.path, symbol.parent)
        held = [new for old in held for new in self._through_descriptor(old)]
        if not symbol.is_declared:
            held += self.classes.attribute(owner, symbol.short_name)
        return self.generics.bind(held, owner, receiver)

    def _through_descriptor(self, value: Value) -> list[Value]:
        """What reading a field gives, if the field holds this value."""
        if not isinstance(value, Instance):
            return [value]
        results = self._by_method(value, self.view(value.ref.path).language.descriptor_method)
        return [each for each in results if each != value] or [value]

    def _by_method(self, instance: Instance, name: str) -> list[Value]:
        """The results of the method behind an operator; none if the class does not have it."""
        found = self.classes.member(instance.ref, name, "()") if name else []
        refs = [ref for each in found if isinstance(each, Found) for ref in each.refs]

        def answer() -> list[Value]:
            return [each for ref in refs for each in self._results(ref, instance)]

        return (
            (self.once((instance.ref, name, instance), answer) or [UNKNOWN_VALUE]) if refs else []
        )

    def _results(self, ref: Ref, receiver: Instance | None) -> list[Value]:
        symbol = self.facts.symbol(ref)
        results = self.evaluate(ref.path, symbol.values)
        return self.generics.bind(results, Ref(ref.path, symbol.parent), receiver)

    def step(self, view: FileView, value: Value, step: str, following: str) -> list[Value]:
        """Applies a name or a mark."""
        if isinstance(value, Unknown):
            return [value]
        if step.startswith((CALL, CONSTRUCT)):
            if isinstance(value, Outside) and step[0] == CALL and view.language.marks_construction:
                return [instance_of(value.dot("()"))]
            return self.call(value, step)
        if step == INSTANCE:
            return [instance_of(value)]
        if step == MANY:
            return [Many(nestable(value))]
        if step in (ELEMENT, EACH):
            return self._elements(view, value, step)
        return self._member(view, value, step, following)

    def _elements(self, view: FileView, value: Value, step: str) -> list[Value]:
        if isinstance(value, Tuple):
            return [each for alternatives in value.arguments for each in alternatives]
        shapes: list[Value] = [value]
        if isinstance(value, Instance):
            language = view.language
            if step == ELEMENT and (found := self._by_method(value, language.subscript_method)):
                return found
            # A type may be defined as a collection.
            shapes = self._by_method(value, language.loop_method) if step == EACH else []
            shapes = shapes or self._library_ancestors(value)
        for each in shapes:
            if isinstance(each, Many):
                return [each.key if each.key and step == EACH else each.element]
        return [value if isinstance(value, Class) else UNKNOWN_VALUE]

    def _library_ancestors(self, value: Instance | Class | Super) -> list[Value]:
        found = [e for e in self.classes.ancestors(value.ref) if isinstance(e, Outside | Many)]
        return self.generics.bind(found, value.ref, value if isinstance(value, Instance) else None)

    def _member(self, view: FileView, value: Value, name: str, following: str) -> list[Value]:
        language = view.language
        match value:
            case Instance(ref) if name == language.class_attribute:
                return [Class(ref)]
            case Class() | Function() if name == language.prototype_attribute:
                return [value]
            case Class(ref) if name in language.self_names:
                return [Instance(ref)]
            case Class(ref) | Instance(ref) | Super(ref):
                found = self.classes.member(ref, name, following, isinstance(value, Super))
                if not found and language.has_bare_calls and not following.startswith(CALL):
                    found = self.classes.member(ref, name, "(0)", isinstance(value, Super))
                if found and language.has_type_variables:
                    receiver = value if isinstance(value, Instance) else Instance(ref)
                    found = [
                        replace(e, receiver=receiver) if type(e) is Found else e for e in found
                    ]
                return found or self._missing_member(view, value, name, following)
            case Imported():
                # What the project does not put in the global namespace, the language does.
                missing = Outside("", name) if value.module.package == "" else UNKNOWN_VALUE
                return self.modules.export(value, name, following) or [missing]
            case Object():
                return self.compounds.member(value, name, following) or [UNKNOWN_VALUE]
            case Function((ref, *_)) if members := self.classes.own(ref, name, has_owner=True):
                return [Found(members)]
            case Function((ref, *_), receiver) if self._is_read_as_field(ref):
                results = map(erased, self.contents(self._results(ref, receiver)))
                others = [each for each in results if not isinstance(each, Function)]
                return [new for old in others for new in self.step(view, old, name, following)]
            case Outside():
                return self._in_undeclared(view, value, name) or [value.dot(name)]
            case Tuple(arguments):
                elements = dict.fromkeys(each for listed in arguments for each in listed)
                return [_method_of_collection(language, Many(each), name) for each in elements]
            case Many():
                member = _method_of_collection(language, value, name)
                is_read = name in language.collection_fields
                return [member.result if is_read and isinstance(member, Method) else member]
        return [OUTSIDE]

    def _in_undeclared(self, view: FileView, namespace: Outside, name: str) -> list[Value]:
        """The class `A.B` may be the project's though no file declares `A`."""
        if not view.language.has_open_classes or not name[:1].isupper() or not str(namespace):
            return []
        parts = self.classes.main_part(f"{namespace}.{name}", view)
        return [Found(parts)] if parts else []

    def _is_read_as_field(self, method: Ref) -> bool:
        """True if its decorator is a descriptor of the project's."""
        symbol, name = self.facts.symbol(method), self.view(method.path).language.descriptor_method
        if not name or not symbol.decorators:
            return False
        decorator = symbol.decorators[0].lstrip("@").partition("(")[0]
        if not all(map(str.isidentifier, decorator.split("."))):
            return False
        values = self.evaluate(method.path, [Written(decorator, symbol.span[0])])
        return any(isinstance(e, Class) and self.classes.member(e.ref, name, "()") for e in values)

    def _missing_member(
        self, view: FileView, value: Instance | Class | Super, name: str, following: str
    ) -> list[Value]:
        if name in view.language.identity_methods:
            return [Method(value)]
        if objects := self._written_out(value.ref):
            return [new for old in objects for new in self._member(view, old, name, following)]
        for ancestor in self._library_ancestors(value):
            if name in view.language.fluent_methods and isinstance(value, Instance):
                return [Method(value)] if following.startswith(CALL) else [OUTSIDE]
            return self._member(view, ancestor, name, following)
        return [OUTSIDE if name in view.language.universal_methods else UNKNOWN_VALUE]

    def _written_out(self, ref: Ref) -> list[Value]:
        """The value of a variable that has members, for what is not a symbol among those."""
        symbol = self.facts.symbol(ref)
        values = self.evaluate(ref.path, symbol.values) if symbol.kind == "variable" else []
        return [each for each in values if isinstance(each, Object | Method)]

    def call(self, value: Value, step: str) -> list[Value]:
        match value:
            case Class(ref):
                return [Instance(ref)]
            case Super() | Many():
                return [value]
            case Method(result):
                return [result]
            case Object():
                return self.compounds.member(value, "()", "") or [UNKNOWN_VALUE]
            case Instance(ref):
                called = self._by_method(value, self.view(ref.path).language.call_method)
                called = called or [e for v in self._written_out(ref) for e in self.call(v, step)]
                return called or [UNKNOWN_VALUE]
            case Function((ref, *_)) if step[0] == CONSTRUCT and not self.facts.symbol(ref).values:
                return [Instance(ref)]  # a constructor function, with methods on its prototype
            case Function(refs, receiver):
                return [each for ref in refs for each in self._results(ref, receiver)]
            case Outside(_, member) if step[0] == CONSTRUCT or member.split(".")[-1][:1].isupper():
                return [instance_of(value)]
            case Outside():
                return [instance_of(value.dot("()"))]
        return [UNKNOWN_VALUE]


def _take_arguments(steps: list[str], offset: int) -> dict[int, list[Written]]:
    """Removes them from the steps, and gives them by their step's position."""
    found = {}
    for position, step in enumerate(steps):
        steps[position], listed = read_call(step)
        if listed is not None:
            found[position] = [Written(each, offset) for each in listed]
    return found


def _method_of_collection(language: Language, collection: Many, name: str) -> Value:
    element, key = collection.element, collection.key
    if name in language.element_methods:
        return Method(element)
    if key and name in language.mapping_views:
        views = (key, element, Tuple(((key,), (element,))))
        return Method(Many(views[language.mapping_views.index(name)]))
    return Method(collection) if name in language.collection_methods else OUTSIDE
