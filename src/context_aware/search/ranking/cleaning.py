"""Takes out of a task what says nothing about the code: numbers, instructions and boilerplate."""

import re

_TICKET = (
    r"(?i)(?:\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?):? )?(?<![\w&/])(?:#|gh-)\d{1,5}\b"
    r"|(?-i:^\[?[A-Z]{2,12}-\d{3,6}\]?:?[ ])"
)
# Of `fix(parser):` the scope stays. `docs:`, `test:` and `ci:` tell the kind of file, and stay too.
_LABEL = r"""(?imx) ^(?:[*-][ ])?
    (?: (?:feat|feature|fix|bugfix|hotfix|bug|chore|perf|refactor|style|minor|review|task|todo|wip)
        (?:\(([^()\n]{1,60})\))? !?:(?!:)
      | \[(?:bug|feature|feature[ ]request|enh|question)\]:? )"""
# What the reader is told to do, as opposed to what the code is about.
_INSTRUCTION = r"""(?imx) (?:^|(?<=[.:?!][ ])) [ ]{0,2}
    (?:(?:please|can[ ]you|could[ ]you|help[ ]me)[ ]){0,2}
    (?: (?:test|check|verify|make[ ]sure)[ ](?:that|whether)\b
      | (?:explain|show[ ]me|tell[ ]me|find|find[ ]out|figure[ ]out)[ ](?:how|why|where|what)\b
      | (?:look[ ]into|investigate)[ ]
      | (?:review|check|explain|summari[sz]e)[ ](?:this|these|my|the)[ ]
        (?:changes?|diff|patch|commit|branch|work|pr|pull[ ]request)
        (?:[ ]for[ ](?:bugs|mistakes|problems|regressions))? (?=[ ]*(?:[.:?!,]|$))
      | what[ ](?:else[ ])?(?:could|might|would|will|does|did)[ ]
        (?:(?:this|it|that|i|my)[ ](?:change[ ])?)?(?:break|affect|go[ ]wrong) (?=[ ]*(?:[.?!]|$))
      | (?:do[ ]not|don't)[ ](?:change|modify|edit|touch)[ ]
        (?:the[ ]|any[ ])?(?:existing[ ])?tests\b
      | (?:then[ ])?run[ ]the[ ]tests (?=[ ]*(?:[.!]|$)) )"""
# The pattern takes milliseconds to compile, which most tasks are spared.
_SIGNS_OF_INSTRUCTIONS = (
    *("test", "check", "verify", "make sure", "explain", "show me", "tell me", "find", "figure"),
    *("look into", "investigate", "review", "summari", "what"),
)
_TRAILER = r"(?im)^[ ]{0,4}(?:[\w-]{1,30}-by|reviewers?|change-id): .*$"
# A squashed commit lists its steps, and the short ones about tidying up name no code.
_STEP = r"(?m)^\* (.{1,60}?)\r?$"
_CHORE = r"""(?ix) \b(?: lint\w* | rubocop | prettier | eslint | ruff
    | swiftformat | formatting | typos?
    | clean[ ]?up | wip | nits? | review | feedback | merge | rebase | revert | tests? | specs?
    | changelog | readme | docs | snapshots? | ci )\b"""
_CHORE_WORDS = 5
_VERSION = r"[-* ]{0,4}[\w .-]{1,30}[: =][ =]{0,20}v?(?:\d+\.\d|None).{0,70}"
_ENVIRONMENT = rf"(?m)(?:^{_VERSION}\n){{4,}}"
_FORM = r"(?m)<!--[^<>]*-->|^[ \t]*[-*] \[.\].*$"
# What else issue templates add: folded logs, addresses, headings and single versions.
_TEMPLATE = (
    rf"(?m)<details>[^<]*|https?://\S+|^[ \t]*(?:#{{1,6}} .*|\*\*[^*\n]*\*\*:? *|{_VERSION})$"
)
_CODE_LINE = r"^(?:\s{2}|\t|>>>|\$ |In \[|File \"|at \w+\.)|[=;{}]|\w\(.*\)\s*$"


def cleaned(text: str) -> str:
    """The title stays the first line, unless nothing is left of it."""
    title, _, body = text.strip().partition("\n")
    if _is_squashed(title):
        body = re.sub(_STEP, lambda step: "" if _is_chore(step[1]) else step[0], body)
    if body:
        body = re.sub(_ENVIRONMENT, "", re.sub(_FORM, "", re.sub(_TRAILER, "", body)) + "\n")
    text = re.sub(_LABEL, r"\1 ", re.sub(_TICKET, "", f"{title}\n{body}"))
    if any(sign in text.lower() for sign in _SIGNS_OF_INSTRUCTIONS):
        text = re.sub(_INSTRUCTION, "", text)
    return re.sub(r"\A\W*\n", "", text).strip()


def prose_of(text: str) -> str:
    """Without code, logs and headings."""
    if not text:
        return ""
    outside_fences = re.sub(_TEMPLATE, " ", "\n".join(text.split("```")[::2]))
    return "\n".join(
        line for line in outside_fences.split("\n") if not re.search(_CODE_LINE, line[:400])
    )


def _is_squashed(title: str) -> bool:
    return bool(re.search(r"\(#\d+\)\s*$", title[-20:]))


def _is_chore(step: str) -> bool:
    return len(step.split()) <= _CHORE_WORDS and bool(re.search(_CHORE, step))
