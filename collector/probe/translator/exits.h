/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a translation is left: for the next one, or for the probe's C code. rcx must be spilled. */
#pragma once

#include "collector/probe/translator/emit.h"

enum exit_reason {
    /*
     * It becomes a jump to the address's translation, once there is one. If `detail` is not 0, a
     * conditional jump to this exit ends that many bytes before it.
     */
    EXIT_JUMP,
    EXIT_SLICE_OVER,
    EXIT_BREAKPOINT,
    EXIT_UNFETCHABLE,
    EXIT_REWRITTEN, /* `detail` instructions of the block had run */
    EXIT_AFTER,     /* plus the enum opcode_form of an instruction that is left to emulate.c */
};

struct exit {
    Long address : 48; /* where the program goes on */
    ULong reason : 8;
    ULong detail : 8;
} __attribute__((packed));

enum {
    EXIT_CODE_BYTES = 14, /* the struct follows them */
    EXIT_BYTES = EXIT_CODE_BYTES + sizeof(struct exit),
};

void exits_emit(struct code *code, struct exit exit);

/* To the address in rcx. */
void exits_emit_indirect(struct code *code);

/* Must come between any discarding of translations and the next indirect jump. */
void exits_prepare_cache(void);
