"""The three commands against llama.cpp. It proves the protocol, and says nothing of accuracy.

Set TEST_LLAMA_SERVER to the program `llama-server`, and TEST_LLAMA_MODEL to a GGUF chat model.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from support import git, run, write
from support.scripted import SHOP

PROGRAM, MODEL = os.environ.get("TEST_LLAMA_SERVER"), os.environ.get("TEST_LLAMA_MODEL")
WINDOW = "2048"

pytestmark = pytest.mark.skipif(not (PROGRAM and MODEL), reason="needs llama.cpp and a model")


@pytest.fixture
def address(request):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", WINDOW, "-np", "1", "-t", "1"]
    # Without a penalty, a tiny model repeats itself until it is cut off.
    options += ["--repeat-penalty", getattr(request, "param", "1.3")]
    with subprocess.Popen([PROGRAM, "-m", MODEL, *options]) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_ready(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


@pytest.fixture
def root(make, address, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("CONTEXT_AWARE_MODEL", "local")
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_WINDOW", WINDOW)
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_TOKENS", "5000")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return make(SHOP).root


def answered(root, *arguments):
    done = run(*arguments, "--format", "json", cwd=root)
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout)
    print(reply.get("text", ""), reply["notices"])
    return reply


def test_refine(root):
    reply = answered(root, "discover", "a refund gives too much money back", "--refine")
    assert reply["items"] and "malformed" not in "".join(reply["notices"])


def test_ask(root):
    reply = answered(root, "ask", "Which function gives money back?")
    assert reply["text"] and reply["usage"]["output_tokens"]


@pytest.mark.parametrize("address", ["1"], indirect=True)  # with a penalty, it writes nothing
def test_commit_message(root):
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Open the shop")
    write(root, {"shop/mail.py": "def send(to):\n    return to.lower()\n"})
    reply = answered(root, "commit-message")
    assert reply["text"] and not reply["is_draft"]


def test_an_overflow_is_recognised(root, monkeypatch):
    monkeypatch.delenv("CONTEXT_AWARE_MODEL_WINDOW")
    monkeypatch.delenv("CONTEXT_AWARE_MODEL_TOKENS")
    reply = answered(root, "discover", "a refund gives money back. " * 450, "--refine")
    assert reply["items"] and "window overflowed" in reply["notices"][0]
