"""Messages that suggest a next call. Each front end words that call in its own way."""

from collections.abc import Callable

from msgspec import Struct

from context_aware.text.quoting import code


class Call:
    """A command with its arguments, and its options as `Project` names them."""

    def __init__(self, command: str, *arguments: str, **options: object) -> None:
        self.command = command
        self.arguments = arguments
        self.options = options


class Option(Struct, frozen=True):
    """An option to give the same call."""

    name: str
    value: object = None


Notice = str | tuple[str | Call | Option, ...]
Wording = Callable[[Call | Option], str]

_READING_COMMANDS = ("discover", "query", "retrieve", "refs", "impact", "map", "context show")


def as_command(step: Call | Option, root: str | None = None) -> str:
    """For a shell. `root` is what the user gave as `--root`, which the next call needs too."""
    import shlex

    if isinstance(step, Option):
        return code(" ".join(_flag(step.name, step.value)))
    options = dict(step.options)
    folder = options.pop("root", root)
    words = _flag("root", folder) if folder else []
    words += step.command.split()
    words += (word for name, value in options.items() for word in _flag(name, value))
    if any(each.startswith("-") for each in step.arguments):
        words.append("--")
    return code(shlex.join(["context_aware", *words, *step.arguments]))


def _flag(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    if (name, value) == ("format", "brief"):
        return ["-b"]
    if value is False:
        return [f"--no-{flag}"]
    return [f"--{flag}"] if value is None or value is True else [f"--{flag}", str(value)]


def keeping_brief(wording: Wording, step: Call | Option) -> str:
    """The reader of a brief wants the next reply as one too."""
    if isinstance(step, Call) and step.command in _READING_COMMANDS:
        step = Call(step.command, *step.arguments, **{"format": "brief", **step.options})
    return wording(step)


def worded(notice: Notice, wording: Wording = as_command) -> str:
    if isinstance(notice, str):
        return notice
    return "".join(part if isinstance(part, str) else wording(part) for part in notice)


def joined(*notices: Notice) -> Notice:
    return tuple(part for each in notices for part in ((each,) if isinstance(each, str) else each))
