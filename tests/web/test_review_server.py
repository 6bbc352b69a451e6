"""The `review` process, as a client without a browser sees it."""

import json
import signal
import socket
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from support import run, write
from support.review import ask, serving

from context_aware import ConflictError, Project, UsageError
from context_aware.web.highlight import highlighted


@pytest.fixture
def root(tmp_path):
    files = {
        "a.py": "def one():\n    return two()\n\n\ndef two():\n    return 2\n",
        ".env": "KEY=private",
        ".gitignore": "ignored.py\n",
        "ignored.py": "KEY = 'private'",
    }
    write(tmp_path, {"outside.py": "KEY = 'private'"})
    return write(tmp_path / "project", files)


def test_only_its_own_page_gets_in(root):
    with serving(root, "--no-browser") as server, serving(root, "--no-browser") as other:
        port, token = urlsplit(server.address).port, urlsplit(other.address).path
        listening = psutil.Process(server.pid).net_connections()
        assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", port)]

        page = ask(server)
        assert (page.status, "<title>" in page.text) == (200, True)
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert ask(server, Host=f"localhost:{port}").status == 200
        for path in ("/", "/main.js", token, "/%C3%A9/"):
            assert ask(server, path).status == 403

        edit = {"name": "x", "revision": "", "id": "one"}
        assert ask(server, token + "api/add", edit).status == 403
        assert ask(server, "api/add", edit, Host=f"example.invalid:{port}").status == 403
        for origin in ("http://example.invalid", "null", other.address.removesuffix(token)):
            assert ask(server, "api/add", edit, Origin=origin).status == 403
        assert ask(server, "api/add").status == 405
        assert Project(root).sets.list() == ()
        assert ask(server, "api/add", edit, Origin=f"http://127.0.0.1:{port}").status == 200
        assert ask(server, "api/add", edit).status == 409


def test_it_serves_only_what_retrieve_would_and_refuses_bad_requests(root):
    with serving(root, "--no-browser") as server:
        assert "two" in ask(server, "api/preview", {"id": "a.py"}).text
        for path in (".env", "ignored.py", "../outside.py", str(root.parent / "outside.py")):
            entries = [{"id": f"file:{path}{lines}", "mode": "full"} for lines in ("", ":1-1")]
            exported = json.dumps({"version": 1, "items": entries})
            revision = json.loads(ask(server, "api/open", {"name": "x"}).text)["revision"]
            target = {"name": "x", "revision": revision}
            for route, body in (
                ("preview", {"id": path}),
                ("restore", {**target, "exported": exported}),
                ("add", {"name": "y", "revision": "", "id": path}),
            ):
                response = ask(server, f"api/{route}", body)
                assert response.status < 500 and "KEY" not in response.text
        for path in ("a.py", "../routes.py", "..%2Froutes.py"):
            assert ask(server, path).status == 404

        for route, body in (
            ("open", b"{"),
            ("open", b'{"name": "\xff"}'),
            ("open", {"name": "../x"}),
            ("drop", {"name": "x", "id": "one"}),  # no revision
            ("restore", {"name": "z", "revision": "", "exported": "[]"}),
            ("discover", {"name": "z", "revision": "", "start": {"task": "one"}, "budget": 0}),
        ):
            response = ask(server, f"api/{route}", body)
            assert (response.status, list(json.loads(response.text))) == (400, ["error"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script and SIGINT")
def test_the_command(root, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("review", "--no-browser", "--port", port, cwd=root)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"cannot listen on port {port}" in done.stderr
    assert run("review", "--no-browser", "no/name", cwd=root).returncode == 2

    browser = write(tmp_path, {"browser": '#!/bin/sh\necho "opened $1"\n'}) / "browser"
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with serving(root, "--port", str(port)) as server:
        assert server.address.startswith(f"http://127.0.0.1:{port}/")
        assert server.stdout.readline() == f"opened {server.address}\n"
        assert ask(server).status == 200
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0


def test_a_set_is_exported_and_restored(root):
    sets = Project(root).sets
    first = sets.add("x", "one", mode="list", revision="")
    exported = sets.export("x", revision=first.revision)
    assert sets.dependencies("x") == {"function:a.py:one": ("function:a.py:two",)}
    second = sets.drop("x", "one")
    with pytest.raises(ConflictError):
        sets.export("x", revision=first.revision)
    with pytest.raises(ConflictError):
        sets.restore("x", exported, revision="")
    with pytest.raises(UsageError, match="damaged"):
        sets.restore("x", "{}")
    assert sets.restore("x", exported, revision=second.revision) == first


@pytest.mark.parametrize("name", ["a.py", "A.java", "a.php", "a.html", "a.md", "a.rb", "", "x.?"])
@pytest.mark.parametrize("text", ["", "\n\n\tdef é(): '''<b>\r\x0c\n\n  x = \"\U0001f600\n"])
def test_highlighting_keeps_the_text(name, text):
    lines = highlighted(text, name)
    assert ["".join(part for _, part in line) for line in lines] == text.split("\n")


def test_a_notice_names_what_the_page_can_do(root):
    start = {"task": "the bluetooth headset disconnects in a tunnel"}
    with serving(root, "--no-browser") as server:
        reply = ask(server, "api/discover", {"name": "job", "revision": "", "start": start})
    (notice,) = json.loads(reply.text)["notices"]
    assert "the search box" in notice and "context_aware" not in notice


def test_the_users_of_an_item_include_its_mentions(root):
    write(root, {"jobs.txt": "nightly: one\n"})
    with serving(root, "--no-browser") as server:
        users = json.loads(ask(server, "api/users", {"id": "one"}).text)
    assert users["offers"] == [{"id": "file:jobs.txt", "is_guess": True, "is_mention": True}]
