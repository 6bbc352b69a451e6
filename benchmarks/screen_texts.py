"""How often a text from an application's screen leads to the code that shows it.

    python benchmarks/screen_texts.py ROOT GLOB [--texts 5] [--seed 1] [--list]

GLOB names the English catalogue, or else the templates that hold the texts. The texts are drawn at
random, by parsers that the product does not use, and their placeholders are filled in. The right
lines are those that spell the key, or the line that the text was drawn from. A key that no line
spells is reported and passed over: it is unused, or built at run time. YAML needs PyYAML.
"""

import argparse
import json
import random
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from context_aware import Project
from context_aware.reply.codebase import has_line

PLACEHOLDER = r"%?\{\{?[^{}]*\}\}?|%(?:\d\$)?[.\d]*(?:ll)?[sdfv@]"
QUESTION = 'Where does the text "{}" on the screen come from?'
REPORT = 'The "{}" text is cut off on small phones and should wrap'
CALLS = {
    "query -b": lambda project, text: project.query(text, format="brief"),
    "discover -b": lambda project, text: project.discover(QUESTION.format(text), format="brief"),
    "discover": lambda project, text: project.discover(QUESTION.format(text)),
    "report -b": lambda project, text: project.discover(REPORT.format(text), format="brief"),
}


def flattened(node, key=""):
    if isinstance(node, dict):
        for name, inner in node.items():
            yield from flattened(inner, f"{key}.{name}".lstrip("."))
    elif isinstance(node, list | str) and node:
        yield key, node if isinstance(node, str) else str(node[-1])


def entries(path):
    """Each key with its text. A template's texts have their line in place of a key."""
    source = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        return flattened(json.loads(source))
    if path.suffix == ".yml":
        import yaml

        return flattened(yaml.safe_load(source)["en"])
    if path.suffix == ".xml":
        strings = ElementTree.fromstring(source).iter("string")
        return [(each.get("name"), "".join(each.itertext())) for each in strings]
    if path.suffix == ".properties":
        return re.findall(r"(?m)^([\w.]+) *= *(.+)", source)
    if path.suffix == ".xcstrings":
        return [
            (key, next((t for k, t in flattened(english) if k.endswith("value")), key))
            for key, each in json.loads(source)["strings"].items()
            for english in [each.get("localizations", {}).get("en", {})]
        ]
    nodes = re.finditer(r">\s*([A-Z][^<>{}=;]{2,200}?)\s*</", source)
    return [(source.count("\n", 0, each.start(1)) + 1, each[1]) for each in nodes]


def lines_with(root, text, *paths):
    command = ["git", "-C", root, "grep", "-InF", "-e", text, "--", *paths]
    found = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    return [(path, int(line)) for path, line, _ in (each.split(":", 2) for each in found)]


def right_lines(root, path, key):
    if isinstance(key, int):
        return [(path.relative_to(root).as_posix(), key)]
    others = (f":!*{path.suffix}", ":!*test*", ":!*.md")
    if path.suffix == ".xml":
        spellings = [f"R.string.{key}{end}" for end in "), "]
    elif path.suffix == ".properties" and lines_with(root, f"#{{{key}}}"):
        spellings = [f"#{{{key}}}"]
    elif "%" in key:
        spellings = ['"' + key.partition("%")[0] + "\\("]
    else:
        spellings = [f'"{key}"', f"'{key}'"]
    found = [line for each in spellings for line in lines_with(root, each, *others)]
    if path.suffix == ".yml" and key.count(".") > 1:  # Rails' `t(".title")`
        folder, view, last = key.rsplit(".", 2)
        folder = folder.replace(".", "/")
        places = (f"app/views/{folder}/{view}.*", f"app/views/{folder}/_{view}.*")
        found += lines_with(root, f'".{last}"', *places, f"app/controllers/{folder}_controller.rb")
    return found


def drawn(root, glob, count, seed):
    pool = [(path, *each) for path in sorted(root.glob(glob)) for each in entries(path)]
    random.Random(seed).shuffle(pool)
    for path, key, text in pool:
        text = re.sub(r"<[^<>]*>", "", text.split(" | ")[-1]).replace("\\n", " ").replace("\\", "")
        if not count or not re.search("[A-Za-z]{2}", re.sub(PLACEHOLDER, "", text)):
            continue
        if lines := right_lines(root, path, key):
            count -= 1
            yield " ".join(re.sub(PLACEHOLDER, "12", text).replace('"', "").split()), lines
        else:
            print(f"  passed over: {key}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("glob")
    parser.add_argument("--texts", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="only show the texts")
    options = parser.parse_args()
    cases = list(drawn(options.root, options.glob, options.texts, options.seed))
    if options.list:
        print("\n".join(f"  {text!r} {lines[:2]}" for text, lines in cases))
        return
    with Project(options.root) as project:
        for name, call in CALLS.items():
            reached = tokens = 0
            for text, lines in cases:
                reply = call(project, text)
                tokens += reply.tokens
                if any(i.path == p and has_line(i, n) for i in reply.items for p, n in lines):
                    reached += 1
                else:
                    print(f"  {name} missed {text!r} at {lines[0]}")
            print(f"{name}: {reached} of {len(cases)}, {tokens // len(cases)} tokens each")


if __name__ == "__main__":
    main()
