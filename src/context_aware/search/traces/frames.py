"""A trace as it was printed, in the same terms for every runtime."""

from typing import NamedTuple

TOP_LEVEL = "<module>"  # the name of code that is in no function
CONSTRUCTOR = "<init>"  # the last part of a constructor's name


class Frame(NamedTuple):
    row: int  # the line of the text that names its file, from 0
    path: str  # with forward slashes; empty if none was printed
    line: int | None
    function: str  # as printed
    name: str  # as the source has it, dotted; of the function around a closure; empty if unknown
    source: str = ""  # the failing line, if it was quoted
    package: str | None = None  # where the runtime prints one: JVM and Go
    is_closure: bool = False
    is_runtime: bool = False
    times: int = 1  # more, after "Previous line repeated"

    @property
    def short_name(self) -> str:
        """The name as a call writes it. For a constructor, that is the name of its class."""
        return self.name.removesuffix(f".{CONSTRUCTOR}").rpartition(".")[2]


class Trace(NamedTuple):
    format: str
    error: str  # empty if none was printed
    frames: tuple[Frame, ...]  # outermost first
