"""A profile says why its run may not repeat."""

import pytest

from support.probe import EXIT, assemble, collect

BUFFER = "lea -256(%rsp), %rsi; mov %rsi, %rdi"
READINGS = {
    "rdtsc": "rdtsc",
    "rdtscp": "rdtscp",
    "clock_gettime": f"{BUFFER}; xor %edi, %edi; mov $228, %eax; syscall",
    "gettimeofday": f"{BUFFER}; xor %esi, %esi; mov $96, %eax; syscall",
    "time": f"{BUFFER}; mov $201, %eax; syscall",
    "times": f"{BUFFER}; mov $100, %eax; syscall",
    "getrusage": f"{BUFFER}; xor %edi, %edi; mov $98, %eax; syscall",
}


@pytest.mark.parametrize("reading", READINGS)
def test_a_clock_is_a_reason_unless_it_is_virtual(tmp_path, reading):
    program = assemble(f"{READINGS[reading]}\n{EXIT}", tmp_path / "program")
    assert collect(program).profile["variation"] == ["clock"]
    assert collect(program, options=["--clock=virtual"]).profile["variation"] == []


@pytest.mark.parametrize("command, reasons", [
    (["/bin/true"], []),  # the dynamic loader runs rdtsc
    (["env", "/bin/true"], []),  # an exec is still one process
    (["sh", "-c", "/bin/true; /bin/true"], ["processes"]),
    (["sh", "-c", "date; /bin/true"], ["processes", "clock"]),
])
def test_the_reasons_of_ordinary_commands(command, reasons):
    assert collect(*command).profile["variation"] == reasons


def test_a_process_that_is_left_out_does_not_add_its_clock():
    run = collect("sh", "-c", "date; /bin/true", options=["--process=true"])
    assert run.profile["variation"] == ["processes"]


def test_the_summary_names_a_second_thread(tmp_path):
    clone = "mov $0x10f00, %edi; lea -4096(%rsp), %rsi; mov $56, %eax; syscall"
    program = assemble(f"{clone}\n{EXIT}", tmp_path / "program")
    assert collect(program).profile["variation"] == ["threads"]
    report = collect(program, options=["--format=text", "--output=-"]).stdout
    assert "may vary between runs, because the program had several threads." in report
    assert "profile it with `clock=virtual`.\n" in report
