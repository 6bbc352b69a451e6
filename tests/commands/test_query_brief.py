import pytest
from support import ids, run

from context_aware import UsageError

FILES = {
    "src/cart.py": (
        "LIMIT = 5\n\n\ndef add(item):\n    if size() > LIMIT:\n        raise Full\n"
        "    return item\n\n\ndef size():\n    return 0\n"
    ),
    "src/cart.js": "const limit = 5\n",
    "src/page.html": "<b>a.b(</b>\n",
    "tests/test_cart.py": "def test_add():\n    assert LIMIT\n    assert size()\n",
}


def brief(project, text, **options):
    return project.query(text, format="brief", **options).render("brief")


def test_a_few_matches_come_with_their_function_and_the_totals(make):
    done = run("query", "-b", "--regex", "LIMIT", cwd=make(FILES).root)
    assert done.stdout == (
        "src/cart.py\n"
        "1 LIMIT = 5\n"
        "add 4-7\n"
        "4 def add(item):\n"
        "5     if size() > LIMIT:\n"
        "6         raise Full\n"
        "7     return item\n"
        "\n"
        "tests/test_cart.py\n"
        "test_add 1-3 | 2 assert LIMIT\n"
        "\n"
        "3 lines in 2 files.\n"
    )


def test_a_few_matches_in_many_functions_come_with_the_short_blocks_that_they_open(make):
    call = "def f{0}():\n    before()\n    save(\n{1}    )\n    after()\n"
    code = "".join(call.format(n, f"        name{n},\n") for n in range(3))
    text = brief(
        make({"a.py": code + call.format(3, "        long,\n" * 20)}), r"save\(", regex=True
    )
    assert "f0 1-6\n3     save(\n4         name0,\n5     )\nf1" in text
    assert text.endswith("f3 19-43 | 21 save(\n\n4 lines in 1 file.")


def test_every_line_is_listed_past_the_limit_of_the_other_formats(make):
    code = "".join(f"def f{n}():\n" + "    mark()\n" * 4 for n in range(15))
    text = brief(make({"a.py": code}), "mark", regex=True)
    assert text.count("    mark()") == 60 and text.endswith("60 lines in 1 file.")


def test_too_many_matches_are_counted_by_file_with_source_first(make):
    files = {"a/test_a.py": "mark()\n" * 900, "src/b.py": "mark()\n" * 3}
    text = brief(make(files), "mark", regex=True)
    assert text.startswith("src/b.py\n1 mark()\n2 mark()\n3 mark()\n\na/test_a.py: 900\n")
    text = brief(make(files | {"src/c.py": "mark()\n" * 800}), "mark", regex=True)
    assert text.startswith("src/c.py: 800\nsrc/b.py: 3\na/test_a.py: 900\n")
    assert "1,703 lines in 3 files; not all lines are listed" in text


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({"path": "*.{py,js}"}, {"src/cart.py", "src/cart.js", "tests/test_cart.py"}),
        ({"path": ["*.js", "tests"]}, {"src/cart.js", "tests/test_cart.py"}),
        ({"path": ["*.py", "!tests/"]}, {"src/cart.py"}),
        ({"path": "!*.py"}, {"src/cart.js"}),
        ({"exclude": "{tests,docs}/"}, {"src/cart.py", "src/cart.js"}),
    ],
)
def test_paths_can_be_several_have_braces_and_exclude(make, options, paths):
    reply = make(FILES).query("limit", literal=True, ignore_case=True, **options)
    assert {item.path for item in reply.items} == paths


def test_literal_text_minds_the_case_and_has_no_special_characters(make):
    project = make(FILES)
    assert ids(project.query("limit", literal=True)) == ["variable:src/cart.js:limit"]
    assert brief(project, "a.b(", literal=True).startswith("src/page.html\n1 <b>a.b(</b>")
    with pytest.raises(UsageError, match="not both"):
        project.query("a", literal=True, regex=True)
    with pytest.raises(UsageError, match="not a path pattern"):
        project.query("a", path="{a,b}" * 30)


def test_a_name_gives_its_definition_and_a_line_for_what_has_it(make):
    project = make(FILES | {"src/other.py": "def resize_all():\n    return 1\n"})
    text = brief(project, "size")
    assert "size 10-11\n10 def size():\n11     return 0\ncalled by line 5 add" in text
    assert "add 4-7 | 5 if size() > LIMIT:" in text and "raise Full" not in text
    assert [item.mode for item in project.query("size").items[:2]] == ["full", "list"]


def test_parameter_types_pick_an_overload(make):
    code = "class Url {\n  void parse(int a) { one(); }\n  void parse(String a) { two(); }\n}\n"
    project = make({"Url.java": code})
    assert ids(project.query("Url.parse(String)"))[0] == "function:Url.java:Url.parse(String)"
    text = brief(project, "Url.parse(String)")
    assert "two();" in text and "one();" not in text


def test_retrieve_serves_the_ids_that_exist_and_names_the_others(make):
    done = run("retrieve", "-b", "src/cart.py:1-1", "nonsense", cwd=make(FILES).root)
    assert done.returncode == 0
    assert done.stdout.startswith(
        "src/cart.py\n1 LIMIT = 5\n\nNot retrieved: unknown id `nonsense`"
    )


def test_a_call_that_a_brief_suggests_gives_a_brief(make):
    code = "".join(f"def f{n}():\n    return {n}\n" for n in range(60))
    done = run(
        "retrieve",
        "-b",
        "--budget",
        "150",
        *(f"f{n}" for n in range(60)),
        cwd=make({"a.py": code}).root,
    )
    assert "Next: `context_aware retrieve -b function:a.py:f" in done.stdout


def test_the_two_ways_to_name_a_format_must_agree(make):
    done = run("map", "-b", "--format", "json", cwd=make(FILES).root)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_of_a_long_function_only_the_part_around_the_match_is_shown(make):
    filler = "".join(f"    step_{n} = prepare(step_{n - 1}, limit)\n" for n in range(20))
    block = "    if is_late:\n" + "".join(f"        remind(customer, {n})\n" for n in range(9))
    text = brief(make({"a.py": f"def run():\n{filler}{block}{filler}"}), "is_late", regex=True)
    assert "22     if is_late:" in text
    assert "31         remind(customer, 8)" in text
    assert text.count("prepare(") < 15


def test_a_file_that_imports_a_name_does_not_repeat_the_line_of_its_function(make):
    user = "from rates import day_rate\n\n\ndef bill():\n    return day_rate()\n"
    project = make(
        {
            "rates.py": "def day_rate(): ...\n",
            "a.py": user,
            "b.py": f"{user}\n\nprint(day_rate())\n",
        }
    )
    text = brief(project, "day_rate")
    assert "a.py\nbill 4-5 | 5 return day_rate()" in text
    assert "b.py\n8 print(day_rate())\nbill 4-5 | 5 return day_rate()" in text
    assert "file:a.py" not in ids(project.query("day_rate"))
    assert brief(project, "day rate").count("return day_rate()") == 2
