/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/plan.h"

#include "collector/probe/translator/rewritable.h"

enum {
    OPCODE_INT = 0xcd,
    OLD_SYSTEM_CALL = 0x80,
};

/* Like the processor, it touches the next page only if it must. False if that is not code. */
static bool fetch(Addr address, struct x86_instruction *instruction)
{
    SizeT room = VG_PGROUNDUP(address + 1) - address;
    if (room > X86_LONGEST) {
        __builtin_memcpy(instruction->bytes, (const void *)address, X86_LONGEST + 1);
    } else {
        VG_(memset)(instruction->bytes, 0, X86_LONGEST);
        VG_(memcpy)(instruction->bytes, (const void *)address, room);
    }
    x86_decode(instruction);
    if (instruction->length <= room)
        return true;

    const NSegment *following = VG_(am_find_nsegment)(address + room);
    if (!following || !following->hasX)
        return false;
    VG_(memcpy)(instruction->bytes, (const void *)address, X86_LONGEST);
    x86_decode(instruction);
    return true;
}

/* As <valgrind/valgrind.h> makes it: four rotations of rdi, and an exchange of rbx with itself. */
static bool is_client_request(Addr address, const struct x86_instruction *instruction)
{
    static const UChar request[] = {0x48, 0xc1, 0xc7, 3,    0x48, 0xc1, 0xc7, 13,   0x48, 0xc1,
                                    0xc7, 61,   0x48, 0xc1, 0xc7, 51,   0x48, 0x87, 0xdb};
    Addr start = address + instruction->length - sizeof request;
    return instruction->opcode == 0x87 && guest_readable(start, sizeof request) &&
           VG_(memcmp)((const void *)start, request, sizeof request) == 0;
}

/* For what the opcode alone does not show. */
static enum opcode_form exact_form(Addr address, const struct x86_instruction *instruction)
{
    enum opcode_form form = instruction->form;
    if (form == FORM_PLAIN)
        return is_client_request(address, instruction) ? FORM_CLIENT_REQUEST : form;
    if (form == FORM_TRAP && instruction->map == MAP_ONE_BYTE &&
        instruction->opcode == OPCODE_INT && (UChar)instruction->immediate == OLD_SYSTEM_CALL)
        return FORM_REFUSED;
    /* Intel's processors and AMD's disagree about jumps with 16-bit operands. */
    if (form >= FORM_BRANCH && form <= FORM_RETURN && instruction->narrow)
        return FORM_REFUSED;
    return form == FORM_IRET && !(instruction->rex & REX_W) ? FORM_REFUSED : form;
}

/* For an instruction that has the stack pointer as an operand: add, sub and lea. */
static bool add_constant_step(const struct x86_instruction *instruction, Long *delta)
{
    if (instruction->map != MAP_ONE_BYTE || !(instruction->rex & REX_W))
        return false;
    if (instruction->opcode == 0x81 || instruction->opcode == 0x83) {
        bool adds = instruction->reg == 0;
        *delta += adds ? instruction->immediate : -instruction->immediate;
        return adds || instruction->reg == 5;
    }
    *delta += instruction->displacement;
    return instruction->opcode == 0x8d && instruction->base == RSP &&
           instruction->index == NO_REGISTER && !instruction->short_address;
}

/* Adds the instruction's effect on the stack pointer to `delta`. False if that is no constant. */
static bool add_stack_delta(const struct x86_instruction *instruction, Long *delta)
{
    if (x86_writes(instruction, RSP))
        return add_constant_step(instruction, delta);
    Int width = instruction->narrow ? 2 : 8;
    switch (instruction->form) {
    case FORM_PUSH:
    case FORM_CALL:
    case FORM_CALL_INDIRECT:
        *delta -= width;
        return true;
    case FORM_POP:
    case FORM_POPF:
    case FORM_RETURN:
        *delta += width + (UShort)instruction->immediate;
        return true;
    default:
        return instruction->form != FORM_MOVE_STACK && instruction->form != FORM_IRET;
    }
}

static enum block_end find_end(enum opcode_form last)
{
    switch (last) {
    case FORM_BRANCH:
    case FORM_LOOP:
    case FORM_JUMP:
    case FORM_XBEGIN:
        return BLOCK_BRANCH;
    case FORM_JUMP_INDIRECT:
    case FORM_IRET:
        return BLOCK_JUMP;
    case FORM_CALL:
    case FORM_CALL_INDIRECT:
        return BLOCK_CALL;
    case FORM_RETURN:
        return BLOCK_RETURN;
    default:
        return BLOCK_FALLS;
    }
}

void plan_block(struct plan *plan, Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    struct block *block = &plan->block;
    enum opcode_form form = FORM_PLAIN;
    Long delta = 0;
    block->address = plan->next = address;
    block->count = 0;
    block->dynamic_stack = false;
    while (form < FORM_BRANCH && block->count < BLOCK_MOST_INSTRUCTIONS &&
           plan->next <= segment->end) {
        struct x86_instruction *instruction = &plan->instructions[block->count];
        if (!fetch(plan->next, instruction))
            break;
        form = instruction->form = exact_form(plan->next, instruction);
        block->lengths[block->count++] = instruction->length;
        block->dynamic_stack |= !add_stack_delta(instruction, &delta);
        plan->next += instruction->length;
    }

    block->end = find_end(form);
    block->dynamic_stack |= delta != (Int)delta;
    block->stack_delta = block->dynamic_stack ? 0 : delta;
    plan->rewritable = rewritable_segment(segment) || plan->next > segment->end + 1;
}
