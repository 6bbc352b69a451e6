"""Package.swift. It is a program, so only its usual phrases are recognised."""

import re

from context_aware.manifests.manifest import BY_PATTERN, Manifest


def summary(text: str) -> Manifest:
    text = re.sub(r"(?m)^[ \t]*//.*", "", text)
    places = re.findall(r'\.package\([^()]{0,200}?(?:url|path):\s*"([^"]+)"', text)
    return Manifest(
        name="".join(re.findall(r'\bPackage\(\s*name:\s*"([^"]+)"', text)[:1]),
        entry_points=re.findall(r'\.executable(?:Target)?\(\s*name:\s*"([^"]+)"', text),
        dependencies=[each.rstrip("/").rpartition("/")[2].removesuffix(".git") for each in places],
        remark=BY_PATTERN,
    )
