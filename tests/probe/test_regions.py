"""Counting a part of a run."""

import json
import re
import subprocess

import pytest

from support.probe import COLLECT, EXIT, collect, work_instructions

OFF_AT_START = ["--collect-at-start", "0"]
REQUEST = ("lea {}(%rip), %rax; rol $3, %rdi; rol $13, %rdi; rol $61, %rdi; rol $51, %rdi;"
           "xchg %rbx, %rbx")


@pytest.fixture
def program(guest):
    return guest("regions.c")


@pytest.mark.parametrize("scene, options, trips", [
    ("start_and_stop", OFF_AT_START, [100]),
    ("start_and_stop", [], [1, 100]),
    ("toggle", OFF_AT_START, [1000]),
    ("toggle", [], [100, 10000]),
    ("unmarked", ["--collect", "measured_*"], [100] * 3),
    ("unmarked", OFF_AT_START, []),
])
def test_only_what_is_marked_is_counted(program, scene, options, trips):
    run = collect(program, scene, options=options)
    assert run.instructions("work") == sum(map(work_instructions, trips))


def test_a_region_runs_from_after_its_start_to_the_end_of_its_stop_in_warm_caches(run_assembly):
    run = run_assembly(f"""
        call far
        {REQUEST.format("start")}
        call far
        {REQUEST.format("stop")}
        {EXIT}
        .balign 4096
        far: nop; ret
        .data
        start: .quad 0x43540004, 0, 0, 0, 0, 0
        stop: .quad 0x43540005, 0, 0, 0, 0, 0""", options=OFF_AT_START)
    assert run.stats["instructions"] == run.stats["footprint.instructions"] == 3 + 6
    assert run.stats["l1i.misses"] == 0


def test_named_dumps_become_regions_and_a_zero_drops_what_came_before(program):
    run = collect(program, "dumps")
    assert run.instructions("work") == work_instructions(1000) + 3 * work_instructions(20000)
    assert [(region["name"], region["dumps"], round(region["stats"]["instructions"], -3))
            for region in run.profile["regions"]] == [("first", 1, 2000), ("again", 3, 120000)]


def test_a_regions_name_may_be_too_long_not_utf8_or_unreadable(program):
    regions = collect(program, "odd_names").profile["regions"]
    names = [region["name"] for region in regions]
    assert all(re.fullmatch(r"x{4077}\.\.\.[0-9a-f]{16}", name) for name in names[:2])
    assert names[0] != names[1]
    assert names[2:] == ["x" * 4096, "caf\ufffd", ""]
    assert [region["dumps"] for region in regions] == [1, 2, 1, 1, 1]


@pytest.mark.parametrize("names", [8192, 8193])
def test_regions_are_kept_up_to_a_limit_that_is_reported(program, tmp_path, names):
    output = tmp_path / "profile.json"
    done = subprocess.run([COLLECT, "-o", output, program, "many_names", str(names)],
                          capture_output=True, text=True, check=True)
    profile = json.loads(output.read_text())
    assert [region["name"] for region in profile["regions"]] == [str(i) for i in range(8192)]
    assert profile["regions"][0]["dumps"] == 2
    assert profile["folded"]["regions"] == (names > 8192)
    assert ("reached its limit at 8,192 names" in done.stderr) == (names > 8192)
