"""The values that `Project` returns. Their fields are the JSON fields."""

from typing import Literal, get_args

from msgspec import Struct

Mode = Literal["list", "skeleton", "full"]
Format = Literal["xml", "markdown", "json", "brief"]
Confidence = Literal["high", "medium", "low"]
Kind = Literal["file", "class", "function", "variable"]
RecordKind = Literal["diff", "commit", "trace"]  # items that are not source, and have no lines
UseKind = Literal["call", "read", "write", "import", "type", "value"]
# In the order of a reply. "text" is a file that is not parsed, such as a template.
MentionKind = Literal["code", "text", "string", "comment", "docs"]
MENTION_KINDS: tuple[MentionKind, ...] = get_args(MentionKind)
PROSE_KINDS = ("comment", "docs")
# In the order of a pack.
PackRole = Literal[
    "candidate",
    "companion",
    "dependency",
    "test",
    "caller",
    "change",
    "changed",
    "trace",
    "frame",
    "added",
    "key",
]

NOTHING_INDEXED = "The root has no files, or a `.gitignore` leaves out all of them."
FOR_SOURCE = "to get the libraries' source: "  # starts a remark; commands follow
DEFAULT_BUDGET = 8000
BRIEF_BUDGET = 2000
DEFAULT_LIMIT = 10
MAX_DEPTH = 10


class Reference(Struct, frozen=True, kw_only=True):
    """The other end of an edge, with the path and line of the use.

    `text` and `kind` describe the use, and do not count when references are compared.
    """

    id: str
    path: str
    line: int
    confidence: Literal["exact", "likely"]
    depth: int = 1
    text: str = ""  # the source line, less its indentation
    kind: UseKind = "call"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self._key() == other._key()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[str, str, int, str, int]:
        return self.id, self.path, self.line, self.confidence, self.depth


class Definition(Struct, frozen=True, kw_only=True):
    """A line that declares a symbol."""

    id: str
    path: str
    line: int
    text: str = ""


class Mention(Struct, frozen=True, kw_only=True):
    """A line that has a symbol's name, and may or may not mean that symbol."""

    id: str  # of the symbol or the file around it
    path: str
    line: int
    text: str
    kind: MentionKind = "code"


class Note(Struct, frozen=True, kw_only=True):
    """A finding kept in `.agent-notes.md`."""

    id: str
    text: str
    topic: str = ""
    on: tuple[str, ...] = ()  # the ids that it is tied to
    stale: tuple[str, ...] = ()  # of those, the ones whose code has changed since
    gone: tuple[str, ...] = ()  # and the ones that name nothing now


class Item(Struct, frozen=True, kw_only=True):
    """A file or a symbol at one level of detail; in a pack, also a diff, a commit or a trace."""

    id: str
    kind: Kind | RecordKind
    path: str
    name: str
    start_line: int
    end_line: int
    mode: Mode | Literal["excerpt"]
    text: str
    dependencies: tuple[str, ...] = ()
    more_dependencies: int | None = None  # those left out; None if none were looked for
    external: tuple[str, ...] = ()  # outside names that it uses, which lead to no definition
    missing: tuple[str, ...] = ()  # of those, the ones whose library is not installed
    without_source: tuple[str, ...] = ()  # and the ones whose library is, but only compiled
    unresolved: tuple[str, ...] = ()  # names that it uses, whose definition could not be told
    callers: tuple[Reference, ...] | None = None  # the main ones; None if none were looked for
    has_more_callers: bool = False
    enclosing: str = ""  # the signature of the class around it
    library: str = ""  # for installed code, the name and version that it belongs to
    remark: str = ""  # what is cut, missing or guessed
    notes: tuple[Note, ...] = ()
    role: PackRole | None = None
    reasons: tuple[str, ...] = ()
    marked_lines: tuple[int, ...] = ()  # the lines that fail, changed or make the call
    gaps: tuple[tuple[int, int], ...] = ()  # of an excerpt: the first and last line of each
    pinned: bool = False  # compacting a set leaves it as it is
    tokens: int = 0


class RankedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    score: float
    signals: dict[str, float] | None = None  # what each adds to the score's logarithm, if asked for


class RankedSymbol(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: Kind
    path: str
    name: str
    score: float
    signals: dict[str, float] | None = None


class ModelUsage(Struct, frozen=True, kw_only=True):
    """What a command cost. The tokens are the server's counts, or else our estimates."""

    model: str
    calls: int = 0  # those that were answered
    input_tokens: int = 0
    output_tokens: int = 0


class Citation(Struct, frozen=True, kw_only=True):
    """A line that exists, and the symbol or file around it."""

    id: str
    path: str
    line: int


class CommitMessage(Struct, frozen=True, kw_only=True):
    text: str
    is_draft: bool  # made from the changed symbols, and not by a model
    usage: ModelUsage | None = None
    notices: tuple[str, ...] = ()


class SetSummary(Struct, frozen=True, kw_only=True):
    name: str
    task: str = ""  # its first line
    items: int = 0
    revision: str = ""
    problem: str = ""  # why it cannot be read


class FileProblem(Struct, frozen=True, kw_only=True):
    path: str
    reason: str


class Status(Struct, frozen=True, kw_only=True):
    root: str
    index: str
    parts: tuple[str, ...]  # (".",) is the whole root
    files: int
    symbols: int
    languages: dict[str, int]
    skipped: tuple[FileProblem, ...]
    embedding_model: str | None = None  # None while semantic search is off
    files_to_embed: int = 0
