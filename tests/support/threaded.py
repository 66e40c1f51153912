"""Programs with threads or several processes, whose output does not depend on their schedule."""

import contextlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from support.tree import GUESTS
from support.worker import tar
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
        java = Path(shutil.which("java") or "java").resolve()
        return Workload(name, [str(java), "Pool", str(size)], folder)
    with cc1_path().open("rb") as source:
        (folder / "input").write_bytes(source.read(size * INPUT_BYTES))
    if name == "xz":
        block = f"--block-size={size * INPUT_BYTES // 8}"
        return Workload(name, ["/usr/bin/xz", "-T4", "-1", block, "-c", "input"], folder)
    return Workload(name, ["/bin/sh", "-c", "od -An -tx2 input | sort | gzip -1 | cksum"], folder)


def as_fields(workload: Workload) -> dict:
    """The job that runs it. A program of the system's is the worker's own."""
    program, *args = workload.command
    files = {path.name: path for path in sorted(workload.folder.iterdir())}
    if Path(program).parent != workload.folder:
        files[workload.name] = f'#!/bin/sh\nexec {program} "$@"\n'
    return {"bundle": ("bundle.tar", tar(files)), "command": workload.name,
            "args": json.dumps(args)}


@contextlib.contextmanager
def competing_load(processes: int, seconds: int) -> Iterator[None]:
    """Processes that work and sleep in bursts, so that the host's timing is uneven."""
    script = f"""
import random, time
end = time.monotonic() + {seconds}
while time.monotonic() < end:
    sum(range(random.randrange(1_000_000)))
    time.sleep(random.random() / 200)
"""
    busy = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(processes)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
