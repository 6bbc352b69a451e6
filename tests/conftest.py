import itertools
import os
import signal

import pytest
from support import scripted, write

from context_aware import Project

# A shell starts a background job with SIGINT ignored, which children inherit. They do not inherit
# a handler, so with this one Ctrl-C reaches the processes that tests start.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's git settings, cache folder, installed libraries or model."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("VIRTUAL_ENV", "JAVA_HOME", "GOROOT"):  # unset, they are looked for on the PATH
        monkeypatch.setenv(name, str(home / "absent"))
    caches = ("GRADLE_USER_HOME", "GOPATH", "GOMODCACHE", "CARGO_HOME", "RUSTUP_HOME")
    for name in ("CONTEXT_AWARE_DEBUG", *caches):
        monkeypatch.delenv(name, raising=False)
    for name in [
        name for name in os.environ if name.startswith(("OPENAI_", "CONTEXT_AWARE_MODEL"))
    ]:
        monkeypatch.delenv(name)
    return home


@pytest.fixture
def chat(monkeypatch):
    """A scripted server, set up as the user's chat model."""
    server = scripted.Server()
    monkeypatch.setenv("OPENAI_BASE_URL", server.address)
    monkeypatch.setenv("OPENAI_API_KEY", scripted.KEY)
    monkeypatch.setenv("CONTEXT_AWARE_MODEL", "scripted")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.stop()


@pytest.fixture
def make(tmp_path, request):
    """Opens a new project with the given files; see `support.write`."""
    numbers = itertools.count()
    # An entered project leaves its parser process to the next test. Starting one is most of a
    # small test's time, but the tests of indexing watch those processes.
    shares_parser = request.path.parent.name != "indexing"

    def make_project(files):
        project = Project(write(tmp_path / f"project{next(numbers)}", files))
        return project.__enter__() if shares_parser else project

    return make_project
