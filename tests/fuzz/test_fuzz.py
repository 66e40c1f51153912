"""Runs each libFuzzer target under ASan and UBSan. `--fuzz-seconds N` makes it a long run.

A target is fuzz_NAME.c and a line in meson.build; seeds/NAME/ may hold inputs to start from. An
input that fails is left in build-fuzz/, and its target runs it again when given its path.
"""

import os
import subprocess
from pathlib import Path

import pytest

from support.tree import ROOT

HERE = Path(__file__).parent
FUZZ_BUILD = ROOT / "build-fuzz"
NAMES = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
BRIEF = ["-seed=1", "-runs=30000", "-max_total_time=5"]


@pytest.fixture(scope="module")
def build():
    if not (FUZZ_BUILD / "build.ninja").exists():
        subprocess.run(
            ["meson", "setup", FUZZ_BUILD, ROOT, "-Dfuzz=true", "-Dweb=false", "-Doptimization=1",
             "-Db_sanitize=address,undefined", "-Db_lundef=false", "-Ddebug=false",
             "-Dc_args=-g1 -fsanitize=fuzzer-no-link -fno-sanitize-recover=all"],
            env={**os.environ, "CC": "clang"}, check=True)
    return FUZZ_BUILD


@pytest.mark.parametrize("name", NAMES)
def test_no_input_breaks_the_parser(build, name, tmp_path, pytestconfig):
    program = f"tests/fuzz/fuzz_{name}"
    subprocess.run(["ninja", "-C", build, program], check=True)
    seconds = pytestconfig.getoption("fuzz_seconds")
    result = subprocess.run(
        [build / program, *([f"-max_total_time={seconds}"] if seconds else BRIEF), "-timeout=60",
         "-len_control=0",
         f"-artifact_prefix={build}/{name}-", tmp_path, *HERE.glob(f"seeds/{name}")],
        env={**os.environ, "G_SLICE": "always-malloc"}, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stderr[-8000:]
    print(name, result.stderr.splitlines()[-1])
