"""The probe's translator against the real processor."""

import re
import subprocess

import pytest

from support import drawn_instructions
from support.drawn_instructions import BETWEEN_REPORTS, HOST_FLAGS, draw, drawn_program, faulted
from support.native_oracle import Expected, single_step
from support.probe import EXIT, assemble, collect
from support.random_instructions import random_instructions

# Far code reaches its data through a borrowed register, and writable code is checked as it runs.
PLACES = {"low": [], "far": ["-Wl,-Ttext-segment=0x300000000"], "writable": ["-Wl,-N"]}

# An instruction of each set, by the set's flag in /proc/cpuinfo.
SAMPLES = {
    "fpu": "fyl2x", "mmx": "emms", "sse2": "paddq", "ssse3": "pshufb", "sse4_2": "pcmpistri",
    "sse4a": "insertq", "aes": "aesenc", "sha_ni": "sha256rnds2", "gfni": "gf2p8affineqb",
    "bmi2": "rorx", "adx": "adox", "f16c": "vcvtps2ph", "fma": "vfmadd231pd", "avx2": "vpgatherdd",
    "avx512f": "vpternlogd", "avx512bw": "kshiftlq", "avx512dq": "vpmullq", "avx512cd": "vplzcntd",
    "avx512vbmi": "vpermb", "avx512_vbmi2": "vpcompressb", "avx512ifma": "vpmadd52luq",
    "avx512_bf16": "vdpbf16ps", "avx512_fp16": "vaddph", "avx512_vp2intersect": "vp2intersectd",
    "xop": "vpperm", "fma4": "vfmaddps",
}


def run_both_ways(program, tmp_path, report_bytes):
    """Returns the native output, once each of its reports has been seen to be the collector's."""
    native = subprocess.check_output([program])
    collect("sh", "-c", 'exec "$0" > "$1"', program, tmp_path / "output",
            options=["--process=program"])
    ours = (tmp_path / "output").read_bytes()
    for number, at in enumerate(range(0, len(native), report_bytes)):
        report, expected = (output[at:at + report_bytes] for output in (ours, native))
        differences = [(i, report[i:i + 8].hex(), expected[i:i + 8].hex())
                       for i in range(0, report_bytes, 8) if report != expected
                       and report[i:i + 8] != expected[i:i + 8]]
        assert not differences, f"in report {number}"
    assert len(ours) == len(native)
    return native


def labels(program, prefix):
    table = subprocess.check_output(["nm", program], text=True)
    return {int(number): int(address, 16)
            for address, number in re.findall(rf"^(\w+) t {prefix}(\d+)$", table, re.MULTILINE)}


@pytest.fixture
def drawer(guest):
    return guest("draw.c", "-lZydis")


@pytest.mark.parametrize("seed, place", enumerate(PLACES))
def test_instructions_of_every_set_leave_what_they_do_natively(drawer, tmp_path, seed, place):
    drawn = draw(drawer, seed)
    drawn = drawn[:len(drawn) // BETWEEN_REPORTS * BETWEEN_REPORTS]
    program = assemble(drawn_program(drawn, seed), tmp_path / "program", *PLACES[place])
    native = run_both_ways(program, tmp_path, drawn_instructions.REPORT_BYTES)

    # What the host has really ran, and what it lacks raised SIGILL on both sides.
    illegal, addresses = faulted(native), labels(program, "drawn")
    ran = {one.name for number, one in enumerate(drawn) if addresses[number] not in illegal}
    sampled = {flag for flag, name in SAMPLES.items() if any(one.name == name for one in drawn)}
    assert len(sampled) >= len(SAMPLES) - 1 and len({one.set for one in drawn}) > 130
    assert {flag for flag in sampled if SAMPLES[flag] in ran} == HOST_FLAGS & sampled


def test_instructions_of_every_set_count_as_they_do_single_stepped(drawer, guest, tmp_path):
    drawn = draw(drawer, 7)
    drawn = list({one.name: one for one in drawn}.values())
    program = assemble(drawn_program(drawn, 7, reports=False), tmp_path / "program")
    lengths = {address: len(drawn[number].code)
               for number, address in labels(program, "drawn").items()}
    expected = Expected(single_step(guest("step.c"), program, lengths),
                        {"l1i": (1024, 2), "l2": (4096, 4), "l3": (16384, 4)},
                        {"l1i": 40, "l2": 300, "l3": 1000, "itlb": 3})

    profile = collect(program, options=[
        "--l1i=1024,2", "--l2=4096,4", "--l3=16384,4",
        "--l1i-cap=40", "--l2-cap=300", "--l3-cap=1000", "--itlb-cap=3"]).profile
    assert {name: profile["stats"][name] for name in expected.stats} == expected.stats
    assert profile["reuse"] == expected.reuse


@pytest.mark.parametrize("seed, place", enumerate(PLACES))
def test_flags_and_registers_last_through_jumps_calls_and_retried_faults(tmp_path, seed, place):
    program = assemble(random_instructions(seed, 8000), tmp_path / "program", *PLACES[place])
    report_bytes = 384 + 2 * 256
    assert len(run_both_ways(program, tmp_path, report_bytes)) == 1000 * report_bytes


def test_the_profile_says_how_many_blocks_were_translated(run_assembly):
    profile = run_assembly(7 * "add $1, %ebx; jmp 1f; 1:\n" + EXIT).profile
    assert profile["usage"]["translated_blocks"] == {"direct": 8, "valgrind": 0}
    # The gate must not trust a baseline from when Valgrind translated some.
    assert profile["model"]["version"] >= 3
