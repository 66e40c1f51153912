"""Unedited Criterion programs: one with known counts, and the suite of the crate half."""

import json
import os
import re
import shutil

import pytest

from support.criterion import Crates
from support.history import Repository
from support.openapi import CheckedService
from support.probe import collect

AUTO = ["--harness", "auto"]
TIMED = 640  # the instructions of timed_code, which are also its bytes
LONG_NAME = "names/" + "x" * 94 + "..."
LOOPS = ["iter", "large_drop", "batched/PerIteration", "batched_ref/PerIteration",
         "batched/NumIterations(4)", "batched_ref/NumIterations(4)", "custom",
         "custom_without_timer", "reads_the_clock", "thread", "async", "async_batched"]


@pytest.fixture(scope="module")
def crates(tmp_path_factory):
    return Crates(tmp_path_factory.mktemp("criterion"))


@pytest.fixture(scope="module")
def program(crates):
    return crates.program("cases", "cases")


def measure(program, *options, args=(), **more):
    suite = collect(program, *args, options=[*AUTO, *options], **more).profile["suite"]
    assert suite["harness"] == "criterion"
    return {case["name"]: case for case in suite["cases"]}


@pytest.fixture(scope="module")
def cases(program):
    return measure(program)


def functions(case):
    return {row["name"]: row["stats"] for row in case["functions"]}


def timed_calls(case):
    assert "untimed_code" not in functions(case)
    return functions(case)["timed_code"]["instructions"] / TIMED


def test_every_case_has_the_name_that_criterion_prints(cases):
    assert list(cases) == [
        *(f"loops/{name}" for name in LOOPS), "names/a+b (é) [1]", "names/twice", "names/twice #2",
        "names/two\nlines", LONG_NAME, LONG_NAME + " #2", "sized/1", "sized/3"]


def check_loops(program):
    found = measure(program, "--cases", "loops/*")
    assert {name: timed_calls(case) for name, case in found.items()} == {
        f"loops/{name}": 10 for name in LOOPS}
    for name in set(found) - {"loops/thread", "loops/reads_the_clock"}:
        stats = found[name]["stats"]
        assert TIMED < stats["cold_iteration.instructions"] < 1.25 * TIMED
        assert stats["cold_iteration.l1i.misses"] >= TIMED / 64
        assert functions(found[name])["timed_code"]["l1i.misses"] == TIMED / 64


def test_each_kind_of_loop_counts_what_criterion_would_time(crates, program):
    check_loops(program)
    check_loops(crates.program("cases", "v0", "-Csymbol-mangling-version=v0"))


def test_a_timer_that_lto_inlined_is_followed_unless_no_function_of_it_is_left(crates):
    """Rust 1.95 leaves Timespec::now(), and 1.63 does not."""
    program = crates.program("cases", "lto", "-Clto=thin", "-Cdebuginfo=0")
    if re.search(rb"(8Timespec|7Instant)3now", program.read_bytes()):
        check_loops(program)
    else:
        [case] = measure(program, "--cases", "loops/iter", status=1).values()
        assert "without LTO" in case["error"]["detail"]


@pytest.mark.parametrize("iterations", [1, 2, 1000])
def test_iterations_are_as_many_as_asked_whatever_the_flags_say(program, iterations):
    found = measure(program, "--iterations", str(iterations),
                    args=["--bench", "--profile-time", "60", "sized"])
    assert {name: timed_calls(case) for name, case in found.items()} == {
        "sized/1": iterations, "sized/3": 3 * iterations}
    assert found["sized/1"]["stats"]["iterations"] == iterations


@pytest.mark.parametrize("pattern, args, names", [
    ("names/a+b (é) [1]", [], ["names/a+b (é) [1]"]),
    ("names/twice", [], ["names/twice", "names/twice #2"]),
    ("@(lines|*/iter)", [], ["loops/iter", "names/two\nlines"]),
    ("*/3", ["--sample-size", "20", "sized"], ["sized/3"])])
def test_a_filter_changes_no_case(program, cases, pattern, args, names):
    found = measure(program, "--cases", pattern, args=args)
    assert {name: case["stats"] for name, case in found.items()} == {
        name: cases[name]["stats"] for name in names}


def test_a_case_that_panics_or_crashes_fails_alone(program):
    found = {name.removeprefix("faults/"): case for name, case in measure(
        program, "--cases", "faults/*", env={**os.environ, "FAULTS": "1"}, status=1).items()}
    assert [timed_calls(found.pop(name)) for name in ("first", "last")] == [10, 10]
    expected = {"in_set_up": "no input", "in_loop": "wrong answer", "in_loop #2": "was not run",
                "afterwards": "SIGABRT", "two_loops": "more than one timed loop"}
    assert list(found) == list(expected)
    for name, words in expected.items():
        assert words in found[name]["error"]["detail"]


def test_no_file_is_written(program, tmp_path):
    assert list(measure(program, "--cases", "sized/1", cwd=tmp_path)) == ["sized/1"]
    assert list(tmp_path.iterdir()) == []


def test_a_pattern_that_matches_nothing_suggests_a_case(program):
    assert "sized/3" in collect(program, options=[*AUTO, "--cases", "size/3"], status=125).stderr


def test_a_plain_run_looks_like_a_suite(program):
    assert collect(program, "--test", "sized").profile["looks_like_suite"] == "criterion"


def keep_narrowing_of_doubles_a_function(crates):
    """A report names functions of the machine code, and half 2 would inline this one."""
    for file in crates.folder.glob("half/src/binary16/*.rs"):
        file.write_text(re.sub(r"#\[inline\](\n.*fn f64_to_f16_fallback)", r"#[inline(never)]\1",
                               file.read_text()))


def slow_down_narrowing_of_doubles(crates):
    # From half 2 on, these are const functions, which cannot hold the loop below.
    for file in crates.folder.glob("half/src/**/*.rs"):
        file.write_text(re.sub(r"const (fn (f64_to_f16_fallback|from_f64_const))", r"\1",
                               file.read_text()))
    [file] = [file for file in crates.folder.glob("half/src/binary16/*.rs")
              if "fn f64_to_f16_fallback" in file.read_text()]
    file.write_text(re.sub(r"fn f64_to_f16_fallback.*", r"""\g<0>
        for _ in 0..200 { unsafe { core::ptr::read_volatile(&value) }; }""",
                           file.read_text()))


def test_the_gate_fails_the_cases_that_use_a_slower_function_and_names_it(crates, tmp_path):
    keep_narrowing_of_doubles_a_function(crates)
    with CheckedService() as service:
        repository = Repository.create(tmp_path / "repository", service)

        def push():
            repository.commit("Work")
            shutil.copy(crates.program("convert", "convert"), repository.folder)
            job = repository.fetchline("run", "--harness", "auto", "--benchmark", "half",
                                       "./convert").stdout.strip()
            service.wait(job)
            return service.profile(job)["suite"]["cases"]

        base = push()
        assert len(base) > 40 and push() == base
        repository.git("checkout", "-b", "slow", "main")
        slow_down_narrowing_of_doubles(crates)
        push()
        gate = json.loads(repository.fetchline("gate", "--format", "json", status=3).stdout)
        assert {each["benchmark"]: each["verdict"] for each in gate["benchmarks"]} == {
            "half/" + case["name"]: "regression" if re.search(
                r"\b(f16::from_f64|HalfFloatSliceExt::convert_from_f64)", case["name"]) else "pass"
            for case in base}
        report = repository.fetchline("gate", status=3).stdout
        assert re.match(r"Fetchline: regression in .* more cases, instructions \+", report)
        assert re.search(r"What to change\n\.+\n\n- .*f64_to_f16_fallback", report), report
