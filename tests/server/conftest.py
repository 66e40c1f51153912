"""Servers start in a moment on a fresh database of one shared cluster."""

import itertools
from contextlib import ExitStack, contextmanager

import pytest

from support.counted import build_counted
from support.service import Service

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def cluster():
    with Service(workers=0) as host:
        yield host


@contextmanager
def fresh_database(cluster):
    name = f"test_{next(NUMBERS)}"
    cluster.sql(f"CREATE DATABASE {name} TEMPLATE template0")
    yield f"{cluster.database} dbname={name}"
    cluster.sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_database(cluster):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(fresh_database(cluster))


@pytest.fixture
def serve(new_database):
    """Starts a server for this test alone. It has no workers unless the test asks."""
    with ExitStack() as stack:
        def start(*flags, workers=0, database=None, **arguments):
            return stack.enter_context(
                Service(*flags, workers=workers, database=database or new_database(), **arguments))
        yield start


@pytest.fixture(scope="module")
def service(cluster):
    """With one real worker."""
    with fresh_database(cluster) as database, Service(database=database) as running:
        yield running


@pytest.fixture(scope="module")
def idle(cluster):
    """With no worker, so that its jobs stay queued."""
    with fresh_database(cluster) as database, Service(workers=0, database=database) as running:
        yield running


@pytest.fixture(scope="session")
def counted(tmp_path_factory):
    return build_counted(tmp_path_factory.mktemp("counted"))


def pytest_collection_modifyitems(config, items):
    """A test that needs --newer-postgres is a long form, and no part of a run without that."""
    if not config.getoption("newer_postgres"):
        items[:] = [item for item in items if "newer_postgres" not in item.fixturenames]
