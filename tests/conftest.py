"""Fixtures that every test may use."""

import shutil
import tempfile
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--fuzz-seconds", type=int,
                     help="run each fuzzer this long, and from a random seed")
    parser.addoption("--other-systems", action="store_true",
                     help="also build programs on Debian 11 and 13 and with conda-forge's compiler")
    parser.addoption("--newer-postgres", type=Path, metavar="BIN",
                     help="also restore a backup from the PostgreSQL with these programs")
    parser.addoption("--long-faults", action="store_true",
                     help="run the fault test with 200 jobs and 36 kills, and upgrade a full store")
    parser.addoption("--longest-faults", action="store_true",
                     help="run the fault test with 2,000 jobs and 300 kills")
    parser.addoption("--object-store", action="store_true",
                     help="also test the object store, against SeaweedFS from conda-forge")


def pytest_ignore_collect(collection_path, config):
    option = {"test_object_store.py": "object_store",
              "test_upgrade_without_room.py": "long_faults"}.get(collection_path.name)
    return True if option and not config.getoption(option) else None


@pytest.fixture
def scratch():
    """A folder with a short path that the unprivileged user can reach, unlike pytest's own."""
    path = Path(tempfile.mkdtemp(prefix="fl-"))
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


def pytest_unconfigure(config):
    """Ends the output with the plain count, in which a skipped test is a failure."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        count = {kind: len(reports) for kind, reports in reporter.stats.items()}
        failed = sum(count.get(kind, 0) for kind in ("failed", "error", "skipped"))
        reporter.write_line(f"{count.get('passed', 0)} passed, {failed} failed")
