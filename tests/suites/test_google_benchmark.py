"""Unedited Google Benchmark programs under the local collector, with a shared and a static library.
"""

import os
import re
import subprocess

import pytest

from support.google_benchmark import SHARED, static_library
from support.probe import COLLECT, Run, collect, work_instructions
from support.tree import GUESTS
from support.worker import Worker

AUTO = ["--harness", "auto"]
ODD_NAME = "odd [a+b]{1}(x)|\\ $^ é"
# The lines that the loop itself may take, besides the function that it calls.
LOOP_LINES = 4


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("google-benchmark")
    subprocess.run(["g++", "-O2", "-g", "-c", GUESTS / "suites/cases.cc"], cwd=folder, check=True)
    for name, library in ("shared", SHARED), ("static", static_library(folder)):
        subprocess.run(["g++", "cases.o", *library, "-o", name], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module", params=["shared", "static"])
def program(programs, request):
    return programs / request.param


def cases_of(run):
    return {case["name"]: case for case in run.profile["suite"]["cases"]}


def measure(program, *options, args=(), **more):
    return cases_of(collect(program, *args, options=[*AUTO, *options], **more))


def as_run(case):
    return Run(0, "", "", case)


def function_stats(case, name):
    return next(row["stats"] for row in case["functions"] if row["name"] == name)


@pytest.fixture(scope="module")
def whole(program):
    return collect(program, options=AUTO)


def test_every_case_is_named_in_order_and_the_suite_is_their_sum(whole):
    assert whole.profile["suite"]["harness"] == "google-benchmark"
    cases = cases_of(whole)
    assert list(cases) == [
        "Sized/10", "Sized/1000", "Paused", "small", "large", ODD_NAME, "own/min_time:500.000",
        "own/min_warmup_time:500.000", "own/repeats:5", "own/iterations:3",
        "own/iterations:1000000000", "own/threads:2", "own/threads:3", "twice", "twice#2",
        "Delegates", "Fixed/Case"]
    for stat in "instructions", "l1i.misses":
        assert whole.stats[stat] == sum(case["stats"][stat] for case in cases.values())
        for case in cases.values():
            for rows in case["functions"], case["contexts"]["nodes"]:
                assert sum(row["stats"][stat] for row in rows) == case["stats"][stat]


@pytest.mark.parametrize("name, calls, trips", [
    ("Sized/10", 10, 10), ("Sized/1000", 10, 1000), ("Paused", 10, 10),
    ("own/min_time:500.000", 10, 100), ("own/min_warmup_time:500.000", 10, 100),
    ("own/repeats:5", 10, 100), ("own/iterations:3", 3, 100),
    ("own/iterations:1000000000", 10, 100), ("own/threads:2", 20, 100), ("own/threads:3", 30, 100),
    ("twice", 10, 100), ("Delegates", 10, 100), ("Fixed/Case", 10, 100)])
def test_each_iteration_of_the_timed_loop_is_counted(whole, name, calls, trips):
    assert as_run(cases_of(whole)[name]).instructions("work") == calls * work_instructions(trips)


def test_set_up_pauses_and_the_harness_are_not_counted(whole):
    for name, case in cases_of(whole).items():
        assert as_run(case).instructions("unwanted") == 0
        if name != "Delegates":
            assert {row["module"] for row in case["functions"]} == {"main"}
            assert not [row for row in case["functions"] if not row["name"].endswith("@plt")
                        and row["name"].startswith(("benchmark::State", "benchmark::internal"))]


def test_a_pause_leaves_the_caches_and_the_contexts_as_they_were(whole):
    paused = cases_of(whole)["Paused"]
    assert as_run(paused).instructions("large") == 0
    assert function_stats(paused, "small")["l1i.misses"] == 100
    assert as_run(paused).chains("small") == {("Paused(benchmark::State&)",): 10 * 6400}


def test_a_case_that_fits_the_cache_shows_its_size_in_the_cold_iteration(whole):
    for name in "small", ODD_NAME:
        stats = cases_of(whole)[name]["stats"]
        assert stats["iterations"] == 10
        assert 100 < stats["cold_iteration.l1i.misses"] <= 100 + LOOP_LINES
        assert stats["warm_iteration.l1i.misses"] <= LOOP_LINES / 9
        assert "placement" not in cases_of(whole)[name]


def test_a_case_that_outgrows_the_cache_has_its_own_pairs_and_range(whole):
    large = cases_of(whole)["large"]
    assert function_stats(large, "large")["l1i.misses"] == 10 * 600
    assert 600 <= large["stats"]["warm_iteration.l1i.misses"] <= 600 + LOOP_LINES
    heaviest = large["evictions"]["l1i"]["by_function"][0]
    assert (heaviest["evicted"], heaviest["incoming"]) == ("large", "large")
    assert 6000 <= large["placement"]["low"] <= large["placement"]["high"] <= 6000 + 10 * LOOP_LINES


@pytest.mark.parametrize("pattern, args, names", [
    (ODD_NAME, [], [ODD_NAME]), ("@(large|Sized/*)", [], ["Sized/10", "Sized/1000", "large"]),
    ("*0", ["--benchmark_filter=Sized/10$|large", "--benchmark_min_time=9",
            "--benchmark_repetitions=9", "--benchmark_enable_random_interleaving"], ["Sized/10"])])
def test_a_case_is_the_same_whatever_ran_before_it(programs, pattern, args, names):
    every = measure(programs / "shared", "--cases", "!(own*)")
    some = measure(programs / "shared", "--cases", pattern, args=args)
    assert list(some) == names
    for name, case in some.items():
        # The code map describes the whole program.
        assert {**case, "code_map": None} == {**every[name], "code_map": None}


def test_only_a_case_with_threads_has_a_schedule_and_none_varies(whole):
    assert [name for name, case in cases_of(whole).items() if case["scheduled"]] == [
        "own/threads:2", "own/threads:3", "Delegates"]
    assert not any(case["variation"] for case in cases_of(whole).values())
    assert whole.profile["variation"] == []


def test_a_case_with_threads_may_vary_on_the_real_clock(programs):
    cases = measure(programs / "shared", "--clock=real", "--cases", "@(own/threads:2|small)")
    assert [name for name, case in cases.items() if "threads" in case["variation"]] == [
        "own/threads:2"]


def test_a_case_that_waits_for_nothing_fails_as_a_deadlock(programs):
    with Worker() as worker:
        outcome = worker.run((programs / "shared").read_bytes(), env=["ENDLESS=1"],
                             options={"harness": "auto", "cases": "endless"})
    assert [case["error"]["code"] for case in outcome.profile["suite"]["cases"]] == ["deadlock"]


@pytest.mark.parametrize("iterations", [1, 2, 1000])
def test_iterations_are_as_many_as_asked(programs, iterations):
    case = measure(programs / "shared", "--iterations", str(iterations), "--cases", "Sized/10")
    stats = case["Sized/10"]["stats"]
    assert as_run(case["Sized/10"]).instructions("work") == iterations * work_instructions(10)
    assert stats["iterations"] == iterations
    assert ("warm_iteration.instructions" in stats) == (iterations > 1)


def test_the_reference_gives_the_same_cases(programs):
    options = ["--cases", "@(Paused|large|Sized*)"]
    assert measure(programs / "shared", *options) == measure(programs / "shared", "--reference",
                                                             *options)


def test_a_case_that_crashes_fails_alone(program):
    cases = measure(program, "--cases", "!(own*|Sized*)", env={**os.environ, "BROKEN": "1"},
                    status=1)
    errors = {name: case["error"] for name, case in cases.items() if "error" in case}
    assert {name: error["code"] for name, error in errors.items()} == {
        "crashes": "signal", "exits": "exit_status", "complains": "case_error"}
    assert "Crashes(benchmark::State&)" in errors["crashes"]["detail"]
    assert "the data is missing" in errors["complains"]["detail"]
    for name in "Fixed/Case", "after (a crash)", "last":
        assert as_run(cases[name]).instructions("work") == 10 * work_instructions(100)


def test_the_summary_and_the_text_list_the_cases_and_one_can_be_had_alone(programs):
    def run(*options, status):
        done = subprocess.run([COLLECT, *options, programs / "shared"], capture_output=True,
                              text=True, env={**os.environ, "BROKEN": "1"})
        assert done.returncode == status, done.stderr
        return done

    done = run(*AUTO, "--cases", "@(last|complains)", "--format", "text", status=1)
    for text in done.stderr, done.stdout:
        assert "A Google Benchmark suite: 1 case measured over 10 iterations, 1 failed." in text
        assert re.search(r"^ +[0-9. ]+  last\n\nCases that failed\n  - complains: .*missing",
                         text, re.M)
    assert "the data is missing" in run("-q", "--case", "complains", status=1).stderr
    assert 'The closest names are: "last"' in run("--case", "lost", status=125).stderr

    alone = collect(programs / "shared", options=["--case", ODD_NAME]).profile
    assert (alone["case"], alone["stats"]["iterations"], "suite" in alone) == (ODD_NAME, 10, False)
    assert "use --harness auto" in subprocess.run(
        [COLLECT, programs / "shared", "--benchmark_filter=iterations:3"], capture_output=True,
        text=True).stderr


def test_a_timeout_names_the_case(programs):
    with Worker() as worker:
        outcome = worker.run((programs / "shared").read_bytes(), env=["ENDLESS=1"], timeout=10,
                             options={"harness": "auto", "cases": "endless", "clock": "real"})
    assert outcome.code == "timeout"
    assert 'in the case "endless"' in outcome.detail


def test_a_wrapper_script_may_start_the_suite(programs, tmp_path):
    script = tmp_path / "run"
    script.write_text(f'#!/bin/sh\ncd /\n{programs / "shared"} "$@"\n')
    script.chmod(0o755)
    case = measure(script, "--cases", "Sized/10")["Sized/10"]
    assert as_run(case).instructions("work") == 10 * work_instructions(10)


def test_a_suite_that_cannot_be_measured_says_why(programs, tmp_path):
    def complaint(*command, options=(), **more):
        return collect(*command, options=[*AUTO, *options], status=125, **more).stderr

    assert "matches none of the suite's 17 cases" in complaint(programs / "shared",
                                                               options=["--cases", "sized*"])
    assert "has no benchmarks" in complaint(programs / "shared", "--benchmark_filter=none")
    assert "failed to list its cases" in complaint(programs / "shared",
                                                   env={**os.environ, "STATUS": "1"})
    subprocess.run(["strip", programs / "static", "-o", tmp_path / "stripped"], check=True)
    assert "not stripped" in complaint(tmp_path / "stripped", "--benchmark_filter=none")


@pytest.mark.parametrize("flags", [["-fuse-ld=lld"], ["-fuse-ld=mold"], ["-fuse-ld=gold"],
                                   ["-static"]])
def test_the_linker_makes_no_difference(programs, tmp_path, flags):
    """lld and mold start the code in the middle of a page of the file."""
    subprocess.run(["g++", *flags, "cases.o", "library.o", "-pthread", "-o", tmp_path / "linked"],
                   cwd=programs, check=True)
    linked, usual = (measure(program, "--cases", "small")["small"]["stats"]["instructions"]
                     for program in (tmp_path / "linked", programs / "static"))
    assert linked == usual > 0


def test_without_the_option_the_profile_is_plain_and_says_that_it_is_a_suite(program):
    profile = collect(program, "--benchmark_filter=iterations:3").profile
    assert profile["looks_like_suite"] == "google-benchmark"
    assert "suite" not in profile and "harness" not in profile["model"]["options"]
    assert "looks_like_suite" not in collect("/bin/true").profile
