"""The same integers every time."""

import os
import shutil
import subprocess
import time

import pytest

from support.probe import ENGINE_LIBRARY, collect
from support.tree import GUESTS, PREFIX

VIRTUAL = ["--clock", "virtual"]


@pytest.fixture
def program(guest):
    return guest("repeat.c")


def assert_repeats(*command, **arguments):
    first, second = (collect(*command, **arguments) for _ in range(2))
    assert first.stdout == second.stdout
    assert first.repeatable() == second.repeatable()
    return first


def test_every_source_of_randomness_comes_from_the_seed(program):
    values = assert_repeats(program, "randomness").stdout.split()
    others = collect(program, "randomness", options=["--seed", "7"]).stdout.split()
    assert len(set(values + others)) == 2 * 13, "each draw, in each process, is a new one"


def test_python_repeats_though_its_hashes_are_seeded_at_random():
    run = assert_repeats("/usr/bin/python3", "-SE", "-c", "print(hash('a'), set('abcdefgh'))")
    assert run.stats["instructions"] > 1_000_000


def test_perl_repeats_though_its_hashes_are_seeded_at_random():
    assert_repeats("perl", "-e", "my %h = map { $_ => 1 } 1..50; print join ',', keys %h")


def test_a_rust_hash_map_repeats(tmp_path):
    subprocess.run(["rustc", "-Cstrip=debuginfo", GUESTS / "probe" / "hash_map.rs", "-o",
                    tmp_path / "map"], check=True)
    assert_repeats(tmp_path / "map")


def test_every_clock_repeats_when_it_is_virtual(program):
    run = assert_repeats(program, "clocks", options=VIRTUAL)
    assert int(run.stdout.split()[3]) == 1893456000


def test_the_clock_is_real_by_default(program):
    before = time.time_ns()
    assert before <= int(collect(program, "clocks").stdout.split()[0]) <= time.time_ns()


def test_a_wait_takes_its_whole_length_of_virtual_time(program):
    assert assert_repeats(program, "waits", options=VIRTUAL).stdout.split() == ["50"] * 6


def test_a_periodic_timer_moves_virtual_time_by_its_periods(program):
    milliseconds, periods = map(int, collect(program, "periods", options=VIRTUAL).stdout.split())
    assert milliseconds == 10 * periods >= 50


def test_the_machine_is_one_haswell_with_8_gib_whichever_cores_the_host_gives(program):
    last_core = {max(os.sched_getaffinity(0))}
    runs = [collect(program, "machine"),
            collect(program, "machine", preexec_fn=lambda: os.sched_setaffinity(0, last_core))]
    assert runs[0].stdout == "306c3 1 1 1 0 8\n"
    assert runs[0].profile["engine"]["cpu"] == "haswell"
    assert runs[0].repeatable() == runs[1].repeatable()


def test_addresses_do_not_move_with_the_programs_name_or_environment(program, tmp_path):
    outputs = {collect(shutil.copy(program, tmp_path / ("n" * letters)), "addresses",
                       env={f"V{i}": "value" for i in range(variables)}).stdout
               for letters, variables in [(1, 5), (200, 500)]}
    assert len(outputs) == 1


@pytest.mark.parametrize("prefix", [[], ["/usr/bin/env"]], ids=["at the start", "after exec"])
@pytest.mark.parametrize("preload", [{}, {"LD_PRELOAD": "libm.so.6"}], ids=["plain", "preload"])
def test_the_environment_is_the_given_one_and_the_engines_library(prefix, preload):
    given = {"A": "1", "TMPDIR": "/no/such/folder", "VALGRIND_OPTS": "--bad", **preload}
    expected = {**given, "LD_PRELOAD": ":".join([ENGINE_LIBRARY, *preload.values()])}
    assert collect(*prefix, "/usr/bin/env", env=given).stdout.split() == [
        f"{name}={value}" for name, value in expected.items()]


def test_the_profile_does_not_depend_on_where_fetchline_is_installed(program, tmp_path):
    moved = tmp_path / ("a long name " * 10)
    for part in ("bin/fetchline-collect", "libexec/fetchline/probe"):
        (moved / part).parent.mkdir(parents=True)
        shutil.copy(PREFIX / part, moved / part)
    assert collect(program, "randomness").repeatable() == collect(
        program, "randomness", collector=moved / "bin/fetchline-collect").repeatable()


def test_the_map_of_memory_has_only_the_programs_mappings_and_repeats():
    first, second = (collect("cat", "/proc/self/maps").stdout for _ in range(2))
    names = [line[73:] for line in first.splitlines()]
    assert first == second
    assert "/usr/bin/cat" in names and names[-1] == "[stack]"
    assert not [name for name in names if "probe" in name or "memfd" in name or "vvar" in name]
