/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a block: where it ends, what it does to the stack pointer, and whether it can change. */
#pragma once

#include "collector/probe/link/block_ids.h"
#include "collector/probe/translator/x86.h"

struct plan {
    struct block block; /* empty if its first instruction runs on into memory that is not code */
    Addr next;          /* the address after it */
    bool rewritable;    /* its bytes may change with no system call to tell of it */
    struct x86_instruction instructions[BLOCK_MOST_INSTRUCTIONS];
};

void plan_block(struct plan *plan, Addr address);
