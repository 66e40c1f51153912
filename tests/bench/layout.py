#!/usr/bin/python3
"""Builds real programs from Debian's source packages, and counts what layout advice saves.

Every figure is a count in the model, so the machine need not be quiet. The first run downloads
and compiles for some minutes; --cache keeps that for the next. Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import debian_programs  # noqa: E402
from support.layout_programs import scattered, shifted  # noqa: E402
from support.relink import BOLT_FLAGS, GOLD, LLD, RELOCATIONS  # noqa: E402
from support.relink import LibraryProgram, Program, Run  # noqa: E402

LINK = [*LLD, "-Wl,-z,separate-code", *RELOCATIONS]  # as the manual has it
COMPUTED_GOTOS = "-skip-funcs=luaV_execute.*"  # BOLT 19 cannot move their targets in a library
BASE = "as linked by lld"
CALL_GRAPH = "lld's call-graph order"
ORDER = "our order, lld"
PREDICTION = "  predicted"
GOLD_BASE = "as linked by gold"
GOLD_ORDER = "our order, gold"
GOLD_PREDICTION = "  predicted (gold)"
BOLT_OWN = "BOLT, its instrumentation"
BOLT_OURS = "BOLT, our profile"


def sqlite(cache: Path, folder: Path) -> Program:
    return debian_programs.sqlite(cache, 3000).program(folder)


def bash(cache: Path, folder: Path) -> Program:
    sources = debian_programs.bash(cache)
    sources.args = [sources.stdin]
    return sources.program(folder)


def ninja(cache: Path, folder: Path) -> Program:
    return debian_programs.ninja(cache).program(folder)


def rust(cache: Path, folder: Path) -> Program:
    return debian_programs.rust_search(cache, folder, 100)


def shared_lua(cache: Path, folder: Path) -> Program:
    main, library = debian_programs.shared_lua(cache, 20)
    return LibraryProgram(folder, [*library.objects(), *library.libraries],
                          [library.stdin, library.args[1]], main=main.objects(),
                          library="liblua.so")


def measure(program: Program, lld_only: bool) -> dict[str, Run]:
    def relinked(name: str, *flags: str) -> Run:
        return program.profile(program.link(name, *flags))

    def bolted(name: str, data: Path) -> Run:
        return program.profile(program.bolt(base, name, f"-data={data}", *BOLT_FLAGS,
                                            COMPUTED_GOTOS)[0])

    base = program.link("base", *LINK)
    files = program.files(base.parent / "layout")
    runs = {
        BASE: program.profile(base, "--layout", base.parent / "layout"),
        CALL_GRAPH: relinked("graph", *LINK,
                             f"-Wl,--call-graph-ordering-file={files}/lld-call-graph.txt"),
        ORDER: relinked("order", *LINK, f"-Wl,--symbol-ordering-file={files}/lld.txt"),
        PREDICTION: program.profile(base, "--order", files / "lld.txt"),
        "our order, shifted 16 bytes": relinked(
            "shift", *LINK, *shifted(program.folder, files / "lld.txt", 16)),
    }
    if lld_only:
        return runs
    gold = program.link("gold", *GOLD)
    gold_files = program.files(gold.parent / "layout")
    runs |= {
        "huge pages, predicted": program.profile(base, "--what-if", "huge_pages"),
        GOLD_BASE: program.profile(gold, "--layout", gold.parent / "layout"),
        GOLD_ORDER: relinked("gold-order", *GOLD,
                             f"-Wl,--section-ordering-file={gold_files}/gold.txt"),
        GOLD_PREDICTION: program.profile(gold, "--order", gold_files / "lld.txt"),
        BOLT_OURS: bolted("bolt-ours", files / "bolt.fdata"),
    }
    if not isinstance(program, LibraryProgram):
        runs[BOLT_OWN] = bolted("bolt-own", program.instrument(base))
    return runs


def percent(value: int, base: int) -> float:
    return 100 * (value - base) / base


def judge(name: str, runs: dict[str, Run]) -> dict[str, bool]:
    base, graph, order, predicted = (runs[row] for row in (BASE, CALL_GRAPH, ORDER, PREDICTION))
    targets = {
        "no more L1i misses than lld's order": order.l1i <= graph.l1i,
        "no more iTLB misses than lld's order": order.itlb <= graph.itlb,
        "L1i prediction within 2%": abs(percent(predicted.l1i, order.l1i)) <= 2,
        "iTLB prediction within 10%": abs(percent(predicted.itlb, order.itlb)) <= 10,
        "output unchanged": all(result.output == base.output for result in runs.values()),
    }
    if BOLT_OWN in runs and name in ("sqlite", "bash", "generated"):
        own, ours = (percent(runs[row].l1i, base.l1i) for row in (BOLT_OWN, BOLT_OURS))
        targets["BOLT within 3 points of its own instrumentation"] = abs(ours - own) <= 3
    if BOLT_OWN in runs and name == "sqlite":
        targets["order cuts iTLB misses by 70%"] = percent(order.itlb, base.itlb) <= -70
        targets["BOLT cuts L1i misses by 30%"] = ours <= -30
    return targets


def report(name: str, runs: dict[str, Run]) -> bool:
    base = runs[BASE]
    print(f"\n{name}: {base.profile['stats']['instructions']:,} instructions")
    print(f"{'':28}{'L1i misses':>12}{'':10}{'iTLB misses':>12}")
    for row, result in runs.items():
        print(f"{row:28}{result.l1i:12,}{percent(result.l1i, base.l1i):+9.2f}%"
              f"{result.itlb:12,}{percent(result.itlb, base.itlb):+9.2f}%")
    targets = judge(name, runs)
    for target, met in targets.items():
        print(f"  {'met' if met else 'MISSED':7}{target}", flush=True)
    return all(targets.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder to keep sources and builds in")
    parser.add_argument("--quick", action="store_true", help="a generated program, no download")
    parser.add_argument("--lld-only", action="store_true", help="leave out gold and BOLT")
    real = {"sqlite": sqlite, "bash": bash, "ninja": ninja, "rust": rust, "lua": shared_lua}
    parser.add_argument("--only", choices=real, help="one of the programs")
    arguments = parser.parse_args()
    chosen = [arguments.only] if arguments.only else list(real)
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        cache = (arguments.cache or Path(scratch)).resolve()
        cache.mkdir(parents=True, exist_ok=True)
        for name in ["generated"] if arguments.quick else chosen:
            folder = Path(scratch, name)
            folder.mkdir()
            program = real[name](cache, folder) if name in real else scattered(folder)
            met &= report(name, measure(program, arguments.lld_only))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
