"""A project that stays open keeps what it has resolved, and answers as a new one does."""

import random

import pytest
from support import write

from context_aware import Project

NAMES = "abcdef"


def tangled_files(chance):
    """Modules that import all of each other, and whose functions return each other's results."""
    files = {}
    for name in NAMES:
        first, second = chance.sample(NAMES, 2)
        files[f"{name}.py"] = (
            f"from {first} import *\nfrom {second} import *\n"
            f"class {name.upper()}:\n    def run(self): ...\n"
            f"def make_{name}(x):\n    if x:\n        return {name.upper()}()\n"
            f"    return make_{first}(x)\n"
            f"def use_{name}():\n    make_{second}(1).run()\n"
            f"    return make_{chance.choice(NAMES)}(0).run()\n"
        )
    return files


@pytest.mark.parametrize("seed", range(2, 5))
def test_no_reply_depends_on_the_calls_before_it(tmp_path, seed):
    chance = random.Random(seed)
    root = write(tmp_path, tangled_files(chance))
    calls = [("retrieve", f"use_{name}") for name in NAMES]
    calls += [("refs", f"{name.upper()}.run") for name in NAMES]
    chance.shuffle(calls)
    with Project(root) as warm:
        for command, name in calls:
            new = getattr(Project(root), command)(name)
            assert getattr(warm, command)(name).render("json") == new.render("json")
