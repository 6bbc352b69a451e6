"""What drop, add and compact mean, and what a set says of code that has gone."""

import random

import pytest
from support import ids, run, write
from support.shop import edit

from context_aware import UsageError

TILL = '''
    --- till.py
    class Till:
        """Takes the money."""

        def open(self):
            self.drawer = "opened"
            return self.drawer

        def close(self): return "closed"

        def count(self):
            return "counted"


    def beep(times):
        return beep(times - 1) if times else "beeped"
    --- shop.py
    from till import Till


    def start_day():
        return Till().open()
'''
FILE, CLASS, BEEP = "file:till.py", "class:till.py:Till", "function:till.py:beep"
OPEN, CLOSE = "function:till.py:Till.open", "function:till.py:Till.close"


@pytest.fixture
def till(make):
    return make(TILL)


@pytest.mark.parametrize("outer", [CLASS, FILE])
@pytest.mark.parametrize("mode", ["list", "skeleton", "full"])
def test_dropping_an_entry_leaves_those_inside_it(till, outer, mode):
    till.sets.add("job", OPEN)
    till.sets.add("job", outer, mode=mode)
    left = till.sets.drop("job", outer)
    assert [(item.id, item.mode) for item in left.items] == [(OPEN, "full")]
    assert "still has 1 item" in left.notices[0]
    again = till.discover("`Till.close` and `Till` in till.py", save="job")
    assert {OPEN, CLOSE} <= set(ids(again)) and outer not in ids(again)
    assert outer not in (*again.omitted, *(each.id for each in again.symbols))


def test_any_other_id_takes_out_all_inside_it_and_says_so(till):
    before = till.sets.add("job", [OPEN, "start_day", CLOSE])
    done = run("context", "drop", "job", "till.py", cwd=till.root)
    assert "took out 2 items" in done.stdout and OPEN in done.stdout
    assert ids(till.sets.show("job")) == ["function:shop.py:start_day"]
    assert till.sets.add("job", "till.py") == before


def test_a_second_drop_covers_what_is_inside(till):
    till.sets.add("job", [OPEN, CLASS], mode="list")
    till.sets.drop("job", CLASS)
    assert ids(till.sets.drop("job", CLASS)) == []
    assert CLOSE not in ids(till.discover("`Till.close`", save="job"))


@pytest.mark.parametrize("typed", [CLASS, "Till"])
def test_what_was_dropped_returns_as_it_was(till, typed):
    till.discover("`start_day`", save="job")
    before = till.sets.show("job")
    assert {item.id: item.mode for item in before.items}[CLASS] == "skeleton"
    till.sets.drop("job", typed)
    assert till.sets.add("job", typed) == before
    till.sets.drop("job", typed)
    till.discover(save="job")
    item = next(i for i in till.sets.add("job", typed, mode="list").items if i.id == CLASS)
    assert (item.mode, item.role, item.pinned) == ("list", "dependency", False)


def test_each_body_stands_once_and_none_that_is_dropped(till):
    def bodies(reply):
        return [reply.render().count(word) for word in ("opened", '"closed"', "counted")]

    assert bodies(till.sets.add("job", [OPEN, CLASS, FILE, "till.py:4-11"])) == [1, 1, 1]
    assert bodies(till.sets.drop("job", [OPEN, CLOSE])) == [0, 0, 1]
    assert bodies(till.discover(save="job")) == bodies(till.sets.show("job")) == [0, 0, 1]
    assert bodies(till.sets.add("job", OPEN)) == [1, 0, 1]


def test_ranges_that_overlap_share_no_line(till):
    shown = till.sets.add("job", ["till.py:1-8", "till.py:5-11"])
    assert [item.gaps for item in shown.items] == [(), ((5, 8),)]
    assert shown.items[1].text.split("\n")[0] == "# … lines 5-8 left out"


@pytest.fixture
def bills(make):
    body = "".join(f"    invoice += {line}\n" for line in range(25))
    helpers = {f"help/h{n}.py": f"def helper_{n}():\n    return {n}\n" for n in range(12)}
    imports = "".join(f"from help.h{n} import helper_{n}\n" for n in range(12))
    calls = "".join(f"    helper_{n}()\n" for n in range(12))
    project = make(helpers | {"bill.py": f"{imports}def bill(invoice):\n{body}{calls}"})
    project.discover("`bill` is wrong", save="job")
    return project


def test_weak_items_leave_before_the_best_is_shortened(bills):
    before = bills.sets.show("job")
    best, budget = before.items[-1], before.items[-1].tokens + 250
    compacted = bills.sets.compact("job", budget)
    shown = bills.sets.show("job")
    assert shown.tokens <= budget and shown.items[-1] == best and shown.items == compacted.items
    assert set(compacted.omitted) == set(ids(before)) - set(ids(shown)) != set()
    assert f"{len(compacted.omitted)} items left the set" in compacted.notices[0]

    assert shown.dropped == ()
    returned = bills.sets.add("job", compacted.omitted[0])
    assert next(i for i in returned.items if i.id == compacted.omitted[0]) in before.items
    assert ids(bills.discover(save="job")) == ids(before)


def test_no_weak_item_stays_beside_a_best_that_is_cut(bills):
    best = bills.sets.show("job").items[-1]
    (item,) = bills.sets.compact("job", best.tokens).items
    assert (item.id, item.mode) == (best.id, "excerpt")


def test_a_compacted_set_fits_whatever_it_holds(bills):
    chance = random.Random(0)
    bills.add_note("A long finding. " * 30, on="helper_1")
    bills.sets.add("job", ["bill.py", "helper_2"], pinned=False)
    bills.sets.add("job", "helper_3")
    exported = bills.sets.export("job")
    for budget in (chance.randrange(200, 1500) for _ in range(25)):
        bills.sets.restore("job", exported)
        assert bills.sets.compact("job", budget).tokens <= budget
        shown = bills.sets.show("job")
        assert shown.tokens <= budget and "return 3" in shown.render()
        assert shown.render().count("invoice += 24") <= 1
    with pytest.raises(UsageError, match="pinned items alone"):
        bills.sets.compact("job", 50)


def notice_after(project, id_, change):
    project.sets.add("job", id_)
    change(project.root)
    (notice,) = project.sets.show("job").notices
    return notice


def replacing(*pairs):
    def change(root):
        for old, new in pairs:
            write(root, {"till.py": (root / "till.py").read_text().replace(old, new)})

    return change


@pytest.mark.parametrize(
    ("id_", "change", "said"),
    [
        (BEEP, replacing(("beep(", "ring(")), "(now `function:till.py:ring`)"),
        (OPEN, replacing(("class Till", "class Desk")), "(now `function:till.py:Desk.open`)"),
        (BEEP, replacing(("beep(", "beeps("), ("1", "2")), "(perhaps now `function:till.py:beeps`"),
        (OPEN, replacing(("    def open", "class Desk:\n    def open")), "(perhaps now `function:"),
        (BEEP, lambda r: (r / "till.py").rename(r / "a.py"), "(now `function:a.py:beep`)"),
        (FILE, lambda r: (r / "till.py").rename(r / "a.py"), "(now `file:a.py`)"),
        (BEEP, lambda r: edit(r, "till.py", "def beep(", "de f beep("), "syntax error near line"),
        (BEEP, lambda r: (r / "till.py").unlink(), f"`{BEEP}`."),
    ],
)
def test_a_set_says_where_its_code_went(till, id_, change, said):
    assert said in notice_after(till, id_, change)


@pytest.mark.parametrize("typed", ["close", "Till.close", "till.py:Till.close"])
def test_an_entry_that_is_gone_is_dropped_by_its_short_name(till, typed):
    till.sets.add("job", [OPEN, CLOSE])
    file = till.root / "till.py"
    file.write_text(file.read_text().replace("def close", "def shut"))
    left = till.sets.drop("job", typed)
    assert (ids(left), left.gone, left.dropped) == ([OPEN], (), (CLOSE,))
