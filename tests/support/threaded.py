"""Programs with threads or several processes, whose output does not depend on their schedule."""

import shutil
import subprocess
from pathlib import Path

from support.tree import GUESTS
from support.workloads import Workload, cc1_path

SOURCES = GUESTS / "schedule"
C = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread"]
BUILDS = {
    "pool": ["g++", *C, "-O1", SOURCES / "pool.cc", "-o", "pool"],
    "openmp": ["gcc", *C, "-fopenmp", SOURCES / "openmp.c", "-o", "openmp"],
    "pipes": ["gcc", *C, SOURCES / "pipes.c", "-o", "pipes"],
    "rust": ["rustc", "-O", "--edition=2021", "-Cstrip=debuginfo", SOURCES / "channels.rs", "-o",
             "rust"],
    "go": ["go", "build", "-o", "go", SOURCES / "garbage.go"],
}
NAMES = [*BUILDS, "python", "xz", "pipeline"]
INPUT_BYTES = 30_000


def prepare(name: str, folder: Path, size: int) -> Workload:
    """Each unit of `size` is some tens of millions of instructions. "jvm" needs a JDK."""
    folder.mkdir()
    if name in BUILDS:
        subprocess.run(BUILDS[name], cwd=folder, check=True)
        return Workload(name, [str(folder / name), str(size)], folder)
    if name == "python":
        shutil.copy(SOURCES / "threads.py", folder)
        return Workload(name, ["/usr/bin/python3", "-S", "threads.py", str(size)], folder)
    if name == "jvm":
        subprocess.run(["javac", "-d", folder, SOURCES / "Pool.java"], check=True)
        return Workload(name, [shutil.which("java") or "java", "Pool", str(size)], folder)
    with cc1_path().open("rb") as source:
        (folder / "input").write_bytes(source.read(size * INPUT_BYTES))
    if name == "xz":
        block = f"--block-size={size * INPUT_BYTES // 8}"
        return Workload(name, ["/usr/bin/xz", "-T4", "-1", block, "-c", "input"], folder)
    return Workload(name, ["/bin/sh", "-c", "od -An -tx2 input | sort | gzip -1 | cksum"], folder)
