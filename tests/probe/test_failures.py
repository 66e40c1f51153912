"""Every failure says what happened, and what to do."""

import os
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from support.probe import EXIT, collect, compile_guest


@pytest.fixture
def program(guest):
    return guest("crashes.c")


def assert_says(run, *parts):
    message = run.stderr.splitlines()[-1]
    assert message.startswith("fetchline-collect: ")
    for part in parts:
        assert part in message


def test_an_instruction_that_the_host_lacks_is_named_when_a_child_ran_it(program):
    run = collect("sh", "-c", '"$0" xeon_phi || exit 3', program, status=3)
    assert_says(run, "an AVX-512 instruction (vexp2pd", "in xeon_phi", "-march=x86-64-v3")
    assert run.instructions("xeon_phi") == 1


def test_a_program_that_is_marked_as_needing_avx512_is_told_the_flag(guest):
    run = collect(guest("crashes.c", "-Wl,-z,x86-64-v4"), status=127)
    assert_says(run, "isa=x86-64-v4", "-march=x86-64-v3")


def test_another_unknown_instruction_is_shown_by_its_bytes(program):
    run = collect(program, "invalid_opcode", status=-signal.SIGILL)
    assert_says(run, "invalid_opcode", "bytes 0f 04 90 90")


def test_ud2_is_a_crash_and_the_engine_adds_no_noise(program, tmp_path):
    run = collect(program, "trap", status=-signal.SIGILL, cwd=tmp_path)
    assert_says(run, "killed by SIGILL", "in trap")
    assert "AVX" not in run.stderr and len(run.stderr.splitlines()) == 1
    assert os.listdir(tmp_path) == []


def test_a_kill_from_outside_says_where_it_may_have_come_from():
    run = collect("sh", "-c", "(kill -KILL $$); :", status=-signal.SIGKILL)
    assert_says(run, "SIGKILL", "the host ran out of memory")


def test_a_stack_overflow_is_named(program):
    assert_says(collect(program, "overflow", status=-signal.SIGSEGV), "SIGSEGV", "stack overflowed")


def test_a_system_call_that_the_engine_lacks_is_named_if_the_program_fails(program):
    assert_says(collect(program, "unknown_system_call", status=1), "status 1", "userfaultfd")


def test_a_program_with_a_sanitizer_is_told_to_build_without(guest):
    run = collect(guest("crashes.c", "-fsanitize=address"), "trap", status=1)
    assert_says(run, "build without -fsanitize")


def link_with_library(folder, name, version=None):
    script = folder / "versions"
    script.write_text(f"{version or ''} {{ global: plugin; local: *; }};")
    library = compile_guest("plugin.c", folder / name, "-shared", "-fPIC", f"-Wl,-soname,{name}",
                            f"-Wl,--version-script={script}")
    program = folder / "program"
    subprocess.run(["gcc", "-x", "c", "-", "-x", "none", library, "-o", program], check=True,
                   input=b"void plugin(long); int main(void) { plugin(1); }")
    library.unlink()
    return program


def test_a_missing_library_is_named_with_how_to_bundle_it(tmp_path):
    run = collect(link_with_library(tmp_path, "libabsent.so.3"), status=127)
    assert_says(run, "library libabsent.so.3", "bundle", "LD_LIBRARY_PATH")


def test_a_newer_glibc_is_named(tmp_path):
    run = collect(link_with_library(tmp_path, "libm.so.6", "GLIBC_2.999"), status=1)
    assert_says(run, "needs GLIBC_2.999", "bundle")


def test_a_library_of_another_version_is_named(tmp_path):
    run = collect(link_with_library(tmp_path, "libz.so.1", "ZLIB_99"), status=1)
    assert_says(run, "libz.so.1", "ZLIB_99", "bundle")


def test_a_missing_loader_is_named(guest):
    run = collect(guest("crashes.c", "-Wl,--dynamic-linker=/lib/ld-other.so.1"), status=127)
    assert_says(run, "/lib/ld-other.so.1", "bundle")


def test_a_loader_can_be_the_command(program, tmp_path):
    for name in ("ld-linux-x86-64.so.2", "libc.so.6"):
        shutil.copy(Path("/lib/x86_64-linux-gnu") / name, tmp_path)
    run = collect("./ld-linux-x86-64.so.2", "--library-path", ".", program, "trap",
                  status=-signal.SIGILL, cwd=tmp_path)
    assert run.instructions("trap") == 1


def elf_header(kind, machine):
    return struct.pack("<16sHH44x", b"\x7fELF\x02\x01\x01", kind, machine)


@pytest.mark.parametrize("contents, mode, status, message", [
    (None, 0, 127, "There is no file"),
    (b"#!/bin/sh\n", 0o644, 126, "chmod +x"),
    (b"", 0o755, 126, "neither an ELF program nor a script"),
    (elf_header(kind=2, machine=183), 0o755, 126, "not built for x86-64"),
    (elf_header(kind=1, machine=62), 0o755, 126, "not a linked program"),
    (elf_header(kind=2, machine=62)[:30], 0o755, 126, "is truncated"),
    (Path("/bin/true").read_bytes()[:100], 0o755, 126, "could not load"),
    (elf_header(kind=3, machine=62), 0o755, 126, "is a shared library"),
    (b"#! /no/such/shell -e\n", 0o755, 126, 'the interpreter "/no/such/shell"'),
    (b"#!/bin/sh\r\ntrue\r\n", 0o755, 126, "Windows line endings"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_run_is_refused(tmp_path, contents, mode, status, message):
    if contents is not None:
        (tmp_path / "file").write_bytes(contents)
        (tmp_path / "file").chmod(mode)
    run = collect(tmp_path / "file", status=status)
    assert_says(run, message)
    assert run.profile == {}


def test_a_program_that_writes_over_the_ring_gets_no_profile(program):
    run = collect(program, "scribble", status=125)
    assert_says(run, "stray writes")
    assert run.profile == {}


def test_an_engine_that_gives_up_is_quoted(program):
    assert_says(collect(program, "share_memory_with_a_child", status=1),
                "Valgrind could not go on", "Unsupported clone() flags: 0x111")


@pytest.mark.parametrize("scene", ["starve_the_engine", "starve_the_next_image"])
def test_an_engine_that_runs_out_of_memory_says_so(program, scene):
    assert_says(collect(program, scene, status=1), "Valgrind ran out of memory")


def test_more_than_two_thousand_processes_at_once_are_refused(run_assembly):
    """Each holds the output pipe open, so the test would hang if one were left."""
    run = run_assembly(f"""
           mov $2000, %ebx
        1: mov $57, %eax; syscall; test %eax, %eax; jz 2f
           dec %ebx; jnz 1b
        2: mov $34, %eax; syscall
        {EXIT}""", status=125)
    assert_says(run, "more than 2000 processes")
    assert run.profile == {}
