"""Finds an import's module among several clones: in the importer's own, or else in the others."""

from collections.abc import Iterator
from functools import cache, partial

from context_aware.graph.resolve.clone_tree import CloneTree
from context_aware.graph.resolve.values import Imported
from context_aware.languages.clones import Claim, WholeTree, rules_for
from context_aware.languages.core.language import Language, Module
from context_aware.model.facts import Role
from context_aware.repo.git.clones import OWN, prefix_of

_NOT_PUBLISHED = (Role.TEST, Role.EXAMPLE, Role.VENDORED)


class Clones:
    """Holds for one snapshot."""

    def __init__(self, tree: WholeTree) -> None:
        self._tree = tree
        self._view = cache(partial(CloneTree, tree))
        self._rules = cache(partial(rules_for, tree))
        self.find = cache(self._find)

    def _find(self, language: Language, name: str, importer: str) -> list[Imported]:
        """Several, all uncertain, if several clones have an equal claim."""
        clone = self._tree.clone_of(importer)
        find_own = partial(self._view(clone, clone).find, language, importer=importer)
        own, claims = find_own(name), {}
        if not (
            name.startswith(".")
            or (own and _has_code(own))
            or self._rules(language.family).stays_inside(name, importer, find_own)
        ):
            claims = dict(self._claims(language, name, importer, clone))
        best = max(claims.values(), default=Claim.NONE)
        if best <= (Claim.GUESS if own else Claim.NONE):
            return [Imported(own, language.name, clone)] if own else []
        chosen = [module for module, claim in claims.items() if claim is best]
        is_certain = best > Claim.GUESS and len(chosen) == 1
        return [Imported(module, language.name, clone, is_certain) for module in chosen]

    def _claims(
        self, language: Language, name: str, importer: str, clone: str
    ) -> Iterator[tuple[Module, Claim]]:
        tree, rules = self._tree, self._rules(language.family)
        # A replacement may be a module that calls itself something else.
        for place in rules.replacements(name, importer):
            if tree.has_package(package := language.package("", f"{place}/_")):
                yield Module(package=package), Claim.LINKED
                return
        for other, module in self._offers(language, name, importer, clone):
            claim = rules.claim(name, importer, other, module)
            is_held = clone in tree.clones and other.startswith(prefix_of(clone))
            if claim < Claim.KNOWN and tree.role_inside(module.file) in _NOT_PUBLISHED:
                continue
            if other in rules.linked_clones(importer):
                claim = Claim.LINKED
            elif is_held and claim < Claim.KNOWN:
                claim = Claim(claim + 1)
            yield module, claim

    def _offers(
        self, language: Language, name: str, importer: str, clone: str
    ) -> Iterator[tuple[str, Module]]:
        """The other clones that have such a module."""
        rules = self._rules(language.family)
        for other in sorted(set(rules.clones_to_search(language, name, importer)) - {clone}):
            if rules.searches_near_importer:
                module = self._view(other, other).find(language, name, prefix_of(other) + "_")
            else:  # the importer's own settings apply
                module = self._view(other, OWN).find(language, name, importer)
            if module and _has_code(module):
                yield self._tree.clone_of(module.file) if module.file else other, module


def _has_code(module: Module) -> bool:
    return bool(module.file) or module.package is not None
