"""One badly laid out program, linked by lld and profiled with its layout files, for all to use."""

from pathlib import Path
from typing import NamedTuple

import pytest

from support import layout_programs
from support.relink import LLD, RELOCATIONS, LibraryProgram, Program, Run


class Profiled(NamedTuple):
    program: Program
    binary: Path
    run: Run

    @property
    def files(self):
        return self.binary.parent


@pytest.fixture(scope="session")
def scattered(tmp_path_factory):
    program = layout_programs.scattered(tmp_path_factory.mktemp("scattered"))
    binary = program.link("base", *LLD)
    return Profiled(program, binary, program.profile(binary, "--layout", binary.parent))


@pytest.fixture(scope="session")
def odd_libraries(tmp_path_factory):
    return layout_programs.odd_libraries(tmp_path_factory.mktemp("odd"))


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The same code, but less of it, in a shared library. Its files are in the folder `layout`."""
    folder = tmp_path_factory.mktemp("library")
    work = layout_programs.scattered(folder, "-fPIC", "-fvisibility=protected", "-Dmain=work",
                                     "-DCHOOSING", tasks=8)
    (folder / "main.c").write_text(
        "int work(int, char **); int main(int n, char **words) { return work(n, words); }")
    program = LibraryProgram(folder, work.inputs, main=["main.c"])
    binary = program.link("base", *LLD, *RELOCATIONS)
    return Profiled(program, binary, program.profile(binary, "--layout", folder / "layout"))
