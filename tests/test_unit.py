"""The C tests of tests/unit, built and run under ASan and UBSan."""

import os
import subprocess

import pytest

from support.tree import ROOT

SANITIZED = ROOT / "build-sanitize"
NAMES = sorted(path.stem for path in (ROOT / "tests" / "unit").glob("test_*.c"))


@pytest.fixture(scope="module")
def sanitized():
    """A sanitizer's report needs only lines, and the rest of -g takes a third of the time."""
    if not (SANITIZED / "build.ninja").exists():
        subprocess.run(
            ["meson", "setup", SANITIZED, ROOT, "-Dtests=true", "-Dweb=false", "-Doptimization=1",
             "-Db_sanitize=address,undefined", "-Ddebug=false",
             "-Dc_args=-g1 -fno-sanitize-recover=all"], check=True)
    return SANITIZED


@pytest.mark.parametrize("name", NAMES)
def test_unit(sanitized, name):
    program = f"tests/unit/{name}"
    subprocess.run(["ninja", "-C", sanitized, program], check=True)
    subprocess.run([sanitized / program], check=True,
                   env={**os.environ, "G_SLICE": "always-malloc"})
