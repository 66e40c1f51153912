/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Copies one of the program's instructions to another address. Each function takes the address of
 * the instruction that followed it, which an operand may be relative to.
 */
#pragma once

#include "collector/probe/translator/emit.h"

/* Returns a bit for each register that is spilled while the copy runs, and may fault. */
UInt copy_instruction(struct code *code, const struct x86_instruction *instruction, Addr next);

/* Loads the value of its `rm` operand into rcx, which must be spilled. */
void copy_operand_to_rcx(struct code *code, const struct x86_instruction *instruction, Addr next);
