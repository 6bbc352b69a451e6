"""The one resolver: follows an expression, step by step, to the definitions that it names."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from context_aware.graph.resolve.classes import Classes
from context_aware.graph.resolve.facts import Facts
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.global_names import GlobalNames
from context_aware.graph.resolve.modules import Modules
from context_aware.graph.resolve.names import Names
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
    Outside,
    Super,
    Unknown,
    Value,
)
from context_aware.languages.core.language import Tree
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    MANY,
    NO_PARENT,
    Symbol,
    Written,
)
from context_aware.model.ids import Ref
from context_aware.store.snapshot import MOST_OPEN_FILES

_MAX_DEPTH = 40
_MAX_ALTERNATIVES = 6


class Step(NamedTuple):
    """One step of an expression, with what it was applied to and what it named."""

    text: str
    following: str
    receivers: list[Value] | None  # None for the first step
    values: list[Value]


class Resolver:
    """Holds for one snapshot. Names, modules and classes lead to each other through it."""

    def __init__(self, facts: Facts, tree: Tree) -> None:
        self.facts = facts
        self.tree = tree
        self.view = lru_cache(MOST_OPEN_FILES)(partial(FileView, facts))
        self.names = Names(self)
        self.global_names = GlobalNames(self)
        self.modules = Modules(self)
        self.classes = Classes(self)
        self._answers: dict[Hashable, list[Value]] = {}
        self._depth = 0

    def once(self, question: Hashable, answer: Callable[[], Iterable[Value]]) -> list[Value]:
        """Caches a result. A recursive request for the same one gets an empty list."""
        if question not in self._answers:
            if self._depth >= _MAX_DEPTH:
                return [UNKNOWN_VALUE]
            self._answers[question] = []
            self._depth += 1
            self._answers[question] = list(dict.fromkeys(answer()))
            self._depth -= 1
        return self._answers[question]

    def steps(self, path: str, written: Written) -> Iterator[Step]:
        view = self.view(path)
        texts = written.expression.split(".")
        receivers: list[Value] | None = None
        for text, following in zip(texts, [*texts[1:], ""], strict=True):
            if receivers is None:
                values = self.names.look_up(view, text, written.offset, following)
            else:
                values = [
                    new for old in receivers for new in self._step(view, old, text, following)
                ]
                if len(receivers) > 1 and self._are_companions(receivers):
                    values = [each for each in values if isinstance(each, Found)] or values
            yield Step(text, following, receivers, values)
            if following:
                receivers = self._passed_on(view, values, following)

    def _are_companions(self, values: list[Value]) -> bool:
        """Classes of one name in one file, so a member of either will do."""
        refs = [each.ref for each in values if isinstance(each, Class | Instance)]
        names = {(ref.path, self.facts.symbol(ref).name) for ref in refs}
        return len(refs) == len(values) and len(names) == 1

    def _passed_on(self, view: FileView, values: list[Value], following: str) -> list[Value]:
        contents = self.contents(values)
        if not view.language.has_bare_calls or following.startswith(CALL):
            return contents
        results = (
            self._call(each, CALL) if isinstance(each, Function | Method) else [each]
            for each in contents
        )
        return self.contents([each for values in results for each in values])

    def evaluate(self, path: str, alternatives: Iterable[Written]) -> list[Value]:
        return [
            value
            for each in alternatives
            for value in self.once((path, each), partial(self._value_of, path, each))
        ]

    def _value_of(self, path: str, written: Written) -> list[Value]:
        *_, last = self.steps(path, written)
        return self._passed_on(self.view(path), last.values, "")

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
        meanings: list[Value] = [] if found.is_certain else [UNKNOWN_VALUE]
        functions = []
        for ref in found.refs:
            symbol = self.facts.symbol(ref)
            if symbol.kind == "function" and not symbol.is_property:
                functions.append(ref)
            elif symbol.kind == "class" and not symbol.values:
                meanings.append(Class(ref))
            else:
                meanings += self._held_by(ref, symbol)
        return [*meanings, Function(tuple(functions))] if functions else meanings

    def _held_by(self, ref: Ref, symbol: Symbol) -> list[Value]:
        if self.view(ref.path).is_object(ref.position):
            return [Instance(ref)]
        held = self.evaluate(ref.path, symbol.values)
        if symbol.kind == "variable" and symbol.parent != NO_PARENT and not symbol.is_declared:
            held += self.classes.attribute(Ref(ref.path, symbol.parent), symbol.short_name)
        return held

    def _step(self, view: FileView, value: Value, step: str, following: str) -> list[Value]:
        if isinstance(value, Unknown):
            return [value]
        if step.startswith((CALL, CONSTRUCT)):
            return self._call(value, step)
        if step == INSTANCE:
            return [_instance_of(value)]
        if step == MANY:
            return [Many(value)]
        if step == ELEMENT:
            # A type may be defined as a collection.
            shapes = self.classes.ancestors(value.ref) if isinstance(value, Instance) else [value]
            if elements := [each.element for each in shapes if isinstance(each, Many)]:
                return elements[:1]
            return [value if isinstance(value, Class) else UNKNOWN_VALUE]
        return self._member(view, value, step, following)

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
                return found or self._missing_member(view, value, ref, name, following)
            case Imported():
                # What the project does not put in the global namespace, the language does.
                missing = Outside("", name) if value.module.package == "" else UNKNOWN_VALUE
                return self.modules.export(value, name, following) or [missing]
            case Function((ref, *_)) if members := self.classes.own(ref, name, has_owner=True):
                return [Found(members)]
            case Outside():
                return [value.dot(name)]
            case Many(element) if name in language.element_methods:
                return [Method(element)]
            case Many() if name in language.collection_methods:
                return [Method(value)]
        return [OUTSIDE]

    def _missing_member(
        self, view: FileView, value: Value, ref: Ref, name: str, following: str
    ) -> list[Value]:
        if name in view.language.identity_methods:
            return [Method(value)]
        for ancestor in self.classes.ancestors(ref):
            if isinstance(ancestor, Outside | Many):
                return self._member(view, ancestor, name, following)
        return [OUTSIDE if name in view.language.universal_methods else UNKNOWN_VALUE]

    def _call(self, value: Value, step: str) -> list[Value]:
        match value:
            case Class(ref):
                return [Instance(ref)]
            case Super() | Many():
                return [value]
            case Method(result):
                return [result]
            case Function((ref, *_)) if step[0] == CONSTRUCT and not self.facts.symbol(ref).values:
                return [Instance(ref)]  # a constructor function, with methods on its prototype
            case Function(refs):
                results = [self.evaluate(r.path, self.facts.symbol(r).values) for r in refs]
                return [each for values in results for each in values]
            case Outside(_, member) if step[0] == CONSTRUCT or member.split(".")[-1][:1].isupper():
                return [_instance_of(value)]
            case Outside():
                return [_instance_of(value.dot("()"))]
        return [UNKNOWN_VALUE]


def _instance_of(value: Value) -> Value:
    match value:
        case Class(ref):
            return Instance(ref)
        case Outside(module, member):
            return Outside(module, member, is_instance=True)
        case Instance() | Many():
            return value  # the type was an alias
    return UNKNOWN_VALUE
