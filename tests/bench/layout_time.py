#!/usr/bin/python3
"""Times PostgreSQL natively: as linked, with our order, and rewritten by BOLT from our profile.

The server is built from Debian's source package, which takes some minutes and needs bison and
flex. --cache keeps that, and the builds that are timed. It runs in single-user mode, so that no
client competes for the core, on other statements than those that were profiled. The machine must
be quiet. A copy of the first build is timed too, to show what a difference of nothing looks like.
"""

import argparse
import hashlib
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import debian_programs  # noqa: E402
from support.relink import BOLT_FLAGS, LLD, RELOCATIONS  # noqa: E402
from support.tree import BIN  # noqa: E402

LINK = [*LLD, "-Wl,-z,separate-code", *RELOCATIONS]
BUILDS = {"base": "as linked", "copy": "as linked, again", "ours": "our order",
          "bolt": "BOLT, our profile"}
PROFILED_STATEMENTS = 2000
COMPUTED_GOTOS = "-skip-funcs=ExecInterpExpr.*"  # BOLT 19 cannot move their targets in a PIE

SCHEMA = """
create table users (id int primary key, name text not null, score real)
create table orders (id int primary key, owner int, total numeric, note text, day date)
insert into users select i, 'user' || i, i % 97 from generate_series(1, 1000) i
insert into orders select i, i % 1000 + 1, i * 37 % 100, 'note' || i % 3, \
date '2024-01-01' + i % 300 from generate_series(1, 4000) i
create index on orders (owner)
vacuum freeze analyze
"""
STATEMENTS = [
    "select name, score from users where id = {0}",
    "select name from users where id in ({0}, {1}) order by score desc",
    "select u.name, o.total from users u join orders o on o.owner = u.id where u.id = {0} "
    "and o.total > {1} order by o.total desc, o.id limit 2",
    "select note, count(*), sum(total) from orders where owner = {0} group by note order by 1",
    "select upper(name) from users where id = {0} and name like 'user%' "
    "and exists (select from orders where owner = users.id and total >= {1})",
    "select max(day) + {1} from orders where owner = {0}",
]


def as_user(*command, stdin: Path | None = None) -> bytes:
    """PostgreSQL refuses to run as root."""
    user = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.getuid() == 0 else {}
    with open(stdin or os.devnull) as source:
        result = subprocess.run(command, stdin=source, capture_output=True, env={}, cwd="/", **user)
    if result.returncode != 0 or b"ERROR" in result.stderr:
        sys.exit(f"{command} failed:\n{result.stderr.decode(errors='replace')[-2000:]}")
    return result.stdout


def server(folder: Path, build: str) -> list:
    return [folder / build / "bin/postgres", "--single", "-F", "-D", folder / "data", "postgres"]


def write_statements(path: Path, count: int, seed: int) -> Path:
    chance = random.Random(seed)
    path.write_text("".join(
        chance.choice(STATEMENTS).format(chance.randint(1, 1000), chance.randint(1, 99)) + "\n"
        for _ in range(count)))
    return path


def prepare(cache: Path, folder: Path) -> None:
    """Links the builds, and notes their misses in the model."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    folder.chmod(0o777)
    program, installed = debian_programs.postgresql(cache, folder)
    profiled = write_statements(folder / "profiled.sql", PROFILED_STATEMENTS, seed=1)
    counts = {}

    def install(binary: Path) -> None:
        (binary.parent / "bin").mkdir()
        shutil.copy(binary, binary.parent / "bin/postgres")
        for part in ("lib", "share"):
            (binary.parent / part).symlink_to(installed / part)

    def count(build: str, *flags) -> None:
        as_user(BIN / "fetchline-collect", "--quiet", "--output", folder / "profile.json", *flags,
                "--", *server(folder, build), stdin=profiled)
        counts[build] = json.loads((folder / "profile.json").read_text())["stats"]

    base = program.link("base", *LINK)
    install(base)
    install(program.link("copy", *LINK))
    as_user(installed / "bin/initdb", "--no-sync", "--locale=C", folder / "data")
    (folder / "schema.sql").write_text(SCHEMA.lstrip())
    as_user(*server(folder, "base"), stdin=folder / "schema.sql")
    as_user(*server(folder, "base"), stdin=profiled)  # which leaves the catalog's cache on disk
    count("base", "--layout", folder / "layout")
    counts["copy"] = counts["base"]
    install(program.link("ours", *LINK, f"-Wl,--symbol-ordering-file={folder}/layout/lld.txt"))
    count("ours")
    install(program.bolt(base, "bolt", f"-data={folder}/layout/bolt.fdata", *BOLT_FLAGS,
                         COMPUTED_GOTOS)[0])
    count("bolt")
    (folder / "counts.json").write_text(json.dumps(counts))


def time_builds(folder: Path, rounds: int, statements: int) -> dict[str, list[float]]:
    """Each round runs every build once, in a new random order, on one core."""
    timed = write_statements(folder / "timed.sql", statements, seed=2)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    outputs = {hashlib.sha256(as_user(*server(folder, build), stdin=timed)).digest()
               for build in BUILDS}
    if len(outputs) != 1:
        sys.exit("The builds gave different answers.")
    seconds, chance = {build: [] for build in BUILDS}, random.Random(3)
    for _ in range(rounds):
        for build in chance.sample(list(BUILDS), len(BUILDS)):
            start = time.perf_counter()
            as_user(*server(folder, build), stdin=timed)
            seconds[build].append(time.perf_counter() - start)
    return seconds


def median_interval(values: list[float]) -> tuple[float, float]:
    """The 95% confidence interval of the median, from the sign test."""
    outside = max(int((len(values) - 1.96 * math.sqrt(len(values))) / 2) - 1, 0)
    return sorted(values)[outside], sorted(values)[-1 - outside]


def report(seconds: dict[str, list[float]], counts: dict[str, dict]) -> None:
    print(f"{'':19}{'median':>9}{'st. dev.':>10}{'change':>9}{'95% interval':>19}"
          f"{'L1i misses':>13}{'iTLB misses':>13}")
    for build, label in BUILDS.items():
        own = seconds[build]
        changes = [100 * (mine / base - 1) for mine, base in zip(own, seconds["base"])]
        low, high = median_interval(changes)
        misses = "".join(f"{100 * (counts[build][stat] / counts['base'][stat] - 1):+12.1f}%"
                         for stat in ("l1i.misses", "itlb.misses"))
        print(f"{label:19}{statistics.median(own):8.3f}s"
              f"{100 * statistics.stdev(own) / statistics.mean(own):9.1f}%"
              f"{statistics.median(changes):+8.1f}%{f'{low:+.1f}% to {high:+.1f}%':>19}{misses}")
    base = counts["base"]
    print(f"As linked, the model counts {1000 * base['l1i.misses'] / base['instructions']:.1f} L1i "
          f"and {1000 * base['itlb.misses'] / base['instructions']:.1f} iTLB misses in 1,000 "
          "instructions.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder to keep sources and builds in")
    parser.add_argument("--relink", action="store_true", help="profile and link the builds again")
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--statements", type=int, default=10000, help="in each run")
    arguments = parser.parse_args()
    if arguments.rounds < 2:
        parser.error("--rounds must be 2 or more")
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        cache = (arguments.cache or Path(scratch)).resolve()
        cache.mkdir(parents=True, exist_ok=True)
        folder = cache / "postgresql-builds"
        if arguments.relink or not (folder / "counts.json").exists():
            prepare(cache, folder)
        report(time_builds(folder, arguments.rounds, arguments.statements),
               json.loads((folder / "counts.json").read_text()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
