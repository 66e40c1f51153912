#!/usr/bin/python3
"""Gates Debian's redis under redis-benchmark, and PostgreSQL under pgbench, against themselves.

Each run is a commit of its own, judged against the one before. The uploads differ in a file that
nothing reads, since identical ones pass whatever they count. A spread is the largest count over the
smallest, less one. "Reruns" is how many jobs the gate added because a first run broke a rule.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import servers  # noqa: E402
from support.service import Service  # noqa: E402

STATS = ["instructions", "l1i.misses", "l1i.code_misses"]
SETUPS = {
    "redis": servers.redis(10000),
    "redis-virtual": servers.redis(10000, clock="virtual"),
    "redis-50-clients": servers.redis(10000, clients=50),
    "postgres": servers.postgres(400),
    "postgres-4-clients": servers.postgres(400, clients=4),
}


def measure(service, name, gates, identical):
    """Prints a row, and returns whether every gate passed."""
    jobs, answers = zip(*servers.commits(service, name, SETUPS[name], gates + 1, identical))
    verdicts = Counter(answer["verdict"] for answer in answers[1:])
    reruns = service.get("/jobs", project=name, kind="baseline").json["jobs"]
    cells = []
    for stat in STATS:
        counts = sorted(job["stats"][stat] for job in jobs)
        cells.append(f"{counts[len(counts) // 2]:13,} {counts[-1] / counts[0] - 1:7.2%}")
    seconds = sorted(job["seconds"]["run"] for job in jobs)[len(jobs) // 2]
    print(f"{name:19}", *cells, f"{seconds:8.1f} {len(reruns):7} ",
          ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()), flush=True)
    return verdicts["pass"] == gates


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(SETUPS)} (default: all)")
    parser.add_argument("--gates", type=int, default=10)
    parser.add_argument("--identical", action="store_true", help="send the same upload each time")
    parser.add_argument("--quick", action="store_true", help="one gate of redis")
    options = parser.parse_args()
    if unknown := set(options.names) - set(SETUPS):
        parser.error(f"no setup {unknown.pop()}; there are {', '.join(SETUPS)}")
    names = options.names or (["redis"] if options.quick else list(SETUPS))

    print(f"{'':19}", *(f"{stat:>21}" for stat in STATS), f"{'seconds':>8} {'reruns':>7}  verdicts")
    with Service() as service:
        passed = [measure(service, name, 1 if options.quick else options.gates, options.identical)
                  for name in names]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
