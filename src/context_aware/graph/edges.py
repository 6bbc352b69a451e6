"""Turns uses into edges, each `exact` only if it was derived, and else `likely`."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.graph.guesses import Guesses
from context_aware.graph.resolve.resolver import Resolver, Step
from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Class,
    Found,
    Function,
    Imported,
    Instance,
    Outside,
    Super,
    Value,
)
from context_aware.model.facts import CALL, CONSTRUCT, NO_PARENT, Import, Use, is_name
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import name_key

Namesakes = tuple[Ref, ...]  # definitions of one name in one file that a use cannot tell apart


class Edge(NamedTuple):
    targets: Namesakes
    name: str  # as written; empty for the constructor that a call of a class runs
    is_call: bool
    is_derived: bool = False  # the use names these and nothing else
    is_overloaded: bool = False  # it runs only one of them, and which is not known
    is_guess: bool = False  # by name alone
    is_through_super: bool = False

    @property
    def is_exact(self) -> bool:
        return self.is_derived and not self.is_overloaded


class Resolution(NamedTuple):
    edges: list[Edge]
    outside: list[Outside]
    unresolved: list[str]  # methods called on a receiver that is not known


class Edges:
    def __init__(self, snapshot: Snapshot, resolver: Resolver) -> None:
        self._snapshot = snapshot
        self._resolver = resolver
        self._guesses = Guesses(snapshot, resolver)

    def of_use(self, path: str, use: Use, guessed: Collection[str] | bool = False) -> Resolution:
        """`guessed` tells which unresolved calls, or whether all, are matched by name."""
        resolution = Resolution([], [], [])
        language = self._resolver.view(path).language
        for step in self._resolver.steps(path, use):
            if is_name(step.text):
                self._record(resolution, path, step)
            elif step.text.startswith((CALL, CONSTRUCT)):
                resolution.edges.extend(self._constructors(path, step))
                if language.calls_objects and step.text.startswith(CALL):
                    resolution.edges.extend(self._call_methods(path, step))
            call = step.following if step.following.startswith(CALL) else ""
            if language.has_untyped_names:
                if any(isinstance(each, Instance) for each in step.receivers or ()):
                    continue  # a presumed type is a better guess than a name alone
                is_ours = self._snapshot.defines(name_key(step.text), step.text)
                call = (call or "(0)") if is_ours else ""
            elif language.has_bare_calls and step.text[:1].islower():
                call = call or "(0)"
            if not call or step.receivers is None or not is_name(step.text):
                continue
            is_guessed = guessed is True or (guessed and step.text in guessed)
            if UNKNOWN_VALUE in step.values:
                if all(value == UNKNOWN_VALUE for value in step.values):
                    resolution.unresolved.append(step.text)
                if is_guessed and not self._is_attribute(step):
                    known = {edge.targets for edge in resolution.edges}
                    resolution.edges.extend(
                        Edge(refs, step.text, is_call=True, is_guess=True)
                        for refs in self._guesses.of(path, step.text, call)
                        if refs not in known
                    )
        return resolution

    def _is_attribute(self, step: Step) -> bool:
        """True if the receiver has this attribute, so that no other class's method is meant."""
        member = self._resolver.classes.member
        return all(
            isinstance(each, Instance) and member(each.ref, step.text, step.following)
            for each in step.receivers or ()
        )

    def of_import(self, path: str, statement: Import) -> Resolution:
        resolution = Resolution([], [], [])
        values = self._resolver.modules.imported(self._resolver.view(path), statement)
        self._record(resolution, path, Step(statement.alias, "", None, values))
        return resolution

    def _record(self, resolution: Resolution, path: str, step: Step) -> None:
        values = step.values
        if len(values) > 1:
            values = list(dict.fromkeys(map(_without_receiver, values)))
        is_sole = len(values) == 1 or sum(not _is_hidden(each) for each in values) == 1
        is_last = not is_name(step.following)
        is_call = step.following.startswith((CALL, CONSTRUCT))
        by_super = any(isinstance(each, Super) for each in step.receivers or ())
        for value in values:
            if isinstance(value, Found):
                if value.is_alias and not is_call:
                    continue
                edge = self._edge(
                    path, value.refs, step.text, is_call, value.is_certain and is_sole
                )
                resolution.edges.append(edge._replace(is_through_super=True) if by_super else edge)
                if is_call:
                    resolution.edges.extend(self._renamed(edge))
            elif isinstance(value, Imported) and value.module.file and is_last:
                file = Ref(value.module.file)
                resolution.edges.append(Edge((file,), step.text, is_call, value.is_certain))
            elif isinstance(value, Outside) and str(value) and is_last and not value.is_instance:
                # A presumed type says too little about what it inherits from a library.
                is_presumed = UNKNOWN_VALUE in values
                if not (is_presumed and self._resolver.view(path).language.has_untyped_names):
                    resolution.outside.append(value)

    def _renamed(self, call: Edge) -> Iterator[Edge]:
        """A call of a variable such as `Fast = memo(Row)` is also one of the function in it."""
        ref = call.targets[0]
        symbol, resolver = self._snapshot.symbol(ref), self._resolver
        if symbol.kind != "variable" or symbol.is_declared or symbol.parent != NO_PARENT:
            return
        if resolver.view(ref.path).language.follows_aliases:
            held = resolver.contents([Found(call.targets)])
            is_derived = call.is_derived and len(held) == 1
            for each in held:
                if isinstance(each, Function):
                    yield call._replace(targets=each.refs, is_derived=is_derived)

    def _edge(self, path: str, refs: Namesakes, name: str, is_call: bool, is_sole: bool) -> Edge:
        language = self._resolver.view(path).language
        is_derived = is_sole and (language.is_resolved or refs[0].path == path)
        return Edge(refs, name, is_call, is_derived, len(refs) > 1 and language.has_overloads)

    def _constructors(self, path: str, step: Step) -> Iterator[Edge]:
        classes = self._resolver.classes
        for receiver in step.receivers or ():
            owners = [receiver.ref] if isinstance(receiver, Class) else []
            if step.text.startswith(CONSTRUCT) and isinstance(receiver, Instance | Super):
                # `this(...)` and `super(...)`
                own = len(self._resolver.packages.parts(receiver.ref))
                owners = classes.lineage(receiver.ref)[own * isinstance(receiver, Super) :][:1]
            for owner in owners:
                refs = classes.constructors(owner, step.text)
                refs = self._resolver.overloads.best(
                    self._resolver.view(path), refs, step.arguments
                )
                for each in classes.grouped(tuple(refs)):
                    if isinstance(each, Found):
                        is_sole = each.is_certain and len(step.receivers or ()) == 1
                        # If the arguments rule it out, the class's header may have another.
                        is_sole &= self._resolver.overloads.accepts(
                            self._resolver.view(path), each.refs[0], step.arguments
                        )
                        yield self._edge(path, each.refs, "", True, is_sole)

    def _call_methods(self, path: str, step: Step) -> Iterator[Edge]:
        """The method behind the call of an object. For a class, a constructor may be meant."""
        resolver, language = self._resolver, self._resolver.view(path).language
        for receiver in step.receivers or ():
            if not isinstance(receiver, Class | Instance):
                continue
            owner = self._snapshot.symbol(receiver.ref)
            for each in resolver.classes.member(receiver.ref, language.call_method, step.text):
                if isinstance(each, Found) and (
                    isinstance(receiver, Instance)
                    or language.is_static(self._snapshot.symbol(each.refs[0]), owner)
                ):
                    is_sole = isinstance(receiver, Instance) and len(step.receivers or ()) == 1
                    yield self._edge(path, each.refs, "", True, is_sole)


def _without_receiver(value: Value) -> Value:
    """One definition is one target, however many ways lead to it."""
    return replace(value, receiver=None) if isinstance(value, Found) else value


def _is_hidden(value: Value) -> bool:
    return isinstance(value, Found) and value.is_hidden
