"""How often a request puts its handler first.

    python benchmarks/routes.py ROOT APPLICATION

The questions in routes.tsv are model-labelled from each application's source. A handler is the end
of its id, without parameter types.
"""

import sys
from pathlib import Path

from context_aware import Project

TASK = "{} returns a 500 since the last release"


def main(root, application):
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()
    questions = [row[1:] for line in lines if (row := line.split("\t"))[0] == application]
    right = {"query": 0, "discover": 0}
    with Project(root) as project:
        for request, handler in questions:
            firsts = {
                "query": project.query(request, format="brief").items[:1],
                "discover": project.discover(TASK.format(request), format="brief").symbols[:1],
            }
            for call, found in firsts.items():
                first = found[0].id if found else "nothing"
                if first.partition("(")[0].endswith(handler):
                    right[call] += 1
                else:
                    print(f"{call} {request}: {first}, not {handler}")
    print(application, *(f"{call} {count}/{len(questions)}" for call, count in right.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
