import pytest
from support import repository

from context_aware import Project


@pytest.fixture
def edited(tmp_path):
    """Commits some files, makes each edit of a path, an old text and a new one, and opens them."""

    def make(files, *edits):
        root = repository(tmp_path / "repo", files)
        for path, old, new in edits:
            text = (root / path).read_text("utf-8")
            assert old in text
            (root / path).write_text(text.replace(old, new, 1), "utf-8")
        return Project(root)

    return make
