"""Links one program in several ways, and counts the misses of each with fetchline-collect."""

import json
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from support.tree import BIN

LLD = ["-fuse-ld=lld"]
GOLD = ["-fuse-ld=gold"]
RELOCATIONS = ["-Wl,--emit-relocs"]
BOLT = "/usr/lib/llvm-19/bin/llvm-bolt"  # it finds its run-time library from this path
BOLT_FLAGS = ["-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions",
              "-split-all-cold"]


class Run(NamedTuple):
    profile: dict
    output: bytes

    @property
    def l1i(self) -> int:
        return self.profile["stats"]["l1i.misses"]

    @property
    def itlb(self) -> int:
        return self.profile["stats"]["itlb.misses"]


def run(command: list, folder: Path) -> subprocess.CompletedProcess:
    result = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    if result.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{result.stderr.decode(errors='replace')[-4000:]}")
    return result


@dataclass
class Program:
    """Object files and libraries that `driver` links in `folder`, and how to run the result."""

    folder: Path
    inputs: list
    args: list = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    driver: str = "gcc"

    def link(self, name: str, *flags: str) -> Path:
        """Each build has a folder and the same name, so that the program sees no difference."""
        binary = self.folder / name / "program"
        binary.parent.mkdir(exist_ok=True)
        run([self.driver, "-o", binary, *flags, *self.inputs], self.folder)
        return binary

    def files(self, layout: Path) -> Path:
        """Where in a folder of --layout the files for what link() links are."""
        return layout

    def profile(self, binary: Path, *flags) -> Run:
        report = binary.parent / "profile.json"
        command = ["env", "-i", BIN / "fetchline-collect", "--quiet", "--clock=virtual", "--output",
                   report, *self.options, *flags, "--", "./program", *self.args]
        output = run(command, binary.parent).stdout
        return Run(json.loads(report.read_text()), output)

    def bolt(self, binary: Path, name: str, *flags: str) -> tuple[Path, str]:
        """The rewritten program, and what BOLT printed."""
        rewritten = self.folder / name / "program"
        rewritten.parent.mkdir(exist_ok=True)
        result = run([BOLT, binary, "-o", rewritten, *flags], self.folder)
        return rewritten, (result.stdout + result.stderr).decode()

    def instrument(self, binary: Path) -> Path:
        """The profile that BOLT's own instrumentation gives."""
        data = self.folder / "instrumented.fdata"
        counting, _ = self.bolt(binary, "instrumented", "-instrument",
                                f"-instrumentation-file={data}")
        run(["env", "-i", "./program", *self.args], counting.parent)
        return data


@dataclass
class LibraryProgram(Program):
    """`inputs` make a shared library, which gets the flags, and `main` a program that uses it."""

    main: list = field(default_factory=list)
    library: str = "libwork.so"

    def link(self, name: str, *flags: str) -> Path:
        binary = self.folder / name / "program"
        binary.parent.mkdir(exist_ok=True)
        run([self.driver, "-shared", "-o", binary.parent / self.library, *flags, *self.inputs],
            self.folder)
        run([self.driver, *LLD, "-o", binary, *self.main, f"-L{binary.parent}",
             f"-l:{self.library}", "-Wl,-rpath,$ORIGIN"], self.folder)
        return binary

    def files(self, layout: Path) -> Path:
        return layout / self.library

    def bolt(self, binary: Path, name: str, *flags: str) -> tuple[Path, str]:
        rewritten, said = super().bolt(binary.parent / self.library, name, *flags)
        rewritten.rename(rewritten.parent / self.library)
        shutil.copy(binary, rewritten)
        return rewritten, said
