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
PICK = {"picks": ["post"]}


def completion(content, **usage):
    return json.dumps({"choices": [{"message": {"content": content}}], "usage": usage}).encode()


@pytest.mark.parametrize(
    ("failure", "warning"),
    [
        ("I would look at the ledger.", "malformed"),
        ({"picks": 3}, "malformed"),
        ('{"picks": ' + "[" * 100_000, "malformed"),
        (CutOff('{"picks": [{"name": "shop/ma'), "cut off"),
        (CutOff('<think>Perhaps {"picks": ["send"]}, but'), "cut off"),
        (CutOff('Perhaps {"picks": ["send"]}, but'), "cut off"),
        ('<think>Perhaps {"picks": ["send"]}, but', "malformed"),
        (b'{"error": {"code": 402, "message": "no"}}', "credit"),
        (b'{"choices": [{"message": {}, "error": {"code": 429}}]}', "rate limit"),
        (Status(402), "credit"),
        (Status(429, "insufficient_quota"), "credit"),
        (Status(400, "API key not valid. Please pass a valid API key."), "OPENAI_API_KEY"),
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
    chat.script(PICK | {"read": [LEDGER]}, failure)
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
    chat.script(Status(429), "Hmm.", PICK)
    assert make(SHOP).discover(TASK, refine=True).files[0].path == LEDGER
    assert "one JSON object" in chat.prompts[2]


def test_an_endpoint_may_ignore_the_schema(make, chat):
    thought = '<think>{"picks": ["send"]}</think>'
    chat.script(f"{thought}Sure {{ok}}:\n```json\n{json.dumps(PICK)}\n```\nDone.")
    pack = make(SHOP).discover(TASK, refine=True)
    assert pack.files[0].path == LEDGER and pack.usage.calls == 1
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
    chat.script(lambda request: Status(400, message) if option in request else PICK)
    assert make(SHOP).discover(TASK, refine=True).files[0].path == LEDGER
    assert [option in each for each in chat.requests] == [True, False]
    assert {"max_tokens", "max_completion_tokens"} & chat.requests[-1].keys()


def test_a_reply_may_use_what_the_window_leaves_or_the_server_allows(make, chat):
    too_large = Status(400, "max_tokens is too large. This model supports at most 16384.")
    chat.script(lambda request: too_large if request["max_tokens"] > 16384 else PICK)
    assert make(SHOP).discover(TASK, refine=True).files[0].path == LEDGER
    first, second = (each["max_tokens"] for each in chat.requests)
    assert 30_000 < first < 32_000 and second == first // 2
    assert "response_format" in chat.requests[1]


def test_content_in_parts_and_thinking_that_only_the_total_counts(make, chat):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": '{"picks": ["send"]}'}]}
    parts = [thought, {"type": "text", "text": json.dumps(PICK)}]
    chat.script(completion(parts, prompt_tokens=500, completion_tokens=10, total_tokens=1400))
    pack = make(SHOP).discover(TASK, model="models/gemini-3-pro")
    assert pack.files[0].path == LEDGER and pack.usage.output_tokens == 900
    assert "temperature" not in chat.requests[0]


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_prompt_that_the_server_cut_silently_is_noticed(make, chat, is_cut):
    body = "".join(f"    money_{n} = refund_back({n})\n" for n in range(40))
    project = make({f"m{n}.py": f"def refund_money_{n}():\n{body}" for n in range(30)})
    reply = {"picks": ["m1.py"]}
    chat.script(completion(json.dumps(reply), prompt_tokens=2050) if is_cut else reply)
    notices = project.discover(TASK, refine=True).notices
    assert any("OLLAMA_CONTEXT_LENGTH" in each for each in notices) == is_cut


def test_tokens_are_estimated_if_the_server_counts_none(make, chat):
    chat.script(completion(json.dumps(PICK)))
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
