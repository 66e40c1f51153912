"""A program computes what it does natively, or is told why it cannot."""

import hashlib
import os
import random
import signal
import subprocess

import pytest

from support.drawn_instructions import HOST_FLAGS
from support.probe import EXIT, collect

HAS_V4 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= HOST_FLAGS
FLAGS = ["-frounding-math", "-lm"]


def assert_as_native(*command, options=(), **popen):
    native = subprocess.check_output(command, text=True, **popen)
    run = collect(*command, options=options, **popen)
    assert run.stdout == native != ""
    return run


def assert_v4_is_refused(*command):
    assert "cannot run isa=x86-64-v4" in collect(*command, options=["--isa=v4"], status=125).stderr


@pytest.mark.parametrize("scene", [
    "precision", "long_functions", "rounding", "interruptions", "traps", "edited_frame",
    "saved_state", "rare_jumps", "changing_code", "patched_file", "shared_file", "late_sharing",
    "dropped_patch", "rotation"])
@pytest.mark.parametrize("target", ["x86-64-v3", "native"])
def test_a_scene_prints_what_it_does_natively(guest, tmp_path, scene, target):
    assert_as_native(guest("processor.c", f"-march={target}", *FLAGS), scene, cwd=tmp_path)


@pytest.mark.parametrize("scene", [
    "far_call", "wild_jumps", "odd_prefixes", "alternate_stacks", "handler_masks", "suspension"])
def test_faults_and_signals_arrive_as_they_do_natively(guest, tmp_path, scene):
    assert_as_native(guest("signals.c"), scene, cwd=tmp_path)


def test_a_process_that_is_refused_its_own_thread_storage_has_a_warning(guest):
    [warning] = collect(guest("signals.c"), "fork_with_storage").profile["warnings"]
    assert "clone" in warning


def test_a_long_double_has_64_bits(guest):
    assert collect(guest("processor.c", "-march=native", *FLAGS), "precision").stdout == "64\n"


def test_avx512_is_shown_only_with_the_option_and_to_children_too(guest):
    command = ["sh", "-c", '"$0" shown; grep -c avx512bw /proc/cpuinfo; "$0" saved_state',
               guest("processor.c", "-march=x86-64-v3", *FLAGS)]
    assert collect(*command).stdout == "avx2 1 avx512 0 v4 0 xcr0 7\n0\n9\n"
    if not HAS_V4:
        return assert_v4_is_refused(*command)
    run = collect(*command, options=["--isa=v4"])
    assert run.stdout == "avx2 1 avx512 1 v4 1 xcr0 e7\n1\n9\n"
    assert run.profile["engine"]["cpu"] == "skylake-avx512"


@pytest.mark.parametrize("core, options", [("Haswell", []), ("SkylakeX", ["--isa=v4"])])
def test_openblas_picks_its_kernels_by_what_is_shown_and_gets_their_results(guest, core, options):
    program = guest("algebra.c", "-lopenblas")
    if options and not HAS_V4:
        return assert_v4_is_refused(program)
    native = subprocess.check_output([program], text=True, env={
        "OPENBLAS_CORETYPE": core, "OPENBLAS_NUM_THREADS": "1"})
    assert native.startswith(f"{core} 0 ")
    assert collect(program, options=options, env={}).stdout == native


def host_capabilities():
    """Makes OpenSSL use all that the host has, such as SHA and VAES, whatever cpuid shows."""
    text = subprocess.check_output(["openssl", "info", "-cpusettings"], text=True)
    return {**os.environ, "OPENSSL_ia32cap": text.split("=")[1].strip()}


@pytest.mark.parametrize("everything", [False, True], ids=["as shown", "all the host has"])
def test_openssl_gives_the_published_vectors_and_its_native_results(tmp_path, everything):
    data = random.Random(1).randbytes(100_000)
    (tmp_path / "data").write_bytes(data)
    key = bytes(range(32)).hex()
    script = f"""
        printf '\\0\\21\\42\\63\\104\\125\\146\\167\\210\\231\\252\\273\\314\\335\\356\\377' |
            openssl enc -aes-256-ecb -nopad -K {key} | od -An -tx1 | tr -d ' '
        for name in sha1 sha256 sha512 sha3-256; do openssl dgst -r -$name data; done
        for name in aes-256-ctr chacha20; do
            openssl enc -$name -K {key} -iv {key[:32]} -in data | cksum
        done
        openssl mac -cipher aes-256-gcm -macopt hexkey:{key} -macopt hexiv:{key[:24]} -in data GMAC
        openssl mac -macopt hexkey:{key} -in data Poly1305"""
    run = assert_as_native("sh", "-ec", script, cwd=tmp_path, options=["--process=openssl"],
                           env=host_capabilities() if everything else None)
    # The first is the example of FIPS 197, appendix C.3.
    assert [line.split()[0] for line in run.stdout.splitlines()[:5]] == [
        "8ea2b7ca516745bfeafc49904b496089",
        *(hashlib.new(name, data).hexdigest() for name in ("sha1", "sha256", "sha512", "sha3_256"))]


def last_line(run):
    return run.stderr.splitlines()[-1]


@pytest.mark.parametrize("flag, instruction, message", [
    ("avx512vl", "vpaddd %ymm16, %ymm1, %ymm2", "an AVX-512 instruction (vpaddd, of"),
    ("avx512bw", "kshiftlq $1, %k1, %k2", "an AVX-512 instruction (kshiftlq, of"),
    ("avx512er", "vexp2pd %zmm1, %zmm2", "an AVX-512 instruction (vexp2pd, of"),
    ("avx512_fp16", "vaddph %zmm0, %zmm1, %zmm2", "an AVX-512 instruction (vaddph, of"),
    ("sha_ni", "sha256rnds2 %xmm1, %xmm2", "(sha256rnds2, of the set SHA)"),
    ("gfni", "gf2p8mulb %xmm1, %xmm2", "(gf2p8mulb, of the set GFNI)"),
    ("vaes", "vaesenc %ymm0, %ymm1, %ymm2", "(vaesenc, of the set VAES)"),
    ("avx_vnni", "{vex} vpdpbusd %ymm0, %ymm1, %ymm2", "(vpdpbusd, of the set AVX_VNNI)"),
    ("xop", "vpperm %xmm0, %xmm1, %xmm2, %xmm3", "(vpperm, of the set XOP)"),
    ("avx", "vmovq %xmm13, %xmm5", "(vmovq, of the set AVX)"),
])
def test_an_instruction_runs_if_the_host_has_it_and_is_named_if_not(run_assembly, flag, instruction,
                                                                    message):
    has_it = flag in HOST_FLAGS
    run = run_assembly(f"{instruction}\n{EXIT}", status=0 if has_it else -signal.SIGILL)
    assert run.stats["instructions"] == (4 if has_it else 1)
    assert has_it or message in last_line(run) and "-march=x86-64-v3" in last_line(run)


@pytest.mark.parametrize("instructions, message", [
    ("tilezero %tmm0", "cannot run AMX"),
    ("mov $1, %eax; int $0x80", "a 32-bit system call"),
    ("pushfq; orl $0x100, (%rsp); popfq", "turns on single-stepping"),
    ("pushq $0x23; push $_start; lretq", "a far or 16-bit jump"),
    ("mov $1, %ecx; xgetbv", "a register that cpuid does not show"),
    # These start as AVX-512 instructions do, but no processor has them.
    (".byte 0x62, 0, 0, 0, 0, 0", "(bytes 62 00 00 00 00 00 b8 3c) that is invalid"),
    (".byte 0x62, 0xf1, 0x78, 0x08, 0x58, 0xc1", "(bytes 62 f1 78 08 58 c1 b8 3c) that is invalid"),
    (".byte 0xc5, 0xf8, 0x41, 0x00", "(bytes c5 f8 41 00 b8 3c 00 00) that is invalid"),
])
def test_what_runs_on_no_host_is_refused_with_the_reason(run_assembly, instructions, message):
    assert message in last_line(run_assembly(f"{instructions}\n{EXIT}", status=-signal.SIGILL))


def test_instructions_that_would_show_the_host_give_the_same_on_every_one(run_assembly):
    run_assembly("""
        mov $7, %ebx; rdpid %rbx; mov $7, %ecx; rdtscp; add %ecx, %ebx
        mov $-1, %rax; rdrand %ax; adc $0, %ebx; sar $16, %rax; sub %eax, %ebx
        xbegin 1f; add $100, %ebx; 1: add %eax, %ebx
        mov %ebx, %edi; mov $60, %eax; syscall""", status=2)


def test_alignment_checks_do_not_trip_on_the_checks_of_writable_code(run_assembly):
    """Java's virtual machine turns them on for a moment, to see which processor it has."""
    run_assembly(f"pushfq; orl $1 << 18, (%rsp); popfq\n{4 * 'nop; jmp 1f; 1: '}{EXIT}", "-Wl,-N")


def test_a_refusal_that_the_program_recovers_from_is_a_warning(run_assembly):
    run = run_assembly(f"""
        mov $13, %eax; mov $4, %edi; lea action(%rip), %rsi; mov $8, %r10d; syscall
        mov $20, %eax; int $0x80
        handler: {EXIT}
        action: .quad handler, 0x04000000, handler, 0""")
    [warning] = run.profile["warnings"]
    assert "a 32-bit system call" in warning


def test_a_block_that_rewrites_itself_is_counted_as_it_ran(run_assembly):
    """The store turns two one-byte instructions into one of two bytes."""
    run = run_assembly(f"movb $0x66, 1f(%rip); 1: nop; nop\n{EXIT}", "-Wl,-N")
    assert run.stats["instructions"] == 1 + 1 + 3
