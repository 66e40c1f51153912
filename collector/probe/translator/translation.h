/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block's translation runs the block's own instructions on the host, in the host's own registers.
 * It adds only the code that counts the slice down, writes the block's id, and finds the next
 * translation. Valgrind asks for translations and keeps them, but makes none.
 */
#pragma once

#include "collector/probe/translator/exits.h"

/* Where an instruction's code ends, and which registers are spilled wherever that code can fault.
 */
struct place {
    UShort end;
    UShort spilled;
} __attribute__((packed));

/* The code that is entered follows this. */
struct translation {
    UChar slice_over[EXIT_BYTES];
    UShort places;          /* the offset of a struct place for each instruction */
    UChar breakpoint_bytes; /* a thread that has just stopped here enters this much later */
} __attribute__((packed));

/*
 * Valgrind finds what to discard in a list for each range of addresses, which keeps the entries of
 * discarded translations. Code that is rewritten again and again would make its list ever longer.
 * So a translation that checks its code has a number, and with it a second, made-up address to be
 * discarded by. Those take turns among all the lists.
 */
static inline Addr translation_alias(UInt number)
{
    enum {
        BITS_OF_A_RANGE = 13
    };
    return 1ULL << 62 | (Addr)number << BITS_OF_A_RANGE;
}
