"""The reply of `impact`: a list under each heading, with a line for each finding."""

from collections.abc import Sequence

from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.reply.document import Finding
from context_aware.reply.formats.brief.ids import ids_by_path, on_one_line, path_and_name

_HEADINGS = {
    "broken": "broken (~ doubtful):",
    "related": "related, may need the change too:",
    "affected": "affected (> uses, ~> likely uses):",
    "tests": "tests:",
    "commands": "tests:",
    "changed": "changed:",
}


def render(findings: Sequence[Finding]) -> list[str]:
    """What is broken comes first, since a client may cut off the end."""
    lists: dict[str, list[str]] = {each: [] for each in _HEADINGS.values()}
    reason = ""  # of the last broken use, which the next ones need not repeat
    for each in findings:
        if isinstance(each.value, BrokenReference):
            is_alike, reason = each.value.reason == reason, each.value.reason
            lists[heading(each)].append(_broken(each.value) if is_alike else write(each))
        elif each.group != "changed" and (text := write(each)):
            lists[heading(each)].append(text)
    blocks = ["\n".join([title, *lines]) for title, lines in lists.items() if lines]
    if changed := [str(each.value) for each in findings if each.group == "changed"]:
        blocks.append(f"changed: {'; '.join(ids_by_path(changed, ''))}")
    return blocks


def heading(finding: Finding) -> str:
    return _HEADINGS[finding.group]


def write(finding: Finding) -> str:
    match value := finding.value:
        case BrokenReference():
            return f"{value.reason}\n{_broken(value)}"
        case Related():
            text = f"\n  {value.text}" if value.text else ""
            return f"{_place(value.id, value.path, value.line)}: {value.reason}{text}"
        case Affected():
            links = (
                f" {'~' * (each.confidence == 'likely')}> {path_and_name(each.id)[1]}"
                for each in value.chain
            )
            entry = f"{value.entry}: " if value.entry else ""
            users = "user" if value.others == 1 else "users"
            others = f" (and {value.others} more {users})" if value.others else ""
            return f"{entry}{_place(value.id, value.path, value.line)}{''.join(links)}{others}"
        case SelectedTest():
            # A command names the others.
            return "" if value.runner else f"{on_one_line(value.path)}: {value.selector}"
    return on_one_line(value)


def _broken(use: BrokenReference) -> str:
    return (
        f"  {_place(use.id, use.path, use.line, '~' * (use.confidence == 'likely'))} | {use.text}"
    )


def _place(id_: str, path: str, line: int, mark: str = "") -> str:
    number = f":{line}{mark}" if line else ""
    return f"{on_one_line(path)}{number} {path_and_name(id_)[1]}".rstrip()
