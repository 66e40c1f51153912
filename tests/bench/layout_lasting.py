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

# Without -z separate-code, its data moves all of the code.
FEATURE = 'const char *feature(int i) { return i ? "a new feature, which never runs" : 0; }\n'
# A guard on the stack changes the size of hot functions all through the order.
HARDENED = ("btree", "expr", "select", "vdbeaux", "where")
DATA_BYTES = (0, 816, 1632, 2448, 3264)


def edit(sources: debian_programs.Sources, objects: list[Path], folder: Path) -> list[Path]:
    (folder / "feature.c").write_text(FEATURE)
    edited = [sources.compile(folder / "feature.c", folder / "feature.o")]
    for file, compiled in zip(sources.files, objects):
        if file.stem in HARDENED:
            compiled = compiled.with_suffix(".hardened.o")
            if not compiled.exists():
                sources.compile(file, compiled, "-fstack-protector-strong")
        edited.append(compiled)
    return edited


def gain(program: Program, name: str, orders: dict[str, Path]) -> dict[str, tuple[float, float]]:
    """The mean percentage of L1i and of iTLB misses that each order saves.

    Which sets the code meets libc's in is luck, so each is linked with several amounts of data.
    """
    saved = {label: [] for label in orders}
    for size in DATA_BYTES:
        (program.folder / "data.c").write_text(f"const char data[{size}] = {{}};\n")
        base = program.profile(program.link("build", *LLD, "data.c"))
        for label, order in orders.items():
            run = program.profile(
                program.link("build", *LLD, "data.c", f"-Wl,--symbol-ordering-file={order}"))
            assert run.output == base.output
            saved[label].append((100 - 100 * run.l1i / base.l1i, 100 - 100 * run.itlb / base.itlb))
    for label, rows in saved.items():
        print(f"{name:20}{label:22}" + "".join(
            f"{mean(level):7.1f}% ({min(level):.1f} to {max(level):.1f})" for level in zip(*rows)),
            flush=True)
    return {label: tuple(map(mean, zip(*rows))) for label, rows in saved.items()}


def measure(cache: Path, folder: Path) -> bool:
    sources = debian_programs.sqlite(cache, 2000)
    objects = sources.objects()
    statements = sources.program(folder)
    driver = sources.compile(WORKLOADS / "sql_script.c", folder / "sql_script.o")
    ledger = Program(folder, [driver, *statements.inputs[1:]], [WORKLOADS / "ledger.sql", "30"])
    edited = [*edit(sources, objects, folder), *sources.libraries]
    edited_ledger = replace(ledger, inputs=[edited[0], driver, *edited[2:]])

    statements.profile(statements.link("fit", *LLD), "--layout", folder / "one")
    ledger.profile(ledger.link("fit", *LLD), "--layout", folder / "both", "--fit-with",
                   folder / "one")
    orders = {"fitted to statements": folder / "one/lld.txt",
              "fitted to both": folder / "both/lld.txt"}
    print(f"{'Workload':20}{'Order':22}{'L1i':>8}{'iTLB':>21}")
    first = gain(statements, "statements", orders)["fitted to statements"]
    gain(replace(statements, inputs=edited), "statements, edited", orders)
    gain(ledger, "ledger", orders)
    last = gain(edited_ledger, "ledger, edited", orders)["fitted to statements"]

    def report(label: str, binary: Path, *flags) -> None:
        edited_ledger.profile(binary, "--layout", folder / "new", *flags)
        [order] = json.loads((folder / "new/orders.json").read_text())["orders"]
        print(f"What is left of the first order, {label}: {order['gain_left']}")

    old = orders["fitted to statements"]
    report("from a build with it",
           edited_ledger.link("left", *LLD, f"-Wl,--symbol-ordering-file={old}"))
    report("from --old-order", edited_ledger.link("left", *LLD), "--old-order", old)
    gain(edited_ledger, "ledger, edited", {"fitted anew": folder / "new/lld.txt"})
    met = all(after >= before / 2 for before, after in zip(first, last))
    print(f"{'met' if met else 'MISSED':7}half of the gain lasts on another workload after an edit")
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
