"""Programs of instructions from every set that Zydis knows, as guests/probe/draw.c makes them up.

A program prints all its registers and its memory as it goes. When an instruction faults, as each
does that the host lacks, a handler notes the signal's frame and goes on after it.
"""

import random
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

from support.probe import EXIT

HOST_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
GENERAL = [f"%r{name}" for name in ("ax", "cx", "dx", "bx", "bp", "si", "di", *range(8, 16))]
WIDE = "avx512bw" in HOST_FLAGS
VECTORS = [f"%zmm{i}" for i in range(32)] if WIDE else [f"%ymm{i}" for i in range(16)]
MASKS = [f"%k{i}" for i in range(8 * WIDE)]
MOVE = "vmovdqu64" if WIDE else "vmovdqu"
SEGMENT_BASES = {"fs": 0x1000, "gs": 0x2000}
BETWEEN_REPORTS = 4

# A report has the general registers and flags, fxsave's area, the vectors and masks, the memory,
# and the faults since the last report: for each its signal, code, address and general registers.
FAULT_BYTES = 24 + 18 * 8
FAULTS_AT = 128 + 512 + 32 * 64 + 64 + 1024
REPORT_BYTES = FAULTS_AT + BETWEEN_REPORTS * FAULT_BYTES


class Drawn(NamedTuple):
    set: str
    name: str
    code: bytes
    relative_at: int
    operands: list


def draw(program, seed, tries=1_500_000):
    lines = subprocess.check_output([program, str(seed), str(tries)], text=True).splitlines()
    drawn = [Drawn(kind, name, bytes.fromhex(code), int(offset), [o.split(",") for o in operands])
             for kind, name, code, offset, *operands in map(str.split, lines)]
    random.Random(seed).shuffle(drawn)
    return drawn


def point_to_memory(chance, segment, base, index, scale, displacement):
    """Sets the operand's registers. Most addresses are aligned, and a few are not mapped."""
    offset = chance.choice([64 * chance.randrange(4)] * 12 + [chance.randrange(256), 1 << 24])
    offset -= SEGMENT_BASES.get(segment, 0)
    if base in ("rip", "eip"):
        return [], offset
    steps = chance.randrange(8) if index.startswith("r") else 0
    lines = [f"movabs $memory + {offset - int(displacement) - steps * int(scale)}, %{base}"]
    if index.startswith("r"):
        lines.append(f"mov ${steps}, %{index}")
    elif index != "-" and (WIDE or int(index[3:]) < 16):
        lines.append(f"{MOVE} small(%rip), {VECTORS[int(index[3:])]}")
    return lines, offset


def assembly_of(chance, number, drawn):
    # Some instructions reach as far as a register says: strings, bit tests and xlat.
    far = drawn.name.startswith(("bt", "xlat", "movdir64", "enqcmd")) or drawn.name[:-1] in (
        "movs", "cmps", "scas", "lods", "stos")
    lines = [f"mov ${chance.randrange(32)}, {name}" for name in GENERAL if far]
    offset = 0
    for operand in drawn.operands:
        setup, offset = point_to_memory(chance, *operand)
        lines += setup
    code = [f".byte {byte}" for byte in drawn.code]
    if drawn.relative_at:
        code[drawn.relative_at:drawn.relative_at + 4] = [f".long memory + {offset} - after{number}"]
    return [f"movl $after{number} - _start, resume(%rip)", *lines,
            f"drawn{number}: {'; '.join(code)}", f"after{number}:"]


def refresh(chance):
    """New values, since random arithmetic soon leaves only zeros and NaNs."""
    def pool():
        return f"pool + {8 * chance.randrange(1024)}(%rip)"

    masks = chance.choice([0x1f80] * 7 + [chance.randrange(64) << 7])
    mxcsr = masks | chance.randrange(8) << 13 | chance.choice([0, 0, 0x40])
    control = chance.choice([0, 2, 3, 3]) << 8 | chance.randrange(4) << 10 | 0x7f
    return ["fninit", *(f"{chance.choice(['fldl', 'fildl', 'fldt'])} {pool()}" for _ in range(6)),
            f"movl ${control}, word(%rip); fldcw word(%rip)",
            f"movl ${mxcsr}, word(%rip); ldmxcsr word(%rip)",
            *(f"{MOVE} {pool()}, {name}" for name in chance.sample(VECTORS, 8)),
            *(f"kmovq {pool()}, {name}" for name in MASKS[chance.randrange(2)::2]),
            *(f"mov {pool()}, {name}" for name in chance.sample(GENERAL, 5))]


def pool_value(chance):
    number = chance.choice([chance.uniform(-100, 100), chance.random() * 1e-39])
    return chance.choice([chance.randbytes(8), struct.pack("d", number),
                          struct.pack("2f", number, chance.gauss(0, 3)),
                          struct.pack("q", chance.randrange(70))])


def drawn_program(instructions, seed, reports=True):
    chance = random.Random(seed)
    lines = []
    for number, drawn in enumerate(instructions):
        if reports and number % BETWEEN_REPORTS == 0:
            lines += refresh(chance)
        lines += assembly_of(chance, number, drawn)
        if chance.random() < 0.2:
            lines.append("jmp 1f; 1:")
        if reports and (number + 1) % BETWEEN_REPORTS == 0:
            lines.append("call report")
    pool = b"".join(pool_value(chance) for _ in range(1024 + 8 + 128))
    return FRAME.format(
        body="\n".join(lines), exit=EXIT, report_bytes=REPORT_BYTES, fault_bytes=FAULT_BYTES,
        fault_room=BETWEEN_REPORTS * FAULT_BYTES, keep_faults=int(reports), **SEGMENT_BASES,
        pool=",".join(map(str, pool[1024:])), memory=",".join(map(str, pool[:1024])),
        save="\n".join([*(f"mov {name}, log + {8 * i}(%rip)" for i, name in enumerate(GENERAL)),
                        *(f"{MOVE} {name}, vectors + {64 * i}(%rip)"
                          for i, name in enumerate(VECTORS)),
                        *(f"kmovq {name}, masks + {8 * i}(%rip)" for i, name in enumerate(MASKS))]))


def faulted(output):
    """The addresses of the instructions that raised SIGILL, in a program's reports."""
    entries = (struct.unpack_from("3q", output, at + FAULTS_AT + i * FAULT_BYTES)
               for at in range(0, len(output), REPORT_BYTES) for i in range(BETWEEN_REPORTS))
    return {address for number, _, address in entries if number == 4}


FRAME = """
    lea stack(%rip), %rsp
    mov $158, %eax; mov $0x1002, %edi; mov ${fs}, %esi; syscall
    mov $158, %eax; mov $0x1001, %edi; mov ${gs}, %esi; syscall
    .irp signal, 4, 7, 8, 11
    mov $13, %eax; mov $\\signal, %edi; lea action(%rip), %rsi; xor %edx, %edx; mov $8, %r10d
    syscall
    .endr
    mov $0, %r11d
    {body}
    {exit}
handler:
    .if {keep_faults}
    mov next_fault(%rip), %rax
    addq ${fault_bytes}, next_fault(%rip)
    mov %rdi, (%rax)
    mov 8(%rsi), %ecx; mov %rcx, 8(%rax)
    mov 16(%rsi), %rcx; mov %rcx, 16(%rax)
    lea 24(%rax), %rdi; lea 40(%rdx), %rsi; mov $18, %ecx; rep movsq
    btrq $16, -8(%rdi)  # the flag that resumes from a debugger's breakpoint
    .endif
    lea _start(%rip), %rax; mov resume(%rip), %ecx; add %rcx, %rax; mov %rax, 168(%rdx)
    ret
restore: mov $15, %eax; syscall
report:
    {save}
    pushfq; popq log + 120(%rip)
    # It also holds the addresses of the last x87 instruction and its operand.
    fxsave64 x87(%rip); movw $0, x87 + 6(%rip); movq $0, x87 + 8(%rip); movq $0, x87 + 16(%rip)
    mov $1, %eax; mov $1, %edi; lea log(%rip), %rsi; mov ${report_bytes}, %edx; syscall
    cld; lea faults(%rip), %rdi; mov %rdi, next_fault(%rip)
    xor %eax, %eax; mov ${fault_room}, %ecx; rep stosb
    mov $0, %r11d
    ret
.data
action: .quad handler, 0x04000004, restore, 0
next_fault: .quad faults
resume: .long 0
word: .long 0
.balign 64
small: .quad 3, 0, 7, 1, 12, 5, 2, 9
pool: .byte {pool}
.skip 16384
.balign 64
stack: .skip 4096
log: .skip 128
x87: .skip 512
vectors: .skip 32 * 64
masks: .skip 64
memory: .byte {memory}
faults: .skip {fault_room} + 4096
"""
