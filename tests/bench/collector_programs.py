"""Programs beyond the standard workloads: other real ones, and some made to be hard."""

import random
import subprocess
from pathlib import Path

from support.tree import WORKLOADS
from support.workloads import Workload, cc1_path

PERL = ('my %h; for my $i (1..250000) { $h{sprintf("%x", $i * 2654435761 % 65521)} .= "a" }'
        'print scalar(grep { /^[a-f].*\\d$/ } sort keys %h)')
SQL = ("with recursive n(i) as (select 1 union all select i+1 from n where i<{rows}) "
       "select count(distinct printf('%x', i*2654435761%65521)) from n")

EXIT = "mov $60, %eax\nxor %edi, %edi\nsyscall\n"


def other_workloads(scratch: Path) -> list[Workload]:
    """Real programs that were not looked at while the analyser was tuned."""
    (scratch / "some").write_bytes(cc1_path().read_bytes()[4_000_000:6_000_000])
    numbers = random.Random(1)
    (scratch / "lines").write_text("".join(f"{numbers.random()}\n" for _ in range(400_000)))
    return [
        Workload("perl", ["/usr/bin/perl", "-e", PERL]),
        Workload("xz", ["/usr/bin/xz", "-T1", "-6", "-c", "some"], scratch),
        Workload("sort", ["/usr/bin/sort", "--parallel=1", "-n", "lines"], scratch),
        Workload("objdump", ["/usr/bin/objdump", "-d", "/usr/bin/sqlite3", "/usr/bin/gzip"]),
        Workload("clang", ["/usr/bin/clang", "-O2", "-S", "-o", "-", "compile.c"]),
    ]


def compilers(scratch: Path) -> list[Workload]:
    """One C++ file, compiled by GCC and by Clang."""
    source = str(scratch / "compile.ii")
    subprocess.run(["g++", "-E", WORKLOADS / "compile.cc", "-o", source], check=True)
    cc1plus = str(cc1_path().with_name("cc1plus"))
    return [Workload("cc1plus", [cc1plus, "-quiet", "-fpreprocessed", "-O1", source, "-o", "-"]),
            Workload("clang++", ["/usr/bin/clang++", "-O1", "-S", "-o", "-", "compile.cc"])]


def assemble(name: str, body: str, scratch: Path) -> Workload:
    source = scratch / f"{name}.s"
    source.write_text(f".globl _start\n_start:\n{body}{EXIT}")
    subprocess.run(["gcc", "-static", "-nostdlib", "-o", scratch / name, source], check=True)
    return Workload(name, [str(scratch / name)])


def large_code(scratch: Path, megabytes: int) -> Workload:
    """Blocks of 50 bytes and 7 instructions, all run three times."""
    block = ".rept 6\nlea 0x1234(%rax,%rbx), %rax\n.endr\n.byte 0xeb, 0\n"
    return assemble(f"code-{megabytes}MB",
                    f"mov $3, %r15\n1:\n.rept {megabytes * 20_000}\n{block}.endr\n"
                    "dec %r15\njnz 1b\n", scratch)


def random_branches(scratch: Path, trips: int) -> Workload:
    """2,048 branches in a row, each on a fresh bit from a xorshift generator."""
    draw = "".join(f"mov %rax, %rdx\n{shift}, %rdx\nxor %rdx, %rax\n"
                   for shift in ("shl $13", "shr $7", "shl $17"))
    branches = "".join(f"test ${1 << bit}, %eax\njz 2f\nadd %rax, %rbx\nxor %rbx, %rcx\n2:\n"
                       for bit in range(16))
    return assemble(f"random-{trips}",
                    f"mov $88172645, %rax\nmov ${trips}, %r15\n1:\n.rept 128\n{draw}{branches}"
                    ".endr\ndec %r15\njnz 1b\n", scratch)


def rewritten_code(scratch: Path, rewrites: int) -> Workload:
    """A function of eight instructions that gets other lengths before each call."""
    page = ("xor %edi, %edi\nmov $4096, %esi\nmov $7, %edx\nmov $0x22, %r10\nmov $-1, %r8\n"
            "xor %r9, %r9\nmov $9, %eax\nsyscall\nmov %rax, %rbx\n")
    nops = "".join(f"test ${1 << bit}, %r15\njz 2f\nmovb $0x66, (%rdi)\ninc %rdi\n2:\n"
                   "movb $0x90, (%rdi)\ninc %rdi\n" for bit in range(7))
    return assemble(f"rewritten-{rewrites}",
                    f"{page}mov ${rewrites}, %r15\n1:\nmov %rbx, %rdi\n{nops}movb $0xc3, (%rdi)\n"
                    "call *%rbx\ndec %r15\njnz 1b\n", scratch)


def hard_workloads(scratch: Path) -> list[Workload]:
    """Each is followed by ten times as much of the same work."""
    def query(_: Path, rows: int) -> Workload:
        return Workload(f"sqlite3-{rows}", ["/usr/bin/sqlite3", ":memory:", SQL.format(rows=rows)])

    cases = [(large_code, 5), (random_branches, 10_000), (rewritten_code, 15_000), (query, 50_000)]
    return [make(scratch, size * times) for make, size in cases for times in (1, 10)]
