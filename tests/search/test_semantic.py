"""Search by meaning: with a real model, and with a scripted endpoint that counts its work."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import zlib
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, snapshot_download  # imported before any test moves HOME
from support import git, ids, run, write

from context_aware import ContextAwareError, Project

REAL_MODEL = "Xenova/all-MiniLM-L6-v2"
SCRIPTED = "openai:scripted"
KEY = "sk-made-up-for-this-test"
SYNONYMS = {"automobile": "car", "puppy": "dog"}

SHOP = '''
--- shop/billing.py
def refund_payment(order):
    """Reimburse a customer's purchase."""
    order.gateway.credit(order.total)

def add_tax(amount, rate):
    return amount * (1 + rate)
--- shop/media.py
def resize_image(photo, width):
    """Scale a photo down to thumbnail dimensions."""
    return photo.scaled(width)

def parse_csv(stream):
    return [line.split(",") for line in stream]
--- shop/accounts.py
def verify_password(user, secret):
    """Authenticate credentials."""
    return user.digest == hash(secret)

def send_email(address, subject):
    smtp.deliver(address, subject)
'''
YARD = """
--- garage.py
class Garage:
    def car(self):
        return wheels

    def door(self):
        return hinge
--- kennel.py
def dog():
    return bark
"""


def spelt(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


MANY = {
    f"many/{spelt(n)}.py": "".join(f"def job_{spelt(k)}(): pass\n" for k in range(20))
    for n in range(12)
}


def bag_of_words(text):
    vector = [0.0] * 512
    for word in re.findall("[a-z]+", text):
        vector[zlib.crc32(SYNONYMS.get(word, word).encode()) % len(vector)] += 1
    return vector


def embeddings(vectors):
    rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
    return 200, json.dumps({"data": rows[::-1]})  # the order is in the indexes


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.keys.add(self.headers["Authorization"])
        status, body = self.server.reply(texts)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts, self.keys = [], set()

    def reply(self, texts):
        self.texts += texts
        return embeddings(map(bag_of_words, texts))

    def take_symbols(self):
        """The names in the symbols' texts that came since the last call."""
        texts, self.texts = self.texts, []
        return [text.partition(".")[0] for text in texts if ". " in text]

    def stop(self):
        self.shutdown()
        self.server_close()


@pytest.fixture(autouse=True)
def endpoint(monkeypatch):
    server = Endpoint()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)  # one download for all runs
    yield server
    server.stop()


@pytest.fixture
def yard(make, endpoint):
    project = make(YARD)
    project.index(semantic=SCRIPTED)
    assert sorted(endpoint.take_symbols()) == ["dog", "garage", "garage car", "garage door"]
    return project


@pytest.fixture
def model_folder(tmp_path):
    wanted = ["tokenizer.json", "onnx/model_quantized.onnx"]
    downloaded = Path(snapshot_download(REAL_MODEL, allow_patterns=wanted))
    files = {Path(name).name: (downloaded / name).read_bytes() for name in wanted}
    return write(tmp_path / "model", files)


def edit(project, path, old, new):
    file = project.root / path
    file.write_text(file.read_text().replace(old, new))


def test_a_real_model_finds_code_that_shares_no_word_with_the_query(make):
    project = make(SHOP)
    wanted = {
        "give buyers their money back": "function:shop/billing.py:refund_payment",
        "make pictures smaller": "function:shop/media.py:resize_image",
        "login check": "function:shop/accounts.py:verify_password",
    }
    assert [ids(project.query(text)) for text in wanted] == [[], [], []]

    done = run("index", "--semantic", cwd=project.root)
    assert f"Semantic search is on, with {REAL_MODEL}." in done.stdout
    assert "Embedding: 0 of 6 symbols\n" in done.stderr
    assert "Fetching" not in done.stderr
    for text, expected in wanted.items():
        best = project.query(text).items[0]
        assert (best.id, best.reasons) == (expected, ("similar in meaning",))
    assert ids(project.query("volcano eruption")) == []


def test_a_folder_is_a_model_and_its_pooling_counts(make, model_folder):
    project = make(SHOP)
    project.index(semantic=str(model_folder))
    assert ids(project.query("make pictures smaller"))[0].endswith("resize_image")

    write(model_folder, {"1_Pooling/config.json": '{"pooling_mode_cls_token": true}'})
    assert project.status().files_to_embed == 3
    # This model's first token is much the same for any text, so now something is always near.
    assert ids(project.query("volcano eruption"))

    write(model_folder, {"1_Pooling/config.json": '{"pooling_mode_weightedmean_tokens": true}'})
    assert "weightedmean is not supported" in project.query("tax").notices[0]

    shutil.rmtree(model_folder)
    reply = project.query("add_tax")
    assert ids(reply) == ["function:shop/billing.py:add_tax"]
    assert "Searched by words only" in reply.notices[0]


def test_filters_hold_and_names_keep_their_lead(yard):
    assert ids(yard.query("automobile", type="function")) == ["function:garage.py:Garage.car"]
    assert ids(yard.query("automobile", type="class")) == ["class:garage.py:Garage"]
    assert ids(yard.query("puppy", type="file")) == ["file:kennel.py"]
    assert ids(yard.query("automobile puppy", path="kennel.py")) == ["function:kennel.py:dog"]
    assert ids(yard.query("Garage.door"))[0] == "function:garage.py:Garage.door"


def test_a_search_embeds_only_the_symbol_that_changed(yard, endpoint):
    edit(yard, "garage.py", "class", "import os\n\nclass")
    edit(yard, "garage.py", "hinge", "dog")
    assert yard.status().files_to_embed == 1
    reply = yard.query("puppy", path="garage.py")
    assert (ids(reply), reply.notices) == (["function:garage.py:Garage.door"], ())
    assert endpoint.take_symbols() == ["garage door"]
    yard.discover("puppy")
    assert endpoint.texts == ["puppy"]


def test_branches_and_worktrees_share_vectors(yard, endpoint, tmp_path):
    git(yard.root, "init", "-b", "main")
    git(yard.root, "add", ".")
    git(yard.root, "commit", "-m", "One")
    git(yard.root, "switch", "-c", "other")
    edit(yard, "kennel.py", "def dog", "def cat")
    git(yard.root, "commit", "-am", "Two")
    assert ids(yard.query("puppy")) == []
    assert endpoint.take_symbols() == ["cat"]

    git(yard.root, "switch", "main")
    assert ids(yard.query("puppy")) == ["function:kennel.py:dog"]
    git(yard.root, "worktree", "add", tmp_path / "tree", "other")
    assert Project(tmp_path / "tree").index(semantic=SCRIPTED).files_to_embed == 0
    assert endpoint.take_symbols() == []


def test_after_a_large_change_no_old_vector_is_used(yard, endpoint):
    write(yard.root, MANY)
    edit(yard, "kennel.py", "def dog", "def cat")
    reply = yard.query("puppy automobile")
    assert "function:kennel.py:cat" not in ids(reply)
    assert "function:garage.py:Garage.car" in ids(reply)
    assert reply.notices[0].startswith("13 of 14 files lack vectors")
    assert reply.notices[0] in yard.discover("puppy").notices
    assert endpoint.take_symbols() == []

    calls = []
    yard.index(semantic=True, embedding_progress=lambda *call: calls.append(call))
    assert (calls[0], calls[-1]) == ((0, 241), (241, 241))
    assert calls == sorted(calls)
    assert yard.query("automobile").notices == ()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_search_works_while_embedding_and_an_interrupted_run_resumes(make, endpoint):
    project = make(MANY | {"kennel.py": "def dog(): pass\n", "a_test.py": "def test_it(): pass\n"})
    is_held, may_go, answer = threading.Event(), threading.Event(), endpoint.reply

    def hold_the_second_batch(texts):
        if len(texts) > 1 and len(endpoint.texts) > 10:
            is_held.set()
            may_go.wait()
            return 400, ""
        return answer(texts)

    endpoint.reply = hold_the_second_batch
    command = [sys.executable, "-m", "context_aware", "index", "--embedding-model", SCRIPTED]
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert is_held.wait(120)
            write(project.root, {"new.py": "def fresh(): pass\n"})
            assert ids(project.query("fresh")) == ["function:new.py:fresh"]
            assert "files lack vectors" in project.query("puppy").notices[0]
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
            assert process.stderr.read().endswith("context_aware: interrupted\n")
        finally:
            process.kill()
            may_go.set()

    endpoint.reply = answer
    before = endpoint.take_symbols()
    assert "dog" in before
    assert project.index(semantic=True).files_to_embed == 0
    after = endpoint.take_symbols()
    assert len(before) + len(after) == 243
    assert after[-1] == "test it"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, json.dumps({"error": {"message": f"{KEY} is wrong"}})), "status 401"),
        ((200, "<html>"), "other than embeddings"),
        (embeddings([["a"]]), "other than embeddings"),
        (embeddings([]), "one vector"),
        (embeddings([[0.0] * 512]), "invalid vector"),
        (embeddings([[1e300] * 512]), "invalid vector"),
        (embeddings([[1.0, 2.0]]), "changed in length"),
    ],
)
def test_a_bad_reply_leaves_search_by_words(yard, endpoint, reply, cause):
    endpoint.reply = lambda _: reply
    found = yard.query("dog")
    assert ids(found) == ["function:kennel.py:dog"]
    assert cause in found.notices[0]
    with pytest.raises(ContextAwareError, match=cause) as caught:
        yard.index(semantic=True)
    assert KEY not in f"{caught.value} {found.render()}"


def test_an_endpoint_that_is_down_leaves_search_by_words(yard, endpoint):
    endpoint.stop()
    pack = yard.discover("dog")
    assert ids(pack)[0] == "function:kennel.py:dog"
    assert "cannot be reached" in pack.notices[0]


def test_damaged_vectors_are_made_again(yard, own_home):
    (cache,) = own_home.rglob("vectors/*.db")
    cache.write_bytes(b"rubbish" * 1000)
    assert "cannot use the vectors" in yard.query("puppy").notices[0]
    assert ids(yard.query("puppy")) == ["function:kennel.py:dog"]


def test_secrets_stay_where_they_are(make, endpoint, own_home, monkeypatch):
    project = make({"a.py": "def dog(): pass\n", ".env": "def hunter(): pass\n"})
    project.index(semantic=SCRIPTED)
    assert endpoint.take_symbols() == ["dog"]
    assert endpoint.keys == {f"Bearer {KEY}"}
    files = [*own_home.rglob("*"), *project.root.rglob("*")]
    assert not any(KEY.encode() in file.read_bytes() for file in files if file.is_file())

    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/another")
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-provider")
    assert ids(project.query("puppy")) == ["function:a.py:dog"]
    assert "Bearer for-another-provider" not in endpoint.keys


def test_an_index_that_came_with_a_clone_turns_nothing_on(yard, endpoint, tmp_path):
    clone = Project(shutil.copytree(yard.root, tmp_path / "clone"))
    assert ids(clone.query("puppy")) == []
    assert (clone.status().embedding_model, endpoint.texts) == (None, [])


def run_without_the_extra(root, *arguments):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'openai', 'huggingface_hub']));"
        "from context_aware.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_without_the_extra_search_answers_and_can_be_turned_off(yard, endpoint):
    found = run_without_the_extra(yard.root, "query", "dog").stdout
    assert "function:kennel.py:dog" in found
    assert "extra `semantic`" in found
    refused = run_without_the_extra(yard.root, "index", "--semantic")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "extra `semantic`" in refused.stderr

    off = run_without_the_extra(yard.root, "index", "--no-semantic")
    assert off.stdout == "2 files and 4 symbols are indexed.\n"
    done = run("query", "puppy", cwd=yard.root, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Nothing matches" in done.stdout
    assert "vectors.nearest" in done.stderr
    assert not re.search("numpy|vectors.index", done.stderr)
    assert endpoint.texts == []


@pytest.mark.parametrize(
    ("model", "address", "cause"),
    [
        ("openai:", "{}", "name is empty"),
        ("./nowhere", "{}", "lacks tokenizer.json"),
        ("./broken", "{}", "cannot run"),
        ("not/a/name", "{}", "cannot download"),
        ("openai:other", "", "set OPENAI_BASE_URL"),
        ("openai:other", "{}?key=1", "login or a query"),
    ],
)
def test_a_bad_model_gets_one_line_and_changes_nothing(
    yard, endpoint, monkeypatch, tmp_path, model, address, cause
):
    write(tmp_path, {"broken/tokenizer.json": "{", "broken/model.onnx": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", address.format(endpoint.url))
    with pytest.raises(ContextAwareError, match=cause) as caught:
        yard.index(semantic=model)
    assert "\n" not in str(caught.value)
    assert yard.status().embedding_model == SCRIPTED


def test_vectors_that_no_project_has_used_for_long_are_dropped(
    yard, make, endpoint, own_home, monkeypatch
):
    (store,) = own_home.glob(".cache/context_aware/vectors/*.db")
    other_model = write(store.parent, {"other.db": ""}) / "other.db"
    make(MANY).index(semantic=SCRIPTED)  # and never opened again
    edit(yard, "kennel.py", "dog", "cat")
    start, size = time.time(), store.stat().st_size

    def vectors_after(days):
        monkeypatch.setattr(time, "time", lambda: start + days * 86400)
        assert "function:garage.py:Garage.car" in ids(yard.query("automobile"))
        with closing(sqlite3.connect(store)) as connection:
            return connection.execute("SELECT count(*) FROM vectors").fetchone()[0]

    everything = vectors_after(8)
    assert vectors_after(50) == everything and other_model.exists()
    assert vectors_after(70) == everything - 1 and not other_model.exists()  # the dog's
    endpoint.take_symbols()
    assert vectors_after(140) == 4 and not endpoint.take_symbols()
    assert store.stat().st_size < size / 2
