/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives blocks their ids, and tells the collector what each is and where its code comes from. */
#pragma once

#include "collector/probe/link/channel.h"

/* Well within what the stream allows, so that a block's translation fits Valgrind's buffer. */
enum {
    BLOCK_MOST_INSTRUCTIONS = 51
};

/* A straight run of instructions, which is left only at its end, or by a fault. */
struct block {
    Addr address;
    int32_t stack_delta;
    uint8_t end; /* enum block_end */
    bool dynamic_stack;
    uint8_t count;
    uint8_t lengths[BLOCK_MOST_INSTRUCTIONS];
};

void block_ids_init(void);

/* A block that is translated again unchanged keeps its id. */
uint32_t block_ids_assign(const struct block *block);

/* The last block of the latest slice, or NULL if it has run none. */
const struct block *block_ids_last(void);

/* That block was left early, so the stream keeps only this many of its instructions. */
void block_ids_cut_last(UInt count);

/* The range no longer holds what it did. */
void block_ids_forget_mappings(Addr start, SizeT length);

/* The range may be written from now on: discards the translations that took it to be fixed. */
void block_ids_distrust(Addr start, SizeT length);
