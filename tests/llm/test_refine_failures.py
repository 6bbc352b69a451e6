import json
import logging
import subprocess
import sys

import pytest
from support import ids, run
from support.scripted import KEY, SHOP, SILENCE, CutOff, Status

from context_aware import ContextAwareError, Project

TASK = "a refund gives too much money back"
LEDGER = "shop/ledger.py"
EVERY_SHAPE = {"files": [LEDGER], "symbols": ["post"]}


@pytest.mark.parametrize(
    ("failure", "warning"),
    [
        ("I would look at the ledger.", "malformed"),
        ({"files": 3}, "malformed"),
        ('{"files": ' + "[" * 100_000, "malformed"),
        (CutOff('{"files": [{"name": "shop/ma'), "cut off"),
        (b"<html>", "no chat completion"),
        (b'{"choices": []}', "no chat completion"),
        (Status(429), "rate limit"),
        (Status(503), "status 503"),
        (Status(401), "OPENAI_API_KEY"),
        (Status(400, "This model's maximum context length is 8192"), "CONTEXT_AWARE_MODEL_WINDOW"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_failure_gives_the_best_pack_so_far(make, chat, caplog, failure, warning):
    caplog.set_level(logging.DEBUG)
    chat.script({"files": []}, EVERY_SHAPE, failure)
    pack = make(SHOP).discover(TASK, refine=True)
    assert pack.items[-1].id == f"function:{LEDGER}:post"
    assert warning in pack.notices[0] and warning in caplog.text
    assert KEY not in pack.render("json") + caplog.text
    assert set(chat.keys) == {f"Bearer {KEY}"}


def test_a_time_out_gives_the_plain_pack(make, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_TIMEOUT", "1")
    project = make(SHOP)
    chat.script(SILENCE)
    pack = project.discover(TASK, refine=True)
    assert "timed out" in pack.notices[0] and "not refined" in pack.notices[0]
    assert ids(pack) == ids(project.discover(TASK))


def test_a_passing_rate_limit_and_one_malformed_reply_are_overcome(make, chat):
    chat.script(Status(429), "Hmm.", EVERY_SHAPE)
    assert "stable" in make(SHOP).discover(TASK, refine=True).notices[0]
    assert "one JSON object" in chat.prompts[2]


def test_an_endpoint_may_ignore_the_schema(make, chat):
    thought = '<think>{"files": ["shop/mail.py"]}</think>'
    chat.script(f"{thought}Sure {{ok}}:\n```json\n{json.dumps(EVERY_SHAPE)}\n```\nDone.")
    pack = make(SHOP).discover(TASK, refine=True)
    assert pack.files[0].path == LEDGER and pack.usage.calls == 4
    assert chat.requests[0]["response_format"]["json_schema"]["schema"]["type"] == "object"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("response_format", "unknown field"),
        ("temperature", "temperature is not supported"),
        ("max_tokens", "use max_completion_tokens instead"),
    ],
)
def test_an_endpoint_may_reject_an_option(make, chat, option, message):
    chat.script(lambda request: Status(400, message) if option in request else EVERY_SHAPE)
    assert make(SHOP).discover(TASK, refine=True).files[0].path == LEDGER
    assert [option in each for each in chat.requests] == [True, False, False, False, False]
    assert {"max_tokens", "max_completion_tokens"} & chat.requests[-1].keys()


def test_tokens_are_estimated_if_the_server_counts_none(make, chat):
    content = json.dumps(EVERY_SHAPE)
    chat.script(json.dumps({"choices": [{"message": {"content": content}}]}).encode())
    usage = make(SHOP).discover(TASK, refine=True).usage
    assert 0.7 < usage.input_tokens / (len("".join(chat.prompts)) / 4) < 1.5


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", ""),
        ("OPENAI_BASE_URL", "127.0.0.1"),
        ("CONTEXT_AWARE_MODEL", ""),
        ("OPENAI_API_KEY", f"{KEY}\nmore"),
        ("CONTEXT_AWARE_MODEL_WINDOW", "big"),
    ],
)
def test_a_missing_setting_is_named_before_any_client_exists(make, chat, monkeypatch, name, value):
    assert Project.has_model()
    monkeypatch.setattr("openai.OpenAI", None)
    monkeypatch.setenv(name, value)
    assert not Project.has_model()
    with pytest.raises(ContextAwareError, match=name) as raised:
        make(SHOP).discover(TASK, refine=True)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(("code", "name"), [(401, "OPENAI_API_KEY"), (404, "CONTEXT_AWARE_MODEL")])
def test_a_refused_key_or_model_is_named(make, chat, code, name):
    chat.script(Status(code))
    with pytest.raises(ContextAwareError, match=name) as raised:
        make(SHOP).discover(TASK, refine=True)
    assert KEY not in str(raised.value) and raised.value.__context__ is None


def test_a_missing_extra_is_named(make, chat, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert not Project.has_model()
    with pytest.raises(ContextAwareError, match="extra `llm`"):
        make(SHOP).ask(TASK)


def test_with_nothing_set_there_is_one_line(make):
    done = run("discover", TASK, "--refine", cwd=make(SHOP).root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert all(n in done.stderr for n in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "--model"))


def test_other_commands_neither_load_nor_call_a_model(make, chat):
    program = f"""if True:
        import sys, context_aware.cli.main
        from context_aware import Project
        Project({str(make(SHOP).root)!r}).discover("refund")
        assert "context_aware.llm" not in sys.modules
        assert Project.has_model() and "openai" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)
    assert not chat.requests
