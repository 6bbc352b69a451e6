"""What a task says besides its subject does not steer the search."""

import pytest
from support import repository, write

from context_aware import Project

FILES = {
    "post/mail.py": "def send_mail(message):\n    message.headers = {}\n    smtp(message)\n",
    "post/loops.py": "def first(rows):\n    for row in rows:\n        break  # could review\n",
    "post/style.py": "def lint(rules):\n    return rubocop(rules, fixes=True, authored='ann')\n",
    "post/system.py": "def versions():\n    return numpy, pandas, scipy, pytz, dateutil\n",
    "post/alerts.py": "def emit_warnings(limit):\n    warn('over the quota', limit)\n",
    "post/cafe.py": "def menu():\n    return 'Crème brûlée'\n",
    "post/parse.py": "def parse(text):\n    return split(text)\n\n\n"
    "def split(text):\n    left, right = text.split()\n",
    "post/values.py": "def unpack_values(many):\n    raise ValueError('many values to unpack')\n",
    "tests/test_alerts.py": "def test_warnings():\n    assert emit_warnings(quota)\n",
}
TRACE = """Traceback (most recent call last):
  File "/srv/post/parse.py", line 2, in parse
    return split(text)
  File "/srv/post/parse.py", line 6, in split
    left, right = text.split()
ValueError: too many values to unpack (expected 2)"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(write(tmp_path_factory.mktemp("post"), FILES)) as opened:
        yield opened


@pytest.mark.parametrize(
    "task",
    [
        "feat: Add SMTP headers (#3031)",
        "MAIL-2187: Add SMTP headers\n\nFixes #12",
        "Add SMTP headers (#7)\n\n* Rubocop fixes\n\n* lint\n\nCo-authored-by: Ann <a@example.com>",
        "Add SMTP headers\n\nnumpy: 1.2\npandas: 2.0\nscipy: None\npytz: 2020.1\n",
        "Add SMTP headers\n<!-- Please lint first -->\n- [x] I have read the rules",
        "Add SMTP headers. What could this break? Do not change the tests.",
    ],
)
def test_boilerplate_changes_nothing(project, task):
    assert project.discover(task).files == project.discover("Add SMTP headers").files


def test_a_question_about_a_diff_is_no_search(tmp_path):
    root = repository(tmp_path / "post", FILES)
    write(root, {"post/cafe.py": "def menu():\n    return 'Tea'\n"})
    pack = Project(root).discover("Review: what could this break?", diff=True)
    assert {item.path for item in pack.items} - {""} == {"post/cafe.py"}
    assert not any("match" in notice for notice in pack.notices)


def test_the_word_of_an_instruction_still_counts_in_a_subject(project):
    assert project.discover("The break leaves the rows too early").symbols[0].name == "first"


def test_a_request_to_test_something_is_about_the_source(project):
    pack = project.discover("Test that warnings are emitted over the quota")
    assert pack.files[0].path == "post/alerts.py"


@pytest.mark.parametrize("task", ["creme brulee", "CRÈME BRÛLÉE", "cre\u0300me"])
def test_accents_are_folded(project, task):
    assert project.discover(task).symbols[0].name == "menu"


def test_weak_evidence_withholds_no_source(project):
    task = "Additional SMTP lines decrease the spam score with picky providers"
    for format in ("xml", "brief"):
        pack = project.discover(task, format=format)
        assert "guesses" in pack.notices[0]
        assert "smtp(message)" in pack.render(format)


@pytest.mark.parametrize("given", [{"trace": TRACE}, {"task": TRACE}])
def test_with_only_a_trace_the_frame_that_raised_leads(project, given):
    pack = project.discover(**given)
    assert [each.name for each in pack.symbols[:2]] == ["split", "parse"]
    assert {item.name for item in pack.items if item.role == "key"} <= {"split", "parse"}


def test_a_lead_shows_code_rather_than_a_comment(tmp_path):
    steps = "".join(f"    step{n}()\n" for n in range(80))
    files = {
        "a.py": "def refund_order(order):\n    return refund(order)\n",
        "b.py": f"def settle():\n    # refund the order\n{steps}    refund(lines)\n",
    }
    text = (
        Project(write(tmp_path, files)).discover("refund an order", format="brief").render("brief")
    )
    assert "refund(lines)" in text and "# refund" not in text
