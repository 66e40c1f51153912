import functools
import subprocess

import pytest

from support.threaded import SOURCES


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Compiles a C source of tests/guests/schedule, once."""
    @functools.cache
    def build(name, *flags):
        output = tmp_path_factory.mktemp("guest") / name
        subprocess.run(["gcc", "-O0", "-D_GNU_SOURCE", "-pthread", SOURCES / f"{name}.c", "-o",
                        output, *flags], check=True)
        return output
    return build
