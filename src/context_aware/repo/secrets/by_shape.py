"""Finds the secrets that their shape gives away: providers' tokens and private keys."""

import re
import string
from base64 import b64encode
from collections.abc import Iterator

Span = tuple[int, int]  # within one line

_KEY_KINDS = (b"", b"RSA ", b"EC ", b"DSA ", b"OPENSSH ", b"ENCRYPTED ", b"PGP ")
# Each is tried where a long word starts. A prefix that ends in a dot lies before that word.
_TOKENS = (
    rb"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    rb"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_(?=[a-z_]*+[A-Z\d])\w{40,}",
    rb"gl(?:pat|dt|ft|rt|ptt|cbt|oas|soat|agent)-(?=[a-z_-]*+[A-Z\d])[\w.-]{20,}",  # GitLab
    rb"x(?:ox[abeoprs]|app)-\d[\w-]{15,}",  # Slack
    rb"(?<=hooks\.slack\.com/services/T\w{8}/B\w{8}/)\w+",
    rb"(?<=hooks\.slack\.com/services/T\w{8}/B\w{10}/)\w+",
    rb"(?<=hooks\.slack\.com/services/T\w{10}/B\w{10}/)\w+",
    rb"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}",  # Stripe
    rb"sk-(?:proj|ant|svcacct|admin|or)-[\w-]{30,}|sk-[A-Za-z0-9]{32,}",  # chat models
    rb"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|(?<=ya29\.)[\w.-]{30,}",  # Google
    rb"(?:npm|hf|gsk|r8|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|sbp|glsa)_[A-Za-z0-9]{32,}",
    rb"pypi-AgE[\w-]{50,}|dckr_pat_[\w-]{24,}|dapi[0-9a-f]{32}|ATATT3[\w=-]{50,}",
    rb"(?<=\bSG\.)[\w-]{22}\.[\w-]{43}",  # SendGrid
    rb"(?<=\bhv[sb]\.)(?=[a-z_]*+[A-Z\d])[A-Za-z0-9]{8}[\w-]{16,}",  # Vault
    rb"(?<=\d{8}:)AA[\w-]{33}\b",  # Telegram
    rb"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    rb"eyJ[\w-]{16,}+\.eyJ[\w-]{8,}+\.[\w-]{20,}",  # a signed JSON web token
    # A private key in base64 once more, as Kubernetes has it.
    *(b64encode(b"-----BEGIN %bPRIVATE KEY" % k)[:28] + rb"[\w+/]{40,}=*" for k in _KEY_KINDS),
)
_TOKEN = re.compile(b"|".join(_TOKENS))
_STAND_IN = re.compile(rb"EXAMPLE|[xX]{12}")
_WORD_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_AS_WORDS = bytes(ord("w" if each in _WORD_CHARACTERS else " ") for each in range(256))
_LONG_WORD = re.compile(b"w" * 20 + b"w*")  # written out, since `re` is quick to find a literal

_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----")
_BASE64 = rb"(?:[A-Za-z0-9+/=]|\\/|\\u00(?:2[bB]|3[dD]))"
_KEY_PIECE = re.compile(rb"-----(?:END|BEGIN)|\\[rn]|(%b+)" % _BASE64)
_BEFORE_FOOTER = re.compile(rb"(?:\\[rn]|[^\w-]){0,80}(?:=\S{4}\s+)?-----END")
_ESCAPED_BREAK = re.compile(rb"(?:\\[rn]|[\\ ])+")
_LEAST_KEY_LINE, _MOST_BETWEEN_LINES = 40, 200


def shaped_secrets(data: bytes) -> Iterator[Span]:
    done = 0
    for word in _LONG_WORD.finditer(data.translate(_AS_WORDS)):
        if (start := word.start()) >= done and (token := _TOKEN.match(data, start)):
            done = token.end()
            if not _STAND_IN.search(token[0]):
                yield token.span()
    for header in _KEY_HEADER.finditer(data):
        yield from _key_lines(data, header.end())


def _key_lines(data: bytes, start: int) -> list[Span]:
    """Quotes, `+` and comment marks may stand between them. Code that names a header has none."""
    lines: list[Span] = []
    for piece in _KEY_PIECE.finditer(data, start):
        first, end = piece.span()
        last_end = lines[-1][1] if lines else start
        if piece[0].startswith(b"-") or first - last_end > _MOST_BETWEEN_LINES:
            break
        if not piece[1] or not piece[1].strip(b"+/="):
            continue
        if end - first >= _LEAST_KEY_LINE or (lines and _is_last_line(data, piece)):
            if lines and _ESCAPED_BREAK.fullmatch(data, last_end, first):
                first = lines.pop()[0]
            lines.append((first, end))
    return lines


def _is_last_line(data: bytes, piece: re.Match[bytes]) -> bool:
    return piece[0].endswith(b"=") or bool(_BEFORE_FOOTER.match(data, piece.end()))
