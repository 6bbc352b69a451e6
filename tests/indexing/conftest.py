import pytest

from context_aware import Project


@pytest.fixture(autouse=True)
def no_spare_parser(tmp_path_factory):
    """Closing a project ends the process that an earlier test left."""
    with Project(tmp_path_factory.mktemp("empty")):
        pass
