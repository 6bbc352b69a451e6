"""`query`: any text is searched as text; names are forgiving; the order is useful."""

import pytest
from support import ids, write

from context_aware import Project, UsageError

TEXTS = ["a-b", "os.path", "a::b", "don't", "f(", "C++", "AND", "*", '"', "订单处理", "->", "%"]
TEXTS += ["NEAR(x y)", "col:val", "^start", "\\d", "Größe", "цена", "🎉", "__", "x" * 130]
USERS = '''
--- app/users.py
def get_user_name(user):
    return user.title

def get_user_name_or_default(user):
    return get_user_name(user) or get_user_name(None)

class Ledger:
    """Keeps the quarterly balances."""

    RATE = 3

    def settle(self):
        raise ValueError("account is frozen today")

    def thaw(self):
        return "today frozen is account, account frozen"
--- app/Users.java
class Users {
    String getUserName() { return null; }
}
--- app/helpers/ledger_tools.py
def reconcile_ledger(ledger):
    return ledger.settle()
--- a_tests/test_ledger.py
def settle():
    raise ValueError("account is frozen today")
--- docs/guide.md
# Guide
Call settle when the moon is full.
'''
SNAKE, CAMEL = "function:app/users.py:get_user_name", "function:app/Users.java:Users.getUserName"
LEDGER, SETTLE = "class:app/users.py:Ledger", "function:app/users.py:Ledger.settle"
TEST_SETTLE = "function:a_tests/test_ledger.py:settle"


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    files = {
        f"t{n}.py": f"def holder():\n    # see {text} here\n    pass\n"
        for n, text in enumerate(TEXTS)
    }
    return Project(write(tmp_path_factory.mktemp("texts"), files))


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    return Project(write(tmp_path_factory.mktemp("users"), USERS))


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: ascii(text[:10]))
def test_any_text_is_searched_as_text(texts, text):
    assert ids(texts.query(text))[:1] == [f"function:t{TEXTS.index(text)}.py:holder"]
    assert texts.discover(text).task.startswith(text[:20])


@pytest.mark.parametrize(
    ("typed", "held"), [("订单", "订单处理"), ("GRÖSSE", "Größe"), ("Цена", "цена")]
)
def test_other_scripts_match_in_part_and_in_any_case(texts, typed, held):
    assert ids(texts.query(typed)) == [f"function:t{TEXTS.index(held)}.py:holder"]


@pytest.mark.parametrize(
    "text", ["'", "\0", "\udce9", "zebra\0", "OR NOT", "()", ".", "/", "a" * 9999]
)
def test_odd_text_gets_an_answer(users, text):
    reply = users.query(text)
    assert reply.items or reply.notices == ("Nothing matches.",)


def test_a_200_kb_log(users):
    noise = [
        f"2024-01-01 12:00:{n % 60} INFO worker{n} ticked id={n * 7919:x}" for n in range(4000)
    ]
    log = "\n".join([*noise[:2000], "ERROR in reconcile_ledger", *noise[2000:]])
    assert len(log) > 200_000
    wanted = "function:app/helpers/ledger_tools.py:reconcile_ledger"
    assert ids(users.query(log))[:1] == [wanted]
    assert users.discover(log).symbols[0].id == wanted


@pytest.mark.parametrize(
    "options",
    [{"text": ""}, {"text": " \n"}, {"limit": 0}, {"budget": -1}, {"type": "x"}, {"mode": "x"}],
)
def test_misuse(users, options):
    with pytest.raises(UsageError):
        users.query(**{"text": "settle", **options})


@pytest.mark.parametrize(
    ("text", "first_two"),
    [("getUserName", [CAMEL, SNAKE]), ("get_user_name", [SNAKE, CAMEL])],
)
def test_the_name_as_typed_leads_its_other_spellings(users, text, first_two):
    assert ids(users.query(text))[:2] == first_two


@pytest.mark.parametrize("text", ["user name", "USER NAMES", "get-user-name", "getuser"])
def test_words_find_names(users, text):
    assert set(ids(users.query(text))[:2]) == {SNAKE, CAMEL}


@pytest.mark.parametrize("text", ["get_usar_name", "getUsrName", "get_user_nmae", "gett_user_name"])
def test_one_wrong_letter_still_finds_a_name_and_says_so(users, text):
    first_two = users.query(text).items[:2]
    assert {item.id for item in first_two} == {SNAKE, CAMEL}
    assert first_two[0].reasons == ("its name differs by one letter",)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Ledger", LEDGER),
        ("Ledger.settle", SETTLE),
        ("Ledger::settle()", SETTLE),
        ("def settle", SETTLE),
        ("class Ledger", LEDGER),
        ("quarterly balance", LEDGER),
        ("account is frozen today", SETTLE),
        ("RATE", "variable:app/users.py:Ledger.RATE"),
        ("ledger_tools.py", "file:app/helpers/ledger_tools.py"),
        ("app\\users.py", "file:app/users.py"),
        ("moon", "file:docs/guide.md"),
        (SETTLE, SETTLE),
        (TEST_SETTLE, TEST_SETTLE),
        ("file:app/users.py", "file:app/users.py"),
    ],
)
def test_what_comes_first(users, text, first):
    assert ids(users.query(text))[0] == first


def test_source_comes_before_tests(users):
    assert ids(users.query("settle"))[:2] == [SETTLE, TEST_SETTLE]


def test_no_hits_is_said(users):
    reply = users.query("zebra")
    assert (reply.items, reply.notices) == ((), ("Nothing matches.",))
    assert "no file is within `--path`" in users.query("settle", path="nowhere").notices[0]
    assert "without the filters" in users.query("xyzzy", type="class").notices[0]


@pytest.mark.parametrize("regex", [False, True])
@pytest.mark.parametrize(
    ("kind", "first"), [("class", LEDGER), ("function", SETTLE), ("file", "file:app/users.py")]
)
def test_type_filter(users, kind, first, regex):
    items = users.query("ValueError", type=kind, regex=regex).items
    assert (items[0].id, {item.kind for item in items}) == (first, {kind})


@pytest.mark.parametrize(
    ("glob", "paths"),
    [
        ("docs", {"docs/guide.md"}),
        ("./docs/", {"docs/guide.md"}),
        ("*.md", {"docs/guide.md"}),
        ("app/*.py", {"app/users.py"}),
        ("app\\helpers", {"app/helpers/ledger_tools.py"}),
        ("app/**/*.py", {"app/users.py", "app/helpers/ledger_tools.py"}),
    ],
)
def test_path_filter(users, glob, paths):
    for regex in (False, True):
        assert {item.path for item in users.query("settle", path=glob, regex=regex).items} == paths


@pytest.mark.parametrize("regex", [False, True])
def test_a_limit_keeps_the_best_and_says_that_more_follow(users, regex):
    everything = users.query("settle", regex=regex)
    two = users.query("settle", regex=regex, limit=2)
    assert ids(two) == ids(everything)[:2]
    assert "--limit" in two.notices[0]
    assert users.query("settle", regex=regex, limit=len(everything.items)).notices == ()


def test_regex_hits_are_grouped_under_their_symbols(users):
    reply = users.query(r"frozen (today|is)|^class Ledger", regex=True, mode="list")
    assert ids(reply) == [LEDGER, SETTLE, "function:app/users.py:Ledger.thaw", TEST_SETTLE]
    assert "13" in reply.items[1].reasons[0]


def test_a_regex_minds_case_unless_told(users):
    assert ids(users.query("MOON", regex=True)) == []
    assert ids(users.query("(?i)MOON", regex=True)) == ["file:docs/guide.md"]


@pytest.mark.parametrize(
    "bad", ["(", "[a", "*", "a{2,1}", "(?P<", "\\", "(" * 3000, "(?au)x"], ids=len
)
def test_a_bad_regex_is_a_usage_error(users, bad):
    with pytest.raises(UsageError, match="regular expression"):
        users.query(bad, regex=True)


def test_a_regex_that_never_ends_is_stopped(make):
    with pytest.raises(UsageError, match=r"a\.txt"):
        make({"a.txt": "a" * 200 + "!"}).query("(a|aa)+$", regex=True)


def test_a_regex_that_is_slow_on_every_file_is_stopped(make):
    project = make({f"{n:04}.txt": "a" * 27 + "!" for n in range(1000)})
    with pytest.raises(UsageError, match="takes too long"):
        project.query("(a|aa)+$", regex=True)
    assert not project.query("a+$", regex=True).items


def test_a_regex_sees_each_file_as_text_with_plain_line_ends(make):
    text = "café\nend\n"
    files = {
        "bom.txt": text.encode("utf-8-sig"),
        "cr.txt": text.replace("\n", "\r"),
        "crlf.txt": text.replace("\n", "\r\n"),
        "latin.txt": text.encode("cp1252"),
        "wide.txt": text.encode("utf-16"),
    }
    project = make(files | {".env": text, "empty.txt": "", "other.txt": "café\n"})
    assert ids(project.query(r"\Acafé\nend$", regex=True)) == [f"file:{each}" for each in files]


def test_a_hit_in_a_long_file_shows_the_matching_line(make):
    filler = "".join(f"Line {n} says little.\n" for n in range(500))
    wide = "padding " * 200 + "the walrus sleeps " + "padding " * 200
    project = make({"a.txt": f"{filler}the zebra grazes\n{filler}{wide}\n{filler}"})
    for regex in (False, True):
        (item,) = project.query("zebra", regex=regex).items
        assert item.mode == "excerpt"
        assert "… lines 1-498 left out\nLine 498" in item.text
        assert "the zebra grazes" in item.text
    assert "the walrus sleeps" in project.query("w.lrus", regex=True).items[0].reasons[0]
    assert "the walrus sleeps" in project.query("walrus").items[0].text


def test_an_empty_project(make):
    project = make({})
    assert project.query("x").items == project.discover("fix it").items == ()


def test_colour_codes_in_pasted_output_are_not_part_of_a_word(users):
    coloured = "\x1b[1;31mthaw\x1b[0m"
    assert ids(users.query(coloured)) == ["function:app/users.py:Ledger.thaw"]
    assert users.discover(coloured).task == "thaw"


def test_of_very_many_names_with_a_word_the_shortest_in_source_lead(make):
    def names(suffix):
        return "".join(f"def init_{n:03}{suffix}(): ...\n" for n in range(310))

    project = make(
        {"a.py": names("_long"), "tests/a.py": names(""), "z.py": "def init_last(): ..."}
    )
    assert ids(project.query("init", mode="list"))[0] == "function:z.py:init_last"
