"""Decides once, at indexing, what a file is for and whether its text may be served."""

import posixpath
import re

from context_aware.model.facts import Role
from context_aware.model.gaps import gap_at
from context_aware.repo.files.root import NOTES_FILE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CODE = _words(
    ".py .pyi .pyx .pxd .java .kt .kts .scala .groovy .clj .js .jsx .mjs .cjs .ts .tsx .mts .cts"
    " .vue .svelte .go .rs .c .h .cc .cpp .cxx .hh .hpp .hxx .cu .m .mm .cs .fs .rb .php .swift"
    " .dart .lua .pl .pm .r .jl .ex .exs .erl .hs .ml .zig .sh .bash .ps1"
)
_DOCS = _words(".md .mdx .markdown .rst .txt .adoc .org .tex")
_BINARY = _words(
    ".png .jpg .jpeg .gif .ico .webp .bmp .tif .tiff .pdf .zip .gz .bz2 .xz .zst .tar .7z .jar"
    " .whl .class .pyc .so .dll .dylib .exe .o .a .wasm .woff .woff2 .ttf .otf .eot .mp3 .mp4"
)
_CATALOGUES = _words(".po .mo .xlf .xliff")
_ENGLISH_CATALOGUE = r"(?:^|[/.-])en(?:[_-]US)?(?:/LC_MESSAGES/[^/]+)?\.po$"
_LOCK_FILES = _words(
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.work.sum"
    " package.resolved pylock.toml .terraform.lock.hcl"
)
_MINIFIABLE = _words(".js .mjs .cjs .css .json .svg")
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map")
_MINIFIED_LINE_LENGTH = 500
_MINIFIED_SIZE = 5000

_SECRET_SUFFIXES = _words(".pem .key .p8 .p12 .pfx .jks .keystore .ppk .kdbx .env .tfstate")
_SECRET_NAMES = _words(
    ".env .envrc .netrc _netrc .pgpass .pypirc .npmrc .htpasswd .git-credentials credentials"
)
_SECRET_PREFIXES = (
    ".env.",
    ".env-",
    ".env_",
    ".env~",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
)
_HARMLESS_SUFFIXES = _words(".example .sample .template .dist .pub") | _CODE
_PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+(?:[\w+/]{40}|Proc-Type)"

_TEST_FOLDERS = _words("tests __tests__ testdata unittests e2e")
_TEST_OR_SUPPORT_FOLDERS = _words("test testing spec testfixtures")
_TEST_NAME = r"^(?:test[_-]|tests?$|conftest$)|[_.-](?:tests?|unittest)$|[.]spec$|[a-z\d]Tests?$"
_FOLDER_ROLES = (
    (_words("vendor vendored _vendor third_party thirdparty node_modules extern"), Role.VENDORED),
    (_words("examples samples demos benchmarks benches docs doc"), Role.EXAMPLE),
)
_GENERATED = r"@generated|generated\b.{0,100}\bdo not (?:edit|modify)"


def refusal_by_name(path: str) -> tuple[Role, str] | None:
    """The role of a file that is not worth opening, or must not be opened, and the reason."""
    name = posixpath.basename(path).lower()
    suffix = posixpath.splitext(name)[1]
    if suffix not in _HARMLESS_SUFFIXES and (
        name in _SECRET_NAMES or suffix in _SECRET_SUFFIXES or name.startswith(_SECRET_PREFIXES)
    ):
        return Role.WITHHELD, "may hold secrets"
    if gap := gap_at(path):
        return Role.WITHHELD, gap[1].value
    if name.startswith(NOTES_FILE):  # also the draft of a write
        return Role.WITHHELD, "notes, which `notes list` shows"
    if name in _LOCK_FILES or suffix in (".lock", ".lockb", ".lockfile"):
        return Role.LISTED, "lock file"
    if suffix in _CATALOGUES and not re.search(_ENGLISH_CATALOGUE, path):
        return Role.LISTED, "translation catalogue"
    if name.endswith(_MINIFIED_ENDINGS):
        return Role.LISTED, "minified"
    if suffix in _BINARY:
        return Role.LISTED, "binary"
    return None


def refusal_by_text(path: str, text: str) -> tuple[Role, str] | None:
    suffix = posixpath.splitext(path)[1].lower()
    if "\0" in text:
        return Role.LISTED, "binary (or UTF-16 with no byte order mark)"
    if suffix not in _CODE and "PRIVATE KEY" in text and re.search(_PRIVATE_KEY, text):
        return Role.WITHHELD, "holds a private key"
    is_dense = len(text) > max(_MINIFIED_SIZE, _MINIFIED_LINE_LENGTH * text.count("\n"))
    if is_dense and suffix in _MINIFIABLE:
        return Role.LISTED, "minified"
    return None


def role_of(path: str, text: str) -> Role:
    *folders, name = path.lower().split("/")
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    is_code = suffix.lower() in _CODE or text.startswith("#!")
    if _TEST_FOLDERS.intersection(folders) or (is_code and re.search(_TEST_NAME, stem)):
        return Role.TEST
    for parent, folder in zip(["src", *folders], folders, strict=False):
        if folder in _TEST_OR_SUPPORT_FOLDERS:
            # Deeper in a package, such a folder is often tooling that the project ships.
            return Role.TEST if parent == "src" else Role.TEST_SUPPORT
    if not is_code:
        is_prose = suffix.lower() in _DOCS or name.startswith(("readme", "change", "license"))
        return Role.DOCS if is_prose or {"doc", "docs"}.intersection(folders) else Role.DATA
    for names, role in _FOLDER_ROLES:
        if names.intersection(folders):
            return role
    head = text[:1500].lower()
    return Role.GENERATED if "generated" in head and re.search(_GENERATED, head) else Role.SOURCE
