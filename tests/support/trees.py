"""Random small projects whose files refer to each other, and random changes to them."""

import shutil

from support import write

WORDS = ["order", "price", "refund", "stock", "ledger"]
FOLDERS = ["", "", "core/", "web/", "core/deep/", "tests/", "价 格/"]
_TEMPLATES = {
    "{a}.py": "from {b} import {d}\nclass {A}:\n    def {c}(self, x):\n        return {d}(x.{b})\n"
    "def {c}(x: {A}):\n    return x.{c}({d})\n",
    "{a}/__init__.py": "from {b} import *\nfrom .{c} import {d}\n",
    "test_{a}.py": "from {a} import {c}\ndef test_{c}():\n    assert {c}(1)\n",
    "{A}.java": "package p;\nclass {A} extends {B} {{\n  void {c}({B} x) {{ x.{d}(); }}\n"
    "  void {c}() {{ {d}(); }}\n}}\n",
    "{a}.ts": "import {{ {d} }} from '@/{b}'\nexport * from './{c}'\n"
    "export function {c}() {{ return {d}() }}\n",
    "{a}.go": "package core\ntype {A} struct{{}}\nfunc (x *{A}) {c}(y {B}) {{ y.{d}() }}\n",
    "{a}.rs": "use crate::{b}::{d};\npub fn {c}() {{ {d}(); }}\n",
    "{a}.c": '#include "{b}.h"\nint {c}(void) {{ return {d}(); }}\n',
    "{a}.h": "int {c}(void);\n",
    "{a}.md": "# {c}\n{d} {b}\n",
    "{b}.py": "def {c}(): ...\ndef (\n",
    "{c}.py": "\0",
    "tsconfig.json": '{{"compilerOptions": {{"paths": {{"@/*": ["./*", "{a}/*"]}}}}}}',
    "go.mod": "module {a}\n",
}


def random_file(chance):
    words = {key: chance.choice(WORDS) for key in "abcd"}
    words |= {key.upper(): word.title() for key, word in words.items()}
    name, text = chance.choice([*_TEMPLATES.items(), *list(_TEMPLATES.items())[:5]])
    return chance.choice(FOLDERS) + name.format(**words), text.format(**words)


def random_files(chance, count):
    return dict(random_file(chance) for _ in range(count))


def _entries(root):
    paths = (path for path in root.rglob("*") if path.name != ".gitignore")
    return sorted(p for p in paths if not {".git", ".context_aware"} & set(p.parts))


def change(root, chance):
    """One edit, addition, rename or deletion; of a file, a folder or an ignore file."""
    files = [path for path in _entries(root) if path.is_file()]
    folders = [path for path in _entries(root) if path.is_dir()]
    file, other = chance.sample(files, 2)
    kind = chance.choice(["add", "edit", "edit", "swap", "move", "delete", "folder", "ignore"])
    if kind == "add" or len(files) < 8 or not folders:
        write(root, random_files(chance, 3))
    elif kind == "edit":  # often of equal size
        old, new = (word.encode() for word in chance.sample(WORDS, 2))
        file.write_bytes(file.read_bytes().replace(old, new))
    elif kind == "swap":
        spare = file.rename(root / "spare")
        other.rename(file)
        spare.rename(other)
    elif kind == "move":
        file.replace(other.with_name(chance.choice(WORDS) + file.suffix + "x" * (not file.suffix)))
    elif kind == "delete":
        file.unlink()
    elif kind == "folder":
        folder = chance.choice(folders)
        target = folder.with_name(chance.choice([*WORDS, "core", "web"]))
        shutil.rmtree(folder) if target.exists() else folder.rename(target)
    else:
        word = chance.choice(WORDS)
        rules = chance.choice(["", f"{word}*", f"{word}/", "deep", f"*.py\n!{word}.py", "/*.ts"])
        write(chance.choice([root, *folders]), {".gitignore": rules})
