"""`status`, for people."""

from collections import defaultdict

from msgspec import json
from msgspec.structs import replace

from context_aware.model.results import NOTHING_INDEXED, FileProblem, Status

_LISTED_WHOLE, _EXAMPLES = 25, 5


def summary(status: Status) -> str:
    parts = "" if status.parts == (".",) else f" in {', '.join(status.parts)}"
    text = f"{status.files:,} files and {status.symbols:,} symbols are indexed{parts}."
    if not (status.files or status.skipped or parts):
        text += f"\n{NOTHING_INDEXED}"
    if status.embedding_model:
        lacking = f"; {status.files_to_embed:,} files lack vectors" * bool(status.files_to_embed)
        text += f"\nSemantic search is on, with {status.embedding_model}{lacking}."
    return text


def describe(status: Status, as_json: bool) -> str:
    if as_json:
        # The name of a folder above the project need not be text.
        root, index = (p.encode(errors="replace").decode() for p in (status.root, status.index))
        return json.encode(replace(status, root=root, index=index)).decode()
    languages = ", ".join(f"{name} {count:,}" for name, count in status.languages.items())
    lines = [f"Root:  {status.root}", f"Index: {status.index}", summary(status)]
    lines += [f"Languages: {languages}"] if languages else []
    groups: dict[str, list[FileProblem]] = defaultdict(list)
    for problem in status.skipped:
        groups[problem.reason.partition(": ")[0]].append(problem)
    lines += ["", "Not indexed in full:"] if groups else []
    for reason, problems in sorted(groups.items(), key=lambda group: len(group[1])):
        lines.append(f"  {reason} ({len(problems):,})")
        shown = problems if len(problems) <= _LISTED_WHOLE else problems[:_EXAMPLES]
        lines += (f"    {each.path}{each.reason.removeprefix(reason)}" for each in shown)
        if len(shown) < len(problems):
            lines.append(f"    and {len(problems) - len(shown):,} more; --format json lists all")
    return "\n".join(lines)
