import os
import shlex
import subprocess
import sys

import pytest
from support import git, run, write
from support.scripted import SHOP, Status

from context_aware import ContextAwareError

LEDGER = "def post(amount, label):\n    return (round(amount), label)\n\ndef undo():\n    pass\n"
SUGGESTION = {"subject": "fix(ledger): round\namounts", "body": "Why.\n\nSigned-off-by: Some One"}


@pytest.fixture
def shop(make):
    project = make(SHOP)
    git(project.root, "init", "-q")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "feat(shop): open\n\nSigned-off-by: Some One")
    return project


def test_the_model_sees_the_staged_change_and_the_recent_style(shop, chat):
    write(shop.root, {"shop/ledger.py": LEDGER, ".env": "PASSWORD=hunter3\n"})
    git(shop.root, "add", ".")
    write(shop.root, {"shop/ledger.py": LEDGER + "unstaged = 1\n", "new.py": "untracked = 1\n"})
    before = [(shop.root / ".git/index").read_bytes(), git(shop.root, "log")]
    chat.script(SUGGESTION)
    message = shop.commit_message()

    assert (message.text, message.is_draft) == ("fix(ledger): round amounts\n\nWhy.", False)
    (prompt,) = chat.prompts
    assert "feat(shop): open" in prompt and "+    return (round(amount), label)" in prompt
    assert not any(each in prompt for each in ("unstaged", "untracked", "hunter", ".env", "Some"))
    assert "may hold secrets are left out: 1" in message.notices[0]
    assert before == [(shop.root / ".git/index").read_bytes(), git(shop.root, "log")]


def test_a_staged_key_is_withheld_though_the_file_no_longer_has_it(shop, chat):
    key = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n"
    write(shop.root, {"deploy.txt": key})
    git(shop.root, "add", ".")
    write(shop.root, {"deploy.txt": "gone\n"})
    assert shop.commit_message().is_draft and not chat.requests


def test_without_a_model_it_drafts_from_the_working_tree_and_says_so(shop):
    write(shop.root, {"shop/ledger.py": LEDGER})
    (shop.root / "shop/promo/coupons.py").unlink()
    done = run("commit-message", cwd=shop.root)
    assert done.stdout == (
        "Add undo; update post; remove Coupon\n\n"
        "- shop/ledger.py: add undo; update post\n"
        "- shop/promo/coupons.py: deleted; remove Coupon\n"
    )
    assert all(each in done.stderr for each in ("working tree", "plain draft", "OPENAI_BASE_URL"))
    assert not git(shop.root, "diff", "--cached")


def test_a_rename_and_a_first_commit(shop, make):
    git(shop.root, "mv", "shop/mail.py", "shop/post.py")
    assert (
        shop.commit_message().text == "Rename post.py\n\n- shop/post.py: renamed from shop/mail.py"
    )
    new = make({"notes.txt": "hello\n"})
    git(new.root, "init", "-q")
    assert new.commit_message().text.startswith("Add notes.txt\n")


@pytest.mark.parametrize(("reply", "cause"), [(Status(429), "rate"), ({"subject": ""}, "empty")])
def test_a_failure_gives_the_draft(shop, chat, reply, cause):
    write(shop.root, {"shop/ledger.py": LEDGER})
    chat.script(reply)
    message = shop.commit_message()
    assert message.is_draft and message.text.startswith("Add undo") and cause in message.notices[-1]


def test_a_large_change_is_cut_to_the_window(shop, chat, monkeypatch):
    monkeypatch.setenv("CONTEXT_AWARE_MODEL_WINDOW", "2000")
    write(shop.root, {"big.txt": "one more line\n" * 3000, "shop/ledger.py": LEDGER})
    chat.script(SUGGESTION)
    assert "only a part" in " ".join(shop.commit_message().notices)
    assert "round(amount)" in chat.prompts[0] and len(chat.prompts[0]) / 4 < 1600


def test_what_cannot_be_described_is_an_error(shop, make):
    with pytest.raises(ContextAwareError, match="nothing has changed"):
        shop.commit_message()
    with pytest.raises(ContextAwareError, match="no repository"):
        make(SHOP).commit_message()
    write(shop.root, {"shop/ledger.py": LEDGER})
    with pytest.raises(ContextAwareError, match="OPENAI_BASE_URL"):
        shop.commit_message(model="named")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_documented_line_fills_the_editor(shop):
    write(shop.root, {"shop/ledger.py": LEDGER})
    git(shop.root, "add", ".")
    program = shlex.join([sys.executable, "-m", "context_aware"])
    line = (
        f'git -c user.name=T -c user.email=t@t.invalid commit -e -m "$({program} commit-message)"'
    )
    environment = os.environ | {"GIT_EDITOR": "cat"}
    done = subprocess.run(line, shell=True, cwd=shop.root, env=environment, capture_output=True)
    assert done.stdout.startswith(b"Add undo; update post\n")


def test_the_reason_reaches_the_model_and_the_draft(make, chat):
    project = make(SHOP)
    git(project.root, "init", "-q")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "Open the shop")
    write(project.root, {"shop/mail.py": "def send(to):\n    return to.lower()\n"})
    why = "The provider rejects capitals."
    chat.script("no JSON")
    done = run("commit-message", "--reason", why, cwd=project.root)
    assert why in chat.prompts[0] and done.stdout.split("\n\n")[1] == why
