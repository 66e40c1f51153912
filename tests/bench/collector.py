#!/usr/bin/python3
"""Times fetchline-collect against native runs, the bare engine and Cachegrind, taken in turn."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bench import collector_programs as programs  # noqa: E402
from support.tree import BIN  # noqa: E402
from support.workloads import CACHEGRIND, ENGINE, Workload, standard_workloads  # noqa: E402

SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


def note_peaks(pid: int, peaks: dict[int, int]) -> None:
    """Records the highest resident size, in KiB, of a process and each of its descendants."""
    try:
        status = Path(f"/proc/{pid}/status").read_text().split()
        peaks[pid] = int(status[status.index("VmHWM:") + 1])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            note_peaks(int(child), peaks)
    except (OSError, ValueError):
        pass  # it has ended


def measure(command: list[str], folder: Path) -> Cost:
    """Memory is the sum of each process's own peak, so shared pages count twice."""
    peaks: dict[int, int] = {}
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            note_peaks(process.pid, peaks)

    with tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        threading.Thread(target=watch).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
        ended.set()
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, sum(peaks.values()) / 1024)


def median_costs(workload: Workload, tools: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    rounds = [{name: measure(prefix + workload.command, workload.folder)
               for name, prefix in tools.items()} for _ in range(runs)]
    return {name: Cost(*map(statistics.median, zip(*(costs[name] for costs in rounds))))
            for name in tools}


def choose(suite: str, scratch: Path) -> list[Workload]:
    if suite == "standard":
        return standard_workloads(scratch) + programs.compilers(scratch)
    if suite == "other":
        return programs.other_workloads(scratch)
    if suite == "hard":
        return programs.hard_workloads(scratch)
    return [programs.random_branches(scratch, 100)]


def report(workloads: list[Workload], tools: dict[str, list[str]], runs: int) -> None:
    print("Wall seconds / CPU seconds / MiB, and Fetchline's share of Cachegrind's.\n")
    print("| Workload |", " | ".join(tools), "| Wall | CPU |")
    print("| --- " * (len(tools) + 3) + "|")
    ratios = []
    for workload in workloads:
        costs = median_costs(workload, tools, runs)
        ours, peer = costs["Fetchline"], costs["Cachegrind"]
        ratios.append((ours.wall / peer.wall, ours.cpu / peer.cpu))
        cells = [f"{wall:.2f} / {cpu:.2f} / {memory:.0f}" for wall, cpu, memory in costs.values()]
        cells += [f"{ratio:.2f}" for ratio in ratios[-1]]
        print(f"| {workload.name} |", " | ".join(cells), "|", flush=True)
    means = [f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios)]
    print("| Geometric mean |" + " |" * len(tools), " | ".join(means), "|")


def compare(workloads: list[Workload], before: list[str], after: list[str], runs: int) -> None:
    """The two share one core, so that whatever else the machine does slows both alike."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("CPU seconds, and the median, lowest and highest ratio of the pairs.\n")
    print("| Workload | Before | After | Ratio | Lowest | Highest |\n" + "| --- " * 6 + "|")
    for workload in workloads:
        def seconds(collector: list[str]) -> float:
            return measure(collector + workload.command, workload.folder).cpu

        with ThreadPoolExecutor(2) as pool:
            pairs = [tuple(pool.map(seconds, (before, after))) for _ in range(runs)]
        ratios = [new / old for old, new in pairs]
        cells = [*map(statistics.median, (*zip(*pairs), ratios)), min(ratios), max(ratios)]
        print(f"| {workload.name} |", " | ".join(f"{cell:.3f}" for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="standard",
                        choices=["standard", "other", "hard", "quick"])
    parser.add_argument("--runs", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--only", help="the name of one workload")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE",
                        help="a profile option for Fetchline, such as edges=1")
    parser.add_argument("--command", type=shlex.split, help="a program to time in place of a suite")
    parser.add_argument("--before", metavar="COLLECTOR", type=os.path.abspath,
                        help="another build of fetchline-collect to compare with, and no peers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tools = {
            "Native": [],
            "Engine alone": ENGINE,
            "Cachegrind": [*CACHEGRIND, f"--cachegrind-out-file={folder}/cachegrind.out"],
            "Fetchline": [str(BIN / "fetchline-collect"), "--output", f"{folder}/profile",
                          *(f"--{option}" for option in arguments.option), "--"],
        }
        workloads = ([Workload(Path(arguments.command[0]).name, arguments.command, Path.cwd())]
                     if arguments.command else choose(arguments.suite, Path(folder)))
        workloads = [each for each in workloads if arguments.only in (None, each.name)]
        if arguments.before:
            before = [arguments.before, "--output", f"{folder}/earlier", *tools["Fetchline"][3:]]
            compare(workloads, before, tools["Fetchline"], arguments.runs)
        else:
            report(workloads, tools, arguments.runs)


if __name__ == "__main__":
    main()
