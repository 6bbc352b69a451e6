import sqlite3
from contextlib import closing, contextmanager

from support import commit_all, repository

from context_aware import Project
from context_aware.graph.cochange import CoChange, changed_with
from context_aware.graph.dependencies import Graph
from context_aware.graph.traversal import walk_callees, walk_users
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Snapshot

FILES = """
    --- app.py
    def handle(job):
        job.persist()
        handle(job)
    --- jobs.py
    from disk import flush
    class Job:
        def persist(self):
            flush()
    --- disk.py
    def flush(): pass
"""
HANDLE, FLUSH = Ref("app.py", 0), Ref("disk.py", 0)


@contextmanager
def graph_of(root):
    with Project(root) as project, closing(sqlite3.connect(project.index().index)) as connection:
        yield Graph(str(root), Snapshot(connection))


def steps(hop):
    return [(each.site.name, each.site.is_exact, each.is_exact) for each in hop.chain()]


def test_a_walk_keeps_its_chains_and_ends_in_a_cycle(tmp_path):
    with graph_of(repository(tmp_path, FILES)) as graph:
        (down,) = (hop for hop in walk_callees(graph, [HANDLE], 9) if hop.used == (FLUSH,))
        assert steps(down) == [("persist", False, False), ("flush", True, False)]
        up = list(walk_users(graph, [(FLUSH,)], 9))
        assert [hop.depth for hop in up] == [1, 2, 3]
        assert steps(up[1]) == [("flush", True, True), ("persist", False, False)]
        assert len(list(walk_users(graph, [(FLUSH,)], 1))) == 1


def test_files_that_change_together_are_counted(tmp_path):
    root = repository(tmp_path, FILES)
    commit_all(root, {"jobs.py": "A = 0\n", "disk.py": "B = 0\n", "app.py": ""})
    commit_all(root, {"jobs.py": "A = 1\n", "disk.py": "B = 1\n"})
    commit_all(root, {"jobs.py": "A = 2\n"})
    (root / "app.py").unlink()
    with graph_of(root) as graph:
        assert list(changed_with(graph.snapshot, "jobs.py")) == [CoChange("disk.py", 2, 3)]
