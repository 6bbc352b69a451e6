"""All the secrets here are made up, and are put together as the tests run."""

import base64
import json
import os
import random
import string

import pytest
from support import commit_all, git, repository, run, write

from context_aware import IdError, Project

MASK = "«masked»"
REMARK = "secrets are masked"
ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


WORD, WEAK, STRONG = "marzipan", "plum" + "7tart", noise(32)
HEADER, FOOTER = (f"-----{each} PRIVATE" + " KEY-----" for each in ("BEGIN", "END"))
BODY = [*(noise(64, ALPHANUMERIC + "+/", seed) for seed in range(12)), noise(20)]
KEY = "\n".join([HEADER, *BODY, FOOTER, ""])
TOKEN = "gh" + "p_" + noise(36)


def served(project, path):
    return project.retrieve(f"file:{path}", budget=20_000).items[0]


def stored(project):
    return b"".join(each.read_bytes() for each in (project.root / ".context_aware").iterdir())


def test_stores_and_their_copies_are_withheld_and_samples_are_served(make):
    stores = [
        *("prod.env.bak", "prod.env~", "#prod.env#", ".prod.env.swp", "prod.env.2024-05-01"),
        *("terraform.tfstate.backup", "terraform.tfstate.1712.backup", "tls.key.old", "a.pem.1"),
        *(".npmrc.orig", ".netrc copy", "credentials (1).json", "credentials - Copy.json"),
        *(".kube/config", ".kube/config.bak", "credentials.json", "a/.dev.vars", ".vault-token"),
        *(".dev.vars.production", ".docker/config.json", "client_secret_12.json", "app.env.local"),
        *(".streamlit/secrets.toml", "example.com.key", "sample.pem", ".env.example.com"),
    ]
    others = [
        *(".env.example.complete", ".env.sample.local", "example.env", ".env.dist", "id_rsa.pub"),
        *(".dev.vars.example", "credentials.example.json", "credentials.py", "docs/secrets.md"),
        *("chart/templates/secrets.yaml", "locales/de/credentials.json", "app/config", "a.bak"),
        *("vite.env.d.ts", "keys.txt", ".env_example"),
    ]
    project = make(dict.fromkeys(stores + others, "quince\n"))
    found = project.query("quince", regex=True, limit=100, budget=20_000)
    assert sorted(item.path for item in found.items) == sorted(others)
    assert found.notices == (f"Not searched: {len(stores)} files withheld for secrets.",)


# `@` stands for the secret.
MASKED = [
    ("application.yml", "db:\n  password: @  # rotate\n  user: shop", WORD),
    ("application.yml", "password: ${DB_PASSWORD:@}", WORD),
    ("application.yml", 'passphrase: "@"', "correct horse battery"),
    ("application.yml", "password: @", "pässwört"),
    ("application.yml", "password: |\n  @\n  @\nuser: shop", WEAK),
    ("src/test/resources/application.yml", "password: @", WORD),
    ("compose.yml", 'environment:\n  - "DB_PASS=@"\n  - SLACK_TOKEN=@', WEAK),
    ("pod.yaml", "env:\n  - name: DB_PASSWORD\n    value: @", WORD),
    ("db.yaml", "kind: Secret\ndata:\n  dsn: @\n---\nkind: ConfigMap\ndata:\n  a: plain", WEAK),
    ("app.properties", "spring.datasource.password=@", WORD),
    ("prod.tfvars", 'db_password = "@"\nregion = "north"', WORD),
    ("main.tf", 'variable "db_password" {\n  type = string\n  default = "@"\n}', WORD),
    ("appsettings.json", '{"Db": "Server=db;Password=@;Pooling=true", "ApiKey": "@"}', WORD),
    ("settings.xml", '<password>@</password><add key="ApiKey" value="@"/>', WORD),
    ("setup.cfg", "[db]\npassword = @", WORD),
    ("redis.conf", "requirepass @", WORD),
    ("Dockerfile", "ENV DB_PASSWORD @\nENV API_KEY=@", WORD),
    ("deploy.sh", 'export DB_PASSWORD="@"\nmysql --password=@ shop', WORD),
    ("deploy.sh", 'curl -H "Authorization: Bearer @" $URL', STRONG),
    (".env.example", "APP_KEY=@", STRONG),
    ("settings.py", 'DATABASES = {"PASSWORD": "@"}', WORD),
    ("settings.py", 'KEY = os.environ.get("SECRET_KEY", "@")', STRONG),
    ("settings.py", 'SECRET_KEY = (\n    "@"\n)', STRONG),
    ("db.py", 'connect(password="@")\nURL = "postgres://shop:@@db/shop"', WEAK),
    ("db.ts", 'const apiKey: string = "@";', WEAK),
    ("db.go", "package db\n\nvar token = `@`", STRONG),
    ("wp.php", "<?php define('DB_PASSWORD', '@'); $a = ['secret' => '@'];", WEAK),
    ("db.js", 'const key = process.env.API_KEY || "@";', WEAK),
    ("Db.java", 'class Db { void open() { source.setPassword("@"); } }', WEAK),
    ("wifi.c", '#define WIFI_PASSWORD "@"\nchar password[] = "@";', WEAK),
    ("users.sql", "CREATE USER a PASSWORD '@';\nCREATE USER b IDENTIFIED BY '@';", WEAK),
    ("build.gradle", "storePassword '@'", WORD),
    ("Info.plist", "<key>API_KEY</key>\n<string>@</string>", WORD),
    ("docs/db.yml", 'a: {password: @, port: 1}\n"secret": &main @\npasswd:\n  @', WORD),
    ("quotes.yml", "password: '@'", "[it''smine"),
    ("backup.sh", "PGPASSWORD=@ psql shop\nmysql --password @ -h db", WORD),
    ("README.md", "Log in with password: @.", WEAK),
    ("tests/test_api.py", 'API_KEY = "@"', STRONG),
    ("tests/test_api.py", 'call("@")', TOKEN),
    *(
        ("notes.txt", "Use @ here.", prefix + noise(length, alphabet))
        for prefix, length, alphabet in [
            ("AK" + "IA", 16, string.ascii_uppercase),
            ("glp" + "at-", 20, ALPHANUMERIC),
            ("xo" + "xb-12-34-", 24, ALPHANUMERIC),
            ("sk_" + "live_", 24, ALPHANUMERIC),
            ("sk-" + "ant-", 60, ALPHANUMERIC),
            ("AI" + "za", 35, ALPHANUMERIC),
            ("np" + "m_", 36, ALPHANUMERIC),
            (f"ey{'J'}{noise(20)}.ey{'J'}{noise(30)}.", 43, ALPHANUMERIC),
        ]
    ),
    ("values.yaml", "tls: @", base64.b64encode(KEY.encode()).decode()),
    ("account.json", f'{{"pem": "{HEADER}\\n@\\n{FOOTER}\\n", "id": 7}}', "\\n".join(BODY)),
]


def filled(template, secret):
    return template.replace("@@", "@\0").replace("@", secret).replace("\0", "@")


def test_values_are_masked_and_the_rest_is_served(make):
    cases = {f"c{n}/{path}": rest for n, (path, *rest) in enumerate(MASKED)}
    project = make({path: filled(*case) + "\n" for path, case in cases.items()})
    items = {path: served(project, path) for path in cases}
    assert {path: item.text for path, item in items.items()} == {
        path: filled(template, MASK) for path, (template, _) in cases.items()
    }
    assert all(REMARK in item.remark for item in items.values())
    for secret in (WORD, WEAK, STRONG, TOKEN):
        assert not project.query(secret, literal=True).items
    assert not project.query(WORD).items
    assert STRONG.encode() not in stored(project)


VERBATIM = """
--- auth.py
PASSWORD_FIELD = "password1"
RESET_PASSWORD = "auth/reset"
API_KEY = "SHOP_API_KEY"
HEADER = "-----BEGIN PRIVATE" " KEY-----"
def login(password: str, token=None, secret=""):
    password = request.form["password"]
    cache_key = "a1b2c3d4e5f6a7b8c9d0"
    if password == "letmein1" or token != "utf8mb4":
        labels = {"password": "Your password", "token": "identifier"}
    return f"postgres://{user}:{password}@db", f"?api_key={key}&token={token}"
--- tests/test_auth.py
client.login(password="testpass123", token="abc123def456")
--- tests/fixtures/users.json
{"password": "testpass123"}
--- Login.vue
<login :password="form.pass1" :hint="shown ? password : 'label123'" />
--- empty.json
{"password":"","user":"ana12345"}
--- rules.php
<?php return ['password' => 'required|min:8', 'secret' => 'hashed'];
--- application.yml
password: ${DB_PASSWORD}
secret: "{{ vault_secret }}"
api_key: your-key-here
private_key: /etc/tls/shop
password_min_length: 12345678
existingSecret: shop-db
id-token: write
show_password: false
bad_password: That is not it.
--- run.sh
curl -H "X-API-Token: $TOKEN" --password=$PASS "${DB_PASSWORD:+is-set}"
export DB_PASSWORD=$(cat /run/db)
--- main.tf
password = var.db_password
--- package.json
{"dependencies": {"next-auth": "^4.24.0", "generate-password": "1.7.1"}}
--- locales/de.json
{"password": "Passwort"}
--- docs/login.md
    password1 = form.cleaned_data.get("password1")
"""


def test_code_that_only_names_a_secret_is_verbatim(tmp_path):
    root = write(tmp_path / "shop", VERBATIM)
    write(root, {"pem.py": f'if line == "{HEADER}":\n    read_key(lines)\nEND = "{FOOTER}"\n'})
    files = [each for each in root.rglob("*") if each.is_file()]
    project = Project(root)
    for file in files:
        item = served(project, file.relative_to(root).as_posix())
        assert (item.text + "\n", item.remark) == (file.read_text(), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_key_in_source_keeps_the_line_numbers(make, encoding):
    joined = "".join(f'    "{line}\\n"\n' for line in KEY.splitlines())
    source = f'# é\nA = """{KEY}"""\nB = (\n{joined})\n\n\ndef sign():\n    return 1\n'
    project = make({"keys.py": source.replace("\n", "\r\n").encode(encoding), "deploy": KEY})
    expected = source
    for line in BODY:
        expected = expected.replace(line, MASK)
    assert served(project, "keys.py").text + "\n" == expected
    sign = project.retrieve("sign").items[0]
    assert (sign.start_line, REMARK in sign.remark) == (source.count("\n") - 1, False)
    with pytest.raises(IdError, match="holds a private key"):
        project.retrieve("deploy")


def test_every_form_of_an_item_is_masked_and_marked(make):
    cell = {"cell_type": "code", "source": f'login("{TOKEN}")'}
    source = f'TOKEN = "{TOKEN}"\n\n\ndef login(token="{TOKEN}"):\n    return TOKEN\n'
    project = make({"api.py": source, "a.ipynb": json.dumps({"cells": [cell]})})
    replies = [
        *(project.retrieve("login", mode=mode) for mode in ("full", "skeleton", "list")),
        *(project.retrieve(each) for each in ("api.py:1-1", "a.ipynb")),
        project.query(MASK, literal=True),
        project.query("TOKEN =", literal=True, format="brief"),
        project.discover("login token"),
    ]
    for reply in replies:
        for format in ("xml", "json", "brief"):
            assert REMARK in reply.render(format) and TOKEN not in reply.render(format)
    assert TOKEN not in project.refs("api.py:TOKEN").render() + project.map().render()


def test_diffs_and_models_get_masked_text(tmp_path, chat):
    settings = "password: {}\na: 1\nb: 2\nc: 3\nd: 4\nport: {}\n".format
    files = {
        "app.yml": settings(WORD, 1),
        "far.yml": settings(WORD, 1),
        "old.yml": settings(WEAK, 7),
    }
    root = repository(tmp_path / "shop", files | {"keys.py": f'KEY = """{KEY}"""\n'})
    commit_all(root, {"a.txt": "a\n"}, f"Stop using {TOKEN}")
    # Git would head the hunk of far.yml with a line above it, and show no header with the key.
    write(
        root, {"app.yml": settings(WEAK, 1), "far.yml": settings(WORD, 2), "b.sh": f"a {TOKEN}\n"}
    )
    write(root, {"keys.py": f'KEY = """{KEY.replace(BODY[6], noise(64, seed=99))}"""\n'})
    (root / "old.yml").unlink()
    project = Project(root)
    packs = [project.discover(diff=True)]
    git(root, "add", "-A")
    chat.script({"subject": "Rotate", "body": ""})
    project.commit_message()
    git(root, "commit", "-qm", "Rotate")
    packs += [project.discover(commit="HEAD"), project.discover(last_change="app.yml")]
    for pack in packs:
        patch = next(each for each in pack.items if each.kind == "diff" and each.path == "app.yml")
        assert f"-password: {MASK}\n+password: {MASK}\n" in patch.text and REMARK in patch.remark
    packs.append(project.discover(commit="HEAD~"))
    texts = [*(pack.render("json") for pack in packs), str(chat.requests)]
    assert "port: 2" in texts[0] and "port: 2" in texts[-1]
    for secret in (WORD, WEAK, TOKEN, *BODY, noise(64, seed=99)):
        assert not any(secret in text for text in texts)


def test_a_search_says_what_it_could_not_look_in(make):
    project = make(
        {".env": "PORT=1\n", "app.yml": f"password: {WORD}\n", "a.py": "def port(): PORT"}
    )
    withheld = "Not searched: 1 file withheld for secrets"
    for format in ("xml", "brief"):
        assert f"{withheld}." in project.query("PORT", regex=True, format=format).notices
    # A right guess and a wrong one get the same answer.
    for guess in (WORD, "walnut"):
        assert f"{withheld}, and masked values in 1 file." in project.query(guess).notices
    assert not project.query("port").notices
    assert "Not searched" not in project.query("PORT", regex=True, path="*.py").render()


@pytest.mark.parametrize("below", ["", "app"])
def test_all_ignore_files_count_where_git_refuses_a_checkout(
    tmp_path, own_home, monkeypatch, below
):
    names = ("kept", "excluded", "personal", "outer", "later")
    top = repository(tmp_path / "shop", {".gitignore": "/app/outer.txt\n"})
    write(top, {f"app/{name}.txt": "quince\n" for name in names})
    write(top, {".git/info/exclude": "/app/excluded.txt\n"})
    write(own_home, {".gitconfig": "[core]\nexcludesFile = ~/mine\n", "mine": "personal.*\n"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setattr("context_aware.repo.files.stamps.CLOCK_TICK_NS", 0)  # trust fresh stamps
    project = Project(top / below)

    def found():
        reply = project.query("quince", literal=True)
        assert "git cannot list" in reply.notices[0]
        return {item.path.removeprefix("app/") for item in reply.items}

    assert found() == found() == {"kept.txt", "later.txt"}
    write(top, {".git/info/exclude": "/app/excluded.txt\nlater.txt\n"})
    assert found() == {"kept.txt"}
    (top / ".git/info/exclude").unlink()
    assert found() == {"kept.txt", "later.txt", "excluded.txt"}


def test_a_command_that_reads_no_masked_file_compiles_no_patterns(make):
    project = make({"app.yml": f"password: {WORD}\n", "a.py": "def work(): ...\n"})
    project.index()
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    for name, is_needed in (("work", False), ("app.yml", True)):
        imports = run("retrieve", name, cwd=project.root, env=timed).stderr
        assert ("secrets.masking" in imports) == is_needed
