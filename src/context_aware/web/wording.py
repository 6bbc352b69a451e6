"""Words the next step that a notice suggests as something to do on the page."""

from context_aware.model.notices import Call, Option, as_command
from context_aware.text.quoting import code

_OPTIONS = {"diff": "“Current diff”", "commit": "a commit", "base": "a base revision"}
_PLACES = {
    "context add": "the pin button",
    "context delete": "New",
    "context list": "the set menu",
    "context show": "the list of items",
    "notes list": "the notes",
}


def as_page_action(step: Call | Option) -> str:
    if isinstance(step, Option):
        if step.name in _OPTIONS:
            return _OPTIONS[step.name]
        return step.name if step.value is None else f"a {step.name} of {step.value}"
    names = " and ".join(code(each.rpartition(":")[2]) for each in step.arguments)
    if step.command in ("retrieve", "query") and not step.options.get("regex"):
        return f"a search for {names}" if names else "the search box"
    if step.command == "refs":
        return f"select {names} for what it is used by"
    return _PLACES.get(step.command) or as_command(step)  # the page cannot do the rest
