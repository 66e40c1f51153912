"""Orders go to the real linkers, and predictions are held to the programs that those make."""

import dataclasses
import subprocess

import pytest

from support import layout_programs
from support.relink import GOLD, LLD, Program, run
from support.tree import BIN, GUESTS

SMALL_ITLB = "--itlb-cap=16"


def lld_order(files):
    return f"-Wl,--symbol-ordering-file={files}/lld.txt"


def lld_call_graph(files):
    return f"-Wl,--call-graph-ordering-file={files}/lld-call-graph.txt"


def gold_order(files):
    return f"-Wl,--section-ordering-file={files}/gold.txt"


def functions_by_address(binary):
    rows = run(["nm", "--numeric-sort", "--defined-only", binary], binary.parent).stdout.decode()
    return [name for _, kind, name in map(str.split, rows.splitlines()) if kind in "tT"]


def assert_predicts(predicted, relinked):
    assert predicted.l1i == pytest.approx(relinked.l1i, rel=0.02)
    assert predicted.itlb == pytest.approx(relinked.itlb, rel=0.10)
    assert predicted.output == relinked.output


@pytest.fixture(scope="module")
def ordered(scattered):
    program = scattered.program
    return program.profile(program.link("order", *LLD, "-Wl,--fatal-warnings",
                                        lld_order(scattered.files)))


def test_order_is_no_worse_than_llds_own_and_cuts_itlb_misses(scattered, ordered):
    program = scattered.program
    own = program.profile(program.link("graph", *LLD, "-Wl,--fatal-warnings",
                                       lld_call_graph(scattered.files)))
    assert own.itlb < scattered.run.itlb / 2, "lld did not take the call graph"
    assert ordered.l1i <= own.l1i
    # Both leave only first uses, and the code may reach into one more page.
    assert ordered.itlb <= min(own.itlb + 1, 0.3 * scattered.run.itlb)
    assert ordered.output == scattered.run.output


def test_order_packs_pages_when_the_hot_code_outgrows_the_itlb(scattered):
    program = dataclasses.replace(scattered.program, options=[SMALL_ITLB])
    files = program.folder / "small"
    base = program.profile(scattered.binary, "--layout", files)
    own = program.profile(program.link("small-graph", *LLD, lld_call_graph(files)))
    ours = program.profile(program.link("small-order", *LLD, lld_order(files)))
    assert 1000 < ours.itlb <= min(own.itlb, 0.3 * base.itlb)
    assert_predicts(program.profile(scattered.binary, "--order", files / "lld.txt"), ours)


def test_order_parts_functions_that_call_order_leaves_in_one_set(tmp_path):
    program = layout_programs.rivals(tmp_path)
    binary = program.link("base", *LLD)
    base = program.profile(binary, "--layout", tmp_path)
    own = program.profile(program.link("graph", *LLD, lld_call_graph(tmp_path)))
    ours = program.profile(program.link("order", *LLD, lld_order(tmp_path)))
    assert min(base.l1i, own.l1i) > 5000 * 10
    assert ours.l1i < 5000


def test_prediction_matches_the_program_that_lld_links(scattered, ordered):
    predicted = scattered.program.profile(scattered.binary, "--order", scattered.files / "lld.txt")
    assert_predicts(predicted, ordered)
    assert predicted.profile["model"]["options"]["what_if"] == "order"


@pytest.mark.parametrize("flag", ["-falign-functions=64", "-Os"])
def test_prediction_holds_for_other_alignments(tmp_path, flag):
    program = layout_programs.scattered(tmp_path, flag, tasks=4, steps=8)
    program.options = ["--l1i=4K,2"]
    binary = program.link("base", *LLD)
    program.profile(binary, "--layout", tmp_path)
    assert_predicts(program.profile(binary, "--order", tmp_path / "lld.txt"),
                    program.profile(program.link("order", *LLD, lld_order(tmp_path))))


@pytest.mark.parametrize("linker", ["gold", "bfd"])
def test_flags_in_the_advice_give_what_was_predicted(scattered, linker):
    program = scattered.program
    binary = program.link(linker, f"-fuse-ld={linker}")
    base = program.profile(binary, "--layout", program.folder)
    [advice] = [item for item in base.profile["layout"]["advice"] if item["kind"] == "order"]
    flags = advice["steps"][-1]["flags"].split()
    relinked = program.profile(program.link(f"{linker}-order", *flags))
    assert relinked.itlb < 0.3 * base.itlb
    assert_predicts(program.profile(binary, "--order", program.folder / "lld.txt"), relinked)


@pytest.mark.parametrize("linker, flag", [(LLD, lld_order), (GOLD, gold_order)])
def test_linkers_follow_the_order_for_aliases_namesakes_and_cold_parts(tmp_path, linker, flag):
    for name, define in (("main.o", "-DMAIN"), ("other.o", "-DOTHER")):
        run(["g++", "-O2", "-ffunction-sections", define, "-c", GUESTS / "layout/names.cc", "-o",
             name], tmp_path)
    program = Program(tmp_path, ["main.o", "other.o"], options=["--l1i=256,1"])
    binary = program.link("base", *linker)
    program.profile(binary, "--layout", tmp_path)
    order = (tmp_path / "lld.txt").read_text().split()
    shared = ["_ZL8namesakel"] * (linker == GOLD)  # lld may place the two in either sequence
    assert sorted(order) == ["_Z4rarel", "_Z5otherl", "_Z5splitl", "_Z5splitl.cold", "_Z7alignedl",
                             *shared, "_ZN7CounterC1El", "main"]

    relinked = program.link("order", *linker, flag(tmp_path))
    linked = [name for name in functions_by_address(relinked) if name in order]
    assert linked == [twice for name in order for twice in [name] * (1 + (name in shared))]
    assert_predicts(program.profile(binary, "--order", tmp_path / "lld.txt"),
                    program.profile(relinked))


@pytest.mark.parametrize("linker, flag", [(LLD, lld_order), (GOLD, gold_order)])
def test_prediction_is_exact_for_methods_with_cold_parts(tmp_path, linker, flag):
    program = layout_programs.methods(tmp_path)
    program.options = ["--l1i=4K,2"]
    binary = program.link("base", *linker)
    program.profile(binary, "--layout", tmp_path)
    predicted = program.profile(binary, "--order", tmp_path / "lld.txt")
    relinked = program.profile(program.link("order", *linker, flag(tmp_path)))

    def misses(result):
        return {function["symbol"]: function["stats"]["l1i.misses"]
                for function in result.profile["functions"] if "Class" in function["name"]}

    assert len(misses(relinked)) == 100
    assert misses(predicted) == misses(relinked)


def test_order_is_the_same_in_every_run_and_from_the_plain_analyser(scattered):
    again = scattered.program.profile(scattered.binary, "--edges=1", "--reference")
    assert again.profile["layout"] == scattered.run.profile["layout"]


def test_order_holds_only_what_was_counted(scattered):
    narrow = scattered.program.profile(scattered.binary, "--edges=1", "--collect=task_3")
    assert sorted(narrow.profile["layout"]["order"]) == sorted(
        ["task_3", *(f"step_3_{step}" for step in range(20))])


def test_huge_pages_leave_one_itlb_miss_in_the_program_and_the_l1i_as_it_is(scattered):
    huge = scattered.program.profile(scattered.binary, "--what-if", "Huge-Pages")
    assert sum(function["stats"]["itlb.misses"] for function in huge.profile["functions"]
               if function["module"] == "main") == 1
    assert huge.l1i == scattered.run.l1i


def test_order_file_is_read_as_lld_reads_it(scattered, tmp_path):
    names = (scattered.files / "lld.txt").read_text().split()[::-1]
    (tmp_path / "lld.txt").write_bytes("".join(
        f"  {line}\t\r\n" for line in ["# a comment", "", "unknown", *names, names[0]]).encode())
    program = scattered.program
    assert_predicts(program.profile(scattered.binary, "--order", tmp_path / "lld.txt"),
                    program.profile(program.link("edited", *LLD, lld_order(tmp_path))))


@pytest.mark.parametrize("flags, status, message", [
    (["--order", "absent.txt"], 2, "Cannot read absent.txt"),
    (["--order", "program"], 2, "is not plain text"),
    (["--order", "gold.txt"], 125, "names no function"),
    (["--what-if", "order"], 2, "--order FILE"),
    (["--what-if", "faster"], 2, "order, huge_pages, both or none"),
    (["--layout", ".", "--order", "lld.txt"], 2, "as it is"),
    (["--layout", "program/files"], 2, "Cannot write in program/files"),
])
def test_bad_flags_are_refused_with_the_cause(scattered, flags, status, message):
    result = subprocess.run([BIN / "fetchline-collect", *flags, "--", "./program"],
                            cwd=scattered.files, capture_output=True, text=True)
    assert result.returncode == status
    assert message in result.stderr


def test_stripped_program_keeps_its_profile_and_says_why_it_has_no_order(scattered, tmp_path):
    run(["strip", "-o", "program", scattered.binary], tmp_path)
    result = subprocess.run([BIN / "fetchline-collect", "--layout", ".", "-o", "profile.json", "--",
                             "./program"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 125
    assert "before it is stripped" in result.stderr
    assert (tmp_path / "profile.json").stat().st_size > 0
