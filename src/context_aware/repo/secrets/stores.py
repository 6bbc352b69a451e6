"""Tells the files that exist to hold secrets, and so are withheld whole."""

import posixpath
import re

_SUFFIXES = (
    *(".pem", ".key", ".p8", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".keytab"),
    *(".env", ".tfstate", ".kubeconfig", ".secret", ".secrets"),
)
_PREFIXES = (
    *(".env.", ".env-", ".env_", ".envrc.", ".dev.vars", ".vault_pass", ".vault-pass"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
)
_PATHS = (
    *("/.envrc", "/.netrc", "/_netrc", "/.pgpass", "/pgpass.conf", "/.my.cnf", "/.mylogin.cnf"),
    *("/.pypirc", "/.npmrc", "/.htpasswd", "/.htdigest", "/.git-credentials", "/credentials"),
    *("/.kube/config", "/kubeconfig", "/.docker/config.json", "/.dockercfg", "/.vault-token"),
    *("/.terraformrc", "/.s3cfg", "/.boto", "/rclone.conf", "/gh/hosts.yml"),
    *("/.bash_history", "/.zsh_history", "/.psql_history", "/.mysql_history"),
)
_DATA_STORE = (
    r"(?:\.?(?:credentials|secrets)(?:\.\w+)?|application_default_credentials|client_secret.*)"
    r"\.(?:json|ya?ml|toml|ini|properties)"
)
# Here, a file named `secrets.yaml` is about secrets.
_ABOUT_SECRETS = r"/(?:templates|workflows|tasks|schemas?|locales?|i18n|lang)/"

# What editors, people and deployments add to a name: `a.key.old`, `a.env.2024-05-01`, `a.env~`.
_ADDED = (
    r"(?:[~#]|[._ -](?:bak|bkp?|back(?:up)?|old|new|orig(?:inal)?|prev(?:ious)?|saved?|copy|te?mp"
    r"|sw[a-p]|rej|txt|local|dev(?:elopment)?|prod(?:uction)?|stag(?:e|ing)|test)\d*"
    r"|[._ -]\d[\dtz]*| ?\(\d+\)| -)$"
)
_COPY = r"(?: - copy| copy(?: \d+)?| ?\(\d+\))(?=\.\w+$)"
_SAMPLE = r"(?<![a-z])(?:example(?!\.(?:com|org|net)\b)|sample|template|tm?pl|dist)\b"
_HARMLESS = (".pub", ".md", ".rst")


def is_store(path: str) -> bool:
    """Also true of a copy of one, and false of a sample. For a file that is not code."""
    folder, name = posixpath.split("/" + path.lower())
    if name.endswith(_HARMLESS):
        return False
    whole = name = re.sub(_COPY, "", name.removeprefix("#"))
    while not _is_named_as_store(folder, name):
        if not (added := re.search(_ADDED, name)) or not added.start():
            return False
        name = name[: added.start()]
    # A key is a key, even one for `sample.org`.
    is_key = name.endswith(_SUFFIXES) and not name.endswith(".env")
    return is_key or not re.search(_SAMPLE, whole.replace("_", "."))


def _is_named_as_store(folder: str, name: str) -> bool:
    if name.endswith(_SUFFIXES) or name.startswith(_PREFIXES):
        return True
    if re.fullmatch(_DATA_STORE, name):
        return not re.search(_ABOUT_SECRETS, folder + "/")
    return f"{folder}/{name}".endswith(_PATHS)


def is_key_file(text: str) -> bool:
    """A private key with nothing else of use. One inside other text is masked."""
    start = text[:200].lstrip()
    if start.startswith(("-----BEGIN ", "Bag Attributes")):
        return "PRIVATE KEY-----" in text or "PRIVATE KEY BLOCK-----" in text
    return start.startswith("PuTTY-User-Key-File-")
