#!/usr/bin/python3
"""Measures the fixed schedule of clock=virtual, on programs with threads or several processes.

repeat  Jobs on two workers under a competing load: how many different profiles come back.
seeds   How far the counts spread over seeds, which is how far a small change can move them;
        and the same on the real clock.
cost    The collector's time against that with clock=real, in turns.

A spread is the largest count over the smallest, less one. "jvm" needs a JDK, and "redis", which is
for `repeat` alone, is served by one connection.
"""

import argparse
import hashlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import servers, threaded  # noqa: E402
from support.probe import COLLECT, collect  # noqa: E402
from support.service import Service  # noqa: E402
from support.worker import tar  # noqa: E402
from support.workloads import Workload  # noqa: E402

STATS = ["instructions", "l1i.misses", "l1i.code_misses", "capacity.l1i.misses"]
LONGEST_LOAD_SECONDS = 3600


def spreads(profiles: list[dict]) -> str:
    columns = [[profile["stats"][stat] for profile in profiles] for stat in STATS]
    return " ".join(f"{max(counts) / max(min(counts), 1) - 1:19.2%}" for counts in columns)


def digest(profile: dict) -> str:
    return hashlib.sha256(json.dumps({**profile, "usage": None}).encode()).hexdigest()


def repeat(workloads: list[Workload], runs: int, load: int, redis: bool) -> bool:
    jobs = {workload.name: threaded.as_fields(workload) for workload in workloads}
    if redis:
        server = servers.redis(10000)
        jobs["redis"] = {"bundle": ("server.tar", tar(server.files)), **server.fields}
    print(f"{'':9} {'profiles':>8}", *(f"{stat:>19}" for stat in STATS), " variation")
    honest = True
    with Service(workers=2) as service, threaded.competing_load(load, LONGEST_LOAD_SECONDS):
        for name, fields in jobs.items():
            profiles = []
            for job in [service.enqueue(**fields, clock="virtual") for _ in range(runs)]:
                assert service.wait(job)["state"] == "succeeded", service.job(job)["error"]
                profiles.append(service.profile(job))
            different = len({digest(profile) for profile in profiles})
            reasons = sorted({reason for profile in profiles for reason in profile["variation"]})
            print(f"{name:9} {different:8}", spreads(profiles), "", *reasons, flush=True)
            honest &= different == 1 or all(profile["variation"] for profile in profiles)
    return honest


def seeds(workloads: list[Workload], runs: int) -> None:
    print(f"{'':17}", *(f"{stat:>19}" for stat in STATS))
    for workload in workloads:
        for clock in ["virtual", "real"]:
            profiles = [collect(*workload.command, options=[f"--clock={clock}", f"--seed={seed}"],
                                cwd=workload.folder).profile for seed in range(runs)]
            print(f"{workload.name:9} {clock:7}", spreads(profiles), flush=True)


def timed(workload: Workload, clock: str) -> tuple[float, float, bytes]:
    """Wall and CPU seconds, and the output."""
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall_before, cpu_before = time.monotonic(), cpu()
    output = subprocess.check_output([COLLECT, "-q", f"--clock={clock}", "--", *workload.command],
                                     cwd=workload.folder)
    return time.monotonic() - wall_before, cpu() - cpu_before, output


def cost(workloads: list[Workload], runs: int) -> bool:
    print(f"{'':9} {'real, s':>8} {'wall':>6} {'CPU':>6}  output")
    unchanged = True
    for workload in workloads:
        native = subprocess.check_output(workload.command, cwd=workload.folder)
        pairs = [(timed(workload, "real"), timed(workload, "virtual")) for _ in range(runs)]
        wall, cpu = (statistics.median(fixed[i] / real[i] for real, fixed in pairs) for i in (0, 1))
        same = all(fixed[2] == native for _, fixed in pairs)
        print(f"{workload.name:9} {statistics.median(real[0] for real, _ in pairs):8.2f} "
              f"{wall:6.2f} {cpu:6.2f}  {'unchanged' if same else 'CHANGED'}", flush=True)
        unchanged &= same
    return unchanged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["repeat", "seeds", "cost"])
    parser.add_argument("names", nargs="*", default=threaded.NAMES,
                        help=f"of {', '.join(threaded.NAMES)} (the default), jvm and redis")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--size", type=int, default=10, help="the work in each run")
    parser.add_argument("--load", type=int, default=2, help="the processes that compete")
    options = parser.parse_args()
    if unknown := set(options.names) - {*threaded.NAMES, "jvm", "redis"}:
        parser.error(f"no program {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        workloads = [threaded.prepare(name, Path(scratch) / name, options.size)
                     for name in options.names if name != "redis"]
        if options.measure == "repeat":
            return not repeat(workloads, options.runs, options.load, "redis" in options.names)
        if options.measure == "cost":
            return not cost(workloads, options.runs)
        seeds(workloads, options.runs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
