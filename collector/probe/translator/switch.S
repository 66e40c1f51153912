/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/switch.h"

/* The direction, and the check of alignment. */
#define FLAGS_THAT_HARM_C 0x40400

#define SPILLED(number) switch_spilled + 8 * number

    .macro variable name, bytes
    .globl \name
\name: .zero \bytes
    .endm

    .section .low, "aw"
    .balign 64
    variable switch_cursor, 8
    variable switch_blocks_left, 8
    variable switch_old_stack, 8
    variable switch_spilled, 128
    variable switch_flags, 8
    variable switch_target, 8
    variable switch_operand, 16
    variable switch_handler, 8
host_stack: .zero 8
registers: .zero 8
way_out: .zero 8

    .globl switch_to_leave, switch_to_search, switch_fast_cache
switch_to_leave: .quad leave
switch_to_search: .quad search
switch_fast_cache: .quad vgPlain_tt_fast
usual_mxcsr: .long 0x1f80

/* Applies a macro to each register but rcx, with its offset among the 16. */
    .macro each_register action
    .set offset, 0
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    .ifnc \name, rcx
    \action %\name, offset
    .endif
    .set offset, offset + 8
    .endr
    .endm

    .macro load name, place
    mov \place(%rcx), \name
    .endm

    .macro store name, place
    mov \name, \place(%rcx)
    .endm

/* The stack holds the parts, which are none on a host without xsave, and then the address. */
    .macro vectors newer, older
    mov (%rsp), %eax
    mov 8(%rsp), %rcx
    xor %edx, %edx
    test %eax, %eax
    jz 8f
    \newer (%rcx)
    jmp 9f
8:  \older (%rcx)
9:
    .endm

    .text
    .globl switch_enter
switch_enter:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    push %rdx
    push %rcx
    mov %rsp, host_stack
    vectors xrstor64, fxrstor64
    mov %rsi, registers
    mov %rdi, way_out
    mov 8(%rsi), %rcx
    mov %rcx, SPILLED(1)
    mov %rsi, %rcx
    pushq switch_flags
    popfq
    each_register load
    jmp *way_out

/*
 * An indirect jump did not find rcx first in its set of the cache, whose address is in rdx. Both are
 * spilled, and the flags are saved. A pair that is found changes places with the one before it.
 */
search:
    .irp way, 16, 32, 48
    cmp \way(%rdx), %rcx
    jne 1f
    lea \way(%rdx), %rdx
    jmp found
1:
    .endr
    mov %rcx, switch_target
    xor %ecx, %ecx
    add $127, %al
    sahf
    mov SPILLED(0), %rax
    mov SPILLED(2), %rdx
    jmp leave
found:
    mov %rbx, SPILLED(3)
    mov -16(%rdx), %rbx
    mov %rbx, (%rdx)
    mov %rcx, -16(%rdx)
    mov 8(%rdx), %rcx
    mov -8(%rdx), %rbx
    mov %rbx, 8(%rdx)
    mov %rcx, -8(%rdx)
    add $ENTRY_OFFSET, %rcx
    add $127, %al
    sahf
    mov SPILLED(0), %rax
    mov SPILLED(2), %rdx
    mov SPILLED(3), %rbx
    jmp *%rcx

/* rcx holds what switch_enter() returns. */
leave:
    mov %rcx, way_out
    mov registers, %rcx
    each_register store
    mov SPILLED(1), %rax
    mov %rax, 8(%rcx)
    mov host_stack, %rsp
    pushfq
    popq switch_flags
    testl $FLAGS_THAT_HARM_C, switch_flags
    jz 1f
    push $0
    popfq
1:
    vectors xsave64, fxsave64
    /* C code needs its own rounding and masks, and is slow while the upper halves are in use. */
    ldmxcsr usual_mxcsr
    testb $4, (%rsp)
    jz 1f
    vzeroupper
1:  add $16, %rsp
    mov way_out, %rax
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret

/* Linux leaves the check of alignment on for a handler. */
    .globl switch_to_handler
switch_to_handler:
    push $0
    popfq
    jmp *switch_handler

    .section .note.GNU-stack, "", @progbits
