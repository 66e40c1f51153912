/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * switch.S passes between the probe's C code and translated code. Only one thread runs translated
 * code at a time, so all share these variables. They alone of the probe lie at addresses that
 * fit in 31 bits. Between two blocks, rcx is always spilled.
 */
#pragma once

/* Valgrind's cache of translations: sets of four pairs of a guest and a host address. */
#define FAST_CACHE_BITS 13
#define FAST_CACHE_SET_BITS 6

/* From the start of a translation to where it is entered. See translation.h. */
#define ENTRY_OFFSET 25

#ifndef __ASSEMBLER__
#include <stdint.h>

struct vectors;

extern uint64_t switch_spilled[16]; /* by the register's number */
extern uint64_t switch_flags;
extern uint64_t switch_target;      /* of an indirect jump that found no translation */
extern uint64_t switch_operand[2];  /* the flags and cs of popf or iret, or an alias's number */
extern uint64_t switch_old_stack;   /* the stack pointer as a block with a payload started */
extern uint32_t *switch_cursor;     /* where the next word of the stream goes */
extern uint32_t switch_blocks_left; /* of the slice */

/*
 * Runs translated code with these 16 registers, those `parts` of the vectors, and switch_flags, and
 * updates them all. Returns the exit that it left by, or NULL if switch_target is to be translated.
 */
const struct exit *switch_enter(const void *code, uint64_t *registers, struct vectors *vectors,
                                uint32_t parts);

/* A handler of signals, which clears the program's flags and goes on to the one in the variable. */
void switch_to_handler(int signal);
extern void (*switch_handler)(int signal);

/* Translated code jumps to the addresses that these hold. See exits.c. */
extern const void *const switch_to_leave, *const switch_to_search;
extern unsigned long *const switch_fast_cache;
#endif
