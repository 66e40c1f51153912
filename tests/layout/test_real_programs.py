"""What real programs have: shared names, libraries, start scripts, markers and several benchmarks.

tests/bench/layout.py and layout_lasting.py do the same with Ninja, Rust, Lua and SQLite.
"""

import dataclasses
import json
import shutil
import subprocess

import pytest

from support import layout_programs
from support.relink import BOLT_FLAGS, LLD, RELOCATIONS, Program, run
from support.tree import BIN, GUESTS


def with_order(file):
    return [*LLD, f"-Wl,--symbol-ordering-file={file}"]


def orders(folder):
    return json.loads((folder / "orders.json").read_text())["orders"]


def collect(folder, *words):
    return subprocess.run([BIN / "fetchline-collect", *words], cwd=folder, capture_output=True,
                          text=True, timeout=300)


def assert_true_and_no_worse_than_lld(program, binary, layout, *flags):
    files = program.files(layout)
    predicted = program.profile(binary, "--order", files / "lld.txt")
    relinked = program.profile(program.link("order", *flags, *with_order(files / "lld.txt")))
    own = program.profile(program.link(
        "graph", *flags, *LLD, f"-Wl,--call-graph-ordering-file={files}/lld-call-graph.txt"))
    assert predicted.l1i == pytest.approx(relinked.l1i, rel=0.02)
    assert relinked.l1i <= own.l1i
    assert predicted.profile["layout"]["caveats"] == []
    return relinked


def test_functions_that_share_a_name_stay_out_of_the_order(tmp_path):
    program = layout_programs.namesakes(tmp_path)
    binary = program.link("base", *LLD)
    base = program.profile(binary, "--layout", tmp_path)
    names = (tmp_path / "lld.txt").read_text().split()
    assert "helper" not in names and len(names) == 37
    assert base.profile["layout"]["left_out"] == 6
    assert assert_true_and_no_worse_than_lld(program, binary, tmp_path).l1i < base.l1i

    (tmp_path / "shared.txt").write_text("\n".join(["helper", *names]))
    said = collect(binary.parent, "--order", tmp_path / "shared.txt", "./program").stderr
    assert "Caution: The order has names that several functions of the program share" in said


def test_prediction_holds_for_rust(tmp_path):
    def build(name, *flags):
        (tmp_path / name).mkdir()
        run(["rustc", "-O", "-Ccodegen-units=4", GUESTS / "layout/words.rs", "-o",
             f"{name}/program", *(f"-Clink-arg={flag}" for flag in flags)], tmp_path)
        return tmp_path / name / "program"

    program = Program(tmp_path, [], options=["--l1i=8K,4"])
    binary = build("base", *LLD)
    base = program.profile(binary, "--layout", tmp_path)
    relinked = program.profile(build("ours", *with_order(tmp_path / "lld.txt")))
    predicted = program.profile(binary, "--order", tmp_path / "lld.txt")
    assert predicted.l1i == pytest.approx(relinked.l1i, rel=0.02)
    assert relinked.l1i < base.l1i


def test_code_without_function_sections_gets_a_caution_and_no_false_gain(tmp_path):
    program = layout_programs.scattered(tmp_path, "-fno-function-sections", tasks=4, steps=8)
    program.options = ["--l1i=4K,2"]
    binary = program.link("base", *LLD)
    (tmp_path / "lld.txt").write_text("task_3\nstep_1_1\n")
    predicted = program.profile(binary, "--order", tmp_path / "lld.txt")
    relinked = program.profile(program.link("order", *with_order(tmp_path / "lld.txt")))
    assert predicted.l1i == pytest.approx(relinked.l1i, rel=0.02)
    [caveat] = predicted.profile["layout"]["caveats"]
    assert "-ffunction-sections" in caveat


def test_ranking_is_that_of_the_real_links(scattered):
    [order] = orders(scattered.files)
    misses = {name: row["l1i.misses"] for name, row in order["misses"].items()}
    assert misses["linked"] == pytest.approx(scattered.run.l1i, rel=0.01)
    assert misses["order"] <= min(misses["linked"], misses["call_graph"])
    assert (order["caveats"], order["gain_left"]) == ([], None)


def test_program_that_no_order_improves_gets_none_worse(tmp_path):
    program = layout_programs.build(tmp_path, "int main(void) { return 0; }")
    binary = program.link("base", *LLD)
    base = program.profile(binary, "--layout", tmp_path)
    assert program.profile(binary, "--order", tmp_path / "lld.txt").l1i <= base.l1i
    (tmp_path / "empty.txt").touch()
    assert program.profile(binary, "--order", tmp_path / "empty.txt").l1i == base.l1i


def test_run_that_counts_nothing_does_not_blame_the_symbol_table(scattered, tmp_path):
    result = collect(tmp_path, "--layout", ".", "--process", "absent", scattered.binary)
    assert result.returncode == 125
    assert "nothing was counted" in result.stderr and "symbol table" not in result.stderr


def test_library_gets_its_files_in_a_subfolder(library):
    program, binary, base = library
    layout = program.folder / "layout"
    assert (layout / "lld.txt").read_text() == "main\n"
    assert [(order["module"], order["program"]) for order in orders(layout)] == [
        ("main", True), ("libwork.so", False)]
    assert "0.0%" not in orders(layout)[0]["summary"]
    [advice] = [item for item in base.profile["layout"]["advice"] if item["kind"] == "order"]
    assert advice["module"] == "libwork.so"
    assert advice["steps"][-1]["flags"].endswith("=libwork.so/lld.txt")
    relinked = assert_true_and_no_worse_than_lld(program, binary, layout, *RELOCATIONS)
    assert relinked.itlb < base.itlb / 2

    shutil.copy(layout / "libwork.so/lld.txt", program.folder / "kept.txt")
    for order in (layout, program.folder / "kept.txt", f"libwork.so={program.folder}/kept.txt"):
        assert program.profile(binary, "--order", order).l1i == pytest.approx(relinked.l1i, rel=.02)
    bolted = program.profile(
        program.bolt(binary, "bolt", f"-data={layout}/libwork.so/bolt.fdata", *BOLT_FLAGS)[0])
    assert bolted.output == base.output and bolted.l1i < 0.7 * base.l1i


def test_fit_with_a_librarys_subfolder_fits_that_library(library, tmp_path):
    program = dataclasses.replace(library.program, args=["0", "1"])
    program.profile(library.binary, "--layout", tmp_path, "--fit-with",
                    program.folder / "layout/libwork.so")
    assert {order["module"]: len(order["misses"]["linked"]["benchmarks"])
            for order in orders(tmp_path)} == {"main": 1, "libwork.so": 2}


def test_old_order_with_none_of_a_librarys_functions_gets_a_caution(library, tmp_path):
    (tmp_path / "libwork.so").mkdir()
    (tmp_path / "libwork.so/lld.txt").write_text("renamed_since\n")
    (tmp_path / "lld.txt").write_bytes(b"main\r\n")
    program = dataclasses.replace(library.program, args=["0", "1"])
    layout = program.profile(library.binary, "--old-order", tmp_path).profile["layout"]
    [caveat] = layout["libraries"][0]["caveats"]
    assert "The old order was not judged" in caveat
    assert layout["caveats"] == [] and "old_order" in layout["misses"]


def test_library_of_a_stripped_program_gets_files_even_in_its_own_folder(library, tmp_path):
    run(["strip", "-o", "program", library.binary], tmp_path)
    shutil.copy(library.binary.parent / "libwork.so", tmp_path)
    assert collect(tmp_path, "--layout", ".", "./program", "0", "2").returncode == 0
    assert "task_1" in (tmp_path / "libwork.so.layout/lld.txt").read_text().split()
    assert not (tmp_path / "lld.txt").exists()
    result = collect(tmp_path, "--order", "libother.so=libwork.so.layout/lld.txt", "./program")
    assert result.returncode == 125 and "no function of libother.so" in result.stderr


def test_libraries_with_odd_names_keep_to_their_own_subfolders(odd_libraries, tmp_path):
    program, layout = Program(odd_libraries.parent, []), tmp_path / "layout"
    program.profile(odd_libraries, "--layout", layout)
    layout_programs.assert_odd_libraries_are_apart(layout)
    for number, (_, _, name) in enumerate(layout_programs.ODD_LIBRARIES):
        (layout / name / "lld.txt").write_text(f"work_{number}\n")
    tried = program.profile(odd_libraries, "--order", layout).profile["layout"]
    assert {row["module"]: row["order"] for row in tried["libraries"]} == {
        soname or ("./main" if file == "main" else file): [f"work_{number}"]
        for number, (file, soname, _) in enumerate(layout_programs.ODD_LIBRARIES)}


@pytest.mark.parametrize("flags", [["--process", "work"], []], ids=["process", "all"])
def test_layout_follows_the_program_that_a_script_starts(scattered, tmp_path, flags):
    shutil.copy(scattered.binary, tmp_path / "work")
    (tmp_path / "program").write_text('#!/bin/sh\n./work "$@"\ntrue\n')
    (tmp_path / "program").chmod(0o755)
    script = Program(tmp_path, [], options=flags)

    def own_misses(stat, *flags):
        functions = script.profile(tmp_path / "program", *flags).profile["functions"]
        return sum(row["stats"][stat] for row in functions if row["name"].startswith("step_"))

    base = own_misses("itlb.misses", "--layout", tmp_path / "layout")
    assert "task_0" in (tmp_path / "layout/lld.txt").read_text().split()
    assert "huge_pages" in (tmp_path / "layout/advice.json").read_text()
    assert own_misses("itlb.misses", "--what-if", "huge_pages") == 0
    assert own_misses("itlb.misses", "--order", tmp_path / "layout/lld.txt") < base / 10


def test_a_second_order_for_one_library_is_said_to_be_left_out(library, tmp_path):
    order = library.program.folder / "layout/libwork.so/lld.txt"
    tried = library.program.profile(library.binary, "--order", order, "--order", order)
    assert tried.profile["layout"]["caveats"] == [
        "The order for libwork.so was not tried: another was given for the same file."]


def test_order_reaches_the_program_after_a_helper_with_the_same_functions(library, tmp_path):
    objects = ["main.c", *library.program.inputs]
    for number, name in enumerate(["setup", "work"]):
        run(["gcc", *LLD, f"-Wl,--build-id=0x1{number}", "-o", tmp_path / name, *objects],
            library.program.folder)
    (tmp_path / "program").write_text("#!/bin/sh\n./setup 0 1\n./work 0 8\n")
    (tmp_path / "program").chmod(0o755)
    script, layout = Program(tmp_path, []), tmp_path / "layout"

    def orders_tried(order):
        tried = script.profile(tmp_path / "program", "--order", order).profile["layout"]
        return [row["module"] for row in [tried, *tried.get("libraries", [])]
                if "order" in row], tried["caveats"]

    shutil.copytree(library.program.folder / "layout/libwork.so", layout)
    modules, [caveat] = orders_tried(layout / "lld.txt")
    assert sorted(modules) == ["setup", "work"] and "tried on both work and setup" in caveat
    (layout / "setup").mkdir()
    (layout / "setup/lld.txt").touch()
    assert orders_tried(layout) == (["work"], [])


@pytest.fixture(scope="module")
def choosing(tmp_path_factory):
    program = layout_programs.scattered(tmp_path_factory.mktemp("choosing"), "-DCHOOSING")
    program.link("base", *LLD)
    return program


def test_nothing_is_learnt_from_before_the_counts_were_zeroed(choosing):
    binary = choosing.folder / "base/program"
    program = dataclasses.replace(choosing, args=["0", "2", "zero"],
                                  options=["--l1i=8K,4"])
    zeroed = program.profile(binary, "--edges=1")
    layout = zeroed.profile["layout"]
    assert {name for name in layout["order"] if "task" in name} == {"task_0", "task_1"}
    assert layout["misses"]["linked"]["l1i.misses"] == pytest.approx(zeroed.l1i, rel=0.02)


ZEROING = """
#include <pthread.h>
#include <unistd.h>
#include <valgrind/callgrind.h>
#define LOOP(name) __attribute__((noipa)) void *name(void *x) \\
    { for (int i = 0; i < 50; i++) WORK(1500); return x; }
LOOP(counted) LOOP(dropped_in_thread) LOOP(dropped_before_fork) LOOP(dropped_after_dump)
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, dropped_in_thread, NULL);
    pthread_join(thread, NULL);
    dropped_before_fork(NULL);
    if (fork() == 0)
        _exit(0);
    CALLGRIND_ZERO_STATS;
    counted(NULL);
    CALLGRIND_DUMP_STATS;
    dropped_after_dump(NULL);
    CALLGRIND_ZERO_STATS;
}"""


def test_zero_drops_what_threads_ran_and_keeps_what_was_dumped(tmp_path):
    program = layout_programs.build(tmp_path, ZEROING)
    zeroed = program.profile(program.link("base", *LLD, "-pthread"), "--edges=1", "--l1i=8K,4")
    layout, placement = zeroed.profile["layout"], zeroed.profile["placement"]
    assert "counted" in {symbol["name"] for symbol in layout["symbols"]}
    assert "dropped" not in json.dumps(layout)
    assert layout["misses"]["linked"]["l1i.misses"] == pytest.approx(zeroed.l1i, rel=0.05)
    assert [placement["low"], placement["high"]] == pytest.approx([zeroed.l1i] * 2, rel=0.05)


def test_sample_has_every_round_of_a_straight_loop_that_overfills_the_cache(tmp_path):
    program = layout_programs.build(
        tmp_path, "int main(void) { long x = 0; for (int i = 0; i < 50; i++) WORK(6000); }")
    whole = program.profile(program.link("base", *LLD), "--edges=1")
    assert whole.l1i > 50 * 600
    assert whole.profile["layout"]["misses"]["linked"]["l1i.misses"] == pytest.approx(
        whole.l1i, rel=0.02)


def test_gain_survives_a_shift(scattered):
    program = scattered.program
    runs = [program.profile(program.link("shifted", *LLD, *layout_programs.shifted(
        program.folder, scattered.files / "lld.txt", size))) for size in (16, 32, 48, 64)]
    gains = [scattered.run.l1i - result.l1i for result in runs]
    assert min(gains) > 0.5 * sum(gains) / len(gains)
    by_lld = orders(scattered.files)[0]["misses"]["call_graph"]["shifted"]["l1i.misses"]
    assert max(result.l1i for result in runs) < by_lld


def test_order_fits_two_benchmarks_and_an_old_one_is_found_worn(choosing, tmp_path):
    binary = choosing.folder / "base/program"
    first, second = (dataclasses.replace(choosing, args=[start, "6"],
                                         options=["--l1i=16K,8", "--itlb-cap=16"])
                     for start in ("0", "6"))
    first.profile(binary, "--layout", tmp_path / "one")
    said = collect(binary.parent, *second.options, "--old-order", tmp_path / "one/lld.txt",
                   "./program", *second.args).stderr
    assert "of the iTLB gain of a new one, so replace it." in said
    base = second.profile(binary, "--layout", tmp_path / "both", "--fit-with",
                          tmp_path / "one", "--old-order", tmp_path / "one")
    [order] = orders(tmp_path / "both")
    assert order["gain_left"]["itlb.misses"] == pytest.approx(0.5, abs=0.1)
    assert len(order["misses"]["order"]["benchmarks"]) == 2

    both = second.link("both", *with_order(tmp_path / "both/lld.txt"))
    assert first.profile(both).itlb < first.profile(binary).itlb / 2
    assert second.profile(both, "--layout", tmp_path / "again").itlb < base.itlb / 2
    left = orders(tmp_path / "again")[0]["gain_left"]
    assert left["itlb.misses"] > 0.8 and not left["replace"]


@pytest.mark.parametrize("flags, message", [
    (["--fit-with", "absent"], "Cannot read the folder absent"),
    (["--fit-with", "sample.txt"], "sample.txt is a file. Name a folder"),
    (["--fit-with", "."], "sample.txt is not a sample"),
    (["--fit-with", "."] * 9, "at most 8 times"),
    (["--old-order", "."], "has no lld.txt"),
    (["--old-order", "sample.txt", "--what-if", "huge_pages"], "--old-order needs a run"),
])
def test_bad_flags_are_refused_before_the_run(tmp_path, flags, message):
    (tmp_path / "sample.txt").write_text("main\n")
    result = collect(tmp_path, *flags, "true")
    assert result.returncode == 2 and message in result.stderr
