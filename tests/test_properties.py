"""Seeded properties: an update equals a fresh index; replies parse, fit, and name what exists."""

import base64
import json
import random
import re
import shlex
import shutil
import time
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import git, run, write
from support.o200k import real_tokens
from support.trees import WORDS, change, random_files

from context_aware import ContextAwareError, IdError, Project, UsageError
from context_aware.repo.files import stamps


def answers(project):
    status = project.status()
    files = project.retrieve(".", mode="skeleton")
    replies = [files, project.map(), project.map(focus=files.items[0].id)]
    replies += [project.discover(task) for task in ("refund the order price", "Stock.ledger")]
    replies += [project.query(word, mode="skeleton") for word in [*WORDS, "legder"]]
    replies += [project.refs(item.id, depth=2) for item in files.items[::2]]
    counts = [status.files, status.symbols, status.languages, status.skipped]
    return [*counts, *(reply.render("json") for reply in replies)]


def fresh_answers(root, folder):
    """Under the same name, which a map shows."""
    copy = folder / root.name
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".context_aware"))
    return answers(Project(copy))


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_an_updated_index_answers_as_a_fresh_one(tmp_path, monkeypatch, seed, in_git):
    chance = random.Random(f"{seed} {in_git}")
    root = write(tmp_path / "shop", random_files(chance, 30))
    if in_git:
        git(root, "init", "-q")
    # Files are distrusted for this long. Shortened, they can settle between any two steps.
    monkeypatch.setattr(stamps, "CLOCK_TICK_NS", 100_000_000)
    with Project(root) as project:
        for step in range(1, 25):
            for _ in range(chance.randint(1, 3)):
                change(root, chance)
            if in_git and chance.random() < 0.3:
                git(root, "add", "-A")
                git(root, "commit", "-qm", f"Fix {chance.choice(WORDS)}", "--allow-empty")
            if chance.random() < 0.5:
                time.sleep(0.11)
            # One that stays open has caches to get wrong, and another may update behind its back.
            (project if chance.random() < 0.7 else Project(root)).query(chance.choice(WORDS))
            if step % 12 == 0:
                assert answers(project) == fresh_answers(root, tmp_path / str(step))


def dense_files(chance):
    """Text that takes many tokens for its length, and text that could break a format."""

    def letters(first, last):
        return "".join(chr(chance.randint(first, last)) for _ in range(30))

    def lines(line):
        return "".join(f"{line()}\n" for _ in range(150))

    def name():
        parts = ["hw", "txq", "rx", "cfg", "irq", "dma", "phy", "ctl", "msk", "stat", "vlan", "pf"]
        return "_".join(chance.sample(parts, 4))

    contents = {
        "regs.h": lines(lambda: f"#define {name().upper()}\t\t0x{chance.getrandbits(32):08X}"),
        "calls.h": lines(lambda: f"int {name()}(struct {name()} *hw, u32 {name()});"),
        "table.c": lines(lambda: "\t" + "".join(f"0x{b:02x}, " for b in chance.randbytes(8))),
        "base64.txt": base64.encodebytes(chance.randbytes(6000)).decode(),
        "hashes.txt": lines(lambda: chance.randbytes(32).hex()),
        "han.md": lines(lambda: letters(0x4E00, 0x9FA5)),
        "hangul.md": lines(lambda: letters(0xAC00, 0xD7A3)),
        "prose.md": "退款金额没有扣除折扣。返金額に割引が反映されない。Скидка не учтена.\n" * 150,
        "emoji.md": lines(lambda: letters(0x1F300, 0x1F64F)),
        "marks.txt": lines(lambda: "".join(chance.choices("!$%&()*+,-./:;<=>?@[]^`{|}~", k=40))),
        "a&'b<.py": 'def order():\n    """]]> </item>\n```\n\x1b"""\n' * 30,
    }
    return {f"dense/{path}": f"// price\n{text}" for path, text in contents.items()}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    chance = random.Random(0)
    root = write(tmp_path_factory.mktemp("shop"), random_files(chance, 40))
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add the shop")
    write(root, random_files(chance, 5) | dense_files(chance))
    project = Project(root)
    for item in project.query("refund", type="function", mode="list").items:
        project.add_note("Rounds ]]> down\n```\n退款 refund", on=item.id, topic="<money>")
    project.discover("refund the order price", save="job")
    return project


def random_replies(project, seed, count, **options):
    """Replies of each command, with their budgets."""
    chance = random.Random(seed)
    paths = [item.path for item in project.retrieve(".", mode="list").items]
    ids = [each.id for each in project.discover(" ".join(WORDS)).symbols]
    dense, pick = [path for path in paths if path.startswith("dense/")], chance.choice
    python = next(each for each in ids if each.startswith("function:") and ".py:" in each)
    _, path, name = python.split(":")
    trace = f'  File "/srv/{path}", line 3, in {name.rpartition(".")[2]}\nKeyError: 1'

    def mode():
        return pick(["list", "skeleton", "full"])

    calls = [
        lambda **b: project.discover(" ".join(chance.sample(WORDS, 3)), callers=True, **b),
        lambda **b: project.discover(pick(WORDS), add=pick(dense), explain=True, **b),
        lambda **b: project.discover(
            **pick([{"diff": True}, {"commit": "HEAD"}, {"trace": trace}]), **b
        ),
        lambda **b: project.query(pick([*WORDS, "txq"]), mode=mode(), limit=pick([3, 30]), **b),
        lambda **b: project.query(pick(["pri.e", r"\d", "]]>"]), regex=True, mode=mode(), **b),
        lambda **b: project.retrieve(chance.sample(paths + ids, 6), mode=mode(), **b),
        lambda **b: project.retrieve(pick(dense), mode=pick(["full", "skeleton"]), **b),
        lambda **b: project.retrieve(f"{pick(dense)}:2-140", **b),
        lambda **b: project.refs(pick(ids + paths), depth=pick([1, 3]), **b),
        lambda **b: project.map(pick([None, "core", "dense"]), **b),
        lambda **b: project.map(focus=pick(ids), **b),
        lambda **b: project.sets.show("job", **b),
    ]
    for call in calls * (count // len(calls)):
        budget = int(100 * 40 ** chance.random())
        try:
            yield call(budget=budget, **options), budget
        except UsageError as error:
            assert "too small" in str(error) and budget < 400


@pytest.mark.parametrize("seed", range(2))
def test_any_reply_parses_and_fits_its_budget(shop, seed):
    for reply, budget in random_replies(shop, seed, 144):
        ids = [item["id"] for item in json.loads(reply.render("json")).get("items", ())]
        xml, markdown = reply.render("xml"), reply.render("markdown")
        assert [each.get("id") for each in ElementTree.fromstring(xml).iter("item")] == ids
        spans = [span for block in MarkdownIt().parse(markdown) for span in block.children or ()]
        assert set(ids) <= {span.content for span in spans if span.type == "code_inline"}
        assert not [span.content for span in spans if span.type == "html_inline"]
        assert reply.tokens <= budget
        assert max(real_tokens(xml), real_tokens(markdown)) <= budget, xml


def test_any_brief_fits_its_budget(shop):
    for reply, budget in random_replies(shop, "brief", 144, format="brief"):
        text = reply.render("brief")
        assert reply.tokens <= budget and 0 < real_tokens(text) <= budget, text


_SOURCE_ID = re.compile(r"(file|class|function|variable):.+")


def ids_in(value, key=""):
    if isinstance(value, dict):
        return {id_ for key, each in value.items() for id_ in ids_in(each, key)}
    if isinstance(value, list):
        return {id_ for each in value for id_ in ids_in(each, key)}
    if key == "notices":
        spans = re.findall("`([^`]+)`", value)
        words = [w for s in spans for w in (shlex.split(s) if "context_aware " in s else [s])]
        return set(filter(_SOURCE_ID.fullmatch, words))
    return {value} if key != "text" and _SOURCE_ID.fullmatch(str(value)) else set()


def test_every_id_that_is_printed_can_be_retrieved(shop):
    printed = set()
    for reply, _ in random_replies(shop, "ids", 72):
        printed |= ids_in(json.loads(reply.render("json")))
    candidates = set()
    for typed in [*WORDS, *(f"{word}.py:1" for word in WORDS), "ordr", "gone.py:price", "stok.ts"]:
        try:
            shop.retrieve(typed, mode="list")
        except IdError as error:
            candidates.update(error.candidates)
    assert len(printed) > 100 and len(candidates) > 20
    for id_ in printed | candidates:
        try:
            found = [item.id for item in shop.retrieve(id_, mode="list").items]
        except ContextAwareError as error:
            pytest.fail(f"{id_}: {error}")
        assert found and all(each.startswith(id_.removesuffix(".")) for each in found), id_


@pytest.mark.parametrize(
    "arguments",
    ["retrieve core --budget 300", "map --budget 300", "context show absent", "notes delete 0"],
)
def test_a_suggested_command_works_where_the_first_was_run(shop, tmp_path, arguments):
    first = run(*arguments.split(), "--root", shop.root, cwd=tmp_path)
    suggested = shlex.split(re.search("`context_aware ([^`]+)`", first.stdout + first.stderr)[1])
    second = run(*suggested, cwd=tmp_path)
    assert suggested[:2] == ["--root", str(shop.root)]
    assert (second.returncode, list(tmp_path.iterdir())) == (0, [])
