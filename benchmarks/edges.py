"""Compares our call edges with an oracle's (see oracles/README.md).

    python benchmarks/edges.py ROOT ORACLE.jsonl [--show wrong|missed]

A site is a file, the first line of a call and the callee's name. Precision is over our edges at
the sites that the oracle resolved. Recall is over the sites whose callee the project declares,
less calls of parameters and local variables, which no id names. A local that only renames
something else, as in `const { f } = a`, counts as that. The edge from a construction to its
constructor is counted apart from the one to its class.
"""

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import kept

from context_aware import Project
from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Edge

Site = tuple[str, int, str]
Place = tuple[str, int]


@dataclass
class Verdict:
    """What the oracle says of the calls at one site."""

    calls: list[set[Place]] = field(default_factory=list)  # those that count for recall
    targets: set[Place] = field(default_factory=set)
    is_resolved: bool = True


def read_oracle(path: Path) -> dict[Site, Verdict]:
    verdicts: dict[Site, Verdict] = defaultdict(Verdict)
    for row in map(json.loads, path.read_text("utf-8").splitlines()[1:]):
        verdict = verdicts[row["path"], row["start_line"], row["name"]]
        verdict.targets.update((each["path"], each["line"]) for each in row["targets"])
        verdict.is_resolved &= bool(row["targets"] or row["outside"])
        if named := {(t["path"], t["line"]) for t in row["targets"] if t["kind"] != "local"}:
            verdict.calls.append(named)
    return verdicts


def our_edges(graph: Graph, path: str) -> dict[Site, set[Edge]]:
    found = defaultdict(set)
    for use in graph.resolver.view(path).usage.uses:
        name = ""  # a constructor's edge has none, and follows that of its class
        for edge in graph.edges.of_use(path, use, guessed=True).edges:
            name = edge.name or name
            if edge.is_call and not edge.targets[0].is_file:
                found[path, use.line, name].add(edge)
    return found


def compare(graph: Graph, verdicts: dict[Site, Verdict], show: str | None) -> Counter[str]:
    def places(edge: Edge) -> set[Place]:
        return {(ref.path, graph.snapshot.symbol(ref).name_line) for ref in edge.targets}

    def report(kind: str, site: Site, edges: set[Edge], wanted: set[Place]) -> None:
        if show == kind:
            ours = sorted(place for edge in edges for place in places(edge))
            line = graph.tree.text(site[0]).split("\n")[site[1] - 1].strip()[:110]
            print(
                "{}:{} {}".format(*site),
                f"| {line} | oracle",
                *sorted(wanted)[:2],
                "| ours",
                *ours[:2],
            )

    ours: dict[Site, set[Edge]] = defaultdict(set)
    for path in sorted({site[0] for site in verdicts} & graph.snapshot.roles.keys()):
        ours.update(our_edges(graph, path) if graph.snapshot.entry(path).language else {})
    counts = Counter[str]()
    for site, verdict in verdicts.items():
        for edge in ours[site] if verdict.is_resolved else ():
            confidence = "exact" if edge.is_exact else "likely"
            confidence += "" if edge.name else " constructor"
            is_right = not verdict.targets.isdisjoint(places(edge))
            counts[confidence] += 1
            counts[f"{confidence} right"] += is_right
            if edge.is_exact and not is_right:
                report("wrong", site, {edge}, verdict.targets)
        for wanted in verdict.calls:
            found = [edge for edge in ours[site] if edge.name and wanted & places(edge)]
            counts["calls"] += 1
            counts["found"] += bool(found)
            counts["found exactly"] += any(edge.is_exact for edge in found)
            if not found:
                report("missed", site, ours[site], wanted)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("oracle", type=Path)
    parser.add_argument("--show", choices=("wrong", "missed"))
    arguments = parser.parse_args()
    verdicts, project = read_oracle(arguments.oracle), Project(arguments.root)
    with kept.opened(project.root, Path(project.index().index)) as codebase:
        counts = compare(codebase.graph, verdicts, arguments.show)

    def share(part: str, whole: str) -> str:
        return f"{100 * counts[part] / max(counts[whole], 1):.1f}% of {counts[whole]:,}"

    print("exact edges that are right: ", share("exact right", "exact"))
    print("likely edges that are right:", share("likely right", "likely"))
    print("exact constructors, right:  ", share("exact constructor right", "exact constructor"))
    print("calls found:                ", share("found", "calls"))
    print("calls found by exact edges: ", share("found exactly", "calls"))


if __name__ == "__main__":
    main()
