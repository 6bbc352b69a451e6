"""Vue, Svelte and Astro. Their markup becomes statements among their scripts, on its own lines."""

from collections.abc import Iterator

from msgspec.structs import replace

from context_aware.languages.core.language import Extraction, Tree, words
from context_aware.languages.typescript import aliases
from context_aware.languages.typescript.language import TypeScript
from context_aware.model.facts import DEFAULT_EXPORT, EXPORTED, NO_PARENT


class _Component(TypeScript):
    is_template = True


class Vue(_Component):
    name = "vue"
    builtins = TypeScript.builtins | words(
        "$attrs $el $emit $event $nextTick $parent $props $refs $route $router $slots $store"
        " $t $tc KeepAlive Suspense Teleport Transition TransitionGroup"
    )

    def prepare(self, source: bytes) -> bytes:
        from context_aware.languages.templates.vue import as_script

        return as_script(source)

    def read(self, path: str, text: str) -> Extraction:
        """The file stands for the component. In the markup, a ref stands for its value."""
        from context_aware.languages.core.extractor import extract_code

        facts = extract_code(self, path, text)
        facts.outline.imports = [
            each
            for each in facts.outline.imports
            if not (each.alias == EXPORTED + DEFAULT_EXPORT and each.values)
        ]
        refs = {
            symbol.name
            for symbol in facts.outline.symbols
            if symbol.parent == NO_PARENT
            and any("<^object<value," in each.expression for each in symbol.values)
        }
        for position, use in enumerate(facts.usage.uses if refs else ()):
            first, _, rest = use.expression.partition(".")
            if first in refs and rest and rest.partition(".")[0] != "value":
                facts.usage.uses[position] = replace(use, expression=f"{first}.value.{rest}")
        return facts

    def auto_imports(self, name: str, user: str, tree: Tree) -> Iterator[tuple[str, str]]:
        yield from super().auto_imports(name, user, tree)
        if name[0].isupper():
            yield from aliases.components(name, user, tree)


class Svelte(_Component):
    name = "svelte"
    builtins = TypeScript.builtins | words("$bindable $derived $effect $inspect $props $state")

    def prepare(self, source: bytes) -> bytes:
        from context_aware.languages.templates.braces import svelte_script

        return svelte_script(source)

    def read(self, path: str, text: str) -> Extraction:
        """`$cart` is a use of the store `cart`."""
        from context_aware.languages.core.extractor import extract_code

        facts = extract_code(self, path, text)
        names = {each.name for each in facts.outline.symbols}
        names.update(each.alias for each in facts.outline.imports)
        for position, use in enumerate(facts.usage.uses):
            first, dot, rest = use.expression.partition(".")
            if first[0] == "$" and first[1:] in names and first not in self.builtins:
                expression = first[1:] + f".[]{dot}{rest}" * bool(rest)
                facts.usage.uses[position] = replace(use, expression=expression)
        return facts


class Astro(_Component):
    name = "astro"
    builtins = TypeScript.builtins | words("Astro Fragment")

    def prepare(self, source: bytes) -> bytes:
        from context_aware.languages.templates.braces import astro_script

        return astro_script(source)
