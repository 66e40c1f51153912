"""Large reservations, static arrays and the break, each beside a run with no profiler."""

import subprocess

import pytest

from support.probe import EXIT, assemble, collect, compile_guest


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    return compile_guest("memory.c", tmp_path_factory.mktemp("memory") / "memory")


def assert_as_natively(*command):
    assert subprocess.run(command, capture_output=True, text=True).stdout == "done\n"
    run = collect(*command)
    assert (run.stdout, run.profile["warnings"]) == ("done\n", [])


@pytest.mark.parametrize("use", ["reserve", "heaps", "remap", "named", "break", "raise"])
def test_memory_works_as_natively(memory, use):
    assert_as_natively(memory, use)


@pytest.mark.parametrize("limit", ["200000", "unlimited"])
def test_a_script_can_give_its_program_a_larger_stack(memory, limit):
    assert_as_natively("/bin/sh", "-c", f"ulimit -s {limit} && env {memory} stack")


def test_large_reservations_are_at_the_same_addresses_in_every_run(memory):
    first, second = (collect(memory, "reserve").stderr.split() for _ in range(2))
    assert first == second and len(set(first)) == 9


@pytest.mark.parametrize("mib, flags", [
    (1800, "-pie"), (4096, "-pie -mcmodel=medium"), (6000, "-pie -mcmodel=large"),
    (1800, "-static"), (6000, "-no-pie -mcmodel=large")])
def test_a_large_static_array_works_as_natively(tmp_path, mib, flags):
    program = compile_guest("memory.c", tmp_path / "memory", f"-DSTATIC_BYTES=({mib}UL<<20)",
                            *flags.split())
    assert_as_natively(program, "array")


def test_static_data_that_would_cover_the_probe_is_refused_with_the_remedy(tmp_path):
    program = assemble(f"{EXIT}; .bss; .skip 70 << 30", tmp_path / "program")
    assert "Build it with -fPIE -pie" in collect(program, status=126).stderr


@pytest.mark.parametrize("use, warning", [
    ("count", "29,000"), ("cover", "the profiler's own memory is there"), ("limit", "RLIMIT_DATA"),
    ("unmap", "the profiler's own memory is there"), ("low", "MAP_32BIT")])
def test_what_differs_is_in_the_warnings(memory, use, warning):
    run = collect(memory, use)
    assert run.stdout == "done\n"
    assert [warning in each for each in run.profile["warnings"]] == [True]
