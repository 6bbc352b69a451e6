"""Which paths a search covers."""

import re
from collections.abc import Callable, Sequence

from context_aware.errors import UsageError
from context_aware.text.quoting import brief

_LONGEST_GLOB = 4096
_MOST_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def path_filter(globs: Sequence[str], excluded: Sequence[str] = ()) -> Callable[[str], bool]:
    """A glob is as in `.gitignore`, and may have `{a,b}`. One that starts with `!` excludes."""
    if not globs and not excluded:
        return lambda _: True
    wanted = [each for glob in globs if glob[:1] != "!" for each in _patterns(glob)]
    excluded = [*excluded, *(glob[1:] for glob in globs if glob[:1] == "!")]
    unwanted = [each for glob in excluded for each in _patterns(glob)]
    takes_all = all(glob[:1] == "!" for glob in globs)

    def has_path(path: str) -> bool:
        is_wanted = takes_all or any(each.search(path) for each in wanted)
        return is_wanted and not any(each.search(path) for each in unwanted)

    return has_path


def _patterns(glob: str) -> list[re.Pattern[str]]:
    from context_aware.repo.files.globs import compiled_glob

    try:
        if len(glob) > _LONGEST_GLOB:
            raise ValueError("too long")
        lines = (
            "*" if each in (".", "./") else re.sub(r"^\./", "/", each)
            for each in _expanded(glob.replace("\\", "/"))
        )
        return [compiled[0] for compiled in map(compiled_glob, lines) if compiled]
    except ValueError as error:
        message = f"{brief(glob)} is not a path pattern; write it as in .gitignore"
        raise UsageError(message) from error


def _expanded(glob: str) -> list[str]:
    done, waiting = [], [glob]
    while waiting:
        each = waiting.pop()
        if braces := _BRACES.search(each):
            before, after = each[: braces.start()], each[braces.end() :]
            waiting += (before + choice + after for choice in braces[1].split(","))
        else:
            done.append(each)
        if len(done) + len(waiting) > _MOST_ALTERNATIVES:
            raise ValueError("too many alternatives")
    return done
