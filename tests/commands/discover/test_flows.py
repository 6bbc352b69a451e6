import pytest
from support import write

from context_aware import Project

SHOP = """
--- views.py
from orders import Step
def check_out(step: Step, mailer):
    step.run()
def give_up(anything):
    anything.get("x")
--- orders.py
from ledger import write_entry
class Step:
    def run(self): ...
class Payment(Step):
    def run(self):
        write_entry(1)
--- ledger.py
def write_entry(amount):
    '''Keeps a payment in the ledger.'''
class Cache:
    def get(self, key): ...
"""


@pytest.fixture
def project(tmp_path):
    return Project(write(tmp_path, SHOP))


def chains(pack):
    return [each for each in pack.notices if each.startswith("Call chain")]


@pytest.mark.parametrize(
    "task",
    ["write_entry is run twice by check_out", "How does check_out reach the ledger entry?"],
)
def test_a_task_about_a_flow_gets_the_chain(project, task):
    (chain,) = chains(project.discover(task, format="brief"))
    assert "`check_out` > `Payment.run` (likely, `views.py:3 step.run()`)" in chain


def test_functions_that_are_not_linked_get_no_chain(project):
    assert not chains(project.discover("give_up and write_entry are slow"))


def test_refs_says_where_the_trail_ends(project):
    assert "`get` at `views.py:5`" in project.refs("give_up", to="write_entry").notices[-1]
    assert (
        "no further than `function:ledger.py" in project.refs("Payment.run", to="Cache").notices[-1]
    )
