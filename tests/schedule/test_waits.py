"""Under clock=virtual no thread waits in the kernel, and a program cannot tell."""

import subprocess

import pytest

from support.probe import collect

VIRTUAL = ["--clock=virtual"]
NATIVE_MICROSECONDS = "50000"
AN_HOUR = str(3600 * 10**6)  # which would outlast the tests, if it were waited for

# Each case's unit of time, and why its run may not repeat.
CASES = {
    "time_out": (str(1800 * 10**6), []),
    "interrupt": (AN_HOUR, []),
    "timers": (AN_HOUR, []),
    "transfer": (AN_HOUR, []),
    "serve": (AN_HOUR, []),
    "share": (AN_HOUR, []),
    "locks": (AN_HOUR, ["wait"]),  # outside a job, a stranger could hold the lock
    "futexes": (AN_HOUR, []),
    "spin": (AN_HOUR, []),
    "end": (AN_HOUR, []),
    "close": (AN_HOUR, []),
    "shut": (AN_HOUR, []),
    "sigio": (AN_HOUR, []),
    "odd_timers": (AN_HOUR, []),
}


@pytest.mark.parametrize("case", CASES)
def test_a_wait_ends_as_in_linux(built, tmp_path, case):
    unit, reasons = CASES[case]
    unit = NATIVE_MICROSECONDS if reasons else unit
    native = subprocess.run([built("waits"), case, NATIVE_MICROSECONDS], cwd=tmp_path, check=True,
                            capture_output=True, text=True).stdout
    runs = [collect(built("waits"), case, unit, options=[*VIRTUAL, f"--seed={seed}"], cwd=tmp_path)
            for seed in (0, 1, 2, 2)]
    assert native and [run.stdout for run in runs] == [native] * 4
    assert runs[0].profile["variation"] == reasons
    assert reasons or runs[2].repeatable() == runs[3].repeatable()


def test_time_jumps_to_each_deadline_in_turn(built):
    lines = collect(built("turns"), "sleep", options=VIRTUAL).stdout.splitlines()
    assert lines == [f"{name} after {days * 86400} s" for days, name in enumerate("fedcba", 1)]


def test_processes_share_the_time():
    script = "sleep 7200 & timeout 3600 sleep infinity; echo $? $(date +%s); wait; date +%s"
    run = collect("sh", "-c", script, options=VIRTUAL)
    assert run.stdout.split() == ["124", str(1893456000 + 3600), str(1893456000 + 7200)]
    assert run.profile["variation"] == []


def test_the_program_cannot_set_the_hosts_clock():
    """It names a clock that the kernel would refuse with EINVAL, even to root."""
    script = "import time; time.clock_settime(time.CLOCK_MONOTONIC, 1)"
    run = collect("/usr/bin/python3", "-S", "-c", script, options=[*VIRTUAL, "--process=none"],
                  status=1)
    assert "PermissionError" in run.stderr
