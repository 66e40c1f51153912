"""Unedited programs of `go test -c`: one with known counts, and one of the standard library's."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.history import Repository
from support.openapi import CheckedService
from support.probe import Run, collect
from support.tree import GUESTS

AUTO = ["--harness", "auto"]
GOOD = "!(BenchmarkBad*|BenchmarkStuck*)"
ODD_NAME = "BenchmarkParent/inner/odd_name_[é]*"
# The lines that the loop itself may take, besides the function that it calls.
LOOP_LINES = 6


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")

    def build(name, *arguments):
        subprocess.run(["go", "test", "-c", "-vet=off", "-o", folder / name, *arguments],
                       cwd=GUESTS / "suites/go", check=True,
                       env={**os.environ, "GOCACHE": str(folder / "cache")})
        return folder / name
    return build


@pytest.fixture(scope="module")
def program(go):
    return go("cases.test")


def cases_of(run):
    return {case["name"]: case for case in run.profile["suite"]["cases"]}


def measure(program, pattern, *options, args=(), **more):
    return cases_of(collect(program, *args, options=[*AUTO, "--cases", pattern, *options], **more))


def functions(case):
    """By name, without the suffix of a function in assembly."""
    return {row["name"].removesuffix(".abi0"): row["stats"] for row in case["functions"]}


def calls_of_work(case, trips=100):
    return functions(case)["cases.work"]["instructions"] / (2 * trips + 2)


@pytest.fixture(scope="module")
def whole(program):
    return collect(program, options=[*AUTO, "--cases", GOOD])


@pytest.fixture(scope="module")
def cases(whole):
    return {name.removeprefix("Benchmark"): case for name, case in cases_of(whole).items()}


def test_the_cases_are_the_benchmarks_without_children_and_no_test_runs(whole, cases):
    assert whole.profile["suite"]["harness"] == "go"
    assert [name for name in cases if name != "Loop"] == [
        "Plain", "SetUp", "SetUpOnce", "Paused", "Large", "Parent/10", "Parent/1000",
        ODD_NAME.removeprefix("Benchmark"), "Parent/inner/twice", "Parent/inner/twice#01",
        "Parallel", "Moves", "Deep", "Maps", "Channels", "Clock"]
    assert whole.stats["instructions"] == sum(
        case["stats"]["instructions"] for case in cases.values())
    assert "the test ran" not in whole.stdout


@pytest.mark.parametrize("name, trips", [
    ("Plain", 100), ("SetUpOnce", 100), ("Paused", 100), ("Parent/10", 10), ("Parent/1000", 1000),
    ("Parallel", 100), ("Deep", 100)])
def test_the_timed_loop_is_counted_and_nothing_else(cases, name, trips):
    assert calls_of_work(cases[name], trips) == cases[name]["stats"]["iterations"] == 10
    assert [function for function in functions(cases[name]) if not function.startswith(
        ("cases.Benchmark", "cases.work", "cases.small", "cases.descend"))] == []


@pytest.mark.parametrize("name", ["SetUp", "Paused", "Moves"])
def test_set_up_pauses_and_a_change_of_thread_leave_the_warm_pass_warm(cases, name):
    small = functions(cases[name])["cases.small"]
    assert small["instructions"] == 10 * 801
    assert small["l1i.misses"] in (100, 101)
    assert cases[name]["stats"]["warm_iteration.l1i.misses"] <= LOOP_LINES / 9
    assert "cases.large" not in functions(cases[name])


def test_the_cold_pass_is_one_iteration_and_the_warm_pass_the_rest(cases):
    """From Go 1.24 on, the guest has a benchmark with b.Loop() that does the same as Paused."""
    for name in {"Paused", "Loop"} & set(cases):
        stats = cases[name]["stats"]
        assert 801 + 202 < stats["cold_iteration.instructions"] < 801 + 202 + 30
        assert 801 + 202 < stats["warm_iteration.instructions"] < 801 + 202 + 30
        assert stats["warm_iteration.l1i.misses"] <= LOOP_LINES / 9


def test_the_case_that_locks_its_thread_does_move(whole):
    moved = [row["stats"]["instructions"] for row in whole.profile["threads"]]
    assert [count for count in moved if 9 * 801 < count < 10 * 801]


def test_a_case_that_outgrows_the_cache_misses_in_every_iteration(cases):
    assert 600 <= cases["Large"]["stats"]["warm_iteration.l1i.misses"] <= 600 + LOOP_LINES


@pytest.mark.parametrize("name, root", [("Paused", "cases.BenchmarkPaused"),
                                        ("Parallel", "cases.BenchmarkParallel.func1")])
def test_contexts_start_at_the_function_that_holds_the_loop(cases, name, root):
    assert Run(0, "", "", cases[name]).chains("cases.work.abi0") == {(root,): 10 * 202}


def test_maps_allocations_and_goroutines_give_the_same_counts_in_every_run(program):
    pattern = "@(BenchmarkMaps|BenchmarkChannels|BenchmarkSetUp|BenchmarkParallel)"
    first = measure(program, pattern)
    assert [case["variation"] for case in first.values()] == [[]] * 4
    assert measure(program, pattern) == first
    assert measure(program, pattern, "--reference") == first


def test_a_case_has_its_own_random_numbers_from_the_seed(program, cases):
    """What `select` chooses decides how much work there is."""
    def chosen(*options):
        case = measure(program, "BenchmarkChannels", *options)["BenchmarkChannels"]
        return calls_of_work(case)

    assert chosen() == calls_of_work(cases["Channels"]) != chosen("--seed", "2")


def test_a_seed_from_the_time_does_not_depend_on_the_work_before_it(program):
    def seeds(more):
        run = collect(program, options=[*AUTO, "--cases", "BenchmarkClock"],
                      env={**os.environ, "MORE_SET_UP": more})
        return re.findall(r"seeds: (\d+) (\d+)", run.stdout)

    first = seeds("")
    assert len(set(first)) == 2
    assert seeds("x" * 1000) == first


def test_garbage_collection_is_left_out_unless_it_is_asked_for(program, cases):
    def collects(case):
        return "runtime.gcStart" in functions(case)

    assert not collects(cases["Maps"])
    assert collects(measure(program, "BenchmarkMaps",
                            env={**os.environ, "GOGC": "100", "GODEBUG": ""})["BenchmarkMaps"])


@pytest.mark.parametrize("iterations", [1, 2, 1000])
def test_iterations_are_as_many_as_asked_whatever_the_flags_say(program, iterations):
    found = measure(program, "@(BenchmarkPlain|BenchmarkParallel|BenchmarkLoop)", "--iterations",
                    str(iterations), args=["-test.benchtime=1h", "-test.count", "3", "a word"])
    assert list(found)[:2] == ["BenchmarkPlain", "BenchmarkParallel"]
    for case in found.values():
        assert calls_of_work(case) == case["stats"]["iterations"] == iterations
        assert ("warm_iteration.instructions" in case["stats"]) == (iterations > 1)


@pytest.mark.parametrize("pattern, args, names, parent_runs", [
    (ODD_NAME, [], [ODD_NAME], True),
    ("*/10", ["-test.bench=Pa"], ["BenchmarkParent/10"], True),
    ("@(BenchmarkLarge|BenchmarkPl*)", [], ["BenchmarkPlain", "BenchmarkLarge"], False),
    ("!(*Par*)", ["-test.bench=Pa"], ["BenchmarkPaused"], False),
    ("*", ["-test.bench", "Pa/000"], ["BenchmarkParent/1000"], True)])
def test_a_filter_changes_no_case_and_spares_what_it_can(program, whole, pattern, args, names,
                                                         parent_runs):
    run = collect(program, *args, options=[*AUTO, "--cases", pattern])
    assert list(cases_of(run)) == names
    assert ("the parent ran" in run.stdout) == parent_runs
    for name, case in cases_of(run).items():
        assert case["stats"] == cases_of(whole)[name]["stats"]


def test_several_processors_add_no_suffix_and_no_iterations(program):
    found = measure(program, "@(BenchmarkPlain|BenchmarkParallel)", args=["-test.cpu=4,2"])
    assert {name: calls_of_work(case) for name, case in found.items()} == {
        "BenchmarkPlain": 10, "BenchmarkParallel": 10}


def test_a_case_that_fails_or_crashes_does_so_alone(program):
    found = {name.removeprefix("BenchmarkBad/"): case for name, case in measure(
        program, "@(BenchmarkBad/*|BenchmarkPlain)", status=1).items()}
    assert found.pop("skips")["skipped"] == "no data"
    for name in "BenchmarkPlain", "between", "parent/first", "last":
        assert calls_of_work(found.pop(name)) == 10
    expected = {"fatal": "error: got 3", "error": "error: wrong", "late": "error: second pass",
                "panics": "panic: on purpose", "faults": "nil pointer dereference",
                "exits": "exited in the middle", "leaves": "Goexit", "parallel": "error: inside",
                "parent": "status 3", "cleanup": "error: untidy"}
    assert list(found) == list(expected)
    for name, words in expected.items():
        assert words in found[name]["error"]["detail"]


def test_a_case_that_is_filtered_out_may_crash(program):
    assert list(measure(program, "*/last", args=["-test.bench=Bad/panics|Bad/fatal|Bad/last"])) == [
        "BenchmarkBad/last"]


def test_a_case_that_needs_preemption_ends(program):
    found = measure(program, "BenchmarkStuck/*")
    assert [calls_of_work(case) for case in found.values()] == [10, 10]


def test_tests_run_uncounted_if_they_are_asked_for_and_must_pass(program):
    options = [*AUTO, "--cases", "BenchmarkPlain"]
    run = collect(program, "-test.run=Passes", options=options)
    assert "the test ran" in run.stdout and run.instructions("cases.unwanted.abi0") == 0
    assert calls_of_work(cases_of(run)["BenchmarkPlain"]) == 10
    assert "status 1" in collect(program, "-test.run=Fails", options=options, status=1).stderr
    collect(program, options=options, env={**os.environ, "BAD_TEARDOWN": "1"}, status=7)


def test_a_stripped_program_gives_the_same_instructions(go, cases):
    found = measure(go("stripped.test", "-ldflags=-s -w"),
                    "@(BenchmarkPaused|BenchmarkParallel|BenchmarkDeep)")
    assert {name: case["stats"]["instructions"] for name, case in found.items()} == {
        "Benchmark" + name: cases[name]["stats"]["instructions"]
        for name in ("Paused", "Parallel", "Deep")}


def test_a_suite_that_cannot_be_measured_says_why(program):
    def complaint(*arguments, options=()):
        return collect(program, *arguments, options=[*AUTO, *options], status=125).stderr

    assert "`cases` matches none" in complaint(options=["--cases", "Plain"])
    assert "has no benchmarks" in complaint("-test.bench=none")
    assert "its first argument" in complaint("a word")


def test_a_plain_run_looks_like_a_suite_if_it_ran_benchmarks(program):
    assert collect(program, "-test.run=none", "-test.bench=Plain",
                   "-test.benchtime=1x").profile["looks_like_suite"] == "go"
    assert "looks_like_suite" not in collect(program, "-test.run=Passes").profile


def overlay_that_slows_html(folder):
    root = subprocess.run(["go", "env", "GOROOT"], capture_output=True, text=True, check=True)
    source = Path(root.stdout.strip()) / "src/html/escape.go"
    (folder / "slow.go").write_text(re.sub(
        r"^func unescapeEntity.*", r"\g<0>\nfor i := 0; i < 500; i++ { sum += i }",
        source.read_text(), flags=re.M) + "var sum int\n")
    (folder / "overlay").write_text(json.dumps({"Replace": {str(source): str(folder / "slow.go")}}))
    return f"-overlay={folder / 'overlay'}"


def test_the_gate_fails_the_cases_that_use_a_slower_function_and_names_it(go, tmp_path):
    with CheckedService() as service:
        repository = Repository.create(tmp_path / "repository", service)

        def push(*flags):
            repository.commit("Work")
            (repository.folder / "html.test").write_bytes(
                go("html.test", *flags, "html").read_bytes())
            (repository.folder / "html.test").chmod(0o755)
            job = repository.fetchline("run", "--harness", "auto", "--benchmark", "html",
                                       "./html.test").stdout.strip()
            service.wait(job)
            return service.profile(job)["suite"]["cases"]

        base = push()
        assert push() == base
        repository.git("checkout", "-b", "slow", "main")
        slow = push(overlay_that_slows_html(tmp_path))
        assert {old["name"] for old, new in zip(base, slow)
                if old["stats"]["instructions"] == new["stats"]["instructions"]} == {
            "BenchmarkEscape", "BenchmarkEscapeNone", "BenchmarkUnescapeNone"}
        gate = json.loads(repository.fetchline("gate", "--format", "json", status=3).stdout)
        assert {each["benchmark"].removeprefix("html/Benchmark"): each["verdict"]
                for each in gate["benchmarks"]} == {
            **dict.fromkeys(["Escape", "EscapeNone", "UnescapeNone"], "pass"),
            **dict.fromkeys(["Unescape", "UnescapeSparse", "UnescapeDense"], "regression")}
        assert re.search(r"What to change\n\.+\n\n- `html.unescapeEntity",
                         repository.fetchline("gate", status=3).stdout)
