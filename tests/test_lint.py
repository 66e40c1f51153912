"""Formatting and linters, over every file that git knows of."""

import json
import subprocess
from pathlib import Path

import pytest

from support.tree import BUILD, ROOT

# Versions disagree with each other. Debian 12 and Debian 13 both have this one.
CLANG_FORMAT, CLANG_TIDY = "clang-format-19", "clang-tidy-19"


def files(*patterns):
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard", "--", *patterns,
         ":!tests/workloads"], cwd=ROOT, text=True)
    return [name for name in listing.split("\0") if (ROOT / name).is_file()]


def check(*command):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_clang_format():
    check(CLANG_FORMAT, "--dry-run", "--Werror", *files("*.c", "*.h", "*.cc"))


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """A compilation database with one command for each file, since clang-tidy runs them all.

    The model is compiled twice. Its last command is the one with self_stats, which only adds code.
    """
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    by_file = {(Path(entry["directory"]) / entry["file"]).resolve(): entry for entry in entries}
    folder = tmp_path_factory.mktemp("commands")
    (folder / "compile_commands.json").write_text(json.dumps(list(by_file.values())))
    return folder, set(by_file)


@pytest.mark.parametrize("folder", ["common", "collector", "worker", "server", "deploy", "tests"])
def test_clang_tidy(commands, folder):
    database, built = commands
    sources = files(f"{folder}/*.c")
    assert sources
    ours = [name for name in sources if ROOT / name in built]
    if ours:
        check(CLANG_TIDY, "--quiet", "-p", database,
              "--extra-arg=-Wno-unused-command-line-argument", *ours)
    others = [name for name in sources if ROOT / name not in built]
    if others:
        flags = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
        check(CLANG_TIDY, "--quiet", *others, "--", "-D_GNU_SOURCE", "-I.", *flags)


def test_shellcheck():
    scripts = [name for name in files(".") if (ROOT / name).read_bytes().startswith(b"#!/bin/sh")]
    check("shellcheck", *scripts)


def test_flake8():
    check("/usr/bin/python3", "-m", "flake8", *files("*.py"))
