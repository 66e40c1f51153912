/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's registers between slices. Valgrind holds the general ones. The flags, and all x87,
 * vector and mask state, are kept here as the host saved them. The bases of fs and gs stay in the
 * host's own thread, since Valgrind uses neither.
 */
#pragma once

#include "collector/probe/valgrind/syscall.h"

enum {
    FLAG_CARRY = 1,
    FLAG_TRAP = 0x100, /* it would stop in the code that the translator adds */
    FLAG_DIRECTION = 0x400,
    FLAGS_ARITHMETIC = 0x8d5,
    FLAGS_OF_PROGRAM = FLAGS_ARITHMETIC | FLAG_DIRECTION | 0x244000, /* with ID, AC and NT */

    USER_CODE_SEGMENT = 0x33,
    USER_STACK_SEGMENT = 0x2b,
};

/* The area of xsave, as large as it is on any host with AVX-512. */
struct vectors {
    _Alignas(64) UShort x87_control;
    UChar x87_rest[22];
    UInt mxcsr, mxcsr_mask;
    UChar x87_and_sse[432];
    /* Linux describes the area here, in a signal's frame. */
    struct {
        UInt magic, bytes_with_end;
        ULong parts;
        UInt bytes, unused[7];
    } description;
    ULong parts_in_use;
    ULong header_rest[7];
    UChar extended[2112];
};

struct registers {
    struct vectors vectors;
    ULong flags;
};

struct registers *registers_of(ThreadId tid);

/* The first thread has no parent. */
void registers_make_thread(ThreadId parent, ThreadId child);

/* The thread itself must call this before it runs any of the program. */
void registers_prepare_thread(ThreadId tid);

/* To and from a signal's frame, whose `fpstate` must have room for a word after the vectors. */
void registers_to_context(ThreadId tid, struct vki_sigcontext *context);
void registers_from_context(ThreadId tid, const struct vki_sigcontext *context);

/* As a process or a signal's handler starts. */
void registers_clear_vectors(ThreadId tid);

syscall_filter registers_before_syscall;
