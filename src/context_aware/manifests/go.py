"""go.mod, and go.work, which has the same syntax."""

from msgspec import Struct

from context_aware.manifests.manifest import Manifest


class GoMod(Struct):
    module: str = ""
    go: str = ""
    toolchain: str = ""
    required: dict[str, str] = {}  # each module's version
    indirect: set[str] = set()
    # From a module, with or without a version, to a module and a version or to a folder.
    replaced: dict[str, list[str]] = {}
    unclosed_block: str = ""


def parse(text: str) -> GoMod:
    """Lines that are not understood are skipped."""
    found = GoMod()
    block: list[str] = []
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] == ["("] or words == [")"]:
            block = words[:-1]
            continue
        match block + words:
            case ["module" | "go" | "toolchain" as directive, value]:
                setattr(found, directive, value)
            case ["require", name, version]:
                found.required[name] = version
                if comment.strip().startswith("indirect"):
                    found.indirect.add(name)
            case ["replace", *rest]:
                old, _, new = " ".join(rest).partition(" => ")
                found.replaced[old] = new.split()
    found.unclosed_block = " ".join(block)
    return found


def summary(text: str) -> Manifest:
    found = parse(text)
    if not found.module:
        raise ValueError("it has no module line")
    if found.unclosed_block:
        raise ValueError(f"its {found.unclosed_block} block is not closed")
    direct = [name for name in found.required if name not in found.indirect]
    return Manifest(name=found.module, dependencies=direct, also_required=sorted(found.indirect))


def is_in_module(import_path: str, module: str) -> bool:
    return f"{import_path}/".startswith(module + "/")
