import os
import signal
import sysconfig

import pytest
from hypothesis import settings

from tests.project import KEY, Project, honest, require_sandbox
from tests.server import Server
from tour.files.workspace import Files, Library, Workspace
from tour.journal.sqlite import Journal

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch, tmp_path):
    """No test can reach a real key, login or collector."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE_", "AWS_", "GOOGLE_", "OTEL_", "TEMPORAL_")) or name.upper().endswith(
            "_PROXY"
        ):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def activated_environment(monkeypatch):
    """The sandbox shows only the programs on PATH, and some tests run this environment's pytest in it."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.fixture
def server(monkeypatch, no_credentials):
    server = Server(honest)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    # The server speaks plain HTTP, and loading the machine's certificates would take a third of each test's time.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", os.environ["HOME"])
    yield server
    server.close()


@pytest.fixture
def project(tmp_path, server, capfdbinary, monkeypatch):
    return Project(tmp_path, server, capfdbinary, monkeypatch)


@pytest.fixture
def sandbox():
    require_sandbox()


@pytest.fixture
def workspace():
    """Makes a workspace from a dictionary of files."""
    with Journal(None, write=True) as journal:

        def make(files):
            entries = {
                path: journal.put_file(data.encode() if isinstance(data, str) else data) for path, data in files.items()
            }
            return Workspace(Library(journal), journal.save(Files, entries))

        yield make


@pytest.fixture(autouse=True, scope="session")
def usual_signals():
    """Under `nohup` or `&` these are ignored, even by the programs that tests start and then interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_configure(config):
    """The live tests share one ceiling on what they spend, and so one process."""
    if config.option.markexpr == "live":
        config.option.numprocesses = 0
        config.option.dist = "no"
        config.option.tx = []
