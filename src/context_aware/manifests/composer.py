"""composer.json."""

import json

from context_aware.manifests.manifest import Manifest, keys, listed


def summary(text: str) -> Manifest:
    data = json.loads(text)
    commands = data.get("bin", [])
    return Manifest(
        name=data.get("name", ""),
        about=data.get("description", ""),
        entry_points=[commands] if isinstance(commands, str) else listed(commands),
        dependencies=keys(data, "require"),
        optional=keys(data, "require-dev"),
        scripts=keys(data, "scripts"),
    )
