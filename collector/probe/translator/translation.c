/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/translation.h"

#include "collector/probe/link/stops.h"
#include "collector/probe/translator/copy.h"
#include "collector/probe/translator/plan.h"
#include "collector/probe/translator/switch.h"

_Static_assert(sizeof(struct translation) == ENTRY_OFFSET, "switch.S must know where to enter");

enum {
    MOST_BYTES_PER_INSTRUCTION = 400,
    WORD_BYTES = sizeof(uint32_t),
    UD2 = 0x0b0f,
};

struct writer {
    struct code code;
    UChar *start;
    const struct plan *plan;
    struct place places[BLOCK_MOST_INSTRUCTIONS];
    UChar *if_rewritten[BLOCK_MOST_INSTRUCTIONS]; /* the branch of a check before it, or NULL */
};

static UInt alias_number; /* of the last translation that has an alias */
static bool has_alias;    /* the one that was made last */

static void end_place(struct writer *writer, UInt index, UInt spilled)
{
    writer->places[index] = (struct place){writer->code.next - writer->start, spilled};
}

/* The one conditional jump that reads no flags does it. */
static void count_slice_down(struct writer *writer)
{
    struct code *code = &writer->code;
    emit_narrow(code, OPCODE_LOAD, RCX, in_variable(&switch_blocks_left));
    emit_number(code, 0xe3, 1); /* jrcxz */
    emit_number(code, writer->start - (code->next + 1), 1);
    emit_narrow(code, OPCODE_ADDRESS, RCX, at(RCX, -1));
    emit_narrow(code, OPCODE_STORE, RCX, in_variable(&switch_blocks_left));
}

static void store_word(struct code *code, UInt index, uint32_t word)
{
    emit_narrow(code, 0xc7, 0, at(RCX, index * WORD_BYTES));
    emit_number(code, word, WORD_BYTES);
}

/* It comes before the block runs. If an instruction then faults, the stream is corrected. */
static void write_id(struct code *code, const struct block *block, uint32_t id)
{
    UInt words = block->dynamic_stack ? BLOCK_MAX_WORDS : 1;
    emit_wide(code, OPCODE_LOAD, RCX, in_variable(&switch_cursor));
    for (UInt i = 0; i < words; i++)
        store_word(code, i, i == 0 ? id : STREAM_PAYLOAD);
    emit_wide(code, OPCODE_ADDRESS, RCX, at(RCX, words * WORD_BYTES));
    emit_wide(code, OPCODE_STORE, RCX, in_variable(&switch_cursor));
    if (block->dynamic_stack)
        emit_wide(code, OPCODE_STORE, RSP, in_variable(&switch_old_stack));
}

static void write_payload(struct writer *writer)
{
    struct code *code = &writer->code;
    if (!writer->plan->block.dynamic_stack)
        return;
    emit_spill(code, RDX);
    emit_spill(code, RBX);
    emit_save_flags(code);
    emit_wide(code, OPCODE_LOAD, RBX, in_variable(&switch_cursor));
    emit_wide(code, OPCODE_LOAD, RDX, in_register(RSP));
    emit_wide(code, 0x2b, RDX, in_variable(&switch_old_stack)); /* sub */
    emit_narrow(code, 0x09, RDX, at(RBX, -2 * WORD_BYTES));     /* or */
    emit_wide(code, 0xc1, 5, in_register(RDX));                 /* shr */
    emit_number(code, STREAM_PAYLOAD_BITS, 1);
    emit_narrow(code, 0x09, RDX, at(RBX, -WORD_BYTES));
    emit_restore_flags(code);
    emit_reload(code, RBX);
    emit_reload(code, RDX);
}

/* Code is not written through the stack pointer, even where the stack holds some. */
static bool may_rewrite(const struct plan *plan, const struct x86_instruction *instruction)
{
    return plan->rewritable && instruction->traits & STORES && instruction->base != RSP;
}

/*
 * Compares memory with the instructions from `first` on, as far as one that may rewrite those after
 * it. rcx must be spilled.
 */
static void check_code(struct writer *writer, UInt first, Addr address)
{
    const struct plan *plan = writer->plan;
    struct code *code = &writer->code;
    UChar expected[(BLOCK_MOST_INSTRUCTIONS + 2) * X86_LONGEST];
    struct code copy = {expected};
    for (UInt i = first; i < plan->block.count; i++) {
        emit_bytes(&copy, plan->instructions[i].bytes, plan->instructions[i].length);
        if (may_rewrite(plan, &plan->instructions[i]))
            break;
    }

    UInt length = copy.next - expected;
    UChar *branches[sizeof expected / WORD_BYTES + 2 * WORD_BYTES];
    UInt count = 0;
    emit_save_flags(code);
    emit_set_register(code, RCX, address);
    for (UInt offset = 0, step; offset < length; offset += step) {
        /* The program may have turned on the check of alignment. */
        bool whole = (address + offset) % WORD_BYTES == 0 && offset + WORD_BYTES <= length;
        step = whole ? WORD_BYTES : 1;
        if (offset > 0)
            branches[count++] = emit_branch(code, CONDITION_NOT_EQUAL, 4);
        emit_narrow(code, whole ? 0x81 : 0x80, 7, at(RCX, offset)); /* cmp */
        emit_bytes(code, expected + offset, step);
    }
    while (count > 0)
        emit_land(code, branches[--count], 4);
    writer->if_rewritten[first] = emit_branch(code, CONDITION_NOT_EQUAL, 4);
    emit_restore_flags(code);
}

static void leave_if_rewritten(struct writer *writer)
{
    const struct block *block = &writer->plan->block;
    Addr address = block->address;
    for (UInt i = 0; i < block->count; address += block->lengths[i++]) {
        if (!writer->if_rewritten[i])
            continue;
        emit_land(&writer->code, writer->if_rewritten[i], 4);
        emit_restore_flags(&writer->code);
        emit_narrow(&writer->code, 0xc7, 0, in_variable(&switch_operand[0])); /* mov */
        emit_number(&writer->code, alias_number, WORD_BYTES);
        exits_emit(&writer->code, (struct exit){address, EXIT_REWRITTEN, i});
    }
}

static void jump_to(struct code *code, Addr target)
{
    exits_emit(code, (struct exit){target, EXIT_JUMP, 0});
}

/* rax must be spilled, unless the value fits in 32 bits. */
static void push_constant(struct code *code, Addr value)
{
    if (fits_32_bits(value)) {
        emit_number(code, 0x68, 1);
        emit_number(code, value, 4);
        return;
    }
    emit_set_register(code, RAX, value);
    emit_number(code, 0x50 | RAX, 1);
    emit_reload(code, RAX);
}

static void load_from_stack(struct code *code, UInt index, const void *variable)
{
    emit_wide(code, OPCODE_LOAD, RCX, at(RSP, index * sizeof(Addr)));
    emit_wide(code, OPCODE_STORE, RCX, in_variable(variable));
}

/* What an instruction that ends a block does before it leaves. Returns the spilled registers. */
static UInt run_last(struct code *code, const struct x86_instruction *last, Addr next)
{
    bool calls = last->form == FORM_CALL || last->form == FORM_CALL_INDIRECT;
    bool borrows_rax = calls && !fits_32_bits(next);
    if (borrows_rax)
        emit_spill(code, RAX); /* before anything that may fault */
    if (last->form == FORM_JUMP_INDIRECT || last->form == FORM_CALL_INDIRECT)
        copy_operand_to_rcx(code, last, next);
    if (calls)
        push_constant(code, next);

    if (last->form == FORM_RETURN || last->form == FORM_POPF) {
        emit_number(code, 0x66, last->narrow);
        emit_number(code, 0x58 | RCX, 1); /* pop */
    }
    if (last->form == FORM_RETURN && last->immediate)
        emit_wide(code, OPCODE_ADDRESS, RSP, at(RSP, (UShort)last->immediate));
    if (last->form == FORM_POPF)
        emit_wide(code, OPCODE_STORE, RCX, in_variable(&switch_operand[0]));

    if (last->form == FORM_IRET) {
        load_from_stack(code, 0, &switch_target);
        load_from_stack(code, 1, &switch_operand[1]);
        load_from_stack(code, 2, &switch_operand[0]);
        emit_wide(code, OPCODE_LOAD, RSP, at(RSP, 3 * sizeof(Addr)));
    }
    if (last->form == FORM_INVALID)
        emit_number(code, UD2, 2);
    return 1 << RCX | borrows_rax << RAX;
}

static void branch(struct code *code, const struct x86_instruction *last, Addr next)
{
    /* The likelier way takes one jump, and the other two. Only branches backwards are likely. */
    Addr target = next + last->immediate;
    bool back = target < next;
    UChar *other = emit_branch(code, (last->opcode & 15) ^ !back, 4);
    jump_to(code, back ? next : target);
    emit_land(code, other, 4);
    exits_emit(code, (struct exit){back ? target : next, EXIT_JUMP, code->next - other});
}

/* It may change rcx, which is then spilled again. */
static void loop(struct code *code, const struct x86_instruction *last, Addr next)
{
    emit_bytes(code, last->bytes, last->length);
    UChar *taken = code->next;
    emit_spill(code, RCX);
    jump_to(code, next);
    emit_land(code, taken, 1);
    emit_spill(code, RCX);
    jump_to(code, next + last->immediate);
}

/* What emulate.c needs: the operand and its size, or else the length for finding the start. */
static UInt find_detail(const struct x86_instruction *last)
{
    if (last->form == FORM_RANDOM || last->form == FORM_RDPID)
        return last->rm | (last->narrow ? 2 : last->rex & REX_W ? 8 : 4) << 4;
    return last->length | last->narrow << 4;
}

static void leave_block(struct code *code, const struct x86_instruction *last, Addr next)
{
    switch (last->form) {
    case FORM_BRANCH:
        branch(code, last, next);
        break;
    case FORM_LOOP:
        loop(code, last, next);
        break;
    case FORM_JUMP:
    case FORM_CALL:
        jump_to(code, next + last->immediate);
        break;
    case FORM_JUMP_INDIRECT:
    case FORM_CALL_INDIRECT:
    case FORM_RETURN:
        exits_emit_indirect(code);
        break;
    case FORM_XBEGIN: /* every transaction aborts at once, as where Intel has turned them off */
        emit_set_register(code, RAX, 0);
        jump_to(code, next + last->immediate);
        break;
    default:
        if (last->form >= FORM_REFUSED)
            exits_emit(code, (struct exit){next, EXIT_AFTER + last->form, find_detail(last)});
        else
            jump_to(code, next);
    }
}

/* With REX.B, what looks like `pause` is an exchange on some processors. */
static bool is_copied(enum opcode_form form)
{
    return form < FORM_BRANCH || form == FORM_TRAP || form == FORM_PAUSE;
}

static void write_instructions(struct writer *writer)
{
    const struct plan *plan = writer->plan;
    struct code *code = &writer->code;
    const struct x86_instruction *instruction = plan->instructions;
    Addr next = plan->block.address;
    for (UInt i = 0; i < plan->block.count; i++) {
        if (i > 0 && may_rewrite(plan, instruction)) {
            emit_spill(code, RCX);
            check_code(writer, i, next);
            emit_reload(code, RCX);
        }
        instruction = &plan->instructions[i];
        next += instruction->length;
        if (is_copied(instruction->form))
            end_place(writer, i, copy_instruction(code, instruction, next));
    }

    emit_spill(code, RCX);
    if (!is_copied(instruction->form))
        end_place(writer, plan->block.count - 1, run_last(code, instruction, next));
    write_payload(writer);
    leave_block(code, instruction, next);
}

static void write_block(struct writer *writer)
{
    const struct plan *plan = writer->plan;
    struct code *code = &writer->code;
    struct translation *header = (struct translation *)writer->start;
    /* A new mapping may get its breakpoints as this announces it. */
    uint32_t id = block_ids_assign(&plan->block);
    if (stops_has_breakpoint(plan->block.address)) {
        exits_emit(code, (struct exit){plan->block.address, EXIT_BREAKPOINT, 0});
        header->breakpoint_bytes = EXIT_BYTES;
    }

    count_slice_down(writer);
    if (plan->rewritable) {
        VG_(memset)(writer->if_rewritten, 0, sizeof writer->if_rewritten);
        check_code(writer, 0, plan->block.address);
    }
    write_id(code, &plan->block, id);
    emit_reload(code, RCX);
    write_instructions(writer);
    if (plan->rewritable)
        leave_if_rewritten(writer);

    header->places = code->next - writer->start;
    for (UInt i = 0; i < plan->block.count; i++, code->next += sizeof(struct place))
        *(struct place *)code->next = writer->places[i];
}

VexTranslateResult WRAP(LibVEX_Translate)(VexTranslateArgs *arguments)
{
    static struct plan plan;
    static struct writer writer = {.plan = &plan};
    tl_assert(arguments->host_bytes_size >= BLOCK_MOST_INSTRUCTIONS * MOST_BYTES_PER_INSTRUCTION);
    Addr address = arguments->guest_bytes_addr;
    plan_block(&plan, address);
    has_alias = plan.block.count > 0 && plan.rewritable;
    alias_number += has_alias;

    writer.code.next = writer.start = arguments->host_bytes;
    exits_emit(&writer.code, (struct exit){address, EXIT_SLICE_OVER, 0});
    emit_number(&writer.code, 0, sizeof(struct translation) - EXIT_BYTES);
    if (plan.block.count > 0)
        write_block(&writer);
    else
        exits_emit(&writer.code, (struct exit){address, EXIT_UNFETCHABLE, 0});

    *arguments->host_bytes_used = writer.code.next - writer.start;
    *arguments->guest_extents =
        (VexGuestExtents){.base = {address}, .len = {VG_MAX(plan.next - address, 1)}, .n_used = 1};
    return (VexTranslateResult){
        .status = VexTransOK, .offs_profInc = -1, .n_guest_instrs = plan.block.count};
}

void REAL(vgPlain_add_to_transtab)(const VexGuestExtents *extents, Addr entry, Addr code,
                                   UInt bytes, Bool checks_itself, Int counter_offset,
                                   UInt instructions);

void WRAP(vgPlain_add_to_transtab)(const VexGuestExtents *extents, Addr entry, Addr code,
                                   UInt bytes, Bool checks_itself, Int counter_offset,
                                   UInt instructions)
{
    VexGuestExtents both = {.base = {extents->base[0], translation_alias(alias_number)},
                            .len = {extents->len[0], 1},
                            .n_used = 1 + has_alias};
    REAL(vgPlain_add_to_transtab)(&both, entry, code, bytes, checks_itself, counter_offset,
                                  instructions);
}
