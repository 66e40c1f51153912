"""Calls that wait, calls that Valgrind lacks, and the warnings about those that still differ."""

import json
import signal
import subprocess

import pytest

from support.probe import COLLECT, DEADLINE_SECONDS, EXIT, assemble, collect, compile_guest


@pytest.fixture(scope="module")
def waits(tmp_path_factory):
    return compile_guest("waits.c", tmp_path_factory.mktemp("waits") / "waits")


@pytest.mark.parametrize("use", ["ring", "lock", "exit", "recent", "spawn"])
def test_calls_end_as_natively(waits, tmp_path, use):
    assert subprocess.check_output([waits, use], cwd=tmp_path, text=True) == "done\n"
    run = collect(waits, use, cwd=tmp_path)
    assert run.stdout == "done\n"
    assert all("io_uring" in each for each in run.profile["warnings"])  # a host may forbid it


def test_each_tick_of_a_timer_advances_virtual_time(waits):
    assert collect(waits, "ticks", options=["--clock=virtual"]).stdout == "10 ms a tick\ndone\n"


@pytest.mark.parametrize("use", ["in-ring", "in-vfork", "ignoring"])
def test_sigterm_ends_a_program_that_waits_and_leaves_a_profile(waits, tmp_path, use):
    with subprocess.Popen([COLLECT, "-q", "-o", tmp_path / "profile", waits, use],
                          stdout=subprocess.PIPE, text=True) as collector:
        assert collector.stdout.readline() == "waiting\n"
        collector.terminate()
        try:
            assert collector.wait(DEADLINE_SECONDS) == -signal.SIGTERM
        finally:
            collector.kill()
    assert json.loads((tmp_path / "profile").read_text())["stats"]["instructions"] > 0


def call(number, first=0, second=0):
    return f"mov ${number}, %eax; mov ${first}, %rdi; mov ${second}, %rsi; syscall; "


@pytest.mark.parametrize("calls, warning", [
    (call(323) * 2, "userfaultfd (323) failed with ENOSYS"),
    (call(435), "clone3 (435) failed with ENOSYS"),
    (call(334) * 2, "rseq (334) failed with ENOSYS"),
    (call(62, 0x7fffffff, 64), "kill (62) failed"),
    (call(25, 0x400000), "mremap (25) failed"),
    (call(57) + "test %eax, %eax; jnz 1f; " + call(56, 0x111) + "1: xor %edx, %edx; "
     + "xor %r10d, %r10d; " + call(61, -1), "Unsupported clone() flags")])
def test_a_call_that_linux_would_have_made_is_in_the_warnings(tmp_path, calls, warning):
    run = collect(assemble(calls + EXIT, tmp_path / "program"))
    assert [warning in each for each in run.profile["warnings"]] == [True]


@pytest.mark.parametrize("use, warning", [
    ("vfork", "A child of vfork"), ("memfd", "The system call execveat"),
    ("files", "The program could not change its hard limit")])
def test_a_difference_is_in_the_summary(waits, use, warning):
    done = subprocess.run([COLLECT, waits, use], capture_output=True, text=True)
    assert f"\nWarning: {warning}" in done.stderr


def test_a_child_that_reports_its_own_failure_is_no_warning():
    assert collect("/bin/sh", "-c", "/no/such/program; true").profile["warnings"] == []


def test_a_missing_call_is_named_when_the_program_then_fails(tmp_path):
    run = collect(assemble(call(323) + call(60, 1), tmp_path / "program"), status=1)
    assert "exited with status 1. The system call userfaultfd" in run.stderr


def test_what_libc_tries_and_does_without_is_no_warning():
    script = "import os, threading; threading.Thread().start(); os.system('true')"
    assert collect("/usr/bin/python3", "-S", "-c", script).profile["warnings"] == []
