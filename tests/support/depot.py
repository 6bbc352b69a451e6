"""The project that tests/promises/released was saved in. Those files hold digests of this source
and the hash of a commit, so neither may change."""

import os
from unittest import mock

from support import commit_all, git, repository, write

_STEPS = "".join(f"    weight = weight + parcel.get('layer_{n}', {n})\n" for n in range(120))
_DIALS = "".join(f"\n    def dial_{n}(self):\n        return {n}\n" for n in range(30))
_RATES = "".join(f"zone_{n} = {n}.50\n" for n in range(150))
FILES = {
    "depot/__init__.py": "",
    "depot/scales.py": f'''\
LIMIT = 30


class Scale:
    """Weighs in kilograms."""

    def __init__(self, offset=0):
        self.offset = offset

    def read(self, weight):
        return weight - self.offset

    def calibrate(self):
        self.offset = 0

    def serial(self):
        return "S-1"
{_DIALS}

class Crane(Scale):
    def read(self, weight):
        return round(weight)
''',
    "depot/weighing.py": f"""\
from depot.scales import Scale


def gross_weight(parcel):
    weight = 0
{_STEPS}    return Scale().read(weight) / parcel["count"]
""",
    "depot/postage.py": '''\
import math

from depot.scales import LIMIT, Scale


def postage(weight):
    """The price of a stamp."""
    scale = Scale(1)
    return math.ceil(min(scale.read(weight), LIMIT)) * 2


def quote(weights):
    return sum(postage(each) for each in weights)
''',
    "depot/étiquette.py": "def label(name):\n    return name.upper()\n",
    "legacy/stamps.py": "def old_postage(weight):\n    return weight\n",
    "rates.toml": _RATES,
    "tests/test_postage.py": """\
from depot.postage import postage


def test_postage():
    assert postage(2) == 2
""",
}
TRACE = """\
Traceback (most recent call last):
  File "/srv/depot/weighing.py", line 126, in gross_weight
    return Scale().read(weight) / parcel["count"]
ZeroDivisionError: division by zero
"""


def depot(root):
    """Two commits on `main`, and a branch with edits that are not committed."""
    date = "2024-01-01T12:00:00+00:00"
    postage = FILES["depot/postage.py"].replace("* 2", "* 3")
    with mock.patch.dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date):
        commit_all(repository(root, FILES), {"depot/postage.py": postage}, "Raise the postage")
    git(root, "switch", "-qc", "work")
    edits = {
        "depot/postage.py": postage.replace("math.ceil", "math.floor"),
        "rates.toml": _RATES.replace(".50", ".75"),
    }
    return write(root, edits)
