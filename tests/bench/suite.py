#!/usr/bin/python3
"""Times snappy's suite with harness=auto against one plain profile of the same iterations."""

import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.google_benchmark import Snappy  # noqa: E402
from support.probe import Run, collect  # noqa: E402


def timed(program: Path, *options: str) -> tuple[float, Run]:
    start = time.monotonic()
    run = collect(program, options=options, cwd=program.parent)
    return time.monotonic() - start, run


def cpu_seconds(run: Run) -> float:
    return run.profile["usage"]["user_seconds"] + run.profile["usage"]["system_seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        snappy = Snappy(Path(folder))
        suite = snappy.program("suite")
        fixed = snappy.program("fixed", "snappy_benchmark", lambda text: re.sub(
            r"^BENCHMARK\(\w+\)", rf"\g<0>->Iterations({arguments.iterations})", text, flags=re.M))
        walls, cpus, results = [], [], []
        for _ in range(arguments.rounds):
            plain_seconds, plain = timed(fixed)
            seconds, run = timed(suite, "--harness", "auto", f"--iterations={arguments.iterations}")
            walls.append(seconds / plain_seconds)
            cpus.append(cpu_seconds(run) / cpu_seconds(plain))
            results.append(run.profile["suite"])

    same = all(result == results[0] for result in results)
    print(f"{len(results[0]['cases'])} cases, "
          f"{'the same' if same else 'NOT the same'} in each round")
    print(f"Timed loops are {run.stats['instructions'] / plain.stats['instructions']:.0%} of the "
          "plain profile's instructions")
    for name, ratios in ("Wall", walls), ("CPU", cpus):
        print(f"{name} time over the plain profile's: {statistics.median(ratios):.2f} "
              f"({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
