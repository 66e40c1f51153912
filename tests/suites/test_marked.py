"""Named dumps as the cases of a suite. tests/guests/probe/markers.c explains the scripts."""

import json
import os
import subprocess

import pytest

from support.history import Repository
from support.hpcrun import read_hpcrun
from support.openapi import CheckedService
from support.probe import COLLECT, Run, collect, compile_guest, work_instructions

AUTO = ["--harness=auto"]
METADATA = "=Metadata: codspeed 4.0"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_guest("markers.c", tmp_path_factory.mktemp("guest") / "markers", "-static")


def cases_of(run):
    assert run.profile["suite"]["harness"] == "markers"
    return {case["name"]: case for case in run.profile["suite"]["cases"]}


def work_in(case):
    return Run(0, "", "", case).instructions("work")


def refusal(*command):
    done = subprocess.run([COLLECT, *AUTO, "-o", os.devnull, *command], capture_output=True,
                          text=True)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("case, options", [
    pytest.param("1 zero start {} stop 1 ={}", [], id="codspeed-rust and codspeed-node"),
    pytest.param("zero start 1 stop zero start {} stop ={}", [], id="codspeed-cpp"),
    pytest.param("1 start {} stop 1 ={}", [], id="pytest-codspeed"),
    pytest.param("1 zero {} ={}", [], id="zero and dump"),
    pytest.param("1 dump {} ={}", [], id="two dumps"),
    pytest.param("1 start+toggle 1 toggle {} stop ={}", [], id="toggles that pause"),
    pytest.param("1 start+toggle {} toggle+stop 1 ={}", [], id="both switches"),
    pytest.param("1 toggle {} toggle 1 ={}", ["--collect-at-start=0"], id="toggles alone"),
    pytest.param("1 start {} stop 1 ={}", ["--instr-at-start=0"], id="told"),
])
def test_each_named_dump_is_a_case_whatever_ran_before_it(program, case, options):
    script = " ".join(case.format(trips, name) for trips, name in [(20, "a"), (30, "b"), (20, "c")])
    run = collect(program, "7", METADATA, *script.split(), "7", options=AUTO + options)
    cases = cases_of(run)
    assert [(name, work_in(case)) for name, case in cases.items()] == [
        ("a", work_instructions(20)), ("b", work_instructions(30)), ("c", work_instructions(20))]
    assert cases["a"]["stats"] == cases["c"]["stats"]
    assert cases["c"]["stats"]["l1i.misses"] > 0
    assert run.stats["instructions"] == sum(
        case["stats"]["instructions"] for case in cases.values())


def test_a_stop_and_a_start_within_a_case_leave_its_caches_warm(program):
    script = "stop zero start 20 stop =once start 20 stop 1 start 20 stop =twice"
    cases = cases_of(collect(program, *script.split(), options=AUTO))
    assert work_in(cases["twice"]) == 2 * work_in(cases["once"])
    assert cases["twice"]["stats"]["l1i.misses"] < 2 * cases["once"]["stats"]["l1i.misses"]


def test_a_stop_before_any_start_keeps_what_was_counted(program):
    cases = cases_of(collect(program, *"20 stop 1 start 300 =a".split(), options=AUTO))
    assert work_in(cases["a"]) == work_instructions(20) + work_instructions(300)


def test_dumps_with_one_name_add_up_over_threads_and_processes(program):
    script = "zero 20 =a thread 300 end =a fork 4000 =a 1 end"
    run = collect(program, *script.split(), options=AUTO)
    assert work_in(cases_of(run)["a"]) == sum(map(work_instructions, [20, 300, 4000]))
    assert run.stats == cases_of(run)["a"]["stats"]


def test_cases_chooses_among_the_dumps_and_changes_no_counts(program):
    script = "zero 20 =a[1] 300 =b[1] 4000 =b[2]".split()
    whole = cases_of(collect(program, *script, options=AUTO))
    part = collect(program, *script, options=[*AUTO, "--cases=b[1]"])
    assert cases_of(part) == {"b[1]": whole["b[1]"]}
    assert part.stats == whole["b[1]"]["stats"]
    assert "the first name was a[1]" in refusal("--cases=c*", program, *script)


def test_odd_names_stay_apart(program):
    names = [b"caf\xe9", b"caf\xe8", b"", b"x" * 4090 + b"a", b"x" * 4090 + b"b",
             b"x" * 5000 + b"a", b"x" * 5000 + b"b"]
    script = [word for i, name in enumerate(names) for word in (str(i + 1), b"=" + name)]
    cases = cases_of(collect(program, *script, options=AUTO))
    assert list(map(work_in, cases.values())) == [work_instructions(i + 1) for i in range(7)]
    assert all(0 < len(name.encode()) <= 4096 for name in cases)


@pytest.mark.parametrize("ending, code", [("crash", "signal"), ("fail", "exit_status")])
def test_a_failure_keeps_the_finished_cases_and_is_a_case_itself(program, ending, code):
    run = collect(program, "zero", "20", "=a", "300", ending, "=b", options=AUTO, status=1)
    cases = cases_of(run)
    assert list(cases) == ["a", "[unfinished]"]
    assert work_in(cases["a"]) == work_instructions(20)
    assert cases["[unfinished]"]["error"]["code"] == code
    assert "The last one measured was a." in cases["[unfinished]"]["error"]["detail"]


def test_without_a_case_the_run_fails(program):
    assert "ended no case" in refusal(program, METADATA, "20", "dump")
    assert "status 3" in refusal(program, METADATA, "fail")


def test_only_the_chosen_cases_count_toward_the_limit(program):
    script = [f"={i}" for i in range(8193)]
    assert "more than 8192 cases" in refusal(program, *script)
    assert list(cases_of(collect(program, *script, options=[*AUTO, "--cases=8192"]))) == ["8192"]


def test_codspeeds_fork_of_google_benchmark_is_not_driven(tmp_path):
    program = compile_guest("codspeed_fork.cc", tmp_path / "program")
    cases = cases_of(collect(program, options=AUTO))
    assert {name: work_in(case) for name, case in cases.items()} == {
        "main.cc::BM_work[100]": work_instructions(100)}
    assert collect(program).profile["looks_like_suite"] == "markers"


def test_codspeeds_variables_are_set_unless_the_user_set_them(program):
    run = collect("sh", "-c", f"env | grep ^CODSPEED; {program} =a", options=AUTO,
                  env={"PATH": os.environ["PATH"], "CODSPEED_ENV": "mine"})
    assert sorted(run.stdout.split()) == ["CODSPEED_CARGO_WORKSPACE_ROOT=", "CODSPEED_ENV=mine",
                                          "CODSPEED_RUNNER_MODE=instrumentation"]


def test_a_plain_run_looks_like_a_suite_only_if_a_dump_would_be_a_case(program):
    assert collect(program, "=a").profile["looks_like_suite"] == "markers"
    assert "looks_like_suite" not in collect(program, METADATA, "dump").profile


def test_the_gate_fails_the_case_that_got_slower_and_a_suite_that_crashed(tmp_path):
    with CheckedService() as service:
        repository = Repository.create(tmp_path / "repository", service)

        def push(trips, status):
            repository.commit(f"Make {trips} trips")
            compile_guest("two_cases.c", repository.folder / "marked", f"-DTRIPS={trips}")
            repository.fetchline("run", "--harness", "auto", "--benchmark", "m", "./marked")
            gate = repository.fetchline("gate", "--format", "json", status=status).stdout
            return {each["benchmark"]: each["verdict"] for each in json.loads(gate)["benchmarks"]}

        push(10_000, 0)
        repository.git("checkout", "-b", "topic")
        assert push(20_000, 3) == {"m/steady": "pass", "m/changing": "regression"}
        crashed = push(0, 1)
        assert (crashed["m/steady"], crashed["m/[unfinished]"]) == ("pass", "failed")


def test_a_baseline_is_profiled_again_when_instr_at_start_is_added_or_removed(tmp_path):
    """Without it, a plain run also counts the start of the process."""
    with CheckedService() as service:
        repository = Repository.create(tmp_path / "repository", service)
        compile_guest("two_cases.c", repository.folder / "marked")
        counts = []
        for flags in [], ["--instr-at-start", "0"], []:
            repository.commit(f"Run with {flags}")
            repository.fetchline("run", *flags, "./marked")
            gate = json.loads(repository.fetchline("gate", "--format", "json").stdout)
            counts += [(row["base"], row["head"]) for row in gate["benchmarks"][0]["checks"]
                       if row["rule"]["stat"] == "l1i.code_misses" and row["base"]]
        (marked, _), (whole, _) = counts
        assert counts == [(marked, marked), (whole, whole)] and whole > 2 * marked


def test_a_case_has_its_own_totals_for_hpctoolkit_and_cctlib(program, tmp_path):
    def export(name):
        subprocess.run([COLLECT, *AUTO, "--model=capacity", "--l1i-cap=4", "--case=b", "-q",
                        "--format", name, "-o", tmp_path / name, program,
                        *"zero 20 =a zero 30 =b".split()], check=True)
        return (tmp_path / name).read_bytes()

    stats = json.loads(export("json"))["stats"]
    totals = read_hpcrun(export("hpcrun")).totals
    assert totals["instructions"] > work_instructions(30) and totals.items() <= stats.items()
    rows = {row.get("Metric"): row for row in map(json.loads, export("cctlib").splitlines())}
    assert rows["EvictionPairs_L1i"]["TotalMisses"] == stats["capacity.l1i.evictions"] > 0
