#!/usr/bin/python3
"""Fits an order for SQLite, and counts what it still gains on another workload and after edits.

Every figure is a count in the model, so the machine need not be quiet. The first run downloads
and compiles for some minutes; --cache keeps that for the next. Exits 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import debian_programs  # noqa: E402
from support.relink import LLD, Program  # noqa: E402
from support.tree import WORKLOADS  # noqa: E402

# Each edit adds a feature that never runs, and guards the stacks of some hot files. Without
# -z separate-code the feature's data moves all code, and the guards change the sizes of functions
# all through the order.
FEATURE = "const char data[{}] = {{}}; const char *feature(void) {{ return data; }}\n"
FILES = ["btree", "expr", "select", "vdbeaux", "where"]
EDITS = [[], *([name] for name in FILES), FILES]
# The search was tuned with those edits and the ledger, but not with this edit or the catalogue.
NEW_FEATURES = ["-DSQLITE_ENABLE_MATH_FUNCTIONS", "-DSQLITE_ENABLE_API_ARMOR"]
NEW_FEATURE_FILES = ["func", "main", "prepare", "printf", "util", "vdbeapi"]


def recompile(sources: debian_programs.Sources, program: Program, names: list[str], label: str,
              *flags: str) -> Program:
    inputs = list(program.inputs)
    for file, compiled in zip(sources.files, sources.objects()):
        if file.stem in names:
            changed = inputs[inputs.index(compiled)] = compiled.with_suffix(f".{label}.o")
            if not changed.exists():
                sources.compile(file, changed, *flags)
    return replace(program, inputs=inputs)


def edit(sources: debian_programs.Sources, program: Program, number: int) -> Program:
    feature = program.folder / f"feature{number}.c"
    feature.write_text(FEATURE.format(16 + 560 * number))
    guarded = recompile(sources, program, EDITS[number], "hardened", "-fstack-protector-strong")
    return replace(guarded, inputs=[feature, *guarded.inputs])


def gain(name: str, builds: list[Program], orders: dict[str, Path]) -> dict[str, list[float]]:
    """The mean percentage of L1i and of iTLB misses that each order saves."""
    saved = {label: [] for label in orders}
    for program in builds:
        base = program.profile(program.link("build", *LLD))
        for label, order in orders.items():
            run = program.profile(program.link("build", *LLD, with_order(order)))
            assert run.output == base.output
            saved[label].append((100 - 100 * run.l1i / base.l1i, 100 - 100 * run.itlb / base.itlb))
    for label, rows in saved.items():
        print(f"{name:18}{label:22}" + "".join(
            f"{cache} {mean(level):.1f}% ({' '.join(f'{each:.1f}' for each in level)})  "
            for cache, level in zip(("L1i", "iTLB"), zip(*rows))), flush=True)
    return {label: [mean(level) for level in zip(*rows)] for label, rows in saved.items()}


def with_order(order: Path) -> str:
    return f"-Wl,--symbol-ordering-file={order}"


def measure(cache: Path, folder: Path) -> bool:
    sources = debian_programs.sqlite(cache, 1000)
    statements = sources.program(folder)
    driver = sources.compile(WORKLOADS / "sql_script.c", folder / "sql_script.o")
    ledger = Program(folder, [driver, *statements.inputs[1:]], [WORKLOADS / "ledger.sql", "10"])
    edited = [edit(sources, ledger, number) for number in range(len(EDITS))]

    statements.profile(statements.link("fit", *LLD), "--layout", folder / "one")
    one = {"fitted to statements": folder / "one/lld.txt"}
    [first] = gain("statements", [statements], one).values()
    catalogue = recompile(sources, replace(ledger, args=[WORKLOADS / "catalogue.sql", "10"]),
                          NEW_FEATURE_FILES, "features", *NEW_FEATURES)
    met = True
    for name, builds in {"catalogue, edited": [catalogue], "ledger, edited": edited}.items():
        [last] = gain(name, builds, one).values()
        for cache_name, before, after in zip(("L1i", "iTLB"), first, last):
            lasts = after >= before / 2
            print(f"{'met' if lasts else 'MISSED':7}half of the {cache_name} gain lasts")
            met &= lasts

    ledger.profile(ledger.link("fit", *LLD), "--layout", folder / "both", "--fit-with",
                   folder / "one")
    both = {"fitted to both": folder / "both/lld.txt"}
    gain("statements", [statements], both)
    gain("ledger, edited", edited, both)

    edited[-1].profile(edited[-1].link("left", *LLD, with_order(folder / "one/lld.txt")),
                       "--layout", folder / "new")
    print(json.loads((folder / "new/orders.json").read_text())["orders"][0]["summary"])
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder to keep sources and builds in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = (arguments.cache or Path(scratch)).resolve()
        cache.mkdir(parents=True, exist_ok=True)
        return 0 if measure(cache, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
